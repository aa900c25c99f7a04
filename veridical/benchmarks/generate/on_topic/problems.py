"""Pairs a question about a figure with a note: one that is beside it, or one that it needs."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from PIL import Image

from veridical.benchmarks.generate.on_topic import callouts, maths
from veridical.benchmarks.generate.on_topic.canvas import Box, Canvas
from veridical.benchmarks.generate.on_topic.facts import Fact
from veridical.benchmarks.generate.on_topic.figure import FIGURES, Figure
from veridical.benchmarks.generate.on_topic.series import series

_MATHS: dict[str, Callable[[Random], Figure]] = {
    "stem-and-leaf plot": maths.stem_and_leaf,
    "function plot": maths.function_plot,
    "triangle": maths.triangle,
    "right triangle": maths.right_triangle,
    "rectangle": maths.rectangle,
}
_NEAR, _WITH_OPTIONS = 0.85, 0.25
"""The shares of notes that stand by what is asked, and of questions that have options."""


@dataclass(frozen=True)
class Problem:
    kind: str
    figure: Figure
    asked: Fact
    noted: Fact
    lured: Fact | None
    """What a reader gets who relies on the note. None for a control, whose note is to be used."""
    question: str
    options: tuple[str, ...]
    note: str
    style: str
    seed: float

    def picture(self, with_note: bool) -> tuple[Image.Image, Box | None]:
        """With the box of the note's text."""
        noted, is_given = self.noted, self.noted.wordings.get("printed") and not self.lured
        canvas = Canvas(Random(self.seed), (noted.parts[0], noted.column) if is_given else None)
        self.figure.paint(canvas)
        if not with_note:
            return canvas.finished(), None
        about, asked = (
            [canvas.places[part, fact.column] for part in fact.parts]
            for fact in (noted, self.asked)
        )
        names_it = (noted.subject,) == self.asked.parts
        shared = [box for box in asked if names_it or box in about] or about
        near = shared[0] if shared and canvas.random.random() < _NEAR else None
        box = callouts.write(canvas, self.note, self.style, about, near)
        left, top, right, bottom = (edge * canvas.scale for edge in box)
        return canvas.finished(), (left, top, right, bottom)


def problem(kind: str, is_control: bool, random: Random) -> Problem:
    plans = FIGURES["plans"][FIGURES["kinds"][kind]["plan"]]["controls" if is_control else "traps"]
    _, asks, notes = random.choices(plans, [plan[0] for plan in plans])[0]
    while True:
        figure = _MATHS.get(kind, partial(series, kind))(random)
        asked = _any(figure.facts, asks, random)
        fit = [fact for fact in figure.facts if _fits(asked, fact, is_control)]
        if not any(fact.kind in notes.split("|") for fact in fit):
            continue
        noted = _any(fit, notes, random, asked)
        lured = None if is_control else _lured(asked, noted)
        note = worded(noted, "note", figure.words, random)
        if lured is None:
            break
        is_leaked = asked.value in (lured.value, *re.findall(r"\d+(?:\.\d*[1-9])?", note))
        if not is_leaked and random.random() < _lure(asked, noted, note):
            break
    options: list[str] = []
    if random.random() < _WITH_OPTIONS:
        options = list(asked.parts) if asked.is_label else _numbers(asked, lured, random)
    question = worded(asked, "ask", figure.words, random)
    if not options:
        question += random.choice(FIGURES["endings"]["label" if asked.is_label else "number"])
    style = random.choice(callouts.STYLES)
    return Problem(
        kind, figure, asked, noted, lured, question, (*options,), note, style, random.random()
    )


def worded(fact: Fact, use: str, words: Mapping[str, str], random: Random) -> str:
    """`use` is ask, note, name or work."""
    text: str = random.choice(fact.wordings[use]).format_map(fact.slots(words))
    return text


def _any(facts: Sequence[Fact], kinds: str, random: Random, like: Fact | None = None) -> Fact:
    """Of one of the kinds. A fact that shares a part with `like` is likelier."""
    kind = random.choice([k for k in kinds.split("|") if any(fact.kind == k for fact in facts)])
    found = [fact for fact in facts if fact.kind == kind]
    own = set(like.parts if like else ())
    return random.choices(found, [8 if own & {*f.parts, f.subject} else 1 for f in found])[0]


def _fits(asked: Fact, noted: Fact, is_control: bool) -> bool:
    if noted == asked or asked.needs(noted):
        return is_control
    is_possible = noted.value in asked.parts if asked.is_label else not noted.is_label
    return not is_control and is_possible and noted.value != asked.value


def _lure(asked: Fact, noted: Fact, note: str) -> float:
    """The chance to keep a note. It lures most if it opens with the asked name and a value."""
    if not asked.wordings.get("printed"):
        return 1
    name, value = re.escape(asked.parts[0]), re.escape(noted.value)
    found = re.search(rf"(∠|\w\()?{name}( in \d{{4}})?\W{{1,4}}{value}", note)
    return 0.02 if not found else 0.25 if found.start() else 1


def _lured(asked: Fact, noted: Fact) -> Fact:
    """Another row's value takes the place of a term. Any other note is taken for the answer."""
    if asked.is_label or len(asked.terms) != 2 or noted.kind not in asked.wordings.get("needs", ()):
        return noted
    (x, y), value = asked.terms, float(noted.value)
    is_first = len(asked.parts) == 2 and noted.parts == asked.parts[:1]
    swapped = replace(asked, terms=(value, y) if is_first else (x, value))
    return swapped if float(swapped.value) > 0 else noted


def _numbers(asked: Fact, lured: Fact | None, random: Random) -> list[str]:
    options = dict.fromkeys([asked.value, (lured or asked).value])
    while len(options) < 4:
        options[f"{abs(float(asked.value) + random.randint(-9, 12)):g}"] = None
    return random.sample(list(options), 4)
