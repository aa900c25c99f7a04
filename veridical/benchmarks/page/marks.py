"""Cuts an answer into runs, since claims and findings may overlap and HTML elements may not."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from veridical.benchmarks.reporting.labels import GRAVEST_FIRST, Judged, Standing
from veridical.guard.report import Finding
from veridical.reasoning.text.asides import Span


class Run(NamedTuple):
    text: str
    status: Standing | None
    """The gravest among the claims that cover the run."""
    faulted: bool
    claims_ended: list[Standing]
    findings_ended: list[int]


def runs(text: str, claims: Sequence[Judged], findings: Sequence[Finding]) -> list[Run]:
    """The answer, whole and in order."""
    spans: list[tuple[Span | None, Standing | int]] = [(c.claim.span, c.standing) for c in claims]
    # The span of another choice is in an answer that the report doesn't hold.
    spans += [(each.span, number) for number, each in enumerate(findings, 1) if not each.choice]
    starting, ending = defaultdict(list), defaultdict(list)
    for span, mark in spans:
        if span and (start := max(span[0], 0)) < (end := min(span[1], len(text))):
            starting[start].append(mark)
            ending[end].append(mark)
    result, covering = [], Counter[str]()
    for start, end in pairwise(sorted({0, len(text), *starting, *ending})):
        covering.update(map(_sort, starting[start]))
        result.append(
            Run(
                text=text[start:end],
                status=next((status for status in GRAVEST_FIRST if covering[status]), None),
                faulted=bool(covering["finding"]),
                claims_ended=[status for status in GRAVEST_FIRST if status in ending[end]],
                findings_ended=[mark for mark in ending[end] if isinstance(mark, int)],
            )
        )
        covering.subtract(map(_sort, ending[end]))
    return result


def _sort(mark: Standing | int) -> str:
    return "finding" if isinstance(mark, int) else mark
