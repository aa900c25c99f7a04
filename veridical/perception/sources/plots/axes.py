"""Finds a chart's axes among its lines of text."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from statistics import linear_regression, median

from veridical.perception.scene import TextLine

_TICK = re.compile(
    r"([-–−]?)[$€£]?(\d{1,3}(?:[, ]\d{3}){1,4}|\d{1,12})(\.\d{1,6})?"
    r"(?:([kKMB])|[-–—.、>]| ?%| ?[^\W\d]{1,8}[²³]?)?"
)
_RUN = re.compile(r"\d[\d.,]*(?: \d[\d.,]{2,})+")
_YEARS = re.compile(r"(?:(?:19|20)\d\d ?){3,}")
_STEPS = (1, 1.5, 2, 2.5, 3, 4, 5, 10)
_YEAR = re.compile(r"(?:FY ?)?((?:18|19|20)\d\d)[*.\- ]*")
_SCALES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}
_LEAST_TICKS = 3
_MOST_TICKS = 16
_MOST_CANDIDATES = 60
_TILTED = 20


@dataclass(frozen=True)
class Axis:
    """A straight-line map from a pixel's place to a value."""

    slope: float
    offset: float
    ticks: tuple[TextLine, ...]
    places: tuple[float, ...]
    doubt: float
    """In pixels."""

    def value(self, place: float) -> float:
        return self.slope * place + self.offset

    def place(self, value: float) -> float:
        return (value - self.offset) / self.slope

    def pinned(self, zero: float, doubt: float) -> "Axis":
        """Moved so that zero is where the bars begin, which is surer than a slanted label."""
        far = max(self.places, key=lambda place: abs(place - zero))
        slope = self.value(far) / (far - zero) if len(self.ticks) == 2 else self.slope
        return replace(self, slope=slope, offset=-slope * zero, doubt=doubt)

    def doubt_at(self, place: float) -> float:
        """Between few ticks, a small error in the slope grows with the distance from them."""
        away = min(abs(place - tick) for tick in self.places)
        return self.doubt + 1 + (0.02 * away if len(self.ticks) == 2 else 0)


def separated(lines: Sequence[TextLine]) -> Iterator[TextLine]:
    """Ticks that stand close are read as one line, such as "1996 1998 2000"."""
    for line in lines:
        is_years = _YEARS.fullmatch(line.text)
        parts = re.findall(r"\d{4}", line.text) if is_years else line.text.split()
        if not is_years and (not _RUN.fullmatch(line.text) or _TICK.fullmatch(line.text)):
            yield line
            continue
        x1, y1, x2, y2 = line.box
        gap = 0.1 * min(x2 - x1, y2 - y1)
        for at, part in enumerate(parts):
            start, end = (y1, y2) if y2 - y1 > x2 - x1 else (x1, x2)
            step = (end - start + gap) / len(parts)
            a, b = round(start + at * step), round(start + (at + 1) * step - gap)
            box = (x1, a, x2, b) if y2 - y1 > x2 - x1 else (a, y1, b, y2)
            yield line.model_copy(update={"text": part, "box": box})


def value_axis(lines: Sequence[TextLine], upright: bool) -> Axis | None:
    """The one scale that runs up the side, or along the foot. With two, we can't tell whose."""
    ticks = [(line, value) for line in lines if (value := number_of(line)) is not None]
    axis = _best(ticks, upright, is_round=True)
    few = [tick for tick in ticks if not year_of(tick[0])]
    if len(few) == 2 or (axis is None and len(few) == 3 and all(line.sure for line, _ in few)):
        axis = _best(few, upright, is_round=True, least=2)
    if axis is None or all(year_of(line) for line in axis.ticks):
        return None
    if len(axis.ticks) <= _LEAST_TICKS and len(ticks) > 8 * _LEAST_TICKS:
        return None  # Among so many numbers, three may line up by chance.
    other = _best([t for t in ticks if not _in_line(t[0], axis.ticks[0], upright)], upright, True)
    if other and len(other.ticks) > _LEAST_TICKS and not all(map(year_of, other.ticks)):
        return None
    return axis


