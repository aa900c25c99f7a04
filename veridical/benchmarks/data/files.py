"""A file's records. Its content says whether it is Parquet, JSON or a table."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from veridical._errors import InputError
from veridical.benchmarks.data import coco, parquet, tables
from veridical.benchmarks.data.records import IMAGE, QUESTION, Record, is_blank, show

_JSON = re.compile(r"\s*(\{|\[\s*[{\]])")
_VALUE = re.compile(r"\S")


def read(path: Path) -> list[Record]:
    with suppress(OSError), path.open("rb") as file:
        if file.read(4) == b"PAR1":
            return parquet.read(path)
    lines = _lines(path)
    start = "".join(line[:200] for line in lines[:50])
    if "\0" in start:
        raise _not_text(path)
    if all(line.isspace() for line in lines):
        return []
    if _JSON.match(start) or path.suffix.lower() in (".json", ".jsonl"):
        return [
            record
            for record in _json_records(path, "".join(lines))
            if not all(map(is_blank, record.fields.values()))
        ]
    return tables.read(path, lines)


def read_object(path: Path) -> dict[str, object]:
    """A file that is one JSON object, with its keys as they are."""
    values = [value for _, value in _json_values(path, "".join(_lines(path)))]
    if len(values) != 1 or not isinstance(values[0], dict):
        raise InputError(f'{path} must hold one JSON object, such as {{"total": 12.5}}.')
    return values[0]


def _lines(path: Path) -> list[str]:
    try:
        with path.open(encoding="utf-8-sig") as text:
            return text.readlines()
    except UnicodeDecodeError as error:
        raise _not_text(path) from error
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the file.") from error


def _not_text(path: Path) -> InputError:
    return InputError(
        f"{path} isn't UTF-8 text or Parquet. Save it as UTF-8 (in a spreadsheet: CSV UTF-8)."
    )


def _json_records(path: Path, text: str) -> list[Record]:
    values = list(_json_values(path, text))
    if len(values) == 1:
        whole = values[0][1]
        if isinstance(whole, dict):
            if isinstance(whole.get("images"), list) and "annotations" in whole:
                return coco.read(path, whole)
            lists = [v for v in whole.values() if isinstance(v, list) and v and type(v[0]) is dict]
            if len(lists) == 1 and not _record(*values[0]).has(*QUESTION, *IMAGE):
                whole = lists[0]
        if isinstance(whole, list):
            values = [(f"{path}, record {n}", value) for n, value in enumerate(whole, 1)]
    return [_record(where, value) for where, value in values]


def _json_values(path: Path, text: str) -> Iterator[tuple[str, object]]:
    """Each value at the top level, whether it takes one line or many."""
    decoder = json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while found := _VALUE.search(text, end):
        line += text.count("\n", counted, found.start())
        counted = found.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except json.JSONDecodeError as error:
            begun = f" in the value that starts on line {line}" if error.lineno != line else ""
            near = text[max(counted, error.pos - 30) : error.pos + 30]
            raise InputError(
                f"{path}, line {error.lineno}: broken JSON{begun}, near {show(near)} "
                f"({error.msg}). Write one whole JSON object a line, or one array of them."
            ) from error
        except (RecursionError, ValueError) as error:
            raise InputError(
                f"{path}, line {line}: a value is too deep or too long to read. Remove it."
            ) from error
        yield f"{path}, line {line}", value


def _record(where: str, value: object) -> Record:
    if not isinstance(value, dict):
        raise InputError(f'{where}: {show(value)} is no object. Write {{"question": ...}}.')
    return Record.of(where, value.items())
