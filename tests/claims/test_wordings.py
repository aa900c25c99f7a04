"""One wrong answer is caught, and one right answer is left alone, however they are worded."""

import pytest

from tests.claims.figures import grid
from tests.claims.statuses import refuted, statuses
from tests.fakes import check, page, scene
from tests.reports import codes

DOGS = scene("dog", "dog", "person")
ORDERS = grid(["January", "41"], ["February", "58"], ["March", "72"], ["April", "35"])
BILL = page("CORNER SHOP", "Milk 2.50", "Bread 3.20", "TOTAL 5.70", "CASH 10.00", "CHANGE 4.30")
CSV = "id,name,score\n" + "".join(f"{n},item{n},{n * 7 % 100}\n" for n in range(700))

TOPICS = {
    "photo": (
        DOGS,
        ["Hey, how many dogs are there?", "Number of dogs?", "tell me the dog count please"],
        ["{}", "Sure! There are {} dogs.", "I count **{}** of them. Hope that helps!"],
        ("2", "5"),
    ),
    "chart": (
        ORDERS,
        ["What's the figure for March?", "March?", "Could you read off the value for March?"],
        ["{}", "March comes in at {}.", "Of course. It is {}."],
        ("72", "96"),
    ),
    "receipt": (
        BILL,
        ["What's the total?", "How much do I owe?", "total pls"],
        ["{}", "It comes to ${}.", "Sure! The total is **{}**."],
        ("5.70", "8.45"),
    ),
}


@pytest.mark.parametrize(
    ("seen", "question", "form", "values"),
    [
        pytest.param(seen, question, form, values, id=f"{question} {form}")
        for seen, questions, forms, values in TOPICS.values()
        for question in questions
        for form in forms
    ],
)
def test_any_question_with_any_answer(seen, question, form, values):
    right, wrong = (check(seen, question, form.format(value)) for value in values)
    assert (right.verdict, right.proved) == ("pass", True)
    assert (wrong.verdict, wrong.proved) == ("rejected", False)


@pytest.mark.parametrize(
    "request_",
    [
        "Describe this image in detail.",
        "Write alt text for this image.",
        "Caption this for a blind reader.",
        "Schreibe einen Alternativtext für dieses Bild.",
        "",
    ],
)
def test_any_request_to_describe_gets_the_same_claims(request_):
    found = statuses(DOGS, request_, "Someone is standing beside two dogs and a bicycle.")
    assert found == {"Someone": "supported", "two dogs": "supported", "a bicycle": "contradicted"}


def test_each_thing_of_a_denial_is_a_claim():
    found = statuses(DOGS, "Describe it.", "There are no people or cars.")
    assert found == {"no people": "contradicted", "cars": "supported"}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many dogs are there?", "There are five dogs. Scratch that, there are two."),
        ("How many dogs are there?", "Five... no wait, two."),
        ("Describe this.", "A cat lies on the floor. Correction: it is a dog."),
        ("Describe this.", "The hall seats 70 people. Pair it with a teddy bear for a sweet gift."),
        ("Write a product listing for this photo.", "Roomy enough for three cats and a laptop."),
        ("How many people can this bench hold?", "Four people."),
        ("How many dogs are snoozing?", "One."),
    ],
)
def test_what_is_taken_back_or_is_not_about_the_picture_gets_no_finding(question, answer):
    assert check(DOGS, question, answer).findings == []


def test_a_wrong_second_thought_is_caught():
    assert refuted(DOGS, "How many dogs?", "Two dogs. Sorry, I miscounted: five dogs.") == [
        "five dogs"
    ]


@pytest.mark.parametrize("question", [f"{CSV}\nHow many dogs?", f"How many dogs?\n{CSV}"], ids=len)
def test_pasted_data_does_not_hide_the_question(question):
    assert refuted(DOGS, question, "Five.") == ["Five"]


def test_a_table_of_numbers_is_in_no_unknown_language():
    answer = "| 1 | 2 | 3 |\n|---|---|---|\n| 41 | 58 | 72 |\n| 35 | 64 | 12 |"
    assert "unknown_language" not in codes(check(ORDERS, "Extract the table.", answer))


@pytest.mark.parametrize(
    "answer",
    [
        "There are two dogs sleeping.",
        "There are two purple dogs.",
        "There are two dogs and a unicorn.",
        "There are two dogs. Both are poodles.",
        "Two, I think.",
    ],
)
def test_what_says_more_than_was_checked_is_not_proved(answer):
    assert not check(DOGS, "How many dogs are there?", answer).proved


def test_another_currency_than_the_page_s_is_not_proved():
    euros = page("CORNER SHOP", "Milk 2.50", "TOTAL EUR 5.70")
    assert check(euros, "What is the total?", "5.70 euros").proved
    assert not check(euros, "What is the total?", "5.70 dollars").proved


@pytest.mark.parametrize(
    ("question", "verdict"),
    [("What is the total in euros?", "rejected"), ("What is the total in dollars?", "flagged")],
)
def test_only_another_currency_than_the_page_s_may_be_a_conversion(question, verdict):
    bill = page("CORNER SHOP", "Milk 2.50", "Bread 3.20", "TOTAL EUR 5.70", "CASH 10.00")
    assert check(bill, question, "8.45").verdict == verdict
    assert check(bill, "总金额是多少？", "总金额是5.70欧元。").proved


def test_a_question_that_names_its_figure_never_passes_unread():
    question = "In the diagram, a square of side 2 touches two circles of radius 1. Find its area."
    assert codes(check(ORDERS, question, "The answer is \\boxed{A}.")) == ["nothing_read"]


@pytest.mark.parametrize(
    ("seen", "question", "form", "values"),
    [
        (BILL, "What is the total?", "The purchase adds up to {}.", ("5.70", "8.45")),
        (BILL, "RECEIPT TOTAL PLS", "{}", ("5.70", "8.45")),
        (DOGS, "How many dogs are there?", '{{"animal": "dog", "count": {}}}', ("2", "5")),
        (ORDERS, "What is the value for March?", '{{"month": "March", "value": {}}}', ("72", "96")),
    ],
)
def test_words_that_only_frame_a_value_change_nothing(seen, question, form, values):
    test_any_question_with_any_answer(seen, question, form, values)
