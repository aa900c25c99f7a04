"""Answers about tables, screens, receipts and charts, on scenes that are laid out by hand."""

import json

import pytest

from tests.claims.figures import CURVE, LIST, RECEIPT, TABLE, dated, grid, line
from tests.claims.statuses import NO, OPEN, YES, refuted, status
from tests.fakes import check
from veridical.perception.scene import Region, Scene

DESCRIBE = "Describe this chart."
MONTHS = "| Month | Orders |\n|---|---|\n| March | 40 |\n| June | 27 |"


@pytest.mark.parametrize(
    ("asked", "answer", "expected"),
    [
        ("What is the value for June?", "72", YES),
        ("What is the value for June?", "40", NO),
        ("What is the value for June? Answer with a number.", "It is **73**.", NO),
        ("What is the value for June?", "About 70.", YES),
        ("What is the value for June?", "Over 80.", NO),
        ("What is the value for June?", "It might be 40.", OPEN),
        ("What is the value for June?", '{"answer": 40}', NO),
        ("What is the value for June?\nA. 40\nB. 72", "B", YES),
        ("What is the value for June?\n(A) 40\n(B) 72", "The answer is (A).", NO),
        ("What will the value for June be if it doubles?", "144", OPEN),
        ("How many bars are there?", "4", OPEN),
        ("How many days are in June?", "30", OPEN),
        ("How many orders were there?", "187", OPEN),
        ("What is half of June?", "36", OPEN),
        ("What percentage of orders came in June?", "38.5%", YES),
        ("What is the sum of March and April?", "65", YES),
        ("What is the sum of March and April?", "40 + 25 = 66", NO),
        (
            "What is the difference between June and July?",
            "June is 72.\nJuly is 50.\nAnswer: 22",
            YES,
        ),
        ("What is the average of March and July?", "45", YES),
        ("What is the ratio of July to April?", "2", YES),
        ("What is the ratio of July to April?", "3", NO),
        ("What is the highest value?", "50", NO),
        ("Which month is the highest?", "June", YES),
        ("Which month is the lowest?", "March", NO),
        ("Which month is the second highest?", "July", YES),
        ("Which is higher, March or April?", "April", NO),
        ("Which is higher, March or April?", "March is higher than April.", YES),
        ("Is March higher than July?", "Yes", NO),
        ("Is March higher than July?", "No.", YES),
        ("Is the value for April equal to 25?", "No", NO),
        ('Is there a label "June"?', "No", NO),
        ("Is October shown in the chart?", "Yes", NO),
        ("Is October shown in the chart?", "No, it isn't.", YES),
        ("Is there a search icon?", "Yes", OPEN),
    ],
)
def test_a_reply_is_read_against_its_question(asked, answer, expected):
    assert status(LIST, asked, answer) == expected


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("March had 40 orders and June had 72.", []),
        ("March had 72 orders and June had 40.", ["72", "40"]),
        ("- March: 40\n- April: 26", ["26"]),
        ("March and April had 25 and 40, respectively.", ["25", "40"]),
        ("June exceeds July by 22, and is 44% higher.", []),
        ("April is the highest.", ["April"]),
        ("Was March 99? Perhaps June was 99. June did not reach 99.", []),
        ("<think>June is 99.</think> It shows 4 bars for 2021.", []),
        (f"Here is what it shows:\n{MONTHS}", ["27"]),
        ('[{"month": "March", "value": 41}, {"month": "June", "value": 72, "rank": 1}]', ["41"]),
        ('```json\n{"orders": {"March": 40, "July": "72"}}\n```', ["72"]),
    ],
)
def test_values_are_bound_to_their_labels(answer, wrong):
    assert refuted(LIST, DESCRIBE, answer) == wrong


@pytest.mark.parametrize(
    ("asked", "answer", "expected"),
    [
        ("What are the sales for Oslo?", "1250", YES),
        ("What are the sales for Oslo?", "310", NO),
        ("What are the costs for Lima?", "12.5", YES),
        ("What are the sales for Perth?", "2,400", YES),
        ("Which city has the highest costs?", "Perth", NO),
        ("Which city has the highest sales?", "Perth", YES),
    ],
)
def test_a_cell_is_bound_to_its_row_and_its_column(asked, answer, expected):
    assert status(TABLE, asked, answer) == expected


def test_a_value_on_a_tile_belongs_to_the_nearer_label():
    rows = [("Steps", 0), ("4,210", 24), ("Floors", 100), ("12", 124), ("Naps", 200), ("3", 224)]
    scene = Scene(width=400, height=400, lines=tuple(line(text, 20, y) for text, y in rows))
    assert status(scene, "What is the value of Floors?", "4,210") == NO
    assert status(scene, "What is the value of Floors?", "12") == YES


def test_what_was_read_unsurely_refutes_nothing():
    scene = grid(["March", "40?"], ["April", "25"], ["June", "72"], ["Jxqzl?", "50"])
    assert status(scene, "What is the value for March?", "48") == OPEN
    assert status(scene, 'Is there a label "October"?', "Yes") == OPEN


