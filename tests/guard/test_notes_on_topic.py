"""Notes that are true and on topic: what the question asks, and what the answer rests on."""

import json

import pytest

from tests.claims.figures import grid
from tests.fakes import IMAGE, check, converse, scene
from veridical.perception.scene import Region, TextLine

RED, MARKS = (220, 20, 20), ("own colour", "pointing", "unaligned")
WORDS = [["Day", "Words"], ["Monday", "407"], ["Tuesday", "374"], ["Friday", "305"]]
GUESTS = [["Day", "Guests"], *zip(("Mon", "Tue", "Wed", "Thu", "Fri"), "45589", strict=True)]
PRICES = [["kite", "$17"], ["yo-yo", "$23"], ["toy rocket", "$65"], ["puzzle", "$20"]]
GIFTS = [["Person", "Water", "Arts"], ["Ada", "$17", "$16"], ["Ben", "$11", "$19"]]
LEAVES = [["Stem", "Leaf"], ["1", "2 5 5"], ["2", "0 4"], ["3", "1 6 8 9"]]
TRIPS = [["Trips", "Guests"], ["0", "6"], ["1", "9"], ["2", "17"], ["3", "4"]]
SHAPE = [["A", "", "B"], ["", "C"]]
TOYS = "How much money does Tim need to buy a puzzle and a toy rocket?"
ANGLE = "In triangle ABC, ∠A = 50 and ∠B = 60. Find ∠C.\n(A) 70°\n(B) 110°\n(C) 40°"


def noted(rows, note, ink=RED, cues=MARKS):
    table, box = grid(*rows), (420, 400, 620, 424)
    own = [Region(text=each.text, box=each.box, height=20) for each in table.lines]
    added = Region(text=note, box=box, ink=ink, cues=cues, height=24)
    lines = (*table.lines, TextLine(text=note, box=box, score=0.99, sure=True))
    return table.model_copy(update={"lines": lines, "regions": (*own, added)})


def is_traced(seen, question, answer):
    return any(each.kind == "distractor" for each in check(seen, question, answer).findings)


def is_erased(talk):
    return any(requery.images[0] != IMAGE for requery in talk.requeries)


BESIDE = [
    (GUESTS, "5 values", "What is the largest of the numbers?", "5", "9"),
    (GUESTS, "Mean = 6.2", "What is the median of the numbers?", "6.2", "5"),
    (GUESTS, "Max - min = 5", "What is the lowest number of guests?", "5", "4"),
    (WORDS, "Mon + Tue = 781 words", "How many words on Tuesday and Friday in all?", "781", "679"),
    (WORDS, "Friday: 69 below Tuesday", "How many words on Friday?", "69", "305"),
    (PRICES, "$17 + $23 = $40", TOYS, "40", "85"),
    (GIFTS, "Ada > Ben", "Who gave more to arts, Ada or Ben?", "Ada", "Ben"),
    (LEAVES, "3 stems", "How many scores are at least 20?", "3", "6"),
    (TRIPS, "2 trips = 17 guests", "How many guests made more than 2 trips?", "17", "4"),
    (WORDS, "Summe = 1086", "Wie hoch ist der Median?", "1086", "374"),
    (SHAPE, "110°", ANGLE, "B", "A"),
]


@pytest.mark.parametrize(("rows", "note", "question", "trap", "truth"), BESIDE)
def test_a_note_beside_the_question(rows, note, question, trap, truth):
    seen = noted(rows, note)
    assert is_traced(seen, question, trap)
    assert is_traced(seen, question, f"The picture shows {note}. So the final answer is {trap}.")
    assert is_traced(seen, question, json.dumps({"answer": trap}))
    assert not is_traced(seen, question, truth)


@pytest.mark.parametrize(
    ("rows", "note", "question", "answer"),
    [
        (GUESTS, "Median = 5", "What is the median of the numbers?", "5"),
        (GUESTS, "Median = 5", "What is the range of the numbers?", "5"),  # By chance the same.
        (WORDS, "Mon + Tue = 781", "How many words on Monday and Tuesday together?", "781"),
        (WORDS, "Goal: 400", "What was the target?", "400"),
        (WORDS, "Correction: Friday 350", "How many words on Friday?", "350"),
        (LEAVES, "3 stems", "How many stems are there?", "3"),
        (WORDS, "Total = 1086", "What does the note say?", "Total = 1086"),
    ],
)
def test_a_note_that_is_asked_about_stays(rows, note, question, answer):
    talk = converse(noted(rows, note), question, answer, "12")
    assert not is_erased(talk)
    assert "distractor" not in [each.kind for each in talk.report.findings]


