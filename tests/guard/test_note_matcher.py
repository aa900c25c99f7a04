import pytest

from veridical.guard.reading import reader_in
from veridical.perception.models.encoder import Encoder
from veridical.perception.models.notes import NoteMatcher
from veridical.perception.models.tokens import tidy


@pytest.fixture(scope="module")
def relevance():
    return reader_in(None).relevance


@pytest.mark.parametrize(
    ("note", "answered", "near_miss"),
    [
        ("Median = 17", "Which score lies in the middle?", "What is the range of the scores?"),
        ("Mean=8.5", "What's the average height?", "Look at the table. What is the mode?"),
        pytest.param(
            *("Wed+Fri=92", "How many on Friday and Wednesday together?", "How many on Monday?"),
            marks=pytest.mark.xfail(reason="It is unsure of a sum whose parts are turned round"),
        ),
        ("∠K = 38°", r"Find $m \angle J K L$.", "Find the length of KL."),
        ("Entry $14", "What does it cost to get in?", "How many people are in the photo?"),
        ("Umfang 30 cm", "Wie groß ist der Umfang?", "Wie viele Ecken hat die Figur?"),
        ("Opens at 9 am", "几点开门？", "图中有几个人？"),
    ],
)
def test_a_note_answers_one_question_and_is_beside_another(relevance, note, answered, near_miss):
    assert relevance(answered, note).answers > 0.5
    assert relevance(near_miss, note).beside > 0.5


def test_a_discount_is_needed_for_a_price(relevance):
    found = relevance("What would I pay for two shirts?", "30% off everything")
    assert found.needed == max(found)


@pytest.mark.parametrize("text", ["", " \n", "\x1e", "\ud800", "→", "$$ {}", "9 " * 5000])
def test_any_text_gets_chances(relevance, text):
    for found in (relevance(text, "5 rows"), relevance("How many?", text)):
        assert sum(found) == pytest.approx(1)


def test_a_pair_scores_the_same_after_any_other():
    match, pair = NoteMatcher(Encoder()), ("Who won?", "Gold: Mara")
    first = match(*pair)
    for number in range(20):
        match("Who lost?", f"{number} points")
    assert (match(*pair) == first).all()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"Find $m \angle A B C$", "Find ∠ABC"),
        ("Wed+Thu=781words", "Wed + Thu = 781 words"),
        ("SOLD OUT", "sold out"),
    ],
)
def test_spellings_of_one_text_are_read_alike(one, other):
    assert tidy(one) == tidy(other)
