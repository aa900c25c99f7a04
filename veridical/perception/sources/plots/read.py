"""Measures a chart: what its bars and curves reach at each label, against its value axis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from veridical.perception.images.decode import Picture
from veridical.perception.scene import Box, TextLine
from veridical.perception.sources.plots.axes import (
    Axis,
    is_tilted,
    number_of,
    pointed_at,
    separated,
    value_axis,
    year_axis,
    year_of,
)
from veridical.perception.sources.plots.data import Interval, Level, Plot
from veridical.perception.sources.plots.ink import Ink, find_ink

_LEAST_SIDE_PX = 40
_MOST_YEARS = 150
_MOST_SEGMENTS = 8
_MOST_SPANS = 40
_PINNED_PX = 3.5


def read_plot(picture: Picture, lines: Sequence[TextLine]) -> Plot | None:
    """None unless there is exactly one value axis, with marks beside it."""
    reduced = [line.model_copy(update={"box": picture.to_reduced(line.box)}) for line in lines]
    reduced = list(separated(reduced))
    up, along = value_axis(reduced, upright=True), value_axis(reduced, upright=False)
    if up and along:  # A scatter plot, or bars over numbered categories.
        return _Chart(picture, reduced, up, upright=True).read(with_levels=False)
    axis = up or along
    if axis is None or (up and _are_cells(up, reduced)):
        return None
    return _Chart(picture, reduced, axis, upright=up is not None).read()


def _are_cells(axis: Axis, lines: Sequence[TextLine]) -> bool:
    """A table's column may count down as ticks do, but each of its numbers has a row of text."""
    others = [line.box for line in lines if line.sure and line not in axis.ticks]
    return all(
        any(abs(box[1] + box[3] - y1 - y2) < 0.5 * (y2 - y1) for box in others)
        for _, y1, _, y2 in (tick.box for tick in axis.ticks)
    )


