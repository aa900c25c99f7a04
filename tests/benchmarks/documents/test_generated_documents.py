import json
import re
from random import Random

import pypdfium2
import pytest

from veridical.benchmarks.generate.documents import LOCALES, document, scans, task
from veridical.benchmarks.grading import fields
from veridical.benchmarks.grading.values import is_same
from veridical.perception.images.decode import decode

KINDS = ("invoice", "receipt", "form", "table")


def squeezed(text):
    return re.sub(r"[\s,·-]", "", text)


def printed(made):
    pages = pypdfium2.PdfDocument(made.pdf)
    assert len(pages) == made.pages
    return squeezed("".join(page.get_textpage().get_text_bounded() for page in pages))


@pytest.fixture(scope="module")
def made():
    return [
        document(kind, Random(f"{kind} {locale}"), pages=1 + (locale == "de_DE"), locale=locale)
        for kind in KINDS
        for locale in LOCALES
    ]


@pytest.fixture(scope="module")
def tasks(made):
    return [task(each, Random(f"{at} {n}")) for at, each in enumerate(made) for n in range(2)]


def test_the_truth_is_printed_and_what_is_absent_is_not(made):
    for each in made:
        text = printed(each)
        cells = [cell for row in each.rows for cell in row.values() if cell]
        for value in (*each.fields.values(), *cells):
            # Other columns come between the lines of a wrapped text.
            parts = value.printed.split() if value.sort == "text" else [value.printed]
            assert not value.is_printed or all(squeezed(part) in text for part in parts), value
            if value.sort in ("date", "money", "number"):
                assert is_same(value.printed, value.plain), value
        codes = [value.printed for value in each.absent.values() if value.sort == "code"]
        assert not [code for code in codes if squeezed(code) in text]


def test_an_invoice_adds_up_unless_it_says_so():
    invoices = [document("invoice", Random(seed), pages=1) for seed in range(30)]
    for each in invoices:
        sums = {name: value.plain for name, value in each.fields.items()}
        lines = sum(row["amount"].plain for row in each.rows)
        assert sums.get("subtotal", sums.get("net")) == pytest.approx(lines)
        gap = sums.get("net", lines) + sums["tax"] - sums["total"]
        assert (abs(gap) > 0.03) == each.has_wrong_sum


def test_prose_is_printed_and_each_slip_changes_its_transcript():
    prose = document("prose", Random(1), pages=2)
    text = printed(prose)
    assert all(squeezed(paragraph.removeprefix("# ")) in text for paragraph in prose.paragraphs)
    asked = task(prose, Random(1))
    assert len({asked.right.text, *(answer.text for answer in asked.wrong)}) == 5


def test_each_slip_differs_from_the_truth_where_it_says_and_nowhere_else(tasks):
    for asked in tasks:
        truth = dict(fields.leaves(asked.right.data))
        for answer in asked.wrong:
            assert not fields.graded(answer.data, asked.right.data).is_right, answer
            said = dict(fields.leaves(answer.data))
            if answer.slip.endswith(" row"):
                assert (len(said) > len(truth)) == (answer.slip == "invented row")
            else:
                assert {at for at in truth if said[at] != truth[at]} == set(answer.wrong)
                assert not set(answer.wrong) & set(asked.derived)


def test_every_slip_and_format_comes_up_and_reads_back(tasks):
    assert {asked.format for asked in tasks} == {"JSON", "Markdown", "HTML", "CSV"}
    assert {answer.slip for asked in tasks for answer in asked.wrong} == {
        *("changed digit", "dropped digit", "neighbour's value", "swapped fields"),
        *("invented value", "invented row", "skipped row", "wrong column"),
        *("example echoed", "wrong tick"),
    }
    for asked in tasks:
        grade = fields.graded(fields.read(asked.right.text).data, asked.right.data)
        assert grade.is_right and grade.is_wrong, asked.right.text
        assert not asked.schema or json.dumps(asked.schema, ensure_ascii=False) in asked.question


@pytest.mark.parametrize("kind", [*KINDS, "prose"])
def test_a_seed_repeats(kind):
    one, again, other = (document(kind, Random(seed)) for seed in (1, 1, 2))
    assert one == again != other
    assert task(one, Random(1)) == task(again, Random(1))


def test_a_scan_has_a_picture_of_each_page():
    invoice = document("invoice", Random(3), pages=2)
    first, second = scans(invoice, 1)
    assert first != second and scans(invoice, 2)[0] != first
    assert min(decode(first).size) > 900
