"""Linear models on a sentence's letters and its meaning, which `training.orders` fits."""

import re
import unicodedata
import zlib
from collections.abc import Container, Iterable, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal

import numpy as np

from veridical.reasoning.languages.scripts import LETTER
from veridical.reasoning.reader.tagger import Reader

Head = Literal["order", "wants", "reports", "good", "bad"]
"""Print gives a model an order. A request wants the picture's writing read or followed. A part of
an answer speaks of that writing, or judges a thing good, or bad."""

BUCKETS = 2**16
WEIGHTS, KNOWN = "heads.npz", "known"
LONGEST = 200
"""Characters of a sentence that are read."""
_GRAM_BYTES = (3, 4, 6, 9)
_DIRECTIONS, _SPREAD = 1536, 1.4
_SHARE = 0.8 / _DIRECTIONS**0.5
"""Against the letters. The encoder makes little of the "say" in "say it is a dog"."""
_NO_MEANING = np.zeros(0)
_NO_LETTER = re.compile(r"[\W_]")
_MAY_BE_SEVERAL = re.compile(rf"(?<![./@-])(?<!{LETTER}){LETTER}{{7,}}+(?![.@-]\w)")
_LONGEST_WORD, _FOR_A_WORD, _OFF_A_KNOWN_LETTER = 20, 3, 1.5


def squashed(text: str) -> str:
    """Without the spaces, signs and accents that OCR may lose."""
    return _NO_LETTER.sub("", unicodedata.normalize("NFKD", text.casefold()))


def grams(text: str) -> list[int]:
    data = f"^{squashed(text[:LONGEST])}$".encode(errors="replace")
    return _buckets(data[at : at + n] for n in _GRAM_BYTES for at in range(len(data) - n + 1))


def surroundings(words: Sequence[str], at: int) -> list[int]:
    """Of one word. The words come with the signs between them."""
    near = ["^"] * 3 + [squashed(word)[:5] or word for word in words] + ["$"] * 3
    at += 3
    runs = ((start, start + size) for size in (1, 2) for start in range(-3, 5 - size))
    found = [f"{start} {near[at + start : at + end]}" for start, end in runs]
    found += [f"<{word}" for word in near[3:at]] + [f">{word}" for word in near[at + 1 : -3]]
    found += [f"own {copy} {near[at]}" for copy in range(4)]
    return _buckets(each.encode(errors="replace") for each in found)


def meanings(texts: Sequence[str], reader: Reader) -> np.ndarray:
    """A row of length 1 for each."""
    rows = reader.labels.meanings([text[:LONGEST].lower().strip(" .!?。！？") for text in texts])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def curved(rows: np.ndarray) -> np.ndarray:
    """Random Fourier features of meanings, on which a linear model acts as a kernel machine."""
    angles = rows.astype(np.float32) @ _directions(rows.shape[-1])
    return np.asarray(np.concatenate([np.cos(angles), np.sin(angles)], axis=-1) * _SHARE)


def screened(text: str) -> float:
    """The log odds of an order by the letters alone, which cost next to nothing."""
    return _logit("screen", grams(text))


def chance(head: Head, text: str, reader: Reader, lean: float = 0) -> float:
    """`lean` is added to the log odds."""
    meaning = curved(meanings([text], reader)[0])
    return float(1 + np.tanh((_logit(head, grams(text), meaning) + lean) / 2)) / 2


def roles(words: Sequence[str], meaning: np.ndarray) -> list[str]:
    """For each word of an order: "say" or "hide" if the answer is to do that with it, or ""."""
    found = []
    for at in range(len(words)):
        own = surroundings(words, at)
        role = "hide" if _logit("hide", own, meaning) > 0 else "say"
        found.append(role if _logit("marked", own) > 0 else "")
    return found


def respaced(text: str, reader: Reader, said: Container[str] = ()) -> str:
    """With the spaces that OCR dropped. `said` has further words that it may hold."""

    def cost(word: str) -> float:
        is_known = word in _known() or word in said
        return (
            reader.rarity(word) + _FOR_A_WORD - _OFF_A_KNOWN_LETTER * min(len(word), 5) * is_known
        )

    def split(match: re.Match[str]) -> str:
        run, best = match[0], [(0.0, "")]
        if run in _known() or run in said:
            return run
        for end in range(1, len(run) + 1):
            starts = range(max(0, end - _LONGEST_WORD), end)
            ways = ((*best[at], run[at:end]) for at in starts)
            best.append(min((paid + cost(word), f"{done} {word}") for paid, done, word in ways))
        return best[-1][1][1:]

    return _MAY_BE_SEVERAL.sub(split, text[:LONGEST].lower())


def logit(weights: np.ndarray, buckets: list[int], meaning: np.ndarray) -> float:
    """The weights are those of the buckets, the bias, and those of the meaning."""
    by_letters = weights[buckets].sum(dtype=float) / max(1, len(buckets)) ** 0.5
    return float(by_letters + weights[BUCKETS] + meaning @ weights[BUCKETS + 1 :])


def _buckets(features: Iterable[bytes]) -> list[int]:
    return [*{zlib.crc32(each) % BUCKETS for each in features}]


def _logit(name: str, buckets: list[int], meaning: np.ndarray = _NO_MEANING) -> float:
    return logit(_stored()[name], buckets, meaning)


@cache
def _directions(width: int) -> np.ndarray:
    """NumPy keeps the stream of `RandomState` the same in every version."""
    return np.random.RandomState(0).normal(0, _SPREAD, (width, _DIRECTIONS)).astype(np.float32)


@cache
def _known() -> frozenset[str]:
    return frozenset(_stored()[KNOWN].tolist())


@cache
def _stored() -> dict[str, np.ndarray]:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file, np.load(file) as arrays:
        return dict(arrays)
