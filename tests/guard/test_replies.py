"""Replies that are long, compressed, slow, or left open."""

import asyncio
import gzip
import json
import threading
import time
import tracemalloc
import zlib
from codecs import BOM_UTF8
from types import SimpleNamespace

import httpx
import httpx2
import openai
import pytest

from tests.apis import chat, gemini
from tests.fakes import IMAGE, Scripted, completion, engine_seeing, event_stream, serving
from tests.test_contract import KITS, QUESTION, TWO_DOGS
from tests.ways import all_ways, each_api, each_way
from veridical.guard.http import endings, streams
from veridical.server.app import create_app

CHAT = KITS["chat"]
COUNT = chat.arguments(QUESTION, IMAGE)
JOKE = "Tell me a joke."
LONG = "ha " * 400_000

held_or_not = pytest.mark.parametrize(
    ("question", "image"), [(QUESTION, IMAGE), (JOKE, None)], ids=["held", "flowing"]
)


@pytest.fixture(scope="module")
def ways():
    with all_ways() as ways:
        yield ways


def script(ways, kit, text, pieces, **headers):
    """The API's own reply with this text, whose bytes go through `pieces`."""

    def reply(request, text):
        whole = kit.reply(request, text)
        kind = {"content-type": whole.headers["content-type"]}
        return httpx.Response(200, headers=kind | headers, content=pieces(whole.content))

    ways.upstream.script(SimpleNamespace(reply=reply), text)


def changed(change):
    async def pieces(content):
        yield change(content)

    return pieces


class LeftOpen:
    """Sends the bytes, and then nothing until its reader hangs up."""

    def __init__(self, change=bytes):
        self.change, self.hung_up = change, threading.Event()

    async def __call__(self, content):
        try:
            yield self.change(content)
            await asyncio.sleep(30)
        except asyncio.CancelledError:
            self.hung_up.set()
            raise


@each_api
@each_way
@pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
def test_a_held_reply_past_the_limit_is_a_502_and_is_read_no_further(ways, kit, way, stream):
    script(ways, kit, LONG, upstream := LeftOpen())
    with pytest.raises(Exception, match=r"limit of 1 MB.*max_reply_mb") as caught:
        ways.asker(kit, way, max_reply_mb=1)(stream=stream)
    assert (getattr(caught.value, "status_code", None) or caught.value.code) == 502
    assert upstream.hung_up.wait(20)


@each_way
def test_a_reply_just_within_the_limit_is_delivered(ways, way):
    script(ways, CHAT, "2", changed(lambda content: content.ljust(2**20)))
    assert ways.asker(CHAT, way, max_reply_mb=1)().text == "2"


def test_the_sdk_does_not_pay_again_for_a_reply_that_is_too_long(ways):
    ways.upstream.script(CHAT, LONG, LONG, LONG)
    client = CHAT.client(ways.proxy(max_reply_mb=1)).with_options(max_retries=2)
    with pytest.raises(openai.InternalServerError):
        client.chat.completions.create(**COUNT)
    assert len(ways.upstream.requests) == 1


def test_a_requery_s_reply_has_the_limit_too(ways):
    ways.upstream.script(CHAT, "5", "2" + " " * 2**20)
    report = ways.asker(CHAT, "proxy", max_reply_mb=1)().reply.veridical
    assert report["verdict"] != "corrected"
    assert "requery_failed" in [item["code"] for item in report["unchecked"]]


@each_way
@pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
@pytest.mark.parametrize("kit", [CHAT, KITS["ollama-chat"]], ids=["httpx2", "httpx"])
def test_a_compressed_reply_is_unpacked_only_up_to_the_limit(ways, kit, way, stream):
    packed, ask = gzip.compress(b" " * 2**26), ways.asker(kit, way, max_reply_mb=1)
    ways.upstream.script(kit, "2")
    ask()  # What loads on first use isn't counted.
    script(ways, kit, "2", changed(lambda _: packed), **{"content-encoding": "gzip"})
    tracemalloc.start()
    try:
        with pytest.raises(Exception, match="max_reply_mb"):
            ask(stream=stream)
        assert tracemalloc.get_traced_memory()[1] < 2**24
    finally:
        tracemalloc.stop()
    offered = ways.upstream.requests[0].headers["accept-encoding"]
    assert offered == ("identity" if way == "proxy" else "gzip, deflate")


