"""The headings and the columns of a page's tables. A cell with nothing in its column is empty."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from veridical.reasoning.layout.sheet import Cell, Sheet

_AMOUNT = re.compile(r"\d[.,]\d|\d{5}")
_YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)")
_FARTHEST_HEADING = 80
"""In rows."""
_WRAPPED = 0.7
_MOST_HEADING_LINES = 4
_LEAST_VALUES, _FIRST_ROWS, _LAST_ROWS, _LONG = 3, 1, 4, 15


@dataclass(frozen=True)
class Column:
    x1: float
    x2: float

    @classmethod
    def of(cls, cells: Iterable[Cell]) -> "Column":
        lefts, rights = zip(*((cell.x1, cell.x2) for cell in cells), strict=True)
        return cls(median(lefts), median(rights))

    def holds(self, cell: Cell) -> bool:
        slack = cell.height / 4
        return self.x1 - slack < cell.x2 and cell.x1 < self.x2 + slack


def is_a_value(cell: Cell) -> bool:
    """ "VAT 20%" is a label."""
    digits, letters = (sum(map(test, cell.text)) for test in (str.isdigit, str.isalpha))
    return digits > 0 and 2 * digits >= letters and not ("%" in cell.text and letters > 1)


def years_over(cell: Cell) -> list[str]:
    """Those that head its column, in a table with a column for each year."""
    sheet = cell.sheet
    for row in reversed(
        sheet.rows[max(0, sheet.home(cell)[1] - _FARTHEST_HEADING) : sheet.home(cell)[1]]
    ):
        if len(dated := [each for each in row if _YEAR.search(each.text)]) > 1:
            return _YEAR.findall(min(dated, key=lambda each: _gap(each, cell)).text)
    return []


def inner_rows(sheet: Sheet) -> set[int]:
    """Those of a long table, with the lines that they wrap onto, but for its first and last few."""
    full = [at for at, row in enumerate(sheet.rows) if sum(map(is_a_value, row)) >= _LEAST_VALUES]
    runs: list[list[int]] = []
    for at in full:
        if not runs or at - runs[-1][-1] > _MOST_HEADING_LINES:
            runs.append([])
        runs[-1].append(at)
    long = (run for run in runs if len(run) > _LONG)
    return {at for run in long for at in range(run[_FIRST_ROWS], run[-_LAST_ROWS])}


def heading_rows(sheet: Sheet, row: int) -> Iterator[int]:
    """The rows over this one that may head its table, the nearest first."""
    for at in range(row - 1, max(-1, row - _FARTHEST_HEADING), -1):
        cells = sheet.rows[at]
        is_several = len(cells) > 1 or len(cells[0].text.split()) > 2
        if is_several and not any(_AMOUNT.search(cell.text) for cell in cells):
            yield at


def heading_in(sheet: Sheet, row: int, cell: Cell) -> str:
    """What that row, with the lines that its headings wrap onto, says over the cell."""
    own = [each for each in sheet.rows[row] if each.shares_column(cell)]
    if not own:
        near = min(sheet.rows[row], key=lambda each: _gap(each, cell))
        level = cell.sheet.rows[cell.sheet.home(cell)[1]]
        others = (each for each in level if each.shares_column(near))
        if _gap(near, cell) > 3 * cell.height or any(others):
            return ""
        own = [near]
    head = max(own, key=lambda each: -_gap(each, cell))
    lines = [head]
    while len(lines) < _MOST_HEADING_LINES and _wraps(over := sheet.over(lines[0], _WRAPPED), head):
        lines.insert(0, over)  # type: ignore[arg-type]
    while len(lines) < _MOST_HEADING_LINES and _wraps(
        low := sheet.under(lines[-1], _WRAPPED), head
    ):
        if low is None or low.y > cell.y - cell.height / 2:
            break
        lines.append(low)
    return re.sub(r"- (?=[a-z])", "", " ".join(_over(each, cell) for each in lines)).strip()


def heading_over(cell: Cell) -> str:
    """Of the column of values that it stands in. Empty where its row holds no other value."""
    sheet = cell.sheet
    home, row = sheet.home(cell)
    if len(sheet.rows[row]) < 2 and len(home.text.split()) < 3:
        return ""
    for at in heading_rows(sheet, row):
        if len(sheet.rows[at]) > 1 and not any(map(is_a_value, sheet.rows[at])):
            is_spanned = sum(_has_column(each, sheet.rows[at]) for each in sheet.rows[row]) > 1
            return heading_in(sheet, at, cell) if is_spanned and _is_unbroken(cell, at) else ""
    return ""


def _is_unbroken(cell: Cell, heading: int) -> bool:
    """The sums under a table have its columns, and not its headings."""
    sheet = cell.sheet
    rows = sheet.rows[heading : sheet.home(cell)[1] + 1]
    return len(rows[-1]) >= min(len(rows[0]), max(3, len(rows[0]) - 2))


def _has_column(cell: Cell, headings: Sequence[Cell]) -> bool:
    return any(_gap(each, cell) < cell.height for each in headings)


def _gap(a: Cell, b: Cell) -> float:
    return max(a.x1, b.x1) - min(a.x2, b.x2)


def _wraps(line: Cell | None, head: Cell) -> bool:
    if line is None or any(map(str.isdigit, line.text)):
        return False
    row = line.sheet.rows[line.sheet.home(line)[1]]
    is_narrow = line.x2 - line.x1 < (head.x2 - head.x1) + 6 * head.height
    return is_narrow and not any(_AMOUNT.search(each.text) for each in row)


def _over(head: Cell, cell: Cell) -> str:
    """OCR reads close headings as one. If other values stand under it, only its own words."""
    row = cell.sheet.rows[cell.sheet.home(cell)[1]]
    parts = [
        each.part(*word.span()) for each in row for word in re.finditer(r"\S*\d\S*", each.text)
    ]
    others = [each for each in parts if each.shares_column(head) and not each.shares_column(cell)]
    if not others:
        return head.text
    words = (head.part(*word.span()) for word in re.finditer(r"\S+", head.text))
    return " ".join(w.text for w in words if _gap(w, cell) <= min(_gap(w, o) for o in others))
