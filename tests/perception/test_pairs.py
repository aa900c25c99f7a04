"""Comparing two images, on sample photos and drawings."""

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont

from tests.fakes import saved
from veridical.benchmarks.samples import photo
from veridical.perception.boxes import overlap
from veridical.perception.sources.pairs.compare import compare

PHOTO = photo("coffee")
DOT = (500, 60, 514, 74)


def jpeg(image, quality=80):
    return saved(image, "JPEG", quality=quality)


def drawn(*things, ground=PHOTO):
    image = ground.copy()
    for box, colour in things:
        ImageDraw.Draw(image).ellipse(box, colour)
    return image


def turned_by_exif(image):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), "JPEG", quality=90, exif=exif)


def noisy(image):
    noise = np.random.default_rng(0).normal(0, 12, (image.height, image.width, 1))
    return Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))


def sure(comparison):
    return [change for change in comparison.changes if change.sure]


RESAVES = {
    "jpeg 40": lambda image: jpeg(image, 40),
    "webp": lambda image: saved(image, "WEBP", quality=60),
    "halved": lambda image: jpeg(image.reduce(2)),
    "enlarged": lambda image: jpeg(image.resize((840, 560))),
    "cropped": lambda image: jpeg(image.crop((7, 4, 598, 397))),
    "tilted": lambda image: jpeg(image.rotate(1.5, Image.Resampling.BICUBIC)),
    "brighter": lambda image: jpeg(ImageEnhance.Brightness(image).enhance(1.2)),
    "warmer": lambda image: jpeg(image.convert("RGB", (1.06, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0.9, 0))),
    "gif": lambda image: saved(image, "GIF"),
    "exif": turned_by_exif,
}


@pytest.mark.parametrize("resave", RESAVES.values(), ids=RESAVES)
def test_a_copy_has_no_change_and_a_dot_on_it_is_found(resave):
    copy = compare(saved(PHOTO), resave(PHOTO))
    assert copy.is_complete and not sure(copy)
    [change] = sure(compare(saved(PHOTO), resave(drawn((DOT, "blue")))))
    assert overlap(change.boxes[0], DOT) > 0.8


def test_boxes_are_in_each_images_own_pixels():
    large = drawn((DOT, "blue")).resize((2400, 1600))
    [change] = sure(compare(jpeg(PHOTO), jpeg(large)))
    assert np.allclose(change.boxes[1], np.multiply(change.boxes[0], 4), atol=4)
    assert np.allclose(change.boxes[0], DOT, atol=6)


@pytest.mark.parametrize("ground", [PHOTO, Image.new("RGB", PHOTO.size, "white")])
def test_what_happened_is_told(ground):
    bare = drawn(((40, 300, 80, 340), "black"), ground=ground)
    blue, green = (drawn(((490, 50, 520, 80), name), ground=bare) for name in ("blue", "green"))
    [added] = sure(compare(jpeg(bare), jpeg(blue)))
    assert (added.event, added.paints[1].name) == ("added", "blue")
    assert [change.event for change in sure(compare(jpeg(blue), jpeg(bare)))] == ["removed"]
    [painted] = sure(compare(jpeg(blue), jpeg(green)))
    assert (painted.event, *(p.name for p in painted.paints)) == ("recoloured", "blue", "green")
    for dx, dy in ((12, 0), (0, 70), (-45, -20)):
        moved = drawn(((490 + dx, 50 + dy, 520 + dx, 80 + dy), "blue"), ground=bare)
        [change] = sure(compare(jpeg(blue), jpeg(moved)))
        assert change.event == "moved"
        assert np.allclose(np.multiply(change.step, 600), (dx, dy), atol=1.5)


def test_a_lone_thing_that_moves_is_no_change_of_view():
    white = Image.new("RGB", (400, 300), "white")
    pair = (saved(drawn(((x, 100, x + 50, 150), "red"), ground=white)) for x in (100, 125))
    assert [change.event for change in compare(*pair).changes] == ["moved"]


def test_a_patch_over_a_thing_is_not_called_an_addition():
    covered = drawn(((480, 40, 530, 90), "grey"))
    [change] = sure(compare(saved(drawn(((495, 55, 515, 75), "blue"))), saved(covered)))
    assert change.event is None


@pytest.mark.parametrize("enhancer", [ImageEnhance.Brightness, ImageEnhance.Contrast])
def test_flat_colours_that_clip_when_relit_are_no_change(enhancer):
    bars = [((60, 60, 200, 340), (40, 118, 221)), ((300, 200, 340, 240), (214, 47, 125))]
    chart = drawn(*bars, ((400, 50, 420, 70), "grey"), ground=Image.new("RGB", (600, 400), "white"))
    assert not sure(compare(saved(chart), jpeg(enhancer(chart).enhance(1.2))))


