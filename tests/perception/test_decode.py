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


HUGE = (4800, 3600)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
def test_a_huge_image_is_reduced_and_turned_as_an_ordinary_one_is(mode):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    small = drawing().convert(mode, dither=Image.Dither.NONE).rotate(90, expand=True)
    huge = small.resize(HUGE[::-1], Image.Resampling.NEAREST)
    picture = decode(saved(huge, exif=exif.tobytes(), compress_level=1))
    assert (picture.size, picture.pixels.size) == (HUGE, (2000, 1500))
    assert (
        distance(picture.pixels.resize((640, 480)), small.rotate(-90, expand=True).convert("RGB"))
        < 1
    )


def test_a_huge_image_is_never_copied_whole():
    data = saved(Image.new("RGBA", HUGE, (200, 0, 0, 128)), compress_level=1)
    sizes, made = [], Image.Image._new
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Image.Image, "_new", lambda a, b: sizes.append(b.size) or made(a, b))
        assert decode(data).pixels.getpixel((0, 0)) == (227, 127, 127)
    assert max(width * height for width, height in sizes) < HUGE[0] * HUGE[1] / 2


def test_the_backdrop_and_the_depth_are_the_same_all_over():
    ink = Image.new("RGBA", (1000, 2000), (255, 255, 255, 0))
    ink.paste("white", (0, 0, 20, 20))
    assert decode(saved(ink)).pixels.getpixel((500, 1999)) == (0, 0, 0)
    deep = np.full((2000, 1000), 256, np.uint16)
    deep[0, 0] = 4095
    assert decode(saved(Image.fromarray(deep))).pixels.getpixel((500, 1999)) == (16, 16, 16)
