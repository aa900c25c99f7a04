"""HTTP details of passing a message on."""

from collections.abc import AsyncGenerator, Awaitable, Callable

import anyio
import httpx

from veridical._errors import InputError, TooLargeError, UpstreamError
from veridical._json import dump
from veridical.guard.dialects.base import Dialect

Send = Callable[[httpx.Request], Awaitable[httpx.Response]]
"""Calls the upstream, and returns before the body is read. Raises `UpstreamError`."""

ID_HEADER = "x-veridical-id"
VERDICT_HEADER = "x-veridical-verdict"

# These describe one hop or one encoding of the body, and the next hop sets its own.
_NOT_PASSED_ON = frozenset(
    {"accept-encoding", "connection", "content-length", "expect", "host", "keep-alive"}
    | {"proxy-authenticate", "proxy-authorization", "te", "trailer", "transfer-encoding", "upgrade"}
)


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
    """The decoded body. However this ends, the upstream call ends with it."""
    try:
        async for chunk in response.aiter_bytes():
            yield chunk
    except httpx.HTTPError as error:
        raise UpstreamError(
            f"The upstream's reply broke off ({type(error).__name__}). Try again."
        ) from error
    finally:
        with anyio.CancelScope(shield=True):
            await response.aclose()


async def read(response: httpx.Response) -> bytes:
    return b"".join([chunk async for chunk in chunks(response)])


def error_response(dialect: Dialect, status: int, code: str, message: str) -> httpx.Response:
    body = dump(dialect.error(status, code, message))
    return httpx.Response(status, headers={"content-type": "application/json"}, content=body)


def failure(dialect: Dialect, error: InputError | UpstreamError) -> httpx.Response:
    status, code = 400, "invalid_request"
    if isinstance(error, TooLargeError):
        status, code = 413, "too_large"
    elif isinstance(error, UpstreamError):
        status, code = 502, "upstream_error"
    response = error_response(dialect, status, code, str(error))
    response.headers[VERDICT_HEADER] = "unchecked"
    return response
