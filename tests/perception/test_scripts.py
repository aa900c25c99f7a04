"""What OCR can't read is no evidence."""

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.fakes import saved
from veridical.perception.images.decode import decode
from veridical.perception.needs import Needs
from veridical.perception.sources.text import ocr

pytestmark = pytest.mark.models


def sign(perceiver, text, face="DejaVuSans.ttf"):
    import matplotlib

    font = ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/{face}", 44)
    image = Image.new("RGB", (760, 480), "white")
    ImageDraw.Draw(image).multiline_text((30, 100), text, "black", font, spacing=30)
    return perceiver(saved(image), Needs(objects=False))


@pytest.mark.parametrize(
    "text",
    [
        "РЕСТОРАН МОСКВА",
        "КАССА 2",
        "сахар",
        "Hotel МОСКВА",
        "ЦЕНА 250",
        "Хлеб 45 руб",
        "ΤΑΒΕΡΝΑ",
        "ΦΑΡΜΑΚΕΙΟ",
        "مطعم 250",
        "מחיר 250",
    ],
)
def test_a_line_in_another_script_is_not_sure(perceiver, text):
    scene = sign(perceiver, text, "DejaVuSans-Bold.ttf")
    assert not scene.text_complete
    assert not any(line.sure for line in scene.lines)


@pytest.mark.parametrize("other", ["Выход в город", "МЕТРО", "خروج"])
def test_english_beside_it_is_sure_and_is_not_all_the_text(perceiver, other):
    scene = sign(perceiver, f"Way out\n{other}")
    assert [line.text for line in scene.lines if line.sure] == ["Way out"]
    assert not scene.text_complete


@pytest.mark.parametrize("text", ["EXIT", "TAXI", "ATM", "KEEP OUT", "Tea      2.50", "250"])
def test_english_that_shares_their_letters_is_complete(perceiver, text):
    assert sign(perceiver, text).text_complete


@pytest.mark.parametrize(("word", "is_complete"), [("Mocha", True), ("МОСКВА", False)])
def test_on_an_english_page_only_capitals_are_suspect(perceiver, word, is_complete):
    menu = f"Drinks and light meals\nFresh bread with soup\n{word}"
    assert sign(perceiver, menu).text_complete == is_complete


def test_a_sheet_of_over_a_thousand_cells_is_found_whole(monkeypatch):
    monkeypatch.setattr(ocr, "_MOST_LINES", 20)
    image = Image.new("RGB", (1900, 1100), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    for cell in range(1050):
        draw.text((10 + cell % 25 * 75, 10 + cell // 25 * 26), str(60000 + cell), "black", font)
    lines, is_all_read = ocr.TextReader("cpu").read(decode(saved(image)), is_photo=False)
    # RapidOCR's own limit drops the top rows.
    assert [line.text for line in lines] == [str(60000 + cell) for cell in range(20)]
    assert not is_all_read
