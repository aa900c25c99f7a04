"""Keeps the guard working in a forked child, which has its parent's memory and not its threads.

A thread that is cut off in Z3, in ONNX Runtime or in an import leaves locks that nobody can reach.
So a fork waits until our threads are between two pieces of work, and the child makes its own of
whatever needs a thread.
"""

# For their own fork hooks, which take locks that our work needs, and so must run after ours.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import threading
from collections import Counter
from collections.abc import Callable
from typing import Generic, TypeVar

_T = TypeVar("_T")
_MOST_WAIT_S = 10


class _Gate:
    """Any number of threads may be inside, but for during a fork. A thread may enter twice."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._inside: Counter[int] = Counter()
        self._forking: set[int] = set()

    def __enter__(self) -> None:
        me = threading.get_ident()
        with self._changed:
            while self._forking and me not in self._forking and me not in self._inside:
                self._changed.wait()
            self._inside[me] += 1

    def __exit__(self, *_: object) -> None:
        me = threading.get_ident()
        with self._changed:
            self._inside[me] -= 1
            if not self._inside[me]:
                del self._inside[me]
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._forking.add(threading.get_ident())
            self._changed.wait_for(lambda: self._inside.keys() <= self._forking, _MOST_WAIT_S)

    def open(self) -> None:
        with self._changed:
            self._forking.discard(threading.get_ident())
            self._changed.notify_all()

    def open_in_child(self) -> None:
        me = threading.get_ident()
        self._changed, self._forking = threading.Condition(), set()
        self._inside = +Counter({me: self._inside[me]})


WORK = _Gate()
"""A fork waits for what runs within `with WORK:`, which must not wait for other such work."""
MOMENT = _Gate()
"""The same for what takes no time. It stays open while a fork waits for `WORK`."""


class PerProcess(Generic[_T]):
    """Call it for this process's own. A parent's is kept: to clean it up could hit the parent."""

    def __init__(self, make: Callable[[], _T]) -> None:
        """Threads that come together may each call `make`. All get the same result."""
        self._make = make
        self._made: dict[int, _T] = {}

    def __call__(self) -> _T:
        pid = os.getpid()
        return self._made[pid] if pid in self._made else self._made.setdefault(pid, self._make())


class Lock:
    """A child finds it free, and what it guards whole."""

    def __init__(self) -> None:
        self._own = PerProcess(threading.Lock)

    def __enter__(self) -> None:
        MOMENT.__enter__()
        try:
            self._own().acquire()
        except BaseException:
            MOMENT.__exit__()
            raise

    def __exit__(self, *_: object) -> None:
        self._own().release()
        MOMENT.__exit__()


BEFORE: list[Callable[[], object]] = []
"""Each is called before a fork, once our threads stand still."""
IN_PARENT: list[Callable[[], object]] = []
IN_CHILD: list[Callable[[], object]] = []


def _call(*steps: Callable[[], object]) -> None:
    for step in steps:
        step()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=lambda: _call(WORK.close, MOMENT.close, *BEFORE),
        after_in_parent=lambda: _call(*IN_PARENT, MOMENT.open, WORK.open),
        after_in_child=lambda: _call(MOMENT.open_in_child, WORK.open_in_child, *IN_CHILD),
    )
