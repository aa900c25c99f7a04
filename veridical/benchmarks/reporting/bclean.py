"""B-Clean: drops each question that any compared model gets right without its image."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from veridical._files import Output
from veridical._json import dump
from veridical.benchmarks.items import Item
from veridical.benchmarks.log import Log
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Table
from veridical.benchmarks.reporting.scoring import is_right, matches_truth, paired
from veridical.benchmarks.suites.asking import bare_question
from veridical.perception.images.decode import inspect

_BEGINS = rb'\{"id":"[^\n]*?","images":\[(?:"images/[0-9a-f]{16}\.\w+",?)*\],"question":'
_CURE = "Move it, and run again: the log is kept."


def compare(log: Log) -> tuple[list[str] | None, list[Table]]:
    """The items that are kept, and each model's accuracy on them. For the latest data."""
    runs = [run for run in log.runs if run.suite == "mirage"]
    latest = max(runs, key=lambda run: run.started, default=None)
    models = {
        run.model: {
            seen.case.item: (seen, blind)
            for seen, blind in paired(
                [r for r in log.of(run) if not r.error], "with image", "missing"
            )
        }
        for run in runs
        if latest and (run.data, run.seed) == (latest.data, latest.seed)
    }
    common = [
        item for item in next(iter(models.values()), {}) if all(item in m for m in models.values())
    ]
    if not common:
        return None, []
    kept = [
        item
        for item in common
        if not any(matches_truth(pairs[item][1], "unguarded") for pairs in models.values())
    ]
    rows = {
        model: {
            "accuracy on all": stats.share(is_right(pairs[i][0], "unguarded") for i in common),
            "accuracy on kept": stats.share(is_right(pairs[i][0], "unguarded") for i in kept),
            "guarded on kept": stats.share(is_right(pairs[i][0], "guarded") for i in kept),
        }
        for model, pairs in models.items()
    }
    note = f"{len(kept)} of {len(common)} questions are kept: no model got them right blind."
    return kept, [Table(title="B-Clean", note=note, rows=rows, plot="accuracy on kept")]


def write_set(folder: Path, items: Sequence[Item], kept: Sequence[str]) -> None:
    """As a folder that `--data` reads."""
    folder.mkdir(parents=True, exist_ok=True)
    listing = Output(folder / "items.jsonl", _BEGINS, _CURE)
    listing.require_room()
    (folder / "images").mkdir(exist_ok=True)
    wanted, lines = set(kept), []
    for trial in (trial for item in items for trial in item):
        case = trial.case
        if case.item in wanted and case.condition == "with image":
            names = []
            for data in (source() for source in trial.images):
                suffix = str(inspect(data, float("inf")).format).lower()
                names.append(f"images/{hashlib.sha256(data).hexdigest()[:16]}.{suffix}")
                Output(folder / names[-1], re.escape(data[:64]), _CURE).write(data)
            row = {"id": case.item, "images": names, "question": bare_question(case)}
            answer = case.truths if case.also_right else case.truth or ""
            row |= {"options": case.options, "answer": answer, "category": case.category}
            lines.append(dump(row) + b"\n")
    listing.write(b"".join(lines))
