"""Plain data, which reasoning may import."""

from pydantic import BaseModel

Interval = tuple[float, float]
Rectangle = tuple[int, int, int, int]


class Level(BaseModel, frozen=True):
    """What the bars or curves reach at one label."""

    label: str
    box: Rectangle
    spans: tuple[Interval, ...]
    """Each value drawn here lies in one of these."""


class Plot(BaseModel, frozen=True):
    ticks: tuple[Rectangle, ...]
    """The labels of the value axis, which are no data."""
    box: Rectangle
    extent: float
    """The length of the value axis, in its own units."""
    error: float
    """How far a measurement may be off."""
    lowest: Interval
    highest: Interval
    """Where the least and the greatest of the values lie."""
    spans: tuple[Interval, ...]
    """Each value lies in one of these."""
    is_single: bool
    """There is one series."""
    levels: tuple[Level, ...] = ()
