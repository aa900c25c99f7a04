"""What a route test costs, on whose terms it runs, and when it stops."""

import json

import httpx
import pytest

from tests.apis import chat
from tests.apis.shapes import ask_with, chat_reply
from tests.fakes import IMAGE
from tests.test_contract import KITS, QUESTION
from veridical.guard.dialects import dialect_of
from veridical.guard.routes import arrival, probes

CHAT = KITS["chat"]
BLIND = "I can't see an image."
UNTESTED = ("unchecked", ["route_untested"])
CAPS = (
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "maxOutputTokens",
    "num_predict",
)


def settings_in(request):
    body = json.loads(request.content)
    return body | body.get("generationConfig", {}) | body.get("options", {})


def shown(request):
    """The colour of a test image, "photo", or None."""
    read = dialect_of("POST", request.url).read(json.loads(request.content))
    names = {probes.swatch(colour): colour for colour in probes.PAINTS} | {IMAGE: "photo"}
    return names[read.attachments[0].data] if read.attachments else None


def uncounted(text, finish="stop"):
    return lambda request: chat_reply(request, {"content": text}, finish, usage=None)


def seeing(request):
    return uncounted("2" if shown(request) == "photo" else shown(request))(request)


TERMS = {
    "chat": {"store": False, "reasoning_effort": "low", "service_tier": "flex", "user": "u"},
    "responses": {"store": False, "reasoning": {"effort": "low"}, "service_tier": "flex"},
    "messages": {"output_config": {"effort": "low"}, "service_tier": "standard_only"},
    "gemini": {"serviceTier": "flex", "thinkingConfig": {"thinkingLevel": "LOW"}},
    "ollama-chat": {"think": "low", "keep_alive": 5},
}
GEMINI_TERMS = {"config": {"service_tier": "flex", "thinking_config": {"thinking_level": "LOW"}}}


@pytest.mark.parametrize("name", TERMS)
def test_at_most_four_calls_all_capped_and_on_the_caller_s_terms(vendor, name):
    kit = KITS[name]
    vendor.script(kit, BLIND, httpx.Response(400, json={"error": "No temperature."}), *[BLIND] * 3)
    fields = GEMINI_TERMS if name == "gemini" else TERMS[name]
    ask_with(kit, vendor.client(kit), QUESTION, IMAGE, **fields)
    refused, *tests = map(settings_in, vendor.requests[1:])
    for test in (refused, *tests):
        assert [0 < test[cap] <= 1024 for cap in CAPS if cap in test] == [True]
    for test in tests:
        assert ("temperature" in test, test | TERMS[name]) == (False, test)
    report = vendor.reports[-1]
    assert (report.findings[0].kind, report.route_calls, len(tests)) == ("dropped_image", 4, 3)


@pytest.mark.parametrize(
    ("fields", "refused"),
    [({}, "max_tokens"), ({"max_tokens": 9}, "max_completion_tokens")],
    ids=["o-series", "older server"],
)
def test_the_cap_has_a_name_that_the_model_takes(vendor, fields, refused):
    vendor.answer = lambda r: (
        httpx.Response(400) if {refused, "temperature"} & set(settings_in(r)) else seeing(r)
    )
    ask_with(CHAT, vendor.client(CHAT), QUESTION, IMAGE, **fields)
    assert vendor.outcome() == ("pass", [])


def test_a_model_that_thinks_first_is_given_room(vendor):
    def thinker(request):
        if settings_in(request).get("max_tokens", 999) < 100:
            return uncounted("Let me work out what the user", "length")(request)
        said = "2" if shown(request) == "photo" else shown(request)
        return uncounted(f"{BLIND} Wait.</think>{said}")(request)

    vendor.answer = thinker
    ask_with(CHAT, vendor.client(CHAT), QUESTION, IMAGE)
    assert (vendor.outcome(), vendor.reports[-1].route_calls) == (("pass", []), 3)


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("name", TERMS)
def test_a_429_ends_the_test(vendor, name, place):
    kit = KITS[name]
    vendor.script(kit, BLIND, *[BLIND] * place, httpx.Response(429, json={"error": "Slow down."}))
    assert kit.ask(vendor.client(kit), QUESTION, IMAGE, stream=False).text == BLIND
    assert vendor.outcome() == UNTESTED
    assert vendor.reports[-1].route_calls == len(vendor.requests) - 1 == place + 1


