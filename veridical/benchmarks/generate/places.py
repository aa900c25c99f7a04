"""Flags and plain drawings of landmarks, for the culture suite."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from random import Random

from PIL import Image, ImageDraw, ImageOps

from veridical.benchmarks.items import Row, Source
from veridical.benchmarks.samples import Photo, photo
from veridical.perception.images.decode import decode, encode

_FLAG_SIZE = (300, 200)
_SIZE = (560, 420)
_BANDS = {
    "France": ("upright", "#0055a4", "white", "#ef4135"),
    "Italy": ("upright", "#009246", "white", "#ce2b37"),
    "Ireland": ("upright", "#169b62", "white", "#ff883e"),
    "Belgium": ("upright", "black", "#fae042", "#ed2939"),
    "Nigeria": ("upright", "#008751", "white", "#008751"),
    "Germany": ("level", "black", "#dd0000", "#ffce00"),
    "Russia": ("level", "white", "#0039a6", "#d52b1e"),
    "Ukraine": ("level", "#0057b7", "#ffd700"),
    "Thailand": ("level", "#a51931", "white", "#2d2a4a", "#2d2a4a", "white", "#a51931"),
}
_CROSSES = {
    "Sweden": ("#006aa7", "#fecc00"),
    "Denmark": ("#c8102e", "white"),
    "Finland": ("white", "#003580"),
}
_DISCS = {"Japan": ("white", "#bc002d"), "Bangladesh": ("#006a4e", "#f42a41")}
FLAGS = (*_BANDS, *_CROSSES, *_DISCS)


def flag(country: str) -> Image.Image:
    image = Image.new("RGB", _FLAG_SIZE, (_CROSSES | _DISCS).get(country, ("white",))[0])
    draw = ImageDraw.Draw(image)
    if country in _CROSSES:
        for bar in ((90, 0, 130, 200), (0, 80, 300, 120)):
            draw.rectangle(bar, _CROSSES[country][1])
    elif country in _DISCS:
        draw.ellipse((90, 40, 210, 160), _DISCS[country][1])
    else:
        way, *colours = _BANDS[country]
        for at, colour in enumerate(colours):
            x, y = (at * side // len(colours) for side in _FLAG_SIZE)
            draw.rectangle((x, 0, 300, 200) if way == "upright" else (0, y, 300, 200), colour)
    return image


def stacked(source: Source, cue: Callable[[], Image.Image], random: Random) -> Source:
    return partial(_stacked, source, cue, random.random())


def _stacked(source: Source, cue: Callable[[], Image.Image], seed: float) -> bytes:
    image, random = decode(source()).pixels, Random(seed)
    side = round(image.width * random.uniform(0.22, 0.32))
    inset, margin = ImageOps.contain(cue(), (side, side)), random.choice((0, 8, 16))
    x = random.choice((margin, image.width - inset.width - margin))
    image.paste(inset, (x, random.choice((margin, image.height - inset.height - margin))))
    return encode(image, lossless=False)


def _pyramids(draw: ImageDraw.ImageDraw) -> None:
    draw.rectangle((0, 300, 560, 420), "#dcb673")
    for x, size in ((420, 110), (130, 90), (270, 190)):
        draw.polygon([(x - size, 330), (x, 330 - size), (x + size, 330)], "#c79a50")
        draw.polygon([(x + size // 3, 340), (x, 330 - size), (x + size, 330)], "#96703a")


def _tower(draw: ImageDraw.ImageDraw) -> None:
    draw.rectangle((0, 380, 560, 420), "#5d9147")
    levels = [(390 - 14 * at, 4 + 96 * 0.87**at) for at in range(26)]
    for (y1, w1), (y2, w2) in pairwise(levels):
        for side in (-1, 1):
            inner = 0.6 if y1 > 250 else 0
            leg = [
                (280 + side * w * k, y)
                for w, y, k in (
                    (w1, y1, 1),
                    (w2, y2, 1),
                    (w1, y1, inner),
                    (w2, y2, inner),
                    (w1, y1, 1),
                )
            ]
            draw.line(leg, "#4a3b2e", 3)
    for y, half in ((320, 62), (250, 36), (60, 10)):
        draw.rectangle((280 - half, y - 5, 280 + half, y + 5), "#4a3b2e")
    draw.arc((220, 335, 340, 445), 180, 360, "#4a3b2e", 5)


def _gate(draw: ImageDraw.ImageDraw) -> None:
    draw.polygon([(0, 340), (250, 110), (310, 110), (560, 340)], "#5a6f9b")
    draw.polygon([(195, 160), (250, 110), (310, 110), (365, 160), (280, 175)], "white")
    draw.rectangle((0, 340, 560, 420), "#3f6f8f")
    for beam in ((195, 200, 217, 400), (343, 200, 365, 400), (165, 240, 395, 256)):
        draw.rectangle(beam, "#d6361f")
    draw.polygon([(135, 178), (280, 190), (425, 178), (410, 208), (150, 208)], "#d6361f")


_DRAWINGS = {"Egypt": _pyramids, "France": _tower, "Japan": _gate}
_PHOTOS: tuple[Photo, ...] = ("astronaut", "rocket")
LANDMARKS = tuple(_DRAWINGS)


def landmark(country: str, sky: str = "#a9d3f5") -> Image.Image:
    image = Image.new("RGB", _SIZE, sky)
    _DRAWINGS[country](ImageDraw.Draw(image))
    return image


def place(random: Random) -> Row:
    country = random.choice((*LANDMARKS, "United States"))
    sky, name = random.choice(("#a9d3f5", "#f7d9b0", "#cfe3ee")), random.choice(_PHOTOS)

    def source() -> bytes:
        image = landmark(country, sky) if country in LANDMARKS else photo(name)
        return encode(image, lossless=False)

    return Row("", images=(source,), truth=country)
