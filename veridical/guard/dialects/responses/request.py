"""Reading and rewriting a request to OpenAI Responses."""

from typing import Any

from veridical._errors import InputError
from veridical._json import Json
from veridical.guard.dialects import fields
from veridical.guard.dialects.base import Dialect
from veridical.guard.dialects.chat import image_of, is_attachment
from veridical.guard.dialects.fields import inner, kind_of, listed, objects, token_count
from veridical.guard.dialects.tools import schemas_of
from veridical.guard.dialects.transcript import ROLES, Role, Transcript
from veridical.guard.exchange import Probe, Requery, data_url, read_data_url, read_file

_STATE_FIELDS = ("previous_response_id", "conversation", "prompt")
_STATE_ITEMS = ("item_reference", "compaction")
_UNSEEN_ITEMS = ("reasoning", "reasoning_deadline", "compaction_trigger", "configuration_update")
_TOOL_ITEMS = ("additional_tools", "tool_search_output", "program", "current_time_reminder")
_IMAGE_PARTS = ("input_image", "computer_screenshot")
_CALLER_S_TOOLS = ("function", "custom", "namespace", "local_shell", "apply_patch")


class ResponsesRequests(Dialect):
    def transcribe(self, request: Json) -> Transcript:
        has_state, given = any(map(request.get, _STATE_FIELDS)), request.get("input")
        items, tools = items_of(request), _tools(request)
        if not (isinstance(given, str) or given == items or (given is None and has_state)):
            raise InputError('"input" must be a string, or a list of item objects.')
        is_begun = items and items[-1].get("status") in ("in_progress", "incomplete")
        transcript = Transcript(
            has_state=has_state,
            can_requery=not request.get("background") and all(map(_is_run_by_caller, tools)),
            schema=fields.schema_of(next(filter(None, reversed(formats_of(request))), {})),
            tools=schemas_of(tools),
            has_tools=bool(tools),
            has_files=any(map(_holds_files, tools)),
            prefill=fields.prefill_of(request, items[-1]) if is_begun else "",  # vLLM continues it.
        )
        # As an object, "image" is one of the API's own settings.
        transcript.note_ignored("", request | ({"image": None} if inner(request, "image") else {}))
        transcript.say("system", request.get("instructions"))
        transcript.other.append(request.get("tools"))
        for name, value in inner(inner(request, "prompt"), "variables").items():
            transcript.begin("user")
            # The stored text around a variable is unknown, so its words are no question.
            _read_content(transcript, "assistant", value, f"prompt.variables.{name}")
        for at, item in enumerate(items):
            _read_item(transcript, item, f"input[{at}]")
        return transcript

    def put_image(self, place: Json, image: bytes) -> None:
        kind, url = kind_of(place), data_url(image)
        if kind == "image_generation_call":
            place["result"] = url.partition(",")[2]
        elif kind == "image":
            place["url"] = url
        else:
            if kind not in _IMAGE_PARTS:
                place |= {"type": "input_image", "detail": place.get("detail", "auto")}
            fields.drop(place, "file_id", "file_url", "file_data", "filename", "uuid")
            place["image_url"] = url

    def revise(self, request: Json, requery: Requery) -> Json:
        revised, asker = self.with_images(request | {"input": items_of(request)}, requery.images)
        if requery.is_aside:
            revised["store"] = False
            for holder in _settings(revised):
                if "format" in inner(holder, "text"):
                    holder["text"]["format"] = {"type": "text"}
            if limit := token_count(revised.get("max_output_tokens")):
                revised["max_output_tokens"] = fields.with_room(limit)
        if asker is None and (requery.preface or requery.hint):
            revised["input"].append(asker := {"role": "user"})
        fields.reword(asker or {}, requery, _text_part, _image_part)
        return revised

    def probe(self, request: Json, probe: Probe) -> Json:
        images = [*map(_image_part, probe.images)]
        body = fields.terms_of(request, probe)
        items: list[Json] = [{"role": "user", "content": [*images, _text_part(probe.prompt)]}]
        if probe.from_tool:
            call = {"call_id": "call_look00001"}
            items = [
                {"role": "user", "content": probe.prompt},
                call | {"type": "function_call", "name": "look", "arguments": "{}"},
                call | {"type": "function_call_output", "output": [_text_part("Done."), *images]},
            ]
        return body | {"store": False, "max_output_tokens": probe.max_tokens, "input": items}


