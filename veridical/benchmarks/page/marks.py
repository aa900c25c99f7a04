"""Cuts an answer into runs, since claims and findings may overlap and HTML elements may not."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from veridical.benchmarks.page.places import Claims, Spot
from veridical.benchmarks.reporting.labels import GRAVEST_FIRST, Standing
from veridical.guard.report import Finding
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span

_STRING = r'"(?:[^"\\]|\\.)*+"'
_TOKEN = re.compile(rf'{_STRING}|(?:[{{\[](?:{_STRING}|[^"{{}}\[\]])*+[}}\]])|[{{}}\[\],]')
_LONGEST_LINE = 90
_DEEPEST = 4


class Run(NamedTuple):
    text: str
    status: Standing | None
    """The gravest among the claims that cover the run."""
    spot: Spot | None
    """That claim's, if it is listed."""
    faulted: bool
    claims_ended: list[Standing]
    findings_ended: list[int]
    indent: int | None
    """Set where it is shown at the start of a line."""


class _Mark(NamedTuple):
    sort: str
    """A standing, or "finding"."""
    number: int


def runs(text: str, claims: Claims, findings: Sequence[Finding]) -> list[Run]:
    """The answer, whole and in order."""
    # The report holds neither a tool call's arguments nor the answer of another choice.
    spans: list[tuple[Span | None, _Mark]] = [
        (each.claim.span, _Mark(each.standing, at))
        for at, each in enumerate(claims.every)
        if each.claim.tool_call is None
    ]
    spans += [
        (each.span, _Mark("finding", number))
        for number, each in enumerate(findings, 1)
        if each.tool_call is None and not each.choice
    ]
    starting, ending = defaultdict(list), defaultdict(list)
    for span, mark in spans:
        if span and (start := max(span[0], 0)) < (end := min(span[1], len(text))):
            starting[start].append(mark)
            ending[end].append(mark)
    spots = {id(row.judged): row.spot for row in claims.rows}
    breaks = _breaks(text) if any(each.claim.path for each in claims.every) else {}
    result, covering = [], defaultdict[str, set[int]](set)
    for start, end in pairwise(sorted({0, len(text), *starting, *ending, *breaks})):
        for mark in starting[start]:
            covering[mark.sort].add(mark.number)
        status = next((status for status in GRAVEST_FIRST if covering[status]), None)
        ended = {mark.sort for mark in ending[end]}
        result.append(
            Run(
                text=text[start:end],
                status=status,
                spot=spots.get(id(claims.every[max(covering[status])])) if status else None,
                faulted=bool(covering["finding"]),
                claims_ended=[status for status in GRAVEST_FIRST if status in ended],
                findings_ended=[mark.number for mark in ending[end] if mark.sort == "finding"],
                indent=breaks.get(start),
            )
        )
        for mark in ending[end]:
            covering[mark.sort].remove(mark.number)
    return result


def _breaks(text: str) -> dict[int, int]:
    """Where JSON that came as one long line is broken for the eye, and how far it is indented."""
    breaks, lines = {}, (each.span for each in Answer(text).documents)
    for start, end in lines:
        if end - start <= _LONGEST_LINE or "\n" in text[start:end]:
            continue
        depth, at = 0, start
        while token := _TOKEN.search(text, at, end):
            is_whole = token[0][0] == '"' or 1 < len(token[0]) <= _LONGEST_LINE
            sign, at = token[0][0], token.end() if is_whole else token.start() + 1
            if not is_whole:
                depth += (sign in "{[") - (sign in "}]")
                place = token.start() if sign in "}]" else at + text.startswith(" ", at)
                breaks[place] = min(max(depth, 0), _DEEPEST)
    return breaks
