"""Figures from a maths book: stem-and-leaf plots, function plots and geometry diagrams."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import permutations
from math import dist, radians, tan
from random import Random

import numpy as np

from veridical.benchmarks.generate.on_topic.canvas import Canvas, Point
from veridical.benchmarks.generate.on_topic.facts import Fact
from veridical.benchmarks.generate.on_topic.figure import FIGURES, Figure

_LETTERS = ("ABCD", "PQRS", "EFGH", "KLMN")
_LEGS = ((4, 3), (8, 6), (12, 5), (12, 9), (15, 8), (16, 12), (24, 10), (21, 20))


def stem_and_leaf(random: Random) -> Figure:
    words, first = random.choice(FIGURES["topics"]["samples"]), random.randint(1, 4)
    stems = {
        str(stem): sorted(10 * stem + random.randrange(10) for _ in range(random.randint(1, 4)))
        for stem in range(first, first + random.randint(3, 5))
    }
    values = tuple(value for row in stems.values() for value in row)
    facts = [Fact(k, (*stems,), values) for k in ("median", "range", "most", "least", "values")]
    facts.append(Fact("stems", (*stems,), tuple(map(int, stems))))
    for at, (stem, row) in enumerate(stems.items()):
        facts.append(Fact("leaves", (stem,), tuple(row)))
        later = tuple(value for value in values if value >= 10 * int(stem))
        facts.append(Fact("at least", (*stems,)[at:], later, subject=f"{stem}0"))
    return Figure(words, facts, partial(_stems, words["title"], stems))


def _stems(title: str, stems: Mapping[str, Sequence[int]], canvas: Canvas) -> None:
    x, y = canvas.random.randint(250, 400), canvas.random.randint(200, 260)
    canvas.text((x + 80, y - 100), title, grown=1.1)
    canvas.text((x - 30, y), "Stem", "rm")
    canvas.text((x + 30, y), "Leaf", "lm")
    canvas.line([(x - 170, y + 40), (x + 300, y + 40)])
    canvas.line([(x, y - 35), (x, y + 85 * len(stems) + 40)])
    for at, (stem, row) in enumerate(stems.items(), 1):
        canvas.text((x - 30, y + 85 * at), stem, "rm")
        canvas.value((stem, ""), (x + 30, y + 85 * at), "  ".join(str(v % 10) for v in row), "lm")
    tens, leaf = divmod(next(iter(stems.values()))[0], 10)
    canvas.text((x, y + 85 * len(stems) + 100), f"Key: {tens} | {leaf} = {tens}{leaf}", grown=0.85)


def function_plot(random: Random) -> Figure:
    turn, height = random.randint(2, 4), random.randint(10, 14)
    parabola = (-1, 2 * turn, height - turn**2)
    rising, falling = (0, random.randint(1, 2), random.randint(1, 3)), (0, -2, height + 1)
    weights = random.choice((parabola, parabola, rising, falling))
    points = {str(x): float(np.polyval(weights, x)) for x in range(1, 6)}
    marked = sorted(random.sample(list(points), 3))
    facts = [Fact("point", (x,), (y,)) for x, y in points.items() if x in marked]
    facts.append(Fact("points", (*marked,), tuple(points[x] for x in marked)))
    for a, b in permutations(marked, 2):
        kinds = ("points added", "rise") if points[a] > points[b] else ("points added",)
        facts += [Fact(kind, (a, b), (points[a], points[b])) for kind in kinds]
    words = {"f": random.choice("fgh")}
    return Figure(words, facts, partial(_curve, words["f"], weights, marked))


def _curve(name: str, weights: Sequence[int], marked: Sequence[str], canvas: Canvas) -> None:
    def at(x: float, y: float) -> Point:
        return 130 + 150 * x, 800 - 44 * y

    for x in range(7):
        canvas.line([at(x, 0), at(x, 16)], "#e2e2e2", 2)
        canvas.text((at(x, 0)[0], 835), str(x), grown=0.8)
    for y in range(2, 17, 2):
        canvas.line([at(0, y), at(6, y)], "#e2e2e2", 2)
        canvas.text((110, at(0, y)[1]), str(y), "rm", 0.8)
    canvas.line([at(0, 16.3), at(0, 0), at(6.3, 0)])
    canvas.text(at(6.5, 0), "x")
    canvas.text(at(3, 17), f"y = {name}(x)")
    curve = [(x, float(np.polyval(weights, x))) for x in np.linspace(0, 6, 121).tolist()]
    canvas.line([at(x, y) for x, y in curve if 0 <= y <= 16], canvas.colours[0], 5)
    for label in marked:
        height = float(np.polyval(weights, int(label)))
        across, down = at(int(label), height)
        canvas.dot((across, down))
        side = "rs" if np.polyval(np.polyder(weights), int(label)) > 0 else "ls"
        canvas.value((label, ""), (across, down - 22), f"({label}, {height:g})", side)


def triangle(random: Random) -> Figure:
    a, b, c, _ = tuple(random.choice(_LETTERS))
    angles = dict(zip((a, b), random.sample(range(28, 54), 2), strict=True))
    both = tuple(angles.values())
    facts = [Fact(k, (p,), (angles[p],)) for p in angles for k in ("angle", "exterior angle")]
    facts += [Fact(kind, (a, b), both, subject=c) for kind in ("third angle", "angles added")]
    facts += [Fact("angles added", (b, a), both[::-1]), Fact("sides", (), (1, 1, 1))]
    left, right = (tan(radians(angle)) for angle in both)
    apex = right / (left + right)

    def paint(canvas: Canvas) -> None:
        corners = _polygon({a: (0, 0), b: (1, 0), c: (apex, apex * left)}, canvas)
        for (x, y), (name, angle), way in zip(corners, angles.items(), (1, -1), strict=False):
            arc = (-angle, 0) if way > 0 else (180, 180 + angle)
            canvas.draw.arc((x - 60, y - 60, x + 60, y + 60), *arc, canvas.ink, 3)
            canvas.value((name, ""), (x + 150 * way, y + 35), f"∠{name} = {angle}°")

    return Figure({"shape": "triangle", "form": "{:g}°"}, facts, paint)


def rectangle(random: Random) -> Figure:
    a, b, c, d = tuple(random.choice(_LETTERS))
    width, height = random.randint(9, 16), random.randint(4, 8)
    corners = {a: (0, 0), b: (width, 0), c: (width, height), d: (0, height)}
    return _measured("rectangle", corners, ("area", "perimeter"), random)


def right_triangle(random: Random) -> Figure:
    a, b, c, _ = tuple(random.choice(_LETTERS))
    width, height = random.choice(_LEGS)
    corners = {a: (0, 0), b: (width, 0), c: (width, height)}
    return _measured("triangle", corners, ("triangle area", "hypotenuse"), random)


def _measured(
    shape: str, corners: Mapping[str, Point], kinds: Sequence[str], random: Random
) -> Figure:
    """Its first side is level and its second upright, and both have their lengths."""
    a, b, c, *_ = corners
    sides = {p + q: dist(corners[p], corners[q]) for p, q in ((a, b), (b, c))}
    unit, both = random.choice(("cm", "m", "in", "ft")), tuple(sides.values())
    facts = [Fact("side", (name,), (length,)) for name, length in sides.items()]
    facts += [Fact(k, (*sides,), both, subject=a + c) for k in (*kinds, "sides added", "longer by")]
    facts.append(Fact("sides added", (*sides,)[::-1], both[::-1]))
    facts.append(Fact("sides", (), (1,) * len(corners)))

    def paint(canvas: Canvas) -> None:
        (left, low), (right, _), (_, high), *_ = _polygon(corners, canvas)
        canvas.draw.rectangle((right - 30, low - 30, right, low), None, canvas.ink, 3)
        canvas.value((a + b, ""), ((left + right) / 2, low + 40), f"{both[0]:g} {unit}")
        canvas.value((b + c, ""), (right + 20, (low + high) / 2), f"{both[1]:g} {unit}", "lm")

    return Figure({"shape": shape, "unit": unit}, facts, paint)


def _polygon(corners: Mapping[str, Point], canvas: Canvas) -> list[Point]:
    width, height = (max(axis) for axis in zip(*corners.values(), strict=True))
    scale = canvas.random.uniform(0.85, 1) * min(720 / width, 520 / height)
    left, low = 560 - width * scale / 2, 450 + height * scale / 2
    points = [(left + x * scale, low - y * scale) for x, y in corners.values()]
    canvas.draw.polygon(points, canvas.random.choice((None, "#dcebfa", "#fdf0d0")), canvas.ink, 4)
    for name, (x, y) in zip(corners, points, strict=True):
        canvas.text((x + (25 if x > 560 else -25), y + (30 if y > 450 else -30)), name)
    return points
