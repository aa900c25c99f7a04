import pytest

from veridical.benchmarks.grading import fields
from veridical.benchmarks.grading.values import is_same

ROWS = [{"name": "Nuts", "sum": 1.5}, {"name": "Bolts", "sum": 20}, {"name": "Tape", "sum": 3}]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1.234,50 €", 1234.5),
        ("CHF 1'234.50", "1234.5"),
        ("-£4.20", -4.2),
        ("1.234", 1234),
        ("1970", 1970),
        ("19 %", 19),
        ("05.03.18", "2018-03-05"),
        ("March 5th, 2018", "5 de marzo de 2018"),
        ("2018年3月5日", "2018-03-05"),
        ("DE12 3456", "de123456"),
        ("Yes", True),
    ],
)
def test_spellings_of_one_value(one, other):
    assert is_same(one, other) and is_same(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("12.50", "1250"),
        ("12.50", 1.25),
        ("-4.20", 4.2),
        ("0.125", 125),
        ("A-17", "B-17"),
        ("A-17.5", "B-17.5"),
        ("0017", "17"),
        ("13.03.2018", "2018-03-14"),
        ("Müller", "Muller"),
        ("no", True),
        ("maybe", False),
    ],
)
def test_different_values(one, other):
    assert not is_same(one, other) and not is_same(other, one)


@pytest.mark.parametrize(
    "answer",
    [
        'Here:\n```json\n[{"a/b": "x, y", "n": "2"}]\n```',
        "Sure, here it is.\n\n| a/b | n |\n|:--|--:|\n| x, y | 2 |",
        "<table><tr><th>a/b</th><th>n</th></tr>\n<tr><td>x&#44; y</td><td>2</td></tr></table>",
        '```csv\na/b,n\n"x, y",2\n```',
    ],
)
def test_an_answer_is_read_in_any_format(answer):
    data, cells = fields.read(answer)
    assert dict(fields.leaves(data)) == {"/0/a~1b": "x, y", "/0/n": "2"}
    assert "json" in answer or answer[slice(*cells["/0/n"])].strip() == "2"


@pytest.mark.parametrize("answer", ["", "I can't read it.", '{"total": 1', '{"a":' * 5000])
def test_an_answer_with_no_data_lacks_every_field(answer):
    assert fields.graded(fields.read(answer).data, {"total": 1, "iban": None}) == ({}, 1)


def test_a_skipped_or_invented_row_spoils_no_other():
    skipped = fields.graded(ROWS[1:], ROWS)
    assert (skipped.missing, any(skipped.is_wrong.values())) == (2, False)
    invented = fields.graded([{"name": "Glue", "sum": 9}, *ROWS], ROWS)
    assert [at for at, wrong in invented.is_wrong.items() if wrong] == ["/0/name", "/0/sum"]


def test_keys_may_differ_in_style_and_a_value_for_an_empty_field_is_wrong():
    answer = {"Due Date": "1 May 2020", "iban": "DE12", "po": "", "confidence": 0.9}
    grade = fields.graded(answer, {"due_date": "2020-05-01", "iban": None, "po": None})
    assert grade == ({"/Due Date": False, "/iban": True}, 0)
