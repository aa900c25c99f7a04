"""The real command, in its own processes."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi import FastAPI

from tests.fakes import closed_port, completion, serving
from tests.server.running import running

pytestmark = pytest.mark.models

SERVE = [sys.executable, "-m", "veridical", "serve", "--port=0"]
JOKE = {"model": "m", "messages": [{"role": "user", "content": "Tell me a joke."}]}
RULE = '[[rule]]\nname = "It is {0}"\nrequire = "answer == {0}"\n'
CALIBRATION = """
schema = 1
detector = "facebook/detr-resnet-50"
absent_below = 0.3
possible_from = 0.05
sure_from = 0.6
further_sure_from = 0.97
labels = ["dog"]
"""


@pytest.mark.parametrize("workers", ["1", "2"])
def test_settings_reach_the_workers_and_a_stop_lets_requests_finish(workers):
    upstream, asked, stopped = FastAPI(), threading.Event(), threading.Event()

    @upstream.post("/v1/chat/completions")
    def slow():
        asked.set()
        stopped.wait(60)
        time.sleep(0.5)
        return completion({}, "Ha.").json()

    with (
        serving(upstream) as base,
        ThreadPoolExecutor() as pool,
        running([*SERVE, "--upstream", base, "--workers", workers, "--token", "t"]) as server,
    ):
        url, token = f"{server.url}/v1/chat/completions", {"x-veridical-token": "t"}
        assert httpx.post(url, json=JOKE, timeout=120).status_code == 401
        reply = pool.submit(httpx.post, url, json=JOKE, headers=token, timeout=120)
        assert asked.wait(120)
        server.process.terminate()
        stopped.set()
        assert reply.result().json()["choices"][0]["message"]["content"] == "Ha."
        assert "replaces" not in server.last_words()


def test_a_replacement_runs_on_the_files_as_they_were_at_the_start(tmp_path):
    rules, calibration, config = (tmp_path / f"{name}.toml" for name in ("r", "c", "settings"))
    rules.write_text(RULE.format(1))
    calibration.write_text(CALIBRATION)
    config.write_text(f"rules = '{rules}'\ncalibration = '{calibration}'\n")
    with (
        closed_port() as base,
        running([*SERVE, f"--upstream={base}", "--workers=2", f"--config={config}"]) as server,
    ):
        rules.write_text(RULE.format(2))
        calibration.unlink()
        config.write_text('mode = "shadow"')
        first, second = server.workers
        server.replace(first)
        os.kill(second, signal.SIGSTOP)  # Only the replacement can answer.
        cases = ({"question": "Pick a number.", "answer": answer} for answer in "12")
        replies = (httpx.post(f"{server.url}/veridical/check", json=c, timeout=120) for c in cases)
        assert [reply.json()["verdict"] for reply in replies] == ["pass", "rejected"]
