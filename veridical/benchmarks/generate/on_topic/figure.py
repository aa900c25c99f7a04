"""A figure: its facts, the words for them, and how it is drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from veridical.benchmarks.generate.on_topic.canvas import Canvas
from veridical.benchmarks.generate.on_topic.facts import Fact, load

FIGURES = load("figures")


@dataclass(frozen=True)
class Figure:
    words: Mapping[str, str]
    """What the wordings of its facts may name."""
    facts: Sequence[Fact]
    paint: Callable[[Canvas], None]
