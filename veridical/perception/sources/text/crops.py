"""Cuts a line out of a picture. Its corners run clockwise, from the top of where it begins."""

import math

import cv2
import numpy as np

_LEAST_SOLVABLE = 0.3
_GLYPH_WIDTH, _MARGINS = 0.45, 0.5  # In line heights.


def extent(corners: np.ndarray) -> tuple[float, float]:
    """Its length and its height."""
    top, right, bottom, left = np.hypot(*(corners - corners[[1, 2, 3, 0]]).T).tolist()
    return max(top, bottom), max(left, right)


def turned(corners: np.ndarray, quarters: int) -> np.ndarray:
    """The same place, for a line that is turned clockwise by so many."""
    return np.roll(corners, -quarters, axis=0)


def cut(image: np.ndarray, corners: np.ndarray) -> np.ndarray:
    width, height = (max(1, int(side)) for side in extent(corners))
    upright = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    return cv2.warpPerspective(
        image,
        cv2.getPerspectiveTransform(corners.astype(np.float32), upright),
        (width, height),
        borderMode=cv2.BORDER_REPLICATE,
        flags=cv2.INTER_CUBIC,
    )


def corners_in(box: np.ndarray, degrees: float, glyphs: int) -> np.ndarray:
    """Of the line that fills a box, and runs in this direction."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    sides, spans = box[2:] - box[:2], np.abs([[cos, sin], [sin, cos]])
    length = height = 0.0
    if abs(cos**2 - sin**2) >= _LEAST_SOLVABLE:
        length, height = np.linalg.solve(spans, sides)
    if min(length, height) < 1:  # Near a diagonal, the box says nothing of the line's shape.
        aspect = _GLYPH_WIDTH * glyphs + _MARGINS
        height = max(1, sides.sum() / spans[0].sum() / (1 + aspect))
        length = aspect * height
    shape = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (length / 2, height / 2)
    return np.asarray((box[:2] + box[2:]) / 2 + shape @ [[cos, sin], [-sin, cos]])


def widened(corners: np.ndarray, ends: float, sides: float) -> np.ndarray:
    """With margins, in line heights."""
    along, down = corners[1] - corners[0], corners[3] - corners[0]
    length, height = extent(corners)
    steps = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (ends * height / length, sides)
    return np.asarray(corners + steps @ [along, down])


def normalised(crop: np.ndarray) -> np.ndarray:
    """Grey, and from black to white."""
    grey = cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY)
    dark, light = np.percentile(grey, (1, 99))
    spread = np.clip((grey - dark) * 255 / max(light - dark, 32), 0, 255)
    return np.asarray(cv2.cvtColor(spread.astype(np.uint8), cv2.COLOR_GRAY2BGR))


def as_input(crops: list[np.ndarray], widths: list[int], height: int, padded: int) -> np.ndarray:
    """A batch for a model, from -1 to 1."""
    batch = np.zeros((len(crops), 3, height, padded), np.float32)
    for row, crop, width in zip(batch, crops, widths, strict=True):
        row[..., :width] = cv2.resize(crop, (width, height)).transpose(2, 0, 1)
        row[..., :width] = row[..., :width] / 127.5 - 1
    return batch
