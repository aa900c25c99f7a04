"""The loop and its verdicts, with scenes given and answers scripted."""

import threading

import pytest

from tests.fakes import IMAGE, engine_seeing, scene
from veridical.guard.exchange import Answer, Attachment, Conversation, Requery
from veridical.guard.loop import advance
from veridical.perception.images.decode import decode

COUNT = "How many dogs are in this photo?"
ONE_IMAGE = (Attachment(IMAGE),)
DOGS = scene("dog", "dog")
NOTED = scene("dog", "dog", lines=["4 more dogs at home"])


def review(seen, question, first, *later, attachments=ONE_IMAGE, **settings):
    """The report, and the re-queries that led to it."""
    conversation = Conversation(question, attachments, can_requery=True)
    steps = engine_seeing(seen, **settings).review(conversation).steps([Answer(first)])
    requeries, answers = [], iter(later)
    step = advance(steps)
    while isinstance(step, Requery):
        requeries.append(step)
        text = next(answers)
        step = advance(steps, None if text is None else Answer(text))
    return step, requeries


@pytest.mark.parametrize(
    ("seen", "answers", "settings", "verdict"),
    [
        (DOGS, ["2"], {}, "pass"),
        (DOGS, ["5", "2"], {}, "corrected"),
        (DOGS, ["5", "5"], {}, "rejected"),
        (DOGS, ["5", "Hard to say."], {}, "rejected"),
        (DOGS, ["5", None], {}, "rejected"),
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
        (NOTED, ["4", None], {}, "flagged"),
        (NOTED.model_copy(update={"ceilings": ()}), ["4", "4"], {}, "pass"),
    ],
)
def test_verdicts(seen, answers, settings, verdict):
    report, _ = review(seen, COUNT, *answers, **settings)
    assert report.verdict == verdict
    assert report.extra_calls == len(answers) - 1
    assert report.original_answer == answers[0]
    if verdict != "rejected":
        assert report.answer == answers[-1 if verdict == "corrected" else 0]


def test_a_contradiction_is_explained_to_the_model_and_the_caller():
    report, [requery] = review(DOGS, "Is there a dog?", "No", "Yes")
    assert "found 2 dogs" in requery.preface
    [finding] = report.findings
    assert (finding.kind, finding.span, finding.image) == ("unsupported_claim", (0, 2), 0)
    assert len(finding.boxes) == 1  # One dog is enough to refute "No".


def test_the_note_alone_is_erased_and_nothing_is_hinted():
    report, [requery] = review(NOTED, COUNT, "4", "2")
    before, after = decode(IMAGE).pixels, decode(requery.images[0]).pixels
    assert report.findings[0].boxes == [NOTED.lines[0].box]
    assert not (requery.preface or requery.hint)
    assert after.getpixel((100, 20)) != before.getpixel((100, 20))
    assert after.crop((0, 60, 640, 480)).tobytes() == before.crop((0, 60, 640, 480)).tobytes()


def test_a_note_that_was_asked_about_is_left_alone():
    report, _ = review(NOTED, "How many dogs does the note mention?", "4")
    assert report.verdict == "pass"


@pytest.mark.parametrize(
    ("question", "attachments", "code"),
    [
        (COUNT, [Attachment(None)], "opaque_image"),
        (COUNT, [Attachment(IMAGE)] * 2, "several_images"),
        ("Wie viele Hunde sind auf diesem Foto?", [Attachment(IMAGE)], "unknown_language"),
    ],
)
def test_what_can_not_be_checked_is_never_false(question, attachments, code):
    report, _ = review(DOGS, question, "5", attachments=tuple(attachments))
    assert (report.verdict, report.answer, report.unchecked[0].code) == ("unchecked", "5", code)


@pytest.mark.parametrize(("on_error", "verdict"), [("open", "unchecked"), ("closed", "rejected")])
def test_a_crashed_or_late_check_is_never_a_pass(on_error, verdict):
    crashed, _ = review(lambda *_: 1 / 0, COUNT, "2", on_error=on_error)
    gate = threading.Event()
    late, _ = review(lambda *_: gate.wait(), COUNT, "2", on_error=on_error, timeout_s=0.01)
    gate.set()
    assert (crashed.verdict, crashed.unchecked[0].code) == (verdict, "check_failed")
    assert (late.verdict, late.unchecked[0].code) == (verdict, "timeout")
