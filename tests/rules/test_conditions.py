"""The language of rules, and its three values, on given scenes and answers."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fakes import scene
from tests.rules.samples import NOBODY, bill, symbols

ADDS_UP = "sum(i.amount for i in answer.items) == answer.total"


@pytest.mark.parametrize(
    ("require", "answer", "status"),
    [
        (ADDS_UP, bill(0.3, 0.1, 0.2), "holds"),
        (ADDS_UP, bill("$1,234.50", "$1,240.00", "(5.50)"), "holds"),
        (ADDS_UP, f"Here:\n```json\n{json.dumps(bill(4, 1, 2), indent=2)}\n```\nOK?", "broken"),
        (ADDS_UP, f"<think>{json.dumps(bill(4, 1))}</think>{json.dumps(bill(1, 1))}", "holds"),
        (ADDS_UP, bill(0), "holds"),
        (ADDS_UP, bill(0.1 + 0.2, 0.1, 0.2), "holds"),
        (ADDS_UP, bill(10**14 + 1, 10**14), "broken"),
        (ADDS_UP, bill("1.234,50 €", "1.200 €", "34,50 €"), "holds"),
        (ADDS_UP, bill("3,75", "1,250", "2,5"), "holds"),
        (ADDS_UP, bill("3.75", "1.250", "2.5"), "holds"),
        (ADDS_UP, bill("1,500", "1,200", "300"), "holds"),
        (ADDS_UP, bill("1.500", "1.200", "300"), "unknown"),
        (ADDS_UP, bill("1,203", "1,200", "1,5", "1.5"), "unknown"),
        ("has(answer.unit_price)", {"UnitPrice": 1}, "holds"),
        ("answer.total == 1", {"Total": 2, "total": 1}, "holds"),
        ("answer.total == 1", {"Total": 2, "TOTAL": 1}, "unknown"),
        ("answer['a.b'] < answer.a.b", {"a.b": 1, "a": {"b": 2}}, "holds"),
        ("has(answer.total)", "{total: 3}", "unknown"),
        ("has(answer.total)", "{“total”: 3}", "unknown"),
        ("has(answer.total)", '{ // In euros.\n"total": 3}', "unknown"),
        ("sum(1 / x for x in answer) < 0", [10**28 + n for n in range(200)], "broken"),
        *(("answer in ['cat', 'dog']", a, "unknown") for a in ("Dogs", "Probably cat", "Unknown")),
        ("answer.state == 'paid'", {"state": "not paid"}, "broken"),
        (ADDS_UP, bill(3, 1, "two"), "unknown"),
        (ADDS_UP, bill(None, 1), "unknown"),
        (ADDS_UP, bill(True, 1), "unknown"),
        (ADDS_UP, {"items": 3, "total": 3}, "unknown"),
        (ADDS_UP, '{"items": [{"amount": 1e999999999}], "total": NaN}', "unknown"),
        (ADDS_UP, json.dumps(bill(4, 1, 2))[:-1], "unknown"),
        (ADDS_UP, json.dumps(bill(4, 1)) + json.dumps(bill(1, 1)), "unknown"),
        (ADDS_UP, bill(1000, *[1] * 1000), "holds"),
        (ADDS_UP, bill(1, *[1] * 1001), "unknown"),
        (ADDS_UP, "[" * 5000, "unknown"),
        (ADDS_UP, "It comes to 3.", "unknown"),
        ("has(answer.total)", "It comes to 3.", "broken"),
        ("has(answer.total)", '{"total": 3, "it', "unknown"),
        ("answer.a > 0 and answer.b > 0", {"a": -1}, "broken"),
        ("answer.a / answer.b == 1", {"a": 0, "b": 0}, "unknown"),
        ("answer.a % 2 == 1 and abs(answer.a) == 3", {"a": -3}, "holds"),
        ("answer.a == answer.b", {"a": "$3.00", "b": 3}, "holds"),
        ("answer.a == answer.b", {"a": "x", "b": "y"}, "broken"),
        (
            "answer['unit price'] in [1, 2] and answer.l[-1]",
            {"unit price": 2, "l": [True]},
            "holds",
        ),
        ("count(answer) == 2 and sum(answer) == 3", [1, 2], "holds"),
        ("xor(answer.a, answer.b)", {"a": True, "b": "yes"}, "broken"),
        ("implies(answer.a, 0 < answer.b < 5)", {"a": True, "b": 5}, "broken"),
        ("answer in ['cat', 'dog']", "A Dog.", "holds"),
        ("answer in ['cat', 'dog']", "Horse", "broken"),
        ("answer in ['cat', 'dog']", "It is a dog.", "unknown"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_rules_on_the_answer(ruling, require, answer, status):
    assert ruling(require, answer) == status


SAME_COLOUR = "all(a.colour == b.colour for a in shapes() for b in shapes() if a.shape == b.shape)"


@pytest.mark.parametrize(
    ("require", "seen", "status"),
    [
        (NOBODY, scene("dog"), "holds"),
        (NOBODY, scene("person"), "broken"),
        (NOBODY, scene(possible=["person"]), "unknown"),
        (NOBODY, scene(ceilings=()), "unknown"),
        (NOBODY, scene("person", ceilings=()), "broken"),
        (NOBODY, scene(defect="opaque"), "unknown"),
        ('not objects("forklift")', scene(), "unknown"),
        ('all(p.x < 0.5 for p in objects("person"))', scene("person"), "holds"),
        ('all(p.x < 0.5 for p in objects("person"))', scene("person", ceilings=()), "unknown"),
        ('all(c.colour == "red" for c in objects("car"))', scene("car"), "unknown"),
        (
            'any(left_of(d, c) for d in objects("dog") for c in objects("cat"))',
            scene("cat", "dog"),
            "broken",
        ),
        ("sum(numbers()) == 8 and 5 in numbers()", symbols(3, 5), "holds"),
        ("sum(numbers()) == 9", symbols(3, 5, complete=False), "unknown"),
        ("all(n < 5 for n in numbers())", symbols(3, 5, complete=False), "broken"),
        (SAME_COLOUR, symbols("red circle", "blue star", "red circle"), "holds"),
        (SAME_COLOUR, symbols("red circle", "blue circle"), "broken"),
        (SAME_COLOUR, symbols("red circle", "red/orange circle"), "unknown"),
        (SAME_COLOUR, symbols("blue circle", "red/orange circle"), "broken"),
        ('count(s.color == "gray" for s in shapes("stars")) == 1', symbols("grey star"), "holds"),
    ],
)
def test_rules_on_a_partial_scene(ruling, require, seen, status):
    assert ruling(require, seen=seen) == status


@settings(max_examples=25)
@given(st.lists(st.integers(0, 9), max_size=6), st.integers(0, 6))
def test_a_rule_agrees_with_python_and_a_hidden_part_never_turns_it(ruling, values, shown):
    cases = {
        "sum(n * n for n in numbers() if n > 2) % 3 == 1": sum(n * n for n in values if n > 2) % 3
        == 1,
        "xor(n % 2 == 1 for n in numbers())": sum(values) % 2 == 1,
        "count(n for n in numbers() if n < 5) >= 2": sum(n < 5 for n in values) >= 2,
        "all(a != b for a in numbers() for b in numbers() if a is not b)": len({*values})
        == len(values),
    }
    for require, holds in cases.items():
        status = "holds" if holds else "broken"
        assert ruling(require, seen=symbols(*values)) == status
        part = symbols(*values[:shown], complete=False)
        assert ruling(require, seen=part) in (status, "unknown")


@pytest.mark.parametrize(
    ("answer", "status"), [("Blue.", "holds"), ("Red", "broken"), ("Navy", "unknown")]
)
def test_a_colour_by_another_name_is_not_wrong(ruling, answer, status):
    require = "any(s.colour == answer for s in shapes())"
    assert ruling(require, answer, symbols("blue star")) == status


def test_a_finding_gives_the_one_answer_that_the_rule_allows(report):
    def messages(*arguments):
        return " ".join(finding.message for finding in report(*arguments).findings)

    half = "answer == sum(numbers()) / 2"
    assert "the answer must be 3.5." in messages(half, "1", symbols(3, 4))
    assert "must be" not in messages(half, "1", symbols(3, 4, complete=False))
    assert "the answer must be no." in messages("answer == any(shapes())", "Yes", symbols(3))


@pytest.mark.parametrize(
    ("answer", "number"),
    [
        *((a, 15) for a in ("15", " 15.", "**15**", "Fifteen.", '{"sum": "15"}', "\\boxed{15}")),
        *((a, 15) for a in ("3 + 5 + 7 = 15", "The sum of 3, 5 and 7 is 15.", "15 (3+5+7)")),
        *((a, 15) for a in ("I see 3, 5 and 7.\nAnswer: 15", "There are 15 dogs.", "B")),
        ("[1] See above.\nAnswer: 15", 15),
        ("Step 1: read them.\nAdding them gives 15.", 15),
        ("To find the sum: 3 + 5 + 7 = 15", 15),
        ("1. Read 3 and 12\n2. The sum is 15", 15),
        (r"$\text{Sum: } 3 + 12 = \boxed{15}$", 15),
        *((a, None) for a in ("15\n\nCheck: 3 + 5 = 8", "Sum: 15\nAverage = 5", "One moment.")),
        ("The sum is 15. If the page number counts, the answer is 16.", None),
        *((a, None) for a in ("Two dogs and 1 cat", "No dogs, only 2 cats", "A dog and 2 cats")),
        ('The first is ["3"]. The sum is 15.', None),
        ("-1,200.5", -1200.5),
        *((a, None) for a in ("3, 5 and 7", "1 + 1 + 1", "3 + 5 = 8 +", "About 15", "14 or 15")),
        *((a, None) for a in ("It isn't 15.", "3 dogs. The oldest is 5.", "2 million", "No one")),
    ],
)
def test_an_answer_s_number(ruling, answer, number):
    found = ruling(f"answer == {number or 15}", answer, question="Which?\nA. 14\nB. 15")
    assert found == ("holds" if number else "unknown")


def test_money_as_it_is_written(ruling):
    written = {"1.234,50 €": "1234.5", "-$3": "-3", "USD 12": "12", "12,50": "12.5", "8%": "8"}
    for text, value in (written | {"1 234.50": "1234.5", "0,125": "0.125", "3.00-": "-3"}).items():
        assert ruling(f"answer.total == {value}", {"total": text}) == "holds", text
    for text in ("", "N/A", "2024-01-02", "1.2.3", "3 or 4", "5k"):
        assert ruling("answer.total > 0", {"total": text}) == "unknown", text


CLEAR = 'says("the area is clear")'
SAID = [
    "The area is clear.",
    "AREA CLEAR",
    "The area is clear\nNo people are visible.",
    "- [x] Area is clear\n- [ ] Lights are on",
    "Area: clear",
    "The area's clear: no people are visible.",
    '"The area is clear."',
    "The area in front of the door looks completely clear.",
    "The area appears to be clear of people.",
    "There are no people, and the area is safe and clear.",
    "No, nobody is there. The work area is **clear**.",
    '{"area_is_clear": true}',
    '{"area": "clear"}',
    '```json\n{"summary": "The area is clear."}\n```',
]
NOT_SAID = [
    "The area is not clear.",
    "The area isn’t clear.",
    "The area is no longer clear.",
    "The area does not appear to be clear.",
    "I don't think the area is clear.",
    "Make sure the area is clear.",
    "Proceed only if the area is clear.",
    "Is the area clear? No.",
    'A sign reads "the area is clear".',
    "A worker stands there.",
    "The area is clear. Wait, the area is not clear.",
    '{"areaIsClear": false}',
]
UNSURE = [
    "The area may be clear.",
    "It is clear.",
    "| Area is clear | No |",
    "- [ ] Area is clear",
    "Area is clear: ❌",
    "### Area is clear\nNo. A worker is there.",
    "Once he has left, the area is clear.",
    "The claim that the area is clear is false.",
    "The photo of the area is clear.",
    '{"check": "area is clear", "passed": false}',
    "The area is far from clear.",
    "The area is clear except for one worker.",
    "The area is clear. The area is not clear.",
    "Der Bereich ist frei und niemand ist zu sehen.",
]


@pytest.mark.parametrize(
    ("answers", "status"), [(SAID, "holds"), (NOT_SAID, "broken"), (UNSURE, "unknown")]
)
def test_what_an_answer_says(ruling, answers, status):
    assert [a for a in answers if ruling(CLEAR, a) != status] == []


@pytest.mark.parametrize(
    ("question", "answer", "status"),
    [
        ("Is the area clear?", "Yes.", "holds"),
        ("Is the area clear?", "Yes, it is clear.", "holds"),
        ("Is the area clear?", '{"clear": true}', "holds"),
        ("is the area clear, yes or no", "Yes", "holds"),
        ("Is the area clear?", "Clear.", "holds"),
        ("Tell me whether the area is clear.", "Yes.", "unknown"),
        ("Is the area clear?", "No.", "broken"),
        ("Is the area clear?", "Yes, except for a worker.", "unknown"),
        ("Is the area not clear?", "Yes.", "unknown"),
        ("Is there a dog?", "Yes.", "broken"),
    ],
)
def test_yes_says_what_was_asked(ruling, question, answer, status):
    assert ruling(CLEAR, answer, question=question) == status


@pytest.mark.parametrize(
    ("question", "answer", "require"),
    [
        ("Wie viele Hunde siehst du?", "Ich sehe drei Hunde.", "answer == 3"),
        ("Wie hoch ist die Summe?", "12,5", "answer == 12.5"),
        ("¿Cuántos perros hay?", "Tres.", "answer == 3"),
        ("Quelle est la somme ?", "Je vois 3, 5 et 7.\nRéponse : 15", "answer == 15"),
        ("Quantos gatos há na foto?", "Consigo ver quatro gatos nesta imagem.", "answer == 4"),
        ("图中有几只狗？", "图中有两只狗。", "answer == 2"),
        ("犬は何匹いますか？", "犬が3匹います。", "answer == 3"),
        ("C'è un cane nella foto?", "Sì, c'è un cane.", "answer"),
        ("Ist der Weg frei?", "Nein.", "not answer"),
        ("犬はいますか？", "いいえ、いません。", "not answer"),
        ("Welches Tier ist das?", "Ein Hund.", "answer in ['Hund', 'Katze']"),
        ("How many dogs?", "There are 3 dogs. Scratch that, there are 4 dogs.", "answer == 4"),
        ("Is there a dog?", "Yes. Scratch that. No, there isn't.", "not answer"),
        ("Go on.", "The area is clear. Scratch that: the area is not clear.", f"not {CLEAR}"),
    ],
    ids=ascii,
)
def test_an_answer_is_read_in_its_language_and_as_it_ends_up(ruling, question, answer, require):
    assert ruling(require, answer, question=question) == "holds"


@pytest.mark.parametrize(
    ("question", "answer", "require"),
    [
        ("Wie viele Hunde siehst du?", "Ungefähr 15.", "answer == 15"),
        ("Wie hoch ist die Summe?", "1.200", "answer == 1200"),
        ("¿Cuántos perros hay?", "Hay al menos tres perros.", "answer == 3"),
        ("Combien d'animaux y a-t-il ?", "Deux chiens et un chat.", "answer == 2"),
        ("图中有几只狗？", "可能有三只。", "answer == 3"),
        ("Welches Tier ist das?", "Hund", "answer in ['cat', 'dog']"),
        ("这是什么动物？", "图中没有动物。", "answer in ['猫', '狗']"),
        ("Is there a dog?", "Yes, but only a drawing of one.", "answer"),
        ("How many dogs?", "There are 3 dogs. I could be wrong.", "answer == 3"),
        ("Go on.", "The area is clear. There are 2 cars. Correction: 3 cars.", CLEAR),
    ],
    ids=ascii,
)
def test_what_is_not_sure_is_unknown(ruling, question, answer, require):
    assert ruling(require, answer, question=question) == "unknown"
