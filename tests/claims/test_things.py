"""What answers claim, shown by how each claim fares against a known scene."""

import pytest

from tests.claims.statuses import refuted, statuses
from tests.fakes import page, scene

TWO_DOGS = scene("dog", "dog", "person", possible=["car"])
RECEIPT = page("CORNER SHOP", "Milk 2.50", "TOTAL 1,250.00")


@pytest.mark.parametrize(
    ("question", "answer", "words", "status"),
    [
        ("Is there a dog in the image?", "Yes", "Yes", "supported"),
        ("Is there a dog in the image?", "No.", "No", "contradicted"),
        ("Is there a cat in the imange?", "**Yes**, there is.", "Yes", "contradicted"),
        ("Do you see a sofa? Answer yes or no.", "no", "no", "supported"),
        ("Is there a car?", "Yes", "Yes", "unknown"),
        ("Is there a lamp?", "Yes", "Yes", "unknown"),
        ("Is there an animal?", "No", "No", "contradicted"),
        ("Is there a woman?", "No", "No", "unknown"),
        ("Is there a red dog?", "No", "No", "unknown"),
        ("Is there a red cat?", "Yes", "Yes", "contradicted"),
        ("Is there a cat or a dog?", "Yes", "Yes", "supported"),
        ("Is there a cat and a dog?", "Yes", "Yes", "contradicted"),
        ("How many dogs are there?", "2", "2", "supported"),
        ("How many dogs are there?", "Three.", "Three", "contradicted"),
        ("How many dogs are there?", '{"count": 3}', "3", "contradicted"),
        ("How many dogs are there?", "None.", "None", "contradicted"),
        ("How many dogs are on the sofa?", "1", "1", "unknown"),
        ("Count the dogs.", "Let me look.\nAnswer: 5", "5", "contradicted"),
        ("Describe this.", "🙂 A man walks with a cat.", "a cat", "contradicted"),
        ("Describe this.", "There are no dogs.", "no dogs", "contradicted"),
        ("Describe this.", "I don't see any cats.", "any cats", "supported"),
    ],
)
def test_claims_about_things(question, answer, words, status):
    assert statuses(TWO_DOGS, question, answer)[words] == status


@pytest.mark.parametrize(
    ("question", "answer", "words", "status"),
    [
        ("What is the total?", "The total is $1250.", "$1250", "supported"),
        ("What is the total?", "1,350.00", "1,350.00", "contradicted"),
        ("What does the top say?", 'It says "Corner Shop".', "Corner Shop", "supported"),
        ("What does the top say?", 'It says "Grand Bazaar".', "Grand Bazaar", "contradicted"),
        ("What does the top say?", 'It says "Comer Shop".', "Comer Shop", "unknown"),
    ],
)
def test_claims_about_print(question, answer, words, status):
    assert statuses(RECEIPT, question, answer)[words] == status


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Describe this.", "There might be a cat behind them."),
        ("Describe this.", "The dog curls up like a cat."),
        ("Describe this.", "They are near a train station."),
        ("Describe this.", "A dog sits by a statue of a horse."),
        ("Describe this.", "Cats are curious. Would you like a cat?"),
        ("Describe this.", "An orange collar is visible."),
        ("Write a story about this photo.", "A cat stole a pizza."),
        ("How many dogs are there?", "About 3."),
        ("How many dogs are there?", "2 or 3"),
        ("How many dogs live in France?", "7 million"),
        ("How many dogs are there?", "One dog by the door and one dog by the gate."),
        ("Is there a cat? Is there a dog?", "Yes"),
        ("Is there a cat?", "Yes. It is a toy."),
    ],
)
def test_what_is_not_plainly_claimed_is_never_contradicted(question, answer):
    assert not refuted(TWO_DOGS, question, answer)


def test_claims_that_can_not_hold_together_fail_on_any_picture():
    found = statuses(scene(ceilings=()), "How many dogs are there?", "1. There are three dogs.")
    assert found == {"three dogs": "unknown"}  # "1." numbers a list.
    found = statuses(scene(ceilings=()), "Is there a dog?", "No. Two dogs are playing.")
    assert found == {"No": "unknown", "Two dogs": "contradicted"}


@pytest.mark.parametrize(("answer", "status"), [("Yes", "supported"), ("No", "contradicted")])
def test_things_are_sought_in_a_drawing_and_by_an_open_vocabulary(answer, status):
    drawn, lamp = scene("dog", is_photo=False, ceilings=()), scene("lamp", takes_nouns=True)
    assert statuses(drawn, "Is there a dog?", answer) == {answer: status}
    assert statuses(lamp, "Is there a lamp?", answer) == {answer: status}
