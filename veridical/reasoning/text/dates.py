"""Dates, in the ways that they are usually written."""

import re
from dataclasses import dataclass

from veridical.reasoning.languages.words import MONTHS
from veridical.reasoning.text.asides import Span

_MONTH = "(?a:" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + r"|sept)\.?"
_DAY, _YEAR = r"\d{1,2}(?a:st|nd|rd|th)?", r"\d{4}|\d\d(?![\d:])"
_FORMS = [
    re.compile(rf"(?<![\d.]){form}", re.IGNORECASE)
    for form in (
        r"(?P<y>\d{4})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)",
        rf"(?P<d>\d\d?)(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<y>{_YEAR})",
        rf"(?P<d>{_DAY})(?: of)?[-/ ]?(?P<m>{_MONTH}),?[-/ ]?(?P<y>{_YEAR})",
        rf"\b(?P<m>{_MONTH}) ?(?P<d>{_DAY}),? ?(?P<y>\d{{4}})",
    )
]
_NUMBERS = {name[:3]: at for at, name in enumerate(MONTHS, 1)}


@dataclass(frozen=True)
class Date:
    days: frozenset[int]
    """Each day that it may mean, as YYMMDD: 03/04/21 is in March or in April."""
    span: Span


def dates_in(text: str) -> list[Date]:
    found: dict[int, Date] = {}
    for form in _FORMS:
        for match in form.finditer(text):
            day, year = int(match["d"].rstrip("stndrhSTNDRH")), int(match["y"]) % 100
            month = int(match["m"]) if match["m"].isdigit() else _NUMBERS[match["m"][:3].lower()]
            ways = [(year, month, day)]
            if match["m"].isdigit():
                ways += [(year, day, month), *([(day, month, year)] * (len(match["y"]) == 2))]
            days = {y * 10_000 + m * 100 + d for y, m, d in ways if 1 <= m <= 12 and 1 <= d <= 31}
            if days:
                found.setdefault(match.start(), Date(frozenset(days), match.span()))
    return [found[start] for start in sorted(found)]
