"""Several processes that serve one socket. One that ends is replaced, and none outlives its parent.

uvicorn's own supervisor waits out its whole health check for a worker that dies amid one, and its
workers never learn of its end.
"""

import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection

import uvicorn

from veridical._errors import VeridicalError

MakeServer = Callable[[], uvicorn.Server]
"""It is pickled, and called in each worker."""

_BEAT_S = 0.25
_HUNG_AFTER_S = 60
_RETRY_AFTER_S = 1
_ORPHAN_GRACE_S = 5
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGBREAK")  # The last is Windows' own.

_log = logging.getLogger("veridical")


def supervise(
    make_server: MakeServer, listener: socket.socket, number: int, on_ready: Callable[[], None]
) -> None:
    """Until a signal stops it. Raises `VeridicalError` if one of the first workers can't start."""
    stops: list[int] = []
    handlers = {
        each: signal.signal(each, lambda received, _: stops.append(received))
        for each in signal.Signals
        if each.name in _STOP_SIGNALS
    }
    workers: list[_Worker] = []
    try:
        workers.extend(_Worker(make_server, listener) for _ in range(number))
        while not all(worker.is_ready for worker in workers):
            _listen(workers)
            if stops:
                return
            if ended := next((worker for worker in workers if worker.has_ended), None):
                raise VeridicalError(ended.error or f"A worker {ended.fate} as the server started.")
        on_ready()
        while True:
            _listen(workers)
            if stops:
                return
            for at, worker in enumerate(workers):
                if worker.has_ended:
                    workers[at] = _replacement(worker, make_server, listener)
    finally:
        listener.close()  # Or callers would queue on it while the workers finish.
        for worker in workers:
            worker.process.terminate()
        while not all(worker.has_ended for worker in workers):
            _listen(workers)
        for each, handler in handlers.items():
            signal.signal(each, handler)


class _Worker:
    """As its parent sees it."""

    def __init__(self, make_server: MakeServer, listener: socket.socket) -> None:
        context = get_context("spawn")
        self._line, theirs = context.Pipe(duplex=False)
        self.process = context.Process(target=_work, args=(make_server, listener, theirs))
        with theirs:
            self.process.start()
        self.is_ready = self.has_ended = False
        self.error = ""
        self._began = time.monotonic()
        # Counted and not timed, so that a machine that was suspended doesn't look hung.
        self._missed_beats = 0

    def hear(self) -> None:
        self.has_ended = not self.process.is_alive()  # First, so that its last words are read.
        self._missed_beats += 1
        with suppress(EOFError, OSError):
            while self._line.poll():
                self._note(self._line.recv())
        if not self.has_ended and self._missed_beats == _HUNG_AFTER_S / _BEAT_S:
            _log.error("Worker %d has been silent for %g s.", self.process.pid, _HUNG_AFTER_S)
            self.process.kill()

    @property
    def fate(self) -> str:
        status = self.process.exitcode or 0
        return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"

    def _note(self, said: bool | str) -> None:
        self._missed_beats = 0
        if isinstance(said, str):
            self.error = said
        elif said and not self.is_ready:
            self.is_ready, took_s = True, time.monotonic() - self._began
            _log.info("Worker %d is ready, after %.1f s.", self.process.pid, took_s)


def _listen(workers: list[_Worker]) -> None:
    time.sleep(_BEAT_S)
    for worker in workers:
        worker.hear()


def _replacement(ended: _Worker, make_server: MakeServer, listener: socket.socket) -> _Worker:
    if not ended.is_ready:  # The next may well fail in the same way.
        time.sleep(_RETRY_AFTER_S)
    new = _Worker(make_server, listener)
    _log.error(
        "Worker %d %s. %sWorker %d replaces it.",
        ended.process.pid,
        ended.fate,
        ended.error and f"{ended.error} ",
        new.process.pid,
    )
    return new


def _work(make_server: MakeServer, listener: socket.socket, line: Connection) -> None:
    """A worker's life. It tells its parent whether it is ready, or why it never will be."""
    server: uvicorn.Server | None = None
    sending = threading.Lock()

    def tell(news: bool | str) -> None:
        with sending:
            line.send(news)

    def beat() -> None:
        with suppress(OSError):  # The pipe breaks when the parent ends, however it ends.
            while True:
                tell(server is not None and server.started)
                time.sleep(_BEAT_S)
        signal.raise_signal(signal.SIGTERM)  # It frees the port, and lets requests finish.
        time.sleep(_ORPHAN_GRACE_S)
        os._exit(1)

    threading.Thread(target=beat, name="veridical-heartbeat", daemon=True).start()
    try:
        server = make_server()
        server.config.workers = 2  # On Windows uvicorn shares a socket only if it has company.
        server.run([listener])
    except VeridicalError as error:
        tell(str(error))
        raise SystemExit(1) from None
    except KeyboardInterrupt:  # Ctrl-C reaches every process of the terminal's group.
        pass
