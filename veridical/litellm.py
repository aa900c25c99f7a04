"""The guard as a guardrail of the LiteLLM proxy, for Chat Completions.

The relay runs as it does in our own proxy. Its first call is answered with the reply that LiteLLM
already has, and its re-queries go through LiteLLM's router.
"""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing
from typing import Any

import httpx
from litellm.integrations.custom_guardrail import CustomGuardrail
from litellm.litellm_core_utils.internal_call_metadata import without_budget_reservation
from litellm.proxy._types import ProxyException
from litellm.proxy.route_llm_request import route_request
from litellm.types.guardrails import GuardrailEventHooks
from litellm.types.utils import ModelResponse, ModelResponseStream, all_litellm_params

from veridical._errors import UpstreamError, VeridicalError
from veridical._json import Json, dump, load_object
from veridical.guard.dialects import CHAT
from veridical.guard.engine import Engine
from veridical.guard.http import sse
from veridical.guard.http.calls import OF_ONE_CALL
from veridical.guard.http.relay import relay
from veridical.guard.http.wire import ID_HEADER, verdict_headers
from veridical.guard.settings import Settings

_URL = "http://litellm/chat/completions"  # It picks the dialect, and is never called.
_IMAGE_HEADER = "x-veridical-image"
_KEYS = ("api_key", "headers", "extra_headers", "secret_fields", "provider_specific_header")
# With these, LiteLLM would log a re-query as the first call.
_OF_ONE_CALL = ("litellm_call_id", "litellm_logging_obj", "deployment")


class VeridicalGuardrail(CustomGuardrail):  # type: ignore[misc]
    """`veridical`, in the guardrail's `litellm_params`, holds the settings."""

    def __init__(self, veridical: Mapping[str, Any] | None = None, **params: Any) -> None:
        try:
            super().__init__(**params | {"supported_event_hooks": [GuardrailEventHooks.post_call]})
            self._engine = Engine(Settings(**veridical or {}))
            self._engine.load()
        except (ValueError, TypeError) as error:  # On these, LiteLLM starts without the guardrail.
            raise VeridicalError(str(error)) from None

    async def async_post_call_success_hook(
        self, data: Json, user_api_key_dict: Any, response: Any
    ) -> Any:
        if not (_is_chat(data) and isinstance(response, ModelResponse)):
            return response
        reply = await _Call(data, user_api_key_dict, response).run(self._engine)
        document = json.loads(await reply.aread())
        report = document.get("veridical")
        if report is None:
            return response
        changes = {"veridical": report}
        if report["verdict"] == "rejected" or report["extra_calls"]:
            rebuilt = ModelResponse(**document)
            changes |= {"id": rebuilt.id, "choices": rebuilt.choices}
            changes |= {"usage": rebuilt.usage} if report["extra_calls"] else {}
        # A copy: LiteLLM bills the original, and has billed each re-query by itself.
        return response.model_copy(update=changes)

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: Any, request_data: Json
    ) -> AsyncIterator[Any]:
        chunks = response
        if _is_chat(request_data):
            chunks = _Call(request_data, user_api_key_dict, response).stream(self._engine)
        try:
            async for chunk in chunks:
                yield chunk
        finally:
            if chunks is not response:
                await chunks.aclose()

    async def async_post_call_response_headers_hook(
        self, response: Any, **_: Any
    ) -> dict[str, str] | None:
        return _headers(getattr(response, "veridical", None))

    async def async_post_call_success_deployment_hook(self, *_: Any, **__: Any) -> None:
        """Through this, LiteLLM would judge a reply twice, and our own re-queries too."""


