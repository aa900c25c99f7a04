"""Gemini's function calls, whole or as Vertex streams them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from veridical._json import Json, load_object
from veridical.guard.dialects.fields import as_text, inner, objects
from veridical.guard.dialects.gemini.request import get, many
from veridical.reasoning.text.answer import ToolCall

_PATH_STEP = re.compile(r"""\[(\d{1,9})\]|\[['"](.*?)['"]\]|\.([^.\[]+)""")
_PARTIAL_VALUES = ("stringValue", "numberValue", "boolValue")


def calls_in(parts: Sequence[Json]) -> tuple[ToolCall, ...]:
    """Vertex may stream a call's arguments one leaf at a time, and a string in pieces."""
    calls: list[tuple[str, Json]] = []
    goes_on = False
    for call in objects([get(part, "functionCall") for part in parts]):
        if not goes_on:
            calls.append((as_text(call.get("name")), {}))
        arguments = calls[-1][1]
        arguments |= load_object(as_text(inner(call, "args"))) or {}
        for leaf in many(call, "partialArgs"):
            with suppress(LookupError, TypeError, AttributeError):  # Its path fits nothing.
                _put(arguments, leaf)
        goes_on = bool(get(call, "willContinue"))
    return tuple(ToolCall(name, as_text(arguments)) for name, arguments in calls)


def _put(arguments: Json, leaf: Json) -> None:
    path = _PATH_STEP.findall(get(leaf, "jsonPath"))
    steps = [int(index) if index else quoted or name for index, quoted, name in path]
    holder: Any = arguments
    for step, following in zip(steps, [*steps[1:], None], strict=True) if steps else ():
        if isinstance(holder, list) and step == len(holder):
            holder.append(None)
        old = holder[step] if isinstance(holder, list) else holder.get(step)
        if following is None:
            new = next((v for name in _PARTIAL_VALUES if (v := get(leaf, name)) is not None), None)
            holder[step] = old + (new or "") if isinstance(old, str) else new
        elif old is None:
            holder[step] = [] if isinstance(following, int) else {}
        holder = holder[step]
