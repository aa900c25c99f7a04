"""Tells what an answer reads off a figure from what it works out on the way to its result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from operator import add, mul, sub, truediv
from typing import NamedTuple

from veridical.reasoning.claims.figure import OnFigure
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.tolerance import true_values
from veridical.reasoning.layout.values import Value
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.text.asides import Span

_MOST_OPERANDS = 8
_CONVERSIONS = (3.6, 7, 10, 12, 24, 60, 100, 1000, 3600)
"""The first turns a slice's per cent into degrees."""


class Step(NamedTuple):
    """A value in the working, and how it fares if it was read off the figure."""

    value: Value
    decision: Decision
    span: Span


def follows(on: OnFigure, value: Value) -> bool:
    """Whether one operation on its label's own value gives it, such as a price times an amount.

    The other operand is in the question or in the same row. A factor may be the answer's own.
    """
    printed = [piece for key in value.keys for piece in on.figure.printed(key)][:_MOST_OPERANDS]
    own = [size for piece in printed for size in piece.sizes]
    factors = (on.given | on.said) - {0, 1, value.amount.value}
    results = [a * b for a, b in combinations(own, 2)]
    results += [way(a, b) for a in own for b in factors for way in (mul, truediv)]
    results += [way(a, b) for a in own for b in on.given - {0, 1} for way in (add, sub)]
    if on.is_beyond:  # "In minutes", "by the end of May".
        results += [way(a, b) for a in own for b in _CONVERSIONS for way in (mul, truediv)]
        results += _running_totals(on.figure, value)
    spans = true_values(replace(value.amount, bound="exact"), frozenset())
    return any(low <= result <= high for result in results for low, high in spans)


def _running_totals(figure: Figure, value: Value) -> Iterator[float]:
    """Up to its label, from there on, and of all the others."""
    places = [at for at, key in enumerate(figure.keys) if key in value.keys][:1]
    for at, series in product(places, figure.series.values()):
        sizes = [max(piece.sizes) for piece in series]
        before, after = sum(sizes[:at]), sum(sizes[at + 1 :])
        yield from (before, before + sizes[at], sizes[at] + after, after, before + after)


def misread_only(on: OnFigure, steps: Sequence[Step]) -> Iterator[Step]:
    """Working puts its own values beside the labels: "Omar: 0" may be his distance from the mean.

    So a value is refuted only where it stands in for a reading. Its label is read rightly nowhere
    else, and at least as many other labels are.
    """
    figure = on.figure
    right, wrong = set[str](), set[str]()
    for value, decision, _ in steps:
        if row := _row(figure, value):
            (wrong if decision.status == "contradicted" else right).add(row)
    misread = wrong - right if len(wrong - right) <= len(right) else set()
    for step in steps:
        value = step.value
        stands = step.decision.status != "contradicted" or (
            _row(figure, value) in misread
            and not (value.amount.value in on.given or follows(on, value))
        )
        yield step if stands else step._replace(decision=UNKNOWN)


def _row(figure: Figure, value: Value) -> str:
    """The one label that it is given as the value of."""
    rows = [key for key in value.keys if key in figure.keys]
    return rows[0] if len(rows) == 1 and not value.operations else ""
