"""Calls the model under test: each distinct request of a run once, with retries."""

import asyncio
import hashlib
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime

import httpx

from veridical._errors import InputError, UpstreamError
from veridical._json import load_object
from veridical.benchmarks.running.keys import Key
from veridical.benchmarks.running.replies import Replies, Scope, Stored
from veridical.guard.dialects import CHAT
from veridical.guard.http import wire
from veridical.guard.upstreams import Upstream

ATTEMPTS = 4
FIRST_WAIT_S = 0.5
_LONGEST_WAIT_S = 600
_WORTH_RETRYING = (408, 409, 429)
_WRONG_SETUP = (401, 403, 404)
_SHORTEST_SECRET = 16  # A shorter key is a placeholder, and may be a word of the answer.


class Endpoint:
    def __init__(
        self, name: str, open_upstream: Callable[[], Upstream], key: Key, cache: Replies
    ) -> None:
        """The upstream is opened at the first reply that isn't cached."""
        self._name = name
        self._open = open_upstream
        self._key = key
        self._upstream: Upstream | None = None
        self._cache = cache
        self._locks: dict[str, asyncio.Lock] = {}
        self._quiet_until = 0.0
        self._has_answered = False

    async def reply(self, request: httpx.Request, scope: Scope) -> tuple[str, Stored]:
        """With the request's digest."""
        digest = hashlib.sha256(self._name.encode() + b"\n" + request.content).hexdigest()
        async with self._locks.setdefault(digest, asyncio.Lock()):
            if (stored := self._cache.get(scope, digest)) is None:
                stored = self._cache.put(scope, digest, *await self._with_retries(request))
            return digest, stored

    async def aclose(self) -> None:
        if self._upstream:
            await self._upstream.aclose()
            self._upstream = None

    async def _with_retries(self, request: httpx.Request) -> tuple[bytes, float]:
        self._upstream = self._upstream or self._open()
        if key := self._key.read():
            request.headers["authorization"] = f"Bearer {key}"
        for attempt in range(ATTEMPTS):
            while (quiet_s := self._quiet_until - time.monotonic()) > 0:
                await asyncio.sleep(quiet_s)
            start, status, asked_s = time.monotonic(), None, None
            try:
                response = await self._upstream.send(request)
                status, asked_s = response.status_code, _retry_after_s(response.headers)
                body = await wire.read(response)
            except UpstreamError as error:
                problem = str(error)
            else:
                if status == 200 and CHAT.answers([load_object(body) or {}]):
                    self._has_answered = True
                    if len(key) >= _SHORTEST_SECRET:  # Some gateways quote the request's headers.
                        body = body.replace(key.encode(), b"[key]")
                    return body, time.monotonic() - start
                problem = _problem(status, body, key)
                if 200 < status < 500 and status not in _WORTH_RETRYING:
                    break
            if asked_s is not None and asked_s > _LONGEST_WAIT_S:
                raise InputError(f"{problem} It asks for {asked_s:.0f} s. Run again then.")
            if asked_s is not None:  # It speaks to all our requests, not only to this one.
                self._quiet_until = max(self._quiet_until, time.monotonic() + asked_s)
            elif attempt + 1 < ATTEMPTS:
                await asyncio.sleep(FIRST_WAIT_S * 2**attempt)
        if not self._has_answered and status is not None and status in _WRONG_SETUP:
            raise InputError(f"{self._name}: {problem} {self._key.advice(status)}")
        if not self._has_answered and "(Connect" in problem:
            raise InputError(problem)
        raise UpstreamError(problem)


@dataclass
class Caller:
    """One trial's calls."""

    endpoint: Endpoint
    scope: Scope
    asked: dict[str, float] = field(default_factory=dict)
    """As `Record.replies`."""

    async def call(self, request: httpx.Request) -> tuple[bytes, float]:
        """The reply's body, and how long the model took over it when it was asked.

        Raises `UpstreamError` for a failed call, and `InputError` if no call can succeed.
        """
        digest, stored = await self.endpoint.reply(request, self.scope)
        self.asked[digest[:16]] = stored.asked
        return stored.body, stored.seconds


def _problem(status: int, body: bytes, key: str) -> str:
    error = (load_object(body) or {}).get("error")
    said = str(error.get("message", "") if isinstance(error, dict) else error or "")
    if status in (401, 403):  # These may quote part of the key.
        said = ""
    said = re.sub(r"\s+", " ", said.replace(key, "[key]") if key else said)[:200].rstrip(".")
    return f"The model gave status {status} and no answer{': ' if said else ''}{said}."


def _retry_after_s(headers: httpx.Headers) -> float | None:
    value = headers.get("retry-after", "")
    try:
        if re.fullmatch(r"\d+(\.\d+)?", value):
            return float(value)
        return parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
