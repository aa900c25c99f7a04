"""What is particular to OpenAI Responses: the real SDK, the real app, a scripted upstream."""

import json
from contextlib import contextmanager, suppress

import httpx
import openai
import pydantic
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.apis.responses import KIT, arguments, body, events_of, message, named_stream, served
from tests.fakes import IMAGE, Scripted, drawing, engine_seeing, saved, scene, serving
from veridical import report_of
from veridical._errors import InputError
from veridical._json import dump
from veridical.guard.dialects.responses import Responses
from veridical.guard.exchange import Attachment, Probe, Requery, data_url
from veridical.reasoning.text.answer import Answer, ToolCall
from veridical.server.app import create_app

API = Responses()
QUESTION = "How many dogs are there?"
COUNT = arguments(QUESTION, IMAGE)
OTHER = saved(drawing((64, 48)), "JPEG")
LINK = "https://example.com/dogs.png"
PICTURE = {"type": "input_image", "image_url": data_url(IMAGE)}
CALL = {"type": "function_call", "call_id": "c", "name": "look", "arguments": "{}"}
HELD = Attachment(None, turn=1)
BREED = "What breed is the dog in the attached photo?"
MIRAGE = "The dog in the photo is a golden retriever lying on a red sofa."


class Dogs(pydantic.BaseModel):
    count: int


@contextmanager
def proxy(upstream, **options):
    with serving(create_app(engine_seeing(scene("dog", "dog"), **options), upstream)) as url:
        yield url


def saying(*texts, stream=False):
    return Scripted(*(served(body(message(text)), stream) for text in texts))


def user(*content):
    return {"role": "user", "content": list(content)}


def mutations(document):
    """The document with any JSON in one of its places, which reaches deeper than chance does."""
    scalars = st.none() | st.booleans() | st.integers() | st.text(max_size=4)
    keys = st.sampled_from(["type", "text", "content", "role", "usage", "source", "error"])
    junk = st.recursive(scalars, lambda s: st.lists(s) | st.dictionaries(keys, s), max_leaves=4)

    def places(value):
        children = enumerate(value) if isinstance(value, list) else ()
        for key, child in value.items() if isinstance(value, dict) else children:
            yield value, key
            yield from places(child)

    def changed(edits):
        copy = json.loads(dump(document))
        slots = list(places(copy))
        for at, value in edits:
            holder, key = slots[at]
            holder[key] = value
        return copy

    place = st.sampled_from(range(len(list(places(document)))))
    return st.lists(st.tuples(place, junk), min_size=1, max_size=4).map(changed)


def survives(api, request, reply):
    with suppress(InputError):
        shown = enumerate(api.read(request).attachments)
        images = {at: OTHER for at, each in shown if each.data is not None or each.url}
        dump(api.revise(request, Requery(images, "Look again.", OTHER, is_aside=True)))
        dump(api.probe(request, Probe("Colour?")))
    reply = [document for document in reply if isinstance(document, dict)]
    assert all(isinstance(answer.text + answer.reasoning, str) for answer in api.answers(reply))
    api.prompt_tokens(reply)
    api.add_usage(reply, reply)
    for documents in filter(
        None, (api.detach(request, reply), api.refusal(request, reply, "No.", True))
    ):
        api.attach(documents, {})
        api.join(documents)


EVERYWHERE = {
    "prompt": {"id": "p", "variables": {"photo": PICTURE, "name": "Ann"}},
    "instructions": "Be brief.",
    "tools": [{"type": "shell", "environment": {"type": "local"}}],
    "text": {"format": {"type": "json_object"}},
    "input": [
        user(PICTURE, {"type": "input_text", "text": "Hello."}),
        {"type": "image_generation_call", "result": data_url(IMAGE).partition(",")[2]},
        message("Hi."),
        {"role": "developer", "content": "Be kind."},
        {"role": "user", "content": QUESTION},
        {"type": "reasoning", "summary": [], "encrypted_content": "sealed"},
        CALL,
        {"type": "function_call_output", "output": [{"type": "input_text", "text": "A."}, PICTURE]},
        {"type": "computer_call_output", "output": PICTURE | {"type": "computer_screenshot"}},
        {"type": "code_interpreter_call", "outputs": [{"type": "image", "url": LINK}]},
        {"type": "shell_call_output", "output": [{"stdout": "B.", "stderr": ""}]},
    ],
}


