"""The words in which findings and claims are shown, so that a doubt never looks like a proof."""

from typing import Literal

from veridical.guard.report import CheckedClaim, Finding, Report
from veridical.reasoning.solver.decision import Status

Standing = Status | Literal["doubted"]


def label(finding: Finding) -> str:
    return f"{finding.kind} (doubt)" if finding.strength == "doubt" else finding.kind


def standing(claim: CheckedClaim, report: Report) -> Standing:
    """Its status, but "doubted" where nothing more than a doubt contradicts it."""
    start, end = claim.span
    strengths = {
        finding.strength
        for finding in report.findings
        if not finding.choice and finding.span and finding.span[0] < end and start < finding.span[1]
    }
    return "doubted" if claim.status == "contradicted" and strengths == {"doubt"} else claim.status
