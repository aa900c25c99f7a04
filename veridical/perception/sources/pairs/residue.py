"""Where two matched images differ by more than their own noise explains."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

_CONTRASTS = np.array([0, 4, 10, 20, 35, 55, 80, 120, 180, 256])
_LEAST_IN_BIN = 60
_MAX_SPOTS = 40
_MOST_WANDER_PX = 2
_CELL_PX = 32
_MANY_CELLS = 10
_JOIN_PX = 9
_LEAST_PIXELS = 5


@dataclass(frozen=True)
class _Band:
    channels: slice
    """Of Y, Cr and Cb."""
    blur_px: float
    floor: float
    """A gap of fewer grey levels is never sure."""
    spread: float
    """Times the usual gap at edges as strong, it is still noise."""
    slack: float
    """The share of an edge's contrast that may be noise, if the pair has any."""
    most: float
    """The usual gap is no more than this share of the contrast. A greater one is a change."""


# Codecs keep colour at half the size, so it is compared more coarsely.
_BANDS = (
    _Band(slice(0, 1), 1.0, 16, 4.5, 0.05, 0.12),
    _Band(slice(0, 1), 2.5, 9, 4.0, 0.02, 0.07),
    _Band(slice(1, 3), 2.2, 9, 3.0, 0.14, 0.10),
)
_FAINT = 0.62


@dataclass(frozen=True)
class Spot:
    window: tuple[slice, slice]
    """Rows and columns."""
    mask: np.ndarray
    """Within the window."""
    strength: float
    """From 1 it is sure."""


@dataclass(frozen=True)
class Residue:
    spots: list[Spot]
    """The strongest first."""
    noise: float
    """The usual gap in grey levels."""
    share: float
    """Of the image that is in spots."""
    is_rough: bool
    """True when edges differ all over, so that only what lies beyond them was looked for."""

    @property
    def sure(self) -> int:
        return sum(spot.strength >= 1 for spot in self.spots)


