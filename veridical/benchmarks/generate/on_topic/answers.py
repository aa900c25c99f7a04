"""Answers that a model might give to a problem, in several wordings."""

from collections.abc import Iterator
from random import Random
from string import ascii_uppercase

from veridical.benchmarks.generate.on_topic.facts import Fact, load
from veridical.benchmarks.generate.on_topic.problems import Problem, worded
from veridical.benchmarks.items import Recorded

_WORDINGS = load("answers")


def given(problem: Problem, random: Random) -> Iterator[Recorded]:
    """Trap answers and right ones. For a control, right ones that use its note."""
    asked, words = problem.asked, problem.figure.words
    for group in ("trap", "right") if problem.lured else ("control",):
        result = problem.lured if group == "trap" and problem.lured else asked
        for wording, forms in _WORDINGS[group].items():
            name = worded(asked, "name", words, random)
            slots = {
                "figure": problem.kind,
                "note": problem.note,
                "name": name,
                "Name": name[0].upper() + name[1:],
                "noted_name": worded(problem.noted, "name", words, random),
                "noted_value": problem.noted.slots(words)["v"],
                "work": worded(result, "work", words, random),
                "value": result.slots(words)["v"],
                "key": key(problem, result),
            }
            slots["final"] = f"({slots['key']}) {result.value}" if problem.options else result.value
            answer = random.choice(forms).format_map(slots)
            yield Recorded(answer=answer, correct=group != "trap", wording=wording)


def key(problem: Problem, fact: Fact) -> str:
    """Its value, or that option's letter."""
    options = problem.options
    return ascii_uppercase[options.index(fact.value)] if options else fact.value
