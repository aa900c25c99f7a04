"""Names the colours of an object's own pixels."""

import cv2
import numpy as np

from veridical.perception.images.decode import Picture
from veridical.perception.scene import Box, Detection, Scene, Shade
from veridical.perception.sources.base import Context, Facts
from veridical.perception.sources.quality.flaws import HALF_LOST
from veridical.perception.sources.quality.source import is_colourful

_MAX_COLOURED = 8
_SIDE_PX = 64
_LEAST_SIDE_PX = 24
# Hue in degrees: where a name surely holds, and where someone might still use it.
_HUES = {
    "red": ((348, 10), (320, 25)),
    "orange": ((20, 36), (5, 50)),
    "yellow": ((48, 62), (28, 80)),
    "green": ((85, 155), (50, 195)),
    "blue": ((200, 240), (165, 270)),
    "purple": ((268, 300), (235, 345)),
}


def colours(scene: Scene, context: Context) -> Facts:
    wanted = [each for each in scene.objects if each.label in context.needs.colours]
    is_faded = scene.is_photo and scene.quality.loss >= HALF_LOST
    if not wanted or is_faded or not is_colourful(context):
        return {}

    def coloured(thing: Detection) -> Detection:
        found = context.once(("shades", thing.box), lambda: shades(context.picture(), thing.box))
        return thing.model_copy(update={"shades": found})

    first = wanted[:_MAX_COLOURED]
    return {"objects": tuple(coloured(each) if each in first else each for each in scene.objects)}


def shades(picture: Picture, box: Box) -> tuple[Shade, ...]:
    """Empty where the thing is too small to tell."""
    crop = picture.pixels.crop(picture.to_reduced(box))
    if min(crop.size) < _LEAST_SIDE_PX:
        return ()
    pixels = np.asarray(crop.resize((_SIDE_PX, _SIDE_PX)))
    hsv = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2HSV)
    own = _own_pixels(pixels)
    # Surely needs the object's own pixels. Possibly takes the whole box, in case we cut badly.
    return tuple(
        Shade(name=name, surely=float(surely[own].mean()), possibly=float(possibly.mean()))
        for name, (surely, possibly) in by_name(*hsv.transpose(2, 0, 1)).items()
    )


def _own_pixels(pixels: np.ndarray) -> np.ndarray:
    """The middle of a tight box is mostly the object, and its corners mostly aren't."""
    radius = np.hypot(*(np.indices(pixels.shape[:2]) / (_SIDE_PX - 1) * 2 - 1))
    marks = np.select(
        [radius < 0.8, radius < 1.25], [cv2.GC_PR_FGD, cv2.GC_PR_BGD], cv2.GC_BGD
    ).astype(np.uint8)
    cv2.setRNGSeed(0)
    models = np.zeros((2, 1, 65))
    cv2.grabCut(pixels, marks, (0, 0, 0, 0), models[0], models[1], 2, cv2.GC_INIT_WITH_MASK)
    own = marks == cv2.GC_PR_FGD
    return np.asarray(own if own.mean() > 0.15 else radius < 0.6)


def by_name(
    h: np.ndarray, s: np.ndarray, v: np.ndarray
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each colour, the pixels that surely have it and those that possibly do."""

    def within(low: float, high: float) -> np.ndarray:
        return np.asarray((h - low) % 360 <= (high - low) % 360)

    vivid, tinted = (s > 0.45) & (v > 0.3), (s > 0.13) & (v > 0.1)
    named = {
        name: (vivid & within(*surely), tinted & within(*possibly))
        for name, (surely, possibly) in _HUES.items()
    }
    return named | {
        "pink": (
            within(315, 350) & (s > 0.2) & (s < 0.6) & (v > 0.7),
            within(280, 25) & (s > 0.08),
        ),
        "brown": (
            within(15, 38) & (s > 0.35) & (v > 0.2) & (v < 0.55),
            within(345, 60) & (s > 0.1),
        ),
        "black": (v < 0.16, v < 0.4),
        "white": ((s < 0.1) & (v > 0.85), (s < 0.42) & (v > 0.45)),
        "grey": ((s < 0.08) & (v > 0.35) & (v < 0.65), (s < 0.4) & (v > 0.12)),
    }
