"""What perception is asked for, and when."""

import asyncio
import threading

import httpx
import pytest

from tests.fakes import (
    IMAGE,
    Scripted,
    check,
    engine_seeing,
    guard_seeing,
    page,
    perceiving,
    said,
    saved,
    scene,
    serving,
)
from veridical.benchmarks.samples import photo
from veridical.perception.models.runtime import onnxruntime
from veridical.server.app import create_app


def needs_of(seen, question, answer):
    asked, perceive = [], perceiving(seen)
    check(lambda data, needs: asked.append(needs) or perceive(data, needs), question, answer)
    return asked


def test_the_second_look_that_a_question_needs_is_taken_before_the_answer():
    perceive = perceiving(scene(possible=["dog"], doubtful={"dog"}, ceilings=()))
    steps, has_looked = [], threading.Event()

    def watched(data, needs):
        if data == IMAGE:
            steps.append(needs.doubts)
        if needs.doubts:
            has_looked.set()
        return perceive(data, needs)

    class Slow(Scripted):
        async def send(self, request):
            await asyncio.to_thread(has_looked.wait, 20)
            steps.append("answered")
            return await super().send(request)

    body = {"model": "m", "messages": [said("user", "Is there a dog in the photo?", IMAGE)]}
    with serving(create_app(engine_seeing(watched), Slow("Yes."))) as url:
        reply = httpx.post(f"{url}/v1/chat/completions", json=body, timeout=60)
    assert reply.json()["veridical"]["verdict"] == "pass"
    assert steps[-2:] == [{"dog"}, "answered"]


@pytest.mark.parametrize(("answer", "is_thorough"), [("Yes.", False), ("No.", True)])
def test_a_sure_sighting_gets_a_second_look_only_before_an_objection(answer, is_thorough):
    asked = needs_of(scene("dog", doubtful={"dog"}), "Is there a dog in the photo?", answer)
    assert any(needs.doubts and needs.clarity for needs in asked) == is_thorough


@pytest.mark.parametrize(
    ("question", "answer", "wants_objects"),
    [("What is the total?", "12.50", False), ("Is there a dog?", "No.", True)],
)
def test_a_page_is_searched_for_things_only_when_asked(question, answer, wants_objects):
    asked = needs_of(page("Total 12.50"), question, answer)
    assert any(needs.objects for needs in asked) == wants_objects


@pytest.mark.models
def test_no_model_runs_on_an_image_seen_before(perceiver, monkeypatch):
    guard, image = guard_seeing(perceiver, timeout_s=120), saved(photo("cat"))
    guard.check([image], question="Is there a cat in the photo?", answer="Yes.")
    check(scene("cat"), "How many cats are there?", "One.")  # New words do need the reader.
    runs = []
    monkeypatch.setattr(onnxruntime().InferenceSession, "run", lambda *_: runs.append(1))
    report = guard.check([image], question="How many cats are there?", answer="One.")
    assert (report.verdict, runs) == ("pass", [])
