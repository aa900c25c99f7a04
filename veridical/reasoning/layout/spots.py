"""The numbers, dates and codes that a page prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from veridical.perception.scene import Box
from veridical.reasoning.languages.scripts import LETTER
from veridical.reasoning.layout.sheet import Cell, Sheet
from veridical.reasoning.text.asides import blanked
from veridical.reasoning.text.dates import Date, dates_in
from veridical.reasoning.text.numbers import readings

Kind = Literal["number", "date", "code", "text"]

# OCR puts a space beside a decimal mark, and a till puts a letter or a currency against the digits.
_NUMBER = re.compile(
    r"(?<!\d)(?<!\d[.,])(?:\d{1,3}(?:[ \u00a0\u202f’']\d{3}(?!\d))+(?:[.,]\d+)?"
    r"|\d+(?:[.,]\d{3})*(?: [.,]|[.,] | [.,] )\d\d(?![\d.,:/%])|\d+(?:[.,]\d+)*|(?<![\w.])\.\d+)"
)
_CODE = re.compile(rf"(?:{LETTER}|\d)+(?:[-/._:](?:{LETTER}|\d)+)*")
_GROUPS = re.compile(
    r"(?<![\w.,])[A-Z+(]{0,4}\d[\dA-Z)]*(?:[ /-]{1,3}[\dA-Z]*\d[\dA-Z]*)+(?![.,]?\w)"
)
_JOINED_BEFORE = re.compile(rf"(?:\d[-/:_]|\d{LETTER}{{2,}}|{LETTER}[-/_]|{LETTER}{{4}})$")
_JOINED_AFTER = re.compile(rf"[-/:_]\d|{LETTER}{{2,}}\d")
_MINUS_BEFORE = re.compile(r"(?<![\w-])[-−–] ?(?:[^\w\s]|[A-Z]{1,3})? ?$")
_MINUS_AFTER = re.compile(r"[-−](?![\w-])| ?CR\b")
_LEAST_CODE = 4


@dataclass(frozen=True, eq=False)
class Spot:
    """A value on a page. Text may run over several cells."""

    kind: Kind
    parts: tuple[Cell, ...]
    values: tuple[Decimal, ...] = ()
    """Of a number, without its sign: each that it may be."""
    date: Date | None = None
    is_stray: bool = False
    """It may be only a part of a longer number or code."""

    @property
    def cell(self) -> Cell:
        return self.parts[0]

    @property
    def sheet(self) -> Sheet:
        return self.cell.sheet

    @cached_property
    def row(self) -> int:
        return self.sheet.home(self.cell)[1]

    @property
    def text(self) -> str:
        return " ".join(part.text for part in self.parts)

    @property
    def before(self) -> str:
        """In its own cell."""
        return self.cell.line.text[self.sheet.home(self.cell)[0].start : self.cell.start]

    @property
    def after(self) -> str:
        last = self.parts[-1]
        return last.line.text[last.end : self.sheet.home(last)[0].end]

    @property
    def boxes(self) -> tuple[Box, ...]:
        return tuple(part.box for part in self.parts)

    @property
    def is_exact(self) -> bool:
        return all(part.line.is_exact for part in self.parts)

    @property
    def score(self) -> float:
        return min(part.line.score for part in self.parts)

    @property
    def places(self) -> int:
        return -int(self.values[0].as_tuple().exponent) if self.values else 0

    @property
    def is_percent(self) -> bool:
        return self.after.lstrip().startswith(("%", "％"))

    @property
    def is_negative(self) -> bool:
        is_bracketed = (
            re.fullmatch(r"\W?\(\W?", self.before)
            and self.after.startswith(")")
            and self.places == 2
        )
        return bool(
            is_bracketed or _MINUS_BEFORE.search(self.before) or _MINUS_AFTER.match(self.after)
        )

    @property
    def signed(self) -> str:
        """Its text, with its minus."""
        return "-" * (self.kind == "number" and self.is_negative) + self.text

    def overlaps(self, other: "Spot") -> bool:
        pairs = ((a, b) for a in self.parts for b in other.parts if a.line is b.line)
        return any(a.start < b.end and b.start < a.end for a, b in pairs)


def spots_of(sheet: Sheet) -> list[Spot]:
    """Row by row. A run of digits is both a number and a code."""
    text = " ; ".join(line.text for line in sheet.lines)
    commas, points = (len(re.findall(rf"\d\{mark}\d\d(?![\d.,])", text)) for mark in ",.")
    mark = "," if commas > 2 * points else "." if points > 2 * commas else ""
    return [spot for cell in sheet.cells for spot in _in_cell(cell, mark)]


def _in_cell(cell: Cell, decimal_mark: str) -> Iterator[Spot]:
    if not any(map(str.isdigit, text := cell.text)):
        return
    if not cell.line.is_exact and (whole := re.fullmatch(r"(\d{1,3}) (\d\d)", text)):
        yield Spot("number", (cell,), (Decimal(f"{whole[1]}.{whole[2]}"),))  # OCR lost its point.
        return
    dates = dates_in(text)
    yield from (Spot("date", (cell.part(*date.span),), date=date) for date in dates)
    text = blanked(text, (date.span for date in dates))
    for match in _NUMBER.finditer(text):
        before, after = text[max(0, match.start() - 8) : match.start()], text[match.end() :]
        is_joined = _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(after)
        is_stray = bool(is_joined) and not re.search(r"[.,] ?\d\d$", match[0])
        if values := _values(match[0], decimal_mark):
            yield Spot("number", (cell.part(*match.span()),), values, is_stray=is_stray)
        # "2 100,00" may be a quantity and a price.
        for part in re.finditer(r"\d+(?:[.,]\d+)*", match[0]) if " " in match[0] else ():
            own = cell.part(match.start() + part.start(), match.start() + part.end())
            if values := _values(part[0], decimal_mark):
                yield Spot("number", (own,), values, is_stray=True)
    for match in (*_GROUPS.finditer(text), *_CODE.finditer(text)):
        is_amount = re.fullmatch(r"\D*\d+\.\d\d?\D*", match[0])
        if len(match[0]) >= _LEAST_CODE and any(map(str.isdigit, match[0])) and not is_amount:
            yield Spot("code", (cell.part(*match.span()),))


def _values(numeral: str, decimal_mark: str) -> tuple[Decimal, ...]:
    """The page's own habit puts one reading of "1.250" first."""
    values = readings(numeral)
    if not values and (mixed := re.fullmatch(r"(\d{1,3}(?:[.,]\d{3})+)[.,](\d\d)", numeral)):
        return (Decimal(re.sub(r"\D", "", mixed[1]) + "." + mixed[2]),)  # OCR confuses the marks.
    return values[::-1] if decimal_mark == "," else values
