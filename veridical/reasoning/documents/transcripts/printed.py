"""The words of a document's pages, in both orders of reading."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from veridical.reasoning.documents.transcripts.transcript import WORD
from veridical.reasoning.languages.scripts import UNSPACED
from veridical.reasoning.layout.runs import down_blocks, folded
from veridical.reasoning.layout.sheet import Cell, Sheet

FORMULA = re.compile(
    r"[\u2190-\u22ff\u27c0-\u27ef\u2a00-\u2aff\U0001d400-\U0001d7ff^]"
    r"|(?<![^\W\d])[\u0370-\u03ff](?![^\W\d])|(?<!\w)[^\W\d][\d²³)]? ?[=+<>]"
)
_READ_BY_OCR = re.compile(rf"[\da-z\u00c0-\u024f{UNSPACED}]+")
# A PDF's own text in Arabic or an Indic script is often reordered, or has the wrong letters.
_READ_FROM_PDF = re.compile(rf"[\da-z\u00c0-\u058f\u1100-\u11ff{UNSPACED}]+")
_LEAST_LEGIBLE_WORDS, _LEGIBLE = 8, 0.7


@dataclass(frozen=True, slots=True)
class Printed:
    letters: str
    cell: Cell
    start: int
    end: int
    """In the cell's text."""


class Print:
    """A word is known by its index in `words`."""

    def __init__(self, sheets: Sequence[Sheet]) -> None:
        self.sheets = list(sheets)
        self.words: list[Printed] = []
        """Along the rows."""
        self.cells: dict[Cell, range] = {}
        for cell in (cell for sheet in sheets for cell in sheet.cells):
            found = (Printed(folded(w[0]), cell, *w.span()) for w in WORD.finditer(cell.text))
            first = len(self.words)
            self.words += [word for word in found if word.letters]
            self.cells[cell] = range(first, len(self.words))
        self.down = [at for s in sheets for cell in down_blocks(s) for at in self.cells[cell]]
        """Down the blocks."""
        self.is_exact = bool(self.words) and all(cell.line.is_exact for cell in self.cells)

    @property
    def is_legible(self) -> bool:
        sure = sum(word.cell.line.sure for word in self.words)
        return sure >= max(_LEAST_LEGIBLE_WORDS, _LEGIBLE * len(self.words))

    def letters(self, words: Iterable[int]) -> str:
        return "".join(self.words[at].letters for at in words)

    def parts(self, words: Iterable[int]) -> tuple[Cell, ...]:
        """Where they stand: one part for each cell."""
        cells = (
            list(own) for _, own in groupby((self.words[at] for at in words), lambda w: w.cell)
        )
        return tuple(
            own[0].cell.part(min(w.start for w in own), max(w.end for w in own)) for own in cells
        )


def could_read(letters: str, is_exact: bool) -> bool:
    """Whether we would have read these letters, were they on the page."""
    return bool((_READ_FROM_PDF if is_exact else _READ_BY_OCR).fullmatch(letters))


def is_formula(cell: Cell) -> bool:
    """Or a line with one in it, whose signs come in no fixed order."""
    return bool(FORMULA.search(cell.text))
