"""OpenAI Chat Completions, as OpenAI, vLLM, llama.cpp and Ollama's /v1 speak it."""

import re
import time
import uuid
from collections.abc import Sequence

from veridical._json import Json, load_object
from veridical.guard.dialects import fields, thinking
from veridical.guard.dialects.base import Dialect, whole
from veridical.guard.dialects.fields import inner, joined, kind_of, objects, picked, text_of
from veridical.guard.dialects.tools import calls_in, schemas_of
from veridical.guard.dialects.transcript import ROLES, Role, Transcript
from veridical.guard.exchange import Probe, Requery, data_url, read_data_url, read_file
from veridical.guard.http import sse
from veridical.reasoning.text.answer import Answer

_TEXT_TYPES = ("text", "input_text", "output_text", "refusal", "thinking", "reasoning")
_SCHEMA_FIELDS = ("structured_outputs", "guided_json", "json_schema", "grammar")
_BARE_BASE64 = re.compile(r"/9j/|iVBORw0KGgo|R0lGOD|UklGR|JVBERi")
_MAX_CHOICES = 128
# How OpenAI, Azure and xAI switch on a tool of their own, outside "tools".
_HOSTED_TOOL_FIELDS = ("web_search_options", "data_sources", "search_parameters")
# What such a tool leaves in a reply, there and at Perplexity, Groq and LiteLLM.
_HOSTED_TOOL_TRACES = (
    *("annotations", "citations", "search_results", "executed_tools", "web_search_results"),
    *("tool_results", "vertex_ai_grounding_metadata", "vertex_ai_url_context_metadata"),
)
_EFFORT_FIELDS = ("reasoning_effort", "enable_thinking", "chat_template_kwargs")
CHAT_ROLES: dict[str, Role] = {**ROLES, "tool": "tool", "function": "tool"}


class Chat(Dialect):
    path = "/chat/completions"
    end = re.compile(rb'data: ?\[DONE\]|"finish_reason":\s*"|data: ?\{\s*"error"')
    prompt_counts = ("prompt_tokens",)

    def transcribe(self, request: Json) -> Transcript:
        messages, hosts_tools = fields.messages_of(request), _hosts_tools(request)
        transcript = Transcript(
            can_requery=request.get("n") in (None, 1) and not hosts_tools,
            schema=_schema(request),
            tools=schemas_of(objects(request.get("functions")) + objects(request.get("tools"))),
            has_tools=hosts_tools or bool(request.get("tools") or request.get("functions")),
            expects_usage=wants_usage(request) or not self.wants_stream(request),
            prefill=fields.prefill_of(request, messages[-1]),
        )
        transcript.note_ignored("", request)
        transcript.other += [request.get("tools"), *(m.get("tool_calls") for m in messages)]
        for at, message in enumerate(messages):
            role = CHAT_ROLES.get(str(message.get("role")), "assistant")
            transcript.begin(role, message)
            transcript.say(role, text_of(message.get("content")))
            transcript.note_ignored(f"messages[{at}].", message)
            for position, part in enumerate(objects(message.get("content"))):
                if is_attachment(part):
                    holder, key = _url_slot(part)
                    transcript.show(role, part, image_of(part), holder.get(key))
                else:
                    transcript.note_ignored(f"messages[{at}].content[{position}].", part)
        return transcript

    def put_image(self, place: Json, image: bytes) -> None:
        holder, key = _url_slot(place)
        holder[key] = data_url(image)
        place.pop("uuid", None)  # vLLM would take the old image from its cache.

    def revise(self, request: Json, requery: Requery) -> Json:
        revised, asker = self.with_images(request, requery.images)
        for message in revised["messages"]:
            thinking.drop_fields(message)
        if requery.is_aside:
            fields.drop(revised, "response_format", "stop", *_SCHEMA_FIELDS)
            for cap in {"max_tokens", "max_completion_tokens"} & set(revised):
                revised[cap] = fields.with_room(revised[cap])
        asker = asker or revised["messages"][-1]
        if requery.crop or isinstance(asker.get("content"), list):
            fields.reword(asker, requery, text_part, _image_part)
        else:
            reword_text(asker, "content", requery)
        return revised

    def detach(self, request: Json, reply: Sequence[Json]) -> list[Json]:
        for said in _messages(reply):
            thinking.drop_fields(said)
        return list(reply)

    def probe(self, request: Json, probe: Probe) -> Json:
        images = [*map(_image_part, probe.images)]
        messages: list[Json] = [{"role": "user", "content": [*images, text_part(probe.prompt)]}]
        if probe.from_tool:
            call = {"id": "look00001", "type": "function"}
            function = {"name": "look", "arguments": "{}"}
            result = [text_part("Done."), *images]
            messages = [
                {"role": "user", "content": probe.prompt},
                {"role": "assistant", "content": "", "tool_calls": [call | {"function": function}]},
                {"role": "tool", "tool_call_id": call["id"], "content": result},
            ]
        body = fields.terms_of(request, probe) | picked(request, _EFFORT_FIELDS)
        body |= {"store": False} if "store" in request else {}  # Some servers refuse this field.
        return body | {_cap_field(request, probe): probe.max_tokens, "messages": messages}

    def usage(self, reply: Sequence[Json]) -> Json:
        return inner(next((each for each in reversed(reply) if each.get("usage")), {}), "usage")

    def split(self, stream: bytes) -> list[Json]:
        return whole(sse.documents(stream), bool(self.end.search(stream)))

    def join(self, events: Sequence[Json]) -> bytes:
        return super().join(events) + sse.frame(sse.DONE)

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
        return fields.unless_unheard(answers, is_spoken)

    def refusal(self, request: Json, reply: Sequence[Json], text: str, stream: bool) -> list[Json]:
        kinds = {kind_of(form) for form in objects([request.get("response_format")])}
        structured = kinds - {"text"} or any(map(request.get, _SCHEMA_FIELDS))
        # The SDK's parse() fails on prose, and its stream helper raises on "content_filter".
        message = {"role": "assistant", "content": None if structured else text, "refusal": text}
        count = request["n"] if request.get("n") in range(1, _MAX_CHOICES + 1) else 1
        indexes = range(int(count))
        head = envelope(request, stream)
        head |= picked(reply[-1], ("id", "created", "model")) if reply else {}
        usage = self.usage(reply) or usage_of(0, 0)
        if not stream:
            choices = [choice(index, "stop", message=message) for index in indexes]
            return [head | {"choices": choices, "usage": usage}]
        return [
            head | {"choices": [choice(index, None, delta=message) for index in indexes]},
            head | {"choices": [choice(index, "stop", delta={}) for index in indexes]},
            *([head | {"choices": [], "usage": usage}] if wants_usage(request) else []),
        ]


