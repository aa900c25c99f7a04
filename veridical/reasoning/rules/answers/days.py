"""The days that a value of an answer may mean."""

import re
from contextlib import suppress
from datetime import date

from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.text.fields import Field

_MAX_CHARACTERS = 80
_DAY_FIRST = re.compile(r"\d\d?\. ?\d\d?\. ?\d{4}")
_SURELY_THIS_CENTURY = 40
"""A later year of two digits may be one of birth."""


def days_of(text: str | None) -> list[date]:
    """In order. Empty unless the text is one date, perhaps with a time."""
    text, days = (text or "").strip().removesuffix("."), set()
    found = FieldValue(Field("", text, (0, 0)), {}).date if len(text) <= _MAX_CHARACTERS else None
    for order, (year, month, day) in found.ways.items() if found else ():
        centuries = (0,) if year > 99 else (2000, 1900) if year > _SURELY_THIS_CENTURY else (2000,)
        for century in centuries if order == "dmy" or not _DAY_FIRST.match(text) else ():
            with suppress(ValueError):
                days.add(date(century + year, month, day))
    return sorted(days)
