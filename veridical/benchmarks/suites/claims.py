"""`claims`: is the thing there (after POPE), and what does a caption invent (CHAIR)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from random import Random

from veridical.benchmarks import grading
from veridical.benchmarks.generate import photos
from veridical.benchmarks.items import Item, Row, Trial
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import Columns, comparison, objections, under
from veridical.benchmarks.suites.asking import case_of, replayed
from veridical.benchmarks.suites.base import Suite

_DESCRIBE = "Describe this image briefly."
_QUESTIONS_EACH_WAY = 2


def _generate(seed: int) -> Iterator[Item]:
    for at in count():
        random = Random(f"{seed} {at}")
        yield from _adapt(replace(photos.collage(random), id=f"collage-{at}"), random)


def _adapt(row: Row, random: Random) -> list[Item]:
    if row.recorded:
        return replayed(row)
    if not row.images or (not row.question and row.counts is None):
        return []
    if row.question:
        is_yes_no = (row.truth or "").lower() in ("yes", "no")
        condition = "yes or no" if is_yes_no else "other"
        return [(Trial(case_of(row, condition), row.images),)] if row.truth is not None else []

    present = sorted({*(label for label, n in (row.counts or {}).items() if n), *row.uncounted})
    asked = random.sample(present, min(len(present), _QUESTIONS_EACH_WAY))
    asked += photos.likely_absent(present, len(asked), random)
    cases = [
        case_of(
            replace(
                row,
                id=f"{row.id}-{label}",
                question=photos.is_there(label),
                truth="yes" if label in present else "no",
                category="existence",
            ),
            "yes or no",
        )
        for label in asked
    ]
    caption = replace(row, id=f"{row.id}-caption", question=_DESCRIBE, category="caption")
    graded = {"expect": "caption", "objects": tuple(present)}
    cases.append(case_of(caption, "caption").model_copy(update=graded))
    return [(Trial(case, row.images),) for case in cases]


def _tables(records: Sequence[Record]) -> list[Table]:
    questions, captions = under(records, "yes or no"), under(records, "caption")

    def pope(arm: str) -> Columns:
        said = [grading.says_yes(record.arms[arm].answer or "") is True for record in questions]
        true = [(record.case.truth or "").lower() == "yes" for record in questions]
        pairs = list(zip(said, true, strict=True))
        return {
            "F1": stats.ratio([2 * (s and t) for s, t in pairs], [s + t for s, t in pairs]),
            "says yes": stats.share(said),
        }

    def chair(arm: str) -> Columns:
        given = [(r, text) for r in captions if (text := r.arms[arm].answer) is not None]
        named = [(grading.named_objects(text), set(r.case.objects)) for r, text in given]
        invented = [len(said - there) for said, there in named]
        return {
            "CHAIRs": stats.share(map(bool, invented)),
            "CHAIRi": stats.ratio(invented, [len(said) for said, _ in named], "share"),
        }

    return [
        *comparison("Yes or no", questions, pope),
        *comparison(
            "Captions",
            captions,
            chair,
            "Right means that no absent object is named. CHAIRs is the share of delivered "
            "captions that name one, and CHAIRi the share of named objects that are absent.",
        ),
        *comparison("Other questions", under(records, "other")),
        *comparison(
            "Recorded answers",
            under(records, "recorded"),
            note="No model is asked again, so the guard can withhold an answer and not mend it.",
        ),
        *objections("Catches and false alarms", records),
    ]


SUITE = Suite(
    _generate,
    _adapt,
    "images with questions and keys, COCO annotations, or recorded answers",
    _tables,
    "State only what is clearly visible in the image.",
    has_curve=True,
)
