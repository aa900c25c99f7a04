"""ollama, which keeps neither unknown fields nor headers."""

from copy import copy
from functools import partial
from typing import Any

from veridical.guard.engine import Engine
from veridical.guard.report import Report
from veridical.guard.sdk import reports
from veridical.guard.sdk.clients import guarded_http


def guarded(client: Any, engine: Engine) -> Any:
    client = copy(client)
    client._client = guarded_http(client._client, engine)
    request = reports.following(partial(type(client)._request, client))
    client._request = lambda kind, /, *args, **options: request(_Builder(kind), *args, **options)
    return client


class _Builder:
    """Stands in for a reply's class, to see the fields before they are dropped."""

    def __init__(self, kind: Any) -> None:
        self._kind = kind
        self._report: Report | None = None

    def __call__(self, /, **fields: Any) -> Any:
        self._report = self._report or reports.find(fields)
        return reports.tie(self._kind(**fields), self._report)
