"""The FastAPI app: our own routes, and the relay for every other path."""

import logging
import re
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import httpx
from anyio import to_thread
from fastapi import FastAPI, Request, Response, WebSocket
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, HTTPConnection

from veridical._errors import InputError
from veridical._json import dump, load_object, problems
from veridical.guard.dialects import CHAT, dialect_of
from veridical.guard.dialects.base import Dialect
from veridical.guard.engine import Engine
from veridical.guard.exchange import read_data_url
from veridical.guard.guard import check
from veridical.guard.http import packing, signing, streams, wire
from veridical.guard.http.relay import relay
from veridical.guard.loop import new_id
from veridical.guard.upstreams import Upstream
from veridical.server.admission import Admission, Refusal
from veridical.server.bridge import to_httpx, to_starlette, unless_caller_leaves
from veridical.server.metrics import Metrics
from veridical.server.tracing import flush_spans

_METHODS = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]
_CALLER_LEFT = 499
_NO_WEBSOCKETS = Refusal(
    400,
    "websocket_unsupported",
    "The proxy can't guard a WebSocket, such as the Responses API's WebSocket mode, and relays "
    "none. Make the call over HTTP, or connect to the upstream itself, unguarded.",
)

Handler = Callable[[httpx.Request], Awaitable[httpx.Response]]

_log = logging.getLogger("veridical")


class _Case(BaseModel, extra="forbid"):
    images: list[str] = []
    question: str
    answer: str


def create_app(engine: Engine, upstream: Upstream, host: str = "127.0.0.1") -> FastAPI:
    """`host` is what the server listens on."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await to_thread.run_sync(engine.load)
        yield
        await upstream.aclose()
        await to_thread.run_sync(flush_spans)

    admission, metrics = Admission(engine.settings, host), Metrics()
    engine.listeners.append(metrics.count_verdict)

    async def handle(request: Request, handler: Handler) -> Response:
        response = await _handle(engine, admission, request, handler)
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

        return await _handle(engine, admission, request, text)

    @app.post("/veridical/check")
    async def check_route(request: Request) -> Response:
        return await handle(request, lambda r: to_thread.run_sync(_check, engine, r))

    async def proxy(request: Request) -> Response:
        streams.caller_waits_since.set(time.monotonic())
        send = signing.once_if_signed(upstream.send)
        return await handle(request, lambda r: relay(engine, r, send))

    @app.websocket("/{path:path}")
    async def websocket_route(websocket: WebSocket) -> None:
        refusal = admission.refusal(websocket.headers) or _NO_WEBSOCKETS
        await websocket.send_denial_response(_sent(websocket, _refused(websocket, refusal)))

    # A plain route: it has no parameters for FastAPI to work out on each request.
    app.add_route("/{path:path}", proxy, _METHODS)
    return app


async def _handle(
    engine: Engine, admission: Admission, request: Request, handler: Handler
) -> Response:
    # A server with no WebSocket library hands one over as a plain request.
    is_websocket = request.headers.get("upgrade", "").lower() == "websocket"
    if refusal := admission.refusal(request.headers) or (_NO_WEBSOCKETS if is_websocket else None):
        return _sent(request, _refused(request, refusal))
    try:
        incoming = await to_httpx(request, engine.settings.max_body_mb)
        response = await unless_caller_leaves(request, handler(incoming))
    except InputError as error:
        response = wire.failure(_dialect(request), error)
    except ClientDisconnect:
        return Response(status_code=_CALLER_LEFT)
    return _sent(request, response)


def _refused(request: HTTPConnection, refusal: Refusal) -> httpx.Response:
    return wire.error_response(_dialect(request), refusal.status, refusal.code, refusal.message)


def _sent(request: HTTPConnection, response: httpx.Response) -> Response:
    request_id = response.headers.setdefault(wire.ID_HEADER, new_id())
    verdict = response.headers.get(wire.VERDICT_HEADER, "-")
    method, path = request.scope.get("method", "GET"), request.scope["path"]
    # The query is left out: some APIs put the key there.
    _log.info("%s %r %d %s %s", method, path, response.status_code, verdict, request_id)
    return to_starlette(response)


def _dialect(request: HTTPConnection) -> Dialect:
    """For the shape of an error, even where the path is no valid URL's."""
    path = "/" + re.sub(r"[^\w/:.-]", "", request.scope["path"][-200:])
    url = httpx.URL("http://proxy", path=path)
    return dialect_of(request.scope.get("method", "GET"), url) or CHAT


def _check(engine: Engine, request: httpx.Request) -> httpx.Response:
    shape = 'Send {"images": [data URLs], "question": "...", "answer": "..."}.'
    request = packing.unpacked(request, engine.settings.max_body_mb)
    try:
        case = _Case.model_validate(load_object(request.content))
    except ValidationError as error:
        raise InputError(f"{problems(error)}. {shape}") from error
    images = [data for url in case.images if (data := read_data_url(url)) is not None]
    if len(images) < len(case.images):
        raise InputError(f"An image isn't a data URL of an image or a PDF. {shape}")
    report = check(engine, images, case.question, case.answer)
    headers = {
        "content-type": "application/json",
        wire.ID_HEADER: report.id,
        **wire.verdict_headers(report.verdict, report.proved),
    }
    return httpx.Response(200, headers=headers, content=dump(report.model_dump()))


def _status(code: int, status: str) -> Response:
    return Response(dump({"status": status}), code, {wire.ID_HEADER: new_id()}, "application/json")
