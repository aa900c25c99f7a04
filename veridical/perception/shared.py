"""The models and their queue, of which a process needs only one set."""

import os
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import cv2

from veridical import _forks
from veridical.perception.models.runtime import Device
from veridical.perception.needs import Needs
from veridical.perception.pdf import is_pdf
from veridical.perception.perceiver import Perceiver
from veridical.perception.queue import Perceive, Queue
from veridical.perception.scene import Scene
from veridical.perception.sources.objects.calibration import load_calibration

_P = TypeVar("_P", bound=Perceive)


@dataclass
class _Loading(Generic[_P]):
    lock: threading.Lock = field(default_factory=threading.Lock)
    perceive: _P | None = None


class Perception(Generic[_P]):
    """A forked child loads its own models, since the parent's threads are part of them."""

    def __init__(self, load: Callable[[], _P], device: Device) -> None:
        self._load, self._parent = load, os.getpid()
        self._loading: Callable[[], _Loading[_P]] = _forks.PerProcess(_Loading)
        self.queue = _forks.PerProcess(lambda: Queue(self._perceive, device))

    def is_loaded(self, for_pictures: bool = True) -> bool:
        perceive = self._loading().perceive
        if for_pictures and isinstance(perceive, Perceiver):
            return perceive.sees_pictures
        return perceive is not None

    def load(self, for_pictures: bool = True) -> _P:
        """Once. Raises `ModelError` if the models can't be had, and tries again the next time."""
        loading = self._loading()
        if not self.is_loaded(for_pictures):
            with _forks.WORK, loading.lock:
                if os.getpid() == self._parent:
                    self._complete(loading, for_pictures)
                else:  # In the thread that forked, torch would wait for its helpers for ever.
                    with ThreadPoolExecutor(1) as own:
                        own.submit(self._complete, loading, for_pictures).result()
        assert loading.perceive is not None
        return loading.perceive

    def _complete(self, loading: _Loading[_P], for_pictures: bool) -> None:
        if loading.perceive is None:
            loading.perceive = self._load()
        if for_pictures and isinstance(loading.perceive, Perceiver):
            loading.perceive.load_for_pictures()

    def _perceive(self, data: bytes, needs: Needs) -> Scene:
        return self.load(not is_pdf(data))(data, needs)


_SHARED: dict[Hashable, Perception[Any]] = {}


def shared(
    make: Callable[[str, Device, Path | None, Path | None], _P],
    detector: str,
    device: Device,
    calibration: Path | None,
    bundle: Path | None,
) -> Perception[_P]:
    """The same for all who give the same arguments. Raises for a faulty calibration file."""
    thresholds = calibration and repr(load_calibration(calibration, detector))  # It may be edited.
    key = make, detector, device, thresholds, bundle and bundle.absolute()
    own = Perception(lambda: make(detector, device, calibration, bundle), device)
    return _SHARED.setdefault(key, own)


_opencv_threads: list[int] = []


def _stop_opencv_threads() -> None:
    """A child would wait for ever on those that it lacks. They start again when they are needed."""
    _opencv_threads.append(cv2.getNumThreads())
    cv2.setNumThreads(1)


def _allow_opencv_threads() -> None:
    while _opencv_threads:
        cv2.setNumThreads(_opencv_threads.pop())


_forks.BEFORE.append(_stop_opencv_threads)
_forks.IN_PARENT.append(_allow_opencv_threads)
_forks.IN_CHILD.append(_allow_opencv_threads)
