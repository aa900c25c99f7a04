"""One page, set straight: its lines cut into cells, and its cells in rows."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median

from veridical.perception.scene import Box, Scene, TextLine
from veridical.reasoning.text.limits import MAX_PAGE_LINES

_CELL_GAP = 2.2
"""In the widths of a character: a wider gap parts two cells."""
_LEVEL = 0.45
_LEAST_LONG_LINE, _MOST_SLANT = 12, 10


@dataclass(frozen=True, eq=False)
class Cell:
    """Text with no wide gap in it, or a part of that. Its place is on the straightened page."""

    sheet: "Sheet"
    line: TextLine
    start: int
    end: int
    """In the line's text."""
    x1: float
    x2: float
    y: float
    """Of its middle."""
    height: float

    @cached_property
    def text(self) -> str:
        return self.line.text[self.start : self.end]

    @property
    def x(self) -> float:
        return (self.x1 + self.x2) / 2

    @property
    def box(self) -> Box:
        """On the page as it came."""
        x1, y1, x2, y2 = self.line.box
        first, last = _extent(self.line, self.start, self.end)
        if self.line.turn >= 180:
            first, last = 1 - last, 1 - first
        if self.line.turn % 180:
            return x1, round(y1 + first * (y2 - y1)), x2, round(y1 + last * (y2 - y1))
        return round(x1 + first * (x2 - x1)), y1, round(x1 + last * (x2 - x1)), y2

    def part(self, start: int, end: int) -> "Cell":
        """By places in its own text."""
        return self.sheet.cut(self.line, self.start + start, self.start + end)

    def shares_column(self, other: "Cell") -> bool:
        return self.x1 < other.x2 and other.x1 < self.x2


class Sheet:
    def __init__(self, scene: Scene, image: int = 0) -> None:
        self.scene, self.image = scene, image
        lines = [line for line in scene.lines[:MAX_PAGE_LINES] if line.text.strip()]
        turns = Counter[int]()
        for line in lines:
            turns[line.turn] += len(line.text)
        self.turn = max(turns, key=turns.__getitem__, default=0)
        self.lines = lines
        tilts = [line.tilt for line in lines if len(line.text) > _LEAST_LONG_LINE]
        tilts = [tilt for tilt in tilts if abs(tilt) < _MOST_SLANT]
        self._slant = math.tan(math.radians(median(tilts))) if tilts else 0

    @cached_property
    def rows(self) -> list[list[Cell]]:
        """From the top down, each from the left."""
        rows: list[list[Cell]] = []
        cells = (self.cut(line, *span) for line in self.lines for span in _spans(line))
        for cell in sorted(cells, key=lambda cell: cell.y):
            if fitting := [row for row in rows[-3:] if _joins(cell, row)]:
                min(fitting, key=lambda row: abs(_beside(cell, row).y - cell.y)).append(cell)
            else:
                rows.append([cell])
        return [sorted(row, key=lambda cell: cell.x1) for row in rows]

    @cached_property
    def cells(self) -> list[Cell]:
        """Row by row."""
        return [cell for row in self.rows for cell in row]

    @cached_property
    def _homes(self) -> dict[int, list[tuple[Cell, int]]]:
        homes: dict[int, list[tuple[Cell, int]]] = {}
        for at, row in enumerate(self.rows):
            for cell in row:
                homes.setdefault(id(cell.line), []).append((cell, at))
        return homes

    def row_text(self, row: int) -> str:
        return " ".join(cell.text for cell in self.rows[row])

    def home(self, part: Cell) -> tuple[Cell, int]:
        """The whole cell that it is of, and the index of that one's row."""
        homes = self._homes[id(part.line)]
        if len(homes) == 1:
            return homes[0]
        return next((each for each in homes if each[0].start <= part.start < each[0].end), homes[0])

    def over(self, cell: Cell, reach: float) -> Cell | None:
        """The nearest cell in its column, with a gap of at most so many line heights."""
        return self._next(cell, -1, reach)

    def under(self, cell: Cell, reach: float) -> Cell | None:
        return self._next(cell, 1, reach)

    def _next(self, cell: Cell, step: int, reach: float) -> Cell | None:
        at = self.home(cell)[1] + step
        while 0 <= at < len(self.rows):
            near = _beside(cell, self.rows[at])
            if abs(near.y - cell.y) > (1 + reach) * (cell.height + near.height) / 2:
                return None
            if own := [each for each in self.rows[at] if each.shares_column(cell)]:
                return min(own, key=lambda e: min(abs(e.x1 - cell.x1), abs(e.x2 - cell.x2)))
            at += step
        return None

    def cut(self, line: TextLine, start: int, end: int) -> Cell:
        x1, y1, x2, y2 = self._upright(line.box)
        slant, middle = self._slant, (y1 + y2) / 2
        height = max(y2 - y1 - abs(slant) * (x2 - x1), (y2 - y1) / 2, 1)
        is_along = line.turn == self.turn
        first, last = _extent(line, start, end) if is_along else (0, 1)
        left, right = (x1 + share * (x2 - x1) + slant * middle for share in (first, last))
        return Cell(self, line, start, end, left, right, middle - slant * (x1 + x2) / 2, height)

    def place(self, box: Box) -> tuple[float, float]:
        """The middle of a box, on the straightened page."""
        x1, y1, x2, y2 = self._upright(box)
        x, y = (x1 + x2) / 2, (y1 + y2) / 2
        return x + self._slant * y, y - self._slant * x

    def _upright(self, box: Box) -> Box:
        x1, y1, x2, y2 = box
        for _ in range(self.turn // 90):
            x1, y1, x2, y2 = y1, -x2, y2, -x1
        return x1, y1, x2, y2


def _beside(cell: Cell, row: list[Cell]) -> Cell:
    return min(row, key=lambda other: abs(other.x - cell.x))


def _joins(cell: Cell, row: list[Cell]) -> bool:
    """A row may curve, as a receipt does, so a cell is held to its nearest neighbour."""
    near = _beside(cell, row)
    shared = (min(cell.x2, each.x2) - max(cell.x1, each.x1) for each in row)
    is_level = abs(near.y - cell.y) <= _LEVEL * (near.height + cell.height) / 2
    return is_level and all(width < 0.8 * cell.height for width in shared)


def _extent(line: TextLine, start: int, end: int) -> tuple[float, float]:
    """Of some of its characters, as shares of its length."""
    count, centres = len(line.text), line.centres
    if (start, end) == (0, count):
        return 0, 1
    if len(centres) != count:
        return start / count, end / count
    half = _pitch(centres) / 2
    first, last = centres[start] - half, centres[end - 1] + half
    # The line's box may take in a tick box beside it.
    is_first, is_last = not start and first < 3 * half, end == count and last > 1 - 3 * half
    return 0 if is_first else first, 1 if is_last else last


def _pitch(centres: tuple[float, ...]) -> float:
    return median(b - a for a, b in pairwise(centres)) if len(centres) > 1 else 1


def _spans(line: TextLine) -> Iterator[tuple[int, int]]:
    words = [word.span() for word in re.finditer(r"\S+", line.text)]
    centres = line.centres if len(line.centres) == len(line.text) else range(len(line.text))
    start, pitch = words[0][0], _pitch(tuple(centres))
    for (_, end), (following, _) in pairwise(words):
        if centres[following] - centres[end - 1] - pitch > _CELL_GAP * pitch:
            yield start, end
            start = following
    yield start, words[-1][1]
