"""Colours, places, sizes, comparisons, JSON and sums, against a known scene."""

import pytest

from tests.claims.statuses import refuted, statuses
from tests.fakes import scene
from veridical.perception.scene import Detection, Shade


def thing(label, box, colour):
    shades = tuple(
        Shade(name=name, surely=0.8 * (name == colour), possibly=0.9 * (name == colour))
        for name in ("black", "white", "red", "blue")
    )
    return Detection(label=label, score=0.99, box=box, sure=True, shades=shades)


YARD = scene(
    objects=(
        thing("dog", (20, 300, 120, 400), "black"),
        thing("dog", (130, 300, 230, 400), "white"),
        thing("car", (360, 40, 630, 240), "red"),
    )
)
DESCRIBE = "Describe this photo."


@pytest.mark.parametrize(
    ("question", "answer", "words", "status"),
    [
        ("What colour is the car?", "Red.", "Red", "supported"),
        ("What color is the car?", "The car is blue.", "blue", "contradicted"),
        ("Is the car red?", "No", "No", "contradicted"),
        ("Is the dog black?", "No", "No", "supported"),
        ("Is there a blue car?", "Yes", "Yes", "contradicted"),
        ("Are all the dogs black?", "Yes", "Yes", "contradicted"),
        ("How many black dogs are there?", "2", "2", "contradicted"),
        ("Is the car on the left?", "Yes", "Yes", "contradicted"),
        ("Which side is the car on?", "Right", "Right", "supported"),
        ("Is the dog to the left of the car?", "Yes", "Yes", "supported"),
        ("Is the car below the dogs?", "Yes", "Yes", "contradicted"),
        ("Is the dog bigger than the car?", "Yes", "Yes", "contradicted"),
        ("Are there more dogs than cars?", "No", "No", "contradicted"),
        ("How many dogs are there?\nA. 1\nB. 2\nC. 5", "C", "C", "contradicted"),
        ("How many dogs are there?\n(A) 1 (B) 2", "The answer is B.", "B", "supported"),
        ("How many dogs are there?", "About 12.", "About 12", "contradicted"),
        (DESCRIBE, "Two dogs sit near a blue car.", "a blue car", "contradicted"),
        (DESCRIBE, "A car is parked on the left.", "on the left", "contradicted"),
        (DESCRIBE, "The dog on the right is white.", "on the right", "unknown"),
        ("What is shown?\nA. a cat\nB. a dog", "A", "A", "contradicted"),
        ("Count the dogs step by step.", "One.\nAnother.\nSo there are 5.", "5", "contradicted"),
        ("Where is the car?", "On the left side of the image.", "On the left side", "contradicted"),
        (DESCRIBE, "| thing | count |\n|---|---|\n| dog | 6 |", "6", "contradicted"),
        (DESCRIBE, "- **Cats**: 0", "Cats**: 0", "supported"),
        (DESCRIBE, "Four dogs are playing.", "Four dogs", "contradicted"),
        (DESCRIBE, "Several cars are parked.", "Several cars", "contradicted"),
        (DESCRIBE, "There are items such as a cup.", "a cup", "contradicted"),
        (DESCRIBE, '{"dogs": 3, "has_car": true}', "3", "contradicted"),
        (DESCRIBE, '{"dogs": 3, "has_car": true}', "true", "supported"),
        (DESCRIBE, '```json\n{"objects": ["dog", "sofa"]}\n```', "sofa", "contradicted"),
        (DESCRIBE, '[{"name": "car", "color": "blue"}]', "blue", "contradicted"),
        ("What is the sum?", "So 14 + 10 = 25.", "14 + 10 = 25", "contradicted"),
        ("What is the mean?", "(3 + 4) / 3 = 2.33", "(3 + 4) / 3 = 2.33", "supported"),
        ("What share?", r"1 \div 8 = 12.5\%", r"1 \div 8 = 12.5\%", "supported"),
    ],
)
def test_claims(question, answer, words, status):
    assert statuses(YARD, question, answer)[words] == status


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (DESCRIBE, "A car is on the left side of the road."),
        (DESCRIBE, "The dog by the car is black."),
        (DESCRIBE, "Three dogs are playing."),
        (DESCRIBE, "Pets such as cats need space."),
        (DESCRIBE, '{"mood": "like a cat", "suggested_props": ["umbrella"]}'),
        ("Where is the car?", "On the left of the road."),
        ("Is the cat black?", "No"),
        ("What colour is the boat?", "Blue"),
        ("Solve it.", "2x + 3 + 1 = 8, and x^2 + 4 = 20, and 7 / 2 = 3 r 1"),
        ("Solve it.", "If x is 3, then 3 + 3 = 7, which is false."),
    ],
)
def test_no_false_alarm(question, answer):
    assert not refuted(YARD, question, answer)


def test_parts_that_outnumber_their_whole_fail_on_any_picture():
    answer = "There are three dogs: two black and two white."
    assert statuses(scene(ceilings=()), DESCRIBE, answer)["two white"] == "contradicted"
