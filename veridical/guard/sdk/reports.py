"""`report_of`: finds the report in what an SDK gave back, or in our memory where it was dropped."""

import weakref
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import aclosing, closing, suppress
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any, TypeVar

import httpx
from cachetools import LRUCache

from veridical import _forks
from veridical._errors import InputError
from veridical._json import load_object
from veridical.guard.http.wire import ID_HEADER
from veridical.guard.report import Report

Item = TypeVar("Item")

MAX_REMEMBERED = 1024
# Where the SDKs' streams, events and errors keep the object that they stand for.
_INNER = (
    *("response", "_response", "http_response", "sdk_http_response", "details"),
    *("message", "chunk", "snapshot", "current_message_snapshot", "current_completion_snapshot"),
)
_DEPTH = 2

_by_id: LRUCache[str, Report] = LRUCache(MAX_REMEMBERED)
_by_object: dict[int, Report] = {}
_lock = _forks.Lock()


def report_of(reply: object) -> Report:
    """The report on a reply, a stream, a stream's event or final message, or a 422 error.

    Raises `VeridicalError` if there is none.
    """
    # ollama's error keeps nothing of the response, but is raised from an error that does.
    cause = getattr(reply, "__context__", None)
    is_ollama_s = isinstance(cause, httpx.HTTPStatusError) and hasattr(reply, "status_code")
    if report := find(reply) or (find(cause) if is_ollama_s else None):
        return report
    raise InputError(
        f"This {type(reply).__name__} has no report. Give a reply from a client that wrap() "
        "returned, or from the proxy. For a stream, give its first event. A stream that flowed "
        "at once, with no image to check or in shadow mode, has none."
    )


def find(reply: object, depth: int = _DEPTH) -> Report | None:
    if reply is None or isinstance(reply, str):
        return None
    if report := _by_object.get(id(reply)) or _in_body(reply) or by_header(reply):
        return report
    inner = (find(_part(reply, name), depth - 1) for name in _INNER if depth)
    return next(filter(None, inner), None)


def remember(report: Report) -> None:
    with _lock:
        _by_id[report.id] = report


def tie(item: Item, report: Report | None) -> Item:
    """Keeps the report for as long as `item` lives, and leaves `item` as it is."""
    if report and id(item) not in _by_object:
        with suppress(TypeError):  # Plain dicts and lists take no weak reference.
            weakref.finalize(item, _by_object.pop, id(item), None)
            _by_object[id(item)] = report
    return item


def following(call: Callable[..., Any]) -> Callable[..., Any]:
    """The same call, sync or async. Its stream has the report once an event has been read."""

    def at_once(*args: Any, **options: Any) -> Any:
        return _followed(call(*args, **options))

    async def awaited(*args: Any, **options: Any) -> Any:
        return _followed(await call(*args, **options))

    return wraps(call)(awaited if iscoroutinefunction(call) else at_once)


def _followed(events: Any) -> Any:
    def follow() -> Iterator[Any]:
        with closing(events):
            for event in events:
                tie(itself(), find(event))
                yield event

    async def follow_async() -> AsyncIterator[Any]:
        async with aclosing(events):
            async for event in events:
                tie(itself(), find(event))
                yield event

    if not isinstance(events, Iterator | AsyncIterator):
        return events
    stream = follow() if isinstance(events, Iterator) else follow_async()
    itself = weakref.ref(stream)  # A cycle would keep a dropped stream's connection open.
    return stream


def _part(holder: object, name: str) -> Any:
    if isinstance(holder, Mapping):
        return holder.get(name)
    # A stream that hasn't been read raises these for its snapshot and for its content.
    with suppress(AssertionError, RuntimeError):
        return getattr(holder, name, None)
    return None


def _in_body(reply: object) -> Report | None:
    content = _part(reply, "content")
    fields = _part(load_object(content) if isinstance(content, bytes) else reply, "veridical")
    with suppress(ValueError):
        return Report.model_validate(fields) if fields else None
    return None


def by_header(reply: object) -> Report | None:
    headers = _part(reply, "headers")
    with _lock:
        return _by_id.get(headers.get(ID_HEADER, "")) if isinstance(headers, Mapping) else None
