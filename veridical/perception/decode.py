"""Bytes become upright RGB pixels."""

import io
import math
import threading
from dataclasses import dataclass

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps, ImageStat, UnidentifiedImageError

from veridical._errors import InputError, TooLargeError
from veridical.perception.scene import Box

pillow_heif.register_heif_opener()

# Left open, Pillow would also hand PostScript to Ghostscript.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "PPM", "JPEG2000")
MAX_SIDE_PX = 2000
_LEAST_DRAFT_PX = 1900
_WHITE_INK = 240
_AT_FULL_SIZE = threading.Semaphore(2)  # Each may take half a gigabyte.


class NotAnImageError(InputError):
    """The bytes are in no image format that we know."""


class CorruptImageError(InputError):
    """The bytes begin as an image, and then break."""


@dataclass(frozen=True)
class Picture:
    pixels: Image.Image
    """Upright RGB, at most `MAX_SIDE_PX` a side."""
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
    too_large = f"the limit of {max_mpx:g} megapixels (max_image_mpx). Send a smaller image."
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise TooLargeError(f"The image is past {too_large}") from error
    except UnidentifiedImageError as error:
        raise NotAnImageError(
            "This is no image. Use JPEG, PNG, WebP, GIF, BMP, TIFF, HEIC or AVIF."
        ) from error
    except Exception as error:  # Pillow's plug-ins raise many kinds on a broken file.
        raise CorruptImageError(f"The image is corrupt: {error}") from error
    if image.width * image.height > max_mpx * 1e6:
        raise TooLargeError(f"The image has {image.width}x{image.height} pixels, past {too_large}")
    return image


def decode(data: bytes, max_mpx: float = float("inf")) -> Picture:
    image = inspect(data, max_mpx)
    try:
        # A phone's MPO file is one photo with previews.
        more_frames = image.format != "MPO" and getattr(image, "is_animated", False)
        turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        # Pillow reports a TIFF's size as already turned.
        size = image.size[::-1] if turned and image.format != "TIFF" else image.size
        # A large JPEG is decoded at a half or a quarter of its size, where that still suffices.
        scale = min(1, _LEAST_DRAFT_PX / max(image.size))
        image.draft(None, (math.ceil(image.width * scale), math.ceil(image.height * scale)))
        with _AT_FULL_SIZE:
            pixels = to_rgb(image)
            image.close()
            pixels.thumbnail((MAX_SIDE_PX, MAX_SIDE_PX))
    except Exception as error:
        raise CorruptImageError(f"The image is corrupt: {error}") from error
    return Picture(pixels, size, more_frames)


def to_rgb(image: Image.Image) -> Image.Image:
    """The image as a viewer shows it. A plain `convert` whitens 16 bits and blackens alpha."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):
        # Scanners and X-ray machines often fill only 10 to 14 of the 16 bits.
        values = np.asarray(image, dtype=np.float32).clip(min=0)
        peak = 2 ** np.ceil(np.log2(max(float(values.max()), 1)))
        image = Image.fromarray((values * (255 / peak)).round().astype(np.uint8))
    if image.has_transparency_data:
        image = image.convert("RGBA")
        ink = ImageStat.Stat(image.convert("L"), image.getchannel("A")).mean[0]
        backdrop = Image.new("RGBA", image.size, "black" if ink > _WHITE_INK else "white")
        image = Image.alpha_composite(backdrop, image)
    return image.convert("RGB")


def encode(pixels: Image.Image, *, lossless: bool = True) -> bytes:
    """As a PNG, or as a fine JPEG where size matters more."""
    buffer = io.BytesIO()
    if lossless:
        pixels.save(buffer, "PNG", compress_level=3)
    else:
        pixels.save(buffer, "JPEG", quality=95, subsampling=0)
    return buffer.getvalue()


def encode_like(pixels: Image.Image, original: bytes) -> bytes:
    """A JPEG stays one: as a PNG it is many times the size, and may pass an upstream's limit."""
    return encode(pixels, lossless=not original.startswith(b"\xff\xd8"))
