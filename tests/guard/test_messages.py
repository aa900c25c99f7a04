"""What is particular to Anthropic Messages: the real SDK, the real app, a scripted upstream."""

import anthropic
import httpx
import pytest
from hypothesis import given, settings

from tests.apis.messages import KIT, arguments, body, events_of, image_block, served, text_block
from tests.apis.responses import named_stream
from tests.fakes import IMAGE, Scripted
from tests.guard.test_responses import (
    BREED,
    LINK,
    MIRAGE,
    OTHER,
    QUESTION,
    Dogs,
    mutations,
    proxy,
    survives,
    user,
)
from veridical import report_of
from veridical._json import dump
from veridical.guard.dialects.messages import Messages
from veridical.guard.exchange import Attachment, Probe, Requery
from veridical.reasoning.text.answer import Answer, ToolCall

API = Messages()
COUNT = arguments(QUESTION, IMAGE)
CACHED = {"cache_control": {"type": "ephemeral"}}
PICTURE = image_block(IMAGE) | CACHED
THOUGHT = {"type": "thinking", "thinking": "Hm.", "signature": "sealed"}
CALL = {"type": "tool_use", "id": "t", "name": "look", "input": {}}
PDF = {"type": "document", "source": {"type": "base64", "data": "JVBERg=="}}
FETCHED = {"type": "web_fetch_tool_result", "content": {"type": "web_fetch_result", "content": PDF}}
PAGES = {"type": "document", "source": {"type": "content", "content": [text_block("A."), PICTURE]}}
LINKED = {"type": "image", "source": {"type": "url", "url": LINK}} | CACHED
EVERYWHERE = {
    "system": [text_block("Be brief.") | CACHED],
    "tools": [{"name": "look"}],
    "output_config": {"format": {"type": "json_schema"}, "effort": "low"},
    "messages": [
        user(PICTURE, text_block("Hello.")),
        {"role": "assistant", "content": [FETCHED, text_block("Hi.")]},
        user(PAGES, text_block(QUESTION)),
        {"role": "assistant", "content": [THOUGHT, CALL]},
        user({"type": "tool_result", "content": [text_block("B."), PICTURE, LINKED]}),
    ],
}
ANSWERED = body(THOUGHT, text_block("2"), CALL)


def saying(*texts, stream=False):
    return Scripted(*(served(body(text_block(text)), stream) for text in texts))


@pytest.mark.parametrize(
    ("path", "is_served"),
    [
        ("/v1/messages?beta=true", True),
        ("/anthropic/v1/messages", True),
        ("/v1/messages/count_tokens", False),
        ("/v1/messages/batches", False),
        ("/v1/threads/thread_1/messages", False),
    ],
)
def test_paths(path, is_served):
    with proxy(saying("2")) as url:
        reply = httpx.post(url + path, json=COUNT, timeout=60)
    assert reply.headers["x-veridical-verdict"] == ("pass" if is_served else "unchecked")


def test_images_are_found_everywhere_and_tool_results_ask_nothing():
    read = API.read(EVERYWHERE)
    assert read.attachments == (
        Attachment(IMAGE, 1),
        Attachment(None, 1, True),
        Attachment(IMAGE),
        Attachment(IMAGE, 0, True),
        Attachment(None, 0, True, LINK),
    )
    assert (read.question, read.instructions) == (QUESTION, "Be brief.")
    assert (read.context, read.results) == (("Hello.", "Hi."), ("A.", "B."))
    assert "look" in read.other_text


def test_text_beside_a_tool_result_is_a_new_question():
    result = {"type": "tool_result", "content": [PICTURE]}
    read = API.read({"messages": [*EVERYWHERE["messages"][:4], user(result, text_block("Cats?"))]})
    assert (read.question, read.attachments[-1]) == ("Cats?", Attachment(IMAGE, 0, True))


def test_a_revision_keeps_cache_markers_and_no_later_signature():
    before = dump(EVERYWHERE)
    revised = API.revise(EVERYWHERE, Requery(dict.fromkeys(range(5), OTHER), "Hint.", OTHER))
    read = API.read(revised)
    assert [each.data for each in read.attachments] == [OTHER] * 6
    assert read.question.split() == [*QUESTION.split(), "Hint."]
    assert revised["messages"][3]["content"] == EVERYWHERE["messages"][3]["content"][1:]
    source = image_block(OTHER)["source"] | {"media_type": "image/jpeg"}
    assert revised["messages"][4]["content"][0]["content"][2] == LINKED | {"source": source}
    assert dump(EVERYWHERE) == before


