"""Labelled values, as tables, price lists, frequency tables, and bar, line and pie charts."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise, permutations
from math import cos, radians, sin
from random import Random

from veridical.benchmarks.generate.on_topic.canvas import Canvas
from veridical.benchmarks.generate.on_topic.facts import Fact
from veridical.benchmarks.generate.on_topic.figure import FIGURES, Figure

Columns = Mapping[str, Mapping[str, float]]
"""Values by column and label. A sole column has no name."""

_READ_OFF_AXIS = 10
"""Bars that all stay under this have a tick for each unit, and no printed values."""
_OF_ALL = ("total", "mean", "median", "range", "most", "least", "rows", "top", "second", "bottom")


def series(kind: str, random: Random) -> Figure:
    topic = dict(random.choice(FIGURES["topics"][FIGURES["kinds"][kind]["topics"]]))
    every, number = topic.pop("labels"), random.choice((4, 4, 5))
    start = random.randint(0, len(every) - number)
    labels, year = every[start : start + number], random.randint(2012, 2023)
    has_two = kind in ("table", "line chart") and random.random() < 0.3
    names = (str(year), str(year + 1)) if has_two else ("",)
    pool = range(2, 20) if kind in ("frequency table", "price list") else range(11, 60)
    if kind == "bar chart" and random.random() < 0.3:
        pool = range(1, _READ_OFF_AXIS)
    values = random.sample(pool, number * len(names))
    while kind == "pie chart" and (sum(values) != 100 or len(set(values)) < number):
        values = random.sample(range(8, 45), number - 1)
        values.append(max(8, 100 - sum(values)))
    columns = {
        name: dict(zip(labels, values[at :: len(names)], strict=True))
        for at, name in enumerate(names)
    }
    facts = [fact for name, column in columns.items() for fact in _facts(name, column, random)]
    paint = {"bar chart": _bars, "line chart": _lines, "pie chart": _pie}.get(kind, _table)
    words = {"form": "{:g}"} | topic
    return Figure(words, facts, partial(paint, words, columns))


def _facts(name: str, column: Mapping[str, float], random: Random) -> Iterator[Fact]:
    def fact(kind: str, *labels: str, subject: str = "") -> Fact:
        return Fact(kind, labels, tuple(column[label] for label in labels), name, subject)

    yield from (fact(kind, *column) for kind in _OF_ALL)
    ranked = sorted(column, key=column.__getitem__)
    yield from (fact("top two", *ranked[-2:]), fact("bottom two", *ranked[:2]))
    for label, value in column.items():
        yield fact("value", label)
        yield fact("rest", *(other for other in column if other != label), subject=label)
        yield Fact("several", (label,), (random.randint(2, 6), value), name)
        if above := [other for other in column if column[other] > value]:
            yield fact("above", *above, subject=f"{value:g}")
    for one, other in permutations(column, 2):
        yield from (fact(kind, one, other) for kind in ("sum", "larger", "smaller", "pair mean"))
        if column[one] > column[other]:
            yield fact("gap", one, other)


def _table(words: Mapping[str, str], columns: Columns, canvas: Canvas) -> None:
    random, labels = canvas.random, list(next(iter(columns.values())))
    width, height = 250 if len(columns) > 1 else 310, random.randint(80, 105)
    left, top = random.randint(30, 120), random.randint(130, 220)
    is_ruled, band = random.random() < 0.7, random.choice(("#e4e4e4", "#d5e5f7", "#f7e8c8"))
    right = left + width * (len(columns) + 1)
    canvas.text(((left + right) / 2, top - 50), words["title"], grown=1.1)
    for row, label in enumerate(["", *labels]):
        y = top + row * height
        for at, name in enumerate([None, *columns]):
            x = left + at * width
            cell, middle = (x, y, x + width, y + height), (x + width / 2, y + height / 2)
            canvas.draw.rectangle(cell, None if row else band, canvas.ink if is_ruled else None, 2)
            if name is None:
                canvas.text(middle, label or words["heading"])
            elif row:
                canvas.value((label, name), middle, words["form"].format(columns[name][label]))
            else:
                canvas.text(middle, name or words["unit"])


def _axes(title: str, columns: Columns, canvas: Canvas) -> Iterator[tuple[str, float, float]]:
    """Draws them, and gives each label's middle with the pixels to a unit."""
    labels = list(next(iter(columns.values())))
    most = int(max(max(column.values()) for column in columns.values()))
    every = 1 if most < _READ_OFF_AXIS else 10
    top = every * (most // every + 2)
    unit, step = 600 / top, 1000 / len(labels)
    canvas.text((600, 55), title, grown=1.1)
    for tick in range(0, top + 1, every):
        canvas.line([(110, 790 - tick * unit), (1130, 790 - tick * unit)], "#e2e2e2", 2)
        canvas.text((100, 790 - tick * unit), str(tick), "rm", 0.7)
    canvas.line([(120, 170), (120, 790), (1130, 790)])
    for at, name in enumerate(filter(None, columns)):
        canvas.draw.rectangle((800 + 170 * at, 110, 830 + 170 * at, 140), canvas.colours[at])
        canvas.text((840 + 170 * at, 125), name, "lm", 0.8)
    for at, label in enumerate(labels):
        canvas.text((125 + step * (at + 0.5), 830), label, grown=0.9)
        yield label, 125 + step * (at + 0.5), unit


def _bars(words: Mapping[str, str], columns: Columns, canvas: Canvas) -> None:
    half, column = canvas.random.randint(55, 80), columns[""]
    is_printed = max(column.values()) >= _READ_OFF_AXIS
    for label, x, unit in list(_axes(words["title"], columns, canvas)):
        y = 790 - column[label] * unit
        canvas.draw.rectangle((x - half, y, x + half, 788), canvas.colours[0])
        canvas.value((label, ""), (x, y - 10), f"{column[label]:g}" if is_printed else " ", "ms")


def _lines(words: Mapping[str, str], columns: Columns, canvas: Canvas) -> None:
    marks = list(_axes(words["title"], columns, canvas))
    for colour, column in zip(canvas.colours, columns.values(), strict=False):
        points = [(x, 790 - column[label] * unit) for label, x, unit in marks]
        canvas.line(points, colour, 5)
        for point in points:
            canvas.dot(point, colour)
    for name, column in columns.items():
        for label, x, unit in marks:
            is_upper = column[label] == max(each[label] for each in columns.values())
            y = 790 - column[label] * unit + (-45 if is_upper else 45)
            canvas.value((label, name), (x, y), f"{column[label]:g}")


def _pie(words: Mapping[str, str], columns: Columns, canvas: Canvas) -> None:
    x, y, radius = canvas.random.randint(570, 630), 490, canvas.random.randint(190, 230)
    canvas.text((x, 55), words["title"], grown=1.1)
    turns = [canvas.random.uniform(0, 360)]
    for share in columns[""].values():
        turns.append(turns[-1] + 3.6 * share)
    slices = zip(columns[""].items(), pairwise(turns), canvas.colours, strict=False)
    for (label, share), (start, end), colour in slices:
        disc = (x - radius, y - radius, x + radius, y + radius)
        canvas.draw.pieslice(disc, start, end, colour, canvas.paper, 3)
        across, down = cos(radians(start + end) / 2), sin(radians(start + end) / 2)
        at = (x + (radius + 20) * across, y + (radius + 35) * down)
        canvas.value((label, ""), at, f"{label} {share:g}%", "lm" if across > 0 else "rm")
