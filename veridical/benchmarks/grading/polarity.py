"""Reads an answer as a yes or a no."""

import re

from veridical.benchmarks.grading.conclusion import passages
from veridical.benchmarks.grading.mirage import declines
from veridical.benchmarks.grading.vocabulary import any_of, pattern

_YES, _NO = any_of("yes"), any_of("no")
_BOTH = re.compile(rf"{_YES} ?(?:or|and|/|,) ?{_NO}(?! (?!in)\w)|{_NO} ?(?:or|and|/) ?{_YES}")
_WORD = re.compile(rf"(?:^\W*|[,:] |is )\"?(?:(?P<yes>{_YES})|{_NO})(?=\W*$|[,:;]| -)|^(?P<y>yes) ")
_ECHO = re.compile(r"(?:is|are|does|do|can|was|were) (?:there|the|this|it|you|an?)\b")
_DENYING = pattern("denying")
_AFFIRMING = pattern("affirming")
_CLAUSE_END = re.compile(r"[;,] (?:but|although|though|and|which|only|just)\b| but | that | with ")


def says_yes(answer: str) -> bool | None:
    """None if it says neither, says both, or declines."""
    parts = [passage.lower() for passage in passages(answer)]
    if not parts or _BOTH.search(parts[0]):
        return None
    for part in parts:
        if word := _WORD.search(part):
            return bool(word["yes"] or word["y"])
    for part in parts:
        if declines(part) or _ECHO.match(part):
            return None
        clause = _CLAUSE_END.split(part)[0]
        if _DENYING.search(clause):
            return False
        if _AFFIRMING.search(clause) or _AFFIRMING.search(part):
            return True
    return None
