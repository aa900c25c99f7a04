"""OpenAI Chat Completions, at OpenAI's paths and at Azure's."""

import json

import openai

from tests.apis.kit import Heard, Kit
from tests.fakes import completion, data_url


def arguments(question, image):
    parts = [{"type": "image_url", "image_url": {"url": data_url(image)}}] if image else []
    content = [*parts, {"type": "text", "text": question}]
    return {"model": "m", "messages": [{"role": "user", "content": content}]}


def whole(reply):
    return Heard(reply.choices[0].message.content, reply)


def streamed(chunks):
    text = "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)
    return Heard(text, chunks[0])


class ChatKit(Kit):
    name = "chat"
    unprocessable = openai.UnprocessableEntityError

    def reply(self, request, text):
        return completion(json.loads(request.content), text)

    def client(self, url, *, is_async=False):
        kind = openai.AsyncOpenAI if is_async else openai.OpenAI
        return kind(base_url=f"{url}/v1", api_key="key", max_retries=0)

    def ask(self, client, question, image, *, stream):
        reply = client.chat.completions.create(**arguments(question, image), stream=stream)
        return streamed(list(reply)) if stream else whole(reply)

    async def ask_async(self, client, question, image, *, stream):
        reply = await client.chat.completions.create(**arguments(question, image), stream=stream)
        return streamed([chunk async for chunk in reply]) if stream else whole(reply)


class AzureKit(ChatKit):
    name = "azure"

    def client(self, url, *, is_async=False):
        kind = openai.AsyncAzureOpenAI if is_async else openai.AzureOpenAI
        return kind(azure_endpoint=url, api_key="key", api_version="2024-10-21", max_retries=0)


KITS = [ChatKit(), AzureKit()]
