"""A user's program that forks: `python -m tests.forks.program`, or an app for gunicorn.

`PARENT` says what it does first. `UPSTREAM` names a server that answers "No.".
"""

import asyncio
import json
import multiprocessing
import os
import sys
import threading
from itertools import count

import openai
from PIL import ImageOps

import veridical
from tests.fakes import data_url, saved
from veridical.benchmarks.samples import photo

QUESTION = "Is there a cat in this photo?"
SETTINGS = veridical.Settings(timeout_s=120, device="cpu", max_extra_calls=0)
OPTIONS = {"base_url": os.environ["UPSTREAM"], "api_key": "none", "max_retries": 0}
CAT = photo("cat").resize((240, 160))

sync = veridical.wrap(openai.OpenAI(**OPTIONS), SETTINGS)
aio = veridical.wrap(openai.AsyncOpenAI(**OPTIONS), SETTINGS)
guard = veridical.Guard(SETTINGS)
# The SDK imports these at first use, under a lock that a fork would leave held.
_sync_chat, _aio_chat = sync.chat.completions, aio.chat.completions
_numbers = count()


def new_image():
    """One that no cache has."""
    image = ImageOps.mirror(CAT)
    image.putpixel((0, 0), (os.getpid() % 256, os.getpid() // 256 % 256, next(_numbers) % 256))
    return saved(image)


def verdicts(_=None):
    """By each way in, on an answer that denies the cat. Each reply must be to its own request."""
    image, name = new_image(), f"{os.getpid()}-{next(_numbers)}"
    parts = [
        {"type": "text", "text": QUESTION},
        {"type": "image_url", "image_url": {"url": data_url(image)}},
    ]
    request = {"model": name, "messages": [{"role": "user", "content": parts}]}
    replies = [
        _sync_chat.create(**request),
        _loop().run_until_complete(_aio_chat.create(**request)),
    ]
    assert [reply.model for reply in replies] == [name, name]
    reports = [
        *map(veridical.report_of, replies),
        guard.check([image], question=QUESTION, answer="No."),
    ]
    return [report.claims[0].status for report in reports]


def _loop(loops={}):  # noqa: B006
    if os.getpid() not in loops:
        loops[os.getpid()] = asyncio.new_event_loop()
    return loops[os.getpid()]


def app(environ, start_response):
    start_response("200 OK", [("content-type", "application/json")])
    return [json.dumps(verdicts()).encode()]


def keep_checking(has_begun, stop, results):
    while not stop.is_set():
        has_begun.set()
        results.append(verdicts())


def main():
    has_begun, stop, results = threading.Event(), threading.Event(), []
    thread = threading.Thread(target=keep_checking, args=(has_begun, stop, results))
    if os.environ["PARENT"] == "checking":
        thread.start()
        has_begun.wait()
        guard.check([new_image()], question=QUESTION, answer="No.")
    if not (child := os.fork()):
        sys.exit()  # Unlike a pool's worker, it runs the interpreter's clean-up.
    pool = multiprocessing.get_context("fork").Pool(2)
    stop.set()
    results += pool.map(verdicts, range(2), chunksize=1)
    pool.close()
    pool.join()
    if thread.ident:
        thread.join()
    print(json.dumps({"exit": os.waitpid(child, 0)[1], "results": results}))


if os.environ["PARENT"] == "used":
    verdicts()
if __name__ == "__main__":
    main()
