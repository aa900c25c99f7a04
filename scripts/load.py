"""A bounded load run on loopback: many clients, `veridical serve`, and a faulty upstream.

A request's model name is its nonce, and names the fault that the upstream injects. Replies are
read here with none of the proxy's code. Exits 1 on any failure.
"""

import argparse
import asyncio
import base64
import io
import json
import random
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from veridical.benchmarks.samples import Photo, photo
from veridical.benchmarks.speed.client import read_message

Json = dict[str, Any]
Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]

SSE, NDJSON, JSON = "text/event-stream", "application/x-ndjson", "application/json"
FORMS = [  # API, path, and the type of a streamed reply.
    *(("chat", "/v1/chat/completions", kind) for kind in (None, SSE)),
    *(("responses", "/v1/responses", kind) for kind in (None, SSE)),
    *(("messages", "/v1/messages", kind) for kind in (None, SSE)),
    ("gemini", "/v1beta/models/{}:generateContent", None),
    ("gemini", "/v1beta/models/{}:streamGenerateContent?alt=sse", SSE),
    ("gemini", "/v1beta/models/{}:streamGenerateContent", JSON),
    *((api, f"/api/{path}", kind) for api, path in [("ollama", "chat"), ("generate", "generate")]
      for kind in (None, NDJSON)),
]  # fmt: skip
# `cut` closes the connection in mid-body, and `short` ends the body properly but early.
FAULTS = {"none": 90, "429": 2, "500": 2, "drop": 2, "cut": 2, "short": 2}
PHOTOS: dict[Photo, str] = {"cat": "cat", "coffee": "cup", "astronaut": "person"}
FAILURES = ("lost", "crossed", "unexplained 5xx", "cut but looked whole", "error not relayed")
NONCE = re.compile(rb"load-(\d+)-(\w+)-\d+-[0-9a-f]{8}")
IMAGE_SHARE, REPLY_TIMEOUT_S, MAX_GROWTH_MB = 0.1, 120, 25


def request_of(api: str, nonce: str, stream: bool, text: str, image: str | None) -> Json:
    images, url = [image] if image else [], f"data:image/jpeg;base64,{image}"
    head = {"model": nonce, "stream": stream}
    if api == "gemini":
        inline = [{"inlineData": {"mimeType": "image/jpeg", "data": data}} for data in images]
        return {"contents": [{"role": "user", "parts": [*inline, {"text": text}]}]}
    if api == "generate":
        return head | {"prompt": text, "images": images}
    if api == "ollama":
        return head | {"messages": [{"role": "user", "content": text, "images": images}]}
    source = {"type": "base64", "media_type": "image/jpeg", "data": image}
    key, kind, part = {
        "chat": ("messages", "text", {"type": "image_url", "image_url": {"url": url}}),
        "responses": ("input", "input_text", {"type": "input_image", "image_url": url}),
        "messages": ("messages", "text", {"type": "image", "source": source}),
    }[api]
    content = [*[part] * len(images), {"type": kind, "text": text}]
    return head | {key: [{"role": "user", "content": content}]}


