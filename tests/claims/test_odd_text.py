"""Text from a model that is stuck in a loop, and letters that only fold to English ones.

A pattern that backtracks takes from seconds to hours on the long ones.
"""

import pytest

from tests.claims.figures import LIST, dated
from tests.claims.statuses import NO, OPEN, YES, status, statuses
from tests.fakes import check, guard_seeing, scene

COUNT = "How many dogs are there?"
LOOP = 45_000


@pytest.mark.parametrize(
    ("answer", "claimed"),
    [
        ("There are two dogs. Well" + "." * LOOP + "x", {"two dogs": YES}),
        ('{"count":' + " " * LOOP, {}),
        ('{"count":' + " " * LOOP + "3}", {"3": NO}),
        ("{" * LOOP, {}),
    ],
    ids=["dots", "open JSON", "closed JSON", "braces"],
)
def test_a_loop_adds_no_claim(answer, claimed):
    assert statuses(scene("dog", "dog"), COUNT, answer) == claimed


def test_a_looping_word_leaves_the_conclusion():
    noted = scene(lines=["3 more dogs at home"], cues=["crisp"], ceilings=())
    [finding] = check(noted, COUNT, "There are 3. " + "note " * (LOOP // 5)).findings
    assert (finding.kind, finding.span) == ("distractor", (10, 11))


@pytest.mark.models
def test_blank_lines_before_an_option_hold_up_nothing():
    def report(lines):
        question = "Which bird is this?" + "\n" * lines + "A. a hawk"
        return guard_seeing(None).check(question=question, answer="It is a hawk on a fence post.")

    assert (report(LOOP).verdict, report(LOOP).unchecked) == (report(2000).verdict, [])


def test_letters_that_only_fold_to_english_ones_raise_nothing():
    assert status(LIST, "What is the THIRD highest value?", "40") == YES
    assert status(LIST, "What is the TH\u0130RD highest value?", "40") != YES
    receipt = dated("01/09/2020")
    assert status(receipt, "What is the date?", "1st Sept 2020") == YES
    assert status(receipt, "What is the date?", "1\u017ft May 2020, or 2 \u017fept 2020") == OPEN
