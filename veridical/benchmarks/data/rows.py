"""What the columns mean: a record of any format, as a row."""

from collections import Counter
from dataclasses import replace
from string import ascii_uppercase

from veridical.benchmarks.data import distract, documents, pairs
from veridical.benchmarks.data.answers import answers_of
from veridical.benchmarks.data.choices import letter_of, options_of
from veridical.benchmarks.data.pictures import Pictures
from veridical.benchmarks.data.placeholders import in_words
from veridical.benchmarks.data.records import (
    CLEAN_IMAGE,
    ID,
    IMAGE,
    KEY,
    NUMBERED_IMAGES,
    QUESTION,
    Record,
    is_blank,
    show,
)
from veridical.benchmarks.items import Recorded, Row


def to_rows(records: list[Record], pictures: Pictures) -> list[Row]:
    rows = [_row(record, n, pictures) for n, record in enumerate(records, 1)]
    if any(row.images for row in rows):
        for record, row in zip(records, rows, strict=True):
            # In a table, a blank among images may be a slip or a merged cell.
            blank = record.fields.get("image", record.fields.get("images")) == ""
            if blank and not row.images and record.flag("needs_image") is None:
                raise record.error(
                    "the image is empty. Name one, or set the column needs_image: false for a "
                    "text-only question, true for one whose image is left out on purpose."
                )
    return _with_unique_ids(rows, records)


def _row(record: Record, number: int, pictures: Pictures) -> Row:
    if documents.is_document(record):
        return documents.row_of(record, number, pictures)
    record = pairs.with_options(record)
    recorded = _recorded(record)
    options = options_of(record)
    keys = answers_of(record, ("truth",) if _is_replay(record) else ("answer", *KEY))
    if options:
        keys = list(dict.fromkeys(letter_of(record, key, options) for key in keys))
    truth = keys[0] if keys else ""
    hint = record.text("hint") or ("" if options else distract.hint_of(record))
    question, hint, *worded = in_words([record.text(*QUESTION), hint, *options])
    if options:
        keys = [worded[ascii_uppercase.index(letter)] for letter in keys]
    counts, uncounted = _counts(record)
    if not (question or truth) and (country := record.text("country")):
        truth = country  # The culture suite asks for it.
    elif not question and (differs := pairs.differs(record)) is not None:
        truth = "no" if differs else "yes"  # The pairs suite asks whether they are the same.
    elif not question and counts is None and recorded is None:
        filled = [value for value in record.fields.values() if not is_blank(value)]
        raise record.error(
            f"there is no question in {show(filled)}. Fill in 'question', or remove the row."
        )

    images = pictures.of(record, IMAGE) or [
        picture for name in NUMBERED_IMAGES for picture in pictures.of(record, (name,))
    ]
    clean = pictures.of(record, CLEAN_IMAGE)
    if not clean and distract.is_pair(record):
        clean = [pictures.original(record, picture) for picture in images]
    if not images and (clean or (counts is not None and not question)):
        raise record.error("there is no image. Name its file in 'image'.")
    return Row(
        id=record.text(*ID) or str(number),
        question=question,
        images=tuple(picture.source for picture in images),
        picture="|".join(picture.name for picture in images),
        truth=truth or None,
        accepted=tuple(keys) if len(keys) > 1 else (),
        options=tuple(worded),
        hint=hint,
        category=record.text("category", "kind", "subject", "subfield"),
        needs_image=record.flag("needs_image") is not False,
        clean_images=tuple(picture.source for picture in clean),
        distractor=distract.distractor_of(record),
        control=record.text("control"),
        counts=counts,
        uncounted=uncounted,
        recorded=recorded,
    )


def _is_replay(record: Record) -> bool:
    return record.has("answer") and record.has("correct", "truth", "chair_absent", "mirage")


def _recorded(record: Record) -> Recorded | None:
    if not _is_replay(record) or record.get("answer") is None:
        return None
    correct = record.flag("correct")
    if correct is None and record.get("chair_absent") is not None:
        correct = not record.items("chair_absent")
    if correct is None and (mirage := record.flag("mirage")) is not None:
        correct = not mirage
    answer, model, wording = (record.text(name) for name in ("answer", "model", "wording"))
    return Recorded(answer=answer, model=model, correct=correct, wording=wording)


def _counts(record: Record) -> tuple[dict[str, int] | None, frozenset[str]]:
    given = record.mapping("counts")
    if given is None:
        return None, frozenset()
    counts = {}
    for name, number in given.items():
        text = record.as_text(number, f"the count of {name}") or "0"
        if not text.isdecimal():
            raise record.error(f"the count of {name} is {show(number)}. Write a whole number.")
        if int(text):
            counts[name] = int(text)
    names = (record.as_text(name, "a class") for name in record.items("count_unreliable"))
    uncounted = frozenset(name for name in names if name)
    return dict.fromkeys(sorted(uncounted), 1) | counts, uncounted


def _with_unique_ids(rows: list[Row], records: list[Record]) -> list[Row]:
    """A repeated id gains the row's model and condition, then `#2`, `#3` if it still repeats."""
    given = Counter(row.id for row in rows)
    seen: Counter[str] = Counter()
    unique = []
    for row, record in zip(rows, records, strict=True):
        name = row.id
        if given[name] > 1:
            name = "/".join(filter(None, (name, record.text("model"), record.text("condition"))))
        stem = name
        while name in seen or (name != row.id and name in given):
            seen[stem] = max(seen[stem], 1) + 1
            name = f"{stem}#{seen[stem]}"
        seen[name] += 1
        unique.append(replace(row, id=name))
    return unique
