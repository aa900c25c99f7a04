"""An exported network. On a GPU it runs in half precision, and on many callers' images at once."""

import threading
from concurrent.futures import Future
from pathlib import Path

import numpy as np

from veridical.perception.models.runtime import Device, on_cuda, open_session, tries_cuda

MODEL_FILE = "model.onnx"
HALF_FILE = "half.onnx"
GPU_BATCH = 8

_Job = tuple[np.ndarray, Future[list[np.ndarray]]]


class Network:
    def __init__(self, folder: Path, device: Device) -> None:
        is_half = tries_cuda(device) and (folder / HALF_FILE).is_file()
        self._session = open_session(folder / (HALF_FILE if is_half else MODEL_FILE), device)
        if is_half and not on_cuda(self._session):
            self._session = open_session(folder / MODEL_FILE, "cpu")
        # A CPU gains nothing from a batch, and in 8 bits each image would sway the others.
        self._batch = GPU_BATCH if on_cuda(self._session) else 1
        self._waiting: list[_Job] = []
        self._queueing, self._running = threading.Lock(), threading.Lock()

    def __call__(self, pixels: np.ndarray) -> list[np.ndarray]:
        """The outputs for one image. Those that came during the last run share the next."""
        job: _Job = (pixels, Future())
        with self._queueing:
            self._waiting.append(job)
        with self._running:
            if not job[1].done():
                self._run(self._take(job))
        return job[1].result()

    def _take(self, own: _Job) -> list[_Job]:
        """Of one size only: padding would change the results."""
        with self._queueing:
            alike = [job for job in self._waiting if job[0].shape == own[0].shape]
            jobs = sorted(alike, key=lambda job: job is not own)[: self._batch]
            self._waiting = [job for job in self._waiting if all(job is not j for j in jobs)]
        return jobs

    def _run(self, jobs: list[_Job]) -> None:
        try:
            outputs = self._session.run(None, {"pixels": np.stack([job[0] for job in jobs])})
        except Exception as error:
            for _, result in jobs:
                result.set_exception(error)
        else:
            for at, (_, result) in enumerate(jobs):
                result.set_result([output[at] for output in outputs])
