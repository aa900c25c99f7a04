"""Dates, in the ways that they are usually written."""

import re
from dataclasses import dataclass, field
from functools import cache

from veridical.reasoning.languages.names import months
from veridical.reasoning.languages.words import WITH_DECIMAL_COMMA
from veridical.reasoning.text.asides import Span

_DAY, _YEAR = r"(?P<d>\d{1,2})(?a:st|nd|rd|th|er|[.º°])?", r"(?P<y>\d{4}|\d\d(?![\d:]))"
_FORMS = (
    r"(?P<y>\d{4})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?)",
    r"(?P<y>\d{4}) ?年 ?(?P<m>\d\d?) ?月 ?(?P<d>\d\d?) ?[日号號]?",
    rf"(?P<d>\d\d?)(?P<s>[-/.]) ?(?P<m>\d\d?)(?P=s) ?{_YEAR}",
    rf"{_DAY}(?: of| de)?[-/ ]?MONTH,?(?: del?)?[-/ ]?{_YEAR}",
    rf"\bMONTH ?{_DAY},? ?(?P<y>\d{{4}})",
)

_MAY_HOLD_ONE = re.compile(r"\d\D{1,20}\d\d|\d{4}")


@cache
def _forms() -> list[re.Pattern[str]]:
    names = "|".join(sorted(months(*WITH_DECIMAL_COMMA, "en"), key=lambda n: (-len(n), n)))
    month = rf"(?P<m>{names})\.?"
    return [
        re.compile(rf"(?<!\d)(?<!\d\.){f.replace('MONTH', month)}", re.IGNORECASE) for f in _FORMS
    ]


Day = tuple[int, int, int]
"""Year, month, day. The year may have only its last two digits."""


@dataclass(frozen=True)
class Date:
    ways: dict[str, Day] = field(compare=False)
    """Each day that it may mean, by the order of its parts: 03/04/21 is "dmy", "mdy" or "ymd"."""
    span: Span

    @property
    def days(self) -> frozenset[int]:
        """The same, each as YYMMDD."""
        return frozenset(y % 100 * 10_000 + m * 100 + d for y, m, d in self.ways.values())


def is_same_day(a: Day, b: Day) -> bool:
    has_centuries = min(a[0], b[0]) >= 100
    return a[1:] == b[1:] and (a[0] == b[0] if has_centuries else a[0] % 100 == b[0] % 100)


def dates_in(text: str) -> list[Date]:
    found: dict[int, Date] = {}
    named = months(*WITH_DECIMAL_COMMA, "en")
    for form in _forms() if _MAY_HOLD_ONE.search(text) else ():
        for match in form.finditer(text):
            day, year = int(match["d"]), int(match["y"])
            month = int(match["m"]) if match["m"].isdigit() else named.get(match["m"].lower(), 0)
            order = "".join(sorted("ymd", key=match.start))
            ways = {order: (year, month, day)}
            if order == "dmy" and match["m"].isdigit():
                ways["mdy"] = year, day, month
                ways |= {"ymd": (day, month, year)} if len(match["y"]) == 2 else {}
            if ways := {o: w for o, w in ways.items() if 1 <= w[1] <= 12 and 1 <= w[2] <= 31}:
                found.setdefault(match.start(), Date(ways, match.span()))
    return [found[start] for start in sorted(found)]