@pytest.mark.parametrize(
    ("path", "is_served"),
    [
        ("/v1/responses", True),
        ("/openai/responses?api-version=preview", True),
        ("/openai/v1/responses/", True),
        ("/v1/responses/input_tokens", False),
        ("/v1/responses/resp_1/cancel", False),
    ],
)
def test_paths(path, is_served):
    with proxy(saying("2")) as url:
        reply = httpx.post(url + path, json=COUNT, timeout=60)
    assert reply.headers["x-veridical-verdict"] == ("pass" if is_served else "unchecked")


def test_images_are_found_everywhere_and_tool_results_ask_nothing():
    read = API.read(EVERYWHERE)
    assert read.attachments == (
        *[Attachment(IMAGE, 1)] * 2,
        Attachment(IMAGE, 1, True),
        *[Attachment(IMAGE, 0, True)] * 2,
        Attachment(None, 0, True, LINK),
        HELD,
    )
    assert (read.question, read.instructions) == (QUESTION, "Be brief.\nBe kind.")
    assert (read.context, read.results) == (("Ann", "Hello.", "Hi."), ("A.", "B."))
    assert "look" in read.other_text


def test_every_image_can_be_replaced_and_the_rest_is_kept():
    before = dump(EVERYWHERE)
    revised = API.revise(EVERYWHERE, Requery(dict.fromkeys(range(6), OTHER), "Hint.", OTHER))
    read = API.read(revised)
    assert [each.data for each in read.attachments] == [*[OTHER] * 7, None]
    assert read.question.split() == [*QUESTION.split(), "Hint."]
    assert revised["input"][5:7] == EVERYWHERE["input"][5:7]
    assert dump(EVERYWHERE) == before


@pytest.mark.parametrize(
    ("part", "url"),
    [
        ({"type": "input_image", "image_url": LINK, "detail": "low"}, LINK),
        ({"type": "input_image", "file_id": "file-1", "image_url": None}, None),
        ({"type": "input_file", "file_data": "data:application/pdf;base64,JVBERg=="}, None),
        ({"type": "input_file", "file_data": "data:application/msword;base64,AAAA"}, None),
        ({"type": "input_file", "file_url": LINK}, LINK),
        ({"type": "input_hologram"}, None),
    ],
)
def test_what_we_cannot_see_is_opaque(part, url):
    request = {"input": [user(part)]}
    assert API.read(request).attachments == (Attachment(None, url=url),)
    [inline] = API.revise(request, Requery({0: IMAGE}))["input"][0]["content"]
    assert inline.items() >= PICTURE.items()
    assert inline.keys() <= {"type", "image_url", "detail"}


@pytest.mark.parametrize(
    ("fields", "earlier", "has_state", "can_requery"),
    [
        ({"previous_response_id": "resp_1"}, [], True, False),
        ({"conversation": {"id": "conv_1"}, "prompt": {"id": "p"}}, [], True, False),
        ({}, [{"id": "msg_1"}], True, False),
        ({}, [{"type": "compaction"}], True, False),
        ({"background": True}, [], False, False),
        ({"tools": [{"type": "web_search"}]}, [], False, False),
        (
            {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]},
            [],
            False,
            False,
        ),
        (
            {"tools": [{"type": "function"}, {"type": "computer"}], "conversation": None},
            [],
            False,
            True,
        ),
    ],
)
def test_state_may_hold_an_image_and_side_effects_rule_out_a_requery(
    fields, earlier, has_state, can_requery
):
    def verdict(asked, *answers):
        with proxy(saying(*answers)) as url:
            items = [*earlier, *asked["input"]]
            return report_of(
                KIT.client(url).responses.create(**asked | fields | {"input": items})
            ).verdict

    assert verdict(COUNT, "5", "2") == ("corrected" if can_requery else "rejected")
    blind = COUNT | {"input": [{"role": "user", "content": BREED}]}
    assert verdict(blind, MIRAGE) == ("unchecked" if has_state else "rejected")


def test_an_image_in_a_field_that_the_api_ignores():
    asked = {"role": "user", "content": QUESTION}
    assert API.read({"input": [asked | {"images": ["x"]}]}).ignored_field == "input[0].images"
    assert API.read({"input": QUESTION, "image": "x"}).ignored_field == "image"
    assert not API.read({"input": "Hi", "image": {"context_compression": "auto"}}).ignored_field
    assert not API.read({"input": [asked | {"images": ["x"]}, message("2"), asked]}).ignored_field


