"""Anthropic Messages, at Anthropic and the servers that copy it."""

import re
import uuid
from collections.abc import Sequence
from typing import Any

import httpx

from veridical._json import Json
from veridical.guard.dialects import fields, thinking
from veridical.guard.dialects.base import Dialect, whole
from veridical.guard.dialects.chat import text_part
from veridical.guard.dialects.fields import as_text, inner, joined, kind_of, listed, objects, picked
from veridical.guard.dialects.tools import schemas_of
from veridical.guard.dialects.transcript import ROLES, Role, Transcript
from veridical.guard.exchange import Probe, Requery, read_data_url, read_file
from veridical.guard.http import sse
from veridical.reasoning.text.answer import Answer, ToolCall

_MAX_DEPTH = 8
_WRAPPERS = ("web_fetch_result", "search_result")
_TOOL_BLOCKS = ("tool_reference", "tool_addition", "tool_removal", "mcp_tool_listing")
_NOTICES = ("browser_state", "fallback")
_CALLER_S_TOOLS = ("custom", "bash_", "text_editor_", "computer_", "browser_", "memory_")
_ERROR_TYPES = {401: "authentication_error", 404: "not_found_error", 413: "request_too_large"}


class Messages(Dialect):
    end = re.compile(rb'"type": ?"message_stop"|data: ?\{"type": ?"error"|\nevent: ?error')
    prompt_counts = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    names_events = True

    def serves(self, url: httpx.URL) -> bool:
        segments = url.path.rstrip("/").split("/")
        return segments[-1] == "messages" and segments[-3:-2] != ["threads"]

    def transcribe(self, request: Json) -> Transcript:
        messages = fields.messages_of(request)
        begun = messages[-1].get("content") if messages[-1].get("role") == "assistant" else ""
        is_continued = kind_of(inner(request, "thread")) == "continue"
        transcript = Transcript(
            has_state=is_continued or bool(request.get("container")),
            can_requery=not _has_side_effects(request),
            schema=fields.schema_of(_format(request)),
            tools=schemas_of(objects(request.get("tools"))),
            has_tools=bool(request.get("tools") or request.get("mcp_servers")),
            prefill=begun if isinstance(begun, str) else joined(objects(begun), "text"),
        )
        transcript.note_ignored("", request)
        transcript.other.append(request.get("tools"))
        _read(transcript, "system", request.get("system"), "system")
        for at, message in enumerate(messages):
            role, content = ROLES.get(str(message.get("role")), "assistant"), message.get("content")
            results = [block for block in objects(content) if kind_of(block) == "tool_result"]
            transcript.begin("tool" if results and results == content else role, message)
            transcript.note_ignored(f"messages[{at}].", message)
            _read(transcript, role, content, f"messages[{at}].content")
        return transcript

    def put_image(self, place: Json, image: bytes) -> None:
        if kind_of(place) == "document":
            fields.drop(place, "title", "context", "citations")
        source, block = inner(place, "source"), _image_block(image)
        fields.drop(source, "url", "file_id")
        place |= block | {"source": source | block["source"]}

    def revise(self, request: Json, requery: Requery) -> Json:
        revised, asker = self.with_images(request, requery.images)
        messages = revised["messages"]
        if requery.is_aside:
            fields.drop(revised, "output_format", "stop_sequences")
            fields.drop(inner(revised, "output_config"), "format")
            revised["max_tokens"] = fields.with_room(revised.get("max_tokens"))
            if asker and messages[-1].get("role") == "assistant":
                messages.pop()  # The first words of the answer, which the caller wrote.
        fields.reword(asker or messages[-1], requery, text_part, _image_block)
        if thinking.has_budget(request):
            return revised
        return revised | {"messages": thinking.kept_in(messages, request["messages"])}

    def detach(self, request: Json, reply: Sequence[Json]) -> list[Json]:
        is_needed = thinking.has_budget(request) and any(a.tool_calls for a in self.answers(reply))
        return list(reply) if is_needed else thinking.dropped_from(reply)

    def probe(self, request: Json, probe: Probe) -> Json:
        images = [*map(_image_block, probe.images)]
        body = fields.terms_of(request, probe) | picked(request, ("metadata",))
        body["max_tokens"] = probe.max_tokens
        if not probe.from_tool:
            content = [*images, text_part(probe.prompt)]
            return body | {"messages": [{"role": "user", "content": content}]}
        call = {"type": "tool_use", "id": "toolu_look00001", "name": "look", "input": {}}
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        return body | {
            "tools": [{"name": "look", "input_schema": {"type": "object", "properties": {}}}],
            "tool_choice": {"type": "none"},
            "messages": [
                {"role": "user", "content": probe.prompt},
                {"role": "assistant", "content": [call]},
                {"role": "user", "content": [result | {"content": [text_part("Done."), *images]}]},
            ],
        }

    def usage(self, reply: Sequence[Json]) -> Json:
        records = [inner(_message(reply), "usage"), *_updates(reply)]
        return {key: count for each in records for key, count in each.items() if count is not None}

    def split(self, stream: bytes) -> list[Json]:
        events = sse.documents(stream)
        return whole(events, any(kind_of(e) in ("message_stop", "error") for e in objects(events)))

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
                tool_calls=_calls(objects(content), reply),
                reasoning=joined(pieces, "thinking"),
                stop=fields.stop_of([p.get("stop_reason") for p in (_message(reply), *pieces)]),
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
        usage = {"input_tokens": 0, "output_tokens": 0} | self.usage(reply)
        message = {
            "id": f"msg_{uuid.uuid4().hex}",
            "type": "message",
            "role": "assistant",
            "model": request.get("model", ""),
            # A thread can't be wound back. On an unknown id, the caller replays what it has.
            **picked(_message(reply), ("model",) if request.get("thread") else ("id", "model")),
            "content": [] if structured else [text_part(text)],
            "usage": usage,
        }
        if not stream:
            return [message | ending]
        begun = dict.fromkeys(ending) | {"content": [], "usage": usage | {"output_tokens": 0}}
        delta = {"type": "text_delta", "text": text}
        block: list[Json] = [
            {"type": "content_block_start", "index": 0, "content_block": text_part("")},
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
        more = self.usage(other)
        if usage := inner(_message(reply), "usage"):
            usage |= fields.summed(usage, more | {"output_tokens": 0} if _updates(reply) else more)
        for usage in _updates(reply):
            usage |= {k: fields.summed(n, more.get(k)) for k, n in usage.items() if n is not None}

    def error(self, status: int, code: str, message: str) -> Json:
        kind = "api_error" if status >= 500 else _ERROR_TYPES.get(status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message, "code": code}}

    def stream_error(self, error: Json) -> bytes:
        return self.frame(error | {"type": "error"})


