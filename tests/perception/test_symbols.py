"""Shapes and numerals, with the real recogniser, in styles that the benchmark doesn't draw."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageColor, ImageDraw, ImageFont

from tests.fakes import check, line, saved
from veridical.benchmarks.samples import photo
from veridical.benchmarks.suites import SUITES
from veridical.perception.images.decode import decode
from veridical.perception.scene import Scene
from veridical.perception.sources.symbols.hues import names_of
from veridical.perception.sources.symbols.read import read_symbols
from veridical.perception.sources.text.ocr import TextReader

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def read():
    reader = TextReader("cpu")

    def read(image, lines=()):
        data = image if isinstance(image, bytes) else saved(image, "JPEG", quality=80)
        return read_symbols(decode(data), lines, reader.recognise)

    return read


def written(text, ground="white", ink="black"):
    image = Image.new("RGB", (900, 120), ground)
    ImageDraw.Draw(image).text((20, 30), text, ink, ImageFont.load_default(48))
    return image


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1   0   0   1   11   10", [1, 0, 0, 1, 11, 10]),
        ("0    0    0", [0, 0, 0]),
        ("Add:  3 + 5 + 27 =", [3, 5, 27]),
        ("2.5    -4    1,200", [2.5, -4, 1200]),
        ("3, 5, 7", [3, 5, 7]),
    ],
)
@pytest.mark.parametrize("colours", [("white", "black"), ("navy", "yellow")])
def test_numerals_are_read_one_by_one(read, text, values, colours):
    found = read(written(text, *colours))
    assert [each.value for each in found.numerals if each.sure] == values
    assert found.has_all_numerals
    assert not found.shapes


def typewritten(text, size):
    """Each character in a cell of one width, as on a receipt."""
    image, font = Image.new("RGB", (12 * size, 3 * size), "white"), ImageFont.load_default(size)
    for at, character in enumerate(text):
        ImageDraw.Draw(image).text((size + 0.6 * size * at, 2 * size), character, 0, font, "ms")
    return saved(image)


@pytest.mark.parametrize("size", [16, 32])
def test_a_decimal_point_is_kept_when_it_is_tiny_or_far_from_its_digits(read, size):
    found = read(typewritten("23.45", size))
    assert ([str(each.value) for each in found.numerals], found.has_all_numerals) == (
        ["23.45"],
        True,
    )


@pytest.mark.parametrize("text", ["2 345.50", "(35.00)", "35.00-"])
def test_an_amount_that_reads_two_ways_is_left_open(read, text):
    found = read(written(text))
    assert (found.numerals, found.has_all_numerals) == ((), False)


def test_a_point_that_only_ocr_sees_leaves_the_number_open(read):
    seen = line("4.50").model_copy(update={"box": (10, 30, 200, 90)})
    found = read(written("4   50"), [seen])
    assert (found.numerals, found.has_all_numerals) == ((), False)


def test_stroked_digits_on_a_shaded_noisy_ground(read):
    pixels = np.linspace(190, 240, 600)[None, :, None] + np.zeros((120, 1, 3))
    pixels = (pixels + np.random.default_rng(0).normal(0, 5, pixels.shape)).astype(np.uint8)
    cv2.putText(pixels, "4  8  16  9", (30, 80), cv2.FONT_HERSHEY_DUPLEX, 1.6, (120, 0, 0), 3)
    found = read(Image.fromarray(pixels))
    assert ([each.value for each in found.numerals], found.has_all_numerals) == (
        [4, 8, 16, 9],
        True,
    )


@pytest.mark.parametrize("style", ["filled", "outlined", "rimmed"])
def test_shapes_and_their_colours(read, style):
    image = Image.new("RGB", (900, 160), "#eeeeee")
    draw = ImageDraw.Draw(image)
    wanted = [(60, "circle", "red"), (3, "triangle", "green"), (4, "square", "blue")]
    wanted += [(5, "pentagon", "purple"), (6, "hexagon", "orange")]
    for at, (corners, _, colour) in enumerate(wanted):
        paints = {"filled": (colour, None), "outlined": (None, colour), "rimmed": (colour, "black")}
        draw.regular_polygon((90 + 170 * at, 80, 60), corners, 17, *paints[style], width=4)
    found = read(image)
    assert [(s.forms, s.colours) for s in found.shapes] == [({f}, {c}) for _, f, c in wanted]
    assert found.has_all_shapes
    assert not found.numerals


def test_a_numeral_on_a_shape_is_both(read):
    image = Image.new("RGB", (200, 200), "white")
    ImageDraw.Draw(image).circle((100, 100), 70, "blue")
    ImageDraw.Draw(image).text((100, 100), "7", "white", ImageFont.load_default(64), "mm")
    found = read(image)
    assert ([s.forms for s in found.shapes], [n.value for n in found.numerals]) == (
        [{"circle"}],
        [7],
    )


@pytest.mark.parametrize("second", [((150, 100), 50, "blue"), ((300, 100), 50, "#f2f2f2")])
def test_what_overlaps_or_is_faint_leaves_the_list_open(read, second):
    image = Image.new("RGB", (400, 200), "white")
    ImageDraw.Draw(image).circle((100, 100), 50, "red")
    ImageDraw.Draw(image).circle(*second)
    assert not read(image).has_all_shapes


def test_a_photo_is_never_complete_and_gives_the_numbers_of_its_lines(read):
    found = read(photo("astronaut"), [line("Gate 12"), line("357", 1), line("10:45", 2)])
    assert not (found.has_all_shapes or found.has_all_numerals)
    assert [(n.value, n.sure) for n in found.numerals] == [(12, True), (357, False)]


def test_a_colour_between_names_has_both():
    named = {"crimson": "red", "gold": "yellow", "navy": "blue", "teal": "green blue"}
    for colour, names in (named | {"silver": "grey", "magenta": "purple pink"}).items():
        assert names_of(np.array(ImageColor.getrgb(colour))) == set(names.split()), colour


def test_the_suite_s_rules_give_its_keys(read):
    rules, items = SUITES["rules"].rules, SUITES["rules"].items(None, 5, 18)
    assert len({(t.case.category, t.case.condition) for [t] in items[:9]}) == 9
    for [trial] in items:
        seen = Scene(width=512, height=512, symbols=read(trial.images[0]()))
        key = trial.case.truth
        wrong = {"yes": "no", "no": "yes"}.get(key) or str(int(key) + 1)
        [finding] = check(seen, trial.case.prompt, wrong, rules=rules).findings
        assert f"the answer must be {key}." in finding.message
