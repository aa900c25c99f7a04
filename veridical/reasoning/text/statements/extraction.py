"""Reads an answer in JSON about a photo. Each value is a claim, and its key says of what."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from veridical.reasoning.languages.nouns import COLOURS, NOUNS, SIDES
from veridical.reasoning.languages.words import words
from veridical.reasoning.text.sentences import sentences
from veridical.reasoning.text.statements.forms import Claim, Count, Kind, Span, Trait
from veridical.reasoning.text.statements.mentions import count_of
from veridical.reasoning.text.statements.prose import object_claims

_LITERAL = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s\[\]{},:"]+')
_BODY = re.compile(r"[^\[{]*([\[{].*[\]}])", re.DOTALL)
_KEY_FILLERS = words("key_fillers")
_NAMING, _COUNTING = words("naming_keys"), words("counting_keys")


@dataclass(frozen=True)
class _Value:
    value: Any
    span: Span


class _Object(list[tuple[str, Any]]):
    """Every pair of a JSON object, so that a repeated key keeps the spans in step."""


def json_claims(answer: str) -> list[Claim]:
    if body := _BODY.match(answer):
        with suppress(ValueError, RecursionError):
            tree = json.loads(body[1], object_pairs_hook=_Object)
            spans = (literal.span() for literal in _LITERAL.finditer(answer, *body.span(1)))
            return list(_claims("objects", _placed(tree, spans), answer))
    return []


def _placed(node: Any, spans: Iterator[Span]) -> Any:
    """The same tree, with each value's place. Literals come in the order of the text."""
    if isinstance(node, _Object):
        return {key: _placed(value, spans) for key, value in node if next(spans)}
    if isinstance(node, list):
        return [_placed(item, spans) for item in node]
    start, end = next(spans)
    return _Value(node, (start + 1, end - 1) if isinstance(node, str) else (start, end))


def _said(key: str) -> list[str]:
    return re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key).lower())


def _kind(text: Any) -> Kind | None:
    said = _said(text) if isinstance(text, str) else []
    noun = NOUNS.get(tuple(word for word in said if word not in _KEY_FILLERS))
    return noun.kind if noun else None


def _claims(key: str, node: Any, answer: str) -> Iterator[Claim]:
    names_things = _NAMING.issuperset(set(_said(key)) - _KEY_FILLERS) or bool(_kind(key))
    if isinstance(node, list):
        for item in node:
            yield from _claims(key, item, answer)
    elif isinstance(node, dict) and names_things:
        yield from _record(key, node, answer)
    elif isinstance(node, _Value) and (kind := _kind(key)) and isinstance(node.value, int):
        is_flag = node.value is True
        yield Claim(
            count_of(kind, (int(node.value), None if is_flag else int(node.value)), ""), node.span
        )
    elif isinstance(node, _Value) and isinstance(node.value, str) and names_things:
        for sentence in sentences(answer[slice(*node.span)]):
            for claim in object_claims(sentence.tokens):
                yield replace(
                    claim, span=(node.span[0] + claim.span[0], node.span[0] + claim.span[1])
                )


def _record(key: str, fields: dict[str, Any], answer: str) -> Iterator[Claim]:
    """{"name": "dog", "count": 2, "colour": "black"} is about one thing."""
    values = {name.lower(): node for name, node in fields.items() if isinstance(node, _Value)}
    named = next(
        (node for name, node in values.items() if name in _NAMING and _kind(node.value)), None
    )
    kind = _kind(named.value) if named else _kind(key)
    if kind is None:
        for name, node in fields.items():
            yield from _claims(name, node, answer)
        return
    if any(node.value is False for node in values.values()):
        return  # "present": false
    counts = [n for name, n in values.items() if name in _COUNTING and type(n.value) is int]
    for node in counts:  # Another record may hold more of them.
        yield Claim(count_of(kind, (node.value, None if node.value else 0), ""), node.span)
    if named and not counts:
        yield Claim(Count(kind), named.span)
    for name, node in values.items():
        table = COLOURS if name in ("color", "colour") and "person" not in kind.labels else {}
        if trait := (SIDES if name in ("position", "location", "side") else table).get(node.value):
            yield Claim(Count(kind, trait=Trait(trait)), node.span)
