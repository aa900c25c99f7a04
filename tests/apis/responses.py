"""OpenAI Responses, for the contract test."""

import json
import uuid

import httpx
import openai

from tests.apis.kit import Heard, Kit
from tests.fakes import data_url, event_stream


def named_stream(events):
    frames = (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return event_stream("".join(frames).encode())


def message(text, **fields):
    part = {"type": "output_text", "text": text, "annotations": []}
    head = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant"}
    return head | {"status": "completed", "content": [part]} | fields


def body(*output):
    return {
        "id": f"resp_{uuid.uuid4().hex}",
        "object": "response",
        "created_at": 1,
        "model": "m",
        "status": "completed",
        "error": None,
        "output": list(output),
        "usage": {"input_tokens": 900, "output_tokens": 5, "total_tokens": 905},
        "vendor_field": 7,
    }


def events_of(response):
    begun = response | {"status": "in_progress", "output": [], "usage": None}
    events = [("created", {"response": begun}), ("in_progress", {"response": begun})]
    for at, item in enumerate(response["output"]):
        is_message = item["type"] == "message"
        empty = item | {"content": []} if is_message else item
        events.append(("output_item.added", {"output_index": at, "item": empty}))
        for index, part in enumerate(item["content"] if is_message else []):
            place = {"item_id": item["id"], "output_index": at, "content_index": index}
            events += [
                ("content_part.added", place | {"part": part | {"text": ""}}),
                ("output_text.delta", place | {"delta": part["text"][:1], "logprobs": []}),
                ("output_text.delta", place | {"delta": part["text"][1:], "logprobs": []}),
                ("output_text.done", place | {"text": part["text"], "logprobs": []}),
                ("content_part.done", place | {"part": part}),
            ]
        events.append(("output_item.done", {"output_index": at, "item": item}))
    events.append((response["status"], {"response": response}))
    return [
        {"type": f"response.{kind}", "sequence_number": number, **fields}
        for number, (kind, fields) in enumerate(events)
    ]


def served(response, stream):
    return named_stream(events_of(response)) if stream else httpx.Response(200, json=response)


def arguments(question, image):
    images = [{"type": "input_image", "image_url": data_url(image)}] if image else []
    content = [*images, {"type": "input_text", "text": question}]
    return {"model": "m", "input": [{"role": "user", "content": content}]}


def _heard(events):
    deltas = (event.delta for event in events if event.type == "response.output_text.delta")
    return Heard("".join(deltas), events[0])


class ResponsesKit(Kit):
    name = "responses"
    unprocessable = openai.UnprocessableEntityError

    def reply(self, request, text):
        return served(body(message(text)), json.loads(request.content).get("stream"))

    def client(self, url, *, is_async=False):
        kind = openai.AsyncOpenAI if is_async else openai.OpenAI
        return kind(base_url=f"{url}/v1", api_key="sk-1", max_retries=0)

    def ask(self, client, question, image, *, stream):
        reply = client.responses.create(**arguments(question, image), stream=stream)
        return _heard(list(reply)) if stream else Heard(reply.output_text, reply)

    async def ask_async(self, client, question, image, *, stream):
        reply = await client.responses.create(**arguments(question, image), stream=stream)
        return _heard([e async for e in reply]) if stream else Heard(reply.output_text, reply)


KIT = ResponsesKit()
