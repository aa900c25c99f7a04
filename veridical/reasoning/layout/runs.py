"""Finds words on a page, though they wrap, and though OCR adds and drops spaces."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, product

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.layout.sheet import Cell, Sheet
from veridical.reasoning.layout.spots import Spot

_NO_LETTER = re.compile(r"[\W_]+")
_TWINS = str.maketrans("oqdil|sbzg", "0001115826")
_LINE_GAP = 1.1
_MOST_PLACES = 200
_SLACK = 8


@lru_cache(8192)
def folded(text: str) -> str:
    """Its letters and digits, without case or accents."""
    plain = text if text.isascii() else unicodedata.normalize("NFKD", text)
    return _NO_LETTER.sub("", plain.casefold())


def are_twins(a: str, b: str) -> bool:
    """Folded texts that differ only in letters that look like the other's digits."""
    return a != b and a.translate(_TWINS) == b.translate(_TWINS)


@lru_cache(4096)
def offsets(text: str) -> list[int]:
    """For each character of the folded text, where it stands in the text."""
    return [at for at, char in enumerate(text) for _ in folded(char)]


class Run:
    """Cells in one order of reading."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        texts = [folded(cell.text) for cell in cells]
        self._cells = [cell for cell, text in zip(cells, texts, strict=True) if text]
        self._starts = [0, *accumulate(map(len, filter(None, texts)))]
        self.text = "".join(texts)

    def find(self, wanted: str) -> Iterator[Spot]:
        """Where the folded text stands as whole words."""
        at = -1
        for _ in range(_MOST_PLACES if wanted else 0):
            if (at := self.text.find(wanted, at + 1)) < 0:
                return
            if self._is_edge(at) and self._is_edge(at + len(wanted)):
                yield self._spot(at, at + len(wanted))

    def nearest(self, wanted: str, least: float) -> tuple[float, Spot] | None:
        """The words that are most like it, and how much so, from 0 to 1."""
        match = fuzz.partial_ratio_alignment(wanted, self.text, score_cutoff=100 * least - 10)
        if not (match and wanted and self.text):
            return None
        spans = product(self._edges_near(match.dest_start), self._edges_near(match.dest_end))
        likeness, start, end = max(
            (Levenshtein.normalized_similarity(wanted, self.text[a:b]), a, b) for a, b in spans
        )
        return (likeness, self._spot(start, end)) if likeness >= least and start < end else None

    def _edges_near(self, at: int) -> list[int]:
        places = range(max(0, at - _SLACK), min(len(self.text), at + _SLACK) + 1)
        return [each for each in places if self._is_edge(each)] or [at]

    def _locate(self, at: int) -> tuple[int, int]:
        index = bisect_right(self._starts, at) - 1
        own = offsets(self._cells[index].text)
        return index, own[min(at - self._starts[index], len(own) - 1)]

    def _is_edge(self, at: int) -> bool:
        if at in (0, len(self.text)):
            return True
        (first, before), (second, after) = self._locate(at - 1), self._locate(at)
        joint = self._cells[first].text[before : after + 1]
        if first != second or is_unspaced(joint):
            return True
        if len(joint) == 2:  # OCR drops the space of "Nr 47", "47 vom" and "von Goethe".
            is_a_word = joint[0].isdigit() and re.match("[a-z]{3}", self._cells[first].text[after:])
            return bool(is_a_word) or (joint[0].islower() and not joint[1].islower())
        return len(joint) > 2 and not re.fullmatch(r"\d[-/.,_]\d|[A-Z][-/_]\d|\d[-/_][A-Z]", joint)

    def _spot(self, start: int, end: int) -> Spot:
        (first, begins), (last, ends) = self._locate(start), self._locate(end - 1)
        parts = (
            cell.part(begins if at == first else 0, ends + 1 if at == last else len(cell.text))
            for at, cell in enumerate(self._cells[first : last + 1], first)
        )
        return Spot("text", tuple(parts))


def down_blocks(sheet: Sheet) -> list[Cell]:
    """Each cell is followed by the one under it."""
    order: dict[Cell, None] = {}
    for first in sheet.cells:
        cell: Cell | None = first
        while cell and cell not in order:
            order[cell] = None
            cell = sheet.under(cell, _LINE_GAP)
    return list(order)


class Words:
    """A page's text in both orders: along its rows, and down its blocks."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self.along = sheet, Run(sheet.cells)

    @cached_property
    def down(self) -> Run:
        return Run(down_blocks(self._sheet))

    def find(self, text: str) -> list[Spot]:
        wanted = folded(text)
        found = list(self.along.find(wanted))
        if len(text.split()) > 1 or not found:
            wrapped = (spot for spot in self.down.find(wanted) if len(spot.parts) > 1)
            found += [spot for spot in wrapped if not any(map(spot.overlaps, found))]
        return found

    def nearest(self, text: str, least: float) -> tuple[float, Spot] | None:
        found = (run.nearest(folded(text), least) for run in (self.along, self.down))
        return max(filter(None, found), key=lambda each: each[0], default=None)
