"""An upstream's stream, in whole frames, up to its end."""

import asyncio
import re
import time
from codecs import BOM_UTF8
from collections.abc import AsyncGenerator
from contextlib import aclosing

import httpx

from veridical._errors import UpstreamError
from veridical.guard.dialects.base import Dialect
from veridical.guard.http import wire
from veridical.guard.http.endings import Ending

_OVERLAP_BYTES = 64  # An end marker may be split between two pieces.


class Frames:
    def __init__(self, dialect: Dialect, upstream: httpx.Response, max_mb: float) -> None:
        self._dialect, self._upstream, self._max_mb = dialect, upstream, max_mb
        self._ending = Ending(dialect, upstream)
        self._tail = b""
        self.has_ended = False
        """What has been given shows that the stream is complete."""
        self.is_mid_frame = False
        """The last piece stops within a frame that is too long to hold."""

    async def pieces(self) -> AsyncGenerator[bytes, None]:
        """Raises `UpstreamError` if the stream breaks, or stops within a frame before its end."""
        waiting = bytearray()
        # Servers end their lines in either way.
        frames = re.compile(b"(?s).*" + self._dialect.frame_end.replace(b"\n", b"\r?\n"))
        async with aclosing(wire.chunks(self._upstream)) as chunks:
            try:
                while (chunk := await self._next(chunks)) is not None:
                    start = max(0, len(waiting) - 3)
                    waiting += chunk
                    if whole := frames.match(waiting, start):
                        yield self._take(waiting, whole.end(), is_mid_frame=False)
                    elif len(waiting) > self._max_mb * 2**20:
                        # What stays may be the start of the frame's end.
                        yield self._take(waiting, len(waiting) - 3, is_mid_frame=True)
            except TimeoutError:
                self.has_ended = True
                return
        if waiting and (self.has_ended or waiting.strip()):
            yield self._take(waiting, len(waiting), is_mid_frame=self.is_mid_frame, is_last=True)

    async def _next(self, chunks: AsyncGenerator[bytes, None]) -> bytes | None:
        """Only time spent here counts against the upstream, and not a slow caller's."""
        ending, began = self._ending, time.monotonic()
        if ending.patience_s is not None and ending.patience_s <= 0:
            raise TimeoutError
        try:
            async with asyncio.timeout(ending.patience_s):
                return await anext(chunks, None)
        except UpstreamError:
            if ending.is_certain:
                raise TimeoutError from None
            raise
        finally:
            if ending.patience_s is not None:
                ending.patience_s -= time.monotonic() - began

    def _take(
        self, waiting: bytearray, size: int, *, is_mid_frame: bool, is_last: bool = False
    ) -> bytes:
        piece = bytes(memoryview(waiting)[:size])
        del waiting[:size]
        if not self._tail:
            piece = piece.removeprefix(BOM_UTF8)
        is_whole = not (is_mid_frame or self.is_mid_frame)
        can_parse = is_whole and not wire.is_too_dense(piece, self._max_mb)
        if is_last and not self.has_ended:
            if not can_parse:
                raise wire.too_long(self._max_mb)
            self._dialect.split(piece)  # Raises unless it is a last frame with no line end.
            self.has_ended = True
        elif can_parse:
            self._ending.see(piece)
        seam = self._tail + piece[:_OVERLAP_BYTES]
        self.has_ended = self.has_ended or any(map(self._dialect.end.search, (piece, seam)))
        self._tail = (self._tail + piece[-_OVERLAP_BYTES:])[-_OVERLAP_BYTES:]
        self.is_mid_frame = is_mid_frame
        return piece
