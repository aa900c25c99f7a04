"""Two images, with real pixels and scripted answers."""

import pytest
from PIL import ImageDraw, ImageFilter

from tests.fakes import IMAGE, converse, drawing, said, saved, scene
from veridical.benchmarks.samples import photo
from veridical.perception.boxes import overlap
from veridical.perception.images.decode import decode

DOT = (500, 380, 516, 396)
SPOT = "What is the difference between the two images?"


def dotted():
    image = drawing()
    ImageDraw.Draw(image).ellipse(DOT, "green")
    return saved(image, "JPEG", quality=80)


CHANGED = IMAGE, dotted()
BLURRED = tuple(saved(photo("cat").filter(ImageFilter.GaussianBlur(radius))) for radius in (0, 3))
COPIES = IMAGE, saved(drawing(), "JPEG", quality=70)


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
    report = converse(scene(), SPOT, *answers, images=images, **settings).report
    assert (report.verdict, report.extra_calls) == (verdict, len(answers) - 1)


def test_the_finding_and_the_requery_show_what_changed():
    talk = converse(scene(), SPOT, "Identical.", images=CHANGED)
    [finding] = talk.report.findings
    assert (finding.kind, finding.image, finding.span) == ("unsupported_claim", 1, (0, 9))
    assert [overlap(box, DOT) > 0.9 for box in finding.boxes] == [True]
    assert ["something green was added" in each.text for each in talk.requeries] == [True, True]
    [crop] = [decode(image).pixels for each in talk.requeries for image in each.images[2:]]
    before, after = (crop.getpixel((crop.width * at // 4, crop.height // 2)) for at in (1, 3))
    assert before[0] > 150 and after[0] < 60 < after[1]


def asked(question, answer, images, is_in_turns):
    """The first image shows a dog and a cat, and the second two dogs."""
    first, second = images
    seen = {first: scene("dog", "cat"), second: scene("dog", "dog")}
    earlier = [said("user", "Look.", first), said("assistant", "Noted.")] if is_in_turns else []
    latest = [second] if is_in_turns else images
    return converse(
        seen, question, answer, images=latest, earlier=earlier, max_extra_calls=0
    ).report


@pytest.mark.parametrize(
    ("question", "answer", "images", "is_in_turns"),
    [
        ("What was added in the second image?", "A red ball.", COPIES, False),
        ("Is the first or second image sharper?", "The second image is sharper.", BLURRED, False),
        ("What changed?", "Nothing.", CHANGED, True),
    ],
)
def test_a_question_that_compares_is_about_both(question, answer, images, is_in_turns):
    report = asked(question, answer, images, is_in_turns)
    assert [claim.status for claim in report.claims] == ["contradicted"]


@pytest.mark.parametrize(
    ("question", "is_in_turns", "image"),
    [
        ("How many dogs are in the second image?", False, 1),
        ("Are there more cats than dogs in image 1?", False, 0),
        ("What is the difference in price between the hats in image 2?", False, 1),
        ("What changed in this chart after 2019?", True, 1),
    ],
)
def test_a_question_within_one_image_is_about_that_one(question, is_in_turns, image):
    report = asked(question, "There are nine dogs in the image.", CHANGED, is_in_turns)
    assert [finding.image for finding in report.findings] == [image]


@pytest.mark.parametrize(
    ("name", "images"),
    [
        ("the third image", [2]),
        ("the fourth picture", [3]),
        ("image 5", [4]),
        ("the fifth photo", [4]),
        ("the last image", [4]),
        ("image 7", []),
        ("the ninth one", []),
    ],
)
def test_a_question_picks_one_of_many_images_by_its_place(name, images):
    sent = [saved(drawing().rotate(turn)) for turn in range(5)]
    question, answer = f"How many dogs are in {name}?", "There are nine dogs in the image."
    report = converse(scene("dog"), question, answer, images=sent, max_extra_calls=0).report
    assert [finding.image for finding in report.findings] == images
