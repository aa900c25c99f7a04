"""The days that a value of an answer may mean."""

import re
from contextlib import suppress
from datetime import date

from veridical.reasoning.text.dates import dates_in

_MAX_CHARACTERS = 80
_TIME = re.compile(r"(?i)[\s,.T]*(?:\d\d?:\d\d[\d:.,]* ?(?:[ap]m|Z|UTC|[-+]\d\d:?\d\d)?)?")
_SURELY_THIS_CENTURY = 40
"""A later year of two digits may be one of birth."""


def days_of(text: str | None) -> list[date]:
    """In order. Empty unless the text is one date, perhaps with a time."""
    text = (text or "").strip()
    found = dates_in(text) if len(text) <= _MAX_CHARACTERS else []
    if not (found and found[0].span[0] == 0 and _TIME.fullmatch(text, found[0].span[1])):
        return []
    written = text[: found[0].span[1]]
    ways = [(day // 10_000, day // 100 % 100, day % 100) for day in found[0].days]
    if year := re.search(r"\d{4}", written):
        if year.start() == 0:  # Nobody puts the day between the year and the month.
            ways = [way for way in ways if way[1] == int(re.findall(r"\d+", written)[1])]
        ways = [(int(year[0]), month, day) for _, month, day in ways]
    else:
        older = [(1900 + y, month, day) for y, month, day in ways if y > _SURELY_THIS_CENTURY]
        ways = [(2000 + y, month, day) for y, month, day in ways] + older
    days = set()
    for way in ways:
        with suppress(ValueError):
            days.add(date(*way))
    return sorted(days)
