"""Weighs two readings of one line by the recogniser's own chances."""

import math
import sys

import numpy as np

from veridical.perception.scene import Closeup, Lattice
from veridical.reasoning.layout.runs import folded

_FLOOR = -14.0
"""The log chance of a character that the lattice doesn't list."""


def margins(closeup: Closeup, read: str, said: str) -> list[float]:
    """For each view, the log odds that the whole line is `read` and not `said`.

    Case, accents, spaces and punctuation count for nothing: OCR is weak on all of them.
    """
    return [_score(each, folded(read)) - _score(each, folded(said)) for each in closeup.lattices]


def _score(lattice: Lattice, text: str) -> float:
    """The log chance of all the paths through the lattice that spell the text (CTC)."""
    columns = {char: at for at, char in enumerate(dict.fromkeys(["", *text]))}
    chances = np.full((len(lattice), len(columns)), np.exp(_FLOOR))
    for step, seen in enumerate(lattice):
        for char, log_chance in seen:
            if (column := columns.get(folded(char)[:1])) is not None:
                chances[step, column] += math.exp(log_chance)
    states = np.zeros(2 * len(text) + 1, int)
    states[1::2] = [columns[char] for char in text]
    may_skip = states[2:] != states[:-2]
    paths, scale = np.zeros(len(states)), 0.0
    paths[0] = 1
    for row in chances[:, states]:
        before = paths.copy()
        paths[1:] += before[:-1]
        paths[2:] += before[:-2] * may_skip
        paths *= row
        scale += math.log(total := paths.sum())
        paths /= total
    return scale + math.log(max(paths[-2:].sum(), sys.float_info.min))
