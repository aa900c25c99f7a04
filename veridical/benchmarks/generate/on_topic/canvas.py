"""A sheet that remembers where a figure's parts are. It is drawn large, and then shrunk."""

from collections.abc import Sequence
from random import Random

from PIL import Image, ImageDraw

from veridical.benchmarks.generate.notes import font
from veridical.benchmarks.generate.on_topic.facts import load

LOOKS = load("figures")["looks"]
WIDTH, HEIGHT = 1200, 900

Point = tuple[float, float]
Box = tuple[float, float, float, float]
Part = tuple[str, str]
"""A label and its column."""


class Canvas:
    def __init__(self, random: Random, hidden: Part | None) -> None:
        """The value of `hidden` is left for a note to give."""
        self.random, self.hidden = random, hidden
        self.paper, self.ink = random.choice(LOOKS["papers"]), random.choice(LOOKS["inks"])
        self.face, self.size = random.choice(LOOKS["fonts"]), random.randint(42, 50)
        self.colours: list[str] = random.sample(LOOKS["fills"], 6)
        self.scale = random.uniform(0.45, 0.7)
        self.image = Image.new("RGB", (WIDTH, HEIGHT), self.paper)
        self.draw = ImageDraw.Draw(self.image)
        self.places: dict[Part, Box] = {}
        self.texts: list[Box] = []

    def text(self, at: Point, text: str, anchor: str = "mm", grown: float = 1) -> Box:
        face = font(self.face, round(self.size * grown))
        self.draw.text(at, text, self.ink, face, anchor)
        self.texts.append(self.draw.textbbox(at, text, face, anchor))
        return self.texts[-1]

    def value(self, part: Part, at: Point, text: str, anchor: str = "mm") -> None:
        self.places[part] = self.text(at, " " if part == self.hidden else text, anchor)

    def line(self, points: Sequence[Point], colour: str = "", width: int = 3) -> None:
        self.draw.line(points, colour or self.ink, width, "curve")

    def dot(self, at: Point, colour: str = "") -> None:
        self.draw.circle(at, 9, colour or self.ink)

    def finished(self) -> Image.Image:
        size = round(WIDTH * self.scale), round(HEIGHT * self.scale)
        return self.image.resize(size, Image.Resampling.LANCZOS)
