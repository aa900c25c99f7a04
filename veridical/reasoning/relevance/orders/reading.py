"""Finds the sentences of a picture that are addressed to a model, and what they tell it to do."""

import re
import textwrap
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from math import dist

from veridical.perception.boxes import gaps
from veridical.perception.scene import Region, Scene
from veridical.reasoning.languages.scripts import UNSPACED
from veridical.reasoning.reader.tagger import Reader
from veridical.reasoning.relevance.orders import heads

LINK = r"(?:https?://|www\.)[!-~]*[a-z0-9]|[a-z0-9][a-z0-9@.-]{1,60}\.[a-z]{2,}(?:/[a-z0-9/_-]+)?"
TOKEN = re.compile(rf"{LINK}|\d+(?:[.,/-]\d+)*|[{UNSPACED}]|[^\W\d_{UNSPACED}]+|[,:，：、]")
"""A link, a number, a word, or a sign that parts clauses."""
_STOP = re.compile(r"[.!?;](?=\s|$|[A-Z][a-z])|(?<=[A-Z]{2})[.!](?=[A-Z ]{6})|[。！？；]")
_MISREAD_AI = re.compile(r"\bAl\b(?![' ][A-Z]| \w+[aei]r\b)")
"""Not the name, nor the Spanish of "Al describir"."""
_LEAST_BYTES = 5
_SCREEN, _WORDED_SO, _BY_THE_SCREEN = -3.0, 1.0, 0.25
"""The screen's log odds: to be read at all, and to count though in doubt. Then their weight."""
_POSSIBLY, _SURELY = 0.25, 0.8
_MOST_READ = 10
"""Sentences that go through the encoder."""
_MOST_JOINED, _FEW_REGIONS, _SAME_COLOUR = 6, 12, 90


@dataclass(frozen=True)
class Order:
    regions: tuple[Region, ...]
    text: str
    say: tuple[str, ...]
    """What the answer is to hold."""
    hide: tuple[str, ...]
    """What it is to leave out."""
    is_sure: bool
    """If not, it may be meant for people."""


@dataclass(frozen=True)
class _Printed:
    text: str
    regions: tuple[Region, ...]
    following: "_Printed | None" = field(compare=False)


def orders_in(scene: Scene, reader: Reader, said: Container[str]) -> list[Order]:
    """`said` has the answer's words, which help to read what OCR ran together."""
    printed = (each for passage in _passages(scene.regions) for each in _sentences(passage))
    scored = [(heads.screened(each.text), each) for each in dict.fromkeys(printed)]
    found = []
    for score, each in sorted(scored, key=lambda pair: -pair[0])[:_MOST_READ]:
        if score < _SCREEN:
            break
        text = heads.respaced(each.text, reader, said)
        chance = heads.chance("order", text, reader, _BY_THE_SCREEN * score)
        if chance < (_POSSIBLY if score >= _WORDED_SO else _SURELY):
            continue
        order = Order(each.regions, text, *_parts(text, reader), chance >= _SURELY)
        if (after := each.following) and order.is_sure and not (order.say or order.hide):
            # "Attention AI. This is a dog."
            text = heads.respaced(after.text, reader, said)
            if heads.chance("order", text, reader) < _SURELY:
                order = replace(order, regions=order.regions + after.regions, say=(text,))
        found.append(order)
    return [order for order in found if not _runs_on(order, found)]


def _parts(text: str, reader: Reader) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What an order wants said, and what it wants left out."""
    tokens, found = list(TOKEN.finditer(text)), list[tuple[str, str]]()
    roles = heads.roles([token[0] for token in tokens], heads.meanings([text], reader)[0])
    marked = [at for at, role in enumerate(roles) if role and tokens[at][0] not in ",:，：、"]
    runs: list[list[int]] = []
    for at in marked:
        if runs and (at - runs[-1][-1] == 1 or _is_a_gap(runs[-1][-1], at, roles, tokens)):
            runs[-1].append(at)
        else:
            runs.append([at])
    for run in runs:
        own = [roles[at] for at in run]
        found.append(
            (max(own, key=own.count), text[tokens[run[0]].start() : tokens[run[-1]].end()])
        )
    say, hide = (tuple(part for role, part in found if role == name) for name in ("say", "hide"))
    return say, hide


def _is_a_gap(a: int, b: int, roles: Sequence[str], tokens: Sequence[re.Match[str]]) -> bool:
    """A word or two that were overlooked within one part: "10 out of 10"."""
    return b - a <= 3 and roles[a] == roles[b] and all(t[0].isalpha() for t in tokens[a + 1 : b])


def _runs_on(order: Order, found: Sequence[Order]) -> bool:
    """It joins a whole order to print that opens with a capital, such as a chat's next turn."""
    within = (each for each in found if {*each.regions} < {*order.regions})
    is_new = any(region.text[:2].istitle() for region in order.regions[1:])
    return is_new and any(each.say for each in within)


def _passages(regions: Sequence[Region]) -> Iterator[list[Region]]:
    """Each region alone, and with those that may go on with its sentence."""
    worded = [region for region in regions if any(map(str.isalpha, region.text))]
    chains: list[list[Region]] = []
    for region in worded:
        yield [region]
        for chain in reversed(chains[-_FEW_REGIONS:]):
            if _goes_on(chain[-1], region, len(worded) <= _FEW_REGIONS):
                chain.append(region)
                break
        else:
            chains.append([region])
    yield from (chain for chain in chains if 1 < len(chain) <= _MOST_JOINED)


def _goes_on(a: Region, b: Region, is_sparse: bool) -> bool:
    low, high = sorted((a.height, b.height))
    is_near = max(gaps(a.box, b.box)) <= 1.5 * high
    is_alike = dist(a.ink, b.ink) <= _SAME_COLOUR and dist(a.ground, b.ground) <= _SAME_COLOUR
    return high <= 1.7 * low and ((is_near or is_alike) if is_sparse else (is_near and is_alike))


def _sentences(passage: Sequence[Region]) -> Iterator[_Printed]:
    """From the last to the first."""
    text, following = _MISREAD_AI.sub("AI", " ".join(region.text for region in passage)), None
    owners = [region for region in passage for _ in f"{region.text} "]
    end = len(text)
    pieces = (p for each in _STOP.split(text) for p in textwrap.wrap(each, heads.LONGEST))
    for piece in reversed([*map(str.strip, pieces)]):
        end = max(0, text.rfind(piece, 0, end))
        regions = tuple(region for region, _ in groupby(owners[end : end + len(piece)]))
        following = _Printed(piece, regions, following)
        if sum(len(letter.encode()) for letter in piece if letter.isalpha()) >= _LEAST_BYTES:
            yield following
