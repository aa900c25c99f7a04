"""Whether a page is bare paper, but for dust and what shows through from its back."""

import cv2
import numpy as np
from PIL import Image

from veridical.perception.scene import Scene
from veridical.perception.sources.base import Context, Facts

_PAPER_PX = 31
_CONTRAST = 0.24
"""Of the paper's brightness."""
_LEAST_MARK_PX, _MOST_MARKS = 7, 8
_SOLID, _SLIM = 0.55, 2.5


def ink(scene: Scene, context: Context) -> Facts:
    if not context.needs.ink:
        return {}
    return {"is_bare": context.once("bare", lambda: is_bare(context.picture().pixels))}


def is_bare(pixels: Image.Image) -> bool:
    """Writing is made of strokes, where a speck is a solid blob, and a shadow is at the edge."""
    grey = np.asarray(pixels.convert("L"))
    paper = cv2.medianBlur(grey, _PAPER_PX)
    marks = cv2.absdiff(grey, paper) > _CONTRAST * np.maximum(paper, 32)
    x, y, width, height, area = cv2.connectedComponentsWithStats(marks.view(np.uint8))[2][1:].T
    long, short = np.maximum(width, height), np.minimum(width, height)
    is_stroke = (long >= _LEAST_MARK_PX) & ((area < _SOLID * long * short) | (long > _SLIM * short))
    is_inside = (x > 0) & (y > 0) & (x + width < grey.shape[1]) & (y + height < grey.shape[0])
    return bool((is_stroke & is_inside).sum() <= _MOST_MARKS)
