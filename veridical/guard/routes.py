"""Whether images reach the model at the far end of a route, and our memory of that."""

import asyncio
import hashlib
import re
import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass

import httpx
from cachetools import TLRUCache, TTLCache

from veridical._json import Json, dump
from veridical.guard.exchange import Answer, Attachment, Conversation
from veridical.guard.probes import Arrival, Ask, arrival
from veridical.reasoning.stance import says_it_has_no_image

_REMEMBERED_S: dict[Arrival, float] = {
    "arrives": 3600,
    "unclear": 3600,
    "lost": 300,
    "refused": 300,
}
_RECENT_S = 60
_MAX_ROUTES = 4096
_KEY_HEADERS = ("authorization", "api-key", "x-api-key", "x-goog-api-key")
_PIECES = re.compile(r"[A-Za-z]{1,9}|\d{1,2}|[^\w\s]{1,2}|[^\W\d_]")
# Models spend 64 tokens or more on an ordinary image, and chat templates fewer than this.
_TEMPLATE_TOKENS = 42
_TOKENS_A_MESSAGE = 4
_SAMPLE = 50_000


@dataclass(frozen=True)
class Doubt:
    """A reason to test a route."""

    from_tool: bool
    is_strong: bool
    """The model says that it got no image."""


def doubt(
    conversation: Conversation,
    images: Sequence[Attachment],
    answers: Sequence[Answer],
    prompt_tokens: int | None,
) -> Doubt | None:
    if not images or any(not image.data for image in images):
        return None
    says_so = any(says_it_has_no_image(answer.text) for answer in answers)
    if says_so or _is_short_of_tokens(conversation, prompt_tokens):
        return Doubt(all(image.from_tool for image in images), says_so)
    return None


def _is_short_of_tokens(conversation: Conversation, prompt_tokens: int | None) -> bool:
    """Whether the text alone could account for what the upstream counted."""
    if prompt_tokens is None:
        return True
    messages = [*conversation.context, *conversation.results]
    texts = [conversation.question, conversation.instructions, conversation.other_text, *messages]
    whole = " ".join(texts)
    pieces = len(_PIECES.findall(whole, 0, _SAMPLE)) * max(1, len(whole) / _SAMPLE)
    return prompt_tokens <= 1.1 * pieces + _TEMPLATE_TOKENS + _TOKENS_A_MESSAGE * len(messages)


def route_of(request: httpx.Request, body: Json, from_tool: bool) -> bytes:
    """A digest, so that no key is kept."""
    keys = [request.headers.get(name) for name in _KEY_HEADERS]
    return hashlib.sha256(dump([str(request.url), body.get("model"), keys, from_tool])).digest()


class Routes:
    def __init__(self) -> None:
        self._known: TLRUCache[bytes, Arrival] = TLRUCache(
            _MAX_ROUTES, lambda _, found, now: now + _REMEMBERED_S[found]
        )
        self._recent: TTLCache[bytes, bool] = TTLCache(_MAX_ROUTES, _RECENT_S)
        self._testing: dict[bytes, Future[Arrival]] = {}
        self._tasks: set[asyncio.Future[None]] = set()
        self._lock = threading.Lock()

    async def arrival(self, route: bytes, ask: Ask, *, from_tool: bool, afresh: bool) -> Arrival:
        """Requests that come together share one test, which outlives a caller who leaves.

        With `afresh`, a route that was healthy more than a moment ago is tested again.
        """
        with self._lock:
            known = self._known.get(route)
            if known and (not afresh or known == "lost" or route in self._recent):
                return known
            if route not in self._testing:
                self._testing[route] = Future()
                task = asyncio.ensure_future(self._test(route, ask, from_tool))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
            result = self._testing[route]
        return await asyncio.shield(asyncio.wrap_future(result))

    async def _test(self, route: bytes, ask: Ask, from_tool: bool) -> None:
        found: Arrival = "refused"
        try:
            found = await arrival(ask, from_tool=from_tool)
        finally:
            with self._lock:
                self._known[route] = found
                self._recent[route] = True
                self._testing.pop(route).set_result(found)
