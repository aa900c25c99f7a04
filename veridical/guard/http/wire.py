"""HTTP details of passing a message on."""

import io
import re
import zlib
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from itertools import islice

import anyio
import httpx

from veridical._errors import InputError, TooLargeError, UpstreamError
from veridical._json import dump
from veridical.guard.dialects.base import Dialect
from veridical.guard.http import packing
from veridical.guard.settings import Settings

Send = Callable[[httpx.Request], Awaitable[httpx.Response]]
"""Calls the upstream, and returns before the body is read. Raises `UpstreamError`."""

ID_HEADER = "x-veridical-id"
VERDICT_HEADER = "x-veridical-verdict"

_DEFAULT_MAX_MB: float = Settings.model_fields["max_reply_mb"].default
_FEW_VALUES = 500_000
_BYTES_A_VALUE = 16
# Up to the next bracket, comma or line end that is in no string.
_VALUE = re.compile(rb'(?:[^"[{,\r\n]++|"(?:[^"\\\r\n]++|\\.)*+"?)*+(?:[\[{,\r\n]|\Z)')
# These describe one hop or one encoding of the body, and the next hop sets its own.
_NOT_PASSED_ON = frozenset(
    {"accept-encoding", "connection", "content-length", "expect", "host", "keep-alive"}
    | {"proxy-authenticate", "proxy-authorization", "te", "trailer", "transfer-encoding", "upgrade"}
)


class ReplyTooLongError(UpstreamError):
    """A reply that must be held is past `max_reply_mb`."""


def passed_on(headers: httpx.Headers, *dropped: str) -> httpx.Headers:
    """The headers for the next hop. Ours never go on: one holds our token."""
    skipped = {*_NOT_PASSED_ON, *dropped}
    named = ((name.decode("latin-1").lower(), name, value) for name, value in headers.raw)
    return httpx.Headers(
        [
            (raw, value)
            for name, raw, value in named
            if name not in skipped and not name.startswith("x-veridical-")
        ]
    )


def onward(request: httpx.Request, content: bytes, *dropped: str) -> httpx.Request:
    headers = passed_on(request.headers, *dropped)
    return httpx.Request(request.method, request.url, headers=headers, content=content)


def reply_headers(response: httpx.Response) -> httpx.Headers:
    return passed_on(response.headers, "content-encoding", "date", "server", "etag")


async def chunks(response: httpx.Response) -> AsyncGenerator[bytes, None]:
    """The unpacked body. However this ends, the upstream call ends with it."""
    try:
        if response.is_stream_consumed or not packing.encoding_of(response.headers):
            async for chunk in response.aiter_bytes():
                yield chunk
        else:
            unpacker = packing.Unpacker()
            async for packed in response.aiter_raw():
                for chunk in unpacker.feed(packed):
                    yield chunk
    except httpx.ReadTimeout as error:
        raise UpstreamError(
            "The upstream fell silent in its reply. To wait longer, raise upstream_timeout_s."
        ) from error
    except (httpx.HTTPError, zlib.error) as error:
        raise UpstreamError(
            f"The upstream's reply broke off ({type(error).__name__}). Try again."
        ) from error
    finally:
        with anyio.CancelScope(shield=True):
            await response.aclose()


async def read(response: httpx.Response, max_mb: float = _DEFAULT_MAX_MB) -> bytes:
    return await gather(chunks(response), max_mb)


async def gather(pieces: AsyncGenerator[bytes, None], max_mb: float) -> bytes:
    """A body that is fit to hold and to parse. Raises `UpstreamError` as soon as it isn't."""
    body = io.BytesIO()  # It hands its bytes over with no copy.
    async with aclosing(pieces):
        async for piece in pieces:
            if body.tell() + len(piece) > max_mb * 2**20:
                raise too_long(max_mb)
            body.write(piece)
    content = body.getvalue()
    if is_too_dense(content, max_mb):
        raise ReplyTooLongError(
            "The upstream's reply has more JSON values than can be read within the limit of "
            f"{max_mb:g} MB. Ask for less, or raise max_reply_mb."
        )
    return content


def too_long(max_mb: float) -> UpstreamError:
    return ReplyTooLongError(
        f"The upstream's reply is past the limit of {max_mb:g} MB. "
        "Ask for less, or raise max_reply_mb."
    )


def is_too_dense(content: bytes, max_mb: float) -> bool:
    """Parsed, a body of nothing but brackets takes thirty times its size in memory."""
    most = max(_FEW_VALUES, int(max_mb * 2**20) // _BYTES_A_VALUE)
    if len(content) <= most or sum(map(content.count, b"[{,\r\n")) <= most:
        return False
    return next(islice(_VALUE.finditer(content), most, None), None) is not None


def error_response(dialect: Dialect, status: int, code: str, message: str) -> httpx.Response:
    body = dump(dialect.error(status, code, message))
    return httpx.Response(status, headers={"content-type": "application/json"}, content=body)


def verdict_headers(verdict: str = "unchecked", proved: bool = False) -> dict[str, str]:
    return {VERDICT_HEADER: verdict, "x-veridical-proved": "true" if proved else "false"}


def failure(dialect: Dialect, error: InputError | UpstreamError) -> httpx.Response:
    status, code = 400, "invalid_request"
    if isinstance(error, TooLargeError):
        status, code = 413, "too_large"
    elif isinstance(error, packing.UnknownEncodingError):
        status, code = 415, "unsupported_encoding"
    elif isinstance(error, UpstreamError):
        status, code = 502, "upstream_error"
    response = error_response(dialect, status, code, str(error))
    response.headers.update(verdict_headers())
    if isinstance(error, ReplyTooLongError):  # The SDKs would pay for it twice more.
        response.headers["x-should-retry"] = "false"
    return response
