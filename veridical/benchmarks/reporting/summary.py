"""Everything that is shown, rebuilt from a log alone."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from veridical._errors import InputError
from veridical._files import Output
from veridical.benchmarks import page, speed
from veridical.benchmarks.log import Log, Record, Run, Timing
from veridical.benchmarks.reporting import bclean, stats
from veridical.benchmarks.reporting.results import CurvePoint, Result, Shown, Summary
from veridical.benchmarks.reporting.scoring import is_right, lost_answers
from veridical.benchmarks.running.reuse import reused
from veridical.benchmarks.speed.tables import tables as speed_tables
from veridical.benchmarks.suites import SUITES

_BEGINS = rb'\{\s*"schema": \d+,\s*"results": \[\s*(?:\{\s*"suite"|\],\s*"comparisons")'
_CURE = "Move it, and run again: the log is kept."
_OUTCOMES = {
    (True, True): "stayed right",
    (True, False): "right → wrong",
    (False, True): "wrong → right",
    (False, False): "stayed wrong",
}
_SYNTHETIC = (
    "These are Veridical's own synthetic items, generated from seed {seed} on freely licensed "
    "sample images. They are not the items of any paper, and the figures are not comparable."
)


def require_room(summary_path: Path, page_path: Path) -> None:
    """Raises `InputError` if `write` would."""
    Output(summary_path, _BEGINS, _CURE).require_room()
    Output(page_path, page.BEGINS, _CURE).require_room()


def write(log: Log, summary_path: Path, page_path: Path, source: Path | None = None) -> Summary:
    """The files are no more readable than `source`, which is the log's."""
    known = [*SUITES, speed.NAME]
    if unknown := [run.suite for run in log.runs if run.suite not in known]:
        raise InputError(
            f"The log has a run of the suite {unknown[0][:80]!r}, and this Veridical has only "
            f"{', '.join(known)}. Use the version that wrote the log."
        )
    require_room(summary_path, page_path)
    kept, comparisons = bclean.compare(log)
    results = [
        _timed(run, log.timings.get(run.run, []))
        if run.suite == speed.NAME
        else _result(run, log.of(run))
        for run in log.runs
    ]
    summary = Summary(results=results, comparisons=comparisons, b_clean=kept)
    cases = [_shown(run, record) for run in log.runs for record in log.of(run)]
    figures = json.dumps(summary.model_dump(), indent=1) + "\n"
    html = page.render("Veridical benchmark", summary, cases)
    Output(summary_path, _BEGINS, _CURE, source).write(figures.encode())
    Output(page_path, page.BEGINS, _CURE, source).write(html.encode())
    return summary


def _result(run: Run, records: Sequence[Record]) -> Result:
    done = [record for record in records if record.error is None]
    return Result(
        suite=run.suite,
        model=run.model,
        source=f"Items from {run.data}." if run.data else _SYNTHETIC.format(seed=run.seed),
        setup=_setup(run) | ({"reused": said} if (said := reused(run, records)) else {}),
        items=len({item for item, _ in run.planned}),
        trials=len(run.planned),
        failed=len(records) - len(done),
        unfinished=len(run.planned) - len(records),
        errors=Counter(record.error for record in records if record.error),
        tables=[*SUITES[run.suite].tables(done), *lost_answers(done)],
        curve=_curve([record for record in done if record.objections]),
    )


def _timed(run: Run, timings: Sequence[Timing]) -> Result:
    """Its items are the samples, and its trials are the steps."""
    samples = [timing.sample for timing in timings if timing.sample]
    errors = Counter(timing.error for timing in timings if timing.error)
    photos = f"from {run.data}" if run.data else "generated from freely licensed sample images"
    return Result(
        suite=run.suite,
        model=run.model,
        source=f"Photos {photos}. The upstream is a mock that answers a question about an image "
        f"after {run.request['delay_s']:g} s. Receipts are generated, and chats model-written.",
        setup=_setup(run),
        items=len(samples),
        trials=len(run.planned),
        failed=errors.total(),
        unfinished=len(run.planned) - (len(timings) - len(samples)),
        errors=errors,
        tables=speed_tables(samples),
    )


def _setup(run: Run) -> dict[str, str]:
    return {
        "revision": run.revision,
        "started": run.started,
        "upstream": run.upstream,
        "seed": str(run.seed),
        "request": json.dumps(run.request),
        "settings": json.dumps(run.settings),
    }


def _curve(records: Sequence[Record]) -> list[CurvePoint]:
    right = [record for record in records if is_right(record, "unguarded")]
    wrong = [record for record in records if not is_right(record, "unguarded")]
    return [
        CurvePoint(
            caution=float(caution),
            caught=stats.share(record.objections[caution] for record in wrong),
            false_alarms=stats.share(record.objections[caution] for record in right),
        )
        for caution in (records[0].objections if records else ())
    ]


def _shown(run: Run, record: Record) -> Shown:
    case, outcome, report = record.case, "failed", record.report
    if record.error is None:
        arm = "guarded" if "guarded" in record.arms else "unguarded"
        outcome = _OUTCOMES[is_right(record, "unguarded"), is_right(record, arm)]
    return Shown(
        question=case.prompt,
        images=record.images,
        report=report,
        outcome=outcome,
        group=f"{run.suite}, {run.model}",
        title=f"{case.item} ({case.condition})",
        truth=case.truth,
        error=record.error or "",
    )
