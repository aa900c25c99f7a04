"""The audit log: a line for each verdict, with no pixels and no keys."""

import logging
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path
from typing import Any

from veridical import _forks
from veridical._errors import InputError
from veridical._json import Json, dump
from veridical.guard.private import scrubbed
from veridical.guard.report import Report

SCHEMA = 1
_MAX_QUESTION = 2000
_BEGINS = dump({"schema": SCHEMA, "type": "audit"})[:-1]
_HEAD_BYTES = 2**20
_SETTLING_S = 0.02

_log = logging.getLogger("veridical")


@dataclass(frozen=True)
class Event:
    report: Report
    question: str
    images: int
    mode: str
    enforcing: str
    """The verdict that `enforce` gives or would give. "asked again" where only a call can tell."""


class Audit:
    def __init__(self, path: Path) -> None:
        self._path = path.expanduser()
        self._lock = _forks.Lock()
        self._lost = 0
        if self._is_another_file():
            raise InputError(f"{path} is no audit log, so it is left alone. Change audit_log.")
        try:
            self._open().close()
        except OSError as error:
            raise InputError(f"Can't write {path}: {error.strerror}. Check audit_log.") from error

    def __call__(self, event: Event) -> None:
        """Never raises: a full disk must not stop traffic."""
        line = {
            "schema": SCHEMA,
            "type": "audit",
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "mode": event.mode,
            "enforcing": event.enforcing,
            "images": event.images,
            "question": scrubbed(event.question[: 10 * _MAX_QUESTION])[:_MAX_QUESTION],
            "report": scrubbed_report(event.report),
        }
        with self._lock:
            try:
                self._append(dump(line) + b"\n")
            except OSError as error:
                if not self._lost:
                    _log.error("The audit log is losing lines: %s", error)
                self._lost += 1
            else:
                if self._lost:
                    _log.warning("The audit log works again. Lines lost: %d", self._lost)
                self._lost = 0

    def _append(self, line: bytes) -> None:
        # Opened each time, so that the file can be rotated. One write keeps lines whole.
        rest = b"\n" * self._ends_mid_line() + line
        with self._open() as file:
            while rest:  # After a short write, the next one ends the line or says why it can't.
                rest = rest[file.write(rest) :]

    def _ends_mid_line(self) -> bool:
        """Any process may have been cut short, and its half line would spoil the next one."""
        with suppress(OSError):
            if self._path.is_file():
                with self._path.open("rb", buffering=0) as file:
                    file.seek(-1, os.SEEK_END)
                    if file.read(1) != b"\n":
                        time.sleep(_SETTLING_S)  # Another worker may be amid its write.
                        return not file.read(1)
        return False

    def _is_another_file(self) -> bool:
        with suppress(OSError):
            # /dev/stdout may lead to a file that has the process's other output.
            if self._path.is_file() and not self._path.is_relative_to("/dev"):
                with self._path.open("rb") as file:
                    head = file.read(_HEAD_BYTES)
                is_cut = _BEGINS.startswith(head.strip(b"\0\r\n"))
                return not (is_cut or re.search(rb'"type": ?"audit"', head))
        return False

    def _open(self) -> FileIO:
        """A new file is for its owner alone."""
        return FileIO(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600))


def scrubbed_report(report: Report) -> Json:
    """Its fields, with every text scrubbed but the id."""
    fields: Json = _scrubbed_all(report.model_dump()) | {"id": report.id}
    for claim in [*fields["claims"], *(fields["final_claims"] or [])]:
        if claim["tool_call"] is not None:
            _scrub_argument(claim, fields["findings"])
    if fields["final_claims"] and fields["answer"] != report.answer:
        fields["final_claims"] = []
    if fields["original_answer"] != report.original_answer:
        # The claims quote pieces of the answer, and no span holds any longer.
        fields["claims"] = []
        fields["findings"] = [finding | {"span": None} for finding in fields["findings"]]
    return fields


def _scrub_argument(claim: Json, findings: list[Json]) -> None:
    """A password is known by its name, which is only in the claim's path."""
    name = f"{claim['path']}: "
    if (kept := scrubbed(name + claim["text"]).removeprefix(name)) != claim["text"]:
        claim |= {"text": kept, "seen": None}
        for finding in findings:
            if (finding["tool_call"], finding["path"]) == (claim["tool_call"], claim["path"]):
                finding["message"] = kept


def _scrubbed_all(value: Any) -> Any:
    match value:
        case str():
            return scrubbed(value)
        case dict():
            return {name: _scrubbed_all(item) for name, item in value.items()}
        case list() | tuple():
            return [_scrubbed_all(item) for item in value]
    return value