def test_no_call_of_ours_comes_before_retry_after(vendor, way, monkeypatch):
    monkeypatch.setitem(arrival._REMEMBERED_S, "failed", 0)
    monkeypatch.setattr(arrival, "_RECENT_S", 0)
    limit = httpx.Response(429, headers={"retry-after": "900"})
    vendor.script(CHAT, uncounted("5"), limit, uncounted(BLIND))
    client = vendor.client(CHAT, way)
    ask_with(CHAT, client, QUESTION, IMAGE)
    assert set(vendor.outcome()[1]) == {"route_untested", "requery_failed"}
    ask_with(CHAT, client, QUESTION, IMAGE)
    assert (vendor.outcome(), len(vendor.requests)) == (UNTESTED, 3)


def test_a_test_that_gets_no_answer_ends_at_the_timeout(vendor):
    vendor.script(CHAT, uncounted(BLIND), lambda _: None)
    ask_with(CHAT, vendor.client(CHAT, timeout_s=0.5), QUESTION, IMAGE)
    assert (vendor.outcome(), vendor.reports[-1].route_calls) == (UNTESTED, 1)


def test_with_tests_off_a_suspicion_is_reported(vendor, way):
    vendor.script(CHAT, uncounted("2"), "2")
    client = vendor.client(CHAT, way, route_tests="off")
    for outcome in (UNTESTED, ("pass", [])):
        ask_with(CHAT, client, QUESTION, IMAGE)
        assert (vendor.outcome(), vendor.reports[-1].route_calls) == (outcome, 0)


@pytest.mark.parametrize("reply", [uncounted("Okay."), uncounted("", "length")])
def test_the_same_words_and_no_usage_prove_nothing(vendor, reply):
    vendor.answer = lambda r: seeing(r) if shown(r) == "photo" else reply(r)
    client = vendor.client(CHAT)
    for _ in range(2):
        assert CHAT.ask(client, QUESTION, IMAGE, stream=False).text == "2"
        assert vendor.outcome() == UNTESTED
    assert [report.route_calls for report in vendor.reports] == [len(vendor.requests) - 2, 0]


@pytest.mark.parametrize(("is_asked", "calls"), [(False, 0), (True, 2)])
def test_a_stream_s_missing_usage_is_suspect_only_if_it_was_asked_for(vendor, way, is_asked, calls):
    vendor.answer = seeing
    options = {"stream": True, "stream_options": {"include_usage": is_asked}}
    list(
        vendor.client(CHAT, way).chat.completions.create(
            **chat.arguments(QUESTION, IMAGE), **options
        )
    )
    assert (vendor.outcome(), len(vendor.requests)) == (("pass", []), 1 + calls)


def blind(request):
    return uncounted("2" if shown(request) == "photo" else "Blue.")(request)


def test_a_route_that_is_known_to_be_blind_is_so_for_streams_too(vendor):
    vendor.answer, client = blind, vendor.client(CHAT)
    for stream in (False, True):
        assert CHAT.ask(client, QUESTION, IMAGE, stream=stream).text.startswith("Veridical")


@pytest.mark.parametrize(
    "choosing",
    [
        lambda name: {"extra_body": {"provider": {"only": [name]}}},
        lambda name: {"extra_headers": {"x-portkey-provider": name}},
    ],
    ids=["field", "header"],
)
def test_each_provider_is_a_route_of_its_own(vendor, choosing):
    vendor.answer = lambda r: (
        blind if "sightless" in f"{settings_in(r).get('provider')}{r.headers}" else seeing
    )(r)
    client = vendor.client(CHAT)
    for name in ("keen", "sightless", "keen"):
        ask_with(CHAT, client, QUESTION, IMAGE, **choosing(name))
    seen = [(report.verdict, report.route_calls) for report in vendor.reports]
    assert seen == [("pass", 2), ("rejected", 3), ("pass", 0)]
