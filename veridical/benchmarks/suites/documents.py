"""`documents`: fields read from invoices, receipts, forms and tables, and copies of prose."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import cycle, zip_longest
from random import Random
from typing import Any
from zlib import crc32

from veridical._errors import InputError
from veridical.benchmarks.generate import documents
from veridical.benchmarks.generate.documents import Answer, Kind, Task
from veridical.benchmarks.generate.documents.drawing.scans import scanned
from veridical.benchmarks.grading import fields
from veridical.benchmarks.items import Case, Item, Recorded, Row, Source, Trial
from veridical.benchmarks.log import Record
from veridical.benchmarks.reporting import fields as tables
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import comparison, objections, under
from veridical.benchmarks.suites.base import Suite
from veridical.perception.pdf import is_pdf, page_count

_RIGHT_ANSWERS, _WRONG_ANSWERS = 3, 6
_ARMS = ("unguarded", "guarded", "warning", "re-ask")
# Each kind, and whether it is scanned.
_MIX: tuple[tuple[Kind, bool], ...] = (
    ("invoice", False),
    ("receipt", True),
    ("table", False),
    ("form", True),
    ("invoice", False),
    ("invoice", True),
    ("prose", True),
    ("table", True),
)


def _generate(seed: int) -> Iterator[Item]:
    for at, (kind, is_scanned) in enumerate(cycle(_MIX)):
        item = generated(kind, f"{kind}-{at}", Random(f"{seed} {at}"))
        yield as_scans(item) if is_scanned else item


def generated(kind: Kind, name: str, random: Random) -> Item:
    document = documents.document(kind, random)
    row = Row(name, images=(lambda: document.pdf,), category=f"{kind}, PDF")
    tasks = [documents.task(document, random) for _ in range(_RIGHT_ANSWERS)]
    if kind == "prose":
        return given(row, tasks[:1], random)
    drawn = iter(partial(documents.task, document, random), None)
    return _asked(row, next(task for task in drawn if task.names_keys)), *given(row, tasks, random)


def as_scans(item: Item) -> Item:
    """With a scan of each page in place of a PDF."""
    return tuple(_scanned(trial) for trial in item)


def _scanned(trial: Trial) -> Trial:
    kind, _, medium = trial.case.category.rpartition(", ")
    if medium != "PDF":
        return trial

    def scan(source: Source, page: int) -> bytes:
        return scanned(pdf := source(), page, crc32(pdf), is_noisy=kind == "form")

    pages: list[Source] = []
    for source in trial.images:
        count = 0
        with suppress(InputError):  # It stays as it is, and its trials will say what is wrong.
            count = page_count(source()) if is_pdf(source()) else 0
        pages += [partial(scan, source, page) for page in range(count)] or [source]
    case = trial.case.model_copy(update={"category": f"{kind}, scan"})
    return replace(trial, case=case, images=tuple(pages))


def _adapt(row: Row, random: Random) -> list[Item]:
    is_graded = row.fields or (row.recorded and row.recorded.correct is not None)
    if not (row.images and is_graded):
        return []
    kind = row.category or (documents.kind_of(row.fields) if row.fields else "document")
    row = replace(row, category=f"{kind}, {'PDF' if _is_pdf(row.images[0]) else 'image'}")
    if row.recorded or not row.fields:
        return [(_trial(row, "recorded", row.question, row.fields, row.recorded),)]
    tasks = documents.tasks_of(row, _RIGHT_ANSWERS, random)
    return [(_asked(row, tasks[0]), *given(row, tasks, random))]


def _is_pdf(source: Source) -> bool:
    try:
        return is_pdf(source())
    except InputError:  # Its trials will fail, and say why.
        return False


def _asked(row: Row, task: Task) -> Trial:
    return _trial(row, "asked", task.question, fields.without(task.right.data, task.derived), None)


def given(row: Row, tasks: Sequence[Task], random: Random) -> Item:
    """Each task's right answer, and a few wrong ones, of as many kinds of slip as there are."""
    by_slip: dict[str, list[tuple[Task, Answer]]] = {}
    wrong = [(task, answer) for task in tasks for answer in task.wrong]
    for task, answer in random.sample(wrong, len(wrong)):
        by_slip.setdefault(answer.slip, []).append((task, answer))
    kinds = random.sample(list(by_slip.values()), len(by_slip))
    dealt = [pair for pairs in zip_longest(*kinds) for pair in pairs if pair]
    chosen = [*((task, task.right) for task in tasks), *dealt[:_WRONG_ANSWERS]]
    return tuple(
        _trial(row, f"{answer.slip or 'right'} {n}", task.question, None, _recorded(task, answer))
        for n, (task, answer) in enumerate(chosen, 1)
    )


def _recorded(task: Task, answer: Answer) -> Recorded:
    """Of a wrong answer only the slip's fields count, since the right one has the others."""
    filled = [] if task.format == "text" else fields.filled(answer.data)
    is_right = not answer.slip
    marked = [at for at in filled if (at not in task.derived if is_right else at in answer.wrong)]
    marks = tuple((at, not is_right) for at in marked)
    return Recorded(answer=answer.text, correct=is_right, slip=answer.slip, fields=marks)


def _trial(row: Row, condition: str, prompt: str, truth: Any, recorded: Recorded | None) -> Trial:
    case = Case(
        item=row.id,
        condition=condition,
        category=row.category,
        prompt=prompt,
        expect="fields",
        truth=json.dumps(truth, ensure_ascii=False) if truth else None,
        recorded=recorded,
    )
    return Trial(case, row.images, _ARMS)


def _tables(records: Sequence[Record]) -> list[Table]:
    asked = under(records, "asked")
    told = [record for record in records if record.case.recorded]
    note = "An answer is right if all its fields are. A withheld one has no right field."
    return [
        *comparison("Live answers", asked, partial(tables.accuracy, asked), note),
        *objections("Live answers: catches and false alarms", asked),
        *tables.by_document("Live answers: fields", asked),
        *objections("Given answers: catches and false alarms", told),
        *tables.by_document("Given answers: fields", told),
        *tables.by_slip("Given answers: by kind of slip", told),
    ]


SUITE = Suite(
    _generate,
    _adapt,
    "PDFs or images with their true JSON in 'fields', or recorded answers with 'wrong'",
    _tables,
    "Copy each value from the page, digit by digit. Give null for what it doesn't print.",
)
