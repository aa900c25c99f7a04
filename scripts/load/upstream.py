"""A faulty upstream. A request's model name is its nonce, and names the fault to inject."""

import asyncio
import json
import random
import re
from contextlib import suppress

from scripts.load.apis import FORMS, JSON, pieces_of
from veridical.benchmarks.speed.client import read_message

NONCE = re.compile(rb"load-(\d+)-(\w+)-\d+-end")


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
