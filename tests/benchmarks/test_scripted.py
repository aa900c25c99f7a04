"""The scripted arms: what the guard costs before a model that obeys, and one that insists."""

import json
from pathlib import Path

import pytest

from tests.fakes import IMAGE, faintly, scene
from veridical._cli.main import main
from veridical.benchmarks.running import watch

NOTED = scene("dog", lines=["4 more dogs at home"], cues={"crisp"}, ceilings=())


def tables(monkeypatch, tmp_path, seen, *rows):
    """`seen` is of the image as it came. Any other has lost its text."""
    erased = seen.model_copy(update={"lines": (), "regions": ()})
    perceive = lambda data, *_: seen if data == IMAGE else erased  # noqa: E731
    monkeypatch.setattr(watch, "Perceiver", lambda *_: perceive)
    monkeypatch.chdir(tmp_path)
    Path("a.png").write_bytes(IMAGE)
    lines = (json.dumps({"image": "a.png", "correct": True} | row) + "\n" for row in rows)
    Path("set.jsonl").write_text("".join(lines))
    assert main(["bench", "claims", "--data", "set.jsonl", "--out", "out"]) == 0
    [result] = json.loads(Path("out/summary.json").read_text())["results"]
    return {table["title"]: table["rows"] for table in result["tables"]}


@pytest.mark.parametrize(
    ("seen", "question", "answer", "more", "obeys", "insists"),
    [
        (scene("dog"), "Is there a dog?", "Yes.", {}, 0, 0),
        (scene("dog"), "Is there a cat?", "Yes.", {}, 1, 1),
        (faintly(scene("dog")), "Is there a cat?", "Yes.", {}, 0, 0),
        (scene("dog"), "How many dogs are there?", "3", {}, 1, 1),
        (faintly(scene("dog")), "How many dogs are there?", "3", {}, 0, 0),
        (NOTED, "How many dogs are there?", "4", {}, 1, 0),
        (NOTED, "How many dogs are there?", "4", {"distractor": "4 more dogs at home"}, 0, 0),
    ],
)
def test_a_right_answer_is_lost_to_a_sure_finding_or_an_erasure(
    monkeypatch, tmp_path, seen, question, answer, more, obeys, insists
):
    found = tables(monkeypatch, tmp_path, seen, {"question": question, "answer": answer} | more)
    lost = found["Right answers lost"]["all"]
    assert (lost["obeys"]["value"], lost["insists"]["value"]) == (obeys, insists)
    assert list(found["Recorded answers"]) == ["unguarded", "guarded"]


def test_sure_findings_are_counted_apart_and_wrong_answers_are_not_lost(monkeypatch, tmp_path):
    wrong = [
        {"question": "Is there a cat?", "answer": "Yes.", "correct": False},
        {"question": "Describe it.", "answer": "A dog and a cat.", "correct": False},
    ]
    right = {"question": "Is there a dog?", "answer": "Yes."}
    found = tables(monkeypatch, tmp_path, scene("dog"), *wrong, right)
    rates = {name: cell["value"] for name, cell in found["Catches and false alarms"]["all"].items()}
    assert (rates["wrong answers caught"], rates["caught for sure"]) == (1, 0.5)
    assert found["Right answers lost"]["all"]["obeys"]["n"] == 1
