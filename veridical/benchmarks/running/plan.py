"""From a command's arguments to finished runs in a folder."""

import hashlib
import subprocess
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress

from veridical._json import Json, dump
from veridical.benchmarks import log
from veridical.benchmarks.items import Item
from veridical.benchmarks.log import Log, Run
from veridical.benchmarks.running.examiner import settings_for
from veridical.benchmarks.running.keys import Key
from veridical.benchmarks.running.places import here, on_ray
from veridical.benchmarks.running.replies import ReplyCache
from veridical.benchmarks.running.reuse import last_attempt, scopes
from veridical.benchmarks.running.runner import Runner
from veridical.benchmarks.running.watch import Watch
from veridical.guard.fingerprint import PACKAGE, code_digest, fingerprint
from veridical.guard.settings import Settings

LOG_FILE = "log.jsonl"
_RECORDED = "recorded answers"


@dataclass(frozen=True)
class Target:
    """A model under test."""

    name: str
    upstream: str
    fields: Json
    concurrency: int
    key: Key


@dataclass(frozen=True)
class Plan:
    items: dict[str, list[Item]]
    """By suite."""
    targets: Sequence[Target]
    arms: Sequence[str]
    settings: Settings
    data: str | None
    seed: int
    out: Path
    workers: int | None = None
    """On Ray."""
    is_fresh: bool = False
    """Whether to ask the model again for what is stored."""


async def carry_out(plan: Plan) -> list[Run]:
    path, replies = plan.out / LOG_FILE, plan.out / "replies.sqlite"
    earlier = log.read(path) if path.exists() else Log([], {})
    since = time.time()
    with closing(ReplyCache(replies)) as stored:
        runs = [
            [_run(plan, suite, target, since, earlier, stored) for suite in plan.items]
            for target in plan.targets
        ]
    # All at once, so that an interrupted fresh run is resumed as one, in every suite and model.
    every = [run for own in runs for run in own]
    for run in every if plan.is_fresh else ():
        log.append(path, run)
    watch = Watch(plan.settings)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    for target, own in zip(plan.targets, runs, strict=True):
        place = (
            on_ray(target.upstream, target.key, plan.settings, replies, plan.workers)
            if plan.workers
            else here(target.upstream, target.key, watch, replies)
        )
        # With two a worker, the next trial's images are ready when it ends one.
        at_once = 2 * plan.workers if plan.workers else target.concurrency
        async with place as examine:
            for run in own:
                trials = [trial for item in plan.items[run.suite] for trial in item]
                if not plan.is_fresh:
                    log.append(path, run)
                runner = Runner(path, earlier, run, plan.arms, examine, scopes(run, earlier))
                with Progress(*columns, console=Console(stderr=True)) as progress:
                    title = escape(f"{run.suite} on {run.model}")
                    task = progress.add_task(title, total=len(trials))
                    await runner.finish(trials, at_once, partial(progress.advance, task))
    return every


def _run(
    plan: Plan, suite: str, target: Target, since: float, earlier: Log, stored: ReplyCache
) -> Run:
    cases = [trial.case for item in plan.items[suite] for trial in item]
    is_replay = all(case.recorded for case in cases)
    setup: Json = {
        "suite": suite,
        "model": _RECORDED if is_replay else target.name,
        "upstream": "" if is_replay else target.upstream,
        "request": {} if is_replay else target.fields,
        "data": plan.data,
        "seed": plan.seed,
        "settings": plan.settings.model_dump(mode="json", exclude={"token"}),
    }
    run = Run(
        **setup,
        run="",
        revision=revision(),
        started=datetime.fromtimestamp(since, UTC).isoformat(timespec="seconds"),
        planned=[(case.item, case.condition) for case in cases],
        since=since,
    )
    attempt = last_attempt(run, earlier, stored) + plan.is_fresh
    guard = fingerprint(settings_for(suite, plan.settings))
    name = hashlib.sha256(dump([setup, attempt]) + guard).hexdigest()[:16]
    started = next((other.started for other in earlier.history if other.run == name), run.started)
    return run.model_copy(update={"run": name, "attempt": attempt, "started": started})


@cache
def revision() -> str:
    parts = [version("veridical"), f"guard {code_digest().hex()[:8]}"]
    if (PACKAGE.parent / ".git").exists():
        command = ["git", "-C", str(PACKAGE), "describe", "--always", "--dirty"]
        try:
            parts.append("git " + subprocess.check_output(command, text=True).strip())
        except (OSError, subprocess.CalledProcessError):
            parts.append("git unknown")
    return ", ".join(parts)
