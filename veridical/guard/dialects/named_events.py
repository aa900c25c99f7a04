"""Streams whose events are named after their `type`, as in Responses and Messages."""

import re
from collections.abc import Callable, Sequence

from veridical._json import Json, dump
from veridical.guard.dialects.base import cut_short
from veridical.guard.dialects.fields import kind_of, objects
from veridical.guard.http import sse

_NAME = re.compile(r"[\w.-]+", re.ASCII)


def split(stream: bytes, is_last: Callable[[Json], bool]) -> list[Json]:
    loaded = sse.documents(stream)
    events = objects(loaded)
    if len(events) == len(loaded) and any(map(is_last, events)):
        return events
    said = (event.get("message") for event in events if kind_of(event) == "error")
    reason = next((text for text in said if isinstance(text, str)), None)
    raise cut_short() if reason is None else cut_short(f"It said: {reason}")


def join(events: Sequence[Json]) -> bytes:
    return b"".join(_name_line(event) + sse.frame(dump(event)) for event in events)


def _name_line(event: Json) -> bytes:
    name = kind_of(event)
    return f"event: {name}\n".encode() if _NAME.fullmatch(name) else b""
