"""Reading and rewriting a Gemini request. Any key may be in camelCase or in snake_case."""

import json
import re
from functools import cache
from typing import Any

from veridical._errors import InputError
from veridical._json import Json
from veridical.guard.dialects import fields
from veridical.guard.dialects.base import Dialect
from veridical.guard.dialects.chat import image_of
from veridical.guard.dialects.fields import inner, objects, picked
from veridical.guard.dialects.gemini.openapi import from_openapi
from veridical.guard.dialects.transcript import Role, Transcript
from veridical.guard.exchange import Probe, Requery, read_file

_SCHEMA_FIELDS = ("responseSchema", "responseJsonSchema")
_FORMAT_FIELDS = (*_SCHEMA_FIELDS, "responseMimeType", "responseFormat", "stopSequences")
_STATE_FIELDS = ("cachedContent", "continuationToken")
_CALLER_S_TOOLS = ("functionDeclarations", "computerUse")
_CODE_FIELDS = ("functionCall", "toolCall", "executableCode", "codeExecutionResult")
_TEXT_FIELDS = ("text", "functionResponse", *_CODE_FIELDS)
_MARK_FIELDS = ("thought", "thoughtSignature", "partMetadata", "mediaResolution")
_IMAGE_FIELDS = (
    *("images", "image", "imageUrl", "image_url"),
    *("inlineData", "inline_data", "fileData", "file_data"),
)
# Gemini refuses a function call without a signature, and takes this one for a call it didn't make.
_NO_SIGNATURE = "skip_thought_signature_validator"
_GREEDY = {"temperature": 0, "thinkingConfig": {"thinkingBudget": 0}}


@cache
def _snake(name: str) -> str:
    return re.sub("([A-Z])", r"_\1", name).lower()


def _spellings(*names: str) -> set[str]:
    return {*names, *map(_snake, names)}


def key_of(holder: Json, name: str) -> str:
    return _snake(name) if holder.get(name) is None and _snake(name) in holder else name


def get(holder: Any, name: str) -> Any:
    return holder.get(key_of(holder, name)) if isinstance(holder, dict) else None


def many(holder: Any, name: str) -> list[Json]:
    """The API takes one object for a list of one."""
    value = get(holder, name)
    return [value] if isinstance(value, dict) else objects(value)


def said(parts: list[Json], *, thought: bool = False) -> list[str]:
    texts = (part.get("text") for part in parts if bool(part.get("thought")) == thought)
    return [text for text in texts if isinstance(text, str)]


class GeminiRequests(Dialect):
    def transcribe(self, request: Json) -> Transcript:
        contents, tools = many(request, "contents"), many(request, "tools")
        has_state = any(get(request, name) for name in _STATE_FIELDS)
        if not contents and not has_state:
            raise InputError('"contents" must be a list of one or more content objects.')
        hosts_tools = any(_has_other(tool, _CALLER_S_TOOLS) for tool in tools)
        last = contents[-1] if contents else {}
        begun = {"role": "model", "content": said(many(last, "parts"))}
        transcript = Transcript(
            has_state=has_state,
            can_requery=candidate_count(request) in (None, 1) and not hosts_tools,
            schema=_schema(get(request, "generationConfig")),
            tools=_tool_schemas(tools),
            has_tools=bool(tools),
            prefill=fields.prefill_of({}, begun) if _role(last) == "assistant" else "",
        )
        transcript.note_ignored("", request, _IMAGE_FIELDS)
        transcript.other.append(request.get("tools"))
        _read_parts(transcript, "system", many(get(request, "systemInstruction"), "parts"))
        for at, content in enumerate(contents):
            transcript.begin(role := _role(content), content)
            transcript.note_ignored(f"contents[{at}].", content, _IMAGE_FIELDS)
            _read_parts(transcript, role, many(content, "parts"), f"contents[{at}].parts")
        return transcript

    def put_image(self, place: Json, image: bytes) -> None:
        old = objects([get(place, "inlineData"), get(place, "fileData")])
        kept = {key: value for blob in old for key, value in blob.items()}
        fields.drop(place, *_spellings("inlineData", "fileData"))
        fields.drop(kept, *_spellings("mimeType", "fileUri"))
        place["inlineData"] = kept | _image_part(image)["inlineData"]

    def revise(self, request: Json, requery: Requery) -> Json:
        revised, asker = self.with_images(request, requery.images)
        config, contents = get(revised, "generationConfig"), many(revised, "contents")
        if requery.is_aside and isinstance(config, dict):
            fields.drop(config, *_spellings(*_FORMAT_FIELDS))
            if (limit := key_of(config, "maxOutputTokens")) in config:
                config[limit] = fields.with_room(config[limit])
        if (requery.preface or requery.hint) and contents:
            asker = contents[-1] if asker is None else asker
            asker["parts"] = many(asker, "parts")
            fields.reword(asker, requery, _text_part, _image_part, "parts")
        return revised

    def probe(self, request: Json, probe: Probe) -> Json:
        images = [*map(_image_part, probe.images)]
        text = _text_part(probe.prompt)
        contents: list[Json] = [{"role": "user", "parts": [*images, text]}]
        if probe.from_tool:
            call = {"functionCall": {"name": "look", "args": {}}, "thoughtSignature": _NO_SIGNATURE}
            result = {"name": "look", "response": {"output": "Done."}, "parts": images}
            contents = [
                {"role": "user", "parts": [text]},
                {"role": "model", "parts": [call]},
                {"role": "user", "parts": [{"functionResponse": result}]},
            ]
        body = picked(request, ("model", "labels", "serviceTier", "service_tier"))
        body |= {"store": False} if "store" in request else {}  # Vertex refuses this field.
        level = get(get(get(request, "generationConfig"), "thinkingConfig"), "thinkingLevel")
        config: Json = {"maxOutputTokens": probe.max_tokens} | (_GREEDY if probe.is_greedy else {})
        config |= {"thinkingConfig": {"thinkingLevel": level}} if level else {}
        return body | {"contents": contents, "generationConfig": config}


