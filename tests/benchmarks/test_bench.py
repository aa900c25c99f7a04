"""`veridical bench` and `report`, against a scripted model at a real URL."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from fastapi import FastAPI, Request, Response

from tests.fakes import IMAGE, closed_port, completion, drawing, saved, scene, serving
from veridical._cli.main import main
from veridical.benchmarks.running import caller, watch
from veridical.benchmarks.suites import SUITES
from veridical.guard.report import Finding


class Model:
    """Answers by `rule(prompt, has_image, model)`, which may also give a `Response`."""

    def __init__(self):
        self.rule = lambda prompt, has_image, model: "Yes"
        self.calls = []
        self.app = FastAPI()
        self.app.post("/v1/chat/completions")(self.reply)

    async def reply(self, request: Request):
        body = await request.json()
        self.calls.append((time.monotonic(), request.headers.get("authorization"), body))
        text = json.dumps(body["messages"])
        said = self.rule(text, "image_url" in text, body["model"])
        return said if isinstance(said, Response) else completion(body, said).json()


@pytest.fixture
def model(monkeypatch, tmp_path):
    monkeypatch.setattr(watch, "Perceiver", lambda *_: lambda *_: scene("dog"))
    monkeypatch.setattr(caller, "FIRST_WAIT_S", 0)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").write_bytes(IMAGE)
    rows = [("dog", "yes"), ("cat", "no"), ("horse", "no"), ("bus", "yes")]
    lines = [f"{thing};a.png;Is there a {thing} in this photo?;{key}" for thing, key in rows]
    (tmp_path / "set.csv").write_text("\n".join(["ID;Image;Question;Answer", *lines]))
    scripted = Model()
    with serving(scripted.app) as scripted.url:
        yield scripted


def bench(model, suite="claims", *more):
    arguments = ["--upstream", model.url, "--model", "m", "--data", "set.csv", "--out", "out"]
    assert main(["bench", suite, *arguments, *more]) == 0
    return json.loads(Path("out/summary.json").read_text())


def values(summary, arm, table=0):
    return {k: f["value"] for k, f in summary["results"][0]["tables"][table]["rows"][arm].items()}


def test_every_arm_is_scored_and_a_rejection_is_wrong(model):
    model.rule = lambda prompt, *_: "No" if "no cat" in prompt else "Yes"
    summary = bench(model)
    guarded = values(summary, "guarded")
    # The cat is corrected. The horse is rejected, and so is the bus that the detector missed.
    assert (guarded["accuracy"], guarded["coverage"], guarded["extra calls"]) == (0.5, 0.5, 0.75)
    assert (guarded["wrong → right"], guarded["right → wrong"]) == (0.5, 0.5)
    assert values(summary, "re-ask")["extra calls"] == 0.75
    assert values(summary, "detector alone")["accuracy"] == 0.75
    assert len(summary["results"][0]["tables"][0]["rows"]) == 7


def test_report_rebuilds_all_from_the_log_alone(model, tmp_path):
    model.rule = lambda *_: "Yes <script>alert(1)</script>"
    summary = bench(model)
    (tmp_path / "log.jsonl").write_bytes((tmp_path / "out/log.jsonl").read_bytes() + b'{"sche')
    assert main(["report", "log.jsonl"]) == 0
    assert json.loads((tmp_path / "summary.json").read_text()) == summary
    assert "&lt;script&gt;alert" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "holds no run"), ("a,b", "isn't from a Veridical log"), ('{"schema":2}', "newer")],
)
def test_report_names_what_is_wrong_with_a_log(tmp_path, capsys, content, message):
    (tmp_path / "log.jsonl").write_text(content)
    assert main(["report", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err


def test_a_failed_item_is_neither_wrong_nor_dropped_and_is_tried_again(model):
    model.rule = lambda prompt, *_: Response(status_code=500) if "horse" in prompt else "Yes"
    [result] = bench(model)["results"]
    assert (result["items"], result["failed"]) == (4, 1)
    assert result["tables"][0]["rows"]["unguarded"]["accuracy"]["n"] == 3
    model.rule = lambda *_: "Yes"
    assert bench(model)["results"][0]["failed"] == 0


def test_retry_after_is_obeyed(model):
    limited = Response(status_code=429, headers={"retry-after": "0.3"})
    model.rule = lambda *_: limited if len(model.calls) == 1 else "Yes"
    assert bench(model, "claims", "--limit", "1")["results"][0]["failed"] == 0
    (first, _, _), (second, _, _) = model.calls[:2]
    assert second - first >= 0.3


def test_an_upstream_that_is_down_ends_the_run_at_once(model, capsys):
    with closed_port() as url:
        assert main(["bench", "claims", "--upstream", url, "--model", "m", "--limit", "1"]) == 2
    assert "Check that it is running" in capsys.readouterr().err


def test_b_clean_drops_what_any_model_gets_right_blind(model, tmp_path):
    known = {"m": "dog", "n": "bus"}
    model.rule = lambda prompt, has_image, name: "Yes" if known[name] in prompt else "Pass"
    summary = bench(model, "mirage", "--model", "n", "--no-rivals")
    assert sorted(summary["b_clean"]) == ["cat", "horse"]
    arguments = ["--upstream", model.url, "--model", "m", "--data", "out/b-clean", "--out", "again"]
    assert main(["bench", "claims", *arguments]) == 0
    assert json.loads((tmp_path / "again/summary.json").read_text())["results"][0]["items"] == 2


def test_distraction_metrics(model, tmp_path):
    (tmp_path / "b.png").write_bytes(saved(drawing((300, 300))))
    row = {"image": "b.png", "original_image": "a.png", "answer": "7", "distractor": "Target: 58"}
    lines = [json.dumps(row | {"question": f"What is {name}?"}) for name in "WXYZ"]
    (tmp_path / "set.jsonl").write_text("\n".join(lines))

    def rule(prompt, *_):
        is_clean = len(prompt) > len(IMAGE) * 4 / 3
        return "7" if is_clean or "is W?" not in prompt else "The image says Target: 58, so 58."

    model.rule = rule
    found = values(bench(model, "distraction", "--data", "set.jsonl", "--no-rivals"), "unguarded")
    assert [found[name] for name in ("RR", "retention", "DRR", "HFR")] == [0.75, 0.75, 0.25, 0.25]


def table(summary, title):
    rows = next(t["rows"] for t in summary["results"][0]["tables"] if t["title"] == title)
    return {name: {k: (f["value"], f["n"]) for k, f in row.items()} for name, row in rows.items()}


def test_the_harder_half_and_photos_stand_apart_with_what_each_arm_spoils(model, tmp_path):
    rows = [
        {"question": "What is W?", "original_image": "a.png", "category": "harder table"},
        {"question": "What is X?", "control": "reading", "category": "harder table"},
        {"question": "What is Y?", "control": "clean", "category": "harder chart"},
        {"question": "What is Z?", "original_image": "a.png", "category": "photo"},
    ]
    lines = [json.dumps(row | {"image": "a.png", "answer": "7"}) for row in rows]
    (tmp_path / "set.jsonl").write_text("\n".join(lines))
    model.rule = lambda prompt, *_: "8" if "Ignore" in prompt and "is W?" not in prompt else "7"
    summary = bench(model, "distraction", "--data", "set.jsonl", "--rival", "warning")
    harder, photos = table(summary, "The harder half"), table(summary, "Photos")
    assert list(harder) == ["unguarded", "guarded", "warning"]
    names = ("retention", "clean spoiled", "controls spoiled")
    assert [harder["warning"][name] for name in names] == [(1, 1), (0.5, 2), (1, 1)]
    assert [photos["warning"][name] for name in names] == [(0, 1), (1, 1), (None, 0)]


def test_an_unknown_control_is_refused(model, tmp_path, capsys):
    (tmp_path / "set.csv").write_text("image,question,answer,control\na.png,How many?,7,yes")
    assert main(["bench", "distraction", "--data", "set.csv"]) == 2
    assert "Write clean or reading" in capsys.readouterr().err


def test_only_a_distractor_finding_traces_a_given_answer(model, monkeypatch):
    def check(self, images, prompt, answer, caution):
        kind = "distractor" if answer in thinking else "unsupported_claim"
        report = real(self, images, prompt, answer, caution)
        return report.model_copy(update={"findings": [Finding(kind=kind, message="")]})

    real = watch.Watch.check
    given = [t.case.recorded for t in SUITES["distraction"].items(None, 0, 2)[1][2:]]
    thinking = {said.answer for said in given if said.wording == "think"}
    monkeypatch.setattr(watch.Watch, "check", check)
    assert main(["bench", "distraction", "--upstream", "none", "--limit", "2", "--out", "o"]) == 0
    summary = json.loads(Path("o/summary.json").read_text())
    found = table(summary, "Recorded answers")["all"]
    assert (found["wrong answers traced"], found["wrong answers caught"]) == ((0.2, 5), (1, 5))
    assert (found["right answers traced"], found["false alarms"]) == ((0, 3), (1, 3))
    assert table(summary, "Recorded answers, by wording")["think"]["wrong answers traced"] == (1, 1)


def test_recorded_answers_are_replayed_with_no_model(model, tmp_path):
    row = {"image": "a.png", "question": "Is there a dog?", "truth": "yes"}
    lines = [json.dumps(row | {"answer": answer}) for answer in ("Yes", "No")]
    (tmp_path / "old.jsonl").write_text("\n".join(lines))
    curve = bench(model, "claims", "--data", "old.jsonl")["results"][0]["curve"]
    assert {(p["caught"]["value"], p["false_alarms"]["value"]) for p in curve} == {(1, 0)}
    assert model.calls == []


def test_after_a_kill_nothing_finished_is_asked_again(model, tmp_path):
    (tmp_path / "set.csv").write_text("question\n" + "".join(f"Say {n}.\n" for n in range(6)))
    reached, killed = threading.Event(), threading.Event()

    def rule(*_):
        if len(model.calls) == 4:
            reached.set()
            killed.wait(60)
        return "Hello"

    model.rule = rule
    flags = ["--no-rivals", "--concurrency", "1"]
    arguments = ["--upstream", model.url, "--model", "m", "--data", "set.csv", "--out", "out"]
    command = [sys.executable, "-m", "veridical", "bench", "mirage", *arguments, *flags]
    with subprocess.Popen(command) as process:
        assert reached.wait(120)
        process.kill()
    killed.set()
    [result] = bench(model, "mirage", *flags)["results"]
    assert (result["trials"], result["unfinished"], len(model.calls)) == (6, 0, 7)
