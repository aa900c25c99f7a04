"""A model at a base URL."""

from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack

import httpx
from cachetools import LRUCache

from veridical._errors import InputError, UpstreamError
from veridical.guard.http import packing
from veridical.guard.upstreams.paths import paths_under

_CALLS_A_POOL = 4
_CONNECT_S = 10
_NO_SUCH_PATH = (404, 405)


class Remote:
    def __init__(self, base_url: str, timeout_s: float = 600) -> None:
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
        self.name = str(url)
        self._timeout_s = timeout_s
        self._client = _Pools()
        self._which_path: LRUCache[bytes, int] = LRUCache(64)
        """By endpoint, which of two paths has answered."""

    async def send(self, request: httpx.Request) -> httpx.Response:
        paths = paths_under(self._base.raw_path, request.url.raw_path)
        if len(paths) == 1:
            return await self._send(request, paths[0])
        endpoint = paths[0].partition(b"?")[0]
        if endpoint in self._which_path:
            return await self._send(request, paths[self._which_path[endpoint]])
        which, response = 0, await self._send(request, paths[0])
        if response.status_code in _NO_SUCH_PATH:
            async with AsyncExitStack() as unwanted:
                unwanted.push_async_callback(response.aclose)
                other = await self._send(request, paths[1])
                if other.status_code in _NO_SUCH_PATH:
                    await other.aclose()
                    unwanted.pop_all()
                else:
                    which, response = 1, other
        if response.is_success:
            self._which_path[endpoint] = which
        return response

    async def _send(self, request: httpx.Request, path: bytes) -> httpx.Response:
        headers = request.headers.copy()
        headers.pop("host", None)
        headers["accept-encoding"] = "identity"
        timeout = httpx.Timeout(self._timeout_s, connect=min(self._timeout_s, _CONNECT_S))
        # Built here and not by the client, which would add one caller's cookies to the next's.
        onward = httpx.Request(
            request.method,
            self._base.copy_with(raw_path=path),
            headers=headers,
            content=request.content,
            extensions={"timeout": timeout.as_dict()},
        )
        try:
            response = await self._client.send(onward)
        except (httpx.ReadTimeout, httpx.WriteTimeout) as error:
            raise UpstreamError(
                f"The upstream at {self.name} was silent for {self._timeout_s:g} s. "
                "To wait longer, raise upstream_timeout_s."
            ) from error
        except httpx.HTTPError as error:
            # The error's own text may quote a header, and so a key.
            raise UpstreamError(
                f"Can't reach the upstream at {self.name} ({type(error).__name__}). "
                "Check that it is running, and that --upstream is its address."
            ) from error
        if packing.encoding_of(response.headers) not in ("", *packing.ENCODINGS):
            await response.aclose()
            raise UpstreamError(
                "The upstream compressed its reply, unasked, in a way that can't be unpacked "
                "within max_reply_mb. Have it send gzip, or no Content-Encoding."
            )
        return response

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
