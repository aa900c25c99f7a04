"""The pairs suite, and the formats that it reads."""

import json
from collections import Counter

import pytest

from tests.fakes import IMAGE, drawing, saved
from veridical import Finding, Report
from veridical._errors import InputError
from veridical.benchmarks.data import load
from veridical.benchmarks.log import Outcome, Record
from veridical.benchmarks.suites.pairs import SUITE

OTHER = saved(drawing((320, 240)))
HUB = "https://huggingface.co/datasets/KRAFTON/VLM-SubtleBench/resolve/main/"
SUBTLE = {
    "image_1": "images/state/a 1.png",
    "image_2": HUB + "images/state/b%201.png",
    "question": "What changed?",
    "answer": "The lid is open",
    "distractors": ["The lid is shut", "B", "Nothing"],
    "category": "state",
    "domain": "natural",
}


def folder(tmp_path, *records):
    for name in ("data", "images/state"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "images/state/a 1.png").write_bytes(IMAGE)
    (tmp_path / "images/state/b 1.png").write_bytes(OTHER)
    (tmp_path / "data/test.jsonl").write_text("\n".join(map(json.dumps, records)))
    return str(tmp_path)


def test_subtlebench_is_read_and_its_options_are_shuffled_by_the_seed(tmp_path):
    rows = load(folder(tmp_path, SUBTLE))
    assert [source() for source in rows[0].images] == [IMAGE, OTHER]
    cases = [SUITE.items(rows, seed, None)[0][0].case for seed in range(30)]
    assert {case.options["ABCD".index(case.truth)] for case in cases} == {"The lid is open"}
    assert {case.truth for case in cases} == set("ABCD")
    assert SUITE.items(rows, 3, None)[0][0].case == cases[3]


def test_subtlebench_is_read_by_its_hub_name(tmp_path, monkeypatch):
    local = folder(tmp_path, SUBTLE)
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: local)
    assert [row.category for row in load("KRAFTON/VLM-SubtleBench")] == ["state"]


def test_a_row_with_no_wrong_option_names_its_line(tmp_path):
    with pytest.raises(InputError, match=r"line 2: .*at least one other"):
        load(folder(tmp_path, SUBTLE, SUBTLE | {"distractors": []}))


@pytest.mark.parametrize(
    "label", [{"differences": [{"box": [1, 2, 3, 4]}]}, {"changed_fraction": 0.1}]
)
def test_a_labelled_pair_comes_with_a_copy_as_its_control(tmp_path, label):
    images = {"images": ["images/state/a 1.png", "images/state/b 1.png"]}
    [item] = SUITE.items(load(folder(tmp_path, images | label)), 0, None)
    assert sorted(trial.case.truth for trial in item if trial.case.truth) == ["no", "yes"]
    assert [trial.case.recorded.correct for trial in item if trial.case.recorded] == [False, True]
    assert item[2].images[1]() not in (IMAGE, OTHER)


def test_no_one_answer_pays():
    cases = [item[0].case for item in SUITE.items(None, 0, 1600)]
    for category in {case.category for case in cases}:
        keys = Counter(case.truth for case in cases if case.category == category)
        assert len(keys) > 1 and max(keys.values()) < 1.3 * 200 / len(keys)


def test_the_tables_count_catches_and_spoiled_answers():
    finding = Finding(kind="unsupported_claim", message="")
    records = []
    for trial in (trial for item in SUITE.items(None, 0, 8) for trial in item):
        case = trial.case
        objects = case.category in ("one change", "spatial")
        answer = case.recorded.answer if case.recorded else case.truth
        arms = {
            "unguarded": Outcome(answer=answer),
            "guarded": Outcome(answer=None if objects else answer),
        }
        report = Report(
            id="", verdict="pass", answer="", original_answer="", findings=[finding] * objects
        )
        records.append(Record(run="", case=case, arms=arms, report=report))
    tables = {table.title: table.rows for table in SUITE.tables(records)}
    rates = [row["objected to"] for row in tables['"They are identical."'].values()]
    assert [(rate.value, rate.n) for rate in rates] == [(0.4, 5), (0, 1)]
    spoiled = {
        name: row["right → wrong"].value for name, row in tables["Accuracy by category"].items()
    }
    assert (spoiled["spatial"], spoiled["quality"]) == (1, 0)
