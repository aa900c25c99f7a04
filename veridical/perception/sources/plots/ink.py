"""Tells a chart's bars and curves from its ground, grid and text."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from veridical.perception.scene import Box

_FAINT = 36
_PALE = 26
_GREY = 16
_SOLID_PX = 6
_RULED_SHARE = 0.55
_LEAST_SERIES_SHARE = 0.04
_SPECK_PX = 14


@dataclass(frozen=True)
class Ink:
    """Of the plot's area, turned so that values run along the rows' index."""

    edges: np.ndarray
    """True where a mark begins or ends, or changes colour."""
    is_filled: bool
    """Bars or areas, not curves."""
    colours: int
    bars: tuple[tuple[int, int], ...]
    """The first and last column of each filled shape that stands alone."""
    runs_out: tuple[bool, bool]
    """Whether a bar crosses the first row, and the last."""
    is_cut: bool
    """A curve leaves the area, which a legend or a note may have ended too soon."""


def find_ink(area: np.ndarray, ground: np.ndarray, text: Iterable[Box]) -> Ink | None:
    """`text` is in the area's own coordinates."""
    red, green, blue = cv2.split(area)
    chroma = _widest(area) - np.minimum(np.minimum(red, green), blue)
    contrast = _widest(cv2.absdiff(area, np.full_like(area, ground)))
    drawn = (contrast > _FAINT) | ((contrast > _PALE) & (chroma > _PALE / 2))
    grey = chroma <= _GREY
    square = np.ones((_SOLID_PX + 1, _SOLID_PX + 1), np.uint8)
    solid = cv2.morphologyEx(drawn.astype(np.uint8), cv2.MORPH_OPEN, square).astype(bool)
    if (solid & grey).mean() > 0.7:  # A panel in another shade than the page.
        return None

    thin = drawn & ~solid
    rules = thin & grey
    open_rows, open_columns = (~solid).sum(axis=1), (~solid).sum(axis=0)
    thin &= ~(rules & (rules.sum(axis=1) > _RULED_SHARE * open_rows)[:, None])
    thin &= ~(rules & (rules.sum(axis=0) > _RULED_SHARE * open_columns))
    is_filled = bool(solid.sum() > 2 * thin.sum())
    unwritten = np.ones_like(thin)
    for x1, y1, x2, y2 in text:
        unwritten[max(y1, 0) : max(y2, 0), max(x1, 0) : max(x2, 0)] = False
    thin &= unwritten
    # Beside bars, what is thin and grey is an axis or an outline. Beside curves it may be one.
    marks = solid | (thin & ~grey) | (_without_specks(thin & grey) & (not is_filled))
    if marks.sum() < min(area.shape[:2]):
        return None

    if is_filled:  # A grid may be drawn over an area.
        closed = cv2.morphologyEx(solid.astype(np.uint8), cv2.MORPH_CLOSE, square[:5, :1])
        marks[4:-4] |= closed[4:-4] > 0
    edges = np.zeros_like(marks)
    edges[1:] = marks[1:] != marks[:-1]
    changes = _widest(cv2.absdiff(area[4:], area[:-4])) > _FAINT
    changes[4:-4] &= _widest(cv2.absdiff(area[12:], area[:-12])) > _FAINT
    edges[2:-2] |= changes & solid[4:] & solid[:-4] & unwritten[2:-2]
    colours = _colours(area[solid if is_filled else marks], ground)
    rims = slice(_SPECK_PX), slice(-_SPECK_PX, None)  # The rim of a logo is no bar.
    first, last = (bool((solid[rim] & ~grey[rim]).all(axis=0).any()) for rim in rims)
    is_cut = not is_filled and bool((marks & ~grey)[[0, -1]].any())
    return Ink(edges, is_filled, colours, _bars(solid) if is_filled else (), (first, last), is_cut)


def _bars(solid: np.ndarray) -> tuple[tuple[int, int], ...]:
    ends = np.flatnonzero(np.diff(solid.any(axis=0), prepend=False, append=False))
    return tuple((int(start), int(end) - 1) for start, end in ends.reshape(-1, 2))


def _widest(pixels: np.ndarray) -> np.ndarray:
    widest: np.ndarray = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    return widest


def _without_specks(mask: np.ndarray) -> np.ndarray:
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    keep = stats[:, 2:4].min(axis=1) > _SPECK_PX / 2
    keep[0] = False
    kept: np.ndarray = keep[labels]
    return kept


def _colours(pixels: np.ndarray, ground: np.ndarray) -> int:
    """A soft edge lies between its colour and the ground's, so only direction counts."""
    away = pixels[:: len(pixels) // 2000 + 1].astype(np.float32) - ground
    away /= np.linalg.norm(away, axis=1, keepdims=True) + 1e-6
    count, least = 0, _LEAST_SERIES_SHARE * len(away)
    while len(away) > least and count < 8:
        tries = away[:: len(away) // 16 + 1]
        alike = away @ tries.T > 0.99
        biggest = alike[:, alike.sum(axis=0).argmax()]
        if biggest.sum() <= least:
            break
        away, count = away[~biggest], count + 1
    return count
