"""An SDK's HTTP client, guarded.

Every upstream call goes through the original's `send`, so its transport, proxies, auth, hooks
and redirects apply, also to re-queries.
"""

import sys
from contextlib import aclosing, closing
from functools import partial
from typing import Any

import httpx

from veridical._errors import InputError
from veridical.guard.dialects import dialect_of
from veridical.guard.engine import Engine
from veridical.guard.sdk import connections, loop
from veridical.guard.sdk.call import Call, SyncCall, joined


class Guarded:
    def __init__(self, original: Any, library: Any, engine: Engine, owner: object) -> None:
        vars(self).update(vars(original))  # The base URL, timeouts and headers.
        self.engine = engine
        self._original, self._library, self._owner = original, library, owner
        for patched in ("send", "close", "aclose"):
            vars(self).pop(patched, None)

    @property
    def is_closed(self) -> bool:
        return self._original is None or self._original.is_closed

    @property
    def original(self) -> Any:
        if self._original is None:
            raise RuntimeError("Cannot send a request, as the client has been closed.")
        return self._original

    def build_request(self, *args: Any, **options: Any) -> Any:
        return self.original.build_request(*args, **options)

    def _let_go(self) -> None:
        """The pool is the original's. It closes with the original, or when that is collected."""
        self._original = self._owner = None


class _Sync(Guarded):
    def send(self, request: Any, *, stream: bool = False, **options: Any) -> Any:
        if not _is_guarded(request):
            return self.original.send(request, stream=stream, **options)
        request.read()
        send = partial(self.original.send, stream=True, **options)
        response = loop.run(SyncCall(self._library, request, send).run(self.engine))
        if not stream:
            with closing(response):
                response.read()
        return response

    def close(self) -> None:
        self._let_go()


class _Async(Guarded):
    async def send(self, request: Any, *, stream: bool = False, **options: Any) -> Any:
        if not _is_guarded(request):
            return await self.original.send(request, stream=stream, **options)
        await request.aread()
        send = partial(self.original.send, stream=True, **options)
        response = await Call(self._library, request, send).run(self.engine)
        if not stream:
            async with aclosing(response):
                await response.aread()
        return response

    async def aclose(self) -> None:
        self._let_go()


def guarded_http(client: Any, engine: Engine, owner: object = None) -> Any:
    """A client of the same library, guarded once. It keeps `owner` alive."""
    if isinstance(client, Guarded):
        client, owner = client.original, client._owner
    for library in filter(None, map(sys.modules.get, ("httpx2", "httpx"))):
        for ours, theirs in ((_Sync, library.Client), (_Async, library.AsyncClient)):
            if isinstance(client, theirs):
                connections.renew_at_fork(client)
                return joined(ours, theirs)(client, library, engine, owner)
    raise InputError(
        f"This client sends through a {type(client).__name__}, where the guard can't follow. "
        "Give it a client of httpx or httpx2."
    )


def _is_guarded(request: Any) -> bool:
    return dialect_of(request.method, httpx.URL(str(request.url))) is not None
