"""Which words of a reply are its answer, and where an image may have come from."""

import httpx
import pytest

from tests.apis import chat, messages, responses
from tests.apis.shapes import ask_with, chat_reply, gemini_reply, messages_reply, responses_reply
from tests.fakes import IMAGE
from tests.test_contract import KITS, QUESTION

CHAT = KITS["chat"]
BREED = "What breed is the dog in the attached photo?"
MIRAGE = "The dog in the photo is a golden retriever lying on a red sofa."
SEARCH = {"type": "web_search_call", "id": "w", "status": "completed"}
FETCH = {"type": "server_tool_use", "id": "s", "name": "web_fetch", "input": {}}
FETCHED = {"urlContextMetadata": {"urlMetadata": [{"retrievedUrl": "https://example.com/a.png"}]}}
CITED = {"annotations": [{"type": "url_citation"}]}
HOSTED = {
    "chat": ({"web_search_options": {}}, lambda r: chat_reply(r, {"content": MIRAGE} | CITED)),
    "responses": (
        {"tools": [{"type": "web_search"}]},
        lambda r: responses_reply(r, SEARCH, responses.message(MIRAGE)),
    ),
    "messages": (
        {"tools": [{"type": "web_fetch_20250910", "name": "web_fetch"}]},
        lambda r: messages_reply(r, FETCH, messages.text_block(MIRAGE)),
    ),
    "gemini": (
        {"config": {"tools": [{"url_context": {}}]}},
        lambda r: gemini_reply(r, {"text": MIRAGE}, **FETCHED),
    ),
}
LOOK = {"name": "look", "arguments": "{}"}
FUNCTIONS = {"tools": [{"type": "function", "function": {"name": "look"}}]}
OWN = {
    "chat": (FUNCTIONS, lambda r: chat_reply(r, {"tool_calls": [{"id": "c", "function": LOOK}]})),
    "responses": (
        {"tools": [{"type": "function", "name": "look"}]},
        lambda r: responses_reply(r, LOOK | {"type": "function_call", "call_id": "c"}),
    ),
    "messages": (
        {"tools": [{"name": "look", "input_schema": {"type": "object"}}]},
        lambda r: messages_reply(r, {"type": "tool_use", "id": "t", "name": "look", "input": {}}),
    ),
    "gemini": (
        {"config": {"tools": [{"function_declarations": [{"name": "look"}]}]}},
        lambda r: gemini_reply(r, {"functionCall": {"name": "look", "args": {}}}),
    ),
    "ollama-chat": (FUNCTIONS, lambda r: ollama_call()),
}


def ollama_call():
    message = {"role": "assistant", "tool_calls": [{"function": LOOK | {"arguments": {}}}]}
    return httpx.Response(200, json={"message": message, "done": True})


@pytest.mark.parametrize(
    ("name", "fields", "used", "code"),
    [
        *((name, *case, "opaque_image") for name, case in HOSTED.items()),
        *((name, *case, "tool_call") for name, case in OWN.items()),
    ],
)
def test_a_tool_may_reach_an_image_only_if_it_is_used(vendor, name, fields, used, code):
    kit = KITS[name]
    client = vendor.client(kit)
    vendor.script(kit, used, MIRAGE)
    ask_with(kit, client, BREED, None, **fields)
    assert vendor.reports[-1].verdict == "unchecked"
    assert code in vendor.outcome()[1]
    ask_with(kit, client, BREED, None, **fields)
    report = vendor.reports[-1]
    assert (report.verdict, report.findings[0].kind) == ("rejected", "missing_image")


@pytest.mark.parametrize(
    ("question", "image", "answer", "outcome"),
    [
        (BREED, None, MIRAGE, ("unchecked", ["opaque_image"])),
        ("What is 7 times 8?", None, "56", ("pass", [])),
        (QUESTION, IMAGE, "5", ("rejected", [])),
    ],
    ids=["may be the image", "no image is meant", "beside an image"],
)
def test_files_in_a_tool_s_container(vendor, question, image, answer, outcome):
    kit, container = KITS["responses"], {"type": "auto", "file_ids": ["file-1"]}
    vendor.script(kit, answer)
    tools = [{"type": "code_interpreter", "container": container}]
    ask_with(kit, vendor.client(kit), question, image, tools=tools)
    assert vendor.outcome() == outcome


