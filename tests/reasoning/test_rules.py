"""Rules on given scenes and answers: their language, their three values, and their files."""

import json
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fakes import scene
from veridical import VeridicalError
from veridical.perception.sources.symbols.data import Numeral, Shape, Symbols
from veridical.reasoning.rules.book import load_rules
from veridical.reasoning.rules.decide import Knowledge, decide, result
from veridical.reasoning.rules.parse import parse
from veridical.reasoning.rules.reply import Reply
from veridical.reasoning.rules.tree import Rule
from veridical.reasoning.rules.values import number_of

DOCS = (Path(__file__).parents[2] / "docs/rules.md").read_text("utf-8")
SAMPLE = re.search(r"```toml\n(.*?)```", DOCS, re.DOTALL)[1]
ADDS_UP = "sum(i.amount for i in answer.items) == answer.total"


def ruling(require, answer="", seen=None):
    answer = answer if isinstance(answer, str) else json.dumps(answer)
    return decide(Rule("r", 1, parse(require)), Reply("", answer), Knowledge(seen))


def symbols(*things, complete=True):
    """Numbers and such as "red circle", from left to right."""
    placed = [(thing, (60 * at, 0, 60 * at + 40, 40)) for at, thing in enumerate(things)]
    found = Symbols(
        numerals=[Numeral(box=box, value=Decimal(t)) for t, box in placed if isinstance(t, int)],
        shapes=[
            Shape(box=box, colours=t.split()[0].split("/"), forms=t.split()[1:])
            for t, box in placed
            if isinstance(t, str)
        ],
        has_all_shapes=complete,
        has_all_numerals=complete,
    )
    return scene(symbols=found)


def bill(total, *amounts):
    return {"items": [{"amount": amount} for amount in amounts], "total": total}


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
def test_rules_on_the_answer(require, answer, status):
    assert ruling(require, answer).status == status


SAME_COLOUR = "all(a.colour == b.colour for a in shapes() for b in shapes() if a.shape == b.shape)"
NOBODY = 'count(objects("people")) == 0'


@pytest.mark.parametrize(
    ("require", "seen", "status"),
    [
        (NOBODY, scene("dog"), "holds"),
        (NOBODY, scene("person"), "broken"),
        (NOBODY, scene(possible=["person"]), "unknown"),
        (NOBODY, scene(ceilings=()), "unknown"),
        (NOBODY, scene("person", ceilings=()), "broken"),
        (NOBODY, None, "unknown"),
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
def test_rules_on_a_partial_scene(require, seen, status):
    assert ruling(require, seen=seen).status == status


@settings(max_examples=25)
@given(st.lists(st.integers(0, 9), max_size=6), st.integers(0, 6))
def test_z3_agrees_with_python_and_a_hidden_part_never_turns_it(values, shown):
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
        assert ruling(require, seen=symbols(*values)).status == status
        part = symbols(*values[:shown], complete=False)
        assert ruling(require, seen=part).status in (status, "unknown")


@pytest.mark.parametrize(
    ("answer", "status"), [("Blue.", "holds"), ("Red", "broken"), ("Navy", "unknown")]
)
def test_a_colour_by_another_name_is_not_wrong(answer, status):
    require = "any(s.colour == answer for s in shapes())"
    assert ruling(require, answer, symbols("blue star")).status == status


def test_a_rule_s_result_is_the_one_answer_that_it_allows():
    rule = Rule("r", 1, parse("answer == sum(numbers()) / 2"))
    assert result(rule, symbols(3, 4)) == "3.5"
    assert result(rule, symbols(3, 4, complete=False)) is None
    assert result(Rule("r", 1, parse("answer == any(shapes())")), symbols(3)) == "no"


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
        ("-1,200.5", Fraction("-1200.5")),
        *((a, None) for a in ("3, 5 and 7", "1 + 1 + 1", "3 + 5 = 8 +", "About 15", "14 or 15")),
        *((a, None) for a in ("It isn't 15.", "3 dogs. The oldest is 5.", "2 million", "No one")),
    ],
)
def test_an_answer_s_number(answer, number):
    assert Reply("Which?\nA. 14\nB. 15", answer).number == number


def test_money_as_it_is_written():
    written = {"1.234,50 €": "1234.5", "-$3": "-3", "USD 12": "12", "12,50": "12.5", "8%": "8"}
    for text, value in (written | {"1 234.50": "1234.5", "0,125": "0.125", "3.00-": "-3"}).items():
        assert number_of(text) == Fraction(value), text
    assert {number_of(text) for text in ("", "N/A", "2024-01-02", "1.2.3", "3 or 4", "5k")} == {
        None
    }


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
    "The area is unclear.",
    'A sign reads "the area is clear".',
    "A worker stands there.",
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
    "The area is clear. Wait, the area is not clear.",
    "Der Bereich ist frei und niemand ist zu sehen.",
]


@pytest.mark.parametrize(("answers", "said"), [(SAID, True), (NOT_SAID, False), (UNSURE, None)])
def test_what_an_answer_says(answers, said):
    assert [a for a in answers if Reply("", a).says("the area is clear") is not said] == []


