"""Perception in the background: once for each distinct image, and only while a request wants it.

Under overload it does what it can finish in time, and refuses the rest at once.
"""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import count
from statistics import fmean
from typing import Any

from cachetools import LRUCache

from veridical import _forks
from veridical.perception.images.digest import digest
from veridical.perception.models.network import GPU_BATCH
from veridical.perception.models.runtime import Device, tries_cuda
from veridical.perception.needs import USUAL, Needs
from veridical.perception.pdf import is_pdf
from veridical.perception.progress import CURRENT, AbandonedError, Progress, cut_short
from veridical.perception.scene import Scene
from veridical.perception.sources.pairs.compare import compare
from veridical.perception.sources.pairs.data import Comparison

Perceive = Callable[[bytes, Needs], Scene]

_CACHED_RESULTS, _KNOWN_IMAGES = 512, 256
_RECENT_COSTS = 16
_PLANNED_SHARE = 0.8
"""Of a request's time. The rest is for a wrong estimate, and for turns between its looks."""


class BusyError(Exception):
    """The work ahead would take the time that this request has left."""


@dataclass
class _Cost:
    """Of a new image, with the further looks that its request took."""

    seconds: float = 0


@dataclass(eq=False)
class _Job:
    image: Hashable
    """Or the pair of them."""
    work: Callable[[], Any]
    page: int | None = None
    wanted: list[tuple["Ticket", Future[Any]]] = field(default_factory=list)
    began: float | None = None
    progress: Progress | None = None


class Ticket:
    """One request's place in the queue. Close it when the request ends, however it ends.

    Work asked for with no `within_s` is early: the upstream is still answering. With it, the
    request is waiting and has that long left, and a future may at any time fail with `BusyError`.
    To cancel a future gives up that piece of work. With no time left, it comes cancelled.
    """

    def __init__(self, queue: "Queue", place: int) -> None:
        self._queue = queue
        self.place = place
        self.deadline: float | None = None
        self.costs: dict[Hashable, _Cost] = {}
        """By each new image that has been begun for it."""
        self._futures: list[Future[Any]] = []
        self._scenes: dict[Hashable, list[Future[Scene]]] = {}
        self._is_closed = False
        self._digest = cache(digest)

    def scene(
        self, data: bytes, needs: Needs = USUAL, within_s: float | None = None
    ) -> Future[Scene]:
        image, work = self._digest(data), partial(self._queue.perceive, data, needs)
        future = self._queue.add(self, (image, needs), _Job(image, work, needs.page), within_s)
        self._scenes.setdefault((image, needs.page), []).append(future)
        return future

    def so_far(self, data: bytes, page: int) -> tuple[Scene, bool]:
        """The most that is known of that image or page, and whether it is still being read."""
        image = self._digest(data)
        done = (each for each in self._scenes.get((image, page), ()) if each.done())
        scenes = [each.result() for each in done if not (each.cancelled() or each.exception())]
        running = self._queue.running(image, page)
        empty = Scene(width=0, height=0, page=page if is_pdf(data) else None)
        best = max([*scenes, *running, empty], key=lambda each: (len(each.lines), each.width))
        return cut_short(best), best.is_partial

    def comparison(
        self, first: bytes, second: bytes, within_s: float | None = None
    ) -> Future[Comparison]:
        pair = self._digest(first), self._digest(second)
        return self._queue.add(self, pair, _Job(pair, partial(compare, first, second)), within_s)

    def new_future(self) -> Future[Any]:
        self._futures.append(future := Future[Any]())
        if self._is_closed:
            future.cancel()
        return future

    def close(self) -> None:
        """It takes no lock of the queue's, so a finalizer may call it."""
        self._is_closed = True
        for future in self._futures:
            future.cancel()


