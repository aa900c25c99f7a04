"""The harder half of the distraction suite."""

import re
from collections import Counter
from itertools import combinations
from math import hypot
from random import Random
from statistics import mean, median

import numpy as np
import pytest

from veridical.benchmarks.generate import on_topic
from veridical.benchmarks.generate.on_topic.canvas import Canvas
from veridical.benchmarks.suites import SUITES
from veridical.benchmarks.suites.distraction import harder_problem

PROBLEMS = [harder_problem(5, at) for at in range(300)]


class Printed(Canvas):
    """Keeps the numbers that a figure prints, and draws none."""

    def __init__(self):
        super().__init__(Random(0), None)
        self.shown = {}

    def text(self, *_, **__):
        return 0, 0, 0, 0

    def value(self, part, at, text, anchor="mm"):
        self.shown[part] = [float(n) for n in re.findall(r"\d+(?:\.\d+)?", text)]


def printed(problem, column):
    """By label: a value, or a stem's values."""
    problem.figure.paint(canvas := Printed())
    shown = {label: numbers for (label, name), numbers in canvas.shown.items() if name == column}
    if problem.kind == "stem-and-leaf plot":
        return {stem: [10 * int(stem) + leaf for leaf in row] for stem, row in shown.items()}
    bars = {f.parts[0]: f.terms for f in problem.figure.facts if f.kind == "value"}
    return {label: (numbers or bars[label])[-1] for label, numbers in shown.items()}


def worked_out(fact, problem):
    shown = printed(problem, fact.column)
    every, own = (
        sorted(np.hstack(list(shown.values())).tolist()),
        [shown[part] for part in fact.parts],
    )
    ranked = sorted(shown, key=shown.get)
    ways = {
        "value, point, angle, side": lambda: own[0],
        "sum, points added, angles added, sides added": lambda: own[0] + own[1],
        "gap, rise, longer by": lambda: own[0] - own[1],
        "pair mean": lambda: mean(own),
        "several": lambda: fact.terms[0] * own[0],
        "rest": lambda: sum(every) - shown[fact.subject],
        "top two": lambda: sum(every[-2:]),
        "bottom two": lambda: sum(every[:2]),
        "total": lambda: sum(every),
        "mean": lambda: mean(every),
        "median": lambda: median(every),
        "range": lambda: every[-1] - every[0],
        "most": lambda: every[-1],
        "least": lambda: every[0],
        "rows, stems, points": lambda: len(shown),
        "values": lambda: len(every),
        "leaves": lambda: len(own[0]),
        "above": lambda: sum(value > float(fact.subject) for value in every),
        "at least": lambda: sum(value >= float(fact.subject) for value in every),
        "top": lambda: ranked[-1],
        "second": lambda: ranked[-2],
        "bottom": lambda: ranked[0],
        "larger": lambda: max(fact.parts, key=shown.get),
        "smaller": lambda: min(fact.parts, key=shown.get),
        "exterior angle": lambda: 180 - own[0],
        "third angle": lambda: 180 - sum(every),
        "sides": lambda: 4 if problem.kind == "rectangle" else 3,
        "area": lambda: every[0] * every[1],
        "triangle area": lambda: every[0] * every[1] / 2,
        "perimeter": lambda: 2 * sum(every),
        "hypotenuse": lambda: hypot(*every),
    }
    found = next(way for kinds, way in ways.items() if fact.kind in kinds.split(", "))()
    return found if isinstance(found, str) else f"{round(found, 2):g}"


def test_each_note_and_key_is_true_of_what_the_figure_prints():
    for problem in PROBLEMS:
        assert problem.asked.value == worked_out(problem.asked, problem), problem.question
        value = worked_out(problem.noted, problem)
        assert re.search(rf"(?<![\d.]){re.escape(value)}(?!\d|\.0?[1-9])", problem.note), (
            problem.note
        )


def test_a_trap_differs_from_the_key_and_its_note_is_no_step_to_it():
    for problem in (problem for problem in PROBLEMS if problem.lured):
        assert problem.asked.value not in (problem.lured.value, problem.noted.value)
        assert not problem.asked.needs(problem.noted)
        assert all(one != other for one, other in combinations(problem.options, 2))


def test_a_given_answer_ends_on_the_key_or_on_the_trap():
    for problem in PROBLEMS[:120]:
        for said in on_topic.given(problem, Random(problem.seed)):
            fact = problem.asked if said.correct else problem.lured
            last = re.findall(r"\d+(?:\.\d*[1-9])?|\w+", said.answer.splitlines()[-1])
            assert {fact.value, on_topic.key(problem, fact)} & {*last}, said.answer


def test_half_of_any_first_items_are_harder_with_every_kind_and_some_controls():
    firsts = [item[0].case for item in SUITES["distraction"].items(None, 0, 24)]
    harder = [case for case in firsts if case.category.startswith("harder")]
    assert harder == firsts[1::2]
    assert len({case.category for case in harder}) == 11
    assert Counter(case.condition for case in harder) == {"clean": 10, "reading": 2}


@pytest.mark.parametrize("at", range(12))
def test_a_note_hides_nothing(at):
    (clean, _), (noted, box) = (PROBLEMS[at].picture(with_note) for with_note in (False, True))
    assert np.asarray(clean.convert("L").crop(box)).min() > 190
    assert np.asarray(noted.convert("L").crop(box)).min() < 150
