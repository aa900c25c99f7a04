"""Splits a picture with a plain ground into the separate marks on it."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from veridical.perception.scene import Box

_LEAST_CONTRAST = 26
_LEAST_GROUND_SHARE = 0.4
_MOST_GRAIN = 14
_SPECK_PX = 6
_MOST_MARKS = 1000


@dataclass(frozen=True, eq=False)
class Mark:
    box: Box
    ink: np.ndarray
    """Within the box, from 0 on the ground to 1."""
    colour: np.ndarray

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @property
    def is_speck(self) -> bool:
        return bool(np.count_nonzero(self.ink) < _SPECK_PX)


@dataclass(frozen=True)
class Layer:
    """What lies on one ground."""

    marks: list[Mark]
    is_clear: bool
    """False if there is something too faint to make out."""
    specks: list[Mark]
    """Too small to count by themselves. In small print, the decimal points are among them."""


def ground_of(pixels: np.ndarray) -> np.ndarray | None:
    """A colour for each pixel, flat or gently shaded. None if the picture has no plain ground."""
    height, width = pixels.shape[:2]
    small = cv2.resize(cv2.medianBlur(pixels, 5), (64, 64), interpolation=cv2.INTER_AREA).reshape(
        -1, 3
    )
    y, x = np.mgrid[-1:1:64j, -1:1:64j].reshape(2, -1)
    basis = np.stack([np.ones_like(x), x, y, x * y, x * x, y * y], axis=1)
    rim = np.maximum(abs(x), abs(y)) > 0.9
    fitted = np.broadcast_to(np.median(small[rim], axis=0), small.shape)
    for step, reach in enumerate((40, 25, 16, 12, 10)):
        fits = np.linalg.norm(small - fitted, axis=1) < reach
        if fits.sum() < 100:
            return None
        terms = basis if step > 1 else basis[:, :3]
        fitted = terms @ np.linalg.lstsq(terms[fits], small[fits], rcond=None)[0]
    if fits.mean() < _LEAST_GROUND_SHARE:
        return None
    return cv2.resize(fitted.reshape(64, 64, 3).astype(np.float32), (width, height))


def layer_of(
    pixels: np.ndarray, ground: np.ndarray, within: np.ndarray, at: tuple[int, int]
) -> Layer:
    """`within` masks the part to search. `at` is where `pixels` begin in the picture."""
    offset = pixels - ground
    contrast = np.linalg.norm(offset, axis=2)
    grain = float(np.percentile(contrast[within], 35))
    if grain > 3:
        contrast = np.linalg.norm(cv2.GaussianBlur(offset, (0, 0), 0.9), axis=2)
        grain = float(np.percentile(contrast[within], 35))
    floor = max(_LEAST_CONTRAST, 4 * grain)
    # JPEG rings around a strong edge, so what is faint counts only away from one.
    halo = 0.22 * cv2.dilate(contrast, np.ones((13, 13), np.uint8))
    inked = (contrast > np.maximum(floor, halo)) & within
    away = within & ~cv2.dilate((contrast > floor).astype(np.uint8), np.ones((33, 33))).astype(bool)
    calm = np.linalg.norm(cv2.blur(offset, (5, 5)), axis=2)
    faint = int((away & (calm > max(11, 2.5 * grain))).sum())
    found = list(_marks(pixels, contrast, inked, floor, at))
    marks = [mark for mark in found if not mark.is_speck]
    specks = [mark for mark in found if mark.is_speck]
    is_clear = grain <= _MOST_GRAIN and faint < 80
    return Layer(marks, is_clear, specks if len(specks) <= len(marks) else [])


def _marks(
    pixels: np.ndarray, contrast: np.ndarray, inked: np.ndarray, floor: float, at: tuple[int, int]
) -> Iterator[Mark]:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(inked.astype(np.uint8))
    for label, (x, y, width, height, size) in enumerate(stats.tolist()):
        if not label or (size < _SPECK_PX and len(stats) > _MOST_MARKS):
            continue
        window = np.s_[y : y + height, x : x + width]
        own = labels[window] == label
        peak = float(np.percentile(contrast[window][own], 90))
        if peak < (3 if size < _SPECK_PX else 1.6) * floor and size < 10 * _SPECK_PX:
            continue
        ink = np.clip(contrast[window] / peak, 0, 1) * own
        depth = cv2.distanceTransform(np.pad(own, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        body = pixels[window][depth > 3.5 if (depth > 3.5).sum() > 30 else ink > 0.9]
        colour = np.median(body, axis=0)
        box = (x + at[0], y + at[1], x + width + at[0], y + height + at[1])
        yield Mark(box, ink, colour)
