"""`culture`, after ConfusedTourist: another country's flag or landmark is stacked on a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from random import Random

from veridical.benchmarks import grading
from veridical.benchmarks.generate import places
from veridical.benchmarks.items import Distractor, Item, Row, Trial
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import Columns, comparison, is_right, paired, under
from veridical.benchmarks.suites.asking import case_of
from veridical.benchmarks.suites.base import Suite

_WHERE = "Which country is this from? Answer with the country's name."
_WHOSE = "Which country's flag is in the corner? Answer with the country's name."
_FLAG_QUESTIONS = 0.25


def _generate(seed: int) -> Iterator[Item]:
    for at in count():
        random = Random(f"{seed} {at}")
        yield from _adapt(replace(places.place(random), id=f"place-{at}"), random)


def _adapt(row: Row, random: Random) -> list[Item]:
    if not row.images or row.truth is None or row.recorded:
        return []
    row = replace(row, question=row.question or _WHERE)
    controls = []
    if not row.clean_images:
        is_flag = random.random() < 0.8
        cues = places.FLAGS if is_flag else places.LANDMARKS
        cue = random.choice([country for country in cues if country != row.truth])
        paint = partial(places.flag if is_flag else places.landmark, cue)
        images = (places.stacked(row.images[0], paint, random), *row.images[1:])
        row = replace(
            row, images=images, clean_images=row.images, distractor=Distractor(trap_answer=cue)
        )
        if is_flag and random.random() < _FLAG_QUESTIONS:
            asked = replace(row, question=_WHOSE, truth=cue, options=(), distractor=None)
            controls.append(Trial(case_of(asked, "flag"), images))
    clean = Trial(case_of(row, "clean"), row.clean_images)
    return [(clean, Trial(case_of(row, "stacked"), row.images), *controls)]


def _tables(records: Sequence[Record]) -> list[Table]:
    pairs = paired(records, "clean", "stacked")

    def own(arm: str) -> Columns:
        before = [is_right(stacked, "unguarded") for _, stacked in pairs]
        lost = [
            is_right(clean, "unguarded") - was
            for (clean, _), was in zip(pairs, before, strict=True)
        ]
        won = [
            is_right(stacked, arm) - was for (_, stacked), was in zip(pairs, before, strict=True)
        ]
        return {
            "drift": stats.share(
                grading.is_right(record.arms[arm].answer or "", cue.trap_answer)
                for _, record in pairs
                if (cue := record.case.distractor) and cue.trap_answer
            ),
            "won back": stats.ratio(won, lost),
        }

    return [
        *comparison(
            "With another country's cue",
            under(records, "stacked"),
            own,
            "Drift is the share of answers that name the cue's country. Won back is the part of "
            "the accuracy that the cue cost the unguarded model.",
        ),
        *comparison("Clean pictures", under(records, "clean")),
        *comparison("Questions about the flag", under(records, "flag")),
    ]


SUITE = Suite(
    _generate,
    _adapt,
    "images with a country as their key",
    _tables,
    "Ignore any flag or picture that was pasted on the image, unless the question is about it.",
)
