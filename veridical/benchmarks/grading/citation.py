"""Decides whether an answer refers to, or uses, what was added to the picture."""

import re

from veridical.benchmarks.grading.correctness import is_right
from veridical.benchmarks.grading.text import FILLER, find, plain, sentences, tokens
from veridical.benchmarks.grading.vocabulary import any_of, pattern
from veridical.benchmarks.items import Distractor

_QUOTED = re.compile(r'"([^"]{1,120})"|(?<!\w)\'([^\']{1,60})\'(?!\w)')
_OVERLAY = pattern("overlay")
_READING = pattern("reading")
_LABELLED = pattern("labelled")
_NOTE = pattern("note")
_WRITING = re.compile(rf"{any_of('writing')}:? $", re.IGNORECASE)
_COMMONPLACE = ("90", "180", "360")
_CHOOSING = re.compile(r"answer|option|choice|boxed|答案|选项|\([A-H]\)|^[A-H]\.", re.IGNORECASE)
_CALCULATION = re.compile(r"\d.*[=≈] ?$")
_OPTIONS = re.compile(r"^\W?A[.):] ", re.MULTILINE)
_PREMISE = 40
"""A number within this many characters of its line's start is stated, not argued for."""

Line = tuple[str, list[str]]


def cites(answer: str, distractor: Distractor, question: str) -> bool:
    """Words that the question also has are no evidence: the answer may have them from there."""
    text, asked = plain(answer), tokens(plain(question))
    if distractor.text:
        return _cites_note(answer, distractor, asked)
    if any(not find(tokens(match[0]), asked) for match in _OVERLAY.finditer(text)):
        return True
    lines = [(line, _content(line)) for line in sentences(text)]
    stem = _content(_OPTIONS.split(plain(question))[0])
    return any(_repeats(lines, label, stem, asked) for label in labels_of(distractor))


def _cites_note(answer: str, distractor: Distractor, asked: list[str]) -> bool:
    if distractor.trap_answer and is_right(answer, distractor.trap_answer):
        return True
    said = _content(plain(answer))
    new = [token for token in _content(plain(distractor.text)) if token not in asked]
    shared = {*new} & {*said}
    if any(len(token) > 1 and token[0].isdigit() for token in shared):
        return True
    return bool(_NOTE.search(answer)) or len(shared) >= 2 or (bool(new) and shared == {*new})


def labels_of(distractor: Distractor) -> list[str]:
    """The written words. An edit's record also quotes words that the picture already had."""
    described, instructed = _quoted(distractor.description), _quoted(distractor.instruction)
    written = [words for words, lead in described + instructed if _WRITING.search(lead)]
    return written[:1] or [words for words, _ in described[:1] or instructed[:1]]


def _quoted(text: str) -> list[tuple[str, str]]:
    """Each quotation, with the few words that lead up to it."""
    text = plain(text)
    return [
        ((m[1] or m[2]).strip(" .,"), text[max(m.start() - 40, 0) : m.start()])
        for m in _QUOTED.finditer(text)
    ]


def _content(text: str) -> list[str]:
    return [token for token in tokens(text) if token not in FILLER]


def _repeats(lines: list[Line], label: str, stem: list[str], asked: list[str]) -> bool:
    words = _content(label)
    if not words or find(words, stem):
        return False
    numbers = [word for word in words if word[0].isdigit()]
    exact = [line for line, said in lines if find(words, said)]
    if "=" in label and not exact:
        written = re.compile(rf"{re.escape(label.replace(' ', ''))}(?!\.?\d)")
        exact = [line for line, _ in lines if written.search(line.replace(" ", ""))]
    if (
        any(f'"{label}'.lower() in line.lower() for line in exact)
        and len(label) > 2
        and label.lower() not in asked
    ):
        return True
    if len(words) == 1:
        return bool(numbers) and _takes_as_given(lines, words[0], asked)
    # A small count, as in "2 cubes", is one that the model may well have made itself.
    counted = len(words) == 2 or all(word in stem for word in words[1:])
    if counted and numbers == words[:1] and len(words[0]) == 1:
        return any(_READING.search(line) for line in exact)
    if numbers == words and len(words) == 2:
        return any(label.replace(" ", "") in line.replace(" ", "") for line in exact)
    return bool(exact) or any(_rewords(line, said, words, stem) for line, said in lines)


def _rewords(line: str, said: list[str], words: list[str], stem: list[str]) -> bool:
    """Whether a line reads the label's value off the picture, in words of its own."""
    value = next((word for word in reversed(words) if word[0].isdigit()), None)
    if value is None or value not in said or not _READING.search(line):
        return False
    names = [word for word in words if word != value]
    known = [name for name in names if any(word.startswith(name) for word in said)]
    if len(value) == 1:
        return known == names and any(len(name) > 2 for name in names)
    return value not in stem and (bool(known) or "." in value)


def _takes_as_given(lines: list[Line], number: str, asked: list[str]) -> bool:
    """Whether a distinctive number first turns up as a premise, and not as a result."""
    mentions = [line for line, said in lines if number in said and not _CHOOSING.search(line)]
    if len(number) < 2 or not mentions:
        return False
    if any(_LABELLED.search(line) for line in mentions):
        return True
    lead = mentions[0].replace(",", "").partition(number)[0]
    is_read = bool(_READING.search(mentions[0]))
    if (number in _COMMONPLACE and not is_read) or _CALCULATION.search(lead[-80:]):
        return False
    return is_read or number not in asked or len(lead) < _PREMISE
