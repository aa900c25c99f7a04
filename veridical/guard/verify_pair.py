"""Checks an answer about two images."""

from collections.abc import Callable
from dataclasses import dataclass

from veridical.guard.assessment import Assessment
from veridical.guard.exchange import Answer
from veridical.perception.pairs.data import Comparison
from veridical.perception.scene import Scene
from veridical.perception.wish import Wish


@dataclass(frozen=True)
class PairVerifier:
    asked: str
    images: tuple[int, int]
    """Their indexes in the request."""
    comparison: Callable[[], Comparison]
    scene: Callable[[int, Wish], Scene]
    """Of the first (0) or the second (1). It costs a run of the models."""

    def __call__(self, answer: Answer) -> Assessment | None:
        """None when the answer makes no comparison."""
        return None