def begun(name, text):
    if name == "gemini":
        return {"role": "model", "parts": [{"text": text}]}
    state = {"status": "in_progress"} if name == "responses" else {}
    return {"role": "assistant", "content": text} | state


@pytest.mark.parametrize("name", ["chat", "responses", "messages", "gemini", "ollama-chat"])
def test_a_reply_continues_its_prefill(vendor, name):
    kit = KITS[name]
    client = vendor.client(kit)
    vendor.script(kit, " elephant.", " are 5.", " are 2.")
    history = [begun(name, "No, there is no")]
    ask_with(kit, client, "Is there an elephant in this photo?", IMAGE, history=history)
    report = vendor.reports[-1]
    assert (report.verdict, report.answer) == ("pass", "No, there is no elephant.")
    assert {claim.status for claim in report.claims} == {"supported"}
    reply = ask_with(kit, client, QUESTION, IMAGE, history=[begun(name, "There")])
    assert (vendor.reports[-1].verdict, vendor.reports[-1].answer) == ("corrected", "There are 2.")
    assert "There are" not in reply.model_dump_json(exclude={"veridical"}, warnings=False)


def test_a_false_claim_that_a_prefill_begins(vendor):
    kit = KITS["messages"]
    vendor.script(kit, " 5}")
    history = [begun(kit.name, '{"dogs":')]
    ask_with(kit, vendor.client(kit, max_extra_calls=0), QUESTION, IMAGE, history=history)
    assert [claim.status for claim in vendor.reports[-1].claims] == ["contradicted"]


@pytest.mark.parametrize(
    ("last", "reply"),
    [("There are", "There are 2 dogs."), ("There are 5 dogs.", "two"), ("5", "2")],
    ids=["repeated", "finished", "begun anew"],
)
def test_a_last_message_that_the_server_did_not_continue(vendor, last, reply):
    vendor.script(CHAT, reply)
    ask_with(CHAT, vendor.client(CHAT), QUESTION, IMAGE, history=[begun("chat", last)])
    assert (vendor.reports[-1].verdict, vendor.reports[-1].answer) == ("pass", reply)


def speaking(transcript):
    audio = {"id": "a", "data": "UklGRg==", "transcript": transcript}
    return lambda request: chat_reply(request, {"content": None, "audio": audio})


def test_speech_is_read_from_its_transcript(vendor, stream):
    vendor.script(CHAT, speaking("There are 5 dogs."), speaking("There are 2 dogs."))
    reply = CHAT.ask(vendor.client(CHAT), QUESTION, IMAGE, stream=stream).reply
    [choice] = reply.to_dict(warnings=False)["choices"]
    assert choice["delta" if stream else "message"]["audio"]["transcript"] == "There are 2 dogs."
    assert vendor.outcome() == ("corrected", [])


def test_speech_with_no_transcript_is_unchecked(vendor):
    sound = {"inlineData": {"mimeType": "audio/wav", "data": "UklGRg=="}}
    vendor.script(CHAT, speaking(None), lambda request: gemini_reply(request, sound))
    api = vendor.client(CHAT).chat.completions.with_raw_response
    first = api.create(**chat.arguments(QUESTION, IMAGE))
    second = ask_with(KITS["gemini"], vendor.client(KITS["gemini"]), QUESTION, IMAGE)
    for headers in (first.headers, second.sdk_http_response.headers):
        assert headers["x-veridical-verdict"] == "unchecked"


@pytest.mark.parametrize(
    "form", ["<think>{}</think>\n{}", "{}\n</think>\n\n{}", "<thinking>{}</thinking>\n{}"]
)
@pytest.mark.parametrize("name", ["chat", "responses", "messages", "gemini", "ollama-chat"])
def test_thinking_in_the_text_is_not_the_answer(vendor, name, form):
    kit = KITS[name]
    client = vendor.client(kit, max_extra_calls=0)
    wrong, right = "I can't see an image. Wait. There are 5 dogs.", "There are 2 dogs."
    vendor.script(kit, form.format(wrong, right), form.format(right, "There are 5 dogs."))
    for verdict in ("pass", "rejected"):
        kit.ask(client, QUESTION, IMAGE, stream=True)
        assert vendor.outcome() == (verdict, [])
