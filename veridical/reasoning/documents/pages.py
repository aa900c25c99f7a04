"""Looks a value up on the pages that were read."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import groupby

from rapidfuzz.distance import OSA

from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.words import WORD
from veridical.reasoning.layout.pairs import texts_of
from veridical.reasoning.layout.runs import Words, are_twins, folded
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.layout.spots import Spot, spots_of
from veridical.reasoning.text.dates import Day, dates_in, is_same_day
from veridical.reasoning.text.numbers import CENTS

NEAR = 0.68
"""Words that are so alike may be the same ones."""
_LEAST_NEAR_LETTERS = 4
_MOST_SCATTERED_ROWS = 6


class Page:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet

    @cached_property
    def words(self) -> Words:
        return Words(self.sheet)

    @cached_property
    def spots(self) -> list[Spot]:
        return spots_of(self.sheet)

    @cached_property
    def texts(self) -> list[Spot]:
        return list(texts_of(self.sheet))

    @cached_property
    def by_row(self) -> dict[int, list[Spot]]:
        return {row: [*own] for row, own in groupby(self.spots, lambda spot: spot.row)}

    @cached_property
    def texts_by_row(self) -> dict[int, list[Spot]]:
        return {row: [*own] for row, own in groupby(self.texts, lambda spot: spot.row)}

    @cached_property
    def _by_number(self) -> dict[Decimal, list[Spot]]:
        found: dict[Decimal, list[Spot]] = {}
        for spot in self.spots:
            for number in spot.values:
                found.setdefault(number, []).append(spot)
        return found

    @cached_property
    def dates(self) -> list[Spot]:
        return [spot for spot in self.spots if spot.date]

    @cached_property
    def _order(self) -> str:
        """Of day and month, where this page's own dates tell it."""
        told = Counter(next(iter(s.date.ways)) for s in self.dates if s.date and _is_telling(s))
        return next(iter(told)) if len(told) == 1 else ""

    def days(self, spot: Spot) -> list[Day]:
        """That a printed date may mean here."""
        ways = spot.date.ways if spot.date else {}
        is_dotted = re.fullmatch(r"\d\d?\. ?\d\d?\. ?\d{4}", spot.text)
        order = self._order or ("dmy" if is_dotted else "")
        return [ways[order]] if order in ways and len(spot.text) > 8 else list(ways.values())

    def find(self, value: FieldValue) -> list[Spot]:
        """Where it is printed in full, in whatever form."""
        if date := value.date:
            ways = date.ways.values()
            own = (
                s for s in self.dates if any(is_same_day(a, b) for a in self.days(s) for b in ways)
            )
            return list(own) or self.words.find(value.text)
        if value.kind != "number":
            return (
                self.words.find(value.text)
                or self._dialled(value.text)
                or self._scattered(value.text)
            )
        found = [spot for number in value.numbers for spot in self._by_number.get(number, ())]
        for number in value.numbers:
            found += [
                s
                for s in self._by_number.get(number * CENTS, ())
                if s.is_percent and 0 < number < 1
            ]
        if not found and value.text.isdecimal() and len(value.text) > 4:
            return [s for s in self.words.find(value.text) if not re.search(r"[.,]\d\d?$", s.text)]
        return found

    def in_cents(self, value: FieldValue) -> list[Spot]:
        if not (value.numbers and value.text.lstrip("-").isdecimal()):
            return []
        return [s for s in self._by_number.get(value.numbers[0] / CENTS, ()) if s.places == 2]

    def _dialled(self, text: str) -> list[Spot]:
        """A telephone number that the answer gives with its country's code."""
        digits = folded(text) if re.fullmatch(r"\+[-\d ()]{9,20}", text) else ""
        national = (zero + digits[size:] for size in (1, 2, 3) for zero in ("0", "") if digits)
        return next(filter(None, map(self.words.find, national)), [])

    def _scattered(self, text: str) -> list[Spot]:
        """The parts of an address or a name, close together but in another order."""
        parts = [part for part in re.split(r"[,;\n]| [-–/] ", text) if folded(part)]
        parts = parts if len(parts) > 1 else text.split()
        if not 1 < len(parts) <= _MOST_SCATTERED_ROWS or min(map(len, map(folded, parts))) < 2:
            return []
        places = [self.words.find(part) for part in parts]
        reach = len(parts) if "," in text else 0
        for first in min(places, key=len):
            own = [min(each, key=lambda s: _apart(s, first)) for each in places]
            is_close = all(
                _apart(spot, first) <= (3 + 3 * reach) * first.cell.height for spot in own
            )
            if is_close and max(s.row for s in own) - min(s.row for s in own) <= reach:
                return [
                    Spot("text", tuple(part for spot in own for part in spot.parts), is_stray=True)
                ]
        return []

    def like(self, value: FieldValue) -> Iterator[tuple[float, Spot]]:
        """What may be the value with a slip, ours or the model's, and how alike it is."""
        if value.kind in ("text", "code") and len(value.letters) >= _LEAST_NEAR_LETTERS:
            yield from filter(None, [self.words.nearest(value.text, NEAR)])
        kinds = (
            ("number", "code")
            if value.kind == "number" and value.text.isdecimal()
            else (value.kind,)
        )
        for spot in (each for each in self.spots if each.kind in kinds):
            printed, said = folded(spot.text), folded(as_printed(value, spot))
            slips = OSA.distance(printed, said, score_cutoff=2)
            slips *= spot.is_exact or not are_twins(said, printed)
            if slips <= 1 + (len(said) > 6) and max(len(said), len(printed)) > 1:
                yield 1 - slips / max(len(said), len(printed)), spot

    def may_have(self, value: FieldValue) -> bool:
        """It prints that day and year, around a month in a language that we don't know."""
        days = value.date.ways.values() if value.date else ()
        forms = [re.compile(rf"(?<!\d)0?{d}\.? ?[^\W\d]{{3,}}\.? ?{y}") for y, _, d in days]
        texts = (cell.text for cell in self.sheet.cells if forms)
        return any(not dates_in(m[0]) for t in texts for form in forms for m in form.finditer(t))

    def has_trace_of(self, value: FieldValue) -> bool:
        """Whether much of it is somewhere, so that it may be a rewording or a poor reading."""
        parts = [folded(word) for word in WORD.findall(value.text)]
        parts = [word for word in parts if len(word) >= _LEAST_NEAR_LETTERS] or [value.letters]
        found = (
            word
            for word in parts
            if word in self.words.along.text
            or (len(word) > 5 and self.words.along.nearest(word, 0.8))
        )
        return 3 * sum(map(len, found)) > sum(map(len, parts))


