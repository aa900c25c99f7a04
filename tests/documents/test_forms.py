"""The same value in another form, and another value in the same characters."""

import json

import pytest

from tests.documents.papers import FOOT, HEAD, INVOICE, changed, faults, pdf, statuses

pytestmark = pytest.mark.models


def form(label, printed):
    return pdf([{50: "Name:", 200: "Maren Oakes"}, {50: f"{label}:", 200: printed}])


@pytest.mark.parametrize(
    ("label", "printed", "key", "value"),
    [
        ("Start time", "5:00 PM", "start_time", "17:00"),
        ("Start time", "14h30", "start_time", "14:30:00"),
        ("Revenue", "48,215", "revenue", 48215000),
        ("Income", "$85K", "income", 85000),
        ("Phone", "020 7946 0958", "phone", "+442079460958"),
        ("Weight", "125 lb", "weight_kg", 56.7),
        ("Expiry", "09/27", "expiry", "2027-09"),
        ("Postcode", "95818-1234", "postcode", "95818"),
        ("Flight", "SK 0412", "flight", "SK412"),
        ("Country", "Deutschland", "country", "Germany"),
        ("Card", "4929 1234 5678 4821", "card", "XXXX-XXXX-XXXX-4821"),
        ("Due date", "13/04/2024", "due_date", 20240413),
        ("Total", "GBP 100.00", "total_usd", 127.31),
    ],
)
def test_a_value_in_another_form_is_no_finding(check, label, printed, key, value):
    assert not check(json.dumps({"name": "Maren Oakes", key: value}), form(label, printed)).findings


@pytest.mark.parametrize(
    ("label", "printed", "value"),
    [
        ("Total", "12.50", 1250),
        ("Total", "GBP 12.50", "$12.50"),
        ("Income", "$85K", 85),
        ("Dose", "5 mg", "5 g"),
        ("Status", "Not approved", "Approved"),
        ("Time", "10:15 PM", "10:15"),
        ("Date", "14/03/2024 10:15", "2024-03-14T18:45"),
        ("Email", "priya.nair@example.org", "priyanair@example.org"),
        ("Result", "<0.5", 0.5),
    ],
)
def test_its_characters_alone_confirm_no_value(check, label, printed, value):
    report = check(json.dumps({"name": "Maren Oakes", label: value}), form(label, printed))
    assert [*statuses(report).values()] != ["supported", "supported"] and not report.proved


def test_a_value_of_another_year_is_not_confirmed(check):
    table = pdf([{300: "2023", 400: "2022"}, {50: "Revenue", 300: "48,215", 400: "41,730"}])
    right, wrong = (check(json.dumps({"revenue_2023": n}), table) for n in (48215, 41730))
    assert [right.claims[0].status, wrong.claims[0].status] == ["supported", "contradicted"]


def test_each_record_of_a_list_of_documents_is_held_to_its_own(check):
    other = [{50: "Invoice No:", 200: "INV-77302"}, {}, {380: "Total due", 480: "88.20"}]
    records = [{"number": "INV-20418", "total": 1494.54}, {"number": "INV-77302", "total": 88.2}]
    pages = pdf([*HEAD, *FOOT], other)
    assert {*statuses(check(json.dumps(records), pages)).values()} == {"supported"}
    assert [*faults(check(changed({"/1/total": 88.7}, records), pages))] == ["/1/total"]


def test_where_much_differs_nothing_is_sure(check):
    answer = '{"subtotal": 1300.1, "tax": 260.02, "total": 1560.12}'
    report = check(answer, pdf(INVOICE), question="What would next month's come to? Give JSON.")
    assert "sure" not in faults(report).values()
