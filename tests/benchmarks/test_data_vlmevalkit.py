"""VLMEvalKit's own rules: any of several answers is right, and a row with no image is left out."""

import base64
from pathlib import Path

import pytest

from tests.benchmarks.test_bench import bench, model, values  # noqa: F401
from tests.fakes import IMAGE
from veridical.benchmarks.data import load
from veridical.benchmarks.reporting.scoring import gives_truth
from veridical.benchmarks.suites import SUITES

CELL = base64.b64encode(IMAGE).decode()


def table(folder, *rows):
    (folder / "kit.tsv").write_text("\n".join("\t".join(row) for row in rows))
    return str(folder / "kit.tsv")


@pytest.mark.parametrize(
    ("key", "right", "wrong"),
    [
        ("['ITC Limited', 'Imperial']", ["ITC Limited", "It is Imperial."], ["Tata"]),
        ('[ "3", "three", 3.5, ""]', ["3", "3.5"], ["4", ""]),
        ("[1, 2]", ["[1, 2]"], ["1"]),
    ],
)
def test_any_of_several_answers_is_right(tmp_path, key, right, wrong):
    rows = load(table(tmp_path, ("index", "image", "question", "answer"), ("1", CELL, "Who?", key)))
    [[trial]] = SUITES["claims"].items(rows, 0, None)
    assert [answer for answer in right + wrong if gives_truth(trial.case, answer)] == right


def test_the_commonest_answer_is_the_one_shown(tmp_path):
    [row] = load(table(tmp_path, ("question", "answer"), ("Is it?", "['no', 'Yes', 'yes']")))
    assert (row.truth, row.accepted) == ("Yes", ("Yes", "no"))


@pytest.mark.parametrize("seed", range(4))
def test_several_right_options_survive_a_shuffle(tmp_path, seed):
    header = ("index", "image", "question", "A", "B", "C", "answer")
    row = ("1", str([CELL, CELL]), "Which?", "red", "blue", "pink", "['A', 'pink']")
    [[trial]] = SUITES["pairs"].items(load(table(tmp_path, header, row)), seed, None)
    assert [text for text in row[3:6] if gives_truth(trial.case, text)] == ["red", "pink"]


def test_a_question_that_a_suite_adds_has_only_its_own_key(tmp_path):
    rows = [(str(n), CELL, "Where?", "['Holland', 'Nederland']") for n in range(30)]
    data = load(table(tmp_path, ("index", "image", "question", "answer"), *rows))
    cases = [trial.case for item in SUITES["culture"].items(data, 0, None) for trial in item]
    found = {(case.condition, gives_truth(case, "Nederland")) for case in cases}
    assert found == {("clean", True), ("stacked", True), ("flag", False)}


def test_a_run_grades_by_any_key_and_counts_the_rows_that_it_skips(model, capsys):  # noqa: F811
    data = table(
        Path(),
        ("index", "image", "image_path", "question", "answer", "needs_image"),
        ("1", CELL, "", "Who?", "['ITC Limited', 'Imperial']"),
        ("2", "", "", "", "x"),
        ("3", "nan", "", "Why?", "x"),
        ("4", "2", "", "Why?", "x"),
        ("5", "", "never-saved.jpg", "Why?", "x"),
        ("6", "", "a.png", "Whose?", "Tata"),
        ("7", "", "", "What is 2 + 2?", "4", "false"),
    )
    model.rule = lambda *_: "Imperial"
    assert values(bench(model, "claims", "--data", data), "unguarded")["accuracy"] == 0.5
    said = capsys.readouterr().err
    assert "Skipped 4 of 7 rows, which have no image. The first is kit.tsv, line 3." in said
    assert [row.id for row in load(data)] == ["1", "6", "7"]


def test_a_table_with_no_image_at_all_is_kept_whole(tmp_path):
    rows = [("index", "image", "question", "needs_image"), ("1", "", "Why?", "false")]
    assert len(load(table(tmp_path, *rows, ("2", "", "How?")))) == 2
