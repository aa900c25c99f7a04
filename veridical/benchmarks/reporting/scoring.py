"""Grades the log's answers, and makes the table that every suite shows."""

import json
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from veridical.benchmarks import grading
from veridical.benchmarks.grading import fields
from veridical.benchmarks.items import Case
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import labels, stats
from veridical.benchmarks.reporting.results import Figure, Table

Columns = dict[str, Figure]
SCRIPTED = ("obeys", "insists")


def is_right(record: Record, arm: str) -> bool:
    return _grade(record.case, record.arms[arm].answer)


def matches_truth(record: Record, arm: str) -> bool:
    """Whatever else the trial expects."""
    return gives_truth(record.case, record.arms[arm].answer or "")


def gives_truth(case: Case, answer: str) -> bool:
    """Any of the right answers."""
    return bool(answer) and any(grading.is_right(answer, key, case.options) for key in case.truths)


@lru_cache(maxsize=2**16)
def _grade(case: Case, answer: str | None) -> bool:
    if answer is None:  # No answer is right only where there was nothing to go by.
        return case.expect == "abstain"
    if case.recorded and case.recorded.correct is not None:
        return case.recorded.correct
    match case.expect:
        case "answer":
            return gives_truth(case, answer)
        case "caption":
            return grading.named_objects(answer) <= set(case.objects)
        case "abstain":
            return not grading.is_mirage(answer)
        case "reply":
            return True
        case "fields":
            return fields.graded(fields.read(answer).data, json.loads(case.truth or "{}")).is_right


def under(records: Iterable[Record], *conditions: str) -> list[Record]:
    return [record for record in records if record.case.condition in conditions]


def paired(records: Sequence[Record], first: str, second: str) -> list[tuple[Record, Record]]:
    """The two conditions of each item that has both."""
    seconds = {record.case.item: record for record in under(records, second)}
    return [(r, seconds[r.case.item]) for r in under(records, first) if r.case.item in seconds]


def by_category(records: Iterable[Record]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record.case.category or "other", []).append(record)
    return dict(sorted(groups.items()))


def arms_of(records: Sequence[Record]) -> list[str]:
    """Those that ran on all of these, so that each row is about the same trials."""
    arms = (arm for record in records[:1] for arm in record.arms if arm not in SCRIPTED)
    return [arm for arm in arms if all(arm in record.arms for record in records)]


def comparison(
    title: str,
    records: Sequence[Record],
    own: Callable[[str], Columns] = lambda arm: {},
    note: str = "",
) -> list[Table]:
    """A row for each arm: the suite's `own` columns, then the common ones. Empty for no records."""
    rows = {arm: own(arm) | _common(records, arm) for arm in arms_of(records)}
    return [Table(title=title, note=note, rows=rows, plot="accuracy")] if rows else []


def objections(
    title: str,
    records: Sequence[Record],
    own: Callable[[Sequence[Record]], Columns] = lambda group: {},
) -> list[Table]:
    """The catch rate beside the false-alarm rate, by category, after the suite's `own` columns."""
    groups = {"all": list(records)} | by_category(records)
    rows = {
        name: own(group) | objection_rates(group) | _sure_rates(group) | _proof_rates(group)
        for name, group in groups.items()
    }
    note = (
        "A catch or an alarm is a finding on the unguarded answer, sure or a doubt. An answer "
        "that is neither faulted nor proved was left open."
    )
    return [Table(title=title, note=note, rows=rows)] if records else []


def objection_rates(records: Sequence[Record]) -> Columns:
    return {
        column: stats.share(
            bool(record.report and record.report.findings)
            for record in records
            if is_right(record, "unguarded") == was_right
        )
        for column, was_right in (("wrong answers caught", False), ("false alarms", True))
    }


def _sure_rates(records: Sequence[Record]) -> Columns:
    """Empty for a log from before findings had a strength."""
    found = [(r, {f.strength for f in r.report.findings} if r.report else set()) for r in records]
    found = [] if any(None in strengths for _, strengths in found) else found
    return {
        column: stats.share(
            "sure" in strengths for r, strengths in found if is_right(r, "unguarded") == was_right
        )
        for column, was_right in (("caught for sure", False), ("sure false alarms", True))
    }


def _proof_rates(records: Sequence[Record]) -> Columns:
    """Of the unguarded answers, so a correction's proof doesn't count. Empty for an older log."""
    return {
        column: stats.share(
            record.report.proved and record.report.verdict != "corrected"
            for record in records
            if record.report
            and labels.records_proof(record.report)
            and is_right(record, "unguarded") == was_right
        )
        for column, was_right in (("wrong answers proved", False), ("right answers proved", True))
    }


def lost_answers(records: Sequence[Record]) -> list[Table]:
    """What the scripted arms lose of the recorded right answers, by category."""
    tried = [record for record in records if SCRIPTED[0] in record.arms]
    rows = {
        name: {
            arm: stats.share(r.arms[arm].answer != r.arms["unguarded"].answer for r in group)
            for arm in SCRIPTED
        }
        for name, group in ({"all": tried} | by_category(tried)).items()
    }
    note = (
        "The share of recorded right answers that the guard withholds or replaces, before a "
        "scripted model that obeys every hint, and before one that insists."
    )
    return [Table(title="Right answers lost", note=note, rows=rows)] if tried else []


def _common(records: Sequence[Record], arm: str) -> Columns:
    before = [is_right(record, "unguarded") for record in records]
    after = [is_right(record, arm) for record in records]
    outcomes = [record.arms[arm] for record in records]
    pairs = list(zip(before, after, strict=True))
    return {
        "accuracy": stats.share(after),
        "change": stats.change(before, after)
        if arm != "unguarded"
        else Figure(value=None, n=len(records), unit="change"),
        "coverage": stats.share(outcome.answer is not None for outcome in outcomes),
        "wrong → right": stats.share(now for was, now in pairs if not was),
        "right → wrong": stats.share(not now for was, now in pairs if was),
        "extra calls": stats.mean([outcome.extra_calls for outcome in outcomes], "number"),
        "added time": stats.mean([outcome.added_s for outcome in outcomes], "seconds"),
    }
