"""The two ways to pass a stream on: held until its verdict, or flowing at once."""

import asyncio
import io
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing
from contextvars import ContextVar

import httpx

from veridical._errors import UpstreamError
from veridical.guard.dialects.base import Dialect, cut_short
from veridical.guard.http import wire
from veridical.guard.http.frames import Frames
from veridical.guard.settings import Settings

KEEP_ALIVE_S = 4.0  # httpx, for one, waits 5 s for each read.

caller_waits_since: ContextVar[float | None] = ContextVar("caller_waits_since", default=None)
"""The server sets this. A caller in our own process can't time out, and needs no keep-alives."""

_log = logging.getLogger("veridical")


async def hold(
    dialect: Dialect, upstream: httpx.Response, judged: Awaitable[httpx.Response]
) -> httpx.Response:
    """Shows nothing of a stream before its verdict. If that is slow, keep-alives go first.

    None goes before the upstream's own status has come, so that a late 429 is still a 429.
    """
    if (since := caller_waits_since.get()) is None:
        return await judged
    judging = asyncio.ensure_future(judged)
    try:
        await asyncio.wait([judging], timeout=since + KEEP_ALIVE_S - time.monotonic())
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

    Only whole frames go on, so that the error can follow them. At the end the stream is added to
    `kept` and `on_end` runs, unless it was cut, or too long to keep.
    """
    max_mb = settings.max_reply_mb
    frames, problem = Frames(dialect, upstream, max_mb), None
    copy = None if kept is None else io.BytesIO()
    try:
        async with aclosing(frames.pieces()) as pieces:
            async for piece in pieces:
                if copy and copy.tell() + len(piece) <= max_mb * 2**20:
                    copy.write(piece)
                else:
                    copy = None
                yield piece
    except UpstreamError as error:
        problem = error
    finally:
        # Also when the caller leaves on seeing the end, as SDKs do.
        if frames.has_ended and not problem:
            if kept is None:
                on_end()
            elif copy and not wire.is_too_dense(copy.getvalue(), max_mb):
                kept.append(copy.getvalue())
                on_end()
            else:
                _log.warning("A stream went on unjudged: it is past max_reply_mb (%g).", max_mb)
    if problem or not frames.has_ended:
        error_frame = dialect.stream_error(wire.failure(dialect, problem or cut_short()).json())
        yield dialect.frame_end * frames.is_mid_frame + error_frame
