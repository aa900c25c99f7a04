"""What is particular to Gemini: its SDK through the real app, over a scripted upstream."""

import base64
import json
from contextlib import ExitStack, suppress

import httpx
import pytest
from google.genai import errors, types
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.apis.gemini import KIT, said, streamed
from tests.fakes import IMAGE, Scripted, engine_seeing, event_stream, scene, serving
from veridical._errors import InputError, UpstreamError
from veridical.guard.dialects.gemini import Gemini, GeminiArray, GeminiEvents
from veridical.guard.exchange import Attachment, Probe, Requery
from veridical.guard.http import streams
from veridical.reasoning.text.answer import Answer, ToolCall
from veridical.server.app import create_app

QUESTION = "How many dogs are there?"
PHOTO = types.Part.from_bytes(data=IMAGE, mime_type="image/png")
BLOB = {"mime_type": "image/png", "data": base64.urlsafe_b64encode(IMAGE).decode()}
COUNT = {"contents": [{"parts": [{"inline_data": BLOB}, {"text": QUESTION}]}]}
GENERATE = "/v1beta/models/m:generateContent"
LINK = "https://example.invalid/a.png"
CALL = {"functionCall": {"name": "look", "args": {}}, "thoughtSignature": "c2ln"}
RESULT = {"name": "look", "response": {"place": "Zürich"}, "parts": [{"inlineData": BLOB}]}
AGENT = [
    {"role": "user", "parts": [{"text": QUESTION}]},
    {"role": "model", "parts": [CALL]},
    {"role": "user", "parts": [{"functionResponse": RESULT}]},
]


class Upstream(Scripted):
    async def send(self, request):
        if isinstance(self.replies[0], str):
            self.replies[0] = KIT.reply(request, self.replies[0])
        return await super().send(request)


@pytest.fixture
def proxy():
    with ExitStack() as stack:

        def start(*replies):
            upstream = Upstream(*replies)
            app = create_app(engine_seeing(scene("dog", "dog")), upstream)
            url = stack.enter_context(serving(app))
            return stack.enter_context(KIT.client(url)), url, upstream.requests

        yield start


def test_an_image_in_a_function_response_is_checked_and_the_signature_survives(proxy):
    client, _, sent = proxy("5", "2")
    reply = client.models.generate_content(model="m", contents=AGENT)
    assert (reply.text, reply.usage_metadata.prompt_token_count) == ("2", 1800)
    first, second = (json.loads(request.content)["contents"] for request in sent)
    assert second[1:] == first[1:]
    assert second[1]["parts"][0]["thoughtSignature"] == "c2ln"
    assert "at most 2 dogs" in second[0]["parts"][0]["text"]


def test_function_responses_are_no_new_question():
    conversation = Gemini().read(
        {"contents": AGENT, "system_instruction": {"parts": {"text": "S"}}}
    )
    assert (conversation.question, conversation.instructions) == (QUESTION, "S")
    assert conversation.results == ('{"place": "Zürich"}',)
    assert conversation.attachments == (Attachment(IMAGE, from_tool=True),)
    assert "look" in conversation.other_text


def test_one_wrong_candidate_rejects_all_without_a_requery(proxy):
    two = said({"text": "2"}, finishReason="STOP")
    two["candidates"] += said({"text": "5"}, finishReason="STOP", index=1)["candidates"]
    client, _, sent = proxy(httpx.Response(200, json=two))
    config = {"candidate_count": 2}
    reply = client.models.generate_content(model="m", contents=[PHOTO, QUESTION], config=config)
    assert [c.finish_reason for c in reply.candidates] == ["OTHER", "OTHER"]
    assert reply.candidates[1].content.parts[0].text.startswith("Veridical")
    assert len(sent) == 1


@pytest.mark.parametrize("keep_alive_s", [0, 15])
def test_a_rejection_under_a_schema_is_a_422(proxy, monkeypatch, keep_alive_s):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", keep_alive_s)
    client, _, _ = proxy(*['{"count": 5}'] * 3)
    call = {"contents": [PHOTO, QUESTION], "config": {"response_mime_type": "application/json"}}
    with pytest.raises(errors.ClientError, match="at most 2 dogs") as error:
        list(client.models.generate_content_stream(model="m", **call))
    assert error.value.code == 422


