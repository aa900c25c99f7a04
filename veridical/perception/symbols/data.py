"""What was found of shapes and numerals. Plain data."""

from pydantic import BaseModel


class Symbols(BaseModel, frozen=True):
    pass
