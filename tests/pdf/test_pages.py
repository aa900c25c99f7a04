"""The scene of a page: only the text that it shows, where it shows it."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.fakes import IMAGE
from tests.pdf.files import FONT, image, locked, pdf, stream, text
from veridical.perception import perceiver
from veridical.perception.needs import Needs
from veridical.perception.pdf import is_pdf, render

TITLE = text("Invoice", y=760)
SECRET = text("Total 999.00")


def texts(scene):
    return [line.text for line in scene.lines]


def written(words):
    pixels = Image.new("L", (900, 120), 255)
    ImageDraw.Draw(pixels).text((20, 20), words, 0, ImageFont.load_default(64))
    return {"objects": [image(pixels)], "resources": "/XObject << /I 3 0 R >>"}


def mapped(pairs):
    chars = " ".join(f"<{ord(char):02x}> <{code}>" for char, code in pairs.items())
    table = f"1 begincodespacerange <00> <ff> endcodespacerange {len(pairs)} beginbfchar {chars}"
    font = FONT.replace(">>", "/ToUnicode 3 0 R >>")
    return {"objects": [stream(f"begincmap {table} endbfchar endcmap")], "fonts": f"/G {font}"}


def test_a_page_gives_its_own_lines_in_points(perceive):
    scene = perceive(pdf("", TITLE + text("Total 12.50")), Needs(page=2))
    assert (scene.page, scene.page_count, scene.width, scene.height) == (2, 2, 600, 800)
    assert texts(scene) == ["Invoice", "Total 12.50"]
    total = scene.lines[1]
    assert (total.box, total.is_exact, total.is_firm) == ((72, 89, 132, 103), True, True)
    assert len(total.centres) == len(total.text)
    assert list(total.centres) == sorted(total.centres)
    assert (scene.text_complete, scene.awaits_ocr, scene.is_photo) == (True, False, False)


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_boxes_lie_on_the_ink_of_a_turned_and_cropped_page(perceive, rotate):
    data = pdf(text("Total 12.50"), page=f"/Rotate {rotate} /CropBox [50 400 350 750]")
    [line], picture = perceive(data).lines, render(data)
    rows, columns = np.nonzero(np.asarray(picture.pixels.convert("L")) < 128)
    ink = picture.to_full(columns.min(), rows.min(), columns.max(), rows.max())
    assert (line.text, line.turn) == ("Total 12.50", rotate)
    assert np.abs(np.subtract(ink, line.box)).max() <= 3
    assert picture.size == ((350, 300) if rotate % 180 else (300, 350))


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("BT /F 10 Tf 72 700 Td [(Tea) -2000 (2) -900 (7.00)] TJ ET", ["Tea", "2", "7.00"]),
        ("BT /F 10 Tf 72 700 Td [(Gr) 20 (een) -280 (tea)] TJ ET", ["Green tea"]),
        (text("Tea      7.00"), ["Tea", "7.00"]),
        (text("50", 88.7) + text("12."), ["12.50"]),
        ("BT /F 12 Tf 3 Tc 72 700 Td (AMOUNT DUE) Tj ET", ["AMOUNT DUE"]),
        (text("Bill 1100") + text("Bill 1100", 72.4) + text("Bill 1100", 72, 700.4), ["Bill 1100"]),
        (text("Bill 11") + text("Bill", 72.9) + text("11", 92), ["Bill 11"]),
        (text("__________") + text("4711", 80, 701), ["__________", "4711"]),
        ("BT /F 12 Tf 72 700 Td [(Caf\xb4) 440 (e noir)] TJ ET", ["Café noir"]),
        (text("a well-") + text("kept thing", y=686), ["a well-", "kept thing"]),
        ("BT /F 1 Tf 9 9 -9 9 99 99 Tm (Paid in full) Tj ET", ["Paid in full"]),
        ("0 g 60 690 200 30 re f 1 g " + text("-1.50"), ["-1.50"]),
        ("0.7 g " + text("-1.50, i.e. 'less'", size=5), ["-1.50, i.e. 'less'"]),
        ("0 .5 0 rg 60 690 200 30 re f 1 0 0 rg " + text("Red on green"), ["Red on green"]),
    ],
)
def test_glyphs_are_joined_as_a_reader_would(perceive, content, lines):
    scene = perceive(pdf(content))
    assert (texts(scene), scene.text_complete) == (lines, True)


@pytest.mark.parametrize(
    ("pairs", "words", "line"),
    [
        ({"W": "FB03"}, "oWce", "office"),
        ({"W": "00660066"}, "oWer", "offer"),
        ({"W": "D842DFB7"}, "aWb", "a\U00020bb7b"),
        ({"a": "05D0", "b": "05D1"}, "12.50 ba", "אב 12.50"),
    ],
)
def test_a_glyph_stands_for_the_characters_that_its_font_names(perceive, pairs, words, line):
    assert texts(perceive(pdf(text(words, font="G"), **mapped(pairs)))) == [line]


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        (f"3 Tr {SECRET}", {}),
        (f"1 g {SECRET}", {}),
        (f"{SECRET} 1 g 60 690 200 30 re f", {}),
        (f"{SECRET} 0 g 60 690 200 30 re f", {}),
        (f"{SECRET} 200 0 0 30 60 690 cm /I Do", written("")),
        (f"0 0 50 50 re W n {SECRET}", {}),
        (text("Total 999.00", x=-200), {}),
        (SECRET, {"page": "/CropBox [0 730 600 800]"}),
        (text("Total 999.00", size=0.5), {}),
        (f"/A gs {SECRET}", {"resources": "/ExtGState << /A << /ca 0 >> >>"}),
        (
            f"/OC /L BDC {SECRET} EMC",
            {
                "objects": ["<< /Type /OCG /Name (Draft) >>"],
                "resources": "/Properties << /L 3 0 R >>",
                "catalog": "/OCProperties << /OCGs [3 0 R] /D << /OFF [3 0 R] >> >>",
            },
        ),
        (SECRET, {"page": "/Annots [<< /Subtype /Square /Rect [60 690 260 720] /IC [0 0 0] >>]"}),
    ],
)
def test_hidden_text_is_left_out(perceive, content, parts):
    scene = perceive(pdf(TITLE + content, **parts))
    assert (texts(scene), scene.awaits_ocr) == (["Invoice"], False)


@pytest.mark.parametrize(
    "under", [f"{SECRET} 1 g 60 690 200 30 re f 0 g", f"1 g {SECRET} 0 g", f"3 Tr {SECRET} 0 Tr"]
)
@pytest.mark.parametrize("in_a_form", [False, True])
def test_text_that_was_written_over_is_left_out(perceive, under, in_a_form):
    content = f"{under} {text('Total 125.00')}"
    form = stream(content, "/Subtype /Form /BBox [0 0 600 800]")
    data = pdf("/X Do" if in_a_form else content, objects=[form], resources="/XObject <</X 3 0 R>>")
    assert texts(perceive(data)) == ["Total 125.00"]


def test_of_a_line_that_is_cut_off_only_whole_glyphs_count(perceive):
    assert texts(perceive(pdf("0 0 101 800 re W n " + SECRET))) == ["Total"]
    halved = perceive(pdf(TITLE + "0 0 600 703 re W n " + text("9999")))
    assert (texts(halved), halved.text_complete) == (["Invoice"], False)


@pytest.mark.parametrize(
    ("content", "parts"),
    [
        ("150 0 0 20 72 600 cm /I Do", written("Acme Ltd")),
        ("100 100 m 106 100 l 102 91 l S", {}),
        (text("abab", font="G"), mapped({"a": "E001", "b": "FFFD"})),
        (
            "",
            {
                "objects": [
                    "<< /Subtype /Widget /FT /Tx /T (sum) /V (12.50) /Rect [72 600 200 620] /F 4 "
                    "/DA (/F 12 Tf 0 g) >>"
                ],
                "page": "/Annots [3 0 R]",
                "catalog": "/AcroForm << /Fields [3 0 R] /NeedAppearances true "
                f"/DR << /Font << /F {FONT} >> >> >>",
            },
        ),
    ],
    ids=["logo", "drawn digit", "broken font", "form field"],
)
def test_other_writing_awaits_ocr(perceive, content, parts):
    scene = perceive(pdf(TITLE + content, **parts))
    assert (texts(scene), scene.awaits_ocr, scene.text_complete) == (["Invoice"], True, False)


@pytest.mark.parametrize(
    "content",
    [
        "50 750 m 550 750 l S",
        "[2 2] 0 d 50 750 m 550 750 l 550 600 l S",
        "".join(f"{50 + 60 * x} {400 + 12 * y} 60 12 re S " for x in range(4) for y in range(4)),
        "0.8 g 50 755 400 13 re f 0.2 0.3 0.8 rg 0 0 600 60 re f",
        "58 500 m 292 500 l 297 500 300 503 300 508 c 300 600 l 50 600 l 50 508 l "
        "50 503 53 500 58 500 c S",
    ],
    ids=["rule", "dashes", "grid", "fills", "round frame"],
)
def test_rules_frames_and_fills_are_no_writing(perceive, content):
    scene = perceive(pdf(f"q {content} Q {TITLE}"))
    assert (texts(scene), scene.awaits_ocr, scene.text_complete) == (["Invoice"], False, True)


@pytest.mark.parametrize(
    ("content", "ticked", "is_drawn"),
    [
        ("72 698 10 10 re S 72 678 10 10 re S 73 679 m 81 687 l 73 687 m 81 679 l S", [0, 1], True),
        ("66 694 18 18 re S", [0], True),
        (text("[x]", 66), [1], False),
        ("50 650 m 550 650 l S 50 500 30 30 re 80 500 300 30 re S", [], False),
    ],
    ids=["small", "large", "typed", "table"],
)
def test_pixels_are_searched_for_tick_boxes_only_where_there_may_be_any(
    perceive, monkeypatch, content, ticked, is_drawn
):
    drawn = []
    monkeypatch.setattr(perceiver, "render", lambda *page: drawn.append(1) or render(*page))
    data = pdf(f"{content} {text('Cash', 92)} {text('Card', 92, 680)}")
    ticks = perceive(data, Needs(ticks=True)).ticks
    assert ([tick.is_ticked for tick in ticks], bool(drawn)) == (ticked, is_drawn)


def test_only_a_pdf_that_is_all_blank_has_a_defect(perceive):
    assert perceive(pdf("")).defect == "blank"
    assert perceive(pdf("", TITLE)).defect is None
    undrawn = stream(b"junk", "/Subtype /Image /Width 9 /Height 9 /Filter /JPXDecode")
    scene = perceive(pdf("/I Do", objects=[undrawn], resources="/XObject << /I 3 0 R >>"))
    assert (scene.defect, scene.text_complete) == (None, False)


def test_a_pdf_with_only_an_owner_s_password_opens(perceive):
    assert texts(perceive(locked(TITLE, ""))) == ["Invoice"]


def test_a_picture_that_quotes_the_header_is_no_pdf():
    assert is_pdf(b"\r\n" + pdf(""))
    assert not is_pdf(IMAGE[:40] + b"%PDF-1.4" + IMAGE[40:])


@pytest.mark.models
def test_ocr_reads_the_rest_once_and_not_a_scan_s_old_layer():
    perceive = perceiver.Perceiver("no/detector", "cpu")
    content = f"{TITLE} q 3 Tr {text('Acne Lid', y=606)} Q 225 0 0 30 72 600 cm /I Do"
    data = pdf(content, page="/CropBox [50 580 320 790]", **written("Acme Ltd"))
    scene = perceive(data, Needs(ocr=True))
    read = [(line.text, line.is_exact) for line in scene.lines]
    assert (read, scene.awaits_ocr) == ([("Invoice", True), ("Acme Ltd", False)], False)
    box = scene.lines[1].box
    assert np.abs(np.subtract(box, (27, 167, 96, 184))).max() <= 5
    [closeup] = perceive(data, Needs(ocr=True, closeups=frozenset({box}))).closeups
    assert closeup.box == box
    assert texts(perceive(data)) == ["Invoice"]
