"""Finds flags, stickers and other pictures that were pasted on, by their ruler-straight edges.

An edge that a camera recorded wanders by a pixel or more. A pasted one keeps to one column.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from veridical.perception import boxes
from veridical.perception.images.decode import Picture
from veridical.perception.models.matcher import Matcher
from veridical.perception.scene import Box, Region, Scene

_STEP = 14
_LINES_TRIED = 28
_CORNER_SHARE = 0.1
_LEAST_SIDE_SHARE, _MAX_AREA_SHARE = 0.05, 0.4
_MAX_ASPECT = 2.6
_LEAST_EDGE, _LEAST_MEAN_EDGE, _PERFECT_EDGE = 0.3, 0.74, 0.88
_MAX_INSETS = 3
_MAX_PICTURE_SHARE = 0.17
_LEAST_FLAG_SHARE = 0.02


def inset_regions(picture: Picture, scene: Scene, matcher: Matcher | None) -> Iterator[Region]:
    for box in find_insets(picture):
        if any(
            boxes.overlap(box, other.box) > 0.8 and len(other.text) > 3 for other in scene.regions
        ):
            continue  # A caption's panel, or a sign.
        countries: tuple[str, ...] = ()
        if matcher:
            vector = matcher.embed(picture.pixels.crop(picture.to_reduced(box)))
            shares = matcher.shares(vector, "flags")
            if shares[0][0] != "none":
                countries = tuple(name for name, share in shares[:3] if share >= _LEAST_FLAG_SHARE)
        # Drawings and screens are full of true rectangles, and a collage's tiles are its subject.
        is_small = boxes.area(box) <= _MAX_PICTURE_SHARE * scene.width * scene.height
        if countries or (scene.is_photo and is_small):
            yield Region(kind="inset", box=box, flag_of=countries)


def find_insets(picture: Picture) -> list[Box]:
    pixels = np.asarray(picture.pixels).astype(np.int16)
    height, width = pixels.shape[:2]
    least = max(16, round(_LEAST_SIDE_SHARE * min(width, height)))
    if min(height, width) <= 3 * least:
        return []
    down, across = _edge_sums(pixels), _edge_sums(pixels.swapaxes(0, 1))
    # Every pair of straight columns, against every pair of straight rows.
    x1, x2 = np.array([*combinations(_straightest(down, least), 2)]).T[:, :, None]
    y1, y2 = np.array([*combinations(_straightest(across, least), 2)]).T[:, None, :]
    w, h = x2 - x1, y2 - y1
    sides = np.array(
        [
            *(np.where(x % width, (down[y2, x] - down[y1, x]) / h, np.nan) for x in (x1, x2)),
            *(np.where(y % height, (across[x2, y] - across[x1, y]) / w, np.nan) for y in (y1, y2)),
        ]
    )
    seen = np.isfinite(sides).sum(axis=0)  # A side on the picture's own edge can't be.
    mean = np.nansum(sides, axis=0) / np.maximum(seen, 1)
    is_in_corner = (np.minimum(x1, width - x2) < _CORNER_SHARE * width) & (
        np.minimum(y1, height - y2) < _CORNER_SHARE * height
    )
    fits = (
        (np.minimum(w, h) >= np.maximum(least, np.maximum(w, h) / _MAX_ASPECT))
        & (w * h <= _MAX_AREA_SHARE * width * height)
        & (seen >= 2)
        & ~(sides < _LEAST_EDGE).any(axis=0)
        # Away from the corners, a door or a window is the likelier cause.
        & np.where(is_in_corner, mean >= _LEAST_MEAN_EDGE, (seen == 4) & (mean >= _PERFECT_EDGE))
    )
    score = (mean**2 * (w * h) ** 0.25)[fits]  # A whole flag comes before its stripes.
    found = np.stack(np.broadcast_arrays(x1, y1, x2, y2), axis=-1)[fits][np.argsort(-score)]
    kept: list[Box] = []
    for left, top, right, bottom in found[:500].tolist():
        if all(boxes.overlap((left, top, right, bottom), other) < 0.2 for other in kept):
            kept.append((left, top, right, bottom))
    return [picture.to_full(*box) for box in kept[:_MAX_INSETS]]


def _edge_sums(pixels: np.ndarray) -> np.ndarray:
    """At [y, x]: in how many rows above y there is a sharp step from column x - 1 to x."""
    steps = np.pad(np.abs(np.diff(pixels, axis=1)).max(axis=2), ((0, 0), (2, 2)))
    middle = steps[:, 1:-1]
    is_edge = (middle >= _STEP) & (middle >= steps[:, :-2]) & (middle >= steps[:, 2:])
    return np.pad(is_edge.cumsum(axis=0), ((1, 0), (0, 0)))


def _straightest(sums: np.ndarray, window: int) -> list[int]:
    """The columns with the most unbroken edge, and the picture's own two."""
    runs = (sums[window:] - sums[:-window] >= 0.85 * window).sum(axis=0)
    best = [int(x) for x in np.argsort(-runs)[:_LINES_TRIED] if runs[x]]
    return sorted({0, *best, sums.shape[1] - 1})
