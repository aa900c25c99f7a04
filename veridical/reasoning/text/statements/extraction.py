"""Reads an answer in JSON about a photo. Each value is a claim, and its key says of what."""

import re
from collections.abc import Iterator

from veridical.reasoning.languages.nouns import COLOURS, NOUNS, SIDES
from veridical.reasoning.languages.words import words
from veridical.reasoning.text.fields import Branch, Leaf, Node, key_words
from veridical.reasoning.text.sentences import sentences
from veridical.reasoning.text.statements.forms import Category, Count, Formula, Statement, Trait
from veridical.reasoning.text.statements.mentions import count_of
from veridical.reasoning.text.statements.prose import object_claims

_KEY_FILLERS = words("key_fillers")
_NAMING, _COUNTING = words("naming_keys"), words("counting_keys")
_FLAGS = {"true": (1, None), "false": (0, 0)}


def json_claims(node: Node, key: str = "objects") -> Iterator[Statement[Formula]]:
    names_things = _NAMING.issuperset(_said(key)) or bool(_kind(key))
    if isinstance(node, Branch):
        if node.is_list:
            yield from (claim for _, item in node.members for claim in json_claims(item, key))
        elif names_things:
            yield from _record(key, dict(node.members))
    elif node.is_string and names_things:
        for sentence in sentences(node.text, node.span[0]):
            yield from object_claims(sentence.tokens)
    elif (kind := _kind(key)) and not node.is_string:
        number = _whole(node)
        if bounds := _FLAGS.get(node.text) if number is None else (number, number):
            yield Statement(count_of(kind, bounds, ""), node.span)


def _said(key: str) -> tuple[str, ...]:
    said = re.findall(r"[a-z]+", key_words(key).lower())
    return tuple(word for word in said if word not in _KEY_FILLERS)


def _kind(text: str) -> Category | None:
    noun = NOUNS.get(_said(text))
    return noun.kind if noun else None


def _whole(leaf: Leaf) -> int | None:
    return int(leaf.text) if not leaf.is_string and re.fullmatch(r"\d{1,9}", leaf.text) else None


def _record(key: str, fields: dict[str, Node]) -> Iterator[Statement[Formula]]:
    """{"name": "dog", "count": 2, "colour": "black"} is about one thing."""
    leaves = {name.lower(): node for name, node in fields.items() if isinstance(node, Leaf)}
    named = next((n for name, n in leaves.items() if name in _NAMING and _kind(n.text)), None)
    if (kind := _kind(named.text if named else key)) is None:
        yield from (claim for name, node in fields.items() for claim in json_claims(node, name))
        return
    if any(leaf.text == "false" for leaf in leaves.values()):
        return  # "present": false
    counts = [leaf for name, leaf in leaves.items() if name in _COUNTING]
    numbers = {leaf.span: number for leaf in counts if (number := _whole(leaf)) is not None}
    for span, number in numbers.items():  # Another record may hold more of them.
        yield Statement(count_of(kind, (number, None if number else 0), ""), span)
    if named and not numbers:
        yield Statement(Count(kind), named.span)
    for name, leaf in leaves.items():
        table = COLOURS if name in ("color", "colour") and "person" not in kind.labels else {}
        if trait := (SIDES if name in ("position", "location", "side") else table).get(leaf.text):
            yield Statement(Count(kind, trait=Trait(trait)), leaf.span)
