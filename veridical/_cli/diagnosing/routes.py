"""The tests of `veridical doctor`: the ways in which a route loses or changes images."""

import io
from collections.abc import AsyncIterator
from dataclasses import dataclass

from PIL import ExifTags, Image

from veridical.guard.exchange import Probe
from veridical.guard.routes.probes import (
    NOTICE_TOKENS,
    ONE_WORD,
    PAINTS,
    SIDE_PX,
    Ask,
    arrival,
    ask_all,
    colours,
    swatch,
)

_ARRIVALS = {
    "arrives": (True, "reaches the model"),
    "lost": (False, "is lost: the model answers as it does with no image"),
    "unclear": (None, "can't tell: the model missed a colour, and no token count settles it"),
    "refused": (None, "is refused with an error, so it isn't lost in silence"),
    "failed": (None, "can't tell: a call failed or met a rate limit. Try again later"),
}
_UPSIDE_DOWN = 3


@dataclass(frozen=True)
class Result:
    name: str
    is_good: bool | None
    """None for what is worth knowing, and no fault."""
    detail: str


async def diagnose(ask: Ask) -> AsyncIterator[Result]:
    found = await arrival(ask)
    is_good, detail = _ARRIVALS[found]
    yield Result(
        "an image in a user turn", False if found in ("refused", "failed") else is_good, detail
    )
    yield Result("an image in a tool result", *_ARRIVALS[await arrival(ask, from_tool=True)])
    yield Result("two images of one size", *await _two_images(ask))
    yield Result("EXIF rotation", *await _rotation(ask))


async def _two_images(ask: Ask) -> tuple[bool | None, str]:
    """If a change to either image changes the reply, both arrive."""
    prompt = "Name the colour of each of these two images."
    pairs = [("red", "green"), ("blue", "green"), ("red", "yellow")]
    probes = [Probe(prompt, (swatch(a), swatch(b))) for a, b in pairs]
    replies = await ask_all(ask, [*probes, Probe(prompt, (swatch("red"),))])
    if replies == "failed":
        return _ARRIVALS[replies]
    if isinstance(replies, str):
        return None, "are refused with an error, so they aren't lost in silence"
    if not all(said.is_answer for said in replies):
        return None, "can't tell: the model's replies are empty or cut off"
    base, first, second, single = replies
    unseen = [
        name for name, said in (("first", first), ("second", second)) if said.text == base.text
    ]
    if not unseen:
        return True, "both reach the model"
    if (base.tokens_beyond(single) or 0) > NOTICE_TOKENS:
        return None, f"both are counted as tokens, but the reply ignores the {' and '.join(unseen)}"
    return False, f"changing the {' or the '.join(unseen)} changes nothing, so it is lost"


async def _rotation(ask: Ask) -> tuple[bool | None, str]:
    prompt = f"What colour is the top half of this image? {ONE_WORD}"
    images = [
        _halves("red", "blue", 1),
        _halves("blue", "red", 1),
        _halves("blue", "red", _UPSIDE_DOWN),
    ]
    replies = await ask_all(ask, [Probe(prompt, (image,)) for image in images])
    if isinstance(replies, str):
        return _ARRIVALS[replies]
    upright, stored, tagged = map(colours, replies)
    if upright == stored or tagged not in (upright, stored):
        return None, "can't tell: the model doesn't tell top from bottom"
    if tagged == upright:
        return True, "is honoured"
    return None, "is ignored: turn phone photos upright before you send them"


def _halves(top: str, bottom: str, orientation: int) -> bytes:
    image = Image.new("RGB", (SIDE_PX, SIDE_PX), PAINTS[bottom])
    image.paste(PAINTS[top], (0, 0, SIDE_PX, SIDE_PX // 2))
    exif, buffer = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = orientation
    image.save(buffer, "JPEG", exif=exif)
    return buffer.getvalue()
