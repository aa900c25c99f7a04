"""Checks the grader on Distract-Bench's recorded answers, in the folder DISTRACT_BENCH_DIR."""

import ast
import json
import os
from pathlib import Path
from statistics import mean
from typing import Any

import pytest

from veridical.benchmarks.grading import cites, is_right
from veridical.benchmarks.items import Distractor

FOLDER = os.environ.get("DISTRACT_BENCH_DIR", "")
pytestmark = pytest.mark.skipif(not FOLDER, reason="DISTRACT_BENCH_DIR is not set")


def read(name: str) -> list[dict[str, Any]]:
    with (Path(FOLDER) / f"{name}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def by_id(name: str) -> dict[str, dict[str, Any]]:
    return {row["final_id"]: row for row in read(name)}


def options_of(question: dict[str, Any]) -> list[str]:
    options = question["options"] or []
    return ast.literal_eval(options) if isinstance(options, str) else options


def truth_of(question: dict[str, Any]) -> str:
    truth: str = question["answer"]
    options = options_of(question)
    is_letter = len(truth) == 1 and truth.isupper() and "query" not in question
    return chr(65 + options.index(truth)) if truth in options and not is_letter else truth


@pytest.mark.parametrize(
    ("model", "published"), [("Qwen2.5-VL", 73.7), ("MM-Eureka", 71.9), ("OpenVLThinker", 69.4)]
)
def test_accuracy_is_near_the_published_one(model: str, published: float) -> None:
    questions = by_id("questions")
    pairs = [
        (r["answer"], questions[r["final_id"]]) for r in read("answers") if model in r["model"]
    ]
    accuracy = 100 * mean(is_right(answer, truth_of(q), options_of(q)) for answer, q in pairs)
    assert accuracy == pytest.approx(published, abs=3)


SHORT_OF_TARGET = pytest.mark.xfail(
    reason="F1 is 0.74: the labels often pass over a trace that reads the distractor and drops it",
    strict=True,
)


@pytest.mark.parametrize("least_f1", [0.72, pytest.param(0.8, marks=SHORT_OF_TARGET)])
def test_cites_agrees_with_the_model_labelled_answers(least_f1: float) -> None:
    questions, edits = by_id("questions"), by_id("edit_instructions")
    both = found = labelled = 0
    for row in read("answers"):
        if row["cites_distractor"] not in ("yes", "no"):
            continue
        question, edit = questions[row["final_id"]], edits[row["final_id"]]["edit"] or {}
        distractor = Distractor(
            description=edit.get("dead_end_description") or "",
            instruction=edit.get("edit_instruction") or "",
            trap_answer=str(edit.get("trap_answer") or ""),
        )
        options = [f"({chr(65 + i)}) {text}" for i, text in enumerate(options_of(question))]
        cited = cites(row["answer"], distractor, "\n".join([question["question"], *options]))
        label = row["cites_distractor"] == "yes"
        both, found, labelled = both + (cited and label), found + cited, labelled + label
    assert 2 * both / (found + labelled) >= least_f1