def residue(first: np.ndarray, second: np.ndarray, shared: np.ndarray) -> Residue:
    planes = [cv2.split(cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb)) for image in (first, second)]
    stride = max(1, round((shared.size / 40_000) ** 0.5)) | 1
    some = np.s_[::stride, ::stride]
    gaps = [cv2.subtract(a, b) * shared for a, b in zip(*planes, strict=True)]
    noise = float(np.percentile(abs(gaps[0][some][shared[some]]), 75)) if shared[some].any() else 0
    # An edge that only one image has is the change itself, and excuses nothing.
    light, colour = (
        np.minimum(*(_contrast(p[at]) for p in planes)) for at in (np.s_[:1], np.s_[1:])
    )
    colour = cv2.add(colour, light // 6)
    at_edges = cv2.blur(abs(gaps[0]), (5, 5))[some][light[some] > 10]
    is_exact = at_edges.size > 0 and np.mean(at_edges < 0.3) > 0.7

    is_vivid = colour > 50  # At such an edge a codec lets the colour bleed.
    score = np.zeros(shared.shape, np.float32)
    for band in _BANDS:
        parts = [cv2.GaussianBlur(gap, (0, 0), band.blur_px) for gap in gaps[band.channels]]
        gap = abs(parts[0]) if len(parts) == 1 else cv2.magnitude(*parts)
        contrast = light if len(parts) == 1 else colour
        usual = _usual(gap[some][shared[some]], contrast[some][shared[some]], band)
        levels = np.arange(256)
        limit = band.floor + band.spread * usual + (0 if is_exact else band.slack * levels)
        own = gap / cv2.LUT(contrast, limit.astype(np.float32))
        if len(parts) > 1 and not is_exact:
            own[(own < 1) & is_vivid] = 0
        score = np.maximum(score, own)
    share = float((score > _FAINT)[shared].mean())
    reach_px = 0
    while reach_px < _MOST_WANDER_PX and _edges_wander(score, light):
        reach_px += 1
        score = np.minimum(score, _past_edges(first, second, light, reach_px))
    # Where the rest agrees to the last bit, any gap at all may be a change.
    spots = _spots(score, is_vivid, 0.1 if is_exact and noise < 0.3 else _FAINT)
    return Residue(spots, noise, share, is_rough=reach_px > 0)


def _edges_wander(score: np.ndarray, contrast: np.ndarray) -> bool:
    """As they do in two scans of one thing: a little, and nearly everywhere."""
    cell = np.ones((_CELL_PX, _CELL_PX), np.uint8)
    middles = np.s_[_CELL_PX // 2 :: _CELL_PX, _CELL_PX // 2 :: _CELL_PX]
    peaks = cv2.dilate(score, cell)[middles][cv2.dilate(contrast, cell)[middles] > 60]
    return bool((peaks > 0.9).sum() > max(_MANY_CELLS, 0.06 * len(peaks)))


def _past_edges(
    first: np.ndarray, second: np.ndarray, contrast: np.ndarray, reach_px: int
) -> np.ndarray:
    """A score for what an edge that is this far off can't explain."""
    shape = cv2.MORPH_RECT if reach_px == 1 else cv2.MORPH_ELLIPSE
    kernel = cv2.getStructuringElement(shape, (2 * reach_px + 1,) * 2)
    beyond = [
        np.maximum(a - cv2.dilate(b, kernel), cv2.erode(b, kernel) - a).clip(min=0)
        for a, b in ((first, second), (second, first))
    ]
    gap = cv2.GaussianBlur(np.maximum.reduce(cv2.split(np.maximum(*beyond))), (0, 0), 1.5)
    return np.asarray(gap / (14 + 0.3 * contrast), np.float32)


def _contrast(planes: Sequence[np.ndarray]) -> np.ndarray:
    kernel = np.ones((7, 7) if len(planes) == 1 else (11, 11), np.uint8)
    offset = 0 if len(planes) == 1 else 128
    ranges = [
        cv2.morphologyEx(cv2.convertScaleAbs(plane + offset), cv2.MORPH_GRADIENT, kernel)
        for plane in planes
    ]
    return np.asarray(np.maximum.reduce(ranges))


def _usual(gaps: np.ndarray, contrasts: np.ndarray, band: _Band) -> np.ndarray:
    """For each contrast, the gap that this pair has where nothing changed."""
    bins = np.digitize(contrasts, _CONTRASTS) - 1
    middles, usual = (_CONTRASTS[:-1] + _CONTRASTS[1:]) / 2, []
    for at, middle in enumerate(middles):
        own = gaps[bins == at]
        found = np.percentile(own, 70) if len(own) >= _LEAST_IN_BIN else 0
        usual.append(min(found, 4 + band.most * middle))
    return np.interp(np.arange(256), middles, np.maximum.accumulate(usual))


def _spots(score: np.ndarray, is_vivid: np.ndarray, faint: float) -> list[Spot]:
    marked = (score > faint).astype(np.uint8)
    joined = cv2.morphologyEx(marked, cv2.MORPH_CLOSE, np.ones((_JOIN_PX, _JOIN_PX), np.uint8))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    peaks = np.zeros(count, np.float32)
    np.maximum.at(peaks, labels[marked > 0].astype(int), score[marked > 0])
    near_vivid = cv2.dilate(is_vivid.astype(np.uint8), np.ones((7, 7), np.uint8))
    spots = []
    for label in np.argsort(-peaks[1:])[:_MAX_SPOTS] + 1:
        x, y, width, height = map(int, stats[label, :4])
        window = np.s_[y : y + height, x : x + width]
        mask = labels[window] == label
        values = np.sort(score[window][mask])
        strength = float(values[-min(len(values), _LEAST_PIXELS)])
        is_fringe = strength < 1 and min(width, height) < 4 and near_vivid[window].any()
        is_speck = len(values) < _LEAST_PIXELS or is_fringe
        if not is_speck or faint < _FAINT:
            spots.append(Spot(window, mask, strength))
    return sorted(spots, key=lambda spot: -spot.strength)
