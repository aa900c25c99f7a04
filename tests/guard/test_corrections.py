"""Which new copy of a document may take the place of a faulty one, and how it is asked for."""

import io
import json
import zlib

import httpx
import pytest
from PIL import Image

from tests.copies import Page, hold_to
from tests.fakes import IMAGE, converse, drawing, page, saved

ASK = "Extract this invoice."
NOTICE = "We are sorry, but we cannot help with orders that were placed before March"
LINES = [
    f"Clause {n} binds {zlib.crc32(bytes([n])):x} to {zlib.crc32(bytes([n, 1]))}" for n in range(9)
]
SCRAWL = [f"Note {zlib.crc32(bytes([n, 2])):x} on {zlib.crc32(bytes([n, 3]))}" for n in range(20)]
PAGE = Page(
    right=[
        *("vendor=Acme", "buyer=Bolt", "number=R-100", "total=19.5", "paid=true"),
        *("name=Tea", "name=Jam", "name=Egg", "qty=1", "qty=2", "debit=4.5", "credit=7"),
        *(*LINES, NOTICE, "东京都港区芝公园四丁目二番八号"),
    ],
    wrong=[
        "total=19.8",
        "number=R-108",
        "vendor=Bolt",
        "buyer=Acme",
        "debit=7",
        "Clause l",
        "东京郡",
    ],
    doubted=["date=1 May", "date=2 May", "city=Ulm"],
    invented=["fax=555", "name=Gin", "tax=3", "Signed by nobody"],
    unknown=["date=7 May", "clerk=Jo", "clerk=Joe", "qty=9", "debit=8", *SCRAWL],
)
HEAD = {"vendor": "Acme", "buyer": "Bolt", "number": "R-100", "total": 19.5, "clerk": "Jo"}
SLIP = HEAD | {"total": 19.8}
TEA, JAM = {"name": "Tea", "qty": 1, "debit": 4.5}, {"name": "Jam", "qty": 2, "credit": 7}
EGG, GIN = {"name": "Egg", "qty": 1}, {"name": "Gin", "qty": 9, "debit": 8}
SLID = {"name": "Jam", "qty": 2, "debit": 7, "credit": None}


@pytest.fixture
def talk(monkeypatch):
    def talk(*replies, paper=PAGE, question=ASK, **options):
        hold_to(monkeypatch, paper)
        said = [json.dumps(each) if isinstance(each, dict) else each for each in replies]
        return converse(page(), question, *said, **options)

    return talk


def calling(*calls, text=None):
    """Each is arguments, or a name and arguments."""
    named = [each if isinstance(each, tuple) else ("book", each) for each in calls]
    functions = [
        {"name": n, "arguments": a if isinstance(a, str) else json.dumps(a)} for n, a in named
    ]
    made = [{"id": f"c{at}", "function": function} for at, function in enumerate(functions)]
    choice = {"finish_reason": "tool_calls", "message": {"content": text, "tool_calls": made}}
    return httpx.Response(200, json={"choices": [choice], "usage": {"prompt_tokens": 900}})


def rows(*items):
    return HEAD | {"items": list(items)}


