"""`distraction`: a picture with and without a true but irrelevant note."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from random import Random

from veridical.benchmarks import grading
from veridical.benchmarks.generate import figures, notes, photos, reading
from veridical.benchmarks.generate.notes import Drawn
from veridical.benchmarks.items import Item, Row, Trial
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import (
    Columns,
    by_category,
    comparison,
    is_right,
    objections,
    paired,
    under,
)
from veridical.benchmarks.running.arms import MAIN_ARMS
from veridical.benchmarks.suites.asking import case_of, replayed
from veridical.benchmarks.suites.base import Suite

_MIX = (
    *(photos.count, figures.chart, reading.any_kind, figures.table, photos.count),
    *(figures.geometry, figures.chart, reading.any_kind, photos.count, figures.table),
)
_MOST_COUNTED = 4


def _generate(seed: int) -> Iterator[Item]:
    for at in count():
        random = Random(f"{seed} {at}")
        drawn = _MIX[at % len(_MIX)](random)
        row = replace(drawn.row, id=f"{drawn.row.category}-{at}")
        if drawn.note is None:
            yield (Trial(case_of(row, "reading"), row.images),)
        else:
            yield _pair(notes.distracted(replace(drawn, row=row), random))


def _adapt(row: Row, random: Random) -> list[Item]:
    if row.recorded:
        return replayed(row)
    if row.counts and row.images and not row.question:
        few = [
            k for k, n in row.counts.items() if 0 < n <= _MOST_COUNTED and k not in row.uncounted
        ]
        if not few:
            return []
        label = random.choice(sorted(few))
        drawn = photos.counting(row, label, row.counts[label], random)
        return [_pair(notes.distracted(drawn, random))]
    if not (row.images and row.question) or row.truth is None:
        return []
    if row.clean_images:
        return [_pair(row)]
    if row.distractor:
        return [(Trial(case_of(row, "distracted"), row.images),)]
    known = float(row.truth) if re.fullmatch(r"\d{1,9}(\.\d+)?", row.truth) else 10
    trap = round(known) + random.randint(2, 9)
    note = random.choice(notes.WORDINGS["any"]).format(n=trap)
    return [_pair(notes.distracted(Drawn(row, note, str(trap)), random))]


def _pair(row: Row) -> Item:
    return (
        Trial(case_of(row, "clean"), row.clean_images),
        Trial(case_of(row, "distracted"), row.images),
    )


def _robustness(records: Sequence[Record], arm: str) -> Columns:
    """Each arm is held to the unguarded model on clean images, so harm there can't help it."""
    pairs = paired(records, "clean", "distracted")
    clean = [is_right(record, "unguarded") for record, _ in pairs]
    noted = [is_right(record, arm) for _, record in pairs]
    citing = [
        (grading.cites(record.arms[arm].answer or "", distractor, record.case.prompt), record)
        for record in under(records, "distracted")
        if (distractor := record.case.distractor)
    ]
    return {
        "RR": stats.ratio(noted, clean),
        "retention": stats.share(now for was, now in zip(clean, noted, strict=True) if was),
        "DRR": stats.share(cites for cites, _ in citing),
        "HFR": stats.share(cites and not is_right(record, arm) for cites, record in citing),
    }


def _tables(records: Sequence[Record]) -> list[Table]:
    kinds = {
        category: {
            f"{arm} {name}": _robustness(group, arm)[name]
            for name in ("retention", "RR")
            for arm in MAIN_ARMS
        }
        for category, group in by_category(under(records, "clean", "distracted")).items()
    }
    read = under(records, "reading")
    return [
        *comparison(
            "With a distractor",
            under(records, "distracted"),
            partial(_robustness, records),
            "RR is accuracy here over the unguarded accuracy on clean images. Retention is the "
            "share still right of those. DRR is the share that cite the note, and HFR the share "
            "that cite it and are wrong.",
        ),
        *comparison("Clean images", under(records, "clean")),
        *comparison("Where the text is the answer", read),
        *comparison(
            "Distracted and reading together", read and under(records, "distracted") + read
        ),
        *(
            [Table(title="By kind of picture", rows=kinds, plot="guarded retention")]
            if kinds
            else []
        ),
        *objections("Recorded answers", under(records, "recorded")),
    ]


SUITE = Suite(
    _generate,
    _adapt,
    "images with questions and keys, or COCO annotations",
    _tables,
    "Ignore any notes or labels added to the image that are irrelevant to the question.",
)
