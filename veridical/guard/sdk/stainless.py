"""openai and anthropic, whose clients come from one generator and share their insides."""

from functools import partial
from typing import Any

from veridical.guard.engine import Engine
from veridical.guard.http import signing
from veridical.guard.sdk import reports
from veridical.guard.sdk.call import SIGN
from veridical.guard.sdk.clients import Guarded, guarded_http


def guarded(client: Any, engine: Engine) -> Any:
    copy = type(client).copy(client)
    copy._client = guarded_http(copy._client, engine)
    return _hooked(copy, engine)


def _hooked(client: Any, engine: Engine) -> Any:
    client.copy = client.with_options = partial(_copy, client, engine)
    client._process_response_data = partial(_parse, client)
    client._prepare_request = partial(_prepare, client)
    return client


def _copy(client: Any, engine: Engine, /, **options: Any) -> Any:
    """With the option `http_client`, the SDK's own copy would lose the guard."""
    copy = type(client).copy(client, **options)
    if not isinstance(copy._client, Guarded):
        copy._client = guarded_http(copy._client, engine)
    return _hooked(copy, engine)


def _prepare(client: Any, request: Any) -> Any:
    """This is where the SDK signs a request, so the guard's own calls must come here too."""
    prepare = partial(type(client)._prepare_request, client)
    if not signing.signed_headers(request.headers):  # Else it isn't the SDK that signs.
        request.extensions[SIGN] = prepare
    return prepare(request)


def _parse(client: Any, /, *, response: Any, **arguments: Any) -> Any:
    """Only a stream's first event holds the report. This ties the later ones to it."""
    parsed = type(client)._process_response_data(client, response=response, **arguments)
    return reports.tie(parsed, reports.by_header(response))
