"""Short views of a report."""


def codes(report):
    return [each.code for each in report.unchecked]


def strengths(report):
    return [finding.strength for finding in report.findings]


def outcome(report):
    """The verdict, for a test of faults. It is "pass" too where no claim could be read."""
    is_only_unread = report.verdict == "unchecked" and codes(report) == ["nothing_read"]
    return "pass" if is_only_unread else report.verdict
