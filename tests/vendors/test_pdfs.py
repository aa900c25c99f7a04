"""PDFs in each API that takes them."""

import io
import json

import httpx
import pytest
from PIL import Image
from starlette.responses import Response

from tests.apis.agents import AGENTS, encoded, url_of
from tests.copies import Page, hold_to
from tests.fakes import IMAGE, completion, converse, engine_seeing, page, saved, serving
from tests.test_contract import KITS
from veridical.guard.dialects import CHAT, dialect_of
from veridical.guard.dialects.gemini import Gemini
from veridical.guard.dialects.messages import Messages
from veridical.guard.dialects.responses import Responses
from veridical.guard.upstreams.local import Local
from veridical.guard.upstreams.vlm import Completion
from veridical.server.app import create_app


def painted(*colours):
    first, *rest = (Image.new("RGB", (120, 160), colour) for colour in colours)
    return saved(first, "PDF", save_all=True, append_images=rest)


def colour_of(image):
    return pytest.approx(image.resize((1, 1)).getpixel((0, 0)), abs=6)


PDF = painted("red", "blue")
SHEET = b"PK\x03\x04 a spreadsheet"
ASK = "Book the invoice in this file."
ON_PAGE_2 = {"image": 0, "page": 2, "boxes": [(50, 70, 80, 76)]}
PAGE = Page(["total=19.5"], doubted=["total=19.6"], place=ON_PAGE_2)


def in_chat(**file):
    return CHAT, {"messages": [{"role": "user", "content": [{"type": "file", "file": file}]}]}


def in_responses(**file):
    return Responses(), {"input": [{"role": "user", "content": [{"type": "input_file", **file}]}]}


def in_messages(**source):
    block = {"type": "document", "source": source}
    return Messages(), {"messages": [{"role": "user", "content": [block]}]}


def in_gemini(**part):
    return Gemini(), {"contents": [{"parts": [part]}]}


def inline(kind, data):
    url = f"data:{kind};base64,{encoded(data)}"
    return [
        *(put(file_data=d) for put in (in_chat, in_responses) for d in (url, encoded(data))),
        in_messages(type="base64", media_type=kind, data=encoded(data)),
        in_gemini(inlineData={"mimeType": kind, "data": encoded(data)}),
    ]


@pytest.mark.parametrize(
    ("kind", "data", "read"),
    [
        ("application/pdf", PDF, PDF),
        ("application/octet-stream", PDF, PDF),
        ("application/octet-stream", IMAGE, IMAGE),
        ("application/octet-stream", SHEET, None),
        ("application/pdf", SHEET, None),
        ("application/pdf", b"", None),
    ],
    ids=["pdf", "untyped pdf", "untyped image", "other file", "no pdf", "empty"],
)
def test_a_file_is_read_if_it_is_a_pdf_or_an_image(kind, data, read):
    for dialect, request in inline(kind, data):
        assert [each.data for each in dialect.read(request).attachments] == [read], dialect


def test_file_ids_and_links_stay_opaque():
    link = "https://files.invalid/a.pdf"
    for (dialect, request), url in [
        (in_chat(file_id="f"), None),
        (in_chat(file_data=link), link),
        (in_responses(file_id="f"), None),
        (in_responses(file_url=link), link),
        (in_messages(type="file", file_id="f"), None),
        (in_messages(type="url", url=link), link),
        (in_gemini(fileData={"mimeType": "application/pdf", "fileUri": link}), link),
        (in_gemini(fileData={"mimeType": "video/mp4", "fileUri": link}), None),
    ]:
        assert [(each.data, each.url) for each in dialect.read(request).attachments] == [
            (None, url)
        ]


@pytest.mark.parametrize(
    ("where", "source"), [("question", "the PDF"), ("result", "the tool's PDF")]
)
@pytest.mark.parametrize("name", ["chat", "responses", "messages", "gemini"])
def test_a_requery_has_the_pdf_as_it_was_and_a_crop_of_its_page(
    vendor, monkeypatch, way, name, where, source
):
    hold_to(monkeypatch, PAGE)
    agent, totals = AGENTS[name], [{"total": 19.5}, {"total": 19.6}]
    vendor.script(KITS[name], *[lambda request: agent.reply(request, "n", totals.pop())] * 2)
    turn = agent.ask(vendor.client(KITS[name], way), ASK, PDF, where)
    assert (turn.calls, vendor.reports[0].verdict) == ([{"total": 19.5}], "corrected")
    again = vendor.requests[1]
    asked = dialect_of("POST", again.url).read(json.loads(again.content))
    [crop] = [each.data for each in asked.attachments if each.data != PDF]
    assert (len(asked.attachments), again.content.count(b"application/pdf")) == (2, 1)
    assert colour_of(Image.open(io.BytesIO(crop))) == (0, 0, 255)
    assert f"part of page 2 of {source}," in asked.question


def holding(file):
    parts = [{"type": "file", "file": {"file_data": file}}, {"type": "text", "text": ASK}]
    return {"role": "user", "content": parts}


def test_a_linked_pdf_is_fetched_from_a_listed_host(monkeypatch):
    hold_to(monkeypatch, PAGE)

    async def files(scope, receive, send):
        if scope["type"] == "http":
            await Response(PDF)(scope, receive, send)

    with serving(files) as url:
        link, hosts = f"{url}/a.pdf", [url.removeprefix("http://")]
        [requery] = converse(page(), holding(link), '{"total": 19.6}', fetch_hosts=hosts).requeries
    assert colour_of(Image.open(io.BytesIO(*requery.images))) == (0, 0, 255)
    assert requery.body["messages"][0]["content"][0]["file"] == {"file_data": link}


def test_a_page_that_can_not_be_drawn_is_asked_about_with_no_crop(monkeypatch):
    hold_to(monkeypatch, PAGE)
    [requery] = converse(page(), holding(url_of(PDF[:60])), '{"total": 19.6}').requeries
    assert ("look closely at the total" in requery.text, requery.images) == (True, [])


def test_a_pdf_that_costs_few_tokens_starts_no_route_test(monkeypatch):
    hold_to(monkeypatch, PAGE)
    reply = completion({}, '{"total": 19.5}', prompt_tokens=20)
    report = converse(page(), holding(url_of(PDF)), reply).report
    assert (report.verdict, report.route_calls) == ("pass", 0)


class Recorder:
    """In place of the embedded model."""

    name = "recorder"

    def prepare(self, messages):
        [(_, self.parts)] = messages

    def generate(self, *_):
        return Completion("Done.", 900, 1, False)


def test_the_embedded_model_is_shown_the_pages(monkeypatch):
    hold_to(monkeypatch, PAGE)
    model = Recorder()
    with serving(create_app(engine_seeing(page()), Local(model))) as url:
        shown, long, broken = (
            httpx.post(
                f"{url}/v1/chat/completions", json={"messages": [holding(url_of(file))]}, timeout=60
            )
            for file in (PDF, painted(*["red"] * 9), PDF[:60])
        )
    *pages, words = model.parts
    assert ([*map(colour_of, pages)], words) == ([(255, 0, 0), (0, 0, 255)], ASK)
    assert [reply.status_code for reply in (shown, long, broken)] == [200, 400, 400]
    assert "has 9 pages" in long.text and "is broken" in broken.text
