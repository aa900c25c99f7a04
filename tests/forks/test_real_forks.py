"""Wrapped clients and a `Guard` guard, and exit, in a forked child. With the real models."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from fastapi import FastAPI, Request

from tests.fakes import completion, serving

pytestmark = [pytest.mark.models, pytest.mark.skipif(sys.platform != "linux", reason="forks")]

HANG_S = 400
CAUGHT = ["contradicted"] * 3


@pytest.fixture(scope="module")
def upstream():
    """It keeps connections open, so that a child inherits them."""
    app = FastAPI()

    @app.post("/chat/completions")
    async def deny(request: Request):
        return completion(await request.json(), "No.").json()

    with serving(app) as url:
        yield url


@contextmanager
def running(*arguments, upstream, parent, **options):
    environment = os.environ | {"UPSTREAM": upstream, "PARENT": parent, "OMP_NUM_THREADS": "2"}
    with subprocess.Popen(
        [sys.executable, "-m", *arguments],
        cwd=Path(__file__).parents[2],
        env=environment,
        start_new_session=True,
        **options,
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.mark.parametrize("parent", ["unused", "checking"])
def test_a_forked_pool(upstream, parent, tmp_path, monkeypatch):
    monkeypatch.setenv("VERIDICAL_AUDIT_LOG", str(log := tmp_path / "audit.jsonl"))
    program = "tests.forks.program"
    with running(program, upstream=upstream, parent=parent, stdout=subprocess.PIPE) as process:
        told = json.loads(process.communicate(timeout=HANG_S)[0])
    assert (process.returncode, told["exit"]) == (0, 0)
    assert told["results"] == [CAUGHT] * max(2, len(told["results"]))
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert len(lines) == 3 * len(told["results"]) + (parent == "checking")


def test_gunicorn_with_preload(upstream):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, fd = f"http://127.0.0.1:{listener.getsockname()[1]}", listener.fileno()
        command = [
            "gunicorn",
            "--preload",
            "--no-control-socket",
            "--workers=2",
            f"--bind=fd://{fd}",
        ]
        # With these, it would outwait the test before it killed a worker that hangs.
        command += [f"--timeout={2 * HANG_S}", f"--graceful-timeout={2 * HANG_S}"]
        app = "tests.forks.program:app"
        with running(*command, app, upstream=upstream, parent="used", pass_fds=[fd]) as process:
            with ThreadPoolExecutor(2) as pool:
                replies = [*pool.map(lambda _: httpx.get(url, timeout=HANG_S), range(2))]
            process.terminate()
            assert process.wait(HANG_S) == 0
    assert [reply.json() for reply in replies] == [CAUGHT] * 2
