"""The audit log: a line for each verdict, with no pixels and no keys."""

import logging
import os
import re
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from io import FileIO
from pathlib import Path

from veridical._errors import InputError
from veridical._json import dump
from veridical.guard.report import Report

SCHEMA = 1
_MAX_QUESTION = 2000
# An app that loses an image may paste it into the text, and a user may paste a key.
_PRIVATE = re.compile(
    r"(?:[\w+/\\=-]{60,}+\r?\n){2,}+[\w+/=-]*+|[\w+/\\=-]{200,}+|\b(?:sk-|AIza)[\w-]{16,}+",
    re.ASCII,
)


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
        self._lock = threading.Lock()
        self._is_failing = False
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
            "question": _scrubbed(event.question[: 10 * _MAX_QUESTION])[:_MAX_QUESTION],
            "report": _scrubbed_report(event.report).model_dump(),
        }
        with self._lock:
            try:
                # Opened each time, so that the file can be rotated. One write keeps lines whole.
                with self._open() as file:
                    data = b"\n" * self._is_failing + dump(line) + b"\n"
                    self._is_failing = file.write(data) < len(data)
            except OSError as error:
                if not self._is_failing:
                    logging.getLogger("veridical").error("The audit log is losing lines: %s", error)
                self._is_failing = True

    def _open(self) -> FileIO:
        """A new file is for its owner alone."""
        return FileIO(self._path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600))


def _scrubbed(text: str) -> str:
    return _PRIVATE.sub("[removed]", text)


def _scrubbed_report(report: Report) -> Report:
    answers = {name: getattr(report, name) for name in ("answer", "original_answer")}
    update: dict[str, object] = {name: text and _scrubbed(text) for name, text in answers.items()}
    if update != answers:  # The claims quote the answer, and their spans no longer hold.
        update["claims"] = []
    update["findings"] = [
        finding.model_copy(update={"message": _scrubbed(finding.message)})
        for finding in report.findings
    ]
    return report.model_copy(update=update)
