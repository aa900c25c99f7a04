"""A reply's tool calls, put together from the fragments in which each API streams them."""

import json
from collections.abc import Sequence
from typing import Any

from veridical._json import Json
from veridical.guard.dialects.fields import inner, joined, kind_of, objects
from veridical.guard.exchange import ToolCall

# Where each kind of Responses item keeps what the model wrote for its tool.
_ARGUMENT_FIELDS = ("arguments", "input", "action", "actions", "operation", "code", "queries")


def of_chat(pieces: Sequence[Json]) -> tuple[ToolCall, ...]:
    """`pieces` is a choice's message, or its deltas. Ollama's own API has the same shape."""
    calls: list[list[Json]] = []
    begun: dict[str, tuple[Any, list[Json]]] = {}
    for piece in pieces:
        older = [{"function": piece["function_call"]}] if piece.get("function_call") else []
        for position, fragment in enumerate(objects(piece.get("tool_calls")) + older):
            said = inner(fragment, "function") or inner(fragment, "custom")
            place, given_id = str(fragment.get("index", position)), fragment.get("id")
            known_id, parts = begun.get(place, (None, []))
            # Some servers give every call the same index, or none.
            is_other = given_id != known_id if given_id else bool(said.get("name"))
            if not parts or (is_other and (given_id or "index" not in fragment)):
                calls.append(parts := [])
                begun[place] = given_id, parts
            parts.append(said)
    return tuple(
        ToolCall(
            "".join(dict.fromkeys(as_text(part.get("name")) for part in parts)),
            "".join(as_text(part.get("arguments", part.get("input"))) for part in parts),
        )
        for parts in calls
    )


def of_messages(blocks: Sequence[Json], events: Sequence[Json]) -> tuple[ToolCall, ...]:
    """`blocks` are those that came whole."""
    begun = {str(e.get("index")): inner(e, "content_block") for e in events if "content_block" in e}
    deltas: dict[str, list[Json]] = {}
    for event in events:
        deltas.setdefault(str(event.get("index")), []).append(inner(event, "delta"))
    found = [(block, "") for block in blocks]
    found += [(block, joined(deltas[index], "partial_json")) for index, block in begun.items()]
    return tuple(
        ToolCall(as_text(block.get("name")), streamed or as_text(block.get("input")))
        for block, streamed in found
        if kind_of(block).endswith("tool_use")
    )


def of_responses(items: Sequence[Json]) -> tuple[ToolCall, ...]:
    return tuple(
        ToolCall(
            as_text(item.get("name")) or kind_of(item).removesuffix("_call"),
            next((as_text(item[key]) for key in _ARGUMENT_FIELDS if item.get(key) is not None), ""),
        )
        for item in items
        if kind_of(item).endswith(("_call", "_approval_request"))
    )


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return "{}"
