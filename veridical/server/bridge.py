"""Between the server's requests and responses and the relay's."""

import asyncio
from collections.abc import Awaitable

import httpx
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse

from veridical._errors import InputError, TooLargeError


async def to_httpx(request: Request, max_body_mb: float) -> httpx.Request:
    limit = max_body_mb * 2**20
    too_large = TooLargeError(f"The request is past the limit of {max_body_mb:g} MB (max_body_mb).")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise too_large

    if ".." in request.scope["path"].split("/"):  # It would climb out of the upstream's base path.
        raise InputError("The path must not hold '..'.")
    path, query = request.scope["raw_path"], request.scope["query_string"]
    try:
        url = httpx.URL("http://proxy", raw_path=path + b"?" + query if query else path)
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InputError("The request's path isn't a valid URL path.") from error
    return httpx.Request(request.method, url, headers=request.headers.raw, content=bytes(body))


def to_starlette(response: httpx.Response) -> Response:
    if isinstance(response.stream, httpx.ByteStream):
        result = Response(response.content, response.status_code)
    else:
        result = StreamingResponse(response.aiter_raw(), response.status_code)
    result.raw_headers += [
        (name.lower(), value)
        for name, value in response.headers.raw
        if name.lower() not in (b"content-length", b"transfer-encoding")
    ]
    return result


async def unless_caller_leaves(request: Request, work: Awaitable[httpx.Response]) -> httpx.Response:
    """Cancels `work`, and with it the upstream call, once nobody waits for the reply."""
    working = asyncio.ensure_future(work)
    # The body has been read, so the next message can only be the disconnect.
    leaving = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
