"""The parts of an answer that aren't said to its reader, and how text is hidden in place."""

import re
from collections.abc import Iterable

Span = tuple[int, int]
"""Start and end in the answer, in code points."""

# Where the chat template opens the block, a reply has only the closing tag.
THINKING = re.compile(
    r"<think(?:ing)?>.*?(?:</think(?:ing)?>|\Z)|\A(?:(?!</?think(?:ing)?>).)*+</think(?:ing)?>",
    re.DOTALL,
)
CODE = re.compile(r"```((?i:json)|\w*).*?(?:```|\Z)", re.DOTALL)
LIST_MARK = re.compile(r"^[ \t]*(?:(?i:step )?\d\d?[.)]|[-*•+])(?=[ \t]+\S)", re.MULTILINE)


def blank(pattern: re.Pattern[str], text: str) -> str:
    """With spaces for each match, so that the rest keeps its place."""
    return pattern.sub(lambda match: " " * len(match[0]), text)


def blanked(text: str, spans: Iterable[Span]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            parts += [text[done:start], " " * (end - max(start, done))]
            done = end
    return "".join([*parts, text[done:]])


def without_code(text: str) -> str:
    """A block of JSON is no code: it is the answer."""
    return blanked(
        text, (match.span() for match in CODE.finditer(text) if match[1].lower() != "json")
    )


def overlap(span: Span, others: Iterable[Span]) -> bool:
    return any(span[0] < end and start < span[1] for start, end in others)
