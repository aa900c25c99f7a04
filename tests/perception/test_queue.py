"""The queue, on a clock that moves only when a test lets perception finish."""

import queue
import threading
from concurrent.futures import wait
from contextlib import closing

import pytest
from pydantic import ValidationError

from tests.fakes import scene
from veridical.perception.needs import USUAL, Needs
from veridical.perception.queue import BusyError, Queue

CLOSER = Needs(clarity=True)
TIMEOUT_S, HANG_S = 10, 60


class Gated:
    def __init__(self):
        self.now, self.order = 0, []
        self.queue = Queue(self._perceive, clock=lambda: self.now)
        self._began, self._go = queue.SimpleQueue(), threading.Semaphore(0)

    def _perceive(self, data, needs):
        self.order.append(data)
        self._began.put(data)
        assert self._go.acquire(timeout=HANG_S)
        return scene()

    def ask(self, data, within_s=TIMEOUT_S, needs=USUAL):
        return self.queue.ticket().scene(data, needs, within_s)

    def began(self):
        return self._began.get(timeout=HANG_S)

    def finish(self, future, seconds=1):
        self.now += seconds
        self._go.release()
        future.result(HANG_S)

    def occupy(self, data=b"running"):
        future = self.ask(data)
        assert self.began() == data
        return future

    def drain(self, *futures):
        self._go.release(1000)
        assert not wait(futures, HANG_S).not_done


@pytest.fixture
def gated():
    yield (gated := Gated())
    gated.drain()


@pytest.fixture
def measured(gated):
    """It has learnt that an image takes a second."""
    gated.finish(gated.occupy(b"seen"))
    return gated


def is_refused(future):
    return future.done() and isinstance(future.exception(), BusyError)


def test_an_image_is_perceived_once(gated):
    gated.drain(gated.occupy(b"a"), gated.ask(b"b"), gated.ask(b"a"), gated.ask(b"b"))
    gated.drain(gated.ask(b"a"))
    assert gated.order == [b"a", b"b"]


def test_a_crash_is_not_remembered():
    results = iter([None])
    scenes = Queue(lambda *_: next(results, "dog").upper() and scene("dog"))
    assert scenes.start(b"a").exception()
    assert scenes.start(b"a").result() == scene("dog")


def test_a_scene_can_not_be_changed():
    with pytest.raises(ValidationError):
        scene().width = 3


def test_work_that_an_answer_waits_for_goes_first_and_then_what_is_begun(gated):
    first = gated.queue.ticket()
    futures = [first.scene(b"begun")]
    gated.began()
    futures += [gated.ask(b"early", None), gated.ask(b"awaited"), first.scene(b"begun", CLOSER)]
    gated.drain(*futures)
    assert gated.order == [b"begun", b"awaited", b"begun", b"early"]


def test_a_begun_request_is_finished_before_a_new_one_that_waited_longer(gated):
    first = gated.queue.ticket()
    futures = [first.scene(b"page 1")]
    gated.began()
    gated.drain(*futures, gated.ask(b"new"), first.scene(b"page 2", within_s=TIMEOUT_S))
    assert gated.order == [b"page 1", b"page 2", b"new"]


def test_work_that_nobody_waits_for_is_dropped(gated):
    gated.occupy()
    with closing(gated.queue.ticket()) as ended:
        ended.scene(b"ended")
        ended.scene(b"shared")
        still_wanted = gated.ask(b"shared")
    ended.scene(b"too late")
    gated.ask(b"given up").cancel()
    assert gated.ask(b"out of time", 0).cancelled()
    gated.drain(still_wanted, gated.ask(b"last", None))
    assert gated.order == [b"running", b"shared", b"last"]
    assert still_wanted.result() == scene()


def test_of_a_burst_those_that_fit_are_checked_and_the_rest_refused_at_once(measured):
    burst = [measured.occupy(b"first"), *(measured.ask(bytes([n])) for n in range(37))]
    assert [*map(is_refused, burst)] == [False] * 8 + [True] * 30
    for future in burst[:7]:
        measured.finish(future)
        measured.began()
    measured.finish(burst[7])
    assert not is_refused(measured.occupy(b"lone"))


def test_a_first_burst_is_cut_down_once_a_cost_is_known(gated):
    burst = [gated.occupy(), *(gated.ask(bytes([n])) for n in range(63))]
    assert not any(map(is_refused, burst))
    gated.finish(burst[0])
    assert [*map(is_refused, burst)] == [False] * 8 + [True] * 56


def test_a_second_look_counts_towards_what_an_image_costs(gated):
    with closing(gated.queue.ticket()) as ticket:
        for needs in (Needs(), CLOSER):
            future = ticket.scene(b"seen", needs)
            gated.began()
            gated.finish(future)
    burst = [gated.occupy(), *(gated.ask(bytes([n])) for n in range(9))]
    assert [*map(is_refused, burst)].count(False) == 4


def test_early_work_is_never_refused_and_is_in_nobody_s_way(measured):
    measured.occupy()
    early = [measured.ask(bytes([n]), None) for n in range(100)]
    assert not any(map(is_refused, [measured.ask(b"awaited"), *early]))


def test_an_image_that_was_seen_is_never_refused(measured):
    measured.occupy()
    assert is_refused(measured.ask(b"new", 0.1))
    assert measured.ask(b"seen", 0).result(0) == scene()
    assert not is_refused(measured.ask(b"seen", 0.1, CLOSER))
    assert not is_refused(measured.ask(b"running", 0.1))


def test_a_lone_request_is_tried_whatever_the_last_one_cost(gated):
    gated.finish(gated.occupy(b"a book"), seconds=100 * TIMEOUT_S)
    gated.finish(gated.occupy(b"a photo"))


def test_at_four_times_capacity_as_many_are_checked_as_at_capacity(measured):
    admitted, checked = {b"running": (measured.occupy(), measured.now)}, 0
    running = b"running"
    for second in range(50):
        for data in (bytes([second, n]) for n in range(4)):
            admitted[data] = measured.ask(data), measured.now
        future, since = admitted[running]
        measured.finish(future)
        checked += measured.now - since <= TIMEOUT_S
        running = measured.began()
    assert checked == 50
    assert sum(not future.done() for future, _ in admitted.values()) < TIMEOUT_S