def test_a_tint_is_not_called_an_addition():
    tinted = Image.blend(PHOTO, drawn(((490, 40, 540, 90), "blue")), 0.4)
    [change] = sure(compare(saved(PHOTO), saved(tinted)))
    assert change.event in (None, "recoloured")


def test_spots_close_together_tell_no_event():
    white = Image.new("RGB", (400, 300), "white")
    dots = [((x, 100, x + 20, 120), "red") for x in (100, 140)]
    changes = sure(compare(saved(white), saved(drawn(*dots, ground=white))))
    assert [change.event for change in changes] == [None, None]


@pytest.mark.parametrize("digits", ["17", "25", "36", "69", "47", "08"])
def test_a_new_digit_is_no_move(digits):
    def label(digit):
        image = Image.new("RGB", (200, 100), "white")
        ImageDraw.Draw(image).text((60, 40), f"4{digit}7", "black", ImageFont.load_default(18))
        return jpeg(image)

    [change] = sure(compare(*map(label, digits)))
    assert change.event is None


def test_one_digit_in_a_screenshot():
    def screen(total):
        image = Image.new("RGB", (1280, 720), "white")
        for row in range(20):
            text = f"Item {row}: {total if row == 7 else 100 + 37 * row}.00"
            ImageDraw.Draw(image).text(
                (40, 30 * row + 20), text, "black", ImageFont.load_default(14)
            )
        return image

    [change] = sure(compare(saved(screen(163)), jpeg(screen(168), 70)))
    assert 225 < change.boxes[0][1] < 245


def test_a_new_colour_of_the_same_brightness():
    grey = photo("camera")
    pair = (jpeg(drawn((DOT, colour), ground=grey)) for colour in ((190, 90, 90), (75, 148, 90)))
    assert len(sure(compare(*pair))) == 1


def test_a_defect_stands_out_from_edges_that_wander():
    def scan(seed):
        board = np.zeros((400, 400), np.float32)
        for at in range(20, 380, 45):
            cv2.line(board, (20, at), (380, at + 10), 1, 14)
        grain = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 0.7, board.shape), (0, 0), 3)
        return Image.fromarray(cv2.GaussianBlur(board, (0, 0), 1.5) + grain > 0.5).convert("RGB")

    assert not sure(compare(saved(scan(0)), saved(scan(1))))
    hole = (196, 199, 206, 209)
    [change] = sure(compare(saved(scan(0)), saved(drawn((hole, "black"), ground=scan(1)))))
    assert overlap(change.boxes[1], hole) > 0.5


@pytest.mark.parametrize(
    ("other", "qualities"),
    [
        (PHOTO.filter(ImageFilter.GaussianBlur(2)), {"sharper": "first"}),
        (noisy(PHOTO), {"noisier": "second"}),
        (ImageEnhance.Brightness(PHOTO).enhance(0.7), {"brighter": "first"}),
        (PHOTO.convert("L"), {}),
        (ImageEnhance.Color(PHOTO).enhance(0.7), {}),
    ],
)
def test_a_change_of_quality_is_no_local_change(other, qualities):
    found = compare(saved(PHOTO), saved(other))
    assert found.relation == "quality" and not found.looks_alike
    assert {k: side for k, side in found.qualities.items() if side != "neither"} == qualities


def test_a_change_of_view():
    whole = jpeg(PHOTO.crop((0, 0, 480, 400)))
    panned = compare(whole, jpeg(PHOTO.crop((96, 0, 576, 400))))
    assert panned.relation == "viewpoint" and not panned.is_complete
    assert panned.view.step == pytest.approx((-0.2, 0), abs=0.01)
    zoomed = compare(whole, jpeg(PHOTO.crop((60, 50, 420, 350)).resize((480, 400))))
    assert zoomed.view.zoom == pytest.approx(4 / 3, abs=0.02)


def test_a_new_angle_is_a_change_of_view():
    slant = (1, 0.02, 3, 0.01, 1, 2, 6e-5, 3e-5)
    slanted = PHOTO.transform(PHOTO.size, Image.Transform.PERSPECTIVE, slant, Image.BICUBIC)
    found = compare(jpeg(PHOTO), jpeg(slanted))
    assert found.relation == "viewpoint" and not sure(found)


def test_unrelated_pictures():
    assert compare(jpeg(PHOTO), jpeg(photo("cat"))).relation == "unrelated"


@pytest.mark.parametrize("size", [(1, 1), (15, 15), (17, 17), (30, 2000), (4000, 3), (64, 64)])
def test_odd_images_claim_no_local_change(size):
    blank = saved(Image.new("RGB", size, "white"))
    assert not compare(blank, jpeg(Image.new("RGB", size, "white"))).changes
    assert not sure(compare(saved(PHOTO.resize(size)), jpeg(PHOTO.resize(size), 95)))
    assert compare(blank, jpeg(PHOTO)).relation in ("unclear", "unrelated")


def test_a_broken_image_is_unclear():
    assert compare(jpeg(PHOTO)[:200], jpeg(PHOTO)).relation == "unclear"
