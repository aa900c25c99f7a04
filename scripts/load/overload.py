"""New photos at the proxy's capacity, then at four times that, then one at a time."""

import asyncio
import base64
import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice

from scripts.load.cases import REPLY_TIMEOUT_S, Case, ask, outcome
from scripts.load.proxy import Proxy
from veridical.benchmarks.speed.traffic import Traffic

OVERLOAD, LEAST_SHARE, MAX_GIB = 4, 0.8, 2
# In units of timeout_s. A queue takes one to fill, so the overload's first isn't counted.
_CAPACITY_FOR, _OVERLOAD_FOR, _RECOVERY_FOR = 3, 4, 4
_CLIENTS = 3  # Enough that a photo is always waiting, and too few for one to wait long.
_PAUSE_S = 0.5
_CHECKED, _SHED = "checked", ("busy", "timeout")


@dataclass(frozen=True)
class Reply:
    result: str
    """`checked`, the code with which it was shed, or what went wrong."""
    at: float


async def measure(proxy: Proxy, timeout_s: float) -> bool:
    photos, memory = _new_photos(), [await proxy.resident_mb()]
    watching = asyncio.ensure_future(_watch(proxy, memory))
    warming, roughly = await _at_capacity(proxy, photos, 2 * _CLIENTS)
    number = max(_CLIENTS, round(roughly * _CAPACITY_FOR * timeout_s))
    full, capacity = await _at_capacity(proxy, photos, number)
    print(f"at capacity: {_tally(full)}; {capacity:.2f} checks a second")
    if not capacity:
        return _bar("a photo is checked when there is no overload", False)
    over, rate = await _overloaded(proxy, photos, OVERLOAD * capacity, timeout_s)
    print(f"at {OVERLOAD} times that: {_tally(over)}; {rate:.2f} checks a second")
    ended = max(reply.at for reply in over)
    lone = await _until_checked(proxy, photos, ended + _RECOVERY_FOR * timeout_s)
    print(f"one at a time: {_tally(lone)}")
    watching.cancel()

    share, peak_gib, waited_s = rate / capacity, max(memory) / 1024, lone[-1].at - ended
    is_back = lone[-1].result == _CHECKED
    lost = sum(each.result not in (_CHECKED, *_SHED) for each in [*warming, *full, *over, *lone])
    bars = {
        f"checks a second under overload: {share:.0%} of capacity (at least {LEAST_SHARE:.0%})": (
            share >= LEAST_SHARE
        ),
        f"a lone request: {'checked' if is_back else 'still unchecked'} {waited_s:.1f} s after "
        f"the overload's last reply (checked within {timeout_s:g} s)": (
            is_back and waited_s <= timeout_s
        ),
        f"resident memory: at most {peak_gib:.2f} GiB (under {MAX_GIB})": peak_gib < MAX_GIB,
        f"requests without their own answer, checked, busy or timeout: {lost} (none)": not lost,
    }
    return sum(_bar(text, is_met) for text, is_met in bars.items()) == len(bars)


async def _at_capacity(
    proxy: Proxy, photos: Iterator[Case], number: int
) -> tuple[list[Reply], float]:
    """Each client sends its next photo when it has a reply. Gives the checks a second, too."""
    waiting = iter(list(islice(photos, number)))  # Made first, or that would slow the proxy.
    replies, began = list[Reply](), time.monotonic()

    async def client() -> None:
        for case in waiting:
            replies.append(await _send(proxy, case))

    await asyncio.gather(*(client() for _ in range(_CLIENTS)))
    return replies, _checks(replies) / (time.monotonic() - began)


async def _overloaded(
    proxy: Proxy, photos: Iterator[Case], a_second: float, timeout_s: float
) -> tuple[list[Reply], float]:
    """Photos come on time, whatever became of the earlier ones."""
    seconds = _OVERLOAD_FOR * timeout_s
    cases, began = list(islice(photos, max(1, round(a_second * seconds)))), time.monotonic()
    replies = await asyncio.gather(
        *(_send(proxy, case, after_s=at / a_second) for at, case in enumerate(cases))
    )
    counted = [reply for reply in replies if timeout_s < reply.at - began <= seconds]
    return replies, _checks(counted) / (seconds - timeout_s)


async def _until_checked(proxy: Proxy, photos: Iterator[Case], deadline: float) -> list[Reply]:
    replies = [await _send(proxy, next(photos))]
    while replies[-1].result != _CHECKED and time.monotonic() < deadline:
        replies.append(await _send(proxy, next(photos), after_s=_PAUSE_S))
    return replies


async def _watch(proxy: Proxy, memory: list[float]) -> None:
    while True:
        await asyncio.sleep(_PAUSE_S)
        memory.append(await proxy.resident_mb())


def _new_photos() -> Iterator[Case]:
    """No two have the same pixels. The upstream says yes, which is the true answer."""
    traffic = Traffic([], 0)
    for number in count():
        asked, _ = traffic.photo(form="yes")
        yield Case(number, asked.question, base64.b64encode(asked.image).decode())


async def _send(proxy: Proxy, case: Case, after_s: float = 0) -> Reply:
    await asyncio.sleep(after_s)
    try:
        async with asyncio.timeout(REPLY_TIMEOUT_S):
            reader, writer = await proxy.connect()
            with closing(writer):
                result = _result(case, *await ask(case, reader, writer))
    except (OSError, EOFError):
        result = "lost"
    return Reply(result, time.monotonic())


def _result(case: Case, head: bytes, body: bytes) -> str:
    if (result := outcome(case, head, body)) != "answered":
        return result
    report = json.loads(body)["veridical"]
    # A photo that was found too poor has had its check.
    if codes := {str(each["code"]) for each in report["unchecked"]} - {"degraded_image"}:
        return min(codes - {*_SHED} or codes)
    return _CHECKED if report["claims"] else "passed unread"


def _checks(replies: list[Reply]) -> int:
    return sum(reply.result == _CHECKED for reply in replies)


def _tally(replies: list[Reply]) -> str:
    results = Counter(reply.result for reply in replies)
    return f"{len(replies)} sent, " + ", ".join(f"{n} {name}" for name, n in results.items())


def _bar(text: str, is_met: bool) -> bool:
    print("met:   " if is_met else "FAILED:", text)
    return is_met
