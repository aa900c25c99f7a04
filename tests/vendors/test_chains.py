"""The turn after a rejection, where the upstream stores the conversation."""

import json

import anthropic
import httpx
import pytest

from tests.apis import messages, responses
from tests.fakes import IMAGE
from tests.test_contract import KITS, QUESTION
from veridical.guard.http import chains

KIT = KITS["responses"]
BREED = "What breed is the dog in the attached photo?"
WRONG = "There are 5 dogs."
COUNT = responses.arguments(QUESTION, IMAGE)


class Store:
    """Responses with its stored state. `contexts` has what the model saw in each call."""

    def __init__(self, *answers):
        self.answers, self.stored, self.contexts = list(answers), {None: [], "conv_1": []}, []

    def __call__(self, request):
        if request.method == "DELETE":
            *_, name, _, item = request.url.path.split("/")
            self.stored[name] = [each for each in self.stored[name] if each.get("id") != item]
            return httpx.Response(200, json={})
        body = json.loads(request.content)
        given = body["input"]
        items = [{"role": "user", "content": given}] if isinstance(given, str) else given
        before = body.get("conversation") or body.get("previous_response_id")
        if before not in self.stored or any("id" in item for item in items):
            return httpx.Response(400, json={"error": {"code": "previous_response_not_found"}})
        self.contexts.append(context := self.stored[before] + items)
        thought = {"type": "reasoning", "id": f"rs_{len(self.contexts)}", "summary": []}
        response = responses.body(thought, responses.message(self.answers.pop(0)))
        self.stored[body.get("conversation", response["id"])] = context + response["output"]
        return responses.served(response, body.get("stream"))

    def last_heard(self):
        said = (item["content"] for item in self.contexts[-1] if "content" in item)
        return [each if isinstance(each, str) else each[-1]["text"] for each in said]


def create(client, stream, **fields):
    if not stream:
        return client.responses.create(**{"model": "m"} | fields)
    with client.responses.stream(**{"model": "m"} | fields) as events:
        return events.get_final_response()


def test_an_early_rejection_can_be_chained_to(vendor, way, stream):
    vendor.answer = store = Store("A beagle.")
    client = vendor.client(KIT, way)
    refusal = create(client, stream, input=BREED)
    assert (vendor.outcome()[0], vendor.requests) == ("rejected", [])
    again = responses.arguments("Here it is.", IMAGE)
    assert (
        create(client, stream, **again, previous_response_id=refusal.id).output_text == "A beagle."
    )
    assert store.last_heard()[::2] == [BREED, "Here it is."]


def test_the_next_turn_has_all_but_the_rejected_answers(vendor, way, stream):
    vendor.answer = store = Store("Hi.", WRONG, WRONG, "Ha.")
    client = vendor.client(KIT, way, max_extra_calls=0)
    reply = create(client, stream, input="Hello.")
    for _ in range(2):
        reply = create(client, stream, **COUNT, previous_response_id=reply.id)
        assert vendor.outcome()[0] == "rejected"
    create(client, stream, input="Tell me a joke.", previous_response_id=reply.id)
    heard = store.last_heard()
    assert heard[::2] == ["Hello.", QUESTION, QUESTION, "Tell me a joke."]
    assert (heard[1], WRONG in heard) == ("Hi.", False)
    assert store.contexts[-1][3] == COUNT["input"][0]


@pytest.mark.parametrize("other", ["worker", "key"])
def test_elsewhere_the_chain_goes_on_from_before_the_rejected_turn(vendor, other, monkeypatch):
    vendor.answer = store = Store("Hi.", WRONG, "Ha.")
    client = vendor.client(KIT)
    first = create(client, False, input="Hello.")
    refusal = create(client, False, **COUNT, previous_response_id=first.id)
    if other == "worker":
        monkeypatch.setattr(chains, "REFUSED", chains.RefusedTurns())
    else:
        client = client.with_options(api_key="sk-2")
    create(client, False, input="Tell me a joke.", previous_response_id=refusal.id)
    assert store.last_heard() == ["Hello.", "Hi.", "Tell me a joke."]


def test_a_refusal_s_message_can_be_sent_back(vendor):
    vendor.answer = store = Store("Ha.")
    client = vendor.client(KIT)
    [message] = create(client, False, input=BREED).output
    joke = {"role": "user", "content": "Tell me a joke."}
    reference = {"type": "item_reference", "id": message.id}
    assert create(client, False, input=[message, reference, joke]).output_text == "Ha."
    assert [item["role"] for item in store.contexts[-1]] == ["assistant", "user"]


def test_a_rejected_answer_is_deleted_from_its_conversation(vendor, way, stream):
    vendor.answer = store = Store("2", WRONG)
    client = vendor.client(KIT, way)
    for _ in range(2):
        create(client, stream, **COUNT, conversation="conv_1")
    kinds = [item.get("role") or item["type"] for item in store.stored["conv_1"]]
    assert kinds == ["user", "reasoning", "assistant", "user"]
    assert vendor.requests[-1].url.path == "/v1/conversations/conv_1/items/rs_2"
    assert vendor.requests[-1].headers["authorization"] == "Bearer sk-1"


def test_a_failed_deletion_is_logged_and_the_refusal_stands(vendor, caplog):
    vendor.script(KIT, WRONG, httpx.Response(403))
    reply = create(vendor.client(KIT), False, **COUNT, conversation={"id": "conv_1"})
    assert reply.output_text.startswith("Veridical")
    assert "couldn't be deleted from conversation 'conv_1'" in caplog.text


def test_claude_s_thread_is_not_continued_from_a_rejected_answer(vendor):
    kit, stored = KITS["messages"], messages.body(messages.text_block(WRONG))

    def thread(request):
        if json.loads(request.content)["thread"].get("previous_message_id") in (None, stored["id"]):
            return messages.served(stored, False)
        return httpx.Response(404, json={"error": {"type": "not_found_error"}})

    vendor.answer = thread
    api = vendor.client(kit).beta.messages
    refusal = api.create(**messages.arguments(QUESTION, IMAGE), thread={"type": "create"})
    going_on = {"type": "continue", "previous_message_id": refusal.id}
    with pytest.raises(anthropic.NotFoundError):
        api.create(**messages.arguments("Thanks.", None), thread=going_on)
