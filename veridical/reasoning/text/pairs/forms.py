"""What an answer may say about two images. Events run from the first image to the second."""

from dataclasses import dataclass
from typing import Literal

from veridical.perception.sources.pairs.data import Event, Quality
from veridical.reasoning.text.statements.forms import Category

Level = Literal["content", "look", "size", "pixels"]

WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
OPPOSITE = {"left": "right", "right": "left", "up": "down", "down": "up", "in": "out", "out": "in"}


@dataclass(frozen=True)
class Differs:
    level: Level
    """The least difference that the words may mean. Denied, they always mean the content."""
    is_of_images: bool = True
    """False if it may be said of what they show: two photos of one shoe are "the same"."""


@dataclass(frozen=True)
class Happened:
    events: tuple[Event, ...]
    """One of them."""
    ways: tuple[str, ...] = ()
    colours: tuple[str, str] = ("", "")
    """In the first and the second, where they are named."""


@dataclass(frozen=True)
class Outnumbers:
    image: int | None
    """Which has more. None: they have as many."""
    noun: str
    kind: Category | None = None
    is_narrowed: bool = False
    """True for "red cups" or "cups on the left", which a new colour or place can add to."""
    says_fewer: bool = False
    """True if it was put as the other image having fewer."""


@dataclass(frozen=True)
class Excels:
    image: int
    quality: Quality
    says_less: bool = False
    """True if it was put as the other image being blurrier, cleaner or darker."""


@dataclass(frozen=True)
class CameraMoved:
    way: str = ""
    """One of `OPPOSITE`, or any."""


Atom = Differs | Happened | Outnumbers | Excels | CameraMoved


@dataclass(frozen=True)
class Said:
    atom: Atom | None = None
    """None for a comparison that can't be checked, such as of emotion, action, state or time."""
    holds: bool = True
    says_more: bool = False
    """True when the words also say what can't be checked, such as which thing it was."""

    def negated(self) -> "Said":
        return Said(self.atom, not self.holds, self.says_more)


SOMETHING_DIFFERS = Said(Differs("look"), says_more=True)
