"""OpenAI Chat Completions, as OpenAI, vLLM, llama.cpp and Ollama's /v1 speak it."""

import re
import time
import uuid
from collections.abc import Sequence
from typing import Any

import httpx

from veridical._json import Json, dump
from veridical.guard.dialects import schemas, thinking, tool_calls
from veridical.guard.dialects.base import IMAGE_FIELDS, cut_short
from veridical.guard.dialects.fields import (
    copied,
    inner,
    joined,
    json_text,
    kind_of,
    link_of,
    messages_of,
    objects,
    picked,
    prefill_of,
    put_first,
    stop_of,
    summed,
    terms_of,
    token_count,
    unless_unheard,
    with_room,
)
from veridical.guard.dialects.transcript import ROLES
from veridical.guard.exchange import (
    Answer,
    Attachment,
    Conversation,
    Probe,
    Requery,
    data_url,
    read_data_url,
)
from veridical.guard.http import sse

_END = re.compile(rb'data: ?\[DONE\]|"finish_reason":\s*"|data: ?\{\s*"error"')
_TEXT_TYPES = ("text", "input_text", "output_text", "refusal", "thinking", "reasoning")
_SCHEMA_FIELDS = ("structured_outputs", "guided_json", "json_schema", "grammar")
_BARE_BASE64 = re.compile(r"/9j/|iVBORw0KGgo|R0lGOD|UklGR")
_MAX_CHOICES = 128
# How OpenAI, Azure and xAI switch on a tool of their own, outside "tools".
_HOSTED_TOOL_FIELDS = ("web_search_options", "data_sources", "search_parameters")
# What such a tool leaves in a reply, there and at Perplexity, Groq and LiteLLM.
_HOSTED_TOOL_TRACES = (
    *("annotations", "citations", "search_results", "executed_tools", "web_search_results"),
    *("tool_results", "vertex_ai_grounding_metadata", "vertex_ai_url_context_metadata"),
)
_EFFORT_FIELDS = ("reasoning_effort", "enable_thinking", "chat_template_kwargs")
_ROLES = {**ROLES, "tool": "tool", "function": "tool"}


