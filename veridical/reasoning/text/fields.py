"""Reads JSON and Markdown tables as fields: a value, its place, its key and the names beside it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.limits import MAX_JSON_DEPTH

_OPENING = re.compile(
    r"""\{\s*["'}]|\[\s*[{"]|^[ \t]*+(?P<numbers>\[)(?=[-\d\s.,]*+\][ \t\r]*$)"""
    r"|(?<![\w}])\{\s*(?:“|//|\w+ ?:)",  # Meant as JSON, and broken. Not LaTeX's braces.
    re.MULTILINE,
)
_SET_APART = re.compile(r"(?:^|\n|```(?:json)?|:\s)\s*$")
_TOKEN = re.compile(
    r'"((?:[^"\\]|\\.?)*+)"?(\s*:)?|([{}\[\]])|(-?\d[\w.+-]*|true|false|null)', re.DOTALL
)
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, strict=False)
_TABLE_RULE = re.compile(r"[\s|:-]+")
_MAX_NAMES = 8
"""A record with more values is a form, and its later ones name nothing."""


@dataclass(frozen=True)
class Leaf:
    text: str
    """As it is written, without its quotation marks."""
    span: Span
    is_string: bool

    @property
    def is_value(self) -> bool:
        """A string or a number."""
        return self.is_string or not self.text.isalpha()


@dataclass(frozen=True)
class Branch:
    """An object or a list. The members of a list have the key ""."""

    is_list: bool
    members: list[tuple[str, "Node"]]


Node: TypeAlias = Leaf | Branch


@dataclass(frozen=True)
class Field:
    key: str
    text: str
    span: Span
    names: tuple[str, ...] = ()
    """What else says whose value it is: the key over it, or the words in its record."""
    is_in_list: bool = False


@dataclass(frozen=True)
class Json:
    """One object or list. It may be broken or cut short, and its tree then has what came."""

    tree: Branch
    span: Span
    data: object
    """As Python reads it, with `Decimal` for numbers. None if it is broken."""
    is_set_apart: bool
    """It opens a line or follows a colon, and isn't an aside within a sentence."""
    is_too_deep: bool

    @cached_property
    def leaves(self) -> list[Leaf]:
        return list(_leaves(self.tree))

    @cached_property
    def fields(self) -> list[Field]:
        return sorted(_fields("", self.tree, False), key=lambda field: field.span)


def json_in(text: str) -> Iterator[Json]:
    end = 0
    while opening := _OPENING.search(text, end):
        start = opening.start("numbers") if opening["numbers"] else opening.start()
        tree, end, is_too_deep = _tree(text, start)
        try:
            data = _DECODER.decode(text[start:end])
        except (ValueError, RecursionError, ArithmeticError):
            data = None
        is_quoted = '"' in opening[0] or opening[0].endswith("{")
        is_set_apart = is_quoted and bool(_SET_APART.search(text[max(0, start - 80) : start]))
        yield Json(tree, (start, end), data, is_set_apart, is_too_deep)


def _tree(text: str, start: int) -> tuple[Branch, int, bool]:
    """With where it ends, and whether a part was too deep to keep."""
    stack, key, is_too_deep = [root := Branch(text[start] == "[", [])], "", False
    for token in _TOKEN.finditer(text, start + 1):
        node: Node
        if token[2]:
            key = token[1]
            continue
        if token[3] in ("}", "]"):
            stack.pop()
            if not stack:
                return root, token.end(), is_too_deep
        elif token.end(4 if token[4] else 1) < len(
            text
        ):  # The last value of a reply that was cut may be half of one.
            group = 4 if token[4] else 1
            is_leaf = token[3] is None
            node = (
                Leaf(token[group], token.span(group), group == 1)
                if is_leaf
                else Branch(token[3] == "[", [])
            )
            is_too_deep |= len(stack) > MAX_JSON_DEPTH
            if len(stack) <= MAX_JSON_DEPTH:
                stack[-1].members.append((key, node))
            if isinstance(node, Branch):
                stack.append(node)
        key = ""
    return root, len(text), is_too_deep


def _leaves(node: Node) -> Iterator[Leaf]:
    if isinstance(node, Leaf):
        yield node
    else:
        for _, member in node.members:
            yield from _leaves(member)


def key_words(key: str) -> str:
    """ "unit price" for `unit_price` and `unitPrice`, in the key's own case."""
    return re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", key)


def _fields(over: str, branch: Branch, is_in_list: bool) -> Iterator[Field]:
    is_in_list |= branch.is_list
    values = [node for _, node in branch.members if isinstance(node, Leaf) and node.is_value]
    beside = [] if branch.is_list else values[:_MAX_NAMES]
    for key, node in branch.members:
        if isinstance(node, Branch):
            yield from _fields(key_words(key), node, is_in_list)
        elif node.is_value:
            names = over, *(other.text for other in beside if other is not node)
            yield Field(key_words(key), node.text, node.span, names, is_in_list)


def table_fields(text: str) -> Iterator[Field]:
    """Each cell after the first of a row, keyed by its column's heading."""
    headings: list[str] | None = None
    for line in re.finditer(r"(?m)^.*$", text):
        if line[0].count("|") < 2:
            headings = None
        elif not _TABLE_RULE.fullmatch(line[0]):
            cells = list(re.finditer(r"(?<=\|)[^|]*(?=\|)", line[0]))
            texts = [cell[0].strip(" *") for cell in cells]
            if headings is None:
                headings = texts
                continue
            for cell, value, heading in list(zip(cells, texts, headings, strict=False))[1:]:
                start = line.start() + cell.start() + cell[0].find(value)
                yield Field(heading, value, (start, start + len(value)), (texts[0],), True)
