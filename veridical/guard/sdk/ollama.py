"""ollama, which keeps neither unknown fields nor headers."""

from copy import copy
from functools import partial
from inspect import iscoroutinefunction
from typing import Any

from veridical.guard.engine import Engine
from veridical.guard.report import Report
from veridical.guard.sdk import reports
from veridical.guard.sdk.clients import guarded_http


def guarded(client: Any, engine: Engine) -> Any:
    client = copy(client)
    client._client = guarded_http(client._client, engine)
    is_async = iscoroutinefunction(type(client)._request)
    client._request = partial(_request_async if is_async else _request, client)
    return client


class _Builder:
    """Stands in for a reply's class, to see the fields before they are dropped."""

    def __init__(self, kind: Any) -> None:
        self._kind = kind
        self._report: Report | None = None

    def __call__(self, /, **fields: Any) -> Any:
        self._report = self._report or reports.find(fields)
        return reports.tie(self._kind(**fields), self._report)


def _request(client: Any, kind: Any, /, *args: Any, **options: Any) -> Any:
    reply = type(client)._request(client, _Builder(kind), *args, **options)
    return reports.followed(reply) if options.get("stream") else reply


async def _request_async(client: Any, kind: Any, /, *args: Any, **options: Any) -> Any:
    reply = await type(client)._request(client, _Builder(kind), *args, **options)
    return reports.followed_async(reply) if options.get("stream") else reply
