"""The event loop on which all sync clients run the relay."""

import asyncio
import selectors
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from veridical import _forks

Result = TypeVar("Result")


def start(work: Coroutine[Any, Any, Result]) -> Future[Result]:
    with _forks.MOMENT, _making():
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(work, loop)


def run(work: Coroutine[Any, Any, Result]) -> Result:
    """Blocks this thread alone. Ctrl-C cancels the work."""
    future = start(work)
    try:
        return future.result()
    finally:
        future.cancel()


class _Selector(selectors.DefaultSelector):
    """The process may fork while the loop is idle, and not in the middle of a callback."""

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        _forks.MOMENT.__exit__()
        try:
            return super().select(timeout)
        finally:
            _forks.MOMENT.__enter__()


def _new_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.SelectorEventLoop(_Selector())

    def run_it() -> None:
        with _forks.MOMENT:
            # Not run_forever: anyio keeps its worker threads only while a main task lives.
            loop.run_until_complete(asyncio.Event().wait())

    threading.Thread(target=run_it, name="veridical", daemon=True).start()
    return loop


_loop = _forks.PerProcess(_new_loop)
_making = _forks.PerProcess(threading.RLock)  # The collector may close a stream at any time.
