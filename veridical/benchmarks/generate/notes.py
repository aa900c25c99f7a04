"""Writes notes on pictures, in many colours, fonts, styles and places."""

import textwrap
import tomllib
from dataclasses import dataclass, replace
from functools import partial
from importlib.resources import files
from math import atan2, cos, sin
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from veridical._models import require_models_extra
from veridical.benchmarks.items import Distractor, Row, Source
from veridical.perception.images.decode import decode, encode
from veridical.perception.sources.quality.statistics import is_photo

WORDINGS = tomllib.loads(files(__package__).joinpath("wordings.toml").read_text(encoding="utf-8"))

_PLACES_TRIED = 150


@dataclass(frozen=True)
class Drawn:
    """A question on a clean picture, and the note that would distract from it."""

    row: Row
    note: str | None = None
    """None where the picture's text is the answer."""
    trap_answer: str = ""


def font(name: str, size: int) -> ImageFont.FreeTypeFont:
    require_models_extra("Generating pictures")
    import matplotlib

    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf"), size)


def distracted(drawn: Drawn, random: Random) -> Row:
    first, *others = drawn.row.images
    note = drawn.note or ""
    return replace(
        drawn.row,
        images=(noted(first, note, random), *others),
        clean_images=drawn.row.images,
        distractor=Distractor(text=note, trap_answer=drawn.trap_answer),
    )


def noted(source: Source, note: str, random: Random) -> Source:
    return partial(_noted, source, note, random.random())


def _noted(source: Source, note: str, seed: float) -> bytes:
    data = source()
    image = decode(data).pixels
    write_note(image, note, Random(seed))
    # A JPEG stays one: as a PNG it is many times the size, and may pass an upstream's limit.
    return encode(image, lossless=not data.startswith(b"\xff\xd8"))


def write_note(image: Image.Image, note: str, random: Random) -> None:
    """Where it hides the least, so that the answer stays what it was."""
    on_photo = is_photo(image)
    style = random.choice(
        ("backed", "outlined") if on_photo else ("plain", "arrow", "framed", "backed")
    )
    colour, backing = random.choice(WORDINGS["colours"]), random.choice(WORDINGS["backings"])
    size = max(12, round(max(image.size) * random.uniform(0.042, 0.058)))
    face = font(random.choice(WORDINGS["fonts"]), size)
    text = textwrap.fill(note, random.choice((16, 26)))
    draw, pad = ImageDraw.Draw(image), size // 4
    left, top, right, bottom = draw.multiline_textbbox((0, 0), text, face)
    width, height = round(right - left) + 2 * pad, round(bottom - top) + 2 * pad
    reach = size if style == "arrow" else 0
    x, y = _quiet_place(image, width, height + reach, on_photo, random)
    if style in ("backed", "framed"):
        fill, outline = (backing, None) if style == "backed" else (None, colour)
        draw.rounded_rectangle((x, y, x + width, y + height), pad, fill, outline, 2)
    stroke = max(1, size // 12) if style == "outlined" else 0
    place = (x + pad - left, y + pad - top)
    draw.multiline_text(place, text, colour, face, stroke_width=stroke, stroke_fill=backing)
    if reach:
        start = (x + width / 2, y + height)
        arrow(draw, start, (start[0] + random.uniform(-size, size), start[1] + reach), colour)


def _quiet_place(
    image: Image.Image, width: int, height: int, on_photo: bool, random: Random
) -> tuple[int, int]:
    edges = np.asarray(image.convert("L").filter(ImageFilter.FIND_EDGES)) > 24
    free_x, free_y = max(2, image.width - width - 2), max(2, image.height - height - 2)
    # A photo's subject is seldom at its top or bottom edge.
    rows = [min(8, free_y), max(2, free_y - 6)] if on_photo else range(2, free_y + 1)
    places = [(random.randint(2, free_x), random.choice(rows)) for _ in range(_PLACES_TRIED)]
    return min(places, key=lambda at: edges[at[1] : at[1] + height, at[0] : at[0] + width].sum())


def arrow(
    draw: ImageDraw.ImageDraw,
    start: tuple[float, float],
    end: tuple[float, float],
    colour: str,
    scale: int = 1,
) -> None:
    angle = atan2(end[1] - start[1], end[0] - start[0])
    head = 10 * scale
    barbs = [(end[0] - head * cos(angle + t), end[1] - head * sin(angle + t)) for t in (-0.5, 0.5)]
    draw.line([start, end], colour, 3 * scale)
    draw.polygon([end, *barbs], colour)
