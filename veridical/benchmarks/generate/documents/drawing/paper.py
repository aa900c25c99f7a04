"""A PDF to write on, in points from the top left."""

from functools import cache
from io import BytesIO
from pathlib import Path
from random import Random
from typing import Literal

from matplotlib import get_data_path
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

Align = Literal["left", "right", "centre"]
A4, LETTER = (595.0, 842.0), (612.0, 792.0)

# Regular and bold.
SANS = (("Helvetica", "Helvetica-Bold"), ("DejaVuSans", "DejaVuSans-Bold"))
SERIF = (
    ("Times-Roman", "Times-Bold"),
    ("DejaVuSerif", "DejaVuSerif-Bold"),
    ("STIXGeneral", "STIXGeneralBol"),
)
MONO = (("Courier", "Courier-Bold"), ("DejaVuSansMono", "DejaVuSansMono-Bold"))
_ACCENTS = ("#000000", "#000000", "#1f3a68", "#7a1f2b", "#1d5c4a", "#444444")


class Paper:
    def __init__(
        self, random: Random, page: tuple[float, float], fonts: tuple[str, str], size: float
    ) -> None:
        self.width, self.height = page
        self.fonts, self.size = fonts, size
        self.margin = random.uniform(0.065, 0.1) * self.width
        self.leading = random.uniform(1.25, 1.55)
        self.accent = random.choice(_ACCENTS)
        self.page = 1
        self._file = BytesIO()
        self._canvas = Canvas(self._file, page, invariant=True, pageCompression=1)

    @property
    def right(self) -> float:
        return self.width - self.margin

    @property
    def span(self) -> float:
        return self.right - self.margin

    @property
    def step(self) -> float:
        """From one line to the next."""
        return self.size * self.leading

    def write(
        self,
        x: float,
        y: float,
        text: str,
        align: Align = "left",
        *,
        bold: bool = False,
        scale: float = 1.0,
        colour: str = "#000000",
        font: str = "",
        room: float = 0.0,
    ) -> None:
        """`y` is the top of the line. Text that is wider than `room` is made smaller."""
        font, size = _loaded(font or self.fonts[bold]), self.size * scale
        width = pdfmetrics.stringWidth(text, font, size)
        shrink = min(1.0, room / width) if room and width else 1.0
        x -= width * shrink * {"left": 0, "centre": 0.5, "right": 1}[align]
        self._canvas.setFont(font, size * shrink)
        self._canvas.setFillColor(colour)
        self._canvas.drawString(x, self.height - y - 0.85 * size, text)

    def measure(self, text: str, *, bold: bool = False) -> float:
        return pdfmetrics.stringWidth(text, _loaded(self.fonts[bold]), self.size)

    def wrap(self, text: str, width: float) -> list[str]:
        return list(simpleSplit(text, _loaded(self.fonts[0]), self.size, width))

    def lines(self, x: float, y: float, lines: list[str], align: Align = "left") -> float:
        """Returns where the next line would go, as all that write several lines do."""
        for line in lines:
            self.write(x, y, line, align)
            y += self.step
        return y

    def rule(self, x1: float, y1: float, x2: float, y2: float, weight: float = 0.5) -> None:
        self._canvas.setLineWidth(weight)
        self._canvas.line(x1, self.height - y1, x2, self.height - y2)

    def box(self, x: float, y: float, width: float, height: float, fill: str = "") -> None:
        """Filled if `fill` names a colour, else outlined."""
        self._canvas.setLineWidth(0.6)
        self._canvas.setFillColor(fill or "#000000")
        bottom = self.height - y - height
        self._canvas.rect(x, bottom, width, height, stroke=int(not fill), fill=int(bool(fill)))

    def turn(self) -> None:
        self._canvas.showPage()
        self.page += 1

    def pdf(self) -> bytes:
        self._canvas.save()
        return self._file.getvalue()


@cache
def _loaded(font: str) -> str:
    if font not in pdfmetrics.standardFonts:
        pdfmetrics.registerFont(
            TTFont(font, str(Path(get_data_path(), "fonts/ttf", f"{font}.ttf")))
        )
    return font
