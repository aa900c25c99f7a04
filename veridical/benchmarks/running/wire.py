"""A one-turn Chat Completions request, and the text of its reply."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import httpx

from veridical._errors import UpstreamError
from veridical._json import Json, dump, load_object
from veridical.guard.dialects import CHAT
from veridical.guard.exchange import data_url
from veridical.guard.http import wire
from veridical.perception.pdf import is_pdf

_URL = "http://upstream/v1/chat/completions"


@dataclass(frozen=True)
class ChatReply:
    text: str
    body: Json


def chat_request(
    fields: Json, prompt: str, images: Sequence[bytes], later: Sequence[Json] = ()
) -> httpx.Request:
    """`fields` has the model and the like. `later` has the messages after the first."""
    parts = [_part(image) for image in images]
    content = [*parts, {"type": "text", "text": prompt}] if parts else prompt
    body = fields | {"messages": [{"role": "user", "content": content}, *later]}
    headers = {"content-type": "application/json"}
    return httpx.Request("POST", _URL, headers=headers, content=dump(body))


def _part(image: bytes) -> Json:
    if not is_pdf(image):
        return {"type": "image_url", "image_url": {"url": data_url(image)}}
    url = f"data:application/pdf;base64,{base64.b64encode(image).decode()}"
    return {"type": "file", "file": {"filename": "document.pdf", "file_data": url}}


async def read_reply(response: httpx.Response) -> ChatReply:
    """Raises `UpstreamError` unless it holds an answer."""
    body = load_object(await wire.read(response)) or {}
    answers = CHAT.answers([body]) if response.status_code == 200 else []
    if not answers:
        raise UpstreamError(f"The model gave status {response.status_code}, and no answer.")
    return ChatReply(answers[0].text, body)
