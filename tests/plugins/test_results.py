"""What a user's check is given, and what follows from all that it may do."""

import json
import logging
import sys
import threading
from contextlib import suppress
from types import ModuleType

import httpx
import pytest

from tests.fakes import (
    IMAGE,
    Scripted,
    check,
    completion,
    converse,
    drawing,
    engine_seeing,
    perceiving,
    said,
    saved,
    scene,
    serving,
)
from tests.reports import codes, strengths
from tests.test_contract import KITS, QUESTION, TWO_DOGS
from veridical import Finding
from veridical.plugins import CheckResult
from veridical.server.app import create_app

FAULT = Finding(kind="mine", message="Not so.")
DOUBT = Finding(kind="mine", message="Hardly.", strength="doubt")
KEY = "sk-" + "a" * 24


@pytest.fixture
def using(monkeypatch):
    """Gives the settings that name these checks. Any other value is what a check returns."""

    def using(*checks):
        module = ModuleType("mine")
        for at, each in enumerate(checks):
            setattr(module, f"c{at}", each if callable(each) else lambda *_, each=each: each)
        monkeypatch.setitem(sys.modules, "mine", module)
        return {"checks": [f"mine:c{at}" for at in range(len(checks))]}

    return using


@pytest.fixture
def views(using):
    """The arguments of each call of the check that `views.settings` names."""

    class Calls(list):
        def __call__(self, *views):
            self.append(views)
            return CheckResult()

    calls = Calls()
    calls.settings = using(calls)
    return calls


@pytest.fixture
def log(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("veridical"), "handlers", [caplog.handler])
    monkeypatch.setattr(logging.getLogger("veridical"), "propagate", False)
    return caplog


def no_twos(finding=FAULT, hint=""):
    return lambda _, answer, __: CheckResult([finding] * ("2" in answer.text), hint)


def test_the_views(views):
    schema = {"type": "object"}
    form = {"type": "json_schema", "json_schema": {"name": "n", "schema": schema}}
    text = '<think>Hm.</think>{"dogs": 1, "price": 1.5}'
    seen, earlier = scene("dog", possible=["cat"], lines=["Rex"]), [said("system", "Be brief.")]
    converse(
        seen, QUESTION, text, earlier=earlier, fields={"response_format": form}, **views.settings
    )
    [(question, answer, [image])] = views
    assert vars(question) == {"text": QUESTION, "instructions": "Be brief.", "schema": schema}
    assert answer.text == " " * 18 + text[18:]
    assert json.dumps(answer.json) == text[18:]
    assert (image.image, image.width, image.height) == (0, 640, 480)
    assert [vars(line) for line in image.lines] == [
        {"text": "Rex", "box": (10, 10, 56, 34), "score": 0.99, "sure": True}
    ]
    assert [(each.label, each.sure) for each in image.objects] == [("dog", True), ("cat", False)]


def test_it_sees_tool_calls_and_runs_with_no_image(views):
    reply = completion({}, "").json()
    call = {"id": "1", "type": "function", "function": {"name": "pay", "arguments": '{"sum": 5}'}}
    reply["choices"][0]["message"] |= {"content": None, "tool_calls": [call]}
    converse(scene(), "Pay Ann.", httpx.Response(200, json=reply), images=(), **views.settings)
    [(_, answer, scenes)] = views
    assert [vars(each) for each in answer.tool_calls] == [call["function"]]
    assert (answer.text, answer.json, scenes) == ("", None, ())


def test_scenes_hold_only_the_images_that_were_read(views):
    broken, blank = saved(drawing((90, 90))), saved(drawing((80, 80)))
    perceive = perceiving({IMAGE: TWO_DOGS, blank: scene(defect="blank")})
    images = (broken, "https://cdn.example/a.png", blank, IMAGE)
    talk = converse(perceive, "What do these show?", "Dogs.", images=images, **views.settings)
    assert [each.image for each in views[0][2]] == [3]
    assert "check_failed" in codes(talk.report)


def test_it_sees_the_end_of_an_answer_past_the_limit(views):
    talk = converse(scene(), "Go on.", "a" * 500_000 + " end", images=(), **views.settings)
    assert (views[0][1].text[-5:], codes(talk.report)) == ("a end", ["too_long"])