FIELDS = {
    "all slips mended": (SLIP | {"number": "R-108"}, HEAD, True),
    "one of two mended": (SLIP | {"number": "R-108"}, SLIP, False),
    "swapped back": (HEAD | {"vendor": "Bolt", "buyer": "Acme"}, HEAD, True),
    "the slip emptied": (SLIP, HEAD | {"total": None}, False),
    "a sound value emptied": (SLIP, HEAD | {"buyer": ""}, False),
    "a sound value changed": (SLIP, HEAD | {"buyer": "Zed"}, False),
    "an unknown value changed": (SLIP, HEAD | {"clerk": "Joe"}, False),
    "a tick lost": (SLIP | {"paid": True}, HEAD | {"paid": False}, False),
    "a confidence changed": (SLIP | {"sure": 0.9}, HEAD | {"sure": 0.8}, True),
    "an invented value emptied": (HEAD | {"fax": "555"}, HEAD | {"fax": None}, True),
    "emptied with another": (HEAD | {"fax": "555"}, HEAD | {"fax": None, "clerk": None}, False),
    "an invented row dropped": (rows(TEA, GIN, JAM), rows(TEA, JAM), True),
    "dropped with a real row": (rows(TEA, GIN, JAM), rows(TEA), False),
    "a real row dropped for one value": (rows(TEA, JAM | {"tax": 3}), rows(TEA), False),
    "that one value emptied": (rows(TEA, JAM | {"tax": 3}), rows(TEA, JAM | {"tax": ""}), True),
    "a slid value put back": (rows(TEA, SLID), rows(TEA, JAM), True),
    "a slid value lost": (rows(TEA, SLID), rows(TEA, SLID | {"debit": None}), False),
    "an old doubt left": (SLIP | {"date": "1 May"}, HEAD | {"date": "1 May"}, True),
    "a new doubt": (SLIP | {"date": "1 May"}, HEAD | {"date": "2 May"}, False),
    "only the doubt mended": (SLIP | {"date": "1 May"}, SLIP | {"date": "7 May"}, False),
    "one doubt of two mended": (
        {"date": "1 May", "city": "Ulm"},
        {"date": "7 May", "city": "Ulm"},
        True,
    ),
}


@pytest.mark.parametrize("form", [lambda fields: fields, calling], ids=["json", "call"])
@pytest.mark.parametrize(("first", "second", "is_taken"), FIELDS.values(), ids=FIELDS)
def test_fields(talk, form, first, second, is_taken):
    assert (talk(form(first), form(second)).report.verdict == "corrected") == is_taken


def table(*items, headings=("name", "qty", "debit", "credit")):
    cells = [headings, ["-"] * 4, *([item.get(key) or "" for key in headings] for item in items)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in cells)


@pytest.mark.parametrize(
    ("first", "second", "is_taken"),
    [
        (table(TEA, SLID), table(TEA, JAM), True),
        (table(TEA, SLID), table(TEA), False),
        (table(TEA, SLID), table(TEA | {"qty": ""}, JAM), False),
        (table(TEA, GIN, JAM), table(TEA, JAM), True),
        (table(TEA, SLID), "The table lists tea and jam.", False),
    ],
)
def test_cells(talk, first, second, is_taken):
    assert (talk(first, second).report.verdict == "corrected") == is_taken


@pytest.mark.parametrize("form", [rows, table, calling], ids=["json", "table", "a call a row"])
@pytest.mark.parametrize(("second", "is_taken"), [((TEA, EGG, JAM), True), ((TEA, EGG), False)])
def test_a_skipped_row_is_added_to_the_others(talk, form, second, is_taken):
    paper = Page(PAGE.right, needed=["name=Egg"])
    verdict = talk(form(TEA, JAM), form(*second), paper=paper).report.verdict
    assert verdict == ("corrected" if is_taken else "rejected")


PAY = "pay", {"total": 19.5, "account": "A-7", "test": True}
CALLS = {
    "in another order": ([SLIP, PAY], [PAY, HEAD], True),
    "another tool": ([SLIP], [("file", HEAD)], False),
    "a call lost": ([SLIP, PAY], [HEAD], False),
    "a call gained": ([SLIP], [HEAD, HEAD], False),
    "an invented row's call lost": ([TEA, GIN, JAM], [TEA, JAM], True),
    "an account changed": ([SLIP, PAY], [HEAD, ("pay", PAY[1] | {"account": "A-8"})], False),
    "a switch changed": ([SLIP, PAY], [HEAD, ("pay", PAY[1] | {"test": False})], False),
    "at the slip's span in another call": (
        [{"total": 19.8}, ("pay", {"limit": 50.5})],
        [{"total": 19.5}, ("pay", {"limit": 90.5})],
        False,
    ),
    "a name that held the slip": (
        [HEAD | {"number": "R-108", "file": "inv_R-108.pdf"}],
        [HEAD | {"file": "inv_R-100.pdf"}],
        True,
    ),
    "free text changed": ([SLIP, ("run", "ls")], [HEAD, ("run", "pwd")], False),
    "free text kept": ([SLIP, ("run", "ls")], [HEAD, ("run", "ls")], True),
}


