"""Statements: small typed formulas about an image, each tied to the words that made it."""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Generic, TypeAlias, TypeVar

from veridical.reasoning.text.asides import Span

_F = TypeVar("_F", covariant=True)


@dataclass(frozen=True)
class Category:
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
class Trait:
    """A colour, a side of the image, or with `other` a place or a size beside another thing."""

    name: str
    other: Category | None = None
    holds: bool = True


@dataclass(frozen=True)
class More:
    more: Category
    fewer: Category


@dataclass(frozen=True)
class Count:
    """There are from `low` to `high` of a kind. With the defaults: there is one."""

    kind: Category
    low: int = 1
    high: int | None = None
    qualifier: str = ""
    """Words that pick out some of the kind ("old", "on the sofa"), which we can't check."""
    trait: Trait | None = None
    """What picks them out that we can check."""


@dataclass(frozen=True)
class Text:
    """These words are written in the image."""

    words: str


@dataclass(frozen=True)
class Printed:
    """This number is written in the image."""

    value: Decimal


Expression: TypeAlias = Fraction | tuple[str, "Expression", "Expression"]
"""A number, or one of + - * / and its two sides."""


@dataclass(frozen=True)
class Equation:
    """The term comes to one of `values`, give or take `slack`."""

    term: Expression
    values: tuple[Fraction, ...]
    slack: Fraction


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


Atom: TypeAlias = Count | More | Text | Printed | Equation | Unread
Formula: TypeAlias = Atom | Not | AllOf | AnyOf


@dataclass(frozen=True)
class Statement(Generic[_F]):
    formula: _F
    span: Span
    main: bool = False
    """True for the one that answers the question."""


def atoms(formula: Formula) -> list[Atom]:
    match formula:
        case Not(part):
            return atoms(part)
        case AllOf(parts) | AnyOf(parts):
            return [atom for part in parts for atom in atoms(part)]
        case _:
            return [formula]
