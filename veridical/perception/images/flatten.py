"""Turns any of Pillow's modes into RGB, strip by strip, so that no full-size copy is made."""

from collections.abc import Callable, Iterator

import numpy as np
from PIL import Image, ImageStat

_STRIP_PIXELS = 2**20
_WHITE_INK = 240


def strips(image: Image.Image, top: int = 0) -> Iterator[Image.Image]:
    """Its rows from `top` down, a few at a time."""
    rows = max(1, _STRIP_PIXELS // max(1, image.width))
    for y in range(top, image.height, rows):
        yield image.crop((0, y, image.width, min(y + rows, image.height)))


def flattened(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """As a viewer shows it at this size. A plain `convert` whitens 16 bits and blackens alpha."""
    shown, narrow, y = _viewer_of(image), Image.new("RGB", (size[0], image.height)), 0
    for strip in strips(image):
        narrow.paste(shown(strip).convert("RGB").resize((size[0], strip.height)), (0, y))
        y += strip.height
    return narrow if narrow.size == size else narrow.resize(size)


def _viewer_of(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """How a strip is shown depends on the whole image."""
    if image.mode.startswith(("I", "F")):
        # Scanners and X-ray machines often fill only 10 to 14 of the 16 bits.
        most = np.max([_values(strip).max() for strip in strips(image)])
        scale = 255 / 2 ** np.ceil(np.log2(max(float(most), 1)))
        return lambda strip: Image.fromarray((_values(strip) * scale).round().astype(np.uint8))
    if image.has_transparency_data:
        backdrop = "black" if _ink(image) > _WHITE_INK else "white"
        return lambda strip: Image.alpha_composite(
            Image.new("RGBA", strip.size, backdrop), strip.convert("RGBA")
        )
    return lambda strip: strip


def _values(strip: Image.Image) -> np.ndarray:
    return np.asarray(strip, dtype=np.float32).clip(min=0)


def _ink(image: Image.Image) -> float:
    """The mean grey of what isn't clear."""
    parts = (strip.convert("RGBA") for strip in strips(image))
    counts = np.sum([part.convert("L").histogram(part.getchannel("A")) for part in parts], axis=0)
    return ImageStat.Stat(counts.tolist()).mean[0]