def test_no_change_to_a_view_reaches_the_report_or_the_next_check(using):
    def vandal(question, answer, scenes):
        seen.append(repr((question, answer, scenes)))
        question.schema.clear()
        answer.json.clear()
        answer.claims[0].boxes.clear()
        for view, name in [(answer, "text"), (scenes[0], "lines"), (scenes[0].objects[0], "label")]:
            with suppress(AttributeError):
                setattr(view, name, "")
        return CheckResult()

    seen = []
    form = {"type": "json_schema", "json_schema": {"name": "n", "schema": {"type": "object"}}}
    fields = {"response_format": form}
    report = converse(TWO_DOGS, QUESTION, '{"n": 2}', fields=fields, **using(vandal, vandal)).report
    assert (report.verdict, len(report.claims[0].boxes), seen[0]) == ("pass", 2, seen[1])


@pytest.mark.parametrize(
    ("own", "replies", "settings", "verdict", "calls"),
    [
        (no_twos(), ["2", "Two"], {}, "rejected", 0),
        (no_twos(DOUBT), ["2", "Two"], {}, "flagged", 0),
        (no_twos(DOUBT), ["2"], {"strictness": "strict"}, "rejected", 0),
        (no_twos(hint="use words"), ["2", "Two"], {}, "corrected", 1),
        (no_twos(DOUBT, "use words"), ["2", "Two"], {}, "corrected", 1),
        (no_twos(hint="use words"), ["2"], {}, "rejected", 2),
        (no_twos(DOUBT, "use words"), ["2"], {}, "flagged", 2),
        (no_twos(hint="use words"), ["2", "Five"], {}, "rejected", 1),
        (no_twos(hint="use words"), ["2"], {"max_extra_calls": 0}, "rejected", 0),
        (no_twos(hint="use words"), ["2"], {"mode": "shadow"}, "flagged", 0),
    ],
)
def test_what_follows_a_finding(using, own, replies, settings, verdict, calls):
    report = converse(TWO_DOGS, QUESTION, *replies, **using(own), **settings).report
    assert (report.verdict, report.extra_calls) == (verdict, calls)
    assert (report.answer == "2", report.proved) == (verdict == "flagged", verdict == "corrected")


def test_a_hint_is_told_within_a_sentence(using):
    talk = converse(TWO_DOGS, QUESTION, "2", "Two", **using(no_twos(hint="we need words. ")))
    assert talk.requeries[0].text.endswith("(Your answer is checked, and we need words.)")


@pytest.mark.parametrize("later", [CheckResult(unchecked="Down."), None], ids=["open", "failed"])
def test_a_new_answer_that_the_check_did_not_accept_is_no_correction(using, later):
    def own(_, answer, __):
        return CheckResult([FAULT], "use words") if answer.text == "2" else later

    assert converse(TWO_DOGS, QUESTION, "2", "Two", **using(own)).report.verdict == "rejected"


def test_meeting_a_check_proves_nothing(using):
    report = check(TWO_DOGS, "What is the mood?", "Cheerful.", **using(CheckResult()))
    assert (report.verdict, report.proved) == ("unchecked", False)


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ({}, "unchecked"),
        ({"on_error": "closed"}, "unchecked"),
        ({"strictness": "strict"}, "rejected"),
    ],
)
def test_a_check_that_can_not_decide(using, settings, verdict):
    report = check(TWO_DOGS, QUESTION, "2", **using(CheckResult(unchecked="No list.")), **settings)
    assert (report.verdict, codes(report), report.proved) == (verdict, ["check_unknown"], False)
    assert report.unchecked[0].message == "The check mine:c0 is undecided. No list."


FAILURES = {
    "a crash": (lambda *_: {}[KEY], "crashed with KeyError"),
    "an exit": (lambda *_: sys.exit(), "crashed with SystemExit"),
    "nothing": (None, "returned NoneType"),
    "a list": ([FAULT], "returned list"),
    "a lone finding": (lambda *_: CheckResult(FAULT), "crashed with TypeError"),
    "words for findings": (lambda *_: CheckResult(["No."]), "crashed with TypeError"),
    "a flag for words": (lambda *_: CheckResult(unchecked=True), "crashed with TypeError"),
}


