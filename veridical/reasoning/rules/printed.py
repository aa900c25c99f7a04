"""Whether a text is printed anywhere in a document, for `printed`."""

import re
from bisect import bisect_right
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from veridical.perception.needs import Needs
from veridical.perception.scene import Box
from veridical.reasoning.documents.closeups import folded
from veridical.reasoning.documents.document import Document
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import WORD
from veridical.reasoning.layout.sheet import Cell, Sheet
from veridical.reasoning.looks import Look
from veridical.reasoning.rules.answers.days import days_of
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.limits import MAX_PAGE_LINES
from veridical.reasoning.text.numbers import CENTS, readings

_NEEDS = Needs(objects=False)
_NEAR = 80
_LETTERS_PER_SLIP = 5
_MAX_REFUTED = 200
"""In characters. A longer text is found, or unknown."""
_NUMERALS = (
    re.compile(r"\d+(?:[.,'’]\d+)*"),
    re.compile(r"(?<![\d.,])\d{1,3}(?:\s\d{3})+(?:[.,]\d+)?(?!\d)"),
)
_JOINED_DIGITS = re.compile(r"(?<=\d)[.,](?=\d)")


@dataclass(frozen=True)
class Sought:
    text: str
    is_value: bool = False
    """It is the answer's, so an amount or a date may be printed in another form."""
    number: Fraction | None = None


@dataclass(frozen=True)
class Print:
    is_there: bool | None
    why_unknown: str = ""
    is_firm: bool = False
    image: int | None = None
    page: int | None = None
    boxes: tuple[Box, ...] = ()


class Search:
    """It reads no more pages than it is asked to."""

    def __init__(self, images: Sequence[int], max_pages: int, *, has_all: bool) -> None:
        """`has_all` is false if there are also images whose pixels we lack."""
        self._images, self._has_all = images, has_all
        self._document = Document(images, _NEEDS, max_pages)
        self._pages: dict[Sheet, _Page] = {}
        self.found: dict[Sought, Print] = {}

    def further(self, wanted: Sequence[Sought]) -> Generator[Look | None, Any, bool]:
        """Looks for new texts, or else on one more page. False if nothing is left to try."""
        if not self._images:
            return False
        document = self._document
        if not document.sheets:
            yield from document.open()
        if all(each in self.found for each in wanted):
            if not (yield from document.read_on()):
                return False
            for each in [text for text, found in self.found.items() if found.is_there is None]:
                del self.found[each]
        self._pages = {each: self._pages.get(each) or _Page(each) for each in document.sheets}
        is_whole = self._has_all and document.is_whole
        for each in wanted:
            if each not in self.found:
                self.found[each] = yield from self._find(each, is_whole)
        return True

    def _find(self, sought: Sought, is_whole: bool) -> Generator[None, Any, Print]:
        pages = self._pages.values()
        for page in pages:
            yield None
            if cells := page.place_of(sought):
                is_firm = all(cell.line.is_firm for cell in cells)
                boxes = tuple(cell.box for cell in cells)
                return Print(True, "", is_firm, page.sheet.image, page.sheet.scene.page, boxes)
        if not (is_whole and all(page.would_show(sought) for page in pages)):
            return Print(None, "not all of the text could be read surely")
        for page in pages:
            yield None
            if page.is_near(sought):
                return Print(None, "something like it is printed")
        lines = (line for page in pages for line in page.sheet.lines)
        return Print(False, is_firm=all(line.is_firm for line in lines))


class _Page:
    """Its letters and digits in one run, since OCR is weak on case, spaces and punctuation."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet

    @cached_property
    def _words(self) -> list[tuple[str, Cell]]:
        return [(word, cell) for cell in self.sheet.cells for word in _words(cell.text)]

    @cached_property
    def _run(self) -> str:
        return "".join(word for word, _ in self._words)

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(word) for word, _ in self._words), initial=0))

    @cached_property
    def _numbers(self) -> dict[Fraction, Cell]:
        cells = _best_last(self.sheet.cells)
        numerals = (
            (n, cell) for cell in cells for form in _NUMERALS for n in form.findall(cell.text)
        )
        return {Fraction(value): cell for numeral, cell in numerals for value in readings(numeral)}

    @cached_property
    def _days(self) -> dict[object, Cell]:
        cells = _best_last(self.sheet.cells)
        dates = ((c.text[slice(*date.span)], c) for c in cells for date in dates_in(c.text))
        return {day: cell for text, cell in dates for day in days_of(text)}

    def place_of(self, sought: Sought) -> list[Cell]:
        """Where it was surely read, as whole words or as the same value."""
        same = [self._days.get(day) for day in days_of(sought.text)] if sought.is_value else []
        if sought.number is not None and not any(map(str.isalpha, sought.text)):
            same.append(self._numbers.get(abs(sought.number)))
        if sure := [cell for cell in same if cell and cell.line.sure]:
            return sure[:1]
        wanted, at = "".join(_words(sought.text)), -1
        while wanted and (at := self._run.find(wanted, at + 1)) >= 0:
            first, last = (bisect_right(self._starts, end) - 1 for end in (at, at + len(wanted)))
            if (self._starts[first], self._starts[last]) == (at, at + len(wanted)):
                place = list(dict.fromkeys(cell for _, cell in self._words[first:last]))
                if all(cell.line.sure for cell in place):
                    return place
        return []

    def would_show(self, sought: Sought) -> bool:
        """Whether it would have been read, if it were there."""
        scene, letters = self.sheet.scene, folded(sought.text)
        if scene.defect == "blank":
            return True
        is_known_script = letters.isascii() or is_unspaced(letters)
        is_legible = is_known_script or all(line.is_exact for line in scene.lines)
        is_short = 0 < len(letters) <= _MAX_REFUTED and len(scene.lines) <= MAX_PAGE_LINES
        return scene.text_complete and is_legible and is_short

    def is_near(self, sought: Sought) -> bool:
        """OCR may have slipped, joined two words, or read the lines in another order."""
        written = [sought.text]
        if sought.number is not None:
            number = abs(sought.number)
            if {number, number * CENTS, number / CENTS} & self._numbers.keys():
                return True
            written.append(f"{float(number):.2f}")
        for day in days_of(sought.text) if sought.is_value else ():
            written += [f"{day:%d%m%Y}", f"{day:%m%d%Y}", f"{day:%Y%m%d}"]
        return any(map(self._has_the_like_of, written))

    def _has_the_like_of(self, text: str) -> bool:
        letters, run = folded(text), self._run.replace(".", "")
        if len(letters) > _LETTERS_PER_SLIP and fuzz.partial_ratio(letters, run) >= _NEAR:
            return True
        known = {word.replace(".", "") for word, _ in self._words}
        known |= {word.lstrip("0") for word in known}
        return all(
            word in run
            or process.extractOne(
                word,
                known,
                scorer=Levenshtein.distance,
                score_cutoff=max(1, len(word) // _LETTERS_PER_SLIP),
            )
            for word in map(folded, _words(text))
        )


def _words(text: str) -> list[str]:
    """A mark between two digits is kept, so that 12.50 holds neither 50 nor 1250."""
    words: list[str] = []
    end = -2
    for match in WORD.finditer(text):
        if words and match.start() == end + 1 and _JOINED_DIGITS.match(text, end):
            words[-1] += f".{folded(match[0])}"
        elif word := folded(match[0]):
            words.append(word)
        end = match.end()
    return words


def _best_last(cells: Sequence[Cell]) -> list[Cell]:
    """Of equal values in a dict, the first that was surely read then stays."""
    return sorted(cells, key=lambda cell: not cell.line.sure)[::-1]
