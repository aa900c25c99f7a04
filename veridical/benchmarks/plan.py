"""From a command's arguments to finished runs in a folder."""

import hashlib
import subprocess
from collections.abc import Sequence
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
from veridical.benchmarks.examiner import settings_for
from veridical.benchmarks.items import Item
from veridical.benchmarks.log import Log, Run
from veridical.benchmarks.places import here, on_ray
from veridical.benchmarks.runner import Runner
from veridical.benchmarks.watch import Watch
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


async def carry_out(plan: Plan) -> list[Run]:
    path, replies = plan.out / LOG_FILE, plan.out / "replies.sqlite"
    earlier = log.read(path) if path.exists() else Log([], {})
    watch, runs = Watch(plan.settings), []
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    for target in plan.targets:
        place = (
            on_ray(target.upstream, plan.settings, replies, plan.workers)
            if plan.workers
            else here(target.upstream, watch, replies)
        )
        # With two a worker, the next trial's images are ready when it ends one.
        at_once = 2 * plan.workers if plan.workers else target.concurrency
        async with place as examine:
            for suite, items in plan.items.items():
                trials = [trial for item in items for trial in item]
                runs.append(run := _run(plan, suite, target))
                if not any(_is_same(run, other) for other in earlier.runs):
                    log.append(path, run)
                runner = Runner(path, earlier, run, plan.arms, examine)
                with Progress(*columns, console=Console(stderr=True)) as progress:
                    task = progress.add_task(escape(f"{suite} on {run.model}"), total=len(trials))
                    await runner.finish(trials, at_once, partial(progress.advance, task))
    return runs


def _run(plan: Plan, suite: str, target: Target) -> Run:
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
    guard = fingerprint(settings_for(suite, plan.settings))
    return Run(
        **setup,
        run=hashlib.sha256(dump(setup) + guard).hexdigest()[:16],
        revision=revision(),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        planned=[(case.item, case.condition) for case in cases],
    )


def _is_same(new: Run, old: Run) -> bool:
    return (new.run, new.planned) == (old.run, old.planned)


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
