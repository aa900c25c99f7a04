"""One run of the suite: starts the processes, and logs each timing as it comes."""

import os
import platform
import signal
import tempfile
import threading
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from rich.console import Console

from veridical._errors import VeridicalError
from veridical._models import require_models_extra
from veridical.benchmarks import log
from veridical.benchmarks.items import Row
from veridical.benchmarks.log import Run, Sample, Timing
from veridical.benchmarks.running.plan import LOG_FILE, revision
from veridical.benchmarks.speed import NAME
from veridical.benchmarks.speed.documents import Documents, can_be_drawn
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
_DOCUMENT_STEPS: dict[str, Callable[[Parts], Iterator[Sample]]] = {
    "3-page PDFs": lambda parts: parts.documents.short_pdfs(),
    "long PDFs": lambda parts: parts.documents.long_pdfs(),
    "dense scans": lambda parts: parts.documents.dense_scans(),
}
_PHOTOS_A_DOCUMENT = 10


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
    steps = _STEPS | (_DOCUMENT_STEPS if can_be_drawn() else {})
    run = _run(setup, settings, setup.data if rows else None, steps)
    with _ending_on_sigterm(), tempfile.TemporaryDirectory() as folder:
        launcher = Launcher(Path(folder), run.settings)
        console.print(f"{NAME}: starting the proxy")
        with launcher.mock() as mock, launcher.guard(mock) as guard:
            traffic, number = Traffic(rows, setup.seed), setup.samples
            few = max(1, number // _PHOTOS_A_DOCUMENT)
            documents = Documents(launcher, guard, Random(setup.seed), few)
            parts = Parts(
                settings, launcher, mock, guard, traffic, documents, litellm, number, setup.delay_s
            )
            log.append(path, run)
            for at, (step, take) in enumerate(steps.items(), 1):
                console.print(f"{NAME}: {step} ({at} of {len(steps)})", highlight=False)
                error = None
                try:
                    for sample in take(parts):
                        log.append(path, Timing(run=run.run, step=step, sample=sample))
                except (VeridicalError, ConnectionError, EOFError, TimeoutError) as failure:
                    error = f"{step}: {str(failure) or type(failure).__name__}"
                log.append(path, Timing(run=run.run, step=step, error=error))
    return run


def _run(setup: Setup, settings: Settings, data: str | None, steps: Iterable[str]) -> Run:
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
        planned=[(step, "") for step in steps],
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
