"""Reads a value of an answer's JSON as a number, a yes or no, or text. None is unknown."""

import re
from collections.abc import Collection, Iterator
from decimal import Context, Decimal
from fractions import Fraction

from veridical.reasoning.rules.tree import plain
from veridical.reasoning.text.numbers import MAX_DIGITS, readings

_UNIT = r"(?:[A-Z]{0,2}[$€£¥₹₩]|[A-Z]{3}|RM|Rs\.?|kr)"
_AMOUNT = re.compile(
    rf"(\()?([-−+])? ?{_UNIT}? ?([-−])?(\.?\d(?:[\d.,' ]*\d)?) ?(?:{_UNIT}|%)?(-)?(?(1)\))"
)
# "1.200" and "1,200": the mark may be the decimal one, or part the thousands.
_TWO_FACED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")


def number_of(value: object, points: frozenset[str] = frozenset()) -> Fraction | None:
    """Text may be an amount, such as "$1,234.50" or "(3.00)". `points` is from `points_in`."""
    if isinstance(value, Decimal):
        if abs(value.adjusted()) > MAX_DIGITS or len(value.as_tuple().digits) > MAX_DIGITS:
            return None
        # 0.30000000000000004 is how a float spells 0.3.
        short = Context(prec=12).plus(value)
        is_noisy = abs(value) < 10**11 and Context(prec=15).plus(value) == short
        return Fraction(short if is_noisy else value)
    if not (amount := _amount(value)):
        return None
    digits = amount[4]
    sign = -1 if {amount[1], amount[2], amount[3], amount[5]} & {"(", "-", "−"} else 1
    if mark := _TWO_FACED.fullmatch(digits):
        if len(points) > 1 or (not points and mark[1] == "."):
            return None
        return sign * Fraction(digits.replace(mark[1], "." if mark[1] in points else ""))
    return next((sign * Fraction(reading) for reading in readings(digits)), None)


def points_in(document: object) -> frozenset[str]:
    """The decimal marks of those of its amounts that leave no doubt."""
    amounts = (amount[4] for _, value in leaves(document) if (amount := _amount(value)))
    found = set()
    for digits in amounts:
        marks = [each for each in digits if each in ".,"]
        if marks and readings(digits) and not _TWO_FACED.fullmatch(digits):
            is_grouping = marks.count(marks[-1]) > 1
            found.add(".,".replace(marks[-1], "") if is_grouping else marks[-1])
    return frozenset(found)


def _amount(value: object) -> re.Match[str] | None:
    if not isinstance(value, str) or len(value) > MAX_DIGITS:
        return None
    return _AMOUNT.fullmatch(" ".join(value.split()))


def key_in(keys: Collection[str], key: str | int) -> str | None:
    """A key may be spelt in another style, as `unitPrice` for `unit_price`, if only one is."""
    if isinstance(key, int):
        return None
    alike = [key] if key in keys else [name for name in keys if _bare(name) == _bare(key)]
    return alike[0] if len(alike) == 1 else None


def _bare(key: str) -> str:
    return "".join(key.casefold().replace("_", " ").replace("-", " ").split())


def truth_of(value: object) -> bool | None:
    if isinstance(value, str):
        return {"yes": True, "true": True, "no": False, "false": False}.get(plain(value))
    return value if isinstance(value, bool) else None


def text_of(value: object) -> str | None:
    return plain(str(value)) if isinstance(value, str | Decimal) else None


def leaves(document: object) -> Iterator[tuple[str, object]]:
    waiting = [("", document)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += [(key, each) for each in value]
        else:
            yield key, value