def text_part(text: str) -> Json:
    return {"type": "text", "text": text}


def reword_text(holder: Json, key: str, requery: Requery) -> None:
    """For a question that is one string, and stays one."""
    if requery.preface:
        holder[key] = f"{requery.preface}\n{text_of(holder.get(key))}"
    if requery.hint:
        holder[key] = f"{text_of(holder.get(key))}\n{requery.hint}"


def is_attachment(part: Json) -> bool:
    """A part of a type that we don't know may show the model something, so it is one."""
    return part.get("type", "text" if "text" in part else None) not in _TEXT_TYPES


def image_of(part: Json) -> bytes | None:
    holder, key = _url_slot(part)
    url = holder.get(key)
    if key == "file_data":
        return read_file(url)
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


def _schema(request: Json) -> Json | None:
    """vLLM and llama.cpp have fields of their own, and take a schema as text too."""
    constraints = inner(request, "structured_outputs")
    for given in (constraints.get("json"), request.get("guided_json"), request.get("json_schema")):
        schema = load_object(given) if isinstance(given, str) else given
        if isinstance(schema, dict):
            return schema
    form = inner(request, "response_format")
    return {} if constraints.get("json_object") else fields.schema_of(form)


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
        tool_calls=calls_in(said),
        reasoning="".join(text_of(s.get("reasoning") or s.get("reasoning_content")) for s in said),
        stop="refused" if refuses else fields.stop_of([p.get("finish_reason") for p in pieces]),
        used_hosted_tools=any(map(_has_tool_trace, [*reply, *said])),
    )


def _cap_field(request: Json, probe: Probe) -> str:
    """OpenAI's reasoning models refuse the older name, and some servers know no other."""
    newer, older = "max_completion_tokens", "max_tokens"
    guess = older if probe.is_greedy and not request.get("reasoning_effort") else newer
    return next((name for name in (newer, older) if request.get(name)), guess)


def _hosts_tools(request: Json) -> bool:
    return (
        any(kind_of(tool) not in ("function", "custom") for tool in objects(request.get("tools")))
        or any(request.get(field) is not None for field in _HOSTED_TOOL_FIELDS)
        or any(plugin.get("id") == "web" for plugin in objects(request.get("plugins")))
    )


def _has_tool_trace(holder: Json) -> bool:
    places = (holder, inner(holder, "provider_specific_fields"), inner(holder, "context"))
    uses = inner(inner(holder, "usage"), "server_tool_use").values()
    return any(uses) or any(place.get(name) for place in places for name in _HOSTED_TOOL_TRACES)


def _image_part(image: bytes) -> Json:
    return {"type": "image_url", "image_url": {"url": data_url(image)}}


def _url_slot(part: Json) -> tuple[Json, str]:
    """The object and key under which a part keeps its inline data."""
    if isinstance(part.get("file"), dict):
        return part["file"], "file_data"
    if isinstance(part.get("image_url"), dict):
        return part["image_url"], "url"
    return part, "image_url"
