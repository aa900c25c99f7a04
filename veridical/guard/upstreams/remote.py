"""A model at a base URL."""

import re
from collections.abc import AsyncIterator, Callable

import httpx

from veridical._errors import InputError, UpstreamError

_TIMEOUT = httpx.Timeout(600, connect=10).as_dict()  # 600 s is what the SDKs wait.
_CALLS_A_POOL = 4
_UNVERSIONED = (b"/chat/completions", b"/responses", b"/messages", b"/models")
_VERSION = rb"/v\d[a-z\d]*"
_GEMINI = rb"[^?]*(?::|%3[Aa])[a-z]+[A-Z]"  # A method, such as :generateContent.
_ENDS_VERSIONED = _VERSION + rb"(?:/projects/[^/]+/locations/[^/]+)?$"
_HAS_VERSION = rb"/v\d|/openai/deployments/[^/]+$"
# A path that starts like the first is whole, and replaces that end of the base URL's.
_OVERLAPS = (
    (rb"/api/", rb"(?:/api(?:/chat|/generate)?)?(?:/v1)?$"),
    (rb"/openai/", rb"(?:/openai(?:/deployments(?:/[^/]+)?)?)?(?:/v1)?$"),
    (_VERSION + rb"/projects/", _ENDS_VERSIONED),
    (rb"/(?:upload|download)/v\d", _VERSION + rb"$"),
)


class Remote:
    def __init__(self, base_url: str) -> None:
        try:
            url = httpx.URL(base_url.strip())
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in ("http", "https") or not url.host or url.query or url.userinfo:
            raise InputError(
                "The upstream must be 'local', 'local:MODEL', or a base URL with no key or query "
                "in it, such as https://api.openai.com/v1."
            )
        self._base = url
        self._prefix = url.raw_path.rstrip(b"/").removesuffix(b"/chat/completions")
        self.name = str(url)
        self._client = _Pools()

    async def send(self, request: httpx.Request) -> httpx.Response:
        headers = request.headers.copy()
        headers.pop("host", None)
        # Built here and not by the client, which would add one caller's cookies to the next's.
        onward = httpx.Request(
            request.method,
            self._base.copy_with(raw_path=_path(self._prefix, request.url.raw_path)),
            headers=headers,
            content=request.content,
            extensions={"timeout": _TIMEOUT},
        )
        try:
            return await self._client.send(onward)
        except httpx.HTTPError as error:
            # The error's own text may quote a header, and so a key.
            raise UpstreamError(
                f"Can't reach the upstream at {self.name} ({type(error).__name__}). "
                "Check that it is running, and that --upstream is its address."
            ) from error

    async def aclose(self) -> None:
        await self._client.aclose()


class _Pools:
    """Many small pools: httpx's work on each call grows with the square of a pool's size."""

    def __init__(self) -> None:
        self._tls = httpx.create_ssl_context()
        self._clients: list[httpx.AsyncClient] = []
        self._places: list[httpx.AsyncClient] = []
        self._add()

    async def send(self, request: httpx.Request) -> httpx.Response:
        if not self._places:
            self._add()
        client = self._places.pop()  # The last one used has a live connection.
        try:
            response = await client.send(request, stream=True)
        except BaseException:
            self._places.append(client)
            raise
        assert isinstance(response.stream, httpx.AsyncByteStream)
        response.stream = _Body(response.stream, lambda: self._places.append(client))
        return response

    async def aclose(self) -> None:
        for client in self._clients:
            await client.aclose()

    def _add(self) -> None:
        client = httpx.AsyncClient(verify=self._tls, limits=httpx.Limits(max_connections=None))
        self._clients.append(client)
        self._places += [client] * _CALLS_A_POOL


class _Body(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream, on_close: Callable[[], None]) -> None:
        self._stream, self._on_close = stream, on_close

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._stream)

    async def aclose(self) -> None:
        try:
            await self._stream.aclose()
        finally:
            self._on_close()


def _path(prefix: bytes, path: bytes) -> bytes:
    """Joins the base URL's path to the caller's, so that what both have comes once."""
    if path.startswith(_UNVERSIONED):
        path = b"/v1" + path
    if path.startswith(prefix + b"/"):
        return path
    for start, overlap in _OVERLAPS:
        if re.match(start, path):
            return re.sub(overlap, b"", prefix) + path
    if version := re.match(_VERSION + b"(?=/)", path):
        rest = path[version.end() :]
        if version[0] != b"/v1" and re.search(_VERSION + b"$", prefix):
            return prefix.rpartition(b"/")[0] + path  # The caller needs what that version has.
        # Google's and Anthropic's SDKs add the version to a base URL, and OpenAI's doesn't.
        is_added = re.match(_GEMINI + rb"|/messages\b", rest) or version[0] != b"/v1"
        if re.search(_ENDS_VERSIONED if is_added else _HAS_VERSION, prefix):
            return prefix + rest
    return prefix.removesuffix(b"/v1") + path
