"""Reading and changing JSON whose fields may be missing, or of any type."""

import re
from collections.abc import Sequence
from typing import Any

from veridical._errors import InputError
from veridical._json import Json, dump, load_object
from veridical.guard.dialects.base import ACCOUNT_FIELDS, ASIDE_TOKENS, ROUTING_FIELDS
from veridical.guard.exchange import Answer, Stop, data_url

# The APIs and the servers that copy them borrow each other's words. Gemini's may be numbers.
_ENDED = frozenset(
    {"stop", "end_turn", "stop_sequence", "eos", "eos_token", "end", "complete", "1"}
    | {"tool_calls", "tool_call", "tool_use", "function_call", "finish_reason_unspecified"}
)
_REFUSED = re.compile(
    r"refusal|filter|safety|recitation|blocklist|prohibited|spii|armor|guardrail|sensitive|^[34]$"
)
_FINISHED = re.compile(r"[.!?。！？)\]}]\s*\Z")


def copied(request: Json) -> Json:
    """Unlike a deep copy, it parts an object that stands in two places."""
    return load_object(dump(request)) or {}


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


def prefill_of(request: Json, last: Json, text: str) -> str:
    """`text` is that of the `last` message. Where no flag says that it is continued, servers
    differ, so only one that breaks off in mid-sentence is taken for a prefill."""
    is_flagged = request.get("continue_final_message") or last.get("prefix") or last.get("partial")
    is_open = is_flagged or not _FINISHED.search(text)
    return text if is_open and last.get("role") in ("assistant", "model") else ""


def terms_of(request: Json) -> Json:
    """What a call of our own keeps of the caller's. A budget for thinking would pass its cap."""
    terms = picked(request, (*ROUTING_FIELDS, *ACCOUNT_FIELDS))
    for name in ("reasoning", "output_config"):
        if effort := picked(inner(request, name), ("effort", "enabled")):
            terms[name] = effort
    if kind_of(inner(request, "thinking")) == "disabled":
        terms["thinking"] = request["thinking"]
    return terms


def joined(parts: Sequence[Json], key: str) -> str:
    return "".join(part[key] for part in parts if isinstance(part.get(key), str))


def extend(message: Json, parts: Sequence[Json], text_type: str) -> None:
    """Adds parts to a message, whose content may be a bare string."""
    content = message.get("content") or []
    if isinstance(content, str):
        content = {"type": text_type, "text": content}
    message["content"] = [*listed(content), *parts]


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


def json_text(values: Sequence[Any]) -> str:
    try:
        return " ".join(dump(value).decode() for value in values if value)
    except RecursionError:
        raise InputError("The request's JSON is nested too deeply.") from None


def link_of(value: Any) -> str | None:
    return value if isinstance(value, str) and value.startswith(("http://", "https://")) else None


def put_first(message: Json, key: str, text: str, blank_part: Json) -> None:
    """Puts `text` before a message's words, and after its images, whose cache then holds."""
    content = message.get(key)
    if not text:
        return
    if not isinstance(content, list):
        message[key] = f"{text}\n{content if isinstance(content, str) else ''}"
        return
    worded = [part for part in objects(content) if isinstance(part.get("text"), str)]
    if not worded:
        worded.append(blank_part | {"text": ""})
        content.append(worded[0])
    worded[-1]["text"] = f"{text}\n{worded[-1]['text']}"


def with_room(limit: Any) -> int:
    """A limit on tokens, raised to what a reply for us alone needs."""
    return max(token_count(limit) or 0, ASIDE_TOKENS)


def typed_base64(image: bytes) -> tuple[str, str]:
    """Its media type, and its data."""
    media_type, _, data = data_url(image).removeprefix("data:").partition(";base64,")
    return media_type, data
