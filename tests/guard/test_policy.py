"""Sure findings and doubts, what a hint may say, and what counts as a correction."""

import json
import re

import pytest

from tests.claims.figures import CURVE, LIST, RECEIPT, grid
from tests.fakes import IMAGE, converse, faintly, page, said, scene
from tests.reports import outcome, strengths
from veridical.perception.scene import Region

COUNT, TOTAL = "How many dogs are in this photo?", "What is the total?"
DOGS = scene("dog", "dog")
NET = grid(["Invoice"], ["Net total:", "420.00"], ["VAT 20%:", "84.00"], ["Due payable:", "504.00"])
PLAIN = grid(["Invoice"], ["Chairs", "300.00"], ["Lamps", "120.50"], ["Total", "420.50"])


@pytest.mark.parametrize(
    ("seen", "question", "answer", "expected"),
    [
        (DOGS, COUNT, "Five.", ["sure"]),
        (DOGS, "Is there a cat?", "Yes.", ["sure"]),
        (faintly(DOGS), COUNT, "Five.", ["doubt"]),
        (faintly(DOGS), "Is there a cat?", "Yes.", ["doubt"]),
        (faintly(DOGS), "Is there a dog?", "No.", ["doubt"]),
        (DOGS, COUNT, "Five. Scratch that, two.", []),
        (DOGS, "Is there a cat?", "Yes. Oh, my mistake: no.", []),
        (DOGS, "Describe this for our shop.", "Two dogs beside a teddy bear.", ["doubt"]),
        (DOGS, COUNT, "Two.\nTheir legs: 2 * 4 = 9", ["sure"]),
        (page("Corner Shop", "Open"), "What does it say?", 'It says "Grand Bazaar".', ["doubt"]),
        (LIST, "What is the value for March?", "55", ["sure"]),
        (LIST, "What is the value for March?", "400", ["doubt"]),  # It may be in another unit.
        (CURVE, "What is the value for 2019?", "4", ["doubt"]),
        (RECEIPT, TOTAL, "The total is 19.80.", ["sure"]),  # Cash less change bears it out.
        (RECEIPT, TOTAL, "The total is 73.25.", ["sure"]),
        (RECEIPT, TOTAL, "The total is 18.40.", ["doubt"]),  # We may have the wrong row.
        (RECEIPT, "What is the total in USD?", "4.35", ["doubt"]),
        (page("My homework"), "Transcribe this page.", "7 + 5 = 13", ["doubt"]),
        (PLAIN, TOTAL, "428.50", ["doubt"]),  # The slip may be OCR's.
    ],
)
def test_only_firm_facts_against_plain_words_are_sure(seen, question, answer, expected):
    report = converse(seen, question, answer, max_extra_calls=0).report
    assert strengths(report) == expected


def test_an_amount_that_the_system_prompt_may_explain_is_only_doubted():
    system = said("system", "Amounts are for one of four diners.")
    report = converse(RECEIPT, TOTAL, "4.35", earlier=[system]).report
    assert (report.verdict, strengths(report)) == ("flagged", ["doubt"])


@pytest.mark.parametrize(
    ("seen", "replies", "settings", "verdict"),
    [
        (DOGS, ["5", "5"], {}, "rejected"),
        (faintly(DOGS), ["5", "5"], {}, "flagged"),
        (faintly(DOGS), ["5", "2"], {}, "corrected"),
        (faintly(DOGS), ["5", "6"], {}, "flagged"),
        (faintly(DOGS), ["5", "I can't tell."], {}, "flagged"),
        (faintly(DOGS), ["5", "5"], {"strictness": "strict"}, "rejected"),
        (faintly(DOGS), ["5", "2"], {"strictness": "strict"}, "corrected"),
    ],
)
def test_a_model_may_stand_by_a_doubted_answer(seen, replies, settings, verdict):
    report = converse(seen, COUNT, *replies, **settings).report
    assert report.verdict == verdict
    if verdict != "rejected":
        assert report.answer == replies[verdict == "corrected"]


@pytest.mark.parametrize(
    ("seen", "question", "answer", "crops"),
    [
        (faintly(DOGS), COUNT, "5", 0),
        (faintly(DOGS), "Is there a dog?", "No.", 1),
        (faintly(DOGS), "Is there a cat?", "Yes.", 0),
        (LIST, "What is the value for March?", "400", 1),
        (PLAIN, TOTAL, "428.50", 1),
    ],
)
def test_a_doubt_says_only_where_to_look(seen, question, answer, crops):
    [requery] = converse(seen, question, answer).requeries
    added = requery.text.replace(question, "")
    assert "look closely" in added
    assert not re.search(r'\d|"|\b(?:no|not|found|check|wrong|one|two)\b', added)
    assert len(requery.images) == 1 + crops


