"""A report says what was proved, where, and what was never read."""

import json

import pytest

from tests.claims.figures import LIST, RECEIPT
from tests.fakes import (
    IMAGE,
    check,
    converse,
    drawing,
    faintly,
    guard_seeing,
    page,
    said,
    saved,
    scene,
)
from tests.reports import codes
from veridical.perception.scene import Quality

DOGS = scene("dog", "dog", "couch")
COUNT, DESCRIBE, JUNE = "How many dogs are there?", "Describe this.", "What is the value for June?"


@pytest.mark.parametrize(
    ("seen", "question", "answer"),
    [
        (DOGS, COUNT, "2"),
        (DOGS, COUNT, "There are two dogs in the image."),
        (DOGS, COUNT, "<think>One is asleep.</think>**Two.**"),
        (DOGS, COUNT, '```json\n{"count": 2}\n```'),
        (DOGS, f"{COUNT}\nA. 1\nB. 2", "B. 2"),
        (DOGS, "Is there a cat?", "No, there is no cat in this photo."),
        (DOGS, DESCRIBE, "The image shows two dogs and a couch."),
        (DOGS, "List the objects as JSON.", '{"dogs": 2, "cats": 0}'),
        (LIST, JUNE, "The value for June is 72."),
        (LIST, "Is June higher than March?", "Yes, June is higher than March."),
        (RECEIPT, "What is the total?", "The total is 19.50."),
        (RECEIPT, "Extract it as JSON.", '{"total": 19.5, "change": 30.5}'),
        (page("STOP"), "What does the sign say?", "STOP"),
    ],
)
def test_an_answer_that_is_all_supported_is_proved(seen, question, answer):
    report = check(seen, question, answer)
    assert (report.verdict, report.proved, report.final_claims) == ("pass", True, None)


@pytest.mark.parametrize(
    ("seen", "question", "answer"),
    [
        (DOGS, COUNT, "Two purple dogs."),
        (DOGS, COUNT, "Two. Both are poodles."),
        (DOGS, COUNT, "There are two dogs and a lamp."),
        (DOGS, COUNT, "2\n```python\nprint(3)\n```"),
        (DOGS, COUNT, '{"count": 2, "asleep": null}'),
        (DOGS, DESCRIBE, "A dog and a frame."),
        (RECEIPT, "Extract it as JSON.", '{"total": 19.5, "items": []}'),
        (DOGS, DESCRIBE, "A dog is on a couch."),
        (DOGS, DESCRIBE, "A dog. There may be a cat."),
        (DOGS, DESCRIBE, "Two dogs snarl."),
        (DOGS, "Solve it.", "3 + 4 = 7"),
        (DOGS, "List the objects as JSON.", '{"dogs": 2, "mood": "calm"}'),
        (faintly(DOGS), COUNT, "2"),
        *((DOGS, COUNT, answer) for answer in ("2+", "2 🐈", '{"cats": 2}')),
        (DOGS, "Is there a dog?", '{"no_dog": "yes"}'),
        (DOGS, "Is there a dog? Answer yes or no.", "Yes. No."),
        (
            DOGS,
            "Is there a dog? Describe whether the dog is sleeping.",
            "Yes. The dog is sleeping.",
        ),
        *((LIST, JUNE, answer) for answer in ("-72", "72k", "0.72", "72%", '{"April": 72}')),
        (LIST, "What is the number of returns in June?", "72"),
        (LIST, "Is June higher than March?", "Yes, March is higher."),
        (RECEIPT, "What is the total?", "19,500"),
        (page("NO PARKING"), "What does the sign say?", "PARKING"),
        (page("SPEED LIMIT 50"), "What does the sign say?", '"SPEED LIMIT 5.0"'),
        (LIST, JUNE, "72, which is a record."),
        (RECEIPT, "Extract it as JSON.", '{"total": 19.50, "shop": null}'),
        (RECEIPT, "Extract it as JSON.", '{"total": 19.50, "shop": "Subtotal"}'),
    ],
)
def test_what_is_left_unread_or_is_only_likely_keeps_it_from_being_proved(seen, question, answer):
    report = check(seen, question, answer)
    assert (report.verdict, report.proved) == ("pass", False)
    assert "supported" in [claim.status for claim in report.claims]


@pytest.mark.parametrize("answer", [">2", "≠2", "-2"])
def test_a_sign_before_a_count_keeps_it_from_being_proved(answer):
    assert not check(DOGS, COUNT, answer).proved


def test_nothing_is_proved_of_a_text_chat_or_a_faulty_answer():
    assert not guard_seeing(DOGS).check(question="What is 2 + 2?", answer="4").proved
    assert not check(DOGS, COUNT, "5").proved
    assert not check(DOGS, COUNT, "5", mode="shadow").proved


