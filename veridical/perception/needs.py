"""Which facts a request needs, beyond those that every scene has."""

from dataclasses import dataclass

from veridical.perception.scene import Box

MAX_SECOND_LOOKS = 4
"""Labels in `Needs.doubts`."""


@dataclass(frozen=True)
class Needs:
    objects: bool = True
    """False leaves them out of a chart, a screen or a page, and of a photo that is full of text."""
    genres: bool = False
    """What sort of picture it is."""
    insets: bool = False
    clarity: bool = False
    """Whether something veils the view, which statistics can't tell."""
    symbols: bool = False
    """Plain shapes and lone numerals."""
    doubts: frozenset[str] = frozenset()
    """Labels to take a second look for."""
    colours: frozenset[str] = frozenset()
    """Labels whose things' colours are wanted."""
    nouns: frozenset[str] = frozenset()
    """What to ask an open-vocabulary detector for."""
    page: int = 1
    """Of a PDF."""
    ocr: bool = False
    """Of a PDF's page, also what its own text lacks. A picture is read in any case."""
    closeups: frozenset[Box] = frozenset()
    """The boxes of lines to read again."""
    ticks: bool = False
    ink: bool = False
    """Whether the page has any."""


USUAL = Needs()
