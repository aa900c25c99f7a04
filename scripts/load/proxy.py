"""`veridical serve` in its own process, before the faulty upstream."""

import asyncio
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from scripts.load.upstream import upstream

_HOST, _STOP_S = "127.0.0.1", 15

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@dataclass(frozen=True)
class Proxy:
    port: int
    pid: int

    async def connect(self) -> Connection:
        return await asyncio.open_connection(_HOST, self.port)

    async def resident_mb(self) -> float:
        command = ["ps", "-o", "rss=", "-p", str(self.pid)]
        done = await asyncio.to_thread(subprocess.run, command, capture_output=True)
        if not (kb := int(done.stdout or 0)):
            raise SystemExit("The proxy has ended.")
        return kb / 1024


@asynccontextmanager
async def serving(*flags: str) -> AsyncIterator[Proxy]:
    """At its end, the last lines that the proxy logged are shown, but for those of requests."""
    server = await asyncio.start_server(upstream, _HOST, 0, backlog=2048)
    with socket.create_server((_HOST, 0)) as free:
        port = free.getsockname()[1]
    url = f"http://{_HOST}:{server.sockets[0].getsockname()[1]}"
    command = [sys.executable, "-m", "veridical", "serve", f"--upstream={url}", f"--port={port}"]
    with tempfile.TemporaryFile("w+") as log:
        process = await asyncio.create_subprocess_exec(*command, *flags, stderr=log)
        try:
            while not _is_open(port):
                if process.returncode is not None:
                    raise SystemExit("The proxy didn't start.")
                await asyncio.sleep(0.5)
            yield Proxy(port, process.pid)
        finally:
            with suppress(ProcessLookupError, TimeoutError):
                process.terminate()
                await asyncio.wait_for(process.wait(), _STOP_S)
            with suppress(ProcessLookupError):
                process.kill()
            server.close()
            log.seek(0)
            sys.stderr.writelines([line for line in log if "POST '" not in line][-40:])


def _is_open(port: int) -> bool:
    with suppress(OSError), socket.create_connection((_HOST, port)):
        return True
    return False
