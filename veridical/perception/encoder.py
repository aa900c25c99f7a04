"""Turns a sentence into a vector, with MiniLM and our low-rank adapter on it.

As published, MiniLM sees a sentence's topic and hardly its form: "Is this a raptor?" lies next
to "Is a kestrel a raptor?". The adapter, from `training/gate`, changes that. The model is small
enough to run in NumPy, which takes the adapted weights with no export.
"""

import threading
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from veridical._models import fetch
from veridical.perception.bundle import part

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS, HEADS = 4, 12  # Of its six layers, the last two mostly sum up the topic.
FILES = ("tokenizer.json", "model.safetensors")
ADAPTER_FILE = "adapter.npz"
_MAX_TOKENS = 128

Weights = dict[str, np.ndarray]


def load_base(model: str = MODEL) -> tuple[Any, Weights]:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    vocabulary, weights = (fetch(model, name) for name in FILES)
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer, load_file(weights)


class Encoder:
    """It loads at its first use, which most text-only traffic never comes to."""

    def __init__(self, bundle: Path | None = None) -> None:
        self._bundle = bundle
        self._lock = threading.Lock()
        self._parts: tuple[Any, Weights] | None = None

    def load(self) -> tuple[Any, Weights]:
        with self._lock:
            if self._parts is None:
                tokenizer, weights = load_base(
                    str(part(self._bundle, "encoder")) if self._bundle else MODEL
                )
                path = files(__package__).joinpath(ADAPTER_FILE)
                with path.open("rb") as file, np.load(file) as adapter:
                    for name in (key[:-3] for key in adapter if key.endswith(".up")):
                        up, down = (adapter[f"{name}.{s}"].astype("f4") for s in ("up", "down"))
                        weights[f"{name}.weight"] = weights[f"{name}.weight"] + up @ down
                self._parts = tokenizer, weights
            return self._parts

    def __call__(self, text: str) -> np.ndarray:
        tokenizer, weights = self.load()
        ids = tokenizer.encode(text.encode(errors="replace").decode()).ids
        # On a busy machine, BLAS threads that wait for each other make this ten times slower.
        with self._lock, _blas().limit(limits=1):
            return _forward(weights, ids)


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _forward(weights: Weights, ids: list[int]) -> np.ndarray:
    def linear(x: np.ndarray, name: str) -> Any:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x: np.ndarray, name: str) -> Any:
        x = (x - x.mean(axis=1, keepdims=True)) / (x.std(axis=1, keepdims=True) + 1e-9)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    size = len(ids)
    x = weights["embeddings.word_embeddings.weight"][ids]
    x = x + weights["embeddings.position_embeddings.weight"][:size]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        query, key, value = (
            linear(x, f"{layer}.attention.self.{part}").reshape(size, HEADS, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        odds = np.exp(scores - scores.max(axis=2, keepdims=True))
        mixed = (odds / odds.sum(axis=2, keepdims=True) @ value).swapaxes(0, 1).reshape(size, -1)
        x = norm(x + linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = linear(x, f"{layer}.intermediate.dense")
        wide *= 0.5 + 0.5 * np.tanh(wide * (0.7978846 + 0.0356774 * wide * wide))  # GELU
        x = norm(x + linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    return np.asarray(x.mean(axis=0))
