"""Claims: small typed formulas about an image, each tied to the words that made it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, TypeAlias

Span = tuple[int, int]
"""Start and end in the answer, in code points."""

Status = Literal["supported", "contradicted", "unknown"]


@dataclass(frozen=True)
class Kind:
    """What a noun means, in a detector's labels."""

    name: str
    includes: tuple[str, ...] = ()
    """Labels that are all of this kind: every cat is an animal."""
    within: tuple[str, ...] | None = None
    """Labels that between them hold all of this kind: every woman is a person. None: open."""

    @property
    def labels(self) -> frozenset[str]:
        return frozenset((*self.includes, *(self.within or ())))


@dataclass(frozen=True)
class Count:
    """There are from `low` to `high` of a kind. With the defaults: there is one."""

    kind: Kind
    low: int = 1
    high: int | None = None
    qualifier: str = ""
    """Words that pick out some of the kind ("red", "on the sofa"), which we can't check."""


@dataclass(frozen=True)
class Text:
    """These words are written in the image."""

    words: str


@dataclass(frozen=True)
class Number:
    """This number is written in the image."""

    value: Decimal
    label: str = ""
    """What it is said to be printed beside, such as "total"."""


@dataclass(frozen=True)
class Unread:
    """An answer that we can't put into a formula. It is always unknown."""


@dataclass(frozen=True)
class Not:
    part: "Formula"


@dataclass(frozen=True)
class AllOf:
    parts: tuple["Formula", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Formula", ...]


Formula: TypeAlias = Count | Text | Number | Unread | Not | AllOf | AnyOf


@dataclass(frozen=True)
class Claim:
    formula: Formula
    span: Span
    main: bool = False
    """True for the claim that answers the question. The others are side claims."""


def atoms(formula: Formula) -> list[Count | Text | Number | Unread]:
    match formula:
        case Not(part):
            return atoms(part)
        case AllOf(parts) | AnyOf(parts):
            return [atom for part in parts for atom in atoms(part)]
        case _:
            return [formula]
