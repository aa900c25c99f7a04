import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.fakes import IMAGE, drawing, saved
from veridical._errors import TooLargeError
from veridical.perception.images.decode import (
    CorruptImageError,
    NotAnImageError,
    OpaqueImageError,
    decode,
)


def distance(a, b):
    return np.abs(np.asarray(a, float) - np.asarray(b, float)).mean()


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        ("RGB", "JPEG", {"progressive": True}),
        ("CMYK", "JPEG", {}),
        ("RGBA", "PNG", {}),
        *(("RGB", kind, {}) for kind in ("WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF")),
    ],
)
def test_each_format_gives_the_same_pixels(mode, kind, options):
    picture = decode(saved(drawing().convert(mode), kind, **options))
    assert distance(picture.pixels, drawing()) < 3


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_exif_rotation_is_applied_once(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    picture = decode(saved(drawing().rotate(90, expand=True), kind, exif=exif.tobytes()))
    assert picture.size == (640, 480)
    assert distance(picture.pixels, drawing()) < 3


@pytest.mark.parametrize("bits", [12, 16])
def test_deep_grey_is_scaled_and_not_clipped_to_white(bits):
    grey = drawing().convert("L")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) << (bits - 8))
    assert distance(decode(saved(deep)).pixels.convert("L"), grey) < 2


@pytest.mark.parametrize(("ink", "backdrop"), [(0, 255), (255, 0)])
def test_ink_on_nothing_stays_visible(ink, backdrop):
    image = Image.new("RGBA", (64, 64), (ink, ink, ink, 0))
    image.paste((ink, ink, ink, 255), (0, 0, 20, 20))
    pixels = decode(saved(image)).pixels
    assert (pixels.getpixel((5, 5))[0], pixels.getpixel((40, 40))[0]) == (ink, backdrop)


def test_boxes_of_a_reduced_image_are_in_its_full_size():
    picture = decode(saved(drawing((4000, 3000)), "JPEG"))
    assert picture.pixels.size == (2000, 1500)
    assert picture.to_full(10, 10, 5000, 100) == (20, 20, 4000, 200)


@pytest.mark.parametrize(
    ("data", "limit", "error"),
    [
        (b"%!PS-Adobe-3.0 EPSF-3.0", 1, OpaqueImageError),
        (b"", 1, NotAnImageError),
        (IMAGE[:60], 1, CorruptImageError),
        (IMAGE, 0.1, TooLargeError),
    ],
    ids=["postscript", "empty", "cut", "large"],
)
def test_bad_bytes_raise_their_own_error(data, limit, error):
    with pytest.raises(error):
        decode(data, limit)
