"""Our own calls to the upstream, down the route of a caller's request."""

import hashlib
import re
from dataclasses import dataclass, replace

import httpx

from veridical._errors import UpstreamError
from veridical._json import Json, dump, load_object
from veridical.guard import threads
from veridical.guard.dialects.base import Dialect
from veridical.guard.exchange import Probe
from veridical.guard.http import wire
from veridical.guard.http.frames import Frames
from veridical.guard.reading import reader_in
from veridical.guard.routes.probes import Failure, Said
from veridical.guard.settings import Settings
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.question import Question

_KEY_HEADERS = ("authorization", "api-key", "x-api-key", "x-goog-api-key")
# With the first call's, a gateway would replay its answer, or log two calls as one.
OF_ONE_CALL = (
    *("idempotency-key", "x-idempotency-key"),
    *("x-client-request-id", "x-ms-client-request-id", "x-request-id"),
)


def key_of(request: httpx.Request) -> bytes:
    """A digest of the caller's key, so that no key is kept."""
    return hashlib.sha256(dump([request.headers.get(name) for name in _KEY_HEADERS])).digest()


@dataclass(frozen=True)
class WholeReply:
    """An upstream's reply, read to its end."""

    response: httpx.Response
    content: bytes
    documents: list[Json]
    answers: list[Answer]


@dataclass
class Line:
    dialect: Dialect
    request: httpx.Request
    body: Json
    send: wire.Send
    settings: Settings
    route_calls: int = 0
    retry_after_s: int | None = None
    """Set by a 429, after which no further call is made."""

    def is_stream(self, response: httpx.Response) -> bool:
        return self.dialect.stream_type in response.headers.get("content-type", "")

    async def read(self, response: httpx.Response) -> WholeReply:
        """Raises `UpstreamError` if it breaks off, or is past `max_reply_mb`."""
        is_stream, max_mb = self.is_stream(response), self.settings.max_reply_mb
        if is_stream and response.is_success:
            content = await wire.gather(Frames(self.dialect, response, max_mb).pieces(), max_mb)
        else:
            content = await wire.read(response, max_mb)
        if is_stream:
            documents = self.dialect.split(content)
        else:
            documents = [document] if (document := load_object(content)) else []
        answers = self.dialect.answers(documents) if response.status_code == 200 else []
        return WholeReply(response, content, documents, answers)

    async def ask(self, body: Json) -> WholeReply | None:
        """None unless an answer came."""
        reply = await self._call(body)
        return reply if reply and reply.answers else None

    async def probe(self, probe: Probe) -> Said | Failure:
        """One call of a route test."""
        self.route_calls += 1
        reply = await self._call(self.dialect.probe(self.body, probe))
        if reply is None or not reply.answers:
            return "refused" if reply and reply.response.status_code in (400, 422) else "failed"
        answer, tokens = reply.answers[0], self.dialect.prompt_tokens(reply.documents)
        answer = replace(answer, question=Question(reader=reader_in(self.settings.models)))
        has_no_image = await threads.judging(lambda: answer.has_no_image)
        return Said(answer.final.strip(), tokens, answer.stop != "done", has_no_image)

    async def _call(self, body: Json) -> WholeReply | None:
        if self.retry_after_s is not None:
            return None
        body.pop("request_id", None)  # vLLM's name for one call.
        try:
            response = await self.send(wire.onward(self.request, dump(body), *OF_ONE_CALL))
            if response.status_code == 429:
                wait = re.match(r"[0-9]{1,5}(?![0-9])", response.headers.get("retry-after", ""))
                self.retry_after_s = int(wait[0]) if wait else 0
            return await self.read(response)
        except UpstreamError:
            return None
