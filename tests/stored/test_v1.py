"""What release 0.1.0 stored opens whole."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
from markupsafe import escape

from tests.fakes import page, see_everywhere
from veridical import Report
from veridical._cli.main import main
from veridical.guard.settings import load_settings
from veridical.perception.sources.objects.calibration import load_calibration

QUESTION = "Total this invoice: 1,200.00 and 34.50"
INVOICE = ["--question", QUESTION, "--answer", '{"items": [{"amount": 3}], "total": 8}']


@pytest.fixture(autouse=True)
def copy(tmp_path, monkeypatch):
    see_everywhere(monkeypatch, page("Tea 12.50", "Total 12.50"))
    monkeypatch.chdir(shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1"))


def text(name):
    return Path(name).read_text(encoding="utf-8")


def lines(name):
    return [json.loads(line) for line in text(name).splitlines()]


def within(new, old):
    """What `new` has in the places that `old` has, since fields may be added."""
    if isinstance(old, dict):
        return {key: within(new[key], item) for key, item in old.items()}
    if isinstance(old, list):
        return [within(*pair) for pair in zip(new, old, strict=True)]
    return new


def test_a_report():
    report = Report.model_validate_json(text("report.json"))
    stored = json.loads(text("report.json"))
    assert within(report.model_dump(mode="json"), stored) == stored


def test_an_audit_log(capsys):
    stored = lines("audit.jsonl")
    assert main(["report", "audit.jsonl"]) == 0
    assert f"{len(stored)} items" in capsys.readouterr().out
    shown = text("report.html")
    assert "proof not recorded" in shown and "not proved" not in shown
    for report in (line["report"] for line in stored if line["enforcing"] != "pass"):
        assert report["id"] in shown
        for reason in report["findings"] + report["unchecked"]:
            assert escape(reason["message"]) in shown


def test_a_benchmark_log():
    stored = json.loads(text("bench/summary.json"))
    assert main(["report", "bench"]) == 0
    rebuilt = json.loads(text("bench/summary.json"))
    assert rebuilt["b_clean"] == stored["b_clean"]
    for new, old in zip(rebuilt["results"], stored["results"], strict=True):
        old_table, new_table = old.pop("tables")[0], new["tables"][0]
        assert (within(new, old), within(new_table, old_table)) == (old, old_table)
    shown = text("bench/report.html")
    assert shown.count("<article") == shown.count(">proof not recorded<") == 8
    tables = [table for result in rebuilt["results"] for table in result["tables"]]
    rows = [row for table in tables for row in table["rows"].values()]
    assert {row["right answers proved"]["n"] for row in rows if "right answers proved" in row} == {
        0
    }


def test_an_out_file_of_check():
    stored = lines("checked.jsonl")
    command = ["check", "--cases", "cases.jsonl", "--out", "checked.jsonl", "--timeout-s", "120"]
    assert main(command) == 2  # One case names an image that was never there.
    assert [(line["id"], line.get("original_answer")) for line in lines("checked.jsonl")] == [
        (line["id"], line.get("original_answer")) for line in stored
    ]


def test_a_page_of_check_is_known_as_ours():
    assert main(["check", *INVOICE, "--html", "check.html"]) == 0
    assert QUESTION in text("check.html")


def test_rules(capsys):
    assert main(["check", *INVOICE, "--rules", "rules.toml"]) == 1
    assert "The line items add up to the total" in capsys.readouterr().out


def test_settings_with_the_files_that_they_name():
    settings, stored = (
        load_settings(Path("settings.toml"), {}),
        tomllib.loads(text("settings.toml")),
    )
    read = settings.model_dump(mode="json") | {"token": settings.token.get_secret_value()}
    assert within(read, stored) == stored
    before = lines("audit.jsonl")
    assert main(["check", *INVOICE, "--config", "settings.toml"]) == 1
    *kept, new = lines("audit.jsonl")
    assert (kept, new["mode"], new["report"]["verdict"]) == (before, "shadow", "flagged")


def test_a_calibration():
    stored = tomllib.loads(text("calibration.toml"))
    del stored["schema"]
    read = load_calibration(Path("calibration.toml"), stored.pop("detector"))
    assert within(vars(read), stored) == stored
    assert main(["check", *INVOICE, "--calibration", "calibration.toml"]) == 0
