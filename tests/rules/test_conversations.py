"""The user's rules in a conversation, with scenes given and the upstream scripted."""

import json
import threading
from functools import partial

import httpx
import pytest

from tests.fakes import (
    IMAGE,
    Scripted,
    completion,
    converse,
    engine_seeing,
    said,
    scene,
    see_everywhere,
    serving,
)
from tests.reports import codes, outcome
from tests.rules.samples import DOCS, SAMPLE, bill, symbols
from tests.test_contract import KITS, scripted_upstream
from veridical import Settings, report_of, wrap
from veridical._cli.main import main
from veridical.benchmarks.suites import SUITES
from veridical.perception.images.decode import decode
from veridical.server.app import create_app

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
    def call(seen, question, *replies, **more):
        """With no scene, the request has no image."""
        usual = {"rules": rules, "images": [IMAGE] * bool(seen)}
        talk = converse(seen, question, *replies, **usual | more)
        assert len(talk.requests) == len(replies)
        return talk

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
    talk = call(seen, question, *replies, **settings)
    report = talk.report
    assert report.extra_calls == len(replies) - 1
    assert outcome(report) == verdict
    if verdict in ("rejected", "corrected", "flagged"):
        assert [finding.kind for finding in report.findings] == ["rule_violation"]
    if verdict == "unchecked":
        assert "rule_unknown" in codes(report)
    if verdict != "rejected":
        assert talk.reply["choices"][0]["message"]["content"] == report.answer


def test_a_concept_is_one_fresh_question_on_a_crop_and_the_finding_shows_who(call):
    talk = call(TWO, SITE, "A yard.", "Yes", "No")
    probe = talk.requeries[0]
    assert len(probe.body["messages"]) == 1
    assert probe.text == "Is this person wearing a helmet? Answer yes or no."
    [crop] = probe.images
    assert crop != IMAGE and min(decode(crop).size) >= 32
    assert talk.report.findings[0].boxes == [TWO.objects[1].box]
    assert talk.reply["usage"]["prompt_tokens"] == 3 * 900


@pytest.mark.parametrize(("noun", "seen"), [("forklift", scene()), ("woman", ONE)])
@pytest.mark.parametrize(("reply", "verdict"), [("No.", "pass"), ("Yes.", "rejected")])
def test_a_noun_beyond_the_detector_is_asked_about(call, rules, noun, seen, reply, verdict):
    rules.write_text(f"[[rule]]\nname = 'None'\nrequire = 'not objects(\"{noun}\")'")
    talk = call(seen, LOOK, "A yard.", reply)
    assert outcome(talk.report) == verdict
    assert f"a {noun}" in talk.requeries[0].text


def test_the_requery_gives_what_was_read_and_what_follows(call):
    question = "What is the sum of the numbers in the image?"
    talk = call(symbols(3, 5, 7), question, "14", "15", rules=SUITES["rules"].rules)
    assert talk.report.verdict == "corrected"
    assert "3, 5 and 7, so the answer must be 15" in talk.requeries[0].text


@pytest.mark.parametrize(
    "images", [["https://example.com/a.png"], [IMAGE] * 2], ids=["link", "two"]
)
def test_an_image_that_can_not_be_judged_leaves_only_its_own_rules_open(call, images):
    report = call(ONE, LOOK, CLEAR, images=images).report
    assert report.verdict == "unchecked" and "rule_unknown" in codes(report)
    assert call(ONE, INVOICE, BAD, GOOD, images=images).report.verdict == "corrected"


def test_a_correction_reports_the_rules_that_it_leaves_open(call):
    report = call(ONE, f"{LOOK} {INVOICE}", CLEAR, "A person.").report
    assert report.verdict == "corrected"
    assert any("holds no JSON" in each.message for each in report.unchecked)


def test_each_choice_is_held_to_the_rules(call):
    reply = completion({}, GOOD).json()
    reply["choices"].append(completion({}, BAD).json()["choices"][0] | {"index": 1})
    report = call(None, INVOICE, httpx.Response(200, json=reply), fields={"n": 2}).report
    assert (report.verdict, report.findings[0].choice) == ("rejected", 1)


