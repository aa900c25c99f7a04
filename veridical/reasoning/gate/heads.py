"""Small learned classifiers of text. `training/gate` makes their weights.

A head adds two linear opinions: one on the text's words, and one on its sentence vector.
"""

import re
import zlib
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from itertools import pairwise

import numpy as np

Encode = Callable[[str], np.ndarray]

BUCKETS = 2**15
_HEAD_WORDS, _TAIL_WORDS = 50, 40


def excerpt(text: str) -> str:
    """The two ends of a long text, which is where it asks or concludes."""
    if len(text) > 2000:
        text = f"{text[:1000]} {text[-1000:]}"
    said = text.replace("’", "'").replace("\n", " | ").split()
    return " ".join(said[:_HEAD_WORDS] + said[_HEAD_WORDS:][-_TAIL_WORDS:])


def buckets(text: str) -> list[int]:
    said = ["^", *re.findall(r"[a-z']+|\d|[?:|\"`]", re.sub(r"\d+", "0", text.lower())), "$"]
    features = {*said, *map(" ".join, pairwise(said)), f"length {len(said).bit_length()}"}
    # The encoder ignores case, and a name tells "the painting" from "the painting Guernica".
    features |= {"a name"} if re.search(r"[a-z,] [A-Z][a-z]", text) else set()
    return sorted({zlib.crc32(feature.encode()) % BUCKETS for feature in features})


class Head:
    def __init__(self, name: str) -> None:
        with files(__package__).joinpath(f"{name}.npz").open("rb") as file, np.load(file) as arrays:
            self._weights = {key: array.astype(np.float32) for key, array in arrays.items()}

    def by_words(self, text: str) -> np.ndarray:
        """Each class's probability by the linear opinion alone, which takes microseconds."""
        return _softmax(self._linear(excerpt(text)))

    def __call__(self, text: str, encode: Encode) -> np.ndarray:
        text, w = excerpt(text), self._weights
        meaning = encode(text) @ w["out"] + w["out_bias"]
        return _softmax(meaning + w["words_share"] * self._linear(text))

    def _linear(self, text: str) -> np.ndarray:
        return np.asarray(self._weights["words"][buckets(text)].sum(axis=0))


head = cache(Head)


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max())
    return np.asarray(odds / odds.sum())
