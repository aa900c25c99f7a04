"""The process that parses PDFs. A file may crash or hang it, and PDFium isn't thread-safe."""

import atexit
import os
import subprocess
import sys
import threading
from typing import Any

from veridical import _forks
from veridical._errors import ModelError
from veridical.perception.pdfium import wire

_START = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from veridical.perception.pdfium.serve import serve; serve()"
)
_MOST_START_S = 60
_KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "WINDIR", "HOME", "LD_", "DYLD_", "PYTHON", "CONDA_")
"""It has no use for the server's keys."""


class Child:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        _CHILDREN.append(self)

    def ask(self, call: dict[str, Any], data: bytes) -> tuple[dict[str, Any], bytearray]:
        """The file is sent only if the child doesn't have it open."""
        with self._lock:
            if self._process and self._process.poll() is not None:
                self.stop()
            process = self._process or self._start()
            reply = self._exchange(process, call, b"", wire.MOST_S)
            return self._exchange(process, call, data, wire.MOST_S) if "send" in reply[0] else reply

    def stop(self) -> None:
        if process := self._process:
            process.kill()
            process.wait()
        self.let_go()

    def let_go(self) -> None:
        """It ends once no process holds its pipe."""
        process, self._process = self._process, None
        if process and process.stdin and process.stdout:
            process.stdin.close()
            process.stdout.close()
            process.poll()  # After a fork, this finds that it is no child of ours.

    def _start(self) -> "subprocess.Popen[bytes]":
        variables = {k: v for k, v in os.environ.items() if k.upper().startswith(_KEPT_VARIABLES)}
        try:
            with _forks.MOMENT:
                process = self._process = subprocess.Popen(
                    [sys.executable, "-c", _START, *map(str, sys.path)],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    env=variables | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
                    start_new_session=True,  # Ctrl-C is for the parent.
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
        except OSError as error:
            raise ModelError(f"The process that reads PDFs can't be started: {error}.") from error
        if self._exchange(process, None, b"", _MOST_START_S)[0]:
            raise ModelError(
                "The process that reads PDFs ended as it began. "
                "Run: pip install --force-reinstall pypdfium2"
            )
        return process

    def _exchange(
        self,
        process: "subprocess.Popen[bytes]",
        call: dict[str, Any] | None,
        data: bytes,
        within_s: float,
    ) -> tuple[dict[str, Any], bytearray]:
        assert process.stdin and process.stdout
        is_late = threading.Event()

        def give_up() -> None:
            is_late.set()
            process.kill()

        timer = threading.Timer(within_s, give_up)
        timer.daemon = True
        timer.start()
        try:
            if call:
                wire.send(process.stdin, call, data)
            return wire.receive(process.stdout)
        except BaseException as error:  # After an interrupt, its reply would go to the next call.
            self.stop()
            if not isinstance(error, EOFError | OSError | ValueError):
                raise
            return {"refused": "slow" if is_late.is_set() else "crashed"}, bytearray()
        finally:
            timer.cancel()


_CHILDREN: list[Child] = []
own = _forks.PerProcess(Child)


def _let_go() -> None:
    for child in _CHILDREN:
        child.let_go()


_forks.IN_CHILD.append(_let_go)
atexit.register(lambda: own().stop())
