"""Tells which of a page's labels stands for the field that a key asks for."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from cachetools import LRUCache
from rapidfuzz import fuzz
from rapidfuzz.process import cdist

from veridical import _forks

Embed = Callable[[Sequence[str]], np.ndarray]

_REMEMBERED = 4096
_LONGEST = 160
_NO_LETTER = re.compile(r"[^\w%#]")

MEANING, ASKING, OFFERING = slice(0, 192), slice(192, 208), slice(208, 224)
COPIED, NAMING, IS_NEW = 224, 225, 226
"""A text's row. Asking and offering let a key fit more than it means."""
BY_MEANING, BY_SPELLING, BIAS = 20, 5, -12
_BY_A_COLON, _BY_THE_SAME_WORDS, _MAY_BE_A_LABEL = 2.5, 4, -3
"""Logits."""
_TRANSLATED, _MOST_WORDS = 0.62, 3
"""The base model takes siblings for translations too, so it can say that a label fits, no more."""


class Labels:
    """Each result is a chance. Keys come split into words, and labels as they are printed."""

    def __init__(self, rows: Embed, meanings: Embed) -> None:
        self._rows, self.meanings = _Remembered(rows), _Remembered(meanings)

    def likeness(self, keys: Sequence[str], labels: Sequence[str]) -> np.ndarray:
        """For each key and label: that a value beside the label is what the key asks for."""
        if not keys or not labels:
            return np.zeros((len(keys), len(labels)))
        asked, printed = [*map(plain, keys)], [*map(plain, labels)]
        spelt = spelling(asked, printed)
        scores = logits(self._rows(asked), self._rows(printed), spelt)
        scores = np.where(spelt == 1, np.maximum(scores, _BY_THE_SAME_WORDS), scores)
        return np.asarray(np.maximum(_chance(scores), self._translated(asked, printed)))

    def copied(self, keys: Sequence[str]) -> np.ndarray:
        """That a key's value is copied from the document, and not made up or worked out."""
        return _chance(self._rows([*map(plain, keys)])[:, COPIED])

    def naming(self, texts: Sequence[str]) -> np.ndarray:
        """That a printed text is a field's label or a heading, and not content."""
        colons = np.array([text.rstrip(" ._").endswith((":", "：")) for text in texts])
        return _chance(self._rows([*map(plain, texts)])[:, NAMING] + _BY_A_COLON * colons)

    def _new(self, texts: Sequence[str], least_naming: float = -np.inf) -> list[int]:
        """The places of the short ones that have a word which the network wasn't taught."""
        rows = self._rows(texts)
        found = np.flatnonzero((rows[:, IS_NEW] > 0) & (rows[:, NAMING] > least_naming)).tolist()
        return [at for at in found if texts[at].count(" ") < _MOST_WORDS]

    def _translated(self, keys: Sequence[str], labels: Sequence[str]) -> np.ndarray:
        """It takes ten times as long, so only new words get it."""
        found = np.zeros((len(keys), len(labels)))
        if (rows := self._new(keys)) and (columns := self._new(labels, _MAY_BE_A_LABEL)):
            asked = _unit(self.meanings([keys[at] for at in rows]))
            cosines = asked @ _unit(self.meanings([labels[at] for at in columns])).T
            found[np.ix_(rows, columns)] = _TRANSLATED * _chance(30 * (cosines - 0.77))
        return found


class _Remembered:
    def __init__(self, embed: Embed) -> None:
        self._embed, self._lock = embed, _forks.Lock()
        self._known = LRUCache[str, np.ndarray](_REMEMBERED)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        with self._lock:
            rows = {text: self._known[text] for text in texts if text in self._known}
        if new := [text for text in dict.fromkeys(texts) if text not in rows]:
            found = dict(zip(new, map(np.copy, self._embed(new)), strict=True))
            rows |= found
            with self._lock:
                self._known.update(found)
        return np.array([rows[text] for text in texts] or np.zeros((0, IS_NEW + 1)), np.float64)


def plain(text: str) -> str:
    words = unicodedata.normalize("NFKC", text[:_LONGEST]).lower().replace("_", " ").split()
    return " ".join(words).strip(" :.*=-")


def spelling(keys: Sequence[str], labels: Sequence[str]) -> np.ndarray:
    """From 0 to 1, for the same letters. The network can't see a misread word's spelling."""
    ratios = cdist(keys, labels, scorer=fuzz.ratio, processor=_letters)
    return np.asarray(np.maximum((ratios - 70) / 30, 0) ** 2)


def logits(keys: Any, labels: Any, spelt: Any) -> Any:
    """From rows, as arrays or as training's tensors."""
    asked, printed = (_unit(rows[:, MEANING]) for rows in (keys, labels))
    meant = BY_MEANING * asked @ printed.T
    return meant + keys[:, ASKING] @ labels[:, OFFERING].T / 16 + BY_SPELLING * spelt + BIAS


def _unit(rows: Any) -> Any:
    return rows / (rows**2).sum(1)[:, None] ** 0.5


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", unicodedata.normalize("NFKD", text)) or text


def _chance(logits: np.ndarray) -> np.ndarray:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def _unbound(texts: Sequence[str]) -> np.ndarray:
    raise RuntimeError("This text belongs to no request, so it has no reader.")


NO_LABELS = Labels(_unbound, _unbound)
