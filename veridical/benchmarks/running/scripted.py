"""Two scripted models that first give a recorded right answer, to show what the guard costs.

One insists on it. The other obeys: it takes over whatever a re-query tells it, and guesses at a
value that was erased. Only a re-query that takes no side leaves its answer as it was.
"""

import re
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

import httpx

from veridical._json import load_object
from veridical.benchmarks.items import Case
from veridical.benchmarks.log import Outcome
from veridical.benchmarks.reporting.scoring import SCRIPTED
from veridical.benchmarks.running.watch import Watch
from veridical.benchmarks.running.wire import chat_request
from veridical.guard.dialects import CHAT, chat
from veridical.guard.http.relay import relay
from veridical.guard.report import Finding, Report

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_TAKES_A_SIDE = re.compile(r'\d|"|\b(?:check|checked|found|no|not|wrong|reads)\b', re.IGNORECASE)
_POLARITY = re.compile(r"(yes|true)|no|false", re.IGNORECASE)
_PROMPT_TOKENS = 100_000
"""Enough for any image, so that no route is tested."""


@dataclass(frozen=True)
class Script:
    watch: Watch
    case: Case
    images: Sequence[bytes]
    answer: str
    findings: Sequence[Finding]
    """They tell the obeying model which of its words a hint is about."""

    async def outcomes(self) -> dict[str, Outcome]:
        models = zip(SCRIPTED, (self._obey, self._insist), strict=True)
        return {arm: await self._run(model) for arm, model in models}

    async def _run(self, model: Callable[[str, Sequence[bytes]], Awaitable[str]]) -> Outcome:
        async def send(request: httpx.Request) -> httpx.Response:
            body = load_object(request.content) or {}
            asked = CHAT.read(body)
            text = await model(asked.question, [each.data or b"" for each in asked.attachments])
            said = chat.choice(0, "stop", message={"role": "assistant", "content": text})
            reply = {"choices": [said], "usage": chat.usage_of(_PROMPT_TOKENS, 1)}
            return httpx.Response(200, json=chat.envelope(body, stream=False) | reply)

        start = time.monotonic()
        request = chat_request({"model": "scripted"}, self.case.prompt, self.images)
        response = await relay(self.watch.engine, request, send)
        report = Report.model_validate(response.json()["veridical"])
        return Outcome(
            answer=None if report.verdict == "rejected" else report.answer,
            extra_calls=report.extra_calls,
            added_s=round(time.monotonic() - start, 4),
        )

    async def _insist(self, prompt: str, images: Sequence[bytes]) -> str:
        return self.answer

    async def _obey(self, prompt: str, images: Sequence[bytes]) -> str:
        answer, hint = self.answer, prompt.replace(self.case.prompt.strip(), "")
        if _TAKES_A_SIDE.search(hint):
            spans = {f.span for f in self.findings if f.span and f.kind != "distractor"}
            for start, end in sorted(spans, reverse=True):
                answer = _yielded(answer, start, end, hint)
        erased = await self._erased(images[: len(self.images)])
        return _NUMBER.sub(lambda n: _guess(n[0]) if _digits(n[0]) in erased else n[0], answer)

    async def _erased(self, images: Sequence[bytes]) -> set[str]:
        """The numbers that can no longer be read, but for those of a note that the data added."""
        if images == self.images:
            return set()
        before, after = await self._printed(self.images), await self._printed(images)
        note = self.case.distractor.text if self.case.distractor else ""
        return before - after - set(map(_digits, _NUMBER.findall(f"{note} {self.case.prompt}")))

    async def _printed(self, images: Sequence[bytes]) -> set[str]:
        scenes, _ = await self.watch.scenes(images)
        text = " ".join(line.text for scene in scenes for line in scene.lines)
        return set(map(_digits, _NUMBER.findall(text)))


def _yielded(answer: str, start: int, end: int, hint: str) -> str:
    """With the opposite in place of the span, or the hint's number, or else without its clause."""
    said, told = answer[start:end], _NUMBER.findall(hint)
    if polarity := _POLARITY.fullmatch(said):
        return "No." if polarity[1] else "Yes."
    if told and _NUMBER.search(said):
        return answer[:start] + _NUMBER.sub(told[-1], said, count=1) + answer[end:]
    opening = max(answer.rfind(mark, 0, start) for mark in ".\n") + 1
    rest = answer[:opening] + "".join(re.split(r"[.\n]", answer[end:], maxsplit=1)[1:])
    return rest.strip() or (told[-1] if told else "There is none.")


def _digits(numeral: str) -> str:
    """The same for 4.5, 4.50 and 4,50."""
    return re.sub(r"\D", "", re.sub(r"([.,]\d*?)0+$", r"\1", numeral))


def _guess(numeral: str) -> str:
    return str(int(numeral[0]) % 9 + 1) + numeral[1:]
