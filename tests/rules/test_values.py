"""Patterns, dates, extremes and rounding, and the value that a violation names."""

import json
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.rules.samples import bill, symbols

NUMBER = 'matches(answer.n, "INV-[0-9]{6}")'
TERMS = "0 <= date(answer.due) - answer.issued <= 30"
DEAREST = "max(i.amount for i in answer.items)"


def due(issued, due):
    return {"issued": issued, "due": due}


@pytest.mark.parametrize(
    ("require", "answer", "status"),
    [
        (NUMBER, {"n": "INV-004711"}, "holds"),
        *((NUMBER, {"n": n}, "broken") for n in ("inv-004711", "INV-0047110", "INV-004711\n", "")),
        *((NUMBER, {"n": n}, "unknown") for n in (None, True, ["INV-004711"])),
        (NUMBER, '{"n": "\\ud800"}', "broken"),
        ('matches(answer.n, "a|b")', {"n": "ab"}, "broken"),
        ('matches(answer.n, "(?i)straße")', {"n": "STRAßE"}, "holds"),
        (
            r'matches(answer.n, "\b\d+\.\d\d") and matches(answer.n, r"\d.+")',
            '{"n": 4.50}',
            "holds",
        ),
        ('matches(answer, "[A-Z]{2} [0-9]+")', " AB 123\n", "holds"),
        ('matches(answer.n, "(a+)+b")', {"n": "a" * 3000}, "broken"),
        ('matches(answer.n, "a+")', {"n": "a" * 10_001}, "unknown"),
        (TERMS, due("2026-01-31", "2. März 2026"), "holds"),
        (TERMS, due("2026-01-31T09:30:00Z", "March 3, 2026"), "broken"),
        (TERMS, due("2026-03-01", "2026-03-04"), "holds"),
        (TERMS, due("2026-03-01", "2026年3月4日"), "holds"),
        (TERMS, due("2026-03-04", "03/04/2026"), "holds"),
        (TERMS, due("2026-03-01", "03/04/2026"), "unknown"),
        (TERMS, due("2026-03-01", "03.04.2026"), "broken"),
        (TERMS, due("2026-05-01", "03/04/2026"), "broken"),
        (TERMS, due("1999-12-20", "2000-01-05"), "holds"),
        (TERMS, due("1926-03-01", "2026-03-04"), "broken"),
        *((TERMS, due("2026-02-01", d), "unknown") for d in ("2026-02-30", "on receipt", 5, None)),
        (TERMS, due("2026-02-01", "2026-02-03 or 2026-05-03"), "unknown"),
        ('answer.born < "2000-01-01"', {"born": "24 May 58"}, "unknown"),
        (
            'date(answer.issued) + answer.days == "2024-03-01"',
            {"issued": "28.2.2024", "days": 2},
            "holds",
        ),
        ('date(answer) == date("2026-12-24")', "24 December 2026.", "holds"),
        (
            "max(date(d) for d in answer) - min(date(d) for d in answer) == 366",
            ["2025-01-01", "2024-01-01"],
            "holds",
        ),
        ("answer.due > answer.issued", due("2026-01-01", "2026-02-01"), "unknown"),
        (
            "min(answer.a, answer.b, 7) == 2 and max([answer.a, 7]) == 7",
            {"a": 3, "b": "$2"},
            "holds",
        ),
        ("min(answer) == -1 and max(answer) == 4", [3, -1, 4], "holds"),
        (f"{DEAREST} <= answer.total", bill(3, 1, 4), "broken"),
        (f"{DEAREST} <= answer.total", bill(3, 4, "n/a"), "broken"),
        (f"{DEAREST} <= answer.total", bill(3, 1, "n/a"), "unknown"),
        (f"{DEAREST} <= answer.total", bill(3), "unknown"),
        (f"{DEAREST} == 999", bill(0, *range(1000)), "holds"),
        ("min(x for x in answer if x > 0) == 2", [-1, 5, 2], "holds"),
        ("max(x for row in answer.rows for x in row) == -2", {"rows": [[], [-3, -2], []]}, "holds"),
        ("round(answer.net * 0.19, 2) == answer.tax", {"net": 10.5, "tax": 2}, "holds"),
        ("round(answer.a, 2) == 2.68 and round(answer.b) == -3", {"a": 2.675, "b": -2.5}, "holds"),
        ("all(max > 0 and date > 0 for max in answer for date in answer)", [1], "holds"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_rules_on_values(ruling, require, answer, status):
    assert ruling(require, answer) == status


def test_the_largest_of_some_numbers_is_only_a_bound(ruling):
    some = symbols(3, 7, complete=False)
    assert ruling("max(numbers()) == 7", seen=symbols(3, 7)) == "holds"
    assert ruling("max(numbers()) == 7", seen=some) == "unknown"
    assert ruling("max(numbers()) < 7", seen=some) == "broken"


@settings(max_examples=15)
@given(st.decimals(-99, 99, places=3))
def test_rounding_is_that_of_decimals(ruling, value):
    rounded = value.quantize(Decimal("0.01"), ROUND_HALF_UP)
    assert ruling("round(answer.a, 2) == answer.b", f'{{"a": {value}, "b": {rounded}}}') == "holds"


@pytest.mark.parametrize(("days", "status"), [(-2, "holds"), (2, "broken"), (-99, "broken")])
def test_today(ruling, days, status):
    answer = {"issued": str(date.today() + timedelta(days))}
    assert ruling("today() - 90 <= answer.issued <= today()", answer) == status


ROWS = {"items": [{"n": 2, "price": 3, "amount": 6}, {"n": 2, "price": "$4", "amount": -9}]}
EACH = "all({} for i in answer.items)"


@pytest.mark.parametrize(
    ("require", "answer", "words", "path", "text"),
    [
        (
            NUMBER,
            {"N": "4711"},
            'answer.N is "4711", which does not fit INV-[0-9]{6}',
            "/N",
            "4711",
        ),
        (
            EACH.format("i.amount > 0"),
            ROWS,
            "answer.items[1].amount is -9",
            "/items/1/amount",
            "-9",
        ),
        (
            "not any(i.amount < 0 for i in answer.items if i.n == 2)",
            ROWS,
            "answer.items[1].amount is -9",
            "/items/1/amount",
            "-9",
        ),
        (
            EACH.format("implies(i.n == 2, i.amount > 0)"),
            ROWS,
            "answer.items[1].n is 2; answer.items[1].amount is -9",
            "/items/1/amount",
            "-9",
        ),
        (
            EACH.format("i.n * i.price == i.amount"),
            ROWS,
            "answer.items[1].n is 2; answer.items[1].price is 4; "
            "i.n * i.price is 8; answer.items[1].amount is -9",
            "/items/1",
            None,
        ),
        (
            EACH.format("has(i.sku)"),
            ROWS,
            "answer.items[0].sku is missing; answer.items[1].sku is missing",
            "/items/0/sku",
            None,
        ),
        (
            "any(i.amount > 6 for i in answer.items)",
            ROWS,
            "answer.items[0].amount is 6; answer.items[1].amount is -9",
            "/items",
            None,
        ),
        (
            "any(i.amount > 6 for i in answer.items)",
            bill(0),
            "answer.items is empty",
            "/items",
            None,
        ),
        (
            "all(x < 1 for x in answer)",
            [0, 1, 2, 3, 4],
            "answer[1] is 1; answer[2] is 2; answer[3] is 3; and more",
            "/1",
            "1",
        ),
        ("answer['a/b'] in ['x', 'y']", {"a/b": "z\n"}, 'answer["a/b"] is "z\\n"', "/a~1b", "z\\n"),
        ("answer.a > 0 and answer.b > 0", {"a": 1, "b": 0}, "answer.b is 0", "/b", "0"),
        ("answer.a < answer.b", {"a": 2, "b": 1}, "answer.a is 2; answer.b is 1", None, None),
        (
            "answer.paid",
            {"paid": False},
            "answer.paid must be yes. But answer.paid is false",
            "/paid",
            "false",
        ),
        ("answer in ['cat', 'dog']", "Horse", 'the answer is "Horse"', None, None),
        ("has(answer.total)", "It comes to 3.", "the answer holds no JSON", None, None),
        (
            TERMS,
            due("2026-01-01", "15.03.2026"),
            'answer.due is "15.03.2026"; answer.issued is "2026-01-01"; '
            "date(answer.due) - answer.issued is 73",
            None,
            None,
        ),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_violation_names_its_value(report, require, answer, words, path, text):
    [finding] = report(require, answer).findings
    assert (finding.message, finding.path) == (f'The answer breaks the rule "r": {words}.', path)
    assert (finding.span and json.dumps(answer)[slice(*finding.span)]) == text


def test_the_last_of_many_rows_is_named(report):
    [finding] = report(EACH.format("i.amount > 0"), bill(0, *[1] * 999, 0)).findings
    assert finding.path == "/items/999/amount"
