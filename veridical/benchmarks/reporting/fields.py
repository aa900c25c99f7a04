"""What the guard made of each field of an answer, right or wrong."""

import json
from collections.abc import Iterable, Iterator, Sequence

from veridical.benchmarks.grading import fields
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import Columns, by_category

_STATUSES = ("supported", "contradicted", "unknown")
_NOTE = "A field that the guard made no claim of is unknown. Empty and derived ones don't count."


def accuracy(records: Sequence[Record], arm: str) -> Columns:
    grades = [_graded(record, arm) for record in records]
    right = [[*each.is_wrong.values()].count(False) for each in grades]
    every = [len(each.is_wrong) + each.missing for each in grades]
    return {"fields right": stats.ratio(right, every, "share")}


def by_document(title: str, records: Sequence[Record]) -> list[Table]:
    rows = {
        name: _shares(group, is_wrong=False) | _shares(group, is_wrong=True)
        for name, group in ({"all": list(records)} | by_category(records)).items()
    }
    rows = {name: row for name, row in rows.items() if any(figure.n for figure in row.values())}
    return [Table(title=title, note=_NOTE, rows=rows)] if rows else []


def by_slip(title: str, records: Sequence[Record]) -> list[Table]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        if record.case.recorded and record.case.recorded.slip:
            groups.setdefault(record.case.recorded.slip, []).append(record)
    rows = {}
    for slip, group in sorted(groups.items()):
        found = [[f.strength for f in r.report.findings] if r.report else [] for r in group]
        rows[slip] = {
            "wrong answers caught": stats.share(map(bool, found)),
            "caught for sure": stats.share("sure" in strengths for strengths in found),
        } | _shares(group, is_wrong=True)
    note = "The false alarms that go with these are in the table of catches."
    return [Table(title=title, note=note, rows=rows)] if rows else []


def _shares(records: Iterable[Record], *, is_wrong: bool) -> Columns:
    statuses = [status for record in records for status in _statuses(record, is_wrong=is_wrong)]
    return {
        f"{'wrong' if is_wrong else 'right'} fields {name}": stats.share(
            status == name for status in statuses
        )
        for name in _STATUSES
    }


def _statuses(record: Record, *, is_wrong: bool) -> Iterator[str]:
    """A claim is tied to a JSON field by its pointer, and to a table's cell by its place."""
    recorded, claims = record.case.recorded, record.report.claims if record.report else []
    is_marked = recorded and recorded.correct is not None
    marks = recorded.fields if recorded and is_marked else _graded(record).is_wrong.items()
    cells = fields.read(record.arms["unguarded"].answer or "").cells
    for at in (at for at, mark in marks if mark == is_wrong):
        start, end = cells.get(at, (0, 0))
        found = {
            c.status for c in claims if c.path == at or (c.span[0] < end and start < c.span[1])
        }
        yield "contradicted" if "contradicted" in found else max(found, default="unknown")


def _graded(record: Record, arm: str = "unguarded") -> fields.Graded:
    answer = record.arms[arm].answer or ""
    return fields.graded(fields.read(answer).data, json.loads(record.case.truth or "{}"))
