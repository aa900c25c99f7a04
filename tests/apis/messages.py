"""Anthropic Messages, for the contract test."""

import base64
import json
import uuid

import anthropic
import httpx

from tests.apis.kit import Heard, Kit
from tests.apis.responses import named_stream


def text_block(text):
    return {"type": "text", "text": text}


def image_block(image):
    data = base64.b64encode(image).decode()
    return {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}


def body(*content):
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": list(content),
        "stop_reason": "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 900, "output_tokens": 5},
        "vendor_field": 7,
    }


def events_of(message):
    usage = message["usage"]
    begun = message | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    events = [{"type": "message_start", "message": begun}, {"type": "ping"}]
    for index, block in enumerate(message["content"]):
        kind, deltas = block["type"], []
        if kind in ("text", "thinking"):
            pieces = (block[kind][:1], block[kind][1:])
            deltas = [{"type": f"{kind}_delta", kind: piece} for piece in pieces]
        empty = block | {kind: ""} if deltas else block
        events += [
            {"type": "content_block_start", "index": index, "content_block": empty},
            *({"type": "content_block_delta", "index": index, "delta": d} for d in deltas),
            {"type": "content_block_stop", "index": index},
        ]
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    counted = {"output_tokens": usage["output_tokens"]}
    events.append({"type": "message_delta", "delta": ending, "usage": counted})
    return [*events, {"type": "message_stop"}]


def served(message, stream):
    return named_stream(events_of(message)) if stream else httpx.Response(200, json=message)


def arguments(question, image):
    content = [*([image_block(image)] if image else []), text_block(question)]
    return {"model": "m", "max_tokens": 50, "messages": [{"role": "user", "content": content}]}


def _heard(events):
    deltas = (event.delta for event in events if event.type == "content_block_delta")
    return Heard("".join(delta.text for delta in deltas), events[0])


class MessagesKit(Kit):
    name = "messages"
    unprocessable = anthropic.UnprocessableEntityError

    def reply(self, request, text):
        return served(body(text_block(text)), json.loads(request.content).get("stream"))

    def client(self, url, *, is_async=False):
        kind = anthropic.AsyncAnthropic if is_async else anthropic.Anthropic
        return kind(base_url=url, api_key="sk-1", max_retries=0)

    def ask(self, client, question, image, *, stream):
        reply = client.messages.create(**arguments(question, image), stream=stream)
        return _heard(list(reply)) if stream else Heard(reply.content[0].text, reply)

    async def ask_async(self, client, question, image, *, stream):
        reply = await client.messages.create(**arguments(question, image), stream=stream)
        return _heard([e async for e in reply]) if stream else Heard(reply.content[0].text, reply)


KIT = MessagesKit()