def _read(transcript: Transcript, role: Role, content: Any, path: str, depth: int = 0) -> None:
    for at, block in enumerate(listed(content)):
        if not isinstance(block, dict):
            transcript.say(role, block)
        elif depth > _MAX_DEPTH:
            transcript.show(role, block)
        else:
            _read_block(transcript, role, block, f"{path}[{at}].", depth + 1)


def _read_block(transcript: Transcript, role: Role, block: Json, path: str, depth: int) -> None:
    kind, source = kind_of(block), inner(block, "source")
    if kind == "text":
        transcript.say(role, block.get("text"))
        transcript.note_ignored(path, block)
    elif kind.endswith("tool_result") or kind in _WRAPPERS:
        transcript.note_ignored(path, block)
        _read(transcript, "tool", block.get("content"), f"{path}content", depth)
    elif kind == "document" and kind_of(source) in ("text", "content"):
        for piece in listed(source.get("content", source.get("data"))):
            # Like a tool's result, a document's text is something to answer from, not the question.
            is_text = not isinstance(piece, dict) or kind_of(piece) == "text"
            _read(transcript, "tool" if is_text else role, [piece], f"{path}source.content", depth)
    elif kind == "compaction":
        transcript.has_state = True
        transcript.say("assistant", block.get("content"))
    elif kind.endswith(("tool_use", "_result", "_error")) or kind in _TOOL_BLOCKS + _NOTICES:
        transcript.other.append(block)
    elif kind not in thinking.KINDS:
        transcript.show(role, block, _inline(kind, source), source.get("url"))


def _inline(kind: str, source: Json) -> bytes | None:
    if kind != "image":
        return read_file(source.get("data") or source.get("url")) if kind == "document" else None
    if isinstance(data := source.get("data"), str):
        media_type = source.get("media_type")
        return read_data_url(f"data:{media_type if isinstance(media_type, str) else ''},{data}")
    return read_data_url(url) if isinstance(url := source.get("url"), str) else None


def _image_block(image: bytes) -> Json:
    media_type, data = fields.typed_base64(image)
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def _has_side_effects(request: Json) -> bool:
    kinds = (kind_of(tool) or "custom" for tool in objects(request.get("tools")))
    hosts_tools = not all(kind.startswith(_CALLER_S_TOOLS) for kind in kinds)
    return hosts_tools or bool(request.get("mcp_servers") or request.get("thread"))


def _format(request: Json) -> Json:
    return inner(inner(request, "output_config"), "format") or inner(request, "output_format")


def _calls(blocks: Sequence[Json], events: Sequence[Json]) -> tuple[ToolCall, ...]:
    """`blocks` are those that came whole."""
    begun = {str(e.get("index")): inner(e, "content_block") for e in events if "content_block" in e}
    deltas: dict[str, list[Json]] = {}
    for event in events:
        deltas.setdefault(str(event.get("index")), []).append(inner(event, "delta"))
    found = [(block, "") for block in blocks]
    found += [(block, joined(deltas[index], "partial_json")) for index, block in begun.items()]
    return tuple(
        ToolCall(as_text(block.get("name")), streamed or as_text(block.get("input")))
        for block, streamed in found
        if kind_of(block).endswith("tool_use")
    )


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
