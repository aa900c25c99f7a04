"""The processes of a run. All listen on loopback, and end with the block that starts them."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx

from veridical._errors import InputError, UpstreamError
from veridical._json import Json, dump
from veridical.benchmarks.speed.client import HOST

KEY = f"sk-{secrets.token_hex(16)}"
"""For LiteLLM, which serves nobody without one. Every request carries it."""

_START_S, _STOP_S = 900, 10  # A first start downloads and exports the models.
# What LiteLLM fetches from the internet unless it is told to use its own copies.
_LITELLM_DOWNLOADS = (
    *("MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS"),
    *("BLOG_POSTS", "POLICY_TEMPLATES"),
)
# Any other variable could give it a database, a callback or a provider to call.
_LITELLM_INHERITS = ("PATH", "HOME", "LANG", "TMPDIR", "SYSTEMROOT", "USERPROFILE")


@dataclass(frozen=True)
class Child:
    name: str
    process: subprocess.Popen[bytes]
    log: Path
    port: int = 0

    def ask(self) -> Json:
        """For our own programs, which answer each line with one of JSON."""
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            os.write(self.process.stdin.fileno(), b"\n")
        if not (line := self.process.stdout.readline()):
            raise self._failure("ended")
        return dict(json.loads(line))

    def await_port(self, path: str | None = None) -> None:
        """Until it takes connections, and gives 200 at `path` if there is one."""
        deadline = time.monotonic() + _START_S
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(OSError, httpx.TransportError):
                socket.create_connection((HOST, self.port)).close()
                url = f"http://{HOST}:{self.port}{path}"
                if path is None or httpx.get(url, trust_env=False).is_success:
                    return
            time.sleep(0.1)
        raise self._failure("didn't start")

    def _failure(self, what: str) -> UpstreamError:
        last = self.log.read_text("utf-8", "replace").strip().rpartition("\n")[2]
        return UpstreamError(f"{self.name} {what}: {last[:400] or 'it gave no reason'}")


def find_litellm() -> str | None:
    named = os.environ.get("LITELLM_BIN")
    found = shutil.which(Path(named or "litellm").expanduser())
    if named and not found:
        raise InputError(f"LITELLM_BIN is {named}, which is no program. Name LiteLLM's command.")
    return found and str(Path(found).absolute())


@dataclass(frozen=True)
class Launcher:
    folder: Path
    """For scratch files."""
    settings: Json

    @property
    def config(self) -> str:
        """The flag that gives the settings. None comes from the environment."""
        given = {name: value for name, value in self.settings.items() if value is not None}
        lines = (f"{k} = {json.dumps(value, ensure_ascii=False)}\n" for k, value in given.items())
        (path := self.folder / "veridical.toml").write_text("".join(lines), encoding="utf-8")
        return f"--config={path}"

    @property
    def environment(self) -> dict[str, str]:
        kept = {k: v for k, v in os.environ.items() if not k.upper().startswith("VERIDICAL_")}
        direct = ",".join(filter(None, [kept.get("no_proxy") or kept.get("NO_PROXY"), HOST]))
        return kept | {"no_proxy": direct}

    @contextmanager
    def mock(self) -> Iterator[Child]:
        port = _free_port()
        with self._running("The mock", _ours("mock", port), self.environment, port) as child:
            child.await_port()
            yield child

    @contextmanager
    def guard(self, upstream: Child) -> Iterator[Child]:
        port = _free_port()
        flags = (f"--upstream=http://{HOST}:{upstream.port}", f"--host={HOST}", f"--port={port}")
        command = _ours("watched", self.folder, "serve", self.config, *flags)
        with self._running("veridical serve", command, self.environment, port) as child:
            child.await_port("/readyz")
            yield child

    @contextmanager
    def stock(self, photo: Path, *, is_ocr_only: bool = False) -> Iterator[Child]:
        # Or the time that torch's idle threads spin would count as work.
        environment = self.environment | {"OMP_WAIT_POLICY": "PASSIVE"}
        models = ["RapidOCR"] if is_ocr_only else ["DETR", "RapidOCR"]
        command = _ours("stock", photo, *models)
        with self._running(f"Stock {models[0]}", command, environment) as child:
            yield child

    @contextmanager
    def litellm(self, program: str, upstream: Child) -> Iterator[Child]:
        port, path = _free_port(), self.folder / "litellm.yaml"
        route = {"model": "openai/mock", "api_base": f"http://{HOST}:{upstream.port}/v1"}
        config = {
            "model_list": [{"model_name": "mock", "litellm_params": route | {"api_key": "none"}}],
            "litellm_settings": {"telemetry": False},
            "general_settings": {"master_key": KEY},
        }
        path.write_bytes(dump(config))
        environment = {name: os.environ[name] for name in _LITELLM_INHERITS if name in os.environ}
        environment |= {f"LITELLM_LOCAL_{name}": "True" for name in _LITELLM_DOWNLOADS}
        environment["LITELLM_MODE"] = "PRODUCTION"  # It then reads no .env file.
        command = [program, "--config", str(path), "--host", HOST, "--port", str(port)]
        with self._running("LiteLLM", command, environment, port, is_ours=False) as child:
            child.await_port("/health/liveliness")
            yield child

    @contextmanager
    def _running(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str],
        port: int = 0,
        *,
        is_ours: bool = True,
    ) -> Iterator[Child]:
        path, pipe = self.folder / f"{name}.log", subprocess.PIPE
        with (
            path.open("wb") as log,
            subprocess.Popen(
                command, env=environment, stdin=pipe, stdout=pipe if is_ours else log, stderr=log
            ) as process,
        ):
            try:
                yield Child(name, process, path, port)
            finally:
                process.terminate()
                try:
                    process.wait(_STOP_S)
                except subprocess.TimeoutExpired:
                    pass
                finally:
                    process.kill()


def _ours(module: str, *arguments: object) -> list[str]:
    return [sys.executable, "-m", f"{__package__}.{module}", *map(str, arguments)]


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])
