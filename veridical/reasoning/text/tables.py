"""Reads the tables of an answer, in Markdown, HTML or CSV, and its lines of "Key: value"."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from veridical.reasoning.text.asides import CODE, Span, blank, blanked
from veridical.reasoning.text.fields import Field, key_words

_LINE = re.compile(r"(?m)^[^\r\n]*")
_RULE = re.compile(r"(?=.*-)[\s|:-]+")
_PIPED_CELL = re.compile(r"(?:\\.|[^|\\])*")
_TABLE_TAG = re.compile(r"<(/?)(table|tr|t[dh])\b([^<>]{0,500})>", re.IGNORECASE)
_SPANS = re.compile(r"""(col|row)span\s*=\s*["']?(\d{1,2})""", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]{0,500}>")
_CSV_FENCES = ("", "csv", "tsv", "text")
_EMPHASIS = " \t\r\n*`"
_MOST_COLUMNS, _LONGEST_HEADING = 200, 40
_PAIR = re.compile(
    r"(?m)^[ \t]*+(?:[-*•+][ \t]++|\d\d?[.)][ \t]++)?[*_`]{0,2}(?P<key>[^\W\d_][^\n:：*|]{0,48}?)"
    r"[*_`]{0,2}[ \t]?(?::[*_]{0,2}[ \t]|：)[ \t*`]*+(?P<value>[^\n|]{1,200})$"
)

_Cell = tuple[str, Span]
_Row = list[_Cell | None]
"""None is a place that a wider or a taller cell covers."""


@dataclass(frozen=True)
class Table:
    span: Span
    cells: list[Field]
    """Row by row, each with its column's heading for a key."""
    is_markdown: bool


def tables_in(text: str) -> list[Table]:
    tables = [*_html(text), *_markdown(text)]
    tables += _csv(blanked(text, (table.span for table in tables)))
    return sorted(tables, key=lambda table: table.span)


def pairs_in(prose: str) -> Iterator[Field]:
    for match in _PAIR.finditer(blank(CODE, prose)):
        text, span = _trimmed(prose, *match.span("value"), _EMPHASIS + ".")
        if text:
            yield Field(key_words(match["key"].strip()), text, span)


def _table(span: Span, headings: Sequence[str], rows: Sequence[_Row], is_markdown: bool) -> Table:
    cells = []
    for at, row in enumerate(rows):
        name = next((cell[0] for cell in row if cell), "")
        # With more cells than headings, it isn't known which belongs to which.
        keys = headings if len(row) <= len(headings) else [""] * len(row)
        cells += [
            Field(key_words(key), *cell, (name,), True, table=str(span), row=at, column=str(column))
            for column, (key, cell) in enumerate(zip(keys, row, strict=False))
            if cell
        ]
    return Table(span, cells, is_markdown)


def _trimmed(text: str, start: int, end: int, marks: str = _EMPHASIS) -> _Cell:
    part = text[start:end]
    start += len(part) - len(part.lstrip(_EMPHASIS))
    part = part.lstrip(_EMPHASIS).rstrip(marks)
    return part, (start, start + len(part))


def _plain(cell: _Cell) -> _Cell:
    return " ".join(html.unescape(_TAG.sub(" ", cell[0])).replace("\\|", "|").split()), cell[1]


def _markdown(text: str) -> Iterator[Table]:
    for is_piped, group in groupby(_LINE.finditer(text), lambda line: "|" in line[0]):
        lines = list(group)
        is_ruled = len(lines) > 1 and _RULE.fullmatch(lines[1][0])
        if is_piped and (is_ruled or all(line[0].lstrip().startswith("|") for line in lines)):
            rows = [_piped(text, *line.span()) for line in lines if not _RULE.fullmatch(line[0])]
            if len(rows) > 1:
                headings = [cell[0] if cell else "" for cell in rows[0]]
                yield _table((lines[0].start(), lines[-1].end()), headings, rows[1:], True)


def _piped(text: str, start: int, end: int) -> _Row:
    cells: _Row = []
    while start <= end and len(cells) <= _MOST_COLUMNS:
        match = _PIPED_CELL.match(text, start, end)
        assert match, "it matches an empty cell too"
        cells.append(_plain(_trimmed(text, *match.span())))
        start = match.end() + 1
    first, last = (not (cell and cell[0]) for cell in (cells[0], cells[-1]))
    return cells[first : len(cells) - last]


