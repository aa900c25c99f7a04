"""Server-sent events."""

import re

KEEP_ALIVE = b": keep-alive\n\n"
CONTENT_TYPE = "text/event-stream"


def payloads(stream: bytes) -> list[bytes]:
    """The data of each event in a whole stream."""
    events = re.split(rb"\n\n+", b"\n".join(stream.splitlines()))
    data = (re.findall(rb"^data: ?(.*)", event, re.MULTILINE) for event in events)
    return [b"\n".join(lines) for lines in data if any(lines)]


def frame(data: bytes) -> bytes:
    return b"data: " + data + b"\n\n"
