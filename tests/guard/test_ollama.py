"""What is particular to Ollama: its SDK through the real app, over a scripted upstream."""

import base64
import json
from contextlib import ExitStack, suppress

import httpx
import ollama
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.apis.ollama_api import END, KITS, streamed
from tests.fakes import IMAGE, Scripted, engine_seeing, scene, serving
from veridical._errors import InputError, UpstreamError
from veridical.guard.dialects.ollama import OllamaChat, OllamaGenerate
from veridical.guard.exchange import Attachment, Probe, Requery
from veridical.guard.http import streams
from veridical.reasoning.text.answer import Answer, ToolCall
from veridical.server.app import create_app

QUESTION = "How many dogs are there?"
PHOTO = base64.b64encode(IMAGE).decode()
CHAT, GENERATE = KITS
CALLS = [{"function": {"name": "look", "arguments": {"done": True}}}]

both = pytest.mark.parametrize("kit", KITS, ids=lambda kit: kit.name)


@pytest.fixture
def proxy():
    with ExitStack() as stack:

        def start(*replies):
            upstream = Scripted(*replies)
            app = create_app(engine_seeing(scene("dog", "dog")), upstream)
            return stack.enter_context(serving(app)), upstream.requests

        yield start


def plain(kit, text, **fields):
    return httpx.Response(200, json=kit.said(text) | END | fields)


def stream(kit, text):
    return streamed(kit.said(text), kit.said("") | END)


def test_a_tool_s_image_is_checked(proxy):
    url, sent = proxy(plain(CHAT, "5"), plain(CHAT, "2"))
    messages = [
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "tool_calls": CALLS},
        {"role": "tool", "content": "Done.", "images": [IMAGE]},
    ]
    reply = CHAT.client(url).chat("m", messages)
    assert (reply.message.content, reply.prompt_eval_count) == ("2", 1800)
    first, second = (json.loads(request.content) for request in sent)
    assert second["messages"][1:] == first["messages"][1:]
    conversation = OllamaChat().read(first)
    assert (conversation.question, conversation.results) == (QUESTION, ("Done.",))
    assert conversation.attachments == (Attachment(IMAGE, from_tool=True),)


@both
def test_loading_a_model_passes_through_even_when_images_are_required(proxy, kit):
    url, _ = proxy(plain(kit, "", done_reason="load"))
    client = ollama.Client(url, headers={"x-veridical-image": "required"})
    assert (client.chat if kit is CHAT else client.generate)("m").done_reason == "load"


def test_a_refusal_is_a_stream_unless_stream_is_false_and_names_the_ignored_field(proxy):
    url, sent = proxy()
    request = {
        "messages": [{"role": "user", "content": "Describe the attached image."}],
        "images": [PHOTO],
    }
    reply = httpx.post(f"{url}/api/chat", json=request)
    first, last = map(json.loads, reply.text.splitlines())
    assert (reply.headers["content-type"], last["done"], sent) == ("application/x-ndjson", True, [])
    assert "the field images" in first["message"]["content"]


def test_a_misspelt_field_is_ignored_and_one_in_capitals_is_not():
    message = {"role": "user", "content": QUESTION, "image": PHOTO}
    assert OllamaChat().read({"messages": [message]}).ignored_field == "messages[0].image"
    assert OllamaGenerate().read({"prompt": QUESTION, "image": PHOTO}).ignored_field == "image"
    conversation = OllamaGenerate().read({"Prompt": QUESTION, "Images": [PHOTO]})
    assert (conversation.attachments, conversation.ignored_field) == ((Attachment(IMAGE),), None)


@both
@pytest.mark.parametrize("keep_alive_s", [0, 15])
def test_a_rejection_under_a_format_raises(proxy, monkeypatch, kit, keep_alive_s):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", keep_alive_s)
    url, _ = proxy(*(stream(kit, '{"count": 5}') for _ in range(3)))
    with pytest.raises(ollama.ResponseError, match="at most 2 dogs"):
        list(kit.call(kit.client(url), QUESTION, IMAGE, stream=True, format="json"))


@both
def test_the_sdk_survives_keep_alives(proxy, monkeypatch, kit):
    monkeypatch.setattr(streams, "KEEP_ALIVE_S", 0)
    url, _ = proxy(stream(kit, "5"), stream(kit, "2"))
    assert kit.ask(kit.client(url), QUESTION, IMAGE, stream=True).text == "2"


