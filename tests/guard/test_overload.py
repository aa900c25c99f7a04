"""However a request ends, perception does nothing more for it. What it can't get to is `busy`."""

import asyncio
import json
import threading
from contextlib import suppress

import httpx
import pytest

from tests.fakes import IMAGE, completion, drawing, engine_seeing, event_stream, said, saved, scene
from tests.reports import codes
from veridical import Report
from veridical._errors import UpstreamError
from veridical.guard.engine import Engine
from veridical.guard.http.relay import relay
from veridical.perception.queue import Queue

HANG_S = 60
OTHER = saved(drawing((320, 240)))


class Gated:
    def __init__(self):
        self.has_begun, self.may_end, self.seen = threading.Event(), threading.Event(), []

    def __call__(self, data, _):
        self.seen.append(data)
        self.has_begun.set()
        assert self.may_end.wait(HANG_S)
        return scene("dog")


@pytest.fixture
def gated():
    yield (gated := Gated())
    gated.may_end.set()


async def answering(request):
    return completion(json.loads(request.content), "No.")


async def refusing(_):
    return httpx.Response(429, json={"error": "Slow down."})


async def unreachable(_):
    raise UpstreamError("No connection.")


async def empty(_):
    return httpx.Response(200, json={"choices": []})


async def cut_off(request):
    return event_stream((await answering(request)).content.partition(b"\n\n")[0] + b"\n\n")


async def left_by_the_caller(_):
    asyncio.current_task().cancel()
    await asyncio.Event().wait()


def call(engine, send, stream=False):
    body = {"model": "m", "stream": stream, "messages": [said("user", "Is there a dog?", IMAGE)]}
    request = httpx.Request("POST", "http://test/v1/chat/completions", json=body)

    async def whole():
        await (reply := await relay(engine, request, send)).aread()
        return reply

    return asyncio.run(whole())


@pytest.mark.parametrize(
    ("send", "stream", "settings"),
    [
        (refusing, False, {}),
        (unreachable, False, {}),
        (empty, False, {}),
        (left_by_the_caller, False, {}),
        (cut_off, True, {}),
        (cut_off, True, {"mode": "shadow"}),
        (answering, False, {"timeout_s": 0.05}),
        (answering, True, {"timeout_s": 0.05}),
    ],
)
def test_the_image_of_a_request_that_has_ended_is_dropped(gated, send, stream, settings):
    engine = engine_seeing(gated, **settings)
    engine.scenes.start(OTHER)
    assert gated.has_begun.wait(HANG_S)
    with suppress(asyncio.CancelledError):
        call(engine, send, stream)
    gated.may_end.set()
    engine.scenes.start(b"the next").result(HANG_S)
    assert gated.seen == [OTHER, b"the next"]


@pytest.mark.parametrize(("on_error", "verdict"), [("open", "unchecked"), ("closed", "rejected")])
def test_an_image_that_would_be_late_is_busy_until_the_queue_is_free(
    gated, monkeypatch, on_error, verdict
):
    now = [0]

    def slowly(data, needs):
        if data == b"measured":
            now[0] += 0.5 * HANG_S
            return scene()
        return gated(data, needs)

    queue = Queue(slowly, clock=lambda: now[0])
    monkeypatch.setattr(Engine, "scenes", queue)
    engine = engine_seeing(scene(), timeout_s=HANG_S, on_error=on_error, max_extra_calls=0)
    queue.start(b"measured").result(HANG_S)
    ahead = queue.start(OTHER)
    assert gated.has_begun.wait(HANG_S)
    report = Report.model_validate(call(engine, answering).json()["veridical"])
    assert (report.verdict, codes(report)) == (verdict, ["busy"])
    gated.may_end.set()
    ahead.result(HANG_S)
    assert call(engine, answering).json()["veridical"]["findings"]
