"""Charts drawn here, with their text given as OCR would give it."""

import pytest
from PIL import Image, ImageDraw

from veridical.perception.images.decode import Picture
from veridical.perception.scene import TextLine
from veridical.perception.sources.plots.read import read_plot

VALUES = {"Oslo": 35, "Lima": 80, "Perth": 12}
TICKS = {value: str(value) for value in (0, 25, 50, 75, 100)}


def text(words, x, y):
    return TextLine(text=words, box=(x - 16, y - 8, x + 16, y + 8), score=0.99, sure=True)


def height(value):
    return 350 - 3 * value


def upright(ground="white", ticks=TICKS):
    image = Image.new("RGB", (500, 400), ground)
    draw = ImageDraw.Draw(image)
    for value in TICKS:
        draw.line((60, height(value), 480, height(value)), "#999999")
    return image, draw, [text(words, 35, height(value)) for value, words in ticks.items()]


def bars(ground="white", ticks=TICKS):
    image, draw, lines = upright(ground, ticks)
    for at, (label, value) in enumerate(VALUES.items()):
        x = 130 + 130 * at
        draw.rectangle((x - 40, height(value), x + 40, 350), "#4c78a8")
        lines.append(text(label, x, 368))
    return image, lines


def measure(image, lines, size=None):
    return read_plot(Picture(image, size or image.size, False), lines)


def middles(plot):
    return {level.label: sum(level.spans[0]) / 2 for level in plot.levels if len(level.spans) == 1}


@pytest.mark.parametrize("ground", ["white", "#222222"])
def test_bars_are_measured_against_the_axis(ground):
    plot = measure(*bars(ground))
    assert middles(plot) == pytest.approx(VALUES, abs=0.5)
    assert plot.is_single
    assert (plot.lowest[1], plot.highest[0]) == pytest.approx((12, 80), abs=0.5)


def test_a_misread_tick_is_left_out():
    plot = measure(*bars(ticks=TICKS | {50: "05"}))
    assert middles(plot) == pytest.approx(VALUES, abs=0.5)


def test_level_bars():
    image = Image.new("RGB", (500, 300), "white")
    lines = [text(words, 100 + 3 * value, 270) for value, words in TICKS.items()]
    for at, (label, value) in enumerate(VALUES.items()):
        y = 50 + 80 * at
        ImageDraw.Draw(image).rectangle((100, y - 25, 100 + 3 * value, y + 25), "#e45756")
        lines.append(text(label, 70, y))
    assert middles(measure(image, lines)) == pytest.approx(VALUES, abs=0.7)


def test_a_curve_is_measured_at_the_years_between_its_ticks():
    image, draw, lines = upright()
    draw.line([(80, height(20)), (440, height(80))], "#f58518", 3)
    lines += [text(str(2010 + 2 * at), 80 + 120 * at, 368) for at in range(4)]
    expected = {str(2010 + at): 20 + 10 * at for at in range(7)}
    assert middles(measure(image, lines)) == pytest.approx(expected, abs=1.2)


def test_a_stacked_segment_is_the_distance_between_its_edges():
    image, lines = bars()
    ImageDraw.Draw(image).rectangle((90, height(90), 170, height(35)), "#f58518")
    plot = measure(image, lines)
    assert not plot.is_single
    assert any(low - 1 <= 55 <= high + 1 for low, high in plot.levels[0].spans)


