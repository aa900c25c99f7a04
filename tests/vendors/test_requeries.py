"""What a re-query may send, and which of its replies is a correction."""

import hashlib
import json

import httpx
import pytest

from tests.apis import messages, ollama_api, responses
from tests.apis.shapes import ask_with, chat_reply, gemini_reply, messages_reply, responses_reply
from tests.fakes import IMAGE
from tests.test_contract import KITS, QUESTION

TWO = messages.text_block("2")
CHAT, MESSAGES = KITS["chat"], KITS["messages"]


def incomplete(reason):
    fields = {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return lambda r: responses_reply(r, responses.message("2"), **fields)


def ollama_cut(name):
    def reply(request):
        event = KITS[name].said("2") | ollama_api.END | {"done_reason": "length"}
        is_plain = json.loads(request.content).get("stream") is False
        return httpx.Response(200, json=event) if is_plain else ollama_api.streamed(event)

    return reply


ENDINGS = [
    ("chat", "cut off", lambda r: chat_reply(r, {"content": "2"}, "length")),
    ("chat", "refused", lambda r: chat_reply(r, {"content": "2"}, "content_filter")),
    ("chat", "refused", lambda r: chat_reply(r, {"content": "2", "refusal": "No."})),
    ("responses", "cut off", incomplete("max_output_tokens")),
    ("responses", "refused", incomplete("content_filter")),
    ("messages", "cut off", lambda r: messages_reply(r, TWO, stop_reason="max_tokens")),
    ("messages", "cut off", lambda r: messages_reply(r, TWO, stop_reason="pause_turn")),
    ("messages", "refused", lambda r: messages_reply(r, TWO, stop_reason="refusal")),
    ("gemini", "cut off", lambda r: gemini_reply(r, {"text": "2"}, finishReason="MAX_TOKENS")),
    ("gemini", "refused", lambda r: gemini_reply(r, {"text": "2"}, finishReason="SAFETY")),
    *((name, "cut off", ollama_cut(name)) for name in ("ollama-chat", "ollama-generate")),
]


@pytest.mark.parametrize(("name", "why", "ending"), ENDINGS)
def test_a_reply_that_is_cut_or_refused_is_no_correction(vendor, stream, name, why, ending):
    kit = KITS[name]
    vendor.script(kit, "5", ending)
    heard = kit.ask(vendor.client(kit), QUESTION, IMAGE, stream=stream)
    assert heard.text != "2"
    assert vendor.outcome()[0] != "corrected"
    [failure] = vendor.reports[-1].unchecked
    assert (failure.code, why in failure.message) == ("requery_failed", True)


@pytest.mark.parametrize("kit", KITS.values(), ids=KITS)
def test_a_failed_call_is_told_from_a_repeated_answer(vendor, way, kit):
    client = vendor.client(kit, way, max_extra_calls=1)
    vendor.script(kit, "5", httpx.Response(500, json={"error": "down"}), "5", "5")
    for codes in (["requery_failed"], []):
        kit.ask(client, QUESTION, IMAGE, stream=False)
        assert vendor.outcome()[1] == codes


@pytest.mark.parametrize("name", ["chat", "azure", "responses", "messages"])
def test_the_id_of_one_call_goes_on_no_other(vendor, way, name):
    kit, headers = KITS[name], {"X-Client-Request-Id": "1", "Idempotency-Key": "2", "X-Team": "3"}
    vendor.script(kit, "I can't see an image.", "Green.", "Yellow.", "5", "2")
    client = vendor.client(kit, way)
    for _ in range(2):
        ask_with(kit, client, QUESTION, IMAGE, extra_headers=headers)
    sent = [[name for name in headers if name in request.headers] for request in vendor.requests]
    assert sent == [[*headers], ["X-Team"], ["X-Team"], [*headers], ["X-Team"]]


def signature(history):
    return hashlib.sha256(json.dumps(history, sort_keys=True).encode()).hexdigest()


def thought(history):
    return {"type": "thinking", "thinking": "Hm.", "signature": signature(history)}


def claude(text):
    """It signs its thinking for all that came before, and checks each block that comes back."""

    def reply(request):
        history = json.loads(request.content)["messages"]
        for at, message in enumerate(history):
            blocks = message["content"] if isinstance(message["content"], list) else []
            signed = {block.get("signature") or block.get("data") for block in blocks} - {None}
            if signed - {signature(history[:at])} or not message["content"]:
                return httpx.Response(400, json={"error": {"message": "Bound to another."}})
        hidden = {"type": "redacted_thinking", "data": signature(history)}
        return messages_reply(request, thought(history), hidden, messages.text_block(text))

    return reply


def answered(client, history, stream):
    given = {"model": "m", "max_tokens": 50, "messages": history}
    if stream:
        with client.messages.stream(**given) as events:
            content = events.get_final_message().content
    else:
        content = client.messages.create(**given).content
    fields = {"type", "text", "thinking", "signature", "data"}
    return {"role": "assistant", "content": [b.model_dump(include=fields) for b in content]}


@pytest.mark.parametrize(
    ("answers", "kinds"),
    [(["2"], ["thinking", "redacted_thinking", "text"]), (["5", "2"], ["text"])],
    ids=["pass", "corrected"],
)
def test_claude_takes_back_the_reply_that_was_delivered(vendor, way, stream, answers, kinds):
    vendor.script(MESSAGES, *map(claude, [*answers, "Welcome."]))
    client, history = vendor.client(MESSAGES, way), messages.arguments(QUESTION, IMAGE)["messages"]
    reply = answered(client, history, stream)
    assert [block["type"] for block in reply["content"]] == kinds
    assert reply["content"][-1]["text"] == "2"
    history += [reply, {"role": "user", "content": "Thanks."}]
    assert answered(client, history, stream)["content"][-1]["text"] == "Welcome."


def test_a_requery_in_a_tool_loop_keeps_only_the_thinking_before_its_change(vendor, way):
    history = [{"role": "user", "content": "Hello."}]
    history.append({"role": "assistant", "content": [thought(history), messages.text_block("Hi.")]})
    history.append({"role": "user", "content": QUESTION})
    call = {"type": "tool_use", "id": "t", "name": "look", "input": {}}
    history.append({"role": "assistant", "content": [thought(history), call]})
    result = {"type": "tool_result", "tool_use_id": "t", "content": [messages.image_block(IMAGE)]}
    history.append({"role": "user", "content": [result]})
    vendor.script(MESSAGES, claude("5"), claude("2"))
    assert answered(vendor.client(MESSAGES, way), history, False)["content"] == [TWO]
    again = json.loads(vendor.requests[1].content)["messages"]
    assert (again[:2], again[3]["content"]) == (history[:2], [call])


@pytest.mark.parametrize(
    ("fields", "is_kept"),
    [
        ({"thinking_blocks": [thought([])]}, False),
        ({"provider_specific_fields": {"thinking_blocks": [thought([])]}}, False),
        ({"reasoning_details": [thought([]) | {"format": "anthropic-claude-v1"}]}, False),
        ({"reasoning_details": [thought([]) | {"format": "google-gemini-v1"}]}, True),
    ],
)
def test_claude_s_thinking_behind_a_gateway(vendor, stream, fields, is_kept):
    vendor.script(CHAT, "5", lambda request: chat_reply(request, {"content": "2"} | fields))
    heard = CHAT.ask(vendor.client(CHAT), QUESTION, IMAGE, stream=stream)
    assert (heard.text, signature([]) in heard.reply.to_json(warnings=False)) == ("2", is_kept)
