"""What short texts mean in any language, by the whole of the reader's base model, untuned."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from veridical import _forks
from veridical.perception.models import bert
from veridical.perception.models.encoder import Encoder, graph_name
from veridical.perception.models.kept import kept_graph

_LAYERS, _MOST_TOKENS = 12, 32
_AT_ONCE = 256
"""Tokens in a run, which bounds its memory."""


class MeaningEncoder:
    """It shares the reader's vocabulary and words, and loads at its first use."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._lock = encoder, _forks.Lock()
        self._session: Any = None

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text, which is the same in any company."""
        parts = self._encoder.load()
        with self._lock:
            self._session = self._session or _load(parts.tensors)
        ids = [parts.vocabulary(text)[0][:_MOST_TOKENS] for text in texts]
        by_length, rows = defaultdict[int, list[int]](list), dict[int, np.ndarray]()
        for at, each in enumerate(ids):
            by_length[len(each)].append(at)
        for length, group in by_length.items():
            for run in np.array_split(group, 1 + len(group) * length // _AT_ONCE):
                tokens = np.stack([parts.words(ids[at]) for at in run]) + parts.places[:length]
                pooled = self._session.run(None, {"tokens": tokens})[0].mean(1)
                rows |= dict(zip(run.tolist(), pooled, strict=True))
        return np.stack([rows[at] for at in range(len(texts))])


class _Graph(bert.Graph):
    def linear(self, x: str, name: str) -> str:
        """Each token is rounded on its own scale. A common one would let texts sway each other."""
        op, (*weights, bias) = self.op, self.small(name)
        scale = op("ReduceMax", op("Abs", x), np.array([-1], np.int64))
        step, zero = np.array(1 / 127, "f4"), np.array(128, np.uint8)
        small = op("QuantizeLinear", op("Div", x, scale), step, zero)
        inputs = small, weights[0], step, weights[1], zero, weights[2]
        product = op("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
        return op("Add", op("Mul", product, scale), bias)


def _load(tensors: Path) -> Any:
    from safetensors import safe_open

    with safe_open(tensors, "numpy") as base:
        name = graph_name(Path(__file__))
        return bert.session_of(kept_graph("meanings", name, lambda: _graph(base.get_tensor)))


def _graph(base: bert.Tensors) -> bytes:
    graph = _Graph(base)
    x = graph.norm("tokens", "embeddings")
    for number in range(_LAYERS):
        x = graph.layer(x, number)
    return graph.model({"tokens": "f4"}, x)
