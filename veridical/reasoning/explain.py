"""Puts the core of a contradiction into words and boxes."""

import json
from collections import Counter
from collections.abc import Sequence

from veridical.perception.scene import Box, Ceiling, Detection, Scene
from veridical.reasoning.languages.nouns import COLOURS, plural_of
from veridical.reasoning.printed import Reading
from veridical.reasoning.solver.theory import Fact, Measure
from veridical.reasoning.text.statements.forms import (
    Claim,
    Count,
    Equation,
    More,
    Number,
    Text,
    atoms,
)

_MAX_QUOTED = 80


def quoted(text: str) -> str:
    """Text from an image or an answer, made safe to stand inside a sentence of ours."""
    short = text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "..."
    return json.dumps(short, ensure_ascii=False)


def evidence(core: Sequence[Fact], scene: Scene, answer: str) -> str:
    """For example: "the detector found no dog"."""
    seen = Counter(fact.label for fact in core if isinstance(fact, Detection))
    parts = [f"the detector found {_things(_sure(label, scene), label)}" for label in seen]
    for fact in core:
        match fact:
            case Ceiling(label=label, missed=missed):
                most = missed + sum(found.label == label for found in scene.objects)
                amount = f"at most {_things(most, label)}" if most else f"no {label}"
                if 0 < (sure := _sure(label, scene)) < most:
                    amount = f"{_things(sure, label)}, with room for at most {most}"
                parts.append(f"the detector found {amount}")
            case Reading(lines=lines):
                parts.append("the image reads " + ", ".join(quoted(line.text) for line in lines))
            case Measure(words=words):
                parts.append(words)
            case Claim(span=(start, end)):
                parts.append(f"the answer also says {quoted(answer[start:end])}")
    return " and ".join(parts).replace(" and the detector found", " and") or "that doesn't work out"


def subject(claim: Claim) -> str:
    """What to look at again. It names nothing that the guard read, and takes no side."""
    match next(iter(atoms(claim.formula)), None):
        case Count(kind, trait=trait) if trait and trait.name in COLOURS:
            return f"the colour of any {kind.name}"
        case Count(kind, trait=trait) if trait:
            return f"the place and size of any {kind.name}"
        case Count(kind, low, high) if low > 1 or high:
            return f"each {kind.name}"
        case Count(kind):
            return f"whether the picture shows any {kind.name}"
        case More(more, fewer):
            return f"each {more.name} and each {fewer.name}"
        case Equation():
            return "each sum"
        case Text() | Number():
            return "the writing in the picture"
        case _:
            return "the values in the picture"


def is_absence(core: Sequence[Fact], scene: Scene) -> bool:
    """Whether what was claimed seems not to be there at all."""
    labels = {found.label for found in scene.objects}
    return any(
        (isinstance(fact, Ceiling) and fact.label not in labels)
        or (isinstance(fact, Reading) and not fact.present)
        for fact in core
    )


def boxes(core: Sequence[Fact], scene: Scene) -> list[Box]:
    found: list[Box] = []
    for fact in core:
        match fact:
            case Detection(box=box):
                found.append(box)
            case Ceiling(label=label):
                found += [other.box for other in scene.objects if other.label == label]
            case Measure():
                found += fact.boxes
            case Reading(lines=lines):
                found += [line.box for line in lines]
    return list(dict.fromkeys(found))


def _sure(label: str, scene: Scene) -> int:
    return sum(found.sure and found.label == label for found in scene.objects)


def _things(number: int, label: str) -> str:
    return f"{number} {label if number == 1 else plural_of(label)}"
