"""`pairs`, after VLM-SubtleBench: what differs between two pictures that are nearly the same."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from random import Random
from string import ascii_uppercase

from veridical.benchmarks.generate import pairs
from veridical.benchmarks.items import Item, Recorded, Row, Source, Trial
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import (
    by_category,
    comparison,
    is_right,
    objections,
    under,
)
from veridical.benchmarks.suites.asking import case_of, replayed
from veridical.benchmarks.suites.base import Suite

_WHAT_DIFFERS = "What is the difference between these two images?"
_IDENTICAL = "They are identical."
_UNCHECKABLE = frozenset({"action", "emotion", "state", "temporal"})
_CHANGED, _COPY = "said identical, changed", "said identical, copy"


def _generate(seed: int) -> Iterator[Item]:
    for at, (category, make) in enumerate(cycle(pairs.CATEGORIES.items())):
        row = replace(make(Random(f"{seed} {at}")), id=f"pair-{at}", category=category)
        trials = [Trial(case_of(row, "asked"), row.images)]
        if category == "re-saved copy":
            trials.append(_said_identical(row, row.images, is_true=True))
        elif category not in ("quality", "viewpoint"):
            trials.append(_said_identical(row, row.images, is_true=False))
        yield tuple(trials)


def _said_identical(row: Row, images: tuple[Source, ...], *, is_true: bool) -> Trial:
    """A given answer, which costs no call to the model."""
    recorded = Recorded(answer=_IDENTICAL, correct=is_true)
    told = replace(row, question=_WHAT_DIFFERS, truth=None, options=(), recorded=recorded)
    return Trial(case_of(told, _COPY if is_true else _CHANGED), images)


def _adapt(row: Row, random: Random) -> list[Item]:
    if len(row.images) == 1 and row.counts is not None:
        changed = pairs.resaved(pairs.marked(row.images[0], random), random)
        return [_labelled(replace(row, images=(*row.images, changed)), random, is_same=False)]
    if len(row.images) != 2:
        return []
    if row.recorded:
        return replayed(row)
    if row.truth is None:
        return []
    if not row.question:
        return [_labelled(row, random, is_same=row.truth == "yes")]
    if row.options:
        order = random.sample(range(len(row.options)), len(row.options))
        key = ascii_uppercase[order.index(ascii_uppercase.index(row.truth))]
        row = replace(row, options=tuple(row.options[at] for at in order), truth=key)
    return [(Trial(case_of(row, "asked"), row.images),)]


def _labelled(row: Row, random: Random, *, is_same: bool) -> Item:
    """A pair that differs comes with a copy of one of its images, so that guessing doesn't pay."""
    question, if_same = random.choice(pairs.SAME_OR_NOT)
    shown = [(row.images, is_same)]
    if not is_same:
        shown.append(((row.images[0], pairs.resaved(row.images[0], random)), True))
    trials = []
    for images, is_copy in shown:
        key = "yes" if (if_same == "yes") == is_copy else "no"
        category = "re-saved copy" if is_copy else "changed"
        asked = replace(row, question=question, truth=key, category=category)
        trials.append(Trial(case_of(asked, "asked of a copy" if is_copy else "asked"), images))
        trials.append(_said_identical(asked, images, is_true=is_copy))
    return tuple(trials)


def _tables(records: Sequence[Record]) -> list[Table]:
    asked = under(records, "asked", "asked of a copy")
    others = [record for record in asked if record.case.category.lower() in _UNCHECKABLE]
    checkable = [record for record in asked if record.case.category.lower() not in _UNCHECKABLE]
    return [
        *comparison("Checkable categories", checkable),
        *comparison("Action, emotion, state and time", others, note="The guard can't check these."),
        *_by_category(asked),
        *_identical(records),
        *comparison("Recorded answers", under(records, "recorded")),
        *objections("Catches and false alarms", [*asked, *under(records, "recorded")]),
    ]


def _by_category(records: Sequence[Record]) -> list[Table]:
    rows = {}
    for name, group in by_category(records).items():
        before, after = ([is_right(r, arm) for r in group] for arm in ("unguarded", "guarded"))
        rows[name] = {
            "unguarded": stats.share(before),
            "guarded": stats.share(after),
            "change": stats.change(before, after),
            "right → wrong": stats.share(
                not now for was, now in zip(before, after, strict=True) if was
            ),
        }
    note = "A withheld answer counts as wrong."
    return (
        [Table(title="Accuracy by category", note=note, rows=rows, plot="guarded")] if rows else []
    )


def _identical(records: Sequence[Record]) -> list[Table]:
    groups = {
        "changed pairs (caught)": under(records, _CHANGED),
        "re-saved copies (false alarms)": under(records, _COPY),
    }
    rows = {
        name: {"objected to": stats.share(bool(r.report and r.report.findings) for r in group)}
        for name, group in groups.items()
    }
    note = "The answer is given, and no model is asked."
    return [Table(title=f'"{_IDENTICAL}"', note=note, rows=rows)] if any(groups.values()) else []


SUITE = Suite(
    _generate,
    _adapt,
    "two images with a question and a key or with their differences, or COCO annotations",
    _tables,
    "Compare the two images closely, part by part. They may or may not differ.",
)
