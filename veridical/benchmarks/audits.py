"""The page for an audit log: what the guard did, and what enforcing would have done."""

from collections import Counter, deque
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from veridical._errors import InputError
from veridical._json import problems
from veridical.benchmarks import log, stats
from veridical.benchmarks.labels import label
from veridical.benchmarks.results import Result, Shown, Summary, Table
from veridical.guard.audit import scrubbed_report
from veridical.guard.private import scrubbed
from veridical.guard.report import Report

_MAX_CASES = 2000


class _Line(BaseModel):
    time: str
    mode: str
    enforcing: str
    question: str
    report: Report


def is_audit(path: Path) -> bool:
    return next((fields.get("type") == "audit" for _, fields in log.lines(path)), False)


def read(path: Path) -> tuple[Summary, list[Shown]]:
    """The cases are the latest ones that weren't a plain pass."""
    titles = ("What enforcing does, or would have done", "Verdicts given", "Findings", "Unchecked")
    counts: list[Counter[str]] = [Counter() for _ in titles]
    cases: deque[Shown] = deque(maxlen=_MAX_CASES)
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
        kinds, codes = set(map(label, report.findings)), {u.code for u in report.unchecked}
        said = [{line.enforcing}, {str(report.verdict)}, kinds, codes]
        for counter, names in zip(counts, said, strict=True):
            counter.update(names)
        if line.enforcing != "pass":
            outcome = f"would be {line.enforcing}" if line.mode == "shadow" else line.enforcing
            cases.append(
                Shown(line.question, [], report, outcome, line.mode, f"{line.time} {report.id}")
            )
    tables = [
        Table(
            title=title,
            rows={
                f"{name} ({n})": {"share of requests": stats.share(at < n for at in range(total))}
                for name, n in counter.most_common()
            },
            plot="share of requests",
        )
        for title, counter in zip(titles, counts, strict=True)
        if counter
    ]
    source = f"Requests from {first} to {last}. The log holds no images."
    sizes = {"items": total, "trials": total, "failed": 0, "unfinished": 0}
    result = Result(
        suite="audit", model=path.name, source=source, setup={}, errors={}, tables=tables, **sizes
    )
    return Summary(results=[result]), [_without_keys(case) for case in cases]


def _without_keys(case: Shown) -> Shown:
    """The release that wrote the log may have known fewer kinds of them."""
    report = case.report and Report.model_validate(scrubbed_report(case.report))
    return replace(case, question=scrubbed(case.question), report=report)
