"""One guarded HTTP call: forwards the caller's own bytes, and drives the review of the reply."""

from contextlib import ExitStack, closing, suppress
from dataclasses import replace

import httpx
from opentelemetry import propagate, trace

from veridical._errors import InputError, TooLargeError, UpstreamError
from veridical._json import Json, dump, load_object
from veridical.guard import threads
from veridical.guard.checks.base import Call
from veridical.guard.dialects import CHAT, dialect_of
from veridical.guard.dialects.base import Dialect
from veridical.guard.dialects.responses import Responses, own_ids
from veridical.guard.driver import Driver
from veridical.guard.engine import Engine
from veridical.guard.exchange import Conversation, Probe
from veridical.guard.http import chains, packing, streams, wire
from veridical.guard.http.calls import Line, WholeReply
from veridical.guard.http.fetch import with_links_fetched
from veridical.guard.http.wire import ID_HEADER, VERDICT_HEADER, Send
from veridical.guard.loop import new_id
from veridical.guard.report import Report
from veridical.guard.routes.arrival import RouteTest
from veridical.reasoning.text.answer import Answer

# Parsed, a body of nothing but brackets takes thirty times its size in memory.
_MAX_VALUES = 2_000_000
_SMALL_BYTES = 8192  # Reading this much costs the event loop less than handing it to a thread.

_tracer = trace.get_tracer("veridical")


async def relay(engine: Engine, request: httpx.Request, send: Send) -> httpx.Response:
    """The reply for the caller. A bad request and a failed upstream become error replies."""

    async def traced(onward: httpx.Request) -> httpx.Response:
        with _tracer.start_as_current_span("veridical.upstream", kind=trace.SpanKind.CLIENT):
            return await send(onward)

    dialect = dialect_of(request.method, request.url)
    parent = propagate.extract(request.headers) if "traceparent" in request.headers else None
    with _tracer.start_as_current_span("veridical.request", parent) as span:
        try:
            if dialect:
                response = await _guarded(engine, dialect, request, traced)
            else:
                response = _as_it_came(await traced(wire.onward(request, request.content)))
        except (InputError, UpstreamError) as error:
            response = wire.failure(dialect or CHAT, error)
        span.set_attribute("veridical.id", response.headers.setdefault(ID_HEADER, new_id()))
        span.set_attribute("http.response.status_code", response.status_code)
        if verdict := response.headers.get(VERDICT_HEADER):
            span.set_attribute("veridical.verdict", verdict)
    return response


async def _guarded(
    engine: Engine, dialect: Dialect, request: httpx.Request, send: Send
) -> httpx.Response:
    if packing.encoding_of(request.headers):
        request = await threads.reading(packing.unpacked, request, engine.settings.max_body_mb)
    if len(request.content) <= _SMALL_BYTES:
        body, conversation = _read(dialect, request)
    else:
        body, conversation = await threads.reading(_read, dialect, request)
    if isinstance(dialect, Responses) and own_ids.are_in(body):
        request = await threads.reading(chains.REFUSED.resume, request, body)
        body, conversation = await threads.reading(_read, dialect, request)
    conversation = await with_links_fetched(conversation, engine.settings)
    driver = await threads.reading(engine.begin, conversation)
    line = Line(dialect, request, body, send, engine.settings)
    return await _Call(engine, line, driver).run()


def _read(dialect: Dialect, request: httpx.Request) -> tuple[Json, Conversation]:
    content = request.content
    if len(content) > _MAX_VALUES and sum(map(content.count, b"[{,")) > _MAX_VALUES:
        raise TooLargeError(f"The request is past the limit of {_MAX_VALUES:,} JSON values.")
    required = request.headers.get("x-veridical-image", "").strip().lower()
    if required not in ("", "required"):
        raise InputError("The only value of the header x-veridical-image is 'required'.")
    with suppress(RecursionError):
        if (body := load_object(content)) is not None:
            return body, replace(dialect.read(body), image_required=bool(required))
    raise InputError("The request's body must be a JSON object, and not a deeply nested one.")


def _as_it_came(response: httpx.Response, content: bytes | None = None) -> httpx.Response:
    headers = wire.reply_headers(response)
    headers.update(wire.verdict_headers())
    body = wire.chunks(response) if content is None else content
    return httpx.Response(response.status_code, headers=headers, content=body)


