"""Bytes become upright RGB pixels."""

import io
import math
import threading
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from dataclasses import dataclass

import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from veridical._errors import InputError, TooLargeError
from veridical._forks import PerProcess
from veridical.perception.images import containers
from veridical.perception.images.flatten import flattened, strips
from veridical.perception.scene import Box, Defect

pillow_heif.register_heif_opener()

# Left open, Pillow would also hand PostScript to Ghostscript.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "PPM", "JPEG2000")
_USE = "Use JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC, AVIF or PDF."
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_SIDEWAYS = {_TURNS[orientation] for orientation in (5, 6, 7, 8)}
MAX_SIDE_PX = 2000
_LEAST_SHOWN_SHARE = 0.1
_LEAST_DRAFT_PX = 1900
_HUGE_PIXELS = 17e6
_ONE_HUGE = PerProcess(threading.Lock)
_TWO_ORDINARY = PerProcess(lambda: threading.Semaphore(2))


class UnreadableImageError(InputError):
    """We get no pixels from the bytes."""

    defect: Defect = "corrupt"


class NotAnImageError(UnreadableImageError):
    """The bytes are in no image format."""


class CorruptImageError(UnreadableImageError):
    """The bytes begin as an image, and break before any decoder has a picture to show."""


class OpaqueImageError(UnreadableImageError):
    """Another decoder may show what ours can't, so this says nothing of the image."""

    defect = "opaque"


@dataclass(frozen=True)
class Picture:
    pixels: Image.Image
    """Upright RGB. Unless it was wanted whole, at most `MAX_SIDE_PX` a side."""
    size: tuple[int, int]
    """Of the upright image before it was reduced."""
    has_more_frames: bool

    def to_full(self, x1: float, y1: float, x2: float, y2: float) -> Box:
        """A box in `pixels`, as a box in the full-size image."""
        width, height = self.size
        xs = np.clip(np.array([x1, x2]) * width / self.pixels.width, 0, width)
        ys = np.clip(np.array([y1, y2]) * height / self.pixels.height, 0, height)
        return round(xs[0]), round(ys[0]), round(xs[1]), round(ys[1])

    def to_reduced(self, box: Box) -> Box:
        x1, y1, x2, y2 = (round(value * self.pixels.width / self.size[0]) for value in box)
        return x1, y1, x2, y2


def inspect(data: bytes, max_mpx: float) -> Image.Image:
    """Reads the header alone, and raises unless it is an image's within the limit."""
    try:
        return _open(data, max_mpx)
    except UnreadableImageError:
        return _open_bare(data, max_mpx)


def decode(data: bytes, max_mpx: float = float("inf"), *, is_whole: bool = False) -> Picture:
    """`is_whole` keeps a large image at its full size."""
    with suppress(UnreadableImageError):
        return _picture(_open(data, max_mpx), is_whole)
    try:
        return _picture(_open_bare(data, max_mpx), is_whole)
    except OpaqueImageError as error:
        if _breaks_at_once(data):
            raise CorruptImageError("The image is corrupt: it breaks off at its start.") from error
        raise


def _open(data: bytes, max_mpx: float) -> Image.Image:
    too_large = f"the limit of {max_mpx:g} megapixels (max_image_mpx). Send a smaller image."
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise TooLargeError(f"The image is past {too_large}") from error
    except Exception as error:  # Pillow's plug-ins raise many kinds on a broken file.
        if containers.may_be_an_image(data):
            raise OpaqueImageError(f"The image can't be opened. {_USE}") from error
        if data.startswith((containers.PNG, containers.JPEG)):
            raise CorruptImageError("The image is corrupt: it holds no pixels.") from error
        raise NotAnImageError(f"This is no image. {_USE}") from error
    if image.width * image.height > max_mpx * 1e6:
        raise TooLargeError(f"The image has {image.width}x{image.height} pixels, past {too_large}")
    return image


