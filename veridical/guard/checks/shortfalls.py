"""Reports what a check didn't get to see, so that its silence isn't taken for approval."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from veridical.guard.checks.base import Attempt, Check, Request, Steps
from veridical.guard.checks.result import Assessment
from veridical.guard.report import Finding, Unchecked
from veridical.perception.scene import Scene
from veridical.reasoning.text.answer import Answer

_LATE = "Time ran out (timeout_s), so only the text that had been read by then was used."


def with_shortfalls(make: Callable[[Request], Check]) -> Callable[[Request], Check]:
    """A scene that was cut short, and a page that can't be parsed, go into `unchecked`."""
    return partial(_Watched, make)


class _Watched(Check):
    def __init__(self, make: Callable[[Request], Check], request: Request) -> None:
        super().__init__(request)
        self._check = make(request)

    @property
    def applies(self) -> bool:
        return self._check.applies

    def concerns(self, answers: Sequence[Answer]) -> bool:
        return self._check.concerns(answers)

    def ahead(self) -> Iterator[Steps[object]]:
        return self._check.ahead()

    def before_asking(self) -> Finding | None:
        return self._check.before_asking()

    def __call__(self, attempt: Attempt) -> Steps[Assessment]:
        causes: dict[str, str] = {}
        found = yield from _noting(self._check(attempt), causes)
        told = {each.code for each in (*attempt.earlier.unchecked, *found.unchecked)}
        untold = (Unchecked(code=code, message=causes[code]) for code in causes if code not in told)
        return found.then(Assessment(unchecked=tuple(untold))) if causes else found


def _noting(steps: Steps[Assessment], causes: dict[str, str]) -> Steps[Assessment]:
    resume: Callable[[], Any] = partial(next, steps)
    with closing(steps):
        while True:
            try:
                step = resume()
            except StopIteration as stop:
                found: Assessment = stop.value
                return found
            try:
                given = yield step
            except Exception as error:
                resume = partial(steps.throw, error)
                continue
            resume = partial(steps.send, given)
            if isinstance(given, Scene) and given.is_partial:
                causes["timeout"] = _LATE
            if isinstance(given, Scene) and given.cause:
                causes.setdefault("opaque_image", given.cause)
