"""What `serve` does before its first request."""

import gc
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import uvicorn
from fastapi import FastAPI

from tests.fakes import engine_seeing, scene
from veridical._cli import serve
from veridical._cli.main import main
from veridical.perception.models.encoder import Encoder
from veridical.perception.models.runtime import thread_budget
from veridical.server.warming import warm


@pytest.mark.models
def test_warming_runs_perception_and_leaves_no_record(tmp_path, monkeypatch):
    monkeypatch.setattr(gc, "freeze", lambda: None)
    looks, heard, audit = [], [], tmp_path / "audit.jsonl"
    engine = engine_seeing(lambda *_: looks.append(1) or scene(), audit_log=audit)
    engine.listeners.append(heard.append)
    warm(engine)
    assert looks
    assert (heard, audit.read_text()) == ([], "")


@pytest.mark.models
def test_overlapping_calls_to_the_encoder_do_not_mix():
    encode, texts = Encoder(), ["", "Is this a raptor?", "Is a kestrel a raptor?", "a " * 500] * 3
    with ThreadPoolExecutor(4) as pool:
        vectors = [scores for _, scores in pool.map(encode, texts)]
    assert all(np.array_equal(v, encode(text)[1]) for v, text in zip(vectors, texts, strict=True))
    assert len({vector.tobytes() for vector in vectors}) == 4


@pytest.mark.parametrize(("cores", "workers", "each"), [(2, 4, 1), (12, 3, 4), (64, 2, 8)])
def test_workers_share_the_cores(monkeypatch, cores, workers, each):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)
    assert thread_budget(workers) == each


def test_a_worker_that_cannot_start_stops_the_server_with_its_reason(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    flags = ["--upstream=http://127.0.0.1:1", "--port=0", "--workers=2"]
    assert main(["serve", *flags, f"--audit-log={tmp_path / 'no' / 'log'}"]) == 2
    assert "Check audit_log" in capsys.readouterr().err


def test_a_header_with_no_end_is_cut_off():
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        server = uvicorn.Server(uvicorn.Config(FastAPI(), **serve._OPTIONS))
        pool.submit(server.run, [listener])
        try:
            with socket.create_connection(listener.getsockname(), timeout=30) as caller:
                caller.sendall(b"GET / HTTP/1.1\r\nx: " + b"a" * 70_000)
                assert caller.recv(12) == b"HTTP/1.1 400"
        finally:
            server.should_exit = True