def as_printed(value: FieldValue, spot: Spot) -> str:
    """The answer's value, in the form of the one at this spot."""
    if value.numbers and spot.kind == "number":
        forms = (
            f"{n:.{max(spot.places, -int(n.normalize().as_tuple().exponent))}f}"
            for n in value.numbers
        )
        return min(forms, key=lambda form: OSA.distance(folded(form), folded(spot.text)))
    if value.date and spot.date:
        dated = (
            _redated(spot.text, order, said, printed)
            for order, printed in spot.date.ways.items()
            for said in value.date.ways.values()
        )
        return min(dated, key=lambda form: OSA.distance(form, spot.text))
    return value.text


def _redated(text: str, order: str, said: Day, printed: Day) -> str:
    numerals = list(re.finditer(r"\d+", text))
    is_named = len(numerals) < len(order)
    for part, numeral in reversed(
        list(zip(order.replace("m", "" if is_named else "m"), numerals, strict=False))
    ):
        size, number = len(numeral[0]), said["ymd".index(part)]
        number = (
            number % 100
            if size <= 2
            else number
            if number >= 100
            else printed[0] // 100 * 100 + number
        )
        text = f"{text[: numeral.start()]}{number:0{size}d}{text[numeral.end() :]}"
    return re.sub(r"[^\W\d]{3,}", "qqq", text) if is_named and said[1] != printed[1] else text


def _is_telling(spot: Spot) -> bool:
    ways = spot.date.ways if spot.date else {}
    return len(ways) == 1 and "ymd" not in ways and not any(map(str.isalpha, spot.text))


def _apart(a: Spot, b: Spot) -> float:
    return max(a.cell.x1 - b.cell.x2, b.cell.x1 - a.cell.x2, 0) + abs(a.cell.y - b.cell.y)


def everywhere(pages: Sequence[Page], value: FieldValue) -> list[Spot]:
    return [spot for page in pages for spot in page.find(value)]
