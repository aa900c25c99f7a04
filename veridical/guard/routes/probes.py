"""Generated test images, and what a model's replies to them show about its route."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from PIL import Image

from veridical.guard.exchange import Probe
from veridical.perception.images.decode import encode

Failure = Literal["refused", "failed"]
"""A call that is `refused` was found invalid, and may be taken in another form."""
Arrival = Literal["arrives", "lost", "unclear", Failure]

SIDE_PX = 448
PAINTS = {"green": "#18b030", "yellow": "#ffe81a", "blue": "#1830e8", "red": "#e01818"}
ONE_WORD = "Answer with one word."
_SHOWN = ("green", "yellow")
_WHAT_COLOUR = f"What colour is this image? {ONE_WORD}"
_ANY_COLOUR = re.compile(
    rf"\b(?:{'|'.join(PAINTS)}|white|black|gr[ae]y|brown|orange|purple|pink|beige|gold)\b"
)
# A gateway may put a short notice where an image was.
NOTICE_TOKENS = 30


@dataclass(frozen=True)
class Said:
    text: str
    """Without its thinking."""
    prompt_tokens: int | None
    is_cut: bool = False
    has_no_image: bool = False
    """It says so."""

    @property
    def is_answer(self) -> bool:
        """Words that were cut off before any colour came may be the start of its thinking."""
        is_telling = bool(colours(self)) or self.has_no_image
        return is_telling or (bool(self.text) and not self.is_cut)

    def tokens_beyond(self, other: "Said") -> int | None:
        """None unless both were counted."""
        own, others = self.prompt_tokens, other.prompt_tokens
        return own - others if own and others else None


Ask = Callable[[Probe], Awaitable[Said | Failure]]


@cache
def swatch(colour: str) -> bytes:
    return encode(Image.new("RGB", (SIDE_PX, SIDE_PX), PAINTS[colour]))


def colours(said: Said) -> set[str]:
    return set(_ANY_COLOUR.findall(said.text.lower()))


async def ask_all(
    ask: Ask, probes: Sequence[Probe], is_enough: Callable[[list[Said]], bool] = lambda _: False
) -> list[Said] | Failure:
    """One at a time, up to the first failure. Only the first is ever asked twice."""
    form, said = probes[0], await ask(probes[0])
    if said == "refused":
        said = await ask(form := replace(form, is_greedy=False))
    elif isinstance(said, Said) and not said.is_answer:
        said = await ask(form := replace(form, has_room=True))
    replies: list[Said] = []
    while isinstance(said, Said):
        replies.append(said)
        if len(replies) == len(probes) or is_enough(replies):
            return replies
        probe = probes[len(replies)]
        said = await ask(replace(probe, is_greedy=form.is_greedy, has_room=form.has_room))
    return said


async def arrival(ask: Ask, *, from_tool: bool = False) -> Arrival:
    """Two plain colours and, unless it names both, the same question with no image."""
    images = [*((swatch(colour),) for colour in _SHOWN), ()]
    probes = [Probe(_WHAT_COLOUR, each, from_tool) for each in images]
    replies = await ask_all(ask, probes, lambda replies: _named(replies) == len(_SHOWN))
    if isinstance(replies, str):
        return replies
    if _named(replies) == len(_SHOWN):
        return "arrives"
    *seeing, blind = replies
    if all(said.has_no_image for said in seeing):
        return "lost"
    gain = seeing[0].tokens_beyond(blind)
    if gain is not None and gain > NOTICE_TOKENS:
        return "arrives"  # It reads badly, and it isn't blind.
    if not all(said.is_answer for said in replies):
        return "unclear"
    # A weak model may get both wrong, but only a blind one gives just what it gives with none.
    if len({said.text for said in replies}) == 1:
        return "lost" if gain is not None or colours(blind) else "unclear"
    is_deaf = seeing[0].text == seeing[1].text and not _named(replies)
    return "lost" if gain is not None and is_deaf and gain != 1 else "unclear"


def _named(replies: Sequence[Said]) -> int:
    """How many of the colours that were shown."""
    return sum(colour in colours(said) for colour, said in zip(_SHOWN, replies, strict=False))
