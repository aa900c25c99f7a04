"""Decides claims about quantities that are known to lie in intervals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import permutations
from typing import Literal

from veridical.perception.sources.plots.data import Interval
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact, Status
from veridical.reasoning.solver.solver import Solver, Term

Operation = Literal["sum", "difference", "ratio", "mean", "share"]


@dataclass(frozen=True)
class Known:
    """A quantity that lies in one of some intervals."""

    spans: tuple[Interval, ...]
    fact: Fact
    is_closed: bool = True
    """False if it may also be something that we couldn't read: then it refutes nothing."""
    is_bound: bool = True
    """False if it may be another thing's value: then it proves nothing."""


def is_among(said: Sequence[Interval], knowns: Sequence[Known]) -> Decision:
    """Whether one of the quantities has a value that was said."""
    said = _joined(said)
    if not (said and knowns):
        return UNKNOWN
    meets = (a <= high and low <= b for k in knowns for low, high in k.spans for a, b in said)
    if all(known.is_closed and known.spans for known in knowns) and not any(meets):
        return _by("contradicted", knowns)
    for known in knowns:
        inside = (any(a <= low and high <= b for a, b in said) for low, high in known.spans)
        if known.is_bound and known.spans and all(inside):
            return _by("supported", [known])
    return UNKNOWN


def leads(knowns: Sequence[Known], sign: int, margin: float) -> Decision:
    """Whether the first is the greatest (`sign` 1) or the least (-1). Near ties stay open."""
    if len(knowns) < 2 or not knowns[0].spans:
        return UNKNOWN
    own, *others = knowns
    ends = {known: [sign * end for span in known.spans for end in span] for known in knowns}
    closed = (known for known in others if own.is_closed and known.is_closed and known.spans)
    best = max(closed, key=lambda known: min(ends[known]), default=None)
    if best and min(ends[best]) - max(ends[own]) > margin:
        return _by("contradicted", [own, best])
    is_bound = all(known.is_bound and known.spans for known in knowns)
    if is_bound and all(min(ends[own]) - max(ends[known]) > margin for known in others):
        return _by("supported", knowns)
    return UNKNOWN


def comes_to(
    said: Sequence[Interval], knowns: Sequence[Known], operations: Sequence[Operation]
) -> Decision:
    """Whether one of the operations on the quantities gives a value that was said."""
    for status in ("contradicted", "supported") if said and knowns else ():
        solver = Solver()
        values = [solver.variable("number") for _ in knowns]
        for known, value in zip(knowns, values, strict=True):
            if known.spans and (known.is_closed if status == "contradicted" else known.is_bound):
                solver.assume(known.fact, _within(solver, value, known.spans))
        ways = [way for operation in operations for way in _ways(operation, values)]
        claim = solver.any(_within(solver, top, said, bottom) for top, bottom in ways)
        if core := solver.refute(claim if status == "contradicted" else ~claim):
            return _by(status, (known for known in knowns if known.fact in core))
    return UNKNOWN


def _by(status: Status, knowns: Iterable[Known]) -> Decision:
    facts = (replace(known.fact, is_bound=status == "supported") for known in knowns)
    return Decision(status, tuple(dict.fromkeys(facts)))


def _joined(spans: Iterable[Interval]) -> list[Interval]:
    joined: list[Interval] = []
    for low, high in sorted(span for span in spans if span[0] <= span[1]):
        if joined and low <= joined[-1][1]:
            low, high = joined[-1][0], max(high, joined.pop()[1])
        joined.append((low, high))
    return joined


def _ways(operation: Operation, values: Sequence[Term]) -> list[tuple[Term, Term]]:
    """Each result as a numerator and a denominator, which keeps the arithmetic linear."""
    total, pairs = sum(values), list(permutations(values, 2))
    match operation:
        case "sum" | "mean":
            return [(total, 1 if operation == "sum" else len(values))]
        case "share":
            return [(values[0], total)]
        case "difference":
            return [(a - b, 1) for a, b in pairs]
        case "ratio":  # Also a relative change, and a share of the whole.
            return [*pairs, *((a - b, b) for a, b in pairs), *((a, total) for a in values)]


def _within(solver: Solver, term: Term, spans: Sequence[Interval], unit: Term = 1) -> Term:
    ends = ([solver.constant(Fraction(f"{end:.10f}")) * unit for end in span] for span in spans)
    return solver.any((low <= term) & (term <= high) for low, high in ends)
