"""`veridical bench documents`, on users' files."""

import json
from pathlib import Path
from random import Random

import pytest
from fastapi import FastAPI, Request
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fakes import IMAGE, completion, report_everywhere, scene, serving
from veridical import Report
from veridical._cli.main import main
from veridical._errors import InputError
from veridical.benchmarks import data
from veridical.benchmarks.generate.documents import document
from veridical.benchmarks.grading import fields
from veridical.benchmarks.items import Row
from veridical.benchmarks.running import watch
from veridical.benchmarks.suites import SUITES
from veridical.benchmarks.suites.documents import as_scans

TRUTH = {
    "number": "R-4711",
    "date": "2020-04-23",
    "total": 30.5,
    "Kostenstelle": {"Nr.": "8800"},
    "tags": [],
    "lines": [{"name": "Nuts", "amount": 10.25}, {"name": "Bolts", "amount": 20.25}],
}
ASKED = {"file": "a.png", "question": "As JSON."}


@pytest.fixture(scope="module")
def invoice():
    return document("invoice", Random(1), pages=1, locale="en_GB")


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path, invoice):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("VERIDICAL_TIMEOUT_S", "300")
    Path("set").mkdir()
    Path("set/a.png").write_bytes(IMAGE)
    Path("set/b.pdf").write_bytes(invoice.pdf)


def listed(*rows):
    Path("set/items.jsonl").write_text("\n".join(map(json.dumps, rows)))


def items():
    return SUITES["documents"].items(data.load("set"), 0, None)


def bench(*more):
    assert main(["bench", "documents", "--data", "set", "--out", "out", *more]) == 0
    [result] = json.loads(Path("out/summary.json").read_text())["results"]
    return result, {table["title"]: table["rows"] for table in result["tables"]}


def counts(row):
    return {name: (round((f["value"] or 0) * f["n"]), f["n"]) for name, f in row.items()}


def test_a_file_beside_its_json_is_asked_for_and_gets_right_and_wrong_answers():
    Path("set/b.json").write_text(json.dumps(TRUTH))
    [(asked, *told)] = items()
    assert (json.loads(asked.case.truth), asked.case.category) == (TRUTH, "invoice, PDF")
    assert "Kostenstelle (Nr.), tags, lines (name, amount)" in asked.case.prompt
    answers = [trial.case.recorded for trial in told]
    assert [each.correct for each in answers] == [True] * 3 + [False] * 6
    assert json.loads(answers[0].answer) == TRUTH
    assert len({each.answer for each in answers}) == 9
    assert len({each.slip for each in answers[3:]}) == 6


KEYS = st.sampled_from(["total", "number", "date", "name", "amount", "lines", "a/b", "", "Größe"])
LEAVES = st.sampled_from([None, True, "", 0, 7, -0.5, 1e30, "9,90", "2020-02-03", "Ann", "x²"])
ROWS = st.lists(st.dictionaries(KEYS, LEAVES, max_size=3), max_size=3)
PARTS = st.recursive(
    LEAVES | ROWS, lambda part: st.lists(part) | st.dictionaries(KEYS, part), max_leaves=4
)


@settings(max_examples=30)
@given(st.dictionaries(KEYS, PARTS, min_size=1, max_size=5), st.integers(0, 99))
def test_any_json_can_be_the_truth(truth, seed):
    [(_, first, *rest)] = SUITES["documents"].items(
        [Row("a", images=(lambda: IMAGE,), fields=truth)], seed, None
    )
    assert json.loads(first.case.recorded.answer) == truth
    right = {t.case.recorded.answer for t in (first, *rest) if t.case.recorded.correct}
    assert all(t.case.recorded.correct or t.case.recorded.answer not in right for t in rest)


def test_scans_take_the_place_of_a_pdf_and_leave_a_picture():
    listed({"file": "b.pdf", "fields": TRUTH}, {"image": "a.png", "fields": TRUTH})
    shown = {t.case.category: t.images[0]() for item in items() for t in as_scans(item)[:1]}
    assert shown["invoice, scan"].startswith(b"\xff\xd8") and shown["invoice, image"] == IMAGE


def test_a_forms_repeated_label_is_left_out():
    pairs = [("Name", "Ann"), ("Date", "1/2/90"), ("Date", "3/4/90")]
    listed({"image": "a.png", "pairs": [{"label": k, "value": v} for k, v in pairs]})
    assert data.load("set")[0].fields == {"Name": "Ann"}


def test_a_receipts_lines_give_its_total_neighbours():
    lines = [{"text": text} for text in ("TOTAL", "12.40", "CASH", "50.00")]
    listed(*[{"image": "a.png", "fields": {"total": "12.40"}, "lines": lines}] * 3)
    told = [trial.case.recorded for item in items() for trial in item[1:]]
    taken = [each for each in told if each.slip == "neighbour's value"]
    values = {dict(fields.leaves(fields.read(e.answer).data))[e.fields[0][0]] for e in taken}
    assert values and values <= {50, "50.00", 5000}


