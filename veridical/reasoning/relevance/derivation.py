"""Traces an answer's result through its working, back to the numbers that it starts from."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from veridical.reasoning.solver.decision import Fact
from veridical.reasoning.solver.solver import Solver, Term
from veridical.reasoning.text.numbers import numbers_in

_EQUALS = re.compile(r"[=≈]|\\approx")
_OPERATOR = re.compile(
    r"\d[^\d=,;]{0,24}?(?:[-+*/×÷−·x]|\\times|\\div|\\cdot|\}\{)[^\d=,;]{0,12}\d"
)
_POWER = re.compile(r"[\^_]\{?\d\}?|(?<=∠)\d|(?<=\\angle )\d|\bStep \d+", re.IGNORECASE)
_MOST_STEPS = 120
_OWN = Fact("the picture or the question gives it", is_firm=True)


@dataclass(frozen=True)
class Step:
    inputs: frozenset[Decimal]
    output: Decimal
    sentence: int
    is_sum: bool
    """It is written out. Else the numbers only stand in one sentence."""


def steps_in(sentences: Sequence[str], known: Collection[Decimal], language: str) -> list[Step]:
    """A number that is not `known`, nor met before, comes from the others in its sentence."""
    met, found = {*known}, list[Step]()
    for at, sentence in enumerate(sentences):
        sides = _EQUALS.split(_POWER.sub(" ", sentence))
        values = [[n.value for n in numbers_in(side, 0, language)] for side in sides]
        found += (own := [*_sums(sides, values, at)])
        said = [value for side in values for value in side]
        if not own and said[1:] and said[-1] not in met:
            found.append(Step(frozenset(said[:-1]), said[-1], at, False))
        met.update(said)
    return found[-_MOST_STEPS:]


def _sums(sides: Sequence[str], values: Sequence[list[Decimal]], at: int) -> Iterator[Step]:
    inputs: frozenset[Decimal] = frozenset()
    for text, own in zip(sides, values, strict=True):
        works = _OPERATOR.search(text)
        if inputs and own and not (works and not any(map(str.isdigit, text[: works.start()]))):
            yield Step(inputs, own[0], at, True)
            inputs, own = frozenset(), own[1:]
        if works:  # In "2(3 + 4) = 2 * 7 = 14" the 7 is worked out on the way.
            inputs = inputs or frozenset(own)


def rests_on(
    result: Collection[Decimal], steps: Sequence[Step], noted: Mapping[Decimal, Fact]
) -> tuple[Fact, ...] | None:
    """The notes without which the steps don't reach the result. None if no step gives it.

    A number that comes from nowhere is taken to be the picture's own, since OCR may miss it.
    """
    if not (ends := [each for each in result if any(step.output == each for step in steps)]):
        return None
    solver, has = Solver(), dict[Decimal, Term]()

    def source(value: Decimal) -> Term:
        if value not in has:
            has[value] = solver.variable()
            solver.assume(noted.get(value, _OWN), has[value])
        return has[value]

    for step in steps:
        ways = [solver.all(map(source, sorted(step.inputs)))]
        ways += [has[step.output]] if step.output in has else []
        has[step.output] = solver.any(ways)
    core = solver.refute(~solver.all(has[each] for each in ends))
    return None if core is None else tuple(fact for fact in core if fact != _OWN)
