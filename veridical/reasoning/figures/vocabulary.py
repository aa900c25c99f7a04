"""The word classes in words.toml, and how text is searched for them."""

import re
from functools import cache

from veridical.reasoning.vocabulary import load

_DATA = load("figures/words.toml")

SCALES: dict[str, float] = _DATA["scales"]
ORDINALS: dict[str, int] = _DATA["ordinals"]
ALIASES: dict[str, list[str]] = _DATA["aliases"]
MONTHS: list[str] = _DATA["classes"]["months"].split()
WORD = re.compile(r"[^\W_]+")


@cache
def words(*classes: str) -> frozenset[str]:
    listed = (word for name in classes for word in _DATA["classes"][name].split())
    return frozenset(word.replace("_", " ") for word in listed)


@cache
def pattern(*classes: str) -> str:
    ordered = sorted(words(*classes), key=lambda word: (-len(word), word))
    return rf"(?<![^\W\d])(?:{'|'.join(map(re.escape, ordered))})(?![^\W\d])"


@cache
def _compiled(form: str, classes: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(form.format(pattern(*classes)), re.IGNORECASE)


def has(text: str, *classes: str) -> bool:
    return bool(_compiled("{}", classes).search(text))


def found_in(text: str, *classes: str) -> set[str]:
    return {word.lower() for word in _compiled("{}", classes).findall(text)}


def starts(text: str, *classes: str) -> bool:
    return bool(_compiled(r"[\s*-]*{}", classes).match(text))


def ends(text: str, *classes: str) -> bool:
    return bool(_compiled(r"{}(?: the| a)?[\s*.]*$", classes).search(text[-32:]))


def words_in(text: str) -> list[str]:
    return WORD.findall(text.lower())
