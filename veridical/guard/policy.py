"""The one place where faults and settings become a verdict."""

from collections.abc import Sequence

from veridical.guard.assessment import Assessment
from veridical.guard.checks import FAILURE_CODES
from veridical.guard.report import Finding, Unchecked, Verdict
from veridical.guard.settings import Settings
from veridical.reasoning.explain import quoted

_SEVERITY: list[Verdict] = ["pass", "unchecked", "flagged", "rejected"]


def verdict(assessments: Sequence[Assessment], settings: Settings) -> Verdict:
    """For answers as they stand, with no further call: the worst one's verdict."""
    worst = max((_verdict(one, settings) for one in assessments), key=_SEVERITY.index)
    if settings.mode == "shadow" and worst == "rejected":
        return "flagged" if any(findings(one, settings) for one in assessments) else "unchecked"
    return worst


def if_enforced(assessments: Sequence[Assessment], settings: Settings, can_requery: bool) -> str:
    """For shadow mode: the verdict that `enforce` would give, or "asked again"."""
    first, *others = assessments
    has_remedy = first.distractor or any(fault.evidence for fault in first.faults)
    can_ask = can_requery and settings.max_extra_calls and not others
    if has_remedy and can_ask and not first.is_hopeless:
        return "asked again"
    return verdict(assessments, settings.model_copy(update={"mode": "enforce"}))


def findings(assessment: Assessment, settings: Settings) -> list[Finding]:
    found = [fault.finding for fault in assessment.faults]
    if (claim := assessment.unconfirmed) and settings.strictness == "strict" and not found:
        message = f"The answer says {quoted(claim.text)}, which couldn't be confirmed."
        found.append(Finding(kind="unsupported_claim", message=message, span=claim.span))
    if settings.strictness == "strict":
        found += [Finding(kind="rule_violation", message=u.message) for u in assessment.undecided]
    return found


def refusal(reasons: Sequence[Finding | Unchecked]) -> str:
    return f"Veridical withheld the answer. {reasons[0].message}"


def _verdict(assessment: Assessment, settings: Settings) -> Verdict:
    found = findings(assessment, settings)
    # A distractor is only a suspicion until a re-query has tested it.
    stands = any(f.is_main and f.finding.kind != "distractor" for f in assessment.faults)
    failed = any(item.code in FAILURE_CODES for item in assessment.unchecked)
    if stands or (found and settings.strictness == "strict"):
        return "rejected"
    if failed and settings.on_error == "closed":
        return "rejected"
    return "flagged" if found else "unchecked" if assessment.unchecked else "pass"
