"""Measures what degrades a picture: noise, blur, weather, poor light, compression."""

from collections.abc import Mapping

import cv2
import numpy as np
from PIL import Image

from veridical.perception.scene import Quality

HALF_LOST = 0.5

# About the scale at which the detector sees a picture. Finer flaws don't reach it.
_SHORT_SIDE_PX, _LONG_SIDE_PX = 480, 1280
_TILE_PX = 32
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
_BLOCK_SIDES_PX = range(2, 9)
_BLACK, _WHITE = 6, 250

# For each sign: its flaw, the value where the flaw begins, and where it is whole. Each beginning
# is about where the worst 2% of good photos lie.
_RAMPS = {
    "grain": ("noise", 0.03, 0.05),
    "fineness": ("noise", 0.74, 0.82),
    "sharpness": ("blur", 0.38, 0.32),
    "fine share": ("blur", 0.4, 0.33),
    "detail": ("blur", 0.062, 0.042),
    "specks": ("specks", 0.5, 1.1),
    "haze": ("haze", 0.15, 0.24),
    "contrast": ("low contrast", 0.6, 0.35),
    "black": ("darkness", 0.18, 0.45),
    "white": ("glare", 0.35, 0.6),
    "grid": ("compression", 1.01, 1.12),
    "flat": ("compression", 0.05, 0.22),
    "levels": ("compression", 60, 25),
}
# Paper and screens are white, flat and sharply ruled by nature.
_IN_PRINT = {"grain": (0.05, 0.1), "sharpness": (0.37, 0.31)}
# How much likelier the image-text model finds it that the view is veiled, in log odds.
_VEILED = (0.8, 2.0)


def measure(pixels: Image.Image) -> Quality:
    if not (signs := _signs(pixels)):
        return Quality()
    flaws: dict[str, float] = {}
    for name, (flaw, *ramp) in _RAMPS.items():
        if share := _along(signs[name], *ramp):
            flaws[flaw] = max(share, flaws.get(flaw, 0))
    return Quality(
        flaws=tuple(flaws),
        loss=max(flaws.values(), default=0),
        print_loss=max(_along(signs[name], *ramp) for name, ramp in _IN_PRINT.items()),
    )


def with_veil(quality: Quality, logits: Mapping[str, float]) -> Quality:
    """Frost, wet glass and the like leave a picture's statistics as they were."""
    if not (share := _along(logits["veiled"] - logits["clear"], *_VEILED)):
        return quality
    update = {"flaws": (*quality.flaws, "distortion"), "loss": max(share, quality.loss)}
    return quality.model_copy(update=update)


def _along(value: float, start: float, end: float) -> float:
    return min(1, max(0, (value - start) / (end - start)))


def _signs(pixels: Image.Image) -> dict[str, float]:
    colours = np.asarray(pixels)
    scale = min(1, _SHORT_SIDE_PX / min(pixels.size), _LONG_SIDE_PX / max(pixels.size))
    if min(pixels.size) * scale < 2 * _TILE_PX:
        return {}
    if scale < 0.75:
        colours = cv2.resize(colours, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    signs = _texture(grey) | _light(colours) | _blocks(grey, colours)
    return {name: float(value) for name, value in signs.items()}


def _tiles(values: np.ndarray) -> np.ndarray:
    """The root mean square in each tile."""
    rows, columns = (side // _TILE_PX for side in values.shape)
    whole = np.square(values[: rows * _TILE_PX, : columns * _TILE_PX])
    return np.asarray(cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA) ** 0.5)


def _busiest(tiles: np.ndarray, activity: np.ndarray) -> np.ndarray:
    return np.asarray(tiles[activity >= np.quantile(activity, 0.7)])


def _texture(bytewise: np.ndarray) -> dict[str, float]:
    grey = bytewise.astype(np.float32)
    finest, fine, coarse = (_tiles(grey - cv2.GaussianBlur(grey, (0, 0), s)) for s in (1, 2, 3))
    lone = grey - cv2.medianBlur(bytewise, 5)

    def rise(down: int, across: int, by: int) -> float:
        height, width = grey.shape
        y, x = 4 + down * by, 4 + across * by
        return cv2.norm(grey[4:-4, 4:-4], grey[y : y + height - 8, x : x + width - 8])

    # The share of a rise over four pixels that is made in one: 0.25 for a smear, 1 for noise.
    steepness = min(rise(*way, 1) / (rise(*way, 4) + 1e-3) for way in _DIRECTIONS)
    return {
        # Nearly every scene has a calm patch, and noise leaves none.
        "grain": np.quantile(fine, 0.03) / 255,
        "fineness": steepness,
        "sharpness": steepness,
        "fine share": np.median(_busiest(finest / (coarse + 1e-3), coarse)),
        "detail": np.quantile(fine, 0.98) / 255,
        # Rain and snow are brighter than what lies around them, all over the picture.
        "specks": np.quantile(_tiles(lone.clip(min=0)) - _tiles(lone.clip(max=0)), 0.3),
    }


def _light(colours: np.ndarray) -> dict[str, float]:
    red, green, blue = cv2.split(np.ascontiguousarray(cv2.blur(colours, (3, 3))[::2, ::2]))
    most, least = (pick(pick(red, green), blue) for pick in (np.maximum, np.minimum))
    low, high = np.quantile(green, (0.002, 0.998))
    return {
        "haze": np.quantile(least, 0.01) / 255,
        "contrast": (high - low) / 255,
        "black": (most <= _BLACK).mean(),
        "white": (most >= _WHITE).mean(),
    }


def _blocks(grey: np.ndarray, colours: np.ndarray) -> dict[str, float]:
    corner = grey[:-1, :-1]
    across, down = cv2.absdiff(corner, grey[:-1, 1:]), cv2.absdiff(corner, grey[1:, :-1])
    counts = np.bincount(colours[::2, ::2, 1].ravel(), minlength=256)[_BLACK:_WHITE]
    shares = counts[counts > 0] / max(counts.sum(), 1)
    is_flat = (across == 0) & (down == 0) & (corner > _BLACK) & (corner < _WHITE)
    contrast = _tiles(cv2.max(across, down).astype(np.float32))
    return {
        "grid": min(_beat(across.clip(max=12).mean(axis=0)), _beat(down.clip(max=12).mean(axis=1))),
        # A clear sky is flat too, so only the busiest parts count.
        "flat": np.median(_busiest(_tiles(is_flat.astype(np.float32)) ** 2, contrast)),
        "levels": np.exp(-(shares * np.log(shares)).sum()),
    }


def _beat(steps: np.ndarray) -> float:
    """How much larger the steps are at every so many pixels than elsewhere."""
    folded = (
        np.median(steps[: len(steps) // n * n].reshape(-1, n), axis=0) for n in _BLOCK_SIDES_PX
    )
    return max(float(phases.max() / (phases.mean() + 0.5)) for phases in folded)
