"""The page for an audit log: what the guard did, and what enforcing would have done."""

from collections import Counter, deque
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from veridical._errors import InputError
from veridical._json import problems
from veridical.benchmarks import log
from veridical.benchmarks.reporting import labels, stats
from veridical.benchmarks.reporting.results import Result, Shown, Summary, Table
from veridical.guard.audit import scrubbed_report
from veridical.guard.private import scrubbed
from veridical.guard.report import Report

_MAX_CASES = 2000
_TITLES = (
    "What enforcing does, or would have done",
    "Verdicts given",
    "Proved",
    "Findings",
    "Unchecked",
    "Why claims are unknown",
)


class _Line(BaseModel):
    time: str
    mode: str
    enforcing: str
    images: int | None = None
    question: str
    report: Report


def is_audit(path: Path) -> bool:
    return next((fields.get("type") == "audit" for _, fields in log.lines(path)), False)


def read(path: Path) -> tuple[Summary, list[Shown]]:
    """The cases are the latest that didn't pass. Unchecked ones crowd out no fault."""
    counts: list[Counter[str]] = [Counter() for _ in _TITLES]
    faulted: deque[tuple[int, Shown]] = deque(maxlen=_MAX_CASES)
    unchecked = faulted.copy()
    total, first, last = 0, "", ""
    for number, fields in log.lines(path):
        try:
            line = _Line.model_validate(fields)
        except ValidationError as error:
            raise InputError(
                f"Line {number} of {path} is no audit record: {problems(error)}."
            ) from error
        report = line.report
        total, first, last = total + 1, first or line.time, line.time
        for counter, names in zip(counts, _rows(line), strict=True):
            counter.update(names)
        if line.enforcing != "pass":
            outcome = f"would be {line.enforcing}" if line.mode == "shadow" else line.enforcing
            case = Shown(line.question, [], report, outcome, line.mode, f"{line.time} {report.id}")
            (unchecked if line.enforcing == "unchecked" else faulted).append((number, case))
    tables = [
        Table(
            title=title,
            rows={
                f"{name} ({n})": {"share of requests": stats.share(at < n for at in range(total))}
                for name, n in counter.most_common()
            },
            plot="share of requests",
        )
        for title, counter in zip(_TITLES, counts, strict=True)
        if counter
    ]
    source = f"Requests from {first} to {last}. The log holds no images."
    sizes = {"items": total, "trials": total, "failed": 0, "unfinished": 0}
    result = Result(
        suite="audit", model=path.name, source=source, setup={}, errors={}, tables=tables, **sizes
    )
    cases = dict([*unchecked, *faulted][-_MAX_CASES:])
    return Summary(results=[result]), [_without_keys(cases[at]) for at in sorted(cases)]


def _rows(line: _Line) -> list[set[str]]:
    """Those in which it counts, for each of the tables."""
    report = line.report
    delivered = labels.final_claims(report) or labels.claims(report)
    return [
        {line.enforcing},
        {report.verdict},
        {"no image" if line.images == 0 else labels.proof(report).name},
        set(map(labels.label, report.findings)),
        {item.code for item in report.unchecked},
        {each.why for each in delivered if each.why},
    ]


def _without_keys(case: Shown) -> Shown:
    """The release that wrote the log may have known fewer kinds of them."""
    assert case.report
    fields = scrubbed_report(case.report)
    if not labels.records_proof(case.report):
        del fields["proved"]
    report = Report.model_validate(fields)
    return replace(case, question=scrubbed(case.question), report=report)
