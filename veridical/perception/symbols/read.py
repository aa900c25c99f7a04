"""Finds the shapes and numerals in a picture."""

from collections.abc import Sequence

from veridical.perception.decode import Picture
from veridical.perception.ocr import Recognise
from veridical.perception.scene import TextLine
from veridical.perception.symbols.data import Symbols


def read_symbols(
    picture: Picture, lines: Sequence[TextLine], recognise: Recognise
) -> Symbols | None:
    return None
