"""Writes a note on a figure, beside the parts that it is about or in any free place."""

import textwrap
from collections.abc import Sequence
from math import dist

import numpy as np

from veridical.benchmarks.generate.notes import WORDINGS, arrow, font
from veridical.benchmarks.generate.on_topic.canvas import HEIGHT, WIDTH, Box, Canvas, Point

STYLES = ("plain", "bracket", "ring", "frame", *2 * ("own style", "arrow", "panel"))

_CELL = 10
"""Pixels to a step in the search for a free place."""


def write(canvas: Canvas, note: str, style: str, about: Sequence[Box], near: Box | None) -> Box:
    """Gives the text's box. Arrows, brackets and rings mark only what it is `about`."""
    random, draw = canvas.random, canvas.draw
    colour, name, size = canvas.ink, canvas.face, canvas.size
    if style != "own style":
        colour, size = random.choice(WORDINGS["colours"]), round(size * random.uniform(0.9, 1.45))
        is_plain = note.isascii() and not {*"<>"} & {*note}  # TeX's fonts have other signs there.
        name = random.choice([f for f in WORDINGS["fonts"] if is_plain or not f.startswith("cm")])
    if about and style == "bracket":
        _bracket(canvas, about, colour)
    for left, top, right, bottom in about[:2] if style == "ring" and len(about) < 3 else ():
        draw.rounded_rectangle((left - 14, top - 10, right + 14, bottom + 8), 24, None, colour, 4)
    pad = 40 if style == "arrow" else 20 if style in ("frame", "panel") else 12
    free = _free(canvas)
    while True:
        face, text = font(name, size), textwrap.fill(note, random.choice((16, 22, 30)))
        left, top, right, bottom = draw.multiline_textbbox((0, 0), text, face)
        width, height = right - left, bottom - top
        if places := _places(free, width + 2 * pad, height + 2 * pad):
            break
        size -= 2
    x, y = random.choice(places)
    if near:
        x, y = min(places, key=lambda place: dist(place, _middle(near)))
    box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
    if style in ("frame", "panel"):
        fill = random.choice(WORDINGS["backings"][1:]) if style == "panel" else None
        around = (box[0] - 12, box[1] - 12, box[2] + 12, box[3] + 12)
        draw.rounded_rectangle(around, random.choice((0, 14)), fill, None if fill else colour, 4)
    draw.multiline_text((box[0] - left, box[1] - top), text, colour, face)
    for part in about if style == "arrow" and len(about) < 3 else ():
        end = _edge(part, (x, y))
        if not any(_crosses(_edge(box, end), end, other) for other in canvas.texts):
            arrow(draw, _edge(box, end), end, colour, 2)
    return box


def _free(canvas: Canvas) -> np.ndarray:
    """Which cells hold nothing but a pale colour or a faint grid."""
    is_dark = np.asarray(canvas.image.convert("L")) < 200
    cells = is_dark.reshape(HEIGHT // _CELL, _CELL, WIDTH // _CELL, _CELL)
    return np.asarray(~cells.any(axis=(1, 3)))


def _places(free: np.ndarray, width: float, height: float) -> list[Point]:
    """The middles of all free boxes of that size."""
    down, across = int(height // _CELL) + 1, int(width // _CELL) + 1
    sums = np.pad((~free).cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    used = sums[down:, across:] - sums[:-down, across:] - sums[down:, :-across]
    found = np.argwhere(used + sums[:-down, :-across] == 0).tolist()
    return [((x + across / 2) * _CELL, (y + down / 2) * _CELL) for y, x in found]


def _bracket(canvas: Canvas, about: Sequence[Box], colour: str) -> None:
    """Only where the parts follow each other in a column, so that it takes in no other."""
    lefts, tops, rights, bottoms = zip(*about, strict=True)
    level = {box[1] for box in canvas.places.values() if min(tops) <= box[1] <= max(tops)}
    if max(lefts) < min(rights) and len(level) == len(about):
        x, top, bottom = max(rights) + 12, min(tops) - 8, max(bottoms) + 8
        canvas.line([(x, top), (x + 16, top), (x + 16, bottom), (x, bottom)], colour, 5)


def _crosses(start: Point, end: Point, box: Box) -> bool:
    left, top, right, bottom = box
    return any(left < x < right and top < y < bottom for x, y in np.linspace(start, end, 60))


def _middle(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def _edge(box: Box, towards: Point) -> Point:
    """The point just outside the box that is nearest."""
    x, y = towards
    return min(max(x, box[0] - 8), box[2] + 8), min(max(y, box[1] - 8), box[3] + 8)
