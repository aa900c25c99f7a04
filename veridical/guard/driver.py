"""Runs the loop of one request. Only here does anything wait, and `timeout_s` count."""

import asyncio
import threading
import time
import weakref
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

from veridical import _forks
from veridical.guard import threads
from veridical.guard.audit import Event
from veridical.guard.checks.base import Call, Steps, Work
from veridical.guard.checks.result import CannotCheck
from veridical.guard.exchange import Conversation, Probe, Requery
from veridical.guard.loop import Review
from veridical.guard.report import Report
from veridical.guard.routes.arrival import RouteTest
from veridical.perception.queue import BusyError, Queue, Ticket
from veridical.perception.scene import Scene
from veridical.reasoning.looks import Compare, Look
from veridical.reasoning.text.answer import Answer

_TURN_S = 0.1
"""Then a long answer gives its thread to the next request, and waits for its turn again."""
_LOOKING_SHARE = 0.85
"""Of `timeout_s`. Then the lines that have been read must do, and the checks get the rest."""
_LEAST_WORK_S = 1
"""Even past `timeout_s`: for a user's check, and for ours on the lines that were read in time."""
_WORKING = _forks.PerProcess(lambda: threading.BoundedSemaphore(64))


class Upstream(Protocol):
    """The calls that the loop may ask for."""

    @property
    def route_calls(self) -> int: ...

    def __call__(self, call: Call) -> Awaitable[object]: ...


class Driver:
    def __init__(
        self, review: Review, queue: Queue, timeout_s: float, tell: Callable[[Event], None]
    ) -> None:
        """Starts perception, which runs while the upstream answers."""
        self.review, self._timeout_s, self._tell = review, timeout_s, tell
        self._ticket = queue.ticket()
        # A stream that is cut off or never read is let go of, and nobody tells us.
        weakref.finalize(self, self._ticket.close).atexit = False
        self._deadline = self._waits_until = self._grace_ends = 0.0
        self._look: Look | None = None
        """That which is being waited for."""
        self._partial: dict[tuple[int, int], Scene] = {}
        with suppress(Exception):  # The check meets it again, and the report says so.
            for steps in review.ahead():
                _run_ahead(self._ticket, review.conversation, steps, _done(None))

    def close(self) -> None:
        """The request has ended, so what perception hasn't begun for it is dropped."""
        self._ticket.close()

    def before_asking(self) -> Report | None:
        self._start_clock()
        with _forks.MOMENT:
            event = self.review.before_asking()
        return self._finish(event, 0) if event else None

    def judge(self, answers: Sequence[Answer]) -> Report:
        """In this thread, with no call to the upstream."""
        self._start_clock()
        steps, outcome = self.review.steps(answers, None, is_live=False), _done(None)
        has_work = self.review.has_work(answers)
        with closing(self):
            while True:
                # With no work it is called on an event loop, which mustn't wait for a fork.
                with _forks.WORK if has_work else nullcontext():
                    step = self._advance(steps, outcome)
                if not isinstance(step, Future):
                    break
                wait([outcome := step], self._waits_until - time.monotonic())
        assert isinstance(step, Event), "only a live review makes calls"
        return self._finish(step, 0)

    async def judge_live(
        self, answers: Sequence[Answer], prompt_tokens: int | None, upstream: Upstream
    ) -> Report:
        """It holds no thread while it waits."""
        if not self.review.has_work(answers):
            return self.judge(answers)
        self._start_clock()
        steps, outcome = self.review.steps(answers, prompt_tokens, is_live=True), _done(None)
        while not isinstance(step := await threads.judging(self._advance, steps, outcome), Event):
            if isinstance(step, Future):
                with suppress(Exception):  # The loop is told how it ended.
                    waiting = asyncio.shield(asyncio.wrap_future(outcome := step))
                    await asyncio.wait_for(waiting, self._waits_until - time.monotonic())
            else:
                start = time.monotonic()
                outcome = _done(await upstream(step))
                self._deadline += time.monotonic() - start
        return await threads.judging(self._finish, step, upstream.route_calls)

    def _start_clock(self) -> None:
        self._deadline = time.monotonic() + self._timeout_s

    def _advance(self, steps: Steps[Event], outcome: Future[Any]) -> Event | Call | Future[Any]:
        """Up to the end, a call, something that must be waited for, or the end of its turn."""
        turn_ends = time.monotonic() + _TURN_S
        while True:
            if self._look and (outcome.cancelled() or not outcome.done()):
                if scene := self._instead(self._look):
                    outcome.cancel()
                    outcome = _done(scene)
                    self._grace_ends = self._grace_ends or time.monotonic() + _LEAST_WORK_S
                elif self._waits_until < self._deadline and not outcome.done():
                    self._waits_until = self._deadline
                    return outcome
            self._look, error = None, _error_of(outcome)
            try:
                step = steps.throw(error) if error else steps.send(outcome.result())
            except StopIteration as stop:
                event: Event = stop.value
                return event
            if isinstance(step, Requery | Probe | RouteTest):
                return step
            self._waits_until = self._deadline
            if step is None:
                is_in_time = time.monotonic() < max(self._deadline, self._grace_ends)
                outcome = _done(None if is_in_time else _out_of_time())
            elif isinstance(step, Work):
                self._waits_until = max(self._deadline, time.monotonic() + _LEAST_WORK_S)
                outcome = _in_a_thread(step.run)
            elif isinstance(step, Look):
                outcome = self._begin(step)
            else:
                left_s = self._deadline - time.monotonic()
                outcome = _start(self._ticket, self.review.conversation, step, left_s)
            if not outcome.done() or time.monotonic() > turn_ends:
                return outcome

    def _begin(self, look: Look) -> Future[Any]:
        if scene := self._partial.get((look.image, look.needs.page)):
            return _done(scene)
        self._look, now = look, time.monotonic()
        self._waits_until = self._deadline - (1 - _LOOKING_SHARE) * self._timeout_s
        is_late = look.may_be_empty and now >= self._waits_until
        left_s = 0 if is_late else self._deadline - now
        return _start(self._ticket, self.review.conversation, look, left_s)

    def _instead(self, look: Look) -> Scene | None:
        """The partial scene for a look that has run out of time, unless it is better to wait."""
        data = self.review.conversation.attachments[look.image].data or b""
        scene, is_being_read = self._ticket.so_far(data, look.needs.page)
        if is_being_read and scene.lines:
            return self._partial.setdefault((look.image, look.needs.page), scene)
        return scene if look.may_be_empty else None

    def _finish(self, event: Event, route_calls: int) -> Report:
        spent_s = self._timeout_s - (self._deadline - time.monotonic())
        timings = {"checks": round(spent_s * 1000, 1)}
        report = event.report.model_copy(update={"route_calls": route_calls, "timings_ms": timings})
        self._tell(replace(event, report=report))
        return report


