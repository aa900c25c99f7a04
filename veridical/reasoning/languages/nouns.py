"""Nouns and traits, and what they mean in a detector's labels."""

from collections.abc import Mapping
from functools import cache
from typing import TypeVar

from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import ENGLISH, FILES, listed, words_of
from veridical.reasoning.text.statements.forms import Category

_T = TypeVar("_T")
_NOUNS, _TRAITS = ENGLISH["nouns"], ENGLISH["traits"]


def _regular_plural(noun: str) -> str:
    if noun.endswith(("s", "ch", "sh", "x")):
        return noun + "es"
    return noun[:-1] + "ies" if noun[-1] == "y" and noun[-2] not in "aeiou" else noun + "s"


def plural_of(noun: str) -> str:
    return str(_NOUNS["plurals"].get(noun, [_regular_plural(noun)])[0])


def how_many(number: int, noun: str) -> str:
    return f"{number} {noun if number == 1 else plural_of(noun)}"


def _nouns() -> dict[str, Category]:
    kinds: dict[str, Category] = {}
    for label, synonyms in _NOUNS["same"].items():
        kinds |= dict.fromkeys([label, *synonyms], Category(label, (label,), (label,)))
    for label, names in _NOUNS["narrower"].items():
        kinds |= {name: Category(name, (), (label,)) for name in names}
    for name, borders in _NOUNS["loose"].items():
        within = tuple(borders["within"]) if "within" in borders else None
        kinds[name] = Category(name, tuple(borders.get("includes", ())), within)

    plurals = {
        form: kind
        for name, kind in kinds.items()
        for form in (_regular_plural(name), *_NOUNS["plurals"].get(name, ()))
    }
    return plurals | kinds


NOUNS = _nouns()
"""By their English words."""
UNCOUNTED_LABELS = frozenset(_NOUNS["exceptions"]["uncounted"])
UNCOLOURED_LABELS = frozenset(_NOUNS["exceptions"]["uncoloured"])
COLOURS = {word: name for name, others in _TRAITS["colours"].items() for word in (name, *others)}


@cache
def spellings(language: str, table: str = "nouns") -> dict[str, str]:
    """Its words for nouns or colours, each with the English one."""
    if language == "en" or language not in FILES:
        return {word: word for word in (NOUNS if table == "nouns" else COLOURS)}
    own = FILES[language][table]
    return {word: english for english in reversed(own) for word in listed(own[english])}


def kind_of(text: str, *languages: str) -> Category | None:
    """What a noun means in the first of these languages that has it, or else in English."""
    return _meaning(text, languages, "nouns", NOUNS)


def colour_of(text: str, *languages: str) -> str | None:
    return _meaning(text, languages, "colours", COLOURS)


def _meaning(
    text: str, languages: tuple[str, ...], table: str, meanings: Mapping[str, _T]
) -> _T | None:
    said = " ".join(text.lower().replace("’", "'").split()).removesuffix("'s")
    # The reader can't always tell Chinese from Japanese by a word or two.
    for language in (*languages, *(("zh", "ja") if is_unspaced(said) else ("en",))):
        known, idle = spellings(language, table), words_of(language, "function")
        # Where no space parts them, a mark may take in a counter word or a particle.
        ways = [said, said.replace("-", " ")]
        if is_unspaced(said):
            ways += [said[1:]] * (said[0] in idle) + [said[:-1]] * (said[-1] in idle)
        if word := next((way for way in ways if way in known), None):
            return meanings[known[word]]
    return None
