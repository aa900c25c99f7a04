"""Metadata never matters, and only a file that no decoder could show is corrupt."""

import io
import random
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.fakes import drawing, saved
from veridical import Settings
from veridical._errors import TooLargeError
from veridical.guard.guard import read_image
from veridical.perception.images.decode import decode, inspect
from veridical.perception.sources.quality.statistics import defect_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")

GRAIN = np.random.default_rng(0).normal(0, 6, (480, 640, 3))
PHOTO = Image.fromarray((np.asarray(drawing()) * 0.8 + 20 + GRAIN).clip(0, 255).astype(np.uint8))
PNG, JPEG = saved(PHOTO), saved(PHOTO, "JPEG")
LONG = zlib.compress(b"history " * 300_000)
# Turned a quarter, and with its resolution given as text.
ODD_EXIF = b"II*\0" + struct.pack("<IHHHIIHHI4sI", 8, 2, 274, 3, 1, 6, 282, 2, 3, b"72", 0)


def chunk(kind, body, crc=None):
    crc = zlib.crc32(kind + body) if crc is None else crc
    return len(body).to_bytes(4) + kind + body + crc.to_bytes(4)


def png_with(chunks, at=33, png=PNG):
    return png[:at] + chunks + png[at:]


def jpeg_with(marker, body, jpeg=JPEG):
    return jpeg[:2] + bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body + jpeg[2:]


def with_garbled_exif(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Make] = "Acme"
    return saved(PHOTO, kind, exif=exif.tobytes()).replace(b"MM\0*\0\0\0\x08", b"garbage!")


SIDEWAYS = PHOTO.rotate(90, expand=True)
ODD_METADATA = {
    **{f"EXIF of {k}": with_garbled_exif(k) for k in ("JPEG", "PNG", "WEBP", "AVIF", "HEIF")},
    **{
        f"turned {kind}": saved(SIDEWAYS, kind, exif=b"Exif\0\0" + ODD_EXIF)
        for kind in ("JPEG", "PNG", "WEBP")
    },
    "turned, with long text": png_with(
        chunk(b"zTXt", b"k\0\0" + LONG) + chunk(b"eXIf", ODD_EXIF), png=saved(SIDEWAYS)
    ),
    "turned, with a cut profile": jpeg_with(
        0xE2, b"ICC_PROFILE\0", saved(SIDEWAYS, "JPEG", exif=b"Exif\0\0" + ODD_EXIF)
    ),
    "long XMP": png_with(chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + LONG)),
    "long text at the end": png_with(chunk(b"zTXt", b"k\0\0" + LONG), at=-12),
    "long profile": png_with(chunk(b"iCCP", b"k\0\0" + LONG)),
    "wrong checksum": png_with(chunk(b"tEXt", b"k\0v", crc=1)),
    "cut resolution": png_with(chunk(b"pHYs", b"\0")),
    "EXIF that isn't hex": png_with(chunk(b"tEXt", b"Raw profile type exif\0\n\n\nzz")),
    "cut JFIF": jpeg_with(0xE0, b"JFIF"),
    "cut Adobe note": jpeg_with(0xEE, b"Adobe"),
    "cut Photoshop note": jpeg_with(0xED, b"Photoshop 3.0\08BIM\x04\x04"),
    "garbled MPO": jpeg_with(0xE2, b"MPF\0garbage!"),
}


@pytest.mark.parametrize("name", ODD_METADATA)
def test_odd_metadata_leaves_the_picture_as_it_is(name):
    picture = decode(ODD_METADATA[name])
    assert picture.size == PHOTO.size
    assert np.abs(np.asarray(picture.pixels, float) - np.asarray(PHOTO)).mean() < 7


@pytest.mark.parametrize("name", ["turned JPEG", "EXIF of WEBP", "long text at the end"])
def test_odd_metadata_in_a_pil_image(name):
    given = read_image(Image.open(io.BytesIO(ODD_METADATA[name])), "Image 0", Settings())
    assert decode(given).pixels == decode(ODD_METADATA[name]).pixels


def test_odd_metadata_does_not_lift_the_size_limit():
    with pytest.raises(TooLargeError):
        inspect(ODD_METADATA["long XMP"], 0.1)


def cut(data, share):
    return data[: int(len(data) * share)]


OPAQUE = {
    **{kind: saved(PHOTO, kind) for kind in ("ICO", "TGA", "PCX", "SGI", "DDS", "PDF", "EPS")},
    **{f"cut {k}": cut(saved(PHOTO, k), 0.9) for k in ("PNG", "JPEG", "WEBP", "GIF", "BMP")},
    "half a JPEG": cut(JPEG, 0.5),
    "a first scan": cut(saved(PHOTO, "JPEG", progressive=True), 0.2),
    "12-bit JPEG": JPEG.replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c"),
    "SVG": b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"><circle r="9"/></svg>',
    "JPEG XL": b"\xff\x0a" + random.Random(0).randbytes(999),
    "DICOM": bytes(128) + b"DICM" + random.Random(0).randbytes(999),
}
CORRUPT = {
    "empty": b"",
    "zeros": bytes(999),
    "random": random.Random(0).randbytes(999),
    "an error page": b"<!DOCTYPE html><html><svg></svg>Not found</html>",
    "a PNG's header": PNG[:33],
    "a PNG's first row": PNG[:2000],
    "a JPEG's header": JPEG[:300],
    "a JPEG's first blocks": JPEG[:700],
    "a signature, then noise": PNG[:8] + random.Random(0).randbytes(999),
}


@pytest.mark.parametrize("name", OPAQUE)
def test_what_another_decoder_may_show_is_opaque(name):
    assert defect_of(read_image(OPAQUE[name], "Image 0", Settings())) == "opaque"


def test_a_cut_file_is_opaque_as_a_pil_image_too():
    image = Image.open(io.BytesIO(OPAQUE["cut JPEG"]))
    assert defect_of(read_image(image, "Image 0", Settings())) == "opaque"


@pytest.mark.parametrize("name", CORRUPT)
def test_what_no_decoder_could_show_is_corrupt(name):
    assert defect_of(CORRUPT[name]) == "corrupt"
