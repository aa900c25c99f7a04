"""What simple statistics say of a picture: whether it shows anything, and what sort it is."""

import numpy as np
from PIL import Image, ImageStat

from veridical.perception.scene import Defect

_LEAST_SIDE_PX = 4
_LEAST_LONG_SIDE_PX = 16
_BLANK_RANGE = 6
_NOISE_CORRELATION = 0.2
# In 99% of COCO's photos under 0.35 of the pixels are flat; in 99% of real charts, over 0.55.
_FLAT_SHARE = 0.5
_COLOURFUL_SATURATION = 20


def defect(pixels: Image.Image) -> Defect | None:
    if min(pixels.size) < _LEAST_SIDE_PX or max(pixels.size) < _LEAST_LONG_SIDE_PX:
        return "tiny"
    values = np.asarray(pixels)
    if np.ptp(values, axis=(0, 1)).max() <= _BLANK_RANGE:
        return "blank"
    grey = np.asarray(pixels.convert("L"), dtype=np.float32)
    grey = grey - grey.mean()
    likeness = max((grey[1:] * grey[:-1]).mean(), (grey[:, 1:] * grey[:, :-1]).mean())
    return "noise" if likeness < _NOISE_CORRELATION * grey.var() else None


def is_photo(pixels: Image.Image) -> bool:
    """Charts, screens and drawings are mostly flat colour, which a camera never records."""
    sample = pixels.convert("L")
    sample.thumbnail((400, 400), Image.Resampling.NEAREST, reducing_gap=None)
    grey = np.asarray(sample)
    if min(grey.shape) < 2:
        return False
    flat = (grey[:-1, :-1] == grey[1:, :-1]) & (grey[:-1, :-1] == grey[:-1, 1:])
    return bool(flat.mean() < _FLAT_SHARE)


def is_colourful(pixels: Image.Image) -> bool:
    """Unlike an X-ray, a scan or a pencil drawing."""
    small = pixels.resize((64, 64), Image.Resampling.NEAREST)
    return ImageStat.Stat(small.convert("HSV")).mean[1] > _COLOURFUL_SATURATION
