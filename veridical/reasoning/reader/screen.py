"""A linear model on words, which lets most text-only chats pass without the encoder.

Words that it never met count for nothing, so text in a strange language gets a middling score.
"""

import re
import zlib
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal

import numpy as np

from veridical.reasoning.languages.scripts import UNSPACED

BUCKETS = 2**17
WEIGHTS = "screen.npz"
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+|(\d+)|[?:|\"`{{\n]")
_END_CHARACTERS = 400


def buckets(*texts: str) -> list[int]:
    """The words of each text count apart from those of the next."""
    features = ((at, each) for at, text in enumerate(texts) for each in _features(text))
    return sorted({zlib.crc32(e.encode(errors="replace"), at) % BUCKETS for at, e in features})


def _features(text: str) -> set[str]:
    """Of its two ends, which is where a long text asks or concludes."""
    if len(text) > 2 * _END_CHARACTERS:
        text = f"{text[:_END_CHARACTERS]} {text[-_END_CHARACTERS:]}"
    said = ["^", *("0" if word[1] else word[0] for word in _WORD.finditer(text.lower())), "$"]
    return {*said, *map(" ".join, pairwise(said)), f"length {len(said).bit_length()}"}


def log_odds(head: Literal["needs", "sees", "mirage"], *texts: str) -> float:
    """That a request needs a picture, that an answer reports one, or that the two are a mirage."""
    return float(_weights()[head][buckets(*texts)].sum())


@cache
def _weights() -> dict[str, np.ndarray]:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file, np.load(file) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}
