"""Ollama's /api/chat and /api/generate, and the ollama SDK."""

import json

import httpx
import ollama

from tests.apis.kit import Heard, Kit

END = {"done": True, "done_reason": "stop", "prompt_eval_count": 900, "eval_count": 5}


def streamed(*events):
    content = "".join(json.dumps(event) + "\n" for event in events).encode()
    return httpx.Response(200, headers={"content-type": "application/x-ndjson"}, content=content)


class _Ollama(Kit):
    unprocessable = ollama.ResponseError

    def reply(self, request, text):
        if json.loads(request.content).get("stream") is False:
            return httpx.Response(200, json=self.said(text) | END)
        return streamed(self.said(text[:1]), self.said(text[1:]), self.said("") | END)

    def client(self, url, *, is_async=False):
        return (ollama.AsyncClient if is_async else ollama.Client)(host=url)

    def ask(self, client, question, image, *, stream):
        reply = self.call(client, question, image, stream=stream)
        return self._heard(list(reply) if stream else [reply])

    async def ask_async(self, client, question, image, *, stream):
        reply = await self.call(client, question, image, stream=stream)
        return self._heard([event async for event in reply] if stream else [reply])

    def _heard(self, replies):
        return Heard("".join(map(self.text_of, replies)), replies[0])


class OllamaChat(_Ollama):
    name = "ollama-chat"

    def said(self, text):
        return {"model": "m", "message": {"role": "assistant", "content": text}, "done": False}

    def call(self, client, question, image, **options):
        message = {"role": "user", "content": question, "images": [image] if image else None}
        return client.chat("m", [message], **options)

    def text_of(self, reply):
        return reply.message.content or ""


class OllamaGenerate(_Ollama):
    name = "ollama-generate"

    def said(self, text):
        return {"model": "m", "response": text, "done": False}

    def call(self, client, question, image, **options):
        return client.generate("m", question, images=[image] if image else None, **options)

    def text_of(self, reply):
        return reply.response or ""


KITS = [OllamaChat(), OllamaGenerate()]