class _Call:
    def __init__(self, engine: Engine, line: Line, driver: Driver) -> None:
        self.engine, self.line, self.driver, self.review = engine, line, driver, driver.review
        self.dialect, self.body = line.dialect, line.body
        self.replies: list[WholeReply] = []
        self.asides: list[WholeReply] = []

    async def run(self) -> httpx.Response:
        request = self.line.request
        with ExitStack() as ending:
            ending.callback(self.driver.close)  # Only a stream is judged after this returns.
            if report := self.driver.before_asking():
                response = self._deliver(report)
            else:
                upstream = await self.line.send(wire.onward(request, request.content))
                if upstream.status_code != 200:
                    response = _as_it_came(upstream)
                elif not self.line.is_stream(upstream):
                    response = await self._judge(upstream)
                elif self.review.holds_stream:
                    response = await streams.hold(self.dialect, upstream, self._judge(upstream))
                    ending.pop_all()
                else:
                    response = self._flow(upstream)
                    ending.pop_all()
        response.headers[ID_HEADER] = self.review.id
        return response

    def _flow(self, upstream: httpx.Response) -> httpx.Response:
        """It is judged after its end, for the audit log and the metrics."""
        kept: list[bytes] | None = [] if self.review.has_work() else None

        def judge() -> None:
            with suppress(UpstreamError):
                answers = self.dialect.answers(self.dialect.split(b"".join(kept))) if kept else []
                self.driver.judge(answers or [Answer("")])

        content = streams.flow(
            self.dialect, upstream, self.engine.settings, kept, lambda: threads.later(judge)
        )
        return httpx.Response(200, headers=wire.reply_headers(upstream), content=content)

    async def _judge(self, upstream: httpx.Response) -> httpx.Response:
        with closing(self.driver):
            self.replies.append(first := await self.line.read(upstream))
            if not first.answers:
                return _as_it_came(upstream, first.content)
            tokens = self.dialect.prompt_tokens(first.documents)
            report = await self.driver.judge_live(first.answers, tokens, self)
        if report.verdict == "rejected" and isinstance(self.dialect, Responses):
            await chains.withdraw(self.line, first.documents)
        return self._deliver(report)

    @property
    def route_calls(self) -> int:
        return self.line.route_calls

    async def __call__(self, call: Call) -> object:
        if isinstance(call, RouteTest):
            return await self.engine.routes.arrival(self.line, call)
        try:
            if isinstance(call, Probe):
                body = self.dialect.probe(self.body, call)
            else:
                body = await threads.judging(self.dialect.revise, self.body, call)
            reply = await self.line.ask(body)
        except RecursionError:
            return None
        if reply:
            (self.asides if isinstance(call, Probe) or call.is_aside else self.replies).append(
                reply
            )
        return reply.answers[0] if reply else None

    def _deliver(self, report: Report) -> httpx.Response:
        replies, asides = self.replies, self.asides
        headers, documents = httpx.Headers(), []
        stream = self.dialect.wants_stream(self.body)
        if replies:
            winner = replies[-1 if report.verdict == "corrected" else 0]
            headers, documents = wire.reply_headers(winner.response), winner.documents
            stream = self.line.is_stream(winner.response)
            for reply in (*replies, *asides):
                if reply is not winner:
                    self.dialect.add_usage(documents, reply.documents)
            if report.verdict == "corrected":
                documents = self.dialect.detach(self.body, documents)

        status, text = 200, report.answer or ""
        if report.verdict == "rejected":
            as_message = self.engine.settings.on_reject == "message"
            refusal = as_message and self.dialect.refusal(self.body, documents, text, stream)
            documents = refusal or [self.dialect.error(422, "veridical_rejected", text)]
            status, stream = (200, stream) if refusal else (422, False)
            if refusal and isinstance(self.dialect, Responses):
                chains.REFUSED.keep(self.line, refusal)
        if status == 200:
            self.dialect.attach(documents, report.model_dump())
        else:
            documents[0]["veridical"] = report.model_dump()
        headers.update(wire.verdict_headers(report.verdict, report.proved))
        headers["content-type"] = self.dialect.stream_type if stream else "application/json"
        content = self.dialect.join(documents) if stream else dump(documents[0])
        return httpx.Response(status, headers=headers, content=content)
