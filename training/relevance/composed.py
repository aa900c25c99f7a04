"""Makes further groups: from `quantities.toml`, and from the written questions' own words."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

from training.relevance.groups import ANSWERS, BESIDE, Group, Question

_FAMILIES = tomllib.loads(Path(__file__).with_name("quantities.toml").read_text(encoding="utf-8"))
_SLOTS = _FAMILIES.pop("slots")
_SHARES = {"statistics": 4, "rows": 4, "prices": 2, "solids": 1, "figures": 4, "functions": 1.5}
_NOTES, _NEAR_MISSES, _MOST_WORDS = 4, 3, 5
_ASKS_A_VALUE = re.compile(r"(?i)(how many|how much|what(?: is| was|'s) the|find) ([^.?,$]+)[.?]?")
_IDLE = re.compile(
    r"(?i)\b(the|an?|is|are|was|were|do|does|did|there|ha(s|ve)|be|it|they|can|you|see|"
    r"in (the|this) (picture|photo|image)|shown|visible)\b"
)
_DATE = re.compile(r"\b([A-Z][a-z]{2})[a-z]*(?:day|uary|ember|ober|ust)\b")
_OF_A_VALUE = ("{words}: {n}", "{words} = {n}", "{words} {n}")
_OF_A_COUNT = ("{n} {words}", "{n} {words}", "{words}: {n}")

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
    notes = [_short(worded(family[k]["notes"].split(" | "), given), random) for k, given in stated]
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


def _short(note: str, random: Random) -> str:
    return _DATE.sub(r"\1", note) if random.random() < 0.7 else note


def literal(groups: Iterable[Group]) -> Iterator[Group]:
    """Notes in their question's own words. In the written groups, shared words mostly mislead."""
    for group in groups:
        random = Random(group.header)
        found = [m for each in group.questions if (m := _ASKS_A_VALUE.fullmatch(each.text))]
        found = [m for m in found if 0 < len(_IDLE.sub("", m[2]).split()) <= _MOST_WORDS]
        if len(found := random.sample(found, min(_NOTES, len(found)))) < 2:
            continue
        notes, questions = [], []
        for asked in found:
            words = _short(" ".join(_IDLE.sub("", asked[2]).split()), random)
            form = random.choice(_OF_A_COUNT if "many" in asked[1] else _OF_A_VALUE)
            notes.append(form.format(words=words, n=random.randrange(2, random.choice([10, 99]))))
            labels = (ANSWERS if each is asked else BESIDE for each in found)
            questions.append(Question(asked[0], tuple(labels)))
        yield group._replace(notes=tuple(notes), questions=tuple(questions))
