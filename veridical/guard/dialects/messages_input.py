"""Where a request to Anthropic Messages keeps its texts, images and tools."""

from typing import Any

from veridical._json import Json
from veridical.guard.dialects import thinking
from veridical.guard.dialects.fields import (
    inner,
    joined,
    kind_of,
    link_of,
    listed,
    messages_of,
    objects,
    typed_base64,
)
from veridical.guard.dialects.transcript import ROLES, Role, Transcript
from veridical.guard.exchange import read_data_url

_MAX_DEPTH = 8
_WRAPPERS = ("web_fetch_result", "search_result")
_TOOL_BLOCKS = ("tool_reference", "tool_addition", "tool_removal", "mcp_tool_listing")
_NOTICES = ("browser_state", "fallback")
_CALLER_S_TOOLS = ("custom", "bash_", "text_editor_", "computer_", "browser_", "memory_")


def transcribe(request: Json) -> Transcript:
    messages = messages_of(request)
    transcript = Transcript()
    is_continued = kind_of(inner(request, "thread")) == "continue"
    transcript.has_state = is_continued or bool(request.get("container"))
    transcript.note_ignored("", request)
    transcript.other.append(request.get("tools"))
    _read(transcript, "system", request.get("system"), "system")
    for at, message in enumerate(messages):
        role, content = ROLES.get(str(message.get("role")), "assistant"), message.get("content")
        results = [block for block in objects(content) if kind_of(block) == "tool_result"]
        transcript.begin(
            "tool" if results and len(results) == len(content or []) else role, message
        )
        transcript.note_ignored(f"messages[{at}].", message)
        _read(transcript, role, content, f"messages[{at}].content")
    if messages[-1].get("role") == "assistant":
        begun = messages[-1].get("content")
        transcript.prefill = begun if isinstance(begun, str) else joined(objects(begun), "text")
    return transcript


def has_side_effects(request: Json) -> bool:
    kinds = (kind_of(tool) or "custom" for tool in objects(request.get("tools")))
    hosts_tools = not all(kind.startswith(_CALLER_S_TOOLS) for kind in kinds)
    return hosts_tools or bool(request.get("mcp_servers") or request.get("thread"))


def image_block(image: bytes) -> Json:
    media_type, data = typed_base64(image)
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


def put_image(block: Json, image: bytes) -> None:
    if kind_of(block) == "document":
        for field in ("title", "context", "citations"):
            block.pop(field, None)
    source = {k: v for k, v in inner(block, "source").items() if k not in ("url", "file_id")}
    block |= image_block(image)
    block["source"] = source | block["source"]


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
        data = _inline_image(source) if kind == "image" else None
        transcript.show(role, block, data, link_of(source.get("url")))


def _inline_image(source: Json) -> bytes | None:
    if isinstance(data := source.get("data"), str):
        media_type = source.get("media_type")
        return read_data_url(f"data:{media_type if isinstance(media_type, str) else ''},{data}")
    return read_data_url(url) if isinstance(url := source.get("url"), str) else None
