"""One guarded call, between an SDK's HTTP library and the relay.

`library` is httpx or its fork httpx2: they have the same API and share no class.
"""

import json
import re
import socket
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterator
from contextlib import aclosing, suppress
from datetime import timedelta
from functools import cache
from typing import Any

import anyio
import httpx

from veridical._errors import UpstreamError
from veridical.guard.engine import Engine
from veridical.guard.http import packing, signing
from veridical.guard.http.relay import relay
from veridical.guard.http.wire import ID_HEADER
from veridical.guard.report import Report
from veridical.guard.sdk import loop, reports

SIGN = "veridical.sign"
"""The extension of a request that holds the SDK's way to sign another."""

_REPORT_FIELD = re.compile(rb'"veridical":(?=\{)')


class Call:
    """For an async client. `send` gives a request to the unguarded one, and reads no body."""

    _body_base = "AsyncByteStream"

    def __init__(self, library: Any, request: Any, send: Callable[[Any], Any]) -> None:
        self.library, self.request, self.send = library, request, send
        self._upstream: Any = None
        """The upstream's response to the caller's own request."""
        self._error: BaseException | None = None
        self._has_asked = False
        self._began = time.perf_counter()
        self._signed = signing.signed_headers(request.headers) if SIGN in request.extensions else []

    async def run(self, engine: Engine) -> Any:
        """The response for the SDK. Raises what the caller's own request raised."""
        request = self.request
        relayed = httpx.Request(
            request.method, str(request.url), headers=request.headers.raw, content=request.content
        )
        if self._signed:  # Each call gets a signature of its own.
            for name in signing.SIGNATURE_HEADERS:
                relayed.headers.pop(name, None)
        reply = await relay(engine, relayed, self._ask)
        if self._error:
            raise self._error
        base = getattr(self.library, self._body_base)
        body = joined(_Body, base)(self._upstream, self._chunks(reply))
        response = self.library.Response(
            reply.status_code, headers=reply.headers.raw, stream=body, request=request
        )
        response.elapsed = timedelta(seconds=time.perf_counter() - self._began)
        if reply.is_stream_consumed:
            _note_report(reply)
        return response

    async def _chunks(self, reply: httpx.Response) -> AsyncGenerator[bytes, None]:
        chunks: Any = reply.aiter_bytes()
        async with aclosing(chunks):
            async for chunk in chunks:
                # What follows a failure is the relay's error frame. The SDK has its own error.
                if not self._error:
                    yield chunk
        if self._error:
            raise self._error

    async def _ask(self, request: httpx.Request) -> httpx.Response:
        is_own, self._has_asked = not self._has_asked, True
        headers = request.headers.copy()
        # The relay drops these for a next hop. Here there is none.
        headers.update({k: v for k, v in self.request.headers.items() if k == "host"})
        headers["accept-encoding"] = packing.acceptable(self.request.headers)
        onward = self.library.Request(
            request.method,
            str(request.url),
            headers=headers.raw,
            content=request.content,
            extensions=self.request.extensions,
        )
        try:
            if self._signed:
                await self._sign(onward)
            response = await self._open(onward)
        except Exception as error:
            raise self.failed(error, is_own) from None
        if is_own:
            self._upstream = response
        headers = httpx.Headers(response.headers.raw)
        if not _is_ours_to_unpack(response):
            headers.pop("content-encoding", None)
        body = _UpstreamBody(self, response, is_own)
        return httpx.Response(response.status_code, headers=headers, stream=body, request=request)

    async def _sign(self, request: Any) -> None:
        """What the SDK left unsigned stays so: tracing rewrites its headers on the way out."""
        names = [name for name in request.headers if name not in self._signed]
        unsigned = {name: request.headers.pop(name) for name in names}
        await self._run(self.request.extensions[SIGN], request)
        request.headers.update(unsigned)

    async def _run(self, function: Callable[[Any], Any], request: Any) -> None:
        await function(request)

    def failed(self, error: Exception, is_own: bool) -> UpstreamError:
        """A failed re-query is the relay's to handle, and a failed first call the SDK's."""
        if is_own:
            self._error = error
        # The error's own text may quote a key, so it is neither shown nor chained for a trace.
        return UpstreamError(f"The call to the upstream failed ({type(error).__name__}).")

    async def _open(self, request: Any) -> Any:
        return await self.send(request)

    def read(self, response: Any) -> AsyncGenerator[bytes, None]:
        read = response.aiter_raw if _is_ours_to_unpack(response) else response.aiter_bytes
        chunks: AsyncGenerator[bytes, None] = read()
        return chunks

    async def close(self, response: Any) -> None:
        await response.aclose()


