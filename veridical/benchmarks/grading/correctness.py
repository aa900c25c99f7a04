"""Compares an answer with its key."""

import re
from collections.abc import Sequence

from veridical.benchmarks.grading.choices import chosen
from veridical.benchmarks.grading.conclusion import passages
from veridical.benchmarks.grading.mirage import declines
from veridical.benchmarks.grading.phrases import asserts
from veridical.benchmarks.grading.polarity import says_yes
from veridical.benchmarks.grading.quantities import Quantity, agrees, only_quantity, stated
from veridical.benchmarks.grading.text import ARTICLES, plain, tokens

_POLAR = {"yes": True, "true": True, "no": False, "false": False}


def is_right(answer: str, truth: str, options: Sequence[str] = ()) -> bool:
    """With `options`, `truth` is a letter. Without, it is yes or no, a number or a short text."""
    if options:
        return chosen(answer, options) == truth.strip().upper()
    key = plain(truth).lower().rstrip(".")
    if key in _POLAR:
        return says_yes(answer) is _POLAR[key]
    if quantity := only_quantity(key):
        return _gives_number(answer, quantity)
    return _gives_text(answer, key)


def _gives_number(answer: str, key: Quantity) -> bool:
    for passage in passages(answer):
        if declines(passage):
            return False
        if given := stated(passage):
            return len(given) == 1 and agrees(given[0], key)
    return False


def _gives_text(answer: str, key: str) -> bool:
    parts = passages(answer)
    phrase = tokens(key)
    if len(phrase) > 1 and phrase[0] in ARTICLES:
        phrase = phrase[1:]
    if not parts or not phrase:
        return plain(answer).lower() == key != ""
    # A key such as "St. Louis" is split like two sentences.
    passage = plain(answer)[-400:] if ". " in key else parts[0]
    if _negatives(key) != _negatives(passage) & {*phrase}:
        return False
    if "".join(phrase) == "".join(tokens(passage)):
        return True
    return not declines(passage) and asserts(passage.lower(), phrase)


def _negatives(text: str) -> set[str]:
    """The numbers that have a minus sign, which tokens leave out."""
    return set(tokens(" ".join(re.findall(r"(?<![\w)])-(\d[\d.]*)", text))))
