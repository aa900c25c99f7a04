"""Verdicts and re-queries, with scenes given and answers scripted."""

import threading

import httpx
import pytest

from tests.fakes import IMAGE, converse, scene
from tests.reports import codes, outcome
from veridical.perception.images.decode import decode

COUNT = "How many dogs are in this photo?"
FAILURE = httpx.Response(500)
DOGS = scene("dog", "dog")
NOTED = scene("dog", "dog", lines=["4 more dogs at home"])


@pytest.mark.parametrize(
    ("seen", "answers", "settings", "verdict"),
    [
        (DOGS, ["2"], {}, "pass"),
        (DOGS, ["5", "2"], {}, "corrected"),
        (DOGS, ["5", "5"], {}, "rejected"),
        (DOGS, ["5", "Hard to say."], {}, "rejected"),
        (DOGS, ["5", FAILURE], {}, "rejected"),
        (DOGS, ["5"], {"max_extra_calls": 0}, "rejected"),
        (DOGS, ["5"], {"mode": "shadow"}, "flagged"),
        (DOGS, ["Two. A cat sits there."], {"max_extra_calls": 0}, "flagged"),
        (
            DOGS,
            ["Two. A cat sits there."],
            {"max_extra_calls": 0, "strictness": "strict"},
            "rejected",
        ),
        (scene(ceilings=()), ["5"], {}, "pass"),
        (scene(ceilings=()), ["5"], {"strictness": "strict"}, "rejected"),
        (scene(ceilings=(), objects_sought=False), ["5"], {}, "unchecked"),
        (scene(defect="blank"), ["5"], {}, "rejected"),
        (NOTED, ["2"], {}, "pass"),
        (NOTED, ["4", "2"], {}, "corrected"),
        (NOTED, ["6", "2"], {}, "corrected"),
        (NOTED, ["4"], {"max_extra_calls": 0}, "flagged"),
        (NOTED, ["4", FAILURE], {}, "flagged"),
        (NOTED.model_copy(update={"ceilings": ()}), ["4", "4"], {}, "pass"),
    ],
)
def test_verdicts(seen, answers, settings, verdict):
    report = converse(seen, COUNT, *answers, **settings).report
    assert report.verdict == verdict
    assert report.extra_calls == len(answers) - 1
    assert report.original_answer == answers[0]
    if verdict != "rejected":
        assert report.answer == answers[-1 if verdict == "corrected" else 0]


def test_a_contradiction_is_explained_to_the_model_and_the_caller():
    talk = converse(DOGS, "Is there a dog?", "No", "Yes")
    [requery], [finding] = talk.requeries, talk.report.findings
    assert "found 2 dogs" in requery.text.partition("Is there a dog?")[0]
    assert (finding.kind, finding.span, finding.image) == ("unsupported_claim", (0, 2), 0)
    assert len(finding.boxes) == 1  # One dog is enough to refute "No".


def test_the_note_alone_is_erased_and_nothing_is_hinted():
    talk = converse(NOTED, COUNT, "4", "2")
    [requery] = talk.requeries
    before, after = (decode(image).pixels for image in (IMAGE, *requery.images))
    assert talk.report.findings[0].boxes == [NOTED.lines[0].box]
    assert requery.text == COUNT
    assert after.getpixel((100, 20)) != before.getpixel((100, 20))
    assert after.crop((0, 60, 640, 480)).tobytes() == before.crop((0, 60, 640, 480)).tobytes()


def test_a_note_that_was_asked_about_is_left_alone():
    talk = converse(NOTED, "How many dogs does the note mention?", "4")
    assert (outcome(talk.report), talk.requeries) == ("pass", [])


@pytest.mark.parametrize(
    ("question", "images", "code"),
    [
        (COUNT, ["https://example.com/dogs.jpg"], "opaque_image"),
        (COUNT, [IMAGE] * 2, "several_images"),
        ("Ile psów jest na tym zdjęciu?", [IMAGE], "unknown_language"),
    ],
)
def test_what_can_not_be_checked_is_never_false(question, images, code):
    report = converse(DOGS, question, "5", images=images).report
    assert (report.verdict, report.answer, codes(report)) == ("unchecked", "5", [code])


@pytest.mark.parametrize(("on_error", "verdict"), [("open", "unchecked"), ("closed", "rejected")])
def test_a_crashed_or_late_check_is_never_a_pass(on_error, verdict):
    crashed = converse(lambda *_: 1 / 0, COUNT, "2", on_error=on_error).report
    gate = threading.Event()
    try:
        late = converse(
            lambda *_: gate.wait(), COUNT, "2", on_error=on_error, timeout_s=0.01
        ).report
    finally:
        gate.set()
    assert (crashed.verdict, codes(crashed)) == (verdict, ["check_failed"])
    assert (late.verdict, codes(late)) == (verdict, ["timeout"])
