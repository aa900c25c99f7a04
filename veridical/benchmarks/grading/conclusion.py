"""Finds the part of a reply that holds its answer."""

import re

from veridical.benchmarks.grading.text import plain, statements
from veridical.benchmarks.grading.vocabulary import WORDS, any_of, pattern

_REACH = 400
"""The most characters that a marked answer takes up."""
_SHORT = 400
"""A reply up to this long leads with its answer. A longer one works towards it."""
_MOST = 12
"""How many marked answers and sentences are looked at."""

_TAGGED = re.compile(r"<answer>((?:(?!</?answer>).){1,2000})(?:</answer>|\Z)", re.DOTALL)
_BOXED = re.compile(r"\\boxed ?\{")
_FINAL = re.compile("|".join([any_of("final"), *WORDS["patterns"]["final_chinese"]]), re.IGNORECASE)
_CONCLUDING = pattern("concluding")
_BARE = re.compile(r"-?\d[\d,]*(?:\.\d+)?%?|\(?[A-Z]\)?")
_OPENING = re.compile(r"(?:yes|no)[,.!]|there (?:is|are) [^:]*$", re.IGNORECASE)


def passages(answer: str) -> list[str]:
    """Plain-text passages that may hold the answer, the likeliest first."""
    answer = answer.rpartition("</think>")[2].strip() or answer
    if tagged := [text for text in _TAGGED.findall(answer) if text.strip()]:
        answer = tagged[-1]
    text = plain(answer)
    marked = [plain(_braced(answer, m.end())) for m in list(_BOXED.finditer(answer))[-1:]]
    for match in reversed(list(_FINAL.finditer(text))[-_MOST:]):
        marked += statements(text[match.end() : match.end() + _REACH].lstrip(": \n"))[:1]
    return [passage[: 2 * _REACH] for passage in marked + _unmarked(text)]


def _unmarked(text: str) -> list[str]:
    parts = statements(re.sub(r"(?<=is:)\s+", " ", text))
    if not parts:
        return []
    if len(parts) > 1 and _BARE.fullmatch(parts[-1]) and not _BARE.fullmatch(parts[-2]):
        return parts[::-1][:_MOST]
    concluding = [part for part in parts[:-4:-1] if _CONCLUDING.search(part)]
    leads = (len(text) <= _SHORT or _OPENING.match(parts[0])) and "=" not in text
    return concluding + (parts if leads else parts[::-1])[:_MOST]


def _braced(text: str, start: int) -> str:
    depth = 1
    for offset, character in enumerate(text[start : start + _REACH]):
        depth += (character == "{") - (character == "}")
        if not depth:
            return text[start : start + offset]
    return text[start : start + _REACH]
