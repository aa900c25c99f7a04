"""Whose a chart's value is, in which unit it is meant, and what place it holds."""

import pytest

from tests.claims.figures import CURVE, LIST, TABLE, grid, line
from tests.claims.statuses import NO, OPEN, YES, refuted, status
from veridical.perception.scene import Scene
from veridical.perception.sources.plots.data import Level, Plot


def drawn(title, values):
    low, high = min(values.values()), max(values.values())
    spans = {label: (value, value) for label, value in values.items()}
    plot = Plot(
        ticks=(),
        box=(50, 30, 550, 350),
        extent=high,
        error=high / 100,
        lowest=(low, low),
        highest=(high, high),
        spans=((0, high / 100), *spans.values()),
        is_single=True,
        levels=tuple(Level(label=k, box=(0, 0, 9, 9), spans=(v,)) for k, v in spans.items()),
    )
    return Scene(width=600, height=400, lines=(line(title, 100, 0), line("x", 200, 380)), plot=plot)


BARS = drawn("Mopeds (in thousands)", {"Oslo": 5000, "Lima": 1200, "Perth": 2600, "Quito": 400})
YEARS = drawn("Shops", {"2000": 3000, "2001": 3300, "2002": 3900, "2003": 4500})
SURVEY = grid(
    ["% who worry", "Often", "Sometimes", "Rarely"],
    ["Rent", "62", "18", "20"],
    ["Food", "50", "21", "29"],
    ["Fuel", "43", "30", "27"],
    ["Water", "27", "26", "47"],
    ["Books", "11", "22", "67"],
)


@pytest.mark.parametrize(
    ("scene", "answer", "wrong"),
    [
        (BARS, "Bern has 26,119.", ["26,119"]),
        (BARS, "Oslo has over 7 million.", ["7 million"]),
        (BARS, "Oslo has over 4 million, and Quito has 400,000.", []),
        (drawn("Share", {"Oslo": 0.8, "Lima": 0.01, "Perth": 0.3}), "One bar is at 1%.", []),
        (BARS, "Next is Lima, with 2,600.", ["2,600"]),
        (BARS, "Lima is third, with between 2,000 and 3,000.", ["2,000 and 3,000"]),
        (BARS, "Lima has between 1,000 and 1,500.", []),
        (BARS, "Lima has about 1,000 to 1,500.", []),
        (BARS, "Perth is approaching 3,000.", []),
        (BARS, "Lima and Quito are low, with 2,600 each.", ["2,600"]),
        (BARS, "Lima and Bern are next, with 1,200 and 2,600.", []),
        (BARS, "Lima and Perth both have 1,200.", ["1,200"]),
        (YEARS, "In 2003 there were 2,000 shops.", ["2,000"]),
        (YEARS, "Shops have increased by 500 since 2001.", ["500"]),
        (YEARS, "Shops have increased by 1,200 since 2001.", []),
        (YEARS, "That is an increase of 15% over the entire period.", ["15%"]),
        (YEARS, "That is an increase of 50% over the 3-year period.", []),
        (CURVE, "The peak was 6 million, while the lowest was 2 million.", ["6 million"]),
        (SURVEY, "On rent, 62% worry often or sometimes.", ["62%"]),
        (SURVEY, "On rent, 80% worry often or sometimes.", []),
        (SURVEY, "For rent 55% worry in all cases.", ["55%"]),
        (SURVEY, "The lowest share is for rent (62%).", ["62%"]),
        (SURVEY, "The highest share for fuel is 43%.", []),
        (LIST, "April has the highest staff morale.", []),
    ],
)
def test_statements(scene, answer, wrong):
    assert refuted(scene, "Describe this chart.", answer) == wrong


@pytest.mark.parametrize(
    ("scene", "asked", "answer", "expected"),
    [
        (LIST, "Which month is the second highest?", "March", NO),
        (LIST, "What is the third largest value?", "40", YES),
        (LIST, "What is the 2nd lowest value?", "50", NO),
        (LIST, "Which month had 40?", "March", YES),
        (LIST, "Which month had 40?", "July", NO),
        (LIST, "Which month had 40 more?", "July", OPEN),
        (LIST, "Which month had the highest number of deliveries?", "April", NO),
        (LIST, "Which month was the most affordable?", "April", OPEN),
        (LIST, "Which month had the biggest slump?", "April", OPEN),
        (LIST, "Which month had the highest sales in Europe?", "April", OPEN),
        (SURVEY, "What is the value of the largest bar?", "62", NO),
        (SURVEY, "What is the value of the largest bar?", "67", YES),
        (SURVEY, "Which answer is the highest for Water?", "Often", NO),
        (SURVEY, "Which answer is the highest for Water?", "Rarely", YES),
        (TABLE, "What costs did the busy harbour branch in Oslo report?", "450", NO),
    ],
)
def test_questions(scene, asked, answer, expected):
    assert status(scene, asked, answer) == expected


def test_a_legend_is_read_though_a_footer_is_near():
    words = [("40", 90, 100), ("25", 140, 160), ("30", 390, 140), ("70", 440, 20)]
    words += [("Oslo", 105, 300), ("Lima", 405, 300), ("Source", 20, 395)]
    words += [("Cats", 200, 340), ("Dogs", 300, 340)]
    scene = Scene(width=600, height=420, lines=tuple(line(*word) for word in words))
    assert status(scene, "What is the value for Dogs in Oslo?", "40") == NO
