"""A mark as a plain shape: its form, its colour, what lies on it, and what glyph it may be."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from veridical.perception.boxes import overlap
from veridical.perception.sources.symbols.forms import forms_of, outline_of
from veridical.perception.sources.symbols.marks import Layer, Mark, layer_of

_SLIM = 0.87
_SAME_COLOUR = 45


@dataclass(frozen=True)
class Figure:
    mark: Mark
    forms: frozenset[str]
    colour: np.ndarray
    ink_share: float
    """Of its area, how much differs from the ground."""
    inner: Layer | None
    digit: int | None
    """A slim ring may be a zero, and a bar a one."""

    @property
    def may_be_glyph(self) -> bool:
        """Beside glyphs it is one, as an O, a dash or a point is."""
        mark = self.mark
        if self.digit is not None:
            return True
        if self.inner and self.inner.marks:
            return False
        if self.ink_share < 0.9:
            return mark.width < 1.1 * mark.height and "triangle" not in self.forms
        return mark.height < 0.4 * mark.width or mark.height < 24

    @property
    def is_crossed(self) -> bool:
        """A ring with ink across its middle is an 8, a 6 or a slashed 0: OCR must tell."""
        ink, height = self.mark.ink, self.mark.height
        middle = ink[height // 3 : 2 * height // 3 + 1, self.mark.width // 2]
        return self.digit == 0 and bool(middle.max() > 0.4)

    @property
    def may_be_smudge(self) -> bool:
        """Small and bold, a 4 is a triangle. Out of focus, a 0 is an ellipse and a 1 a bar."""
        mark = self.mark
        is_small = mark.height < (24 if self.ink_share > 0.97 else 40)
        return is_small or (
            mark.width < _SLIM * mark.height and not (self.inner and self.inner.marks)
        )

    @property
    def is_penned(self) -> bool:
        """A printed zero is heavy, or thicker at its sides. An ellipse's outline is neither."""
        ink, mark = self.mark.ink, self.mark
        sides, ends = ink[mark.height // 2].sum(), ink[:, mark.width // 2].sum()
        return self.digit == 0 and bool(self.ink_share > 0.42 or sides > 1.25 * ends)


def figure_of(mark: Mark, picture: np.ndarray, others: Sequence[Mark]) -> Figure | None:
    # Half strength gives the true edge, unless it is a pale outline, or a pale fill with a rim.
    for level in (0.45, 0.2):
        outline = outline_of(mark.ink > level)
        if outline is not None and _spans(outline, mark) and (forms := forms_of(outline)):
            break
    else:
        return None
    if _is_blurred(mark, outline):
        return None
    body = np.zeros((mark.height + 2, mark.width + 2), np.uint8)
    cv2.fillPoly(body, [outline.astype(np.int32) + 1], (1,))
    depth = cv2.distanceTransform(body, cv2.DIST_L2, 3)[1:-1, 1:-1]
    x1, y1, x2, y2 = mark.box
    pixels, core = picture[y1:y2, x1:x2], depth > 0.3 * depth.max()
    ink_share = float((mark.ink[depth > 0] > 0.3).mean())
    is_hollow = np.median(mark.ink[core]) < 0.1
    fill = np.median(pixels[core], axis=0)

    holds_more = any(0.25 * mark.height < m.height < mark.height and holds(mark, m) for m in others)
    is_round = bool(forms & {"circle", "ellipse"}) or _is_blunt(outline, forms)
    digit = None
    if mark.width < _SLIM * mark.height and is_round and ink_share < 0.97 and not holds_more:
        digit = 0
    elif mark.width < (0.4 if mark.height < 64 else 0.3) * mark.height and not is_hollow:
        digit = 1

    # Its inside is all that the fill encloses, which leaves out a rim of another colour.
    is_fill = np.linalg.norm(cv2.blur(pixels, (3, 3)) - fill, axis=2) < _SAME_COLOUR
    inside = outline_of(is_fill & (depth > 0))
    share = 0 if inside is None else cv2.contourArea(inside) / cv2.contourArea(outline)
    if share < (0.1 if is_hollow else 0.5 if depth.max() > 16 else 0.2):
        return None  # It has no one colour: it may be several things, or a glyph.
    inner = None
    if inside is not None and digit is None:
        within, corners = np.zeros(is_fill.shape, np.uint8), inside.astype(np.int32)
        cv2.fillPoly(within, [corners if "star" in forms else cv2.convexHull(corners)], (1,))
        mask = cv2.erode(within, np.ones((7, 7), np.uint8), borderValue=(0,)) > 0
        if mask.sum() > 100:
            inner = layer_of(pixels, fill.astype(np.float32), mask, (x1, y1))
    return Figure(mark, forms, mark.colour if is_hollow else fill, ink_share, inner, digit)


def holds(outer: Mark, inner: Mark) -> bool:
    if overlap(outer.box, inner.box) < 1 or (outline := outline_of(outer.ink > 0)) is None:
        return False
    x = (inner.box[0] + inner.box[2]) / 2 - outer.box[0]
    y = (inner.box[1] + inner.box[3]) / 2 - outer.box[1]
    return bool(cv2.pointPolygonTest(outline, (x, y), False) > 0)


def _is_blurred(mark: Mark, outline: np.ndarray) -> bool:
    """Out of focus, any small glyph is an ellipse."""
    outer = outline_of(mark.ink > 0)
    rim = 0 if outer is None else cv2.contourArea(outer) - cv2.contourArea(outline)
    return rim / cv2.arcLength(outline, True) > max(1.3, 0.035 * min(mark.width, mark.height))


def _spans(outline: np.ndarray, mark: Mark) -> bool:
    return bool((np.ptp(outline, axis=0) + 6 > (0.9 * mark.width, 0.9 * mark.height)).all())


def _is_blunt(outline: np.ndarray, forms: frozenset[str]) -> bool:
    """A squarish zero fits a rectangle or a hexagon, and has no corner."""
    _, (width, height), _ = cv2.minAreaRect(outline)
    is_long = max(width, height) > 1.25 * min(width, height)
    filled = cv2.contourArea(outline) / (width * height)
    return is_long and bool(forms & {"rectangle", "hexagon", "pentagon"}) and filled < 0.93