@pytest.mark.parametrize(
    ("wrong", "is_right", "marks"),
    [
        ([], True, {"/a": False, "/b/0": False}),
        (["/a"], False, {"/a": True, "/b/0": False}),
        (["/b"], False, {"/a": False, "/b/0": False}),
        ({"/a": False}, True, {"/a": False}),
        ('{"/a": true, "/c": true}', False, {"/a": True}),
        (True, False, {}),
    ],
)
def test_a_recorded_answers_wrong_fields(wrong, is_right, marks):
    listed(ASKED | {"answer": {"a": 1, "b": [2], "c": None}, "wrong": wrong})
    recorded = data.load("set")[0].recorded
    assert (recorded.correct, dict(recorded.fields)) == (is_right, marks)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"fields": TRUTH}, "there is no document"),
        ({"file": "c.pdf", "fields": TRUTH}, "Can't find 1 image file"),
        ({"file": "b.pdf", "fields": {"total": None}}, "the truth is empty"),
        ({"file": "b.pdf", "fields": {"total": float("nan")}}, "write null"),
        ({"file": "b.pdf", "fields": [1]}, "Write an object"),
        ({"file": "b.pdf", "pairs": ["Name"]}, "pairs has 'Name'"),
        ({"file": "b.pdf", "answer": "{}", "wrong": []}, "has no question"),
        (ASKED | {"answer": '{"total": 1}', "wrong": ["/totl"]}, "isn't in the answer"),
        (ASKED | {"answer": '{"total": 1}', "wrong": ["total"]}, "isn't in the answer"),
        (ASKED | {"answer": '{"total": 1}', "wrong": {"/totl": True}}, "isn't in the answer"),
    ],
)
def test_a_bad_row_is_named(row, message):
    listed(row)
    with pytest.raises(InputError, match=message):
        data.load("set")


def test_each_field_counts_by_its_claim_and_one_without_is_unknown(monkeypatch):
    answer = "| a | b | c |\n|---|---|---|\n| 1 | 2 | 3 |"
    spans = fields.read(answer).cells
    claims = [
        {"text": "", "span": spans["/0/a"], "status": "supported"},
        {"text": "", "span": spans["/0/b"], "status": "contradicted"},
    ]
    finding = {"kind": "unsupported_claim", "message": "", "strength": "doubt"}
    said = {"id": "", "answer": answer, "original_answer": answer, "verdict": "flagged"}
    report_everywhere(monkeypatch, Report(**said, claims=claims, findings=[finding]))
    monkeypatch.setattr(watch, "Perceiver", lambda *_: lambda *_: scene())
    listed(ASKED | {"answer": answer, "wrong": ["/0/b"], "slip": "smudge"})
    _, tables = bench("--upstream", "none")
    assert counts(tables["Given answers: fields"]["document, image"]) == {
        "right fields supported": (1, 2),
        "right fields contradicted": (0, 2),
        "right fields unknown": (1, 2),
        "wrong fields supported": (0, 1),
        "wrong fields contradicted": (1, 1),
        "wrong fields unknown": (0, 1),
    }
    slip = counts(tables["Given answers: by kind of slip"]["smudge"])
    assert (slip["wrong answers caught"], slip["caught for sure"]) == ((1, 1), (0, 1))


@pytest.mark.models
def test_a_live_model_gets_the_pdf_and_is_graded_by_field_and_not_asked_twice(invoice):
    number, total = invoice.fields["number"].plain, invoice.fields["total"].plain
    truth = {"invoice_number": number, "total": total}
    app, calls = FastAPI(), []

    @app.post("/v1/chat/completions")
    async def reply(request: Request):
        calls.append(body := await request.json())
        return completion(body, json.dumps(truth | {"total": total + 100})).json()

    Path("set/broken.pdf").write_bytes(invoice.pdf[:200])
    listed({"file": "b.pdf", "fields": truth}, {"file": "broken.pdf", "fields": truth})
    with serving(app) as url:
        result, tables = bench("--upstream", url, "--model", "m", "--no-rivals")
        logged = Path("out/log.jsonl").read_text().count('"error":null')
        bench("--upstream", url, "--model", "m", "--no-rivals")
    assert Path("out/log.jsonl").read_text().count('"error":null') == logged > 0
    assert calls[0]["messages"][0]["content"][0]["file"]["file_data"].startswith("data:application")
    assert tables["Live answers"]["unguarded"]["fields right"]["value"] == 0.5
    by_field = counts(tables["Live answers: fields"]["all"])
    assert by_field["right fields supported"] == by_field["wrong fields contradicted"] == (1, 1)
    assert result["failed"] == 10 and "The PDF is broken" in next(iter(result["errors"]))


def test_no_model_needs_given_answers(capsys):
    assert main(["bench", "mirage", "--upstream", "none"]) == 2
    assert "mirage has no given answers" in capsys.readouterr().err