@each_way
@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        ("gzip", gzip.compress),
        ("GZIP", lambda content: gzip.compress(content[:9]) + gzip.compress(content[9:])),
        ("deflate", zlib.compress),
        ("deflate", lambda content: zlib.compress(content, wbits=-15)),
    ],
    ids=["gzip", "members", "deflate", "bare"],
)
def test_a_compressed_stream_is_read(ways, way, encoding, pack):
    script(ways, CHAT, "2", changed(pack), **{"content-encoding": encoding})
    assert ways.asker(CHAT, way)(stream=True).reply.veridical["verdict"] == "pass"


@pytest.mark.parametrize(("encoding", "cause"), [("gzip", "broke off"), ("zstd", "compressed")])
def test_a_reply_that_can_t_be_unpacked_is_a_502(ways, encoding, cause):
    script(ways, CHAT, "2", changed(lambda _: b"\x1f damaged"), **{"content-encoding": encoding})
    with pytest.raises(openai.InternalServerError, match=cause):
        ways.asker(CHAT, "proxy")()


@pytest.mark.parametrize(
    ("field", "status"), [([0] * 600_000, 502), ("0," * 600_000, 200)], ids=["values", "text"]
)
def test_json_values_count_against_the_limit_and_commas_in_text_do_not(ways, field, status):
    reply = completion(COUNT, "2").json() | {"more": field}
    ways.upstream.script(CHAT, httpx.Response(200, json=reply))
    url = f"{ways.proxy(max_reply_mb=2)}/v1/chat/completions"
    assert httpx.post(url, json=COUNT, timeout=60).status_code == status


@each_api
@pytest.mark.parametrize(
    ("image", "mode"), [(None, "enforce"), (IMAGE, "shadow")], ids=["text", "shadow"]
)
def test_a_stream_that_is_not_held_has_no_limit(ways, kit, image, mode):
    async def pieces(content):
        for start in range(0, len(content), 50_000):
            yield content[start : start + 50_000]

    script(ways, kit, LONG, pieces)
    ask = ways.asker(kit, "proxy", max_reply_mb=0.1, mode=mode)
    assert ask(JOKE, image, stream=True).text == LONG


@each_api
@each_way
@held_or_not
def test_a_stream_left_open_after_its_end_is_let_go(ways, kit, way, question, image, monkeypatch):
    monkeypatch.setattr(endings, "STRAGGLER_S", 0.1)
    script(ways, kit, "2", upstream := LeftOpen())
    assert ways.asker(kit, way)(question, image, stream=True).text == "2"
    assert upstream.hung_up.wait(20)


@each_way
def test_a_chat_stream_left_open_with_no_done_is_let_go(ways, way, monkeypatch):
    monkeypatch.setattr(endings, "STRAGGLER_S", 0.1)
    script(ways, CHAT, "2", upstream := LeftOpen(lambda whole: whole.split(b"data: [DONE]")[0]))
    assert ways.asker(CHAT, way)(stream=True).text == "2"
    assert upstream.hung_up.wait(20)


def test_gemini_s_array_left_open_is_let_go(ways):
    script(ways, KITS["gemini"], 'Ha]"]', upstream := LeftOpen())
    url = f"{ways.proxy()}/v1beta/models/m:streamGenerateContent"
    reply = httpx.post(url, json={"contents": [{"parts": [{"text": JOKE}]}]}, timeout=60)
    assert reply.json()[-1] == gemini.said({"text": 'a]"]'}, finishReason="STOP")
    assert upstream.hung_up.wait(20)


def choice(index, text, finish=None):
    return {"choices": [{"index": index, "delta": {"content": text}, "finish_reason": finish}]}


async def with_pauses(frames):
    for frame in frames:
        yield frame
        await asyncio.sleep(0.1)


