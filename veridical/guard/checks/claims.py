"""Checks an answer against one scene: claims that it contradicts, and notes that it leaned on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from veridical.guard.checks.result import Assessment, Erasure, Fault
from veridical.guard.exchange import Answer
from veridical.guard.report import CheckedClaim, Finding, Unchecked
from veridical.perception.boxes import overlap
from veridical.perception.scene import Scene
from veridical.reasoning import explain
from veridical.reasoning.figures import is_extraction, judge_figure
from veridical.reasoning.printed import is_copied
from veridical.reasoning.relevance.notes import asks
from veridical.reasoning.relevance.search import Suspicion, suspect
from veridical.reasoning.solver.theory import Judgement, judge
from veridical.reasoning.text.conclusion import read_evidence
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.statements.forms import (
    Claim,
    Count,
    Equation,
    Formula,
    Stated,
    Unread,
    atoms,
)
from veridical.reasoning.text.statements.settled import is_settled

NO_DETECTOR = Unchecked(
    code="no_detector",
    message="Claims about objects weren't checked. "
    "Install the 'models' extra, or set 'models' to a folder.",
)


@dataclass(frozen=True)
class Verifier:
    asked: str
    question: Question
    scene: Scene
    image: int
    is_briefed: bool
    """A system prompt, a schema or earlier turns may say what form the answer takes."""

    def __call__(self, answer: Answer, claims: Sequence[Claim], is_first: bool) -> Assessment:
        """A later answer has had its notes erased, and needs no second word on the picture."""
        figure = judge_figure(self.asked, answer.text, self.scene, self.is_briefed)
        judgements = _merged(judge(self.scene, self._own(claims, answer.text)), figure)
        evidence = read_evidence(self.asked, answer.text, answer.reasoning, answer.cited)
        result = Assessment(evidence=evidence)
        suspicion = None
        if is_first:
            copies = is_extraction(answer.text) and not self.scene.shows_things
            suspicion = suspect(self.asked, self.question, evidence, judgements, self.scene, copies)
        if suspicion and suspicion.is_cited:
            result.faults.append(self._distractor(suspicion, answer.text))
        elif suspicion:
            result.hunch = self._distractor(suspicion, answer.text)

        for judgement in judgements:
            claim = judgement.claim
            text = answer.text[slice(*claim.span)]
            checked = CheckedClaim(text=text, span=claim.span, status=judgement.status)
            result.claims.append(checked)
            if claim.main:
                result.main = claim.formula
                result.unconfirmed = checked if judgement.status == "unknown" else None
            # A note that the answer cites is the cause of its main claim, and stands for it.
            is_explained = claim.main and any(fault.erasure for fault in result.faults)
            if judgement.status == "contradicted" and not is_explained:
                result.faults.append(self._contradiction(judgement, answer.text))

        counts = any(isinstance(atom, Count) for claim in claims for atom in atoms(claim.formula))
        if counts and not self.scene.objects_sought:
            result.unchecked.append(NO_DETECTOR)
        elif is_first and result.unconfirmed and self._is_too_poor_for(result.main):
            flaws = ", ".join(self.scene.quality.flaws)
            message = f"The photo is too poor ({flaws}) to tell what isn't in it."
            result.unchecked.append(Unchecked(code="degraded_image", message=message))
        return result

    def _own(self, claims: Sequence[Claim], answer: str) -> list[Claim]:
        """A sum that is copied from the picture is right, however wrong the picture has it."""
        return [
            replace(claim, formula=Unread())
            if isinstance(claim.formula, Equation)
            and is_copied(answer[slice(*claim.span)], self.scene)
            else claim
            for claim in claims
        ]

    def _is_surely_meant(self, claim: Claim, answer: str) -> bool:
        """A side claim in free wording may be shop copy, or a general remark."""
        if isinstance(claim.formula, Equation):  # It may be copied from what OCR can't read.
            return not (
                self.question.concerns_text
                or asks("text", self.asked)
                or asks("describe", self.asked)
            )
        return is_settled(answer, claim.span) if claim.main else isinstance(claim.formula, Stated)

    def _is_too_poor_for(self, main: Formula | None) -> bool:
        is_poor = self.scene.shows_things and self.scene.quality.loss == 1
        named = atoms(main) if main and is_poor else ()
        return any(isinstance(atom, Count) and atom.kind.within for atom in named)

    def _contradiction(self, judgement: Judgement, answer: str) -> Fault:
        claim, evidence = judgement.claim, explain.evidence(judgement.core, self.scene, answer)
        said = explain.quoted(answer[slice(*claim.span)])
        is_sure = judgement.is_sure and self._is_surely_meant(claim, answer)
        finding = Finding(
            kind="unsupported_claim",
            strength="sure" if is_sure else "doubt",
            message=f"The answer says {said}, but {evidence}.",
            span=claim.span,
            image=self.image,
            boxes=explain.boxes(judgement.core, self.scene),
        )
        may_go = explain.is_absence(judgement.core, self.scene)
        if not is_sure:
            return Fault(finding, claim.main, subject=explain.subject(claim), may_go=may_go)
        told = evidence if judgement.core else f"{said} is wrong"
        return Fault(finding, claim.main, told, may_go=may_go)

    def _distractor(self, suspicion: Suspicion, answer: str) -> Fault:
        regions, span = suspicion.regions, suspicion.span
        source = "a picture that was pasted on"
        if text := " ".join(region.text for region in regions).strip():
            source = f"the note {explain.quoted(text)}"
        elif suspicion.is_cited:
            source = "a flag that was pasted on"
        said = f"answer {explain.quoted(answer[slice(*span)])}" if span else "reasoning"
        finding = Finding(
            kind="distractor",
            strength="doubt",
            message=f"The {said} seems to rest on {source}, which doesn't bear on the question.",
            span=span,
            image=self.image,
            boxes=[region.box for region in regions],
        )
        if not suspicion.may_be_erased:
            return Fault(finding, subject="which part of the picture the question is about")
        keep = [
            line.box
            for line in self.scene.lines
            if line.sure and all(overlap(line.box, region.box) < 0.5 for region in regions)
        ]
        return Fault(finding, erasure=Erasure(regions, tuple(keep)))


def _merged(general: Sequence[Judgement], figure: Sequence[Judgement]) -> list[Judgement]:
    """Where both read the same words, the reader of figures knows better."""

    def is_replaced(claim: Claim) -> bool:
        start, end = claim.span
        return not isinstance(claim.formula, Equation) and any(
            (claim.main and other.main)
            or (start < other.span[1] and other.span[0] < end and not claim.main)
            for other in (judgement.claim for judgement in figure)
        )

    kept = [judgement for judgement in general if not is_replaced(judgement.claim)]
    return sorted([*kept, *figure], key=lambda judgement: judgement.claim.span)
