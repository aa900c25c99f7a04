"""The heads that `make relevance` trains to tell a note's bearing on a question, in NumPy."""

from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from veridical.perception.models.encoder import Encoder, Weights
from veridical.perception.models.tokens import TokenEncoder, Tokens, centred, likenesses

WEIGHTS = Path(__file__).with_name("notes.npz")
_REMEMBERED = 16
"""Texts. A question meets each of its picture's notes in turn."""


def features(tokens: Tokens) -> np.ndarray:
    """Of each token: the word by itself, and in its sentence."""
    return np.hstack([20 * tokens.states[0], 8 * tokens.states[1:].sum(0)])


class NoteMatcher:
    """It loads at its first use."""

    def __init__(self, encoder: Encoder) -> None:
        self._tokens = lru_cache(_REMEMBERED)(TokenEncoder(encoder))

    @cached_property
    def _weights(self) -> Weights:
        """A matrix is shipped as small whole numbers, with a step for each row."""
        with np.load(WEIGHTS) as own:
            return {n: own[n] * own.get(f"{n}.step", 1) for n in own if not n.endswith("step")}

    def __call__(self, question: str, note: str) -> np.ndarray:
        """The logits of "answers", "needed" and "beside"."""
        weights = self._weights
        asked, noted = (centred(self._tokens(text), weights["centre"]) for text in (question, note))
        alike = likenesses(asked, noted)

        def linear(x: np.ndarray, name: str) -> np.ndarray:
            """All heads at once, along the first axis."""
            return np.asarray(
                x @ weights[f"{name}.weight"].swapaxes(1, 2) + weights[f"{name}.bias"][:, None]
            )

        def read(tokens: Tokens, side: str) -> np.ndarray:
            x = linear(features(tokens), "read") + linear(tokens.shapes, f"{side}.shape")
            return np.asarray(np.maximum(x, 0))

        def compared(
            own: np.ndarray, other: np.ndarray, alike: np.ndarray, side: str
        ) -> np.ndarray:
            pulls = linear(alike.reshape(-1, alike.shape[2]), f"{side}.pull")
            pulls = (
                pulls.reshape(-1, *alike.shape[:2])
                + own @ other.swapaxes(1, 2) / own.shape[2] ** 0.5
            )
            met = _shares(pulls, 2) @ other
            x = linear(np.dstack([own, met, own * met]), f"{side}.compare")
            x = np.maximum(x + linear(alike.max(1), f"{side}.found"), 0)
            wide = np.pad(x, ((0, 0), (1, 1), (0, 0)))
            x += np.maximum(linear(np.dstack([wide[:, :-2], x, wide[:, 2:]]), f"{side}.near"), 0)
            gated = _shares(linear(x, f"{side}.gate"), 1) * x
            return np.hstack([gated.sum(1), x.max(1)])[:, None]

        sides = read(asked, "question"), read(noted, "note")
        one = compared(*sides, alike, "question")
        other = compared(*sides[::-1], alike.transpose(1, 0, 2), "note")
        hidden = np.maximum(linear(np.dstack([one, other, abs(one - other)]), "hidden"), 0)
        return np.asarray(linear(hidden, "out").mean(0)[0] * weights["scale"] + weights["shift"])


def _shares(logits: np.ndarray, axis: int) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis, keepdims=True))
    return np.asarray(odds / odds.sum(axis, keepdims=True))
