"""Whether a stream has said all that it will. Some upstreams leave one open after its end."""

import re
from contextlib import suppress
from functools import cached_property

import httpx

from veridical._errors import UpstreamError
from veridical._json import Json, load_object
from veridical.guard.dialects import chat
from veridical.guard.dialects.base import Dialect
from veridical.guard.dialects.fields import objects, token_count
from veridical.guard.dialects.gemini.request import candidate_count, get
from veridical.guard.http import sse

CLOSE_S = 0.25
"""For the upstream to close by itself after the last event, which keeps its connection usable."""
STRAGGLER_S = 2.0
"""For an event that follows the last choice's end. Gemini has no last event, nor has all Chat."""
USAGE_S = 15.0
"""The same, while usage that the caller asked for has yet to come."""

_LATER_CHOICE = re.compile(rb'"index":\s*[1-9]')
_UNFINISHED = (None, "", 0, "null", "FINISH_REASON_UNSPECIFIED")
_MARKS = re.compile(rb'(?s)\\.?|["\[\]{}]')


class Ending:
    def __init__(self, dialect: Dialect, upstream: httpx.Response) -> None:
        self._dialect, self._upstream = dialect, upstream
        self._array = _Array()
        self._is_finished: dict[int, bool] = {}
        """By choice."""
        self._has_usage = False
        self.is_certain = False
        """The API's own last event has come."""
        self.patience_s: float | None = None
        """How much longer to wait for more. None while more is due."""

    def see(self, frames: bytes) -> None:
        if not self.is_certain and self._is_last(frames):
            self.is_certain, self.patience_s = True, CLOSE_S

    def _is_last(self, frames: bytes) -> bool:
        if not self._dialect.frame_end:
            return self._array.closes_in(frames)
        may_end = bool(self._dialect.end.search(frames))
        if not (may_end or self._is_finished or _LATER_CHOICE.search(frames)):
            return False
        payloads = list(sse.payloads(frames))
        events = objects([*map(load_object, payloads)])
        for event in events:
            self._count(event)
        if self._is_finished:
            is_done = any(payload.strip() == sse.DONE for payload in payloads)
            return is_done or any(event.get("error") for event in events)
        with suppress(UpstreamError):  # What looks like an end may be a tool's argument.
            return may_end and self._dialect.split(frames) is not None
        return False

    def _count(self, event: Json) -> None:
        choices = objects(event.get("choices") or event.get("candidates"))
        for position, choice in enumerate(choices):
            index = choice["index"] if isinstance(choice.get("index"), int) else position
            is_finished = get(choice, "finishReason") not in _UNFINISHED
            self._is_finished[index] = self._is_finished.get(index, False) or is_finished
        if not (self._is_finished and all(self._is_finished.values()) and self._request):
            self.patience_s = None
            return
        asked = self._request.get("n") or candidate_count(self._request)
        if len(self._is_finished) >= (token_count(asked) or 1):
            self._has_usage = self._has_usage or bool(event.get("usage"))
            owes_usage = chat.wants_usage(self._request) and not self._has_usage
            self.patience_s = USAGE_S if owes_usage else STRAGGLER_S

    @cached_property
    def _request(self) -> Json | None:
        """Without it, there is no telling how many choices are to come."""
        with suppress(RuntimeError):
            return load_object(self._upstream.request.content)
        return None


class _Array:
    """Follows one JSON value that comes in pieces."""

    def __init__(self) -> None:
        self._depth, self._in_string, self._escape = 0, False, b""

    def closes_in(self, piece: bytes) -> bool:
        piece, self._escape = self._escape + piece, b""
        for mark in (found[0] for found in _MARKS.finditer(piece)):
            if mark == b"\\":
                self._escape = mark
            elif mark == b'"':
                self._in_string = not self._in_string
            elif not self._in_string and len(mark) == 1:
                self._depth += 1 if mark in b"[{" else -1
                if self._depth == 0:
                    return True
        return False
