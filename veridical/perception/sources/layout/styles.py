"""How a line of text looks, and which lines make a block."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from veridical.perception import boxes
from veridical.perception.images.decode import Picture
from veridical.perception.scene import Box, Colour, TextLine

SAME_INK = 70
FLAT = 14
_ROWS_SAMPLED = 16
_MOST_LINES_IN_A_RARE_INK = 5
_ENDS_IN_A_VALUE = re.compile(r"\d ?(?:[°%]|[a-z]{1,4})?$")
_OPENS_ANEW = re.compile(r"[A-Z∠].*\d|.*[=:]|[A-Z]\w+$")
_SIGNS = tuple("=+×÷<>≈")


@dataclass(frozen=True, eq=False)
class Style:
    line: TextLine
    box: Box
    """In the picture's reduced pixels."""
    patch: np.ndarray
    ink: Colour
    ground: Colour
    is_flat: bool

    @cached_property
    def height(self) -> int:
        width, height = self.box[2] - self.box[0], self.box[3] - self.box[1]
        rise = width * abs(math.sin(math.radians(self.line.tilt)))
        return max(1, round(min(max(height - rise, height / 2), 3 * width)))

    @cached_property
    def shade(self) -> np.ndarray:
        return shade_of(self.ink)

    @property
    def drift(self) -> float:
        """How much the ink's brightness changes along the line, as a share of its contrast.

        Light falls unevenly on a sign. Of letters with an outline, the steadier side counts.
        """
        grey = cv2.cvtColor(self.patch, cv2.COLOR_RGB2GRAY)
        parts = np.array_split(grey, min(grey.shape[1], 4), axis=1)
        ordered = [np.sort(part, axis=None, kind="stable") for part in parts]
        ends = np.array([each[[len(each) // 50, -1 - len(each) // 50]] for each in ordered])
        usual = np.median(ends, axis=0)
        contrasts = np.abs(usual - np.dot(self.ground, (0.3, 0.59, 0.11))).clip(1)
        drifts = np.sort(np.abs(ends - usual), axis=0)[-2:].mean(axis=0) / contrasts
        return float(drifts[contrasts >= contrasts.max() / 2].min())


def shade_of(ink: Colour) -> np.ndarray:
    """In which dark blue is further from black than grey is. Thin letters come out greyer."""
    grey = sum(ink) / 3
    return np.array([*ink, *(1.6 * (value - grey) for value in ink)], np.int16)


def like(shades: np.ndarray, shade: np.ndarray) -> np.ndarray:
    """Which of the columns of `shades` are the same ink."""
    return np.asarray(np.abs(shades - shade[:, None]).max(axis=0) <= SAME_INK)


def style_of(pixels: np.ndarray, picture: Picture, line: TextLine) -> Style | None:
    x1, y1, x2, y2 = box = picture.to_reduced(line.box)
    patch = pixels[y1:y2, x1:x2]
    step = max(1, (y2 - y1) // _ROWS_SAMPLED)
    if len((colours := patch[::step, ::step].reshape(-1, 3).T.astype(np.int16, order="C"))[0]) < 16:
        return None
    ground = _middle(colours)
    distance = np.abs(colours - np.array(ground, np.int16)[:, None]).sum(axis=0)
    core = len(distance) // 20 + 1
    ink = _middle(colours[:, np.argpartition(distance, -core)[-core:]])
    return Style(line, box, patch, ink, ground, bool((distance <= 2 * FLAT).mean() > 0.45))


def _middle(colours: np.ndarray) -> Colour:
    red, green, blue = np.sort(colours, kind="stable")[:, colours.shape[1] // 2].tolist()
    return red, green, blue


def blocks_of(pixels: np.ndarray, styles: Sequence[Style]) -> list[list[Style]]:
    """A wrapped note is one block. A column of labels isn't, nor a heading and its first cell."""
    shades = np.stack([style.shade for style in styles], axis=1)
    blocks: list[list[Style]] = []
    for style in styles:
        # In an ink that isn't the picture's own, lines belong together over wider gaps.
        is_vivid = max(style.ink) - min(style.ink) > SAME_INK
        is_rare = is_vivid and like(shades, style.shade).sum() <= _MOST_LINES_IN_A_RARE_INK
        for block in blocks[-40:]:
            last = block[-1]
            gap_x, gap_y = boxes.gaps(last.box, style.box)
            if gap_x > 1.2 * style.height or gap_y > 0.7 * style.height or not _match(last, style):
                continue
            if gap_y < min(gap_x, -min(last.height, style.height) / 2):
                pair = sorted((last, style), key=lambda each: each.box)
                if _goes_on(pair[0], pair[1], is_rare):
                    block[-1:] = pair
                    break
            elif _wraps(block, style, is_rare) and not _is_parted(pixels, last, style):
                block.append(style)
                break
        else:
            blocks.append([style])
    return blocks


def _match(a: Style, b: Style) -> bool:
    if not (a.is_flat and b.is_flat):
        return True
    return bool(like(a.shade[:, None], b.shade)[0]) and near(a.ground, b.ground, FLAT)


def _goes_on(left: Style, right: Style, is_rare: bool) -> bool:
    """After a space."""
    low, high = sorted((left.height, right.height))
    gap, first, second = right.box[0] - left.box[2], left.line.text, right.line.text
    if first.endswith(_SIGNS) or second.startswith(_SIGNS):
        return True
    if high > 1.6 * low:  # OCR reads a degree sign or "=" by itself.
        return is_rare and gap < 0.4 * high and min(len(first), len(second)) == 1
    step = abs(left.box[1] + left.box[3] - right.box[1] - right.box[3]) / 2 / high
    worded = sum(any(map(str.isalpha, text)) for text in (first, second))
    if is_rare or worded == 2:
        return bool(worded) and step < 0.3 and gap <= (1.2 if is_rare else 0.6) * low
    # A number beside words may be a tick, or a bar's value.
    return bool(worded) and step < 0.12 and high < 1.25 * low and gap <= 0.35 * low


def _wraps(block: Sequence[Style], below: Style, is_rare: bool) -> bool:
    above = block[-1]
    low, high = sorted((above.height, below.height))
    first, second = above.line.text, below.line.text
    x1, _, x2, _ = boxes.around(each.box for each in block if each.box[3] > above.box[1] + low / 2)
    left, right = below.box[0] - x1, below.box[2] - x2
    offset = min(abs(left), abs(right), abs(left + right) / 2) / low
    if high > 1.6 * low or offset > 0.5:
        return False
    gap = (below.box[1] - above.box[3]) / low
    if is_rare or first.endswith((*_SIGNS, ":")) or second.startswith(_SIGNS):
        return is_rare or gap <= 0.5
    if above.is_flat and _ENDS_IN_A_VALUE.search(first) and _OPENS_ANEW.match(second):
        return False  # A label's value, and a statement under it.
    if second[0].isupper() and any(sign in second for sign in (*_SIGNS, ":")):
        return gap <= 0.15 and offset <= 0.2  # Any further off, it is a statement of its own.
    if not any(map(str.isalpha, first)):
        return False
    if (" " in first and second[0].islower()) or not (above.is_flat and below.is_flat):
        return gap <= 0.5
    is_cell = " " not in first and not any(map(str.isalpha, second))
    is_next_value = first[-1] in "0123456789%" and second[0].isdigit()
    return gap <= 0.3 and not (is_cell or is_next_value)


def _is_parted(pixels: np.ndarray, above: Style, below: Style) -> bool:
    """By a rule, or the edge of a frame."""
    x1, x2 = max(above.box[0], below.box[0]), min(above.box[2], below.box[2])
    between = pixels[
        max(0, above.box[3] - above.height // 5) : below.box[1] + below.height // 5, x1:x2
    ]
    if not (between.size and above.is_flat and below.is_flat):
        return False
    is_marked = np.abs(between - np.array(above.ground, np.int16)).max(axis=2) > 3 * FLAT
    return bool(is_marked.all(axis=1).any())


def near(a: Colour, b: Colour, reach: int) -> bool:
    return max(abs(x - y) for x, y in zip(a, b, strict=True)) <= reach
