"""Numbers with their units and their roughness, and the values that each may stand for."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from veridical.perception.sources.plots.data import Interval
from veridical.reasoning.languages.words import SCALES, ends, has, pattern, starts, words
from veridical.reasoning.text.statements.forms import Span

_NUMERAL = r"\d{1,3}(?:[ ’']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|\.\d+"
_AMOUNT = re.compile(
    rf"(?<![\w.])(?P<sign>[-−–](?=\S))?(?P<money>[$€£¥₹] ?|{pattern('currencies')}\.? ?)?"
    rf"(?P<numeral>{_NUMERAL})(?P<joined>[^\W\d_]*)",
    re.IGNORECASE,
)
_NEXT_WORD = re.compile(r" ?([A-Za-z]+)\b")
_MAX_LENGTH = 20
_ROUGHLY = 0.045
_FAR = 1e18

Bound = Literal["exact", "rough", "above", "below"]


@dataclass(frozen=True)
class Amount:
    values: tuple[float, ...]
    """The usual reading first: "1,250" is 1250 in London and 1.25 in Paris."""
    digits: str
    span: Span
    places: int = 0
    scale: float = 1
    is_percent: bool = False
    is_money: bool = False
    bound: Bound = "exact"
    is_close: bool = False
    """The bound is a near one: "just over"."""
    until: float = 0
    """The other end, if it is a range."""

    @property
    def value(self) -> float:
        return self.values[0]

    @property
    def is_bare(self) -> bool:
        return not (self.is_percent or self.is_money or self.places) and self.scale == 1

    @property
    def is_year(self) -> bool:
        return self.is_bare and self.digits.isdigit() and 1800 <= self.value <= 2100


def amounts_in(text: str) -> Iterator[Amount]:
    for match in _AMOUNT.finditer(text):
        joined, end = match["joined"].lower(), match.end()
        if len(match["numeral"]) > _MAX_LENGTH or not (values := readings(match["numeral"])):
            continue
        if joined and joined not in SCALES and joined not in words("units", "currencies"):
            continue
        scale = SCALES.get(joined, 1)
        if not joined and (word := _NEXT_WORD.match(text, end)) and word[1].lower() in SCALES:
            scale, end = SCALES[word[1].lower()], word.end()
        is_percent = starts(text[end : end + 12], "percent") or text[end : end + 1] == "%"
        fraction = re.search(r"\.(\d+)$|,(\d\d?)$", match["numeral"])
        amount = Amount(
            values=tuple(-value if match["sign"] else value for value in values),
            digits=match["numeral"],
            span=(match.start(), end + (text[end : end + 1] == "%")),
            places=len(fraction[0]) - 1 if fraction else 0,
            scale=scale,
            is_percent=is_percent,
            is_money=bool(match["money"]),
        )
        yield _bounded(amount, text[max(0, match.start() - 40) : match.start()])


def readings(numeral: str) -> tuple[float, ...]:
    numeral = re.sub("[ ’']", "", numeral)
    found = []
    for group, point in (",.", ".,"):
        grouped = rf"[1-9]\d{{0,2}}(?:\{group}\d\d)*(?:\{group}\d{{3}})+"
        if re.fullmatch(rf"(?:{grouped}|\d*)(?:\{point}\d+)?", numeral):
            found.append(float(numeral.replace(group, "").replace(point, ".")))
    return tuple(dict.fromkeys(found))


def _bounded(amount: Amount, before: str) -> Amount:
    if ends(before, "nearing"):
        return replace(amount, bound="below", is_close=True)
    bounds: tuple[Bound, ...] = ("above", "below", "rough")
    for bound in bounds:
        if ends(before, bound):
            return replace(amount, bound=bound, is_close=has(before[-24:], "slightly"))
    return amount


def meanings(
    amount: Amount, units: frozenset[float], slack: float = 0, drawn: Interval | None = None
) -> list[Interval]:
    """The values on the figure that would make it true.

    `units` are the scales that the figure may be drawn in. `slack` allows for reading by eye.
    `drawn` runs from the least size drawn to the greatest, which tells the unit that was meant.
    """
    factors = {1.0, amount.scale, *(amount.scale / unit for unit in units)}
    if amount.scale > 1:  # The unit may be in a title that OCR missed.
        factors |= {amount.scale / unit for unit in (1e3, 1e6) if unit < amount.scale}
    if amount.is_percent:
        factors.add(0.01)
    elif amount.places and abs(amount.value) <= 1:
        factors.add(100)
    if drawn and drawn[1] and amount.value:
        factors = _likely(factors, abs(amount.value), *drawn)
    found = []
    # Only a printed value can be copied with its own way of writing thousands.
    for value in amount.values[:1] if slack else amount.values:
        size = abs(value)
        half = 0.5 * 10.0**-amount.places if value == amount.value else 0
        if size >= 1000 and size % 100 == 0:
            half = max(half, min(0.02 * size, 500 if size % 1000 == 0 else 50))
        for factor in factors:
            low, high = _reach(amount, size * factor, half * factor, slack)
            found += [(low, high), (-high, -low)]  # A deficit of 3 is drawn at -3.
    return found


def _likely(factors: set[float], size: float, low: float, high: float) -> set[float]:
    """In a wrong unit any value is near zero, or "over" it is true of everything."""
    nearest = min(factors, key=lambda factor: abs(math.log(factor * size / high)))
    return {nearest, *(factor for factor in factors if low / 2 <= factor * size <= high)}


def _reach(amount: Amount, size: float, half: float, slack: float) -> Interval:
    if amount.until:
        ends = size, size * amount.until / amount.value
        return min(ends) - slack, max(ends) + slack
    half = slack + size * 1e-9 + (half if amount.bound in ("exact", "rough") else 0)
    if amount.bound == "exact":
        return size - half, size + half
    wide = max(half + slack / 2, _ROUGHLY * size + slack)
    if amount.bound == "rough":
        return size - wide, size + wide
    if amount.bound == "above":
        return size - half, size + wide + 0.1 * size if amount.is_close else _FAR
    return size - wide - 0.1 * size if amount.is_close else 0, size + half
