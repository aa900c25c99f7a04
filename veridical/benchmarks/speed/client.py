"""Just enough HTTP/1.1 to put load on a server, at a small part of any server's own cost."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from veridical._errors import UpstreamError

HOST = "127.0.0.1"
_TIMEOUT_S = 300


@dataclass(frozen=True)
class Heard:
    seconds: float
    verdict: str
    """Empty unless it came through the guard."""
    body: bytes


def posting(body: bytes, headers: Mapping[str, str]) -> bytes:
    """A whole chat request, ready to be written."""
    fields = {"host": HOST, "content-type": "application/json", "content-length": len(body)}
    head = "".join(f"{name}: {value}\r\n" for name, value in {**fields, **headers}.items())
    return f"POST /v1/chat/completions HTTP/1.1\r\n{head}\r\n".encode() + body


async def read_message(reader: asyncio.StreamReader) -> tuple[bytes, bytes]:
    """The head and the body of a request or a reply."""
    head = await reader.readuntil(b"\r\n\r\n")
    if length := re.search(rb"(?i)\ncontent-length: *(\d+)", head):
        return head, await reader.readexactly(int(length[1]))
    body = b""
    while size := int(await reader.readuntil(b"\r\n"), 16):
        body += (await reader.readexactly(size + 2))[:-2]
    await reader.readexactly(2)
    return head, body


@dataclass(frozen=True)
class Connection:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def ask(self, request: bytes) -> Heard:
        """An error is often quicker than an answer, so none is timed."""
        start = time.perf_counter()
        self.writer.write(request)
        async with asyncio.timeout(_TIMEOUT_S):
            head, body = await read_message(self.reader)
        seconds = time.perf_counter() - start
        if head[9:12] != b"200":
            raise UpstreamError(f"A reply had status {head[9:12].decode()}: {body[:200]!r}")
        verdict = re.search(rb"\nx-veridical-verdict: (\w+)", head)
        return Heard(seconds, verdict[1].decode() if verdict else "", body)


@asynccontextmanager
async def connected(port: int) -> AsyncIterator[Connection]:
    reader, writer = await asyncio.open_connection(HOST, port)
    try:
        yield Connection(reader, writer)
    finally:
        writer.close()


async def ask(port: int, request: bytes, after_s: float = 0) -> Heard:
    await asyncio.sleep(after_s)
    async with connected(port) as connection:
        return await connection.ask(request)


async def rate(port: int, requests: Sequence[bytes], clients: int) -> float:
    """Requests a second, when each client sends its next as soon as it has a reply."""

    async def client(waiting: Iterator[bytes]) -> None:
        async with connected(port) as connection:
            for request in waiting:
                await connection.ask(request)

    waiting, start = iter(requests), time.perf_counter()
    await asyncio.gather(*(client(waiting) for _ in range(clients)))
    return len(requests) / (time.perf_counter() - start)
