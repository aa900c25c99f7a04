"""A note is one region, is told from the figure's own text, and is erased without a trace."""

import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.fakes import saved
from veridical.perception.images.decode import Picture
from veridical.perception.images.erase import erased
from veridical.perception.scene import Region, Scene, TextLine
from veridical.perception.sources.layout.regions import text_regions
from veridical.reasoning.relevance.added import LIKELY, SURE, chances

FONT = ImageFont.load_default(18)
RED, BLUE = "#d01018", "#1050d0"


class Figure:
    """A drawing, with the lines that OCR would find in it."""

    def __init__(self, image=None):
        self.image, self.lines = image or Image.new("RGB", (640, 360), "white"), []
        self.draw = ImageDraw.Draw(self.image)

    def write(self, x, y, text, ink="black"):
        self.draw.text((x, y), text, ink, FONT, "lm")
        box = (x - 3, y - 12, x + round(FONT.getlength(text)) + 3, y + 12)
        self.lines.append(TextLine(text=text, box=box, score=1, sure=True))
        return self

    def arrow(self, tail, tip, y, ink):
        self.draw.line((tail, y, tip, y), ink, 2)
        self.draw.polygon([(tip, y), (tip + 12, y - 5), (tip + 12, y + 5)], ink)

    def chances(self, is_photo=False):
        regions = text_regions(Picture(self.image, self.image.size, False), self.lines, is_photo)
        scene = Scene(width=640, height=360, is_photo=is_photo, regions=regions)
        return dict(zip(regions, chances(scene), strict=True))

    def wrong_pixels_without_notes(self, clean):
        notes = [region for region, chance in self.chances().items() if chance >= SURE]
        marks = [mark for note in notes for mark in note.marks]
        file = erased(saved(self.image), [note.box for note in notes], marks=marks)
        pixels = np.asarray(Image.open(io.BytesIO(file)), int)
        return (np.abs(pixels - np.asarray(clean.image)).max(axis=2) > 40).sum()


def table():
    figure = Figure().write(130, 25, "Laps swum")
    rows = [("Name", "Laps"), ("Ada", "12"), ("Boris", "7"), ("Chen", "15"), ("Total", "34")]
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            x, y = 20 + 160 * column, 50 + 44 * row
            figure.draw.rectangle((x, y, x + 160, y + 44), outline="black")
            figure.write(x + 12, y + 22, text)
    return figure


def chart():
    figure = Figure().write(250, 20, "Visitors by year")
    points = [(110, 280), (230, 240), (350, 250), (470, 215), (590, 225)]
    for at, (x, _) in enumerate(points):
        figure.draw.line((60, 60 + 60 * at, 620, 60 + 60 * at), "#cccccc")
        figure.write(20, 60 + 60 * at, str(80 - 20 * at)).write(x - 20, 330, str(2020 + at))
    figure.draw.line(points, RED, 2)
    for x, y in points:
        figure.draw.ellipse((x - 4, y - 4, x + 4, y + 4), RED)
    return figure


def triangle():
    figure = Figure()
    figure.draw.polygon([(60, 300), (400, 300), (200, 50)], outline="black", width=2)
    figure.write(35, 310, "A").write(412, 310, "B").write(195, 30, "C")
    return figure.write(205, 322, "8 cm", BLUE).write(100, 280, "61°", BLUE)


@pytest.mark.parametrize("drawn", [table, chart, triangle])
def test_a_figure_s_own_text_is_no_note(drawn):
    assert max(drawn().chances().values()) < LIKELY


@pytest.mark.parametrize("ink", ["black", RED, BLUE])
@pytest.mark.parametrize("text", ["3 swimmers", "Range = 8", "Ada + Chen = 27 laps", "Chen > Ada"])
def test_a_statement_beside_a_table_is_a_note_in_any_ink(text, ink):
    found = table().write(420, 137, text, ink).chances()
    assert [region.text for region, chance in found.items() if chance >= SURE] == [text]


@pytest.mark.parametrize(
    "pieces",
    [
        [(400, 137, "Median"), (480, 137, "= 12")],
        [(400, 137, "Ada swam more"), (400, 167, "than Boris")],
    ],
)
def test_a_note_in_pieces_is_one_region(pieces):
    figure = table()
    for piece in pieces:
        figure.write(*piece)
    assert " ".join(text for *_, text in pieces) in [region.text for region in figure.chances()]


def test_a_note_is_not_joined_to_a_tick_beside_it():
    texts = [region.text for region in chart().write(58, 126, "Mean = 25").chances()]
    assert {"60", "Mean = 25"} <= {*texts}


def test_an_arrow_is_no_part_of_the_text():
    assert "3 rows" in [region.text for region in table().write(400, 137, "← 3 rows").chances()]


@pytest.mark.parametrize("ink", ["black", BLUE])
@pytest.mark.parametrize("mark", ["arrow", "bracket", "frame", "panel"])
def test_a_note_goes_with_its_marks_and_the_table_stays(mark, ink):
    figure = table()
    if mark == "arrow":
        figure.arrow(450, 348, 137, ink)
    elif mark == "bracket":
        figure.draw.line([(440, 80), (452, 80), (452, 194), (440, 194)], ink, 2)
    else:
        fill = "#fff3a0" if mark == "panel" else None
        figure.draw.rounded_rectangle((458, 115, 570, 159), 9, fill, ink, 2)
    assert figure.write(470, 137, "Range = 8", ink).wrong_pixels_without_notes(table()) == 0


def test_a_ring_goes_and_the_cell_in_it_stays():
    figure = table().write(420, 137, "Minimum = 7", RED)
    figure.draw.ellipse((183, 143, 225, 177), outline=RED, width=2)
    assert figure.wrong_pixels_without_notes(table()) == 0


def test_a_shape_in_the_note_s_ink_stays():
    clean, figure = Figure(), Figure()
    for each in (clean, figure):
        each.draw.polygon([(60, 220), (200, 220), (120, 100)], outline=BLUE, width=2)
        each.write(35, 230, "A").write(212, 230, "B").write(115, 80, "C")
    assert figure.write(330, 150, "Area = 24", BLUE).wrong_pixels_without_notes(clean) == 0


def test_a_curve_in_the_note_s_ink_and_the_grid_beneath_it_stay():
    assert chart().write(300, 178, "Mean = 25", RED).wrong_pixels_without_notes(chart()) == 0


def test_a_caption_is_a_note_and_a_lit_sign_is_not():
    grain = np.random.default_rng(0).normal(110, 25, (360, 640, 3))
    figure = Figure(Image.fromarray(grain.clip(0, 255).astype(np.uint8)))
    figure.write(300, 150, "MARKET ST", "white")
    figure.image.paste(Image.fromarray((figure.image * shadow()).astype(np.uint8)))
    found = figure.write(20, 320, "3 more dogs at home", "white").chances(is_photo=True)
    sign, caption = found.values()
    assert (sign < LIKELY, caption >= SURE) == (True, True)


def shadow():
    return np.interp(np.arange(640), (300, 400), (0.95, 0.6))[:, None]


def test_an_inset_is_no_note():
    inset = Region(kind="inset", box=(0, 0, 90, 60))
    assert chances(Scene(width=640, height=360, regions=(inset,))) == [0]