def reply_of(api: str, text: str) -> tuple[Json, list[Json]]:
    """The plain reply, and the same as events."""
    usage, said = {"input_tokens": 900, "output_tokens": 9}, {"role": "assistant", "content": text}
    whole: Json
    if api == "chat":
        whole = {"usage": {"prompt_tokens": 900, "completion_tokens": 9, "total_tokens": 909}}
        end = whole | {"choices": [{"delta": {}, "finish_reason": "stop"}]}
        whole["choices"] = [{"message": said, "finish_reason": "stop"}]
        return whole, [{"choices": [{"delta": said}]}, end]
    if api == "responses":
        item = said | {"type": "message", "content": [{"type": "output_text", "text": text}]}
        whole = {"status": "completed", "output": [item], "usage": usage}
        delta = {"type": "response.output_text.delta", "delta": text}
        return whole, [delta, {"type": "response.completed", "response": whole}]
    if api == "messages":
        block = {"type": "text", "text": text}
        return {"type": "message", "content": [block], "usage": usage}, [
            {"type": "message_start", "message": {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "message_stop"},
        ]
    if api == "gemini":
        content = {"content": {"role": "model", "parts": [{"text": text}]}}
        finish, whole = {"finishReason": "STOP"}, {"usageMetadata": {"promptTokenCount": 900}}
        events: list[Json] = [{"candidates": [content]}, whole | {"candidates": [finish]}]
        return whole | {"candidates": [content | finish]}, events
    whole = {"message": said} if api == "ollama" else {"response": text}
    done = {"done": True, "prompt_eval_count": 900}
    return whole | done, [whole | {"done": False}, done]


def pieces_of(api: str, kind: str | None, text: str) -> list[str]:
    """The body as it is written. The last piece is what makes it whole."""
    whole, documents = reply_of(api, text)
    events = [json.dumps(document) for document in documents]
    if kind is None:
        return [json.dumps(whole)[:-2], json.dumps(whole)[-2:]]
    if kind == JSON:
        return [f"[{events[0]}", f",\n{events[1]}]"]
    pieces = [f"data: {event}\n\n" if kind == SSE else f"{event}\n" for event in events]
    pieces[-1] += "data: [DONE]\n\n" if api == "chat" else ""
    return pieces


async def upstream(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError, EOFError):
        while nonce := NONCE.search(b"".join(await read_message(reader))):
            (api, _, kind), fault = FORMS[int(nonce[1])], nonce[2].decode()
            if fault == "drop":
                break
            status, pieces = "200", pieces_of(api, kind, f"Yes. Reference {nonce[0].decode()}.")
            if fault.isdigit():
                status, kind, pieces = fault, None, [json.dumps({"error": nonce[0].decode()})]
            head = f"HTTP/1.1 {status} X\r\ncontent-type: {kind or JSON}\r\nretry-after: 7\r\n"
            writer.write(f"{head}transfer-encoding: chunked\r\n\r\n".encode())
            for piece in pieces[:-1] if fault in ("cut", "short") else pieces:
                await asyncio.sleep(random.uniform(0, 0.02))
                writer.write(f"{len(piece):x}\r\n{piece}\r\n".encode())
            if fault == "cut":
                break
            writer.write(b"0\r\n\r\n")
    writer.close()


@dataclass(frozen=True)
class Case:
    form: int
    fault: str
    nonce: str
    question: str
    image: str | None


def cases(count: int) -> list[Case]:
    chance, asks, made = random.Random(0), [], []
    for name, thing in PHOTOS.items():
        photo(name).save(buffer := io.BytesIO(), "JPEG")
        image = base64.b64encode(buffer.getvalue()).decode()
        asks.append((f"Is there a {thing} in the image?", image))
    for number in range(count):
        form = chance.randrange(len(FORMS))
        [fault] = chance.choices([*FAULTS], [*FAULTS.values()])
        fault = "cut" if fault == "short" and not FORMS[form][2] else fault
        nonce = f"load-{form}-{fault}-{number}-{chance.getrandbits(32):08x}"
        text = (f"Is {number} a whole number?", None)
        ask = chance.choice(asks) if chance.random() < IMAGE_SHARE else text
        made.append(Case(form, fault, nonce, *ask))
    return made


def outcome(case: Case, head: bytes, body: bytes) -> str:
    kind, status = FORMS[case.form][2], int(head[9:12])
    nonces = {match[0].decode() for match in NONCE.finditer(body)}
    if nonces - {case.nonce}:
        return "crossed"
    if status >= 500 and (case.fault, status) != ("500", 500):
        is_explained = status == 502 and case.fault in ("drop", "cut", "short")
        return "fault reported" if is_explained else "unexplained 5xx"
    if case.fault.isdigit():
        as_it_came = status == int(case.fault) and nonces and b"retry-after: 7" in head
        return "fault reported" if as_it_came else "error not relayed"
    if case.fault != "none":
        return "fault reported" if b'"error"' in body else "cut but looked whole"
    is_whole = kind is None or any(
        end in body for end in (b"[DONE]", b".completed", b"_stop", b"STOP", b"prompt_eval_count")
    )
    if status != 200 or not (nonces and is_whole) or b'"error"' in body:
        return "lost"
    if kind in (None, JSON):
        try:
            json.loads(body)
        except ValueError:
            return "lost"
    return "answered"


class Run:
    def __init__(self, port: int, todo: list[Case]) -> None:
        self.port, self.todo = port, iter(todo)
        self.outcomes, self.verdicts = Counter[str](), Counter[str]()
        self.seconds: list[float] = []

    async def client(self) -> None:
        """Keeps its connection, and never retries."""
        connection: Connection | None = None
        for case in self.todo:
            began, head, body = time.perf_counter(), b"", b""
            try:
                async with asyncio.timeout(REPLY_TIMEOUT_S):
                    connection = connection or await asyncio.open_connection("127.0.0.1", self.port)
                    head, body = await self._ask(case, *connection)
                result = outcome(case, head, body)
            except (OSError, EOFError):
                result, connection = "lost", None
            self.outcomes[result] += 1
            self.seconds.append(time.perf_counter() - began)
            if case.image and result == "answered":
                self.verdicts.update(re.findall(r"x-veridical-verdict: (\w+)", head.decode()))
            if result in FAILURES and self.outcomes[result] <= 3:
                print(f"{result}: {case.nonce} {head[:12]!r} {body[:300]!r}", file=sys.stderr)
        if connection:
            connection[1].close()

    async def _ask(
        self, case: Case, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> tuple[bytes, bytes]:
        api, path, kind = FORMS[case.form]
        body = json.dumps(request_of(api, case.nonce, bool(kind), case.question, case.image))
        head = f"POST {path.format(case.nonce)} HTTP/1.1\r\nhost: localhost\r\ncontent-type: {JSON}"
        writer.write(f"{head}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
        return await read_message(reader)


async def resident_mb(pid: int) -> float:
    ps = partial(subprocess.check_output, ["ps", "-o", "rss=", "-p", str(pid)])
    return int(await asyncio.to_thread(ps)) / 1024


async def measure(port: int, pid: int, requests: int, clients: int) -> bool:
    todo = cases(requests)
    firsts = {case.image: case for case in todo if case.fault == "none"}
    await Run(port, [*firsts.values()]).client()  # So that each photo's scene is cached.
    run, memory, began = Run(port, todo), [(0, await resident_mb(pid))], time.perf_counter()
    running = asyncio.gather(*(run.client() for _ in range(clients)))
    while not running.done():
        await asyncio.wait([running], timeout=1)
        memory.append((len(run.seconds), await resident_mb(pid)))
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


async def main(requests: int, clients: int) -> int:
    server = await asyncio.start_server(upstream, "127.0.0.1", 0, backlog=2048)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    command = [str(Path(sys.executable).with_name("veridical")), "serve", f"--upstream={url}"]
    with tempfile.TemporaryFile("w+") as log:
        proxy = await asyncio.create_subprocess_exec(*command, f"--port={port}", stderr=log)
        try:
            while proxy.returncode is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                await asyncio.sleep(0.5)
            passed = proxy.returncode is None and await measure(port, proxy.pid, requests, clients)
        finally:
            with suppress(ProcessLookupError):
                proxy.terminate()
            await proxy.wait()
            log.seek(0)
            sys.stderr.writelines([line for line in log if "POST '" not in line][-40:])
    return 0 if passed else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=200)
    args = parser.parse_args()
    if args.requests < 2 or args.clients < 1:
        parser.error("give 2 requests or more, and 1 client or more")
    sys.exit(asyncio.run(main(args.requests, args.clients)))
