"""What was found of shapes and numerals. Plain data."""

from decimal import Decimal

from pydantic import BaseModel

FORMS = (
    *("circle", "ellipse", "triangle", "square", "rectangle"),
    *("diamond", "pentagon", "hexagon", "star"),
)


class _Symbol(BaseModel, frozen=True):
    box: tuple[int, int, int, int]
    colours: frozenset[str] = frozenset()
    """Each name that its colour may go by. Empty if it wasn't measured."""
    sure: bool = True
    """False if it may be something else, as a ring may be a zero."""


class Shape(_Symbol, frozen=True):
    forms: frozenset[str]
    """Each of `FORMS` that it may be."""


class Numeral(_Symbol, frozen=True):
    value: Decimal


class Symbols(BaseModel, frozen=True):
    shapes: tuple[Shape, ...] = ()
    numerals: tuple[Numeral, ...] = ()
    has_all_shapes: bool = False
    """True when every mark in the picture is accounted for, so that there is no other shape."""
    has_all_numerals: bool = False
