"""Checks an answer about two images."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from veridical.guard.checks.claims import NO_DETECTOR
from veridical.guard.checks.result import Assessment, CannotCheck, Fault
from veridical.guard.exchange import Answer
from veridical.guard.report import CheckedClaim, Finding
from veridical.perception.needs import USUAL, Needs
from veridical.perception.scene import Box, Scene
from veridical.perception.sources.pairs.data import Comparison
from veridical.reasoning.explain import quoted
from veridical.reasoning.pairs.describe import counter_evidence
from veridical.reasoning.pairs.theory import Decision, decide
from veridical.reasoning.text.conclusion import read_evidence
from veridical.reasoning.text.language import is_foreign
from veridical.reasoning.text.pairs.asking import read_asked
from veridical.reasoning.text.pairs.forms import Differs, Happened, Outnumbers, PairClaim, Said
from veridical.reasoning.text.pairs.reading import read_pair_claims
from veridical.reasoning.text.statements.forms import Claim, Count, Kind, Stated
from veridical.reasoning.text.statements.settled import is_settled
from veridical.reasoning.wishes import wish_for

_MAX_KINDS = 3
_MOST_PLAIN_WORDS = 25
"""In a longer answer, the reader may take a comparison for another."""


@dataclass(frozen=True, kw_only=True)
class PairFault(Fault):
    images: tuple[int, int]
    places: tuple[tuple[Box, Box], ...]
    """Worth showing again, each as a box in both images."""
    retold: str
    """The evidence in other words, for a second try."""


@dataclass(frozen=True)
class PairVerifier:
    asked: str
    images: tuple[int, int]
    """Their indexes in the request."""
    comparison: Callable[[], Comparison]
    scene: Callable[[int, Needs], Scene]
    """Of the first (0) or the second (1). It costs a run of the models."""

    def __call__(self, answer: Answer) -> Assessment | None:
        """None when the answer makes no comparison."""
        claims = read_pair_claims(read_asked(self.asked), answer.text)
        if not claims:
            return None
        saids = [claim.said for claim in claims]
        is_checkable = any(said.atom for said in saids)
        if not is_checkable and is_foreign(answer.text):
            raise CannotCheck("unknown_language", "Claims are read in English only.")
        comparison = self.comparison() if is_checkable else Comparison()
        decisions = decide(comparison, saids, {})
        result = Assessment(evidence=read_evidence(self.asked, answer.text))
        if kinds := _to_count(comparison, saids, decisions):
            scenes = {kind: (self._counted(0, kind), self._counted(1, kind)) for kind in kinds}
            decisions = decide(comparison, saids, scenes)
            if not scenes[kinds[0]][0].objects_sought:
                result.unchecked.append(NO_DETECTOR)

        for claim, decision in zip(claims, decisions, strict=True):
            text = answer.text[slice(*claim.span)]
            checked = CheckedClaim(text=text, span=claim.span, status=decision.status)
            result.claims.append(checked)
            if claim.main:
                result.main = Stated(repr(claim.said))
                result.unconfirmed = checked if decision.status == "unknown" else None
            if decision.status == "contradicted":
                result.faults.append(self._fault(claim, answer.text, comparison, decision))
        return result

    def _counted(self, at: int, kind: Kind) -> Scene:
        wish = wish_for([Claim(Count(kind), (0, 0), True)], self.scene(at, USUAL), USUAL)
        return self.scene(at, wish)

    def _fault(
        self, claim: PairClaim, answer: str, comparison: Comparison, decision: Decision
    ) -> PairFault:
        evidence, retold = counter_evidence(claim.said, comparison, decision.core)
        is_local = isinstance(claim.said.atom, Differs | Happened | Outnumbers)
        changes = [change for change in comparison.changes if change.sure and is_local]
        is_sure = _is_sure(claim, answer, comparison, decision)
        finding = Finding(
            kind="unsupported_claim",
            strength="sure" if is_sure else "doubt",
            message=f"The answer says {quoted(answer[slice(*claim.span)])}, but {evidence}.",
            span=claim.span,
            image=self.images[1],
            boxes=[change.boxes[1] for change in changes],
        )
        places = tuple(change.places for change in changes)
        fault = PairFault(finding, claim.main, images=self.images, places=places, retold="")
        if is_sure:
            return replace(fault, evidence=evidence, retold=retold)
        return replace(fault, subject="both images")


def _is_sure(claim: PairClaim, answer: str, comparison: Comparison, decision: Decision) -> bool:
    """Of pictures in other light or seasons, "nothing changed" may be true of what they show."""
    atom = claim.said.atom
    if comparison.relation == "unrelated" and not (isinstance(atom, Differs) and atom.is_of_images):
        return False
    is_plain = claim.main and len(answer.split()) <= _MOST_PLAIN_WORDS
    return is_plain and is_settled(answer, claim.span) and all(f.is_firm for f in decision.core)


def _to_count(
    comparison: Comparison, saids: Sequence[Said], decisions: Sequence[Decision]
) -> list[Kind]:
    """Where the pixels tell what came and went, the detector's slips could only do harm."""
    if any(change.event in ("added", "removed") for change in comparison.changes):
        return []
    kinds = (
        said.atom.kind
        for said, decision in zip(saids, decisions, strict=True)
        if isinstance(said.atom, Outnumbers) and said.atom.kind and decision.status == "unknown"
    )
    return list(dict.fromkeys(kinds))[:_MAX_KINDS]