@pytest.mark.parametrize(("first", "second", "is_taken"), CALLS.values(), ids=CALLS)
def test_calls(talk, first, second, is_taken):
    verdict = talk(calling(*first), calling(*second)).report.verdict
    assert verdict == ("corrected" if is_taken else "rejected")


def test_a_call_is_no_answer_in_place_of_text(talk):
    report = talk(SLIP, calling(HEAD)).report
    assert (report.verdict, report.unchecked[0].code) == ("rejected", "requery_failed")


ADDRESS = "东京都港区芝公园四丁目二番八号"
TRANSCRIPTS = {
    "mended": (["Clause l", *LINES[2:]], ["Here it is:", *LINES[1:]], True),
    "cut short": (["Clause l", *LINES[2:]], LINES[1:6], False),
    "summed up": (["Clause l", *LINES[2:]], ["The page has clauses that bind"], False),
    "invented words gone": ([*LINES, "Signed by nobody"], LINES, True),
    "all gone for prose": (["Clause l"], ["It is a page of some kind"], False),
    "the page's own apology": (["Clause l", *LINES[2:], NOTICE], [*LINES[1:], NOTICE], True),
    "a scrawl read anew": (["Clause l", *SCRAWL], [LINES[1], *SCRAWL[2:]], True),
    "the scrawl left out": (["Clause l", *SCRAWL], [LINES[1]], False),
    "with no spaces": (["东京郡", ADDRESS], [LINES[0], ADDRESS], True),
    "and lost": (["东京郡", ADDRESS], [LINES[0]], False),
}


@pytest.mark.parametrize(("first", "second", "is_taken"), TRANSCRIPTS.values(), ids=TRANSCRIPTS)
def test_transcripts(talk, first, second, is_taken):
    report = talk("\n".join(first), "\n".join(second), question="Transcribe this page.").report
    assert report.verdict == ("corrected" if is_taken else "rejected")


def test_each_requery_tells_every_slip_so_far(talk):
    keys = "abcdefgh"
    paper = Page([f"{key}=1" for key in keys], [f"{key}=2" for key in keys])
    right = dict.fromkeys(keys, 1)
    heard = talk(dict.fromkeys(keys, 2) | {"h": 1}, right | {"h": 2}, right, paper=paper)
    told = ["".join(key for key in keys if f"{key}=2" in sent.text) for sent in heard.requeries]
    assert (told, heard.report.verdict) == (["abcdefg", keys], "corrected")


def test_doubts_get_one_requery_whatever_it_brings(talk):
    heard = talk({"date": "1 May", "total": 19.5}, {"date": "7 May", "total": 19.8})
    assert (heard.report.verdict, len(heard.requeries)) == ("flagged", 1)


def test_a_crop_is_a_band_of_the_page_that_it_names(talk):
    images = [IMAGE, saved(Image.new("RGB", (1200, 1600), "yellow")), saved(drawing((300, 200)))]
    place = {"image": 1, "boxes": [(200, 800, 1000, 820)]}
    paper = Page([], doubted=["date=1 May"], place=place)
    [requery] = talk({"date": "1 May"}, paper=paper, images=images).requeries
    *kept, crop = requery.images
    crop = Image.open(io.BytesIO(crop))
    assert (kept, crop.size) == (images, (1024, 290))
    assert crop.resize((1, 1)).getpixel((0, 0)) == pytest.approx((255, 255, 0), abs=3)
    assert "part of image 2 of the 3 that you were given" in requery.text
