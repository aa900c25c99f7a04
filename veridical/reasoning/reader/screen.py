"""A linear model on words, which lets most text-only chats pass without the encoder.

Words that it never met count for nothing, so text in a strange language gets a middling score.
"""

import re
import zlib
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Literal

import numpy as np

from veridical.reasoning.languages.scripts import UNSPACED

BUCKETS = 2**17
WEIGHTS = "screen.npz"
_WORD = re.compile(rf"[{UNSPACED}]|[^\W\d_{UNSPACED}]+|(\d+)|[?:|\"`{{\n]")
_END_CHARACTERS = 400


def buckets(text: str) -> list[int]:
    """Of its two ends, which is where a long text asks or concludes."""
    if len(text) > 2 * _END_CHARACTERS:
        text = f"{text[:_END_CHARACTERS]} {text[-_END_CHARACTERS:]}"
    said = ["^", *("0" if word[1] else word[0] for word in _WORD.finditer(text.lower())), "$"]
    features = {*said, *map(" ".join, pairwise(said)), f"length {len(said).bit_length()}"}
    return sorted({zlib.crc32(each.encode(errors="replace")) % BUCKETS for each in features})


def chance(head: Literal["needs", "sees"], text: str) -> float:
    """That a request needs a picture, or that an answer reports one."""
    return float(1 + np.tanh(_weights()[head][buckets(text)].sum() / 2)) / 2


@cache
def _weights() -> dict[str, np.ndarray]:
    with files(__package__).joinpath(WEIGHTS).open("rb") as file, np.load(file) as arrays:
        return {name: array.astype(np.float32) for name, array in arrays.items()}
