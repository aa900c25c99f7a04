"""Dates, in the ways that they are usually written."""

import re
from dataclasses import dataclass
from functools import cache

from veridical.reasoning.languages.names import months
from veridical.reasoning.languages.words import WITH_DECIMAL_COMMA
from veridical.reasoning.text.asides import Span

_DAY, _YEAR = r"(?P<d>\d{1,2})(?a:st|nd|rd|th|er|[.º°])?", r"(?P<y>\d{4}|\d\d(?![\d:]))"
_FORMS = (
    r"(?P<y>\d{4})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)",
    r"(?P<y>\d{4}) ?年 ?(?P<m>\d\d?) ?月 ?(?P<d>\d\d?) ?[日号號]?",
    rf"(?P<d>\d\d?)(?P<s>[-/.])(?P<m>\d\d?)(?P=s){_YEAR}",
    rf"{_DAY}(?: of| de)?[-/ ]?MONTH,?(?: del?)?[-/ ]?{_YEAR}",
    rf"\bMONTH ?{_DAY},? ?(?P<y>\d{{4}})",
)


@cache
def _forms() -> list[re.Pattern[str]]:
    names = "|".join(sorted(months(*WITH_DECIMAL_COMMA, "en"), key=lambda n: (-len(n), n)))
    month = rf"(?P<m>{names})\.?"
    return [re.compile(rf"(?<![\d.]){f.replace('MONTH', month)}", re.IGNORECASE) for f in _FORMS]


@dataclass(frozen=True)
class Date:
    days: frozenset[int]
    """Each day that it may mean, as YYMMDD: 03/04/21 is in March or in April."""
    span: Span


def dates_in(text: str) -> list[Date]:
    found: dict[int, Date] = {}
    named = months(*WITH_DECIMAL_COMMA, "en")
    for form in _forms():
        for match in form.finditer(text):
            day, year = int(match["d"]), int(match["y"]) % 100
            month = int(match["m"]) if match["m"].isdigit() else named.get(match["m"].lower(), 0)
            ways = [(year, month, day)]
            if match["m"].isdigit():
                ways += [(year, day, month), *([(day, month, year)] * (len(match["y"]) == 2))]
            days = {y * 10_000 + m * 100 + d for y, m, d in ways if 1 <= m <= 12 and 1 <= d <= 31}
            if days:
                found.setdefault(match.start(), Date(frozenset(days), match.span()))
    return [found[start] for start in sorted(found)]
