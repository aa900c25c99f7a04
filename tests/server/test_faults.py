"""Hostile shapes, large requests, and callers and upstreams that leave."""

import asyncio
import json
import socket
import threading

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fakes import (
    IMAGE,
    Scripted,
    completion,
    data_url,
    drawing,
    engine_seeing,
    saved,
    scene,
    serving,
)
from veridical.benchmarks.running.wire import chat_request
from veridical.guard.http import wire
from veridical.guard.http.relay import relay
from veridical.perception.models.encoder import Encoder
from veridical.server.app import create_app

ENGINE = engine_seeing(scene("dog", "dog"))
PATHS = [
    *("/v1/chat/completions", "/v1/responses", "/v1/messages", "/api/chat", "/api/generate"),
    "/v1beta/models/m:generateContent",
]
KEYS = st.sampled_from(
    [
        *("messages", "input", "contents", "parts", "role", "content", "type", "text", "image_url"),
        *("url", "images", "source", "data", "inlineData", "stream", "n", "tools", "prompt"),
    ]
)
LEAVES = st.sampled_from(["user", "tool", "text", "image", "image_url", "How many dogs?", "\ud800"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | LEAVES | st.just(data_url(IMAGE[:99])),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=14,
)


def through(request, send, engine=ENGINE):
    async def run():
        response = await relay(engine, request, send)
        return response, await wire.read(response)

    return asyncio.run(run())


def post(content, path=PATHS[0]):
    return httpx.Request("POST", f"http://proxy{path}", content=content)


@settings(max_examples=150)
@given(st.sampled_from(PATHS), st.dictionaries(KEYS, JSON, max_size=4))
def test_no_request_body_gives_a_500(path, body):
    response, _ = through(post(json.dumps(body), path), Scripted(*[completion({}, "5")] * 9).send)
    assert response.status_code < 500


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    ("content", "status"),
    [(b"{", 400), (b"[" * 99_999, 400), (b'{"a":[' + b"[]," * 1_100_000 + b"0]}", 413)],
    ids=["broken", "deep", "wide"],
)
def test_malformed_bodies_get_a_4xx_unasked(path, content, status):
    response, body = through(post(content, path), Scripted().send)
    assert response.status_code == status
    assert json.loads(body)["error"]


@settings(max_examples=40)
@given(st.lists(st.integers(0, 900), max_size=8), st.booleans())
def test_any_split_of_a_stream_gives_the_same_result(cuts, has_image):
    whole = completion({"stream": True}, "2 — déjà vu").content

    async def send(request):
        async def pieces():
            for start, end in zip([0, *sorted(cuts)], [*sorted(cuts), None], strict=True):
                yield whole[start:end]

        return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=pieces())

    prompt = "How many dogs are there?" if has_image else "Tell me a joke."
    _, body = through(chat_request({"stream": True}, prompt, [IMAGE] * has_image), send)
    if has_image:
        report = json.loads(body.split(b"\n")[0][6:])["veridical"]
        assert (report["verdict"], report["answer"]) == ("pass", "2 — déjà vu")
    else:
        assert body == whole


def test_a_hundred_images_and_two_hundred_turns():
    seen = []
    engine = engine_seeing(lambda *_: seen.append(1) or scene("dog", "dog"))
    images = [saved(drawing((64 + at, 64))) for at in range(100)]
    many, _ = through(
        chat_request({}, "How many dogs are there?", images), Scripted("2").send, engine
    )
    turn = json.loads(chat_request({}, "How many dogs are there?", [IMAGE]).content)["messages"]
    chat = json.dumps({"messages": [*turn, {"role": "assistant", "content": "2"}] * 199 + turn})
    long, _ = through(post(chat), Scripted(completion({}, "2", prompt_tokens=10**5)).send, engine)
    assert [r.headers["x-veridical-verdict"] for r in (many, long)] == ["unchecked", "pass"]
    assert len(seen) == 1


def test_a_crash_in_reading_the_question_is_unchecked(monkeypatch):
    monkeypatch.setattr(Encoder, "__call__", lambda *_: 1 / 0)
    _, body = through(chat_request({}, "Is this a dog?", []), Scripted("Yes").send)
    assert json.loads(body)["veridical"]["unchecked"][0]["code"] == "check_failed"


def test_a_caller_that_leaves_cancels_the_upstream_call():
    asked, cancelled = threading.Event(), threading.Event()

    class Stuck(Scripted):
        async def send(self, request):
            asked.set()
            try:
                await asyncio.sleep(60)
            except asyncio.CancelledError:
                cancelled.set()
                raise

    body = chat_request({}, "Tell me a joke.", []).content
    head = f"POST {PATHS[0]} HTTP/1.1\r\nhost: localhost\r\ncontent-length: {len(body)}\r\n\r\n"
    with serving(create_app(ENGINE, Stuck())) as url:
        with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as caller:
            caller.sendall(head.encode() + body)
            assert asked.wait(30)
        assert cancelled.wait(30)
