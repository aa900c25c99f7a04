"""Rules on documents: `supported`, `printed`, several pages, and tool calls."""

import json

import httpx
import pytest

from tests.fakes import IMAGE, completion, converse, drawing, guard_seeing, line, page, saved, scene
from tests.reports import codes
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.solver.decision import Decision, Fact

IBAN, BOX = "DE89370400440532013000", (10, 70, 200, 94)
FIRST = page("Müller & Söhne GmbH", "IBAN DE89 3704 0044 0532 0130 00", "Date 25.03.2026")
SECOND = page("Total 1.234,50", "Payable within", "thirty days", "Order 004711")
ASK = "Read this invoice into JSON."


def with_line(seen, text, **changes):
    added = line(text, len(seen.lines)).model_copy(update=changes)
    is_complete = seen.text_complete and added.sure
    return seen.model_copy(update={"lines": (*seen.lines, added), "text_complete": is_complete})


@pytest.fixture
def rules(tmp_path):
    def rules(*conditions):
        tables = (
            f"[[rule]]\nname = 'r{at}'\nrequire = {json.dumps(each)}\n"
            for at, each in enumerate(conditions)
        )
        (tmp_path / "rules.toml").write_text("".join(tables))
        return tmp_path / "rules.toml"

    return rules


@pytest.fixture
def claimed(monkeypatch):
    """Gives each field the status that its value asks for, whatever the page shows."""

    def verify(case):
        yield from ()
        claims = []
        for field in case.answer.fields:
            status = {"open": "unknown", "wrong": "contradicted"}.get(field.text, "supported")
            facts = () if status == "unknown" else (Fact("it prints another", (BOX,)),)
            where = {"path": field.path, "tool_call": field.tool_call, "page": 2}
            if field.text.strip() and field.text != "unlisted":
                decision = Decision(status, facts)
                claims.append(Claim(field.span, decision, field.text, "not_found", **where))
        return claims

    monkeypatch.setattr("veridical.guard.checks.claims.verify", verify)


def violations(report):
    return [each for each in report.findings if each.kind == "rule_violation"]


ROWS = "all(supported(row.a) for row in answer.rows)"


