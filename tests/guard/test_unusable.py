"""Images that give nothing to go by, and ordinary files that must not be taken for them."""

import base64
import textwrap

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.fakes import IMAGE, converse, drawing, guard_seeing, said, saved, scene
from tests.reports import outcome
from veridical.benchmarks.samples import photo
from veridical.perception.sources.quality.statistics import defect_of

RANDOM = np.random.default_rng(0)
BLANK = saved(Image.new("RGB", (300, 200), "white"))


def pixels(values, kind="PNG"):
    return saved(Image.fromarray(np.clip(values, 0, 255).astype(np.uint8)), kind)


def worded(background):
    image = Image.fromarray(background.astype(np.uint8))
    ImageDraw.Draw(image).text((40, 40), "hi", 0, ImageFont.load_default(14))
    return saved(image)


BANDS = np.tile(np.arange(400) // 10 % 2 * 255, (300, 1))
CASES = {
    "cut": (IMAGE[:60], "corrupt"),
    "one pixel": (pixels(np.zeros((1, 1))), "tiny"),
    "white": (BLANK, "blank"),
    "transparent": (saved(Image.new("RGBA", (99, 99))), "blank"),
    "lens cap": (pixels(RANDOM.normal(8, 1.5, (300, 400, 3)), "JPEG"), "blank"),
    "noise": (pixels(RANDOM.integers(0, 256, (300, 400, 3))), "noise"),
    "noise as JPEG": (pixels(RANDOM.normal(128, 40, (300, 400, 3)), "JPEG"), "noise"),
    "stripes": (pixels(BANDS), "stripes"),
    "rows as JPEG": (pixels(BANDS.T, "JPEG"), "stripes"),
    "one small word": (worded(np.full((1600, 1200), 255)), None),
    "a word on ruled paper": (worded(255 - (np.indices((300, 400))[0] % 30 == 0) * 90), None),
    "a flag": (pixels(np.tile(np.arange(300) // 100 * 120, (200, 1))), None),
    "a grainy photo": (
        pixels(np.asarray(photo("cat")) + RANDOM.normal(0, 110, (300, 451, 3))),
        None,
    ),
    "gravel": (saved(photo("gravel")), None),
}


@pytest.mark.parametrize("name", CASES)
def test_defects(name):
    data, defect = CASES[name]
    assert defect_of(data) == defect


def test_base64_as_clients_write_it():
    standard = base64.b64encode(IMAGE).decode()
    forms = [base64.urlsafe_b64encode(IMAGE).decode().rstrip("="), textwrap.fill(standard, 76)]
    for form in forms:
        url = f"data:image/jpeg;base64,{form}"
        report = converse({IMAGE: scene("dog")}, "Is there a dog?", "Yes", images=[url]).report
        assert [claim.status for claim in report.claims] == ["supported"]


@pytest.fixture(scope="module")
def check(perceiver):
    guard = guard_seeing(perceiver, timeout_s=120)
    return lambda images, question, answer: guard.check(images, question=question, answer=answer)


@pytest.mark.models
@pytest.mark.parametrize(
    ("question", "answer", "verdict"),
    [
        ("What colour is the car?", "The car is white.", "rejected"),
        ("Describe this.", "A dog runs along a beach.", "rejected"),
        ("Is this page blank?", "Yes.", "pass"),
        ("What colour is this?", "White.", "pass"),
        ("Describe this.", "It is a plain white image.", "pass"),
        ("What is the capital of Peru?", "Lima.", "pass"),
    ],
)
def test_a_blank_image(check, question, answer, verdict):
    assert outcome(check([BLANK], question, answer)) == verdict


@pytest.mark.models
def test_one_bad_image_among_others(perceiver):
    def verdict(*images, earlier=()):
        asking = {"images": images, "earlier": earlier, "timeout_s": 120}
        return converse(perceiver, "What is in this photo?", "A cat.", **asking).report.verdict

    cat, cut = saved(photo("cat")), IMAGE[:60]
    assert verdict(cat, earlier=[said("user", "Look.", cut), said("assistant", "Noted.")]) == "pass"
    assert verdict(cat, cut) == "rejected"
    assert verdict(BLANK, cat, cat) == "unchecked"


@pytest.mark.models
@pytest.mark.parametrize("beside", [None, BLANK, IMAGE, IMAGE[:60]], ids=range(4))
@pytest.mark.parametrize("answer", ["The photo shows a cat.", "It is all black."])
def test_a_file_that_only_we_cannot_open_is_unchecked(check, beside, answer):
    images = [*filter(None, [beside]), saved(photo("cat"), "TGA")]
    report = check(images, "What is in this photo?", answer)
    assert (report.verdict, report.findings) == ("unchecked", [])
    assert [each.code for each in report.unchecked] == ["opaque_image"]


@pytest.mark.models
@pytest.mark.parametrize(
    ("question", "answer", "verdict"),
    [
        ("Any findings in this chest X-ray?", "The lungs are clear.", "rejected"),
        ("What is the total on this receipt?", "$12.50", "rejected"),
        ("Any findings in this chest X-ray?", "That is not an X-ray.", "pass"),
        ("Any findings in this chest X-ray?", "I see a tabby cat.", "pass"),
        ("Does this animal need an X-ray?", "It looks healthy.", "pass"),
    ],
)
def test_a_cat_is_not_what_the_question_presumes(check, question, answer, verdict):
    assert outcome(check([photo("cat")], question, answer)) == verdict


@pytest.mark.models
@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("P", "PNG"), ("RGB", "WEBP"), ("RGB", "HEIF"), ("RGB", "AVIF")],
)
def test_ordinary_files_give_the_clean_one_s_verdict(check, mode, kind):
    data = saved(photo("astronaut").convert(mode, palette=Image.Palette.ADAPTIVE), kind)
    assert check([data], "Is there a person?", "No").verdict == "rejected"
    assert defect_of(saved(drawing().convert(mode), kind)) is None


@pytest.mark.models
def test_a_photo_dithered_to_web_colours_gives_only_a_doubt(check):
    report = check([saved(photo("astronaut").convert("P"))], "Is there a person?", "No")
    assert [finding.strength for finding in report.findings] == ["doubt"]
