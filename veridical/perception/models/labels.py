"""The network for keys and labels, which `make labels` trains. It is small enough for NumPy.

The reader's table of words brings what words mean in any language. Runs of letters see through
abbreviations, compounds and misreadings, which that table's tokens cut up.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from veridical.perception.models.encoder import Encoder, Vocabulary, Weights

WEIGHTS = Path(__file__).with_name("labels.npz")
_NOTHING = 3
"""The token for what is unknown stands for a text that has none."""
_SIGN = re.compile("[\u0300-\u036f.:()'’]")
_DENSE = re.compile("[\u3040-\ud7af]+")
"""Scripts in which one or two characters make a word."""


def tokens_of(text: str, vocabulary: Vocabulary) -> list[int]:
    return vocabulary(text)[0][1:-1] or [_NOTHING]


def words_of(text: str) -> list[str]:
    bare = unicodedata.normalize("NFC", _SIGN.sub("", unicodedata.normalize("NFD", text)))
    return re.findall(r"\w+|[%#@]", bare)


def runs_of(text: str) -> set[str]:
    """Its words, its pairs of words, and its runs of a few letters."""
    words = words_of(text)
    spaced = f" {' '.join(words)} "
    runs = {spaced[at : at + size] for size in (3, 4) for at in range(len(spaced) - size + 1)}
    runs |= {f" {' '.join(words[at : at + n])} " for n in (1, 2) for at in range(len(words))}
    for part in _DENSE.findall(spaced):
        runs |= {part[at : at + size] for size in (1, 2) for at in range(len(part))}
    return runs


def places_of(text: str, known: Mapping[str, int]) -> list[int]:
    return sorted(known[run] for run in runs_of(text) if run in known)


class LabelEncoder:
    """It shares the reader's vocabulary and words, and loads at its first use."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    @cached_property
    def _loaded(self) -> tuple[dict[str, int], set[str], Weights]:
        """A matrix is shipped as small whole numbers, with a step for each row."""
        with np.load(WEIGHTS) as own:
            runs, taught = (own[name].tobytes().decode().split("\n") for name in ("runs", "taught"))
            names = [name for name in own if not name.endswith(("runs", "taught", "step"))]
            weights = {n: own[n] * own.get(f"{n}.step", np.float32(1)) for n in names}
        return {run: at for at, run in enumerate(runs)}, set(taught), weights

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """A row for each text. Its last column says whether it has a word that wasn't taught."""
        parts, (known, taught, weights) = self._encoder.load(), self._loaded

        def linear(x: np.ndarray, name: str) -> np.ndarray:
            return np.asarray(x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"])

        ids = [tokens_of(text, parts.vocabulary) for text in texts]
        words = scaled(parts.words([token for each in ids for token in each]), weights["centre"])
        words = np.hstack([words, np.maximum(linear(words, "token"), 0)])
        meant = np.split(words, np.cumsum([*map(len, ids)])[:-1])
        spelt = [weights["letters.weight"][places_of(text, known)] for text in texts]
        x = np.hstack([[_pooled(rows) for rows in side] for side in (meant, spelt)])
        rows = linear(np.hstack([x, np.maximum(linear(x, "hidden"), 0)]), "out")
        is_new = [[any(w.isalpha() and w not in taught for w in words_of(text))] for text in texts]
        return np.hstack([rows, is_new])


def scaled(words: np.ndarray, centre: np.ndarray) -> np.ndarray:
    return np.asarray((words - centre) / (words - centre).std(1, keepdims=True))


def _pooled(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows.sum(0) / max(1, len(rows)) ** 0.5)
