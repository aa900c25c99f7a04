"""Gemini, and the google-genai SDK."""

import json

import httpx
from google import genai
from google.genai import errors, types

from tests.apis.kit import Heard, Kit
from tests.fakes import event_stream

USAGE = {"promptTokenCount": 900, "candidatesTokenCount": 5, "totalTokenCount": 905}


def said(*parts, **fields):
    """A reply, or one event of a stream, with one candidate."""
    candidate = {"content": {"role": "model", "parts": list(parts)}, **fields}
    return {"candidates": [candidate], "usageMetadata": USAGE, "modelVersion": "m"}


def streamed(*events):
    return event_stream("".join(f"data: {json.dumps(e)}\r\n\r\n" for e in events).encode())


def _call(question, image):
    images = [types.Part.from_bytes(data=image, mime_type="image/png")] if image else []
    return {"model": "m", "contents": [*images, question]}


def _heard(replies):
    return Heard("".join(reply.text or "" for reply in replies), replies[0])


class Gemini(Kit):
    name = "gemini"
    unprocessable = errors.ClientError

    def reply(self, request, text):
        if request.url.path.endswith(":generateContent"):
            return httpx.Response(200, json=said({"text": text}, finishReason="STOP"))
        events = [said({"text": text[:1]}), said({"text": text[1:]}, finishReason="STOP")]
        if request.url.params.get("alt") == "sse":
            return streamed(*events)
        return httpx.Response(200, json=events)

    def client(self, url, *, is_async=False):
        """One client serves both ways: `ask_async` uses its `aio`."""
        return genai.Client(vertexai=False, api_key="key-1", http_options={"base_url": url})

    def ask(self, client, question, image, *, stream):
        if stream:
            return _heard(list(client.models.generate_content_stream(**_call(question, image))))
        return _heard([client.models.generate_content(**_call(question, image))])

    async def ask_async(self, client, question, image, *, stream):
        if stream:
            events = await client.aio.models.generate_content_stream(**_call(question, image))
            return _heard([event async for event in events])
        return _heard([await client.aio.models.generate_content(**_call(question, image))])


KIT = Gemini()
