"""The user's rules in the loop, with scenes given and the upstream scripted."""

import asyncio
import json
import threading

import httpx
import pytest

from tests.fakes import IMAGE, Scripted, completion, engine_seeing, scene
from tests.reasoning.test_rules import DOCS, SAMPLE, bill, symbols
from tests.test_contract import KITS, scripted_upstream
from veridical import Guard, Settings, VeridicalError, report_of, wrap
from veridical._cli.main import main
from veridical.benchmarks.suites import SUITES
from veridical.guard import engine, sdk
from veridical.guard.exchange import Answer, Attachment, Conversation, data_url, read_data_url
from veridical.guard.http.relay import relay
from veridical.guard.loop import advance
from veridical.perception.images.decode import decode

INVOICE = "Turn this invoice into JSON: pens 1, ink 2"
GOOD, BAD = json.dumps(bill(3, 1, 2)), json.dumps(bill(4, 1, 2))
LOOK, CLEAR = "What is the state of the yard in this photo?", "The area is clear."
SITE = "Site inspection: what is in this photo?"
ONE, TWO = scene("person"), scene("person", "person")


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "rules.toml").write_text(SAMPLE)
    return tmp_path / "rules.toml"


@pytest.fixture
def call(rules):
    def call(seen, question, *replies, urls=None, fields=(), **settings):
        """The reply's body, and the requests. With no scene, the request has no image."""
        urls = urls or [data_url(IMAGE)] * bool(seen)
        content = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
        messages = [{"role": "user", "content": [*content, {"type": "text", "text": question}]}]
        body = {"model": "m", "messages": messages, **dict(fields)}
        request = httpx.Request("POST", "http://test/v1/chat/completions", json=body)
        upstream, guard = Scripted(*replies), engine_seeing(seen, **{"rules": rules} | settings)
        response = asyncio.run(relay(guard, request, upstream.send))
        assert not upstream.replies
        return response.json(), [json.loads(each.content) for each in upstream.requests]

    return call


@pytest.mark.parametrize(
    ("seen", "question", "replies", "settings", "verdict"),
    [
        (None, INVOICE, [GOOD], {}, "pass"),
        (None, INVOICE, [BAD, GOOD], {}, "corrected"),
        (None, INVOICE, [BAD, BAD, GOOD], {}, "corrected"),
        (None, INVOICE, [BAD, BAD, BAD], {}, "rejected"),
        (None, INVOICE, [BAD, '{"items": []}'], {}, "rejected"),
        (None, INVOICE, [BAD], {"max_extra_calls": 0}, "rejected"),
        (None, INVOICE, [BAD], {"mode": "shadow"}, "flagged"),
        (None, INVOICE, ["Pens and ink."], {}, "unchecked"),
        (None, INVOICE, ["Pens and ink."], {"strictness": "strict"}, "rejected"),
        (None, INVOICE, ["I can't help with that."], {"strictness": "strict"}, "unchecked"),
        (None, INVOICE, ["I see no image."], {"strictness": "strict"}, "pass"),
        (None, "Add 1 and 2 as JSON.", [BAD], {}, "pass"),
        (scene(), LOOK, [CLEAR], {}, "pass"),
        (ONE, LOOK, ["The area isn't clear."], {}, "pass"),
        (ONE, LOOK, [CLEAR, "The area is not clear."], {}, "corrected"),
        (ONE, LOOK, [CLEAR, "I can't tell."], {}, "rejected"),
        (ONE, LOOK, [f"I'm not sure. {CLEAR}"], {"max_extra_calls": 0}, "rejected"),
        (scene(possible=["person"]), LOOK, [CLEAR], {}, "unchecked"),
        (scene(ceilings=(), objects_sought=False), LOOK, [CLEAR], {}, "unchecked"),
        (scene(), SITE, ["A yard."], {}, "pass"),
        (TWO, SITE, ["A yard.", "Yes", "Yes."], {}, "pass"),
        (TWO, SITE, ["A yard.", "No"], {}, "rejected"),
        (TWO, SITE, ["A yard.", "Yes", "It's hard to say."], {}, "unchecked"),
        (TWO, SITE, ["A yard.", "Yes"], {"max_extra_calls": 1}, "unchecked"),
        (TWO, SITE, ["A yard."], {"mode": "shadow"}, "unchecked"),
        (ONE, SITE, ["A yard.", httpx.Response(400), "Yes"], {}, "pass"),
        (ONE, SITE, [CLEAR, "A yard.", "Yes"], {}, "corrected"),
        # No reply could decide it: there may be others, and this one may be nobody.
        (scene(possible=["person"], ceilings=()), SITE, ["A yard."], {}, "unchecked"),
    ],
)
def test_verdicts(call, seen, question, replies, settings, verdict):
    body, _ = call(seen, question, *replies, **settings)
    report = body["veridical"]
    assert (report["verdict"], report["extra_calls"]) == (verdict, len(replies) - 1)
    if verdict in ("rejected", "corrected", "flagged"):
        assert [finding["kind"] for finding in report["findings"]] == ["rule_violation"]
    if verdict == "unchecked":
        assert report["unchecked"][-1]["code"] == "rule_unknown"
    if verdict != "rejected":
        assert body["choices"][0]["message"]["content"] == report["answer"]


