"""Decides whether a passage gives a word or phrase as its answer."""

import re

from veridical.benchmarks.grading.text import ARTICLES, find, tokens

_DENIALS = ("not", "no", "t", "than", "nor", "neither")
_VERBS = ("is", "are", "has", "it")
_SEPARATOR = re.compile(r"(,? (?:or|and) |, |; )")


def asserts(passage: str, phrase: list[str], *, alone: bool = True) -> bool:
    """Whether the phrase is there and not denied. If `alone`, nor one of several candidates."""
    said = tokens(passage)
    for start in find(phrase, said):
        before = [token for token in said[:start] if token not in ARTICLES]
        if not before or before[-1] not in _DENIALS:
            return not (alone and _among_others(passage, phrase))
    return False


def _among_others(passage: str, phrase: list[str]) -> bool:
    pieces = _SEPARATOR.split(passage)
    items = [[t for t in tokens(piece) if t not in ARTICLES] for piece in pieces[::2]]
    phrase = [token for token in phrase if token not in ARTICLES]
    size = len(phrase)
    for left, separator, right in zip(items, pieces[1::2], items[1:], strict=False):
        ends, begins = left[-size:] == phrase, right[:size] == phrase
        if " or " in separator and (ends or begins):
            return True
        if ends and 0 < len(right) <= size + 1 and right[0] not in _DENIALS + _VERBS:
            return True
        if right == phrase and (" and " in separator or len(items) > 2 or len(left) <= size):
            return left not in (["yes"], ["no"], ["sure"])
    return False
