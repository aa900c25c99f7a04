"""Scores pictures against fixed phrases, with the image half of SigLIP."""

import hashlib
import json
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image

from veridical.perception.calibration import DEFAULT_DETECTOR, Calibration
from veridical.perception.countries import COUNTRIES
from veridical.perception.export import MODEL_FILE, Job, exported
from veridical.perception.runtime import Device, open_session

MODEL = "google/siglip-base-patch16-224"
SIDE_PX = 224
PHRASES_FILE = "phrases.npy"
_FILES = ("config.json", "model.safetensors", "tokenizer.json")


@cache
def topics() -> dict[str, dict[str, list[str]]]:
    """By topic and by name, the phrases that stand for that name."""
    written = tomllib.loads(files(__package__).joinpath("phrases.toml").read_text(encoding="utf-8"))
    flags = {country: [f"the flag of {country.lower()}"] for country in COUNTRIES}
    things = {label: [f"a photo of a {label}"] for label in Calibration.of(DEFAULT_DETECTOR).labels}
    return written | {"flags": written["flags"] | flags, "things": things | written["things"]}


def phrases() -> list[tuple[str, str, str]]:
    return [(t, n, p) for t, names in topics().items() for n, texts in names.items() for p in texts]


class Matcher:
    def __init__(self, device: Device) -> None:
        digest = hashlib.sha256(json.dumps(phrases()).encode()).hexdigest()
        folder = exported(MODEL, Job("matcher", "image-text model", _FILES, digest))
        self._session = open_session(folder / MODEL_FILE, device)
        self._vectors = np.load(folder / PHRASES_FILE)

    def embed(self, images: Sequence[Image.Image]) -> np.ndarray:
        square = [image.resize((SIDE_PX, SIDE_PX), Image.Resampling.BICUBIC) for image in images]
        pixels = np.array(square).transpose(0, 3, 1, 2).astype(np.float32) / 127.5 - 1
        return np.asarray(self._session.run(None, {"pixels": pixels})[0])

    def logits(self, vector: np.ndarray, topic: str) -> dict[str, float]:
        """For each of the topic's names, that of its best phrase."""
        found: dict[str, float] = {}
        for (other, name, _), logit in zip(phrases(), self._vectors @ vector, strict=True):
            if other == topic:
                found[name] = max(float(logit), found.get(name, -np.inf))
        return found

    def shares(self, vector: np.ndarray, topic: str) -> tuple[tuple[str, float], ...]:
        """The topic's names with their probabilities, the likeliest first."""
        logits = self.logits(vector, topic)
        odds = {name: float(np.exp(logit - max(logits.values()))) for name, logit in logits.items()}
        total = sum(odds.values())
        return tuple(sorted(((n, o / total) for n, o in odds.items()), key=lambda pair: -pair[1]))
