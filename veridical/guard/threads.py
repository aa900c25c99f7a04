"""Where the loop's work on the CPU runs, so that it holds up no event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_T = TypeVar("_T")

_READERS = ThreadPoolExecutor(4, thread_name_prefix="veridical-read")
_JUDGES = ThreadPoolExecutor(4, thread_name_prefix="veridical-judge")
_LATER = ThreadPoolExecutor(64, thread_name_prefix="veridical-later")


async def reading(work: Callable[..., _T], *arguments: object) -> _T:
    return await asyncio.wrap_future(_READERS.submit(work, *arguments))


async def judging(work: Callable[..., _T], *arguments: object) -> _T:
    return await asyncio.wrap_future(_JUDGES.submit(work, *arguments))


def later(work: Callable[[], None]) -> None:
    """Nobody waits for it but the interpreter, before it exits."""
    _LATER.submit(work)
