"""Takes regions out of a picture, and fills them in from their surroundings."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from veridical._errors import TooLargeError
from veridical.perception.boxes import area, around, gaps, grown, overlap
from veridical.perception.images.decode import MAX_SIDE_PX, decode, encode, inspect
from veridical.perception.scene import Box, Mark

# A text box hugs its glyphs. Outlines and the edge of a label's backing lie just outside.
_MARGIN = 0.3
_MAX_MARGIN_SHARE = 0.02
_SURROUNDINGS_PX = 16
_SAME_COLOUR = 12
_SAME_INK = 70
_FLAT_RIM, _FLAT_COLOURS = 0.7, 3
_MOST_COLOURS = 12
_MOST_BYTES = 3_700_000
"""Bedrock and Google Cloud take 5 MB an image, in base64."""
_MOST_MPX = 52
_LOSSLESS = ("PNG", "GIF", "BMP", "TIFF")


def erased(
    data: bytes,
    boxes: Iterable[Box],
    keep: Iterable[Box] = (),
    marks: Iterable[Mark] = (),
) -> bytes | None:
    """The file without those regions and marks. It keeps its size, which answers may refer to.

    None where that would lose frames, or pass a limit that the original kept to.
    """
    try:
        is_lossless = inspect(data, _MOST_MPX).format in _LOSSLESS
    except TooLargeError:
        return None
    picture = decode(data, is_whole=True)
    if picture.has_more_frames:
        return None
    _erase(picture.pixels, [*boxes], [*keep], [*marks])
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
    image: Image.Image, boxes: Sequence[Box], keep: Sequence[Box], marks: Sequence[Mark]
) -> None:
    """The margin around `boxes` goes too, except where it reaches into `keep`."""
    most_margin = max(image.size) * _MAX_MARGIN_SHARE
    reach = round(most_margin) + _SURROUNDINGS_PX
    # Marks were traced in a reduced picture.
    fringe = 2 * math.ceil(max(image.size) / MAX_SIDE_PX)
    places = [*boxes, *(around((x, y, x + 1, y + 1) for x, y in mark[0]) for mark in marks)]
    # Window by window, since inpainting takes some 15 bytes for each pixel that it is given.
    for window in _merged(grown(box, reach, image.size) for box in places):
        original = np.asarray(image.crop(window))
        drawn = np.zeros(original.shape[:2], np.uint8)
        for mark in marks:
            cv2.fillPoly(drawn, [np.array(edge) - window[:2] for edge in mark], (1,))
        cleaned = _cleaned(
            original,
            [_within(window, box) for box in boxes if _meets(box, window)],
            [_within(window, box) for box in keep if _meets(box, window)],
            _widened(drawn, fringe),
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
    drawn: np.ndarray,
    most_margin: float,
) -> np.ndarray:
    wanted, gone, textured = drawn.copy(), drawn.copy(), np.zeros_like(drawn)
    for x1, y1, x2, y2 in boxes:
        wanted[y1:y2, x1:x2] = True
        pad = max(2, round(min(min(x2 - x1, y2 - y1) * _MARGIN, most_margin)))
        patch = np.s_[max(0, y1 - pad) : y2 + pad, max(0, x1 - pad) : x2 + pad]
        if not original[patch].size:
            continue
        if (own := _own(original[patch], wanted[patch], drawn[patch])) is not None:
            gone[patch] |= ~own
        else:
            gone[patch] = textured[patch] = True
    for x1, y1, x2, y2 in keep:
        gone[y1:y2, x1:x2] &= wanted[y1:y2, x1:x2]
    pixels = original.copy()
    if (gone & ~textured).any() and not gone.all():
        bridged, fill = _bridged(original, gone)
        np.copyto(pixels, fill, where=(bridged & ~textured)[..., None])
        gone &= textured | ~bridged
    return cv2.inpaint(pixels, gone.view(np.uint8), 3, cv2.INPAINT_TELEA) if gone.any() else pixels


def _own(patch: np.ndarray, wanted: np.ndarray, drawn: np.ndarray) -> np.ndarray | None:
    """In a patch on plain ground, the picture's lines and bars, which reach in from outside."""
    is_rim = np.ones_like(wanted)
    is_rim[1:-1, 1:-1] = False
    if not len(rim := patch[is_rim & ~drawn]):
        return None
    ground = np.median(rim, axis=0)
    colours, counts = np.unique(rim, axis=0, return_counts=True)
    is_flat = np.sort(counts)[-_FLAT_COLOURS:].sum() >= _FLAT_RIM * len(rim)
    if not (is_flat or _alike(rim, ground).mean() >= _FLAT_RIM):
        return None
    is_marked = ~_alike(patch, ground) & ~drawn
    entering = colours[np.argsort(-counts)]
    is_like = np.zeros_like(wanted)
    for colour in entering[~_alike(entering, ground)][:_MOST_COLOURS]:
        is_like |= _alike(patch, colour, 2 * _SAME_COLOUR)
    if (inside := patch[wanted & is_marked]).size:  # A letter may touch a line of its own ink.
        ink = inside[np.abs(inside - ground).sum(axis=1).argmax()]
        is_like &= ~_widened(wanted & _alike(patch, ink, _SAME_INK), 1) | ~wanted
    parts = cv2.connectedComponents((is_like & is_marked).view(np.uint8))[1]
    own = _widened(np.isin(parts, parts[is_rim]) & (parts > 0), 1)
    return np.asarray(own & ~_widened(is_marked & wanted & ~own, 2))


