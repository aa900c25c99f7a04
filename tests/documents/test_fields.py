"""Values that are copied from a PDF with its own text, and from the same page as a scan."""

import io
import json

import pytest
from PIL import Image, ImageDraw

from tests import fakes
from tests.claims.figures import grid
from tests.documents.papers import (
    FOOT,
    HEAD,
    HEADINGS,
    INVOICE,
    ITEMS,
    RIGHT,
    changed,
    faults,
    pdf,
    scan,
    statuses,
)
from veridical import Guard, Settings

pytestmark = pytest.mark.models
PDF = pdf(INVOICE)


@pytest.fixture(params=[PDF, scan(INVOICE)], ids=["pdf", "scan"])
def page(request):
    return request.param


def test_each_leaf_of_a_right_answer_is_confirmed_with_its_box(check, page):
    report = check(changed({}), page)
    assert list(statuses(report).values()) == ["supported"] * 26
    assert all(claim.boxes and claim.image == 0 for claim in report.claims)
    assert report.verdict == "pass"


def test_a_box_is_in_points_from_the_top_left_of_its_page(check):
    report = check('{"invoice_number": "INV-20418", "total": 1494.54}', pdf(HEAD, [*ITEMS, *FOOT]))
    number, total = report.claims
    assert (number.page, total.page, report.proved) == (1, 2, True)
    assert number.boxes[0] == pytest.approx((440, 106, 490, 116), abs=4)


@pytest.mark.parametrize(
    ("path", "value", "seen"),
    [
        ("/total", 1494.64, "1,494.54"),
        ("/total", 149.54, "1,494.54"),
        ("/total", 2718.28, "1,494.54"),
        ("/tax", 249.9, "249.09"),
        ("/invoice_number", "INV-20481", "INV-20418"),
        ("/invoice_number", "INV-2048", "INV-20418"),
        ("/invoice_date", "2024-03-19", "14/03/2024"),
        ("/iban", "GB29NWBK60161331926319", "GB29 NWBK 6016 1331 9268 19"),
        ("/items/1/amount", 97, "91.00"),
        ("/items/2/unit_price", 27.85, "27.35"),
    ],
)
def test_a_slip_is_surely_refuted_with_what_the_page_prints(check, page, path, value, seen):
    report = check(changed({path: value}), page)
    assert (faults(report), report.verdict) == ({path: "sure"}, "rejected")
    assert [claim.seen for claim in report.claims if claim.status != "supported"] == [seen]


@pytest.mark.parametrize(
    "changes",
    [
        {"/total": 1245.45},
        {"/subtotal": 249.09, "/tax": 1245.45},
        {"/invoice_date": "2024-04-13", "/due_date": "2024-03-14"},
        {"/invoice_date": "2021-11-02"},
        {"/vendor": "Birchwood Office Supplies"},
        {"/vendor": "Aldar Paper Mill Ltd"},
        {"/vendor": "Larkfield Bakery", "/customer": "Alder Paper Mill Ltd"},
        {"/order_number": "PO-77812"},
        {"/currency": "EUR"},
        {"/items/0/amount": 91},
        {"/items/1/quantity": 18.2, "/items/1/unit_price": 5},
    ],
    ids=str,
)
def test_a_value_from_the_wrong_place_or_from_nowhere_is_a_finding(check, page, changes):
    report = check(changed(changes), page)
    assert {*faults(report)} and {*faults(report)} <= {*changes}
    assert all(statuses(report)[path] != "supported" for path in changes)


@pytest.mark.parametrize("row", range(4))
def test_a_skipped_row_is_named(check, page, row):
    report = check(changed({"/items": RIGHT["items"][:row] + RIGHT["items"][row + 1 :]}), page)
    [finding] = report.findings
    assert RIGHT["items"][row]["description"] in finding.message and finding.boxes


def test_rows_that_the_request_leaves_out_are_not_missed(check):
    question = "List only the items that cost more than 50.00, as JSON."
    assert not check(changed({"/items": RIGHT["items"][:3]}), PDF, question=question).findings


@pytest.mark.parametrize(
    "row", [{"description": "Gift ribbon", "quantity": 2, "amount": 17.8}, RIGHT["items"][3]]
)
def test_an_invented_or_repeated_row_is_a_finding(check, page, row):
    report = check(changed({"/items": [*RIGHT["items"], row]}), page)
    assert [*faults(report)] == ["/items/4/description"]


@pytest.mark.parametrize("print_", [pdf, lambda *pages: [*map(scan, pages)]], ids=["pdf", "scans"])
def test_several_pages_are_one_document(check, print_):
    pages = print_([*HEAD, HEADINGS, *ITEMS[:2]], [HEADINGS, *ITEMS[2:], *FOOT])
    pages = pages if isinstance(pages, list) else [pages]
    assert {*statuses(check(changed({}), *pages)).values()} == {"supported"}
    [finding] = check(changed({"/total": 1494.64}), *pages).findings
    assert (finding.image, finding.page) == ((1, None) if pages[1:] else (0, 2))
    assert len(check(changed({"/items": RIGHT["items"][:2]}), *pages).findings) == 2
    assert check("The total is 1,494.64.", *pages, question="What is the total?").findings