def _run_ahead(
    ticket: Ticket, conversation: Conversation, steps: Steps[object], outcome: Future[Any]
) -> None:
    with suppress(Exception):  # Also its end.
        step = steps.send(outcome.result())
        assert isinstance(step, Look | Compare)
        following = partial(_run_ahead, ticket, conversation, steps)
        _start(ticket, conversation, step, None).add_done_callback(following)


def _start(
    ticket: Ticket, conversation: Conversation, step: Look | Compare, within_s: float | None
) -> Future[Any]:
    if isinstance(step, Look):
        return ticket.scene(conversation.attachments[step.image].data or b"", step.needs, within_s)
    first, second = (conversation.attachments[at].data or b"" for at in step.images)
    return ticket.comparison(first, second, within_s)


def _error_of(outcome: Future[Any]) -> BaseException | None:
    """What isn't done by now is given up."""
    if outcome.cancel() or not outcome.done():
        return _out_of_time()
    if isinstance(outcome.exception(), BusyError):
        return CannotCheck("busy", "The images ahead of this one would take longer than timeout_s.")
    return outcome.exception()


def _out_of_time() -> CannotCheck:
    return CannotCheck("timeout", "The checks took longer than timeout_s.")


def _done(value: object) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_exception(value) if isinstance(value, Exception) else future.set_result(value)
    return future


def _in_a_thread(run: Callable[[], object]) -> Future[Any]:
    """One of its own, which keeps neither other requests nor the program's exit waiting."""
    if not _WORKING().acquire(blocking=False):
        return _done(CannotCheck("busy", "Too many of your own checks were still running."))
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(run())
        except BaseException as error:  # sys.exit() is a crash too.
            future.set_exception(error if isinstance(error, Exception) else RuntimeError(error))
        finally:
            _WORKING().release()

    threading.Thread(target=work, name="veridical-check", daemon=True).start()
    return future
