"""When time runs out, the lines that have been read still count."""

import asyncio
import threading
from types import SimpleNamespace

import pytest

from tests.fakes import IMAGE, drawing, line, saved
from veridical import Settings
from veridical.guard import driver, engine
from veridical.guard.checks.base import Check, asking
from veridical.guard.checks.result import Assessment
from veridical.guard.exchange import Attachment, Conversation
from veridical.perception import perceiver
from veridical.perception.needs import USUAL, Needs
from veridical.perception.queue import Queue
from veridical.perception.sources.text.ocr import Text
from veridical.plugins import CheckResult
from veridical.reasoning.looks import Look
from veridical.reasoning.text.answer import Answer

OTHER = saved(drawing((600, 400)))
LINES = line("Total 12.50"), line("Cash 20.00", 1), line("Change 7.50", 2)
SEEN = []


class Stalling:
    """OCR that reads one line, and the others only when it is let go."""

    def __init__(self):
        self.has_begun, self.may_go_on, self.read_lines = threading.Event(), threading.Event(), []

    def read(self, picture, is_photo, on_line):
        for each in LINES:
            self.read_lines.append(each)
            on_line(each)
            self.has_begun.set()
            self.may_go_on.wait(60)
        return Text(LINES, is_all_read=True)


@pytest.fixture
def ocr(monkeypatch):
    monkeypatch.setattr(perceiver, "TextReader", lambda _: reader)
    monkeypatch.setattr(perceiver, "_load", lambda *_: (None, None))
    monkeypatch.setattr(driver, "_LOOKING_SHARE", 0)
    SEEN.clear()
    yield (reader := Stalling())
    reader.may_go_on.set()


def begun(ocr, images=(IMAGE,), **settings):
    own = engine.Engine(Settings(timeout_s=60, **settings), perceiver.Perceiver("none", "cpu"))
    started = own.begin(Conversation("What does it say?", tuple(map(Attachment, images))))
    assert ocr.has_begun.wait(60)
    return own, started


def texts(scene):
    return [each.text for each in scene.lines]


def noting(question, answer, scenes):
    SEEN.extend(scenes)
    return CheckResult()


class Looking(Check):
    def ahead(self):
        yield asking(Look(0, USUAL))

    def __call__(self, attempt):
        for look in (Look(0, USUAL), Look(0, Needs(ticks=True)), Look(1, USUAL, may_be_empty=True)):
            SEEN.append((yield look))
        return Assessment()


@pytest.mark.parametrize("is_live", [False, True])
def test_looks_get_what_was_read_and_the_report_says_so(ocr, monkeypatch, is_live):
    monkeypatch.setattr(engine, "_BUILT_IN", [Looking])
    own, started = begun(ocr, (IMAGE, OTHER))
    answers, upstream = [Answer("12.50")], SimpleNamespace(route_calls=0)
    if is_live:
        report = asyncio.run(started.judge_live(answers, None, upstream))
    else:
        report = started.judge(answers)
    assert list(map(texts, SEEN)) == [["Total 12.50"], ["Total 12.50"], []]
    assert all(each.is_partial and not (each.text_complete or each.ceilings) for each in SEEN)
    assert ([each.code for each in report.unchecked], report.proved) == (["timeout"], False)

    ocr.may_go_on.set()
    whole = own.scenes.start(IMAGE).result(60)
    assert (whole.lines, whole.is_partial) == (LINES, False)


@pytest.mark.parametrize("late_s", [0, 1])
def test_the_checks_get_a_moment_for_those_lines_and_no_more(ocr, monkeypatch, late_s):
    clock = SimpleNamespace(now=1, monotonic=lambda: clock.now)

    class Slow(Looking):
        def __call__(self, attempt):
            clock.now += 59.9
            yield Look(0, USUAL)
            clock.now += 0.5 + late_s
            yield None
            return Assessment()

    monkeypatch.setattr(driver, "time", clock)
    monkeypatch.setattr(engine, "_BUILT_IN", [Slow])
    report = begun(ocr)[1].judge([Answer("12.50")])
    assert ["took longer" in each.message for each in report.unchecked] == [bool(late_s)]


def test_a_claim_and_a_user_s_check_use_those_lines(ocr, monkeypatch):
    monkeypatch.setattr(engine, "load_check", lambda _: noting)
    report = begun(ocr, checks=["mine:noting"])[1].judge([Answer('It says "Total 12.50".')])
    assert [claim.status for claim in report.claims] == ["supported"]
    assert list(map(texts, SEEN)) == [["Total 12.50"]]
    assert [each.code for each in report.unchecked] == ["timeout"]


@pytest.mark.parametrize("others_wait", [False, True])
def test_ocr_that_nobody_waits_for_gives_way(ocr, others_wait):
    queue = Queue(perceiver.Perceiver("none", "cpu"))
    (ticket := queue.ticket()).scene(IMAGE)
    assert ocr.has_begun.wait(60)
    ticket.close()
    following = queue.start(OTHER if others_wait else IMAGE)
    ocr.may_go_on.set()
    assert following.result(60).lines == LINES
    assert ocr.read_lines == [*LINES[: 2 * others_wait], *LINES]
