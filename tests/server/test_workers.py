"""Real worker processes on loopback, with an app that loads no model."""

import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

from tests.server.running import running

pytestmark = pytest.mark.skipif(os.name != "posix", reason="It sends POSIX signals.")

PROGRAM = """
import asyncio, logging, socket, sys
from pathlib import Path
import uvicorn
from veridical import VeridicalError
from veridical.server import workers

workers._ORPHAN_GRACE_S = 0.5

async def app(scope, receive, send):
    if scope["path"] == "/endless":
        print("It is under way.", file=sys.stderr)
        await asyncio.Event().wait()
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body"})

def make():
    if Path(__file__).with_name("fault").exists():
        raise VeridicalError("The models are gone.")
    return uvicorn.Server(uvicorn.Config(app, log_level="error", lifespan="off"))

def announce():
    workers._HUNG_AFTER_S = int(sys.argv[1])
    print(f"base_url to http://127.0.0.1:{listener.getsockname()[1]}/v1", file=sys.stderr)

if __name__ == "__main__":
    logging.basicConfig(level="INFO")
    listener = socket.create_server(("127.0.0.1", 0))
    workers.supervise(make, listener, 2, announce)
"""


@contextmanager
def supervised(folder, hung_after_s=3600):
    (path := folder / "program.py").write_text(PROGRAM)
    with running([sys.executable, path, str(hung_after_s)]) as server:
        yield server


def test_a_dead_worker_is_replaced_without_waiting_to_see_if_it_hangs(tmp_path):
    with supervised(tmp_path) as server:
        for pid in server.workers:
            os.kill(pid, signal.SIGSTOP)  # So it dies with its parent waiting to hear from it.
            server.replace(pid)
        assert httpx.get(server.url, timeout=60).status_code == 200


def test_a_replacement_that_cannot_start_says_why_and_is_tried_again(tmp_path):
    with supervised(tmp_path) as server:
        (tmp_path / "fault").touch()
        os.kill(server.workers[0], signal.SIGKILL)
        server.says(r"exited with status 1\. The models are gone\. Worker \d+ replaces it")
        assert httpx.get(server.url, timeout=60).status_code == 200
        (tmp_path / "fault").unlink()
        server.says("is ready")


def test_a_hung_worker_is_ended_and_replaced(tmp_path):
    with supervised(tmp_path, hung_after_s=2) as server:
        os.kill(pid := server.workers[0], signal.SIGSTOP)
        server.says(f"Worker {pid} has been silent")
        server.says(rf"Worker {pid} was ended by signal 9\. Worker \d+ replaces it")


def test_workers_end_with_a_killed_parent_even_amid_a_request(tmp_path):
    with ThreadPoolExecutor() as pool, supervised(tmp_path) as server:
        endless = pool.submit(httpx.get, f"{server.url}/endless", timeout=120)
        server.says("under way")
        server.process.kill()
        server.last_words()
        assert isinstance(endless.exception(), httpx.RemoteProtocolError)
        socket.create_server(("127.0.0.1", httpx.URL(server.url).port)).close()


def test_ctrl_c_ends_every_process_quietly(tmp_path):
    with supervised(tmp_path) as server:
        os.killpg(server.process.pid, signal.SIGINT)
        assert (server.last_words(), server.process.wait()) == ("", 0)
