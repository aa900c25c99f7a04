"""Which tick box belongs to which label."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from veridical.perception.scene import Tick
from veridical.reasoning.layout.sheet import Cell, Sheet

_LABEL = re.compile(r"\w.*\w|[^\x00-\u2fff]")
_LEVEL = 0.65
_REACH_BEFORE, _REACH_AFTER = 4, 30
"""From a box to its label, in line heights. A box at the end of a row may be far off."""
_CLEARLY = 1.5


@dataclass(frozen=True)
class _Placed:
    """A box on the straightened page, with the gaps to the words beside it."""

    tick: Tick
    x1: float
    x2: float
    y: float
    left: float
    right: float

    def is_level(self, y: float, height: float) -> bool:
        return abs(self.y - y) <= _LEVEL * height


def ticked(cell: Cell, ticks: Sequence[Tick]) -> Tick | None:
    """The box of the label that is this cell, or this part of one. None where that is unclear."""
    placed = _placed(cell.sheet, tuple(ticks))
    row = [each for each in placed if each.is_level(cell.y, cell.height)]
    words = _words(cell, row)
    if not (row and words):
        return None
    x1, x2, slack = words[0][0], words[-1][1], cell.height / 2
    if any(x1 < (each.x1 + each.x2) / 2 < x2 for each in row):
        return None
    before = [e for e in row if e.x1 < x1 and x1 - e.x2 <= e.right + slack < math.inf]
    after = [e for e in row if e.x2 > x2 and e.x1 - x2 <= e.left + slack < math.inf]
    leads = _leads(row, cell.height)
    leads = _habit(placed, cell.height) if leads is None else leads
    if leads is None:
        return None
    own = before if leads else after
    # Several boxes with no word between them are a grid, whose labels are over its columns.
    if len(own) != 1:
        return None
    gap = own[0].right / _REACH_BEFORE if leads else own[0].left / _REACH_AFTER
    return own[0].tick if gap <= cell.height else None


@lru_cache(maxsize=4)
def _placed(sheet: Sheet, ticks: tuple[Tick, ...]) -> list[_Placed]:
    """From the left."""
    bare = []
    for tick in ticks:
        (x, y), half = sheet.place(tick.box), (tick.box[2] - tick.box[0]) / 2
        bare.append(_Placed(tick, x - half, x + half, y, math.inf, math.inf))
    words = [
        (cell, _words(cell, row))
        for cell in sheet.cells
        if (row := [each for each in bare if each.is_level(cell.y, cell.height)])
    ]
    placed = []
    for each in sorted(bare, key=lambda each: each.x1):
        level = [w for cell, own in words if each.is_level(cell.y, cell.height) for w in own]
        left = min((each.x1 - x2 for x1, x2 in level if x1 < each.x1), default=math.inf)
        right = min((x1 - each.x2 for x1, x2 in level if x2 > each.x2), default=math.inf)
        placed.append(_Placed(each.tick, each.x1, each.x2, each.y, max(left, 0), max(right, 0)))
    return placed


def _words(cell: Cell, row: Sequence[_Placed]) -> list[tuple[float, float]]:
    """Where its words begin and end, less what OCR made of a box."""
    words = []
    for word in re.finditer(r"\S+", cell.text):
        chars = [cell.part(at, at + 1) for at in range(*word.span())]
        cuts = [at for at, char in enumerate(chars) if any(e.x1 < char.x < e.x2 for e in row)]
        for start, end in pairwise([-1, *cuts, len(chars)]):
            if any(char.text.isalnum() for char in chars[start + 1 : end]):
                words.append((chars[start + 1].x1, chars[end - 1].x2))
    return words


def _leads(row: Sequence[_Placed], height: float) -> bool | None:
    """Whether the boxes of this row stand before their labels."""
    is_open_left, is_open_right = row[0].left == math.inf, row[-1].right == math.inf
    if is_open_left != is_open_right:
        return is_open_left
    left, right = (sum(getattr(each, side) for each in row) for side in ("left", "right"))
    if is_open_left or abs(left - right) < len(row) * height / 3:
        return None
    return True if left > _CLEARLY * right else False if right > _CLEARLY * left else None


def _habit(placed: Sequence[_Placed], height: float) -> bool | None:
    rows = ([each for each in placed if each.is_level(one.y, height)] for one in placed)
    habits = {_leads(row, height) for row in rows} - {None}
    return habits.pop() if len(habits) == 1 else None


def options_of(sheet: Sheet, ticks: Sequence[Tick]) -> list[tuple[Cell, Tick]]:
    """Each label that has a box, with that box."""
    placed, found = _placed(sheet, tuple(ticks)), []
    for cell in sheet.cells:
        row = [each for each in placed if each.is_level(cell.y, cell.height)]
        middles = [cell.part(at, at + 1).x for at in range(len(cell.text) if row else 0)]
        cuts = {sum(x < edge for x in middles) for each in row for edge in (each.x1, each.x2)}
        for start, end in pairwise(sorted({0, *cuts, len(middles)})):
            if (word := _LABEL.search(cell.text, start, end)) and (
                tick := ticked(label := cell.part(*word.span()), ticks)
            ):
                found.append((label, tick))
    return found
