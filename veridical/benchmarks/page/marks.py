"""Cuts an answer into runs, since claims and findings may overlap and HTML elements may not."""

from itertools import pairwise
from typing import NamedTuple

from veridical.benchmarks.labels import Standing, standing
from veridical.guard.report import Report
from veridical.reasoning.text.asides import Span

_GRAVEST_FIRST: tuple[Standing, ...] = ("contradicted", "doubted", "unknown", "supported")


class Run(NamedTuple):
    text: str
    status: Standing | None
    """The gravest among the claims that cover the run."""
    faulted: bool
    claims_ended: list[Standing]
    findings_ended: list[int]


def runs(report: Report) -> list[Run]:
    """The original answer, whole and in order."""
    text = report.original_answer or ""
    claims = [
        (span, standing(claim, report))
        for claim in report.claims
        if (span := _clip(claim.span, text))
    ]
    findings = [
        (span, number)
        for number, finding in enumerate(report.findings, 1)
        # The span of another choice is in an answer that the report doesn't hold.
        if finding.choice == 0 and (span := _clip(finding.span, text))
    ]
    cuts = {0, len(text), *(edge for span, _ in [*claims, *findings] for edge in span)}
    result = []
    for start, end in pairwise(sorted(cuts)):
        covering = {status for (low, high), status in claims if low <= start < high}
        ending = {status for (_, high), status in claims if high == end}
        result.append(
            Run(
                text=text[start:end],
                status=next((status for status in _GRAVEST_FIRST if status in covering), None),
                faulted=any(low <= start < high for (low, high), _ in findings),
                claims_ended=[status for status in _GRAVEST_FIRST if status in ending],
                findings_ended=[number for (_, high), number in findings if high == end],
            )
        )
    return result


def _clip(span: Span | None, text: str) -> Span | None:
    if span is None:
        return None
    start, end = max(span[0], 0), min(span[1], len(text))
    return (start, end) if start < end else None