def test_an_aside_is_free_unstored_and_has_room():
    request = {"input": "Hi", "max_output_tokens": 16, "text": {"format": {"type": "json_object"}}}
    aside = API.revise(request, Requery(hint="Why?", is_aside=True))
    assert (aside["text"], aside["store"]) == ({"format": {"type": "text"}}, False)
    assert aside["max_output_tokens"] > 16
    assert API.read(aside).question.split() == ["Hi", "Why?"]


@pytest.mark.parametrize("from_tool", [False, True])
def test_a_probe_is_unstored_and_has_no_tools(from_tool):
    probe = API.probe(EVERYWHERE | {"model": "m"}, Probe("Colour?", (IMAGE,), from_tool, False))
    assert set(probe) == {"model", "store", "max_output_tokens", "input"}
    assert probe["store"] is False
    assert API.read(probe).attachments == (Attachment(IMAGE, 0, from_tool),)


def test_reasoning_remarks_and_calls_are_not_the_answer():
    thought = {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Hm."}]}
    response = body(thought, message("Looking.", phase="commentary"), message("2"), CALL)
    events = events_of(response)
    terse = [*events[:-1], events[-1] | {"response": response | {"output": []}}]
    for reply in ([response], events, terse):
        assert API.answers(reply) == [Answer("2", (ToolCall("look", "{}"),), "Hm.\nLooking.")]
        assert API.prompt_tokens(reply) == 900
    assert API.answers([body() | {"status": "queued"}]) == []


def test_the_stream_helper_gets_a_correction_with_its_report_and_the_summed_usage():
    with (
        proxy(saying("5", "2", stream=True)) as url,
        KIT.client(url).responses.stream(**COUNT) as s,
    ):
        first, final = next(iter(s)), s.get_final_response()
    assert first.veridical["verdict"] == final.veridical["verdict"] == "corrected"
    assert (final.output_text, final.usage.input_tokens) == ("2", 1800)


def test_a_refusal_replaces_the_text_in_every_event():
    with (
        proxy(saying("There are 5 dogs.", stream=True), max_extra_calls=0) as url,
        KIT.client(url).responses.stream(**COUNT) as stream,
    ):
        events, final = list(stream), stream.get_final_response()
    prose, refusal = final.output[0].content
    assert final.output_text == prose.text == refusal.refusal == final.veridical["answer"]
    assert [event.sequence_number for event in events] == list(range(len(events)))
    hidden = {"veridical": True, "response": {"veridical"}}
    assert not any("are 5" in e.model_dump_json(exclude=hidden, warnings=False) for e in events)


@pytest.mark.parametrize("stream", [False, True])
def test_a_refusal_survives_parse(stream):
    with proxy(saying('{"count": 5}', stream=stream), max_extra_calls=0) as url:
        api = KIT.client(url).responses
        if stream:
            with api.stream(**COUNT, text_format=Dogs) as events:
                reply = events.get_final_response()
        else:
            reply = api.parse(**COUNT, text_format=Dogs)
    assert reply.output_parsed is None
    assert "at most 2 dogs" in reply.output[0].content[0].refusal


@pytest.mark.parametrize("request_", [arguments("Tell a joke.", None), COUNT], ids=["flow", "held"])
@pytest.mark.parametrize("last", [[], [{"type": "error", "message": "Busy."}]], ids=["cut", "flat"])
def test_a_stream_that_breaks_off_raises(request_, last):
    cut = named_stream(events_of(body(message("2")))[:-1] + last)
    with proxy(Scripted(cut)) as url, pytest.raises(openai.APIError, match="broke off"):
        list(KIT.client(url).responses.create(**request_, stream=True))


def test_a_failed_response_is_relayed_as_it_came():
    failed = served(body() | {"status": "failed", "error": {"code": "invalid_image"}}, True)
    with proxy(Scripted(failed)) as url:
        events = list(KIT.client(url).responses.create(**COUNT, stream=True))
    assert events[-1].response.error.code == "invalid_image"


ANSWERED = body({"type": "reasoning", "summary": [{"text": "Hm."}]}, message("2"), CALL)


@settings(max_examples=150)
@given(mutations(EVERYWHERE), mutations([ANSWERED]) | mutations(events_of(ANSWERED)))
def test_no_json_crashes(request_, reply):
    survives(API, request_, reply)