def test_an_aside_has_room_and_no_schema_or_prefill():
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "{"}]
    request = EVERYWHERE | {"messages": messages, "max_tokens": 5, "stop_sequences": ["}"]}
    aside = API.revise(request, Requery(hint="Why?", is_aside=True))
    assert aside["messages"] == [user(text_block("Hi"), text_block("\nWhy?"))]
    assert aside["output_config"] == {"effort": "low"}
    assert aside["max_tokens"] > 5
    assert "stop_sequences" not in aside


@pytest.mark.parametrize(
    ("fields", "has_state", "can_requery"),
    [
        ({"thread": {"type": "continue", "previous_message_id": "msg_1"}}, True, False),
        ({"container": "container_1"}, True, False),
        ({"mcp_servers": [{"name": "s"}]}, False, False),
        ({"tools": [{"type": "web_search_20250305"}]}, False, False),
        ({"tools": [{"name": "look"}, {"type": "bash_20250124"}]}, False, True),
    ],
)
def test_state_may_hold_an_image_and_side_effects_rule_out_a_requery(
    fields, has_state, can_requery
):
    def verdict(asked, *answers):
        with proxy(saying(*answers)) as url:
            return report_of(KIT.client(url).messages.create(**asked, extra_body=fields)).verdict

    assert verdict(COUNT, "5", "2") == ("corrected" if can_requery else "rejected")
    assert verdict(arguments(BREED, None), MIRAGE) == ("unchecked" if has_state else "rejected")


def test_an_image_in_a_field_that_the_api_ignores():
    messages = [user(text_block(BREED) | {"image": "x"})]
    with proxy(saying(MIRAGE)) as url:
        reply = KIT.client(url).messages.create(**COUNT | {"messages": messages})
    assert "messages[0].content[0].image" in reply.content[0].text


@pytest.mark.parametrize("from_tool", [False, True])
def test_a_probe_has_a_tool_only_if_it_needs_one(from_tool):
    probe = API.probe(EVERYWHERE, Probe("Colour?", (IMAGE,), from_tool, is_greedy=False))
    assert probe.keys() - {"max_tokens", "messages", "output_config"} == (
        {"tools", "tool_choice"} if from_tool else set()
    )
    assert probe["output_config"].keys() == {"effort"}
    assert API.read(probe).attachments == (Attachment(IMAGE, 0, from_tool),)


def test_thoughts_and_calls_are_not_the_answer_and_cached_tokens_count():
    cached = {"cache_read_input_tokens": 800, "cache_creation_input_tokens": None}
    message = ANSWERED | {"usage": {"input_tokens": 3, "output_tokens": 5} | cached}
    for reply in ([message], events_of(message)):
        assert API.answers(reply) == [Answer("2", (ToolCall("look", "{}"),), "Hm.")]
        assert API.prompt_tokens(reply) == 803
    assert API.prompt_tokens([message | {"usage": None}]) is None


@pytest.mark.parametrize(("second", "verdict"), [("2", "corrected"), ("5", "rejected")])
def test_the_stream_helper_keeps_the_report_and_the_summed_usage(second, verdict):
    with (
        proxy(saying("5", second, stream=True)) as url,
        KIT.client(url).messages.stream(**COUNT) as stream,
    ):
        first, final = next(iter(stream)), stream.get_final_message()
    assert first.veridical["verdict"] == final.veridical["verdict"] == verdict
    assert [block.text for block in final.content] == [final.veridical["answer"]]
    assert final.stop_reason == ("refusal" if verdict == "rejected" else "end_turn")
    assert (final.usage.input_tokens, final.usage.output_tokens) == (1800, 10)


@pytest.mark.parametrize("stream", [False, True])
def test_a_refusal_survives_parse(stream):
    with proxy(saying('{"count": 5}', stream=stream), max_extra_calls=0) as url:
        api = KIT.client(url).messages
        if stream:
            with api.stream(**COUNT, output_format=Dogs) as events:
                reply = events.get_final_message()
        else:
            reply = api.parse(**COUNT, output_format=Dogs)
    assert (reply.parsed_output, reply.stop_reason) == (None, "refusal")
    assert "at most 2 dogs" in reply.stop_details.explanation


@pytest.mark.parametrize("request_", [arguments("Tell a joke.", None), COUNT], ids=["flow", "held"])
@pytest.mark.parametrize(
    ("last", "reason"),
    [([], "broke off"), ([{"type": "error", "error": {"type": "overloaded_error"}}], "overloaded")],
)
def test_a_stream_that_breaks_off_raises(request_, last, reason):
    cut = named_stream(events_of(body(text_block("2")))[:-1] + last)
    with proxy(Scripted(cut)) as url, pytest.raises(anthropic.APIError, match=reason):
        list(KIT.client(url).messages.create(**request_, stream=True))


@settings(max_examples=150)
@given(mutations(EVERYWHERE), mutations([ANSWERED]) | mutations(events_of(ANSWERED)))
def test_no_json_crashes(request_, reply):
    survives(API, request_, reply)
