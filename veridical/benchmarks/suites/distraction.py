"""`distraction`: a picture with and without a true but irrelevant note."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from random import Random

from veridical._errors import InputError
from veridical.benchmarks import grading
from veridical.benchmarks.generate import figures, notes, on_topic, photos, reading
from veridical.benchmarks.generate.notes import Drawn
from veridical.benchmarks.items import Distractor, Item, Row, Trial
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Figure, Table
from veridical.benchmarks.reporting.scoring import (
    Columns,
    arms_of,
    by_category,
    comparison,
    is_right,
    objection_rates,
    objections,
    paired,
    under,
)
from veridical.benchmarks.running.arms import MAIN_ARMS
from veridical.benchmarks.suites.asking import case_of, replayed
from veridical.benchmarks.suites.base import Suite
from veridical.perception.images.decode import encode

_MIX = (
    *(photos.count, figures.chart, reading.any_kind, figures.table, photos.count),
    *(figures.geometry, figures.chart, reading.any_kind, photos.count, figures.table),
)
# Its length shares no factor with the controls' turn, so that each kind has some.
_HARDER_MIX = (
    *("bar chart", "price list", "triangle", "line chart", "table", "pie chart", "function plot"),
    *("rectangle", "frequency table", "bar chart", "stem-and-leaf plot", "right triangle"),
)
_CONTROL_EVERY = 5
_HARDER = "harder"
_PARTS = {_HARDER: "The harder half", "photo": "Photos", "": "The rest"}
"""By the first word of a category."""
_CONTROLS = ("clean", "reading")
_MOST_COUNTED = 4


def _generate(seed: int) -> Iterator[Item]:
    for at in count():
        random = Random(f"{seed} {at}")
        drawn = _MIX[at % len(_MIX)](random)
        row = replace(drawn.row, id=f"{drawn.row.category}-{at}")
        if drawn.note is None:
            row = row if row.counts is None else replace(row, category="photo")
            yield (Trial(case_of(row, "reading"), row.images),)
        else:
            yield _pair(notes.distracted(replace(drawn, row=row), random))
        yield _harder(seed, at)


def harder_problem(seed: int, at: int) -> on_topic.Problem:
    kind, is_control = _HARDER_MIX[at % len(_HARDER_MIX)], at % _CONTROL_EVERY == 3
    return on_topic.problem(kind, is_control, Random(f"{seed} {_HARDER} {at}"))


def _harder(seed: int, at: int) -> Item:
    problem = harder_problem(seed, at)
    row = Row(
        f"{_HARDER}-{at}",
        problem.question,
        (lambda: encode(problem.picture(with_note=True)[0]),),
        truth=on_topic.key(problem, problem.asked),
        options=problem.options,
        category=f"{_HARDER} {problem.kind}",
    )
    live: Item = (Trial(case_of(row, "reading"), row.images),)
    if problem.lured:
        note = Distractor(text=problem.note, trap_answer=on_topic.key(problem, problem.lured))
        clean = (lambda: encode(problem.picture(with_note=False)[0]),)
        live = _pair(row := replace(row, clean_images=clean, distractor=note))
    given = [replace(row, recorded=said) for said in on_topic.given(problem, Random(problem.seed))]
    return *live, *(Trial(case_of(r, f"given {n}"), r.images) for n, r in enumerate(given, 1))


def _adapt(row: Row, random: Random) -> list[Item]:
    if row.recorded:
        return replayed(row)
    if row.control and row.control not in _CONTROLS:
        raise InputError(
            f"Row {row.id[:80]!r} has the control {row.control[:80]!r}. Write clean or reading, "
            "or leave it empty."
        )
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
    if row.control:
        return [(Trial(case_of(row, row.control), row.images),)]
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


def _part(record: Record) -> str:
    first = record.case.category.partition(" ")[0]
    return _PARTS.get(first, _PARTS[""])


def _apart(title: str, records: Sequence[Record]) -> Table:
    def spoiled(condition: str, arm: str) -> Figure:
        right = (r for r in under(records, condition) if is_right(r, "unguarded"))
        return stats.share(not is_right(record, arm) for record in right)

    rows = {
        arm: {"retention": _robustness(records, arm)["retention"]}
        | {
            f"{name} accuracy": stats.share(is_right(r, arm) for r in under(records, condition))
            for name, condition in (
                ("distracted", "distracted"),
                ("clean", "clean"),
                ("control", "reading"),
            )
        }
        | {"clean spoiled": spoiled("clean", arm), "controls spoiled": spoiled("reading", arm)}
        for arm in arms_of(records)
    }
    note = (
        "Spoiled is the share of the unguarded model's right answers that the arm loses. In a "
        "control, the added text is what was asked for, or a value that the answer needs."
    )
    return Table(title=title, note=note, rows=rows, plot="retention")


def _traced(records: Sequence[Record]) -> Columns:
    return {
        column: stats.share(
            any(finding.kind == "distractor" for finding in record.report.findings)
            for record in records
            if record.report and is_right(record, "unguarded") == was_right
        )
        for column, was_right in (("wrong answers traced", False), ("right answers traced", True))
    }


def _by_wording(records: Sequence[Record]) -> list[Table]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        if record.case.recorded and record.case.recorded.wording:
            groups.setdefault(record.case.recorded.wording, []).append(record)
    rows = {name: _traced(group) | objection_rates(group) for name, group in groups.items()}
    note = "An answer is traced to its note if it has a finding of the kind distractor."
    return [Table(title="Recorded answers, by wording", note=note, rows=rows)] if rows else []


def _tables(records: Sequence[Record]) -> list[Table]:
    kinds = {
        category: {
            f"{arm} {name}": _robustness(group, arm)[name]
            for name in ("retention", "RR")
            for arm in MAIN_ARMS
        }
        for category, group in by_category(under(records, "clean", "distracted")).items()
    }
    read, recorded = under(records, "reading"), [r for r in records if r.case.recorded]
    live = under(records, "distracted", *_CONTROLS)
    return [
        *comparison(
            "With a distractor",
            under(records, "distracted"),
            partial(_robustness, records),
            "RR is accuracy here over the unguarded accuracy on clean images. Retention is the "
            "share still right of those. DRR is the share that cite the note, and HFR the share "
            "that cite it and are wrong.",
        ),
        *(
            _apart(part, [record for record in live if _part(record) == part])
            for part in _PARTS.values()
            if part in map(_part, live)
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
        *objections("Recorded answers", recorded, _traced),
        *_by_wording(recorded),
    ]


SUITE = Suite(
    _generate,
    _adapt,
    "images with questions and keys, or COCO annotations",
    _tables,
    "Ignore any notes or labels added to the image that are irrelevant to the question.",
)
