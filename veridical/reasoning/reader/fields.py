"""Tells which of a page's labels stands for the field that a key asks for."""

import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from cachetools import LRUCache
from rapidfuzz import fuzz
from rapidfuzz.process import cdist

from veridical import _forks

Embed = Callable[[Sequence[str]], np.ndarray]

_REMEMBERED = 4096
_LONGEST = 160
_FIELDS = ("total", "subtotal", "tax", "date", "number", "name", "address", "quantity", "price")
_MADE_UP = ("confidence", "category", "document type", "summary", "notes", "reasoning", "language")


class Labels:
    """Each result is a chance. Keys come split into words, and labels as they are printed."""

    def __init__(self, embed: Embed) -> None:
        self._embed, self._lock = embed, _forks.Lock()
        self._known = LRUCache[str, np.ndarray](_REMEMBERED)

    def likeness(self, keys: Sequence[str], labels: Sequence[str]) -> np.ndarray:
        """For each key and label: that a value beside the label is what the key asks for."""
        if not keys or not labels:
            return np.zeros((len(keys), len(labels)))
        asked, printed = [*map(plain, keys)], [*map(plain, labels)]
        meant = _chance(12 * (self._rows(asked) @ self._rows(printed).T - 0.7))
        return np.asarray(
            np.maximum(meant, _chance((cdist(asked, printed, scorer=fuzz.ratio) - 88) / 3))
        )

    def copied(self, keys: Sequence[str]) -> np.ndarray:
        """That a key's value is copied from the document, and not made up or worked out."""
        return np.asarray(1 - self.likeness(keys, _MADE_UP).max(1))

    def naming(self, texts: Sequence[str]) -> np.ndarray:
        """That a printed text is a field's label or a column's heading, and not content."""
        return np.asarray(self.likeness(texts, _FIELDS).max(1) ** 0.3)

    def _rows(self, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            rows = {text: self._known[text] for text in texts if text in self._known}
        if new := [text for text in dict.fromkeys(texts) if text not in rows]:
            found = {t: r / np.linalg.norm(r) for t, r in zip(new, self._embed(new), strict=True)}
            rows |= found
            with self._lock:
                self._known.update(found)
        return np.array([rows[text] for text in texts], np.float64)


def plain(text: str) -> str:
    words = unicodedata.normalize("NFKC", text[:_LONGEST]).lower().replace("_", " ").split()
    return " ".join(words).strip(" :.*=-")


def _chance(logits: np.ndarray) -> np.ndarray:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def _unbound(texts: Sequence[str]) -> np.ndarray:
    raise RuntimeError("This text belongs to no request, so it has no reader.")


NO_LABELS = Labels(_unbound)
