"""Puts groups together from `quantities.toml`, where only the same quantity of the same answers."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from training.relevance.groups import ANSWERS, BESIDE, Group, Question

_FAMILIES = tomllib.loads(Path(__file__).with_name("quantities.toml").read_text(encoding="utf-8"))
_SLOTS = _FAMILIES.pop("slots")
_SHARES = {"statistics": 4, "rows": 4, "prices": 2, "solids": 1, "figures": 4, "functions": 1.5}
_NOTES, _NEAR_MISSES = 4, 3

Slots = dict[str, Any]


def composed(count: int) -> Iterator[Group]:
    for seed in range(count):
        random = Random(seed)
        yield _group(random.choices([*_SHARES], [*_SHARES.values()])[0], seed, random)


def _group(name: str, seed: int, random: Random) -> Group:
    family, things = _FAMILIES[name], random.choice(_SLOTS["things"].split())
    kinds = [kind for kind, each in family.items() if isinstance(each, dict)]
    subjects = random.sample(random.choice(_SLOTS[family["of"]]).split(", "), 4)
    bounds = random.sample(range(2, random.choice([9, 60])), 2)

    def slots() -> Slots:
        named = dict(zip("xyz", random.sample(subjects, 3), strict=True))
        return named | {"k": random.choice(bounds), "things": things}

    def worded(forms: list[str], given: Slots) -> str:
        numbers = {
            "n": random.randrange(2, random.choice([10, 99])),
            "m": random.randrange(20, 140),
        }
        return random.choice(forms).format(**given, **numbers)

    def meaning(kind: str, given: Slots) -> tuple[str, set[Any]]:
        first = family[kind]["notes"].split(" | ")[0]
        return kind, {given[slot] for slot in "xyk" if f"{{{slot}}}" in first}

    stated = [(kind, slots()) for kind in random.sample(kinds, _NOTES)]
    notes = [worded(family[kind]["notes"].split(" | "), given) for kind, given in stated]
    others = [(kind, slots()) for kind, given in stated if meaning(kind, given)[1]]
    others += [(kind, random.choice(stated)[1]) for kind in random.sample(kinds, _NEAR_MISSES)]
    questions = []
    for kind, given in stated + others:
        text = worded(family[kind]["questions"].split(" | "), given)
        if text[0].islower() or random.random() < 0.3:
            text = f"{worded(family['stories'], slots())} {text}"
        labels = (ANSWERS if meaning(*e) == meaning(kind, given) else BESIDE for e in stated)
        questions.append(Question(text, tuple(labels)))
    return Group(name, f"# composed {seed}", tuple(notes), tuple(questions))
