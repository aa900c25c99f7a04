"""What was proved, and what was merely not faulted, in the terminal and on the page."""

import json
import re
from pathlib import Path

import pytest
from markupsafe import escape
from rich.console import Console

from tests.fakes import IMAGE, converse, faintly, page, report_everywhere, scene, see_everywhere
from tests.test_docs import blocks
from veridical import Report
from veridical._cli import demo
from veridical._cli.main import main
from veridical.benchmarks.reporting import audits

DOGS, HOW_MANY = scene("dog", "dog"), "How many dogs are there?"
BOXES = "[0, 200, 40, 300], [50, 200, 90, 300]"
NO_FAULT = "not proved: No fault was found, but"

CASES = {
    "proved": (
        DOGS,
        HOW_MANY,
        "2",
        ["pass", "proved: The image", f"claim '2': supported, at {BOXES}"],
    ),
    "says more": (
        DOGS,
        HOW_MANY,
        "There are two dogs in the image.\n1. They look happy.",
        [
            "pass",
            f"{NO_FAULT} the supported claims don't account for all of the answer.",
            "claim 'two dogs': supported",
            "in no claim: 'They look happy'",
        ],
    ),
    "weak evidence": (
        faintly(DOGS),
        HOW_MANY,
        "2",
        ["pass", f"{NO_FAULT} the evidence is too weak", "claim '2': supported"],
    ),
    "fields": (
        page("Tea 12.50", "Total 12.50"),
        "Extract the receipt as JSON.",
        '```json\n{"total": 12.5, "shop": "Acme", "paid": true}\n```',
        [
            "pass",
            "3 fields: 1 confirmed, 0 refuted, 2 unknown",
            f"{NO_FAULT} not every claim is confirmed",
            "field /shop = 'Acme': unknown (it isn't among the text that was surely read)",
            "field /paid = 'true': unknown (it needn't come from the page)",
            "field /total = '12.5': confirmed, at [87, 70, 152, 94]",
        ],
    ),
    "unread": (
        DOGS,
        "What is the mood?",
        "Cheerful.",
        [
            "unchecked",
            NO_FAULT,
            "nothing_read: The answer speaks of the image",
            "claim 'Cheerful': unknown (its wording couldn't be put into a claim)",
        ],
    ),
    "no claim": (
        DOGS,
        "Describe the image.",
        "Sorry, I can't help with that.",
        ["pass", f"{NO_FAULT} there is no supported claim either."],
    ),
}


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("a.png").write_bytes(IMAGE)


def check(question, answer, *flags):
    return main(["check", "a.png", "--question", question, "--answer", answer, *flags])


def article():
    return Path("page").read_text(encoding="utf-8").partition("<article")[2]


@pytest.mark.parametrize(("seen", "question", "answer", "starts"), CASES.values(), ids=CASES)
def test_check_says_what_was_proved(monkeypatch, capsys, seen, question, answer, starts):
    see_everywhere(monkeypatch, seen)
    assert check(question, answer, "--html", "page") == 0
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert [line[: len(start)] for line, start in zip(lines, starts, strict=True)] == starts

    name, _, why = next(line for line in lines if "proved" in line).partition(": ")
    assert re.findall(r'class="proof [\w-]+">(.*?)<', article()) == [name]
    told = re.findall(r"unknown \((.*)\)$|in no claim: '(.*)'$", "\n".join(lines), re.M)
    assert all(escape(words[1:]) in article() for words in [why, *map("".join, told)])
    placed = re.findall(r"(?:supported|confirmed), at", "".join(lines))
    assert article().count('"evidence supported"') == len(placed)


def test_the_manual_shows_what_check_prints(monkeypatch, capsys):
    see_everywhere(monkeypatch, DOGS)
    check(HOW_MANY, "There are two dogs in the image. They look happy.")
    assert [capsys.readouterr().out] == blocks("docs/commands.md", "text")


def test_strict_fails_an_answer_that_went_unread(monkeypatch, capsys):
    see_everywhere(monkeypatch, DOGS)
    assert check("What is the mood?", "Cheerful.", "--strictness", "strict") == 1
    assert capsys.readouterr().out.startswith("rejected\n  not proved: The answer is withheld.")


def test_a_reason_from_a_later_release_is_shown_as_it_is(monkeypatch, capsys):
    claims = [{"text": "2", "span": (0, 1), "status": "unknown", "reason": "smudged"}]
    fields = {"answer": "2", "original_answer": "2", "claims": claims, "proved": False}
    report_everywhere(monkeypatch, Report(id="1", verdict="pass", **fields))
    check(HOW_MANY, "2")
    assert "claim '2': unknown (smudged)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("answers", "heading", "line"),
    [
        (["2"], "pass, proved", "claim '2': supported"),
        (["Two dogs. They look happy."], "pass, not proved", "in no claim: 'They look happy'"),
        (["5", "2"], "corrected, proved", f"corrected claim '2': supported, at {BOXES}"),
        (["5", "2 dogs. They are Ann's."], "corrected, not proved", 'in no claim: "They are Ann'),
    ],
)
def test_the_demo_is_green_only_for_a_proof(answers, heading, line):
    report = converse(DOGS, HOW_MANY, *answers).report
    console = Console(width=120, record=True)
    console.print(demo._panel(demo._Case("Dogs", "two", None, HOW_MANY), answers[0], report))
    assert ("#008000" in console.export_html(clear=False)) == report.proved
    shown = console.export_text()
    assert f"Guarded: {heading}" in shown and line in shown


def test_an_audit_counts_proofs_and_reasons(capsys):
    for answer in ("2", "2", "Cheerful."):
        converse(DOGS, HOW_MANY, answer, audit_log="log")
    converse(DOGS, "Tell me a joke.", "Ha.", images=(), audit_log="log")
    tables = {
        table.title: list(table.rows) for table in audits.read(Path("log"))[0].results[0].tables
    }
    assert tables["Proved"] == ["proved (2)", "not proved (1)", "no image (1)"]
    assert tables["Why claims are unknown"] == ["its wording couldn't be put into a claim (1)"]


def test_unread_answers_crowd_no_rejection_out_of_an_audit(monkeypatch):
    monkeypatch.setattr(audits, "_MAX_CASES", 3)
    for answer in ("Cheerful.", "5", "Cheerful.", "Cheerful.", "Cheerful."):
        converse(DOGS, HOW_MANY, answer, audit_log="log")
    ids = [json.loads(line)["report"]["id"] for line in Path("log").read_text().splitlines()]
    assert [case.report.id for case in audits.read(Path("log"))[1]] == [ids[1], *ids[3:]]
