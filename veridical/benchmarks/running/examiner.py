"""Takes one trial through its arms."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from anyio import to_thread

from veridical._errors import InputError, UpstreamError
from veridical._json import Json
from veridical.benchmarks.log import Outcome, Record
from veridical.benchmarks.reporting.scoring import is_right
from veridical.benchmarks.reporting.thumbnails import AMONG_MANY, thumbnails
from veridical.benchmarks.running.arms import Asking
from veridical.benchmarks.running.caller import Caller, Endpoint
from veridical.benchmarks.running.keys import Key
from veridical.benchmarks.running.replies import Replies, Scope
from veridical.benchmarks.running.scripted import Script
from veridical.benchmarks.running.watch import CAUTIONS, Watch
from veridical.benchmarks.suites import SUITES
from veridical.guard.settings import Settings
from veridical.guard.upstreams import open_upstream
from veridical.perception.pdf import is_pdf, page_count


@dataclass(frozen=True)
class Task:
    """All of a trial as plain data, so that it can go to another machine."""

    record: Record
    images: Sequence[bytes]
    arms: Sequence[str]
    suite: str
    request: Json
    scope: Scope


def settings_for(suite: str, settings: Settings) -> Settings:
    return settings.model_copy(update={"rules": settings.rules or SUITES[suite].rules})


class Examiner:
    """For one model under test. `watch` has the guard's models, and may serve several."""

    def __init__(self, upstream: str, key: Key, watch: Watch, replies: Replies) -> None:
        opener = partial(open_upstream, upstream, watch.settings)
        self.endpoint = Endpoint(upstream, opener, key, replies)
        self._first = watch
        self._watches = {watch.settings: watch}

    async def __call__(self, task: Task) -> Record:
        record = await self._examined(task)
        shown = await to_thread.run_sync(thumbnails, task.images, record.report, AMONG_MANY)
        return record.model_copy(update={"images": shown})

    async def _examined(self, task: Task) -> Record:
        record, images, suite = task.record, task.images, SUITES[task.suite]
        watch = self._watch(settings_for(task.suite, self._first.settings))
        pdfs = [data for data in images if record.case.expect == "fields" and is_pdf(data)]
        try:
            for data in pdfs:  # It must open. The guard reads its pages when it needs them.
                await to_thread.run_sync(page_count, data)
            scenes, perception_s = await watch.scenes([i for i in images if i not in pdfs])
        except InputError as error:
            return record.model_copy(update={"error": str(error)})
        prompt = record.case.prompt
        if recorded := record.case.recorded:
            record = await to_thread.run_sync(_replayed, watch, record, images, perception_s)
            if images and record.report and is_right(record, "unguarded"):
                answer, findings = recorded.answer, record.report.findings
                scripted = await Script(watch, record.case, images, answer, findings).outcomes()
                record = record.model_copy(update={"arms": record.arms | scripted})
        else:
            caller = Caller(self.endpoint, task.scope)
            asking = Asking(
                watch.engine,
                caller,
                task.request,
                suite.warning,
                prompt,
                images,
                scenes,
                perception_s,
            )
            try:
                outcomes = {arm: await asking.run(arm) for arm in task.arms}
            except UpstreamError as error:
                return record.model_copy(update={"error": str(error)})
            found = {"arms": outcomes, "report": asking.report, "replies": caller.asked}
            record = record.model_copy(update=found)
        if suite.has_curve and images:
            record = await to_thread.run_sync(_with_objections, watch, record, images)
        if watch.engine.rules and len(images) == 1:
            derived = await to_thread.run_sync(watch.derive, images[0], prompt)
            record = record.model_copy(update={"derived": derived})
        return record

    def _watch(self, settings: Settings) -> Watch:
        if settings not in self._watches:
            self._watches[settings] = Watch(settings)
        return self._watches[settings]


def _replayed(watch: Watch, record: Record, images: Sequence[bytes], perception_s: float) -> Record:
    assert record.case.recorded
    answer, start = record.case.recorded.answer, time.monotonic()
    report = watch.check(images, record.case.prompt, answer, 0)
    guarded = Outcome(
        answer=None if report.verdict == "rejected" else answer,
        added_s=round(perception_s + time.monotonic() - start, 4),
    )
    arms = {"unguarded": Outcome(answer=answer), "guarded": guarded}
    return record.model_copy(update={"arms": arms, "report": report})


def _with_objections(watch: Watch, record: Record, images: Sequence[bytes]) -> Record:
    prompt, answer = record.case.prompt, record.arms["unguarded"].answer or ""
    objections = {
        f"{caution:g}": bool(watch.check(images, prompt, answer, caution).findings)
        for caution in CAUTIONS
    }
    return record.model_copy(update={"objections": objections})
