"""The real proxy and the wrapper, before an upstream that a test scripts or models."""

from contextlib import ExitStack

import httpx
import pytest
from starlette.requests import Request
from starlette.responses import Response

from tests.fakes import engine_seeing, see_everywhere, serving
from tests.test_contract import TWO_DOGS
from veridical import Settings, wrap
from veridical.guard import sdk
from veridical.guard.upstreams import open_upstream
from veridical.server.app import create_app


@pytest.fixture(params=["proxy", "wrapper"])
def way(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["plain", "streamed"])
def stream(request):
    return request.param


class Vendor:
    """An ASGI app. `reports` has each verdict, also where the SDK would drop it."""

    def __init__(self, stack):
        self._stack, self.url = stack, None
        self.requests, self.reports, self.seen = [], [], TWO_DOGS

    def script(self, kit, *replies):
        """Each is text, a response, or a function from the request to one."""
        waiting = list(replies)

        def answer(request):
            reply = waiting.pop(0)
            reply = reply(request) if callable(reply) else reply
            return kit.reply(request, reply) if isinstance(reply, str) else reply

        self.answer = answer

    def client(self, kit, way="proxy", **settings):
        """With an engine of its own, which sees two dogs in every image, or else `seen`."""
        if way == "proxy":
            own = engine_seeing(self.seen, **settings)
            app = create_app(own, open_upstream(self.url, own.settings))
            client = kit.client(self._stack.enter_context(serving(app)))
        else:
            own = sdk.ENGINES.loaded(Settings(**settings))
            client = wrap(kit.client(self.url), Settings(**settings))
        own.listeners.append(lambda event: self.reports.append(event.report))
        return client

    def outcome(self):
        """The last verdict, and its codes for what went unchecked."""
        return self.reports[-1].verdict, [item.code for item in self.reports[-1].unchecked]

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return
        came = Request(scope, receive)
        url, content = str(came.url), await came.body()
        request = httpx.Request(came.method, url, headers=came.headers.raw, content=content)
        self.requests.append(request)
        if (reply := self.answer(request)) is None:  # It never answers.
            await receive()
        else:
            await Response(reply.content, reply.status_code, reply.headers)(scope, receive, send)


@pytest.fixture
def vendor():
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        see_everywhere(patch, TWO_DOGS)
        patch.setattr(sdk, "ENGINES", sdk.Engines())
        app = Vendor(stack)
        app.url = stack.enter_context(serving(app))
        yield app