def _open_bare(data: bytes, max_mpx: float) -> Image.Image:
    """Pillow refuses a whole file for a fault in its metadata, which a viewer passes over."""
    bare, exif = containers.without_metadata(data)
    image = _open(bare, max_mpx)
    if exif:
        image.info["exif"] = exif
    return image


def _picture(image: Image.Image, is_whole: bool) -> Picture:
    try:
        # A phone's MPO file is one photo with previews.
        more_frames = image.format != "MPO" and getattr(image, "is_animated", False)
        # Pillow reports a TIFF's size as already turned.
        size, is_upright = image.size, image.format == "TIFF"
        # A large JPEG is decoded at a half or a quarter of its size, where that still suffices.
        scale = 1 if is_whole else min(1, _LEAST_DRAFT_PX / max(image.size))
        image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        is_huge = image.width * image.height > _HUGE_PIXELS and not is_whole
        with _room_for(size):
            turn = _turn_of(image)
            pixels = flattened(image, _reduced(image.size) if is_huge else image.size)
            image.close()
            if turn is not None:
                pixels = pixels.transpose(turn)
            if not is_whole:
                pixels.thumbnail((MAX_SIDE_PX, MAX_SIDE_PX))
        if turn in _SIDEWAYS and not is_upright:
            size = size[::-1]
    except Exception as error:
        raise OpaqueImageError(f"The image can't be decoded: {error}. {_USE}") from error
    return Picture(pixels, size, more_frames)


def _reduced(size: tuple[int, int]) -> tuple[int, int]:
    width, height = (max(1, round(side * MAX_SIDE_PX / max(size))) for side in size)
    return width, height


def _room_for(size: tuple[int, int]) -> AbstractContextManager[object]:
    """A decoder takes up to 8 bytes for each pixel of the file, however few of them we keep."""
    return _ONE_HUGE() if size[0] * size[1] > _HUGE_PIXELS else _TWO_ORDINARY()


def _breaks_at_once(data: bytes) -> bool:
    """A viewer shows a PNG or a JPEG down to where it breaks, and fills the rest evenly."""
    is_png = data.startswith(containers.PNG) and data[12:16] == b"IHDR"
    if not (is_png or data.startswith(containers.JPEG)):
        return False
    with suppress(Exception):  # What we can't tell is no evidence.
        bare, _ = containers.without_metadata(data)
        image = Image.open(io.BytesIO(bare + containers.END_OF_JPEG), formats=("PNG", "JPEG"))
        with _room_for(image.size), closing(image):
            with suppress(OSError, SyntaxError) if is_png else nullcontext():
                image.load()
            image.tile = []  # Or the next use would decode it again.
            width, height = image.size
            fill = np.asarray(image.crop((width - 1, height - 1, width, height)))
            below = strips(image, math.ceil(height * _LEAST_SHOWN_SHARE))
            return all((np.asarray(strip) == fill).all() for strip in below)
    return False


def _turn_of(image: Image.Image) -> Image.Transpose | None:
    """`ImageOps.exif_transpose` also writes the EXIF block anew, and raises on any odd tag."""
    image.load()
    try:
        return _TURNS[image.getexif()[ExifTags.Base.Orientation]]
    except Exception:  # With none that can be read, a viewer leaves the image as it is.
        return None


def to_rgb(image: Image.Image) -> Image.Image:
    """The image as a viewer shows it."""
    turn, pixels = _turn_of(image), flattened(image, image.size)
    return pixels if turn is None else pixels.transpose(turn)


def encode(pixels: Image.Image, *, lossless: bool = True) -> bytes:
    """As a PNG, or as a fine JPEG where size matters more."""
    buffer = io.BytesIO()
    if lossless:
        pixels.save(buffer, "PNG", compress_level=3)
    else:
        pixels.save(buffer, "JPEG", quality=95, subsampling=0)
    return buffer.getvalue()
