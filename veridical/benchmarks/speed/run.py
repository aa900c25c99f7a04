"""One run of the suite: starts the processes, and logs each timing as it comes."""

import os
import platform
import signal
import tempfile
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from rich.console import Console

from veridical._errors import VeridicalError
from veridical._models import require_models_extra
from veridical.benchmarks import log
from veridical.benchmarks.items import Row
from veridical.benchmarks.log import Run, Timing
from veridical.benchmarks.running.plan import LOG_FILE, revision
from veridical.benchmarks.speed import NAME
from veridical.benchmarks.speed.parts import Parts
from veridical.benchmarks.speed.processes import Launcher, find_litellm
from veridical.benchmarks.speed.traffic import Traffic
from veridical.guard.settings import Settings
from veridical.perception.models.runtime import thread_budget

_STEPS = {
    "photos": Parts.photos,
    "12-megapixel photos": Parts.large_photos,
    "receipts": Parts.receipts,
    "text-only chats": Parts.chats,
    "tool results": Parts.tool_results,
    "memory": Parts.memory,
    "commands": Parts.commands,
    "floors": Parts.floors,
    "images a second": Parts.scenes,
}


@dataclass(frozen=True)
class Setup:
    settings: Settings
    rows: Sequence[Row]
    data: str | None
    seed: int
    samples: int
    """Of new photos. The other numbers follow from it."""
    out: Path
    delay_s: float = 2


def measure(setup: Setup) -> Run:
    """A step that fails is logged, and the others go on."""
    # Made-up requests don't belong in the user's audit log, and a loopback run needs no token.
    settings = setup.settings.model_copy(update={"token": None, "audit_log": None})
    rows = list({row.picture or row.id: row for row in setup.rows if row.images}.values())
    if not rows:
        require_models_extra("Without photos from --data, the speed suite")
    litellm, path, console = find_litellm(), setup.out / LOG_FILE, Console(stderr=True)
    run = _run(setup, settings, setup.data if rows else None)
    with _ending_on_sigterm(), tempfile.TemporaryDirectory() as folder:
        launcher = Launcher(Path(folder), run.settings)
        console.print(f"{NAME}: starting the proxy")
        with launcher.mock() as mock, launcher.guard(mock) as guard:
            traffic = Traffic(rows, setup.seed)
            parts = Parts(
                settings, launcher, mock, guard, traffic, litellm, setup.samples, setup.delay_s
            )
            log.append(path, run)
            for at, (step, take) in enumerate(_STEPS.items(), 1):
                console.print(f"{NAME}: {step} ({at} of {len(_STEPS)})", highlight=False)
                error = None
                try:
                    for sample in take(parts):
                        log.append(path, Timing(run=run.run, step=step, sample=sample))
                except (VeridicalError, ConnectionError, EOFError, TimeoutError) as failure:
                    error = f"{step}: {str(failure) or type(failure).__name__}"
                log.append(path, Timing(run=run.run, step=step, error=error))
    return run


def _run(setup: Setup, settings: Settings, data: str | None) -> Run:
    return Run(
        run=uuid.uuid4().hex[:16],  # Timings from two sittings can't be compared, so none is kept.
        suite=NAME,
        model=f"{platform.machine()}, {os.cpu_count()} CPUs, device {settings.device}",
        upstream="a mock on loopback",
        data=data,
        seed=setup.seed,
        revision=revision(),
        settings=settings.model_dump(mode="json", exclude={"token", "audit_log"}),
        request={"delay_s": setup.delay_s, "samples": setup.samples, "threads": thread_budget()},
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        planned=[(step, "") for step in _STEPS],
    )


@contextmanager
def _ending_on_sigterm() -> Iterator[None]:
    """Like Ctrl-C, so that the children are ended."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
