"""Reading and rewriting a Gemini request. Any key may be in camelCase or in snake_case."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from veridical._errors import InputError
from veridical._json import Json
from veridical.guard.dialects import schemas
from veridical.guard.dialects.chat import Chat, text_of
from veridical.guard.dialects.fields import (
    copied,
    json_text,
    objects,
    picked,
    put_first,
    typed_base64,
    with_room,
)
from veridical.guard.exchange import Attachment, Conversation, Probe, Requery

_SCHEMA_FIELDS = ("responseSchema", "responseJsonSchema")
_FORMAT_FIELDS = (*_SCHEMA_FIELDS, "responseMimeType", "responseFormat", "stopSequences")
_STATE_FIELDS = ("cachedContent", "continuationToken")
_CALLER_S_TOOLS = ("functionDeclarations", "computerUse")
_CODE_FIELDS = ("functionCall", "toolCall", "executableCode", "codeExecutionResult")
_TEXT_FIELDS = ("text", "functionResponse", *_CODE_FIELDS)
_MARK_FIELDS = ("thought", "thoughtSignature", "partMetadata", "mediaResolution")
_IMAGE_FIELDS = ("images", "image", "imageUrl", "inlineData", "fileData")
# Gemini refuses a function call without a signature, and takes this one for a call it didn't make.
_NO_SIGNATURE = "skip_thought_signature_validator"
_GREEDY = {"temperature": 0, "thinkingConfig": {"thinkingBudget": 0}}


@cache
def _snake(name: str) -> str:
    return re.sub("([A-Z])", r"_\1", name).lower()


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


def read(request: Json) -> Conversation:
    contents = many(request, "contents")
    has_state = any(get(request, name) for name in _STATE_FIELDS)
    if not contents and not has_state:
        raise InputError('"contents" must be a list of one or more content objects.')
    messages = [_message("system", many(get(request, "systemInstruction"), "parts"))]
    messages += [message for content in contents for message in _as_messages(content)]
    conversation = Chat().read({"messages": messages})
    parts = [part for content in contents for part in many(content, "parts")]
    code = [get(part, name) for part in parts for name in _CODE_FIELDS]
    hosts_tools = any(_has_other(tool, _CALLER_S_TOOLS) for tool in many(request, "tools"))
    return replace(
        conversation,
        attachments=conversation.attachments + (Attachment(None, turn=1),) * has_state,
        ignored_field=_ignored_field(request, contents),
        other_text=json_text([request.get("tools"), *code, *said(parts, thought=True)]),
        can_requery=candidate_count(request) in (None, 1) and not (hosts_tools or has_state),
        schema=_schema(get(request, "generationConfig")),
        has_tools=bool(many(request, "tools")),
    )


def candidate_count(request: Json) -> Any:
    return get(get(request, "generationConfig"), "candidateCount")


def is_structured(request: Json) -> bool:
    config = get(request, "generationConfig")
    texts = [get(form, "text") for form in many(config, "responseFormat")]
    kinds = [get(config, "responseMimeType"), *(get(text, "mimeType") for text in texts)]
    given = [*(get(config, name) for name in _SCHEMA_FIELDS), *(get(t, "schema") for t in texts)]
    return any(given) or any(kind and kind not in ("text/plain", "TEXT_PLAIN") for kind in kinds)


def revise(request: Json, requery: Requery) -> Json:
    revised = copied(request)
    contents = many(revised, "contents")
    parts = [part for part in many(get(revised, "systemInstruction"), "parts") if _is_shown(part)]
    parts += [part for content in contents for part, _ in _attachments(content)]
    for index, image in requery.images.items():
        old = [get(parts[index], "inlineData"), get(parts[index], "fileData")]
        _drop(parts[index], "inlineData", "fileData")
        kept = {key: value for blob in objects(old) for key, value in blob.items()}
        _drop(kept, "mimeType", "fileUri")
        parts[index]["inlineData"] = kept | _blob(image)
    config = get(revised, "generationConfig")
    if requery.is_aside and isinstance(config, dict):
        _drop(config, *_FORMAT_FIELDS)
        if (limit := key_of(config, "maxOutputTokens")) in config:
            config[limit] = with_room(config[limit])
    if (requery.preface or requery.hint) and contents:
        last = next(filter(_is_question, reversed(contents)), contents[-1])
        last["parts"] = many(last, "parts")
        put_first(last, "parts", requery.preface, {})
        last["parts"] += [{"inlineData": _blob(requery.crop)}] if requery.crop else []
        last["parts"] += [{"text": "\n" + requery.hint}] if requery.hint else []
    return revised


def probe(request: Json, probe: Probe) -> Json:
    images = [{"inlineData": _blob(image)} for image in probe.images]
    text = {"text": probe.prompt}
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


def _schema(config: Any) -> Json | None:
    texts = [get(form, "text") for form in many(config, "responseFormat")]
    if given := objects([get(config, "responseJsonSchema"), *(get(t, "schema") for t in texts)]):
        return given[0]
    kinds = [get(config, "responseMimeType"), *(get(text, "mimeType") for text in texts)]
    if "text/x.enum" in kinds:  # The reply is a bare word.
        return None
    if schema := get(config, "responseSchema"):
        return schemas.from_openapi(schema)
    return {} if any(str(kind).lower().endswith("json") for kind in kinds) else None


def _as_messages(content: Json) -> list[Json]:
    """The same in the shape of Chat Completions, whose reader then sorts out the turns."""
    parts = many(content, "parts")
    results = [result for part in parts for result in many(part, "functionResponse")]
    role = "user" if _is_question(content) else "system" if _role(content) == "system" else "model"
    if not results:
        return [_message(role, parts)]
    texts = [json.dumps(r["response"], ensure_ascii=False) for r in results if r.get("response")]
    return [
        {"role": role, "content": text_of(said(parts))},
        *({"role": "tool", "content": text} for text in texts),
        *(
            {"role": "tool" if is_nested else "model", "content": [_image_part(part)]}
            for part, is_nested in _attachments(content)
        ),
    ]


def _message(role: str, parts: list[Json]) -> Json:
    return {"role": role, "content": [*said(parts), *map(_image_part, filter(_is_shown, parts))]}


def _image_part(part: Json) -> Json:
    blob, url = get(part, "inlineData"), get(get(part, "fileData"), "fileUri")
    kind = get(blob, "mimeType") or "image/"
    if isinstance(get(blob, "data"), str) and re.fullmatch(r"(?i)image/[^,]*", str(kind)):
        url = f"data:{kind},{blob['data']}"
    elif not str(get(get(part, "fileData"), "mimeType") or "image/").lower().startswith("image/"):
        url = None  # A link to a PDF or a video isn't worth fetching.
    return {"type": "image_url", "image_url": {"url": url or None}}


def _role(content: Json) -> str:
    return str(content.get("role") or "user").lower()


def _is_question(content: Json) -> bool:
    """Function responses come in the user's role, and are no question unless text comes too."""
    parts = many(content, "parts")
    answers_calls = any(many(part, "functionResponse") for part in parts)
    return _role(content) == "user" and (not answers_calls or any(said(parts)))