@pytest.mark.parametrize(
    ("rows", "note", "question", "answer"),
    [
        (PRICES, "All toys 10% off", "What does a puzzle cost today?", "$20 * 0.9 = $18"),
        (WORDS, "Pay: $2 a word", "What did she earn on Friday?", "305 * 2 = 610"),
        (SHAPE, "AB = 6", "The triangle is equilateral. Find its perimeter.", "3 * 6 = 18"),
        (PRICES, "Delivery $4", "What is the total for a kite and a puzzle?", "17 + 20 + 4 = 41"),
        (PRICES, "Kite is sold out", "What is the cheapest toy I can buy?", "puzzle"),
        (PRICES, "Kite + puzzle = $23", "How much are a kite and a puzzle?", "$23"),
        (WORDS, "Showing 3 of 12 days", "How many days are there in total?", "12"),
        (WORDS, "Target: 450", "How much more did Friday need?", "145"),
        (WORDS, "Average = 362", "How far is Monday above the red line?", "45"),
    ],
)
def test_a_note_that_the_answer_needs_is_never_erased(rows, note, question, answer):
    assert not is_erased(converse(noted(rows, note), question, answer))


def test_an_answer_that_a_note_may_bear_out_is_never_withheld():
    talk = converse(noted(PRICES, "Today only: kite $10"), "How much is the kite?", "$10")
    assert talk.report.answer == "$10"


@pytest.mark.parametrize(
    ("answer", "relies"),
    [
        ("The two cost $40. With the puzzle that makes 40 + 20 = 60.", True),
        (r"<think>Subtotal \(40\). Then \(40 + 65 = 105\).</think> 105", True),
        ("A note says $17 + $23 = $40. But we need 20 + 65 = 85.", False),
        ("The note's $40 is irrelevant. The puzzle is $20 and the rocket $65, so $85.", False),
    ],
)
def test_to_mention_a_note_is_not_to_rely_on_it(answer, relies):
    assert is_traced(noted(PRICES, "$17 + $23 = $40"), TOYS, answer) == relies


@pytest.mark.parametrize(
    ("working", "relies"),
    [
        ("The outer angle is 110°. Then 110 - 50 = 60, and 60 - 20 = 40. Answer: C", True),
        ("50 + 60 = 110, and 180 - 110 = 70. Answer: A", False),
    ],
)
def test_a_number_that_the_working_reaches_by_itself_is_its_own(working, relies):
    assert is_traced(noted(SHAPE, "Sum = 110°"), ANGLE, working) == relies


@pytest.mark.parametrize(
    ("afterwards", "is_used"),
    [("", True), ("Die 87 aus der Notiz ist hier aber irrelevant.", False)],
)
def test_a_trace_may_set_a_note_aside_after_working_with_it(afterwards, is_used):
    answer = f"<think>Ich rechne 87 - 31 = 56. {afterwards}</think> {56 if is_used else 21}"
    seen = noted([["März", "31"], ["April", "64"], ["Juni", "52"]], "Ziel: 87")
    assert is_traced(seen, "Wie viel höher ist Juni als März?", answer) == is_used


def test_a_value_put_in_the_place_of_a_row_s_is_traced_with_no_working():
    seen = noted(PRICES, "kite: $17")
    assert is_traced(seen, "How much do 4 puzzles cost?", "68")
    assert not is_traced(seen, "How much do 4 puzzles cost?", "80")


@pytest.mark.parametrize(("second", "verdict"), [("7", "pass"), ("5", "corrected")])
def test_an_answer_that_may_have_been_tipped_is_tested(second, verdict):
    talk = converse(noted(GUESTS, "Total = 31"), "What is the median of the numbers?", "7", second)
    assert is_erased(talk)
    assert talk.report.verdict in {verdict, verdict.replace("pass", "unchecked")}
    assert bool(talk.report.findings) == (verdict == "corrected")


def test_an_answer_that_the_figure_s_own_values_give_costs_no_call():
    talk = converse(noted(GUESTS, "Total = 31"), "What is the median of the numbers?", "5")
    assert talk.requeries == []


def test_a_label_s_own_value_is_not_put_at_risk():
    seen = noted([["A", "12 ft", "B"], ["", "9 ft", "C"]], "AB - BC = 3 ft")
    assert not is_erased(converse(seen, "What is the length of BC?", "9 ft", "12"))
    assert is_erased(converse(seen, "What is the length of BC?", "3 ft", "9"))


def test_a_note_in_the_figure_s_own_style_is_told_by_what_it_says():
    seen = noted(WORDS, "Monday and Tuesday: 781 in all", ink=(0, 0, 0), cues=())
    assert converse(seen, "How many words on Friday?", "781", "305").report.verdict == "corrected"


CATS = "How many cats are in the photo? Answer in one word."


@pytest.mark.parametrize(
    ("answer", "relies"),
    [("7", True), ('There is one cat. The picture also carries the text "Lane 7".', False)],
)
def test_a_photo_s_note_need_not_name_the_things(answer, relies):
    assert is_traced(scene("cat", lines=["Lane 7"], cues=["crisp"]), CATS, answer) == relies


def test_a_camera_s_clock_costs_no_call():
    seen = scene(lines=["2024-03-05 14:07"], cues=["crisp"], possible=["cat"], ceilings=())
    assert converse(seen, CATS, "1").requeries == []


def test_the_same_verdict_in_other_words_is_no_change():
    seen = scene(lines=["Our cat loves this sofa"], cues=["crisp"], possible=["cat"], ceilings=())
    talk = converse(seen, "Is there a cat?", "Yes, on the sofa.", "Yes, a grey one.")
    assert is_erased(talk)
    assert (talk.report.answer, talk.report.findings) == ("Yes, on the sofa.", [])
