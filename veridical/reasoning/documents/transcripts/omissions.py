"""Printed text that a transcript skips. Running heads, small print and figures needn't be in it."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from veridical.reasoning.documents.transcripts.additions import grams
from veridical.reasoning.documents.transcripts.alignment import Alignment
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.documents.transcripts.printed import could_read, is_formula
from veridical.reasoning.layout.sheet import Cell, Sheet
from veridical.reasoning.text.quoting import quoted

_FOOTNOTE = re.compile(r"[*†‡§¹²³⁴-⁹]|\d{1,2}\)? ?[A-Z]")
_FULL_STOP = re.compile(r"[^\W\dA-Z]{3}[.!?](?!\w)|。")
"""A letterhead has none."""
_SMALL, _SMALL_ROW = 0.9, 0.75
_MARGIN = 0.12
"""Of the page's height."""
_LINE_GAP, _ROW_GAP, _LEAST_FIGURE = 0.9, 2, 7
"""In line heights."""
_LEAST_JOINED, _LEAST_ROW, _LEAST_APART = 14, 8, 55
"""Letters: in a paragraph that is said, in a row between others, and in a block of its own."""
_LEAST_PROSE_LINE = 20
_MOST_NOISE = 0.15


def omissions(alignment: Alignment, is_cut: bool) -> Iterator[Objection]:
    """Where the answer `is_cut`, only what is missing between two of its words."""
    pages, noise = alignment.pages, alignment.noise
    unplaced = [grams(alignment.letters(run)) for run in alignment.unprinted()]
    unplaced += [  # A word of a misread line may have been tied to its like elsewhere.
        grams(alignment.letters(each.words))
        for each in alignment.transcript.passages
        if 2 * sum(at in alignment.partners for at in each.words) <= len(each.words)
    ]
    follows = {printed[-1]: at for at, printed in alignment.partners.items()}
    strays, done = set[str]().union(*unplaced), set[int]()
    for sheet, own in groupby(pages.down, lambda at: pages.words[at].cell.sheet):
        page = _Page(alignment, sheet, list(own))
        for words in (
            (*page.rows(is_cut), *page.blocks(is_cut)) if noise[sheet] <= _MOST_NOISE else ()
        ):
            found = grams(pages.letters(at for at in words if pages.words[at].cell.line.sure))
            if done.isdisjoint(words) and len(found & strays) <= 0.5 * len(found):
                done.update(words)
                parts, at = pages.parts(words), follows.get(page.before(words[0]), -1) + 1
                seen = " ".join(part.text for part in parts)
                yield Objection(range(at, at), f"the page also prints {quoted(seen)}", parts, seen)