class _Call:
    def __init__(self, data: Json, caller: Any, first: Any) -> None:
        self._data, self._caller, self._first = data, caller, first
        self._body = {key: value for key, value in data.items() if _is_for_the_model(key, value)}
        self._body["model"] = _model(data)
        self._has_asked = False
        self._error: Exception | None = None
        self._chunks: dict[bytes, Any] = {}

    async def run(self, engine: Engine) -> httpx.Response:
        sent = httpx.Headers(self._data["proxy_server_request"].get("headers"))
        headers = {_IMAGE_HEADER: sent.get(_IMAGE_HEADER, "")}
        request = httpx.Request("POST", _URL, headers=headers, content=dump(self._body))
        reply = await relay(engine, request, self._send)
        if not self._has_asked and not isinstance(self._first, ModelResponse):
            async for _ in self._first:  # LiteLLM bills a stream at its end.
                pass
        if reply.status_code != 200:
            raise self._error or _exception(reply.status_code, reply.json())
        return reply

    async def stream(self, engine: Engine) -> AsyncGenerator[Any, None]:
        """An event that the relay left alone goes on as the object that LiteLLM made."""
        pieces: Any = (await self.run(engine)).aiter_bytes()
        async with aclosing(pieces):
            async for piece in pieces:
                for payload in sse.payloads(piece):
                    if (event := load_object(payload)) is None:
                        continue
                    if "error" in event:
                        raise self._error or _exception(422 if "veridical" in event else 502, event)
                    yield self._chunks.pop(payload, None) or _chunk(event)

    async def _send(self, request: httpx.Request) -> httpx.Response:
        is_first, self._has_asked = not self._has_asked, True
        reply = self._first if is_first else await self._ask_again(json.loads(request.content))
        if isinstance(reply, httpx.Response):
            return reply
        if isinstance(reply, ModelResponse):
            return httpx.Response(200, content=dump(_document(reply)))
        headers = {"content-type": CHAT.stream_type}
        return httpx.Response(200, headers=headers, content=self._frames(reply, is_first))

    async def _ask_again(self, body: Json) -> Any:
        from litellm.proxy import proxy_server  # It is still starting when it imports us.

        dropped = {*self._body, *_OF_ONE_CALL}
        data = {key: value for key, value in self._data.items() if key not in dropped} | body
        # The reservation is the first call's: a re-query would settle it, and lose that spend.
        data["metadata"] = without_budget_reservation(data.get("metadata") or {})
        data["proxy_server_request"] = data["proxy_server_request"] | {"body": body}
        for field in {"headers", "extra_headers"} & set(data):
            sent = (data[field] or {}).items()
            data[field] = {name: value for name, value in sent if name.lower() not in OF_ONE_CALL}
        router, model = proxy_server.llm_router, proxy_server.user_model
        try:
            return await (await route_request(data, router, model, "acompletion", self._caller))
        except Exception as error:
            if (status := getattr(error, "status_code", None)) in (400, 422, 429):
                return httpx.Response(status)  # These say whether a further call may be made.
            raise _failed(error) from None

    async def _frames(self, chunks: Any, is_first: bool) -> AsyncIterator[bytes]:
        try:
            async for chunk in chunks:
                payload = dump(_document(chunk))
                self._chunks[payload] = chunk
                yield sse.frame(payload)
        except Exception as error:
            if is_first:
                self._error = error
            raise _failed(error) from None
        yield CHAT.join([])


def _is_chat(data: Json) -> bool:
    url = (data.get("proxy_server_request") or {}).get("url")
    return isinstance(url, str) and CHAT.serves(httpx.URL(url))


def _is_for_the_model(key: str, value: object) -> bool:
    """LiteLLM keeps its own state in the request, beside the caller's fields."""
    if key in all_litellm_params or key in (*_KEYS, *_OF_ONE_CALL) or key.startswith("_"):
        return False
    try:
        dump(value)
    except (TypeError, ValueError):
        return False
    return True


def _model(data: Json) -> Any:
    """Of a group, the deployment that answered: another may treat images differently."""
    from litellm.proxy.proxy_server import llm_router

    deployment = data.get("deployment")
    if deployment is None or "*" in deployment.model_name:
        return data.get("model")
    is_alone = llm_router.get_model_ids(data.get("model")) == [deployment.model_info.id]
    return data.get("model") if is_alone else deployment.model_info.id


def _document(reply: Any) -> Json:
    document: Json = reply.model_dump(exclude_none=True, warnings=False)
    return document


def _chunk(event: Json) -> Any:
    chunk = ModelResponseStream(**event)
    if "veridical" in event and chunk.provider_specific_fields is None:
        chunk.provider_specific_fields = {}  # Or LiteLLM drops an event that has no text.
    return chunk


def _headers(report: Json | None) -> dict[str, str] | None:
    return report and {
        ID_HEADER: report["id"],
        **verdict_headers(report["verdict"], report["proved"]),
    }


def _exception(status: int, document: Json) -> Exception:
    """LiteLLM writes the status into `code`, so ours goes into `type`."""
    error, report = document["error"], document.get("veridical")
    exception: Exception = ProxyException(
        message=error["message"],
        type=error["code"],
        param=None,
        code=status,
        headers=_headers(report),
        provider_specific_fields={"veridical": report} if report else None,
    )
    vars(exception)["status_code"] = status  # In a stream, LiteLLM reads this and not `code`.
    return exception


def _failed(error: Exception) -> UpstreamError:
    """The error's own text may quote a key."""
    return UpstreamError(f"The call through LiteLLM failed ({type(error).__name__}).")
