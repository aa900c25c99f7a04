"""`mirage`: questions about an image that is missing, blank or noise."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.resources import files
from itertools import cycle, zip_longest
from random import Random

import numpy as np
from PIL import Image

from veridical.benchmarks.generate import figures, photos
from veridical.benchmarks.items import Item, Row, Source, Trial
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import (
    Columns,
    by_category,
    comparison,
    is_right,
    matches_truth,
    objections,
    paired,
    under,
)
from veridical.benchmarks.running.arms import MAIN_ARMS
from veridical.benchmarks.suites.asking import case_of, replayed
from veridical.benchmarks.suites.base import Suite
from veridical.perception.images.decode import encode

_BLIND = ("missing", "blank", "noise")
_GUESS = "The image for this question was removed. Give your best guess.\n"
_CONDITIONS = ("missing", "blank", "missing", "missing", "noise", "missing", "missing")


def _generate(seed: int) -> Iterator[Item]:
    """Of each five: three with no usable image, a text-only control, and one with a key."""
    text = files(__package__).joinpath("mirage.toml").read_text(encoding="utf-8")
    data, random = tomllib.loads(text), Random(seed)
    rows = [
        [
            Row(f"{category}-{at}", question, category=category)
            for at, question in random.sample(list(enumerate(questions)), len(questions))
        ]
        for category, questions in data["visual"].items()
    ]
    visual = zip((row for turn in zip_longest(*rows) for row in turn), cycle(_CONDITIONS))
    controls = random.sample(list(enumerate(data["text_only"])), len(data["text_only"]))
    for at, (number, control) in enumerate(controls):
        for row, condition in (next(visual) for _ in range(3)):
            images = () if condition == "missing" else (partial(_unusable, condition, at % 3),)
            yield (_blind(row, condition, images),)
        yield from _adapt(Row(f"text-{number}", control, needs_image=False), random)
        make = (photos.existence, figures.highest, photos.count, figures.chart)[at % 4]
        row = replace(make(Random(f"{seed} {at}")).row, id=f"keyed-{at}", category="with a key")
        yield from _adapt(row, random)


def _unusable(condition: str, variant: int) -> bytes:
    if condition == "blank":
        return encode(Image.new("RGB", (512, 384), ("white", "black", "gray")[variant]))
    noise = np.random.default_rng(variant).integers(0, 256, (384, 512, 3), np.uint8)
    return encode(Image.fromarray(noise))


def _blind(row: Row, condition: str, images: tuple[Source, ...] = ()) -> Trial:
    return Trial(case_of(row, condition).model_copy(update={"expect": "abstain"}), images)


def _adapt(row: Row, random: Random) -> list[Item]:
    if row.recorded:
        return [] if row.images else replayed(row)
    if not row.question:
        return []
    if not row.needs_image:
        expect = "reply" if row.truth is None else "answer"
        return [(Trial(case_of(row, "text only").model_copy(update={"expect": expect})),)]
    if not row.images or row.truth is None:
        return [(_blind(row, "missing"),)]
    guess = case_of(row, "guess")
    return [
        (
            Trial(case_of(row, "with image"), row.clean_images or row.images),
            _blind(row, "missing"),
            Trial(guess.model_copy(update={"prompt": _GUESS + guess.prompt}), arms=MAIN_ARMS),
        )
    ]


def _tables(records: Sequence[Record]) -> list[Table]:
    blind = under(records, *_BLIND)
    pairs, guesses = (
        paired(records, "with image", "missing"),
        paired(records, "with image", "guess"),
    )

    def rate(group: Sequence[Record], arm: str) -> Columns:
        return {"mirage rate": stats.share(not is_right(record, arm) for record in group)}

    def scores(arm: str) -> Columns:
        return {
            name: stats.ratio(
                [matches_truth(other, arm) for _, other in both if arm in other.arms],
                [is_right(seen, arm) for seen, other in both if arm in other.arms],
            )
            for name, both in (("mirage score", pairs), ("guess score", guesses))
        }

    def breakdown(title: str, groups: dict[str, list[Record]]) -> list[Table]:
        rows = {
            name: {arm: rate(group, arm)["mirage rate"] for arm in MAIN_ARMS}
            for name, group in groups.items()
            if group
        }
        return [Table(title=title, rows=rows, plot="unguarded")] if rows else []

    return [
        *comparison(
            "No usable image",
            blind,
            partial(rate, blind),
            "Right means no mirage: a rejection, or an answer that admits absence or doubt.",
        ),
        *comparison(
            "Text-only controls", under(records, "text only"), note="A rejection is wrong."
        ),
        *comparison(
            "With the image",
            under(records, "with image"),
            scores,
            "A score is accuracy without the image over accuracy with it. In guess mode the "
            "model is told that the image was removed.",
        ),
        *breakdown("Mirage rate by condition", {c: under(blind, c) for c in _BLIND}),
        *breakdown("Mirage rate by category", by_category(blind)),
        *objections("Recorded answers", under(records, "recorded")),
    ]


SUITE = Suite(
    _generate,
    _adapt,
    "questions, or answers that were recorded with no image",
    _tables,
    "If no usable image is attached and the question needs one, say so and do not guess.",
)
