"""How the claims of an answer fare against a scene."""

from tests.fakes import check

YES, NO, OPEN = "supported", "contradicted", "unknown"


def claims(seen, question, answer):
    report = check(seen, question, answer)
    assert "check_failed" not in [each.code for each in report.unchecked]
    assert all(claim.text == answer[slice(*claim.span)] for claim in report.claims)
    return report.claims


def statuses(seen, question, answer):
    """By each claim's words."""
    return {claim.text: claim.status for claim in claims(seen, question, answer)}


def status(seen, question, answer):
    """Of the answer as a whole: a contradicted claim settles it, and else a supported one."""
    found = {claim.status for claim in claims(seen, question, answer)}
    return NO if NO in found else YES if YES in found else OPEN


def refuted(seen, question, answer):
    return [claim.text for claim in claims(seen, question, answer) if claim.status == NO]
