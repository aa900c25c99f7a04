"""The measurements. Each yields raw timings, and draws no conclusion."""

import asyncio
import subprocess
import sys
import time
from collections import Counter, deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import AsyncExitStack, ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from veridical._errors import MissingExtraError, UpstreamError
from veridical._json import Json
from veridical._models import require_models_extra
from veridical.benchmarks.log import Sample
from veridical.benchmarks.speed import client
from veridical.benchmarks.speed.arithmetic import Graph, matrix_rates
from veridical.benchmarks.speed.documents import Documents
from veridical.benchmarks.speed.processes import Child, Launcher
from veridical.benchmarks.speed.traffic import LARGE, Asked, Traffic
from veridical.guard.engine import Engine
from veridical.guard.settings import Settings
from veridical.perception.scene import Scene

CLIENTS, IN_FLIGHT = 32, 16
_HEAD_START = 0.05  # Of the delay: time for the direct request's upload, which then only waits.
_CHATS_A_SAMPLE, _ROUNDS = 10, 5


@dataclass
class Parts:
    settings: Settings
    launcher: Launcher
    mock: Child
    guard: Child
    traffic: Traffic
    documents: Documents
    litellm: str | None
    samples: int
    delay_s: float
    _runs: dict[str, list[list[Json]]] = field(default_factory=dict)
    """By part, the model runs of each request."""

    def photos(self) -> Iterator[Sample]:
        path, stock = self.launcher.folder / "stock.jpg", None
        with ExitStack() as stack:
            path.write_bytes((first := self.traffic.photo()[0]).image)
            self._ask(first)
            with suppress(MissingExtraError):
                require_models_extra("Stock DETR")
                (stock := stack.enter_context(self.launcher.stock(path))).ask()
            for at in range(self.samples):
                asked, other = self.traffic.photo()
                yield (new := self._side_by_side("photo", asked))
                runs = {"again": len(self._ask(asked)), "other question": len(self._ask(other))}
                yield Sample(part="seen", values=runs | {"new": new.values["model runs"]})
                if stock and at % 2 == 0:
                    path.write_bytes(asked.image)
                    yield Sample(part="stock", values=stock.ask() | {"ours": new.values["cpu"]})

    def large_photos(self) -> Iterator[Sample]:
        for _ in range(self._few):
            yield self._side_by_side("large photo", self.traffic.photo(LARGE)[0])

    def receipts(self) -> Iterator[Sample]:
        for _ in range(self._few):
            yield self._side_by_side("receipt", self.traffic.receipt())

    def chats(self) -> Iterator[Sample]:
        ports, number = {"direct": self.mock.port, "ours": self.guard.port}, self._chats
        with ExitStack() as stack:
            if self.litellm:
                rival = stack.enter_context(self.launcher.litellm(self.litellm, self.mock))
                ports["LiteLLM"] = rival.port
            for port in ports.values():
                asyncio.run(client.rate(port, self.traffic.chats(number // 2), CLIENTS))
            yield from asyncio.run(self._one_by_one(ports))
            for _ in range(min(_ROUNDS, self.samples)):
                chats = self.traffic.chats(number)
                rates = {n: asyncio.run(client.rate(p, chats, CLIENTS)) for n, p in ports.items()}
                yield Sample(part="load", values=rates)

    def tool_results(self) -> Iterator[Sample]:
        for at in range(self.samples):
            values, turn = {}, self.traffic.tool_turn()
            for name in sorted(turn, reverse=at % 2 == 1):  # The first may fill a cache.
                self.guard.ask()
                asyncio.run(client.ask(self.guard.port, turn[name]))
                values[name] = self.guard.ask()["cpu_s"]
            yield Sample(part="tool results", values=values)

    def memory(self) -> Iterator[Sample]:
        used = self.guard.ask()
        names = [name for name in ("peak_gib", "torch", "on_gpu") if used[name] is not None]
        yield Sample(part="memory", values={name: used[name] for name in names})

    def commands(self) -> Iterator[Sample]:
        path, config = self.launcher.folder / "check.jpg", self.launcher.config
        for _ in range(min(_ROUNDS, self._few)):
            path.write_bytes((asked := self.traffic.photo()[0]).image)
            check = ("check", str(path), "--question", asked.question, "--answer", asked.answer)
            values = {"help": self._command("--help"), "check": self._command(*check, config)}
            yield Sample(part="command", values=values)

    def floors(self) -> Iterator[Sample]:
        if self.guard.ask()["on_gpu"]:
            yield Sample(part="matrix rate", values={})  # A CPU's rate is no floor there.
            return
        yield Sample(part="matrix rate", values=matrix_rates())
        graph = cache(Graph)
        for part, requests in self._runs.items():
            for runs in requests:
                total = Counter[str]()
                for run in runs:
                    counted = graph(Path(run["model"])).multiply_adds(run["shapes"])
                    total.update({f"{run['stage']}, {bits}": n for bits, n in counted.items()})
                yield Sample(part="multiply-adds", label=part, values=dict(total))

    def scenes(self) -> Iterator[Sample]:
        engine = Engine(self.settings)
        for is_warm, number in [(False, min(IN_FLIGHT, self._few)), (True, self.samples * 2)]:
            images = [self.traffic.photo()[0].image for _ in range(number)]
            flying, start = deque[Future[Scene]](), time.perf_counter()
            for image in images:
                if len(flying) == IN_FLIGHT:
                    flying.popleft().result()
                flying.append(engine.scenes.start(image))
            for started in flying:
                started.result()
            if is_warm:
                values = {"images": number, "seconds": time.perf_counter() - start}
                yield Sample(part="scenes", values=values)

    @property
    def _few(self) -> int:
        return max(1, self.samples // 5)

    @property
    def _chats(self) -> int:
        return self.samples * _CHATS_A_SAMPLE

    def _ask(self, asked: Asked) -> list[Json]:
        """The model runs that it takes."""
        self.guard.ask()
        asyncio.run(client.ask(self.guard.port, asked.request(0)))
        return list(self.guard.ask()["runs"])

    def _side_by_side(self, part: str, asked: Asked) -> Sample:
        async def both(request: bytes) -> tuple[client.Heard, client.Heard]:
            return await asyncio.gather(
                client.ask(self.mock.port, request),
                client.ask(self.guard.port, request, self.delay_s * _HEAD_START),
            )

        self.guard.ask()
        direct, guarded = asyncio.run(both(asked.request(self.delay_s)))
        used = self.guard.ask()
        self._runs.setdefault(part, []).append(used["runs"])
        values = {"direct": direct.seconds, "guarded": guarded.seconds, "cpu": used["cpu_s"]}
        values |= {"model runs": len(used["runs"]), "bytes": len(asked.image), **used["stages"]}
        return Sample(part=part, label=asked.form, verdict=guarded.verdict, values=values)

    async def _one_by_one(self, ports: Mapping[str, int]) -> list[Sample]:
        samples, names = [], deque(ports)
        async with AsyncExitStack() as stack:
            lines = {n: await stack.enter_async_context(client.connected(ports[n])) for n in names}
            self.guard.ask()
            for chat in self.traffic.chats(self._chats):
                names.rotate()
                heard = {}
                for name in names:
                    heard[name] = await lines[name].ask(chat)
                    # What a proxy does after its reply must not fall on the next one's time.
                    await asyncio.sleep(heard[name].seconds / 2)
                values = {name: each.seconds for name, each in heard.items()}
                values["model runs"] = len(self.guard.ask()["runs"])
                samples.append(Sample(part="chat", verdict=heard["ours"].verdict, values=values))
        return samples

    def _command(self, *arguments: str) -> float:
        command, start = [sys.executable, "-m", "veridical", *arguments], time.perf_counter()
        done = subprocess.run(command, env=self.launcher.environment, capture_output=True)
        seconds = time.perf_counter() - start
        if done.returncode not in (0, 1) or not done.stdout:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise UpstreamError(f"`veridical {arguments[0]}` failed: {cause}")
        return seconds
