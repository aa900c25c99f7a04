"""The embedded VLM behind the Chat Completions API, with no socket in between."""

import asyncio
import threading
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Annotated, Any

import httpx
from PIL import Image
from pydantic import BaseModel, Field, ValidationError

from veridical._errors import InputError, UpstreamError
from veridical._json import Json, dump, load_object, problems
from veridical.guard.dialects import CHAT, chat
from veridical.guard.dialects.fields import text_of
from veridical.guard.http import sse, wire
from veridical.guard.upstreams.vlm import Completion, Message, Sampling, Vlm
from veridical.perception import pdf
from veridical.perception.images.decode import decode

_DEFAULT_MAX_TOKENS = 256
_MAX_PDF_PAGES = 8


class _Message(BaseModel):
    role: str
    content: str | list[Json] | None = None


class _Request(BaseModel):
    """The fields that the embedded model honours. It ignores the rest."""

    messages: list[_Message] = Field(min_length=1)
    max_tokens: int | None = Field(default=None, ge=1)
    max_completion_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0, le=2)
    top_p: float | None = Field(default=None, gt=0, le=1)
    n: int | None = Field(default=None, ge=1, le=16)
    seed: int | None = Field(default=None, ge=-(2**62), le=2**62)
    stop: str | Annotated[list[str], Field(max_length=16)] | None = None

    def samplings(self) -> list[Sampling]:
        sampling = Sampling(
            max_tokens=self.max_completion_tokens or self.max_tokens or _DEFAULT_MAX_TOKENS,
            temperature=self.temperature or 0,
            top_p=self.top_p or 1,
            stop=[*filter(None, [self.stop] if isinstance(self.stop, str) else self.stop or [])],
        )
        seeds = [None if self.seed is None else self.seed + at for at in range(self.n or 1)]
        return [replace(sampling, seed=seed) for seed in seeds]


class Local:
    def __init__(self, vlm: Vlm) -> None:
        self.name = vlm.name
        self._vlm = vlm
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="veridical-vlm")

    async def send(self, request: httpx.Request) -> httpx.Response:
        if request.method == "GET" and request.url.path.rstrip("/").endswith("/models"):
            model = {"id": self.name, "object": "model", "created": 0, "owned_by": "local"}
            return httpx.Response(200, json={"object": "list", "data": [model]})
        if request.method != "POST" or not CHAT.serves(request.url):
            message = "The embedded model serves POST /v1/chat/completions and GET /v1/models."
            return wire.error_response(CHAT, 404, "not_found", message)

        body = load_object(request.content) or {}
        try:
            asked = _Request.model_validate(body)
            inputs = await asyncio.wrap_future(self._worker.submit(self._prepare, asked))
        except (ValidationError, InputError) as error:
            message = problems(error) if isinstance(error, ValidationError) else str(error)
            return wire.error_response(CHAT, 400, "invalid_request", message)
        except Exception as error:
            raise _failed(error) from error

        stream = CHAT.wants_stream(body)
        head = chat.envelope(body, stream) | {"model": self.name}
        events = self._generate(inputs, asked)
        if stream:
            frames = _frames(head, events, chat.wants_usage(body))
            return httpx.Response(200, headers={"content-type": sse.CONTENT_TYPE}, content=frames)
        done = [event async for _, event in events if isinstance(event, Completion)]
        choices = [
            chat.choice(at, _reason(one), message={"role": "assistant", "content": one.text})
            for at, one in enumerate(done)
        ]
        return httpx.Response(200, json=head | {"choices": choices, "usage": _usage(done)})

    async def aclose(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def _prepare(self, asked: _Request) -> Any:
        return self._vlm.prepare([_message(message) for message in asked.messages])

    async def _generate(
        self, inputs: Any, asked: _Request
    ) -> AsyncIterator[tuple[int, str | Completion]]:
        """For each choice: the pieces of its text, then the whole."""
        loop = asyncio.get_running_loop()
        pieces: asyncio.Queue[str | None] = asyncio.Queue()
        caller_left = threading.Event()

        def put(piece: str) -> None:
            loop.call_soon_threadsafe(pieces.put_nowait, piece)

        for index, sampling in enumerate(asked.samplings()):
            job = asyncio.wrap_future(
                self._worker.submit(self._vlm.generate, inputs, sampling, put, caller_left)
            )
            job.add_done_callback(lambda _: pieces.put_nowait(None))
            try:
                while (piece := await pieces.get()) is not None:
                    yield index, piece
            finally:
                if job.cancel():
                    caller_left.set()
            if error := job.exception():
                raise _failed(error) from error
            yield index, job.result()


async def _frames(
    head: Json, events: AsyncIterator[tuple[int, str | Completion]], with_usage: bool
) -> AsyncIterator[bytes]:
    done: list[Completion] = []
    begun = -1
    async for index, event in events:
        delta: Json = {"role": "assistant"} if index > begun else {}
        begun = index
        if isinstance(event, Completion):
            done.append(event)
            choice = chat.choice(index, _reason(event), delta=delta)
        else:
            choice = chat.choice(index, None, delta=delta | {"content": event})
        yield sse.frame(dump(head | {"choices": [choice]}))
    yield CHAT.join([head | {"choices": [], "usage": _usage(done)}] if with_usage else [])


def _message(message: _Message) -> Message:
    role = "system" if message.role == "developer" else message.role
    if not isinstance(message.content, list):
        return role, [message.content or ""]
    parts: list[str | Image.Image] = []
    for part in message.content:
        parts += _pictures(part) if chat.is_attachment(part) else [text_of([part])]
    # Small models were trained with the image first, and answer worse when it comes later.
    return role, sorted(parts, key=lambda part: isinstance(part, str)) or [""]


def _pictures(part: Json) -> list[Image.Image]:
    data = chat.image_of(part)
    if data is None:
        raise InputError(
            "The embedded model fetches nothing. Send an image or a PDF as a data URL."
        )
    if not pdf.is_pdf(data):
        return [decode(data).pixels]
    if (count := pdf.page_count(data)) > _MAX_PDF_PAGES:
        raise InputError(
            f"The PDF has {count} pages, and the embedded model takes {_MAX_PDF_PAGES}. Split it."
        )
    return [pdf.render(data, page).pixels for page in range(1, count + 1)]


def _failed(error: BaseException) -> UpstreamError:
    return UpstreamError(f"The embedded model failed on this request: {error!r:.200}")


def _reason(completion: Completion) -> str:
    return "length" if completion.was_cut else "stop"


def _usage(done: list[Completion]) -> Json:
    return chat.usage_of(done[0].prompt_tokens, sum(one.completion_tokens for one in done))
