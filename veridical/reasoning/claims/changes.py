"""Two images: what was added, removed or changed, which has more, and how the camera moved."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from veridical.perception.needs import USUAL
from veridical.perception.sources.pairs.data import Comparison
from veridical.reasoning.claims import things
from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.facts.differences import Differences, Scenes, counter_evidence
from veridical.reasoning.looks import Compare
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.solver.solver import Solver
from veridical.reasoning.text.pairs.forms import Differs, Happened, Outnumbers, Said
from veridical.reasoning.text.statements.forms import Category, Count, Formula, Statement

_MAX_COUNTED_KINDS = 3
_MOST_PLAIN_WORDS = 25
"""In a longer answer, the reader may take a comparison for another."""


def claims(case: Case) -> Claims:
    first, second = case.images
    saids = list(
        dict.fromkeys(each.formula for each in case.answer.comparisons if each.formula.atom)
    )
    comparison = (yield Compare((first, second))) if saids else Comparison()
    decisions = _decided(comparison, saids, {})
    scenes = {}
    for kind in _to_count(comparison, decisions):
        counted = [Statement[Formula](Count(kind), (0, 0), True)]
        before, _ = yield from things.look_for(counted, first, USUAL)
        after, _ = yield from things.look_for(counted, second, USUAL)
        scenes[kind] = before, after
    decisions = _decided(comparison, saids, scenes) if scenes else decisions
    is_blind = any(not before.objects_sought for before, _ in scenes.values())
    is_brief = len(case.answer.text.split()) <= _MOST_PLAIN_WORDS
    for each in case.answer.comparisons:
        said = each.formula
        reason = (
            "not_read" if not said.atom else "unchecked_detail" if said.says_more else "unclear"
        )
        reason = "no_detector" if is_blind and isinstance(said.atom, Outnumbers) else reason
        meaning = said if said.atom else None
        claim = Claim(
            each.span, decisions.get(said, UNKNOWN), meaning, reason, "both images", each.main
        )
        is_refuted = claim.decision.status == "contradicted"
        yield _explained(claim, said, comparison, is_brief) if is_refuted else claim


def _decided(comparison: Comparison, saids: Sequence[Said], scenes: Scenes) -> dict[Said, Decision]:
    if not saids:
        return {}
    differences = Differences(solver := Solver(), comparison, scenes)
    terms = {said: differences.term(said) for said in saids}
    return (
        {said: solver.decide(term) for said, term in terms.items()}
        if solver.is_consistent()
        else {}
    )


def _to_count(comparison: Comparison, decisions: Mapping[Said, Decision]) -> list[Category]:
    """Where the pixels tell what came and went, the detector's slips could only do harm."""
    if any(change.event in ("added", "removed") for change in comparison.changes):
        return []
    kinds = (
        said.atom.kind
        for said, decision in decisions.items()
        if isinstance(said.atom, Outnumbers) and said.atom.kind and decision.status == "unknown"
    )
    return list(dict.fromkeys(kinds))[:_MAX_COUNTED_KINDS]


def _explained(claim: Claim, said: Said, comparison: Comparison, is_brief: bool) -> Claim:
    atom, core = said.atom, claim.decision.core
    hints = counter_evidence(said, comparison, core)
    is_local = isinstance(atom, Differs | Happened | Outnumbers)
    changes = [change for change in comparison.changes if change.sure and is_local]
    boxes = tuple(change.boxes[1] for change in changes)
    fact = Fact(hints[0], boxes, all(each.is_firm for each in core))
    # Of pictures in other light or seasons, "nothing changed" may be true of what they show.
    is_of_images = isinstance(atom, Differs) and atom.is_of_images
    return replace(
        claim,
        decision=Decision("contradicted", (fact,)),
        is_meant=claim.main and is_brief and (is_of_images or comparison.relation != "unrelated"),
        hints=hints,
        places=tuple(change.places for change in changes),
    )