class _Page:
    def __init__(self, alignment: Alignment, sheet: Sheet, down: list[int]) -> None:
        self._pages, self._is_said = alignment.pages, alignment.is_said
        self._sheet, self._down = sheet, down
        cells = self._pages.cells
        self._said = {cell for cell in sheet.cells if any(self._is_said[at] for at in cells[cell])}
        body = [cell for cell in self._said or sheet.cells for _ in cells[cell]]
        self._size = median(map(_size, body))
        self._top = min((cell.y for cell in self._said), default=math.inf)
        self._bottom = max((cell.y for cell in self._said), default=-math.inf)
        self._ranks = {word: at for at, word in enumerate(down)}

    def before(self, word: int) -> int:
        """The last word before it that is said."""
        earlier = (self._down[at] for at in range(self._ranks[word], -1, -1))
        return next((at for at in earlier if self._is_said[at]), self._down[0] - 1)

    def rows(self, is_cut: bool) -> Iterator[list[int]]:
        """Of a table, a list or a receipt."""
        rows = [[], *self._sheet.rows, []]
        runs = groupby(range(1, len(rows) - 1), lambda at: self._said.isdisjoint(rows[at]))
        for places in (list(run) for is_skipped, run in runs if is_skipped):
            above, *own, below = rows[places[0] - 1 : places[-1] + 2]
            if is_cut and not below:
                continue
            found = [
                self._in_line(above, own, bool(below)),
                self._in_line(below, own[::-1], bool(above)),
            ]
            if above and below and below[0].y - above[0].y < _LEAST_FIGURE * own[0][0].height:
                found = [[cell for row in own for cell in row]]
            for cells in found:
                words = sorted(at for cell in cells for at in self._pages.cells[cell])
                if len(self._pages.letters(words)) >= _LEAST_ROW and self._is_body(
                    cells, _SMALL_ROW
                ):
                    yield words

    def _in_line(self, said: Sequence[Cell], rows: list[list[Cell]], is_inner: bool) -> list[Cell]:
        """Those that go on from a row that is said, in its columns."""
        cells: list[Cell] = []
        for beside, row in pairwise([said, *rows] if said else []):
            aligned = sum(any(_are_aligned(a, b) for b in beside) for a in row)
            is_same = aligned == len(row) == len(beside) > 1 and not self._is_in_margin(row)
            is_near = abs(row[0].y - beside[0].y) <= (1 + _ROW_GAP) * beside[0].height
            if not (is_near and (aligned >= min(2, len(row)) if is_inner else is_same)):
                break
            cells += row
        return cells

    def blocks(self, is_cut: bool) -> Iterator[list[int]]:
        """Of running text."""
        pages, down = self._pages, self._down
        for words in self._unsaid_blocks():
            cells = list(dict.fromkeys(pages.words[at].cell for at in words))
            first, last = self._ranks[words[0]], self._ranks[words[-1]]
            ends = ((first - 1, first), (last + 1, last))
            joined = sum(
                0 <= at < len(down)
                and self._is_said[down[at]]
                and self._are_joined(*sorted((at, own)))
                for at, own in ends
            )
            size = len(pages.letters(words))
            is_prose = max(len(pages.letters(pages.cells[c])) for c in cells) >= _LEAST_PROSE_LINE
            is_inner = self._top < cells[0].y and cells[-1].y < self._bottom
            if not (is_prose and self._is_body(cells)) or (is_cut and joined < 2):
                continue
            if not self._said.isdisjoint(cells) or (joined and is_inner):
                is_skipped = size >= _LEAST_JOINED
            elif joined:
                is_skipped = size >= _LEAST_PROSE_LINE and not self._is_in_margin(cells)
            else:
                is_note = cells[0].y > self._bottom and _FOOTNOTE.match(cells[0].text)
                is_skipped = size >= _LEAST_APART and not (is_note or self._is_in_margin(cells))
                is_skipped &= is_inner or any(_FULL_STOP.search(cell.text) for cell in cells)
            if is_skipped:
                yield words

    def _unsaid_blocks(self) -> Iterator[list[int]]:
        block: list[int] = []
        for at, word in enumerate(self._down):
            if block and (self._is_said[word] or not self._are_joined(at - 1, at)):
                yield block
                block = []
            if not self._is_said[word]:
                block.append(word)
        yield from [block] if block else ()

    def _are_joined(self, first: int, second: int) -> bool:
        """By their ranks: in one line, or in lines of one paragraph."""
        a, b = (self._pages.words[self._down[at]].cell for at in (first, second))
        is_under = 0 < b.y - a.y <= (1 + _LINE_GAP) * min(a.height, b.height)
        return a is b or (is_under and a.shares_column(b))

    def _is_body(self, cells: Sequence[Cell], small: float = _SMALL) -> bool:
        """Mostly words that were surely read, in the size of those that are said."""
        plain = [
            cell
            for cell in cells
            if cell.line.sure
            and cell.line.turn == self._sheet.turn
            and not is_formula(cell)
            and could_read(self._pages.letters(self._pages.cells[cell]), cell.line.is_exact)
        ]
        sizes = [_size(cell) for cell in plain for _ in cell.text]
        is_plain = len(sizes) > 0.6 * sum(len(cell.text) for cell in cells)
        return is_plain and (
            median(sizes) >= small * self._size or not self._said.isdisjoint(cells)
        )

    def _is_in_margin(self, cells: Sequence[Cell]) -> bool:
        height = self._sheet.scene.height
        is_high = all(cell.box[3] < _MARGIN * height and cell.y < self._top for cell in cells)
        return is_high or all(
            c.box[1] > (1 - _MARGIN) * height and c.y > self._bottom for c in cells
        )


def _are_aligned(a: Cell, b: Cell) -> bool:
    return min(abs(a.x1 - b.x1), abs(a.x2 - b.x2), abs(a.x - b.x)) < a.height / 2


def _size(cell: Cell) -> float:
    """OCR's boxes vary in height, and letters in width."""
    width = (cell.x2 - cell.x1) / len(cell.text)
    return cell.height if cell.line.is_exact else math.sqrt(max(0, cell.height * width))
