"""What users bring is read to its end, and a report says so where it wasn't."""

import json

import pytest

from tests.claims.figures import grid
from tests.claims.statuses import refuted
from tests.fakes import check, scene
from tests.reports import codes

DOGS = scene("dog", "dog")
DESCRIBE = "Describe this image."
FILLER = "The light is soft, and it falls on the floor of the hall from a window to the east. "


def test_a_wrong_total_is_found_after_500_line_items():
    names = [f"Part {chr(65 + n % 26)}{chr(97 + n // 26)}" for n in range(500)]
    invoice = grid(*([name, "2", "5.00"] for name in names), ["Total", "", "2500.00"])
    items = [{"name": name, "quantity": 2, "amount": 5.0} for name in names]
    report = check(invoice, "Extract it.", json.dumps({"items": items, "total": 2600.0}))
    assert [report.original_answer[slice(*each.span)] for each in report.findings] == ["2600.0"]
    assert (len(report.claims), codes(report)) == (1501, [])


@pytest.mark.parametrize(
    "answer",
    [
        "In the hall, " + "by the wall and near the door, " * 100 + "there is a cat.",
        "There is a dog. " * 300 + "There is a cat.",
        FILLER * 1200 + "There is a cat.",
        f"<think>{FILLER * 4000}</think>There is a cat.",
    ],
    ids=["a long sentence", "many claims", "twenty pages", "a long trace"],
)
def test_the_end_of_a_long_answer_is_read(answer):
    assert refuted(DOGS, DESCRIBE, answer) == ["a cat"]


def test_every_one_of_many_sums_is_read():
    assert refuted(DOGS, "Solve it.", "Then 1 + 1 = 2.\n" * 200 + "So 2 + 2 = 5.") == ["2 + 2 = 5"]


@pytest.mark.parametrize(
    "unread",
    [
        " " * 500_000 + "There is a cat.",
        "By the wall, " * 400 + "there is a cat.",
        "A dog, a dog, a dog, a dog, a dog. " * 2001,
        "".join(f"There are fewer than {n} dogs. " for n in range(3, 700)),
        '\n{"objects": ' + "[" * 60 + '"cat"' + "]" * 60 + "}",
    ],
    ids=["characters", "one sentence", "claims", "distinct things", "depth"],
)
def test_past_a_limit_it_is_no_pass(unread):
    report = check(DOGS, DESCRIBE, f"There is a dog. {unread}", strictness="strict", timeout_s=600)
    assert (report.verdict, codes(report), report.proved) == ("rejected", ["too_long"], False)
    assert (report.findings, report.claims[0].status) == ([], "supported")


def test_what_comes_before_a_limit_still_counts():
    report = check(DOGS, DESCRIBE, "There is a cat." + " " * 500_000)
    assert (report.verdict, codes(report)) == ("flagged", ["too_long"])


def test_a_conclusion_that_may_be_taken_back_past_the_limit_rejects_nothing():
    report = check(DOGS, "How many dogs are there?", "Five." + " " * 500_000 + "Answer: two.")
    assert (report.verdict, codes(report)) == ("unchecked", ["too_long"])


def test_an_answer_that_begins_past_the_limit_is_no_pass():
    report = check(DOGS, "How many dogs are there?", f"<think>{FILLER * 6000}</think>Five.")
    assert codes(report) == ["too_long"]


def test_a_long_answer_is_left_when_the_time_is_up():
    report = check(DOGS, DESCRIBE, "There is a dog. " * 9000, timeout_s=0.001)
    assert (report.verdict, codes(report)) == ("unchecked", ["timeout"])
