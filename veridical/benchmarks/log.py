"""log.jsonl: a line each time a suite is run on a model, and a line for each trial or timing.

It is only ever appended to. It holds answers and no grades, so a report can be made again.
"""

import hashlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from veridical._errors import InputError
from veridical._json import Json, dump, load_object, problems
from veridical.benchmarks.items import Case
from veridical.benchmarks.reporting.results import Thumbnail
from veridical.guard.report import Report

SCHEMA = 1


class _Line(BaseModel):
    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    schema_version: int = Field(default=SCHEMA, alias="schema")
    run: str
    """The same for runs that would give a trial the same result."""


class Run(_Line):
    type: Literal["run"] = "run"
    suite: str
    model: str
    upstream: str
    data: str | None
    """None for our own generated items."""
    seed: int
    revision: str
    settings: Json
    request: Json
    """The fields that went with each request."""
    started: str
    planned: list[tuple[str, str]]
    """The item and the condition of each trial."""
    attempt: int = 0
    """How often `--fresh` has begun this setup anew."""
    since: float | None = None
    """When the command that wrote this line began, in seconds since 1970. None in 0.1.0's logs."""

    @property
    def setup(self) -> str:
        """The same for runs that differ only in the guard, its settings, the limit or the arms."""
        data = self.data and Path(self.data).as_posix()
        asked = [self.suite, self.upstream, self.request, data, self.seed]
        return hashlib.sha256(dump(asked)).hexdigest()[:16]


class Outcome(BaseModel, frozen=True):
    answer: str | None
    """None when there is none: the guard rejected it, or the detector has no opinion."""
    extra_calls: int = 0
    added_s: float = 0


class Record(_Line):
    type: Literal["trial"] = "trial"
    case: Case
    images: list[Thumbnail] = []
    digests: list[str] | None = None
    """Of each image or PDF, since `images` may show only some pages. None in an older log."""
    arms: dict[str, Outcome] = {}
    report: Report | None = None
    objections: dict[str, bool] = {}
    """By caution: whether the guard found a fault in the unguarded answer."""
    derived: str | None = None
    """The only answer that the rules allow, if they fix one."""
    replies: dict[str, float] = {}
    """For each reply that it rests on, by request: the `since` of the command that asked."""
    error: str | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.run, self.case.item, self.case.condition


class Sample(BaseModel, frozen=True):
    """What the speed suite measured side by side. Times are in seconds."""

    part: str
    label: str = ""
    verdict: str = ""
    values: dict[str, float]


class Timing(_Line):
    type: Literal["timing"] = "timing"
    step: str
    sample: Sample | None = None
    """None on the line that ends a step."""
    error: str | None = None


@dataclass(frozen=True)
class Log:
    runs: list[Run]
    """The latest of each suite, model and data."""
    records: dict[tuple[str, str, str], Record]
    timings: dict[str, list[Timing]] = field(default_factory=dict)
    """By run."""
    history: list[Run] = field(default_factory=list)
    """Every run's line, the oldest first."""

    def of(self, run: Run) -> list[Record]:
        found = (self.records.get((run.run, *trial)) for trial in run.planned)
        return [record for record in found if record]


def append(path: Path, line: Run | Record | Timing) -> None:
    with path.open("a+b") as file:
        if file.tell():
            file.seek(-1, 2)
        # A killed run may have left half a line.
        lead = b"" if file.read(1) in (b"", b"\n") else b"\n"
        file.write(lead + dump(line.model_dump()) + b"\n")


def read(path: Path) -> Log:
    history = []
    records, timings = {}, dict[str, list[Timing]]()
    for number, fields in lines(path):
        try:
            if fields.get("type") == "run":
                history.append(Run.model_validate(fields))
            elif fields.get("type") == "timing":
                timing = Timing.model_validate(fields)
                timings.setdefault(timing.run, []).append(timing)
            else:
                record = Record.model_validate(fields)
                records[record.key] = record
        except ValidationError as error:
            raise InputError(
                f"Line {number} of {path} is no benchmark record: {problems(error)}."
            ) from error
    latest = {(run.suite, run.model, run.data): run for run in history}
    return Log(list(latest.values()), records, timings, history)


def lines(path: Path) -> Iterator[tuple[int, Json]]:
    """Each whole line of a log, with its number."""
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                fields = load_object(line)
                if fields is None and line.startswith(b'{"schema"'[: len(line.rstrip())]):
                    if line.strip():
                        logging.getLogger("veridical").info("Line %d was cut short.", number)
                elif fields is None or not isinstance(fields.get("schema"), int):
                    raise InputError(f"Line {number} of {path} isn't from a Veridical log.")
                elif fields["schema"] > SCHEMA:
                    raise InputError(f"{path} is from a newer Veridical. Upgrade to read it.")
                else:
                    yield number, fields
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Name a log.jsonl.") from error
