"""What a wrapped client keeps of the original, and how it behaves under faults."""

import asyncio
import contextvars
import gc
import gzip
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anthropic
import httpx
import httpx2
import openai
import pydantic
import pytest
from cachetools import LRUCache

from tests.apis import chat, messages, responses
from tests.fakes import IMAGE, closed_port, completion, event_stream
from tests.test_contract import KITS, QUESTION, TWO_DOGS, Asker, scripted_upstream
from veridical import Settings, VeridicalError, report_of, wrap
from veridical._errors import ModelError
from veridical.guard import engine, sdk
from veridical.guard.http import streams
from veridical.guard.sdk import reports

CHAT = KITS["chat"]
COUNT = chat.arguments(QUESTION, IMAGE)
JOKE = chat.arguments("Tell me a joke.", None)
FIRST_EVENT = b'data: {"choices": [{"index": 0, "delta": {"content": "Ha"}}]}\n\n'
UNREACHABLE = {
    "chat": openai.APIConnectionError,
    "messages": anthropic.APIConnectionError,
    "gemini": (httpx.ConnectError, httpx2.ConnectError),
    "ollama-chat": ConnectionError,
}

each_sdk = pytest.mark.parametrize("kit", [KITS[name] for name in UNREACHABLE], ids=UNREACHABLE)


@pytest.fixture(scope="module")
def upstream():
    with scripted_upstream() as app:
        yield app


@pytest.fixture(params=["sync", "async"])
def runner(request):
    with asyncio.Runner() as runner:
        yield runner if request.param == "async" else None


@pytest.fixture(scope="module")
def client(upstream):
    return wrap(CHAT.client(upstream.url))


def mocked(handler, library=httpx2, is_async=False, **options):
    http = (library.AsyncClient if is_async else library.Client)(
        transport=library.MockTransport(handler), **options
    )
    kind = openai.AsyncOpenAI if is_async else openai.OpenAI
    return kind(base_url="http://model.test/v1", api_key="key", http_client=http, max_retries=0)


def saying(request, text, library=httpx2):
    reply = completion(json.loads(request.content), text)
    return library.Response(200, headers=reply.headers.raw, content=reply.content)


def stalling(left):
    """A stream that stops after one event, and sets `left` when its reader has gone."""

    async def events():
        try:
            yield FIRST_EVENT
            await asyncio.sleep(20)
        finally:
            left.set()

    return event_stream(events())


@each_sdk
def test_the_copy_is_guarded_once_and_the_original_not_at_all(upstream, kit, runner):
    original = kit.client(upstream.url, is_async=bool(runner))
    guarded = wrap(wrap(original))
    assert type(guarded) is type(original)
    upstream.script(kit, "5", "5", "5")
    assert Asker(kit, guarded, runner)().text.startswith("Veridical")
    assert len(upstream.requests) == 2

    closing = guarded.close()
    if asyncio.iscoroutine(closing):
        runner.run(closing)
    del guarded
    gc.collect(1)
    heard = Asker(kit, original, runner)()
    assert heard.text == "5"
    with pytest.raises(VeridicalError, match="has no report"):
        report_of(heard.reply)


def test_a_gemini_copy_outlives_the_original(upstream):
    kit = KITS["gemini"]
    guarded, aio = wrap(kit.client(upstream.url)), wrap(kit.client(upstream.url).aio)
    gc.collect()
    upstream.script(kit, "5", "2", "5", "2")
    image = {"inline_data": {"data": IMAGE, "mime_type": "image/png"}}
    for reply in (
        Asker(kit, guarded)().reply,
        asyncio.run(aio.models.generate_content(model="m", contents=[image, QUESTION])),
    ):
        assert report_of(reply).verdict == "corrected"


@each_sdk
def test_an_upstream_that_is_down_raises_the_sdk_s_own_error(upstream, kit, runner):
    with closed_port() as url, pytest.raises(UNREACHABLE[kit.name]):
        Asker(kit, wrap(kit.client(url, is_async=bool(runner))), runner)()


def test_wrapping_again_keeps_the_settings_unless_there_are_new_ones(upstream, client):
    shadowed = wrap(client, Settings(mode="shadow"))
    upstream.script(CHAT, "5")
    assert report_of(wrap(shadowed).chat.completions.create(**COUNT)).verdict == "flagged"


def test_copies_keep_the_guard(upstream, client):
    for copy in (
        client.copy().copy(),
        client.with_options(timeout=5).with_options(http_client=httpx2.Client()),
    ):
        upstream.script(CHAT, "5", "2")
        assert report_of(copy.chat.completions.create(**COUNT)).verdict == "corrected"


