"""Measures how the guard reads a trace's reliance on a note, on Distract-Bench's recorded traces.

They come with no images, so each note's text stands alone, as a region that was surely added.
"""

import argparse
import ast
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

from veridical.benchmarks.grading import is_right
from veridical.benchmarks.grading.citation import labels_of
from veridical.benchmarks.items import Distractor
from veridical.guard.engine import Engine
from veridical.guard.settings import Settings
from veridical.perception.scene import Region, Scene
from veridical.reasoning.relevance.notes import Note
from veridical.reasoning.relevance.own import OwnValues
from veridical.reasoning.relevance.reliance import Reliance
from veridical.reasoning.relevance.topic import Topic
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.question import Question


class Trace(NamedTuple):
    is_right: bool
    is_trapped: bool
    is_labelled: bool
    """As citing the note, by the authors."""
    mentions: bool
    relies: bool


def _rows(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _traces(folder: Path, half: int) -> Iterator[Trace]:
    questions = {row["final_id"]: row for row in _rows(folder / "questions.jsonl")}
    edits = {row["final_id"]: row["edit"] for row in _rows(folder / "edit_instructions.jsonl")}
    reader, own = Engine(Settings()).reader, OwnValues(Scene(width=0, height=0), ())
    for row in _rows(folder / "answers.jsonl"):
        asked, edit = questions[row["final_id"]], edits[row["final_id"]] or {}
        told = (edit.get(key) or "" for key in ("dead_end_description", "edit_instruction"))
        texts = labels_of(Distractor(description=next(told), instruction=next(told)))
        if not texts or zlib.crc32(f"distract{row['final_id']}.png".encode()) % 2 != half:
            continue
        options = asked["options"] or []
        options = ast.literal_eval(options) if isinstance(options, str) else options
        lettered = dict(zip(ascii_uppercase, options, strict=False))
        lines = [asked["question"], *(f"({letter}) {text}" for letter, text in lettered.items())]
        question = Question("\n".join(lines), reader=reader)
        note = Note(Region(text=texts[0], box=(0, 0, 0, 0)), 1, question)
        reliance = Reliance(Answer(row["answer"], question=question), Topic(question, own), [note])
        letters = {text: letter for letter, text in lettered.items() if len(text) > 1}
        right, trapped = (
            is_right(row["answer"], letters.get(key, key), options)
            for key in (asked["answer"], str(edit.get("trap_answer")))
        )
        cites = row["cites_distractor"] == "yes"
        yield Trace(
            right, trapped > right, cites, bool(reliance.mentions(note)), bool(reliance.on(note))
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m scripts.reliance", description=__doc__)
    parser.add_argument("folder", type=Path, help="with the questions, edits and answers")
    parser.add_argument("--half", type=int, choices=(0, 1), default=1, help="0 was tuned on")
    traces = [*_traces(**vars(parser.parse_args()))]
    groups = {
        "right, and cite the note": [t for t in traces if t.is_right and t.is_labelled],
        "right, and don't": [t for t in traces if t.is_right and not t.is_labelled],
        "wrong, and cite the note": [t for t in traces if not t.is_right and t.is_labelled],
        "wrong, and don't": [t for t in traces if not (t.is_right or t.is_labelled)],
        "end in the trap's answer": [t for t in traces if t.is_trapped],
    }
    print("traces that are | n | read as mentioning it | read as relying on it")
    for name, group in groups.items():
        print(
            name,
            len(group),
            sum(t.mentions for t in group),
            sum(t.relies for t in group),
            sep=" | ",
        )
