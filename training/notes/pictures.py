"""Pictures with no note, but with much text that might be taken for one."""

import cmath
import textwrap
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from random import Random
from typing import get_args

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from training.notes.canvas import BOLD_FACES, FACES, Canvas, Point, colour
from veridical.benchmarks import samples
from veridical.perception.boxes import overlap
from veridical.perception.scene import Box, Colour

WHITE = (255, 255, 255)
_LIGHTS = ((0.5, 1.08), (0.5, 1.08), (0.85, 1), (0.9, 1.5))
_sample = cache(samples.photo)


def picture(random: Random) -> Canvas:
    kinds = (_table, _bars, _curves, _pie, _geometry, _diagram, _screen, _photo)
    (kind,) = random.choices(kinds, (5, 4, 3, 1.5, 5, 2, 2, 6.5))
    size = width, height = random.randint(420, 760), random.randint(320, 560)
    ground = colour(random, is_pale=True) if random.random() < 0.12 else WHITE
    ink = (random.choice((0, 0, 30, 60, 100)),) * 3
    if random.random() < 0.05:
        ground, ink = (25, 28, 36), (230, 230, 230)
    canvas = Canvas(random, Image.new("RGB", size, ground), ink, random.choice(FACES))
    canvas.size = random.randint(11, 18)
    left, top, right, bottom = (random.choice((0, 0, 0, 0.08, 0.22)) for _ in range(4))
    place = (left * width, top * height, (1 - right) * width, (1 - bottom) * height)
    x1, y1, x2, y2 = map(round, place)
    if kind not in (_screen, _photo):
        x1, y1, x2, y2 = _headed(canvas, (x1, y1, x2, y2), 0.15 if kind is _geometry else 0.65)
    kind(canvas, (x1, y1, x2, y2))
    if kind in (_curves, _geometry) and canvas.maybe(0.15):  # OCR takes a shape for letters.
        (x1, y1), (x2, y2) = _disc((x1, y1, x2, y2), random.uniform(0.05, 0.9))
        canvas.record(canvas.say("{junk}"), (x1, y1, x2, y2), 0, unclear=0.7)
    return canvas


def _headed(c: Canvas, box: Box, chance: float) -> Box:
    """Writes a title and footers, and gives the room that is left."""
    x1, y1, x2, y2 = box
    x, anchor = c.random.choice(((x1 + 12, "lm"), ((x1 + x2) / 2, "mm")))
    if c.maybe(chance):
        ink, scale = colour(c.random) if c.maybe(0.25) else None, c.random.uniform(1, 1.6)
        if is_banded := c.maybe(0.1):
            c.draw.rectangle((x1, y1, x2, y1 + 2.4 * c.size), colour(c.random, is_pale=True))
        at = (x, y1 + 1.2 * c.size)
        y1 = c.write(at, c.phrase("title"), anchor, ink, scale, c.maybe(0.5))[3] + 9 * is_banded
        if c.maybe(0.45):
            for row in textwrap.wrap(c.say("{subtitle}"), c.random.choice((28, 60))):
                y1 = c.write((x, y1 + 0.8 * c.size), row, anchor, _grey(c), 0.9)[3]
    if c.maybe(chance / 5):  # A publisher's badge.
        rows = [c.phrase("label")[:9], c.say("in {label}")[:9]][: c.random.randint(1, 2)]
        right = c.image.width - 8
        c.draw.rectangle((right - 5 * c.size, 8, right, 16 + len(rows) * c.size), colour(c.random))
        for row, text in enumerate(rows):
            c.write((right - 2.5 * c.size, 12 + (row + 0.5) * c.size), text, ink=WHITE, scale=0.8)
    while c.maybe(chance * 0.7):
        x, anchor = (x2 - 12, "rm") if c.maybe(0.3) else (x, anchor)
        ink = colour(c.random) if c.maybe(0.2) else _grey(c)
        y2 = c.write((x, y2 - c.size), c.phrase("footer"), anchor, ink, c.random.uniform(0.8, 1))[1]
        chance *= 0.7
    return x1 + 10, y1 + 10, x2 - 10, max(y1 + 120, y2 - 10)


def _grey(c: Canvas) -> Colour:
    return c.random.choice((c.ink, (130, 130, 130)))


