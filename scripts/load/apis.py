"""Requests and replies in each API, written with none of the proxy's code."""

import json
from typing import Any

Json = dict[str, Any]

SSE, NDJSON, JSON = "text/event-stream", "application/x-ndjson", "application/json"
FORMS = [  # API, path, and the type of a streamed reply.
    *(("chat", "/v1/chat/completions", kind) for kind in (None, SSE)),
    *(("responses", "/v1/responses", kind) for kind in (None, SSE)),
    *(("messages", "/v1/messages", kind) for kind in (None, SSE)),
    ("gemini", "/v1beta/models/{}:generateContent", None),
    ("gemini", "/v1beta/models/{}:streamGenerateContent?alt=sse", SSE),
    ("gemini", "/v1beta/models/{}:streamGenerateContent", JSON),
    *((api, f"/api/{path}", kind) for api, path in [("ollama", "chat"), ("generate", "generate")]
      for kind in (None, NDJSON)),
]  # fmt: skip


def request_of(api: str, nonce: str, stream: bool, text: str, image: str | None) -> Json:
    images, url = [image] if image else [], f"data:image/jpeg;base64,{image}"
    head = {"model": nonce, "stream": stream}
    if api == "gemini":
        inline = [{"inlineData": {"mimeType": "image/jpeg", "data": data}} for data in images]
        return {"contents": [{"role": "user", "parts": [*inline, {"text": text}]}]}
    if api == "generate":
        return head | {"prompt": text, "images": images}
    if api == "ollama":
        return head | {"messages": [{"role": "user", "content": text, "images": images}]}
    source = {"type": "base64", "media_type": "image/jpeg", "data": image}
    key, kind, part = {
        "chat": ("messages", "text", {"type": "image_url", "image_url": {"url": url}}),
        "responses": ("input", "input_text", {"type": "input_image", "image_url": url}),
        "messages": ("messages", "text", {"type": "image", "source": source}),
    }[api]
    content = [*[part] * len(images), {"type": kind, "text": text}]
    return head | {key: [{"role": "user", "content": content}]}


def reply_of(api: str, text: str) -> tuple[Json, list[Json]]:
    """The plain reply, and the same as events."""
    usage, said = {"input_tokens": 900, "output_tokens": 9}, {"role": "assistant", "content": text}
    whole: Json
    if api == "chat":
        whole = {"usage": {"prompt_tokens": 900, "completion_tokens": 9, "total_tokens": 909}}
        end = whole | {"choices": [{"delta": {}, "finish_reason": "stop"}]}
        whole["choices"] = [{"message": said, "finish_reason": "stop"}]
        return whole, [{"choices": [{"delta": said}]}, end]
    if api == "responses":
        item = said | {"type": "message", "content": [{"type": "output_text", "text": text}]}
        whole = {"status": "completed", "output": [item], "usage": usage}
        delta = {"type": "response.output_text.delta", "delta": text}
        return whole, [delta, {"type": "response.completed", "response": whole}]
    if api == "messages":
        block = {"type": "text", "text": text}
        return {"type": "message", "content": [block], "usage": usage}, [
            {"type": "message_start", "message": {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "message_stop"},
        ]
    if api == "gemini":
        content = {"content": {"role": "model", "parts": [{"text": text}]}}
        finish, whole = {"finishReason": "STOP"}, {"usageMetadata": {"promptTokenCount": 900}}
        events: list[Json] = [{"candidates": [content]}, whole | {"candidates": [finish]}]
        return whole | {"candidates": [content | finish]}, events
    whole = {"message": said} if api == "ollama" else {"response": text}
    done = {"done": True, "prompt_eval_count": 900}
    return whole | done, [whole | {"done": False}, done]


def pieces_of(api: str, kind: str | None, text: str) -> list[str]:
    """The body as it is written. The last piece is what makes it whole."""
    whole, documents = reply_of(api, text)
    events = [json.dumps(document) for document in documents]
    if kind is None:
        return [json.dumps(whole)[:-2], json.dumps(whole)[-2:]]
    if kind == JSON:
        return [f"[{events[0]}", f",\n{events[1]}]"]
    pieces = [f"data: {event}\n\n" if kind == SSE else f"{event}\n" for event in events]
    pieces[-1] += "data: [DONE]\n\n" if api == "chat" else ""
    return pieces
