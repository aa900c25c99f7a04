"""A document's fields, on the page and in the terminal."""

import io
import json
import re
from pathlib import Path

import pytest
from PIL import Image

from tests.benchmarks.test_page import JPEG, case, page
from tests.fakes import IMAGE, report_everywhere
from tests.test_docs import blocks
from veridical import Finding
from veridical._cli.main import main
from veridical.benchmarks.page import gallery
from veridical.benchmarks.reporting import labels
from veridical.benchmarks.reporting.results import Thumbnail
from veridical.benchmarks.reporting.thumbnails import ALONE, AMONG_MANY, thumbnails
from veridical.guard.report import CheckedClaim

ANSWER = '{"number": "471102", "category": "office", "total": 529.78}'
MESSAGE = 'The answer says "529.78", but the page prints "529,87".'
BOX = (512, 620, 534, 626)


def field(key, status="supported", answer=ANSWER, **fields):
    text = str(json.loads(answer)[key])
    span = answer.index(text), answer.index(text) + len(text)
    return CheckedClaim(text=text, span=span, status=status, path=f"/{key}", image=0, **fields)


def fault(claim, strength="sure"):
    place = claim.model_dump(include={"span", "image", "page", "boxes", "path", "tool_call"})
    return Finding(kind="unsupported_claim", message=MESSAGE, strength=strength, **place)


def sheets(*numbers, url=JPEG):
    return [Thumbnail(sha256="0", width=595, height=842, url=url, image=0, page=n) for n in numbers]


def invoice(text=ANSWER, images=None, strength="sure", **each):
    claims = [
        field("number", page=1, boxes=[(230, 55, 272, 64)], **each),
        field("category", "unknown", reason="not_copied", **each),
        field("total", "contradicted", page=2, boxes=[BOX], seen="529,87", **each),
    ]
    findings = [fault(claims[2], strength)]
    images = sheets(1, 2) if images is None else images
    return case(text, images, verdict="flagged", proved=False, claims=claims, findings=findings)


def changed(shown, **fields):
    return case(shown.report.answer, shown.images, **shown.report.model_dump() | fields)


def words(node):
    return " ".join(node.text.split())


def pdf(pages):
    first, *rest = [Image.new("1", (60, 80), 1)] * pages
    first.save(buffer := io.BytesIO(), "PDF", save_all=True, append_images=rest)
    return buffer.getvalue()


@pytest.fixture
def printed(monkeypatch, tmp_path, capsys):
    def check(shown, images=1):
        monkeypatch.chdir(tmp_path)
        Path("a.png").write_bytes(IMAGE)
        report_everywhere(monkeypatch, shown.report)
        main(["check", *["a.png"] * images, "--question", "Q", "--answer", "A"])
        return capsys.readouterr().out

    return check


def test_a_count_opens_the_case_and_what_is_left_comes_first():
    article = page(invoice()).one("article")
    assert words(article).startswith("3 fields: ✓ 1 confirmed ✗ 1 refuted ? 1 unknown")
    assert [words(row) for row in article.one("dd.review").all("li")] == [
        f"✗ refuted /total 529.78, the page prints 529,87 on page 21 {MESSAGE}",
        "? unknown /category officeIt needn't come from the page.",
    ]
    assert words(article.one("summary")) == "1 confirmed"


def test_a_field_leads_to_its_box_on_its_own_page_and_back():
    root = page(invoice(), invoice())
    ids = [node.attrs["id"] for node in root.walk() if "id" in node.attrs]
    by_id = {f"#{node.attrs['id']}": node for node in root.walk() if "id" in node.attrs}
    assert len(ids) == len(by_id) and {a.attrs["href"] for a in root.all("a")} <= set(by_id)
    article = root.all("article")[1]
    first, second = (picture.one("a") for picture in article.all("svg"))
    number, category, total = (by_id[a.attrs["href"]] for a in article.one("dd.original").all("a"))
    assert number is first and total is second and "/category" in category.text
    assert by_id[by_id[second.attrs["href"]].one("a").attrs["href"]] is second
    x, y, width, height = (int(n) for n in second.one("rect").attrs.values())
    assert (2 * x + width, 2 * y + height) == (BOX[0] + BOX[2], BOX[1] + BOX[3])
    assert (first.all("text"), second.one("text").text) == ([], "✗1")


