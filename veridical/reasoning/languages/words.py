"""The word classes of a language's file, and how text is searched for them."""

import re
import tomllib
from functools import cache
from importlib.resources import files

ENGLISH = tomllib.loads(files(__package__).joinpath("en.toml").read_text(encoding="utf-8"))

SCALES: dict[str, float] = ENGLISH["scales"]
ORDINALS: dict[str, int] = ENGLISH["ordinals"]
ALIASES: dict[str, list[str]] = ENGLISH["aliases"]
MONTHS: list[str] = ENGLISH["words"]["months"].split()
WORD = re.compile(r"[^\W_]+")

_SMALL, _TENS = (ENGLISH["words"][name].split() for name in ("numbers", "tens"))
NUMBER_WORDS: dict[str, int] = {word: value for value, word in enumerate(_SMALL)} | {
    f"{ten}-{unit}" if value else ten: 20 + 10 * at + value
    for at, ten in enumerate(_TENS)
    for value, unit in enumerate(_SMALL[:10])
}


@cache
def words(*classes: str) -> frozenset[str]:
    listed = (word for name in classes for word in ENGLISH["words"][name].split())
    return frozenset(word.replace("_", " ") for word in listed)


FUNCTION_WORDS = words("determiners", "prepositions", "conjunctions", "auxiliaries", "pronouns")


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
