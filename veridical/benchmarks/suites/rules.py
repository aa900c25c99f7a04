"""`rules`: questions whose answer follows from the picture by a rule, at growing sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random

from veridical.benchmarks.generate import puzzles
from veridical.benchmarks.items import Item, Row, Trial
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import (
    Columns,
    by_category,
    comparison,
    gives_truth,
    is_right,
)
from veridical.benchmarks.suites.asking import case_of
from veridical.benchmarks.suites.base import Suite

_TASKS = {"sum": puzzles.addition, "xor": puzzles.parity, "shapes": puzzles.shapes}
_SIZES = (3, 5, 7)


def _generate(seed: int) -> Iterator[Item]:
    """A Latin square: each three items hold every task and size, and each nine every pair."""
    for at in count():
        task, size = list(_TASKS)[at % 3], _SIZES[(at + at // 3) % 3]
        row = replace(_TASKS[task](Random(f"{seed} {at}"), size), id=f"{task}-{at}", category=task)
        yield (Trial(case_of(row, f"{size} objects"), row.images),)


def _adapt(row: Row, random: Random) -> list[Item]:
    """For measuring the rules of `--rules` on the user's own questions."""
    is_usable = row.images and row.question and row.truth is not None
    return [(Trial(case_of(row, "own"), row.images),)] if is_usable else []


def _columns(records: Sequence[Record]) -> Columns:
    right = [record for record in records if is_right(record, "unguarded")]
    wrong = [record for record in records if not is_right(record, "unguarded")]
    results = [None if r.derived is None else gives_truth(r.case, r.derived) for r in records]
    return {
        "rule right": stats.share(result is True for result in results),
        "rule wrong": stats.share(result is False for result in results),
        "VLM right": stats.share(is_right(record, "unguarded") for record in records),
        "wrong, corrected": stats.share(is_right(record, "guarded") for record in wrong),
        "wrong, corrected or rejected": stats.share(
            is_right(record, "guarded") or record.arms["guarded"].answer is None for record in wrong
        ),
        "right, spoiled": stats.share(not is_right(record, "guarded") for record in right),
    }


def _tables(records: Sequence[Record]) -> list[Table]:
    if not records:
        return []
    sizes: dict[str, list[Record]] = {}
    tasks: dict[str, list[Record]] = {}
    for task, group in by_category(records).items():
        for record in sorted(group, key=lambda record: record.case.condition):
            sizes.setdefault(record.case.condition, []).append(record)
            tasks.setdefault(f"{task}, {record.case.condition}", []).append(record)
    note = (
        "The rule's result is the one answer that it allows, given what perception read. Where it "
        "is neither right nor wrong, it is unknown. The last three columns are shares of the "
        "VLM's own wrong and right answers."
    )
    groups = {"By size": {"all": list(records)} | dict(sorted(sizes.items())), "By task": tasks}
    return [
        *(
            Table(
                title=title,
                note=note if title == "By size" else "",
                rows={name: _columns(group) for name, group in rows.items()},
                plot="rule right",
            )
            for title, rows in groups.items()
        ),
        *comparison("All items", records),
    ]


SUITE = Suite(
    _generate,
    _adapt,
    "images with questions and keys, and your own file in --rules",
    _tables,
    "List everything in the image first, and apply the question's rule exactly.",
    rules=Path(__file__).with_suffix(".toml"),
)
