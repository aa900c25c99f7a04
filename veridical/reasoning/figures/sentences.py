"""Cuts an answer into statements, and a statement into clauses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from veridical.reasoning.languages.words import pattern
from veridical.reasoning.text.asides import CODE, THINKING, blank
from veridical.reasoning.text.statements.forms import Span

_MAX_LENGTH = 600
_ASIDE = re.compile(rf"{THINKING}|{CODE}|^[ \t]*(?:\d\d?[.)]|[-*•+])(?=\s)", re.MULTILINE)
_END = re.compile(
    r"\n|(?<!\b[A-Z]\.[A-Z])(?<!\bvs)(?<!\bSt)[.!?](?=[\"”)]?[ \t]+[^a-z\s]|\s*\Z|[ \t]*\n)"
)
_BREAK = re.compile(rf"[,;](?!\d)|\)|{pattern('breaks')}", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    text: str
    start: int

    def place(self, span: Span) -> Span:
        """A span of `text`, as a span of the answer."""
        return self.start + span[0], self.start + span[1]

    @property
    def span(self) -> Span:
        return self.place((0, len(self.text)))


def statements(answer: str) -> Iterator[Statement]:
    """All but questions, code and private thinking. Emphasis is blanked, so places hold."""
    text = re.sub(r"[*`]", " ", blank(_ASIDE, answer)) + "\n"
    start = 0
    for end in _END.finditer(text):
        part = text[start : end.start()]
        if end[0] != "?" and 0 < len(part.strip()) <= _MAX_LENGTH and part.strip()[-1] != "?":
            yield Statement(part.strip(), start + len(part) - len(part.lstrip()))
        start = end.end()


def clauses(text: str, whole: Sequence[Span]) -> list[Span]:
    """No cut falls inside one of the `whole` spans."""
    cuts = [
        match.start() + (match[0] in ",;)")
        for match in _BREAK.finditer(text)
        if not any(start <= match.start() < end for start, end in whole)
    ]
    return list(zip([0, *cuts], [*cuts, len(text)], strict=True))


def blanked(text: str, spans: Sequence[Span]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text
