"""A lost image is found among many tool results, in whatever form it was left."""

import json

import pytest
from fastapi.testclient import TestClient

from tests.fakes import Scripted, engine_seeing, scene
from veridical.server.app import create_app

pytestmark = pytest.mark.models

DATA = "A" * 24
RECORDS = json.dumps([{"type": "box", "image": "nginx:1.2", "tags": ["<b>", "[1]"]}] * 5)
LINK = '{"photo": "https://shop.example/1.jpg"}'
TRACES = {
    "an MCP image object": [
        '{"type": "image", "data": "x"}',
        json.dumps('{"TYPE": "IMAGE", "DATA": "x"}'),
        f'{{"data": "{DATA}", "mimeType": "image/png"}}',
    ],
    "base64 image data": [
        f"data:image/png;base64,{DATA}",
        *(f"{start}{DATA}" for start in ("iVBORw0KGgo", "/9j/", r"\/9j\/", "R0lGOD", "UklGR")),
    ],
    "a Markdown image link": ["![a](b)"],
    "an image marker": [
        *("[Image #2]", "[İMAGE 2]", "[img]", "[photo: x]", "[Picture omitted]", "[screenshot]"),
        *("[attached image]", "[pasted image]", "[uploaded image]", "[object Blob]", "\ufffc"),
        *("<image>", "<img 1>", "<|image_pad|>", "<__media__>", "<PIL.Image.Image at 0x1>"),
    ],
    "an HTML image tag": ['<IMG src="a">'],
    "a link to an image": ["https://shop.example/a.WEBP?s=1"],
    "an image's file path": ["Zürich/東京.heic"],
}


def messages_after(results):
    calls = [{"role": "tool", "tool_call_id": "c", "content": text} for text in results]
    messages = [{"role": "user", "content": "What is shown in this screenshot?"}, *calls]
    upstream = Scripted("The screenshot shows a red dog beside two blue kites.")
    client = TestClient(create_app(engine_seeing(scene()), upstream), "http://localhost")
    reply = client.post("/v1/chat/completions", json={"model": "m", "messages": messages})
    return [finding["message"] for finding in reply.json()["veridical"]["findings"]]


@pytest.mark.parametrize(("what", "trace"), [(w, t) for w, each in TRACES.items() for t in each])
def test_each_form_of_trace_is_named(what, trace):
    [message] = messages_after([RECORDS, f"{RECORDS} {trace} {RECORDS}", RECORDS])
    assert f"a tool result holds {what}" in message


@pytest.mark.parametrize(
    ("results", "named"),
    [
        (["[Image #7]", *[LINK] * 99], "[Image #7]"),
        (["[Image #7]", "[Image #8]", LINK], "[Image #8]"),
        (["old.png", "new.png", *[RECORDS] * 98], "new.png"),
        (["![a](b) [Image #7]", "new.png"], "new.png"),
        ([RECORDS] * 100, "the request holds none"),
    ],
)
def test_the_surest_trace_is_named_and_of_those_the_newest(results, named):
    [message] = messages_after(results)
    assert named in message