@both
@pytest.mark.parametrize("image", [None, IMAGE], ids=["flowing", "held"])
def test_a_cut_stream_raises(proxy, kit, image):
    url, _ = proxy(streamed(kit.said("2")))
    with pytest.raises(ollama.ResponseError, match="broke off"):
        kit.ask(kit.client(url), QUESTION if image else "Tell me a joke.", image, stream=True)


def test_context_is_opaque_and_a_rejected_answer_stays_out_of_it(proxy):
    url, sent = proxy(plain(GENERATE, "5", context=[1, 2, 3]))
    reply = GENERATE.call(GENERATE.client(url), QUESTION, IMAGE, context=[1])
    assert (reply.response[:9], reply.context, len(sent)) == ("Veridical", [1], 1)
    attachments = OllamaGenerate().read(json.loads(sent[0].content)).attachments
    assert attachments == (Attachment(IMAGE), Attachment(None, turn=1))


def test_audio_is_opaque():
    sound = base64.b64encode(b"RIFF\x24\0\0\0WAVEfmt ").decode()
    request = {"prompt": QUESTION, "images": [sound]}
    assert OllamaGenerate().read(request).attachments == (Attachment(None),)


def test_thinking_and_calls_are_not_the_answer():
    reply = [{"message": {"thinking": "Five?"}}, {"message": {"content": "2", "tool_calls": CALLS}}]
    calls = (ToolCall("look", '{"done": true}'),)
    assert OllamaChat().answers(reply) == [Answer("2", calls, reasoning="Five?")]
    reply = [{"response": "", "thinking": "Five?"}, {"response": "2"}]
    assert OllamaGenerate().answers(reply) == [Answer("2", reasoning="Five?")]


def test_an_aside_has_room_and_no_format():
    options = {"num_predict": 5, "stop": ["."], "seed": 1}
    request = {"prompt": "Q", "images": ["eA=="], "format": "json", "options": options, "new": 1}
    assert OllamaGenerate().revise(request, Requery({0: IMAGE}, "H", IMAGE, is_aside=True)) == {
        "prompt": "Q\nH",
        "images": [PHOTO, PHOTO],
        "options": {"num_predict": 400, "seed": 1},
        "new": 1,
    }


@pytest.mark.parametrize(
    ("dialect", "from_tool"),
    [(OllamaChat(), False), (OllamaChat(), True), (OllamaGenerate(), False)],
)
def test_a_probe_keeps_the_model_loaded_as_it_is(dialect, from_tool):
    request = {"model": "m", "keep_alive": -1, "format": "json", "options": {"num_ctx": 9000}}
    body = dialect.probe(request, Probe("Colour?", (IMAGE,), from_tool))
    assert (body["keep_alive"], body["options"]["num_ctx"], body.get("format")) == (-1, 9000, None)
    assert dialect.read(body).attachments == (Attachment(IMAGE, from_tool=from_tool),)


LEAF = st.sampled_from([None, True, 0, 2, 1.5, "", "user", "tool", "é", "data:", [], {}])
KEYS = st.sampled_from(["role", "content", "images", "thinking", "num_predict", "tool_calls"])
INNER = st.dictionaries(KEYS, LEAF | st.lists(LEAF, max_size=2), max_size=3)
FIELDS = "messages prompt images system options format message response done eval_count"
DOCUMENTS = st.dictionaries(
    st.sampled_from(FIELDS.split()), LEAF | INNER | st.lists(INNER | LEAF, max_size=3), min_size=3
)


@pytest.mark.parametrize("dialect", [OllamaChat(), OllamaGenerate()], ids=["chat", "generate"])
@settings(max_examples=100)
@given(DOCUMENTS, st.lists(DOCUMENTS, max_size=2))
def test_no_json_crashes_it(dialect, request, reply):
    with suppress(UpstreamError):
        dialect.split(dialect.join(reply))
    dialect.answers(reply)
    dialect.prompt_tokens(reply)
    dialect.add_usage(reply, reply[:1])
    with suppress(InputError):
        conversation = dialect.read(request)
        dialect.refusal(request, reply, "No.", True)
        dialect.probe(request, Probe("Colour?"))
        if conversation.can_requery:
            images = dict.fromkeys(range(len(conversation.attachments)), IMAGE)
            revised = dialect.read(dialect.revise(request, Requery(images, "H", IMAGE, True)))
            assert [each.data for each in revised.attachments] == [IMAGE] * (len(images) + 1)
