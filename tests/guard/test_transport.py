"""Signed and compressed requests, base URLs and timeouts, through the vendors' own SDKs."""

import asyncio
import gzip
import json
import socket
import zlib
from types import SimpleNamespace

import anthropic
import httpx
import httpx2
import openai
import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from openai.providers import bedrock

from tests.apis import chat
from tests.fakes import IMAGE, engine_seeing, event_stream, serving
from tests.test_contract import KITS, QUESTION, TWO_DOGS, Asker
from tests.ways import all_ways
from veridical import report_of, wrap
from veridical.guard.upstreams import open_upstream
from veridical.server.app import create_app

CHAT, MESSAGES = KITS["chat"], KITS["messages"]
COUNT = chat.arguments(QUESTION, IMAGE)


@pytest.fixture(scope="module")
def ways():
    with all_ways() as ways:
        yield ways


def signed_by(request):
    return request.headers["authorization"].split("SignedHeaders=")[1].split(",")[0].split(";")


def checking_signatures(kit):
    """Answers as AWS does: only if the signature fits the request as it arrived."""

    def reply(request, text):
        credential = request.headers["authorization"].split("Credential=")[1]
        region, service = credential.split("/")[2:4]
        headers = {name: request.headers.get(name, "") for name in signed_by(request)}
        came = AWSRequest(request.method, str(request.url), headers, request.content)
        came.context["timestamp"] = request.headers["x-amz-date"]
        auth = SigV4Auth(Credentials("id", "secret"), service, region)
        right = auth.signature(auth.string_to_sign(came, auth.canonical_request(came)), came)
        return kit.reply(request, text) if credential.endswith(right) else httpx.Response(403)

    return SimpleNamespace(reply=reply)


def signing_client(kit, url, is_async=False):
    if kit is MESSAGES:
        kind = anthropic.AsyncAnthropicAWS if is_async else anthropic.AnthropicAWS
        keys = {"aws_access_key": "id", "aws_secret_key": "secret", "aws_session_token": "session"}
        return kind(base_url=url, aws_region="us-east-1", workspace_id="w", **keys)
    keys = {"access_key_id": "id", "secret_access_key": "secret"}
    provider = bedrock(base_url=f"{url}/v1", region="us-east-1", **keys)
    return (openai.AsyncOpenAI if is_async else openai.OpenAI)(provider=provider)


each_signing_sdk = pytest.mark.parametrize("kit", [MESSAGES, CHAT], ids=["anthropic", "openai"])


@each_signing_sdk
@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
def test_a_wrapped_client_signs_each_call(ways, kit, is_async, stream):
    client = wrap(signing_client(kit, ways.upstream.url, is_async))
    client = client.with_options(default_headers={"x-veridical-image": "required"})
    ways.upstream.script(checking_signatures(kit), "5", "2")
    heard = Asker(kit, client, ways.runner if is_async else None)(stream=stream)
    assert (heard.text, report_of(heard.reply).verdict) == ("2", "corrected")


@each_signing_sdk
def test_the_proxy_says_why_a_signed_request_is_refused(ways, kit):
    ways.upstream.script(checking_signatures(kit), "2")
    denied = (anthropic.PermissionDeniedError, openai.PermissionDeniedError)
    with pytest.raises(denied, match=r"SigV4.*veridical\.wrap"):
        Asker(kit, signing_client(kit, ways.proxy()))()


@each_signing_sdk
def test_the_proxy_makes_no_extra_call_under_a_signature(ways, kit):
    ways.upstream.script(kit, "5", "2")
    report = report_of(Asker(kit, signing_client(kit, ways.proxy()))().reply)
    assert len(ways.upstream.requests) == 1
    assert "requery_failed" in [item.code for item in report.unchecked]


def compressing(url, encoding, pack):
    class Compressing(httpx2.HTTPTransport):
        def handle_request(self, request):
            headers = {k: v for k, v in request.headers.items() if k != "content-length"}
            headers["content-encoding"] = encoding
            packed = httpx2.Request(
                "POST", request.url, headers=headers, content=pack(request.read())
            )
            return super().handle_request(packed)

    client = MESSAGES.client(url).with_options(http_client=httpx2.Client(transport=Compressing()))
    return Asker(MESSAGES, client)


