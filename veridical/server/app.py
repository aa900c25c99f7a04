"""The FastAPI app: our own routes, and the relay for every other path."""

import hmac
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import httpx
from anyio import to_thread
from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect

from veridical._errors import InputError
from veridical._json import dump, load_object, problems
from veridical.guard import wire
from veridical.guard.dialects import CHAT, dialect_of
from veridical.guard.dialects.base import Dialect
from veridical.guard.engine import Engine
from veridical.guard.exchange import read_data_url
from veridical.guard.guard import check
from veridical.guard.relay import relay
from veridical.guard.review import new_id
from veridical.guard.upstreams import Upstream
from veridical.server.bridge import to_httpx, to_starlette, unless_caller_leaves
from veridical.server.metrics import Metrics
from veridical.server.tracing import flush_spans

_METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
_CALLER_LEFT = 499

Handler = Callable[[httpx.Request], Awaitable[httpx.Response]]

_log = logging.getLogger("veridical")


class _Case(BaseModel, extra="forbid"):
    images: list[str] = []
    question: str
    answer: str


def create_app(engine: Engine, upstream: Upstream) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await to_thread.run_sync(engine.load)
        yield
        await upstream.aclose()
        await to_thread.run_sync(flush_spans)

    metrics = Metrics()
    engine.listeners.append(metrics.count_verdict)

    async def handle(request: Request, handler: Handler) -> Response:
        response = await _handle(engine, request, handler)
        metrics.count_reply(response.status_code)
        return response

    # With no schema there are no documentation routes, which would hide the upstream's.
    app = FastAPI(lifespan=lifespan, openapi_url=None)

    @app.get("/healthz")
    async def healthz() -> Response:
        return _status(200, "ok")

    @app.get("/readyz")
    async def readyz() -> Response:
        return _status(200, "ready") if engine.is_ready else _status(503, "loading")

    @app.get("/metrics")
    async def metrics_route(request: Request) -> Response:
        async def text(_: httpx.Request) -> httpx.Response:
            headers = {"content-type": "text/plain; version=0.0.4; charset=utf-8"}
            return httpx.Response(200, headers=headers, content=metrics.text())

        return await _handle(engine, request, text)

    @app.post("/veridical/check")
    async def check_route(request: Request) -> Response:
        return await handle(request, lambda r: to_thread.run_sync(_check, engine, r))

    async def proxy(request: Request) -> Response:
        return await handle(request, lambda r: relay(engine, r, upstream.send))

    # A plain route: it has no parameters for FastAPI to work out on each request.
    app.add_route("/{path:path}", proxy, _METHODS)
    return app


async def _handle(engine: Engine, request: Request, handler: Handler) -> Response:
    path = request.scope["path"]
    try:
        if _is_admitted(engine, request):
            incoming = await to_httpx(request, engine.settings.max_body_mb)
            response = await unless_caller_leaves(request, handler(incoming))
        else:
            message = "Send this proxy's token in the header x-veridical-token."
            response = wire.error_response(_dialect(request), 401, "invalid_token", message)
    except InputError as error:
        response = wire.failure(_dialect(request), error)
    except ClientDisconnect:
        return Response(status_code=_CALLER_LEFT)
    request_id = response.headers.setdefault(wire.ID_HEADER, new_id())
    verdict = response.headers.get(wire.VERDICT_HEADER, "-")
    # The query is left out: some APIs put the key there.
    _log.info("%s %r %d %s %s", request.method, path, response.status_code, verdict, request_id)
    return to_starlette(response)


def _dialect(request: Request) -> Dialect:
    """For the shape of an error, even where the path is no valid URL's."""
    path = "/" + re.sub(r"[^\w/:.-]", "", request.scope["path"][-200:])
    return dialect_of(request.method, httpx.URL("http://proxy", path=path)) or CHAT


def _is_admitted(engine: Engine, request: Request) -> bool:
    token = engine.settings.token
    sent = request.headers.get("x-veridical-token", "").encode("latin-1")
    return token is None or hmac.compare_digest(sent, token.get_secret_value().encode())


def _check(engine: Engine, request: httpx.Request) -> httpx.Response:
    shape = 'Send {"images": [data URLs], "question": "...", "answer": "..."}.'
    try:
        case = _Case.model_validate(load_object(request.content))
    except ValidationError as error:
        raise InputError(f"{problems(error)}. {shape}") from error
    images = [data for url in case.images if (data := read_data_url(url)) is not None]
    if len(images) < len(case.images):
        raise InputError(f"An image isn't a data URL of an image. {shape}")
    report = check(engine, images, case.question, case.answer)
    headers = {
        "content-type": "application/json",
        wire.ID_HEADER: report.id,
        wire.VERDICT_HEADER: report.verdict,
    }
    return httpx.Response(200, headers=headers, content=dump(report.model_dump()))


def _status(code: int, status: str) -> Response:
    return Response(dump({"status": status}), code, {wire.ID_HEADER: new_id()}, "application/json")
