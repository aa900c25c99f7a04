"""Many clients in every API, and an upstream that fails one request in ten."""

import asyncio
import base64
import io
import random
import re
import statistics
import sys
import time
from collections import Counter

from scripts.load.apis import FORMS
from scripts.load.cases import FAILURES, REPLY_TIMEOUT_S, Case, ask, outcome
from scripts.load.proxy import Connection, Proxy
from veridical.benchmarks.samples import Photo, photo

# `cut` closes the connection in mid-body, and `short` ends the body properly but early.
FAULTS = {"none": 90, "429": 2, "500": 2, "drop": 2, "cut": 2, "short": 2}
PHOTOS: dict[Photo, str] = {"cat": "cat", "coffee": "cup", "astronaut": "person"}
IMAGE_SHARE, MAX_GROWTH_MB = 0.1, 25


def cases(count: int) -> list[Case]:
    chance, made = random.Random(0), []
    asks: list[tuple[str, str | None]] = []
    for name, thing in PHOTOS.items():
        photo(name).save(buffer := io.BytesIO(), "JPEG")
        data = base64.b64encode(buffer.getvalue()).decode()
        asks.append((f"Is there a {thing} in the image?", data))
    for number in range(count):
        form = chance.randrange(len(FORMS))
        [fault] = chance.choices([*FAULTS], [*FAULTS.values()])
        fault = "cut" if fault == "short" and not FORMS[form][2] else fault
        text = (f"Write a short reminder about ticket {number}.", None)
        question, image = chance.choice(asks) if chance.random() < IMAGE_SHARE else text
        made.append(Case(number, question, image, form, fault))
    return made


class Run:
    def __init__(self, proxy: Proxy, todo: list[Case]) -> None:
        self.proxy, self.todo = proxy, iter(todo)
        self.outcomes, self.verdicts = Counter[str](), Counter[str]()
        self.seconds: list[float] = []

    async def client(self) -> None:
        """Keeps its connection, and never retries."""
        connection: Connection | None = None
        for case in self.todo:
            began, head, body = time.perf_counter(), b"", b""
            try:
                async with asyncio.timeout(REPLY_TIMEOUT_S):
                    connection = connection or await self.proxy.connect()
                    head, body = await ask(case, *connection)
                result = outcome(case, head, body)
            except (OSError, EOFError):
                result, connection = "lost", None
            self.outcomes[result] += 1
            self.seconds.append(time.perf_counter() - began)
            if case.image and result == "answered":
                self.verdicts.update(re.findall(r"x-veridical-verdict: (\w+)", head.decode()))
                self.verdicts["proved"] += b"x-veridical-proved: true" in head
            if result in FAILURES and self.outcomes[result] <= 3:
                print(f"{result}: {case.nonce} {head[:12]!r} {body[:300]!r}", file=sys.stderr)
        if connection:
            connection[1].close()


async def measure(proxy: Proxy, requests: int, clients: int) -> bool:
    todo = cases(requests)
    firsts = {case.image: case for case in todo if case.fault == "none"}
    await Run(proxy, [*firsts.values()]).client()  # So that each photo's scene is cached.
    run, memory, began = Run(proxy, todo), [(0, await proxy.resident_mb())], time.perf_counter()
    running = asyncio.gather(*(run.client() for _ in range(clients)))
    while not running.done():
        await asyncio.wait([running], timeout=1)
        memory.append((len(run.seconds), await proxy.resident_mb()))
    await running
    took, cuts = time.perf_counter() - began, statistics.quantiles(run.seconds, n=100)
    tenths = [next(mb for done, mb in memory if done >= requests * n // 10) for n in range(11)]
    growth = tenths[10] - tenths[5]
    print(f"{requests} requests, {clients} clients, {took:.0f} s, {requests / took:.0f} a second")
    print(f"latency: median {cuts[49]:.2f} s, 99th percentile {cuts[98]:.2f} s")
    print("with a photo:", sum(bool(case.image) for case in todo), dict(run.verdicts))
    print("faults:", dict(Counter(case.fault for case in todo)))
    for name in ("answered", "fault reported", *FAILURES):
        print(f"{name}: {run.outcomes[name]}")
    print("resident MB at each tenth:", *map(round, tenths))
    print(f"growth over the second half: {growth:.1f} MB (limit {MAX_GROWTH_MB})")
    return growth <= MAX_GROWTH_MB and not any(run.outcomes[name] for name in FAILURES)