def test_a_concept_is_one_fresh_question_on_a_crop_and_the_finding_shows_who(call):
    body, [_, probe, _] = call(TWO, SITE, "A yard.", "Yes", "No")
    [image, text] = probe["messages"][0]["content"]
    assert text["text"] == "Is this person wearing a helmet? Answer yes or no."
    assert min(decode(read_data_url(image["image_url"]["url"])).size) >= 32
    assert body["veridical"]["findings"][0]["boxes"] == [list(TWO.objects[1].box)]
    assert body["usage"]["prompt_tokens"] == 3 * 900


@pytest.mark.parametrize(("noun", "seen"), [("forklift", scene()), ("woman", ONE)])
@pytest.mark.parametrize(("said", "verdict"), [("No.", "pass"), ("Yes.", "rejected")])
def test_a_noun_beyond_the_detector_is_asked_about(call, rules, noun, seen, said, verdict):
    rules.write_text(f"[[rule]]\nname = 'None'\nrequire = 'not objects(\"{noun}\")'")
    body, [_, probe] = call(seen, LOOK, "A yard.", said)
    assert body["veridical"]["verdict"] == verdict
    assert f"a {noun}" in probe["messages"][0]["content"][1]["text"]


def test_the_requery_gives_what_was_read_and_what_follows(call):
    question = "What is the sum of the numbers in the image?"
    body, [_, again] = call(symbols(3, 5, 7), question, "14", "15", rules=SUITES["rules"].rules)
    assert body["veridical"]["verdict"] == "corrected"
    assert "3, 5 and 7, so the answer must be 15" in json.dumps(again)


@pytest.mark.parametrize("urls", [["https://example.com/a.png"], [data_url(IMAGE)] * 2])
def test_an_image_that_can_not_be_judged_leaves_only_its_own_rules_open(call, urls):
    report = call(ONE, LOOK, CLEAR, urls=urls)[0]["veridical"]
    assert (report["verdict"], report["unchecked"][-1]["code"]) == ("unchecked", "rule_unknown")
    assert call(ONE, INVOICE, BAD, GOOD, urls=urls)[0]["veridical"]["verdict"] == "corrected"


def test_a_correction_reports_the_rules_that_it_leaves_open(call):
    report = call(ONE, f"{LOOK} {INVOICE}", CLEAR, "A person.")[0]["veridical"]
    assert report["verdict"] == "corrected"
    assert "holds no JSON" in report["unchecked"][0]["message"]


