"""What the contract test needs to know of one API and its official SDK."""

from dataclasses import dataclass
from typing import Any


@dataclass
class Heard:
    text: str
    """What the app would show: the answer, or the refusal."""
    reply: Any
    """The SDK's own object. For a stream, its first event."""


class Kit:
    """Each file beside this one has a `KIT`, or a list `KITS`."""

    name: str
    unprocessable: type[Exception]
    """What the SDK raises on a 422."""

    def reply(self, request, text):
        """The upstream's `httpx.Response` to an `httpx.Request`, streamed if it asks for that."""
        raise NotImplementedError

    def client(self, url, *, is_async=False):
        """The official client, at the root URL of a proxy or an upstream, with no retries."""
        raise NotImplementedError

    def ask(self, client, question, image, *, stream) -> Heard:
        """`image` is PNG bytes, or None."""
        raise NotImplementedError

    async def ask_async(self, client, question, image, *, stream) -> Heard:
        raise NotImplementedError
