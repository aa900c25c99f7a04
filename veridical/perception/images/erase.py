"""Takes regions out of a picture, and fills them in from their surroundings."""

import io
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from PIL import Image

from veridical._errors import TooLargeError
from veridical.perception.boxes import grown
from veridical.perception.images.decode import Picture, decode, encode, inspect
from veridical.perception.scene import Box, Colour

# A text box hugs its glyphs. Outlines and the edge of a label's backing lie just outside.
_MARGIN = 0.3
_MAX_MARGIN_SHARE = 0.02
_SAME_COLOUR = 12
_SAME_INK = 70
_FLAT_RIM = 0.7
_MOST_BYTES = 3_700_000
"""Bedrock and Google Cloud take 5 MB an image, in base64."""
_MOST_MPX = 52
_LOSSLESS = ("PNG", "GIF", "BMP", "TIFF")


def erased(
    data: bytes,
    boxes: Iterable[Box],
    keep: Iterable[Box] = (),
    strokes: Iterable[tuple[Box, Colour]] = (),
) -> bytes | None:
    """The file without those regions. It keeps its size in pixels, which answers may refer to.

    None where that would lose frames, or pass a limit that the original kept to.
    """
    try:
        is_lossless = inspect(data, _MOST_MPX).format in _LOSSLESS
    except TooLargeError:
        return None
    picture = decode(data, is_whole=True)
    if picture.has_more_frames:
        return None
    files = _encodings(_erase(picture, boxes, keep, strokes), is_lossless)
    return next((file for file in files if len(file) <= max(_MOST_BYTES, len(data))), None)


def _encodings(pixels: Image.Image, is_lossless: bool) -> Iterator[bytes]:
    """From the finest to the smallest."""
    if is_lossless:
        yield encode(pixels)
    yield encode(pixels, lossless=False)
    for quality in (88, 75, 55):
        pixels.save(buffer := io.BytesIO(), "JPEG", quality=quality)
        yield buffer.getvalue()


def _erase(
    picture: Picture,
    boxes: Iterable[Box],
    keep: Iterable[Box],
    strokes: Iterable[tuple[Box, Colour]],
) -> Image.Image:
    """The margin around `boxes` goes too, except where it reaches into `keep`.

    Of a stroke's box only that colour goes, since a ring may hold the picture's own content.
    """
    original = np.asarray(picture.pixels)
    pixels, (height, width) = original.copy(), original.shape[:2]
    wanted, textured = np.zeros((2, height, width), np.uint8)
    for box in boxes:
        x1, y1, x2, y2 = picture.to_reduced(box)
        wanted[y1:y2, x1:x2] = 1
        pad = min(min(x2 - x1, y2 - y1) * _MARGIN, max(width, height) * _MAX_MARGIN_SHARE)
        pad = max(2, round(pad))
        area = np.s_[max(0, y1 - pad) : y2 + pad, max(0, x1 - pad) : x2 + pad]
        if pixels[area].size and (fill := _flat_fill(pixels[area])) is not None:
            pixels[area] = fill
        else:
            textured[area] = 255
    for box, colour in strokes:
        x1, y1, x2, y2 = grown(picture.to_reduced(box), 2, picture.pixels.size)
        is_ink = np.abs(original[y1:y2, x1:x2].astype(np.int16) - colour).max(axis=2) <= _SAME_INK
        textured[y1:y2, x1:x2][cv2.dilate(is_ink.astype(np.uint8), np.ones((5, 5))) > 0] = 255
    if textured.any():
        pixels = cv2.inpaint(pixels, textured, 3, cv2.INPAINT_TELEA)
    for box in keep:
        x1, y1, x2, y2 = picture.to_reduced(box)
        area = np.s_[y1:y2, x1:x2]
        pixels[area] = np.where(wanted[area][..., None], pixels[area], original[area])
    return Image.fromarray(pixels)


def _flat_fill(patch: np.ndarray) -> np.ndarray | None:
    """For a patch on plain ground: that ground, with the lines and bars that run through it."""
    patch = patch.astype(np.int16)
    top, bottom, left, right = patch[:1], patch[-1:], patch[:, :1], patch[:, -1:]
    rim = np.concatenate([side.reshape(-1, 3) for side in (top, bottom, left, right)])
    ground = np.median(rim, axis=0)
    if _alike(rim, ground).mean() < _FLAT_RIM:
        return None
    fill = np.broadcast_to(ground, patch.shape)
    for a, b in ((left, right), (top, bottom)):
        fill = np.where(_alike(a, b) & ~_alike(a, ground), a, fill)
    return fill


def _alike(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(a - b).max(axis=-1, keepdims=True) <= _SAME_COLOUR)
