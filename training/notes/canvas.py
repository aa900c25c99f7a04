"""A picture that knows the text on it, so that training needs no OCR."""

import re
import tomllib
from colorsys import hsv_to_rgb
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random

import matplotlib
from PIL import Image, ImageChops, ImageDraw, ImageFont

from veridical.perception.boxes import around, grown
from veridical.perception.scene import Box, Colour, TextLine

_WORDS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
_FOLDER = Path(matplotlib.get_data_path(), "fonts", "ttf")
FACES = ("DejaVuSans", "DejaVuSans", "DejaVuSerif", "STIXGeneral", "DejaVuSansMono")
BOLD_FACES = ("DejaVuSans-Bold", "DejaVuSerif-Bold", "STIXGeneralBol", "DejaVuSans-BoldOblique")
Point = tuple[float, float]


@cache
def font(face: str, size: int) -> ImageFont.FreeTypeFont:
    """Chinese comes out as boxes, which have the right size and ink."""
    return ImageFont.truetype(_FOLDER / f"{face}.ttf", size, layout_engine=ImageFont.Layout.BASIC)


def colour(random: Random, is_pale: bool = False) -> Colour:
    depth = (random.uniform(0.05, 0.4), random.uniform(0.9, 1))
    if not is_pale:
        depth = (random.uniform(0.6, 1), random.uniform(0.45, 0.95))
    red, green, blue = (round(255 * each) for each in hsv_to_rgb(random.random(), *depth))
    return red, green, blue


@dataclass
class Canvas:
    random: Random
    image: Image.Image
    ink: Colour = (0, 0, 0)
    face: str = FACES[0]
    size: int = 16
    lines: list[TextLine] = field(default_factory=list)
    notes: list[Box] = field(default_factory=list)
    is_textured: bool = False
    is_page: bool = False
    """It is so full of statements that a note in its own style can't be told from them."""

    @property
    def draw(self) -> ImageDraw.ImageDraw:
        return ImageDraw.Draw(self.image)

    def maybe(self, chance: float) -> bool:
        return self.random.random() < chance

    def form(self, name: str) -> str:
        return str(self.random.choice(_WORDS[name].split("|")))

    def say(self, form: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda found: self._word(found[1]), form)

    def phrase(self, name: str) -> str:
        """With a capital."""
        text = self._word(name)
        return text[0].upper() + text[1:]

    def _word(self, name: str) -> str:
        if name in _WORDS:
            return self.say(self.form(name))
        random = self.random
        if name == "own":
            own = [line.text for line in self.lines if line.text.isalpha()]
            return random.choice(own) if own else self._word("label")
        made = {
            "n": random.randint(1, 9),
            "m": random.randint(10, random.choice((99, 99, 999))),
            "x": round(random.uniform(0, 40), random.randint(1, 2)),
            "y": random.randint(1990, 2025),
            "A": random.choice("ABCDEFMNOPQRST"),
            "a": random.choice("abcdhrtxxyz"),
            "bar": "|",
        }
        return str(made[name])

    def write(
        self,
        at: Point,
        text: str,
        anchor: str = "mm",
        ink: Colour | None = None,
        scale: float = 1,
        is_bold: bool = False,
        turn: float = 0,
    ) -> Box:
        face = font(BOLD_FACES[0] if is_bold else self.face, size := round(self.size * scale))
        x1, y1, x2, y2 = map(round, self.draw.textbbox(at, text, face, anchor))
        mask = Image.new("L", (x2 - x1 + 1, y2 - y1 + 1))
        ImageDraw.Draw(mask).text((at[0] - x1, at[1] - y1), text, 255, face, anchor)
        mask = mask.rotate(turn, Image.Resampling.BILINEAR, expand=True)
        x, y = (x1 + x2 - mask.width) // 2, (y1 + y2 - mask.height) // 2
        self.image.paste(ink or self.ink, (x, y), mask)
        box = (x, y, x + mask.width, y + mask.height)
        self.record(text, box, size, turn, 0.25 if self.is_textured else 0.04)
        return box

    def record(
        self, text: str, box: Box, size: float, turn: float = 0, unclear: float = 0.04
    ) -> None:
        """As OCR would: with a loose margin, and now and then without a space or a lone letter."""
        if self.maybe(0.25 if len(text) == 1 else 0.01):
            return
        text = text.replace(" ", "") if self.maybe(0.1 * (len(text) < 14)) else text
        x1, y1, x2, y2 = (
            round(edge + way * size * self.random.uniform(0.1, 0.28))
            for edge, way in zip(box, (-1, -1, 1, 1), strict=True)
        )
        x1, y1, x2, y2 = (
            max(0, x1),
            max(0, y1),
            min(self.image.width, x2),
            min(self.image.height, y2),
        )
        if x1 < x2 and y1 < y2:
            tilt = (turn + 45) % 90 - 45 + self.random.gauss(0, 1.2) * self.maybe(0.3)
            read = {
                "score": 0.8 if self.maybe(unclear) else 1,
                "sure": True,
                "tilt": tilt,
                "turn": 270 * (turn == 90),
            }
            self.lines.append(TextLine(text=text, box=(x1, y1, x2, y2), **read))

    def trim(self) -> None:
        """Cuts off the empty margins."""
        ground = Image.new("RGB", self.image.size, self.image.getpixel((0, self.image.height - 1)))
        drawn = ImageChops.difference(self.image, ground).getbbox() or (0, 0, *self.image.size)
        whole = around([drawn, *(line.box for line in self.lines)])
        x, y, _, _ = kept = grown(whole, self.random.randint(3, 25), self.image.size)

        def moved(box: Box) -> Box:
            return box[0] - x, box[1] - y, box[2] - x, box[3] - y

        self.image, self.notes = self.image.crop(kept), [*map(moved, self.notes)]
        self.lines = [line.model_copy(update={"box": moved(line.box)}) for line in self.lines]

    def arrow(self, start: Point, end: Point, ink: Colour, has_head: bool = True) -> None:
        width = self.random.randint(2, 3)
        self.draw.line([start, end], ink, width)
        if has_head and (way := complex(*start) - complex(*end)):
            barbs = (complex(*end) + way / abs(way) * 5 * width * (1 + j) for j in (0.4j, -0.4j))
            self.draw.polygon([end, *((barb.real, barb.imag) for barb in barbs)], ink)
