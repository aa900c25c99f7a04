"""Where the marks of a plot go, as percentages of its axes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from veridical.benchmarks.reporting.results import CurvePoint, Figure, Table

_AXIS_ENDS = (0.05, 0.1, 0.25, 0.5, 1.0)


class Mark(NamedTuple):
    at: float
    low: float
    high: float


class Axis(NamedTuple):
    """Of shares, from 0 to `end`."""

    end: float = 1.0

    def ticks(self) -> list[tuple[int, str]]:
        return [(at, f"{at * self.end:g}%") for at in range(0, 101, 20)]

    def mark(self, figure: Figure) -> Mark | None:
        if figure.value is None:
            return None
        shares = (figure.value, figure.low, figure.high)
        return Mark(*(self._place(figure.value if s is None else s) for s in shares))

    def _place(self, share: float) -> float:
        return round(100 * min(1.0, max(0.0, share / self.end)), 2)


class Dot(NamedTuple):
    name: str
    figure: Figure
    mark: Mark | None


class Curve(NamedTuple):
    x: Axis
    y: Axis
    points: list[tuple[CurvePoint, Mark, Mark]]


FULL = Axis()


def dots(table: Table) -> list[Dot]:
    """Empty if there is nothing to draw. Every table gets the full axis, so that they compare."""
    found = [
        Dot(name, row[table.plot], FULL.mark(row[table.plot]))
        for name, row in table.rows.items()
        if table.plot is not None and table.plot in row
    ]
    return found if any(dot.mark for dot in found) else []


def curve(points: Sequence[CurvePoint]) -> Curve:
    """False alarms are mostly rare, so their axis is cut to fit."""
    axis = _fit(point.false_alarms for point in points)
    placed = [
        (point, x, y)
        for point in sorted(points, key=lambda point: point.caution)
        if (x := axis.mark(point.false_alarms)) and (y := FULL.mark(point.caught))
    ]
    return Curve(axis, FULL, placed)


def _fit(figures: Iterable[Figure]) -> Axis:
    most = max((figure.high or figure.value or 0.0 for figure in figures), default=0.0)
    return Axis(next((end for end in _AXIS_ENDS if most <= end), 1.0))