def test_a_callout_is_not_the_value_of_its_label():
    note = line("June goal 86", 400, 140)
    cues = frozenset({"own colour", "framed"})
    region = Region(text=note.text, box=note.box, height=20, cues=cues)
    scene = LIST.model_copy(update={"lines": (*LIST.lines, note), "regions": (region,)})
    assert status(scene, "What is the value for June?", "72") == YES
    assert status(scene, "What is the value for June?", "86") != YES
    assert status(scene, "What is the June goal?", "86") != NO


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ("In 2019 there were 8 million visitors, up from 2,000,000 in 2018.", []),
        ("In 2020 there were about 7 million visitors.", ["7 million"]),
        ("In 2020 there were just over 4.8 million visitors.", []),
        ("The peak was 6 million.", ["6 million"]),
        ("Visitors reached 12 million.", ["12 million"]),
        ("From 2018 to 2019 visitors rose by 6 million, a 300% increase.", []),
        ("In late 2019 there were 6 million visitors.", []),
    ],
)
def test_values_are_read_off_an_axis(answer, wrong):
    assert refuted(CURVE, DESCRIBE, answer) == wrong


@pytest.mark.parametrize(
    ("total", "wrong"), [("19.50", 0), ("19.5", 0), ("19.60", 1), ("50.00", 1), ("18.40", 1)]
)
def test_a_total_is_checked_in_prose_and_in_json(total, wrong):
    record = {"company": "Corner Shop Ltd", "date": "2021-04-03", "total": total}
    record["items"] = [{"name": "Bread", "total": 12.0, "quantity": 1}]
    for asked, answer in [
        ("What is the total?", f"${total}"),
        ("Sum it up.", f"The purchase at Corner Shop totalled ${total} for 2 items."),
        ("Describe it.", f"It is from Corner Shop. The total is ${total}, paid with $50.00 cash."),
        (
            "Describe it.",
            f"Here is what it shows:\n- **Subtotal:** 18.40\n- **Total (incl. tax):** {total}",
        ),
        ("Extract the fields.", json.dumps(record)),
    ]:
        assert [text.lstrip("$") for text in refuted(RECEIPT, asked, answer)] == [total] * wrong


@pytest.mark.parametrize(
    ("scene", "answer", "wrong"),
    [
        (LIST, MONTHS, "27"),
        (RECEIPT, "- **Subtotal:** 18.40\n- **Total (incl. tax):** 19.60", "19.60"),
    ],
)
def test_a_table_or_a_list_with_no_sentence_is_read(scene, answer, wrong):
    assert refuted(scene, "Describe it.", answer) == [wrong]


def test_a_receipt_has_other_sums_and_a_date():
    assert status(RECEIPT, "How much change was given?", "30.50") == YES
    assert status(RECEIPT, "What is the total before tax?", "18.40") != NO
    assert status(RECEIPT, "What is the total for bread?", "12.00") != NO
    assert status(RECEIPT, "What is the total?", "The total is $19.60, with $1.10 tax.") == NO
    assert status(RECEIPT, "What is the total?", "The customer paid $50.00 in cash.") != NO
    assert status(RECEIPT, "What is the tax rate?", "6%") == OPEN
    paid = [status(RECEIPT, "How much did I pay?", sum_) for sum_ in ("19.50", "50.00", "21.00")]
    assert [each == NO for each in paid] == [False, False, True]
    assert status(RECEIPT, "What is the date?", "March 4, 2021") == YES
    assert status(RECEIPT, "What is the date?", "5 April 2021") == NO


def test_a_finding_names_only_what_refutes():
    [finding] = check(LIST, "Which is higher, March or April?", "April").findings
    assert finding.message.endswith('but "April" reads "25" and "March" reads "40".')
    assert len(finding.boxes) == 4


def test_a_photo_with_a_few_signs_is_no_figure():
    scene = grid(["STOP"], ["Bus", "42"], ["Cafe"], ["Open"], is_photo=True)
    assert status(scene, "How many buses are there?", "3") == OPEN


def test_junk_refutes_nothing():
    for junk in ("[{" * 50_000, "1," * 50_000, '{"a": ' * 20_000, "|" * 100_000, "9" * 100_000):
        assert refuted(LIST, junk, junk) == []


@pytest.mark.parametrize(
    ("written", "printed", "other"),
    [
        ("€1.234,50", "1234.5", "1.2345"),
        ("12,5 %", "12.5%", "17%"),
        ("3.2bn", "3,200,000,000", "3,900,000,000"),
        ("1 200", "1200", "200"),
    ],
)
def test_an_amount_is_read_as_it_is_written(written, printed, other):
    for value, expected in ((printed, YES), (other, NO)):
        scene = grid(["Orders"], ["March", "40"], ["April", "25"], ["June", value])
        assert status(scene, "What is the value for June?", written) == expected


@pytest.mark.parametrize("text", ["25/12/2018", "2018-12-25", "25 Dec 18", "December 25th, 2018"])
def test_a_date_is_read_as_it_is_written(text):
    assert status(dated("25.12.2018"), "What is the date?", text) == YES
    assert status(dated("14.11.2018"), "What is the date?", text) == NO
