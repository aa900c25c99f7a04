"""Reads JSON and tables about a photo. Each value is a claim, and its key says of what."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from veridical.reasoning.languages.nouns import colour_of, kind_of
from veridical.reasoning.languages.words import has, words, words_in
from veridical.reasoning.reader import labels
from veridical.reasoning.text.fields import Branch, Leaf, Node, key_words
from veridical.reasoning.text.statements.forms import Category, Count, Formula, Statement, Trait
from veridical.reasoning.text.statements.marked import count_of
from veridical.reasoning.text.statements.prose import object_claims

if TYPE_CHECKING:
    from veridical.reasoning.text.answer import Answer

_KEY_FILLERS = words("key_fillers")
_NAMING, _COUNTING = words("naming_keys"), words("counting_keys")
_FLAGS = {"true": (1, None), "false": (0, 0)}
_MAX_DIGITS = 9


def listed_claims(answer: "Answer") -> Iterator[Statement[Formula]]:
    for document in answer.documents if answer.is_json else ():
        yield from _of(answer, document.tree, "objects")
    for cell in answer.cells:
        kind, number = _kind(answer, cell.names[0]), _whole(Leaf(cell.text, cell.span, False))
        if kind and number is not None and has(cell.key, "counting_keys"):
            yield Statement(count_of(kind, (number, None if number else 0)), cell.span)


def _of(answer: "Answer", node: Node, key: str) -> Iterator[Statement[Formula]]:
    names_things = _said(key) in _NAMING or {*_said(key).split()} <= _NAMING or _kind(answer, key)
    if isinstance(node, Branch):
        if node.is_list:
            yield from (claim for _, item in node.members for claim in _of(answer, item, key))
        elif names_things:
            yield from _record(answer, key, dict(node.members))
    elif node.is_string and names_things:
        if kind := kind_of(node.text, answer.question.language):
            yield Statement(Count(kind), node.span)
        else:
            yield from (claim for each in answer.within(node) for claim in object_claims(each))
    elif (kind := _kind(answer, key)) and not node.is_string:
        number = _whole(node)
        if bounds := _FLAGS.get(node.text) if number is None else (number, number):
            yield Statement(count_of(kind, bounds), node.span)


def _said(key: str) -> str:
    said = key_words(key).lower()
    return " ".join(word for word in said.split() if not {*words_in(word)} <= _KEY_FILLERS)


def _kind(answer: "Answer", text: str) -> Category | None:
    return kind_of(_said(text), answer.question.language)


def _whole(leaf: Leaf) -> int | None:
    is_whole = not leaf.is_string and leaf.text.isdecimal() and len(leaf.text) <= _MAX_DIGITS
    return int(leaf.text) if is_whole else None


def _record(answer: "Answer", key: str, fields: dict[str, Node]) -> Iterator[Statement[Formula]]:
    """{"name": "dog", "count": 2, "colour": "black"} is about one thing."""
    leaves = {name.lower(): node for name, node in fields.items() if isinstance(node, Leaf)}
    naming = (leaf for name, leaf in leaves.items() if name in _NAMING)
    named = next((leaf for leaf in naming if _kind(answer, leaf.text)), None)
    if (kind := _kind(answer, named.text if named else key)) is None:
        yield from (claim for name, node in fields.items() for claim in _of(answer, node, name))
        return
    if any(leaf.text == "false" for leaf in leaves.values()):
        return  # "present": false
    counts = [leaf for name, leaf in leaves.items() if name in _COUNTING]
    numbers = {leaf.span: number for leaf in counts if (number := _whole(leaf)) is not None}
    for span, number in numbers.items():  # Another record may hold more of them.
        yield Statement(count_of(kind, (number, None if number else 0)), span)
    if named and not numbers:
        yield Statement(Count(kind), named.span)
    for name, leaf in leaves.items():
        trait = None
        if name in ("color", "colour") and "person" not in kind.labels:
            trait = colour_of(leaf.text, answer.question.language)
        elif name in ("position", "location", "side") and leaf.text in labels.SIDES:
            trait = leaf.text
        if trait:
            yield Statement(Count(kind, trait=Trait(trait)), leaf.span)
