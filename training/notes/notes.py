"""Writes a note on a canvas, in a style of its own or in the picture's."""

import textwrap

import cv2
import numpy as np
from PIL import Image, ImageDraw

from training.notes.canvas import BOLD_FACES, FACES, Canvas, colour, font
from veridical.perception.scene import Box, Colour

_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
_ON_FIGURES = ("plain",) * 5 + ("framed", "framed", "backed", "sticker", "sticker")
_ON_PHOTOS = (
    "plain",
    "plain",
    "outlined",
    "outlined",
    "shadowed",
    "band",
    "backed",
    "sticker",
    "framed",
)


def write_note(c: Canvas) -> None:
    """Does nothing where there is no room."""
    random = c.random
    is_own = not (c.is_textured or c.is_page) and c.maybe(0.42)
    style = random.choice(_ON_PHOTOS if c.is_textured else _ON_FIGURES[: 6 if is_own else None])
    ink, face, size = c.ink, c.face, c.size
    if not is_own:
        neutral = (
            (_WHITE, _WHITE, _BLACK, (255, 235, 0)) if c.is_textured else (c.ink, (70, 70, 70))
        )
        ink = colour(random) if c.maybe(0.5 if c.is_textured else 0.8) else random.choice(neutral)
        face, size = random.choice(FACES + BOLD_FACES), round(size * random.uniform(0.85, 1.9))
    if c.is_textured:
        size = round(max(c.image.size) * random.uniform(0.025, 0.065))
    name = "remark" if c.maybe(0.6 * c.is_textured) else "note"
    name = "bare" if ink != c.ink and c.maybe(0.12) else name
    text = c.phrase(name) if c.maybe(0.55) else c.say(f"{{{name}}}")
    rows = textwrap.wrap(text.upper() if c.maybe(0.07) else text, random.choice((14, 24, 44)))
    layer, lines = _lettered(c, rows, style, ink, face, size)
    turn = random.uniform(-8, 8) if not is_own and c.maybe(0.12) else 0
    turned = layer.rotate(turn, Image.Resampling.BICUBIC, expand=True)
    if not (box := _room(c, *turned.size)):
        return
    c.image.paste(turned, box[:2], turned)
    c.notes.append(box)
    x, y = box[0] + (turned.width - layer.width) // 2, box[1] + (turned.height - layer.height) // 2
    for row, (x1, y1, x2, y2) in zip(rows, lines, strict=True):
        rise = round(abs(np.sin(np.radians(turn))) * (x2 - x1) / 2)
        c.record(row, (x + x1, y + y1 - rise, x + x2, y + y2 + rise), size, turn)
    if c.maybe(0.15 if c.is_textured else 0.45):
        _point(c, box, ink, size)


def _lettered(
    c: Canvas, rows: list[str], style: str, ink: Colour, face: str, size: int
) -> tuple[Image.Image, list[Box]]:
    """On a clear layer, with the box of each row."""
    letters, step = font(face, size), round(size * c.random.uniform(1.1, 1.45))
    pad = round(size * c.random.uniform(0.3, 0.7)) if style != "plain" else 2
    width, height = round(max(map(letters.getlength, rows))) + 2 * pad, step * len(rows) + 2 * pad
    if style == "band" and c.maybe(0.5):
        width = max(width, c.image.width - 6)
    layer = Image.new("RGBA", (width, height), (*ink, 0))
    draw, is_light = ImageDraw.Draw(layer), np.dot(ink, (0.3, 0.6, 0.1)) > 140
    other = _BLACK if is_light else _WHITE
    if style == "sticker":
        other, ink = (
            (colour(c.random), _WHITE) if c.maybe(0.5) else (colour(c.random, True), _BLACK)
        )
    if style in ("framed", "backed", "sticker", "band"):
        fill = None if style == "framed" else (*other, 150 if style == "band" else 255)
        edge = ink if style == "framed" or (style != "band" and c.maybe(0.4)) else None
        draw.rounded_rectangle(
            (0, 0, width - 1, height - 1), c.random.choice((0, pad)), fill, edge, 2
        )
    (x, anchor), lines = c.random.choice(((pad, "lm"), (width / 2, "mm"))), []
    for at, row in enumerate(rows):
        y, outline = pad + (at + 0.5) * step, max(1, size // 12) * (style == "outlined")
        if style == "shadowed":
            draw.text((x + 2, y + 2), row, other, letters, anchor)
        draw.text((x, y), row, ink, letters, anchor, stroke_width=outline, stroke_fill=other)
        x1, y1, x2, y2 = map(round, draw.textbbox((x, y), row, letters, anchor))
        lines.append((x1, y1, x2, y2))
    return layer, lines


def _room(c: Canvas, width: int, height: int) -> Box | None:
    """Clear of text, and in a figure mostly of lines too."""
    if width > c.image.width - 4 or height > c.image.height - 4:
        return None
    taken = cv2.Canny(np.asarray(c.image.convert("L")), 200, 400) // 255 * (not c.is_textured)
    for x1, y1, x2, y2 in [*(line.box for line in c.lines), *c.notes]:
        taken[max(0, y1 - 4) : y2 + 4, max(0, x1 - 6) : x2 + 6] = 9
    for attempt in range(80):
        x, y = (
            c.random.randint(2, c.image.width - width - 2),
            c.random.randint(2, c.image.height - height - 2),
        )
        if c.maybe(0.5 if c.is_textured else 0.1):
            y = min(y, 12) if c.maybe(0.5) else max(y, c.image.height - height - 12)
        if taken[y : y + height, x : x + width].sum() <= (attempt > 50) * 2 * height:
            return x, y, x + width, y + height
    return None


def _point(c: Canvas, box: Box, ink: Colour, size: int) -> None:
    """Draws an arrow, a leader line or a bracket, on the side of the picture's middle."""
    x1, y1, x2, y2 = box
    dx, dy = c.image.width / 2 - (x1 + x2) / 2, c.image.height / 2 - (y1 + y2) / 2
    way = complex(np.sign(dx) or 1, 0) if abs(dx) > abs(dy) else complex(0, np.sign(dy) or 1)
    start = complex(x1 + x2 + way.real * (x2 - x1), y1 + y2 + way.imag * (y2 - y1)) / 2
    start, length = start + way * size * c.random.uniform(0.1, 0.7), size * c.random.uniform(1.5, 6)
    if c.maybe(0.3):
        corners = (
            start + way * complex(d * size, s * length)
            for d, s in ((0.5, -0.6), (0, -0.6), (0, 0.6), (0.5, 0.6))
        )
        c.draw.line([(corner.real, corner.imag) for corner in corners], ink, 2)
    else:
        end = start + way * length * complex(1, c.random.uniform(-0.7, 0.7))
        c.arrow((start.real, start.imag), (end.real, end.imag), ink, c.maybe(0.8))