def candidate_count(request: Json) -> Any:
    return get(get(request, "generationConfig"), "candidateCount")


def is_structured(request: Json) -> bool:
    config = get(request, "generationConfig")
    texts = [get(form, "text") for form in many(config, "responseFormat")]
    kinds = [get(config, "responseMimeType"), *(get(text, "mimeType") for text in texts)]
    given = [*(get(config, name) for name in _SCHEMA_FIELDS), *(get(t, "schema") for t in texts)]
    return any(given) or any(kind and kind not in ("text/plain", "TEXT_PLAIN") for kind in kinds)


def _schema(config: Any) -> Json | None:
    texts = [get(form, "text") for form in many(config, "responseFormat")]
    if given := objects([get(config, "responseJsonSchema"), *(get(t, "schema") for t in texts)]):
        return given[0]
    kinds = [get(config, "responseMimeType"), *(get(text, "mimeType") for text in texts)]
    if "text/x.enum" in kinds:  # The reply is a bare word.
        return None
    if schema := get(config, "responseSchema"):
        return from_openapi(schema)
    return {} if any(str(kind).lower().endswith("json") for kind in kinds) else None


def _tool_schemas(tools: list[Json]) -> dict[str, Json]:
    return {
        each["name"]: inner(each, key_of(each, "parametersJsonSchema"))
        or from_openapi(each.get("parameters"))
        for tool in tools
        for each in many(tool, "functionDeclarations")
        if isinstance(each.get("name"), str)
    }


def _role(content: Json) -> Role:
    """Function responses come in the user's role, and are no question unless text comes too."""
    role, parts = str(content.get("role") or "user").lower(), many(content, "parts")
    if any(many(part, "functionResponse") for part in parts) and not any(said(parts)):
        return "tool"
    return "user" if role == "user" else "system" if role == "system" else "assistant"


def _read_parts(transcript: Transcript, role: Role, parts: list[Json], path: str = "") -> None:
    transcript.say(role, "\n".join(said(parts)))
    transcript.other += [get(part, name) for part in parts for name in _CODE_FIELDS]
    transcript.other += said(parts, thought=True)
    for at, part in enumerate(parts):
        if _is_shown(part):
            _show(transcript, "user", part)  # Only what is inside a function response is a tool's.
        elif path:
            transcript.note_ignored(f"{path}[{at}].", part, _IMAGE_FIELDS)
        for result in many(part, "functionResponse"):
            transcript.begin("tool")
            if response := result.get("response"):
                transcript.say("tool", json.dumps(response, ensure_ascii=False))
            for shown in filter(_is_shown, many(result, "parts")):
                _show(transcript, "tool", shown)


def _show(transcript: Transcript, role: Role, part: Json) -> None:
    blob, file = get(part, "inlineData"), get(part, "fileData")
    kind, url = str(get(blob or file, "mimeType") or "image/").lower(), get(file, "fileUri")
    if isinstance(get(blob, "data"), str) and "," not in kind:
        transcript.show(role, part, read_file(f"data:{kind},{blob['data']}"))
    elif kind.startswith(("image/", "application/pdf")):
        transcript.show(role, part, image_of({"image_url": url or None}), url)
    else:  # A link to a video isn't worth fetching.
        transcript.show(role, part)


def _is_shown(part: Json) -> bool:
    """A part of a kind that we don't know may show the model something."""
    if any(get(part, name) is not None for name in ("inlineData", "fileData")):
        return True
    is_text = any(get(part, name) is not None for name in _TEXT_FIELDS)
    return not is_text and _has_other(part, _MARK_FIELDS)


def _has_other(holder: Json, names: tuple[str, ...]) -> bool:
    known = _spellings(*names)
    return any(key not in known and value is not None for key, value in holder.items())


def _text_part(text: str) -> Json:
    return {"text": text}


def _image_part(image: bytes) -> Json:
    kind, data = fields.typed_base64(image)
    return {"inlineData": {"mimeType": kind, "data": data}}
