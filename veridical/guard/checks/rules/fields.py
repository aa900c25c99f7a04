"""What the check of claims found of each field."""

from veridical.guard.checks.result import Assessment
from veridical.guard.report import CheckedClaim
from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.confirmed import Confirmed

_BEST_FIRST = ("supported", "unknown", "contradicted")
_CUT_SHORT = ("timeout", "busy", "too_long", "opaque_image")


def claims_of(earlier: Assessment, values: AnswerValues) -> dict[str, CheckedClaim]:
    """By JSON pointer. Of a key that comes twice, the worse."""
    own = (each for each in earlier.claims if each.tool_call == values.tool_call)
    ranked = sorted(own, key=lambda claim: _BEST_FIRST.index(claim.status))
    return {claim.path: claim for claim in ranked if claim.path is not None}


def confirmed_in(earlier: Assessment, values: AnswerValues) -> Confirmed:
    claims = claims_of(earlier, values)
    causes = [each for each in earlier.unchecked if not earlier.reading or each.code in _CUT_SHORT]
    if not (earlier.reading or causes):
        return Confirmed()
    statuses = {path: claim.status for path, claim in claims.items()}
    if values.lacks_json and earlier.reading and earlier.reading.is_proved:
        statuses[""] = "supported"
    seen = {path: claim.seen for path, claim in claims.items() if claim.seen}
    return Confirmed(statuses, seen, causes[0].code if causes else "")
