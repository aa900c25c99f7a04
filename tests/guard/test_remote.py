import asyncio

import httpx
import pytest
from fastapi import FastAPI, Request

from tests.fakes import serving
from veridical import VeridicalError
from veridical.guard.http import wire
from veridical.guard.upstreams.remote import Remote


@pytest.fixture(scope="module")
def echo():
    app = FastAPI()

    @app.post("/{path:path}")
    def path_of(request: Request):
        return f"{request.url.path}?{request.url.query}"

    with serving(app) as url:
        yield url


def arriving(base_url, path):
    async def call():
        remote = Remote(base_url)
        body = await wire.read(await remote.send(httpx.Request("POST", f"http://proxy{path}?a=1")))
        await remote.aclose()
        return body.decode()

    return asyncio.run(call())


@pytest.mark.parametrize(
    ("base", "arrives"),
    [("", "/v1"), ("/v1", "/v1"), ("/v1/", "/v1"), ("/gw", "/gw"), ("/v1beta/x", "/v1beta/x")],
)
def test_the_base_url_works_with_or_without_v1(echo, base, arrives):
    assert arriving(echo + base, "/v1/chat/completions") == f'"{arrives}/chat/completions?a=1"'


GEMINI = "/models/m:generateContent"
PLACE = "/projects/p/locations/l"
VERTEX = f"/publishers/google{GEMINI}"
AZURE = "/openai/deployments/d/chat/completions"


@pytest.mark.parametrize(
    ("base", "path", "arrives"),
    [
        ("", f"/v1beta{GEMINI}", f"/v1beta{GEMINI}"),
        ("/v1", f"/v1beta{GEMINI}", f"/v1beta{GEMINI}"),
        ("/v1beta", f"/v1{GEMINI}", f"/v1beta{GEMINI}"),
        ("/gw/v1beta", f"/v1beta{GEMINI}", f"/gw/v1beta{GEMINI}"),
        ("/gw", f"/v1beta{GEMINI}", f"/gw/v1beta{GEMINI}"),
        ("/v1/account/google", f"/v1{GEMINI}", f"/v1/account/google/v1{GEMINI}"),
        ("/v1beta", "/upload/v1beta/files", "/upload/v1beta/files"),
        ("/v1", f"/v1beta1{PLACE}{VERTEX}", f"/v1beta1{PLACE}{VERTEX}"),
        (f"/v1{PLACE}", f"/v1beta1{PLACE}{VERTEX}", f"/v1beta1{PLACE}{VERTEX}"),
        (f"/v1{PLACE}", f"/v1beta1{VERTEX}", f"/v1{PLACE}{VERTEX}"),
        ("", "/api/chat", "/api/chat"),
        ("/api", "/api/chat", "/api/chat"),
        ("/v1", "/api/generate", "/api/generate"),
        ("/gw", "/api/chat", "/gw/api/chat"),
        ("/gw/api", "/api/tags", "/gw/api/tags"),
        ("/api/chat", "/api/chat", "/api/chat"),
        ("/api/v1", "/v1/chat/completions", "/api/v1/chat/completions"),
        ("", AZURE, AZURE),
        ("/gw/openai", AZURE, f"/gw{AZURE}"),
        ("/openai/v1", AZURE, AZURE),
        ("/openai/deployments/other", AZURE, AZURE),
        ("/openai/deployments/d", "/v1/chat/completions", AZURE),
        ("/openai/v1", "/v1/responses", "/openai/v1/responses"),
        ("", "/responses", "/v1/responses"),
        ("/v1", "/v1/messages", "/v1/messages"),
        ("/v1/account/anthropic", "/v1/messages", "/v1/account/anthropic/v1/messages"),
    ],
)
def test_each_api_s_path_is_joined_to_the_base_url(echo, base, path, arrives):
    assert arriving(echo + base, path) == f'"{arrives}?a=1"'


@pytest.mark.parametrize("url", ["localhost:8000", "https://me:key@example.invalid", "ftp://a"])
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(VeridicalError, match="base URL") as error:
        Remote(url)
    assert url not in str(error.value)
