"""Writes the files that commands make: whole or not at all, and never over someone else's."""

import errno
import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast
from uuid import uuid4

from veridical._errors import InputError

_HEAD_BYTES = 4096
_FOR_ALL = stat.S_IRGRP | stat.S_IROTH


@dataclass(frozen=True)
class Output:
    path: Path
    begins: bytes
    """A regular expression for the start of the files of this kind that Veridical writes."""
    cure: str
    """What the user can do when it can't be written."""
    source: Path | None = None
    """The file whose content it repeats. Unless all may read that, this is its owner's alone."""

    def require_room(self) -> None:
        """Raises `InputError` if writing would fail, or cost the user a file."""
        with self.errors():
            if self.path.is_dir():
                raise _os_error(errno.EISDIR)
            if self.path.exists() and not os.access(self.path, os.W_OK):
                raise _os_error(errno.EACCES)
            if self._is_device():
                return
            if not (folder := self._target().parent).is_dir():
                raise _os_error(errno.ENOENT)
            if not os.access(folder, os.W_OK):
                raise _os_error(errno.EACCES)
            if self.path.exists():
                with self.path.open("rb") as file:
                    head = file.read(_HEAD_BYTES)
                if head and not re.match(self.begins, head, re.DOTALL):
                    raise self.not_ours()

    def write(self, data: bytes) -> None:
        """A file that is replaced keeps its permissions, and a link stays a link."""
        self.require_room()
        with self.errors():
            if self._is_device():
                self.path.write_bytes(data)
                return
            target = self._target()
            draft = target.with_name(f".veridical-{uuid4().hex}")
            mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else 0o666
            mode &= self._most_open()
            try:
                with _open(draft, "xb", mode) as file:
                    if target.exists():  # The umask is for new files.
                        draft.chmod(mode)
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)

    def append(self, lines: bytes) -> None:
        """They begin on a new line, even after a killed writer's half of one."""
        with self.errors(), _open(self.path, "a+b", self._most_open() & 0o666) as file:
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
            file.write(lines if file.read(1) in (b"", b"\n") else b"\n" + lines)

    def not_ours(self) -> InputError:
        return InputError(
            f"{self.path} holds something else than what this command writes, so it is left "
            f"alone. {self.cure}"
        )

    @contextmanager
    def errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"Can't write {self.path}: {error.strerror}. {self.cure}") from error

    def _is_device(self) -> bool:
        """Or a pipe, as /dev/stdout may be."""
        return self.path.exists() and not self.path.is_file()

    def _target(self) -> Path:
        return Path(os.path.realpath(self.path))

    def _most_open(self) -> int:
        # A group's bits can't be copied: the new file may belong to another group.
        if self.source and self.source.exists():
            return 0o777 if self.source.stat().st_mode & _FOR_ALL == _FOR_ALL else 0o700
        return 0o777


def _open(path: Path, how: str, mode: int) -> BinaryIO:
    return cast(BinaryIO, open(path, how, opener=lambda name, flags: os.open(name, flags, mode)))


def _os_error(number: int) -> OSError:
    return OSError(number, os.strerror(number))
