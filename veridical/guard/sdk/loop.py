"""The event loop on which all sync clients run the relay."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

Result = TypeVar("Result")

# By process, because a forked child has its parent's loop and not the thread that runs it.
_loops: dict[int, asyncio.AbstractEventLoop] = {}
_lock = threading.RLock()


def start(work: Coroutine[Any, Any, Result]) -> Future[Result]:
    return asyncio.run_coroutine_threadsafe(work, _loops.get(os.getpid()) or _new_loop())


def run(work: Coroutine[Any, Any, Result]) -> Result:
    """Blocks this thread alone. Ctrl-C cancels the work."""
    future = start(work)
    try:
        return future.result()
    finally:
        future.cancel()


def _new_loop() -> asyncio.AbstractEventLoop:
    with _lock:
        if os.getpid() not in _loops:
            loop = asyncio.new_event_loop()
            # Not run_forever: anyio keeps its worker threads only while a main task lives.
            forever = asyncio.Event().wait()
            threading.Thread(
                target=loop.run_until_complete, args=(forever,), name="veridical", daemon=True
            ).start()
            _loops[os.getpid()] = loop
        return _loops[os.getpid()]
