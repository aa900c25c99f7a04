"""Perception in the background, once for each distinct image."""

import hashlib
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any

from cachetools import LRUCache

from veridical.perception.models.network import GPU_BATCH
from veridical.perception.models.runtime import Device, tries_cuda
from veridical.perception.needs import USUAL, Needs
from veridical.perception.scene import Scene
from veridical.perception.sources.pairs.compare import compare
from veridical.perception.sources.pairs.data import Comparison

Perceive = Callable[[bytes, Needs], Scene]

_CACHED_SCENES = 512
_MAX_WAITING = 64
_Jobs = dict[Future[Any], Callable[[], Any]]


class Queue:
    """On a CPU one image at a time, since each model uses every core. A GPU takes a batch."""

    def __init__(self, perceive: Perceive, device: Device = "cpu") -> None:
        self._perceive, self._device = perceive, device
        self._cache: LRUCache[object, Future[Any]] = LRUCache(_CACHED_SCENES)
        self._awaited: _Jobs = {}
        self._early: _Jobs = {}
        self._lock = threading.Lock()

    def start(self, data: bytes, needs: Needs = USUAL) -> Future[Scene] | None:
        """The scene to come, or None when the queue is full."""
        key = hashlib.sha256(data).digest(), needs
        return self._start(key, partial(self._perceive, data, needs))

    def compare(self, first: bytes, second: bytes) -> Future[Comparison] | None:
        key = hashlib.sha256(first).digest(), hashlib.sha256(second).digest()
        return self._start(key, partial(compare, first, second))

    def hurry(self, started: Future[Any]) -> None:
        """Work that holds up an answer goes before work whose answer is still to come."""
        with self._lock:
            if started in self._early:
                self._awaited[started] = self._early.pop(started)

    @cached_property
    def _workers(self) -> ThreadPoolExecutor:
        """Made late, since a process that has asked for CUDA can't fork."""
        number = GPU_BATCH if tries_cuda(self._device) else 1
        return ThreadPoolExecutor(number, thread_name_prefix="veridical-perception")

    def _start(self, key: object, work: Callable[[], Any]) -> Future[Any] | None:
        with self._lock:
            started = self._cache.get(key)
            if started is None or (started.done() and started.exception()):
                if len(self._early) + len(self._awaited) >= _MAX_WAITING:
                    return None
                self._workers.submit(self._do_next)
                started = self._cache[key] = Future()
                self._early[started] = work
            return started

    def _do_next(self) -> None:
        with self._lock:
            queue = self._awaited or self._early
            work = queue.pop(started := next(iter(queue)))
        try:
            started.set_result(work())
        except Exception as error:
            started.set_exception(error)
