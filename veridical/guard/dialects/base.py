"""What the guard needs to know about an API, and what most APIs do alike.

A dialect works on JSON as it came, so that fields we don't know survive. A reply is a list
of documents: the body of a plain one, or the events of a stream.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import httpx

from veridical._errors import UpstreamError
from veridical._json import Json, dump, load_object
from veridical.guard.dialects.fields import kind_of, objects, summed, token_count
from veridical.guard.dialects.transcript import Transcript
from veridical.guard.exchange import Conversation, Probe, Requery
from veridical.guard.http import sse
from veridical.reasoning.text.answer import Answer

_EVENT_NAME = re.compile(r"[\w.-]+", re.ASCII)


class Dialect(ABC):
    path: str
    """How its endpoint's path ends."""
    end: re.Pattern[bytes]
    """What shows, in any piece of a stream, that the stream is complete."""
    prompt_counts: tuple[str, ...]
    """The fields of its usage that add up to the prompt's tokens."""
    stream_type = sse.CONTENT_TYPE
    keep_alive = sse.KEEP_ALIVE
    frame_end = b"\n\n"
    """Empty where a stream has no frames."""
    names_events = False
    """Each event of a stream is named after its `type`."""

    def serves(self, url: httpx.URL) -> bool:
        return url.path.rstrip("/").endswith(self.path)

    def wants_stream(self, request: Json) -> bool:
        return request.get("stream") is True

    @abstractmethod
    def transcribe(self, request: Json) -> Transcript:
        """Raises `InputError` if this is no request of the API."""

    def read(self, request: Json) -> Conversation:
        return self.transcribe(request).conversation()

    @abstractmethod
    def put_image(self, place: Any, image: bytes) -> None:
        """Replaces the attachment at one of a transcript's places."""

    def with_images(self, request: Json, images: Mapping[int, bytes]) -> tuple[Json, Json | None]:
        """A copy with these attachments replaced, and its message that ends the question."""
        # Unlike a deep copy, this parts an object that stands in two places.
        revised = load_object(dump(request)) or {}
        transcript = self.transcribe(revised)
        for index, image in images.items():
            self.put_image(transcript.places[index], image)
        return revised, transcript.asker

    @abstractmethod
    def revise(self, request: Json, requery: Requery) -> Json:
        """A changed copy."""

    @abstractmethod
    def probe(self, request: Json, probe: Probe) -> Json:
        """A new request on the same route and terms: capped, not stored, with no side effects."""

    @abstractmethod
    def split(self, stream: bytes) -> list[Json]:
        """The events of a whole stream. Raises `UpstreamError` if it was cut short."""

    def frame(self, event: Json) -> bytes:
        is_named = self.names_events and _EVENT_NAME.fullmatch(kind_of(event))
        return (f"event: {event['type']}\n".encode() if is_named else b"") + sse.frame(dump(event))

    def join(self, events: Sequence[Json]) -> bytes:
        return b"".join(map(self.frame, events))

    @abstractmethod
    def answers(self, reply: Sequence[Json]) -> list[Answer]:
        """One for each choice. Empty if the reply is an error, or not understood."""

    def detach(self, request: Json, reply: Sequence[Json]) -> list[Json]:
        """A re-query's reply, less what holds only after the changed request."""
        return list(reply)

    @abstractmethod
    def refusal(
        self, request: Json, reply: Sequence[Json], text: str, stream: bool
    ) -> list[Json] | None:
        """What stands in for `reply`, which is empty if the model wasn't asked.

        None where the API has no refusal that its SDK survives, which makes it a 422.
        """

    def attach(self, reply: Sequence[Json], report: Json) -> None:
        """Puts the report where the SDK keeps it: in the body, or in a stream's first event."""
        reply[0]["veridical"] = report

    @abstractmethod
    def usage(self, reply: Sequence[Json]) -> Json: ...

    def prompt_tokens(self, reply: Sequence[Json]) -> int | None:
        usage = self.usage(reply)
        return token_count(sum(token_count(usage.get(key)) or 0 for key in self.prompt_counts))

    def add_usage(self, reply: Sequence[Json], other: Sequence[Json]) -> None:
        """Adds the tokens that `other` used to those of `reply`."""
        if usage := self.usage(reply):
            usage |= summed(usage, self.usage(other))

    def error(self, status: int, code: str, message: str) -> Json:
        kind = "api_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def stream_error(self, error: Json) -> bytes:
        """The frame that makes the API's own SDK raise."""
        return self.frame(error)


def whole(events: Sequence[Json | None], has_end: bool) -> list[Json]:
    """A stream's events. Raises `UpstreamError` if one couldn't be read, or it has no end."""
    if has_end and None not in events:
        return objects(events)
    said = (event.get("message") for event in objects(events) if kind_of(event) == "error")
    reason = next((text for text in said if isinstance(text, str)), None)
    raise cut_short() if reason is None else cut_short(f"It said: {reason}")


def cut_short(advice: str = "Try again.") -> UpstreamError:
    return UpstreamError(f"The upstream's stream broke off before its end. {advice}")
