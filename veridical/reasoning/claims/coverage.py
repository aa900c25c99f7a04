"""Whether the supported claims account for all that an answer says."""

import re
from collections.abc import Sequence

from veridical.perception.boxes import overlap
from veridical.reasoning.claims.case import Case
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.languages.words import pattern, words, words_in
from veridical.reasoning.text.asides import LIST_MARK, blank, blanked

_IN_THE_IMAGE = re.compile(rf"(?i)\b(?:in|on|of|within) (?:the|this|your) {pattern('images')}")


def is_all_proved(case: Case, claims: Sequence[Claim]) -> bool:
    """Each word is in a supported claim, is printed where its evidence is, or says nothing.

    A supported main claim also accounts for the words of the question.
    """
    answer = case.answer
    seen = [claim for claim in claims if not claim.needs_no_image]
    if not seen or not all(claim.decision.is_proof for claim in claims):
        return False
    boxes = {box for claim in seen for box in claim.decision.boxes}
    there = (line.text for line in case.scene.lines if any(overlap(line.box, box) for box in boxes))
    known = words("framing", "images") | {
        w for text in there for w in words_in(text) if w.isalpha()
    }
    if any(claim.main for claim in seen):
        choice = answer.conclusion and answer.conclusion.choice
        known |= {*words_in(answer.question.stem), *words_in(choice[0] if choice else "")}
    rest = blanked(answer.final, (claim.span for claim in seen))
    said = [blanked(rest, (each.span for each in answer.documents)).replace("```json", "")]
    said += [rest[slice(*leaf.span)] for each in answer.documents for leaf in each.leaves]
    return known.issuperset(words_in(_IN_THE_IMAGE.sub("", blank(LIST_MARK, "\n".join(said)))))