def test_the_sdk_survives_keep_alives(proxy, monkeypatch):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", 0)
    assert KIT.ask(proxy("5", "2")[0], QUESTION, IMAGE, stream=True).text == "2"


@pytest.mark.parametrize("keep_alive_s", [0, 15])
def test_a_vertex_stream_without_sse_is_one_array(proxy, monkeypatch, keep_alive_s):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", keep_alive_s)
    path = "/v1/projects/p/locations/l/publishers/google/models/m:streamGenerateContent"
    events = httpx.post(proxy("5", "2")[1] + path, json=COUNT).json()
    assert events[0]["veridical"]["verdict"] == "corrected"
    assert Gemini().answers(events) == [Answer("2")]


@pytest.mark.parametrize("image", [None, IMAGE], ids=["flowing", "held"])
def test_a_cut_stream_raises(proxy, image):
    client, _, _ = proxy(streamed(said({"text": "2"})))
    with pytest.raises(errors.ServerError, match="broke off"):
        KIT.ask(client, QUESTION if image else "Tell me a joke.", image, stream=True)


def test_a_stream_is_whole_only_when_every_candidate_is():
    events = [said({"text": "2"}, finishReason="STOP"), said({"text": "2"}, index=1)]
    with pytest.raises(UpstreamError):
        GeminiEvents().split(streamed(*events).content)
    with pytest.raises(UpstreamError):
        GeminiArray().split(json.dumps(events).encode()[:-1])


def test_a_bare_error_in_a_stream_and_a_blocked_prompt_are_relayed(proxy):
    error = json.dumps({"error": {"code": 429, "message": "slow down"}}, indent=2).encode()
    blocked = streamed({"promptFeedback": {"blockReason": "SAFETY"}})
    client, _, _ = proxy(event_stream(streamed(said({"text": "2"})).content + error), blocked)
    with pytest.raises(errors.ClientError, match="slow down"):
        KIT.ask(client, QUESTION, IMAGE, stream=True)
    assert KIT.ask(client, QUESTION, IMAGE, stream=True).reply.prompt_feedback.block_reason


def test_thoughts_and_calls_are_not_the_answer():
    reply = [said({"text": "Five?", "thought": True}), said({"text": "2"}, CALL)]
    assert Gemini().answers(reply) == [Answer("2", (ToolCall("look", "{}"),), reasoning="Five?")]


def test_usage_is_summed_by_modality(proxy):
    by_modality = [{"modality": "IMAGE", "tokenCount": 258}]
    usage = {"usageMetadata": {"promptTokenCount": 900, "promptTokensDetails": by_modality}}
    replies = (said({"text": text}, finishReason="STOP") | usage for text in "52")
    client, _, _ = proxy(*(httpx.Response(200, json=reply) for reply in replies))
    reply = client.models.generate_content(model="m", contents=[PHOTO, QUESTION])
    assert [count.token_count for count in reply.usage_metadata.prompt_tokens_details] == [516]


def test_what_we_cannot_see_is_opaque():
    parts = [
        {"fileData": {"file_uri": LINK}},
        {"fileData": {"fileUri": "gs://bucket/a.png"}},
        {"inlineData": BLOB | {"mime_type": "application/pdf"}},
        {"hologram": {}},
        {"thoughtSignature": "c2ln"},
    ]
    conversation = Gemini().read({"contents": {"parts": parts}, "cached_content": "c"})
    opaque = (Attachment(None, url=LINK), *[Attachment(None)] * 3, Attachment(None, turn=1))
    assert (conversation.attachments, conversation.can_requery) == (opaque, False)


@pytest.mark.parametrize(
    ("tool", "can"), [("googleSearch", False), ("function_declarations", True)]
)
def test_hosted_tools_are_not_run_twice(proxy, tool, can):
    _, url, sent = proxy("5", "2")
    httpx.post(url + GENERATE, json=COUNT | {"tools": [{tool: {}}]}, timeout=60)
    assert len(sent) == (2 if can else 1)


