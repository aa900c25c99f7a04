"""A server in its own processes, followed through its log."""

import os
import re
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue

PATIENCE_S = 240


class Running:
    def __init__(self, process):
        self.process, self._lines, self._heard = process, SimpleQueue(), ""
        threading.Thread(target=self._read, daemon=True).start()
        self.url = self.says(r"base_url to (\S+)/v1")[1]
        self.workers = [int(pid) for pid in re.findall(r"Worker (\d+) is ready", self._heard)]

    def says(self, pattern):
        """Waits for the next line that matches."""
        while line := self._lines.get(timeout=PATIENCE_S):
            self._heard += line
            if match := re.search(pattern, line):
                return match
        raise AssertionError(f"It ended without saying {pattern!r}:\n{self._heard}")

    def last_words(self):
        """Waits until no process holds the log, which is when all of them have ended."""
        return "".join(iter(lambda: self._lines.get(timeout=PATIENCE_S), ""))

    def replace(self, pid):
        os.kill(pid, signal.SIGKILL)
        new = self.says(rf"Worker {pid} was ended by signal 9\. Worker (\d+) replaces it")[1]
        self.says(f"Worker {new} is ready")

    def _read(self):
        for line in self.process.stderr:
            self._lines.put(line)
        self._lines.put("")


@contextmanager
def running(command):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment, start_new_session=True
    ) as process:
        try:
            yield Running(process)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