@pytest.mark.parametrize("library", [httpx, httpx2])
def test_transport_headers_timeout_and_context_apply_to_every_call(upstream, library):
    trace, seen = contextvars.ContextVar("trace"), []

    def handler(request):
        headers = [request.headers[name] for name in ("x-team", "authorization", "host")]
        seen.append((*headers, request.extensions["timeout"]["read"], trace.get()))
        return saying(request, "5" if len(seen) == 1 else "2", library)

    original = mocked(handler, library, headers={"x-team": "a", "host": "h"}, timeout=7)
    trace.set("t")
    assert wrap(original).chat.completions.create(**COUNT).choices[0].message.content == "2"
    assert seen == [("a", "Bearer key", "h", 7, "t")] * 2


def test_a_client_s_own_http_proxy_is_used(upstream):
    with closed_port() as url:
        proxied = CHAT.client(url).with_options(http_client=httpx2.Client(proxy=upstream.url))
        upstream.script(CHAT, "2")
        assert report_of(wrap(proxied).chat.completions.create(**COUNT)).verdict == "pass"


def test_a_compressed_reply_is_read(upstream, client):
    content = gzip.compress(completion(COUNT, "2").content)
    headers = {"content-encoding": "gzip", "content-type": "application/json"}
    upstream.script(CHAT, httpx.Response(200, headers=headers, stream=httpx.ByteStream(content)))
    assert report_of(client.chat.completions.create(**COUNT)).verdict == "pass"


def test_other_paths_are_untouched(upstream, client):
    upstream.script(CHAT, httpx.Response(200, json={"id": "f"}), httpx.Response(200, content=IMAGE))
    client.files.create(file=("a.png", IMAGE), purpose="vision")
    assert IMAGE in upstream.requests[0].content
    download = client.files.content("f")
    assert download.read() == IMAGE
    assert "x-veridical-id" not in download.response.headers


def test_the_upstream_s_error_status_is_the_sdk_s(upstream, client):
    upstream.script(CHAT, httpx.Response(429, headers={"retry-after": "7"}, text="slow down"))
    with pytest.raises(openai.RateLimitError) as caught:
        client.chat.completions.create(**COUNT)
    assert caught.value.response.headers["retry-after"] == "7"
    assert caught.value.body == "slow down"


@pytest.mark.parametrize("image", [None, IMAGE], ids=["flowing", "held"])
def test_a_timeout_in_a_stream_is_the_sdk_s(upstream, runner, image):
    client = wrap(CHAT.client(upstream.url, is_async=bool(runner)).with_options(timeout=0.2))
    upstream.script(CHAT, stalling(threading.Event()))
    with pytest.raises((openai.APITimeoutError, httpx2.ReadTimeout)):
        Asker(CHAT, client, runner)("Tell me a joke.", image, stream=True)


def test_a_failed_requery_keeps_the_finding(upstream, runner):
    seen = []

    def handler(request):
        seen.append(request)
        if len(seen) > 1:
            raise httpx2.ReadTimeout("late")
        return saying(request, "5")

    heard = Asker(CHAT, wrap(mocked(handler, is_async=bool(runner))), runner)()
    assert report_of(heard.reply).verdict == "rejected"


@pytest.mark.parametrize("reads", [True, False], ids=["read", "unread"])
def test_a_text_stream_flows_and_closing_it_ends_the_upstream_call(upstream, client, runner, reads):
    left = threading.Event()
    upstream.script(CHAT, stalling(left))

    async def leave():
        api = wrap(CHAT.client(upstream.url, is_async=True)).chat.completions
        async with await api.create(**JOKE, stream=True) as stream:
            assert not reads or (await anext(stream)).choices[0].delta.content == "Ha"
            assert not left.is_set()
        return api

    if runner:
        _kept = runner.run(leave())
    else:
        with client.chat.completions.create(**JOKE, stream=True) as stream:
            assert not reads or next(stream).choices[0].delta.content == "Ha"
            assert not left.is_set()
    assert left.wait(10)


def test_cancelling_a_held_stream_ends_the_upstream_call(upstream):
    left = threading.Event()
    upstream.script(CHAT, stalling(left))

    async def leave():
        api = wrap(CHAT.client(upstream.url, is_async=True)).chat.completions
        call = asyncio.ensure_future(api.create(**COUNT, stream=True))
        while not upstream.requests:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.1)
        call.cancel()
        assert await asyncio.to_thread(left.wait, 10)

    asyncio.run(leave())


def test_a_slow_held_stream_has_its_report_and_its_verdict_header(upstream, client, monkeypatch):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", 0.001)
    upstream.script(CHAT, "5", "2")
    stream = client.chat.completions.create(**COUNT, stream=True)
    assert report_of(list(stream)[-1]).verdict == report_of(stream).verdict == "corrected"
    assert stream.response.headers["x-veridical-verdict"] == "corrected"


def test_a_sync_client_works_inside_a_running_loop(upstream, client):
    async def ask():
        return client.chat.completions.create(**COUNT)

    upstream.script(CHAT, "2")
    assert report_of(asyncio.run(ask())).verdict == "pass"