@pytest.mark.parametrize(
    "answer",
    [
        {
            "Gesamtbetrag": "1.494,54 £",
            "Rechnungsdatum": "14.03.2024",
            "Rechnungsnummer": "INV-20418",
        },
        {"montant_ttc": "1 494,54", "tva": "249,09", "date_échéance": "13 avril 2024"},
        {"合计": 1494.54, "税额": 249.09, "开票日期": "2024年3月14日"},
        {"totalCents": 149454, "taxCents": 24909, "subtotalCents": 124545},
        {"totals": {"net": {"value": 1245.45}, "gross": {"value": 1494.54}}},
        {"iban": "GB29 NWBK 6016 1331 9268 19", "seller": {"name": "ALDER PAPER MILL LTD"}},
    ],
    ids=str,
)
def test_values_are_compared_and_not_their_spellings(check, answer):
    report = check(json.dumps(answer, ensure_ascii=False), PDF)
    assert {*statuses(report).values()} == {"supported"}


@pytest.mark.parametrize(
    "extra",
    [
        {"confidence": 0.93},
        {"category": "Packaging Supplies"},
        {"booking_code": "4930"},
        {"summary": "Paper Goods For A Bakery"},
        {"item_count": 4, "total_quantity": 60},
        {"payment_terms_days": 30},
        {"vendor_country": "United Kingdom"},
        {"po_number": "N/A", "discount": 0, "is_paid": False, "notes": None},
    ],
    ids=str,
)
def test_what_the_model_works_out_is_no_finding_and_no_proof(check, page, extra):
    report = check(json.dumps(RIGHT | extra), page)
    assert (report.findings, report.proved) == ([], False)


def test_a_value_that_the_request_gives_is_no_finding(check):
    question = "Extract this as JSON, and file it under our order number PO-77812."
    report = check(changed({"/order_number": "PO-77812"}), PDF, question=question)
    assert (report.findings, report.claims[-1].reason) == ([], "given")


def test_the_example_of_the_prompt_is_a_finding(check, page):
    example = '{"invoice_number": "A-1001", "total": 99.99}'
    report = check(example, page, question=f"Return JSON like {example}")
    assert {*faults(report)} == {"/invoice_number", "/total"}


def test_amounts_in_another_currency_are_left_open(check):
    answer = '{"subtotal": 1457.18, "tax": 291.44, "total": 1748.61}'
    report = check(answer, PDF, question="Give the sums of this invoice in euros, as JSON.")
    assert ({*statuses(report).values()}, report.findings) == ({"unknown"}, [])


@pytest.mark.parametrize("print_", [pdf, scan])
def test_a_bad_sum_of_the_page_is_right_when_copied_and_wrong_when_mended(check, print_):
    page = print_(
        [{**row, 480: "1,494.84"} if row.get(380) == "Total due" else row for row in INVOICE]
    )
    assert statuses(check(changed({"/total": 1494.84}), page))["/total"] == "supported"
    assert statuses(check(changed({}), page))["/total"] != "supported"


def test_the_same_digits_elsewhere_confirm_nothing(check):
    report = check('{"discount": 6.45, "total": 1494.54}', PDF)
    assert statuses(report)["/discount"] == "unknown"


def test_the_wrong_sign_confirms_nothing(check):
    assert statuses(check(changed({"/total": -1494.54}), PDF))["/total"] != "supported"


TABLE = [
    {50: "Plot", 200: "Spring", 300: "Summer", 400: "Autumn"},
    {50: "North", 200: "41", 300: "67", 400: "52"},
    {50: "East", 300: "73", 400: "48"},
    {50: "South", 200: "36", 300: "81", 400: "44"},
]


def markdown(rows):
    return "\n".join(
        f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])
    )


