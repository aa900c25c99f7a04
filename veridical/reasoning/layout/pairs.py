"""The words around a value that may be its label. Which of them is one, their meaning decides."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import words
from veridical.reasoning.layout.sheet import Cell, Sheet
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.layout.tables import heading_over, is_a_value
from veridical.reasoning.text.asides import blanked
from veridical.reasoning.text.dates import dates_in

_VALUE = re.compile(r"\S*\d\S*\d[^\s%]*(?![^\s%]| ?%)|\d+(?![\d.,]* ?%)(?!\S)")
_AFTER_A_COLON = re.compile(r"(?<!\d)[:：](?![/\\])[\s._]*+(?=\S)")
_MOST_WORDS = 10
_ABOVE, _BELOW, _IN_A_BLOCK = 1.6, 1.2, 2.0
"""Gaps, in line heights."""
_MOST_BLOCK_ROWS, _ITEM_ROWS = 10, 3
_NEARER = 1.15


@dataclass(frozen=True)
class Around:
    left: str = ""
    """Just before it, in its cell or in its row."""
    is_adjacent: bool = True
    """No other value stands between that and it."""
    row: str = ""
    """All the words before it in its row."""
    above: str = ""
    heading: str = ""
    """Of its column, in a table."""
    below: str = ""
    is_only_value: bool = False
    """In its row."""
    is_below_nearer: bool = False
    is_in_a_column: bool = False
    """It has a heading, and so has a value over or under it."""
    after: str = ""
    sections: tuple[str, ...] = ()
    """What may head its block, the nearest first."""


def around(spot: Spot) -> Around:
    sheet, cell = spot.sheet, spot.cell
    home, at = sheet.home(cell)
    earlier = sheet.rows[at][: sheet.rows[at].index(home)]
    # A label may stand level with the middle of a value that wraps.
    for row in () if earlier else sheet.rows[at + 1 : sheet.home(spot.parts[-1])[1]]:
        earlier = earlier or [each for each in row if each.x2 < home.x1]
    left, first, is_adjacent = _last_words(spot.before), home, True
    if not left and _has_value(spot.before):
        left, is_adjacent = _words(spot.before), False
    for other in () if left else reversed(earlier):
        if left := _last_words(other.text) or (not _has_colon(other) and _words(other.text)) or "":
            first, is_adjacent = other, is_adjacent and bool(_last_words(other.text))
            break
        is_adjacent &= not _has_value(other.text)
    is_alone = not _words(spot.before)
    above = sheet.over(cell, _ABOVE) if is_alone else None
    below = sheet.under(spot.parts[-1], _BELOW) if is_alone else None
    heading = heading_over(cell) if spot.kind != "text" else ""
    return Around(
        left,
        is_adjacent,
        _words(" ".join([*(each.text for each in earlier), spot.before])),
        _words(above.text) if above and _is_free(above, cell) else "",
        heading,
        _words(below.text) if below and _is_free(below, cell) else "",
        sum(map(is_a_value, sheet.rows[at])) < 2,
        bool(below and (not above or _NEARER * (below.y - spot.parts[-1].y) < cell.y - above.y)),
        bool(heading) and any(_is_a_peer(each, cell) for each in _in_its_column(cell)),
        _words(_VALUE.split(spot.after)[0], 3),
        tuple(_sections(first, home)),
    )


def texts_of(sheet: Sheet) -> Iterator[Spot]:
    """Whatever may be the value of a label: a cell, or what follows a colon in it."""
    for cell in sheet.cells:
        start = colon.end() if (colon := _AFTER_A_COLON.search(cell.text)) else 0
        if any(map(str.isalnum, cell.text[start:])) and not _has_colon(cell, at_end=True):
            yield Spot("text", (cell.part(start, len(cell.text)),))


def _has_colon(cell: Cell, at_end: bool = False) -> bool:
    text = cell.text.rstrip(" ._")
    return text.endswith((":", "：")) if at_end else bool(_AFTER_A_COLON.search(text))


def _has_value(text: str) -> bool:
    return bool(_VALUE.search(text))


@lru_cache(4096)
def _without_values(text: str) -> list[str]:
    return _VALUE.split(blanked(text, ((a + 2, b) for a, b in (d.span for d in dates_in(text)))))


def _words(text: str, most: int = -_MOST_WORDS) -> str:
    """Without its values. Empty if no word is left: a currency or an "x" is none."""
    kept = " ".join(_without_values(text)).split()
    kept = kept[most:] if most < 0 else kept[:most]
    named = (word for word in re.findall(r"[^\W\d_]+", text) if len(word) > 1 or is_unspaced(word))
    is_worded = any(word.lower() not in words("currencies") for word in named) or "#" in text
    return " ".join(kept) if is_worded and any(map(str.isalpha, "".join(kept))) else ""


def _last_words(text: str) -> str:
    """Those since the last value, or since the last sentence."""
    return _words(re.split(r"[;|·•]|, |(?<=\w{5})\. (?=\w)", _without_values(text)[-1])[-1])


def _is_free(label: Cell, value: Cell) -> bool:
    """It has no value of its own: none after a colon, and none beside it."""
    if _has_colon(label) or is_a_value(label):
        return False
    sheet = label.sheet
    row = sheet.rows[sheet.home(label)[1]]
    following = row[row.index(label) + 1 :][:1]
    if not _has_colon(label, at_end=True):
        return not any(is_a_value(each) or dates_in(each.text) for each in following)
    return not any(each.shares_column(value) or is_a_value(each) for each in following)


def _in_its_column(cell: Cell) -> Iterator[Cell]:
    """Nearby. An item may take several rows."""
    rows, at = cell.sheet.rows, cell.sheet.home(cell)[1]
    near = (*rows[max(0, at - _ITEM_ROWS) : at], *rows[at + 1 : at + 1 + _ITEM_ROWS])
    return (each for row in near for each in row if each.shares_column(cell))


def _is_a_peer(other: Cell, cell: Cell) -> bool:
    rows = cell.sheet.rows
    size = len(rows[cell.sheet.home(cell)[1]])
    return bool(is_a_value(other) and len(rows[cell.sheet.home(other)[1]]) >= size - 1 > 0)


def _sections(start: Cell, value: Cell) -> Iterator[str]:
    sheet, cell = start.sheet, start
    for _ in range(_MOST_BLOCK_ROWS):
        if not (over := sheet.over(cell, _IN_A_BLOCK)):
            return
        row = sheet.rows[sheet.home(over)[1]]
        has_value = any(0 < each.x1 - over.x2 < 8 * over.height for each in row)
        has_value |= start is not value and any(
            e is not over and e.shares_column(value) for e in row
        )
        is_pair = _has_colon(over) or (_has_colon(over, at_end=True) and len(row) == 2)
        is_pair &= _has_colon(over) or not _has_colon(row[-1], at_end=True)
        is_short = len(over.text.split()) <= 4 and not any(map(str.isdigit, over.text))
        if is_short and not (has_value or is_pair):
            yield over.text
        cell = over