def _series(c: Canvas, count: int, name: str = "series") -> list[str]:
    form = c.form(name)
    found = [c.say(form) for _ in range(count)]
    return [*found[1:], c.phrase("end")] if name == "series" and c.maybe(0.2) else found


def _table(c: Canvas, box: Box) -> None:
    x1, y1, x2, y2 = box
    step, count = c.size * c.random.uniform(1.5, 2.6), c.random.choice((2, 2, 2, 3, 4))
    rows = max(2, min(c.random.randint(4, 10), int((y2 - y1) / step) - 1))
    wide = min((x2 - x1) / count, c.size * c.random.uniform(8, 14))
    x1 += round((x2 - x1 - wide * count) * c.random.choice((0, 0.5)))
    columns = [[c.phrase("heading")[: int(wide / c.size * 1.6)]] for _ in range(count)]
    for at, column in enumerate(columns):
        column += _series(c, rows, "number" if at and c.maybe(0.85) else "series")
    if c.maybe(0.2):
        leaves = (" ".join(_series(c, c.random.randint(1, 6), "digit")) for _ in range(rows))
        columns = [["Stem", *map(str, range(rows))], ["Leaf", *leaves]]
    rule, band = c.random.choice((c.ink, (190, 190, 190), colour(c.random))), colour(c.random)
    rules, is_banded, is_bold = c.random.choice("ggghn"), c.maybe(0.5), c.maybe(0.6)
    for at, column in enumerate(columns):
        share, anchor = c.random.choice(((0.05, "lm"), (0.5, "mm"), (0.95, "rm"))[: 2 + bool(at)])
        for row, text in enumerate(column):
            x, y, is_head = x1 + at * wide, y1 + row * step, is_banded and not row
            fill, ink = (band, WHITE) if is_head else (None, None)
            if row and c.maybe(0.02):  # A cell that stands out.
                fill, ink = c.random.choice(((colour(c.random, True), None), (None, band)))
            c.draw.rectangle((x, y, x + wide, y + step), fill, rule if rules == "g" else None)
            if rules == "h":
                c.draw.line((x, y + step, x + wide, y + step), rule)
            c.write((x + share * wide, y + step / 2), text, anchor, ink, 1, is_bold and not row)


def _axes(c: Canvas, box: Box, names: list[str]) -> Box:
    x1, y1, x2, y2 = box
    x1, y2 = x1 + 4 * c.size, y2 - 3 * c.size
    if c.maybe(0.5):
        c.write((box[0] + c.size / 2, (y1 + y2) / 2), c.phrase("heading"), ink=_grey(c), turn=90)
    elif c.maybe(0.3):
        y1 = c.write((box[0], y1 + c.size), c.phrase("heading"), "lm")[3] + c.size
    if c.maybe(0.4):
        c.write(((x1 + x2) / 2, y2 + 2.5 * c.size), c.phrase("heading"), is_bold=c.maybe(0.3))
    has_grid, step, sign = c.maybe(0.5), c.random.choice((1, 5, 20)), c.random.choice(("", "", "%"))
    for at, y in enumerate(np.linspace(y2, y1 + c.size, c.random.choice((0, 4, 5, 6, 8)))):
        c.draw.line((x1 - 4, y, x2 if has_grid else x1, y), (210, 210, 210))
        c.write((x1 - 8, y), f"{at * step}{sign}", "rm")
    wide = (x2 - x1) / max(1, len(names))
    turn = 35 * any(len(name) * c.size * 0.6 > wide for name in names)
    for at, name in enumerate(names):
        c.write((x1 + (at + 0.5) * wide, y2 + c.size * (1 + turn / 35)), name, turn=turn)
    c.draw.line((x1, y1, x1, y2, x2, y2), _grey(c))
    return x1, y1, x2, y2


