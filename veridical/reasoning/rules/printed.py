"""Whether a text is printed anywhere in a document, for `printed`."""

import re
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any

from veridical.perception.scene import Box
from veridical.reasoning.documents.document import Document
from veridical.reasoning.documents.pages import Page
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import WORD
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.looks import Look
from veridical.reasoning.text.fields import Field
from veridical.reasoning.text.limits import MAX_PAGE_LINES

_NEAR = 0.66
"""One letter in three may be OCR's slip."""
_MAX_REFUTED = 200
"""In letters. A longer text is found, or unknown."""


@dataclass(frozen=True)
class Sought:
    text: str
    is_string: bool = True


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

    def __init__(self, document: Document, *, has_all: bool) -> None:
        """`has_all` is false if there are also images whose pixels we lack."""
        self._document, self._has_all = document, has_all
        self._pages: dict[Sheet, Page] = {}
        self.found: dict[Sought, Print] = {}

    def further(self, wanted: Sequence[Sought]) -> Generator[Look | None, Any, bool]:
        """Looks for new texts, or else on one more page. False if nothing is left to try."""
        document = self._document
        if not document.sheets or all(each in self.found for each in wanted):
            if not (yield from document.read_on()):
                return False
            for each in [text for text, found in self.found.items() if found.is_there is None]:
                del self.found[each]
        self._pages = {each: self._pages.get(each) or Page(each) for each in document.sheets}
        for each in wanted:
            if each not in self.found:
                field = Field("", each.text, (0, 0), is_string=each.is_string)
                self.found[each] = yield from self._find(FieldValue(field, {}))
        return True

    def _find(self, value: FieldValue) -> Generator[None, Any, Print]:
        pages = self._pages.values()
        for page in pages:
            yield None
            if spot := max(_sure_spots(page, value), key=lambda each: each.score, default=None):
                is_firm = all(part.line.is_firm for part in spot.parts)
                return Print(True, "", is_firm, page.sheet.image, page.sheet.scene.page, spot.boxes)
        is_whole = self._has_all and self._document.is_whole
        if not (is_whole and all(_would_show(page.sheet, value) for page in pages)):
            return Print(None, "not all of the text could be read surely")
        for page in pages:
            yield None
            if _may_be_reworded(page, value) or _may_be_misread(page, value):
                return Print(None, "something like it is printed")
        return Print(False, is_firm=all(line.is_firm for p in pages for line in p.sheet.lines))


def _sure_spots(page: Page, value: FieldValue) -> list[Spot]:
    has_unit = value.numbers and value.field.is_string and any(map(str.isalpha, value.text))
    spots = page.words.find(value.text) if has_unit else page.find(value)
    if value.text.isdecimal():  # Words are found whatever their punctuation, and 12.50 isn't 1250.
        spots = [s for s in spots if s.kind != "text" or not re.search(r"[.,]\d\d?$", s.text)]
    return [s for s in spots if not s.is_stray and all(part.line.sure for part in s.parts)]


def _would_show(sheet: Sheet, value: FieldValue) -> bool:
    """Whether it would have been read, if it were there."""
    scene, letters = sheet.scene, value.letters
    is_known_script = letters.isascii() or is_unspaced(letters)
    is_legible = is_known_script or all(line.is_exact for line in scene.lines)
    is_short = 0 < len(letters) <= _MAX_REFUTED and len(scene.lines) <= MAX_PAGE_LINES
    return is_short and (scene.defect == "blank" or (scene.text_complete and is_legible))


def _may_be_reworded(page: Page, value: FieldValue) -> bool:
    """The page has it in another unit, in a form of date that we don't know, or out of order."""
    if page.find(value) or page.find(value.in_units):
        return True
    if value.date:
        cells = ({int(n[-2:]) for n in re.findall(r"\d+", cell.text)} for cell in page.sheet.cells)
        ways = [{year % 100, day} for year, _, day in value.date.ways.values()]
        return any(way <= numbers for numbers in cells for way in ways)
    printed = {word for cell in page.sheet.cells for word in _words(cell.text)}
    return not value.numbers and printed.issuperset(_words(value.text))


def _may_be_misread(page: Page, value: FieldValue) -> bool:
    """OCR may have slipped, or joined two words. A PDF's own text has no such faults."""
    lines = tuple(line for line in page.sheet.lines if not line.is_exact)
    if len(lines) < len(page.sheet.lines):
        page = Page(Sheet(page.sheet.scene.model_copy(update={"lines": lines})))
    run, words = page.words.along, [value.letters] if value.numbers else _words(value.text)
    is_near = (word in run.text or run.nearest(word, _NEAR) for word in words)
    return any(page.like(value)) or all(is_near)


def _words(text: str) -> list[str]:
    return list(filter(None, map(folded, WORD.findall(text))))
