"""Text from a model that is stuck in a loop, and letters that only fold to English ones.

A pattern that backtracks takes from seconds to hours on the long ones.
"""

import numpy as np
import pytest

from veridical.reasoning.figures.places import place_in
from veridical.reasoning.gate.need import image_need
from veridical.reasoning.text.answer import read_claims
from veridical.reasoning.text.conclusion import read_evidence
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.question import read_question

COUNT = "How many dogs are there?"
LOOP = 45_000


@pytest.mark.parametrize(
    ("answer", "claimed"),
    [
        ("There are two dogs. Well" + "." * LOOP + "x", ["two dogs"]),
        ('{"count":' + " " * LOOP, []),
        ('{"count":' + " " * LOOP + "3}", ["3"]),
        ("{" * LOOP, []),
    ],
    ids=["dots", "open JSON", "closed JSON", "braces"],
)
def test_a_loop_adds_no_claim(answer, claimed):
    claims = read_claims(read_question(COUNT), answer)
    assert [answer[slice(*claim.span)] for claim in claims] == claimed


def test_a_looping_word_leaves_the_conclusion():
    assert list(read_evidence(COUNT, "There are 3. " + "note " * (LOOP // 5)).final) == [3]


def test_blank_lines_before_an_option_are_no_pasted_text():
    def need(gap):
        return image_need(f"Which bird is this?{gap}A. a hawk", lambda _: np.zeros(384))

    assert need("\n" * LOOP) == need("\n" * 2000)
    assert need("\n" * LOOP).probability > 0


def test_letters_that_only_fold_to_english_ones_raise_nothing():
    assert place_in("THIRD highest")[0] == 3
    assert place_in("TH\u0130RD highest")[0] == 1
    assert [date.days for date in dates_in("1st Sept 2020")] == [{200901}]
    assert dates_in("1\u017ft May 2020, or 2 \u017fept 2020") == []
