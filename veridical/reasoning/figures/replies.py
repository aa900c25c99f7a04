"""Finds the words of an answer that reply to the question, and what a letter stands for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from veridical.reasoning.figures.sentences import Statement
from veridical.reasoning.languages.words import has
from veridical.reasoning.text.statements.forms import Span

_OPTION = re.compile(r"(?:^|\s)\(?([A-H])[.):]\s+")
_LETTER = re.compile(r"(?i:option )?\(?([A-H])(?:[.):]|$)")
_VERDICT = re.compile(r"(?i)\banswer(?: is\b|\s*:)[\s:]*|\\boxed\{")
_CONCLUDING = re.compile(r"(?i)(?:so|therefore|thus|hence)\b")
_INSTRUCTION = re.compile(
    r"(?i)(?:please )?(?:answer|reply|respond|give|use|just|only|be|options|choices|return|think)\b"
)
_MAX_QUESTION_LENGTH = 2000


@dataclass(frozen=True)
class Asked:
    text: str
    """The one question, without options or instructions. Empty if there isn't just one."""
    options: dict[str, str]


@dataclass(frozen=True)
class Reply:
    text: str
    span: Span
    is_verbatim: bool = True
    """False if `text` is the option that a letter stands for."""


def read_asked(question: str) -> Asked:
    stem, *rest = _OPTION.split(question[-_MAX_QUESTION_LENGTH:])
    options = {
        letter: text.strip().split("\n")[0].strip(" ,;")
        for letter, text in zip(rest[::2], rest[1::2], strict=True)
    }
    if len(options) < 2 or "A" not in options:
        stem, options = question[-_MAX_QUESTION_LENGTH:], {}
    parts = [part.strip() for part in re.split(r"(?<=\?)|\n|(?<=[a-z]{3}\.) (?=[A-Z])", stem)]
    parts = [part for part in parts if part[1:] and not _INSTRUCTION.match(part)]
    return Asked(parts[0].rstrip("?. ") if len(parts) == 1 else "", options)


def reply_of(asked: Asked, said: Sequence[Statement]) -> Reply | None:
    """What follows the last "Answer:", or a conclusion, or else a first statement."""
    if not said:
        return None
    chosen, start = said[0], 0
    for statement in reversed(said):
        if verdict := _VERDICT.search(statement.text):
            chosen, start = statement, verdict.end()
            break
    else:
        if len(said) > 1 and _CONCLUDING.match(said[-1].text):
            chosen = said[-1]
        elif len(said) > 3 or any(has(other.text, "second_thoughts") for other in said):
            return None
    text, span = chosen.text[start:], chosen.place((start, len(chosen.text)))
    if (letter := _LETTER.match(text)) and letter[1] in asked.options:
        return Reply(asked.options[letter[1]], span, is_verbatim=False)
    return Reply(text, span) if text and not has(text, "value_hedges") else None
