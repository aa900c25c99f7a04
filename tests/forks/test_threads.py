"""What a fork does to work in other threads."""

import gc
import multiprocessing
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from onnx import TensorProto, helper

from tests.fakes import IMAGE, guard_seeing, scene
from veridical import _forks
from veridical.perception.models.runtime import open_session
from veridical.perception.shared import Perception

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks")

HANG_S = 120


def holds_in_child(condition):
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(not condition()))
    child.start()
    child.join(HANG_S)
    child.kill()
    return child.exitcode == 0


class Slow:
    """Its first look lasts until it is let go."""

    def __init__(self):
        self.has_begun, self.may_end, self.has_ended = threading.Event(), threading.Event(), False
        self.guard = guard_seeing(self.perceive, timeout_s=HANG_S)

    def perceive(self, *_):
        if not self.has_begun.is_set():
            self.has_begun.set()
            self.may_end.wait(HANG_S)
            self.has_ended = True
        return scene("dog")

    def catches(self):
        report = self.guard.check([IMAGE], question="Is there a dog?", answer="No.")
        return report.verdict == "rejected"


@pytest.fixture
def slow():
    slow = Slow()
    with ThreadPoolExecutor(1) as pool:
        in_parent = pool.submit(slow.catches)
        assert slow.has_begun.wait(HANG_S)
        yield slow
        slow.may_end.set()
        assert in_parent.result()


def test_a_fork_waits_for_the_models(slow, monkeypatch):
    close = _forks.WORK.close
    timer = threading.Timer(0.2, slow.may_end.set)
    monkeypatch.setattr(_forks.WORK, "close", lambda: timer.start() or close())
    assert holds_in_child(lambda: slow.has_ended and slow.catches())


def test_work_that_never_ends_holds_up_neither_the_fork_nor_the_child(slow, monkeypatch):
    monkeypatch.setattr(_forks, "_MOST_WAIT_S", 0.01)
    assert holds_in_child(lambda: not slow.has_ended and slow.catches())


@pytest.mark.models
def test_a_child_can_load_a_model_that_runs_in_torch():
    import torch

    perception = Perception(lambda: torch.ones(2000, 2000).exp().sum() and scene, "cpu")
    perception.load()
    assert holds_in_child(lambda: not perception.is_loaded() and perception.load() is scene)


def test_a_child_can_let_go_of_its_parent_s_session():
    x, y = ([helper.make_tensor_value_info(name, TensorProto.FLOAT, [1])] for name in "xy")
    graph = helper.make_graph([helper.make_node("Relu", ["x"], ["y"])], "g", x, y)
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 20)])
    sessions = [open_session(model.SerializeToString(), "cpu", threads=2)]
    time.sleep(0.1)  # Its threads go to sleep, as they do between images.
    assert holds_in_child(lambda: sessions.clear() or gc.collect() >= 0)


def test_opencv_has_its_threads_in_both_processes():
    def has_threads():
        before = len(_threads())
        cv2.GaussianBlur(np.zeros((1000, 1000), np.uint8), (0, 0), 1)
        return len(_threads()) == before + 2

    usual = cv2.getNumThreads()
    cv2.setNumThreads(3)
    try:
        has_threads()
        assert holds_in_child(has_threads)
        assert cv2.getNumThreads() == 3
    finally:
        cv2.setNumThreads(usual)


def _threads():
    return [*Path("/proc/self/task").iterdir()]
