"""Where the reports of `check --cases` go: to standard output, or to a file that resumes."""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from veridical._cli.casefile import Case
from veridical._errors import InputError
from veridical._json import Json, dump, load_object
from veridical.guard.checks import FAILURE_CODES
from veridical.guard.fingerprint import fingerprint
from veridical.guard.settings import Settings


class Reports:
    def __init__(self) -> None:
        self._stdout = sys.stdout

    def known(self, case: Case) -> Json | None:
        """Its line, if that takes no check."""
        return {"id": case.id, "error": case.error} if case.error else None

    def add(self, case: Case, report: Json) -> None:
        print(dump(report).decode(), file=self._stdout, flush=True)


class ResumableReports(Reports):
    """Lines go to `FILE.partial`, which becomes the file at the end. Both serve the next run."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self._path, self._partial = path, Path(f"{path}.partial")
        self._guard = fingerprint(settings)
        self._earlier: dict[str, Json] = {}

    def __enter__(self) -> Self:
        with self._writing():
            for path in (self._path, self._partial):
                for line in path.read_bytes().splitlines() if path.exists() else ():
                    self._remember(load_object(line) or {}, line, path)
            self._file = self._partial.open("wb", buffering=0)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._writing():
            self._file.close()
            if not failure:
                self._partial.replace(self._path)

    def known(self, case: Case) -> Json | None:
        return super().known(case) or self._earlier.get(self._digest(case))

    def add(self, case: Case, report: Json) -> None:
        line = report if "error" in report else report | {"digest": self._digest(case)}
        with self._writing():
            self._file.write(dump(line) + b"\n")

    def _remember(self, report: Json, line: bytes, path: Path) -> None:
        if "digest" in report and "verdict" in report:
            if FAILURE_CODES.isdisjoint(item["code"] for item in report["unchecked"]):
                self._earlier[report["digest"]] = report
        elif path == self._path and line.strip() and set(report) != {"id", "error"}:
            raise InputError(f"{path} holds something else than our reports. Change --out.")

    def _digest(self, case: Case) -> str:
        images = [hashlib.sha256(image).hexdigest() for image in case.images]
        return hashlib.sha256(self._guard + dump([images, case.question, case.answer])).hexdigest()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Can't write {self._path}: {error.strerror}. Check --out. What is done is kept."
            ) from error
