"""Tells when a number that was read may be only a part of the one that is written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from veridical.perception.boxes import gaps
from veridical.perception.scene import Box

# Gaps, in the height of a digit.
_SPACE, _TYPEWRITER_SPACE = 0.75, 1.3


@dataclass(frozen=True)
class Piece:
    box: Box
    text: str
    is_read: bool


def is_fragment(number: Piece, pieces: Sequence[Piece]) -> bool:
    return any(_may_belong(other, number) for other in pieces if other is not number)


def _may_belong(other: Piece, number: Piece) -> bool:
    left, top, _, bottom = number.box
    across, down = gaps(number.box, other.box)
    gap, is_before = across / (bottom - top), other.box[0] < left
    if down >= 0 or gap >= _TYPEWRITER_SPACE:
        return False
    both = f"{other.text} {number.text}" if is_before else f"{number.text} {other.text}"
    if re.fullmatch(r"\D?\d{1,3},? ,?\d{3}\.\d+\D?", both):
        return True
    if gap >= _SPACE:
        return False
    if not other.is_read or re.fullmatch(r"\D?\d{1,3} \d{3}\D?|.*\d\. \d.*|.*\.\d\d [)）]", both):
        return True
    width, height = other.box[2] - other.box[0], other.box[3] - other.box[1]
    if height > 0.4 * (bottom - top):
        return False
    if width > 1.5 * height:  # A sign goes before a number, or after an amount.
        return is_before or "." in number.text
    return other.box[1] > top + 0.6 * (bottom - top)  # A point, on the line.
