"""What is drawn with a note: the panel behind it, a frame, and arrows or brackets."""

from collections.abc import Sequence

import cv2
import numpy as np

from veridical.perception import boxes
from veridical.perception.scene import Box, Colour

_SAME_GROUND = 12
_SAME_INK = 70
_REACH_LINES = 6


def backing(
    pixels: np.ndarray, text: Box, ground: Colour, height: int, others: Sequence[Box]
) -> Box | None:
    """The patch of `ground` behind the text, if it ends close by and holds no other text."""
    size = (pixels.shape[1], pixels.shape[0])
    x1, y1, x2, y2 = window = boxes.grown(text, round(1.3 * height), size)
    mask = _like(pixels[y1:y2, x1:x2], ground, _SAME_GROUND)
    parts = _components(mask, window)
    if not parts:
        return None
    box, filled = max(parts, key=lambda part: part[1] * boxes.overlap(part[0], text))
    edges = (0, 0, *size)
    runs_on = any(box[side] == window[side] != edges[side] for side in range(4))
    is_panel = filled > 0.45 * boxes.area(box) and boxes.area(box) > 0.6 * boxes.area(text)
    if runs_on or not is_panel or any(boxes.overlap(box, other) > 0.8 for other in others):
        return None
    return boxes.around([box, text])


def attached(
    pixels: np.ndarray, text: Box, ink: Colour, height: int, others: Sequence[Box]
) -> tuple[Box | None, list[Box]]:
    """A frame around the text, and the thin strokes in its ink that start near it."""
    size = (pixels.shape[1], pixels.shape[0])
    x1, y1, x2, y2 = window = boxes.grown(text, _REACH_LINES * height, size)
    frame, strokes = None, []
    for box, filled in _components(_like(pixels[y1:y2, x1:x2], ink, _SAME_INK), window):
        length = max(box[2] - box[0], box[3] - box[1])
        is_glyph = boxes.overlap(box, text) > 0.6 and boxes.area(box) < 0.6 * boxes.area(text)
        runs_on = any(box[side] == window[side] for side in range(4))  # An axis, or a curve.
        if is_glyph or runs_on or max(boxes.gaps(box, text)) > 0.7 * height:
            continue
        if any(boxes.overlap(box, other) > 0.7 for other in others) and min(ink) > max(ink) - 60:
            continue  # Another label's letter, or a table's grid.
        if boxes.overlap(box, text) > 0.8 and boxes.area(box) < 2.5 * boxes.area(text):
            frame = boxes.around([box, text])
        elif length >= 0.7 * height and filled < length * 0.5 * height:
            strokes.append(box)
    return frame, strokes


def _like(pixels: np.ndarray, colour: Colour, reach: int) -> np.ndarray:
    low, high = (tuple(value + shift for value in colour) for shift in (-reach, reach))
    return np.asarray(cv2.inRange(pixels, np.array(low), np.array(high)))


def _components(mask: np.ndarray, window: Box) -> list[tuple[Box, int]]:
    """Each one's box in the whole picture, and its number of pixels."""
    left, top = window[:2]
    rows = cv2.connectedComponentsWithStats(mask)[2][1:].tolist()
    return [((left + x, top + y, left + x + w, top + y + h), n) for x, y, w, h, n in rows]
