"""Reads JSON as fields: a value, its place, its key and the names beside it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

from veridical.reasoning.languages.words import words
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
    is_string: bool = True
    parents: tuple[str, ...] = ()
    """The keys over it, from the outermost."""
    path: str | None = None
    """Its JSON pointer. None for a table's cell."""
    tool_call: int | None = None
    """The call in whose arguments its span lies."""
    table: str | None = None
    """The same for all the fields of one table, or of one list of records."""
    row: int = 0
    column: str = ""

    @property
    def is_value(self) -> bool:
        """Not true, false or null."""
        return self.is_string or not self.text.isalpha()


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

    def fields(self, tool_call: int | None = None) -> list[Field]:
        return list(_fields(self.tree, Field("", "", self.span, path="", tool_call=tool_call)))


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


def _fields(branch: Branch, over: Field) -> Iterator[Field]:
    """`over` holds what is known of the branch itself."""
    leaves = [node for _, node in branch.members if isinstance(node, Leaf) and node.is_value]
    beside = [] if branch.is_list else leaves[:_MAX_NAMES]
    parents = (*over.parents, over.key) if over.key else over.parents
    for at, (key, node) in enumerate(branch.members):
        name, step = unescaped(key), str(at)
        if not branch.is_list:
            step = name.replace("~", "~0").replace("/", "~1")
        own = replace(
            over,
            key=key_words(name),
            parents=parents,
            path=f"{over.path}/{step}",
            is_in_list=over.is_in_list or branch.is_list,
            column=f"{over.column}/{step}",
        )
        if isinstance(node, Branch):
            is_row = branch.is_list or _is_a_grid(branch)
            row = replace(own, table=f"{over.tool_call}:{over.path}", row=at, column="")
            yield from _fields(node, row if is_row else own)
        else:
            names = over.key, *(other.text for other in beside if other is not node)
            text = unescaped(node.text) if node.is_string else node.text
            yield replace(own, text=text, span=node.span, names=names, is_string=node.is_string)


def _is_a_grid(branch: Branch) -> bool:
    """{"North": {"May": 4, "June": 7}, "South": ...} is a table whose keys name its rows."""
    rows = [node for _, node in branch.members[:_MAX_NAMES] if isinstance(node, Branch)]
    cells = [cell for row in rows for _, cell in row.members[:_MAX_NAMES]]
    keys = {tuple(key for key, _ in row.members[:_MAX_NAMES]) for row in rows}
    is_all = len(rows) == len(branch.members[:_MAX_NAMES]) > 1 and len(keys) == 1
    is_numbers = all(isinstance(cell, Leaf) and not cell.is_string for cell in cells)
    return is_all and is_numbers and not {*keys.pop()} & words("valuing")


def unescaped(text: str) -> str:
    """The text of a JSON string, from what stands between its quotation marks."""
    if "\\" not in text:
        return text
    try:
        return str(_DECODER.decode(f'"{text}"')).encode(errors="replace").decode()
    except ValueError:
        return text
