"""Documents: with their true JSON, or with a recorded answer and its wrong fields."""

import json
from pathlib import Path

from veridical.benchmarks.data.files import read_object
from veridical.benchmarks.data.pictures import Pictures
from veridical.benchmarks.data.records import ID, IMAGE, QUESTION, Record, literal, show
from veridical.benchmarks.grading import fields
from veridical.benchmarks.items import Recorded, Row

_FILES = ("file", "files", "pdf", *IMAGE)
_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff")


def in_folder(folder: Path) -> list[Record]:
    """A record for each a.pdf or a.jpg that has an a.json. Empty for any other sort of folder."""
    if not folder.is_dir() or (folder / "items.jsonl").is_file():
        return []
    files = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    truths = {path.stem: path for path in files if path.suffix.lower() == ".json"}
    return [
        Record(str(truth), {"id": path.name, "file": [path.name], "fields": read_object(truth)})
        for path in files
        if path.suffix.lower() in _SUFFIXES and (truth := truths.get(path.stem))
    ]


def is_document(record: Record) -> bool:
    if record.has("answer"):
        wrong = _parsed(record.get("wrong"))
        if isinstance(wrong, list | dict):  # Beside a plain answer it may hold wrong options.
            return not wrong or fields.read(_answer(record)).data is not None
        is_marked = str(wrong).lower() in ("true", "false")
        return is_marked or isinstance(_parsed(record.get("fields")), dict)
    return record.has("fields", "pairs")


def row_of(record: Record, number: int, pictures: Pictures) -> Row:
    files = pictures.of(record, _FILES)
    if not files and record.get(*_FILES) != []:
        raise record.error("there is no document. Name its PDF, or its pages' images, in 'file'.")
    truth, recorded = record.mapping("fields") or _pairs(record), _recorded(record)
    if recorded is None and not fields.filled(truth):
        raise record.error('the truth is empty. Write it as an object: {"total": 12.5}.')
    try:
        json.dumps(truth, allow_nan=False)
    except (ValueError, TypeError) as error:
        raise record.error(f"the truth is no JSON ({error}). For no value, write null.") from error
    if recorded and not record.text(*QUESTION):
        raise record.error("the answer has no question. Put what was asked in 'question'.")
    return Row(
        id=record.text(*ID) or str(number),
        question=record.text(*QUESTION),
        images=tuple(file.source for file in files),
        picture="|".join(file.name for file in files),
        category=record.text("category", "kind"),
        recorded=recorded,
        fields=truth or None,
        lines=tuple(
            str(line.get("text") if isinstance(line, dict) else line)
            for line in record.items("lines")
        ),
    )


def _pairs(record: Record) -> dict[str, object]:
    """A form's labels and values. A label that comes twice names no one field, and is left out."""
    pairs = []
    for pair in record.items("pairs"):
        if not (isinstance(pair, dict) and {"label", "value"} <= pair.keys()):
            raise record.error(f'pairs has {show(pair)}. Write {{"label": ..., "value": ...}}.')
        pairs.append((str(pair["label"]), pair["value"]))
    labels = [label for label, _ in pairs]
    return {label: value for label, value in pairs if labels.count(label) == 1}


def _recorded(record: Record) -> Recorded | None:
    if not (answer := _answer(record)):
        return None
    said = Recorded(answer=answer, model=record.text("model"), slip=record.text("slip"))
    if not isinstance(wrong := _parsed(record.get("wrong")), list | dict):
        is_wrong = record.flag("wrong")
        return said.model_copy(update={"correct": None if is_wrong is None else not is_wrong})
    data = fields.read(answer).data
    known, filled = [f"{at}/" for at, _ in fields.leaves(data)], fields.filled(data)
    for at in wrong:
        if not any(each.startswith(f"{at}/") for each in known):
            raise record.error(
                f"wrong has {show(at)}, which isn't in the answer. Point at a field, as in "
                '"/lines/0/amount", or at the list that lacks a row.'
            )
    if isinstance(wrong, dict):
        marks = {at: bool(Record.of(record.where, [(at, wrong[at])]).flag(at)) for at in wrong}
    else:
        marks = {at: at in wrong for at in (*filled, *wrong)}
    graded = tuple((at, marks[at]) for at in filled if at in marks)
    return said.model_copy(update={"correct": not any(marks.values()), "fields": graded})


def _answer(record: Record) -> str:
    if isinstance(given := record.get("answer"), dict | list):
        return json.dumps(given, ensure_ascii=False)
    return record.text("answer")


def _parsed(value: object) -> object:
    """A table's cell holds a list or an object as text."""
    return literal(value.strip()) if isinstance(value, str) and value.strip()[0] in "[{" else value