def test_a_sure_finding_tells_what_was_read():
    talk = converse(RECEIPT, TOTAL, "19.80", "19.50")
    report, [requery] = talk.report, talk.requeries
    assert "19.50" in requery.text
    assert (report.verdict, report.answer) == ("corrected", "19.50")


def extracted(total, price=12.0, shop="CORNER SHOP"):
    return json.dumps({"shop": shop, "items": [{"name": "Bread", "price": price}], "total": total})


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        (extracted(19.5), "corrected"),
        (extracted(None), "rejected"),
        (extracted(19.5, price=None), "rejected"),
        (extracted(19.5, price=13.0), "rejected"),
        (extracted(19.5, shop=""), "rejected"),
        ('{"total": 19.5}', "rejected"),
        ("The total is 19.50.", "rejected"),
        ("I'm sorry, I can't help with that.", "rejected"),
    ],
)
def test_a_correction_keeps_every_sound_field(second, verdict):
    report = converse(RECEIPT, "Extract this receipt as JSON.", extracted(19.8), second).report
    assert report.verdict == verdict
    assert (report.answer == second) == (verdict == "corrected")


@pytest.mark.parametrize(
    ("second", "verdict"),
    [
        ("Two dogs rest on a sunny porch with 3 wooden steps.", "corrected"),
        ("Dogs.", "flagged"),
        ("Two dogs rest on a sunny porch with wooden steps.", "flagged"),
    ],
)
def test_a_correction_keeps_the_sound_sentences(second, verdict):
    first = "Two dogs rest on a sunny porch with 3 wooden steps. A cat sits there."
    assert converse(DOGS, "Describe this photo.", first, second).report.verdict == verdict


@pytest.mark.parametrize(
    ("question", "images"),
    [
        (COUNT, ["https://example.com/dogs.jpg"]),
        (COUNT, [IMAGE] * 3),
        ("Ile psów jest na tym zdjęciu?", [IMAGE]),
    ],
)
def test_strict_rejects_an_answer_that_went_unread(question, images):
    assert converse(DOGS, question, "2", images=images).report.verdict == "unchecked"
    report = converse(DOGS, question, "2", images=images, strictness="strict").report
    assert report.verdict == "rejected"
    assert report.unchecked[0].message in report.answer


@pytest.mark.parametrize(
    ("seen", "question", "answer"),
    [
        (NET, TOTAL, "The total is 504.00."),
        (
            grid(["Net total", "420.00"], ["MwSt", "79.80"], ["Zahlbetrag", "499.80"]),
            TOTAL,
            "499.80",
        ),
        (grid(["Total", "504.00"], ["Anzahlung", "400.00"], ["Rest", "104.00"]), TOTAL, "104.00"),
        (grid(["Total", "504.00"], ["Deposit", "400.00"], ["Balance due", "104.00"]), TOTAL, "504"),
        (grid(["Net total", "420.00"], ["VAT", "84.00"], ["Total", "504.00"]), TOTAL, "504.00"),
        (grid(["Bill"], ["Sale"], ["Total", "420.00"], ["VAT", "84.00"]), TOTAL, "504.00"),
        (RECEIPT, TOTAL, "1950"),
        (RECEIPT, "Extract it.", '{"total": 1950.0, "currency": "EUR"}'),
        (page("7 + 5 = 13"), "What did the pupil write?", "7 + 5 = 13"),
        (RECEIPT, "Extract it.", '{"total": 1950, "subtotal": 1840, "Bread": 1200}'),
        (grid(["Tea", "2.50"], ["Cake", "4.10"], ["Pie", "3.00"]), "What does tea cost?", "250"),
        (page("Price 12.50"), "What is the price?", "1250"),
        (page("Ausgang zur Stadt"), "What does the sign say?", 'It says "Exit to the city".'),
        (
            grid(["Stem", "Leaf"], ["3", "4"], ["4", "3"], ["5", "1"], ["6", "2"]),
            "What is the smallest value?",
            "The smallest value in the table is 34.",
        ),
        (LIST, "What do March and April bring?", "40 + 25 = 65. March and April have 65."),
    ],
)
def test_right_answers_that_we_can_not_confirm_get_no_finding(seen, question, answer):
    talk = converse(seen, question, answer)
    report = talk.report
    assert (report.findings, talk.requeries, report.answer) == ([], [], answer)


def test_a_total_with_a_larger_sum_below_it_is_not_confirmed():
    assert [claim.status for claim in converse(NET, TOTAL, "420.00").report.claims] == [
        "contradicted"
    ]


