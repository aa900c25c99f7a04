"""A field of an answer as a value to look for: what it is, and what its key and schema say."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

from veridical.reasoning.languages.words import has, words, words_in
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.layout.spots import Kind
from veridical.reasoning.text.amounts import currencies_in, lone_amount
from veridical.reasoning.text.dates import Date, dates_in
from veridical.reasoning.text.fields import Field, key_words
from veridical.reasoning.text.numbers import CENTS, readings
from veridical.reasoning.text.question import Question

Schema = Mapping[str, Any]

YEAR = re.compile(r"1[4-9]\d\d|20\d\d")
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,24})(?:\.\d{1,20})?(?:[eE][-+]?\d\d?)?")
_TIME = re.compile(r"[T ,]*(?:\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)? ?(?:Z|[-+]\d\d:?\d\d|[AaPp][Mm])?")
_WRAPPERS = frozenset(
    {"value", "text", "content", "raw", "extracted", "normalized", "wert", "valor"}
)
_LEAST_CODE = 5
_MOST_REFERENCES = 20


@dataclass(frozen=True, eq=False)
class FieldValue:
    field: Field
    schema: Schema
    other_keys: tuple[str, ...] = ()
    """What else it may stand for."""

    @property
    def text(self) -> str:
        return self.field.text.strip()

    @cached_property
    def letters(self) -> str:
        return folded(self.text)

    @cached_property
    def date(self) -> Date | None:
        dates = dates_in(self.text) if self.field.is_string else []
        is_all = len(dates) == 1 and _TIME.fullmatch(self.text[dates[0].span[1] :])
        return dates[0] if is_all and not words_in(self.text[: dates[0].span[0]]) else None

    @cached_property
    def numbers(self) -> tuple[Decimal, ...]:
        """Each that it may be, without its sign."""
        if re.fullmatch(r"\+\d{9,}", self.text):  # A telephone number.
            return ()
        if not self.field.is_string:
            return (abs(Decimal(self.text)),) if _JSON_NUMBER.fullmatch(self.text) else ()
        amount = (
            None
            if self.date
            else lone_amount(self.text.replace("-", " ", 1) if self.is_negative else self.text)
        )
        if not amount or amount.bound != "exact" or amount.scale != 1:
            return ()
        is_code = self.text.isdecimal() and (len(self.text) >= _LEAST_CODE or self.text[0] == "0")
        is_grouped = " " in amount.digits and not amount.places and self.text == amount.digits
        return () if (is_code and self.text != "0") or is_grouped else readings(amount.digits)

    @property
    def is_negative(self) -> bool:
        return bool(re.match(r"[^\w]{0,2}[-−–]|\([^()]*\d\.\d\d\)$|.*\d-$", self.text))

    @cached_property
    def kind(self) -> Kind:
        if self.date or self.numbers:
            return "date" if self.date else "number"
        parts = self.text.split()
        is_code = all(any(map(str.isdigit, part)) or len(part) <= 4 for part in parts)
        digits = sum(map(str.isdigit, self.text))
        return (
            "code"
            if is_code and digits and (len(parts) == 1 or 2 * digits >= len(self.letters))
            else "text"
        )

    @cached_property
    def is_filled(self) -> bool:
        """It holds words or a number, and doesn't say that there are none."""
        is_blank = not self.letters or " ".join(words_in(self.text)) in words("blanks")
        return self.field.is_value and bool(self.currency or not is_blank)

    @cached_property
    def flag(self) -> bool | None:
        """If it is a yes or a no."""
        said = self.text.lower()
        return said in words("affirming") if said in words("affirming", "denying") else None

    @cached_property
    def currency(self) -> str:
        """If it only names one."""
        is_bare = len(self.text.split()) == 1 and not any(map(str.isdigit, self.text))
        return next(iter(currencies_in(self.text)), "") if is_bare else ""

    @property
    def is_a_year(self) -> bool:
        return bool(YEAR.fullmatch(self.text))

    @property
    def shows_cents(self) -> bool:
        return any(number % 1 for number in self.numbers[:1]) or bool(
            re.search(r"[.,]00(?!\d)", self.text)
        )

    @cached_property
    def in_units(self) -> "FieldValue":
        """If it is in cents."""
        if not (self.numbers and self.text.lstrip("-").isdecimal()):
            return self
        text = f"{Decimal(self.text) / CENTS:.2f}"
        return replace(self, field=replace(self.field, text=text, is_string=False))

    @cached_property
    def key(self) -> str:
        """Its own name. That of {"total": {"value": 3}}, or of a list's member, is its parent's."""
        own = [key for key in (*self.field.parents, self.field.key) if key]
        return own[-2] if own[1:] and own[-1].lower() in _WRAPPERS else own[-1] if own else ""

    @property
    def bare_key(self) -> str:
        """The "total" of "total in cents"."""
        kept = [word for word in self.key.split() if word.lower() not in words("cents") | {"in"}]
        return " ".join(kept) if has(self.key, "cents") else self.key

    @cached_property
    def parent(self) -> str:
        keys = [key for key in (*self.field.parents, self.field.key) if key]
        at = keys.index(self.key) if self.key else 0
        return keys[at - 1] if at else ""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What it goes by in full."""
        is_in_a_row = self.field.table is not None and self.field.column.count("/") < 2
        full = self.key if is_in_a_row else f"{self.parent} {self.key}"
        told = (self.schema.get(name) for name in ("title", "description"))
        names = (
            full,
            *self.other_keys,
            self.bare_key * (self.bare_key != self.key),
            *(key_words(each) for each in told if isinstance(each, str)),
        )
        return tuple(dict.fromkeys(filter(None, map(str.strip, names))))

    @property
    def is_chosen(self) -> bool:
        """From a list that the schema gives."""
        return (
            "enum" in self.schema
            or "const" in self.schema
            or self.schema.get("default") == self.text
        )


def value_of(field: Field, question: Question, tool: str | None) -> FieldValue:
    root = (question.schema if tool is None else question.tools.get(tool)) or {}
    node = _resolved(root, root)
    for step in (field.path or "").split("/")[1:]:
        named = node.get("properties")
        inner = (
            named.get(step.replace("~1", "/").replace("~0", "~"))
            if isinstance(named, Mapping)
            else None
        )
        node = _resolved(inner or node.get("items"), root)
    return FieldValue(field, node if field.path else {})


def _resolved(node: object, root: Schema) -> Schema:
    """With what its reference, or its first choice that isn't null, adds."""
    merged: dict[str, Any] = {}
    for _ in range(_MOST_REFERENCES):
        if not isinstance(node, Mapping):
            break
        merged = {**node, **merged}
        choices = node.get("anyOf") or node.get("oneOf") or node.get("allOf")
        if isinstance(reference := node.get("$ref"), str):
            node = root
            for step in reference.split("/")[1:]:
                node = node.get(step) if isinstance(node, Mapping) else None
        elif isinstance(choices, list):
            node = next(
                (c for c in choices if isinstance(c, Mapping) and c.get("type") != "null"), None
            )
        else:
            break
    return merged
