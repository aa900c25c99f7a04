"""Replies and requests that are more than a question and its text, in each API."""

import json

import httpx

from tests.apis import chat, gemini, messages, responses
from tests.fakes import event_stream
from veridical.guard.dialects import CHAT


def chat_reply(request, message, finish="stop", **fields):
    head = {"id": "c", "model": "m", "created": 1, "usage": {"prompt_tokens": 900}} | fields
    choice = {"index": 0, "finish_reason": finish}
    message = {"role": "assistant"} | message
    if not json.loads(request.content).get("stream"):
        return httpx.Response(200, json=head | {"choices": [choice | {"message": message}]})
    choices = [{"index": 0, "delta": message}, choice | {"delta": {}}]
    return event_stream(CHAT.join([head | {"choices": [each]} for each in choices]))


def responses_reply(request, *output, **fields):
    stream = json.loads(request.content).get("stream")
    return responses.served(responses.body(*output) | fields, stream)


def messages_reply(request, *content, **fields):
    stream = json.loads(request.content).get("stream")
    return messages.served(messages.body(*content) | fields, stream)


def gemini_reply(request, *parts, **fields):
    event = gemini.said(*parts, **{"finishReason": "STOP"} | fields)
    return (
        gemini.streamed(event) if "stream" in request.url.path else httpx.Response(200, json=event)
    )


def ask_with(kit, client, question, image, *, history=(), config=None, **fields):
    """The SDK's plain reply to a request with further fields, and further messages at its end."""
    if kit.name == "gemini":
        parts = [{"inline_data": {"data": image, "mime_type": "image/png"}}] if image else []
        contents = [{"role": "user", "parts": [*parts, {"text": question}]}, *history]
        return client.models.generate_content(model="m", contents=contents, config=config)
    if kit.name == "ollama-chat":
        asked = {"role": "user", "content": question, "images": [image] if image else None}
        return client.chat("m", [asked, *history], **fields)
    if kit.name == "responses":
        given = responses.arguments(question, image)
        return client.responses.create(**given | {"input": [*given["input"], *history]} | fields)
    given = (messages if kit.name == "messages" else chat).arguments(question, image)
    api = client.messages if kit.name == "messages" else client.chat.completions
    return api.create(**given | {"messages": [*given["messages"], *history]} | fields)