class _Chart:
    """Works as if the chart were upright: x runs along the labels, and y along the values."""

    def __init__(
        self, picture: Picture, lines: Sequence[TextLine], axis: Axis, upright: bool
    ) -> None:
        self._picture, self._lines, self._axis, self._upright = picture, lines, axis, upright
        pixels = np.asarray(picture.pixels)
        self._pixels = pixels if upright else pixels.transpose(1, 0, 2)
        height, width = self._pixels.shape[:2]
        ticks = [self._turned(tick.box) for tick in axis.ticks]
        start, end = min(box[0] for box in ticks), max(box[2] for box in ticks)
        is_left = start < width - end
        self._x1: int = end + 2 if is_left else 0
        self._x2: int = width if is_left else start - 2
        # OCR may have missed the outer ticks, so the area runs on as far as the next text.
        self._y1, self._y2 = 0, height
        # A lone sign that is read unsurely is a small bar, more often than text.
        for line in (line for line in lines if line.sure or len(line.text) > 1):
            x1, y1, x2, y2 = self._turned(line.box)
            if x2 > self._x1 + 4 and x1 < self._x2 - 4 and not self._is_on_a_mark(line):
                if y2 < axis.places[0] + 2 * axis.doubt:
                    self._y1 = max(self._y1, y2)
                elif y1 > axis.places[-1] - 2 * axis.doubt:
                    self._end_at((x1, y1, x2, y2))

    def _end_at(self, text: Box) -> None:
        """A level bar may run on under a logo in the top corner."""
        is_in_corner = not self._upright and text[2] < 0.1 * self._pixels.shape[1]
        if is_in_corner and self._x2 < self._pixels.shape[1]:
            self._x1 = max(self._x1, text[2] + 4)
        else:
            self._y2 = min(self._y2, text[1])

    def _turned(self, box: Box) -> Box:
        return box if self._upright else (box[1], box[0], box[3], box[2])

    def _is_on_a_mark(self, line: TextLine) -> bool:
        """A number past the greatest tick is a bar's own label."""
        _, y1, _, y2 = self._turned(line.box)
        is_past = y2 < self._axis.places[-1] if self._upright else y1 > self._axis.places[0]
        return is_past and (sum(map(str.isalpha, line.text)) < 3 or number_of(line) is not None)

    def read(self, with_levels: bool = True) -> Plot | None:
        x1, y1, x2, y2 = self._x1, self._y1, self._x2, self._y2
        if min(x2 - x1, y2 - y1) < _LEAST_SIDE_PX:
            return None
        rim = np.concatenate([self._pixels[[0, -1]].reshape(-1, 3), self._pixels[:, -1]])
        text = (self._turned(line.box) for line in self._lines if line.score > 0.6)
        ink = find_ink(
            np.ascontiguousarray(self._pixels[y1:y2, x1:x2]),
            np.median(rim, axis=0).astype(np.uint8),
            [(a - x1, b - y1, c - x1, d - y1) for a, b, c, d in text],
        )
        # A bar that runs on past some text may be any length.
        if ink is None or ink.runs_out[0 if self._upright else 1] or ink.is_cut:
            return None
        axis, base = self._axis, self._base(ink)
        # Two ticks could be any two numbers, unless the bars begin just where they put zero.
        miss = abs(base[0] - base[1]) if len(base) == 2 else np.inf
        doubt = axis.doubt_at(axis.place(0))
        is_doubtful = len(axis.ticks) == 2 and miss > max(4, doubt)
        if miss <= doubt > _PINNED_PX:
            self._axis = axis = axis.pinned(base[1] + y1, _PINNED_PX)
        elif doubt < miss <= 3 * doubt:  # The ticks or the bars' foot must be off by that much.
            self._axis = axis = replace(axis, doubt=miss)
        if is_doubtful or not (whole := self._spans(ink, x1, x2, base)):
            return None
        levels = []
        for label, start, end in self._windows(ink) if with_levels else ():
            if spans := self._spans(ink, start, end, base):
                box = self._full((round(start), y1, round(end), y2))
                spans += _segments(spans) if self._is_stacked(ink, start, end) else []
                levels.append(Level(label=label, box=box, spans=tuple(spans)))
        low, high = whole[0][0], whole[-1][1]
        extent = max(abs(axis.slope) * (axis.places[-1] - axis.places[0]), high - low, high / 4)
        if _is_belied(axis, self._lines, min(low, 0) - extent / 4, high + extent / 4):
            return None
        is_stacked = ink.is_filled and ink.colours > 1
        if not with_levels or is_stacked or len(whole) > _MOST_SPANS:
            whole = [(min(low, 0) if is_stacked else low, high)]
        elif ink.is_filled:  # A bar may be too short to see.
            whole.append((0, 4 * abs(axis.slope)))
        return Plot(
            ticks=tuple(self._picture.to_full(*tick.box) for tick in axis.ticks),
            box=self._full((x1, y1, x2, y2)),
            extent=extent,
            error=abs(axis.slope) * axis.doubt,
            lowest=(min(low, 0) if is_stacked else low, low),
            highest=(high, high),
            spans=tuple(whole),
            is_single=ink.colours == 1 and with_levels,
            levels=tuple(levels),
        )

    def _full(self, box: Box) -> Box:
        return self._picture.to_full(*self._turned(box))

    def _base(self, ink: Ink) -> tuple[float, ...]:
        """The rows that bars rise from, which are no values: zero, and their common edge."""
        if not ink.is_filled:
            return ()
        zero, height = self._axis.place(0) - self._y1, len(ink.edges)
        foot = min(max(zero, 0), height)
        near = np.abs(np.arange(height) - foot) < 0.12 * height
        counts = ink.edges.sum(axis=1) * near
        is_common = counts.max() > 0.4 * ink.edges.any(axis=0).sum()
        if is_common:
            return zero, float(counts.argmax())
        # The labels may stand so close that the area ends where the bars begin.
        end = height if self._upright else 0
        is_cut = ink.runs_out[self._upright] and abs(zero - end) <= 6
        return (zero, zero) if is_cut else (zero,)

    def _edges(self, ink: Ink, start: float, end: float) -> np.ndarray:
        return ink.edges[:, max(round(start) - self._x1, 0) : max(round(end) - self._x1 + 1, 0)]

    def _spans(self, ink: Ink, start: float, end: float, base: Sequence[float]) -> list[Interval]:
        rows = np.flatnonzero(self._edges(ink, start, end).any(axis=1))
        for row in base:
            rows = rows[np.abs(rows - row) > 4]
        if not len(rows):
            return []
        runs = np.split(rows + self._y1, np.flatnonzero(np.diff(rows) > 5) + 1)
        ends = ((self._axis.value(run[0]), self._axis.value(run[-1])) for run in runs)
        return sorted((float(min(pair)), float(max(pair))) for pair in ends)

    def _is_stacked(self, ink: Ink, start: float, end: float) -> bool:
        """Bars side by side have two edges in each column, and a stack has more."""
        window = self._edges(ink, start, end)
        runs = (window[1:] & ~window[:-1]).sum(axis=0) + any(ink.runs_out)
        return ink.is_filled and bool((runs > 2).any())

    def _windows(self, ink: Ink) -> Iterator[tuple[str, float, float]]:
        """Each label, and the stretch of the plot that is its own."""
        labels = self._labels()
        if self._upright and (years := year_axis(labels)):
            first, last = round(years.value(self._x1)), round(years.value(self._x2))
            reach = (0.42 if ink.is_filled and ink.colours > 1 else 0.15) / years.slope
            reach += years.doubt if any(map(is_tilted, years.ticks)) else 0
            for year in range(first, min(last, first + _MOST_YEARS) + 1):
                yield str(year), years.place(year) - reach, years.place(year) + reach
            return
        edge = self._y2 if self._upright else self._y1
        places = [pointed_at(line, not self._upright, edge) for line in labels]
        gaps = [b - a for a, b in pairwise(sorted(places)) if b - a > 4]
        if not gaps:
            return
        pitch = float(np.quantile(gaps, 0.3, method="lower"))
        for line, place in zip(labels, places, strict=True):
            if not line.sure:
                continue
            if is_tilted(line) and (bar := _bar_at(ink, place - self._x1)):
                yield line.text, self._x1 + bar[0], self._x1 + bar[1]
            else:
                # A slanted label's end is hard to place, so its neighbours' bars may be its own.
                reach = pitch * (0.8 if is_tilted(line) else 0.42 if ink.colours > 1 else 0.25)
                yield line.text, place - reach, place + reach

    def _labels(self) -> list[TextLine]:
        """The first rank of text past the foot of the value axis."""
        edge = self._y2 if self._upright else self._y1
        found = []
        for line in self._lines:
            x1, y1, x2, y2 = self._turned(line.box)
            gap = y1 - edge if self._upright else edge - y2
            reach = 4 + 0.5 * min(x2 - x1, y2 - y1)
            is_near = -reach <= gap <= reach * (2 if is_tilted(line) else 1)
            if is_near and x2 > self._x1 and x1 < self._x2 and line not in self._axis.ticks:
                found.append(line)
        return found


def _bar_at(ink: Ink, place: float) -> Interval | None:
    """The middle part of the one bar that a label points at, if bars stand singly."""
    if ink.colours > 1 or len(ink.bars) < 3:
        return None
    usual = float(np.median([end - start for start, end in ink.bars]))
    for start, end in ink.bars:
        if abs(place - (start + end) / 2) <= 0.42 * usual and end - start <= 1.3 * usual:
            return start + usual / 4, end - usual / 4
    return None


def _is_belied(axis: Axis, lines: Sequence[TextLine], low: float, high: float) -> bool:
    """A few data labels may line up like ticks. Then the other labels lie far off that scale."""
    others = (line for line in lines if line.sure and line not in axis.ticks and not year_of(line))
    values = [value for line in others if (value := number_of(line)) is not None]
    return len(axis.ticks) <= 4 and sum(not low <= value <= high for value in values) >= 3


def _segments(spans: Sequence[Interval]) -> list[Interval]:
    """In a stack, a value is the distance between two edges."""
    if len(spans) > _MOST_SEGMENTS:
        return []
    return [(b[0] - a[1], b[1] - a[0]) for a, b in combinations(spans, 2)]