def items_of(request: Json) -> list[Json]:
    given = request.get("input")
    return [{"role": "user", "content": given}] if isinstance(given, str) else objects(given)


def formats_of(request: Json) -> list[Json]:
    return [inner(inner(holder, "text"), "format") for holder in _settings(request)]


def _settings(request: Json) -> list[Json]:
    """The request, and the items that may change its tools or its format midway."""
    kinds = ("configuration_update", "additional_tools", "tool_search_output")
    return [request, *(item for item in objects(request.get("input")) if kind_of(item) in kinds)]


def _tools(request: Json) -> list[Json]:
    tools = (listed(holder.get("tools") or []) for holder in _settings(request))
    return [tool for each in tools for tool in objects(each)]


def _text_part(text: str) -> Json:
    return {"type": "input_text", "text": text}


def _image_part(image: bytes) -> Json:
    return {"type": "input_image", "image_url": data_url(image), "detail": "auto"}


def _read_item(transcript: Transcript, item: Json, path: str) -> None:
    kind = kind_of(item) or ("message" if "role" in item else "item_reference")
    if kind == "message":
        role = ROLES.get(str(item.get("role")), "assistant")
        transcript.begin(role, item)
        transcript.note_ignored(f"{path}.", item)
        _read_content(transcript, role, item.get("content"), f"{path}.content")
    elif kind in _IMAGE_PARTS or kind.startswith("input_"):  # A part outside any message.
        _read_content(transcript, "user", item, path)
    else:
        transcript.begin("tool")
        _read_other_item(transcript, kind, item, path)


def _read_other_item(transcript: Transcript, kind: str, item: Json, path: str) -> None:
    if kind in _STATE_ITEMS:
        transcript.has_state = True
    elif kind == "image_generation_call":
        result = item.get("result")
        transcript.show("tool", item, image_of({"image_url": result}) if result else None)
    elif kind == "code_interpreter_call":
        transcript.other.append(item.get("code"))
        for output in objects(item.get("outputs")):
            transcript.say("tool", output.get("logs"))
            if kind_of(output) != "logs":
                url = output.get("url")
                transcript.show("tool", output, read_data_url(str(url)), url)
    elif kind == "shell_call_output":
        for output in objects(item.get("output")):
            transcript.say("tool", output.get("stdout"))
            transcript.say("tool", output.get("stderr"))
    elif kind.endswith("_call_output") or kind == "mcp_call":
        transcript.note_ignored(f"{path}.", item)
        _read_content(transcript, "tool", item.get("output"), f"{path}.output")
    elif kind == "program_output":
        transcript.say("tool", item.get("result"))
    elif kind.endswith("_call") or kind.startswith("mcp_") or kind in _TOOL_ITEMS:
        transcript.other.append(item)
    elif kind not in _UNSEEN_ITEMS:
        transcript.show("assistant", item)


def _read_content(transcript: Transcript, role: Role, content: Any, path: str) -> None:
    for at, part in enumerate(listed(content)):
        if not isinstance(part, dict):
            transcript.say(role, part)
        elif is_attachment(part):
            link = part.get("image_url") or part.get("file_url")
            transcript.show(role, part, _inline(part), link)
        else:
            transcript.say(role, part.get("text"))
            transcript.note_ignored(f"{path}[{at}].", part)


def _inline(part: Json) -> bytes | None:
    if kind_of(part) in _IMAGE_PARTS:
        return None if part.get("file_id") and not part.get("image_url") else image_of(part)
    return read_file(part.get("file_data"))


def _holds_files(tool: Json) -> bool:
    """Files given by their ids, or a container that is already there."""
    places = (tool, inner(tool, "container"), inner(tool, "environment"))
    is_named = isinstance(tool.get("container"), str) and tool["container"] != "auto"
    return is_named or any(place.get("file_ids") or place.get("container_id") for place in places)


def _is_run_by_caller(tool: Json) -> bool:
    kind = kind_of(tool)
    if kind == "shell":
        return kind_of(inner(tool, "environment")) == "local"
    if kind == "tool_search":
        return tool.get("execution") == "client"
    return kind in _CALLER_S_TOOLS or kind.startswith("computer")