def year_axis(lines: Sequence[TextLine]) -> Axis | None:
    """None if the years aren't spaced as time is. The outer ones may be pushed inwards."""
    years = [(line, float(year)) for line in lines if (year := year_of(line))]
    axis = _best(years, upright=False, is_round=False)
    if axis is None and years:
        first, earliest = min(years, key=lambda tick: tick[1])
        x1, y1, x2, y2 = first.box
        flush = first.model_copy(update={"box": (x1 - (x2 - x1) // 2, y1, (x1 + x2) // 2, y2)})
        rest = [tick for tick in years if tick[0] is not first]
        axis = _best([(flush, earliest), *rest], upright=False, is_round=False)
    if axis is None:
        return None
    off = [
        line for line, year in years if not line.box[0] - 9 <= axis.place(year) <= line.box[2] + 9
    ]
    return axis if len(off) <= 0.15 * len(years) else None


def year_of(line: TextLine) -> int | None:
    return int(match[1]) if (match := _YEAR.fullmatch(line.text)) else None


def is_tilted(line: TextLine) -> bool:
    return _TILTED < abs(line.tilt) < 90 - _TILTED / 2 and len(line.text) > 1


def _anchor(line: TextLine, upright: bool) -> float:
    """Where along the axis a label points. A slanted one points with its nearer end."""
    x1, y1, x2, y2 = line.box
    start, end = (y1, y2) if upright else (x1, x2)
    if not is_tilted(line):
        return (start + end) / 2
    sine, cosine = abs(math.sin(math.radians(line.tilt))), math.cos(math.radians(line.tilt))
    inset = _thickness(line) / 2 * (cosine if upright else sine)
    return end - inset if (line.tilt > 0) == upright else start + inset


def pointed_at(line: TextLine, upright: bool, edge: float) -> float:
    """Where a slanted label meets the `edge` of the labels, though OCR lost its nearer end."""
    _, y1, x2, _ = line.box
    place, rate = _anchor(line, upright), math.tan(math.radians(line.tilt))
    if not is_tilted(line):
        return place
    lost = max((edge - x2 if upright else y1 - edge) - _thickness(line) / 3, 0)
    return place + (lost * rate if upright else -lost / rate)


def _thickness(line: TextLine) -> float:
    x1, y1, x2, y2 = line.box
    if not is_tilted(line):
        return y2 - y1 if len(line.text) < 3 else min(x2 - x1, y2 - y1)
    return math.hypot(x2 - x1, y2 - y1) / (0.45 * len(line.text) + 1.2)


def number_of(line: TextLine) -> float | None:
    if line.score < 0.6 or not (match := _TICK.fullmatch(line.text)):
        return None
    value = float(re.sub("[, ]", "", match[2]) + (match[3] or "")) * _SCALES.get(match[4], 1)
    return -value if match[1] else value


def _in_line(a: TextLine, b: TextLine, upright: bool) -> bool:
    reach = 0.6 * max(_thickness(a), _thickness(b))
    sides = (0, 2) if upright else (1, 3)
    return any(abs(a.box[side] - b.box[side]) <= reach for side in sides)


def _best(
    ticks: Sequence[tuple[TextLine, float]],
    upright: bool,
    is_round: bool,
    least: int = _LEAST_TICKS,
) -> Axis | None:
    best: list[tuple[float, float, TextLine]] = []
    left = list(ticks[:_MOST_CANDIDATES])
    while left:
        first = left[0][0]
        file = [tick for tick in left if tick[0] is first or _in_line(first, tick[0], upright)]
        left = [tick for tick in left if all(tick is not taken for taken in file)]
        points = sorted(((_anchor(t, upright), v, t) for t, v in file), key=lambda p: p[0])
        agreed = _straight(points, upright)
        is_scale = len(agreed) >= max(least, 0.6 * len(points), len(best) + 1)
        if is_scale and (not is_round or _is_stepped([value for _, value, _ in agreed])):
            best = agreed
    if not best:
        return None
    places, values, lines = zip(*best, strict=True)
    tilted = [is_tilted(line) for line in lines if sum(map(str.isdigit, line.text)) > 1]
    if is_round and any(tilted) and not all(tilted):  # Two kinds of anchor would bend the scale.
        places = tuple(_anchor(line.model_copy(update={"tilt": 0}), upright) for line in lines)
    slope, offset = linear_regression(places, values)
    # A short label's slant often goes unnoticed, but all of an axis's labels slant alike.
    is_slanted = any(map(is_tilted, lines))
    doubt = median(map(_thickness, lines)) * (0.4 if is_slanted else 0.1)
    return Axis(slope, offset, lines, places, doubt + 1)


def _straight(
    points: Sequence[tuple[float, float, TextLine]], upright: bool
) -> list[tuple[float, float, TextLine]]:
    """The most points on one line. OCR misreads some ticks, and those fall off it."""
    best: list[tuple[float, float, TextLine]] = []
    reaches = [0.25 * _thickness(line) + 1 for _, _, line in points]
    for (a, low, _), (b, high, _) in combinations(points[:_MOST_TICKS], 2):
        if b - a < 8 or low == high or (high < low) != upright:
            continue
        rate = (b - a) / (high - low)
        near = {
            point[1]: point
            for point, reach in zip(points, reaches, strict=True)
            if abs(a + (point[1] - low) * rate - point[0]) <= reach
        }
        if len(near) > len(best):
            best = list(near.values())
    return best if all(q[0] - p[0] >= 4 for p, q in pairwise(best)) else []


def _is_stepped(values: Sequence[float]) -> bool:
    step = min(abs(b - a) for a, b in pairwise(values))
    digits = step / 10 ** math.floor(math.log10(step))
    is_round = any(math.isclose(digits, usual) for usual in _STEPS)
    is_dense = max(values) - min(values) <= 2.01 * step * (len(values) - 1)
    return (
        is_round
        and is_dense
        and all(abs(value / step - round(value / step)) < 0.01 for value in values)
    )
