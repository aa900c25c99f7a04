"""Requests signed with AWS SigV4. A signature covers the host and the body, so it fits one call."""

import re
from collections.abc import Mapping

import httpx

from veridical._errors import UpstreamError
from veridical.guard.dialects import CHAT, dialect_of
from veridical.guard.http import wire

SIGNATURE_HEADERS = ("authorization", "x-amz-content-sha256", "x-amz-date", "x-amz-security-token")

_SIGNED = re.compile(r"AWS4-\S+ .*?SignedHeaders=([^,\s]+)")
_REFUSED = (
    "The upstream refused this request, which is signed with AWS SigV4. A signature covers the "
    "host, so it doesn't survive a proxy. Use an API key, or guard the client with veridical.wrap."
)


def signed_headers(headers: Mapping[str, str]) -> list[str]:
    """The names that the request's signature covers. Empty if it has none."""
    signed = _SIGNED.match(headers.get("authorization", ""))
    return signed[1].lower().split(";") if signed else []


def once_if_signed(send: wire.Send) -> wire.Send:
    """For one request through the proxy, which has no key to sign another with."""
    has_sent = False

    async def once(request: httpx.Request) -> httpx.Response:
        nonlocal has_sent
        if not signed_headers(request.headers):
            return await send(request)
        if has_sent:
            raise UpstreamError("The request is signed, and the proxy can't sign another.")
        has_sent, response = True, await send(request)
        if response.status_code not in (401, 403):
            return response
        await response.aclose()
        dialect = dialect_of(request.method, request.url) or CHAT
        return wire.error_response(dialect, response.status_code, "signed_request", _REFUSED)

    return once
