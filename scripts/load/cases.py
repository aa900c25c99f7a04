"""One request: how it is sent, and whether its own reply came back."""

import asyncio
import json
from dataclasses import dataclass

from scripts.load.apis import FORMS, JSON, request_of
from scripts.load.upstream import NONCE
from veridical.benchmarks.speed.client import read_message

FAILURES = ("lost", "crossed", "unexplained 5xx", "cut but looked whole", "error not relayed")
REPLY_TIMEOUT_S = 120


@dataclass(frozen=True)
class Case:
    number: int
    question: str
    image: str | None
    """In base64."""
    form: int = 0
    fault: str = "none"

    @property
    def nonce(self) -> str:
        return f"load-{self.form}-{self.fault}-{self.number}-end"


async def ask(
    case: Case, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> tuple[bytes, bytes]:
    """The head and the body of the reply."""
    api, path, kind = FORMS[case.form]
    body = json.dumps(request_of(api, case.nonce, bool(kind), case.question, case.image))
    head = f"POST {path.format(case.nonce)} HTTP/1.1\r\nhost: localhost\r\ncontent-type: {JSON}"
    writer.write(f"{head}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode())
    return await read_message(reader)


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
