"""What goes into the solver and what comes out. Plain data."""

from dataclasses import dataclass
from typing import Literal

from veridical.perception.scene import Box

Status = Literal["supported", "contradicted", "unknown"]


@dataclass(frozen=True)
class Fact:
    """A premise with its own words, such as: the bar for "March" reaches about 40."""

    words: str
    boxes: tuple[Box, ...] = ()
    is_firm: bool = False
    """It is so seldom wrong that a model may be told it, and an answer withheld for it."""
    is_absence: bool = False
    """It says that something isn't there at all."""
    is_bound: bool = False
    """It was surely read, at a place that fits its label. That proves, though it isn't firm."""


@dataclass(frozen=True)
class Decision:
    status: Status = "unknown"
    core: tuple[Fact, ...] = ()
    """Facts that settle the status, none of which could be left out."""

    def negated(self) -> "Decision":
        opposite: dict[Status, Status] = {"supported": "contradicted", "contradicted": "supported"}
        return Decision(opposite.get(self.status, "unknown"), self.core)

    @property
    def is_proof(self) -> bool:
        return self.status == "supported" and all(f.is_firm or f.is_bound for f in self.core)

    @property
    def boxes(self) -> list[Box]:
        return list(dict.fromkeys(box for fact in self.core for box in fact.boxes))


UNKNOWN = Decision()
