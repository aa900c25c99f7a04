"""google-genai, which drops unknown fields and keeps the headers."""

from copy import copy
from typing import Any

from veridical._errors import InputError
from veridical.guard.engine import Engine
from veridical.guard.sdk import reports
from veridical.guard.sdk.clients import guarded_http


def guarded(client: Any, engine: Engine) -> Any:
    """`client` is a `Client`, or the `aio` of one."""
    api = _guarded_api(client, engine)
    result = _rebuilt(client, api)
    if hasattr(client, "_aio"):
        result._aio = _rebuilt(client._aio, api)
    return result


def _guarded_api(client: Any, engine: Engine) -> Any:
    api = client._api_client
    uses_mtls = any(
        getattr(api, name, bool)() for name in ("_use_google_auth_sync", "_use_google_auth_async")
    )
    if uses_mtls or getattr(api._http_options, "aiohttp_client", None):
        raise InputError(
            "This client sends through aiohttp or google-auth, where the guard can't follow. "
            "Give it HttpOptions(httpx_client=..., httpx_async_client=...) instead."
        )
    # The original closes its pools when it is collected, so each guarded one holds on to it.
    sync = guarded_http(api._httpx_client, engine, owner=client)
    aio = guarded_http(api._async_httpx_client, engine, owner=client)
    api = copy(api)
    api._httpx_client, api._async_httpx_client = sync, aio
    api._authorized_session, api._aiohttp_sessions = None, {}
    # Told that these are the user's own, the SDK prefers them to aiohttp and never closes them.
    api._http_options = api._http_options.model_copy(
        update={"httpx_client": sync, "httpx_async_client": aio}
    )
    return api


def _rebuilt(client: Any, api: Any) -> Any:
    """A copy whose modules (`models`, `files` and so on) call through `api`."""
    result = copy(client)
    result._api_client = api
    for name, module in vars(client).items():
        if "._gaos." in type(module).__module__:
            setattr(result, name, None)  # These are built on first use.
        elif name != "_aio" and getattr(module, "_api_client", None) is client._api_client:
            setattr(result, name, type(module)(api))
    result.models.generate_content_stream = reports.following(result.models.generate_content_stream)
    return result
