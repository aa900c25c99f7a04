"""Every API, plain and streamed, through the proxy and the wrapper, with its official SDK."""

import asyncio
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path

import httpx
import pytest
from starlette.requests import Request
from starlette.responses import StreamingResponse

from tests.fakes import IMAGE, engine_seeing, scene, see_everywhere, serving
from veridical import Settings, report_of, wrap
from veridical.guard import sdk
from veridical.guard.upstreams.remote import Remote
from veridical.server.app import create_app

QUESTION = "How many dogs are there?"
TWO_DOGS = scene("dog", "dog")
_APIS = sorted(Path(__file__).with_name("apis").glob("*.py"))
KITS = {
    kit.name: kit
    for module in (vars(import_module(f"tests.apis.{path.stem}")) for path in _APIS)
    for kit in module.get("KITS", [module["KIT"]] if "KIT" in module else [])
}


class Upstream:
    """An ASGI app that gives the scripted replies in turn: text, or a response."""

    def script(self, kit, *replies):
        self.kit, self.replies, self.requests = kit, list(replies), []

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return
        came = Request(scope, receive)
        request = httpx.Request(
            came.method, str(came.url), headers=came.headers.raw, content=await came.body()
        )
        self.requests.append(request)
        reply = self.replies.pop(0)
        if isinstance(reply, str):
            reply = self.kit.reply(request, reply)
        body = [reply.content] if reply.is_stream_consumed else reply.aiter_raw()
        headers = {k: v for k, v in reply.headers.items() if k != "content-length"}
        await StreamingResponse(body, reply.status_code, headers)(scope, receive, send)


@contextmanager
def scripted_upstream():
    """Runs an `Upstream`, while wrapped clients see two dogs in every image."""
    app = Upstream()
    with pytest.MonkeyPatch.context() as patch, serving(app) as app.url:
        see_everywhere(patch, TWO_DOGS)
        patch.setattr(sdk, "ENGINES", sdk.Engines())
        yield app


class Asker:
    """Asks in the same way whether the client is sync or async."""

    def __init__(self, kit, client, runner=None):
        self.kit, self.client, self.runner = kit, client, runner

    def __call__(self, question=QUESTION, image=IMAGE, *, stream=False):
        if self.runner:
            return self.runner.run(self.kit.ask_async(self.client, question, image, stream=stream))
        return self.kit.ask(self.client, question, image, stream=stream)


@pytest.fixture(scope="module")
def upstream():
    with scripted_upstream() as app:
        yield app


@pytest.fixture(scope="module")
def asker(upstream):
    with ExitStack() as stack:
        runner = stack.enter_context(asyncio.Runner())

        @cache
        def proxy(on_reject):
            app = create_app(engine_seeing(TWO_DOGS, on_reject=on_reject), Remote(upstream.url))
            return stack.enter_context(serving(app))

        @cache
        def plain(kit, url, is_async):
            return kit.client(url, is_async=is_async)

        def build(kit, way, on_reject="message"):
            is_async = way.endswith("async")
            if way.startswith("proxy"):
                client = plain(kit, proxy(on_reject), is_async)
            else:
                client = wrap(plain(kit, upstream.url, is_async), Settings(on_reject=on_reject))
            return Asker(kit, client, runner if is_async else None)

        yield build


@pytest.mark.parametrize("way", ["proxy", "proxy-async", "wrapper", "wrapper-async"])
@pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
@pytest.mark.parametrize("kit", KITS.values(), ids=KITS)
class TestContract:
    @pytest.mark.parametrize(
        ("answers", "verdict", "text"),
        [
            (["2"], "pass", "2"),
            (["5", "2"], "corrected", "2"),
            (["5", "5"], "rejected", "Veridical"),
        ],
        ids=["pass", "corrected", "rejected"],
    )
    def test_the_answer_and_its_report(
        self, upstream, asker, kit, stream, way, answers, verdict, text
    ):
        upstream.script(kit, *answers)
        heard = asker(kit, way)(stream=stream)
        assert heard.text.startswith(text)
        assert len(upstream.requests) == len(answers)
        if way.startswith("proxy") and kit.name.startswith(("gemini", "ollama")):
            return  # These SDKs drop the field.
        report = report_of(heard.reply)
        assert (report.verdict, report.answer) == (verdict, heard.text)
        assert (report.original_answer, report.extra_calls) == (answers[0], len(answers) - 1)

    def test_a_rejection_as_the_sdk_s_own_error(self, upstream, asker, kit, stream, way):
        upstream.script(kit, "5", "5")
        with pytest.raises(kit.unprocessable, match="at most 2 dogs") as caught:
            asker(kit, way, "error")(stream=stream)
        assert (getattr(caught.value, "status_code", None) or caught.value.code) == 422
        assert report_of(caught.value).verdict == "rejected"

    def test_a_chat_with_no_image(self, upstream, asker, kit, stream, way):
        upstream.script(kit, "Ha ha.")
        assert asker(kit, way)("Tell me a joke.", None, stream=stream).text == "Ha ha."
