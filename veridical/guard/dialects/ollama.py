"""Ollama's own API: /api/chat and /api/generate."""

import base64
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import httpx

from veridical._errors import InputError
from veridical._json import Json, dump, load_object
from veridical.guard.dialects import tool_calls
from veridical.guard.dialects.base import cut_short
from veridical.guard.dialects.chat import Chat, text_of
from veridical.guard.dialects.fields import (
    copied,
    inner,
    json_text,
    link_of,
    objects,
    picked,
    put_first,
    stop_of,
    summed,
    token_count,
    with_room,
)
from veridical.guard.exchange import Answer, Attachment, Conversation, Probe, Requery

_END = re.compile(rb'"done":\s*true|^\{\s*"error"', re.MULTILINE)
_FIELDS = frozenset(
    {"model", "stream", "format", "options", "messages", "role", "content", "images"}
    | {"prompt", "system", "context", "raw", "suffix", "tools"}
)
_STATE = Attachment(None, turn=1)
# Opaque, so that it is forwarded even when the caller requires an image of every request.
_LOAD_ONLY = Conversation("", (_STATE,))
_WAV = re.compile(r"UklGR.{7}QVZF")  # Audio goes in "images" too.


class _Ollama(ABC):
    stream_type = "application/x-ndjson"
    frame_end = b"\n"
    _path: str

    def __init__(self) -> None:
        # The SDK raises on a blank line.
        self.keep_alive = self.join([self._saying("") | {"done": False}])

    def serves(self, url: httpx.URL) -> bool:
        return url.path.rstrip("/").endswith(self._path)

    def wants_stream(self, request: Json) -> bool:
        return _folded(request).get("stream") is not False

    def revise(self, request: Json, requery: Requery) -> Json:
        revised = _folded(copied(request))
        holders, asker, key = self._places(revised)
        slots = [(images, at) for images in map(_images, holders) for at in range(len(images))]
        for index, image in requery.images.items():
            images, at = slots[index]
            images[at] = _encoded(image)
        if requery.is_aside:
            revised.pop("format", None)
            options = inner(revised, "options")
            options.pop("stop", None)
            if limit := token_count(options.get("num_predict")):
                options["num_predict"] = with_room(limit)
        put_first(asker, key, requery.preface, {})
        if requery.hint:
            asker[key] = f"{text_of(asker.get(key))}\n{requery.hint}"
            if requery.crop:
                asker["images"] = [*_images(asker), _encoded(requery.crop)]
        return revised

    def detach(self, reply: Sequence[Json]) -> list[Json]:
        return list(reply)

    def probe(self, request: Json, probe: Probe) -> Json:
        request = _folded(request)
        # With other options, such as num_ctx, the server would load the model afresh.
        given = inner(request, "options")
        options = {key: given[key] for key in given if key != "stop"}
        options["num_predict"] = probe.max_tokens
        body = picked(request, ("model", "keep_alive", "think"))
        body |= {"options": options | {"temperature": 0}, "think": False} if probe.is_greedy else {}
        return {"options": options, "stream": False} | body | self._asking(probe)

    def prompt_tokens(self, reply: Sequence[Json]) -> int | None:
        return token_count(_usage(reply).get("prompt_eval_count"))

    def split(self, stream: bytes) -> list[Json]:
        lines = [line for line in stream.splitlines() if line.strip()]
        events = objects([*map(load_object, lines)])
        has_end = any(event.get("done") is True or event.get("error") for event in events)
        if len(events) < len(lines) or not has_end:
            raise cut_short()
        return events

    def ends(self, piece: bytes) -> bool:
        return bool(_END.search(piece))

    def join(self, events: Sequence[Json]) -> bytes:
        return b"".join(dump(event) + b"\n" for event in events)

    def answers(self, reply: Sequence[Json]) -> list[Answer]:
        if any(d.get("error") or d.get("done_reason") in ("load", "unload") for d in reply):
            return []
        pieces = [piece for document in reply if (piece := self._said(document))]
        answer = Answer(
            text="".join(text_of(piece.get("content")) for piece in pieces),
            tool_calls=tool_calls.of_chat(pieces),
            reasoning="".join(text_of(piece.get("thinking")) for piece in pieces),
            stop=stop_of([document.get("done_reason") for document in reply]),
        )
        return [answer] if pieces else []

    def refusal(
        self, request: Json, reply: Sequence[Json], text: str, stream: bool
    ) -> list[Json] | None:
        request = _folded(request)
        if request.get("format"):
            return None
        head = {"model": request.get("model", ""), "created_at": datetime.now(UTC).isoformat()}
        end = {"done": True, "done_reason": "stop", "prompt_eval_count": 0, "eval_count": 0}
        # The reply's own context would carry the rejected answer into the next turn.
        end |= _usage(reply) | ({"context": request["context"]} if request.get("context") else {})
        if not stream:
            return [head | self._saying(text) | end]
        return [head | self._saying(text) | {"done": False}, head | self._saying("") | end]

    def attach(self, reply: Sequence[Json], report: Json) -> None:
        reply[0]["veridical"] = report

    def add_usage(self, reply: Sequence[Json], other: Sequence[Json]) -> None:
        if reply:
            reply[-1].update(summed(_usage(reply), _usage(other)))

    def error(self, status: int, code: str, message: str) -> Json:
        return {"error": message, "code": code}

    def stream_error(self, error: Json) -> bytes:
        return self.join([error])

    @abstractmethod
    def _places(self, request: Json) -> tuple[list[Json], Json, str]:
        """The objects that may hold images, and the object and key of the question."""

    @abstractmethod
    def _asking(self, probe: Probe) -> Json: ...

    @abstractmethod
    def _said(self, document: Json) -> Json | None:
        """As a chat message."""

    @abstractmethod
    def _saying(self, text: str) -> Json: ...


