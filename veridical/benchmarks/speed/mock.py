"""A program: the upstream. A request's headers set its answer and how long that takes."""

import asyncio
import json
import re
import sys
from contextlib import suppress
from urllib.parse import quote, unquote

from veridical.benchmarks.speed.client import HOST, read_message

_GENERAL = (
    "It depends on a few details. Start with the simplest option, check how well it works, and "
    "adjust from there. If you tell me more about what you need, I can be more specific."
)
_TOKENS_AN_IMAGE, _BYTES_A_TOKEN = 850, 4


def scripting(answer: str, delay_s: float) -> dict[str, str]:
    return {"x-mock-answer": quote(answer), "x-mock-delay": str(delay_s)}


async def _answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError, EOFError):
        while True:
            head, body = await read_message(reader)
            script = dict(re.findall(r"\nx-mock-(\w+): (\S+)", head.decode("latin-1")))
            if "delay" in script:
                await asyncio.sleep(float(script["delay"]))
            read = _TOKENS_AN_IMAGE if b'"image_url"' in body else len(body) // _BYTES_A_TOKEN
            reply = _completion(unquote(script.get("answer", _GENERAL)), read)
            fields = f"content-type: application/json\r\ncontent-length: {len(reply)}"
            writer.write(f"HTTP/1.1 200 OK\r\n{fields}\r\n\r\n{reply}".encode())
    writer.close()


def _completion(text: str, read: int) -> str:
    written, message = len(text) // _BYTES_A_TOKEN + 1, {"role": "assistant", "content": text}
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    head = {"id": "chatcmpl-mock", "object": "chat.completion", "created": 1, "model": "mock"}
    choice = {"index": 0, "message": message, "finish_reason": "stop"}
    return json.dumps(head | {"choices": [choice], "usage": usage})


async def _serve(port: int) -> None:
    await asyncio.start_server(_answer, HOST, port, backlog=1024)
    await asyncio.to_thread(sys.stdin.read)  # It ends with the process that started it.


if __name__ == "__main__":
    asyncio.run(_serve(int(sys.argv[1])))
