"""Nouns and traits, and what they mean in a detector's labels."""

from typing import NamedTuple

from veridical.reasoning.languages.words import ENGLISH
from veridical.reasoning.text.statements.forms import Category

_NOUNS, _TRAITS = ENGLISH["nouns"], ENGLISH["traits"]


class Noun(NamedTuple):
    kind: Category
    plural: bool


def _regular_plural(noun: str) -> str:
    if noun.endswith(("s", "ch", "sh", "x")):
        return noun + "es"
    return noun[:-1] + "ies" if noun[-1] == "y" and noun[-2] not in "aeiou" else noun + "s"


def plural_of(noun: str) -> str:
    return str(_NOUNS["plurals"].get(noun, [_regular_plural(noun)])[0])


def how_many(number: int, noun: str) -> str:
    return f"{number} {noun if number == 1 else plural_of(noun)}"


def _nouns() -> dict[tuple[str, ...], Noun | None]:
    kinds: dict[str, Category] = {}
    for label, synonyms in _NOUNS["same"].items():
        kinds |= dict.fromkeys([label, *synonyms], Category(label, (label,), (label,)))
    for label, names in _NOUNS["narrower"].items():
        kinds |= {name: Category(name, (), (label,)) for name in names}
    for name, borders in _NOUNS["loose"].items():
        within = tuple(borders["within"]) if "within" in borders else None
        kinds[name] = Category(name, tuple(borders.get("includes", ())), within)

    table: dict[tuple[str, ...], Noun | None] = {}
    for name, kind in kinds.items():
        table[tuple(name.split())] = Noun(kind, plural=False)
        for form in (_regular_plural(name), *_NOUNS["plurals"].get(name, ())):
            table[tuple(form.split())] = Noun(kind, plural=True)
    for phrase in _NOUNS["exceptions"]["phrases"]:
        table[tuple(phrase.split())] = table[tuple(_regular_plural(phrase).split())] = None
    return table


NOUNS = _nouns()
"""By their words. None marks a phrase that only looks like a noun that we know."""
ADJECTIVE_NOUNS = frozenset(_NOUNS["exceptions"]["adjectives"])
UNCOUNTED_LABELS = frozenset(_NOUNS["exceptions"]["uncounted"])

COLOURS, SIDES = (
    {word: name for name, others in _TRAITS[table].items() for word in (name, *others)}
    for table in ("colours", "sides")
)
RELATIONS = [
    (tuple(phrase.split()), name) for name, each in _TRAITS["relations"].items() for phrase in each
]
VAGUE_COUNTS: dict[str, int] = _TRAITS["vague"]
UNCOLOURED_LABELS = frozenset(_NOUNS["exceptions"]["uncoloured"])
