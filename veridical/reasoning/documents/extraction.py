"""Holds the values of an answer to a document, and reads only as many pages as that takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from veridical.reasoning.documents.binding.binder import Binder
from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.documents.document import Document, Looking
from veridical.reasoning.documents.judging import choices
from veridical.reasoning.documents.judging.judge import IS_COPIED, Judge
from veridical.reasoning.documents.judging.outcome import Outcome, confirmed, refuted
from veridical.reasoning.documents.pages import Page, everywhere
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.text.amounts import CURRENCY_SIGNS, currencies_in
from veridical.reasoning.text.question import Question

_MOST_PAGES_WITH_PICTURES = 5
"""Of a PDF with its own text, on which OCR looks for a value that a logo or a stamp may hold."""
_MOST_PAGES_WITH_BOXES = 10
_MOST_OPTION_WORDS = 6


@dataclass
class Extraction:
    values: Sequence[FieldValue]
    document: Document
    question: Question
    binder: Binder = field(init=False)

    def __post_init__(self) -> None:
        self._fitter, self._pages = Fitter(self.question.reader.labels), dict[Sheet, Page]()
        self._fitter.expect(
            name for value in self.values for name in (*value.names, value.key) if name
        )

    def bind(self) -> Looking[None]:
        yield from self.document.open()
        count, extra = 1, _MOST_PAGES_WITH_PICTURES
        while True:
            pages = [self._pages.setdefault(each, Page(each)) for each in self.document.sheets]
            self.binder = Binder(
                self.values,
                pages,
                self._fitter,
                f"{self.question.instructions} {self.question.text}",
            )
            yield from self.binder.bind()
            self._judge = Judge(self.binder, self.document, self.question)
            if self.document.is_read:
                count, extra = extra, 0
            if self.document.is_whole or not any(self._lacking()):
                return
            read = 0
            while read < count and (yield from self.document.read_on()):
                read += 1
            if not read:
                return
            count *= 2

    def _lacking(self) -> Iterator[bool]:
        """For each value, whether more reading may find it."""
        for value, binding in self.binder.bindings.items():
            read = self.binder.read_as.get(value, value)
            if binding.state == "found" or self._fitter.copied(read) < IS_COPIED or value.currency:
                continue
            if not self.document.is_read:
                yield len(value.letters) > 2
            elif value.kind in ("text", "code") and value not in self.binder.rows:
                yield len(value.letters) > 3 and not (
                    binding.is_a_slip or binding.reason == "elsewhere"
                )

    @property
    def found(self) -> list[FieldValue]:
        """Those that are printed, or nearly, and wouldn't be so by chance."""
        return [
            value
            for value, binding in self.binder.bindings.items()
            if (binding.state == "found" or binding.is_a_slip)
            and (len(value.letters) > 2 or binding.label)
            and not value.currency
        ]

    def outcome(self, value: FieldValue) -> Looking[Outcome]:
        if ticked := (yield from self._by_its_box(value)):
            return ticked
        if value not in self.binder.bindings:
            return Outcome(reason="not_copied")
        if value.currency and (named := self._currency(value)):
            return named
        return (yield from self._judge(value))

    def _by_its_box(self, value: FieldValue) -> Looking[Outcome | None]:
        pages, read = self.binder.pages, self.binder.read_as.get(value, value)
        if value.flag is not None:
            for page in pages[:_MOST_PAGES_WITH_BOXES] if value not in self.binder.rows else ():
                ticks = yield from self.document.ticks(page.sheet)
                if outcome := choices.of_a_flag(read, page, ticks, self._fitter):
                    return outcome
        elif value.kind == "text" and len(value.text.split()) <= _MOST_OPTION_WORDS:
            spots = [] if value in self.binder.rows else everywhere(pages, value)
            if len({spot.sheet for spot in spots}) == 1 and any(map(_may_have_a_box, spots)):
                return choices.of_an_option(spots, (yield from self.document.ticks(spots[0].sheet)))
        return None

    def _currency(self, value: FieldValue) -> Outcome | None:
        """A page names it by its sign or by its code, anywhere."""
        cells = (cell for page in self.binder.pages for cell in page.sheet.cells)
        named = [
            (cell, found)
            for cell in cells
            if cell.line.sure and (found := currencies_in(cell.text))
        ]
        if own := [cell for cell, found in named if value.currency in found]:
            return confirmed(Spot("text", (own[-1],)), "", True)
        named = [(cell, found & CURRENCY_SIGNS) for cell, found in named if found & CURRENCY_SIGNS]
        shown = {each for _, found in named for each in found}
        is_asked = value.currency in currencies_in(self.question.text + self.question.instructions)
        if (
            len(shown) == 1
            and any(cell.line.is_firm for cell, _ in named)
            and value.currency in CURRENCY_SIGNS
            and not is_asked
        ):
            return (
                refuted(Spot("text", (named[-1][0],)), "", False) if self.document.is_read else None
            )
        return None if self.binder.bindings[value].state == "found" else Outcome()


def _may_have_a_box(spot: Spot) -> bool:
    """Options come in several: it has words beside it, or over or under it at the same edge."""
    sheet, cell = spot.sheet, spot.cell
    near = (sheet.over(cell, 1.5), sheet.under(cell, 1.5))
    is_listed = any(each and abs(each.x1 - cell.x1) < 2 * cell.height for each in near)
    return is_listed or len(sheet.rows[spot.row]) > 1 or bool(spot.before or spot.after)
