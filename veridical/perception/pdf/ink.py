"""Whether a page without its text still shows something that may be writing, or a tick box.

A wrong yes costs a run of OCR, and a wrong no could refute a right answer, so it leans to yes.
"""

import cv2
import numpy as np

_EDGE = 14
"""In levels of 255, from one pixel to the next."""
_RULE_PX, _DASHED_RULE_PX = 19, 61
_LEAST_LONG_PX, _LEAST_SHORT_PX = 5, 4
_CORNER_EDGES = 4.5
"""Pixels of edge in a frame's corner, for each of its width and height."""
_MOST_BOX_PX = 64


def edges_of(grey: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The upright ones and the level ones."""
    upright, level = np.zeros((2, *grey.shape), np.uint8)
    if min(grey.shape) >= _LEAST_SHORT_PX:
        upright[:, 1:] = cv2.absdiff(grey[:, 1:], grey[:, :-1]) > _EDGE
        level[1:] = cv2.absdiff(grey[1:], grey[:-1]) > _EDGE
    return upright, level


def has_squares(upright: np.ndarray, level: np.ndarray) -> bool:
    """Such as may be tick boxes. Those of a table hang together, so its cells are none."""
    outlines, tree = cv2.findContours(upright | level, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    sides = (sorted(cv2.boundingRect(o)[2:]) for at, o in enumerate(outlines) if tree[0, at, 3] < 0)
    return any(_LEAST_LONG_PX <= long <= min(2 * short, _MOST_BOX_PX) for short, long in sides)


def may_hold_writing(upright: np.ndarray, level: np.ndarray) -> bool:
    """Rules, frames and fills are long straight edges, and the corners between those."""
    frames = _grown(_filled_by(upright, _RULE_PX, 1) | _filled_by(level, 1, _RULE_PX), 3)
    if not _has_marks(upright, level, frames):
        return False
    return _has_marks(upright, level, frames | _dashed_rules(upright | level))


def _has_marks(upright: np.ndarray, level: np.ndarray, frames: np.ndarray) -> bool:
    marks = (upright | level) > frames
    outlines, _ = cv2.findContours(marks.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    for x, y, width, height in map(cv2.boundingRect, outlines):
        if max(width, height) < _LEAST_LONG_PX or min(width, height) < _LEAST_SHORT_PX:
            continue
        area = slice(max(y - 1, 0), y + height + 1), slice(max(x - 1, 0), x + width + 1)
        edges = int(((upright[area] + level[area]) * marks[area]).sum())
        if not frames[area].any() or edges > _CORNER_EDGES * (width + height):
            return True
    return False


def _dashed_rules(edges: np.ndarray) -> np.ndarray:
    """With their gaps closed they are long and thin, where a line of writing is thick."""
    closed = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    thin = (closed > _filled_by(closed, 5, 5)).view(np.uint8)
    rules = _filled_by(thin, _DASHED_RULE_PX, 1) | _filled_by(thin, 1, _DASHED_RULE_PX)
    return _grown(rules, 7)


def _filled_by(mask: np.ndarray, height: int, width: int) -> np.ndarray:
    """The parts that such a rectangle fits in."""
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((height, width), np.uint8))


def _grown(mask: np.ndarray, side: int) -> np.ndarray:
    return cv2.dilate(mask, np.ones((side, side), np.uint8))