def _attachments(content: Json) -> Iterator[tuple[Json, bool]]:
    """Each part that shows the model something, and whether it is inside a function response."""
    for part in many(content, "parts"):
        if _is_shown(part):
            yield part, False
        for result in many(part, "functionResponse"):
            yield from ((inner, True) for inner in many(result, "parts") if _is_shown(inner))


def _is_shown(part: Json) -> bool:
    """A part of a kind that we don't know may show the model something."""
    if any(get(part, name) is not None for name in ("inlineData", "fileData")):
        return True
    is_text = any(get(part, name) is not None for name in _TEXT_FIELDS)
    return not is_text and _has_other(part, _MARK_FIELDS)


def _has_other(holder: Json, names: tuple[str, ...]) -> bool:
    known = {*names, *map(_snake, names)}
    return any(key not in known and value is not None for key, value in holder.items())


def _drop(holder: Json, *names: str) -> None:
    for key in (*names, *map(_snake, names)):
        holder.pop(key, None)


def _blob(image: bytes) -> Json:
    kind, data = typed_base64(image)
    return {"mimeType": kind, "data": data}


def _ignored_field(request: Json, contents: list[Json]) -> str | None:
    start = max((at for at, content in enumerate(contents) if _is_question(content)), default=0)
    while start and _is_question(contents[start - 1]):
        start -= 1
    holders = {"": request}
    for at, content in enumerate(contents[start:], start):
        holders[f"contents[{at}]."] = content
        parts = enumerate(many(content, "parts"))
        holders |= {f"contents[{at}].parts[{n}].": p for n, p in parts if not _is_shown(p)}
    for path, holder in holders.items():
        for name in _IMAGE_FIELDS:
            if get(holder, name):
                return path + key_of(holder, name)
    return None
