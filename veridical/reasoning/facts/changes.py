"""Puts what a comparison found into words."""

from collections.abc import Sequence

from veridical.perception.sources.pairs.data import Change, Comparison, View
from veridical.reasoning.solver.decision import Fact
from veridical.reasoning.text.pairs.forms import (
    OPPOSITE,
    WAYS,
    Differs,
    Excels,
    Happened,
    Outnumbers,
    Said,
)

ORDINALS = ("first", "second")
SURE_WAY = 0.4
"""The share of a step that must go one way, for the step to be called by it."""
LEAST_PAN, LEAST_ZOOM = 0.02, 0.04
NO_OTHER_CHANGE = "nothing else changed"
_MAX_TOLD = 3
_LESS = {"sharper": "blurrier", "noisier": "less noisy", "brighter": "darker"}


def along(step: tuple[float, float], way: str) -> float:
    return step[0] * WAYS[way][0] + step[1] * WAYS[way][1]


def length(step: tuple[float, float]) -> float:
    return float((step[0] ** 2 + step[1] ** 2) ** 0.5)


def _ways(step: tuple[float, float]) -> list[str]:
    return [way for way in WAYS if along(step, way) > SURE_WAY * length(step)]


def change_words(change: Change) -> str:
    before, after = (paint.name for paint in change.paints) if change.paints else ("", "")
    match change.event:
        case "added":
            return f"something {after} was added".replace("  ", " ")
        case "removed":
            return f"something {before} was removed".replace("  ", " ")
        case "moved":
            return f"something moved {' and '.join(_ways(change.step))}"
        case "recoloured" if after and before != after:
            return f"something changed colour{f' from {before}' * bool(before)} to {after}"
        case "recoloured":
            return "something changed colour"
        case None:
            return "a part of the picture changed"


def view_words(view: View) -> str:
    moves = []
    if length(view.step) > LEAST_PAN:
        moves.append("moved " + " and ".join(OPPOSITE[way] for way in _ways(view.step)))
    if abs(view.zoom - 1) > LEAST_ZOOM:
        moves.append("zoomed in" if view.zoom > 1 else "zoomed out")
    if abs(view.turn) > 2:
        moves.append("turned")
    return f"the camera {' and '.join(moves) or 'kept its place'}"


def counter_evidence(said: Said, comparison: Comparison, core: Sequence[Fact]) -> tuple[str, str]:
    """What was found in place of what was said, in two wordings.

    The first is in the claim's own terms, since a small model can't turn "more" into "fewer".
    """
    atom, sure = said.atom, [change for change in comparison.changes if change.sure]
    events = {change.event for change in sure}
    facts = [fact.words for fact in core if fact.words != NO_OTHER_CHANGE]
    if isinstance(atom, Differs | Happened) and sure:
        facts = [change_words(change) for change in sure[:_MAX_TOLD]]
    found = " and ".join(dict.fromkeys(facts)) or NO_OTHER_CHANGE
    match atom:
        case Outnumbers(says_fewer=says_fewer) if events in ({"added"}, {"removed"}):
            image = ORDINALS[("added" in events) != says_fewer]
            words = f"the {image} image has {'fewer' if says_fewer else 'more'} things in it"
            return words, words
        case Excels(quality=quality, says_less=True) if (
            comparison.qualities.get(quality) in ORDINALS
        ):
            image = ORDINALS[comparison.qualities[quality] == "first"]
            return f"the {image} image is {_LESS[quality]}", found
        case Differs() if sure:
            return f"the two images are different: {found}", found
    return found, found
