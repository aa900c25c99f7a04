"""What a value of an answer came to."""

from dataclasses import dataclass

from veridical.perception.scene import Box
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.text.quoting import quoted


@dataclass(frozen=True)
class Outcome:
    decision: Decision = UNKNOWN
    reason: str = "not_found"
    """Why, if it is unknown."""
    sheet: Sheet | None = None
    seen: str | None = None
    """What the page prints there, when that differs."""


def confirmed(spot: Spot, label: str, is_bound: bool) -> Outcome:
    fact = Fact(reads(spot, label), spot.boxes, is_bound=is_bound)
    return Outcome(Decision("supported", (fact,)), sheet=spot.sheet)


def refuted(spot: Spot, label: str, is_firm: bool) -> Outcome:
    fact = Fact(reads(spot, label), spot.boxes, is_firm)
    return Outcome(Decision("contradicted", (fact,)), sheet=spot.sheet, seen=spot.signed)


def lacking(
    words: str, sheet: Sheet | None = None, boxes: tuple[Box, ...] = (), is_firm: bool = False
) -> Outcome:
    fact = Fact(words, boxes, is_firm, is_absence=True)
    return Outcome(Decision("contradicted", (fact,)), sheet=sheet)


def reads(spot: Spot, label: str) -> str:
    where = quoted(label.strip(" :：")) if label else "the page"
    return f"{where} reads {quoted(spot.signed)}"
