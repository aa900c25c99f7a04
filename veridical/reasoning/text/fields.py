"""Reads JSON and Markdown tables as fields: a value, its key, and the names beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from veridical.reasoning.text.asides import without_thinking
from veridical.reasoning.text.statements.forms import Span

_TOKEN = re.compile(r'"((?:[^"\\\n]|\\.){0,400})"(\s*:)?|(-?\d[\d.]*(?![\d.eE]))|([{}\[\]])')
_OPENING = re.compile(r'(?:^\s*|```(?:json)?\s*|:\s+)(\{\s*"|\[\s*[{"])')
_RULE = re.compile(r"[\s|:-]+")
_MAX_DEPTH = 20
_MAX_NAMES = 8
_LEAST_LISTED = 3


@dataclass(frozen=True)
class Field:
    key: str
    text: str
    span: Span
    names: tuple[str, ...] = ()
    """What else says whose value it is: the keys over it, or the words in its record."""
    is_in_list: bool = False


@dataclass
class _Level:
    key: str
    is_list: bool
    leaves: list[tuple[str, str, Span]] = field(default_factory=list)


def json_fields(answer: str) -> tuple[list[Field], Span]:
    """The fields of the first JSON value, and where it stands. It may be cut short."""
    if not (opening := _OPENING.search(without_thinking(answer))):
        return [], (0, 0)
    found: list[Field] = []
    stack: list[_Level] = []
    key, end = "", len(answer)
    for token in _TOKEN.finditer(answer, opening.start(1)):
        if token[2]:
            key = re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", token[1])
        elif token[4] in ("{", "["):
            if len(stack) == _MAX_DEPTH:
                break
            stack.append(_Level(key, token[4] == "["))
            key = ""
        elif token[4]:
            found += _closed(stack)
            key = ""
            if not stack:
                end = token.end()
                break
        else:
            group = 3 if token[3] else 1
            stack[-1].leaves.append((key, token[group], token.span(group)))
    while stack:
        found += _closed(stack)
    return sorted(found, key=lambda item: item.span), (opening.start(1), end)


def _closed(stack: list[_Level]) -> list[Field]:
    is_in_list = any(level.is_list for level in stack)
    level = stack.pop()
    beside = [text for _, text, _ in level.leaves[:_MAX_NAMES]] if not level.is_list else []
    return [
        Field(key, text, span, (level.key, *(n for n in beside if n is not text)), is_in_list)
        for key, text, span in level.leaves
    ]


def table_fields(answer: str) -> Iterator[Field]:
    """Each cell after the first of a row, keyed by its column's heading."""
    headings: list[str] | None = None
    for line in re.finditer(r"(?m)^.*$", answer):
        if line[0].count("|") < 2:
            headings = None
        elif not _RULE.fullmatch(line[0]):
            cells = list(re.finditer(r"(?<=\|)[^|]*(?=\|)", line[0]))
            texts = [cell[0].strip(" *") for cell in cells]
            if headings is None:
                headings = texts
                continue
            for cell, text, heading in list(zip(cells, texts, headings, strict=False))[1:]:
                start = line.start() + cell.start() + cell[0].find(text)
                yield Field(heading, text, (start, start + len(text)), (texts[0],), True)


def is_extraction(answer: str) -> bool:
    """Whether it lists values, and doesn't give one with its reasons."""
    fields = [*json_fields(answer)[0], *table_fields(answer)]
    return sum(any(map(str.isdigit, each.text)) for each in fields) >= _LEAST_LISTED