class Chat:
    stream_type = sse.CONTENT_TYPE
    keep_alive = sse.KEEP_ALIVE
    frame_end = b"\n\n"

    def serves(self, url: httpx.URL) -> bool:
        return url.path.rstrip("/").endswith("/chat/completions")

    def read(self, request: Json) -> Conversation:
        messages = messages_of(request)
        turns = _turns_ago(messages)
        texts: dict[str, list[str]] = {"user": [], "system": [], "tool": [], "earlier": []}
        for message, turn in zip(messages, turns, strict=True):
            role = _ROLES.get(str(message.get("role")), "earlier")
            texts["earlier" if turn and role != "system" else role].append(
                text_of(message.get("content"))
            )
        instructions = "\n".join(texts["system"])
        newest = [(at, message) for at, message in enumerate(messages) if turns[at] == 0]
        hosts_tools = _hosts_tools(request)
        return Conversation(
            # When the user sends an image alone, the system prompt sets the task.
            question="\n".join(texts["user"]).strip() or instructions,
            attachments=tuple(
                Attachment(image_of(part), turn, message.get("role") == "tool", _link(part))
                for message, turn in zip(messages, turns, strict=True)
                for part in objects(message.get("content"))
                if is_attachment(part)
            ),
            context=tuple(filter(None, texts["earlier"])),
            instructions=instructions,
            results=tuple(filter(None, texts["tool"])),
            ignored_field=_ignored_field(request, newest),
            other_text=json_text([request.get("tools"), *(m.get("tool_calls") for m in messages)]),
            can_requery=request.get("n") in (None, 1) and not hosts_tools,
            schema=schemas.of_chat(request),
            has_tools=hosts_tools or bool(request.get("tools") or request.get("functions")),
            expects_usage=wants_usage(request) or not self.wants_stream(request),
            prefill=prefill_of(request, messages[-1], text_of(messages[-1].get("content"))),
        )

    def wants_stream(self, request: Json) -> bool:
        return request.get("stream") is True

    def revise(self, request: Json, requery: Requery) -> Json:
        revised = copied(request)
        messages = revised["messages"]
        for message in messages:
            thinking.drop_fields(message)
        parts = [p for m in messages for p in objects(m.get("content")) if is_attachment(p)]
        for index, image in requery.images.items():
            holder, key = _url_slot(parts[index])
            holder[key] = data_url(image)
            parts[index].pop("uuid", None)  # vLLM would take the old image from its cache.
        if requery.is_aside:
            for field in ("response_format", "stop", *_SCHEMA_FIELDS):
                revised.pop(field, None)
            for field in {"max_tokens", "max_completion_tokens"} & set(revised):
                revised[field] = with_room(revised[field])
        last = next((m for m in messages[::-1] if m.get("role") == "user"), messages[-1])
        put_first(last, "content", requery.preface, {"type": "text"})
        if requery.hint:
            if requery.crop and not isinstance(last.get("content"), list):
                last["content"] = [{"type": "text", "text": text_of(last.get("content"))}]
            if isinstance(last.get("content"), list):
                last["content"] += [_image_part(requery.crop)] if requery.crop else []
                last["content"].append({"type": "text", "text": "\n" + requery.hint})
            else:
                last["content"] = f"{text_of(last.get('content'))}\n{requery.hint}"
        return revised

    def detach(self, reply: Sequence[Json]) -> list[Json]:
        for said in _messages(reply):
            thinking.drop_fields(said)
        return list(reply)

    def probe(self, request: Json, probe: Probe) -> Json:
        images = [*map(_image_part, probe.images)]
        text = {"type": "text", "text": probe.prompt}
        messages: list[Json] = [{"role": "user", "content": [*images, text]}]
        if probe.from_tool:
            call = {"id": "look00001", "type": "function"}
            function = {"name": "look", "arguments": "{}"}
            result = [{"type": "text", "text": "Done."}, *images]
            messages = [
                {"role": "user", "content": probe.prompt},
                {"role": "assistant", "content": "", "tool_calls": [call | {"function": function}]},
                {"role": "tool", "tool_call_id": call["id"], "content": result},
            ]
        body = terms_of(request) | picked(request, _EFFORT_FIELDS)
        body |= {"store": False} if "store" in request else {}  # Some servers refuse this field.
        body |= {"temperature": 0} if probe.is_greedy else {}
        return body | {_cap_field(request, probe): probe.max_tokens, "messages": messages}

    def prompt_tokens(self, reply: Sequence[Json]) -> int | None:
        return token_count(inner(_usage_holder(reply), "usage").get("prompt_tokens"))

    def split(self, stream: bytes) -> list[Json]:
        events = sse.documents(stream)
        if None in events or not self.ends(stream):
            raise cut_short()
        return objects(events)

    def ends(self, piece: bytes) -> bool:
        return bool(_END.search(piece))

    def join(self, events: Sequence[Json]) -> bytes:
        return b"".join(map(sse.frame, [*map(dump, events), sse.DONE]))

    def answers(self, reply: Sequence[Json]) -> list[Answer]:
        if any(document.get("error") for document in reply):
            return []
        choices: dict[int, list[Json]] = {}
        for document in reply:
            for position, choice in enumerate(objects(document.get("choices"))):
                index = choice["index"] if isinstance(choice.get("index"), int) else position
                choices.setdefault(index, []).append(choice)
        answers = [_answer(choices[index], reply) for index in sorted(choices)]
        is_spoken = any(inner(said, "audio") for said in _messages(reply))
        return unless_unheard(answers, is_spoken)

    def refusal(self, request: Json, reply: Sequence[Json], text: str, stream: bool) -> list[Json]:
        formats = objects([request.get("response_format")])
        structured = any(form.get("type") != "text" for form in formats) or any(
            request.get(field) for field in _SCHEMA_FIELDS
        )
        # The SDK's parse() fails on prose, and its stream helper raises on "content_filter".
        message = {"role": "assistant", "content": None if structured else text, "refusal": text}
        count = request["n"] if request.get("n") in range(1, _MAX_CHOICES + 1) else 1
        indexes = range(int(count))
        head = envelope(request, stream)
        head |= picked(reply[-1], ("id", "created", "model")) if reply else {}
        usage = _usage_holder(reply).get("usage") or usage_of(0, 0)
        if not stream:
            choices = [choice(index, "stop", message=message) for index in indexes]
            return [head | {"choices": choices, "usage": usage}]
        return [
            head | {"choices": [choice(index, None, delta=message) for index in indexes]},
            head | {"choices": [choice(index, "stop", delta={}) for index in indexes]},
            *([head | {"choices": [], "usage": usage}] if wants_usage(request) else []),
        ]

    def attach(self, reply: Sequence[Json], report: Json) -> None:
        reply[0]["veridical"] = report

    def add_usage(self, reply: Sequence[Json], other: Sequence[Json]) -> None:
        if holder := _usage_holder(reply):
            holder["usage"] = summed(holder["usage"], _usage_holder(other).get("usage"))

    def error(self, status: int, code: str, message: str) -> Json:
        kind = "api_error" if status >= 500 else "invalid_request_error"
        return {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def stream_error(self, error: Json) -> bytes:
        return sse.frame(dump(error))


def text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else []
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def is_attachment(part: Json) -> bool:
    """A part of a type that we don't know may show the model something, so it is one."""
    return part.get("type", "text" if "text" in part else None) not in _TEXT_TYPES


def image_of(part: Json) -> bytes | None:
    holder, key = _url_slot(part)
    url = holder.get(key)
    if not isinstance(url, str):
        return None
    return read_data_url(f"data:,{url}" if _BARE_BASE64.match(url) or not url.strip() else url)


def envelope(request: Json, stream: bool) -> Json:
    return {
        "id": f"chatcmpl-{uuid.uuid4().hex}",
        "object": "chat.completion.chunk" if stream else "chat.completion",
        "created": int(time.time()),
        "model": request.get("model", ""),
    }


def choice(index: int, finish_reason: str | None, **said: Json) -> Json:
    return {"index": index, **said, "logprobs": None, "finish_reason": finish_reason}


def usage_of(prompt_tokens: int, completion_tokens: int) -> Json:
    return {
        "prompt_tokens": prompt_tokens,
        "completion_tokens": completion_tokens,
        "total_tokens": prompt_tokens + completion_tokens,
    }


def wants_usage(request: Json) -> bool:
    return bool(inner(request, "stream_options").get("include_usage"))


def _messages(reply: Sequence[Json]) -> list[Json]:
    choices = (choice for document in reply for choice in objects(document.get("choices")))
    return objects([choice.get("message") or choice.get("delta") for choice in choices])


def _answer(pieces: Sequence[Json], reply: Sequence[Json]) -> Answer:
    """`pieces` is one choice: whole, or as each event gave it."""
    said = objects([piece.get("message") or piece.get("delta") for piece in pieces])
    written = "".join(text_of(each.get("content")) for each in said)
    spoken = joined([inner(each, "audio") for each in said], "transcript")
    parts = [part for each in said for part in objects(each.get("content"))]
    refuses = joined(said, "refusal") or any(kind_of(part) == "refusal" for part in parts)
    return Answer(
        text="\n".join(filter(None, dict.fromkeys([written, spoken]))),
        tool_calls=tool_calls.of_chat(said),
        reasoning="".join(text_of(s.get("reasoning") or s.get("reasoning_content")) for s in said),
        stop="refused" if refuses else stop_of([piece.get("finish_reason") for piece in pieces]),
        used_hosted_tools=any(map(_has_tool_trace, [*reply, *said])),
    )


def _cap_field(request: Json, probe: Probe) -> str:
    """OpenAI's reasoning models refuse the older name, and some servers know no other."""
    newer, older = "max_completion_tokens", "max_tokens"
    guess = older if probe.is_greedy and not request.get("reasoning_effort") else newer
    return next((name for name in (newer, older) if request.get(name)), guess)


def _hosts_tools(request: Json) -> bool:
    return (
        any(
            tool.get("type") not in ("function", "custom") for tool in objects(request.get("tools"))
        )
        or any(request.get(field) is not None for field in _HOSTED_TOOL_FIELDS)
        or any(plugin.get("id") == "web" for plugin in objects(request.get("plugins")))
    )


def _has_tool_trace(holder: Json) -> bool:
    places = (holder, inner(holder, "provider_specific_fields"), inner(holder, "context"))
    uses = inner(inner(holder, "usage"), "server_tool_use").values()
    return any(uses) or any(place.get(name) for place in places for name in _HOSTED_TOOL_TRACES)


def _link(part: Json) -> str | None:
    holder, key = _url_slot(part)
    return link_of(holder.get(key))


def _image_part(image: bytes) -> Json:
    return {"type": "image_url", "image_url": {"url": data_url(image)}}


def _url_slot(part: Json) -> tuple[Json, str]:
    """The object and key under which a part keeps its inline data."""
    if isinstance(part.get("file"), dict):
        return part["file"], "file_data"
    if isinstance(part.get("image_url"), dict):
        return part["image_url"], "url"
    return part, "image_url"


def _ignored_field(request: Json, newest: Sequence[tuple[int, Json]]) -> str | None:
    holders = [("", request)]
    for at, message in newest:
        holders.append((f"messages[{at}].", message))
        parts = enumerate(objects(message.get("content")))
        holders += [(f"messages[{at}].content[{n}].", p) for n, p in parts if not is_attachment(p)]
    found = (
        path + field for path, holder in holders for field in IMAGE_FIELDS if holder.get(field)
    )
    return next(found, None)


def _usage_holder(reply: Sequence[Json]) -> Json:
    return next((document for document in reversed(reply) if document.get("usage")), {})


def _turns_ago(messages: Sequence[Json]) -> list[int]:
    """For each message, how many user turns began after it. User messages in a row are one."""
    roles = [message.get("role") for message in messages]
    turns, later = [], 0
    for at in reversed(range(len(roles))):
        turns.append(later)
        later += roles[at] == "user" and (at == 0 or roles[at - 1] != "user")
    return turns[::-1]