class Queue:
    """On a CPU one image at a time, since each model uses every core. A GPU takes a batch."""

    def __init__(
        self,
        perceive: Perceive,
        device: Device = "cpu",
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.perceive, self._device, self._clock = perceive, device, clock
        self._results: LRUCache[Hashable, Any] = LRUCache(_CACHED_RESULTS)
        self._known: LRUCache[Hashable, bool] = LRUCache(_KNOWN_IMAGES)
        self._costs: deque[_Cost] = deque(maxlen=_RECENT_COSTS)
        self._jobs: dict[Hashable, _Job] = {}
        self._places = count()
        self._lock = threading.Lock()

    def ticket(self) -> Ticket:
        return Ticket(self, next(self._places))

    def start(self, data: bytes, needs: Needs = USUAL) -> Future[Scene]:
        """For a caller who has no deadline, and will wait."""
        return self.ticket().scene(data, needs)

    def add(self, ticket: Ticket, key: Hashable, job: _Job, within_s: float | None) -> Future[Any]:
        future, refused = ticket.new_future(), []
        with self._lock:
            if within_s is not None:
                if ticket.deadline is None:
                    ticket.place = next(self._places)
                ticket.deadline = self._clock() + within_s
            if key in self._results:
                _settle(future, self._results[key], None)
            elif within_s is not None and within_s <= 0:
                future.cancel()
            else:
                if key not in self._jobs:
                    self._pool.submit(self._do_next)
                self._jobs.setdefault(key, job).wanted.append((ticket, future))
                refused = [] if within_s is None else self._too_late()
        _refuse(refused)
        return future

    def running(self, image: Hashable, page: int) -> list[Scene]:
        with self._lock:
            jobs = [job for job in self._jobs.values() if (job.image, job.page) == (image, page)]
        return [job.progress.so_far() for job in jobs if job.progress]

    @cached_property
    def _workers(self) -> int:
        """Found late, since a process that has asked for CUDA can't fork."""
        return GPU_BATCH if tries_cuda(self._device) else 1

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self._workers, thread_name_prefix="veridical-perception")

    def _drop_unwanted(self) -> None:
        for key, job in [*self._jobs.items()]:
            job.wanted = [each for each in job.wanted if not each[1].cancelled()]
            if not job.wanted and job.began is None:
                del self._jobs[key]

    def _is_begun(self, job: _Job, ticket: Ticket) -> bool:
        return bool(ticket.costs) or job.image in self._known

    def _rank(self, job: _Job) -> tuple[bool, bool, int]:
        """Work that holds up an answer goes first, then what is begun, then the oldest."""
        return min(
            (ticket.deadline is None, not self._is_begun(job, ticket), ticket.place)
            for ticket, _ in job.wanted
        )

    def _waiting(self) -> list[tuple[Hashable, _Job]]:
        self._drop_unwanted()
        waiting = [(key, job) for key, job in self._jobs.items() if job.began is None]
        return sorted(waiting, key=lambda each: self._rank(each[1]))

    def _too_late(self) -> list[Future[Any]]:
        """Takes out what can't be done in time. With a worker free, work is always tried."""
        if not self._costs:
            return []
        now, usual_s = self._clock(), fmean(cost.seconds for cost in self._costs)
        running = [job for job in self._jobs.values() if job.began is not None]
        ahead = {job.image: max(0, usual_s - (now - (job.began or 0))) for job in running}
        refused = []
        for _, job in self._waiting():
            if job.image in ahead or job.image in self._known:
                continue
            if len(ahead) >= self._workers:
                done_in_s = sum(ahead.values()) / self._workers + usual_s
                late = [each for each in job.wanted if _is_late(each[0], now, done_in_s)]
                job.wanted = [each for each in job.wanted if each not in late]
                refused += [future for _, future in late]
            if any(ticket.deadline is not None for ticket, _ in job.wanted):
                ahead[job.image] = usual_s
        return refused

    def _do_next(self) -> None:
        with _forks.WORK:
            with self._lock:
                if not (waiting := self._waiting()):
                    return
                key, job = waiting[0]
                began = job.began = self._clock()
                cost, is_new = self._charged(job), job.image not in self._known
                self._known[job.image] = True
                job.progress = Progress(partial(self._is_in_the_way, job))
            result = error = None
            CURRENT.set(job.progress)
            try:
                result = job.work()
            except BaseException as raised:
                error = raised
            with self._lock:
                cost.seconds += self._clock() - began
                if isinstance(error, AbandonedError):  # A request may have come for it since.
                    job.began = job.progress = None
                    self._pool.submit(self._do_next)
                    return
                del self._jobs[key]
                if error is None:
                    self._results[key] = result
                    self._costs.extend([cost] * is_new)
                refused = self._too_late()
            _refuse(refused)
            for _, future in job.wanted:
                _settle(future, result, error)

    def _is_in_the_way(self, job: _Job) -> bool:
        """With no other work waiting it may as well finish, for a caller who tries again."""
        with self._lock:
            return all(future.cancelled() for _, future in job.wanted) and bool(self._waiting())

    def _charged(self, job: _Job) -> _Cost:
        """The cost that this job's time adds to."""
        if job.image not in self._known:
            cost = _Cost()
            for ticket, _ in job.wanted:
                ticket.costs[job.image] = cost
        costs = (ticket.costs.get(job.image) for ticket, _ in job.wanted)
        return next(filter(None, costs), _Cost())


def _is_late(ticket: Ticket, now: float, done_in_s: float) -> bool:
    left_s = math.inf if ticket.deadline is None else ticket.deadline - now
    return not ticket.costs and done_in_s > _PLANNED_SHARE * left_s


def _refuse(futures: list[Future[Any]]) -> None:
    for future in futures:
        _settle(future, None, BusyError())


def _settle(future: Future[Any], result: object, error: BaseException | None) -> None:
    if future.set_running_or_notify_cancel():
        if error is None:
            future.set_result(result)
        else:
            future.set_exception(error)
