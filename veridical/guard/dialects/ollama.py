"""Ollama's own API: /api/chat and /api/generate."""

import base64
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from veridical._errors import InputError
from veridical._json import Json, dump, load_object
from veridical.guard.dialects import chat, fields
from veridical.guard.dialects.base import Dialect, whole
from veridical.guard.dialects.fields import inner, objects, picked, text_of, token_count
from veridical.guard.dialects.tools import calls_in, schemas_of
from veridical.guard.dialects.transcript import Role, Transcript
from veridical.guard.exchange import Conversation, Probe, Requery, read_data_url
from veridical.reasoning.text.answer import Answer

_FIELDS = frozenset(
    {"model", "stream", "format", "options", "messages", "role", "content", "images"}
    | {"prompt", "system", "context", "raw", "suffix", "tools"}
)
_WAV = re.compile(r"UklGR.{7}QVZF")  # Audio goes in "images" too.


class OllamaChat(Dialect):
    """/api/chat, and what /api/generate shares with it."""

    path = "/api/chat"
    end = re.compile(rb'"done":\s*true|^\{\s*"error"', re.MULTILINE)
    prompt_counts = ("prompt_eval_count",)
    stream_type = "application/x-ndjson"
    frame_end = b"\n"
    _text_field = "content"

    def __init__(self) -> None:
        # The SDK raises on a blank line.
        self.keep_alive = self.frame(self._saying("") | {"done": False})

    def wants_stream(self, request: Json) -> bool:
        return _folded(request).get("stream") is not False

    def read(self, request: Json) -> Conversation:
        return super().read(_folded(request))

    def transcribe(self, request: Json) -> Transcript:
        if (messages := request.get("messages")) in (None, []):
            # It only loads the model. As opaque, it goes on even where an image is required.
            return Transcript(has_state=True)
        if objects(messages) != messages:
            raise InputError('"messages" must be a list of message objects.')
        roles = [str(message.get("role", "user")).lower() for message in messages]
        prefill = fields.prefill_of(request, messages[-1] | {"role": roles[-1]})
        transcript = _transcript(request, can_requery=True, prefill=prefill)
        transcript.note_ignored("", request)
        transcript.other += [request.get("tools"), *(m.get("tool_calls") for m in messages)]
        for at, message in enumerate(messages):
            role = chat.CHAT_ROLES.get(roles[at], "assistant")
            _read(transcript, role, message, "content", f"messages[{at}].")
        return transcript

    def put_image(self, place: tuple[list[str], int], image: bytes) -> None:
        images, at = place
        images[at] = _encoded(image)

    def revise(self, request: Json, requery: Requery) -> Json:
        revised, asker = self.with_images(_folded(request), requery.images)
        if requery.is_aside:
            revised.pop("format", None)
            options = inner(revised, "options")
            options.pop("stop", None)
            if limit := token_count(options.get("num_predict")):
                options["num_predict"] = fields.with_room(limit)
        asker = asker or next(reversed(objects(revised.get("messages"))), {})
        chat.reword_text(asker, self._text_field, requery)
        if requery.crop:
            asker["images"] = [*(asker.get("images") or []), _encoded(requery.crop)]
        return revised

    def probe(self, request: Json, probe: Probe) -> Json:
        request = _folded(request)
        # With other options, such as num_ctx, the server would load the model afresh.
        given = inner(request, "options")
        options = {key: given[key] for key in given if key != "stop"}
        options["num_predict"] = probe.max_tokens
        body = picked(request, ("model", "keep_alive", "think"))
        body |= {"options": options | {"temperature": 0}, "think": False} if probe.is_greedy else {}
        return {"options": options, "stream": False} | body | self._asking(probe)

    def usage(self, reply: Sequence[Json]) -> Json:
        last = reply[-1] if reply else {}
        return {key: value for key, value in last.items() if key.endswith(("_count", "_duration"))}

    def split(self, stream: bytes) -> list[Json]:
        events = [load_object(line) for line in stream.splitlines() if line.strip()]
        return whole(events, any(e.get("done") is True or e.get("error") for e in objects(events)))

    def frame(self, event: Json) -> bytes:
        return dump(event) + b"\n"

    def answers(self, reply: Sequence[Json]) -> list[Answer]:
        if any(d.get("error") or d.get("done_reason") in ("load", "unload") for d in reply):
            return []
        pieces = [piece for document in reply if (piece := self._said(document))]
        answer = Answer(
            text="".join(text_of(piece.get("content")) for piece in pieces),
            tool_calls=calls_in(pieces),
            reasoning="".join(text_of(piece.get("thinking")) for piece in pieces),
            stop=fields.stop_of([document.get("done_reason") for document in reply]),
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
        end |= self.usage(reply) | picked(request, ["context"] if request.get("context") else [])
        if not stream:
            return [head | self._saying(text) | end]
        return [head | self._saying(text) | {"done": False}, head | self._saying("") | end]

    def add_usage(self, reply: Sequence[Json], other: Sequence[Json]) -> None:
        if reply:
            reply[-1].update(fields.summed(self.usage(reply), self.usage(other)))

    def error(self, status: int, code: str, message: str) -> Json:
        return {"error": message, "code": code}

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
        """As a chat message."""
        return inner(document, "message")

    def _saying(self, text: str) -> Json:
        return {"message": {"role": "assistant", "content": text}}


class OllamaGenerate(OllamaChat):
    path = "/api/generate"
    _text_field = "prompt"

    def transcribe(self, request: Json) -> Transcript:
        if request.get("prompt") in (None, ""):
            return Transcript(has_state=True)
        # The model continues a raw or an infill prompt, so a hint can't follow it.
        is_continued = request.get("raw") or request.get("suffix")
        has_state = bool(request.get("context"))
        transcript = _transcript(request, has_state=has_state, can_requery=not is_continued)
        transcript.other += [request.get("suffix"), request.get("template")]
        _read(transcript, "system", picked(request, ["system"]), "system", "")
        _read(transcript, "user", request, "prompt", "")
        return transcript

    def _asking(self, probe: Probe) -> Json:
        return {"prompt": probe.prompt, "images": [*map(_encoded, probe.images)]}

    def _said(self, document: Json) -> Json | None:
        return document | {"content": document["response"]} if "response" in document else None

    def _saying(self, text: str) -> Json:
        return {"response": text}


def _folded(holder: Json, is_request: bool = True) -> Json:
    """The server reads keys in any case, so "Images" does reach the model."""
    folded = {key.lower() if key.lower() in _FIELDS else key: holder[key] for key in holder}
    if is_request and objects(messages := folded.get("messages")) == messages:
        folded["messages"] = [_folded(message, is_request=False) for message in messages]
    return folded


def _transcript(request: Json, **facts: Any) -> Transcript:
    schema = inner(request, "format") if request.get("format") else None
    tools = schemas_of(objects(request.get("tools")))
    return Transcript(schema=schema, tools=tools, has_tools=bool(request.get("tools")), **facts)


def _read(transcript: Transcript, role: Role, holder: Json, key: str, path: str) -> None:
    """`holder` has its text under `key`, and its images beside that."""
    text, images = holder.get(key) or "", holder.get("images") or []
    if not isinstance(text, str):
        raise InputError('A prompt or a message\'s "content" must be text. Images go in "images".')
    if not isinstance(images, list):
        raise InputError('"images" must be a list of images in base64.')
    transcript.begin(role, holder)
    transcript.say(role, text)
    transcript.note_ignored(path, holder | {"images": None})
    for at, image in enumerate(images):
        transcript.show(role, (images, at), _decoded(image), image)


def _decoded(image: Any) -> bytes | None:
    if not isinstance(image, str) or _WAV.match(image):
        return None
    is_url = image.startswith(("http://", "https://", "data:"))
    return read_data_url(image if is_url else f"data:,{image}")


def _encoded(image: bytes) -> str:
    return base64.b64encode(image).decode()
