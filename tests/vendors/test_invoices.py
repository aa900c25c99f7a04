"""An invoice is booked through each API's own SDK, with the real PDF reader and the real checks."""

import json

import pytest

from tests.apis.agents import AGENTS, encoded
from tests.fakes import IMAGE
from tests.pdf.files import pdf, text
from tests.test_contract import KITS
from veridical.guard.dialects import dialect_of
from veridical.perception import perceiver

ASK = "Book this invoice."
HEAD = text("Vendor: Harbour Joinery Ltd", y=740) + text("Invoice number: HJ-0417", y=720)
SUM = text("Total:") + text("441.84", 200)
INVOICE, ONE_PAGE = pdf(HEAD, SUM), pdf(HEAD + SUM)
RIGHT = {"vendor": "Harbour Joinery Ltd", "invoice_number": "HJ-0417", "total": 441.84}
WRONG = RIGHT | {"total": 441.34}


@pytest.fixture
def book(vendor, monkeypatch):
    """The model gives these replies: arguments or text. Ollama takes a picture, and no PDF."""
    monkeypatch.setattr(perceiver, "TextReader", lambda _: None)
    monkeypatch.setattr(perceiver, "_load", lambda *_: (None, None))
    perceive = perceiver.Perceiver("none", "cpu")
    picture = perceive(ONE_PAGE).model_copy(update={"page": None})
    vendor.seen = lambda data, needs: picture if data == IMAGE else perceive(data, needs)

    def book(name, *replies, ask=ASK, file=INVOICE, stream=False, **settings):
        agent, file = AGENTS[name], IMAGE if name == "ollama-chat" else file

        def reply(said):
            return said if isinstance(said, str) else lambda sent: agent.reply(sent, "n", said)

        vendor.script(KITS[name], *map(reply, replies))
        turn = agent.ask(vendor.client(KITS[name], **settings), ask, file, stream=stream)
        return turn, vendor.reports[-1]

    return book


@pytest.mark.parametrize("name", AGENTS)
def test_a_wrong_total_is_corrected_or_withheld(vendor, book, name, stream):
    turn, report = book(name, WRONG, RIGHT, stream=stream)
    assert (turn.calls, report.verdict) == ([RIGHT], "corrected")
    assert [claim.status for claim in report.final_claims] == ["supported"] * 3
    again = vendor.requests[1]
    assert '"441.84"' in dialect_of("POST", again.url).read(json.loads(again.content)).question

    turn, report = book(name, WRONG, WRONG, WRONG, stream=stream)
    assert (turn.calls, turn.stop, report.extra_calls) == ([], AGENTS[name].refusing, 2)
    page = None if name == "ollama-chat" else 2
    assert [(f.path, f.tool_call, f.page) for f in report.findings] == [("/total", 0, page)]


def test_json_with_a_refuted_field_is_withheld(book):
    turn, report = book("chat", *[json.dumps(WRONG)] * 3, ask="Extract this invoice as JSON.")
    assert (report.verdict, "HJ-0417" in turn.text) == ("rejected", False)


@pytest.mark.parametrize(
    ("ask", "arguments"),
    [
        (ASK, RIGHT | {"confidence": 0.93}),
        ("Is this supplier any good?", {"query": "Harbour Joinery Ltd reviews 2023", "limit": 10}),
    ],
)
def test_what_does_not_come_from_the_page_makes_no_finding(book, ask, arguments):
    turn, report = book("chat", arguments, ask=ask)
    assert (turn.calls, report.findings) == ([arguments], [])


@pytest.mark.parametrize(("strictness", "calls"), [("balanced", [RIGHT]), ("strict", [])])
def test_only_strict_withholds_a_call_about_a_broken_pdf(book, strictness, calls):
    turn, report = book("messages", RIGHT, file=INVOICE[:60], strictness=strictness)
    assert (turn.calls, report.unchecked[0].code) == (calls, "opaque_image")


def test_the_audit_log_has_the_fields_and_not_the_file(book, tmp_path):
    book("chat", RIGHT, audit_log=tmp_path / "log")
    logged = (tmp_path / "log").read_text()
    assert ("/total" in logged, "%PDF" in logged, encoded(b"%PDF-1") in logged) == (
        True,
        False,
        False,
    )
