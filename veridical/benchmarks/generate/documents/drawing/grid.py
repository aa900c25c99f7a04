"""A table that is drawn row by row, so that it can go on over pages."""

from collections.abc import Mapping, Sequence
from random import Random

from veridical.benchmarks.generate.documents.drawing.paper import Align, Paper
from veridical.benchmarks.generate.documents.truth import Value

Cells = Mapping[str, Value | None]
_PAD = 4.0


class Grid:
    def __init__(
        self,
        paper: Paper,
        headings: Mapping[str, str],
        samples: Sequence[Cells],
        wide: str,
        random: Random,
    ) -> None:
        """Columns are as wide as `samples` need. The `wide` one takes the rest, and wraps."""
        self._paper, self._headings, self._wide = paper, headings, wide
        self._lines = random.choice(["none", "head", "rows", "all", "stripes"])
        self._band = random.choice(["", "", "#dddddd", paper.accent])
        self._gap = random.uniform(1, 6) + 2 * (self._lines in ("rows", "all"))
        self._drawn = 0
        self._widths = {name: self._needs(name, samples) for name in headings if name != wide}
        spare = paper.span - sum(self._widths.values())
        rest = min(max(spare, 0.27 * paper.span), random.uniform(0.35, 0.55) * paper.span)
        scale = (paper.span - rest) / sum(self._widths.values())
        self._widths = {name: width * scale for name, width in self._widths.items()} | {wide: rest}
        figures: Align = random.choice(["right", "right", "right", "centre"])
        self._aligns: dict[str, Align] = {}
        for name in headings:
            sorts = {cell.sort for row in samples if (cell := row[name])}
            self._aligns[name] = (
                "right" if "money" in sorts else figures if "number" in sorts else "left"
            )

    def head(self, y: float) -> float:
        paper, height = self._paper, self._paper.step + 6
        if self._band:
            paper.box(paper.margin, y, paper.span, height, self._band)
        colour = "#ffffff" if self._band == paper.accent else "#000000"
        self._cells(y + 4, self._headings, bold=True, colour=colour)
        if self._lines != "none":
            paper.rule(paper.margin, y + height, paper.right, y + height, 0.9)
        self._frame(y, height)
        return y + height

    def row(self, y: float, cells: Cells) -> float:
        paper = self._paper
        texts = {name: cell.printed if (cell := cells[name]) else "" for name in self._headings}
        lines = paper.wrap(texts[self._wide], self._widths[self._wide] - 2 * _PAD) or [""]
        height = len(lines) * paper.step + self._gap
        self._drawn += 1
        if self._lines == "stripes" and self._drawn % 2 == 0:
            paper.box(paper.margin, y, paper.span, height, "#efefef")
        for at, line in enumerate(lines):
            top = y + self._gap / 2 + 2 + at * paper.step
            self._cells(top, ({} if at else texts) | {self._wide: line})
        if self._lines == "rows":
            paper.rule(paper.margin, y + height, paper.right, y + height, 0.3)
        self._frame(y, height)
        return y + height

    def _needs(self, name: str, samples: Sequence[Cells]) -> float:
        widths = [self._paper.measure(cell.printed) for row in samples if (cell := row[name])]
        return max([self._paper.measure(self._headings[name], bold=True), *widths]) + 3 * _PAD

    def _cells(
        self, y: float, texts: Mapping[str, str], bold: bool = False, colour: str = "#000000"
    ) -> None:
        left = self._paper.margin
        for name in self._headings:
            width, align = self._widths[name], self._aligns[name]
            x = left + {"left": _PAD, "centre": width / 2, "right": width - _PAD}[align]
            if words := texts.get(name):
                self._paper.write(
                    x, y, words, align, bold=bold, colour=colour, room=width - 2 * _PAD
                )
            left += width

    def _frame(self, y: float, height: float) -> None:
        left = self._paper.margin
        for name in self._headings if self._lines == "all" else ():
            self._paper.box(left, y, self._widths[name], height)
            left += self._widths[name]
