"""Finds flags, stickers and other pictures that were pasted on, by their ruler-straight edges.

An edge that a camera recorded wanders by a pixel or more. A pasted one keeps to one column.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from veridical.perception import boxes
from veridical.perception.decode import Picture
from veridical.perception.matcher import Matcher
from veridical.perception.scene import Box, Region, Scene

_STEP = 14
_LINES_TRIED = 16
_WINDOW_PX = 28
_LEAST_SIDE_SHARE, _MAX_AREA_SHARE = 0.05, 0.4
_MAX_ASPECT = 2.6
_LEAST_MEAN_EDGE, _LEAST_EDGE = 0.74, 0.35
_MAX_INSETS = 3
_LEAST_FLAG_SHARE = 0.02


def inset_regions(picture: Picture, scene: Scene, matcher: Matcher | None) -> Iterator[Region]:
    for box in find_insets(picture):
        if any(
            boxes.overlap(box, other.box) > 0.8 and len(other.text) > 3 for other in scene.regions
        ):
            continue  # A caption's panel, or a sign.
        countries: tuple[str, ...] = ()
        if matcher:
            [vector] = matcher.embed([picture.pixels.crop(picture.to_reduced(box))])
            shares = matcher.shares(vector, "flags")
            if shares[0][0] != "none":
                countries = tuple(name for name, share in shares[:3] if share >= _LEAST_FLAG_SHARE)
        if countries or scene.is_photo:  # Drawings and screens are full of true rectangles.
            yield Region(kind="inset", box=box, flag_of=countries)


def find_insets(picture: Picture) -> list[Box]:
    pixels = np.asarray(picture.pixels).astype(np.int16)
    height, width = pixels.shape[:2]
    if min(height, width) <= 2 * _WINDOW_PX:
        return []
    down, across = _edge_sums(pixels), _edge_sums(pixels.swapaxes(0, 1))
    least = max(20, _LEAST_SIDE_SHARE * min(width, height))
    found = []
    for x1, x2 in combinations(_straightest(down), 2):
        for y1, y2 in combinations(_straightest(across), 2) if x2 - x1 >= least else ():
            w, h = x2 - x1, y2 - y1
            if h < least or w * h > _MAX_AREA_SHARE * width * height:
                continue
            sides = [(down[y2, x] - down[y1, x]) / h for x in (x1, x2) if 0 < x < width]
            sides += [(across[x2, y] - across[x1, y]) / w for y in (y1, y2) if 0 < y < height]
            fits = max(w, h) <= _MAX_ASPECT * min(w, h) and len(sides) >= 2
            if fits and min(sides) >= _LEAST_EDGE and sum(sides) >= _LEAST_MEAN_EDGE * len(sides):
                found.append((sum(sides) / len(sides) * (w * h) ** 0.25, (x1, y1, x2, y2)))
    kept: list[Box] = []
    for _, box in sorted(found, reverse=True):  # A whole flag comes before its stripes.
        if all(boxes.overlap(box, other) < 0.2 for other in kept):
            kept.append(box)
    return [picture.to_full(*box) for box in kept[:_MAX_INSETS]]


def _edge_sums(pixels: np.ndarray) -> np.ndarray:
    """At [y, x]: in how many rows above y there is a sharp step from column x - 1 to x."""
    steps = np.pad(np.abs(np.diff(pixels, axis=1)).max(axis=2), ((0, 0), (2, 2)))
    middle = steps[:, 1:-1]
    is_edge = (middle >= _STEP) & (middle >= steps[:, :-2]) & (middle >= steps[:, 2:])
    return np.pad(is_edge.cumsum(axis=0), ((1, 0), (0, 0)))


def _straightest(sums: np.ndarray) -> list[int]:
    """The columns with the most unbroken edge, and the picture's own two."""
    runs = (sums[_WINDOW_PX:] - sums[:-_WINDOW_PX] >= 0.9 * _WINDOW_PX).sum(axis=0)
    best = [int(x) for x in np.argsort(-runs)[:_LINES_TRIED] if runs[x]]
    return sorted({0, *best, sums.shape[1] - 1})
