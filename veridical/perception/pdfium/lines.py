"""Joins glyphs into lines: runs on one baseline with no wide gap. Lengths are in ems."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from veridical.perception.pdfium.glyphs import Glyphs

_CELL_GAP, _CELL_GAP_AT_A_SPACE = 0.7, 1.0
_WORD_GAP, _WORD_GAP_AT_A_SPACE = 0.15, 0.05
_MOST_LETTER_GAP = 0.4
_MOST_KERNING = 0.3
_SAME_BASELINE = 0.2
_ASCENT, _DESCENT = 0.88, 0.22
_ACCENTS = dict(
    zip(
        "`´ˆ˜¯˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_RIGHT_TO_LEFT = "\u0590-\u065f\u066d-\u06ef\u06fa-\u08ff"
_IS_RIGHT_TO_LEFT = re.compile(f"[{_RIGHT_TO_LEFT}]")
_LEFT_TO_RIGHT_RUN = re.compile(
    f"(?![{_RIGHT_TO_LEFT}])\\w(?:[^{_RIGHT_TO_LEFT}]*(?![{_RIGHT_TO_LEFT}])\\w)?"
)


class _Glyph(NamedTuple):
    start: float
    end: float
    """Along the baseline."""
    text: str
    follows_space: bool
    owner: int


@dataclass
class _Run:
    angle: int
    baseline: float
    em: float
    glyphs: list[_Glyph]


def lines_of(glyphs: Glyphs, kept: np.ndarray) -> list[dict[str, Any]]:
    """The fields of each one's `TextLine`, row by row."""
    runs = sorted(_runs(glyphs, kept), key=lambda run: (run.angle, run.baseline))
    return [_line(run) for row in _rows(runs) for run in _joined(row)]


def _runs(glyphs: Glyphs, kept: np.ndarray) -> Iterator[_Run]:
    """What each object prints, cut at wide gaps and where it steps back."""
    places = np.flatnonzero(kept)
    owner, cell = glyphs.owner[places], glyphs.cell[places]
    middles, sides = (cell[:, :2] + cell[:, 2:]) / 2, cell[:, 2:] - cell[:, :2]
    angles, origins = _bearings(glyphs, owner, middles)
    cos, sin = np.cos(np.radians(angles)), np.sin(np.radians(angles))
    baselines = (origins[:, 1] * cos - origins[:, 0] * sin).tolist()
    along = middles[:, 0] * cos[owner] + middles[:, 1] * sin[owner]
    # The box of a slanted glyph also holds some of its height.
    small, large = np.sort(np.abs([cos, sin]), 0)[:, owner]
    side = np.where(abs(cos) >= abs(sin), 0, 1)[owner]
    slack = small * (_ASCENT + _DESCENT) * glyphs.em[owner]
    half = np.maximum(sides[np.arange(len(owner)), side] - slack, 0) / large / 2
    every = map(
        _Glyph,
        (along - half).tolist(),
        (along + half).tolist(),
        [glyphs.texts[at] for at in places.tolist()],
        [glyphs.follows_space[at] for at in places.tolist()],
        owner.tolist(),
    )
    for at, own in groupby(_accented(list(every)), lambda glyph: glyph.owner):
        first, *others = own
        em, run = float(glyphs.em[at]), [first]
        for glyph in others:
            if _goes_on(run[-1], glyph, em) or glyph[:2] == run[-1][:2]:  # Or shares a ligature.
                run.append(glyph)
            else:
                yield _Run(int(angles[at]), baselines[at], em, run)
                run = [glyph]
        yield _Run(int(angles[at]), baselines[at], em, run)


