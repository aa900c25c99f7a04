"""Whether a page without its text still shows something that may be writing.

A wrong yes costs a run of OCR, and a wrong no could refute a right answer, so it leans to yes.
"""

import cv2
import numpy as np

_EDGE = 14
"""In levels of 255, from one pixel to the next."""
_RULE_PX = 19
_LEAST_LONG_PX, _LEAST_SHORT_PX = 5, 4
_CORNER_EDGES = 4.5
"""Pixels of edge in a frame's corner, for each of its width and height."""


def may_hold_writing(grey: np.ndarray) -> bool:
    """Rules, frames and fills are long straight edges, and the corners between those."""
    if min(grey.shape) < _LEAST_SHORT_PX:
        return False
    upright, level = np.zeros((2, *grey.shape), np.uint8)
    upright[:, 1:] = cv2.absdiff(grey[:, 1:], grey[:, :-1]) > _EDGE
    level[1:] = cv2.absdiff(grey[1:], grey[:-1]) > _EDGE
    posts = cv2.morphologyEx(upright, cv2.MORPH_OPEN, np.ones((_RULE_PX, 1), np.uint8))
    rules = cv2.morphologyEx(level, cv2.MORPH_OPEN, np.ones((1, _RULE_PX), np.uint8))
    frames = cv2.dilate(posts | rules, np.ones((3, 3), np.uint8))
    marks = (upright | level) > frames
    if not marks.any():
        return False
    outlines, _ = cv2.findContours(marks.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for x, y, width, height in map(cv2.boundingRect, outlines):
        if max(width, height) < _LEAST_LONG_PX or min(width, height) < _LEAST_SHORT_PX:
            continue
        area = slice(max(y - 1, 0), y + height + 1), slice(max(x - 1, 0), x + width + 1)
        edges = int(((upright[area] + level[area]) * marks[area]).sum())
        if not frames[area].any() or edges > _CORNER_EDGES * (width + height):
            return True
    return False
