"""The caller's tools, and calls to them, in the shapes that several APIs share."""

from collections.abc import Sequence
from typing import Any

from veridical._json import Json
from veridical.guard.dialects.fields import as_text, inner, kind_of, objects
from veridical.reasoning.text.answer import ToolCall


def schemas_of(tools: Sequence[Json]) -> dict[str, Json]:
    """By name. A tool that takes free text has none, and nor has one that the vendor defines."""
    schemas: dict[str, Json] = {}
    for tool in (each for group in tools for each in objects(group.get("tools")) or [group]):
        declared = inner(tool, "function") or tool
        is_function = kind_of(tool) in ("", "function") or "input_schema" in tool
        if is_function and isinstance(name := declared.get("name"), str):
            schemas[name] = inner(declared, "parameters") or inner(declared, "input_schema")
    return schemas


def calls_in(pieces: Sequence[Json]) -> tuple[ToolCall, ...]:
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
