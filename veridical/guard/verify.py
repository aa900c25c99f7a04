"""Checks an answer's claims against one scene: contradictions, and notes that it leaned on."""

from collections.abc import Sequence

from veridical.guard.assessment import Assessment, Fault
from veridical.guard.report import CheckedClaim, Finding, Unchecked
from veridical.perception.scene import Scene
from veridical.reasoning import explain
from veridical.reasoning.claims import Claim, Count, atoms
from veridical.reasoning.question import Question
from veridical.reasoning.relevance import suspect_lines
from veridical.reasoning.solver import judge

_NO_DETECTOR = Unchecked(
    code="no_detector",
    message="Claims about objects weren't checked. Install the 'models' extra for a detector.",
)


def verify(
    question: Question,
    answer: str,
    claims: Sequence[Claim],
    scene: Scene,
    image: int,
    *,
    seek_distractor: bool,
) -> Assessment:
    judgements = judge(scene, claims)
    notes = suspect_lines(question, judgements, scene) if seek_distractor else []
    result = Assessment()
    for judgement in judgements:
        claim = judgement.claim
        text = answer[slice(*claim.span)]
        checked = CheckedClaim(text=text, span=claim.span, status=judgement.status)
        result.claims.append(checked)
        if claim.main:
            result.main = claim.formula
            result.unconfirmed = checked if judgement.status == "unknown" else None

        if claim.main and notes:  # The note is the cause, whatever the claim's status.
            note = explain.quoted(" ".join(line.text for line in notes))
            finding = Finding(
                kind="distractor",
                message=f"The answer {explain.quoted(text)} seems to come from the note {note}, "
                "which doesn't bear on the question.",
                span=claim.span,
                image=image,
                boxes=[line.box for line in notes],
            )
            result.faults.append(Fault(finding))
        elif judgement.status == "contradicted":
            evidence = explain.evidence(judgement.core, scene, answer)
            finding = Finding(
                kind="unsupported_claim",
                message=f"The answer says {explain.quoted(text)}, but {evidence}.",
                span=claim.span,
                image=image,
                boxes=explain.boxes(judgement.core, scene),
            )
            result.faults.append(Fault(finding, claim.main, evidence))

    counts = any(isinstance(atom, Count) for claim in claims for atom in atoms(claim.formula))
    if counts and not scene.objects_sought:
        result.unchecked.append(_NO_DETECTOR)
    return result