def _html(text: str) -> Iterator[Table]:
    """`html.parser` doesn't tell where a text stands, and a claim needs its span."""
    tags, rows, start = list(_TABLE_TAG.finditer(text)), list[list[tuple[_Cell, str, str]]](), 0
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        is_end, name = bool(tag[1]), tag[2].lower()
        if name == "tr" and not is_end:
            rows.append([])
        elif name in ("td", "th") and not is_end and rows and following:
            rows[-1].append((_plain(_trimmed(text, tag.end(), following.start())), name, tag[3]))
        if name == "table" or not following:
            if len(rows := [row for row in rows if row]) > 1:
                yield _from_html((start, tag.end()), rows)
            rows, start = [], tag.end() if is_end else tag.start()


def _from_html(span: Span, rows: Sequence[Sequence[tuple[_Cell, str, str]]]) -> Table:
    places: dict[tuple[int, int], tuple[_Cell, bool]] = {}
    for at, row in enumerate(rows):
        column = 0
        for cell, _, attributes in row:
            while (at, column) in places:
                column += 1
            sizes = {kind.lower(): max(1, int(size)) for kind, size in _SPANS.findall(attributes)}
            for down in range(sizes.get("row", 1) if column < _MOST_COLUMNS else 0):
                for across in range(sizes.get("col", 1) if not down else 1):
                    places[at + down, column + across] = cell, not (down or across)
    width = 1 + max(column for _, column in places)
    is_heading = [all(name == "th" for _, name, _ in row) for row in rows]
    # With none of its own, the first row is one unless it holds values.
    first = is_heading.index(False) if False in is_heading else 1
    first = first or int(not any(char.isdigit() for cell, _, _ in rows[0] for char in cell[0]))
    headings = [
        " ".join(dict.fromkeys(places[at, x][0][0] for at in range(first) if (at, x) in places))
        for x in range(width)
    ]
    body: list[_Row] = [
        [own[0] if (own := places.get((at, x))) and own[1] else None for x in range(width)]
        for at in range(first, len(rows))
    ]
    return _table(span, headings, body, False)


def _csv(text: str) -> Iterator[Table]:
    """A block of lines with as many cells each. `csv` doesn't tell where a cell stands."""
    code = [each.span() for each in CODE.finditer(text) if each[1].lower() not in _CSV_FENCES]
    for mark in (mark for mark in "\t;," if mark in text):
        lines = _LINE.finditer(blanked(text, code))
        split = (_separated(text, *line.span(), mark) if mark in line[0] else [] for line in lines)
        for size, group in groupby(split, len):
            rows = list(group)
            if size > 1 and len(rows) > 1 and _is_csv(text, rows, mark):
                span = (
                    text.rfind("\n", 0, rows[0][0][1][0]) + 1,
                    _line_end(text, rows[-1][-1][1][1]),
                )
                code.append(span)
                yield _table(span, [cell[0] for cell in rows[0]], [[*r] for r in rows[1:]], False)


def _line_end(text: str, at: int) -> int:
    return end if (end := text.find("\n", at)) >= 0 else len(text)


def _separated(text: str, start: int, end: int, mark: str) -> list[_Cell]:
    pattern, cells = re.compile(rf' *+"((?:[^"]|"")*+)" *+(?={mark}|$)|[^{mark}]*'), list[_Cell]()
    while start <= end and len(cells) <= _MOST_COLUMNS:
        match = pattern.match(text, start, end)
        assert match, "it matches an empty cell too"
        part, span = _trimmed(text, *match.span(match.lastindex or 0))
        cells.append((part.replace('""', '"') if match.lastindex else part, span))
        start = match.end() + 1
    return cells


def _is_csv(text: str, rows: Sequence[Sequence[_Cell]], mark: str) -> bool:
    """Prose puts a space after its commas, and "1,250" is one number."""
    start, end = rows[0][0][1][0], rows[0][-1][1][1]
    is_fenced = text[max(0, start - 9) : start].strip('" \r\n').lower().endswith(("`csv", "`tsv"))
    is_named = all(len(name) <= _LONGEST_HEADING for name, _ in rows[0])
    is_prose = f"{mark} " in text[start:end] or re.search(rf"\d{mark}\d\d\d?\b", text[start:end])
    return is_fenced or (is_named and not is_prose and any(map(str.isalpha, text[start:end])))
