"""CSV and TSV, as spreadsheets and VLMEvalKit save them."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from veridical._errors import InputError
from veridical.benchmarks.data.records import ID, IMAGE, KEY, OPTIONS, QUESTION, Record, fold, show

_NEEDED = {fold(name) for name in (*QUESTION, "counts", "country")}
_KNOWN = _NEEDED | {fold(name) for name in (*ID, *IMAGE, *KEY, *OPTIONS, "answer", "category")}
_SEP = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_TITLE_LINES = 30


def read(path: Path, lines: list[str]) -> list[Record]:
    csv.field_size_limit(2**31 - 1)  # A cell may hold a whole image.
    start, delimiter = _find_header(path, lines)
    (_, header), *rows = _rows(path, lines, start, delimiter)
    rows = [(where, cells) for where, cells in rows if cells != header]
    # A delimiter that ends every row is a habit of the writer. In one row, it is a split cell.
    width = max(len(header), min((len(cells) for _, cells in rows), default=0))
    records = []
    for where, cells in rows:
        if len(cells) > width or any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{where}: {len(cells)} cells under {len(header)} headers, in "
                f"{show(delimiter.join(cells))}. Put double quotes around a cell that holds "
                f"{delimiter!r}."
            )
        padded = zip(header, cells + [""] * len(header), strict=False)
        records.append(Record.of(where, (pair for pair in padded if fold(pair[0]))))
    return records


def _find_header(path: Path, lines: list[str]) -> tuple[int, str]:
    """The line and the delimiter that give the most known column names."""
    declared = _SEP.fullmatch(lines[0])
    best, most = None, 0
    for number, line in enumerate(lines[:_TITLE_LINES]):
        for delimiter in declared[1] if declared else ",;\t|":
            names = {fold(cell.strip().strip('"')) for cell in line[:4000].split(delimiter)}
            if names & _NEEDED and len(names & _KNOWN) > most:
                best, most = (number, delimiter), len(names & _KNOWN)
    if best is None:
        number, line = next((n, line) for n, line in enumerate(lines, 1) if line.strip())
        raise InputError(
            f"{path}, line {number}: no header has a 'question' column. The file starts with "
            f"{show(line.strip())}. Put a line such as image,question,answer above the rows."
        )
    return best


def _rows(
    path: Path, lines: list[str], start: int, delimiter: str
) -> Iterator[tuple[str, list[str]]]:
    """The rows that aren't empty, each with the line that it starts on."""
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield f"{path}, line {line + 1}", cells
            line = start + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line + 1}: the quotes don't pair up in {show(lines[line].strip())}. "
            "Put double quotes around the whole cell, and write each one inside it twice."
        ) from error