def test_an_image_beside_the_parts_is_named(proxy):
    earlier = [{"parts": [{"text": "Hi."}]}, {"role": "model", "parts": [{"text": "Hello."}]}]
    asked = {"role": "user", "parts": [{"text": "Describe the attached image."}], "image": "x"}
    url = proxy("The image shows a red car.")[1] + GENERATE
    reply = httpx.post(url, json={"contents": [*earlier, asked]}, timeout=60).json()
    assert "contents[2].image" in reply["candidates"][0]["finishMessage"]


def test_a_revision_inlines_a_link_and_frees_an_aside():
    link = {"file_data": {"file_uri": LINK, "display_name": "a"}, "mediaResolution": {}}
    config = {"response_schema": {}, "max_output_tokens": 5, "seed": 1}
    request = {"contents": {"parts": link}, "generation_config": config, "unknown": 1}
    revised = Gemini().revise(request, Requery({0: IMAGE}, "Look.", IMAGE, is_aside=True))
    assert Gemini().read(revised).attachments == (Attachment(IMAGE),) * 2
    part = revised["contents"]["parts"][0]
    assert (set(part), part["inlineData"]["display_name"]) == (
        {"inlineData", "mediaResolution"},
        "a",
    )
    assert revised["generation_config"] == {"max_output_tokens": 400, "seed": 1}
    assert revised["unknown"] == 1
    assert "file_data" in link


@pytest.mark.parametrize("from_tool", [False, True])
def test_a_probe_is_a_valid_request_with_no_tools(from_tool):
    body = Gemini().probe(COUNT | {"tools": [{}]}, Probe("Colour?", (IMAGE,), from_tool))
    assert set(body) == {"contents", "generationConfig"}
    assert all(types.Content.model_validate_json(json.dumps(c)) for c in body["contents"])
    assert Gemini().read(body).attachments == (Attachment(IMAGE, from_tool=from_tool),)


def shaped(**fields):
    """An object with some of these fields, a list of such, or any other JSON."""
    one = st.fixed_dictionaries({}, optional=fields)
    return st.one_of(one, st.lists(one | ANY, max_size=3), ANY)


ANY = st.sampled_from([None, True, 0, 2, 1.5, "", "user", "model", "image/png", "é", [], {}, [[1]]])
MEDIA = shaped(data=ANY, mime_type=ANY, fileUri=ANY)
PARTS = shaped(
    text=ANY,
    thought=ANY,
    inlineData=MEDIA,
    file_data=MEDIA,
    functionResponse=shaped(response=ANY, parts=shaped(inlineData=MEDIA)),
)
CONTENT = shaped(role=ANY, parts=PARTS)
CONFIG = shaped(candidateCount=ANY, maxOutputTokens=ANY, responseFormat=shaped(text=MEDIA))
REQUESTS = st.fixed_dictionaries(
    {"contents": CONTENT},
    optional={"systemInstruction": CONTENT, "generationConfig": CONFIG, "tools": ANY},
)
REPLIES = shaped(
    candidates=shaped(content=CONTENT, index=ANY, finishReason=ANY),
    usageMetadata=shaped(promptTokenCount=ANY, promptTokensDetails=shaped(modality=ANY)),
    promptFeedback=ANY,
)


@settings(max_examples=150)
@given(REQUESTS, REPLIES)
def test_no_json_crashes_it(request, reply):
    dialect, events = GeminiArray(), []
    with suppress(UpstreamError):
        events = dialect.split(json.dumps(reply).encode())
        GeminiEvents().split(streamed(*events).content)
    dialect.answers(events)
    dialect.prompt_tokens(events)
    dialect.add_usage(events, events[:1])
    with suppress(InputError):
        count = len(dialect.read(request).attachments)
        revised = dialect.revise(
            request, Requery(dict.fromkeys(range(count), IMAGE), "H", None, True)
        )
        assert [each.data for each in dialect.read(revised).attachments] == [IMAGE] * count
        dialect.refusal(request, events, "No.", True)
