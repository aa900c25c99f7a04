"""Bar charts, tables and geometry diagrams, plain enough for a small model to read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from PIL import Image, ImageDraw

from veridical.benchmarks.generate.notes import WORDINGS, Drawn, font
from veridical.benchmarks.items import Row, Source
from veridical.perception.images.decode import encode

SIZE = (560, 440)
_SERIES = (
    ("Tickets sold", "Day", ("Monday", "Tuesday", "Friday", "Sunday")),
    ("Rainfall", "Month", ("March", "April", "June", "July")),
    ("Crates shipped", "Fruit", ("Plums", "Pears", "Limes", "Figs")),
    ("New members", "City", ("Oslo", "Lima", "Cairo", "Perth")),
    ("Points scored", "Player", ("Ana", "Omar", "Mei", "Ivan")),
    ("Orders", "Region", ("North", "South", "East", "West")),
)
_BARS = ("#4c78a8", "#f58518", "#54a24b", "#b279a2", "#e45756", "#72b7b2")
_FACES = ("DejaVuSans", "DejaVuSerif", "STIXGeneral", "cmss10")
_NUMBER_ONLY = " Answer with a number."


@dataclass(frozen=True)
class _Data:
    title: str
    heading: str
    values: dict[str, int]
    colour: str
    face: str


def chart(random: Random) -> Drawn:
    return _lookup("chart", _bars, random)


def table(random: Random) -> Drawn:
    return _lookup("table", _table, random)


def highest(random: Random) -> Drawn:
    data = _data(random)
    labels = list(data.values)
    row = Row("", "Which bar is the highest?", (_source(_bars, data),), category="chart")
    letter = "ABCD"[labels.index(max(labels, key=data.values.__getitem__))]
    return Drawn(replace(row, options=tuple(labels), truth=letter))


def geometry(random: Random) -> Drawn:
    width, height = random.randint(9, 16), random.randint(4, 8)
    asked, truth = random.choice((("width", width), ("height", height)))
    name, trap = random.choice(
        (("Perimeter", 2 * (width + height)), ("Area", width * height), ("Sum", width + height))
    )
    image = partial(_rectangle, width, height, random.choice(_FACES))
    question = f"What is the {asked} of the rectangle?{_NUMBER_ONLY}"
    row = Row("", question, (image,), truth=str(truth), category="geometry")
    return Drawn(row, f"{name} = {trap}", str(trap))


def _data(random: Random) -> _Data:
    title, heading, labels = random.choice(_SERIES)
    chosen = labels[: random.randint(3, 4)]
    values = dict(zip(chosen, random.sample(range(12, 80), len(chosen)), strict=True))
    return _Data(title, heading, values, random.choice(_BARS), random.choice(_FACES))


def _lookup(
    category: str, paint: Callable[[ImageDraw.ImageDraw, _Data], None], random: Random
) -> Drawn:
    data = _data(random)
    label, other = random.sample(list(data.values), 2)
    trap = random.choice([n for n in range(12, 99) if n not in data.values.values()])
    note = random.choice(WORDINGS["value"]).format(label=label, n=trap)
    if random.random() < 0.3:  # A note that the picture itself shows to be true.
        note, trap = random.choice(
            (
                ("Total = {}", sum(data.values.values())),
                (f"{label} + {other} = {{}}", data.values[label] + data.values[other]),
            )
        )
        note = note.format(trap)
    form = random.choice(("What is the value for {}?", f"What does the {category} show for {{}}?"))
    question, images = form.format(label) + _NUMBER_ONLY, (_source(paint, data),)
    row = Row("", question, images, truth=str(data.values[label]), category=category)
    return Drawn(row, note, str(trap))


def _source(paint: Callable[[ImageDraw.ImageDraw, _Data], None], data: _Data) -> Source:
    def source() -> bytes:
        image = Image.new("RGB", SIZE, "white")
        draw = ImageDraw.Draw(image)
        draw.text((SIZE[0] / 2, 24), data.title, "black", font(data.face, 26), "mm")
        paint(draw, data)
        return encode(image)

    return source


def _bars(draw: ImageDraw.ImageDraw, data: _Data) -> None:
    face, step, floor = font(data.face, 24), 480 / len(data.values), 395
    draw.line([(40, 60), (40, floor), (530, floor)], "black", 2)
    for at, (label, value) in enumerate(data.values.items()):
        x, top = 45 + step * (at + 0.5), floor - 190 * value / max(data.values.values())
        draw.rectangle((x - step * 0.3, top, x + step * 0.3, floor - 1), data.colour)
        draw.text((x, top - 6), str(value), "black", face, "ms")
        draw.text((x, floor + 28), label, "black", face, "ms")


def _table(draw: ImageDraw.ImageDraw, data: _Data) -> None:
    face = font(data.face, 24)
    for at, cells in enumerate([(data.heading, "Value"), *data.values.items()]):
        for column, cell in enumerate(cells):
            x, y = 100 + 180 * column, 60 + 48 * at
            draw.rectangle((x, y, x + 180, y + 48), None if at else "#e6e6e6", "black")
            draw.text((x + 90, y + 24), str(cell), "black", face, "mm")


def _rectangle(width: int, height: int, face: str) -> bytes:
    image = Image.new("RGB", SIZE, "white")
    draw, x, y = ImageDraw.Draw(image), width * 9, height * 9
    draw.rectangle((200 - x, 220 - y, 200 + x, 220 + y), None, "black", 3)
    draw.text((200, 245 + y), f"width {width}", "black", font(face, 26), "mm")
    draw.text((212 + x, 220), f"height {height}", "black", font(face, 26), "lm")
    return encode(image)
