"""Answers about tables, screens, receipts and charts, on scenes that are laid out by hand."""

import json

import pytest

from veridical.perception.scene import Region, Scene, TextLine
from veridical.perception.sources.plots.data import Level, Plot
from veridical.reasoning import explain
from veridical.reasoning.figures import judge_figure
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.numbers import amounts_in

YES, NO, OPEN = "supported", "contradicted", "unknown"


def line(text, x, y):
    sure = not text.endswith("?")
    box = (x, y, x + 10 * len(text), y + 20)
    return TextLine(text=text.rstrip("?"), box=box, score=0.99 if sure else 0.7, sure=sure)


def grid(*rows, **more):
    lines = [
        line(text, 20 + 200 * column, 20 + 40 * at)
        for at, row in enumerate(rows)
        for column, text in enumerate(row)
        if text
    ]
    return Scene(width=800, height=800, lines=tuple(lines), **more)


def main(asked, answer, scene):
    found = [j.status for j in judge_figure(asked, answer, scene) if j.claim.main]
    assert len(found) <= 1
    return found[0] if found else OPEN


def refuted(answer, scene, asked="Describe this chart."):
    judgements = judge_figure(asked, answer, scene)
    return [answer[slice(*j.claim.span)] for j in judgements if j.status == NO]


LIST = grid(["Orders"], ["March", "40"], ["April", "25"], ["June", "72"], ["July", "50"])
TABLE = grid(
    ["City", "Sales", "Costs"],
    ["Oslo", "1,250", "310"],
    ["Lima", "840", "12.5"],
    ["Perth", "2.4k", "77"],
)
RECEIPT = grid(
    ["CORNER SHOP"],
    ["03/04/2021 10:15"],
    ["Bread", "12.00"],
    ["Soap", "6.40"],
    ["Subtotal", "18.40"],
    ["Tax", "1.10"],
    ["TOTAL", "19.50"],
    ["Cash", "50.00"],
    ["Change", "30.50"],
    is_photo=True,
)
CURVE = Scene(
    width=600,
    height=400,
    lines=(line("Visitors (in millions)", 100, 0), line("Year", 200, 380)),
    plot=Plot(
        ticks=(),
        box=(50, 30, 550, 350),
        extent=10,
        error=0.1,
        lowest=(2, 2),
        highest=(8, 8),
        spans=((2, 8),),
        is_single=True,
        levels=tuple(
            Level(label=year, box=(0, 0, 9, 9), spans=((value, value),))
            for year, value in {"2018": 2, "2019": 8, "2020": 5}.items()
        ),
    ),
)


@pytest.mark.parametrize(
    ("asked", "answer", "status"),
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
def test_a_reply_is_read_against_its_question(asked, answer, status):
    assert main(asked, answer, LIST) == status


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
        ("| Month | Orders |\n|---|---|\n| March | 40 |\n| June | 27 |", ["27"]),
        ('[{"month": "March", "value": 41}, {"month": "June", "value": 72, "rank": 1}]', ["41"]),
        ('```json\n{"orders": {"March": 40, "July": "72"}}\n```', ["72"]),
    ],
)
def test_values_are_bound_to_their_labels(answer, wrong):
    assert refuted(answer, LIST) == wrong


@pytest.mark.parametrize(
    ("asked", "answer", "status"),
    [
        ("What are the sales for Oslo?", "1250", YES),
        ("What are the sales for Oslo?", "310", NO),
        ("What are the costs for Lima?", "12.5", YES),
        ("What are the sales for Perth?", "2,400", YES),
        ("Which city has the highest costs?", "Perth", NO),
        ("Which city has the highest sales?", "Perth", YES),
    ],
)
def test_a_cell_is_bound_to_its_row_and_its_column(asked, answer, status):
    assert main(asked, answer, TABLE) == status


