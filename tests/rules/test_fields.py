"""Rules on the fields of a real PDF, in JSON answers and in tool calls."""

import json
import re
from datetime import date

import httpx
import pytest

from tests.documents.papers import FOOT, HEAD, HEADINGS, INVOICE, ITEMS, RIGHT, changed, pdf, scan
from tests.fakes import IMAGE, completion, converse, guard_seeing, scene
from tests.pdf.files import locked
from tests.reports import codes
from tests.rules.samples import DOCS, status_of, violations

pytestmark = pytest.mark.models
ASK = "Extract this invoice as JSON."
PAGES = [*HEAD, HEADINGS, *ITEMS], FOOT
PDF, SCAN = pdf(*PAGES), scan(INVOICE)
IBAN, WRONG = RIGHT["iban"], "GB29NWBK60161331926818"
SOME = {key: RIGHT[key] for key in ("vendor", "invoice_number", "total", "iban")}
UNCONFIRMED = changed({"/category": "Stationery"}, SOME)


@pytest.fixture
def talk(perceiver, rules):
    def talk(require, *replies, question=ASK, images=(PDF,), **more):
        more = {
            "rules": rules(require),
            "timeout_s": 300,
            "max_extra_calls": len(replies) - 1,
        } | more
        return converse(perceiver, question, *replies, images=images, **more)

    return talk


ROWS = "all(supported(row.amount) for row in answer.items)"