def _bridged(pixels: np.ndarray, gone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where a gap has the same colour at both ends, across or down, and the picture so filled."""
    ground = np.median(pixels[~gone], axis=0)
    is_across, across = _spanned(pixels, gone)
    is_down, down = (each.swapaxes(0, 1) for each in _spanned(pixels.swapaxes(0, 1), gone.T))
    # A line that runs through counts for more than the ground on either side of it.
    goes_down = is_down & (~is_across | (_alike(across, ground) & ~_alike(down, ground)))
    is_filled, fill = is_across | is_down, np.where(goes_down[..., None], down, across)
    if (is_ground := _alike(pixels, ground))[~gone].mean() >= _FLAT_RIM:
        is_clear = gone & ~is_filled & ~_widened(~gone & ~is_ground, 3)
        fill[is_clear], is_filled = ground, is_filled | is_clear
    return is_filled, fill


def _spanned(pixels: np.ndarray, gone: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along each row. The ends must go on for a little, unlike two lines that cross the row."""
    last, places = gone.shape[1] - 1, np.arange(gone.shape[1], dtype=np.int32)
    before = np.maximum.accumulate(np.where(gone, -1, places), axis=1)
    after = np.minimum.accumulate(np.where(gone, last + 1, places)[:, ::-1], axis=1)[:, ::-1]
    rows, is_spanned = np.nonzero(gone)[0], np.zeros_like(gone)
    before, after = before[gone], after[gone]
    ends = [
        pixels[rows, np.where(has_it, near, far).clip(0, last)]
        for by in (0, 3)
        for has_it, near, far in (
            (before >= 0, before - by, after + by),
            (after <= last, after + by, before - by),
        )
    ]
    is_open = (before >= 0) | (after <= last)
    is_spanned[gone] = is_open & np.all([_alike(end, ends[0]) for end in ends[1:]], axis=0)
    fill = pixels.copy()
    fill[gone] = np.median(ends, axis=0)
    return is_spanned, fill


def _widened(mask: np.ndarray, by: int) -> np.ndarray:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((2 * by + 1,) * 2)) > 0)


def _alike(a: np.ndarray, b: np.ndarray, reach: int = _SAME_COLOUR) -> np.ndarray:
    return np.asarray(np.abs(a.astype(np.int16) - b.astype(np.int16)).max(axis=-1) <= reach)
