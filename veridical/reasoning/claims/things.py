"""Things in a photo: whether and how many, with a colour, a place or a size."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from veridical.perception.needs import MAX_SECOND_LOOKS, Needs
from veridical.perception.scene import Scene
from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.facts.things import Things
from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.looks import Look
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.solver.solver import Solver
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.limits import MAX_DISTINCT_THINGS
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.quoting import quoted
from veridical.reasoning.text.statements.forms import (
    Atom,
    Count,
    Formula,
    More,
    Statement,
    Trait,
    atoms,
)

_MAX_NOUNS = 16

_Statements = Sequence[Statement[Formula]]


def claims(case: Case) -> Claims:
    if not (said := of_things(case.answer.statements)):
        return
    scene, needs = yield from look_for(said, case.images[0], case.needs)
    decisions = _decided(said, scene, case.answer.text)
    if scene.is_photo and any(each.status == "contradicted" for each in decisions.values()):
        # Before an objection: a second look at what seemed sure, and at how clear the view is.
        closer = _needs(said, scene, needs, set())
        closer = replace(closer, doubts=closer.doubts | needs.doubts, clarity=True)
        scene = yield Look(case.images[0], closer)
        decisions = _decided(said, scene, case.answer.text)
    goal = case.answer.question.goal
    for each in said:
        decision = decisions.get(each.formula, UNKNOWN)
        reason = _reason(each.formula, scene) if each.formula in decisions else "too_long"
        subject = _subject(atoms(each.formula)[0])
        is_meant = each.main and (goal.is_sure or not (goal.if_yes or goal.counted))
        yield Claim(each.span, decision, each.formula, reason, subject, each.main, is_meant)


def of_things(statements: _Statements) -> _Statements:
    """The main one first."""
    found = (s for s in statements if any(isinstance(a, Count | More) for a in atoms(s.formula)))
    return sorted(found, key=lambda each: not each.main)


def expected(question: Question) -> _Statements:
    """What any answer to it will be about."""
    goal = question.goal
    formula = goal.if_yes or goal.counted
    if goal.subject:
        colour = Trait(next(iter(COLOURS.values()))) if question.task == "colour" else None
        formula = Count(goal.subject, trait=colour)
    return of_things([Statement(formula, (0, 0), True)] if formula else [])


def look_for(
    said: _Statements, image: int, needs: Needs
) -> Generator[Look, Scene, tuple[Scene, Needs]]:
    """A second look all but never undoes a sure sighting, so those get none."""
    needs = replace(needs, objects=needs.objects or bool(said))
    scene = yield Look(image, needs)
    needs = _needs(said, scene, needs, {each.label for each in scene.objects if each.sure})
    return (yield Look(image, needs)), needs


def _needs(said: _Statements, scene: Scene, earlier: Needs, settled: set[str]) -> Needs:
    counts = [atom for each in said for atom in atoms(each.formula) if isinstance(atom, Count)]
    # Of an open category, only that there is none can be refuted.
    decidable = [c for c in counts if c.kind.within or not c.low or len(counts) == 1]
    doubts = [label for label in _labels(decidable) if label in scene.doubtful - settled]
    return replace(
        earlier,
        doubts=frozenset(doubts[:MAX_SECOND_LOOKS]),
        colours=frozenset(_labels([c for c in counts if c.trait and c.trait.name in COLOURS])),
        nouns=frozenset(_labels(counts)[:_MAX_NOUNS] if scene.takes_nouns else ()),
    )


def _labels(counts: Sequence[Count]) -> list[str]:
    return list(dict.fromkeys(label for count in counts for label in sorted(count.kind.labels)))


def _decided(said: _Statements, scene: Scene, answer: str) -> dict[Formula, Decision]:
    spans: dict[Formula, Span] = {}
    for each in said:
        if len(spans) < MAX_DISTINCT_THINGS:
            spans.setdefault(each.formula, each.span)
    things = Things(solver := Solver(), scene)
    terms = {formula: things.term(formula) for formula in spans}
    if not solver.is_consistent():
        return dict.fromkeys(terms, UNKNOWN)
    decisions = {formula: solver.decide(term) for formula, term in terms.items()}
    # The rest may each be possible, and not together. The main claim gets the benefit of doubt.
    for formula in [formula for formula, each in decisions.items() if each.status == "unknown"]:
        if (core := solver.refute(terms[formula])) is not None:
            decisions[formula] = Decision("contradicted", core)
        else:
            words = f"the answer also says {quoted(answer[slice(*spans[formula])])}"
            solver.assume(Fact(words), terms[formula])
    return decisions


def _reason(formula: Formula, scene: Scene) -> str:
    counts = [atom for atom in atoms(formula) if isinstance(atom, Count)]
    known = {each.label for each in scene.ceilings} | {each.label for each in scene.objects}
    if not scene.objects_sought:
        return "no_detector"
    if scene.shows_things and scene.quality.loss == 1 and any(c.kind.within for c in counts):
        return "degraded_image"
    if any(count.qualifier for count in counts):
        return "unchecked_detail"
    is_strange = any(not c.kind.includes or c.kind.labels.isdisjoint(known) for c in counts)
    return "unknown_thing" if is_strange and scene.ceilings else "unclear"


def _subject(atom: Atom) -> str:
    match atom:
        case Count(kind, trait=trait) if trait:
            what = "colour" if trait.name in COLOURS else "place and size"
            return f"the {what} of any {kind.name}"
        case Count(kind, low, high):
            is_counted = low > 1 or high
            return (
                f"each {kind.name}" if is_counted else f"whether the picture shows any {kind.name}"
            )
    assert isinstance(atom, More)
    return f"each {atom.more.name} and each {atom.fewer.name}"