@pytest.mark.parametrize(
    ("encoding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)]
)
def test_a_compressed_request_is_guarded(ways, encoding, pack):
    ways.upstream.script(MESSAGES, "5", "2")
    assert report_of(compressing(ways.proxy(), encoding, pack)().reply).verdict == "corrected"
    assert not any("content-encoding" in request.headers for request in ways.upstream.requests)


@pytest.mark.parametrize(
    ("encoding", "pack", "status", "cause"),
    [
        ("gzip", lambda body: gzip.compress(body + b" " * 2**20), 413, "max_body_mb"),
        ("gzip", lambda body: gzip.compress(body)[:-9], 400, "whole gzip"),
        ("gzip", bytes, 400, "whole gzip"),
        ("br", bytes, 415, "Send gzip"),
    ],
    ids=["too large", "cut", "not compressed", "unknown"],
)
def test_a_request_that_can_t_be_unpacked_is_refused(ways, encoding, pack, status, cause):
    ways.upstream.script(MESSAGES)
    with pytest.raises(anthropic.APIStatusError, match=cause) as caught:
        compressing(ways.proxy(max_body_mb=1), encoding, pack)()
    assert caught.value.status_code == status


def test_a_compressed_case_is_checked(ways):
    case = gzip.compress(json.dumps({"question": "Tell me a joke.", "answer": "Ha."}).encode())
    url, headers = f"{ways.proxy()}/veridical/check", {"content-encoding": "gzip"}
    assert httpx.post(url, content=case, headers=headers).json()["answer"] == "Ha."


def serving_only(kit, path):
    def reply(request, text):
        return kit.reply(request, text) if request.url.path == path else httpx.Response(404)

    return SimpleNamespace(reply=reply)


@pytest.mark.parametrize(
    ("api", "base", "path"),
    [
        ("chat", "/inference", "/inference/chat/completions"),
        ("chat", "/inference/", "/inference/chat/completions"),
        ("chat", "/inference/chat/completions", "/inference/chat/completions"),
        ("chat", "/chat/completions", "/chat/completions"),
        ("chat", "/v1/chat/completions", "/v1/chat/completions"),
        ("responses", "/inference", "/inference/responses"),
        ("responses", "/inference/responses", "/inference/responses"),
        ("messages", "/anthropic", "/anthropic/v1/messages"),
        ("messages", "/anthropic/messages", "/anthropic/messages"),
        ("messages", "/anthropic/v1/messages", "/anthropic/v1/messages"),
    ],
)
def test_the_upstream_s_path_is_kept_as_given(ways, api, base, path):
    kit = KITS[api]
    ways.upstream.script(serving_only(kit, path), "5", "2")
    assert Asker(kit, kit.client(ways.proxy(base)))().text == "2"
    assert len(ways.upstream.requests) == 2


def test_v1_is_added_where_the_given_path_is_not_found_and_that_is_learnt_once(ways):
    ways.upstream.script(serving_only(CHAT, "/gw/v1/chat/completions"), "2", "2", "2")
    ask = Asker(CHAT, CHAT.client(ways.proxy("/gw")))
    assert [ask().text, ask().text] == ["2", "2"]
    assert len(ways.upstream.requests) == 3


def test_the_given_path_s_own_404_is_the_one_relayed(ways):
    errors = [{"error": {"message": f"No such {what}"}} for what in ("model", "path")]
    replies = [httpx.Response(404, json=error) for error in errors]
    ways.upstream.script(CHAT, *replies)
    with pytest.raises(openai.NotFoundError, match="No such model"):
        Asker(CHAT, CHAT.client(ways.proxy("/other")))()


def test_upstream_timeout_s_can_give_a_flex_call_its_fifteen_minutes(ways, monkeypatch):
    waits, handle = [], httpx.AsyncHTTPTransport.handle_async_request

    def noting(transport, request):
        waits.append(request.extensions["timeout"]["read"])
        return handle(transport, request)

    monkeypatch.setattr(httpx.AsyncHTTPTransport, "handle_async_request", noting)
    ways.upstream.script(CHAT, "5", "2")
    client = CHAT.client(ways.proxy(upstream_timeout_s=900))
    client.chat.completions.create(**COUNT, service_tier="flex")
    assert waits == [900, 900]


def test_an_upstream_that_never_answers_is_a_502_that_names_the_setting():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        engine = engine_seeing(TWO_DOGS, upstream_timeout_s=0.5)
        upstream = open_upstream(f"http://127.0.0.1:{silent.getsockname()[1]}", engine.settings)
        with (
            serving(create_app(engine, upstream)) as url,
            pytest.raises(openai.InternalServerError, match="upstream_timeout_s"),
        ):
            CHAT.client(url).chat.completions.create(**COUNT)


@pytest.mark.parametrize("image", [None, IMAGE], ids=["flowing", "held"])
def test_an_upstream_that_falls_silent_is_an_error_that_names_the_setting(ways, image):
    async def events():
        yield b'data: {"choices": [{"index": 0, "delta": {"content": "Ha"}}]}\n\n'
        await asyncio.sleep(30)

    ways.upstream.script(CHAT, event_stream(events()))
    with pytest.raises(openai.APIError, match="upstream_timeout_s"):
        ways.asker(CHAT, "proxy", upstream_timeout_s=0.5)("Tell me a joke.", image, stream=True)


def test_gemini_s_interactions_pass_marked_unchecked(ways):
    kit = KITS["gemini"]
    ways.upstream.script(kit, httpx.Response(200, json={"id": "i", "status": "completed"}))
    client = kit.client(ways.proxy())
    raw = client.interactions.with_raw_response.create(model="m", input=QUESTION)
    assert (raw.parse().id, raw.headers["x-veridical-verdict"]) == ("i", "unchecked")
    assert ways.upstream.requests[0].url.path.endswith("/interactions")
