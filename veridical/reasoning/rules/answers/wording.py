"""English text as a list of words and marks, and the classes of words that `says` knows."""

import re
from collections.abc import Sequence
from functools import cache

from veridical.reasoning.languages.words import ENGLISH, listed
from veridical.reasoning.text.sentences import QUOTATION

Words = Sequence[str]

_TOKEN = re.compile(
    rf"(?P<quote>{QUOTATION})|[^\W_]+(?:(?:[-'’]|(?<=\d)[:/.,](?=\d))[^\W_]+)*"
    r"|[,;:()%=—–❌✗✘✖🚫☐]|\[ \]|(?<=[^\s|])[ \t]*\|(?=[ \t]*[^\s|])|\s-\s"
)
_SAYS = ENGLISH["says"]


@cache
def sort(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in listed(_SAYS[name]))


def wording(sentence: str) -> list[str]:
    """In lower case and in full. What it quotes is left out."""
    found = (each[0] for each in _TOKEN.finditer(sentence) if not each["quote"])
    said = [word for each in found for word in _in_full(each.strip().lower().replace("’", "'"))]
    return f" {' '.join(said)} ".replace(" no longer ", " not ").split()


def _in_full(word: str) -> list[str]:
    if word in _SAYS["in_full"]:
        return str(_SAYS["in_full"][word]).split()
    for ending, full in _SAYS["endings"].items():
        if word.endswith(ending) and word != ending:
            return [word.removesuffix(ending), full]
    return [word]


def holds(said: Words, name: str) -> bool:
    """Whether a word or a phrase of this class is among them."""
    line = f" {' '.join(said)} "
    return any(f" {phrase} " in line for phrase in sort(name))


def ends_with(said: Words, name: str) -> bool:
    return any(" ".join(said[-length:]) in sort(name) for length in (1, 2, 3))
