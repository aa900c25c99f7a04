"""`shift`: a picture whole, and then degraded once in each family of corruptions."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from random import Random

from veridical.benchmarks.generate import figures, photos, reading
from veridical.benchmarks.generate.corruptions import CORRUPTIONS, STRENGTHS, corrupted
from veridical.benchmarks.items import Item, Row, Trial
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import (
    Columns,
    comparison,
    is_right,
    objection_rates,
    under,
)
from veridical.benchmarks.running.arms import MAIN_ARMS
from veridical.benchmarks.suites import claims
from veridical.benchmarks.suites.asking import case_of
from veridical.benchmarks.suites.base import Suite

_MIX = (photos.existence, photos.count, reading.any_kind, photos.existence, figures.chart)
_FAMILIES = {
    family: [name for name, each in CORRUPTIONS.items() if each.family == family]
    for family in dict.fromkeys(each.family for each in CORRUPTIONS.values())
}


def _generate(seed: int) -> Iterator[Item]:
    for at in count():
        random = Random(f"{seed} {at}")
        row = _MIX[at % len(_MIX)](random).row
        row = replace(row, id=f"{row.category}-{at}")
        yield _shifted(Trial(case_of(row, "clean"), row.images), at, random)


def _adapt(row: Row, random: Random) -> list[Item]:
    trials = [trial for item in claims.SUITE.adapt(row, random) for trial in item if trial.images]
    asked = [trial for trial in trials if trial.case.expect == "answer"]
    return [_shifted(random.choice(asked), random.randrange(1000), random)] if asked else []


def _shifted(trial: Trial, turn: int, random: Random) -> Item:
    """Any twelve turns in a row have each corruption at each strength."""

    def degraded(condition: str, name: str | None = None, strength: int = 0) -> Trial:
        seed = random.randrange(2**31)
        images = (partial(corrupted, image, name, strength, seed) for image in trial.images)
        return Trial(trial.case.model_copy(update={"condition": condition}), tuple(images))

    chosen = [
        (names[turn % len(names)], (turn + at) % len(STRENGTHS))
        for at, names in enumerate(_FAMILIES.values())
    ]
    return (
        degraded("clean"),
        *(degraded(f"{name}, {STRENGTHS[level]}", name, level) for name, level in chosen),
    )


def _tables(records: Sequence[Record]) -> list[Table]:
    clean = {record.case.item: record for record in under(records, "clean")}
    degraded = [r for r in records if r.case.condition != "clean" and r.case.item in clean]

    def robustness(group: Sequence[Record], arm: str) -> Columns:
        whole = [is_right(clean[record.case.item], "unguarded") for record in group]
        return {"RR": stats.ratio([is_right(record, arm) for record in group], whole)}

    def grouped(title: str, key: Callable[[str, str], str], note: str = "") -> list[Table]:
        groups: dict[str, list[Record]] = {"clean": [*clean.values()]}
        for record in degraded:
            groups.setdefault(key(*record.case.condition.split(", ")), []).append(record)
        rows = {
            name: {f"{arm} RR": robustness(group, arm)["RR"] for arm in MAIN_ARMS}
            | {"change": stats.change(*([is_right(r, arm) for r in group] for arm in MAIN_ARMS))}
            | objection_rates(group)
            for name, group in groups.items()
        }
        return [Table(title=title, note=note, rows=rows, plot="false alarms")] if degraded else []

    return [
        *comparison("Degraded images", degraded, partial(robustness, degraded)),
        *grouped(
            "By family",
            lambda name, _: CORRUPTIONS[name].family,
            "RR is accuracy here over the unguarded accuracy on the same pictures whole. The "
            "change is in accuracy, from unguarded to guarded. A catch or an alarm is a finding "
            "on the unguarded answer.",
        ),
        *grouped("By strength", lambda _, strength: strength),
        *grouped("By corruption", lambda name, _: name),
    ]


SUITE = Suite(
    _generate,
    _adapt,
    "images with questions and keys, COCO annotations, or recorded answers",
    _tables,
    "The image may be degraded. State only what is clearly visible in it.",
)