def test_several_page_images_are_told_apart(printed):
    claims = [field("total", boxes=[BOX]).model_copy(update={"image": 1})]
    shown = case(ANSWER, claims=claims, proved=False)
    shown.images.extend(thumbnails([IMAGE] * 9, shown.report, ALONE))
    root = page(shown)
    assert root.one("figcaption").text.startswith("Image 2") and root.one("svg").all("rect")
    assert root.one("span.left-out").text == "1 of 9 pages are shown. The others have no box."
    assert "confirmed, at [512, 620, 534, 626] of image 2" in printed(shown, 9)


@pytest.mark.parametrize(("strength", "word"), [("sure", "refuted"), ("doubt", "doubted")])
def test_a_span_in_a_tool_call_says_nothing_of_the_answers_text(strength, word, printed):
    text = "Saving this invoice for Ann, whose books were closed already last Tuesday"
    shown = invoice(text, strength=strength, tool_call=0)
    root = page(shown)
    assert [node.tag for node in root.one("dd.original").walk()] == ["div"]
    assert root.one("ul.unread").one("bdi").text == text
    assert f"{word} /total in tool call 1 529.78" in words(root.one("dd.review"))
    assert f"field /total in tool call 1 = '529.78': {word}" in printed(shown)


def test_a_finding_in_a_tool_call_makes_no_doubt_of_the_same_span_in_the_text():
    total = field("total", "contradicted")
    findings = [fault(total.model_copy(update={"tool_call": 0}), "doubt")]
    report = case(ANSWER, claims=[total], findings=findings).report
    assert [each.standing for each in labels.claims(report)] == ["contradicted"]


def test_a_corrected_tool_call_shows_its_new_fields_and_the_old_fault():
    final = [field("total", page=2, boxes=[BOX], tool_call=0)]
    root = page(changed(invoice("", tool_call=0), verdict="corrected", final_claims=final))
    assert words(root.one("p.count")).startswith("1 field of the corrected answer: ✓ 1 confirmed")
    assert [row.attrs["class"] for rows in root.all("ul.fields") for row in rows.all("li")] == [
        "contradicted",
        "supported",
    ]
    assert "open" in root.one("details").attrs


def test_an_omission_is_counted_and_drawn_and_marks_no_words(printed):
    place = {"span": (5, 5), "image": 0, "page": 2, "boxes": [BOX]}
    skipped = Finding(kind="unsupported_claim", message="A row is skipped.", **place)
    shown = changed(invoice(), claims=[field("number")], findings=[skipped])
    root = page(shown)
    assert words(root.one("p.count")).endswith("1 omission")
    assert root.all("svg")[1].one("rect.box") and not root.one("dd.original").all("mark.faulted")
    assert words(root.one("ul.findings")) == "1 omission A row is skipped. on page 2"
    assert "A row is skipped. It is at [512, 620, 534, 626] of page 2." in printed(shown)


def test_a_transcripts_lines_are_a_document_and_things_are_not():
    def claims(width):
        boxes = [(0, 30 * at, width, 30 * at + 20) for at in range(6)]
        return [CheckedClaim(text="", span=(0, 1), status="supported", boxes=[b]) for b in boxes]

    assert words(page(case(claims=claims(300))).one("p.count")).startswith(
        "6 claims: ✓ 6 confirmed"
    )
    assert not page(case(claims=claims(25))).all("p.count")


def test_json_on_one_line_is_broken_for_the_eye_and_stays_whole():
    rows = [{"name": 'a, "b" {c}', "amount": 1}] * 4
    answer = json.dumps({"total": 529.78, "rows": rows}, separators=(",", ":"))
    shown = page(case(answer, claims=[field("total", answer=answer)])).one("dd.original")
    assert shown.text == answer
    assert "".join(each.attrs["class"][-1] for each in shown.all("span.break")) == "11222210"


def test_a_fields_texts_stay_text(printed):
    def shown(text):
        total = field("total", "contradicted", page=1, boxes=[BOX], seen=text)
        total = total.model_copy(update={"text": text, "path": text})
        return case(ANSWER, sheets(1), claims=[total], findings=[fault(total)], proved=False)

    def shape(text):
        return [(node.tag, list(node.attrs)) for node in page(shown(text)).walk()]

    text = "\"'></title></svg><b onclick=x>{{ 1 }}<!--\n\x1b[2J"
    assert shape(text) == shape("plain")
    assert re.fullmatch(r"(?:[ -~]+\n){7}", printed(shown(text)))


