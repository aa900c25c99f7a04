"""A message to or from the child: JSON and raw bytes. No pickle, since a file may take it over."""

import json
import struct
from typing import IO, Any

MOST_S = 8
"""For one call."""
MOST_MEMORY_MB = 1024

_SIZES = struct.Struct("<II")


def send(pipe: IO[bytes], head: dict[str, Any], body: bytes | memoryview = b"") -> None:
    text = json.dumps(head).encode()
    for part in (_SIZES.pack(len(text), len(body)) + text, body):
        rest = memoryview(part)
        while rest:
            rest = rest[pipe.write(rest) :]


def receive(pipe: IO[bytes]) -> tuple[dict[str, Any], bytearray]:
    """Raises `EOFError` if the other has ended."""
    head, body = _SIZES.unpack(_read(pipe, _SIZES.size))
    return json.loads(_read(pipe, head)), _read(pipe, body)


def _read(pipe: Any, size: int) -> bytearray:
    if size > MOST_MEMORY_MB * 2**20:
        raise EOFError
    rest = memoryview(data := bytearray(size))
    while rest:
        if not (count := pipe.readinto(rest)):
            raise EOFError
        rest = rest[count:]
    return data
