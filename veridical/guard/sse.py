"""Server-sent events."""

import re

from veridical._json import Json, load_object

KEEP_ALIVE = b": keep-alive\n\n"
DONE = b"[DONE]"
CONTENT_TYPE = "text/event-stream"


def payloads(stream: bytes) -> list[bytes]:
    """The data of each event in a whole stream."""
    events = re.split(rb"\n\n+", b"\n".join(stream.splitlines()))
    data = (re.findall(rb"^data: ?(.*)", event, re.MULTILINE) for event in events)
    return [b"\n".join(lines) for lines in data if any(lines)]


def documents(stream: bytes) -> list[Json | None]:
    """None for an event that is no JSON object. Gateways end any API's stream with `DONE`."""
    return [load_object(data) for data in payloads(stream) if data.strip() != DONE]


def frame(data: bytes) -> bytes:
    return b"data: " + data + b"\n\n"