def test_a_correction_is_proved_by_its_own_claims():
    report = converse(DOGS, COUNT, "Five.", "There are two.").report
    assert (report.verdict, report.proved) == ("corrected", True)
    assert [(claim.text, claim.status) for claim in report.claims] == [("Five", "contradicted")]
    [claim] = report.final_claims
    assert (report.answer[slice(*claim.span)], claim.status) == ("two", "supported")
    assert not converse(DOGS, COUNT, "Five.", "Two, both asleep.").report.proved


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (DESCRIBE, "A serene vista at dusk."),
        (DESCRIBE, "A sunny beach with tall waves. I can't tell the location."),
        (DESCRIBE, "I see no image. There are five cats."),
        ("Summarize.", "Lunch at a steakhouse."),
        ("What condition is it in?", "Good."),
        ("Is the man taller than the tree?", "The answer is no."),
        ("What breed is this?", "A beagle."),
        ("What is the man wearing?", "A kilt."),
        ("", "The photo shows a harbour."),
        ("Write a joke.", "In the image, the harbour is frozen."),
        ("Extract the data.", json.dumps({"mood": "calm", "season": "winter"})),
    ],
)
def test_an_unread_answer_about_the_image_is_no_pass(question, answer):
    report = check(DOGS, question, answer)
    assert (report.verdict, codes(report), report.proved) == ("unchecked", ["nothing_read"], False)
    assert check(DOGS, question, answer, strictness="strict").verdict == "rejected"


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Thanks!", "You're welcome!"),
        ("Write a haiku about autumn.", "Leaves drift on the wind,\nthe year grows thin."),
        ("Explain how vaccines work.", "They train the immune system to know a germ."),
        ("What is 2 + 2?", "4"),
        ("Recommend a book to read.", "Try Middlemarch."),
        ("I can't figure out how to boil an egg.", "Simmer it for seven minutes."),
        ("Just remember this image for later.", "Got it."),
        (DESCRIBE, "I can't describe this image."),
        (DESCRIBE, "Sorry, I can't."),
        (DESCRIBE, "I see no image. Please send it again."),
        (DESCRIBE, "I apologize, but I am not allowed to do that."),
        (DESCRIBE, "Do you mean the left half? Please clarify."),
        ("Who is this?", "I can't help with identifying people."),
        (DESCRIBE, "Which part would you like me to describe?"),
    ],
)
def test_an_answer_that_says_nothing_of_the_image_passes(question, answer):
    report = check(DOGS, question, answer)
    assert (report.verdict, report.proved) == ("pass", False)


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("And the total?", "91.50", ["nothing_read"]),
        ("What else is there?", "A cat and a car.", ["nothing_read"]),
        ("Thanks for describing the picture!", "You're welcome!", []),
        ("What is the capital of France?", "Paris.", []),
    ],
)
def test_a_later_turn_that_may_be_about_the_image_is_no_pass(question, answer, expected):
    earlier = [said("user", DESCRIBE, IMAGE), said("assistant", "A receipt.")]
    assert codes(converse(RECEIPT, question, answer, images=[], earlier=earlier).report) == expected


def test_an_unread_answer_about_several_images_is_no_pass():
    images = [IMAGE, saved(drawing((500, 400))), saved(drawing((400, 500)))]
    for some in (images[:2], images):
        report = guard_seeing(DOGS).check(some, question=DESCRIBE, answer="Harbours at dusk.")
        assert codes(report) == ["nothing_read"]


@pytest.mark.parametrize(
    ("seen", "question", "answer", "reason"),
    [
        (DOGS, "What breed is this?", "A beagle.", "not_read"),
        (DOGS, "Is there a lamp?", "Yes.", "unknown_thing"),
        (DOGS, "Is there an old dog?", "Yes.", "unchecked_detail"),
        (scene(possible=["dog"]), "Is there a dog?", "Yes.", "unclear"),
        (scene(ceilings=(), objects_sought=False), "Is there a dog?", "Yes.", "no_detector"),
        (scene(ceilings=(), quality=Quality(loss=1)), "Is there a dog?", "No.", "degraded_image"),
        (DOGS, "What does the sign say?", "STOP", "not_found"),
        (LIST, "What is half of June?", "36", "unbound"),
        (DOGS, COUNT, "2", None),
        (DOGS, COUNT, "5", None),
    ],
)
def test_an_unknown_claim_says_why(seen, question, answer, reason):
    assert [claim.reason for claim in check(seen, question, answer).claims] == [reason]


def test_a_claim_says_where_its_evidence_is():
    images = [saved(drawing((500, 400))), IMAGE]
    question, answer = "Describe the second image.", "A couch and a cat. So 1 + 1 = 2."
    couch, cat, total = guard_seeing(DOGS).check(images, question=question, answer=answer).claims
    assert (couch.image, couch.boxes) == (1, [DOGS.objects[2].box])
    assert (cat.image, cat.boxes, total.image) == (1, [], None)
    [value] = check(LIST, JUNE, "72").claims
    assert next(line.box for line in LIST.lines if line.text == "72") in value.boxes
