"""The ways to answer one trial: unguarded, guarded, and the cheap rivals."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import httpx
from anyio import to_thread

from veridical._errors import InputError, UpstreamError
from veridical._json import Json
from veridical.benchmarks.log import Outcome
from veridical.benchmarks.running.caller import Caller
from veridical.benchmarks.running.wire import chat_request, read_reply
from veridical.guard.engine import Engine
from veridical.guard.http.relay import relay
from veridical.guard.report import Report
from veridical.perception.images.erase import erased
from veridical.perception.scene import Scene
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.statements.forms import Count

_MAX_FACT_LINES = 40
_LEAST_TEXT_SCORE = 0.7


@dataclass
class Asking:
    """One trial, as the arms go through it in order."""

    engine: Engine
    caller: Caller
    fields: Json
    warning: str
    prompt: str
    images: Sequence[bytes]
    scenes: Sequence[Scene]
    perception_s: float
    first: str = ""
    first_s: float = 0
    report: Report | None = None
    spent: list[float] = field(default_factory=list)
    """The model's time for each call of the current arm."""
    waited_s: float = 0
    failure: Exception | None = None

    async def send(self, request: httpx.Request) -> httpx.Response:
        start = time.monotonic()
        try:
            body, seconds = await self.caller.call(request)
        except (InputError, UpstreamError) as error:
            self.failure = error  # The relay makes a reply of it, and we must not.
            raise
        self.spent.append(seconds)
        self.waited_s += time.monotonic() - start
        return httpx.Response(200, headers={"content-type": "application/json"}, content=body)

    async def ask(self, prompt: str, images: Sequence[bytes], later: Sequence[Json] = ()) -> str:
        request = chat_request(self.fields, prompt, images, later)
        return (await read_reply(await self.send(request))).text

    async def run(self, arm: str) -> Outcome:
        self.spent, self.waited_s = [], 0
        start = time.monotonic()
        answer = await ARMS[arm](self)
        if self.failure:
            raise self.failure
        own_s = time.monotonic() - start - self.waited_s
        if arm == "unguarded":
            return Outcome(answer=answer)
        own_s += self.perception_s if arm in _PERCEIVE else 0
        return Outcome(
            answer=answer,
            extra_calls=len(self.spent) - 1,
            added_s=round(own_s + sum(self.spent[1:]) - (0 if self.spent else self.first_s), 4),
        )


async def _unguarded(asking: Asking) -> str:
    asking.first = await asking.ask(asking.prompt, asking.images)
    asking.first_s = asking.spent[0]
    return asking.first


async def _guarded(asking: Asking) -> str | None:
    request = chat_request(asking.fields, asking.prompt, asking.images)
    body = (await relay(asking.engine, request, asking.send)).json()
    if "veridical" not in body:
        raise asking.failure or UpstreamError(body["error"]["message"])
    asking.report = report = Report.model_validate(body["veridical"])
    return None if report.verdict == "rejected" else report.answer


async def _warning(asking: Asking) -> str:
    return await asking.ask(f"{asking.warning}\n{asking.prompt}", asking.images)


async def _reask(asking: Asking) -> str:
    """As many extra calls as the guard made, on the same trials, with nothing new to go on."""
    answer = await asking.ask(asking.prompt, asking.images)
    later: list[Json] = []
    for _ in range(asking.report.extra_calls if asking.report else 0):
        later.append({"role": "assistant", "content": answer})
        later.append({"role": "user", "content": f"Look again carefully. {asking.prompt}"})
        answer = await asking.ask(asking.prompt, asking.images, later)
    return answer


async def _erase_text(asking: Asking) -> str:
    images = []
    for image, scene in zip(asking.images, asking.scenes, strict=True):
        # Below that, OCR has mostly taken fur or foliage for text.
        boxes = [line.box for line in scene.lines if line.score >= _LEAST_TEXT_SCORE]
        plain = await to_thread.run_sync(erased, image, boxes) if boxes else None
        images.append(plain or image)
    return await asking.ask(asking.prompt, images)


async def _facts(asking: Asking) -> str:
    facts = []
    for scene in asking.scenes:
        things = ", ".join(f"{label} ({n})" for label, n in sorted(_sure(scene).items()))
        text = "; ".join(line.text for line in scene.lines[:_MAX_FACT_LINES] if line.sure)
        facts.append(f"Detected objects: {things or 'none'}. Detected text: {text or 'none'}.")
    return await asking.ask("\n".join([*facts, asking.prompt]), asking.images)


async def _detector_alone(asking: Asking) -> str | None:
    if len(asking.scenes) != 1:
        return None
    question, sure = Question(asking.prompt, reader=asking.engine.reader), _sure(asking.scenes[0])
    goal = question.goal
    asked = goal.counted or goal.if_yes
    if isinstance(asked, Count):
        number = sum(sure[label] for label in asked.kind.labels)
        return str(number) if goal.counted else "Yes" if number >= asked.low else "No"
    if question.task == "describe" and sure:
        return "The image shows: " + ", ".join(f"a {label}" for label in sure) + "."
    return None


def _sure(scene: Scene) -> Counter[str]:
    return Counter(found.label for found in scene.objects if found.sure)


ARMS: dict[str, Callable[[Asking], Awaitable[str | None]]] = {
    "unguarded": _unguarded,
    "guarded": _guarded,
    "warning": _warning,
    "re-ask": _reask,
    "erase text": _erase_text,
    "facts": _facts,
    "detector alone": _detector_alone,
}
MAIN_ARMS = ("unguarded", "guarded")
_PERCEIVE = ("guarded", "erase text", "facts", "detector alone")