def test_no_plot_without_one_even_scale():
    assert measure(*bars(ticks={0: "1", 25: "10", 50: "100", 75: "1000"})) is None
    assert measure(*bars(ticks={})) is None
    image, lines = bars()
    second = [text(str(value // 5), 484, height(value)) for value in TICKS]
    assert measure(image, lines + second) is None


def test_no_plot_without_marks():
    image, _, lines = upright()
    assert measure(image, lines) is None


def test_data_labels_that_line_up_are_no_axis():
    image, lines = bars(ticks={0: "6", 25: "7", 50: "8"})
    labels = [text(str(value), 130 + 130 * at, 30) for at, value in enumerate((19, 45, 31))]
    assert measure(image, lines + labels) is None


def test_a_column_of_prices_is_no_axis():
    image, _, lines = upright(ticks={25: "$12", 50: "$13", 100: "$15"})
    for value in (12, 37, 62, 87):
        ImageDraw.Draw(image).line((60, height(value), 480, height(value)), "#3b8fd0", 2)
    assert measure(image, lines) is not None
    names = [text(name, 200, height(y)) for name, y in (("soup", 25), ("pie", 50), ("fish", 100))]
    assert measure(image, lines + names) is None


def test_a_curve_that_runs_on_past_a_legend_is_not_measured_short():
    image, draw, lines = upright()
    draw.line([(80, height(20)), (440, height(112))], "#f58518", 3)
    assert measure(image, lines).highest[0] == pytest.approx(112, abs=1.5)
    assert measure(image, [*lines, text("Visitors", 120, height(108))]) is None


def slanted(words, x, y, length):
    """A label that rises to the right, and ends at the point."""
    box = (x - length, y, x + 5, y + length)
    return TextLine(text=words, box=box, score=0.99, sure=True, tilt=-45)


def test_a_slanted_label_finds_its_own_bar_though_its_end_was_lost():
    image, draw, lines = upright()
    values = {"Rotterdam": 35, "Liverpool": 80, "Marseille": 12, "Barcelona": 55}
    for at, (label, value) in enumerate(values.items()):
        x, lost = 150 + 44 * at, 24 * (label == "Liverpool")
        draw.rectangle((x - 19, height(value), x + 19, 350), "#4c78a8")
        lines.append(slanted(label, x - lost, 356 + lost, 40 - lost // 2))
    assert middles(measure(image, lines)) == pytest.approx(values, abs=0.5)


def test_a_grid_over_the_bars_is_no_edge():
    image, lines = bars()
    ImageDraw.Draw(image).line((60, height(25), 480, height(25)), "white", 2)
    assert middles(measure(image, lines)) == pytest.approx(VALUES, abs=0.5)


def test_bars_side_by_side_have_no_segments():
    image, lines = bars()
    ImageDraw.Draw(image).rectangle((130, height(90), 170, 350), "#f58518")
    assert len(measure(image, lines).levels[0].spans) == 2


def test_two_far_ticks_do_where_the_bars_begin_at_their_zero():
    image, lines = bars(ticks={75: "75"})
    lines.append(text("100", 35, height(100) - 1))
    assert middles(measure(image, lines)) == pytest.approx(VALUES, abs=0.7)


def test_a_small_bar_that_is_read_as_a_sign_is_still_measured():
    image, lines = bars(ticks={value: str(value) for value in (25, 50, 75, 100)})
    lines.append(TextLine(text="■", box=(350, 314, 430, 350), score=0.4, sure=False))
    assert middles(measure(image, lines)) == pytest.approx(VALUES, abs=0.5)


@pytest.mark.parametrize(
    "years",
    [
        [TextLine(text="201020122014", box=(-10, 360, 530, 376), score=0.99, sure=True)],
        [text("2010", 96, 368), text("2012", 260, 368), text("2014", 440, 368)],
    ],
    ids=["run together", "the first is flush"],
)
def test_a_year_axis_is_fitted(years):
    image, draw, lines = upright()
    draw.line([(80, height(20)), (440, height(80))], "#f58518", 3)
    assert middles(measure(image, lines + years))["2013"] == pytest.approx(65, abs=1.2)


def test_a_level_bar_may_run_on_under_a_logo():
    image = Image.new("RGB", (500, 300), "white")
    lines = [text(str(value), 100 + 4 * value, 270) for value in (0, 20, 40, 60)]
    for at, (label, value) in enumerate(VALUES.items()):
        y = 70 + 70 * at
        ImageDraw.Draw(image).rectangle((100, y - 25, 100 + 4 * value, y + 25), "#e45756")
        lines.append(text(label, 70, y))
    assert middles(measure(image, [*lines, text("News", 400, 15)])) == pytest.approx(VALUES, abs=1)


def test_ticks_whose_slant_was_noticed_in_part_keep_their_scale():
    image, lines = bars()
    lines = [
        line.model_copy(update={"tilt": -30}) if line.text in ("75", "100") else line
        for line in lines
    ]
    assert middles(measure(image, lines)) == pytest.approx(VALUES, abs=0.5)


def test_the_error_grows_where_the_bars_begin_off_zero():
    image, _, lines = upright()
    ImageDraw.Draw(image).rectangle((90, height(40), 170, height(3)), "#4c78a8")
    assert measure(image, lines).error == pytest.approx(3, abs=0.5)
