"""A document, and what is true of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from veridical.benchmarks.grading.fields import Leaf

Kind = Literal["invoice", "receipt", "form", "table", "prose"]


@dataclass(frozen=True)
class Value:
    printed: str
    plain: Leaf
    """As a program wants it: a number, an ISO date, an IBAN with no spaces."""
    sort: Literal["text", "party", "code", "date", "money", "number", "tick", "choice"] = "text"
    is_printed: bool = True
    """False if it only follows from the page, as the sum of two taxes does."""
    options: tuple[str, ...] = ()
    """For a choice: the boxes that aren't ticked."""


@dataclass(frozen=True)
class Document:
    kind: Kind
    locale: str
    pdf: bytes
    pages: int
    fields: Mapping[str, Value] = field(default_factory=dict)
    """By the names of `[keys]` in `words/common.toml`, or by "=" and a user's own key."""
    absent: Mapping[str, Value] = field(default_factory=dict)
    """Fields that the page lacks or leaves empty, each with what a model might make up."""
    rows: Sequence[Mapping[str, Value | None]] = ()
    """None is an empty cell."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What is printed over each column, and beside a form's fields."""
    paragraphs: Sequence[str] = ()
    """The prose. A heading starts with "# "."""
    nearby: Sequence[Value] = ()
    """Amounts that are printed beside the fields, and are none of them."""
    has_wrong_sum: bool = False
