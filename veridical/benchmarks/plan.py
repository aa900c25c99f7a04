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
from veridical.benchmarks.caller import Caller, ReplyCache
from veridical.benchmarks.items import Item
from veridical.benchmarks.log import Log, Run
from veridical.benchmarks.runner import Runner
from veridical.benchmarks.suites import SUITES
from veridical.benchmarks.watch import Watch
from veridical.guard.settings import Settings
from veridical.guard.upstreams import open_upstream
from veridical.reasoning.rules.book import read_text

LOG_FILE = "log.jsonl"
_RECORDED = "recorded answers"
_PACKAGE = Path(__file__).parents[1]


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


async def carry_out(plan: Plan) -> list[Run]:
    path = plan.out / LOG_FILE
    earlier = log.read(path) if path.exists() else Log([], {})
    replies, watch = ReplyCache(plan.out / "replies.sqlite"), Watch(plan.settings)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    runs = []
    for target in plan.targets:
        opener = partial(open_upstream, target.upstream, plan.settings.device)
        caller = Caller(target.upstream, opener, replies)
        try:
            for suite, items in plan.items.items():
                trials = [trial for item in items for trial in item]
                runs.append(run := _run(plan, suite, target))
                if not any(_is_same(run, other) for other in earlier.runs):
                    log.append(path, run)
                settings = _settings(plan, suite)
                own = watch if settings == plan.settings else Watch(settings, watch)
                runner = Runner(path, earlier, run, plan.arms, own, caller)
                with Progress(*columns, console=Console(stderr=True)) as progress:
                    task = progress.add_task(escape(f"{suite} on {run.model}"), total=len(trials))
                    await runner.finish(trials, target.concurrency, partial(progress.advance, task))
        finally:
            await caller.aclose()
    replies.close()
    return runs


def _settings(plan: Plan, suite: str) -> Settings:
    return plan.settings.model_copy(update={"rules": plan.settings.rules or SUITES[suite].rules})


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
    path = _settings(plan, suite).rules
    rules = read_text(path).encode() if path else b""
    return Run(
        **setup,
        run=hashlib.sha256(dump(setup) + rules + _code_digest()).hexdigest()[:16],
        revision=_revision(),
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        planned=[(case.item, case.condition) for case in cases],
    )


def _is_same(new: Run, old: Run) -> bool:
    return (new.run, new.planned) == (old.run, old.planned)


@cache
def _code_digest() -> bytes:
    """A change to the guard makes its results stale, whether or not it was committed."""
    digest = hashlib.sha256()
    for part in ("perception", "reasoning", "guard"):
        for path in sorted((_PACKAGE / part).rglob("*.*")):
            if path.suffix != ".pyc":
                digest.update(path.read_bytes())
    return digest.digest()


@cache
def _revision() -> str:
    parts = [version("veridical"), f"guard {_code_digest().hex()[:8]}"]
    if (_PACKAGE.parent / ".git").exists():
        command = ["git", "-C", str(_PACKAGE), "describe", "--always", "--dirty"]
        try:
            parts.append("git " + subprocess.check_output(command, text=True).strip())
        except (OSError, subprocess.CalledProcessError):
            parts.append("git unknown")
    return ", ".join(parts)