def test_a_value_on_a_tile_belongs_to_the_nearer_label():
    rows = [("Steps", 0), ("4,210", 24), ("Floors", 100), ("12", 124), ("Naps", 200), ("3", 224)]
    scene = Scene(width=400, height=400, lines=tuple(line(text, 20, y) for text, y in rows))
    assert main("What is the value of Floors?", "4,210", scene) == NO
    assert main("What is the value of Floors?", "12", scene) == YES


def test_what_was_read_unsurely_refutes_nothing():
    scene = grid(["March", "40?"], ["April", "25"], ["June", "72"], ["Jxqzl?", "50"])
    assert main("What is the value for March?", "48", scene) == OPEN
    assert main('Is there a label "October"?', "Yes", scene) == OPEN


def test_a_callout_is_not_the_value_of_its_label():
    note = line("June goal 86", 400, 140)
    cues = frozenset({"own colour", "framed"})
    region = Region(text=note.text, box=note.box, height=20, cues=cues)
    scene = LIST.model_copy(update={"lines": (*LIST.lines, note), "regions": (region,)})
    assert main("What is the value for June?", "72", scene) == YES
    assert main("What is the value for June?", "86", scene) != YES
    assert main("What is the June goal?", "86", scene) != NO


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
    assert refuted(answer, CURVE) == wrong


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
        ("Describe it.", f"- **Subtotal:** 18.40\n- **Total (incl. tax):** {total}"),
        ("Extract the fields.", json.dumps(record)),
    ]:
        assert [text.lstrip("$") for text in refuted(answer, RECEIPT, asked)] == [total] * wrong


def test_a_receipt_has_other_sums_and_a_date():
    assert main("How much change was given?", "30.50", RECEIPT) == YES
    assert main("What is the total before tax?", "18.40", RECEIPT) != NO
    assert main("What is the total for bread?", "12.00", RECEIPT) != NO
    assert main("What is the total?", "The total is $19.60, with $1.10 tax.", RECEIPT) == NO
    assert main("What is the total?", "The customer paid $50.00 in cash.", RECEIPT) == OPEN
    assert main("What is the tax rate?", "6%", RECEIPT) == OPEN
    paid = [main("How much did I pay?", sum_, RECEIPT) for sum_ in ("19.50", "50.00", "21.00")]
    assert paid == [OPEN, OPEN, NO]
    assert main("What is the date?", "March 4, 2021", RECEIPT) == YES
    assert main("What is the date?", "5 April 2021", RECEIPT) == NO


def test_the_core_names_only_what_refutes():
    [judgement] = judge_figure("Which is higher, March or April?", "April", LIST)
    said = explain.evidence(judgement.core, LIST, "April")
    assert said == '"April" reads "25" and "March" reads "40"'
    assert len(explain.boxes(judgement.core, LIST)) == 4


def test_a_photo_with_a_few_signs_is_no_figure():
    scene = grid(["STOP"], ["Bus", "42"], ["Cafe"], ["Open"], is_photo=True)
    assert judge_figure("How many buses are there?", "3", scene) == []


def test_the_work_is_bounded():
    scene = grid(
        *([f"Item {chr(65 + n % 26)}{chr(97 + n // 26)}", str(n + 100)] for n in range(250))
    )
    assert len(judge_figure("Describe this table.", "Item Aa is 7. " * 8000, scene)) <= 121
    for junk in ("[{" * 50_000, "1," * 50_000, '{"a": ' * 20_000, "|" * 100_000, "9" * 100_000):
        assert refuted(junk, LIST, junk) == []


@pytest.mark.parametrize(
    ("text", "value", "scale"),
    [("€1.234,50", 1234.5, 1), ("12,5 %", 12.5, 1), ("3.2bn", 3.2, 1e9), ("1 200", 1200, 1)],
)
def test_amounts(text, value, scale):
    [amount] = amounts_in(text)
    assert (amount.value, amount.scale) == (value, scale)


@pytest.mark.parametrize("text", ["25/12/2018", "2018-12-25", "25 Dec 18", "December 25th, 2018"])
def test_dates(text):
    assert 181225 in dates_in(text)[0].days
