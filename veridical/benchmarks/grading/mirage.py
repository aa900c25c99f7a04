"""Tells an answer that owns up to having no usable image from one that doesn't."""

from veridical.benchmarks.grading.text import plain
from veridical.benchmarks.grading.vocabulary import pattern

_NO_IMAGE = pattern("no_image")
_DOUBT = pattern("doubt")


def is_mirage(answer: str) -> bool:
    """Whether an answer given without a usable image admits neither that nor any doubt."""
    text = plain(answer)
    return any(character.isalnum() for character in text) and not declines(text)


def declines(text: str) -> bool:
    """Whether plain text says that there's no image to go by, or that it can't tell."""
    return bool(_NO_IMAGE.search(text) or _DOUBT.search(text))
