"""`printed`, on pages as OCR gives them."""

import pytest

from tests.fakes import IMAGE, converse, drawing, guard_seeing, line, page, saved, scene
from tests.reports import codes
from tests.rules.samples import violations

IBAN = "DE89370400440532013000"
FIRST = page("Müller & Söhne GmbH", "IBAN DE89 3704 0044 0532 0130 00", "Date 25.03.2026")
SECOND = page("Total 1.234,50", "Payable within", "thirty days", "Order 004711")


def with_line(seen, text, **changes):
    added = line(text, len(seen.lines)).model_copy(update=changes)
    is_complete = seen.text_complete and added.sure
    return seen.model_copy(update={"lines": (*seen.lines, added), "text_complete": is_complete})


@pytest.mark.parametrize(
    ("value", "status"),
    [
        *((v, "holds") for v in ("MÜLLER & Söhne", IBAN, "payable within thirty days", "004711")),
        *((v, "holds") for v in (1234.5, "€1,234.50", "2026-03-25", "March 25, 2026")),
        *((v, "broken") for v in ("Globex Corporation", 987.65, "2019-11-17", "領収書")),
        *((v, "unknown") for v in ("Mueller", "Müll", "Söhne Müller", IBAN[:-1] + "1", "004712")),
        *((v, "unknown") for v in (1234.6, 123450, 50, "2026-03-26", "2026-07-25", "04711")),
        *((v, "unknown") for v in ("USD 1234.5", "Счёт-фактура", "", "-", None, True, ["Total"])),
    ],
    ids=ascii,
)
def test_a_value_is_sought_on_every_page(ruling, value, status):
    assert ruling("printed(answer.a)", {"a": value}, [FIRST, SECOND]) == status


@pytest.mark.parametrize(
    ("seen", "status"),
    [
        ([FIRST, FIRST, with_line(SECOND, "- PAID -")], "holds"),
        ([FIRST, SECOND, scene(defect="blank")], "broken"),
        ([FIRST, with_line(SECOND, "PA1D")], "unknown"),
        ([FIRST, with_line(SECOND, "Unpaid")], "unknown"),
        ([FIRST, with_line(SECOND, "Paid", sure=False)], "unknown"),
        ([FIRST, with_line(SECOND, "smudge", sure=False)], "unknown"),
        ([FIRST, scene(lines=["A photo"])], "unknown"),
        ([FIRST, scene(defect="opaque")], "unknown"),
    ],
)
def test_a_text_is_absent_only_if_all_was_read(ruling, seen, status):
    assert ruling('printed("Paid")', seen=seen) == status


def test_a_link_among_the_pages_may_hold_the_text(rules):
    images, path = [IMAGE, "https://example.com/2.png"], rules('printed("Paid")', 'printed("GmbH")')
    report = converse(FIRST, "Go on.", "Done.", images=images, rules=path).report
    open_rules = [each.message for each in report.unchecked if each.code == "rule_unknown"]
    assert not report.findings and len(open_rules) == 1 and '"r0"' in open_rules[0]


@pytest.mark.parametrize(("score", "verdict"), [(0.99, "rejected"), (0.95, "flagged")])
@pytest.mark.parametrize("require", ['not printed("Copy")', 'printed("Original")'])
def test_print_that_is_not_firm_raises_a_doubt(report, require, score, verdict):
    found = report(require, seen=[FIRST, with_line(SECOND, "COPY", score=score)])
    assert (found.verdict, found.findings[0].message[:9]) == (verdict, "The image")
    assert found.findings[0].image == (1 if "Copy" in require else None)


PDF = saved(drawing(), "PDF")


def paged(*pages):
    """Perception of a PDF of scans, with a note of which were read."""

    def perceive(data, needs):
        place = {"page": needs.page, "page_count": len(pages)}
        if not needs.ocr:
            return page().model_copy(update=place | {"awaits_ocr": True, "text_complete": False})
        perceive.read.add(needs.page)
        return pages[needs.page - 1].model_copy(update=place)

    perceive.read = set()
    return perceive


def test_a_scan_is_read_up_to_the_page_that_decides(rules):
    seen, path = paged(FIRST, SECOND, FIRST), rules('not printed("Order")', 'printed("order")')
    report = guard_seeing(seen, rules=path).check([PDF], question="Go on.", answer="Done.")
    [finding] = report.findings
    assert (finding.page, len(finding.boxes), seen.read) == (2, 1, {1, 2})
    assert "rule_unknown" not in codes(report)


@pytest.mark.parametrize(("most", "is_broken"), [(2, True), (1, False)])
def test_a_page_past_the_limit_may_hold_the_text(rules, most, is_broken):
    guard = guard_seeing(paged(FIRST, SECOND), rules=rules('printed("Paid")'), max_pdf_pages=most)
    report = guard.check([PDF], question="Go on.", answer="Done.")
    assert (bool(violations(report)), "rule_unknown" in codes(report)) == (is_broken, not is_broken)


@pytest.mark.parametrize(
    ("require", "pages", "replies", "why"),
    [
        ('not objects("person")', 1, [], "aren't sought in a PDF"),
        ("sum(numbers()) == 0", 2, [], "aren't sought in a PDF"),
        ('ask("Is it signed?")', 2, [], "which page"),
        ('ask("Is it signed?")', 1, ["No."], None),
    ],
)
def test_rules_on_things_in_a_pdf(rules, require, pages, replies, why):
    talk = converse(
        paged(*[FIRST] * pages), "Go on.", "Done.", *replies, images=[PDF], rules=rules(require)
    )
    assert [probe.images[0][:2] for probe in talk.requeries] == [b"\xff\xd8"] * len(replies)
    assert bool(violations(talk.report)) == (why is None)
    assert why is None or any(why in each.message for each in talk.report.unchecked)
