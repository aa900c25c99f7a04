"""The two ways to pass a stream on: held until its verdict, or flowing at once."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing

import httpx

from veridical._errors import UpstreamError
from veridical.guard import wire
from veridical.guard.dialects.base import Dialect, cut_short
from veridical.guard.settings import Settings

KEEP_ALIVE_S = 15.0
_OVERLAP_BYTES = 64  # An end marker may be split between two chunks.


async def whole(dialect: Dialect, upstream: httpx.Response, settings: Settings) -> bytes:
    """A reply that must be held, streamed or not."""
    return await wire.read(upstream)


async def hold(
    dialect: Dialect, upstream: httpx.Response, judged: Awaitable[httpx.Response]
) -> httpx.Response:
    """Shows nothing of a stream before its verdict. If that is slow, keep-alives go first."""
    judging = asyncio.ensure_future(judged)
    try:
        await asyncio.wait([judging], timeout=KEEP_ALIVE_S)
    except asyncio.CancelledError:
        judging.cancel()
        raise
    if judging.done():
        return judging.result()
    headers = wire.reply_headers(upstream)
    return httpx.Response(200, headers=headers, content=_keep_alive(dialect, judging))


async def _keep_alive(
    dialect: Dialect, judging: asyncio.Future[httpx.Response]
) -> AsyncIterator[bytes]:
    try:
        while not judging.done():
            yield dialect.keep_alive
            await asyncio.wait([judging], timeout=KEEP_ALIVE_S)
        response = judging.result()
    except UpstreamError as error:
        response = wire.failure(dialect, error)
    finally:
        judging.cancel()
    is_error = response.status_code != 200
    yield dialect.stream_error(response.json()) if is_error else response.content


async def flow(
    dialect: Dialect,
    upstream: httpx.Response,
    settings: Settings,
    kept: list[bytes] | None,
    on_end: Callable[[], None],
) -> AsyncIterator[bytes]:
    """SDKs take a stream that just stops for a whole one, so a cut is made an error.

    Only whole frames go on, so that the error can follow them. The pieces are added to `kept`.
    `on_end` runs unless the stream was cut.
    """
    waiting, tail, ended = bytearray(), b"", False
    problem = cut_short()
    # Servers end their lines in either way.
    frames = re.compile(b"(?s).*" + dialect.frame_end.replace(b"\n", b"\r?\n"))
    try:
        async with aclosing(wire.chunks(upstream)) as chunks:
            async for chunk in chunks:
                if kept is not None:
                    kept.append(chunk)
                start = max(0, len(waiting) - 3)
                waiting += chunk
                if whole := frames.match(waiting, start):
                    piece, waiting = bytes(waiting[: whole.end()]), waiting[whole.end() :]
                    ended = ended or dialect.ends(tail + piece)
                    tail = (tail + piece)[-_OVERLAP_BYTES:]
                    yield piece
        if waiting.strip() and not ended:
            dialect.split(bytes(waiting))  # Raises unless it is a last frame with no line end.
            ended = True
        if waiting and ended:
            yield bytes(waiting)
    except UpstreamError as error:
        problem, ended = error, False
    finally:
        if ended:  # Also when the caller leaves on seeing the end, as SDKs do.
            on_end()
    if not ended:
        yield dialect.stream_error(wire.failure(dialect, problem).json())
