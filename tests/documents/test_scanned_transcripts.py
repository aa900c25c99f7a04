import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from tests.fakes import guard_seeing, saved

pytestmark = pytest.mark.models

ASK = "Transcribe this page."
FONT = ImageFont.load_default(22)
LINES = (
    "Last week our class went to the farm.",
    "We fed 14 lambs and saw a new tractor.",
    "My frend dropped his lunch in the pond.",
    "Then the bus took us back to school.",
)
RIGHT = "\n".join(LINES)


def paper(lines, x=30):
    image = Image.new("L", (560, 260), "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((x, 50 + 38 * row), line, "black", FONT)
    return image


def scan(image):
    grain = np.random.default_rng(0).normal(0, 3, image.size[::-1])
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(0.5))) * 0.94 + grain
    return saved(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), "JPEG", quality=80)


def blank(back):
    image = back.point(lambda level: 255 - (255 - level) // 6)
    for x, y in np.random.default_rng(1).integers(0, image.size, (60, 2)).tolist():
        ImageDraw.Draw(image).ellipse((x, y, x + 3, y + 3), 70)
    return scan(image)


@pytest.fixture(scope="module")
def check(perceiver):
    guard = guard_seeing(perceiver, timeout_s=300)
    return lambda answer, *images, question=ASK: guard.check(
        images, question=question, answer=answer
    )


def test_a_digit_and_a_mended_word_are_read_again_and_refuted(check):
    page, ask = scan(paper(LINES)), "Copy this out exactly as written, with its mistakes."
    assert {claim.status for claim in check(RIGHT, page, question=ask).claims} == {"supported"}
    wrong = RIGHT.replace("14", "17").replace("frend", "friend")
    report = check(wrong, page, question=ask)
    assert [claim.seen for claim in report.claims] == [None, "14", "frend", None]


def test_a_line_that_is_not_firmly_read_refutes_a_number_and_no_spelling(perceiver, check):
    def faintly(*args):
        seen = perceiver(*args)
        lines = tuple(line.model_copy(update={"score": 0.96}) for line in seen.lines)
        return seen.model_copy(update={"lines": lines})

    page, wrong = scan(paper(LINES)), RIGHT.replace("14", "17").replace("school", "schoal")
    assert [claim.seen for claim in check(wrong, page).claims] == [None, "14", None, "school."]
    report = guard_seeing(faintly, timeout_s=300).check([page], question=ASK, answer=wrong)
    assert [claim.seen for claim in report.claims] == [None, "14", None, None]
    assert report.claims[-1].status == "unknown"


def test_several_images_are_one_document(check):
    pages = scan(paper(LINES[:2])), scan(paper(LINES[2:]))
    report = check(RIGHT.replace("pond", "river"), *pages, question="Transcribe these pages.")
    assert [claim.image for claim in report.claims] == [0, 0, 1, 1]
    assert [finding.image for finding in report.findings] == [1]


@pytest.mark.parametrize("turned", [ImageOps.mirror, Image.Image.copy])
def test_dust_and_print_from_the_back_are_no_text(check, turned):
    page = blank(turned(paper(LINES)))
    assert not check("This page is blank.", page).findings
    [finding] = check("The council approved the budget for the coming year.", page).findings
    assert "blank" in finding.message or "doesn't print" in finding.message


def test_scribbles_may_be_any_text(check):
    image, xs = paper(()), np.arange(60)
    for word, ys in enumerate(np.random.default_rng(2).normal(0, 7, (18, 60))):
        points = zip(40 + 80 * (word % 6) + xs, 70 + 50 * (word // 6) + ys, strict=True)
        ImageDraw.Draw(image).line([(float(x), float(y)) for x, y in points][::4], "black", 2)
    report = check("Dear Ann, the parcel came this morning and all is well.", scan(image))
    assert not report.findings
    assert [claim.status for claim in report.claims] == ["unknown"]


def test_a_wrong_tick(check):
    labels = ("Window seat", "Vegetarian meal", "Extra luggage")
    image = paper(labels, x=70)
    draw = ImageDraw.Draw(image)
    for row in range(3):
        draw.rectangle((32, 52 + 38 * row, 54, 74 + 38 * row), outline="black", width=2)
    draw.line([(36, 101), (41, 107), (50, 95)], "black", 3)
    page, right = scan(image), "- [ ] Window seat\n- [x] Vegetarian meal\n- [ ] Extra luggage"
    assert [claim.status for claim in check(right, page).claims] == ["supported"] * 3
    report = check("Window seat ☑\nVegetarian meal ☑\nExtra luggage ☐", page)
    assert [claim.seen for claim in report.claims] == ["[ ]", None, None]


def test_a_script_that_ocr_lacks_is_unknown(check):
    report = check(f"{RIGHT}\n\nПроверено учителем в понедельник утром.", scan(paper(LINES)))
    assert not report.findings
    assert report.claims[-1].reason == "unread_script"
