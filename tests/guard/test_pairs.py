"""The loop on two images, with real pixels and scripted answers."""

import pytest
from PIL import ImageDraw

from tests.fakes import IMAGE, drawing, saved, scene
from tests.guard.test_review import review
from veridical.guard.checks.focus import in_focus
from veridical.guard.exchange import Attachment, Conversation
from veridical.perception.boxes import overlap
from veridical.perception.images.decode import decode

DOT = (500, 380, 516, 396)
SPOT = "What is the difference between the two images?"


def dotted():
    image = drawing()
    ImageDraw.Draw(image).ellipse(DOT, "green")
    return saved(image, "JPEG", quality=80)


CHANGED = Attachment(IMAGE), Attachment(dotted())
COPIES = Attachment(IMAGE), Attachment(saved(drawing(), "JPEG", quality=70))


@pytest.mark.parametrize(
    ("images", "answers", "settings", "verdict"),
    [
        (COPIES, ["They are identical."], {}, "pass"),
        (CHANGED, ["A green dot was added."], {}, "pass"),
        (CHANGED, ["They are identical.", "A green dot, at the lower right."], {}, "corrected"),
        (CHANGED, ["They are identical.", "No difference.", "A dot was added."], {}, "corrected"),
        (CHANGED, ["They are identical.", "A dot was removed.", "None."], {}, "rejected"),
        (CHANGED, ["They are identical.", "I can't tell."], {}, "rejected"),
        (CHANGED, ["They are identical.", "None."], {"max_extra_calls": 1}, "rejected"),
        (CHANGED, ["They are identical."], {"mode": "shadow"}, "flagged"),
        (COPIES, ["A bird was added.", "They are identical."], {}, "corrected"),
        (COPIES, ["La segunda imagen tiene un punto verde en la esquina."], {}, "unchecked"),
    ],
)
def test_verdicts(images, answers, settings, verdict):
    report, _ = review(scene(), SPOT, *answers, attachments=images, **settings)
    assert (report.verdict, report.extra_calls) == (verdict, len(answers) - 1)


def test_the_finding_and_the_requery_show_what_changed():
    report, requeries = review(scene(), SPOT, *["Identical."] * 3, attachments=CHANGED)
    [finding] = report.findings
    assert (finding.kind, finding.image, finding.span) == ("unsupported_claim", 1, (0, 9))
    assert [overlap(box, DOT) > 0.9 for box in finding.boxes] == [True]
    assert all("something green was added" in requery.preface for requery in requeries)
    [crop] = [decode(requery.crop).pixels for requery in requeries if requery.crop]
    before, after = (crop.getpixel((crop.width * at // 4, crop.height // 2)) for at in (1, 3))
    assert before[0] > 150 and after[0] < 60 < after[1]


@pytest.mark.parametrize(
    ("question", "turns", "focus"),
    [
        ("What was added in the second image?", (0, 0), [0, 1]),
        ("Is the first or second image sharper?", (0, 0), [0, 1]),
        ("What changed?", (1, 0), [0, 1]),
        ("How many dogs are in the second image?", (0, 0), [1]),
        ("Are there more cats than dogs in image 1?", (0, 0), [0]),
        ("What is the difference in price between the hats in image 2?", (0, 0), [1]),
        ("What changed in this chart after 2019?", (1, 0), [1]),
    ],
)
def test_a_question_that_compares_is_about_both(question, turns, focus):
    attachments = tuple(Attachment(IMAGE, turn) for turn in turns)
    assert in_focus(Conversation(question, attachments)) == focus
