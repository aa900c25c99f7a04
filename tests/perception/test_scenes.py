import threading

import pytest
from pydantic import ValidationError

from tests.fakes import scene
from veridical.perception.queue import Queue


def test_an_image_is_perceived_once():
    seen = []
    scenes = Queue(lambda data, _: seen.append(data) or scene())
    for data in (b"a", b"b", b"a"):
        scenes.start(data).result()
    assert seen == [b"a", b"b"]


def test_a_crash_is_not_remembered():
    results = iter([None])
    scenes = Queue(lambda *_: next(results, "dog").upper() and scene("dog"))
    assert scenes.start(b"a").exception()
    assert scenes.start(b"a").result() == scene("dog")


def test_a_full_queue_turns_work_away():
    gate = threading.Event()
    scenes = Queue(lambda *_: gate.wait())
    started = [scenes.start(bytes([number])) for number in range(70)]
    gate.set()
    assert started[0] is not None
    assert started[-1] is None


def test_a_scene_can_not_be_changed():
    with pytest.raises(ValidationError):
        scene().width = 3


def test_work_that_an_answer_waits_for_goes_first():
    began, gate, order = threading.Event(), threading.Event(), []
    scenes = Queue(lambda data, _: began.set() or (gate.wait(30) and order.append(data)))
    started = [scenes.start(b"running")]
    assert began.wait(30)
    started += [scenes.start(data) for data in (b"early", b"awaited")]
    with pytest.raises(TimeoutError):
        scenes.result(started[2], 0)
    gate.set()
    started[1].result()
    assert order == [b"running", b"awaited", b"early"]
