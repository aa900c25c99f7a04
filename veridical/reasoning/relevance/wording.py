"""What a note, a question or an answer speaks of, in terms that hold across languages."""

import re
import tomllib
from collections import ChainMap
from collections.abc import Sequence
from functools import cache, cached_property
from importlib.resources import files

from veridical.reasoning.languages import names
from veridical.reasoning.languages.nouns import COLOURS, NOUNS, spellings
from veridical.reasoning.languages.scripts import LETTER
from veridical.reasoning.languages.words import CODES, ENGLISH, FILES, words_in, words_of
from veridical.reasoning.reader.tagger import Tagged
from veridical.reasoning.text.phrases import Phrase, looked_up, phrase, phrases, runs
from veridical.reasoning.text.statements.forms import Category
from veridical.reasoning.text.stems import content

_LISTS = {
    name: phrases(" ".join(own.values()))
    for name, own in tomllib.loads(
        files(__package__).joinpath("wording.toml").read_text(encoding="utf-8")
    ).items()
}
_POSSIBLE = 0.1
_POINTS = re.compile(
    r"(?<![A-Za-z])[A-Z]{2,4}(?![A-Za-z])|(?<=∠)\w\b|(?:(?<=\b[fgh]\()|(?<=\bx = ))-?\d+\b"
)
_OF_ANY_VALUE = frozenset({"length", "width", "height", "angle", "bound"})
_RUN_TOGETHER = re.compile(
    rf"(?<=\d)(?={LETTER}{{2}})|(?<={LETTER}{{2}})(?=\d)|(?<=[a-z])(?=[A-Z])"
)


class Wording:
    def __init__(self, text: str, *languages: str) -> None:
        self.text = _RUN_TOGETHER.sub(" ", text)  # OCR drops spaces: "4more".
        self.words = words_in(self.text)
        self._languages = languages

    @cached_property
    def languages(self) -> tuple[str, ...]:
        """Those that it may be in, the likeliest first."""
        return ours(self._languages)

    @cached_property
    def runs(self) -> set[Phrase]:
        return runs(self.words)

    @cached_property
    def _english(self) -> list[tuple[str, bool]]:
        return list(looked_up(self.words, ChainMap(*map(_dictionary, self.languages))))

    @cached_property
    def terms(self) -> set[str]:
        """Its stems. Things, colours, months, days and countries have their English ones."""
        return self._stems([word for word, _ in self._english])

    @cached_property
    def untranslated(self) -> set[str]:
        stems = self._stems(["a" if is_known else word for word, is_known in self._english])
        return {stem for stem in stems if not stem.isdigit()}

    @cached_property
    def kinds(self) -> list[Category]:
        return [NOUNS[word] for word, is_known in self._english if is_known and word in NOUNS]

    @cached_property
    def labels(self) -> set[str]:
        return {label for kind in self.kinds for label in kind.labels}

    @cached_property
    def measures(self) -> set[str]:
        """Such as "sum", "median" and "area"."""
        found = looked_up(self.words, ChainMap(*map(_measures, self.languages)))
        return {name for name, is_known in found if is_known}

    @cached_property
    def listed(self) -> set[Phrase]:
        """Its words for a measure, or for a figure and its marks."""
        charts = (FILES[code]["sorts"]["chart"] for code in self.languages)
        parts = phrases(" ".join([ENGLISH["notes"]["parts"], *charts]))
        return self.runs & parts.union(*map(_measures, self.languages))

    @cached_property
    def unlisted(self) -> set[str]:
        """Its stems but for those, for numbers, and for words that narrow nothing."""
        idle = words_of(self.languages[0], "plain", "higher", "lower", "how_many")
        known = Wording(" ".join([*idle, *map(" ".join, self.listed)]), *self.languages).terms
        return {term for term in self.terms - known if not term.isdigit()}

    @cached_property
    def points(self) -> set[frozenset[str]]:
        """The sides, angles and places on a curve that it names: AB, ∠C, f(2)."""
        return {frozenset(each) for each in _POINTS.findall(self.text)}

    @cached_property
    def qualifiers(self) -> set[str]:
        """The groups of its words that make a number another number."""
        groups = (group for code in self.languages for group in _qualifiers(code).items())
        return {name for name, group in groups if group & self.runs}

    @cached_property
    def elsewhere(self) -> set[Phrase]:
        """Its words for another time or place."""
        return {each for code in self.languages for each in _elsewhere(code) & self.runs}

    @property
    def is_credit(self) -> bool:
        return "©" in self.text or any((*self.words[: len(p)],) == p for p in _LISTS["credit"])

    def _stems(self, said: Sequence[str]) -> set[str]:
        return set.intersection(*(content(" ".join(said), code) for code in self.languages))


def operations_of(measures: set[str]) -> set[str]:
    """Those that make a number another number. The gap between both extremes is the range."""
    if {"max", "min"} <= measures:
        return measures - _OF_ANY_VALUE - {"max", "min", "difference"} | {"range"}
    return measures - _OF_ANY_VALUE


def possible(tagged: Tagged) -> list[str]:
    """Its languages, the likeliest first. A word or two leave several open."""
    found = (code for code in CODES if tagged.chance(code) >= _POSSIBLE)
    return sorted(found, key=lambda code: -tagged.chance(code))


def ours(languages: Sequence[str]) -> tuple[str, ...]:
    """With English, which turns up in every language."""
    return tuple(dict.fromkeys(code for code in (*languages, "en") if code in CODES))


@cache
def _dictionary(language: str) -> dict[Phrase, str]:
    known = names.countries(language) | names.weekdays(language)
    known |= {name: f"m{number:02}" for name, number in names.months(language).items()}
    known |= {word: COLOURS[own] for word, own in spellings(language, "colours").items()}
    known |= {word: NOUNS[own].name for word, own in spellings(language).items()}
    return {phrase(name): meaning for name, meaning in known.items()}


@cache
def _qualifiers(language: str) -> dict[str, frozenset[Phrase]]:
    return {name: phrases(group) for name, group in FILES[language]["qualifiers"].items()}


@cache
def _measures(language: str) -> dict[Phrase, str]:
    groups = FILES[language]["measures"].items()
    return {each: name for name, group in groups for each in phrases(group)}


@cache
def _elsewhere(language: str) -> frozenset[Phrase]:
    return frozenset(map(phrase, words_of(language, "elsewhere")))
