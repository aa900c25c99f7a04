import asyncio

import httpx
import pytest
from fastapi import FastAPI, Request

from tests.fakes import serving
from veridical import VeridicalError
from veridical.guard import wire
from veridical.guard.upstreams.remote import Remote


@pytest.fixture(scope="module")
def echo():
    app = FastAPI()

    @app.post("/{path:path}")
    def path_of(request: Request):
        return f"{request.url.path}?{request.url.query}"

    with serving(app) as url:
        yield url


@pytest.mark.parametrize(
    ("base", "arrives"),
    [("", "/v1"), ("/v1", "/v1"), ("/v1/", "/v1"), ("/gw", "/gw/v1"), ("/v1beta/x", "/v1beta/x")],
)
def test_the_base_url_works_with_or_without_v1(echo, base, arrives):
    async def call():
        remote = Remote(echo + base)
        request = httpx.Request("POST", "http://proxy/v1/chat/completions?a=1")
        body = await wire.read(await remote.send(request))
        await remote.aclose()
        return body.decode()

    assert asyncio.run(call()) == f'"{arrives}/chat/completions?a=1"'


@pytest.mark.parametrize("url", ["localhost:8000", "https://me:key@example.invalid", "ftp://a"])
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(VeridicalError, match="base URL") as error:
        Remote(url)
    assert url not in str(error.value)
