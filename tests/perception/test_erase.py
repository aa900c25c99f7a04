"""An erased image stands in for the caller's own, so it keeps its size and the vendors' limits."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from tests.fakes import drawing, saved
from veridical.perception.images.erase import erased

NOTE = (12, 12, 200, 30)


def grainy(size):
    grain = np.random.default_rng(0).normal(0, 9, (size[1], size[0], 3))
    return Image.fromarray((np.asarray(drawing(size)) + grain).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(("kind", "size"), [("WEBP", (2400, 1800)), ("JPEG", (4200, 2800))])
def test_a_large_photo_keeps_its_pixels_and_stays_under_5_mb(kind, size):
    result = erased(saved(grainy(size), kind, quality=40), [NOTE])
    image = Image.open(io.BytesIO(result))
    assert image.size == size
    assert len(base64.b64encode(result)) < 5_000_000
    assert image.getpixel((100, 20))[2] < 100  # The note was blue.


def test_a_turned_photo_is_erased_where_a_viewer_sees_the_note():
    exif = Image.Exif()
    exif[0x0112] = 6
    lying = saved(drawing().transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)
    image = Image.open(io.BytesIO(erased(lying, [NOTE])))
    assert (image.size, image.getexif().get(0x0112)) == ((640, 480), None)
    assert image.getpixel((100, 20))[2] < 100


def test_an_animation_is_left_alone():
    frames = [drawing().rotate(90)]
    assert erased(saved(drawing(), "GIF", save_all=True, append_images=frames), [NOTE]) is None


def test_notes_near_and_far_all_go_and_nothing_else_changes():
    original, notes = grainy((640, 480)), [(400, 300, 460, 320), (440, 330, 500, 350), NOTE]
    for note in notes:
        original.paste("blue", note)
    result = np.asarray(Image.open(io.BytesIO(erased(saved(original), notes))))
    is_changed = (result != np.asarray(original)).any(axis=2)
    for x1, y1, x2, y2 in notes:
        assert is_changed[y1:y2, x1:x2].all()
        is_changed[y1 - 7 : y2 + 7, x1 - 7 : x2 + 7] = False
    assert not is_changed.any()
