"""A model at a base URL."""

import re

import httpx

from veridical._errors import InputError, UpstreamError

_TIMEOUT = httpx.Timeout(600, connect=10).as_dict()  # 600 s is what the SDKs wait.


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
        self._client = httpx.AsyncClient(limits=httpx.Limits(max_connections=None))

    async def send(self, request: httpx.Request) -> httpx.Response:
        headers = request.headers.copy()
        headers.pop("host", None)
        # Built here and not by the client, which would add one caller's cookies to the next's.
        onward = httpx.Request(
            request.method,
            self._base.copy_with(raw_path=self._path(request.url.raw_path)),
            headers=headers,
            content=request.content,
            extensions={"timeout": _TIMEOUT},
        )
        try:
            return await self._client.send(onward, stream=True)
        except httpx.HTTPError as error:
            # The error's own text may quote a header, and so a key.
            raise UpstreamError(
                f"Can't reach the upstream at {self.name} ({type(error).__name__}). "
                "Check that it is running, and that --upstream is its address."
            ) from error

    async def aclose(self) -> None:
        await self._client.aclose()

    def _path(self, path: bytes) -> bytes:
        """Joins the two paths, with or without "/v1" on either side."""
        if path.startswith((b"/chat/completions", b"/models")):
            path = b"/v1" + path
        if path.startswith(b"/v1/") and re.search(rb"/v\d", self._prefix):
            return self._prefix + path.removeprefix(b"/v1")
        return self._prefix.removesuffix(b"/v1") + path
