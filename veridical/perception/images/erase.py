"""Takes regions out of a picture, and fills them in from their surroundings."""

import io
from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from veridical._errors import TooLargeError
from veridical.perception.boxes import area, around, gaps, grown, overlap
from veridical.perception.images.decode import decode, encode, inspect
from veridical.perception.scene import Box, Colour

# A text box hugs its glyphs. Outlines and the edge of a label's backing lie just outside.
_MARGIN = 0.3
_MAX_MARGIN_SHARE = 0.02
_SURROUNDINGS_PX = 16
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
    _erase(picture.pixels, [*boxes], [*keep], [*strokes])
    files = _encodings(picture.pixels, is_lossless)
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
    image: Image.Image,
    boxes: Sequence[Box],
    keep: Sequence[Box],
    strokes: Sequence[tuple[Box, Colour]],
) -> None:
    """The margin around `boxes` goes too, except where it reaches into `keep`.

    Of a stroke's box only that colour goes, since a ring may hold the picture's own content.
    """
    most_margin = max(image.size) * _MAX_MARGIN_SHARE
    reach = round(most_margin) + _SURROUNDINGS_PX
    places = [*boxes, *(box for box, _ in strokes)]
    # Window by window, since inpainting takes some 15 bytes for each pixel that it is given.
    for window in _merged(grown(box, reach, image.size) for box in places):
        cleaned = _cleaned(
            np.asarray(image.crop(window)),
            [_within(window, box) for box in boxes if _meets(box, window)],
            [_within(window, box) for box in keep if _meets(box, window)],
            [(_within(window, box), ink) for box, ink in strokes if _meets(box, window)],
            most_margin,
        )
        image.paste(Image.fromarray(cleaned), window[:2])


def _merged(boxes: Iterable[Box]) -> list[Box]:
    """Boxes that cover these, and don't overlap."""
    apart: list[Box] = []
    for box in filter(area, boxes):
        while touched := [other for other in apart if overlap(box, other)]:
            apart = [other for other in apart if other not in touched]
            box = around([box, *touched])
        apart.append(box)
    return apart


def _meets(box: Box, window: Box) -> bool:
    """Unlike `overlap`, also for a box with no width."""
    return max(gaps(box, window)) <= 0


def _within(window: Box, box: Box) -> Box:
    x, y = window[:2]
    return max(0, box[0] - x), max(0, box[1] - y), box[2] - x, box[3] - y


def _cleaned(
    original: np.ndarray,
    boxes: Iterable[Box],
    keep: Iterable[Box],
    strokes: Iterable[tuple[Box, Colour]],
    most_margin: float,
) -> np.ndarray:
    pixels, (height, width) = original.copy(), original.shape[:2]
    wanted, textured = np.zeros((2, height, width), np.uint8)
    for x1, y1, x2, y2 in boxes:
        wanted[y1:y2, x1:x2] = 1
        pad = max(2, round(min(min(x2 - x1, y2 - y1) * _MARGIN, most_margin)))
        patch = np.s_[max(0, y1 - pad) : y2 + pad, max(0, x1 - pad) : x2 + pad]
        if (fill := _flat_fill(pixels[patch])) is not None:
            pixels[patch] = fill
        else:
            textured[patch] = 255
    for box, colour in strokes:
        x1, y1, x2, y2 = grown(box, 2, (width, height))
        is_ink = np.abs(original[y1:y2, x1:x2].astype(np.int16) - colour).max(axis=2) <= _SAME_INK
        textured[y1:y2, x1:x2][cv2.dilate(is_ink.astype(np.uint8), np.ones((5, 5))) > 0] = 255
    if textured.any():
        pixels = cv2.inpaint(pixels, textured, 3, cv2.INPAINT_TELEA)
    for x1, y1, x2, y2 in keep:
        patch = np.s_[y1:y2, x1:x2]
        pixels[patch] = np.where(wanted[patch][..., None], pixels[patch], original[patch])
    return pixels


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
