"""PDFs in the ways in, and in the checks that were made for pictures."""

import base64
import json
import threading
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

import httpx
import pytest
from PIL import Image

from tests.fakes import (
    IMAGE,
    LABELS,
    Scripted,
    drawing,
    engine_seeing,
    guard_seeing,
    line,
    saved,
    see_everywhere,
    serving,
)
from tests.pdf.files import pdf, text
from veridical import Finding, Guard, Settings
from veridical._cli.main import main
from veridical.guard import engine
from veridical.guard.checks.focus import in_focus
from veridical.guard.exchange import Attachment, Conversation
from veridical.perception import perceiver, shared
from veridical.perception.needs import Needs
from veridical.perception.sources.objects.calibration import DEFAULT_DETECTOR, Calibration
from veridical.perception.sources.text.ocr import Text
from veridical.plugins import CheckResult
from veridical.server.app import create_app

BILL = pdf(text("Acme Ltd", y=740) + text("Total") + text("12.50", 300))
ASKED = {"question": "What is the total?", "answer": "The total is 12.50."}


def statuses(report):
    return report["verdict"], [claim["status"] for claim in report["claims"]]


def test_the_command_takes_pdfs_also_in_cases(perceive, monkeypatch, tmp_path, capsys):
    see_everywhere(monkeypatch, perceive)
    (tmp_path / "bill.pdf").write_bytes(BILL)
    (tmp_path / "cases.jsonl").write_text(json.dumps(ASKED | {"images": ["bill.pdf"]}))
    flags = [f"--{name}={value}" for name, value in ASKED.items()]
    for arguments in (
        [f"{tmp_path}/bill.pdf", "--json", *flags],
        [f"--cases={tmp_path}/cases.jsonl"],
    ):
        assert main(["check", *arguments]) == 0
        assert statuses(json.loads(capsys.readouterr().out)) == ("pass", ["supported"])


def test_the_check_route_takes_pdfs(perceive):
    def post(data):
        image = f"data:application/pdf;base64,{base64.b64encode(data).decode()}"
        return httpx.post(f"{url}/veridical/check", json=ASKED | {"images": [image]}, timeout=60)

    with serving(create_app(engine_seeing(perceive), Scripted())) as url:
        good, broken = post(BILL), post(BILL[:60])
    assert statuses(good.json()) == ("pass", ["supported"])
    assert (broken.status_code, "PDF is broken" in broken.text) == (400, True)


def test_the_detector_is_loaded_only_for_a_picture_and_before_the_clock_starts(monkeypatch):
    loads = []
    monkeypatch.setattr(shared, "_SHARED", {})
    monkeypatch.setattr(perceiver, "TextReader", lambda _: None)
    monkeypatch.setattr(perceiver, "_load", lambda *_: loads.append(1) or (None, None))
    assert (Guard().check([BILL], **ASKED).verdict, loads) == ("pass", [])
    engine.Engine(Settings()).begin(Conversation("", (Attachment(b"junk"),))).close()
    assert loads == [1]


def test_a_user_s_check_sees_each_page_up_to_the_limit(perceive, monkeypatch):
    def pages(question, answer, scenes):
        seen = str([(each.page, each.lines[0].text) for each in scenes])
        return CheckResult([Finding(kind="seen", message=seen, page=2)])

    monkeypatch.setattr(engine, "load_check", lambda _: pages)
    guard = guard_seeing(perceive, checks=["mine:pages"], max_pdf_pages=2)
    report = guard.check([pdf(*map(text, "ABC"))], question="Sum it up.", answer="Letters.")
    [found] = report.findings
    assert (found.message, found.image, found.page) == ("[(1, 'A'), (2, 'B')]", 0, 2)
    assert "too_long" in [each.code for each in report.unchecked]


def test_two_pdfs_are_no_pair_of_pictures(perceive):
    report = guard_seeing(perceive).check(
        [BILL, pdf(text("Total 14.00"))],
        question="What changed between the two images?",
        answer="Nothing changed. They are identical.",
    )
    assert (report.findings, report.proved) == ([], False)
    assert "check_failed" not in [each.code for each in report.unchecked]


@pytest.mark.parametrize(
    ("data", "question", "schema", "focus"),
    [
        (BILL, "What is the total in the second image?", None, [0, 1, 2]),
        (IMAGE, "What is the total in the second image?", None, [1]),
        (IMAGE, "Extract the invoice. The address is in the first image.", {}, [0, 1, 2]),
        (IMAGE, "Extract all the fields as JSON. The first image is the cover.", None, [0, 1, 2]),
        (IMAGE, "Transcribe these pages, from the first to the last.", None, [0, 1, 2]),
    ],
    ids=range(5),
)
def test_a_document_s_pages_all_stay_in_focus(data, question, schema, focus):
    reader = engine.Engine(Settings()).reader
    talk = Conversation(question, (Attachment(data),) * 3, schema=schema, reader=reader)
    assert in_focus(talk) == focus


def test_every_page_s_own_text_is_read_while_the_model_answers(perceive):
    pages, is_done = [], threading.Event()

    def watched(data, needs):
        pages.append(needs.page)
        if needs.page == 3:
            is_done.set()
        return perceive(data, needs)

    talk = Conversation("Extract it as JSON.", (Attachment(pdf(*map(text, "ABCD"))),))
    with closing(engine_seeing(watched, max_pdf_pages=3).begin(talk)):
        assert is_done.wait(60)
    assert pages == [1, 2, 3]


@pytest.mark.parametrize(("rows", "is_asked", "runs"), [(3, 0, 1), (40, 0, 0), (40, 1, 1)])
def test_a_scan_full_of_print_is_searched_for_things_only_on_request(
    monkeypatch, rows, is_asked, runs
):
    lines = tuple(line("A line of print, as on any page.", row) for row in range(rows))
    reader = SimpleNamespace(read=lambda *_, **__: Text(lines, is_all_read=True))
    detector = SimpleNamespace(labels=LABELS, calibration=Calibration.of(DEFAULT_DETECTOR))
    detect = Mock(return_value=([], True))
    monkeypatch.setattr(perceiver, "TextReader", lambda _: reader)
    monkeypatch.setattr(perceiver, "_load", lambda *_: (detector, None))
    monkeypatch.setattr("veridical.perception.sources.objects.source._detect", detect)
    scan = saved(Image.blend(drawing(), Image.effect_noise((640, 480), 9).convert("RGB"), 0.3))
    scene = perceiver.Perceiver("none", "cpu")(scan, Needs(objects=bool(is_asked)))
    assert (scene.is_photo, detect.call_count) == (True, runs)
