"""Anthropic Messages, at Anthropic and the servers that copy it."""

import re
import uuid
from collections.abc import Sequence

import httpx

from veridical._json import Json
from veridical.guard.dialects import named_events, schemas, thinking, tool_calls
from veridical.guard.dialects.fields import (
    copied,
    extend,
    inner,
    joined,
    kind_of,
    objects,
    picked,
    put_first,
    stop_of,
    summed,
    terms_of,
    token_count,
    with_room,
)
from veridical.guard.dialects.messages_input import (
    has_side_effects,
    image_block,
    put_image,
    transcribe,
)
from veridical.guard.exchange import Answer, Conversation, Probe, Requery
from veridical.guard.http import sse

_END = re.compile(rb'"type": ?"message_stop"|data: ?\{"type": ?"error"|\nevent: ?error')
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_ERROR_TYPES = {401: "authentication_error", 404: "not_found_error", 413: "request_too_large"}


class Messages:
    stream_type = sse.CONTENT_TYPE
    keep_alive = sse.KEEP_ALIVE
    frame_end = b"\n\n"

    def serves(self, url: httpx.URL) -> bool:
        segments = url.path.rstrip("/").split("/")
        return segments[-1] == "messages" and segments[-3:-2] != ["threads"]

    def read(self, request: Json) -> Conversation:
        return transcribe(request).conversation(
            has_side_effects=has_side_effects(request),
            has_tools=bool(request.get("tools") or request.get("mcp_servers")),
            schema=schemas.of_format(_format(request)),
        )

    def wants_stream(self, request: Json) -> bool:
        return request.get("stream") is True

    def revise(self, request: Json, requery: Requery) -> Json:
        revised = copied(request)
        transcript, messages = transcribe(revised), revised["messages"]
        for index, image in requery.images.items():
            put_image(transcript.slots[index].part, image)
        if requery.is_aside:
            for field in ("output_format", "stop_sequences"):
                revised.pop(field, None)
            inner(revised, "output_config").pop("format", None)
            revised["max_tokens"] = with_room(revised.get("max_tokens"))
            if transcript.asker and messages[-1].get("role") == "assistant":
                messages.pop()  # The first words of the answer, which the caller wrote.
        put_first(transcript.asker or messages[-1], "content", requery.preface, {"type": "text"})
        if requery.hint:
            crop = [image_block(requery.crop)] if requery.crop else []
            hint = _text_block("\n" + requery.hint)
            extend(transcript.asker or messages[-1], [*crop, hint], "text")
        return revised | {"messages": thinking.kept_in(messages, request["messages"])}

    def detach(self, reply: Sequence[Json]) -> list[Json]:
        return thinking.dropped_from(reply)

    def probe(self, request: Json, probe: Probe) -> Json:
        images = [*map(image_block, probe.images)]
        body = terms_of(request) | picked(request, ("metadata",)) | {"max_tokens": probe.max_tokens}
        body |= {"temperature": 0} if probe.is_greedy else {}
        if not probe.from_tool:
            content = [*images, _text_block(probe.prompt)]
            return body | {"messages": [{"role": "user", "content": content}]}
        call = {"type": "tool_use", "id": "toolu_look00001", "name": "look", "input": {}}
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        return body | {
            "tools": [{"name": "look", "input_schema": {"type": "object", "properties": {}}}],
            "tool_choice": {"type": "none"},
            "messages": [
                {"role": "user", "content": probe.prompt},
                {"role": "assistant", "content": [call]},
                {
                    "role": "user",
                    "content": [result | {"content": [_text_block("Done."), *images]}],
                },
            ],
        }

    def prompt_tokens(self, reply: Sequence[Json]) -> int | None:
        usage = _usage(reply)
        return token_count(sum(token_count(usage.get(key)) or 0 for key in _INPUT_COUNTS))

    def split(self, stream: bytes) -> list[Json]:
        return named_events.split(stream, lambda e: kind_of(e) in ("message_stop", "error"))

    def ends(self, piece: bytes) -> bool:
        return bool(_END.search(piece))

    def join(self, events: Sequence[Json]) -> bytes:
        return named_events.join(events)

    def answers(self, reply: Sequence[Json]) -> list[Answer]:
        content = _message(reply).get("content")
        is_streamed = any(kind_of(event) == "message_start" for event in reply)
        if any(kind_of(document) == "error" or document.get("error") for document in reply):
            return []
        if not (is_streamed or isinstance(content, list)):
            return []
        pieces = objects(content)
        pieces += (inner(event, "content_block") or inner(event, "delta") for event in reply)
        return [
            Answer(
                text=joined(pieces, "text"),
                tool_calls=tool_calls.of_messages(objects(content), reply),
                reasoning=joined(pieces, "thinking"),
                stop=stop_of([each.get("stop_reason") for each in (_message(reply), *pieces)]),
                used_hosted_tools=any(map(_is_hosted, pieces)),
            )
        ]

    def refusal(self, request: Json, reply: Sequence[Json], text: str, stream: bool) -> list[Json]:
        # The SDK's parse() fails on any text that doesn't fit the schema.
        structured = _format(request)
        ending = {
            "stop_reason": "refusal",
            "stop_sequence": None,
            "stop_details": {"type": "refusal", "category": None, "explanation": text},
        }
        usage = {"input_tokens": 0, "output_tokens": 0} | _usage(reply)
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request.get("model", ""),
            # A thread can't be wound back. On an unknown id, the caller replays what it has.
            **picked(_message(reply), ("model",) if request.get("thread") else ("id", "model")),
            "content": [] if structured else [_text_block(text)],
            "usage": usage,
        }
        if not stream:
            return [message | ending]
        begun = dict.fromkeys(ending) | {"content": [], "usage": usage | {"output_tokens": 0}}
        delta = {"type": "text_delta", "text": text}
        block: list[Json] = [
            {"type": "content_block_start", "index": 0, "content_block": _text_block("")},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
        ]
        return [
            {"type": "message_start", "message": message | begun},
            *([] if structured else block),
            {"type": "message_delta", "delta": ending, "usage": usage},
            {"type": "message_stop"},
        ]

    def attach(self, reply: Sequence[Json], report: Json) -> None:
        """The SDK skips a ping, and its stream helper keeps only the opening event's message."""
        first = next((event for event in reply if kind_of(event) != "ping"), reply[0])
        first["veridical"] = _message(reply)["veridical"] = report

    def add_usage(self, reply: Sequence[Json], other: Sequence[Json]) -> None:
        """A stream's counts are running totals, so each one that it repeats is raised."""
        more = _usage(other)
        if usage := inner(_message(reply), "usage"):
            usage |= summed(usage, more | {"output_tokens": 0} if _updates(reply) else more)
        for usage in _updates(reply):
            usage |= {key: summed(n, more.get(key)) for key, n in usage.items() if n is not None}

    def error(self, status: int, code: str, message: str) -> Json:
        kind = "api_error" if status >= 500 else _ERROR_TYPES.get(status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message, "code": code}}

    def stream_error(self, error: Json) -> bytes:
        return self.join([error | {"type": "error"}])


def _format(request: Json) -> Json:
    return inner(inner(request, "output_config"), "format") or inner(request, "output_format")


def _is_hosted(block: Json) -> bool:
    """A search among the tools' own definitions shows the model nothing else."""
    kind = kind_of(block)
    is_search = str(block.get("name", kind)).startswith("tool_search")
    return kind.endswith(("_tool_use", "_tool_result")) and not is_search


def _message(reply: Sequence[Json]) -> Json:
    """A plain reply's body, or the message that opens a stream."""
    found = (inner(event, "message") for event in reply if kind_of(event) == "message_start")
    return next(found, reply[0] if reply else {})


def _updates(reply: Sequence[Json]) -> list[Json]:
    return [inner(event, "usage") for event in reply if kind_of(event) == "message_delta"]


def _usage(reply: Sequence[Json]) -> Json:
    records = [inner(_message(reply), "usage"), *_updates(reply)]
    return {key: value for usage in records for key, value in usage.items() if value is not None}


def _text_block(text: str) -> Json:
    return {"type": "text", "text": text}
