"""Where the reports of `check --cases` go: to standard output, or to a file that resumes."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from veridical._cli.checking.casefile import Case
from veridical._errors import InputError
from veridical._files import Output
from veridical._json import Json, dump, load_object
from veridical.guard.fingerprint import fingerprint
from veridical.guard.policy import FAILURE_CODES
from veridical.guard.report import Report
from veridical.guard.settings import Settings

# The fault was the host's, and may be gone. A rule is also undecided for want of a detector, and
# a user's check for want of whatever it consults.
_WORTH_ANOTHER_TRY = FAILURE_CODES | {"no_detector", "rule_unknown", "check_unknown"}
_STARTS = (b'{"schema":', b'{"id":')
_CURE = "Change --out, or move that file."


class Reports:
    def __init__(self) -> None:
        self._stdout = sys.stdout

    def known(self, case: Case) -> Json | None:
        """Its line, if that takes no check."""
        return {"id": case.id, "error": case.error} if case.error else None

    def add(self, case: Case, report: Json) -> None:
        print(dump(report).decode(), file=self._stdout, flush=True)


@contextmanager
def resuming(
    path: Path, settings: Settings, cases: Callable[[], Iterable[Case]]
) -> Iterator[Reports]:
    """Reports that go to `path`, which changes only if the block ends well."""
    out = _lines_file(path)
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is no ordinary file. Change --out, or leave it out.")
    out.require_room()
    target = Path(os.path.realpath(path))
    lock = FileLock(target.with_name(f".{target.name}.lock"), blocking=False)
    with out.errors():
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"Another run is writing to {path}. Wait, or change --out.") from None
    try:
        reports = _Resumable(out, settings)
        reports.require_same(cases)
        yield reports
        reports.finish()
    finally:
        lock.release()


class _Resumable(Reports):
    """No report is ever dropped from all three files, and all serve the next run.

    New lines are appended to `FILE.partial`. At the end, reports that have no place in the new
    `FILE` are appended to `FILE.earlier`, and only then is `FILE` replaced.
    """

    def __init__(self, out: Output, settings: Settings) -> None:
        self._out, self._guard = out, fingerprint(settings)
        self._partial = _lines_file(Path(f"{out.path}.partial"), out.path)
        self._earlier = _lines_file(Path(f"{out.path}.earlier"), out.path)
        set_aside = _read(self._earlier, may_be_cut=True)
        self._finished = _read(out) + _read(self._partial, may_be_cut=True)
        self._set_aside = {report["digest"] for report in set_aside}
        self._by_digest = {report["digest"]: report for report in set_aside + self._finished}
        self._by_name = {_name_of(report): report for report in self._finished}
        self._lines: list[Json] = []

    def require_same(self, cases: Callable[[], Iterable[Case]]) -> None:
        """Cases may have been added or edited, but these must be the ones that were checked."""
        if not self._finished:
            return
        ids, digests, names, unread = set(), set(), set(), ""
        for case in cases():
            unread = unread or (case.error if case.id is None else "")
            ids.add(dump(case.id))
            digests.add(self._digest(case))
            names.add(_name(case.id, case.answer))
        changed = [
            report
            for report in self._finished
            if report["digest"] not in digests and _name_of(report) not in names
        ]
        gone = [report for report in changed if dump(report["id"]) not in ids]
        if others := changed if len(changed) == len(self._finished) else gone:
            if unread:
                raise InputError(f"{unread} Nothing is changed, as it may be a case with a report.")
            files = [str(each.path) for each in (self._out, self._partial) if each.path.exists()]
            raise InputError(
                f"There are reports of other cases than these in {' and '.join(files)}: "
                f"{len(others)}, the first with the id {dump(others[0]['id']).decode()[:80]}. "
                "Change --out, or move them away."
            )

    def known(self, case: Case) -> Json | None:
        if case.error:
            return super().known(case)
        digest, own = self._digest(case), self._by_name.get(_name(case.id, case.answer))
        report = own if own and own["digest"] == digest else self._by_digest.get(digest)
        codes = {item["code"] for item in report.get("unchecked", ())} if report else set()
        return None if codes & _WORTH_ANOTHER_TRY else report

    def add(self, case: Case, report: Json) -> None:
        if "error" not in report:
            report = report | {"digest": self._digest(case)}
            if report != self._by_name.get(_name_of(report)):
                self._partial.append(dump(report) + b"\n")
        elif kept := self._by_name.get(_name(case.id, case.answer)):
            print(f"veridical: {report['error']} Its last report is kept.", file=sys.stderr)
            report = kept
        self._lines.append(report)

    def finish(self) -> None:
        placed = {line.get("digest") for line in self._lines} | self._set_aside
        if replaced := [report for report in self._finished if report["digest"] not in placed]:
            self._earlier.append(_joined(replaced))
            print(
                f"veridical: {len(replaced)} of the old reports no longer apply, and are now in "
                f"{self._earlier.path}.",
                file=sys.stderr,
            )
        self._out.write(_joined(self._lines))
        with self._partial.errors():
            self._partial.path.unlink(missing_ok=True)

    def _digest(self, case: Case) -> str:
        images = [hashlib.sha256(image).hexdigest() for image in case.images]
        return hashlib.sha256(self._guard + dump([images, case.question, case.answer])).hexdigest()


def _lines_file(path: Path, source: Path | None = None) -> Output:
    return Output(path, rb"(?:\xef\xbb\xbf)?\s*\{", _CURE, source)


def _read(file: Output, *, may_be_cut: bool = False) -> list[Json]:
    """Its reports. Raises if it holds anything that isn't ours."""
    with file.errors():
        lines = file.path.read_bytes().splitlines() if file.path.exists() else []
    reports = []
    for line in filter(bytes.strip, lines):
        fields = load_object(line)
        if fields is None:
            rest = line.strip(b"\0")  # A power cut may leave zeros.
            if not (may_be_cut and any(rest.startswith(s[: len(rest)]) for s in _STARTS)):
                raise file.not_ours()
        elif _is_report(fields):
            reports.append(fields)
        elif set(fields) != {"id", "error"}:
            raise file.not_ours()
    return reports


def _is_report(fields: Json) -> bool:
    try:
        Report.model_validate(fields | {"id": ""})  # A case's id is any JSON value.
    except ValidationError:
        return False
    return "id" in fields and isinstance(fields.get("digest"), str)


def _name(case_id: object, answer: str | None) -> bytes:
    """Tells a case whose digest has changed with the guard, or can't be had without its image."""
    return dump([case_id, answer])


def _name_of(report: Json) -> bytes:
    return _name(report["id"], report["original_answer"])


def _joined(lines: Iterable[Json]) -> bytes:
    return b"".join(dump(line) + b"\n" for line in lines)
