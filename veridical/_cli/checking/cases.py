"""`veridical check --cases`: one line out for each line in, here or on Ray's workers."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, closing, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from veridical._cli.checking.casefile import Case, read_cases
from veridical._cli.checking.output import Reports, resuming
from veridical._cli.main import BAD_USE
from veridical._cluster import Pool, WorkerError, cluster
from veridical._errors import InputError
from veridical._json import Json
from veridical.guard.engine import Engine
from veridical.guard.guard import check
from veridical.guard.settings import Settings, for_another_process

_AHEAD_A_WORKER = 4


def check_cases(engine: Engine, path: Path, out: Path | None, workers: int | None) -> int:
    settings, bad = engine.settings, 0
    with ExitStack() as stack:
        try:
            file = stack.enter_context(path.open("rb"))
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}. Check --cases.") from error
        # With --out they are read twice, which a pipe doesn't allow.
        cases = partial(read_cases, list(file) if out else file, path.parent, settings)
        reports = stack.enter_context(resuming(out, settings, cases)) if out else Reports()
        start: Callable[[Case], Future[Json]] = partial(_now, engine)
        if workers:
            stack.enter_context(redirect_stdout(sys.stderr))  # Ray prints its warnings there.
            stack.enter_context(cluster())
            make = partial(_judge_on_a_worker, for_another_process(settings))
            pool = Pool(make, workers, gpus=int(settings.device == "cuda"))
            start = stack.enter_context(closing(pool)).submit
        started = ((case, reports.known(case) or start(case)) for case in cases())
        for case, result in _ahead(started, _AHEAD_A_WORKER * (workers or 0)):
            report = _finished(case, result)
            bad += "error" in report
            reports.add(case, report)
    if bad:
        print(f"veridical: {bad} of the lines in {path} gave an error.", file=sys.stderr)
    return BAD_USE if bad else 0


def _judge(engine: Engine, case: Case) -> Json:
    return check(engine, case.images, case.question, case.answer).model_dump()


def _judge_on_a_worker(settings: dict[str, Any]) -> Callable[[Case], Json]:
    return partial(_judge, Engine(Settings(**settings)))


def _now(engine: Engine, case: Case) -> Future[Json]:
    result: Future[Json] = Future()
    result.set_result(_judge(engine, case))
    return result


def _ahead(started: Iterable[Any], number: int) -> Iterator[Any]:
    """The same items, each given only once so many more have been started."""
    waiting: deque[Any] = deque()
    for item in started:
        waiting.append(item)
        if len(waiting) > number:
            yield waiting.popleft()
    yield from waiting


def _finished(case: Case, result: Json | Future[Json]) -> Json:
    try:
        report = result.result() if isinstance(result, Future) else result
    except WorkerError as error:
        return {"id": case.id, "error": f"Line {case.line}: {error}"}
    return report | {"id": case.id}
