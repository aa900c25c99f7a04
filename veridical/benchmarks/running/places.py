"""Where trials are examined: in this process, or on Ray's workers."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing
from functools import partial
from pathlib import Path
from typing import Any

from veridical._cluster import Pool, beside_us, cluster, result_of
from veridical.benchmarks.log import Record
from veridical.benchmarks.running.examiner import Examiner, Task
from veridical.benchmarks.running.keys import Key
from veridical.benchmarks.running.replies import ReplyCache, Scope, Stored
from veridical.benchmarks.running.runner import Examine
from veridical.benchmarks.running.watch import Watch
from veridical.guard.settings import Settings, for_another_process


@asynccontextmanager
async def here(upstream: str, key: Key, watch: Watch, replies: Path) -> AsyncIterator[Examine]:
    with closing(ReplyCache(replies)) as cache:
        examiner = Examiner(upstream, key, watch, cache)
        try:
            yield examiner
        finally:
            await examiner.endpoint.aclose()


@asynccontextmanager
async def on_ray(
    upstream: str, key: Key, settings: Settings, replies: Path, workers: int
) -> AsyncIterator[Examine]:
    with cluster():
        cache = _FarReplies(beside_us(ReplyCache, replies.resolve()))
        make = partial(_worker, upstream, key, for_another_process(settings), cache)
        with closing(Pool(make, workers, gpus=int(settings.device == "cuda"))) as pool:
            yield lambda task: asyncio.wrap_future(pool.submit(task))


class _FarReplies:
    """The one cache, on the machine that has the output folder."""

    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def get(self, scope: Scope, key: str) -> Stored | None:
        found: Stored | None = result_of(self._actor.get.remote(scope, key))
        return found

    def put(self, scope: Scope, key: str, body: bytes, seconds: float) -> Stored:
        kept: Stored = result_of(self._actor.put.remote(scope, key, body, seconds))
        return kept


def _worker(
    upstream: str, key: Key, settings: dict[str, Any], cache: _FarReplies
) -> Callable[[Task], Record]:
    examiner, loop = (
        Examiner(upstream, key, Watch(Settings(**settings)), cache),
        asyncio.new_event_loop(),
    )
    return lambda task: loop.run_until_complete(examiner(task))
