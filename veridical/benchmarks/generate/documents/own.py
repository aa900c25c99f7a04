"""A user's true JSON as a `Document`, so that it too can be asked for in many shapes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from veridical.benchmarks.generate.documents.locales import Locale, words
from veridical.benchmarks.generate.documents.truth import Document, Kind, Value
from veridical.benchmarks.grading.fields import Leaf
from veridical.benchmarks.grading.values import dates, numbers

# A key is given in other words or languages only on a bill, and only if it is one of these.
_AMOUNTS = ("subtotal", "net", "tax", "total")
_NAMES: dict[Kind, tuple[str, ...]] = {
    "invoice": ("number", "date", "due", "iban", "bic", "seller", "buyer", *_AMOUNTS),
    "receipt": ("shop", "shop_address", "day", "time", *_AMOUNTS),
}
_COLUMNS = ("description", "quantity", "price", "amount")
_AMOUNT = re.compile(r"(?:[$€£]|[A-Z]{2,3} )?\d+[.,]\d\d")


def kind_of(truth: Mapping[str, Any]) -> Kind:
    names = {_name(key, _NAMES["invoice"]) for key in truth}
    return "form" if "total" not in names else "invoice" if "number" in names else "receipt"


def from_truth(truth: Mapping[str, Any], lines: Sequence[str], writer: Locale) -> Document:
    """Nested keys are joined, and only the first table is kept. `writer` spells the numbers."""
    kind = kind_of(truth)
    tables = (child for child in truth.values() if isinstance(child, list) and child)
    table = next((rows for rows in tables if all(isinstance(row, dict) for row in rows)), [])
    cells = [_values(row, _COLUMNS if kind in _NAMES else (), writer) for row in table]
    columns = dict.fromkeys(name for row in cells for name in row)
    rows = [{name: row.get(name) for name in columns} for row in cells if row]
    fields = _values(truth, _NAMES.get(kind, ()), writer)
    amounts = [_value(line, "total", writer) for line in lines if _AMOUNT.fullmatch(line)]
    total = fields["total"].plain if "total" in fields else None
    places = [at for at, amount in enumerate(amounts) if amount.plain == total]
    nearby = [amount for at in places for amount in amounts[max(at - 2, 0) : at + 3]]
    return Document(kind, writer.name, b"", 0, fields, rows=rows, nearby=nearby)


def _values(data: Mapping[str, Any], known: tuple[str, ...], writer: Locale) -> dict[str, Value]:
    values: dict[str, Value] = {}
    for key, leaf in _flat(data):
        name = _name(key, known)
        name = name if name and name not in values else f"={key}"
        values[name] = _value(leaf, name, writer)
    return values


def _flat(data: Mapping[str, Any], above: str = "") -> Iterator[tuple[str, Leaf]]:
    for key, child in data.items():
        if isinstance(child, dict):
            yield from _flat(child, f"{above}{key} ")
        elif not isinstance(child, list) and child not in (None, ""):
            yield above + key, child


def _name(key: str, known: tuple[str, ...]) -> str:
    return next((name for name in known if key in words("common")["keys"][name].split("|")), "")


def _value(leaf: Leaf, name: str, writer: Locale) -> Value:
    if isinstance(leaf, bool):
        return Value("", leaf, "tick")
    is_money = name in (*_AMOUNTS, "price", "amount")
    if isinstance(leaf, int | float):
        number = Decimal(str(leaf))
        if is_money and round(leaf, 2) == leaf:
            return writer.money(number)
        return writer.number(number, ".######") if name[0] != "=" else Value(str(leaf), leaf)
    text = str(leaf)
    if len(days := dates(text)) == 1:
        day = days.pop()
        return writer.date(day) if text == str(day) else Value(text, str(day), "date")
    if is_money and _AMOUNT.fullmatch(text):
        return Value(text, float(numbers(text).pop()), "money")
    return Value(text, text.replace(" ", "") if name == "iban" else text)