def _bearings(glyphs: Glyphs, owner: np.ndarray, middles: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each object's angle and origin. Chinese and Japanese may run down, with upright glyphs."""
    x, y = glyphs.direction.T
    below = middles[:, 1] * x[owner] - middles[:, 0] * y[owner]
    low, high = np.full((2, len(x)), [[np.inf], [-np.inf]])
    np.minimum.at(low, owner, below)
    np.maximum.at(high, owner, below)
    runs_down = high - low > 0.9 * glyphs.em
    angles = np.nan_to_num(np.degrees(np.arctan2(y, x))).round() + 90 * runs_down
    origins = glyphs.origin.copy()
    origins[owner[runs_down[owner]]] = middles[runs_down[owner]]
    origins -= (runs_down * (_ASCENT - _DESCENT) / 2 * glyphs.em)[:, None] * glyphs.direction
    return angles % 360, origins


def _accented(glyphs: list[_Glyph]) -> list[_Glyph]:
    """TeX prints an accent as a glyph of its own, over the letter."""
    for at in reversed([at for at, glyph in enumerate(glyphs) if glyph.text in _ACCENTS]):
        accent = glyphs[at]
        for near in (at + 1, at - 1):
            base = glyphs[near] if 0 <= near < len(glyphs) else accent
            if base is not accent and base.start < (accent.start + accent.end) / 2 < base.end:
                text = base.text.replace("ı", "i") + _ACCENTS[accent.text]
                is_spaced = base.follows_space or (near > at and accent.follows_space)
                glyphs[near] = base._replace(
                    text=unicodedata.normalize("NFC", text), follows_space=is_spaced
                )
                del glyphs[at]
                break
    return glyphs


def _goes_on(last: _Glyph, glyph: _Glyph, em: float) -> bool:
    most = _CELL_GAP_AT_A_SPACE if glyph.follows_space else _CELL_GAP
    if not -_MOST_KERNING * em <= glyph.start - last.end <= most * em:
        return glyph.start < last.end < glyph.end + em and bool(
            unicodedata.combining(glyph.text[0])
        )
    return not _repeats(last, glyph)


def _repeats(first: _Glyph, second: _Glyph) -> bool:
    return first.text == second.text and abs(first.start - second.start) < 0.45 * (
        first.end - first.start
    )


def _rows(runs: list[_Run]) -> Iterator[list[_Run]]:
    row: list[_Run] = []
    for run in runs:
        if row and (
            run.angle != row[0].angle
            or run.baseline - row[0].baseline > _SAME_BASELINE * min(run.em, row[0].em)
        ):
            yield row
            row = []
        row.append(run)
    yield row


def _joined(row: list[_Run]) -> list[_Run]:
    """Text that is printed twice, to look bold, counts once."""
    lines: list[_Run] = []
    for run in sorted(row, key=lambda run: run.glyphs[0].start):
        near = lines[:-4:-1]
        if any(_is_within(run, line) for line in near):
            continue
        for line in near:
            if _goes_on(line.glyphs[-1], run.glyphs[0], min(line.em, run.em)):
                line.glyphs += run.glyphs
                line.em = max(line.em, run.em)
                break
        else:
            lines.append(run)
    return lines


def _is_within(run: _Run, line: _Run) -> bool:
    if run.glyphs[0].start >= line.glyphs[-1].end:
        return False
    rest = iter(line.glyphs)
    return all(any(_repeats(other, glyph) for other in rest) for glyph in run.glyphs)


def _line(run: _Run) -> dict[str, Any]:
    glyphs, em = run.glyphs, run.em
    start, end = glyphs[0].start, max(glyphs[0].end, glyphs[-1].end)
    gaps = [second.start - first.end for first, second in pairwise(glyphs)]
    spread = median(gaps) if len(gaps) > 3 else 0  # Of a heading with letters set wide.
    spread = spread if 0 < spread < _MOST_LETTER_GAP * em else 0
    text, middles = "", []
    for glyph, gap in zip(glyphs, [-math.inf, *gaps], strict=True):
        if gap - spread > (_WORD_GAP_AT_A_SPACE if glyph.follows_space else _WORD_GAP) * em:
            text += " "
            middles.append(glyph.start - gap / 2)
        text += glyph.text
        middles += [(glyph.start + glyph.end) / 2] * len(glyph.text)
    length = max(end - start, 1e-6)
    centres = [round((middle - start) / length, 4) for middle in middles]
    if _IS_RIGHT_TO_LEFT.search(text):
        text, centres = _LEFT_TO_RIGHT_RUN.sub(lambda found: found[0][::-1], text[::-1]), []
    cos, sin = math.cos(math.radians(run.angle)), math.sin(math.radians(run.angle))
    edges = run.baseline - _ASCENT * em, run.baseline + _DESCENT * em
    xs = [along * cos - edge * sin for along in (start, end) for edge in edges]
    ys = [along * sin + edge * cos for along in (start, end) for edge in edges]
    quarters = round(run.angle / 90)
    return {
        "text": text,
        "box": (min(xs), min(ys), max(xs), max(ys)),
        "centres": centres,
        "turn": quarters * 90 % 360,
        "tilt": run.angle - quarters * 90,
    }
