"""Places in an answer. A span lies in its text, or in the arguments of one of its calls."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Protocol

from veridical.guard.checks.result import Assessment, Fault
from veridical.reasoning.text.asides import Span


class Placed(Protocol):
    """A field, a claim or a finding."""

    @property
    def span(self) -> Span | None: ...

    @property
    def tool_call(self) -> int | None: ...


class Places:
    """`x in places` is true if they share a character."""

    def __init__(self, placed: Iterable[Placed]) -> None:
        self._spans: dict[int | None, list[Span]] = {}
        found = [(each.span, each.tool_call) for each in placed if each.span]
        for (start, end), call in sorted(found, key=lambda each: each[0]):
            spans = self._spans.setdefault(call, [])
            if spans and start <= spans[-1][1]:
                spans[-1] = spans[-1][0], max(end, spans[-1][1])
            elif start < end:
                spans.append((start, end))

    def __contains__(self, placed: Placed) -> bool:
        start, end = placed.span or (0, 0)
        spans = self.of(placed.tool_call)
        before = bisect_left(spans, (end, 0))
        return before > 0 and start < spans[before - 1][1]

    def of(self, tool_call: int | None) -> list[Span]:
        return self._spans.get(tool_call, [])


def proved(assessment: Assessment) -> Places:
    return Places(claim for claim in assessment.claims if claim.status == "supported")


def copied(assessment: Assessment) -> list[Fault]:
    """The faults in what was copied from a page. They weigh as main ones, and no more follows."""
    main = assessment.reading and assessment.reading.main
    place = (main.tool_call, main.span) if main else None
    return [
        fault
        for fault in assessment.faults
        if fault.is_main
        and not (fault.rule or fault.pair)
        and fault.finding.kind == "unsupported_claim"
        and (fault.finding.tool_call, fault.finding.span) != place
    ]


def is_omission(fault: Fault) -> bool:
    span = fault.finding.span
    return span is not None and span[0] == span[1]
