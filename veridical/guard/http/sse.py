"""Server-sent events."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator

from veridical._json import Json, load_object

KEEP_ALIVE = b": keep-alive\n\n"
DONE = b"[DONE]"
CONTENT_TYPE = "text/event-stream"

_LINE = re.compile(rb"(?:data: ?(?P<data>[^\r\n]*)|(?P<other>[^\r\n]+))?(?:\r\n?|\n|\Z)")


def payloads(stream: bytes) -> Iterator[bytes]:
    """The data of each event. Line by line, so that a long stream is never copied whole."""
    data: list[bytes] = []
    for line in _LINE.finditer(stream, len(BOM_UTF8) * stream.startswith(BOM_UTF8)):
        if line.lastgroup == "data":
            data.append(line["data"])
        elif line.lastgroup is None:  # A blank line, or the stream's end.
            if any(data):
                yield b"\n".join(data)
            data = []


def documents(stream: bytes) -> list[Json | None]:
    """None for an event that is no JSON object. Gateways end any API's stream with `DONE`."""
    return [load_object(data) for data in payloads(stream) if data.strip() != DONE]


def frame(data: bytes) -> bytes:
    return b"data: " + data + b"\n\n"
