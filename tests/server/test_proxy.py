"""The official client through the real app, over a scripted upstream."""

import json
from contextlib import ExitStack

import httpx
import openai
import pydantic
import pytest

from tests.fakes import (
    IMAGE,
    Scripted,
    closed_port,
    data_url,
    engine_seeing,
    event_stream,
    scene,
    serving,
)
from veridical._errors import UpstreamError
from veridical.guard.http import streams
from veridical.guard.upstreams.remote import Remote
from veridical.server.app import create_app

PATH = "/v1/chat/completions"
COUNT = {
    "model": "m",
    "messages": [
        {
            "role": "user",
            "content": [
                {"type": "image_url", "image_url": {"url": data_url(IMAGE)}},
                {"type": "text", "text": "How many dogs are there?"},
            ],
        }
    ],
}
CHAT = {"model": "m", "messages": [{"role": "user", "content": "Tell me a joke."}]}


@pytest.fixture
def proxy():
    with ExitStack() as stack:

        def start(upstream, **settings):
            app = create_app(engine_seeing(scene("dog", "dog"), **settings), upstream)
            return stack.enter_context(serving(app))

        yield start


def completions(url):
    return openai.OpenAI(base_url=f"{url}/v1", api_key="sk-1", max_retries=0).chat.completions


def test_the_caller_s_own_bytes_and_key_go_on_and_our_token_does_not(proxy):
    upstream = Scripted("2")
    body = json.dumps(COUNT | {"unknown": 1.50}, indent=3).encode()
    headers = {"authorization": "Bearer sk-1", "x-veridical-token": "t"}
    reply = httpx.post(proxy(upstream, token="t") + PATH, content=body, headers=headers)
    [sent] = upstream.requests
    assert (sent.content, sent.headers["authorization"]) == (body, "Bearer sk-1")
    assert "x-veridical-token" not in sent.headers
    assert reply.headers["x-veridical-verdict"] == "pass"
    assert reply.headers["x-veridical-id"] == reply.json()["veridical"]["id"]
    assert reply.json()["vendor_field"] == 7


@pytest.mark.parametrize(
    ("answers", "verdict", "text"),
    [(["2"], "pass", "2"), (["5", "2"], "corrected", "2"), (["5", "5"], "rejected", "Veridical")],
)
@pytest.mark.parametrize("stream", [False, True])
def test_plain_and_streamed_replies_carry_the_verdict(proxy, stream, answers, verdict, text):
    api = completions(proxy(Scripted(*answers)))
    if stream:
        with api.stream(**COUNT, stream_options={"include_usage": True}) as events:
            reply = events.get_final_completion()
    else:
        reply = api.create(**COUNT)
    assert reply.veridical["verdict"] == verdict
    assert reply.choices[0].message.content.startswith(text)
    assert reply.usage.completion_tokens == 5 * len(answers)
    assert reply.id == ("call-2" if verdict == "corrected" else "call-1")


def test_a_refusal_survives_parse(proxy):
    class Dogs(pydantic.BaseModel):
        count: int

    api = completions(proxy(Scripted('{"count": 5}'), max_extra_calls=0))
    message = api.parse(**COUNT, response_format=Dogs).choices[0].message
    assert message.parsed is None
    assert "at most 2 dogs" in message.refusal


def test_a_rejection_can_be_an_error(proxy):
    with pytest.raises(openai.UnprocessableEntityError) as error:
        completions(proxy(Scripted("5", "5"), on_reject="error")).create(**COUNT)
    assert error.value.response.json()["veridical"]["verdict"] == "rejected"


def test_a_required_image_is_missed_before_the_upstream_is_paid(proxy):
    upstream = Scripted()
    api = completions(proxy(upstream))
    reply = api.create(**CHAT, extra_headers={"x-veridical-image": "required"})
    assert reply.veridical["findings"][0]["kind"] == "missing_image"
    assert upstream.requests == []


def test_a_text_stream_is_not_held(proxy):
    raw = completions(proxy(Scripted("Ha."))).with_raw_response.create(**CHAT, stream=True)
    assert "x-veridical-verdict" not in raw.headers
    assert "".join(c.delta.content or "" for chunk in raw.parse() for c in chunk.choices) == "Ha."


def test_a_slow_held_stream_is_kept_alive(proxy, monkeypatch):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", 0)
    reply = httpx.post(proxy(Scripted("5", "2")) + PATH, json=COUNT | {"stream": True})
    assert reply.text.startswith(": keep-alive")
    assert '"verdict":"corrected"' in reply.text


@pytest.mark.parametrize("request_", [CHAT, COUNT], ids=["flowing", "held"])
def test_a_stream_that_breaks_off_is_an_error(proxy, request_):
    cut = event_stream(b'data: {"choices": [{"index": 0, "delta": {"content": "2"}}]}\n\n')
    with pytest.raises(openai.APIError, match="broke off"):
        list(completions(proxy(Scripted(cut))).create(**request_, stream=True))


def test_the_upstream_s_error_is_relayed_as_it_came(proxy):
    limited = httpx.Response(429, headers={"retry-after": "7"}, content=b"slow down")
    reply = httpx.post(proxy(Scripted(limited)) + PATH, json=COUNT)
    assert (reply.status_code, reply.headers["retry-after"], reply.text) == (429, "7", "slow down")


def test_an_upstream_that_is_down_gives_502_with_the_fix(proxy):
    with closed_port() as url:
        reply = httpx.post(proxy(Remote(url)) + PATH, json=CHAT)
    assert reply.status_code == 502
    assert "Check that it is running" in reply.json()["error"]["message"]


def test_a_failed_requery_keeps_the_finding(proxy):
    reply = completions(proxy(Scripted("5", UpstreamError("down")))).create(**COUNT)
    assert (reply.veridical["verdict"], reply.veridical["original_answer"]) == ("rejected", "5")


@pytest.mark.parametrize(
    ("body", "settings", "status", "message"),
    [
        (b"{", {}, 400, "JSON object"),
        (b'{"messages": "hi"}', {}, 400, "messages"),
        (json.dumps(COUNT).encode(), {"max_body_mb": 0.001}, 413, "max_body_mb"),
        (json.dumps(COUNT).encode(), {"max_image_mpx": 0.1}, 413, "max_image_mpx"),
        (b"{}", {"token": "t"}, 401, "x-veridical-token"),
    ],
    ids=["json", "shape", "body", "image", "token"],
)
def test_bad_requests_get_an_error_in_the_api_s_shape(proxy, body, settings, status, message):
    reply = httpx.post(proxy(Scripted(), **settings) + PATH, content=body)
    assert reply.status_code == status
    assert message in reply.json()["error"]["message"]


def test_our_own_routes_and_other_paths(proxy):
    url = proxy(Scripted(httpx.Response(200, json={"data": []})))
    case = {"images": [data_url(IMAGE)], "question": "Is there a dog?", "answer": "No"}
    assert httpx.post(f"{url}/veridical/check", json=case).json()["verdict"] == "rejected"
    assert [httpx.get(f"{url}/{p}").status_code for p in ("healthz", "readyz")] == [200, 200]
    models = httpx.get(f"{url}/v1/models")
    assert (models.json(), models.headers["x-veridical-verdict"]) == ({"data": []}, "unchecked")
