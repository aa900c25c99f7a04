from itertools import pairwise

import pytest
from PIL import Image, ImageDraw, ImageFont

from veridical.perception.images.decode import Picture, encode
from veridical.perception.needs import Needs
from veridical.perception.sources.text.ocr import TextReader
from veridical.reasoning.documents.closeups import margins

pytestmark = pytest.mark.models

FONT = ImageFont.load_default(22)
LINES = [
    "Invoice number 4471009",
    "Delivered to the north gate",
    "Payment is due in thirty days",
    "Amount payable 1,800.55",
    "Thank you for your order",
]


@pytest.fixture(scope="module")
def reader():
    return TextReader("cpu")


def page(degrees=0):
    image = Image.new("RGB", (480, 320), "white")
    for row, text in enumerate(LINES):
        ImageDraw.Draw(image).text((40, 30 + 50 * row), text, "black", FONT)
    return image.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def picture(image):
    return Picture(image, image.size, has_more_frames=False)


@pytest.mark.parametrize(("turn", "tilt"), [(0, 0), (0, 4), (90, -3), (180, 3), (270, 0)])
def test_a_page_is_read_whichever_way_it_lies(reader, turn, tilt):
    seen = picture(page(turn + tilt))
    lines = reader.read(seen, is_photo=False).lines
    assert sorted(line.text for line in lines) == sorted(LINES)
    assert {line.turn for line in lines} == {turn}
    assert [line.tilt for line in lines] == pytest.approx([tilt] * len(LINES), abs=1.5)

    [amount] = [line for line in lines if line.text == LINES[3]]
    [closeup] = reader.closeups(seen, [amount])
    for wrong in ("Amount payable 1,300.55", "Amount payable 1,80.55"):
        assert min(margins(closeup, LINES[3], wrong)) > 3


def test_each_character_has_its_place(reader):
    line = reader.read(picture(page()), is_photo=False).lines[0]
    x1, _, x2, _ = line.box
    edges = [40 + FONT.getlength(line.text[:end]) for end in range(len(line.text) + 1)]
    drawn = [(left + right) / 2 for left, right in pairwise(edges)]
    assert [x1 + share * (x2 - x1) for share in line.centres] == pytest.approx(drawn, abs=8)


def test_lines_are_handed_over_from_the_top_down(reader):
    early = []
    lines = reader.read(picture(page()), is_photo=False, on_line=early.append).lines
    assert [(line.text, line.box) for line in early] == [(line.text, line.box) for line in lines]
    assert [line.text for line in early] == LINES


def test_a_scene_has_only_the_closeups_that_were_asked_for(perceiver):
    data = encode(page())
    box = perceiver(data, Needs(objects=False)).lines[0].box
    scene = perceiver(data, Needs(objects=False, closeups=frozenset({box, (0, 0, 1, 1)})))
    assert [closeup.box for closeup in scene.closeups] == [box]
    assert perceiver(data, Needs(objects=False)).closeups == ()
