"""Scores pictures against fixed phrases, with the image half of SigLIP."""

import hashlib
import json
import tomllib
from contextlib import nullcontext
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from veridical.perception.models.bundle import part
from veridical.perception.models.export import Job, exported
from veridical.perception.models.network import Network
from veridical.perception.models.runtime import Device
from veridical.perception.sources.layout.countries import COUNTRIES
from veridical.perception.sources.objects.calibration import DEFAULT_DETECTOR, Calibration

MODEL = "google/siglip-base-patch16-224"
SIDE_PX = 224
PHRASES_FILE = "phrases.npz"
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


def export() -> Path:
    digest = hashlib.sha256(json.dumps(phrases()).encode()).hexdigest()
    return exported(MODEL, Job("matcher", "image-text model", _FILES, digest))


class Matcher:
    def __init__(self, device: Device, bundle: Path | None = None) -> None:
        with part(bundle, "matcher") if bundle else nullcontext(export()) as folder:
            self._network = Network(folder, device)
            # Each vector is stored with what it stands for, so an older bundle still reads right.
            with np.load(folder / PHRASES_FILE) as stored:
                self._topics, self._names = stored["topics"], stored["names"]
                self._vectors = stored["vectors"]

    def embed(self, image: Image.Image) -> np.ndarray:
        square = image.resize((SIDE_PX, SIDE_PX), Image.Resampling.BICUBIC)
        return self._network(np.asarray(square, np.float32).transpose(2, 0, 1) / 127.5 - 1)[0]

    def logits(self, vector: np.ndarray, topic: str) -> dict[str, float]:
        """For each of the topic's names, that of its best phrase."""
        own = self._topics == topic
        logits = (self._vectors[own] * vector).sum(axis=1)  # A BLAS call would wake its threads.
        found: dict[str, float] = {}
        for name, logit in zip(self._names[own].tolist(), logits.tolist(), strict=True):
            found[name] = max(logit, found.get(name, -np.inf))
        return found

    def shares(self, vector: np.ndarray, topic: str) -> tuple[tuple[str, float], ...]:
        """The topic's names with their probabilities, the likeliest first."""
        logits = self.logits(vector, topic)
        odds = {name: float(np.exp(logit - max(logits.values()))) for name, logit in logits.items()}
        total = sum(odds.values())
        return tuple(sorted(((n, o / total) for n, o in odds.items()), key=lambda pair: -pair[1]))
