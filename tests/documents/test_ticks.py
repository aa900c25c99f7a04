import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.fakes import saved
from veridical.perception.images.decode import decode
from veridical.perception.scene import Scene, TextLine, Tick
from veridical.perception.sources.ticks import find_ticks
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.layout.ticks import ticked

FONT = ImageFont.load_default(22)


def line(text, x=10, y=10):
    return TextLine(text=text, box=(x, y, x + 12 * len(text), y + 26), score=0.99, sure=True)


def square(draw, x, y, is_ticked):
    draw.rectangle((x, y, x + 22, y + 22), outline="black", width=2)
    if is_ticked:
        draw.line([(x + 4, y + 11), (x + 9, y + 17), (x + 18, y + 5)], "black", 3)


def overshot(draw, x, y, is_ticked):
    square(draw, x, y, False)
    if is_ticked:
        draw.line((x - 5, y - 4, x + 27, y + 27), "navy", 2)
        draw.line((x - 4, y + 27, x + 28, y - 5), "navy", 2)


def filled(draw, x, y, is_ticked):
    draw.rounded_rectangle((x, y, x + 22, y + 22), 3, "blue" if is_ticked else None, "blue", 2)
    if is_ticked:
        draw.line([(x + 5, y + 11), (x + 9, y + 16), (x + 17, y + 6)], "white", 3)


def radio(draw, x, y, is_ticked):
    draw.ellipse((x, y, x + 22, y + 22), outline="grey", width=2)
    if is_ticked:
        draw.ellipse((x + 6, y + 6, x + 16, y + 16), "black")


@pytest.mark.parametrize("box", [square, overshot, filled, radio])
def test_boxes_are_told_from_letters_and_table_cells(box):
    image = Image.new("RGB", (500, 400), "white")
    draw, lines = ImageDraw.Draw(image), []
    for row, text in enumerate(["DOOR O D 0", "Option 80", "Good"]):
        box(draw, 20, 20 + 50 * row, row == 1)
        draw.text((56, 20 + 50 * row), text, "black", FONT)
        lines.append(line(text, 56, 20 + 50 * row))
    for cell in range(12):
        square(draw, 20 + 22 * (cell % 6), 250 + 22 * (cell // 6), False)
    found = find_ticks(decode(saved(image)), lines)
    assert [each.is_ticked for each in found] == [False, True, False]


def test_typed_boxes_are_read_from_the_text():
    blank = decode(saved(Image.new("RGB", (500, 100), "white")))
    found = find_ticks(blank, [line("[ ] Tea  [X] Coffee  f(x) = a[x]")])
    assert [each.is_ticked for each in found] == [False, True]


def bound(*rows):
    """In a row "#" is a ticked box and "_" an empty one. Gives the state of each word."""
    lines, ticks = [], []
    for at, row in enumerate(rows):
        lines.append(line(row.replace("#", "口").replace("_", " "), 0, 40 * at))
        ticks += [
            Tick(box=(12 * x, 40 * at + 6, 12 * x + 12, 40 * at + 18), is_ticked=char == "#")
            for x, char in enumerate(row)
            if char in "#_"
        ]
    sheet = Sheet(Scene(width=900, height=400, lines=tuple(lines)))
    found = {
        word: ticked(sheet.cut(each, start := each.text.index(word), start + len(word)), ticks)
        for each in lines
        for word in each.text.replace("口", " ").split()
    }
    return {word: tick.is_ticked for word, tick in found.items() if tick}


@pytest.mark.parametrize(
    ("rows", "states"),
    [
        (["# Tea _ Coffee"], {"Tea": True, "Coffee": False}),
        (["Drink: Tea # Coffee _"], {"Tea": True, "Coffee": False}),
        (["Drink:   # Tea    _ Coffee"], {"Tea": True, "Coffee": False}),
        (["Drink: # Tea", "_ Milk"], {"Tea": True, "Milk": False}),
        (["Drink: # Tea _ Coffee"], {}),
        (["Service   _  #  _"], {}),
    ],
)
def test_a_label_gets_the_box_on_the_side_that_the_page_prefers(rows, states):
    assert bound(*rows) == states
