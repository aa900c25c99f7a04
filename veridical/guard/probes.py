"""Generated test images, and what a model's replies to them show about its route."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from PIL import Image

from veridical.guard.exchange import Probe
from veridical.perception.decode import encode
from veridical.reasoning.stance import says_it_has_no_image

Arrival = Literal["arrives", "lost", "unclear", "refused"]

SIDE_PX = 448
PAINTS = {"green": "#18b030", "yellow": "#ffe81a", "blue": "#1830e8", "red": "#e01818"}
ONE_WORD = "Answer with one word."
_WHAT_COLOUR = f"What colour is this image? {ONE_WORD}"
_ANY_COLOUR = re.compile(
    rf"\b(?:{'|'.join(PAINTS)}|white|black|gr[ae]y|brown|orange|purple|pink|beige|gold)\b"
)
# A gateway may put a short notice where an image was.
NOTICE_TOKENS = 30


@dataclass(frozen=True)
class Said:
    text: str
    prompt_tokens: int | None

    def tokens_beyond(self, other: "Said") -> int | None:
        """None unless both were counted."""
        own, others = self.prompt_tokens, other.prompt_tokens
        return own - others if own and others else None


Ask = Callable[[Probe], Awaitable[Said | None]]
"""None if the call failed."""


@cache
def swatch(colour: str) -> bytes:
    return encode(Image.new("RGB", (SIDE_PX, SIDE_PX), PAINTS[colour]))


def colours(said: Said) -> set[str]:
    return set(_ANY_COLOUR.findall(said.text.lower()))


async def ask_all(ask: Ask, probes: Sequence[Probe]) -> list[Said] | None:
    """None if the route refuses them, with or without a temperature."""
    for is_greedy in (True, False):
        replies = await asyncio.gather(*(ask(replace(p, is_greedy=is_greedy)) for p in probes))
        if all(reply and reply.text.strip() for reply in replies):
            return [reply for reply in replies if reply]
    return None


async def arrival(ask: Ask, *, from_tool: bool = False) -> Arrival:
    """Two plain colours, and the same question with no image to compare them with."""
    shown = ("green", "yellow")
    images = [*((swatch(colour),) for colour in shown), ()]
    replies = await ask_all(ask, [Probe(_WHAT_COLOUR, each, from_tool) for each in images])
    if replies is None:
        return "refused"
    *seeing, blind = replies
    right = [colour in colours(said) for colour, said in zip(shown, seeing, strict=True)]
    if all(right):
        return "arrives"
    if all(says_it_has_no_image(said.text) for said in seeing):
        return "lost"
    gain = seeing[0].tokens_beyond(blind)
    if gain is not None and gain > NOTICE_TOKENS:
        return "arrives"  # It reads badly, and it isn't blind.
    # A weak model may get both wrong, but only a blind one gives just what it gives with none.
    if len({said.text.strip() for said in replies}) == 1:
        return "lost" if gain is not None or colours(blind) else "unclear"
    is_deaf = seeing[0].text == seeing[1].text
    return "lost" if gain is not None and is_deaf and not any(right) and gain != 1 else "unclear"
