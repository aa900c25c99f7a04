"""The readers' word lists and nouns, loaded from the data files beside this one."""

import tomllib
from importlib.resources import files
from typing import Any, NamedTuple

from veridical.reasoning.claims import Kind


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


_WORDS = {name: text.split() for name, text in load("words.toml").items()}
_NOUNS = load("nouns.toml")


def words(*classes: str) -> frozenset[str]:
    """The words of these classes in words.toml."""
    return frozenset(word for name in classes for word in _WORDS[name])


def any_of(name: str) -> str:
    """A regular expression for the words of a class."""
    return f"(?:{'|'.join(sorted(words(name)))})"


FUNCTION_WORDS = words("determiners", "prepositions", "conjunctions", "auxiliaries", "pronouns")

_TENS = {word: 20 + 10 * index for index, word in enumerate(_WORDS["tens"])}
NUMBER_WORDS = (
    {word: index for index, word in enumerate(_WORDS["numbers"])}
    | _TENS
    | {
        f"{ten}-{unit}": value + index
        for ten, value in _TENS.items()
        for index, unit in enumerate(_WORDS["numbers"][1:10], 1)
    }
)


class Noun(NamedTuple):
    kind: Kind
    plural: bool


def _regular_plural(noun: str) -> str:
    if noun.endswith(("s", "ch", "sh", "x")):
        return noun + "es"
    return noun[:-1] + "ies" if noun[-1] == "y" and noun[-2] not in "aeiou" else noun + "s"


def plural_of(noun: str) -> str:
    return str(_NOUNS["plurals"].get(noun, [_regular_plural(noun)])[0])


def _nouns() -> dict[tuple[str, ...], Noun | None]:
    kinds: dict[str, Kind] = {}
    for label, synonyms in _NOUNS["same"].items():
        kinds |= dict.fromkeys([label, *synonyms], Kind(label, (label,), (label,)))
    for label, names in _NOUNS["narrower"].items():
        kinds |= {name: Kind(name, (), (label,)) for name in names}
    for name, borders in _NOUNS["loose"].items():
        within = tuple(borders["within"]) if "within" in borders else None
        kinds[name] = Kind(name, tuple(borders.get("includes", ())), within)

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

_TRAITS = load("traits.toml")
COLOURS, SIDES = (
    {word: name for name, others in _TRAITS[table].items() for word in (name, *others)}
    for table in ("colours", "sides")
)
RELATIONS = [
    (tuple(phrase.split()), name) for name, each in _TRAITS["relations"].items() for phrase in each
]
VAGUE_COUNTS: dict[str, int] = _TRAITS["vague"]
UNCOLOURED_LABELS = frozenset(_NOUNS["exceptions"]["uncoloured"])
