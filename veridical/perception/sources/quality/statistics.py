"""What simple statistics say of a picture: whether it shows anything, and what sort it is."""

import numpy as np
from PIL import Image, ImageStat

from veridical.perception.images.decode import UnreadableImageError, decode
from veridical.perception.scene import Defect

_LEAST_SIDE_PX = 4
_LEAST_LONG_SIDE_PX = 16
_BLANK_RANGE = 10
_LEAST_BANDS = 7
_NOISE_CORRELATION = 0.3
_NOISE_BLOCK_PX = 8
_NOISE_EXCESS = 3
# In 99% of COCO's photos under 0.35 of the pixels are flat; in 99% of real charts, over 0.55.
_FLAT_SHARE = 0.5
_COLOURFUL_SATURATION = 20


def defect_of(data: bytes) -> Defect | None:
    try:
        picture = decode(data)
    except UnreadableImageError as error:
        return error.defect
    return None if picture.has_more_frames else defect(picture.pixels)


def defect(pixels: Image.Image) -> Defect | None:
    if min(pixels.size) < _LEAST_SIDE_PX or max(pixels.size) < _LEAST_LONG_SIDE_PX:
        return "tiny"
    grey = np.asarray(pixels.convert("L"), dtype=np.float32)
    if _is_blank(pixels):
        return "blank"
    if _is_striped(grey):
        return "stripes"
    return "noise" if _is_noise(grey) else None


def _is_blank(pixels: Image.Image) -> bool:
    """Sensor and JPEG noise average away over 3 pixels, and one small word on a page doesn't."""
    ranges = np.ptp(np.asarray(pixels.reduce(3)), axis=(0, 1))
    return bool(ranges.max() <= _BLANK_RANGE)


def _is_striped(grey: np.ndarray) -> bool:
    """The same all along one direction, with more bands than a flag or a palette has."""
    for lines in (grey, grey.T):
        profile = lines.mean(axis=0)
        middle = (profile.max() + profile.min()) / 2
        bands = np.count_nonzero(np.diff(profile > middle))
        # The worst spot counts, so that a word on ruled paper is something.
        if bands >= _LEAST_BANDS and np.abs(lines - profile).max() < 0.25 * np.ptp(profile):
            return True
    return False


def _is_noise(grey: np.ndarray) -> bool:
    """Neighbours are unrelated, and no larger shape lies under the grain."""
    grey = grey - grey.mean()
    likeness = max((grey[1:] * grey[:-1]).mean(), (grey[:, 1:] * grey[:, :-1]).mean())
    if likeness >= _NOISE_CORRELATION * grey.var():
        return False
    side = min(_NOISE_BLOCK_PX, min(grey.shape) // 2)
    blocks = np.asarray(Image.fromarray(grey).reduce(side))[:-1, :-1]
    return bool(blocks.var() * side**2 <= _NOISE_EXCESS * grey.var())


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
