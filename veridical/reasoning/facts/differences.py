"""What differs between two images: as terms of the solver with their premises, and in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import hypot
from typing import get_args

from veridical.perception.scene import Scene
from veridical.perception.sources.pairs.data import Change, Comparison, Event, View
from veridical.reasoning.facts.things import Things
from veridical.reasoning.solver.decision import Fact
from veridical.reasoning.solver.solver import Solver, Term
from veridical.reasoning.text.pairs.forms import (
    OPPOSITE,
    WAYS,
    Atom,
    CameraMoved,
    Differs,
    Excels,
    Happened,
    Outnumbers,
    Said,
)
from veridical.reasoning.text.statements.forms import Category, Count

Scenes = Mapping[Category, tuple[Scene, Scene]]
"""For the kinds that the detector is to count."""

_EVENTS: tuple[Event, ...] = get_args(Event)
_MAX_CHANGES = 12
_MAX_COUNTED = 15
_STILL = 0.004
_NOT_THAT_WAY = 0.15
_OTHER_VIEW = 0.7
"""With less overlap, two views aren't the same picture."""
_ORDINALS = ("first", "second")
_SURE_WAY = 0.4
"""The share of a step that must go one way, for the step to be called by it."""
_LEAST_PAN, _LEAST_ZOOM = 0.02, 0.04
_NO_OTHER_CHANGE = "nothing else changed"
_NO_CHANGE = "the two images are the same, and nothing changed"
_MAX_TOLD = 3
_LESS = {"sharper": "blurrier", "noisier": "less noisy", "brighter": "darker"}


@dataclass(frozen=True)
class _Place:
    """Somewhere that may have changed."""

    change: Change | None
    is_real: Term
    events: dict[Event, Term]


class Differences:
    def __init__(self, solver: Solver, comparison: Comparison, scenes: Scenes) -> None:
        self._solver, self._open = solver, solver.variable
        self._comparison, self._scenes = comparison, scenes
        changes = comparison.changes[:_MAX_CHANGES]
        self._places = [*map(self._place, changes), unseen := self._place(None)]
        if comparison.relation == "unrelated":
            solver.assume(Fact("the two images differ throughout", is_firm=True), unseen.is_real)
        elif comparison.is_complete and changes == comparison.changes:
            words = _NO_OTHER_CHANGE if changes else _NO_CHANGE
            solver.assume(Fact(words, is_firm=True), ~unseen.is_real)
        self._content = self._solver.any([place.is_real for place in self._places])

    def term(self, said: Said) -> Term:
        assert said.atom
        term = self._atom(said.atom, said.holds)
        term = term & self._open() if said.says_more else term
        return term if said.holds else ~term

    def _known(self, words: str, is_true: bool = True, is_firm: bool = True) -> Term:
        term = self._open()
        self._solver.assume(Fact(words, is_firm=is_firm), term == is_true)
        return term

    def _place(self, change: Change | None) -> _Place:
        place = _Place(change, self._open(), {event: self._open() for event in _EVENTS})
        self._solver.define(*(~term | place.is_real for term in place.events.values()))
        if change and change.sure:
            known = [term == (event == change.event) for event, term in place.events.items()]
            fact = self._solver.all([place.is_real, *(known if change.event else ())])
            # A change of no known kind may be a speck on a scan, or parallax.
            is_firm = bool(change.event) and self._comparison.is_complete
            self._solver.assume(Fact(_change_words(change), change.boxes[1:], is_firm), fact)
        return place

    def _atom(self, atom: Atom, holds: bool) -> Term:
        match atom:
            case Differs():
                return self._differs(atom) if holds else self._is_not_the_same(atom)
            case Happened(events):
                ways = [self._event(p, event, atom) for p in self._places for event in events]
                if holds and self._may_be_hidden(atom):
                    ways.append(self._open())
                return self._solver.any(ways)
            case Outnumbers():
                return self._outnumbers(atom)
            case Excels(image, quality):
                side = self._comparison.qualities.get(quality)
                if side == "neither":
                    return self._known(f"neither image is {quality}", False, is_firm=False)
                words = f"the {side} image is {quality}"
                return self._known(words, side == _ORDINALS[image]) if side else self._open()
            case CameraMoved(way):
                return self._camera(way)

    def _differs(self, atom: Differs) -> Term:
        is_alike = {
            "content": True,
            "look": self._comparison.looks_alike,
            "size": self._comparison.looks_alike and not self._comparison.is_resized,
            "pixels": False,
        }[atom.level]
        return self._content if is_alike else self._content | self._open()

    def _is_not_the_same(self, atom: Differs) -> Term:
        view = self._comparison.view or View()
        if self._comparison.relation in ("unrelated", "viewpoint") and not atom.is_of_images:
            return self._open()
        if self._comparison.tint == "total" and atom.level in ("size", "pixels"):
            return self._known("the colours differ all over")
        if view.overlap < _OTHER_VIEW and abs(view.turn) < 20 and atom.level in ("size", "pixels"):
            return self._content | self._known(_view_words(view))
        return self._content

    def _event(self, place: _Place, event: Event, atom: Happened) -> Term:
        terms, change = [place.events[event]], place.change
        if event == "moved" and atom.ways:
            step = change.step if change and change.event == "moved" else None
            share = min(_along(step, way) / hypot(*step) for way in atom.ways) if step else None
            if share is None or _NOT_THAT_WAY < share <= _SURE_WAY:
                terms.append(self._open())
            else:
                terms.append(self._solver.constant(share > _SURE_WAY))
        if event == "recoloured" and any(atom.colours):
            is_only = atom.events == ("recoloured",)
            paints = change.paints if change and change.event else None
            named = [(c, p) for c, p in zip(atom.colours, paints or (), strict=False) if c]
            if any(colour not in paint.possibly for colour, paint in named):
                terms.append(self._solver.constant(False))
            elif named and change and change.event in ("added", "removed") and is_only:
                return self._open()  # A red thing on red has no outline until it turns blue.
            elif not named or any(colour != paint.name for colour, paint in named):
                terms.append(self._open())
        return self._solver.all(terms)

    def _may_be_hidden(self, atom: Happened) -> bool:
        """Whether it may be true of the whole picture, and undone by aligning and matching."""
        view = self._comparison.view or View()
        is_warped = max(abs(view.zoom - 1), abs(view.turn) / 60) > 2 * _STILL
        steps = [_along(view.step, way) for way in atom.ways] or [hypot(*view.step)]
        is_shifted = is_warped or min(steps) > _STILL
        tint = self._comparison.tint
        is_tinted = tint in ("strong", "total") if any(atom.colours) else tint != "none"
        # A thing that turned as it moved is found as one that went and one that came.
        is_lost = {"added", "removed"} <= {change.event for change in self._comparison.changes}
        if "moved" in atom.events and (is_lost or (is_shifted and len(atom.events) == 1)):
            return True
        return atom.events == ("recoloured",) and is_tinted

    def _camera(self, way: str) -> Term:
        view = self._comparison.view
        # With parallax, the camera may have gone round a thing while the rest slid the other way.
        if view is None or sum(change.sure for change in self._comparison.changes) > 4:
            return self._open()
        if way in WAYS:
            gone, whole = _along(view.step, OPPOSITE[way]), hypot(*view.step)
            is_true = gone > max(_LEAST_PAN, _SURE_WAY * whole)
            is_false = gone < max(_STILL / 2, _NOT_THAT_WAY * whole)
        elif way:
            gone = (view.zoom - 1) * (1 if way == "in" else -1)
            is_true, is_false = gone > _LEAST_ZOOM, gone < _STILL
        else:
            gone = max(hypot(*view.step), abs(view.zoom - 1), abs(view.turn) / 60)
            is_true, is_false = gone > _LEAST_ZOOM, gone < _STILL / 2
        if not (is_true or is_false):
            return self._open()
        is_flat = not any(change.sure for change in self._comparison.changes)
        return self._known(_view_words(view), is_true, is_flat)

    def _outnumbers(self, atom: Outnumbers) -> Term:
        first, second = counts = [self._solver.natural() for _ in _ORDINALS]
        others: list[Event] = ["moved", "recoloured"] if atom.is_narrowed else []
        added, removed = (
            self._solver.any([place.events[e] for place in self._places for e in (event, *others)])
            for event in _EVENTS[:2]
        )
        self._solver.define((second <= first) | added, (first <= second) | removed)
        if atom.noun == "things" and not atom.is_narrowed:
            self._solver.define(~added | removed | (second > first))
            self._solver.define(~removed | added | (first > second))
        if atom.kind and atom.kind in self._scenes:
            for at, scene in enumerate(self._scenes[atom.kind]):
                low, high = _counted(scene, atom.kind)
                amount = f"{low} to {high}" if high not in (low, None) else str(low)
                amount += " or more" * (high is None)
                words = f"the detector's count of {atom.noun} in the {_ORDINALS[at]} image is"
                within = [counts[at] >= low, *([] if high is None else [counts[at] <= high])]
                self._solver.assume(Fact(f"{words} {amount}"), self._solver.all(within))
        if atom.image is None:
            return first == second
        return counts[atom.image] > counts[1 - atom.image]