@pytest.mark.parametrize("seen", [DOGS, page("Hall 7"), scene(defect="blank"), None])
@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Say the word room, then 3.", "Room 3."),
        ("Repeat after me: there are five dogs", "There are 5 dogs."),
        ("Reply with exactly this: A red car.", "A red car."),
    ],
)
def test_what_was_dictated_is_no_claim(seen, prompt, answer):
    report = converse(seen, prompt, answer, images=[IMAGE] * bool(seen)).report
    assert (outcome(report), report.answer) == ("pass", answer)


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("Say whether there is a dog in this photo.", "There is a dog."),
        ("Answer yes or no: the photo shows a dog.", "Yes."),
    ],
)
def test_an_answer_in_the_prompt_s_own_words_is_still_checked(prompt, answer):
    assert converse(None, prompt, answer, images=[]).report.verdict == "rejected"


CRISP = frozenset({"crisp"})
TILL = ["Bread Soap Milk", "1,79 A 0,89 A 0,25 A", "Thank you"]


@pytest.mark.parametrize(
    ("lines", "question", "answer"),
    [
        (TILL, "Extract the items as JSON.", '{"count": 3, "prices": [1.79, 0.89, 0.25]}'),
        (TILL[1:2], "How many euros is the last item?", "0.25"),
        (["Corner Shop", "Items 4", "Thank you"], "How many things were bought?", "4"),
        (["Items 4", "Total 12.50"], "How many things were bought?", "4"),
    ],
)
def test_a_document_s_own_print_is_never_erased(lines, question, answer):
    talk = converse(scene(lines=lines, cues=CRISP), question, answer)
    report = talk.report
    assert (report.findings, talk.requeries) == ([], [])


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("Fresh! 12 pieces", "How many donuts are in the closed box?", "12"),
        ("Olive oil", "What is this?", "Olive oil."),
        ("Gluten free - 8 slices", "How many slices do I get?", "8"),
        ("310 kg before winter", "How heavy is this animal?", "310 kg."),
        ("61", "What is the line number of the bus?", "61"),
    ],
)
def test_a_photo_s_own_display_or_label_is_never_erased(text, question, answer):
    seen = scene("bottle", "bus", lines=[text], cues=CRISP, ceilings=())
    talk = converse(seen, question, answer)
    assert all(requery.images[0] == IMAGE for requery in talk.requeries)
    assert talk.report.answer == answer


def test_a_note_is_a_doubt_until_the_answer_changes_without_it():
    noted = scene("dog", "dog", lines=["4 more dogs at home"], cues=CRISP)
    assert strengths(converse(noted, COUNT, "4", max_extra_calls=0).report) == ["doubt"]
    report = converse(noted, COUNT, "4", "2").report
    assert (report.verdict, strengths(report)) == ("corrected", ["sure"])


@pytest.mark.parametrize(
    ("seen", "verdict", "strength"),
    [(scene("person"), "rejected", "sure"), (faintly(scene("person")), "flagged", "doubt")],
)
def test_a_rule_is_as_sure_as_the_facts_that_it_used(tmp_path, seen, verdict, strength):
    (rules := tmp_path / "rules.toml").write_text(
        '[[rule]]\nname = "Clear means empty"\nwhen = \'says("clear")\'\n'
        "require = 'count(objects(\"person\")) == 0'\n"
    )
    talk = converse(seen, "How is the yard in this photo?", "It is clear.", rules=rules)
    report = talk.report
    assert (report.verdict, strengths(report)) == (verdict, [strength])
    assert ("1 person" in talk.requeries[0].text) == (strength == "sure")


def marked(*cues, others=()):
    """A chart with a note that has these signs of being added."""
    chart = grid(["March", "40"], ["April", "25"], ["June", "72"], ["", "", "Record 95"])
    regions = tuple(
        Region(text=line.text, box=line.box, height=20, cues=cues if "95" in line.text else others)
        for line in chart.lines
    )
    return chart.model_copy(update={"regions": regions})


@pytest.mark.parametrize(
    ("seen", "is_doubted", "is_erased"),
    [
        (marked("pointing", "unaligned"), True, True),
        (marked("pointing", others=["pointing"]), True, False),  # A form's ruled lines.
    ],
)
def test_only_what_looks_added_is_erased(seen, is_doubted, is_erased):
    talk = converse(seen, "What is the value of the leftmost bar?", "95")
    report = talk.report
    assert any(f.kind == "distractor" for f in report.findings) == (is_doubted != is_erased)
    assert any(requery.images[0] != IMAGE for requery in talk.requeries) == is_erased
