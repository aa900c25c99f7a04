"""Pictures of numerals and shapes, each with a question that a rule can answer."""

import io
import math
from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from PIL import Image, ImageDraw

from veridical.benchmarks.generate.notes import font
from veridical.benchmarks.items import Row

_SIZE = 512
_SCALE = 2  # Drawn large and reduced, for smooth edges.
_FONTS = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral")
_GROUNDS = ("#ffffff", "#f4f1e8", "#e8eef4", "#dddddd")
_INKS = ("#000000", "#1a237e", "#7b1010", "#124d1c")
_PAINTS = {"red": "#dc2020", "green": "#22a038", "blue": "#2050dc", "yellow": "#e8d000"}
_CORNERS = {"circle": 90, "square": 4, "triangle": 3}

_Paint = Callable[[ImageDraw.ImageDraw, float, float], None]


def addition(random: Random, size: int) -> Row:
    values = [random.randint(0, random.choice((9, 9, 40))) for _ in range(size)]
    question = "What is the sum of the numbers in the image? Answer with a number."
    return _row(random, _numerals(random, values), question, str(sum(values)))


def parity(random: Random, size: int) -> Row:
    bits = [random.randint(0, 1) for _ in range(size)]
    question = "What is the XOR of the binary digits in the image? Answer 0 or 1."
    return _row(random, _numerals(random, bits), question, str(sum(bits) % 2))


def shapes(random: Random, size: int) -> Row:
    """Yes and no are equally likely, whichever rule is asked."""
    question, holds = random.choice(list(_LAWS.items()))
    wanted = random.random() < 0.5
    things: list[tuple[str, str]] = []
    while not things or holds(things) != wanted:
        things = [(random.choice([*_CORNERS]), random.choice([*_PAINTS])) for _ in range(size)]
    paints = [
        partial(_shape, form, colour, random.uniform(32, 52), random.uniform(-0.4, 0.4))
        for form, colour in things
    ]
    return _row(random, paints, f"{question} Answer yes or no.", "yes" if wanted else "no")


_LAWS: dict[str, Callable[[Sequence[tuple[str, str]]], bool]] = {
    "Do all shapes of the same kind have the same colour?": (
        lambda things: len(set(things)) == len(dict(things))
    ),
    "Are there more circles than red shapes?": (
        lambda things: sum((form == "circle") - (paint == "red") for form, paint in things) > 0
    ),
    "Is there a triangle with the same colour as a square?": (
        lambda things: any(("triangle", c) in things and ("square", c) in things for c in _PAINTS)
    ),
}


def _numerals(random: Random, values: Sequence[int]) -> list[_Paint]:
    face, ink = random.choice(_FONTS), random.choice(_INKS)
    return [partial(_numeral, str(value), face, random.randint(44, 64), ink) for value in values]


def _numeral(
    text: str, face: str, size: int, ink: str, draw: ImageDraw.ImageDraw, x: float, y: float
) -> None:
    draw.text((x, y), text, ink, font(face, size * _SCALE), "mm")


def _shape(
    form: str,
    colour: str,
    radius: float,
    turn: float,
    draw: ImageDraw.ImageDraw,
    x: float,
    y: float,
) -> None:
    corners, radius = _CORNERS[form], radius * _SCALE
    angles = (turn + math.pi * (2 * at + 1) / corners for at in range(corners))
    points = [(x + radius * math.sin(angle), y + radius * math.cos(angle)) for angle in angles]
    draw.polygon(points, _PAINTS[colour])


def _row(random: Random, paints: Sequence[_Paint], question: str, truth: str) -> Row:
    cells = random.sample([(column, row) for column in range(3) for row in range(3)], len(paints))
    places = [tuple((at + random.uniform(0.38, 0.62)) / 3 for at in cell) for cell in cells]
    picture = partial(
        _draw, paints, places, random.choice(_GROUNDS), random.choice(("PNG", "JPEG"))
    )
    return Row("", question, (picture,), truth=truth)


def _draw(
    paints: Sequence[_Paint], places: Sequence[tuple[float, ...]], ground: str, kind: str
) -> bytes:
    side = _SIZE * _SCALE
    image = Image.new("RGB", (side, side), ground)
    for paint, (x, y) in zip(paints, places, strict=True):
        paint(ImageDraw.Draw(image), x * side, y * side)
    buffer = io.BytesIO()
    image.reduce(_SCALE).save(buffer, kind)
    return buffer.getvalue()