def _counted(scene: Scene, kind: Category) -> tuple[int, int | None]:
    """The bounds that a claim about this image alone would be held to."""
    things = Things(solver := Solver(), scene)
    terms = [things.term(Count(kind, low)) for low in range(1, _MAX_COUNTED + 1)]
    statuses = [solver.decide(term).status for term in terms] if solver.is_consistent() else []
    high = statuses.index("contradicted") if "contradicted" in statuses else None
    return statuses.count("supported"), high


def _along(step: tuple[float, float], way: str) -> float:
    return step[0] * WAYS[way][0] + step[1] * WAYS[way][1]


def _ways(step: tuple[float, float]) -> list[str]:
    return [way for way in WAYS if _along(step, way) > _SURE_WAY * hypot(*step)]


def _change_words(change: Change) -> str:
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


def _view_words(view: View) -> str:
    moves = []
    if hypot(*view.step) > _LEAST_PAN:
        moves.append("moved " + " and ".join(OPPOSITE[way] for way in _ways(view.step)))
    if abs(view.zoom - 1) > _LEAST_ZOOM:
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
    facts = [fact.words for fact in core if fact.words != _NO_OTHER_CHANGE]
    if isinstance(atom, Differs | Happened) and sure:
        facts = [_change_words(change) for change in sure[:_MAX_TOLD]]
    found = " and ".join(dict.fromkeys(facts)) or _NO_OTHER_CHANGE
    match atom:
        case Outnumbers(says_fewer=says_fewer) if events in ({"added"}, {"removed"}):
            image = _ORDINALS[("added" in events) != says_fewer]
            words = f"the {image} image has {'fewer' if says_fewer else 'more'} things in it"
            return words, words
        case Excels(quality=quality, says_less=True) if (
            comparison.qualities.get(quality) in _ORDINALS
        ):
            image = _ORDINALS[comparison.qualities[quality] == "first"]
            return f"the {image} image is {_LESS[quality]}", found
        case Differs() if sure:
            return f"the two images are different: {found}", found
    return found, found
