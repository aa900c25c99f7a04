"""What the APIs have in common, in JSON whose fields may be missing, or of any type."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from veridical._errors import InputError
from veridical._json import Json
from veridical.guard.exchange import Probe, Requery, data_url
from veridical.reasoning.text.answer import Answer, Stop

# Gateways route by these.
ROUTING_FIELDS = ("model", "models", "provider", "providerOptions", "route")
# Who pays, at what rate, and where the data may go.
_ACCOUNT_FIELDS = (
    *("user", "safety_identifier", "service_tier", "prompt_cache_retention", "storage_routing"),
    *("inference_geo", "anthropic_version"),
)
_ASIDE_TOKENS = 400
# The APIs and the servers that copy them borrow each other's words. Gemini's may be numbers.
_ENDED = frozenset(
    {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "end", "complete", "1"}
    | {"tool_calls", "tool_call", "tool_use", "function_call", "finish_reason_unspecified"}
)
_REFUSED = re.compile(
    r"refusal|filter|safety|recitation|blocklist|prohibited|spii|armor|guardrail|sensitive|^[34]$"
)
_FINISHED = re.compile(r"[.!?。！？)\]}]\s*\Z")


def messages_of(request: Json) -> list[Json]:
    messages = objects(request.get("messages"))
    if not messages or len(messages) != len(request["messages"]):
        raise InputError('"messages" must be a list of one or more message objects.')
    return messages


def kind_of(part: Json) -> str:
    kind = part.get("type")
    return kind if isinstance(kind, str) else ""


def inner(holder: Json, key: str) -> Json:
    """The object under this key, or an empty one."""
    value = holder.get(key)
    return value if isinstance(value, dict) else {}


def listed(content: Any) -> list[Any]:
    """The parts of a content that may be a list of them, or just one."""
    return content if isinstance(content, list) else [content]


def picked(holder: Json, keys: Sequence[str]) -> Json:
    return {key: holder[key] for key in keys if key in holder}


def drop(holder: Json, *keys: str) -> None:
    for key in keys:
        holder.pop(key, None)


def prefill_of(request: Json, last: Json) -> str:
    """The text of the `last` message, if the reply continues it. Where no flag says so, servers
    differ, so only one that breaks off in mid-sentence is taken for a prefill."""
    text = text_of(last.get("content"))
    is_flagged = request.get("continue_final_message") or last.get("prefix") or last.get("partial")
    is_open = is_flagged or not _FINISHED.search(text)
    return text if is_open and last.get("role") in ("assistant", "model") else ""


def terms_of(request: Json, probe: Probe) -> Json:
    """What a call of our own keeps of the caller's. A budget for thinking would pass its cap."""
    terms = picked(request, (*ROUTING_FIELDS, *_ACCOUNT_FIELDS))
    for name in ("reasoning", "output_config"):
        if effort := picked(inner(request, name), ("effort", "enabled")):
            terms[name] = effort
    if kind_of(inner(request, "thinking")) == "disabled":
        terms["thinking"] = request["thinking"]
    return terms | ({"temperature": 0} if probe.is_greedy else {})


def joined(parts: Sequence[Json], key: str) -> str:
    return "".join(part[key] for part in parts if isinstance(part.get(key), str))


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else []
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False)
    except RecursionError:
        return "{}"


def objects(value: Any) -> list[Json]:
    """The objects in what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def summed(a: Any, b: Any) -> Any:
    """Two usage records, added field by field."""
    if isinstance(a, dict) and isinstance(b, dict):
        return {key: summed(a.get(key), b.get(key)) for key in a | b}
    if type(a) in (int, float) and type(b) in (int, float):
        return a + b
    return b if a is None else a


def token_count(value: Any) -> int | None:
    """Servers that don't count say 0."""
    return value if type(value) is int and value > 0 else None


def stop_of(reasons: Sequence[Any]) -> Stop:
    """The last reason given decides. One that we don't know is no proper end."""
    reason = next((str(each).lower() for each in reversed(reasons) if each), "stop")
    return "done" if reason in _ENDED else "refused" if _REFUSED.search(reason) else "cut"


def unless_unheard(answers: list[Answer], is_spoken: bool) -> list[Answer]:
    """Speech with no transcript is a reply that we don't understand."""
    return [] if is_spoken and not all(answer.text.strip() for answer in answers) else answers


def reword(
    message: Json,
    requery: Requery,
    text_part: Callable[[str], Json],
    image_part: Callable[[bytes], Json],
    key: str = "content",
) -> None:
    """Puts the preface before a message's words, and after its images, whose cache then holds.

    The crop and the hint follow as parts of their own.
    """
    content = message.get(key)
    if requery.preface and isinstance(content, list):
        worded = [part for part in objects(content) if isinstance(part.get("text"), str)]
        if not worded:
            content.append(text_part(""))
        last = (worded or content)[-1]
        last["text"] = f"{requery.preface}\n{last['text']}"
    elif requery.preface:
        content = message[key] = f"{requery.preface}\n{text_of(content)}"
    if requery.hint:
        parts = [text_part(content)] if content and isinstance(content, str) else content or []
        crop = [image_part(requery.crop)] if requery.crop else []
        message[key] = [*listed(parts), *crop, text_part("\n" + requery.hint)]


def with_room(limit: Any) -> int:
    """A limit on tokens, raised to what a reply for us alone needs."""
    return max(token_count(limit) or 0, _ASIDE_TOKENS)


def typed_base64(image: bytes) -> tuple[str, str]:
    """Its media type, and its data."""
    media_type, _, data = data_url(image).removeprefix("data:").partition(";base64,")
    return media_type, data


def schema_of(form: Json) -> Json | None:
    """Of a format object, as Chat Completions, Responses and Messages have it."""
    if kind_of(form) not in ("json_schema", "json_object"):
        return None
    return inner(inner(form, "json_schema"), "schema") or inner(form, "schema")
