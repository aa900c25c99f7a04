"""Runs the trials that the log doesn't have yet, and logs each as it ends."""

import asyncio
import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from anyio import to_thread

from veridical._errors import InputError, UpstreamError
from veridical.benchmarks import log
from veridical.benchmarks.arms import Asking
from veridical.benchmarks.caller import Caller
from veridical.benchmarks.items import Trial
from veridical.benchmarks.log import Log, Outcome, Record, Run
from veridical.benchmarks.suites import SUITES
from veridical.benchmarks.thumbnails import thumbnail
from veridical.benchmarks.watch import CAUTIONS, Watch
from veridical.perception.scene import Scene


@dataclass
class Runner:
    path: Path
    earlier: Log
    run: Run
    arms: Sequence[str]
    watch: Watch
    caller: Caller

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
            if self._is_done(record, images, arms):
                return None
            record = record.model_copy(update={"images": [*map(thumbnail, images)]})
            scenes, perception_s = await self.watch.scenes(images)
        except InputError as error:
            return record.model_copy(update={"error": str(error)})
        try:
            if trial.case.recorded:
                record = await to_thread.run_sync(self._replay, record, images, perception_s)
            else:
                record = await self._ask(record, images, scenes, perception_s, arms)
        except UpstreamError as error:
            return record.model_copy(update={"error": str(error)})
        if SUITES[self.run.suite].has_curve and images:
            record = await to_thread.run_sync(self._add_objections, record, images)
        if self.watch.engine.rules and len(images) == 1:
            derived = await to_thread.run_sync(self.watch.derive, images[0], trial.case.prompt)
            record = record.model_copy(update={"derived": derived})
        return record

    def _is_done(self, new: Record, images: Sequence[bytes], arms: Sequence[str]) -> bool:
        old = self.earlier.records.get(new.key)
        digests = [hashlib.sha256(image).hexdigest() for image in images]
        return (
            old is not None
            and old.error is None
            and old.case == new.case
            and [image.sha256 for image in old.images] == digests
            and (new.case.recorded is not None or set(arms) <= set(old.arms))
        )

    async def _ask(
        self,
        record: Record,
        images: Sequence[bytes],
        scenes: Sequence[Scene],
        perception_s: float,
        arms: Sequence[str],
    ) -> Record:
        asking = Asking(
            self.watch.engine,
            self.caller,
            self.run.request,
            SUITES[self.run.suite].warning,
            record.case.prompt,
            images,
            scenes,
            perception_s,
        )
        outcomes = {arm: await asking.run(arm) for arm in arms}
        return record.model_copy(update={"arms": outcomes, "report": asking.report})

    def _replay(self, record: Record, images: Sequence[bytes], perception_s: float) -> Record:
        assert record.case.recorded
        answer, start = record.case.recorded.answer, time.monotonic()
        report = self.watch.check(images, record.case.prompt, answer, 0)
        guarded = Outcome(
            answer=None if report.verdict == "rejected" else answer,
            added_s=round(perception_s + time.monotonic() - start, 4),
        )
        arms = {"unguarded": Outcome(answer=answer), "guarded": guarded}
        return record.model_copy(update={"arms": arms, "report": report})

    def _add_objections(self, record: Record, images: Sequence[bytes]) -> Record:
        prompt, answer = record.case.prompt, record.arms["unguarded"].answer or ""
        objections = {
            f"{caution:g}": bool(self.watch.check(images, prompt, answer, caution).findings)
            for caution in CAUTIONS
        }
        return record.model_copy(update={"objections": objections})