@pytest.mark.parametrize(
    ("require", "answer", "status"),
    [
        ("supported(answer.iban) and supported(answer.invoiceNumber)", UNCONFIRMED, "holds"),
        *(
            ("supported(answer.iban)", changed({"/iban": value}), "broken")
            for value in (WRONG, "INV-20418", "on request", None, "", [], {"a": None})
        ),
        ("supported(answer.bic)", changed({}), "broken"),
        ("supported(answer.iban)", f"The IBAN is {IBAN}.", "broken"),
        ("supported(answer.iban)", f'{{"iban": "{WRONG}", "iban": "{IBAN}"}}', "broken"),
        ("supported(answer.iban)", f'{{"iban": "{IBAN}", "to', "unknown"),
        ("implies(has(answer.iban), supported(answer.iban))", changed({"/iban": None}), "holds"),
        (f"{ROWS} and supported(answer.items[-1].description)", changed({}), "holds"),
        (ROWS, changed({"/items/2/amount": 1049}), "broken"),
        ("supported(answer)", changed({"/bic": None}, SOME), "holds"),
        ("supported(answer)", UNCONFIRMED, "broken"),
        ("supported(answer)", "The total is 1,494.54.", "holds"),
        ("supported(answer)", "The total is 1,494.54. It is overdue.", "broken"),
        ("printed(answer.iban) and printed(answer.due_date)", changed({}), "holds"),
        ("printed(answer.iban)", changed({"/iban": WRONG}), "broken"),
        ('printed("Wine") or printed("Mile Road") or printed("1,494.55")', changed({}), "broken"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_only_a_confirmed_value_is_supported(talk, require, answer, status):
    assert status_of(talk(require, answer).report) == status


@pytest.mark.parametrize("images", [[PDF], [SCAN], [*map(scan, PAGES)]], ids=["pdf", "scan", "two"])
def test_the_manual_s_rules_on_documents(perceiver, tmp_path, images):
    (path := tmp_path / "rules.toml").write_text(re.findall(r"(?s)```toml\n(.*?)```", DOCS)[1])
    guard = guard_seeing(perceiver, rules=path, timeout_s=300)
    assert guard.check(images, question=ASK, answer=changed({})).verdict == "pass"
    slips = {
        "/iban": WRONG,
        "/vendor": "Globex Corporation",
        "/invoice_number": "20418",
        "/due_date": str(date.max),
        "/items/1/quantity": 6,
    }
    found = violations(guard.check(images, question=ASK, answer=changed(slips)))
    paths = ["/iban", "/vendor", "/invoice_number", None, "/items/1"]
    assert [each.path for each in found] == paths


def test_an_unconfirmed_value_is_not_called_wrong(talk):
    [finding] = talk("supported(answer)", UNCONFIRMED).report.findings
    assert finding.message == (
        'The answer doesn\'t meet the rule "r0": '
        'answer.category is "Stationery", which couldn\'t be confirmed.'
    )
    assert (finding.path, UNCONFIRMED[slice(*finding.span)]) == ("/category", "Stationery")


def test_a_violation_has_the_place_of_its_value(talk):
    report = talk("answer.total <= 1000", changed({})).report
    [finding], [claim] = report.findings, (each for each in report.claims if each.path == "/total")
    assert (finding.image, finding.page, finding.boxes) == (0, 2, claim.boxes)


@pytest.mark.parametrize(
    ("second", "verdict"),
    [("on request", "rejected"), (IBAN, "corrected"), (None, "rejected")],
)
def test_a_new_answer_must_confirm_the_value_not_drop_it(talk, second, verdict):
    replies = (changed({"/iban": each}) for each in ("on request", second))
    talked = talk("implies(has(answer.iban), supported(answer.iban))", *replies)
    assert talked.report.verdict == verdict
    told = talked.requeries[0].text
    assert 'what is printed for "iban"' in told
    assert not any(word in told for word in ("rule", "confirm", "on request"))


@pytest.mark.parametrize(
    ("image", "more", "code"),
    [
        ("https://example.com/a.png", {}, "opaque_image"),
        (locked("", "secret"), {}, "opaque_image"),
        (PDF, {"max_pdf_pages": 1}, "too_long"),
    ],
    ids=["link", "locked", "long"],
)
@pytest.mark.parametrize("require", ["supported(answer.iban)", "printed(answer.iban)"])
def test_an_unread_page_neither_confirms_nor_fails(talk, require, image, more, code):
    for strictness, verdict in (("balanced", "unchecked"), ("strict", "rejected")):
        report = talk(require, changed({}), images=[image], strictness=strictness, **more).report
        assert report.verdict == verdict and {code, "rule_unknown"} <= {*codes(report)}


def test_time_that_ran_out_neither_confirms_nor_fails(rules):
    late = scene(lines=["Alder Paper Mill Ltd"], is_photo=False, is_partial=True)
    guard = guard_seeing(late, rules=rules("supported(answer.iban)", "printed(answer.iban)"))
    report = guard.check([IMAGE], question=ASK, answer=changed({}))
    assert not report.findings and sorted(codes(report)) == [*["rule_unknown"] * 2, "timeout"]


def calling(*calls):
    reply = completion({}, "One moment.").json()
    reply["choices"][0]["message"]["tool_calls"] = [
        {"id": f"{at}", "type": "function", "function": {"name": name, "arguments": json.dumps(a)}}
        for at, (name, a) in enumerate(calls)
    ]
    return httpx.Response(200, json=reply)


SCHEMA = {"type": "object", "properties": {"net": {}, "total": {}, "iban": {}}}
FUNCTIONS = [{"name": "save", "parameters": SCHEMA}, {"name": "search", "parameters": {}}]
TOOLS = {"tools": [{"type": "function", "function": f} for f in FUNCTIONS]}
SEARCH, TOTAL = ("search", {"query": "exchange rates", "total": "any"}), {"total": 1494.54}


@pytest.mark.parametrize(
    ("require", "calls", "status", "blamed"),
    [
        ("supported(answer)", [SEARCH, ("save", SOME)], "holds", None),
        ("supported(answer)", [SEARCH, ("save", json.loads(UNCONFIRMED))], "broken", "/category"),
        ("supported(answer.iban)", [("pay", {"iban": "on request"})], "broken", "/iban"),
        ("has(answer.iban)", [("save", TOTAL)], "broken", "/iban"),
        ("answer.net < answer.total", [SEARCH, ("save", {"net": 5, "total": 3})], "broken", None),
        ('not printed("Exeter")', [SEARCH], "broken", None),
        ("answer.total == 'paid'", [SEARCH], "unknown", None),
        ("has(answer.iban)", [("zoom", {"to": "Total"})], "unknown", None),
        ("supported(answer)", [SEARCH], "unknown", None),
        ("answer == 4", [("save", TOTAL)], "unknown", None),
        ("says('all clear')", [("save", TOTAL)], "unknown", None),
    ],
)
def test_a_call_is_held_to_the_rules_that_fit_it(talk, require, calls, status, blamed):
    report = talk(require, calling(*calls), fields=TOOLS).report
    assert status_of(report) == status
    assert all((f.tool_call, f.path) == (len(calls) - 1, blamed) for f in violations(report))


def test_each_call_to_a_request_s_only_tool_is_held_and_corrected(talk):
    calls = [calling(("save", {"total": 9}), ("save", {"total": total})) for total in (3, 6)]
    more = {"question": "Save 9 and 6.", "images": [], "fields": {"tools": TOOLS["tools"][:1]}}
    talked = talk("answer.total > 5", *calls, **more)
    assert (talked.report.verdict, talked.report.findings[0].tool_call) == ("corrected", 1)
    assert "answer.total is 3" in talked.requeries[0].text
    _, call = talked.reply["choices"][0]["message"]["tool_calls"]
    assert json.loads(call["function"]["arguments"]) == {"total": 6}