def test_each_choice_is_held_to_the_rules(call):
    reply = completion({}, GOOD).json()
    reply["choices"].append(completion({}, BAD).json()["choices"][0] | {"index": 1})
    report = call(None, INVOICE, httpx.Response(200, json=reply), fields={"n": 2})[0]["veridical"]
    assert (report["verdict"], report["findings"][0]["choice"]) == ("rejected", 1)


def test_the_words_before_a_tool_call_are_no_answer(rules):
    rules.write_text("[[rule]]\nname = 'A total'\nrequire = 'has(answer.total)'")
    for calls_tools, verdict in ((True, "unchecked"), (False, "rejected")):
        review = engine_seeing(None, rules=rules).review(Conversation(INVOICE))
        assert advance(review.steps([Answer("One moment.", calls_tools)])).verdict == verdict


def test_a_stream_is_held_only_where_a_rule_applies(rules):
    guard = engine_seeing(None, rules=rules)
    assert guard.review(Conversation(INVOICE)).holds_stream
    assert not guard.review(Conversation("Define invoices, briefly.")).has_checks


def test_a_rule_on_the_image_alone_ends_when_the_talk_moves_on(rules):
    rules.write_text("[[rule]]\nname = 'Nobody'\nrequire = 'not objects(\"person\")'")
    guard = engine_seeing(ONE, rules=rules)
    for turn, verdict in ((0, "rejected"), (1, "pass")):
        conversation = Conversation("Tell me a joke.", (Attachment(IMAGE, turn),))
        assert guard.check(conversation, "Knock knock.").verdict == verdict


@pytest.mark.parametrize(("on_error", "verdict"), [("open", "unchecked"), ("closed", "rejected")])
def test_a_late_or_crashed_rule_is_never_a_pass(call, on_error, verdict):
    gate = threading.Event()
    late, _ = call(lambda *_: gate.wait(), LOOK, CLEAR, on_error=on_error, timeout_s=0.01)
    gate.set()
    crashed, _ = call(lambda *_: 1 / 0, LOOK, CLEAR, on_error=on_error)
    for body, code in ((late, "timeout"), (crashed, "check_failed")):
        last = body["veridical"]["unchecked"][-1]
        assert (body["veridical"]["verdict"], last["code"]) == (verdict, code)
        assert "A clear area" in last["message"]


@pytest.mark.parametrize("stream", [False, True])
def test_every_api_asks_about_concepts_and_corrects(rules, monkeypatch, stream):
    with scripted_upstream() as upstream, monkeypatch.context() as patch:
        patch.setattr(engine, "Perceiver", lambda *_: lambda *_: ONE)
        for kit in KITS.values():
            upstream.script(kit, CLEAR, "A yard.", "Yes")
            client = wrap(kit.client(upstream.url), Settings(rules=rules))
            heard = kit.ask(client, SITE, IMAGE, stream=stream)
            assert (heard.text, report_of(heard.reply).extra_calls) == ("A yard.", 2), kit.name


def test_an_edited_file_gets_a_new_engine(rules, monkeypatch):
    monkeypatch.setattr(engine, "Perceiver", lambda *_: lambda *_: ONE)
    engines = sdk.Engines()
    assert len(engines.loaded(Settings(rules=rules)).rules) == 3
    rules.write_text("[[rule]]\nname = 'One'\nrequire = 'answer == 1'")
    assert len(engines.loaded(Settings(rules=rules)).rules) == 1


def test_the_manual_s_command_gives_its_output(rules, capsys):
    answer = '{"items": [{"amount": "$1,200.00"}, {"amount": 34.5}], "total": "$1,243.50"}'
    question = "Total this invoice: 1,200.00 and 34.50"
    assert main(["check", "--rules", str(rules), "--question", question, "--answer", answer]) == 1
    assert capsys.readouterr().out in DOCS


def test_a_missing_file_stops_start_up(tmp_path):
    with pytest.raises(VeridicalError, match=r"Can't read .*none\.toml"):
        Guard(Settings(rules=tmp_path / "none.toml"))
