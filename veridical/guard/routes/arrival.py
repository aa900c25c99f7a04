"""Whether images reach the model at the far end of a route, and our memory of that."""

import asyncio
import hashlib
import re
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass

from cachetools import TLRUCache, TTLCache

from veridical import _forks
from veridical._json import dump
from veridical.guard.dialects.fields import ROUTING_FIELDS
from veridical.guard.exchange import Attachment, Conversation
from veridical.guard.http.calls import Line, key_of
from veridical.guard.routes.probes import Arrival, arrival
from veridical.reasoning.text.answer import Answer

_REMEMBERED_S: dict[Arrival, float] = {
    "arrives": 3600,
    "unclear": 3600,
    "lost": 300,
    "refused": 300,
    "failed": 300,
}
_RECENT_S = 60
_MAX_ROUTES = 4096
# Gateways and Azure's endpoints pick the server by these.
_ROUTING_HEADERS = (
    *("x-portkey-provider", "x-portkey-config", "x-portkey-virtual-key", "x-portkey-api-key"),
    *("helicone-target-url", "azureml-model-deployment"),
)
_PIECES = re.compile(r"[A-Za-z]{1,9}|\d{1,2}|[^\w\s]{1,2}|[^\W\d_]")
# Models spend 64 tokens or more on an ordinary image, and chat templates fewer than this.
_TEMPLATE_TOKENS = 42
_TOKENS_A_MESSAGE = 4
_SAMPLE = 50_000


@dataclass(frozen=True)
class RouteTest:
    """A reason to test a route."""

    from_tool: bool
    is_strong: bool
    """The model says that it got no image."""
    is_idle: bool = False
    """Nobody asked for the usage that is missing, so only what is already known counts."""


def reason_to_test(
    conversation: Conversation,
    images: Sequence[Attachment],
    answer: Answer,
    prompt_tokens: int | None,
) -> RouteTest | None:
    # A PDF may arrive as its text alone, so neither tokens nor test pictures tell of it.
    if not images or any(not image.data or image.is_pdf for image in images):
        return None
    says_so = answer.has_no_image
    if says_so or _is_short_of_tokens(conversation, prompt_tokens):
        is_idle = not (says_so or prompt_tokens or conversation.expects_usage)
        return RouteTest(all(image.from_tool for image in images), says_so, is_idle)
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


def _route_of(line: Line, from_tool: bool) -> bytes:
    """A digest, so that no key is kept."""
    headers = [line.request.headers.get(name) for name in _ROUTING_HEADERS]
    body = {name.lower(): value for name, value in line.body.items()}  # As Ollama reads them.
    fields = [body.get(name.lower()) for name in ROUTING_FIELDS]
    route = dump([str(line.request.url), fields, headers, from_tool])
    return hashlib.sha256(key_of(line.request) + route).digest()


class Routes:
    def __init__(self) -> None:
        self._known: TLRUCache[bytes, tuple[Arrival, float]] = TLRUCache(
            _MAX_ROUTES, lambda _, known, now: now + known[1]
        )
        self._recent: TTLCache[bytes, bool] = TTLCache(_MAX_ROUTES, _RECENT_S)
        self._testing = _forks.PerProcess(dict[bytes, Future[Arrival]])
        self._tasks: set[asyncio.Future[None]] = set()
        self._lock = _forks.Lock()

    async def arrival(self, line: Line, test: RouteTest) -> Arrival:
        """Requests that come together share one test, which outlives a caller who leaves.

        On a strong reason, a route that seemed healthy more than a moment ago is tested again.
        """
        route = _route_of(line, test.from_tool)
        with self._lock:
            known, _ = self._known.get(route) or (None, 0)
            if test.is_idle:
                return known if known in ("lost", "unclear") else "arrives"
            is_stale = test.is_strong and route not in self._recent
            if known and (not is_stale or known not in ("arrives", "unclear")):
                return known
            if line.settings.route_tests == "off":
                return "unclear"
            if route not in self._testing():
                self._testing()[route] = Future()
                task = asyncio.ensure_future(self._test(route, line, test.from_tool))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
            result = self._testing()[route]
        return await asyncio.shield(asyncio.wrap_future(result))

    async def _test(self, route: bytes, line: Line, from_tool: bool) -> None:
        found: Arrival = "failed"
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(line.settings.timeout_s):
                    found = await arrival(line.probe, from_tool=from_tool)
        finally:
            with self._lock:
                self._known[route] = found, max(_REMEMBERED_S[found], line.retry_after_s or 0)
                self._recent[route] = True
                self._testing().pop(route).set_result(found)