@pytest.mark.parametrize(("on_error", "verdict"), [("open", "unchecked"), ("closed", "rejected")])
@pytest.mark.parametrize(("own", "why"), FAILURES.values(), ids=FAILURES)
def test_a_check_that_fails(using, log, own, why, on_error, verdict):
    report = converse(TWO_DOGS, QUESTION, "2", **using(own), on_error=on_error).report
    assert (report.verdict, codes(report)) == (verdict, ["check_failed"])
    assert f"The check mine:c0 is undecided. It {why}" in report.unchecked[0].message
    assert f"The check mine:c0 failed. It {why}" in log.text
    assert ('test_results.py", line' in log.text) == ("crashed" in why)
    assert KEY not in log.text + report.model_dump_json()


@pytest.mark.parametrize(("on_error", "verdict"), [("open", "unchecked"), ("closed", "rejected")])
def test_a_check_that_hangs(using, on_error, verdict):
    ended = threading.Event()
    settings = using(lambda *_: ended.wait()) | {"timeout_s": 0.01, "on_error": on_error}
    try:
        report = converse(scene(), "Tell me a joke.", "Ha.", images=(), **settings).report
    finally:
        ended.set()
    assert (report.verdict, set(codes(report))) == (verdict, {"timeout"})
    assert "mine:c0" in report.unchecked[-1].message


def test_a_failed_check_stops_no_other(using):
    report = check(TWO_DOGS, QUESTION, "2", **using(None, CheckResult([FAULT])))
    assert (report.verdict, report.answer) == ("rejected", "Veridical withheld the answer. Not so.")


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ({"span": (0, 1), "boxes": [(1, 2, 3, 4)]}, ((0, 1), 0, [(1, 2, 3, 4)])),
        ({"span": (0, 9), "image": 1, "boxes": [(1, 2, 3, 4)]}, (None, None, [])),
        ({"span": (1, 0), "image": -1}, (None, None, [])),
    ],
)
def test_a_place_that_is_not_there_costs_only_the_place(using, given, kept):
    result = CheckResult([Finding(kind="mine", message="No.", **given)])
    report = check(TWO_DOGS, QUESTION, "2", **using(result))
    [finding] = report.findings
    assert (report.verdict, finding.span, finding.image, finding.boxes) == ("rejected", *kept)


def test_a_kind_of_the_guard_s_own_is_not_taken_for_one(using):
    note = Finding(kind="distractor", message="A note.", strength="doubt")
    report = check(TWO_DOGS, QUESTION, "2", **using(CheckResult([note, FAULT])))
    assert [finding.kind for finding in report.findings] == ["own_distractor", "mine"]
    assert (report.verdict, strengths(report)) == ("rejected", ["doubt", "sure"])


def test_a_text_stream_is_held_and_the_metrics_keep_their_labels(using):
    def own(_, answer, __):
        return CheckResult([Finding(kind=answer.text, message="No.")])

    app = create_app(engine_seeing(scene(), **using(own)), Scripted("Ha.", "Ho."))
    with serving(app) as url:
        for _ in range(2):
            heard = KITS["chat"].ask(KITS["chat"].client(url), "A joke?", None, stream=True)
            assert heard.text == "Veridical withheld the answer. No."
        metrics = httpx.get(f"{url}/metrics").text.splitlines()
    assert [line for line in metrics if line.startswith("veridical_findings_total")] == [
        'veridical_findings_total{kind="own"} 2.0'
    ]


def test_a_stream_flows_in_shadow_mode_and_is_judged_after(using):
    engine = engine_seeing(scene(), mode="shadow", **using(CheckResult([FAULT])))
    events, judged = [], threading.Event()
    engine.listeners += [events.append, lambda _: judged.set()]
    with serving(create_app(engine, Scripted("Ha ha."))) as url:
        heard = KITS["chat"].ask(KITS["chat"].client(url), "A joke?", None, stream=True)
    assert judged.wait(60)
    assert (heard.text, events[0].report.verdict, events[0].enforcing) == (
        "Ha ha.",
        "flagged",
        "rejected",
    )
