import json
import os
import stat

import pytest

from veridical import Finding, Report
from veridical.guard.audit import Audit, Event

KEY = "sk-" + "a" * 24


def event(answer):
    finding = Finding(kind="unsupported_claim", message=f"The answer says {answer}, but it isn't.")
    report = Report(
        id="1", verdict="flagged", answer=answer, original_answer=answer, findings=[finding]
    )
    return Event(report, "What does it say?", 1, "enforce", "flagged")


def test_a_key_that_a_finding_quotes_is_not_logged(tmp_path):
    log = tmp_path / "log"
    Audit(log)(event(KEY))
    assert KEY not in log.read_text()
    [finding] = json.loads(log.read_text())["report"]["findings"]
    assert finding["message"] == "The answer says [removed], but it isn't."


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
def test_a_rotated_log_is_still_for_its_owner_alone(tmp_path):
    log = tmp_path / "log"
    audit = Audit(log)
    old = log.rename(tmp_path / "log.1")
    audit(event("two"))
    audit(event("three"))
    assert log.read_text().count("\n") == 2
    assert {stat.S_IMODE(path.stat().st_mode) for path in (old, log)} == {0o600}
