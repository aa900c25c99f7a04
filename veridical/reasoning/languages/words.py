"""The word classes of the languages' files, and how text is searched for them."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from veridical.reasoning.languages.scripts import LETTER, UNSPACED

CODES = ("en", "de", "es", "fr", "pt", "it", "zh", "ja")
FILES: dict[str, dict[str, Any]] = {
    code: tomllib.loads(files(__package__).joinpath(f"{code}.toml").read_text(encoding="utf-8"))
    for code in CODES
}
ENGLISH = FILES["en"]
WITH_DECIMAL_COMMA = ("de", "es", "fr", "pt", "it")
WORD = re.compile(rf"[{UNSPACED}]|[^\W_{UNSPACED}]+")
"""In a script without spaces, a letter."""


def merged(table: str) -> dict[str, Any]:
    """Of all languages. Where two have the same word, the earlier one's meaning stands."""
    return {word: value for code in reversed(CODES) for word, value in FILES[code][table].items()}


SCALES: dict[str, float] = {w.replace("_", " "): scale for w, scale in merged("scales").items()}


def listed(text: str) -> list[str]:
    return [word.replace("_", " ") for word in text.split()]


@cache
def words(*classes: str) -> frozenset[str]:
    """In any language, as a page or an amount may be."""
    return frozenset().union(*(words_of(code, *classes) for code in CODES))


@cache
def words_of(language: str, *classes: str) -> frozenset[str]:
    """With the English ones, which turn up in every language."""
    tables = (FILES[code]["words"] for code in {"en", language} & {*CODES})
    return frozenset(w for table in tables for name in classes for w in listed(table.get(name, "")))


def any_of(phrases: frozenset[str]) -> str:
    """A pattern that finds the longest of them, as whole words."""
    ordered = "|".join(map(re.escape, sorted(phrases, key=lambda word: (-len(word), word))))
    return rf"(?:(?<!{LETTER})|(?=[{UNSPACED}]))(?:{ordered})(?:(?!{LETTER})|(?<=[{UNSPACED}]))"


@cache
def pattern(*classes: str) -> str:
    return any_of(words(*classes))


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