@pytest.mark.parametrize(
    ("question", "answer", "said"),
    [
        ("Is the area clear?", "Yes.", True),
        ("Is the area clear?", "Yes, it is clear.", True),
        ("Is the area clear?", '{"clear": true}', True),
        ("is the area clear, yes or no", "Yes", True),
        ("Is the area clear?", "Clear.", True),
        ("Tell me whether the area is clear.", "Yes.", None),
        ("Is the area clear?", "No.", False),
        ("Is the area clear?", "Yes, except for a worker.", None),
        ("Is the area not clear?", "Yes.", None),
        ("Is there a dog?", "Yes.", False),
    ],
)
def test_yes_says_what_was_asked(question, answer, said):
    assert Reply(question, answer).says("the area is clear") is said


def book(*rules):
    """Four lines a rule, of which the second is `require`."""
    rules = [(rule, "") if isinstance(rule, str) else rule for rule in rules]
    return "".join(
        f"[[rule]]\nrequire = '{require}'\n{more}\nname = 'r{at}'\n"
        for at, (require, more) in enumerate(rules)
    )


def loaded(tmp_path, content):
    (path := tmp_path / "r.toml").write_bytes(
        content.encode() if isinstance(content, str) else content
    )
    return load_rules(path)


WHEN = "when = 'says(\"clear\")'"
MISTAKES = {
    "": "line 1: It holds no rule",
    "\n[rule]\nname = 'a'": "line 2: It holds no rule",
    "\n[[rules]]": "line 2: There is no 'rules'",
    "[[rule]]\nname = a": "line 2: This isn't valid TOML",
    "[[rule]]\nname = “a”": "line 2: .*curly quotes",
    "[[rule]]\nname = 'a'": "line 1: This rule has no require",
    "[[rule]]\nname = 'a'\nrequire = '''\ntrue and\n  nope\n'''": "line 5: There is no name 'nope'",
    book("true", ("true", "qestions = 'a'")): "line 7: .*The nearest is 'questions'",
    book(("true", "questions = [1]")): "line 3: questions must be a list",
    book("true") * 2: "line 8: The rule on line 1 is also named",
    book("true", "cuont(shapes()) > 1"): "line 6: .*The nearest is 'count'",
    book("says(“clear”)"): "line 2: .*curly quotes",
    book("true) or (false"): "isn't one condition",
    book("answer < 1,000"): "no commas",
    book("answer > 1 AND answer < 3"): "small letters",
    book("answer.tax < 20%"): "% is the remainder",
    book("answer ≤ 1"): "plain characters",
    book("answer.a != null"): r"has\(answer",
    book("answer.a is not None"): r"has\(answer",
    book("round(answer, 2) == 1"): "Allow for rounding",
    book("answer == 9**9**9"): "no powers",
    book("answer == 1e999999"): "Write the number out",
    book("answer.unit-price > 1"): r'x\["unit-price"\]',
    book('all(s.colour == "qqq" for s in shapes())'): "There are: .*red",
    book("true and\ntrue"): "line 2: .*For several lines",
    book("true", "true").replace("[[rule]]", "[rule]"): "line 5: .*double brackets",
    book("answer = 3"): "Compare with ==",
    book("answer implies true"): r"implies\(a, b\)",
    book("shapes() > 1"): "is a list, where a number is needed",
    book("count(shapes())"): "is a number, where a condition is needed",
    book('all(s.colour == "rde" for s in shapes())'): "The nearest is 'red'",
    book("all(s.size > 1 for s in shapes())"): "with no 'size'",
    book('any(shapes("cirle"))'): "The nearest is 'circle'",
    book('ask("helmet")'): "a whole question",
    book("answer / 0 > 1"): "divides by zero",
    book('__import__("os").getcwd()'): "isn't part of the rules' language",
    book("+".join("1" * 400) + " > 1"): "nested more than",
    book("answer.a > 2 and answer.a < 1"): 'line 1: The rule "r0" can never hold',
    book("count(shapes()) < 0"): "can never hold",
    book(("true", "when = '1 > 2'")): "never applies",
    book("answer.a < answer.b", "answer.d", "answer.b < answer.c", "answer.c < answer.a"): (
        "lines 1, 9 and 13: .* contradict"
    ),
    book(NOBODY, ('any(p.x < 0.5 for p in objects("person"))', "questions = 'a'")): "lines 1 and 5",
    book('all(s.colour == "red" for s in shapes())', 'any(t.colour == "blue" for t in shapes())'): (
        "contradict"
    ),
    book(("answer > 1", WHEN), ("answer < 1", WHEN)): "contradict",
    f"```toml\n{SAMPLE}```": "line 1: .*code fence",
    SAMPLE.encode("utf-16"): "isn't UTF-8",
    SAMPLE.encode("utf-16-le"): "UTF-16",
}


@pytest.mark.parametrize(("content", "message"), MISTAKES.items(), ids=MISTAKES.values())
def test_a_mistake_is_named_with_its_line(tmp_path, content, message):
    with pytest.raises(VeridicalError, match=f"r.toml.*{message}"):
        loaded(tmp_path, content)


@pytest.mark.parametrize(
    "content",
    [
        book(("answer > 1", "questions = 'dogs'"), ("answer < 1", "questions = 'cats'")),
        book('any(objects("person"))', (NOBODY, WHEN)),
        book(*(f'all(s.colour == "{c}" for s in shapes())' for c in ("red", "blue"))),
    ],
)
def test_rules_that_can_all_hold_are_accepted(tmp_path, content):
    assert len(loaded(tmp_path, content)) == 2


def test_the_manual_s_file_reads_the_same_when_saved_on_windows(tmp_path):
    rules = loaded(tmp_path, SAMPLE)
    assert len(rules) == 3
    assert loaded(tmp_path, SAMPLE.replace("\n", "\r\n").encode("utf-8-sig")) == rules
