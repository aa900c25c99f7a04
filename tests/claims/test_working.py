"""What an answer works out from a figure is checked as a derivation, or not at all."""

import pytest

from tests.claims.figures import CURVE, LIST, TABLE, grid, line
from tests.claims.statuses import NO, OPEN, YES, refuted, status
from veridical.perception.scene import Region

PRICES = grid(["figs", "$6.40 per lb"], ["dates", "$8.25 per lb"], ["plums", "$5.10 per lb"])
SHIFTS = grid(["Name", "Hours", "Pay"], ["Alma", "32", "$18"], ["Boris", "40", "$15"])
STEMS = grid(["Ages"], ["1", "79"], ["2", "0 3 3 8"], ["3", "146"], ["4", "25"], ["5", "0"])
WEEKS = grid(["Height"], ["Week 1", "4.5"], ["Week 2", "7.5"], ["Week 3", "9.5"])
PLOTTED = CURVE.model_copy(update={"lines": (*CURVE.lines, line("40", 300, 355))})
MEAN, GROWTH = "What is the mean?", "In which month did orders grow most?"


@pytest.mark.parametrize(
    ("scene", "asked", "answer", "wrong"),
    [
        (LIST, MEAN, "The table has 4 rows that come to 187.4 or so. That gives 46.75.", []),
        (LIST, MEAN, "- March: 40\n- April: 29\n- June: 72\n- July: 50\n\nSo 47.75.", ["29"]),
        (LIST, "How far is each from the mean?", "- March: 6.75\n- April: 21.75", []),
        (LIST, GROWTH, "June had the highest growth, adding 47.", []),
        (LIST, GROWTH, "July had the lowest growth.", []),
        (LIST, "What percentage came in June?", "June had 72 of the 190 orders.", []),
        (LIST, "How many orders were not in June?", "115", []),
        (LIST, "What is the total from March to June?", "137", []),
        (LIST, "What is the total from March to June?", "147", ["147"]),
        (LIST, "What is the value for June in dozens?", "6", []),
        (LIST, "Which are over 45?", "- March: 40 < 45\n- June: 72 > 45\n- July: 50 > 45", []),
        (LIST, "What are the values for March and April?", "March: 44\nApril: 29", ["44", "29"]),
        (LIST, "Describe this chart.", "March had 44 and April had 29.", ["44", "29"]),
        (TABLE, "Add up the costs.", "Oslo has 310 and Perth has 88. 310 + 88 = 398", ["88"]),
        (PRICES, "Ann buys 3+9/10 lb of figs. What does she pay?", "She pays $24.96.", []),
        (PRICES, "What do figs cost?", "$7.40", ["$7.40"]),
        (SHIFTS, "How much does Alma make?", "$576", []),
        (SHIFTS, "How many minutes does Alma work?", "1920", []),
        (LIST, "How many orders had come by the end of April?", "65", []),
        (LIST, "Which two make 65?", "March and April: 40 and 25.", []),
        (LIST, "How many people are there?", "All: 40 + 25 = 75", ["40 + 25 = 75"]),
        (LIST, "How many orders came in every month except June?", "115", []),
        (LIST, "What will August bring, going by July?", "It gains 3 a month. That is 53.", []),
        (TABLE, "What were the costs down south?", "89.5", []),
        (WEEKS, "What is the height in week 2?", "7.5", []),
        (WEEKS, "What is the height in week 2?", "9.5", ["9.5"]),
        (LIST, "Estimate June to the nearest ten.", "70.0", []),
        (LIST, "Add March and April.", "March had 40 and April had 29, so 69.", ["29"]),
        (STEMS, "Describe this plot.", "The plot shows ages of 34, 42 and 50.", []),
        (PLOTTED, "Describe this chart.", "The chart has a dip at 40.", []),
    ],
)
def test_only_a_misreading_is_refuted(scene, asked, answer, wrong):
    assert refuted(scene, asked, answer) == wrong


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("-4 + 15 + 25 = 36", OPEN),
        ("- 4 + 15 + 25 = 44", YES),
        ("- 4 + 15 + 25 = 45", NO),
        ("Rate = 180 - 150 / 2021 - 2019 = 15", OPEN),
        ("Mean = 14 + 22 + 18 / 3 = 18", OPEN),
        ("Mean = 14 + 22 + 18 / 3 = 25", NO),
        ("45 + 40 = 1 hour 25 minutes", OPEN),
        ("75 + 45 = 2 hours", OPEN),
        ("75 + 45 = 130 minutes", NO),
        ("36/180 = 20 percent", OPEN),
        ("24 + 24 = $0.48", OPEN),
        ("24 + 24 = 4800", NO),
    ],
)
def test_a_sum_is_wrong_only_in_every_way_that_it_may_be_meant(step, expected):
    assert status(LIST, "Work it out.", step) == expected


def test_a_heading_is_no_part_of_the_first_label():
    rows = [("Name", "Books"), ("Maya", "14"), ("Omar", "22"), ("Hana", "26")]
    lines = [
        line(text, 200 * x, 21 * y) for y, row in enumerate(rows) for x, text in enumerate(row)
    ]
    scene = LIST.model_copy(update={"lines": tuple(lines)})
    assert status(scene, "What is the value for Maya?", "14") == YES


@pytest.mark.parametrize("cues", [set(), {"own colour", "framed"}])
@pytest.mark.parametrize("text", ["86", "86 total", "14 + 72 = 86"])
def test_a_number_in_the_margin_is_no_cell(text, cues):
    note = line(text, 400, 140)
    region = Region(text=text, box=note.box, height=20, cues=frozenset(cues))
    scene = LIST.model_copy(update={"lines": (*LIST.lines, note), "regions": (region,)})
    assert status(scene, "What is the value for June?", "72") == YES
    assert status(scene, "What is the value for June?", "86") != YES
    assert status(scene, "What is the highest value?", "86") != YES
