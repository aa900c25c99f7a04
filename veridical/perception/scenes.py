"""Perception in the background, once for each distinct image."""

import hashlib
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from cachetools import LRUCache

from veridical.perception.pairs.compare import compare
from veridical.perception.pairs.data import Comparison
from veridical.perception.scene import Scene
from veridical.perception.wish import USUAL, Wish

Perceive = Callable[[bytes, Wish], Scene]

_CACHED_SCENES = 1024
_MAX_WAITING = 64


class Scenes:
    """One image at a time, since each model already uses every core."""

    def __init__(self, perceive: Perceive) -> None:
        self._perceive = perceive
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="veridical-perception")
        self._cache: LRUCache[object, Future[Any]] = LRUCache(_CACHED_SCENES)
        self._room = threading.Semaphore(_MAX_WAITING)
        self._lock = threading.Lock()

    def start(self, data: bytes, wish: Wish = USUAL) -> Future[Scene] | None:
        """The scene to come, or None when the queue is full."""
        return self._start(
            (hashlib.sha256(data).digest(), wish), partial(self._perceive, data, wish)
        )

    def compare(self, first: bytes, second: bytes) -> Future[Comparison] | None:
        key = hashlib.sha256(first).digest(), hashlib.sha256(second).digest()
        return self._start(key, partial(compare, first, second))

    def _start(self, key: object, work: Callable[[], Any]) -> Future[Any] | None:
        with self._lock:
            scene = self._cache.get(key)
            if scene is None or (scene.done() and scene.exception()):
                if not self._room.acquire(blocking=False):
                    return None
                scene = self._cache[key] = self._worker.submit(work)
                scene.add_done_callback(lambda _: self._room.release())
            return scene
