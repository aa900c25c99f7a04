"""How two images compare. Plain data."""

from typing import Literal

from pydantic import BaseModel

from veridical.perception.scene import Box

Relation = Literal["same", "changed", "viewpoint", "quality", "unrelated", "unclear"]
Event = Literal["added", "removed", "moved", "recoloured"]
Quality = Literal["sharper", "noisier", "brighter"]
Tint = Literal["none", "slight", "strong", "total"]
Side = Literal["first", "second", "neither"]


class Paint(BaseModel, frozen=True):
    """The colour of the pixels that changed."""

    name: str = ""
    """What anyone would call it, if there is such a name."""
    possibly: frozenset[str] = frozenset()


class Change(BaseModel, frozen=True):
    boxes: tuple[Box, Box]
    """In the first image and in the second, each in its own full-size pixels."""
    places: tuple[Box, Box]
    """One part of the scene in both images. For a move, it holds both ends."""
    sure: bool = True
    """A change that isn't sure may be noise. It refutes nothing, and rules nothing out."""
    event: Event | None = None
    """What happened from the first to the second. None where it could be anything."""
    paints: tuple[Paint, Paint] | None = None
    step: tuple[float, float] = (0, 0)
    """How far a thing moved right and down, as shares of the longer side."""


class View(BaseModel, frozen=True):
    """How the whole picture moved in its frame, from the first image to the second."""

    step: tuple[float, float] = (0, 0)
    """Right and down, as shares of the longer side."""
    zoom: float = 1
    turn: float = 0
    """In degrees, clockwise."""
    overlap: float = 1
    """The least share of either image that the other shows too."""


class Comparison(BaseModel, frozen=True):
    """Partial knowledge. With the defaults, nothing is known."""

    relation: Relation = "unclear"
    """`unrelated` pictures differ throughout. `viewpoint` and `quality` say more than `same`
    about pictures in which no local change was found, or none can be trusted."""
    changes: tuple[Change, ...] = ()
    """The plainest first."""
    is_complete: bool = False
    """True when `changes` can be taken for all there are."""
    view: View | None = None
    """None if the images couldn't be aligned."""
    qualities: dict[Quality, Side] = {}
    """Which is sharper, and so on, where that is sure."""
    looks_alike: bool = False
    """True when a viewer would notice no difference in framing, light, colour or quality."""
    tint: Tint = "none"
    """How far the colours differ all over. After a strong tint they may have other names, and a
    total one, as in a grey copy, is past any white balance."""
    is_resized: bool = False
