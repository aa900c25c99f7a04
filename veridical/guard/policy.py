"""The one place where faults and settings become a verdict."""

from collections.abc import Sequence

from veridical.guard.checks.result import Assessment
from veridical.guard.report import Finding, Unchecked, Verdict
from veridical.guard.settings import Settings
from veridical.reasoning.explain import quoted

_SEVERITY: list[Verdict] = ["pass", "unchecked", "flagged", "rejected"]
FAILURE_CODES = frozenset({"check_failed", "timeout", "busy"})
_UNREAD = frozenset({"opaque_image", "several_images", "unknown_language"})


def verdict(assessments: Sequence[Assessment], settings: Settings) -> Verdict:
    """For answers as they stand, with no further call: the worst one's verdict."""
    worst = max((_verdict(one, settings) for one in assessments), key=_SEVERITY.index)
    if settings.mode == "shadow" and worst == "rejected":
        return "flagged" if any(findings(one, settings) for one in assessments) else "unchecked"
    return worst


def if_enforced(assessments: Sequence[Assessment], settings: Settings, can_requery: bool) -> str:
    """For shadow mode: the verdict that `enforce` would give, or "asked again"."""
    first, *others = assessments
    has_remedy = first.distractor or any(fault.has_remedy for fault in first.faults)
    can_ask = can_requery and settings.max_extra_calls and not others
    if has_remedy and can_ask and not first.is_hopeless:
        return "asked again"
    return verdict(assessments, settings.model_copy(update={"mode": "enforce"}))


def findings(assessment: Assessment, settings: Settings) -> list[Finding]:
    found = [fault.finding for fault in assessment.faults]
    if settings.strictness != "strict":
        return found
    if (claim := assessment.unconfirmed) and not found:
        message = f"The answer says {quoted(claim.text)}, which couldn't be confirmed."
        found.append(
            Finding(kind="unsupported_claim", strength="doubt", message=message, span=claim.span)
        )
    return found + [
        Finding(kind="rule_violation", strength="doubt", message=undecided.message)
        for undecided in assessment.undecided
    ]


def refusal(assessments: Sequence[Assessment], settings: Settings) -> str:
    """It gives the weightiest of the reasons."""
    reasons = (reason for one in assessments for reason in _objections(one, settings))
    return f"Veridical withheld the answer. {next(reasons).message}"


def _objections(assessment: Assessment, settings: Settings) -> list[Finding | Unchecked]:
    """What keeps an answer from the caller."""
    is_strict = settings.strictness == "strict"
    codes = _UNREAD if is_strict else frozenset()
    if settings.on_error == "closed":
        codes |= FAILURE_CODES
    return [
        *(fault.finding for fault in assessment.faults if fault.is_main and fault.is_sure),
        *(findings(assessment, settings) if is_strict else ()),
        *(item for item in assessment.unchecked if item.code in codes),
    ]


def _verdict(assessment: Assessment, settings: Settings) -> Verdict:
    if _objections(assessment, settings):
        return "rejected"
    if findings(assessment, settings):
        return "flagged"
    return "unchecked" if assessment.unchecked else "pass"
