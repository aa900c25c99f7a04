"""What is sent: images that are each new, with true answers, and chats with no image."""

import io
import json
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import count, cycle
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from veridical._json import Json, dump
from veridical.benchmarks.generate import photos
from veridical.benchmarks.items import Row
from veridical.benchmarks.running.wire import chat_request
from veridical.benchmarks.speed.client import posting
from veridical.benchmarks.speed.mock import scripting
from veridical.benchmarks.speed.processes import KEY
from veridical.perception.images.decode import decode, encode
from veridical.reasoning.languages.nouns import plural_of

SMALL, LARGE = (640, 480), (4000, 3000)
_FORMS = ("yes", "count", "description", "no", "count", "description", "yes")
_WORDS = tomllib.loads(files(__package__).joinpath("traffic.toml").read_text(encoding="utf-8"))
_HEADERS = {"authorization": f"Bearer {KEY}"}
_SEARCH = {"name": "search", "arguments": "{}"}
_GRAIN = 5
_RESULTS, _RESULT_BYTES = 100, 4000


@dataclass(frozen=True)
class Asked:
    image: bytes
    form: str
    question: str
    answer: str

    def request(self, delay_s: float) -> bytes:
        body = chat_request({"model": "mock"}, self.question, [self.image]).content
        return posting(body, _HEADERS | scripting(self.answer, delay_s))


class Traffic:
    def __init__(self, rows: Sequence[Row], seed: int) -> None:
        """With no `rows`, the photos are collages of the samples."""
        self._random = random = Random(seed)
        self._rows: Iterator[Row] = (photos.collage(random) for _ in count())
        if rows:
            self._rows = cycle(random.sample(rows, len(rows)))
        self._forms = cycle(_FORMS)

    def photo(self, size: tuple[int, int] = SMALL, form: str = "") -> tuple[Asked, Asked]:
        """Two questions about one photo. With no `form`, the forms take turns."""
        row, form = next(self._rows), form or next(self._forms)
        image, other = self._framed(row, size), "count" if form == "description" else "description"
        return self._asked(image, row, form), self._asked(image, row, other)

    def receipt(self) -> Asked:
        random = self._random
        bought = [
            (f"{random.choice(_WORDS['kinds'])} {random.choice(_WORDS['goods'])}", cents)
            for cents in random.choices(range(49, 2000), k=random.randint(78, 98))
        ]
        total = sum(cents for _, cents in bought)
        image = Image.new("RGB", (576, 28 * len(bought) + 130), "#fbfaf5")
        draw, face = ImageDraw.Draw(image), ImageFont.load_default(20)
        draw.text((288, 35), "CORNER MARKET", "black", face, "mm")
        for at, (name, cents) in enumerate([*bought, ("TOTAL", total)]):
            draw.text((30, 70 + 28 * at), name.upper(), "black", face)
            draw.text((546, 70 + 28 * at), f"{cents / 100:.2f}", "black", face, "ra")
        answer = f"The total is {total / 100:.2f}."
        return Asked(encode(image), "total", "What is the total on this receipt?", answer)

    def chats(self, number: int) -> list[bytes]:
        """Each prompt comes as often as any other, in a new order."""
        prompts: list[str] = []
        while len(prompts) < number:
            prompts += self._random.sample(_WORDS["prompts"], len(_WORDS["prompts"]))
        return [posting(dump(self._chat(prompt)), _HEADERS) for prompt in prompts[:number]]

    def tool_turn(self) -> dict[str, bytes]:
        """A question with 100 tool results of JSON, and the same after those texts as a chat."""
        texts = [self._records() for _ in range(_RESULTS)]
        question = {"role": "user", "content": self._random.choice(_WORDS["prompts"])}
        turns: dict[str, list[Json]] = {"tools": [question], "chat": []}
        for at, text in enumerate(texts):
            call = {"id": f"c{at}", "type": "function", "function": _SEARCH}
            turns["tools"].append({"role": "assistant", "tool_calls": [call]})
            turns["tools"].append({"role": "tool", "tool_call_id": f"c{at}", "content": text})
            turns["chat"].append({"role": ("user", "assistant")[at % 2], "content": text})
        turns["chat"].append(question)
        bodies = {name: dump({"model": "mock", "messages": said}) for name, said in turns.items()}
        return {name: posting(body, _HEADERS) for name, body in bodies.items()}

    def _records(self) -> str:
        random, records = self._random, list[str]()
        while sum(map(len, records)) < _RESULT_BYTES:
            number, price = random.randrange(10**6), random.randrange(10**4) / 100
            name, tags = random.choice(_WORDS["goods"]), random.sample(_WORDS["kinds"], 2)
            link = f"https://shop.example/goods/{number}"
            records.append(json.dumps({"name": name, "tags": tags, "price": price, "url": link}))
        return f"[{', '.join(records)}]"

    def _chat(self, prompt: str) -> Json:
        system = self._random.choice([None, *_WORDS["systems"]])
        said = [("system", system)] if system else []
        for _ in range(self._random.choice((0, 0, 1, 3))):
            said += zip(("user", "assistant"), self._random.choice(_WORDS["turns"]), strict=True)
        messages = [{"role": role, "content": text} for role, text in [*said, ("user", prompt)]]
        return {"model": "mock", "messages": messages}

    def _framed(self, row: Row, size: tuple[int, int]) -> bytes:
        """Cropped a little and given a sensor's grain, so that no two have the same pixels."""
        pixels = decode(row.images[0]()).pixels
        pixels = ImageOps.crop(pixels, round(min(pixels.size) * self._random.uniform(0, 0.01)))
        width, height = size if pixels.width >= pixels.height else size[::-1]
        values = np.asarray(pixels.resize((width, height), Image.Resampling.BICUBIC), np.int16)
        grain = _GRAIN if size == LARGE else 1
        noise = np.random.default_rng(self._random.getrandbits(32))
        values += noise.integers(-grain, grain + 1, (height, width, 1), np.int16)
        buffer = io.BytesIO()
        Image.fromarray(values.clip(0, 255).astype(np.uint8)).save(buffer, "JPEG", quality=92)
        return buffer.getvalue()

    def _asked(self, image: bytes, row: Row, form: str) -> Asked:
        counts = {k: n for k, n in (row.counts or {}).items() if n and k not in row.uncounted}
        labels = self._random.sample(sorted(counts), len(counts))
        if form == "no" or not labels:
            [absent] = photos.likely_absent([*labels, *row.uncounted], 1, self._random)
            # With no labels there is no true answer to give, but perception runs all the same.
            answer = "It is hard to tell." if row.counts is None else "No."
            return Asked(image, "no", photos.is_there(absent), answer)
        if form == "yes":
            return Asked(image, form, photos.is_there(labels[0]), "Yes.")
        if form == "count":
            question = f"How many {plural_of(labels[0])} are in this photo?"
            return Asked(image, form, question, str(counts[labels[0]]))
        things = " and ".join(_some(label, counts[label]) for label in labels[:3])
        return Asked(image, form, "Describe this photo briefly.", f"The photo shows {things}.")


def _some(label: str, number: int) -> str:
    if number > 1:
        return f"some {plural_of(label)}"
    return f"{'an' if label[0] in 'aeiou' else 'a'} {label}"
