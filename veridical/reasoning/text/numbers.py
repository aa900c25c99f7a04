"""The one reader of numerals. "1,250" is 1250 in London and 1.25 in Paris, so it gives both."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from veridical.reasoning.languages.words import NUMBER_WORDS
from veridical.reasoning.text.asides import Span

NUMERAL = r"\d{1,3}(?:[ ’']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|\.\d+"
PLAIN_NUMERAL = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"
"""As English has it: for prose and sums, where "2,3" and "2 100" are two numbers each."""
MAX_DIGITS = 30
CENTS = 100
"""A whole number may be an amount in these, which a system prompt or a schema asked for."""

_NUMBER = re.compile(
    rf"(?<![\w.])(?:{PLAIN_NUMERAL}|\.\d+)|\b(?ai:{'|'.join(sorted(NUMBER_WORDS, reverse=True))})\b"
)


@dataclass(frozen=True)
class Number:
    value: Decimal
    span: Span
    is_spelt: bool


def readings(numeral: str) -> tuple[Decimal, ...]:
    """Each value that it may have, the English one first. Empty if it is no number."""
    numeral = re.sub("[ ’']", "", numeral)
    found = []
    for group, point in (",.", ".,") if 0 < len(numeral) <= MAX_DIGITS else ():
        grouped = rf"[^\D0]\d{{0,2}}(?:\{group}\d\d)*(?:\{group}\d{{3}})+"
        if re.fullmatch(rf"(?:{grouped}|\d*)(?:\{point}\d+)?", numeral):
            found.append(Decimal(numeral.replace(group, "").replace(point, ".")))
    return tuple(dict.fromkeys(found))


def numbers_in(text: str, offset: int = 0) -> Iterator[Number]:
    """Of prose, in digits or in words."""
    for match in _NUMBER.finditer(text):
        span = offset + match.start(), offset + match.end()
        if (word := match[0].lower()) in NUMBER_WORDS:
            yield Number(Decimal(NUMBER_WORDS[word]), span, is_spelt=True)
        elif values := readings(word):
            yield Number(values[0], span, is_spelt=False)


def values_in(text: str) -> set[Decimal]:
    """Every way to read its digits, also where OCR put a space among them."""
    continental = text.translate(str.maketrans(",.", ".,"))
    joined = re.sub(r"(?<=\d) (?=\d{3}\b)|(?<=\d[.,]) ", "", text)
    return {
        value
        for reading in (text, joined, *([continental] if re.search(r"\d,\d", text) else []))
        for numeral in re.findall(PLAIN_NUMERAL, reading)
        for value in readings(numeral)[:1]
    }
