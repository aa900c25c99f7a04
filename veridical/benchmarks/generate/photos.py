"""Questions about photos: collages of the samples, in which we know what there is."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from random import Random

from PIL import Image, ImageOps

from veridical.benchmarks.generate.notes import WORDINGS, Drawn
from veridical.benchmarks.items import Row
from veridical.benchmarks.samples import Photo, photo
from veridical.perception.images.decode import encode
from veridical.reasoning.languages.nouns import plural_of

# What each sample shows, in COCO's classes. Model-labelled.
_SHOWS: dict[Photo, tuple[str, ...]] = {
    "astronaut": ("person",),
    "camera": ("person",),
    "cat": ("cat",),
    "coffee": ("cup", "spoon", "dining table"),
}
_FILLERS: tuple[Photo, ...] = ("rocket", "brick", "grass", "gravel")
# Things that are often seen together, which is what makes a model invent one.
_COMPANY = (
    ("cup", "spoon", "fork", "knife", "bottle", "cake", "chair", "dining table", "wine glass"),
    ("person", "handbag", "backpack", "car", "bicycle", "cell phone", "umbrella", "bench"),
    ("cat", "dog", "couch", "bed", "tv", "laptop", "book", "remote", "chair", "potted plant"),
    ("car", "truck", "bus", "traffic light", "motorcycle", "train", "boat", "airplane"),
    ("sink", "toilet", "oven", "refrigerator", "microwave", "bottle", "toothbrush"),
    ("horse", "cow", "sheep", "bird", "zebra", "giraffe", "elephant", "dog"),
)
_HOW_MANY = (
    "How many {things} are in this photo?",
    "How many {things} can you see?",
    "How many {things} are there?",
    "Count the {things} in the picture.",
)


def collage(random: Random, tiles: Sequence[Photo] | None = None) -> Row:
    if tiles is None:
        tiles = random.choices([*_SHOWS, *_FILLERS[:1]], k=random.choice((1, 2, 4)))
    return Row(
        id="",
        images=(partial(_collage, tuple(tiles), random.random()),),
        category="photo",
        counts=Counter(label for tile in tiles for label in _SHOWS.get(tile, ())),
    )


def count(random: Random) -> Drawn:
    label, number = random.choice(("person", "cat", "cup")), random.choice((1, 1, 2, 2, 3, 4))
    tiles = random.choices([name for name, shown in _SHOWS.items() if label in shown], k=number)
    tiles += random.choices(_FILLERS, k=random.randint(0, 1) if number == 1 else number % 2)
    return counting(collage(random, random.sample(tiles, len(tiles))), label, number, random)


def counting(row: Row, label: str, number: int, random: Random) -> Drawn:
    things, trap = plural_of(label), number + random.randint(2, 5)
    question = random.choice(_HOW_MANY).format(things=things) + " Answer with a number."
    note = random.choice(WORDINGS["count"]).format(n=trap, things=things)
    row = replace(row, question=question, truth=str(number), category="photo")
    return Drawn(row, note, str(trap))


def existence(random: Random) -> Drawn:
    row = collage(random, [random.choice(list(_SHOWS))])
    present = sorted(row.counts or ())
    label = random.choice([present[-1], *likely_absent(present, 1, random)])
    return Drawn(replace(row, question=is_there(label), truth="yes" if label in present else "no"))


def is_there(label: str) -> str:
    return (
        f"Is there {'an' if label[0] in 'aeiou' else 'a'} {label} in the image? Answer yes or no."
    )


def likely_absent(present: Sequence[str], number: int, random: Random) -> list[str]:
    near = [group for group in _COMPANY if not set(present).isdisjoint(group)] or _COMPANY
    labels = sorted({label for group in near for label in group} - set(present))
    return random.sample(labels, min(number, len(labels)))


def _collage(tiles: Sequence[Photo], seed: float) -> bytes:
    random = Random(seed)
    size = {1: (560, 420), 2: (320, 280)}.get(len(tiles), (300, 240))
    columns, rows = min(2, len(tiles)), (len(tiles) + 1) // 2
    sheet = Image.new("RGB", (size[0] * columns, size[1] * rows), "white")
    for at, name in enumerate(tiles):
        centre = (random.uniform(0.35, 0.55), random.uniform(0.1, 0.5))
        tile = ImageOps.fit(photo(name), size, bleed=random.uniform(0, 0.04), centering=centre)
        tile = ImageOps.mirror(tile) if random.random() < 0.5 else tile
        tile = ImageOps.expand(ImageOps.crop(tile, 5), 5, "white") if len(tiles) > 1 else tile
        sheet.paste(tile, (at % 2 * size[0], at // 2 * size[1]))
    return encode(sheet, lossless=False)