@pytest.mark.parametrize(
    ("pages", "boxed", "room", "shown"),
    [
        (3, [2], ALONE, [1, 2, 3]),
        (3, [2], AMONG_MANY, [2]),
        (100, [37, 90, 999], ALONE, [37, 90]),
        (100, [], ALONE, [1]),
        (100, range(1, 101), ALONE, [*range(1, 20), 100]),
        (100, range(1, 101), AMONG_MANY, [1, 2, 100]),
    ],
)
def test_of_a_long_pdf_the_pages_with_the_gravest_boxes_are_kept(pages, boxed, room, shown):
    claims = [
        field("total", "contradicted" if number == 100 else "supported", page=number, boxes=[BOX])
        for number in boxed
    ]
    report = case(ANSWER, claims=[*claims, field("category", "unknown")]).report
    kept = thumbnails([pdf(pages)], report, room._replace(page_px=50))
    assert [(each.page, each.width, each.of) for each in kept] == [(n, 60, pages) for n in shown]


def test_a_page_that_is_left_out_is_named():
    root = page(invoice(images=sheets(1)))
    assert root.one("span.left-out").text.startswith("Boxes on 1 more page are left out")
    row = root.one("li.contradicted")
    assert "on page 2" in row.text and not row.all("a")


def test_a_broken_pdf_leaves_the_fields_to_read():
    root = page(invoice(images=thumbnails([b"%PDF-1.4 broken"], invoice().report, ALONE)))
    assert root.one("figcaption").text == "Page 1: can't be shown"
    assert "/total" in root.one("li.contradicted").text


def test_many_documents_keep_to_a_size_and_the_faulted_keep_their_pages(monkeypatch):
    monkeypatch.setattr(gallery, "MOST_MB", 1)
    cases = [invoice(images=sheets(2, url=JPEG + letter * 400_000)) for letter in "ABCD"]
    root = page(changed(cases[0], findings=[]), *cases[1:])
    assert [len(each.all("svg")) for each in root.all("article")] == [0, 1, 1, 0]
    assert len(root.one("style").text) < 2**20
    assert "The pages of 2 cases are left out" in root.text


def test_an_audit_log_shows_fields_with_their_pages(tmp_path):
    line = {"schema": 1, "type": "audit", "time": "t", "mode": "enforce", "enforcing": "flagged"}
    report = invoice("", tool_call=0).report.model_dump()
    (tmp_path / "log").write_text(json.dumps(line | {"question": "", "report": report}))
    assert main(["report", str(tmp_path / "log")]) == 0
    shown = (tmp_path / "report.html").read_text("utf-8")
    assert "/total in tool call 1" in shown and "on page 2" in shown


def test_the_manual_shows_what_check_prints_of_a_document(printed):
    assert [printed(invoice())] == blocks("docs/commands.md", "console")


def test_hundreds_of_confirmed_fields_are_only_counted(printed):
    number, category, total = invoice().report.claims
    unfound = category.model_copy(update={"path": "/iban", "reason": "not_found"})
    lines = printed(changed(invoice(), claims=[*[number] * 300, category, unfound, total]))
    _, count, _, _, *fields, rest = (line.strip() for line in lines.splitlines())
    assert count == "303 fields: 300 confirmed, 1 refuted, 2 unknown"
    assert [line.split()[1] for line in fields] == ["/total", "/iban", "/category"]
    assert rest == "confirmed: 300, which --json and --html list"


def test_check_draws_each_page_of_a_short_pdf(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("a.pdf").write_bytes(pdf(3))
    report_everywhere(monkeypatch, invoice().report)
    assert main(["check", "a.pdf", "--question", "Q", "--answer", "A", "--html", "page"]) == 1
    shown = Path("page").read_text("utf-8")
    assert re.findall(r"<figcaption>(.*?)<", shown) == ["Page 1", "Page 2", "Page 3"]
    assert re.findall(r'class="evidence (\w+)', shown) == ["supported", "contradicted"]
