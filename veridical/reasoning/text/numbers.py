"""The one reader of numerals. "1,250" is 1250 in London and 1.25 in Paris, so it gives both."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise

from text_to_num import text2num

from veridical.reasoning.languages.scripts import LETTER, is_unspaced
from veridical.reasoning.languages.words import (
    FILES,
    SCALES,
    WITH_DECIMAL_COMMA,
    WORD,
    has,
    listed,
    words_in,
)
from veridical.reasoning.text.asides import Span

NUMERAL = r"\d{1,3}(?:[ \u00a0\u202f’']\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,]\d+)*|\.\d+"
PLAIN_NUMERAL = r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?"
"""As English has it: for prose and sums, where "2,3" and "2 100" are two numbers each."""
MAX_DIGITS = 30
CENTS = 100
"""A whole number may be an amount in these, which a system prompt or a schema asked for."""

_DIGITS_OR_WORD = re.compile(
    rf"(?<!{LETTER})(?<![\d.])(?P<digits>{PLAIN_NUMERAL}|\.\d+)"
    rf"|{LETTER}+(?:-{LETTER}+)?|[〇零一二两兩三四五六七八九十百千]+"
)
_OTHER_WAY = str.maketrans(",.", ".,")
_NO_GAPS = str.maketrans("", "", " \u00a0\u202f’'")
_LONGEST_SPELT, _LONGEST_WORD = 6, 60


@dataclass(frozen=True)
class Number:
    value: Decimal
    span: Span
    is_spelt: bool


def readings(numeral: str) -> tuple[Decimal, ...]:
    """Each value that it may have, the English one first. Empty if it is no number."""
    numeral = numeral.translate(_NO_GAPS)
    found = []
    for group, point in (",.", ".,") if 0 < len(numeral) <= MAX_DIGITS else ():
        grouped = rf"[^\D0]\d{{0,2}}(?:\{group}\d\d)*(?:\{group}\d{{3}})+"
        if re.fullmatch(rf"(?:{grouped}|\d*)(?:\{point}\d+)?", numeral):
            found.append(Decimal(numeral.replace(group, "").replace(point, ".")))
    return tuple(dict.fromkeys(found))


def in_english_digits(text: str, language: str) -> str:
    """With a decimal point for a decimal comma, and so on. All else keeps its place."""
    if language not in WITH_DECIMAL_COMMA:
        return text
    # "12.50" can't be meant in thousands, so it was copied as it is printed.
    return re.sub(
        r"(?<![\d.])\d++(?:(?:\.\d{3})*+,\d+|(?:\.\d{3})++(?!\d))",
        lambda m: m[0].translate(_OTHER_WAY),
        text,
    )


def numbers_in(text: str, offset: int = 0, language: str = "en") -> Iterator[Number]:
    """Of prose, in digits or in words. Outside English, the word for one is mostly an article."""
    for match in _DIGITS_OR_WORD.finditer(in_english_digits(text, language)):
        span = offset + match.start(), offset + match.end()
        if match["digits"]:
            yield from (Number(value, span, False) for value in readings(match[0])[:1])
        elif (value := _cardinal(match[0].lower(), language)) is not None:
            yield from [Number(Decimal(value), span, True)] * (value != 1 or language == "en")


def is_multiplied(text: str) -> bool:
    """ "2k", "2 dozen"."""
    scales = (
        word.lstrip("0123456789")
        for before, word in pairwise([" ", *words_in(text)])
        if word[0].isdigit() or before[-1].isdigit()
    )
    return has(text, "multipliers") or not SCALES.keys().isdisjoint(scales)


def count_in(text: str, *languages: str) -> int | None:
    """The one whole number that these words give: "3", "at least three", "a pair", "两"."""
    if any(map(str.isdecimal, text)):
        if is_multiplied(text):
            return None
        values = [number.value for number in numbers_in(text, 0, (*languages, "en")[0])]
        return int(values[0]) if len(values) == 1 and values[0].as_tuple().exponent == 0 else None
    places = [word.span() for word in WORD.finditer(text)][-2 * _LONGEST_SPELT :]
    runs = [(a, b) for at, (a, _) in enumerate(places) for _, b in places[at:][:_LONGEST_SPELT]]
    for language in (*languages, *(("zh", "ja") if is_unspaced(text) else ("en",))):
        own, found = FILES.get(language, {}).get("numbers", {}), dict[Span, int]()
        for start, end in sorted(runs, key=lambda run: run[0] - run[1]):
            said = text[start:end].lower()
            value = own.get(said, own.get(said.replace(" ", "_"), _cardinal(said, language)))
            if value is not None and not any(a < end and start < b for a, b in found):
                found[start, end] = value
        if found:  # The "une" of "une douzaine" is an article.
            *before, last = (found[run] for run in sorted(found))
            return int(last) if before in ([], [1]) and (not before or last > 1) else None
    return None


def ordinal_in(text: str, language: str) -> int | None:
    """The 2 of "second", or of "number two"."""
    text, ordinals = text.lower(), FILES.get(language, {}).get("ordinals", {})
    named = (place for word, place in ordinals.items() if listed(word)[0] in text)
    return next(named, None) or count_in(text, language)


def _cardinal(said: str, language: str) -> int | None:
    return _spelt(said, language) if len(said) <= _LONGEST_WORD else None


@lru_cache(4096)
def _spelt(said: str, language: str) -> int | None:
    if is_unspaced(said):
        return _in_han(said)
    try:
        return int(text2num(said, language if language in WITH_DECIMAL_COMMA else "en"))
    except ValueError:
        return None


def _in_han(said: str) -> int | None:
    """二十三 is 23. 两三 is "two or three", and in 二千五 the last digit may be 5 or 500."""
    total, digit, unit = 0, None, 0
    for value in map(FILES["zh"]["numbers"].get, said):
        if value is None or (digit and value < 10) or (unit and value >= unit):
            return None
        if value >= 10:
            total, digit, unit = total + (digit or 1) * value, None, value
        else:
            digit, unit = value, min(unit, 10) if value == 0 else unit
    return None if digit and unit > 10 else total + (digit or 0)


def values_in(text: str) -> set[Decimal]:
    """Every way to read its digits, also where OCR put a space among them."""
    continental = text.translate(_OTHER_WAY)
    joined = re.sub(r"(?<=\d) (?=\d{3}\b)|(?<=\d[.,]) ", "", text)
    return {
        value
        for reading in (text, joined, *([continental] if re.search(r"\d,\d", text) else []))
        for numeral in re.findall(PLAIN_NUMERAL, reading)
        for value in readings(numeral)[:1]
    }