def test_many_threads_wait_together_and_each_gets_its_own_reply(upstream):
    together = threading.Barrier(50, timeout=60)

    def handler(request):
        together.wait()
        return saying(request, request.headers["x-word"])

    api = wrap(mocked(handler)).chat.completions

    def ask(word):
        return report_of(api.create(**JOKE, extra_headers={"x-word": word})).answer

    words = [f"word{at}" for at in range(together.parties)]
    with ThreadPoolExecutor(len(words)) as pool:
        assert list(pool.map(ask, words)) == words


def test_models_load_once_and_equal_settings_share_an_engine(monkeypatch):
    loads, engines = [], sdk.Engines()
    monkeypatch.setattr(engine, "Perceiver", lambda *_: loads.append(1) or (lambda *_: TWO_DOGS))
    assert engines.loaded(Settings()) is engines.loaded(Settings(mode="enforce"))
    assert engines.loaded(Settings()) is not engines.loaded(Settings(mode="shadow"))
    assert len(loads) == 1


def test_a_model_that_can_t_be_loaded_fails_the_wrap(client, monkeypatch):
    def fail(*_):
        raise ModelError("No such detector.")

    monkeypatch.setattr(engine, "Perceiver", fail)
    with pytest.raises(VeridicalError, match="No such detector"):
        wrap(client, Settings(detector="none"))


def test_what_can_t_be_wrapped_is_named(client):
    for wrong in (None, openai, openai.OpenAI, client.chat, httpx.Client()):
        with pytest.raises(VeridicalError, match=r"openai\.OpenAI.*ollama\.Client"):
            wrap(wrong)
    with pytest.raises(VeridicalError, match="must be a Settings"):
        wrap(client, {"mode": "shadow"})


def test_parsed_and_raw_replies_have_a_report(upstream, client):
    class Dogs(pydantic.BaseModel):
        count: int

    upstream.script(CHAT, '{"count": 2}', "2")
    assert report_of(client.chat.completions.parse(**COUNT, response_format=Dogs)).verdict == "pass"
    raw = client.chat.completions.with_raw_response.create(**COUNT)
    assert report_of(raw) == report_of(raw.parse()) == report_of(json.loads(raw.content))
    assert raw.elapsed.total_seconds() > 0


@pytest.mark.parametrize(
    ("module", "kit", "api", "final"),
    [
        (chat, CHAT, lambda client: client.chat.completions, "get_final_completion"),
        (responses, responses.KIT, lambda client: client.responses, "get_final_response"),
        (messages, messages.KIT, lambda client: client.messages, "get_final_message"),
    ],
    ids=["chat", "responses", "messages"],
)
def test_a_stream_helper_and_its_final_message_have_the_report(upstream, module, kit, api, final):
    upstream.script(kit, "5", "2")
    with api(wrap(kit.client(upstream.url))).stream(**module.arguments(QUESTION, IMAGE)) as stream:
        report = report_of(stream)
        assert report.verdict == "corrected"
        assert report_of(next(stream)) == report_of(getattr(stream, final)()) == report


@pytest.mark.parametrize("name", ["gemini", "ollama-chat"])
def test_a_lazy_stream_and_all_its_events_have_the_report(upstream, name):
    kit = KITS[name]
    upstream.script(kit, "5", "2")
    client = wrap(kit.client(upstream.url))
    if name == "gemini":
        image = {"inline_data": {"data": IMAGE, "mime_type": "image/png"}}
        stream = client.models.generate_content_stream(model="m", contents=[image, QUESTION])
    else:
        stream = kit.call(client, QUESTION, IMAGE, stream=True)
    assert {report_of(each).verdict for each in (*stream, stream)} == {"corrected"}


def test_memory_for_reports_is_bounded(upstream, client, monkeypatch):
    assert reports._by_id.maxsize == reports.MAX_REMEMBERED
    monkeypatch.setattr(reports, "_by_id", LRUCache(1))
    upstream.script(CHAT, "2", "2")
    replies = [client.chat.completions.create(**COUNT) for _ in range(2)]
    assert len({report_of(reply).id for reply in replies}) == 2
    assert len(reports._by_id) == 1
    keys = set(map(id, replies))
    del replies
    gc.collect()
    assert not keys & set(reports._by_object)


@pytest.mark.parametrize("reply", [None, "text", {}, {"veridical": 3}, ValueError("no")])
def test_no_report_is_an_error(reply):
    with pytest.raises(VeridicalError, match="has no report"):
        report_of(reply)


def test_the_manual_s_examples_run(upstream, tmp_path, monkeypatch, capsys):
    page = (Path(__file__).parents[2] / "docs/sdk.md").read_text(encoding="utf-8")
    (tmp_path / "dogs.png").write_bytes(IMAGE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{upstream.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", "key")
    upstream.script(CHAT, "5", "2", "5", "2", "5", "5")
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", code)
    assert upstream.replies == []
