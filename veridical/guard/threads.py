"""Where the loop's work on the CPU runs, so that it holds up no event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from veridical._forks import WORK, PerProcess

_T = TypeVar("_T")

_READERS = PerProcess(lambda: ThreadPoolExecutor(4, thread_name_prefix="veridical-read"))
_JUDGES = PerProcess(lambda: ThreadPoolExecutor(4, thread_name_prefix="veridical-judge"))
_LATER = PerProcess(lambda: ThreadPoolExecutor(64, thread_name_prefix="veridical-later"))


def _between_forks(work: Callable[..., _T], *arguments: object) -> _T:
    with WORK:
        return work(*arguments)


async def reading(work: Callable[..., _T], *arguments: object) -> _T:
    return await asyncio.wrap_future(_READERS().submit(_between_forks, work, *arguments))


async def judging(work: Callable[..., _T], *arguments: object) -> _T:
    return await asyncio.wrap_future(_JUDGES().submit(_between_forks, work, *arguments))


def later(work: Callable[[], None]) -> None:
    """Nobody waits for it but the interpreter, before it exits."""
    _LATER().submit(work)
