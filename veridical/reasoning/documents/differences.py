"""Which differences between a value and the print tell, and how clearly a second look sees them."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz.distance import LCSseq, Levenshtein

from veridical.perception.scene import Box, Closeup
from veridical.reasoning.documents.closeups import margins
from veridical.reasoning.documents.pages import as_printed
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.words import WORD
from veridical.reasoning.layout.runs import are_twins, folded, offsets
from veridical.reasoning.layout.spots import Spot

_LETTER_TWINS = str.maketrans("0l1", "oii")
_SPELT_OUT = {
    "ae": "a",
    "oe": "o",
    "ue": "u",
    "aa": "a",
    "æ": "a",
    "œ": "o",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ı": "i",
}
_UNREAD = "łøæœđıþð"
_SHORTENED = 0.7


@dataclass(frozen=True)
class Edit:
    """These folded characters of a spot, and what the answer has for them."""

    start: int
    end: int
    said: str


@dataclass(frozen=True)
class Difference:
    """A number, a code or a word that is plainly another than the printed one."""

    edits: list[Edit]
    said: str = ""
    printed: str = ""
    """Of a word, both as they are spelt."""


def differences(value: FieldValue, spot: Spot) -> tuple[list[Difference], bool]:
    """With whether those are all that differs, but for what OCR can't tell apart.

    A word that is added, left out, shortened or spelt without its accents is a rewording.
    """
    printed = folded(spot.text)
    if value.kind != "text":
        said = folded(as_printed(value, spot))
        if not spot.is_exact and are_twins(said, printed):
            return [], True
        # OCR loses a decimal point, and the zero before it.
        is_a_part = value.kind == "code" and _is_a_prefix(said, printed)
        is_a_part |= not spot.is_exact and said.lstrip("0") == printed.lstrip("0")
        edits = [] if is_a_part else _edits(printed, said, 0)
        return [Difference(edits)] * bool(edits), bool(edits)
    words = [w for w in WORD.findall(unicodedata.normalize("NFC", value.text)) if folded(w)]
    found, is_all, places = [], True, offsets(spot.text)
    for word, (said, start, end) in zip(
        words, _aligned([*map(folded, words)], printed), strict=True
    ):
        own = printed[start:end]
        # OCR makes anything of a letter that it lacks.
        is_readable = (
            spot.is_exact or not {*said} & {*_UNREAD} or Levenshtein.distance(said, own) > 2
        )
        if is_readable and _is_another(said, own, spot.is_exact):
            spelt = spot.text[places[start] : places[end - 1] + 1]
            found.append(Difference(_edits(own, said, start), word, re.sub(r"[\s-]", "", spelt)))
        else:
            is_all &= said == own or (
                not spot.is_exact and said.translate(_LETTER_TWINS) == own.translate(_LETTER_TWINS)
            )
    return found, is_all and len(printed) <= len(value.letters) + len(found)


def _edits(printed: str, said: str, start: int) -> list[Edit]:
    changes = (each for each in Levenshtein.opcodes(printed, said) if each.tag != "equal")
    return [
        Edit(start + o.src_start, start + o.src_end, said[o.dest_start : o.dest_end])
        for o in changes
    ]


def _is_a_prefix(said: str, printed: str) -> bool:
    """One has letters before or after it that the other lacks: "No. 4711", or a country's code."""
    short, long = sorted((said, printed), key=len)
    return short in long and long.replace(short, "", 1).isalpha()


def _aligned(words: list[str], printed: str) -> Iterator[tuple[str, int, int]]:
    said = "".join(words)
    starts, ends = [0] * len(said), [0] * len(said)
    for op in Levenshtein.opcodes(said, printed):
        for step, at in enumerate(range(op.src_start, op.src_end)):
            starts[at] = min(op.dest_start + step, op.dest_end)
            ends[at] = min(starts[at] + 1, op.dest_end)
    for word, end in zip(words, accumulate(map(len, words)), strict=True):
        first, last = starts[end - len(word)], ends[end - 1]
        following = starts[end] if end < len(said) else len(printed)
        is_cut = word.isdecimal() and following - last == 1 and printed[last].isdecimal()
        yield word, first, last + is_cut


def _is_another(said: str, printed: str, is_exact: bool) -> bool:
    if said == printed or not printed:
        return False
    if not is_exact and said.translate(_LETTER_TWINS) == printed.translate(_LETTER_TWINS):
        return False
    if (said.isalpha() and printed.isdecimal()) or (said.isdecimal() and printed.isalpha()):
        return False  # It was aligned with a neighbour.
    if any(map(str.isdigit, said)):
        return not _is_a_prefix(said, printed) and said.lstrip("0") != printed.lstrip("0")
    short, long = sorted((said, printed), key=len)
    is_within = LCSseq.similarity(short, long) == len(short)
    is_cut = (
        long.startswith(short)
        or long.endswith(short)
        or (is_within and len(short) <= _SHORTENED * len(long))
    )
    return not (is_cut or _plain(said) == _plain(printed))


def _plain(word: str) -> str:
    return re.sub("|".join(_SPELT_OUT), lambda match: _SPELT_OUT[match[0]], word)


def clearness(
    edits: list[Edit], spot: Spot, closeups: Mapping[Box, Closeup]
) -> tuple[float, float]:
    """The least and the greatest log odds, over the views, that the print is as it was read."""
    if spot.is_exact:
        return math.inf, math.inf
    totals, done = list[list[float]](), 0
    for part in spot.parts:
        line, size = folded(part.line.text), len(folded(part.text))
        shift, said = len(folded(part.line.text[: part.start])) - done, line
        is_last = part is spot.parts[-1]
        for edit in reversed(edits):
            if edit.start < done + size + is_last and (edit.end > done or edit.start >= done):
                start, end = max(edit.start, done), min(edit.end, done + size)
                said = (
                    said[: shift + start] + edit.said * (edit.start >= done) + said[shift + end :]
                )
        if said != line:
            if not (closeup := closeups.get(part.line.box)):
                return 0, 0
            totals.append(margins(closeup, line, said))
        done += size
    views = [sum(each) for each in zip(*totals, strict=False)] or [0]
    return min(views), max(views)
