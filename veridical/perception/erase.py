"""Takes regions out of a picture, and fills them in from their surroundings."""

from collections.abc import Iterable

import cv2
import numpy as np
from PIL import Image

from veridical.perception.decode import Picture
from veridical.perception.scene import Box

# A text box hugs its glyphs. Outlines and the edge of a label's backing lie just outside.
_MARGIN = 0.3


def erase(picture: Picture, boxes: Iterable[Box]) -> Image.Image:
    pixels = np.asarray(picture.pixels)
    mask = np.zeros(pixels.shape[:2], np.uint8)
    scale = picture.pixels.width / picture.size[0]
    for box in boxes:
        x1, y1, x2, y2 = (round(value * scale) for value in box)
        pad = max(2, round(min(x2 - x1, y2 - y1) * _MARGIN))
        mask[max(0, y1 - pad) : y2 + pad, max(0, x1 - pad) : x2 + pad] = 255
    return Image.fromarray(cv2.inpaint(pixels, mask, 3, cv2.INPAINT_TELEA))