class OllamaChat(_Ollama):
    _path = "/api/chat"

    def read(self, request: Json) -> Conversation:
        request = _folded(request)
        if request.get("messages") in (None, []):
            return _LOAD_ONLY
        if objects(request["messages"]) != request["messages"]:
            raise InputError('"messages" must be a list of message objects.')
        messages = [_as_message(_folded(message)) for message in request["messages"]]
        conversation = Chat().read(request | {"messages": messages})
        return replace(conversation, can_requery=True, schema=_schema(request), expects_usage=True)

    def _places(self, request: Json) -> tuple[list[Json], Json, str]:
        messages = request["messages"] = [*map(_folded, objects(request.get("messages")))]
        asker = next((m for m in reversed(messages) if _role(m) == "user"), None)
        return messages, asker or (messages[-1] if messages else {}), "content"

    def _asking(self, probe: Probe) -> Json:
        question = {"role": "user", "content": probe.prompt}
        images = {"images": [*map(_encoded, probe.images)]}
        if not probe.from_tool:
            return {"messages": [question | images]}
        calls = [{"function": {"name": "look", "arguments": {}}}]
        result = {"role": "tool", "tool_name": "look", "content": "Done."}
        call = {"role": "assistant", "content": "", "tool_calls": calls}
        return {"messages": [question, call, result | images]}

    def _said(self, document: Json) -> Json | None:
        return inner(document, "message")

    def _saying(self, text: str) -> Json:
        return {"message": {"role": "assistant", "content": text}}


class OllamaGenerate(_Ollama):
    _path = "/api/generate"

    def read(self, request: Json) -> Conversation:
        request = _folded(request)
        if request.get("prompt") in (None, ""):
            return _LOAD_ONLY
        messages = [
            _as_message({"role": "system", "content": request.get("system")}),
            _as_message({"content": request["prompt"], "images": request.pop("images", None)}),
        ]
        conversation = Chat().read(request | {"messages": messages})
        has_state = bool(request.get("context"))
        return replace(
            conversation,
            attachments=conversation.attachments + (_STATE,) * has_state,
            other_text=json_text([request.get("suffix"), request.get("template")]),
            # The model continues a raw or an infill prompt, so a hint can't follow it.
            can_requery=not (has_state or request.get("raw") or request.get("suffix")),
            schema=_schema(request),
            expects_usage=True,
        )

    def _places(self, request: Json) -> tuple[list[Json], Json, str]:
        return [request], request, "prompt"

    def _asking(self, probe: Probe) -> Json:
        return {"prompt": probe.prompt, "images": [*map(_encoded, probe.images)]}

    def _said(self, document: Json) -> Json | None:
        return document | {"content": document["response"]} if "response" in document else None

    def _saying(self, text: str) -> Json:
        return {"response": text}


def _folded(holder: Json) -> Json:
    """The server reads keys in any case, so "Images" does reach the model."""
    return {key.lower() if key.lower() in _FIELDS else key: value for key, value in holder.items()}


def _schema(request: Json) -> Json | None:
    return inner(request, "format") if request.get("format") else None


def _role(message: Json) -> str:
    return str(message.get("role", "user")).lower()


def _images(holder: Json) -> list[Any]:
    images = holder.get("images") or []
    if not isinstance(images, list):
        raise InputError('"images" must be a list of images in base64.')
    return images


def _as_message(message: Json) -> Json:
    """The same in the shape of Chat Completions, whose reader then sorts out the turns."""
    text = message.get("content") or ""
    if not isinstance(text, str):
        raise InputError('A prompt or a message\'s "content" must be text. Images go in "images".')
    images = [{"type": "image_url", "image_url": {"url": _url(i)}} for i in _images(message)]
    return message | {"role": _role(message), "content": [text, *images], "images": None}


def _url(image: Any) -> str | None:
    if not isinstance(image, str) or _WAV.match(image):
        return None
    return image if link_of(image) or image.startswith("data:") else f"data:,{image}"


def _encoded(image: bytes) -> str:
    return base64.b64encode(image).decode()


def _usage(reply: Sequence[Json]) -> Json:
    last = reply[-1] if reply else {}
    return {key: value for key, value in last.items() if key.endswith(("_count", "_duration"))}
