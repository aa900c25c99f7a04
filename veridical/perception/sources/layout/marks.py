"""What is drawn with a note: the panel behind it, a frame, and arrows, brackets or rings."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from veridical.perception import boxes
from veridical.perception.scene import Box, Colour

_SAME_GROUND = 12
_STEP_PX = 3
_SAME_HUE, _SAME_INK = 26, 45
# In line heights.
_PANEL_REACH, _FRAME_REACH, _GAP, _REACH = 3, 1.6, 1.3, 16


def backing(pixels: np.ndarray, text: Box, ground: Colour, height: int) -> Box | None:
    """The patch of `ground` behind the text, if it ends close by."""
    size = (pixels.shape[1], pixels.shape[0])
    x1, y1, x2, y2 = window = boxes.grown(text, _PANEL_REACH * height, size)
    mask = _like(pixels[y1:y2, x1:x2], ground, _SAME_GROUND)
    edges = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=(x1, y1))[0]
    parts = [
        (_box(edge), filled) for edge in edges if (filled := cv2.contourArea(edge)) > height**2 / 2
    ]
    if not parts:
        return None
    box, filled = max(parts, key=lambda part: part[1] * boxes.overlap(part[0], text))
    whole = (0, 0, *size)
    runs_on = any(box[side] == window[side] != whole[side] for side in range(4))
    is_panel = filled > 0.55 * boxes.area(box) and boxes.area(box) > 0.6 * boxes.area(text)
    # A wide one may be a bar or a slice that the text lies on.
    is_centred = math.dist(boxes.centre(box), boxes.centre(text)) < height / 2
    fits = is_centred or np.abs(np.subtract(box, text)).max() < 1.5 * height
    return boxes.around([box, text]) if is_panel and fits and not runs_on else None


def is_ruled(pixels: np.ndarray, text: Box, ground: Colour, height: int) -> bool:
    """A line or an edge runs past it above and below, as in a table."""
    x1, y1, x2, y2 = boxes.grown(text, height, (pixels.shape[1], pixels.shape[0]))
    is_line = _like(pixels[y1:y2, x1:x2], ground, _SAME_GROUND).mean(axis=1) < 25
    middle = (text[1] + text[3]) // 2 - y1
    return bool(is_line[:middle].any() and is_line[middle:].any())


def is_keyed(pixels: np.ndarray, text: Box, ground: Colour, height: int) -> bool:
    """A small patch of colour stands before it, as in a legend."""
    x1, y1, _, y2 = boxes.grown(text, height // 4, (pixels.shape[1], pixels.shape[0]))
    if not (before := pixels[y1:y2, max(0, x1 - 3 * height) : x1 + height // 2]).size:
        return False
    _, _, rows, centres = cv2.connectedComponentsWithStats(~_like(before, ground, 2 * _SAME_GROUND))
    x, _, wide, tall, filled = rows[1:].T
    is_level = abs(centres[1:, 1] - (y2 - y1) / 2) < 0.2 * height
    is_whole = (x > 0) & (x + wide < before.shape[1]) & (tall < y2 - y1)
    return bool(
        (
            is_level
            & is_whole
            & (wide > 0.4 * height)
            & ((tall > 3) | (wide > height / 1.5))
            & (filled > 0.7 * wide * tall)
        ).any()
    )


@dataclass(eq=False)
class Stroke:
    """One connected part of an ink."""

    box: Box
    edges: list[np.ndarray]
    """Its outline, then its holes from the largest."""

    @cached_property
    def points(self) -> np.ndarray:
        x1, y1, x2, y2 = self.box
        mask = np.zeros((y2 - y1, x2 - x1), np.uint8)
        cv2.fillPoly(mask, self.edges, (1,), offset=(-x1, -y1))
        return np.asarray(np.asarray(cv2.findNonZero(mask)).reshape(-1, 2) + np.array([x1, y1]))

    @cached_property
    def sides(self) -> list[float]:
        """Its breadth and its length."""
        return sorted(side + 1 for side in cv2.minAreaRect(self.edges[0])[1])

    @cached_property
    def path(self) -> float:
        """How far the pen went, if it is open."""
        return cv2.arcLength(self.edges[0], True) / 2

    @cached_property
    def width(self) -> float:
        outer, *holes = map(cv2.contourArea, self.edges)
        rim = sum(cv2.arcLength(edge, True) for edge in self.edges)
        return 1 + 2 * (outer - sum(holes)) / max(1, rim)

    def inside(self, height: int) -> Box:
        return _box(self.edges[1]) if self.holes(height) else self.box

    def holes(self, height: int) -> int:
        return sum(cv2.contourArea(edge) > height**2 / 2 for edge in self.edges[1:])

    def distances(self, box: Box) -> np.ndarray:
        beyond = np.maximum(np.array(box[:2]) - self.points, self.points - np.array(box[2:]))
        return np.asarray(np.hypot(*beyond.clip(0).T))

    def is_ring(self, height: int) -> bool:
        """An oval or a box. A triangle is more likely the figure itself."""
        return self.holes(height) == 1 and cv2.contourArea(self.edges[1]) > 0.55 * math.prod(
            self.sides
        )

    def is_arrow(self, height: int) -> bool:
        """It may be bent, and its head may be open. A curve has its markers all along."""
        breadth, length = self.sides
        if self.path > 1.25 * length + 1.5 * height or breadth > 0.45 * length + height:
            return False
        end = self.points[np.hypot(*(self.points - self.points.mean(axis=0)).T).argmax()]
        ink = np.bincount(np.hypot(*(self.points - end).T).astype(int) // _STEP_PX)
        is_thick, head = ink >= 1.9 * np.quantile(ink, 0.4), height // _STEP_PX + 2
        return bool(is_thick.any() and is_thick[head:-head].sum() <= 1)

    def is_bracket(self, height: int) -> bool:
        """Or a brace, or an arrow with two heads: slim, with a hook at each end."""
        breadth, length = self.sides
        is_slim = self.width + 2 < breadth < min(1.5 * height, length / 2.5)
        if not (is_slim and length + breadth / 2 < self.path < 1.06 * length + 4 * breadth):
            return False
        centred = self.points - self.points.mean(axis=0)
        across, along = (centred @ np.linalg.eigh(centred.T @ centred)[1]).T
        ends = (along < along.min() + breadth, along > along.max() - breadth)
        middle = np.abs(np.abs(along) - length / 4) < length / 12
        is_straight = not middle.any() or across[middle].std() < max(self.width, breadth / 4)
        return is_straight and all(np.ptp(across[end]) > 0.4 * breadth for end in ends)


class Layer:
    """All that is drawn in one ink, near the `texts` in it."""

    def __init__(
        self, pixels: np.ndarray, ink: Colour, ground: Colour | None, texts: Box, height: int
    ) -> None:
        """`ground` is None where it isn't flat."""
        self._side = max(size := (pixels.shape[1], pixels.shape[0]))
        x1, y1, x2, y2 = boxes.grown(texts, _REACH * height, size)
        window = pixels[y1:y2, x1:x2]
        mask = _blended(window, ink, ground) if ground else _like(window, ink, _SAME_INK)
        edges, tree = cv2.findContours(
            mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE, offset=(x1, y1)
        )
        parts: dict[int, list[np.ndarray]] = {}
        for at, parent in enumerate(tree[0, :, 3].tolist() if edges else ()):
            if cv2.arcLength(edges[at], True) > height:
                parts.setdefault(at if parent < 0 else parent, []).append(edges[at].reshape(-1, 2))
        ordered = (sorted(part, key=cv2.contourArea, reverse=True) for part in parts.values())
        self._strokes = [Stroke(_box(part[0]), part) for part in ordered]
        self._boxes = np.array([stroke.box for stroke in self._strokes]).reshape(-1, 4)

    def frame(self, text: Box, height: int) -> Stroke | None:
        """What closes around the text and nothing else. An arrow may hang from it."""
        centre, reach = boxes.centre(text), _FRAME_REACH * height
        is_around = (self._boxes[:, :2] < centre) & (self._boxes[:, 2:] > centre)
        for stroke in (self._strokes[at] for at in np.flatnonzero(is_around.all(axis=1))):
            x1, y1, x2, y2 = inside = stroke.inside(height)
            if not (holes := stroke.holes(height)):  # A bubble may be open at its tail.
                is_round = 1.5 < stroke.path / (x2 - x1 + y2 - y1) < 2.3
                closes = is_round and boxes.area(inside) > boxes.area(text)
            else:
                closes = holes == 1 and boxes.area(inside) > boxes.area(text) / 2
            is_close = np.abs(np.subtract(inside, text)).max() <= reach + (text[2] - text[0]) / 5
            if closes and is_close and stroke.width < 0.4 * height:
                return stroke
        return None

    def pointers(self, note: Box, height: int, texts: np.ndarray, is_own: bool) -> list[Stroke]:
        """The strokes that lead from a note. `is_own`: the picture's other text lacks this ink."""
        reach = _REACH if is_own else _GAP
        loose = self._near(note, reach * height, height, texts)
        thin = [each for each in loose if each.width < max(4.5, 0.33 * height)]
        found = [each for each in thin if self._leads_from(note, each, height, is_own)]
        if not is_own:
            return found
        others = [each for each in thin if each not in found]
        shaped = [each for each in others if self._is_shaped(each, height)]
        # Where the figure makes no use of the ink, such marks belong to the note wherever they lie.
        rest = (each for each in loose if each not in (*found, *shaped))
        if not any(each.sides[1] > height for each in rest):
            return found + shaped
        reached = [note, *(each.box for each in found)]
        return found + [
            each for each in shaped if any(each.distances(box).min() < height for box in reached)
        ]

    def _is_shaped(self, stroke: Stroke, height: int) -> bool:
        breadth, length = stroke.sides
        if stroke.is_ring(height):
            return bool(breadth < self._side / 3.5)
        return stroke.is_bracket(height) or (length < self._side / 3 and stroke.is_arrow(height))

    def _leads_from(self, note: Box, stroke: Stroke, height: int, is_own: bool) -> bool:
        gap, (breadth, length) = (2 if is_own else _GAP) * height, stroke.sides
        if stroke.path > 3 * length + 4 * height or max(boxes.gaps(stroke.box, note)) > gap:
            return False
        if (distances := stroke.distances(note)).min() > gap:
            return False
        if is_own and length < min(self._side / 3, 6 * height):
            return True
        if np.ptp(distances) > 0.6 * length:  # It runs away from the note.
            longest = self._side / 2 if is_own else 5 * height
            return (breadth < stroke.width + 3 and length < longest) or stroke.is_arrow(height)
        offset = np.subtract(boxes.centre(stroke.box), boxes.centre(note))
        along = int(stroke.box[3] - stroke.box[1] > stroke.box[2] - stroke.box[0])
        return bool(abs(offset[along]) < 0.25 * length and stroke.is_bracket(height))

    def _near(self, note: Box, reach: float, height: int, texts: np.ndarray) -> list[Stroke]:
        """Those that are neither specks nor letters."""
        starts, ends = self._boxes[:, :2], self._boxes[:, 2:]
        gaps = np.maximum(starts - note[2:], np.subtract(note[:2], ends)).max(axis=1)
        is_near = (gaps <= reach) & ((ends - starts).max(axis=1) >= 0.7 * height)
        near = np.flatnonzero(is_near)
        is_within = (texts[:, :2] - 2 <= starts[near, None]) & (
            ends[near, None] <= texts[:, 2:] + 2
        )
        return [self._strokes[at] for at in near[~is_within.all(axis=2).any(axis=1)]]


def _box(edge: np.ndarray) -> Box:
    x, y, width, height = cv2.boundingRect(edge)
    return x, y, x + width, y + height


def _like(pixels: np.ndarray, colour: Colour, reach: int) -> np.ndarray:
    low, high = (tuple(value + shift for value in colour) for shift in (-reach, reach))
    return np.asarray(cv2.inRange(pixels, np.array(low), np.array(high)))


def _blended(pixels: np.ndarray, ink: Colour, ground: Colour) -> np.ndarray:
    """Where the ink covers a good part of the ground. A thin line is nowhere its full colour."""
    way = np.subtract(ink, ground, dtype=float)
    across = np.linalg.svd(way[None])[2][1:]
    axes = np.vstack([100 * way / max(1, way @ way), across])
    measured = cv2.transform(pixels, np.column_stack([axes, (0, 128, 128) - axes @ ground]))
    low, high = (40, 128 - _SAME_HUE, 128 - _SAME_HUE), (160, 128 + _SAME_HUE, 128 + _SAME_HUE)
    return np.asarray(cv2.inRange(measured, np.array(low), np.array(high)))
