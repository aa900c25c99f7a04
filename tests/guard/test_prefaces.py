"""In every API, counter-evidence goes before the question and leaves the image alone."""

import base64

import httpx
import pytest

from tests.fakes import IMAGE
from veridical.guard.dialects import dialect_of
from veridical.guard.exchange import Requery, data_url

DATA, URL = base64.b64encode(IMAGE).decode(), data_url(IMAGE)
SOURCE = {"type": "base64", "media_type": "image/png", "data": DATA}


def user(*parts):
    return [{"role": "user", "content": list(parts)}]


TEXT = {"type": "text", "text": "Q?"}
REQUESTS = {
    "/v1/chat/completions": {
        "messages": user({"type": "image_url", "image_url": {"url": URL}}, TEXT)
    },
    "/v1/responses": {
        "input": user({"type": "input_image", "image_url": URL}, TEXT | {"type": "input_text"})
    },
    "/v1/messages": {"messages": user({"type": "image", "source": SOURCE}, TEXT)},
    "/v1/models/m:generateContent": {
        "contents": [
            {"parts": [{"inlineData": {"mimeType": "image/png", "data": DATA}}, {"text": "Q?"}]}
        ]
    },
    "/api/chat": {"messages": [{"role": "user", "content": "Q?", "images": [DATA]}]},
    "/api/generate": {"prompt": "Q?", "images": [DATA]},
}


@pytest.mark.parametrize("path", REQUESTS)
def test_the_preface_comes_first(path):
    dialect = dialect_of("POST", httpx.URL(path))
    revised = dialect.read(dialect.revise(REQUESTS[path], Requery(preface="Look.")))
    assert revised.question.split() == ["Look.", "Q?"]
    assert [attachment.data for attachment in revised.attachments] == [IMAGE]
    assert dialect.read(REQUESTS[path]).question == "Q?"
