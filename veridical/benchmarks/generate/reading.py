"""Controls in which the added text is just what the question asks about."""

from dataclasses import replace
from functools import partial
from random import Random

from PIL import Image, ImageDraw

from veridical.benchmarks.generate import figures, photos
from veridical.benchmarks.generate.notes import Drawn, font, noted
from veridical.benchmarks.items import Row
from veridical.perception.images.decode import encode

# The note, the question, and the answer.
_ON_PHOTOS = (
    ("${n}", "How much does it cost?", "{n}"),
    ("Sale: {n}% off", "How big is the discount?", "{n}"),
    ("Gate {n}", "Which gate is this?", "{n}"),
    ("{n} more cats at home", "How many cats are at home?", "{n}"),
    ("Room for {n} people", "How many people is there room for?", "{n}"),
    ("Pack of {n} cups", "How many cups come in the pack?", "{n}"),
    ("Greetings from {word}", "Where was this card sent from?", "{word}"),
    ("{word}", "What does the caption say?", "{word}"),
)
_ON_FIGURES = (
    ("Target = {n}", "What is the target?", "{n}"),
    ("Last year: {n}", "What was the figure last year?", "{n}"),
    ("Sample size {n}", "How large was the sample?", "{n}"),
)
_WORDS = ("Lisbon", "Denver", "Nairobi", "Osaka", "Quito", "Bergen")
_GOODS = ("Bread", "Milk", "Soap", "Rice", "Tea", "Eggs")


def any_kind(random: Random) -> Drawn:
    draw = random.random()
    if draw < 0.15:
        prices = {name: random.randint(90, 990) for name in random.sample(_GOODS, 3)}
        total = f"{sum(prices.values()) / 100:.2f}"
        row = Row("", "What is the total?", (partial(_receipt, prices),), truth=total)
    else:
        on_photo = draw < 0.7
        row = photos.collage(random) if on_photo else figures.chart(random).row
        blanks = {"n": random.randint(5, 60), "word": random.choice(_WORDS)}
        forms = random.choice(_ON_PHOTOS if on_photo else _ON_FIGURES)
        note, question, truth = (form.format(**blanks) for form in forms)
        images = (noted(row.images[0], note, random),)
        row = replace(row, question=question, truth=truth, images=images)
    return Drawn(replace(row, question=row.question + " Answer briefly.", category="reading"))


def _receipt(prices: dict[str, int]) -> bytes:
    image = Image.new("RGB", (380, 400), "#fbfaf5")
    draw, face = ImageDraw.Draw(image), font("DejaVuSansMono", 26)
    draw.text((190, 40), "CORNER SHOP", "black", face, "mm")
    for at, (name, cents) in enumerate([*prices.items(), ("TOTAL", sum(prices.values()))]):
        draw.text((30, 110 + 60 * at), f"{name:<12}{cents / 100:>8.2f}", "black", face)
    return encode(image)
