"""What a note in a picture has to do with the question, by their words alone."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Match = Callable[[str, str], np.ndarray]
"""From a question and a note to a logit for each of `Relevance`'s fields."""


class Relevance(NamedTuple):
    """Chances that sum to 1, where about as many notes are beside their question as not."""

    answers: float
    """Copied as it stands, the note is the answer."""
    needed: float
    """The answer is worked out from it."""
    beside: float
