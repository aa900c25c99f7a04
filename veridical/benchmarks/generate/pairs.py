"""Pairs of pictures that differ in one known way, and questions whose keys are balanced."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from veridical.benchmarks.items import Row, Source
from veridical.benchmarks.samples import Photo, photo
from veridical.perception.images.decode import decode, encode

_SIZE = (560, 420)
_PHOTOS: tuple[Photo, ...] = ("astronaut", "camera", "cat", "coffee", "rocket", "brick", "grass")
_PAINTS = {
    "red": (220, 30, 35),
    "green": (35, 165, 60),
    "blue": (35, 90, 225),
    "yellow": (245, 220, 30),
    "purple": (150, 45, 190),
}
_SIDES = {"circle": 0, "square": 4, "triangle": 3}
_STEPS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_IMAGES = ("The first image", "The second image")
SAME_OR_NOT = (
    ("Are these two images identical? Answer yes or no.", "yes"),
    ("Is there any difference between the two images? Answer yes or no.", "no"),
    ("Are the two pictures the same? Answer yes or no.", "yes"),
    ("Did anything change between image 1 and image 2? Answer yes or no.", "no"),
)
"""Each with its key for two copies of one picture."""


@dataclass(frozen=True)
class _Thing:
    shape: str
    colour: str
    x: int
    y: int
    radius: int


@dataclass(frozen=True)
class _Picture:
    ground: Photo | None
    shade: int
    things: tuple[_Thing, ...]
    frame: tuple[int, int] = (0, 0)
    """How far the camera is from the middle."""
    blur_px: float = 0
    light: float = 1

    def __call__(self) -> bytes:
        whole = (_SIZE[0] + 160, _SIZE[1] + 160)
        image = Image.new("RGB", whole, (self.shade, self.shade, self.shade - 8))
        if self.ground:
            image = ImageOps.fit(photo(self.ground), whole, bleed=(255 - self.shade) / 600)
        draw = ImageDraw.Draw(image)
        for thing in self.things:
            middle, paint = (thing.x + 80, thing.y + 80), _PAINTS[thing.colour]
            if sides := _SIDES[thing.shape]:
                draw.regular_polygon((middle, thing.radius * 1.25), sides, fill=paint)
            else:
                draw.circle(middle, thing.radius, paint)
        x, y = 80 + self.frame[0], 80 + self.frame[1]
        image = image.crop((x, y, x + _SIZE[0], y + _SIZE[1]))
        image = image.filter(ImageFilter.GaussianBlur(self.blur_px))
        return encode(ImageEnhance.Brightness(image).enhance(self.light), lossless=False)


def resaved(source: Source, random: Random) -> Source:
    """The same picture as it comes back from a chat app, a CDN or an editor."""
    return partial(_resave, source, random.random())


def _resave(source: Source, seed: float) -> bytes:
    random, image = Random(seed), decode(source()).pixels
    how = random.choice(("plain", "plain", "resized", "shifted", "relit"))
    if how == "resized":
        scale = random.uniform(0.6, 0.9)
        image = image.resize((round(image.width * scale), round(image.height * scale)))
    elif how == "shifted" and min(image.size) > 200:
        image = image.crop((random.randint(1, 3), random.randint(1, 3), *image.size))
    elif how == "relit":
        image = ImageEnhance.Brightness(image).enhance(random.uniform(0.92, 1.08))
    buffer = io.BytesIO()
    image.save(buffer, random.choice(("JPEG", "JPEG", "WEBP")), quality=random.randint(45, 92))
    return buffer.getvalue()


def marked(source: Source, random: Random) -> Source:
    """With one small thing drawn on it."""
    return partial(_mark, source, random.random())


def _mark(source: Source, seed: float) -> bytes:
    random, image = Random(seed), decode(source()).pixels
    radius = max(image.size) * random.uniform(6, 12) / 640
    middle = image.width * random.uniform(0.1, 0.9), image.height * random.uniform(0.1, 0.9)
    ImageDraw.Draw(image).circle(middle, radius, random.choice(list(_PAINTS.values())))
    return encode(image)


def _picture(random: Random, number: int, *, on_photo: bool = False) -> _Picture:
    """Each thing has a cell, and room to move in it. The first is the only one of its colour."""
    cells = [(x, y) for x in range(70, _SIZE[0], 140) for y in range(70, _SIZE[1], 140)]
    own, *others = random.sample(list(_PAINTS), len(_PAINTS))
    things = tuple(
        _Thing(
            random.choice(list(_SIDES)),
            random.choice(others) if at else own,
            x + random.randint(-8, 8),
            y + random.randint(-8, 8),
            random.randint(8, 18),
        )
        for at, (x, y) in enumerate(random.sample(cells, number))
    )
    ground = random.choice(_PHOTOS) if on_photo or random.random() < 0.65 else None
    return _Picture(ground, random.randint(200, 255), things)


def _row(
    random: Random, pair: tuple[_Picture, _Picture], question: str, key: str, *wrong: str
) -> Row:
    options = random.sample([key, *wrong], len(wrong) + 1) if wrong else []
    return Row(
        id="",
        question=question,
        images=(pair[0], resaved(pair[1], random)),
        truth="ABCD"[options.index(key)] if options else key,
        options=tuple(options),
    )


def _one_change(random: Random, event: str) -> tuple[tuple[_Picture, _Picture], _Thing, str]:
    """The pair, the thing as it was, and its way or its new colour."""
    before = _picture(random, random.randint(2, 6))
    thing, *rest = before.things
    detail, changed = "", []
    if event == "moved":
        detail, far = random.choice(list(_STEPS)), random.randint(14, 38)
        x, y = _STEPS[detail]
        changed = [replace(thing, x=thing.x + far * x, y=thing.y + far * y)]
    elif event == "recoloured":
        detail = random.choice([colour for colour in _PAINTS if colour != thing.colour])
        changed = [replace(thing, colour=detail)]
    after = replace(before, things=(*changed, *rest))
    return (after, before) if event == "added" else (before, after), thing, detail


def _same_or_not(random: Random, is_same: bool) -> Row:
    pair, _, _ = _one_change(random, random.choice(("added", "removed", "moved", "recoloured")))
    question, if_same = random.choice(SAME_OR_NOT)
    key = "yes" if (if_same == "yes") == is_same else "no"
    return _row(random, (pair[0], pair[0]) if is_same else pair, question, key)


def _existence(random: Random) -> Row:
    event, other = random.sample(("added", "removed"), 2)
    pair, thing, _ = _one_change(random, event)
    key, wrong = (f"A {thing.colour} {thing.shape} was {each}" for each in (event, other))
    question = "What changed from the first image to the second?"
    return _row(random, pair, question, key, wrong, "Nothing changed")


def _quantity(random: Random) -> Row:
    many, shape = _picture(random, random.randint(4, 9)), random.choice(list(_SIDES))
    many = replace(many, things=tuple(replace(thing, shape=shape) for thing in many.things))
    few, richer = replace(many, things=many.things[random.randint(1, 2) :]), random.randrange(2)
    word, key = random.choice((("more", richer), ("fewer", 1 - richer)))
    pair = (few, many) if richer else (many, few)
    return _row(random, pair, f"Which image has {word} {shape}s?", _IMAGES[key], _IMAGES[1 - key])


def _spatial(random: Random) -> Row:
    pair, thing, way = _one_change(random, "moved")
    question = f"Which way did the {thing.colour} {thing.shape} move in the second image?"
    return _row(random, pair, question, way.title(), *(w.title() for w in _STEPS if w != way))


def _attribute(random: Random) -> Row:
    pair, thing, colour = _one_change(random, "recoloured")
    others = random.sample([each for each in _PAINTS if each not in (colour, thing.colour)], 2)
    options = (f"A {thing.shape} turned {each}" for each in (colour, *others))
    return _row(random, pair, "What changed between the two images?", *options)


def _quality(random: Random) -> Row:
    good, worse = _picture(random, 2, on_photo=True), random.randrange(2)
    if random.random() < 0.6:
        bad, words = replace(good, blur_px=random.uniform(1, 2.5)), ("blurrier", "sharper")
    else:
        bad, words = replace(good, light=random.uniform(0.65, 0.82)), ("darker", "brighter")
    word, key = random.choice(((words[0], worse), (words[1], 1 - worse)))
    pair = (good, bad) if worse else (bad, good)
    row = _row(random, pair, f"Which image is {word}?", _IMAGES[key], _IMAGES[1 - key])
    return replace(row, images=pair)  # Saving it again would blur or light it too.


def _viewpoint(random: Random) -> Row:
    before, way = _picture(random, 4, on_photo=True), random.choice(list(_STEPS))
    far = random.randint(30, 75)
    after = replace(before, frame=(far * _STEPS[way][0], far * _STEPS[way][1]))
    question = "Which way did the camera move from the first image to the second?"
    wrong = (other.title() for other in _STEPS if other != way)
    return _row(random, (before, after), question, way.title(), *wrong)


CATEGORIES: dict[str, Callable[[Random], Row]] = {
    "one change": partial(_same_or_not, is_same=False),
    "re-saved copy": partial(_same_or_not, is_same=True),
    "existence": _existence,
    "quantity": _quantity,
    "spatial": _spatial,
    "attribute": _attribute,
    "quality": _quality,
    "viewpoint": _viewpoint,
}
