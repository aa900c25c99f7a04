from functools import partial

import pytest
from PIL import Image, ImageDraw

from veridical import Guard
from veridical.benchmarks.generate.corruptions import CORRUPTIONS, corrupted
from veridical.benchmarks.samples import photo
from veridical.perception.images.decode import decode, encode
from veridical.perception.scene import Quality
from veridical.perception.sources.quality.flaws import measure, with_veil

# Their statistics can be those of a good photo: at dusk, or with smooth surfaces.
BEYOND_STATISTICS = {"wet glass", "shadows", "webp"}


def degraded(name, corruption, strength=2):
    return corrupted(partial(encode, photo(name)), corruption, strength)


@pytest.mark.parametrize("name", ["astronaut", "coffee", "cat"])
def test_a_good_photo_loses_little(name):
    assert measure(photo(name)).loss < 0.5


@pytest.mark.parametrize("corruption", sorted(set(CORRUPTIONS) - BEYOND_STATISTICS))
def test_a_strong_corruption_is_noticed(corruption):
    assert measure(decode(degraded("coffee", corruption)).pixels).loss > 0.7


@pytest.mark.parametrize(
    ("corruption", "flaw"),
    [("shot noise", "noise"), ("motion blur", "blur"), ("fog", "haze"), ("jpeg", "compression")],
)
def test_the_flaw_is_named(corruption, flaw):
    assert flaw in measure(decode(degraded("astronaut", corruption, 1)).pixels).flaws


def test_a_clean_page_loses_no_print():
    page = Image.new("RGB", (600, 400), "white")
    ImageDraw.Draw(page).text((40, 40), "Total 12.50", "black", font_size=20)
    assert measure(page).print_loss == 0
    blurred = corrupted(partial(encode, page), "gaussian blur", 1)
    assert measure(decode(blurred).pixels).print_loss == 1


@pytest.mark.parametrize("size", [(1, 1), (63, 900), (2000, 70), (64, 64), (2000, 1500)])
@pytest.mark.parametrize("colour", ["black", "white"])
def test_any_size_can_be_measured(size, colour):
    assert 0 <= measure(Image.new("RGB", size, colour)).loss <= 1


def test_a_veil_only_adds_to_the_loss():
    grainy = Quality(flaws=("noise",), loss=0.6)
    assert with_veil(grainy, {"clear": 0, "veiled": -3}) == grainy
    assert with_veil(grainy, {"clear": 0, "veiled": 1}).loss == 0.6
    assert with_veil(grainy, {"clear": 0, "veiled": 5}).loss == 1


@pytest.fixture(scope="module")
def guard():
    return Guard()


@pytest.mark.models
@pytest.mark.parametrize("corruption", ["gaussian blur", "impulse noise", "rain", "wet glass"])
def test_what_a_corruption_hides_is_unknown(guard, corruption):
    image = degraded("coffee", corruption)
    report = guard.check([image], question="Is there a spoon in the image?", answer="Yes.")
    assert report.findings == []


@pytest.mark.models
def test_the_report_says_why_a_poor_photo_refutes_nothing(guard):
    asked = {"question": "Is there a giraffe in the image?", "answer": "Yes."}
    assert guard.check([photo("coffee")], **asked).verdict == "rejected"
    report = guard.check([degraded("coffee", "gaussian noise", 1)], **asked)
    assert (report.verdict, report.unchecked[0].code) == ("unchecked", "degraded_image")
    assert "noise" in report.unchecked[0].message
