"""Numbers with their units and their roughness."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from veridical.reasoning.languages.scripts import LETTER
from veridical.reasoning.languages.words import (
    ENGLISH,
    SCALES,
    any_of,
    ends,
    found_in,
    has,
    listed,
    pattern,
    starts,
    words,
    words_in,
)
from veridical.reasoning.text.asides import Span, overlap
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.numbers import NUMERAL, readings

_AMOUNT = re.compile(
    rf"(?<!{LETTER})(?<![\d.])(?P<sign>[-−–](?=\S))?"
    rf"(?P<money>R?[$€£¥￥₹] ?|{pattern('currencies')}\.? ?)?"
    rf"(?P<numeral>{NUMERAL})(?P<joined>(?:(?!_){LETTER})*)"
    rf"(?=(?: ?(?P<scale>{any_of(frozenset(SCALES))}))?)",
    re.IGNORECASE,
)
CURRENCY_SIGNS = frozenset("$€£¥￥₹")
_SIGNS = {word: sign for sign, names in ENGLISH["signs"].items() for word in listed(names)}
_MAX_LENGTH = 20
_SPLIT = re.compile(
    rf"(?<![\d.,])(\d{{1,9}}) ?(?:[$€£]|{pattern('currencies')}) ?(\d\d?)(?![\d%]|[.,]\d)",
    re.IGNORECASE,
)
_CODES = re.compile(
    r"\d[\d.,]*%?(?:[-–/:]\$?\d[\d.,]*)+%?|\d+\+|\d+-[a-z]+|[a-z]+-\d+|\d+ ?h(?:rs?|ours?)? ?\d+"
    rf"|{pattern('months')} \d\d?\b|\b\d+ (?:in|out of) \d\d?\b|\baged? \d+ (?:to|and) \d+",
    re.IGNORECASE,
)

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
        if not joined and match["scale"]:
            scale, end = SCALES.get(match["scale"].lower(), 1), match.end("scale")
        is_percent = starts(text[end : end + 12], "percent") or text[end : end + 1] in ("%", "％")
        amount = Amount(
            values=tuple(float(-value if match["sign"] else value) for value in values),
            digits=match["numeral"],
            span=(match.start(), end + (text[end : end + 1] == "%")),
            places=-int(values[0].as_tuple().exponent),
            scale=scale,
            is_percent=is_percent,
            is_money=bool(match["money"]),
        )
        yield _bounded(amount, text[max(0, match.start() - 40) : match.start()])


def _bounded(amount: Amount, before: str) -> Amount:
    if ends(before, "nearing"):
        return replace(amount, bound="below", is_close=True)
    bounds: tuple[Bound, ...] = ("above", "below", "rough")
    for bound in bounds:
        if ends(before, bound):
            return replace(amount, bound=bound, is_close=has(before[-24:], "slightly"))
    return amount


def stated_amounts(text: str, labels: Iterable[Span] = ()) -> list[Amount]:
    """The numbers that are values: no years, dates, ages, counts of bars or parts of labels."""
    skipped = [*labels, *(date.span for date in dates_in(text))]
    skipped += [match.span() for match in _CODES.finditer(text)]
    return [
        amount
        for amount in amounts_in(text)
        if not (amount.is_year or overlap(amount.span, skipped))
        and not ends(text[: amount.span[0]], "names_a_number")
        and not (amount.is_bare and starts(text[amount.span[1] :][:24], "counted"))
    ]


def with_cents_joined(text: str) -> str:
    """ "19 euros 50" as "19.50". All else keeps its place."""
    return _SPLIT.sub(lambda match: f"{match[1]}.{match[2]}".ljust(len(match[0])), text)


def currencies_in(text: str) -> set[str]:
    """Each by its sign, if it has one."""
    named = {_SIGNS.get(word, word) for word in found_in(text, "currencies")}
    return named | {_SIGNS.get(sign, sign) for sign in CURRENCY_SIGNS if sign in text}


def lone_amount(text: str) -> Amount | None:
    """The number, if the text is no more than one with its unit."""
    amounts = list(amounts_in(text))
    if len(amounts) != 1 or sum(map(str.isdigit, text)) > len(amounts[0].digits):
        return None
    start, end = amounts[0].span
    is_led = bool(words_in(text[:start])) and amounts[0].bound == "exact"
    return None if is_led or len(words_in(text[end:])) > 1 else amounts[0]
