"""One guarded HTTP call: forwards the caller's own bytes, and drives the review of the reply."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import replace

import httpx
from anyio import to_thread

from veridical._errors import InputError, TooLargeError, UpstreamError
from veridical._json import Json, dump, load_object
from veridical.guard import wire
from veridical.guard.calls import Line, Reply
from veridical.guard.dialects import CHAT, dialect_of
from veridical.guard.dialects.base import Dialect
from veridical.guard.engine import Engine
from veridical.guard.exchange import Requery
from veridical.guard.probes import Arrival
from veridical.guard.report import Report
from veridical.guard.review import Review, advance, new_id
from veridical.guard.routes import route_of
from veridical.guard.wire import ID_HEADER, VERDICT_HEADER, Send

KEEP_ALIVE_S = 15.0
_OVERLAP_BYTES = 64  # An end marker may be split between two chunks.


async def relay(engine: Engine, request: httpx.Request, send: Send) -> httpx.Response:
    """The reply for the caller. A bad request and a failed upstream become error replies."""
    dialect = dialect_of(request.method, request.url)
    try:
        if dialect:
            body, review = await to_thread.run_sync(_begin, engine, dialect, request)
            response = await _Call(engine, Line(dialect, request, body, send), review).run()
        else:
            response = _as_it_came(await send(wire.onward(request, request.content)))
    except (InputError, UpstreamError) as error:
        response = failure(dialect or CHAT, error)
    response.headers.setdefault(ID_HEADER, new_id())
    return response


def failure(dialect: Dialect, error: InputError | UpstreamError) -> httpx.Response:
    status, code = 400, "invalid_request"
    if isinstance(error, TooLargeError):
        status, code = 413, "too_large"
    elif isinstance(error, UpstreamError):
        status, code = 502, "upstream_error"
    response = wire.error_response(dialect, status, code, str(error))
    response.headers[VERDICT_HEADER] = "unchecked"
    return response


def _begin(engine: Engine, dialect: Dialect, request: httpx.Request) -> tuple[Json, Review]:
    body = load_object(request.content)
    if body is None:
        raise InputError("The request's body must be a JSON object.")
    required = request.headers.get("x-veridical-image", "").strip().lower()
    if required not in ("", "required"):
        raise InputError("The only value of the header x-veridical-image is 'required'.")
    return body, engine.review(replace(dialect.read(body), image_required=bool(required)))


def _as_it_came(response: httpx.Response, content: bytes | None = None) -> httpx.Response:
    headers = wire.reply_headers(response)
    headers[VERDICT_HEADER] = "unchecked"
    body = wire.chunks(response) if content is None else content
    return httpx.Response(response.status_code, headers=headers, content=body)


class _Call:
    def __init__(self, engine: Engine, line: Line, review: Review) -> None:
        self.engine, self.line, self.review = engine, line, review
        self.dialect, self.body = line.dialect, line.body

    async def run(self) -> httpx.Response:
        if report := self.review.before_asking():
            response = self._deliver(report, [])
        else:
            upstream = await self.line.send(
                wire.onward(self.line.request, self.line.request.content)
            )
            if upstream.status_code != 200:
                response = _as_it_came(upstream)
            elif not self.line.is_stream(upstream):
                response = await self._judge(upstream)
            elif self.review.holds_stream:
                response = await self._hold(upstream)
            else:
                headers = wire.reply_headers(upstream)
                response = httpx.Response(200, headers=headers, content=self._flow(upstream))
        response.headers[ID_HEADER] = self.review.id
        return response

    async def _judge(self, upstream: httpx.Response) -> httpx.Response:
        replies = [await self.line.read(upstream)]
        if not replies[0].answers:
            return _as_it_came(upstream, replies[0].content)
        steps = self.review.steps(replies[0].answers, await self._arrival(replies[0]))
        step = await to_thread.run_sync(advance, steps)
        while isinstance(step, Requery):
            reply = await self.line.ask(
                await to_thread.run_sync(self.dialect.revise, self.body, step)
            )
            replies += [reply] if reply else []
            step = await to_thread.run_sync(advance, steps, reply.answers[0] if reply else None)
        return self._deliver(step, replies)

    async def _arrival(self, reply: Reply) -> Arrival:
        """Tests the route if this reply gives a reason to."""
        tokens = self.dialect.prompt_tokens(reply.documents)
        doubt = self.review.doubt(reply.answers, tokens)
        if doubt is None:
            return "arrives"
        route = route_of(self.line.request, self.body, doubt.from_tool)
        return await self.engine.routes.arrival(
            route, self.line.probe, from_tool=doubt.from_tool, afresh=doubt.is_strong
        )

    def _deliver(self, report: Report, replies: Sequence[Reply]) -> httpx.Response:
        headers, documents = httpx.Headers(), []
        stream = self.dialect.wants_stream(self.body)
        if replies:
            winner = replies[-1 if report.verdict == "corrected" else 0]
            headers, documents = wire.reply_headers(winner.response), winner.documents
            stream = self.line.is_stream(winner.response)
            for reply in replies:
                if reply is not winner:
                    self.dialect.add_usage(documents, reply.documents)

        status, text = 200, report.answer or ""
        if report.verdict == "rejected":
            as_message = self.engine.settings.on_reject == "message"
            refusal = as_message and self.dialect.refusal(self.body, documents, text, stream)
            documents = refusal or [self.dialect.error(422, "veridical_rejected", text)]
            status, stream = (200, stream) if refusal else (422, False)
        if status == 200:
            self.dialect.attach(documents, report.model_dump())
        else:
            documents[0]["veridical"] = report.model_dump()
        headers[VERDICT_HEADER] = report.verdict
        headers["content-type"] = self.dialect.stream_type if stream else "application/json"
        content = self.dialect.join(documents) if stream else dump(documents[0])
        return httpx.Response(status, headers=headers, content=content)

    async def _hold(self, upstream: httpx.Response) -> httpx.Response:
        """Shows nothing of a stream before its verdict. If that is slow, keep-alives go first."""
        judging = asyncio.ensure_future(self._judge(upstream))
        try:
            await asyncio.wait([judging], timeout=KEEP_ALIVE_S)
        except asyncio.CancelledError:
            judging.cancel()
            raise
        if judging.done():
            return judging.result()
        headers = wire.reply_headers(upstream)
        return httpx.Response(200, headers=headers, content=self._keep_alive(judging))

    async def _keep_alive(self, judging: asyncio.Future[httpx.Response]) -> AsyncIterator[bytes]:
        try:
            while not judging.done():
                yield self.dialect.keep_alive
                await asyncio.wait([judging], timeout=KEEP_ALIVE_S)
            response = judging.result()
        except UpstreamError as error:
            response = failure(self.dialect, error)
        finally:
            judging.cancel()
        is_error = response.status_code != 200
        yield self.dialect.stream_error(response.json()) if is_error else response.content

    async def _flow(self, upstream: httpx.Response) -> AsyncIterator[bytes]:
        """SDKs take a stream that just stops for a whole one, so a cut is made an error."""
        tail, ended = b"", False
        problem = UpstreamError("The upstream's stream broke off before its end. Try again.")
        try:
            async with aclosing(wire.chunks(upstream)) as chunks:
                async for chunk in chunks:
                    ended = ended or self.dialect.ends(tail + chunk)
                    tail = (tail + chunk)[-_OVERLAP_BYTES:]
                    yield chunk
        except UpstreamError as error:
            problem, ended = error, False
        if not ended:
            yield b"\n\n" + self.dialect.stream_error(failure(self.dialect, problem).json())
