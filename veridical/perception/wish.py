"""What a request wants of perception, beyond objects and text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wish:
    genres: bool = False
    """What sort of picture it is."""


USUAL = Wish()