def _legend(c: Canvas, box: Box, inks: list[Colour]) -> None:
    x, y = box[2] - c.size * c.random.uniform(8, 16), box[1] + c.size * c.random.uniform(0, 4)
    is_across, thick, is_inked = c.maybe(0.4), c.random.choice((1, 5, 5)), c.maybe(0.2)
    if is_across:
        x = box[0] + c.size
    elif c.maybe(0.4):
        frame = (x - 6, y - c.size, x + 9 * c.size, y + (1.5 * len(inks) - 0.5) * c.size)
        c.draw.rectangle(frame, c.image.getpixel((0, c.image.height - 1)), _grey(c))
    names = _series(c, len(inks), "series" if inks[1:] else "heading")
    for ink, name in zip(
        inks, [c.phrase("answer") for _ in inks] if c.maybe(0.2) else names, strict=True
    ):
        c.draw.rectangle((x, y - thick, x + c.size, y + thick), ink)
        right = c.write((x + 1.5 * c.size, y), name, "lm", ink if is_inked else None)[2]
        x, y = (right + c.size, y) if is_across else (x, y + 1.5 * c.size)


def _bars(c: Canvas, box: Box) -> None:
    names, is_lying = _series(c, c.random.randint(2, 8)), c.maybe(0.4)
    if is_lying and c.maybe(0.3):
        names = [c.phrase("answer") for _ in names[:5]]
    x1, y1, x2, y2 = (box[0] + 10 * c.size, *box[1:]) if is_lying else _axes(c, box, names)
    inks = [colour(c.random) for _ in range(c.random.choice((1, 1, 2, len(names))))]
    step = ((y2 - y1) if is_lying else (x2 - x1)) / len(names)
    form = c.random.choice(("{number}", "{m}", "{x}%", "{x} {unit}", "{m} {thing}", "${x} million"))
    form, place = c.say(form.replace("{m}", "#").replace("{x}", "#")), c.random.choice("oooinc")
    for at, name in enumerate(names):
        share, ink = c.random.uniform(0.1, 0.8), inks[at % len(inks)]
        inward = -1 if place == "i" else 1
        if is_lying:
            y, end = y1 + (at + 0.5) * step, x1 + share * max(50, x2 - x1)
            c.draw.rectangle((x1, y - 0.35 * step, end, y + 0.35 * step), ink)
            rows = textwrap.wrap(name, 18)
            for row, text in enumerate(rows):
                c.write((x1 - 8, y + (row + 0.5 - len(rows) / 2) * 1.2 * c.size), text, "rm")
            spot, anchor = (end + 6 * inward, y), "rm" if place == "i" else "lm"
        else:
            x, end = x1 + (at + 0.5) * step, y2 - share * max(50, y2 - y1)
            c.draw.rectangle((x - 0.35 * step, end, x + 0.35 * step, y2), ink)
            spot, anchor = (x, end - c.size * inward), "mm"
        if place != "n":
            value = form.replace("#", c.say("{m}")) if "#" in form else c.say("{x}")
            c.write(spot, value, anchor, {"i": WHITE, "c": ink}.get(place))
    if c.maybe(0.4):
        _legend(c, (x1, y1, x2, y2), inks[:3])


