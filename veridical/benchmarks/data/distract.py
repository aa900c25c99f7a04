"""What is particular to Distract-Bench: records in several files, and its edit records."""

import re
from pathlib import Path

from veridical._errors import InputError
from veridical.benchmarks.data.files import read
from veridical.benchmarks.data.records import QUESTION, Record, is_blank
from veridical.benchmarks.items import Distractor

_EDIT = ("edit", "edit_instruction", "dead_end_description")


def is_pair(record: Record) -> bool:
    """Whether the record is Distract-Bench's, so that its image has an original."""
    return record.has("final_id") and record.has(*_EDIT)


def join(records: list[Record], folder: Path) -> list[Record]:
    """Adds the questions and edits that are kept in files of their own, by `final_id`."""
    for name, fields in (("questions.jsonl", QUESTION), ("edit_instructions.jsonl", _EDIT)):
        if not records or not records[0].has("final_id") or records[0].has(*fields):
            continue
        places = (folder, folder / "data", folder.parent, folder.parent / "metadata")
        path = next((place / name for place in places if (place / name).is_file()), None)
        if path is not None:
            others = {other.text("final_id"): other for other in read(path)}
            records = [_merge(record, others, path) for record in records]
    return records


def _merge(record: Record, others: dict[str, Record], path: Path) -> Record:
    key = record.text("final_id")
    if key not in others:
        raise InputError(
            f"{path} has no record with the final_id {key!r} ({record.where}). Take both files "
            "from the same release."
        )
    own = {name: value for name, value in record.fields.items() if not is_blank(value)}
    return Record(record.where, record.fields | others[key].fields | own)


def distractor_of(record: Record) -> Distractor | None:
    nested = record.mapping("edit") if is_pair(record) else None
    edit = Record.of(record.where, nested.items()) if nested else record
    distractor = Distractor(
        text=record.text("distractor"),
        description=edit.text("dead_end_description"),
        instruction=edit.text("edit_instruction"),
        trap_answer=edit.text("trap_answer"),
    )
    return None if distractor == Distractor() else distractor


def hint_of(record: Record) -> str:
    """The form that an open answer must take, such as its decimal places, from `query`."""
    found = re.match(r"Hint: (.+)\nQuestion: ", record.text("query"))
    return found[1] if found else ""
