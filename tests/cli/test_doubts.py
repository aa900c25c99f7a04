"""A doubt is shown as one, and a sure finding isn't."""

import json
import re
from pathlib import Path

import pytest
from rich.console import Console

from tests.fakes import IMAGE, report_everywhere
from veridical import Report
from veridical._cli import demo
from veridical._cli.main import main

pytestmark = pytest.mark.parametrize("strength", ["doubt", "sure", None])
CHECK = ["check", "a.png", "--question", "How many?", "--answer", "3 dogs"]


@pytest.fixture
def report(strength, monkeypatch, tmp_path):
    finding = {"kind": "unsupported_claim", "message": "Two.", "boxes": [(1, 1, 9, 9)]}
    report = Report(
        id="1",
        verdict="flagged",
        answer="3 dogs",
        original_answer="3 dogs",
        findings=[finding | {"strength": strength, "span": (0, 6)}],
        claims=[{"text": "3 dogs", "span": (0, 6), "status": "contradicted"}],
    )
    report_everywhere(monkeypatch, report)
    monkeypatch.chdir(tmp_path)
    Path("a.png").write_bytes(IMAGE)
    return report


def test_in_the_terminal(report, strength, capsys):
    main(CHECK)
    assert capsys.readouterr().out.splitlines()[2:] == (
        ["  unsupported_claim (doubt): Two.", "  claim '3 dogs': doubted"]
        if strength == "doubt"
        else ["  unsupported_claim: Two.", "  claim '3 dogs': contradicted"]
    )


def test_in_the_demo(report, strength, capsys):
    Console().print(demo._panel(demo._Case("Dogs", "two", None, "How many?"), "3 dogs", report))
    assert ("unsupported_claim (doubt): Two." in capsys.readouterr().out) == (strength == "doubt")


def test_on_the_page(report, strength):
    main([*CHECK, "--html", "page"])
    case = Path("page").read_text(encoding="utf-8").partition("<article")[2]
    assert re.findall(r'<(\w+) class="[^"]*doubt', case) == (
        ["rect", "mark", "sup", "b", "b"] if strength == "doubt" else []
    )
    assert ("contradicted" in case) == (strength != "doubt")


def test_in_an_audit_s_counts(report, strength, capsys):
    line = {"schema": 1, "type": "audit", "time": "t", "mode": "enforce", "enforcing": "flagged"}
    Path("log").write_text(json.dumps(line | {"question": "", "report": report.model_dump()}))
    assert main(["report", "log"]) == 0
    assert ("unsupported_claim (doubt) (1)" in capsys.readouterr().out) == (strength == "doubt")