def test_the_words_before_a_tool_call_are_no_answer(call, rules):
    rules.write_text("[[rule]]\nname = 'A total'\nrequire = 'has(answer.total)'")
    adding = {"id": "1", "type": "function", "function": {"name": "add", "arguments": "{}"}}
    for tool_calls, verdict in (([adding], "unchecked"), ([], "rejected")):
        reply = completion({}, "One moment.").json()
        reply["choices"][0]["message"]["tool_calls"] = tool_calls
        talk = call(None, INVOICE, httpx.Response(200, json=reply), max_extra_calls=0)
        assert talk.report.verdict == verdict


@pytest.mark.parametrize(
    ("question", "is_held"), [(INVOICE, True), ("Define invoices, briefly.", False)]
)
def test_a_stream_is_held_only_where_a_rule_applies(rules, question, is_held):
    with serving(create_app(engine_seeing(None, rules=rules), Scripted(GOOD))) as url:
        body = {"model": "m", "messages": [said("user", question)], "stream": True}
        stream = httpx.post(f"{url}/v1/chat/completions", json=body, timeout=60)
    assert stream.status_code == 200
    assert ('"veridical"' in stream.text) == is_held  # Only a held stream can carry the report.


def test_a_rule_on_the_image_alone_ends_when_the_talk_moves_on(call, rules):
    rules.write_text("[[rule]]\nname = 'Nobody'\nrequire = 'not objects(\"person\")'")
    joke = partial(call, ONE, "Tell me a joke.", "Knock knock.")
    assert joke().report.verdict == "rejected"
    earlier = [said("user", "Look.", IMAGE), said("assistant", "Noted.")]
    assert joke(images=[], earlier=earlier).report.verdict == "pass"


@pytest.mark.parametrize(("on_error", "verdict"), [("open", "unchecked"), ("closed", "rejected")])
def test_a_late_or_crashed_rule_is_never_a_pass(call, on_error, verdict):
    gate = threading.Event()
    try:
        late = call(lambda *_: gate.wait(), LOOK, CLEAR, on_error=on_error, timeout_s=0.01)
    finally:
        gate.set()
    crashed = call(lambda *_: 1 / 0, LOOK, CLEAR, on_error=on_error)
    for report, code in ((late.report, "timeout"), (crashed.report, "check_failed")):
        assert report.verdict == verdict
        assert [each.code for each in report.unchecked if "A clear area" in each.message] == [code]


@pytest.mark.parametrize("stream", [False, True])
def test_every_api_asks_about_concepts_and_corrects(rules, monkeypatch, stream):
    with scripted_upstream() as upstream, monkeypatch.context() as patch:
        see_everywhere(patch, ONE)
        for kit in KITS.values():
            upstream.script(kit, CLEAR, "A yard.", "Yes")
            client = wrap(kit.client(upstream.url), Settings(rules=rules))
            heard = kit.ask(client, SITE, IMAGE, stream=stream)
            assert (heard.text, report_of(heard.reply).extra_calls) == ("A yard.", 2), kit.name


def test_a_client_that_is_wrapped_after_an_edit_has_the_new_rules(rules):
    def verdict():
        upstream.script(kit, BAD)
        client = wrap(kit.client(upstream.url), Settings(rules=rules, max_extra_calls=0))
        return report_of(kit.ask(client, INVOICE, None, stream=False).reply).verdict

    kit = KITS["chat"]
    with scripted_upstream() as upstream:
        assert verdict() == "rejected"
        rules.write_text("[[rule]]\nname = 'Four'\nrequire = 'answer.total == 4'")
        assert verdict() == "pass"


def test_the_manual_s_command_gives_its_output(rules, capsys):
    answer = '{"items": [{"amount": "$1,200.00"}, {"amount": 34.5}], "total": "$1,243.50"}'
    question = "Total this invoice: 1,200.00 and 34.50"
    assert main(["check", "--rules", str(rules), "--question", question, "--answer", answer]) == 1
    assert capsys.readouterr().out in DOCS


def test_a_rule_s_questions_see_the_system_prompt(call):
    for prompt, verdict in (("You read each invoice.", "rejected"), ("You read forms.", "pass")):
        talk = call(None, "Pens 1, ink 2", BAD, earlier=[said("system", prompt)], max_extra_calls=0)
        assert talk.report.verdict == verdict
