"""Whether two spellings are one value: 1.234,50 € and 1234.5, or 5 March 2018 and 2018-03-05."""

import re
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache
from unicodedata import normalize

from babel.dates import get_month_names

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "pl")
_YEARS = range(1900, 2036)
_IN_DIGITS = re.compile(r"\d{1,4}([-./])\d\d?\1\d{1,4}|\d{4}年\d\d?月\d\d?日")
_BETWEEN = ("de", "of", "st", "nd", "rd", "th", "er", "年", "月", "日")
_NUMBER = re.compile(r"(-?)(?:[^\d\s-]{0,3} ?)(-?)(\d[\d.,' ]{0,30}?) ?[^\d\s.,]{0,3}")
_TICKS = {"true": True, "yes": True, "x": True, "1": True, "false": False, "no": False, "0": False}
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[.,' ]\d{3})+|\d+")


def is_same(one: object, other: object) -> bool:
    """True if any reading of one is a reading of the other."""
    if isinstance(one, bool) or isinstance(other, bool):
        return _TICKS.get(_letters(one)) == _TICKS.get(_letters(other))
    if days := dates(one):
        return bool(days & dates(other))
    is_number = isinstance(one, int | float) or isinstance(other, int | float)
    if is_number or (numbers(one) and numbers(other) and _are_amounts(one, other)):
        return bool(numbers(one) & numbers(other))
    return _letters(one) == _letters(other)


def dates(value: object) -> set[date]:
    """Two, where the day and the month could be either way round."""
    text = str(value).strip().casefold()
    parts = [part for part in re.findall(r"\d{1,9}|[^\W\d]+", text) if part not in _BETWEEN]
    figures = [part for part in parts if part.isdecimal()]
    months = [_months()[part] for part in parts if part in _months()]
    if len(parts) == 3 and len(figures) == 2 and months:
        day, year = figures if len(figures[0]) < 4 else figures[::-1]
        orders = [(year, months[0], day)]
    elif _IN_DIGITS.fullmatch(text):
        a, b, c = figures
        orders = [(a, b, c)] if len(a) == 4 else [(c, b, a), (c, a, b)]
    else:
        return set()
    found = set()
    for year, month, day in orders:
        century = (2000 if 2000 + int(year) in _YEARS else 1900) if len(year) == 2 else 0
        with suppress(ValueError):
            found.add(date(century + int(year), int(month), int(day)))
    return {day for day in found if day.year in _YEARS}


def numbers(value: object) -> set[Decimal]:
    """Two for 1.234. A currency or a short unit may stand beside it."""
    if isinstance(value, int | float):
        return {Decimal(str(value))}
    match = _NUMBER.fullmatch(normalize("NFKC", str(value)).replace("−", "-").strip())
    if not match:
        return set()
    sign, digits = match[1] or match[2], match[3]
    splits = [(digits, "0"), *re.findall(r"^(.+)[.,](\d+)$", digits)]
    return {
        Decimal(f"{sign}{''.join(filter(str.isdecimal, whole))}.{decimals}")
        for whole, decimals in splits
        if _GROUPED.fullmatch(whole)
    }


def _are_amounts(one: object, other: object) -> bool:
    """A-17 and B-17 are codes, and so are 017 and 17."""
    units = {re.sub(r"[\W\d]", "", str(value)).casefold() for value in (one, other)} - {""}
    return len(units) < 2 and bool(re.search(r"\d[.,]\d|[$€£¥%]", f"{one} {other}"))


def _letters(value: object) -> str:
    return re.sub(r"[\W_]", "", normalize("NFKC", "" if value is None else str(value)).casefold())


@cache
def _months() -> dict[str, str]:
    return {
        name.casefold().rstrip("."): str(number)
        for language in _LANGUAGES
        for names in (get_month_names(w, locale=language) for w in ("wide", "abbreviated"))
        for number, name in names.items()
    }