class SyncCall(Call):
    """For a sync client, whose blocking calls must stay off the shared loop."""

    _body_base = "SyncByteStream"

    async def _run(self, function: Callable[[Any], Any], request: Any) -> None:
        await _in_thread(function, request)

    async def _open(self, request: Any) -> Any:
        is_abandoned, opened = False, []

        def send() -> Any:
            opened.append(self.send(request))
            if is_abandoned:
                opened[0].close()
            return opened[0]

        try:
            return await _in_thread(send)
        except anyio.get_cancelled_exc_class():
            is_abandoned = True
            for response in opened:
                response.close()
            raise

    async def read(self, response: Any) -> AsyncGenerator[bytes, None]:
        chunks = response.iter_raw() if _is_ours_to_unpack(response) else response.iter_bytes()
        try:
            while (chunk := await _in_thread(next, chunks, None)) is not None:
                yield chunk
        except anyio.get_cancelled_exc_class():
            _hang_up(response)
            raise

    async def close(self, response: Any) -> None:
        if not response.is_closed:
            await _in_thread(response.close)


@cache
def joined(ours: type, theirs: type) -> Any:
    """Our class on a base from either library, each of which accepts only its own."""
    return type(ours.__name__, (ours, theirs), {})


async def _in_thread(function: Callable[..., Any], *args: Any) -> Any:
    # A limiter of its own: slow upstreams must not use up the threads that the checks run on.
    limiter = anyio.CapacityLimiter(1)
    return await anyio.to_thread.run_sync(function, *args, abandon_on_cancel=True, limiter=limiter)


def _is_ours_to_unpack(response: Any) -> bool:
    """The SDK's library would unpack with no limit. A hook may have had it do so already."""
    encoding = packing.encoding_of(response.headers)
    return encoding in packing.ENCODINGS and not response.is_stream_consumed


def _hang_up(response: Any) -> None:
    """Closing a socket doesn't wake the thread that reads it. HTTP/2 shares its socket."""
    network = response.extensions.get("network_stream")
    if network and response.http_version != "HTTP/2" and not response.is_closed:
        with suppress(OSError):
            network.get_extra_info("socket").shutdown(socket.SHUT_RDWR)


def _note_report(reply: httpx.Response) -> None:
    """The id tells the relay's report from one that a model wrote."""
    for field in _REPORT_FIELD.finditer(reply.content):
        rest = reply.content[field.end() :].decode(errors="ignore")
        with suppress(ValueError, RecursionError):
            fields, _ = json.JSONDecoder().raw_decode(rest)
            if fields.get("id") == reply.headers.get(ID_HEADER):
                reports.remember(Report.model_validate(fields))
                return


class _UpstreamBody(httpx.AsyncByteStream):
    def __init__(self, call: Call, response: Any, is_own: bool) -> None:
        self._call, self._response, self._is_own = call, response, is_own

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async with aclosing(self._call.read(self._response)) as chunks:
                async for chunk in chunks:
                    yield chunk
        except Exception as error:
            raise self._call.failed(error, self._is_own) from None

    async def aclose(self) -> None:
        await self._call.close(self._response)


class _Body:
    """The reply's body, as the SDK reads it. Its library's base class makes it sync or async."""

    def __init__(self, upstream: Any, chunks: AsyncGenerator[bytes, None]) -> None:
        self._upstream, self._chunks = upstream, chunks

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    def __iter__(self) -> Iterator[bytes]:
        while (chunk := loop.run(self._next())) is not None:
            yield chunk

    async def aclose(self) -> None:
        # A generator that never started runs no clean-up, so the upstream is closed here too.
        if self._upstream is not None:
            await self._upstream.aclose()
        await self._finish()

    def close(self) -> None:
        if self._upstream is not None:
            self._upstream.close()
        if self._chunks.ag_frame is not None:  # type: ignore[attr-defined]
            # Not waited for: the collector may close a stream on the loop's own thread.
            loop.start(self._finish())

    async def _next(self) -> bytes | None:
        return await anext(self._chunks, None)

    async def _finish(self) -> None:
        with suppress(RuntimeError):  # Another task is reading it, and ends with the upstream.
            await self._chunks.aclose()