def html(rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def csv(rows):
    return "\n".join(map(",".join, rows))


@pytest.mark.parametrize("form", [markdown, html, csv])
def test_an_empty_cell_is_empty(check, form):
    rows = [[row.get(x, "") for x in TABLE[0]] for row in TABLE]
    assert {*statuses(check(form(rows), pdf(TABLE))).values()} == {"supported"}
    rows[2] = ["East", "73", "48", ""]
    wrong = {
        text for text, s in statuses(check(form(rows), pdf(TABLE))).items() if s != "supported"
    }
    assert wrong == {"73", "48"} and check(form(rows), pdf(TABLE)).findings


@pytest.mark.parametrize(
    "form",
    [
        lambda pairs: markdown([("Field", "Value"), *pairs]),
        lambda pairs: "\n".join(f"- **{key}:** {value}" for key, value in pairs),
        lambda pairs: json.dumps([{"field": key, "value": value} for key, value in pairs]),
    ],
    ids=["table", "list", "records"],
)
def test_keys_may_stand_beside_their_values(check, form):
    pairs = [("Invoice number", "INV-20418"), ("Date", "14 March 2024"), ("Tax", "249.09")]
    assert not check(form(pairs), PDF).findings
    [finding] = check(form([*pairs[:2], ("Tax", "249.69")]), PDF).findings
    assert "249.09" in finding.message


def test_any_document_has_fields(check):
    form = pdf(
        [
            {50: "Patient:", 150: "Maren Oakes", 330: "Sample ID:", 420: "S-99120"},
            {50: "Haemoglobin", 150: "13.2 g/dL"},
            {50: "Platelets", 150: "241"},
            {50: "Ferritin", 150: "88 ng/mL"},
        ]
    )
    answer = {
        "patient_name": "Maren Oakes",
        "sample_id": "S-99120",
        "hemoglobin": 13.2,
        "ferritin": 88,
    }
    assert {*statuses(check(changed({}, answer), form)).values()} == {"supported"}
    assert [*faults(check(changed({"/ferritin": 241}, answer), form))] == ["/ferritin"]


def test_pages_past_the_limit_refute_nothing():
    answer = '{"invoice_number": "INV-20418", "iban": "GB29NWBK60161331926819"}'
    report = Guard(Settings(max_pdf_pages=1)).check(
        [pdf(HEAD, FOOT)], question="As JSON.", answer=answer
    )
    assert [*statuses(report).values()] == ["supported", "unknown"]
    assert [each.code for each in report.unchecked] == ["too_long"]


def test_a_question_names_the_field_that_its_reply_gives(check):
    right, wrong = (
        check(f"It is {number}.", PDF, question="What is the invoice number?")
        for number in ("INV-20418", "INV-20481")
    )
    assert ([*statuses(right).values()], wrong.claims[0].seen) == (["supported"], "INV-20418")


@pytest.mark.parametrize(
    ("question", "total"),
    [("We pay half. Give JSON.", 747.27), ("Take 3% off the total, and give JSON.", 1449.7)],
)
def test_an_amount_that_the_request_changes_is_no_finding(check, question, total):
    assert not check(changed({"/total": total}), PDF, question=question).findings


def test_quoted_words_are_sought_on_every_page(check):
    report = check('A line reads "Total due".', pdf(HEAD, FOOT), question="Describe this document.")
    assert [(claim.status, claim.page) for claim in report.claims] == [("supported", 2)]


def test_a_tick_box_decides_a_flag_and_an_option(check):
    options = {"Newsletter": True, "Parking": False, "Monthly": False, "Yearly": True}
    rows = [{50: "Name:", 120: "Maren Oakes"}, {}, *({70: label} for label in options)]
    image = Image.open(io.BytesIO(scan(rows)))
    draw = ImageDraw.Draw(image)
    for y, is_ticked in zip(range(172, 999, 36), options.values(), strict=False):
        draw.rectangle((104, y, 126, y + 22), outline="black", width=2)
        if is_ticked:
            draw.line([(108, y + 11), (113, y + 17), (122, y + 5)], "black", 3)
    right = {"name": "Maren Oakes", "newsletter": True, "parking": False, "billing": "Yearly"}
    assert {*statuses(check(changed({}, right), image)).values()} == {"supported"}
    wrong = changed({"/parking": True, "/billing": "Monthly"}, right)
    assert faults(check(wrong, image)) == {"/parking": "doubt", "/billing": "doubt"}


@pytest.mark.parametrize(
    ("printed", "misread", "path"),
    [
        ("1,494.54", "1,494.84", "/total"),
        ("91.00", "97.00", "/items/1/amount"),
        ("1331", "1381", "/iban"),
    ],
)
def test_sums_and_check_digits_settle_what_ocr_misread(printed, misread, path):
    rows = ([text.replace(printed, misread) for text in row.values()] for row in INVOICE[7:])
    seen = grid(*([""] * (4 - len(row)) * (len(row) == 2) + row for row in rows))
    answer = {key: RIGHT[key] for key in ("items", "subtotal", "tax", "total", "iban")}
    report = fakes.check(seen, "Extract it as JSON.", json.dumps(answer))
    assert (report.findings, statuses(report)[path] != "contradicted") == ([], True)
    other = {"/total": 1494.64, "/items/1/amount": 94, "/iban": "GB29NWBK60161351926819"}[path]
    report = fakes.check(seen, "Extract it as JSON.", changed({path: other}, answer))
    assert [*faults(report)] == [path]


def test_the_sums_are_rows_only_of_the_whole_table(check):
    items, sums = [[*row.values()] for row in (HEADINGS, *ITEMS)], FOOT[1:4]
    whole = markdown([*items, *([row[380], "", "", row[480]] for row in sums)])
    ask = "Copy the entire table as Markdown."
    assert len(check(markdown(items), PDF, question=ask).findings) == 3
    assert not check(whole, PDF, question=ask).findings
    assert not check(markdown(items), PDF, question="Extract the line items as a table.").findings