@pytest.mark.parametrize(
    ("require", "answer", "status"),
    [
        ("supported(answer.iban)", {"IBAN": "x", "note": "open"}, "holds"),
        *(
            ("supported(answer.iban)", {"iban": value, "total": 1}, "broken")
            for value in ("open", "wrong", "unlisted", None, "", [], {"a": None})
        ),
        ("supported(answer.iban)", {"total": 1}, "broken"),
        ("supported(answer.iban)", "The IBAN is x.", "broken"),
        ("supported(answer.iban)", '{"iban": "open", "iban": "x"}', "broken"),
        ("supported(answer.iban)", '{"iban": "x", "to', "unknown"),
        ("implies(has(answer.iban), supported(answer.iban))", {"iban": None, "a": 1}, "holds"),
        ("supported(answer['a/b'][-1])", {"a/b": ["open", "x"]}, "holds"),
        (ROWS, {"rows": [{"a": 1, "b": "open"}, {"a": 2}]}, "holds"),
        (ROWS, {"rows": [{"a": 1}, {"a": "open"}]}, "broken"),
        ("supported(answer)", {"rows": [{"a": 1, "b": None}], "c": ""}, "holds"),
        ("supported(answer.rows)", {"rows": [{"a": 1}, {"a": "open"}]}, "broken"),
        ("count(supported(x) for x in answer.rows) >= 2", {"rows": [1, "open", 2]}, "holds"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_only_a_confirmed_value_is_supported(claimed, ruling, require, answer, status):
    assert ruling(require, answer, FIRST, ASK) == status


def test_an_unconfirmed_value_is_not_called_wrong(claimed, report):
    answer = json.dumps({"rows": [{"a": 1}, {"a": "open"}]})
    [finding] = report("supported(answer)", answer, FIRST, ASK).findings
    assert finding.message == (
        'The answer doesn\'t meet the rule "r": '
        'answer.rows[1].a is "open", which couldn\'t be confirmed.'
    )
    assert (finding.path, answer[slice(*finding.span)]) == ("/rows/1/a", "open")


def test_a_violation_has_the_place_of_its_value(claimed, report):
    [finding] = report("answer.total > 5", {"total": 3}, FIRST, ASK).findings
    assert (finding.image, finding.page, finding.boxes) == (0, 2, [BOX])


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("open", "open", "rejected"),
        ("open", "x", "corrected"),
        ("open", None, "rejected"),
        ("wrong", "x", "corrected"),
    ],
)
def test_a_new_answer_must_confirm_the_value_not_drop_it(claimed, rules, first, second, verdict):
    path = rules("implies(has(answer.iban), supported(answer.iban))")
    replies = (json.dumps({"iban": each, "total": 3}) for each in (first, second))
    talk = converse(FIRST, ASK, *replies, rules=path)
    assert talk.report.verdict == verdict
    told = talk.requeries[0].text
    assert 'look closely at what is printed for "iban"' in told.replace(", and at", " closely at")
    assert not any(word in told for word in ("rule", "confirm", first))


@pytest.mark.parametrize(
    ("seen", "images", "code"),
    [
        (FIRST, ["https://example.com/a.png"], "opaque_image"),
        (scene(defect="opaque"), [IMAGE], "opaque_image"),
        (lambda *_: 1 / 0, [IMAGE], "check_failed"),
    ],
)
@pytest.mark.parametrize(
    ("more", "verdict"), [({}, "unchecked"), ({"strictness": "strict"}, "rejected")]
)
def test_an_unread_page_neither_confirms_nor_fails(rules, seen, images, code, more, verdict):
    path, answer = rules("supported(answer.iban)"), json.dumps({"iban": IBAN})
    talk = converse(seen, ASK, answer, images=images, rules=path, **more)
    assert (talk.report.verdict, talk.requeries) == (verdict, [])
    [undecided] = (each for each in talk.report.unchecked if each.code == "rule_unknown")
    assert f"answer.iban couldn't be checked ({code})" in undecided.message


@pytest.mark.parametrize(
    ("value", "status"),
    [
        *((v, "holds") for v in ("MÜLLER & Söhne", IBAN, "payable within thirty days", "004711")),
        *((v, "holds") for v in (1234.5, "€1,234.50", "2026-03-25", "March 25, 2026")),
        *((v, "broken") for v in ("Globex Corporation", 987.65, "2019-11-17")),
        *((v, "unknown") for v in ("Mueller", "Müll", "Söhne Müller", IBAN[:-1] + "1", "4712")),
        *((v, "unknown") for v in (1234.6, 123450, 50, "2026-03-26", "04711", "USD 1234.5")),
        *((v, "unknown") for v in ("Счёт-фактура", "", "-", None, True, ["Total"])),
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
SEARCH = ("search", {"query": "open", "total": "open"})


@pytest.mark.parametrize(
    ("require", "calls", "blamed"),
    [
        ("answer.net < answer.total", [SEARCH, ("save", {"net": 5, "total": 3})], (1, None)),
        ("has(answer.iban)", [("save", {"total": 3})], (0, "/iban")),
        ("answer.total > 5", [("save", {"total": 9}), ("save", {"total": 3})], (1, "/total")),
        ("supported(answer.iban)", [("pay", {"iban": "open"})], (0, "/iban")),
        ("supported(answer)", [SEARCH, ("pay", {"a": 1, "b": "open"})], (1, "/b")),
        ("answer.total == 'paid'", [SEARCH], None),
        ("has(answer.iban)", [("zoom", {"to": "Total"})], None),
        ("supported(answer)", [SEARCH], None),
        ('not printed("GmbH")', [SEARCH], (0, None)),
        ("answer == 4", [("save", {"total": 3})], None),
        ("says('all clear')", [("save", {"total": 3})], None),
    ],
)
def test_a_call_is_held_to_the_rules_that_fit_it(claimed, rules, require, calls, blamed):
    more = {"rules": rules(require), "fields": TOOLS, "max_extra_calls": 0}
    report = converse(FIRST, ASK, calling(*calls), **more).report
    assert [(each.tool_call, each.path) for each in violations(report)] == [blamed] * bool(blamed)
    assert (report.verdict == "rejected", "rule_unknown" in codes(report)) == (
        bool(blamed),
        not blamed,
    )


def test_one_field_is_enough_for_a_request_s_only_tool(claimed, rules):
    more = {"fields": {"tools": TOOLS["tools"][:1]}, "rules": rules("answer.iban == 'x'")}
    talk = converse(FIRST, ASK, calling(("save", {"iban": "open"})), **more)
    assert (talk.report.verdict, talk.report.findings[0].path) == ("rejected", "/iban")


def test_a_call_is_corrected_with_no_image(rules):
    calls = [calling(("save", {"net": 5, "total": total})) for total in (3, 6)]
    path = rules("answer.net < answer.total")
    talk = converse(None, "Save net 5, total 6.", *calls, images=[], fields=TOOLS, rules=path)
    assert talk.report.verdict == "corrected"
    assert "answer.total is 3" in talk.requeries[0].text
    [call] = talk.reply["choices"][0]["message"]["tool_calls"]
    assert json.loads(call["function"]["arguments"])["total"] == 6