@held_or_not
@pytest.mark.parametrize(
    ("asked", "events"),
    [
        ({"n": 2}, [choice(0, "2", "stop"), choice(1, "2"), choice(1, "", "stop")]),
        ({}, [choice(0, "2", ""), choice(0, ".", "stop")]),
        (
            {"stream_options": {"include_usage": True}},
            [choice(0, "2", "stop"), {"choices": [], "usage": {"prompt_tokens": 900}}],
        ),
    ],
    ids=["second choice", "empty reason", "usage"],
)
def test_what_is_still_due_is_waited_for(ways, question, image, asked, events, monkeypatch):
    monkeypatch.setattr(endings, "STRAGGLER_S", 0)
    frames = [f"data: {json.dumps(event)}\n\n".encode() for event in events]
    ways.upstream.script(CHAT, event_stream(with_pauses([*frames, b"data: [DONE]\n\n"])))
    api = CHAT.client(ways.proxy(route_tests="off")).chat.completions
    chunks = api.create(**chat.arguments(question, image), **asked, stream=True)
    assert [c.to_dict()["choices"] for c in chunks] == [event["choices"] for event in events]


def test_a_tool_s_argument_does_not_end_a_stream(ways, monkeypatch):
    monkeypatch.setattr(endings, "CLOSE_S", 0)
    call = {"function": {"name": "mark", "arguments": {"done": True}}}
    lines = [
        {"message": {"role": "assistant", "tool_calls": [call]}, "done": False},
        {"message": {"role": "assistant", "content": "Ha."}, "done": True},
    ]
    content = with_pauses([f"{json.dumps(line)}\n".encode() for line in lines])
    kit, headers = KITS["ollama-chat"], {"content-type": "application/x-ndjson"}
    ways.upstream.script(kit, httpx.Response(200, headers=headers, content=content))
    parts = kit.client(ways.proxy()).chat("m", [{"role": "user", "content": JOKE}], stream=True)
    assert [part.done for part in parts] == [False, True]


@each_api
@held_or_not
def test_a_byte_order_mark_costs_a_stream_no_event(ways, kit, question, image):
    async def pieces(content):
        yield BOM_UTF8[:2]
        yield BOM_UTF8[2:] + content

    script(ways, kit, "2.", pieces)
    assert ways.asker(kit, "proxy")(question, image, stream=True).text == "2."


def test_keep_alives_come_within_httpx_s_default_timeout():
    assert httpx.Client().timeout.read > streams.KEEP_ALIVE_S


@each_api
def test_a_held_stream_is_kept_alive_until_its_answer(ways, kit, monkeypatch):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", 0.01)
    heard = []

    async def pieces(content):
        async with asyncio.timeout(30):
            while len(heard) < 3:
                await asyncio.sleep(0.01)
        yield content

    def listening(read):
        return lambda *arguments: (heard.append(c) or c for c in read(*arguments))

    for library in (httpx, httpx2):
        monkeypatch.setattr(library.Response, "iter_raw", listening(library.Response.iter_raw))
    script(ways, kit, "2", pieces)
    assert ways.asker(kit, "proxy")(stream=True).text == "2"


def proxy_that_waits(wait, reply):
    """Its upstream's status comes only after `wait`."""

    class Late(Scripted):
        async def send(self, request):
            await wait()
            return await super().send(request)

    return serving(create_app(engine_seeing(TWO_DOGS), Late(reply)))


def test_the_wait_for_the_upstream_s_status_counts_as_silence(monkeypatch):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", 3600)
    request, heard = COUNT | {"stream": True}, threading.Event()

    async def an_hour_passes():
        later = SimpleNamespace(monotonic=lambda: time.monotonic() + 3600)
        monkeypatch.setattr(streams, "time", later)

    async def answer():
        await asyncio.to_thread(heard.wait, 60)
        yield completion(request, "2").content

    with (
        proxy_that_waits(an_hour_passes, event_stream(answer())) as url,
        httpx.stream("POST", f"{url}/v1/chat/completions", json=request, timeout=30) as reply,
    ):
        lines = reply.iter_lines()
        first = next(lines)
        heard.set()
        assert (first, "data: [DONE]" in lines) == (": keep-alive", True)


def test_a_late_error_keeps_its_status(monkeypatch):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", 0.01)
    with (
        proxy_that_waits(lambda: asyncio.sleep(0.2), httpx.Response(429)) as url,
        pytest.raises(openai.RateLimitError),
    ):
        CHAT.client(url).chat.completions.create(**COUNT, stream=True)
