"""Our own calls to the upstream, down the route of a caller's request."""

from dataclasses import dataclass

import httpx

from veridical._errors import UpstreamError
from veridical._json import Json, dump, load_object
from veridical.guard import streams, wire
from veridical.guard.dialects.base import Dialect
from veridical.guard.exchange import Answer, Probe
from veridical.guard.probes import Said
from veridical.guard.settings import Settings


@dataclass(frozen=True)
class Reply:
    """An upstream's reply, read to its end."""

    response: httpx.Response
    content: bytes
    documents: list[Json]
    answers: list[Answer]


@dataclass(frozen=True)
class Line:
    dialect: Dialect
    request: httpx.Request
    body: Json
    send: wire.Send
    settings: Settings

    def is_stream(self, response: httpx.Response) -> bool:
        return self.dialect.stream_type in response.headers.get("content-type", "")

    async def read(self, response: httpx.Response) -> Reply:
        content = await streams.whole(self.dialect, response, self.settings)
        if self.is_stream(response):
            documents = self.dialect.split(content)
        else:
            documents = [document] if (document := load_object(content)) else []
        answers = self.dialect.answers(documents) if response.status_code == 200 else []
        return Reply(response, content, documents, answers)

    async def ask(self, body: Json) -> Reply | None:
        """None unless an answer came."""
        # With the first call's key, a gateway would replay the first call's answer.
        request = wire.onward(self.request, dump(body), "idempotency-key")
        try:
            reply = await self.read(await self.send(request))
        except UpstreamError:
            return None
        return reply if reply.answers else None

    async def probe(self, probe: Probe) -> Said | None:
        if (reply := await self.ask(self.dialect.probe(self.body, probe))) is None:
            return None
        return Said(reply.answers[0].text, self.dialect.prompt_tokens(reply.documents))
