"""The real command, in its own processes."""

import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi import FastAPI

from tests.fakes import completion, serving

JOKE = {"model": "m", "messages": [{"role": "user", "content": "Tell me a joke."}]}


@pytest.mark.models
@pytest.mark.parametrize("workers", ["1", "2"])
def test_settings_reach_the_workers_and_a_stop_lets_requests_finish(workers):
    upstream, asked, stopped = FastAPI(), threading.Event(), threading.Event()

    @upstream.post("/v1/chat/completions")
    def slow():
        asked.set()
        stopped.wait(60)
        time.sleep(0.5)
        return completion({}, "Ha.").json()

    with serving(upstream) as base, ThreadPoolExecutor() as pool:
        flags = ["--upstream", base, "--port", "0", "--workers", workers, "--token", "t"]
        command = [sys.executable, "-m", "veridical", "serve", *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                lines = (re.search(r"base_url to (\S+)", line) for line in process.stderr)
                url = next(filter(None, lines))[1] + "/chat/completions"
                with httpx.Client(transport=httpx.HTTPTransport(retries=8), timeout=120) as client:
                    assert client.post(url, json=JOKE).status_code == 401
                    reply = pool.submit(
                        client.post, url, json=JOKE, headers={"x-veridical-token": "t"}
                    )
                    assert asked.wait(120)
                    process.send_signal(signal.SIGTERM)
                    stopped.set()
                    assert reply.result().json()["choices"][0]["message"]["content"] == "Ha."
                process.wait(60)
            finally:
                process.terminate()
