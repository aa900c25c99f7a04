"""The official SDKs, through the proxy and wrapped, before a scripted upstream on a socket."""

import asyncio
from contextlib import ExitStack, contextmanager
from functools import cache

import pytest

from tests.fakes import engine_seeing, serving
from tests.test_contract import KITS, TWO_DOGS, Asker, scripted_upstream
from veridical import Settings, wrap
from veridical.guard.upstreams import open_upstream
from veridical.server.app import create_app

_APIS = ["chat", "responses", "messages", "gemini", "ollama-chat"]

each_api = pytest.mark.parametrize("kit", [KITS[name] for name in _APIS], ids=_APIS)
each_way = pytest.mark.parametrize("way", ["proxy", "wrapper", "wrapper-async"])


class Ways:
    def __init__(self, stack):
        self._stack = stack
        self.upstream = stack.enter_context(scripted_upstream())
        self.runner = stack.enter_context(asyncio.Runner())
        self.proxy = cache(self._proxy)

    def _proxy(self, path="", **settings):
        engine = engine_seeing(TWO_DOGS, **settings)
        upstream = open_upstream(self.upstream.url + path, engine.settings)
        return self._stack.enter_context(serving(create_app(engine, upstream)))

    def asker(self, kit, way, **settings):
        if way == "proxy":
            return Asker(kit, kit.client(self.proxy(**settings)))
        is_async = way.endswith("async")
        client = wrap(kit.client(self.upstream.url, is_async=is_async), Settings(**settings))
        return Asker(kit, client, self.runner if is_async else None)


@contextmanager
def all_ways():
    with ExitStack() as stack:
        yield Ways(stack)
