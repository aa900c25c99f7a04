"""Runs the trials that the log doesn't have yet, and logs each as it ends."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from veridical._cluster import WorkerError
from veridical._errors import InputError
from veridical.benchmarks import log
from veridical.benchmarks.items import Case, Trial
from veridical.benchmarks.log import Log, Record, Run
from veridical.benchmarks.running.examiner import Task
from veridical.benchmarks.running.replies import Scope

Examine = Callable[[Task], Awaitable[Record]]


@dataclass
class Runner:
    path: Path
    earlier: Log
    run: Run
    arms: Sequence[str]
    examine: Examine
    scope_of: Callable[[Case], Scope]

    async def finish(
        self, trials: Sequence[Trial], concurrency: int, advance: Callable[[], None]
    ) -> None:
        async def work(waiting: Iterator[Trial]) -> None:
            for trial in waiting:
                if record := await self._record(trial):
                    log.append(self.path, record)
                advance()

        waiting = iter(trials)
        workers = [asyncio.ensure_future(work(waiting)) for _ in range(concurrency)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _record(self, trial: Trial) -> Record | None:
        """None if the log has it already."""
        record = Record(run=self.run.run, case=trial.case)
        arms = [arm for arm in self.arms if trial.arms is None or arm in trial.arms]
        try:
            images = [source() for source in trial.images]
        except InputError as error:
            return record.model_copy(update={"error": str(error)})
        digests = [hashlib.sha256(image).hexdigest() for image in images]
        record = record.model_copy(update={"digests": digests})
        if self._is_done(record, arms):
            return None
        scope = self.scope_of(trial.case)
        task = Task(record, images, arms, self.run.suite, self.run.request, scope)
        try:
            return await self.examine(task)
        except WorkerError as error:
            return record.model_copy(update={"error": str(error)})

    def _is_done(self, new: Record, arms: Sequence[str]) -> bool:
        old = self.earlier.records.get(new.key)
        return (
            old is not None
            and old.error is None
            and old.case == new.case
            and (old.digests or [image.sha256 for image in old.images]) == new.digests
            and (new.case.recorded is not None or set(arms) <= set(old.arms))
        )
