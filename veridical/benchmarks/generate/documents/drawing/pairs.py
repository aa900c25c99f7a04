"""Labels with their values, in the arrangements that letters and invoices use."""

from collections.abc import Sequence
from random import Random

from veridical.benchmarks.generate.documents.drawing.paper import Align, Paper

Pairs = Sequence[tuple[str, str]]


def beside(paper: Paper, pairs: Pairs, x: float, y: float, width: float, random: Random) -> float:
    """Each value to the right of its label: at once, in a column, or at the far edge."""
    way, colon = random.choice(["at once", "column", "edge"]), random.choice(["", ":"])
    colon = ":" if way == "at once" else colon
    bold = random.random() < 0.4
    widest = max(paper.measure(label + colon, bold=bold) for label, _ in pairs)
    for label, value in pairs:
        taken = paper.measure(label + colon, bold=bold) + 4 if way == "at once" else widest + 10
        taken = min(taken, 0.6 * width)
        paper.write(x, y, label + colon, bold=bold, room=taken - 3)
        if way == "edge":
            paper.write(x + width, y, value, "right", room=width - taken)
        else:
            paper.write(x + taken, y, value, room=width - taken)
        y += paper.step
    return y


def above(paper: Paper, pairs: Pairs, x: float, y: float, width: float, random: Random) -> float:
    """Small labels over their values, two to a row."""
    is_upper = random.random() < 0.5
    for at, (label, value) in enumerate(pairs):
        left, top = x + at % 2 * width / 2, y + at // 2 * 2.4 * paper.step
        label, room = label.upper() if is_upper else label, width / 2 - 8
        paper.write(left, top, label, bold=True, scale=0.8, colour="#555555", room=room)
        paper.write(left, top + 0.9 * paper.step, value, room=room)
    return y + (len(pairs) + 1) // 2 * 2.4 * paper.step


def across(paper: Paper, pairs: Pairs, y: float, random: Random) -> float:
    """A grid over the page's width: a row of labels, and their values in a row below."""
    is_boxed, is_shaded, is_centred = (random.random() < 0.5 for _ in range(3))
    align: Align = "centre" if is_centred else "left"
    each = len(pairs) if len(pairs) <= 5 else (len(pairs) + 1) // 2
    width, height = paper.span / each, paper.step + 4
    for start in range(0, len(pairs), each):
        for at, (label, value) in enumerate(pairs[start : start + each]):
            left = paper.margin + at * width
            if is_shaded:
                paper.box(left, y, width, height, "#e4e4e4")
            if is_boxed:
                paper.box(left, y, width, 2 * height)
            x = left + (width / 2 if is_centred else 4)
            for top, words in ((y + 4, label), (y + height + 3, value)):
                paper.write(x, top, words, align, bold=words is label, room=width - 8)
        y += 2 * height + (0 if is_boxed else 4)
    return y
