"""What the guard needs to know about an API.

A dialect works on JSON as it came, so that fields we don't know survive. A reply is a list
of documents: the body of a plain one, or the events of a stream.
"""

from collections.abc import Sequence
from typing import Protocol

import httpx

from veridical._errors import UpstreamError
from veridical._json import Json
from veridical.guard.exchange import Answer, Conversation, Probe, Requery

IMAGE_FIELDS = ("images", "image", "image_url", "image_urls", "image_data", "attachments")
# Gateways route by these.
ROUTING_FIELDS = ("model", "models", "provider", "providerOptions", "route")
# Who pays, at what rate, and where the data may go.
ACCOUNT_FIELDS = (
    *("user", "safety_identifier", "service_tier", "prompt_cache_retention", "storage_routing"),
    *("inference_geo", "anthropic_version"),
)
ASIDE_TOKENS = 400


class Dialect(Protocol):
    stream_type: str
    keep_alive: bytes
    frame_end: bytes
    """Empty where a stream has no frames."""

    def serves(self, url: httpx.URL) -> bool: ...

    def read(self, request: Json) -> Conversation:
        """Raises `InputError` if this is no request of the API."""

    def wants_stream(self, request: Json) -> bool: ...

    def revise(self, request: Json, requery: Requery) -> Json:
        """A changed copy."""

    def detach(self, reply: Sequence[Json]) -> list[Json]:
        """A re-query's reply, less what holds only after the changed request."""

    def probe(self, request: Json, probe: Probe) -> Json:
        """A new request on the same route and terms: capped, not stored, with no side effects."""

    def prompt_tokens(self, reply: Sequence[Json]) -> int | None: ...

    def split(self, stream: bytes) -> list[Json]:
        """The events of a whole stream. Raises `UpstreamError` if it was cut short."""

    def ends(self, piece: bytes) -> bool:
        """Whether this piece of a stream shows that the stream is complete."""

    def join(self, events: Sequence[Json]) -> bytes: ...

    def answers(self, reply: Sequence[Json]) -> list[Answer]:
        """One for each choice. Empty if the reply is an error, or not understood."""

    def refusal(
        self, request: Json, reply: Sequence[Json], text: str, stream: bool
    ) -> list[Json] | None:
        """What stands in for `reply`, which is empty if the model wasn't asked.

        None where the API has no refusal that its SDK survives, which makes it a 422.
        """

    def attach(self, reply: Sequence[Json], report: Json) -> None:
        """Puts the report where the SDK keeps it: in the body, or in a stream's first event."""

    def add_usage(self, reply: Sequence[Json], other: Sequence[Json]) -> None:
        """Adds the tokens that `other` used to those of `reply`."""

    def error(self, status: int, code: str, message: str) -> Json: ...

    def stream_error(self, error: Json) -> bytes:
        """The frame that makes the API's own SDK raise."""


def cut_short(advice: str = "Try again.") -> UpstreamError:
    return UpstreamError(f"The upstream's stream broke off before its end. {advice}")