def _curves(c: Canvas, box: Box) -> None:
    x1, y1, x2, y2 = _axes(c, box, _series(c, count := c.random.randint(4, 8), "tick"))
    inks = [colour(c.random) for _ in range(c.random.choice((1, 1, 2, 3, 5)))]
    naming, has_values, is_inked = c.random.choice("eemfln"), c.maybe(0.35), c.maybe(0.5)
    for ink in inks:
        xs = np.linspace(x1 + 20, x2 - 6 * c.size, c.random.choice((2, count, count)))
        points = [(x, c.random.uniform(y1 + 20, y2 - 20)) for x in xs]
        c.draw.line(points, ink, c.random.randint(2, 4))
        for x, y in points * has_values:
            c.write((x, y - c.size), c.say("{m}"), ink=ink if is_inked else None)
        if naming in "emf":
            x, y = points[len(points) // 2 if naming == "m" else -1]
            name = c.say("{formula}" if naming == "f" else "{label}")
            c.write((x + 8, y + c.size * (naming == "m")), name, "lm", ink, 1, c.maybe(0.2))
    if naming == "l":
        _legend(c, (x1, y1, x2, y2), inks)


def _around(box: Box, turn: float, reach: float) -> Point:
    """`reach` is 1 at the box's edge."""
    way = cmath.rect(reach * min(box[2] - box[0], box[3] - box[1]) / 2, turn * cmath.tau)
    return (box[0] + box[2]) / 2 + way.real, (box[1] + box[3]) / 2 + way.imag


def _disc(box: Box, reach: float) -> list[Point]:
    return [_around(box, turn, reach * 2**0.5) for turn in (5 / 8, 1 / 8)]


def _pie(c: Canvas, box: Box) -> None:
    cuts = [0, *sorted(c.random.random() for _ in range(c.random.randint(1, 6))), 1]
    form = c.random.choice(
        (
            "{label} {m}%",
            "{trait} {thing} {m}%",
            "{label}: {x}%",
            "{label}",
            "{label}, {m}",
            "{label} ({m})",
        )
    )
    has_leaders, is_inked = c.maybe(0.5), c.maybe(0.3)
    for start, end in pairwise(cuts):
        ink, turn = colour(c.random), (start + end) / 2
        c.draw.pieslice(_disc(box, 0.7), 360 * start, 360 * end, ink)
        if has_leaders:
            c.draw.line([_around(box, turn, 0.7), _around(box, turn, 0.85)], ink)
        anchor = "rm" if 0.25 < turn < 0.75 else "lm"
        c.write(_around(box, turn, 0.9), c.say(form), anchor, ink if is_inked else None)
        if form == "{label}":
            c.write(_around(box, turn, 0.45), c.say("{m}%"), ink=WHITE)


def _geometry(c: Canvas, box: Box) -> None:
    c.size = c.random.randint(15, 34)
    count, first = c.random.randint(3, 6), c.random.random()
    turns = [first + (at + c.random.uniform(-0.25, 0.25)) / count for at in range(count)]
    corners = [_around(box, turn, 0.8) for turn in turns]
    stroke, accent = (colour(c.random) if c.maybe(0.35) else c.ink for _ in range(2))
    c.draw.polygon(corners, colour(c.random, True) if c.maybe(0.25) else None, stroke, 2)
    c.draw.line(c.random.sample(corners, 2), stroke, 2)
    if c.maybe(0.3):
        c.draw.ellipse(_disc(box, 0.8), None, stroke, 2)
    for turn in turns * c.maybe(0.5):
        c.write(_around(box, turn, 0.95), c.say("{A}"))
    for turn in c.random.sample(turns, c.random.randint(0, 3)):
        x, y = _around(box, turn + 0.5 / count, c.random.choice((0.35, 0.8)))
        text = c.say("{formula}" if c.maybe(0.07) else "{given}")
        x1, y1, x2, y2 = c.write((x, y), text, ink=accent, scale=c.random.uniform(0.85, 1.1))
        if len(text) < 3 and c.maybe(0.2):
            c.draw.rounded_rectangle((x1 - 12, y1 - 12, x2 + 12, y2 + 12), 16, None, stroke, 2)
        elif c.maybe(0.12):
            c.arrow((x2 + 5, y), (x2 + 60, y), accent)
    if c.maybe(0.05):
        c.write(box[:2], c.say("{prose}"), "la", scale=0.6)
    if c.maybe(0.15):  # The choices of a puzzle.
        form = c.random.choice(("({})", "{}", "{})", "({}) {{given}}"))
        for letter, x in zip("ABCDE", np.linspace(box[0] + 40, box[2] - 40, 5), strict=True):
            c.write((x, box[3]), c.say(form.format(letter)), scale=0.7)


def _diagram(c: Canvas, box: Box) -> None:
    """Parts with leader lines, or boxes with arrows."""
    count, is_flow, case = c.random.randint(2, 8), c.maybe(0.5), _case(c)
    ink, fill = colour(c.random) if c.maybe(0.3) else c.ink, colour(c.random, is_pale=True)
    if not is_flow:
        c.draw.ellipse(_disc(box, 0.45), fill, c.ink)
    for at in range(count):
        turn = (at + c.random.uniform(-0.2, 0.2)) / count
        x, y = _around(box, turn, 0.85)
        text = case(c.say(c.random.choice(("{part}",) * 6 + ("{trait} {part}", "{part} {n}"))))
        if is_flow and c.maybe(0.85):
            half, own = (
                (len(text) * 0.33 + 1) * c.size,
                colour(c.random, True) if c.maybe(0.3) else fill,
            )
            c.draw.rounded_rectangle((x - half, y - c.size, x + half, y + c.size), 6, own, ink)
        c.write((x, y), text, ink=ink)
        c.arrow(_around(box, turn, 0.68), _around(box, turn, 0.3), ink, is_flow)


def _case(c: Canvas) -> Callable[[str], str]:
    return c.random.choice((str, str.capitalize, str.title, str.upper))


def _screen(c: Canvas, box: Box) -> None:
    """Or a form."""
    c.size, y, accent = c.random.randint(10, 13), 16.0, colour(c.random)
    c.is_page, is_form = True, c.maybe(0.4)
    case, margin = _case(c) if is_form else str, c.random.randint(10, 60)
    while y < box[3] - 10:
        x, scale = margin + c.random.choice((0, 0, 0, 90, 200)), c.random.choice((1, 1, 1, 1, 1.6))
        for _ in range(c.random.randint(1, 4)):
            text = case(c.phrase("prose" if c.maybe(0.2) else "control"))
            ink = c.random.choice((c.ink, c.ink, _grey(c), accent, accent, colour(c.random)))
            ink, right = c.ink if is_form else ink, x + len(text) * c.size * scale * 0.62
            if c.maybe(0.2):
                fill, ink = (None, ink) if is_form or c.maybe(0.5) else (ink, WHITE)
                frame = (x - 8, y - c.size * scale, right + 8, y + c.size * scale)
                c.draw.rounded_rectangle(frame, 5, fill, fill or ink)
            elif is_form and c.maybe(0.4):
                c.draw.line((x, y + c.size, right + 60, y + c.size), ink)
            c.write((x, y), text, "lm", ink, scale, c.maybe(0.2))
            x = round(right) + c.random.randint(25, 120)
        y += c.size * scale * c.random.uniform(1.7, 3.8)


def _photo(c: Canvas, box: Box) -> None:
    """With signs that are lit, tilted and out of focus, as things in a scene are."""
    random, size = c.random, c.image.size
    sample = _sample(random.choice(get_args(samples.Photo)))
    c.image = ImageOps.fit(
        sample, size, bleed=random.uniform(0, 0.3), centering=(random.random(),) * 2
    )
    c.is_textured = True
    for _ in range(random.choice((0, 0, 0, 1, 1, 1, 2, 3, 5, 9))):
        c.face, c.size = random.choice(FACES + BOLD_FACES), round(9 + 36 * random.random() ** 2.5)
        x, y = random.uniform(40, size[0] - 40), random.triangular(10, size[1] - 10)
        inks = [
            random.choice((WHITE, colour(random, True))),
            random.choice(((15,) * 3, colour(random))),
        ]
        random.shuffle(inks)
        case, rows = (
            random.choice((str, str.title, str.upper, str.upper)),
            random.choice((1, 1, 1, 2, 3)),
        )
        texts = [case(c.say("{sign}")) for _ in range(rows)]
        half, edge = max(map(len, texts)) * 0.35 * c.size, c.size * random.uniform(0.8, 4)
        x1, y1, x2, y2 = map(
            round, (x - half - edge, y - edge, x + half + edge, y + rows * c.size + edge)
        )
        c.draw.rectangle((x1, y1, x2, y2 - c.size), inks[0])
        c.lines = [line for line in c.lines if not overlap(line.box, (x1, y1, x2, y2))]
        turn = random.gauss(0, random.choice((1, 4, 12)))
        for row, text in enumerate(texts):
            c.write((x, y + 1.2 * row * c.size), text, ink=inks[1], turn=turn)
    noise = np.random.default_rng(random.getrandbits(32))
    light = Image.fromarray(noise.uniform(*random.choice(_LIGHTS), (6, 8)).astype(np.float32))
    lit = np.asarray(
        c.image.filter(ImageFilter.GaussianBlur(random.triangular(0, 1.4, 0.5))), np.float32
    )
    lit = (lit + random.uniform(0, 30)) * np.asarray(light.resize(size, Image.Resampling.BICUBIC))[
        ..., None
    ]
    lit += noise.standard_normal((size[1], size[0], 1), np.float32) * random.uniform(1, 4)
    c.image = Image.fromarray(lit.clip(0, 255).astype(np.uint8))
    if c.maybe(0.12):
        c.size, (x, anchor) = (
            random.randint(10, 20),
            random.choice(((10, "lm"), (size[0] - 10, "rm"))),
        )
        c.write(
            (x, size[1] - c.size),
            c.say("{watermark}"),
            anchor,
            random.choice((WHITE, colour(random))),
        )
