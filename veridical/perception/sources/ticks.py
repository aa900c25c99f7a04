"""Tick boxes and radio buttons: small frames that stand alone, and those typed as "[X]"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

import cv2
import numpy as np

from veridical.perception.boxes import centre, overlap
from veridical.perception.images.decode import Picture
from veridical.perception.scene import Box, Scene, TextLine, Tick
from veridical.perception.sources.base import Context, Facts

_TYPED = re.compile(r"(?<![A-Za-z\d])(?:\[[ _]*([xX×✓✔√]?)[ _]*\]|\( *([xX×✓✔√]) *\)|\( +\))")
_GLYPH = re.compile(r"[☐□❏❑○◯]|([☑☒⊠◉])")
_BOX_LIKE = re.compile(r"[\u2500-\u27bf]")
_LEAST_SIDE_PX, _LEAST_CONTRAST = 8, 28
_SIDES = 0.4, 2.6
"""The least and the greatest, in the heights of a line."""
_SAMPLE_PX = 40
_EMPTY, _MARKED, _SOLID = 0.025, 0.09, 0.6
"""Shares of ink within a frame."""
_MOST_SHAPES = 5000

_Y, _X = (np.indices((_SAMPLE_PX, _SAMPLE_PX)) + 0.5) / _SAMPLE_PX * 2 - 1
_REACH = {False: np.maximum(abs(_X), abs(_Y)), True: np.hypot(_X, _Y)}
"""From the middle of a square and of a circle, where the rim is at 1."""
_SECTOR = ((np.arctan2(_Y, _X) / np.pi + 1) * 16).astype(int) % 32


@dataclass(frozen=True)
class _Frame:
    box: Box
    is_round: bool
    is_ticked: bool | None
    needs_peer: bool
    """Alone, it may as well be a bullet or an O."""

    def is_like(self, other: "_Frame") -> bool:
        ratio = (self.box[2] - self.box[0]) / (other.box[2] - other.box[0])
        return other is not self and self.is_round == other.is_round and 0.8 < ratio < 1.25


def ticks(scene: Scene, context: Context) -> Facts:
    if not context.needs.ticks:
        return {}
    lines = scene.lines
    return {"ticks": context.once(("ticks", lines), lambda: find_ticks(context.picture(), lines))}


def find_ticks(picture: Picture, lines: Sequence[TextLine]) -> tuple[Tick, ...]:
    """From the top down."""
    level = [line for line in lines if line.text and not line.turn]
    typed = typed_ticks(lines)
    drawn = [
        each
        for each in _drawn(picture, level)
        if not any(overlap(each.box, other.box) > 0.5 for other in typed)
    ]
    return tuple(sorted([*typed, *drawn], key=lambda tick: (tick.box[1], tick.box[0])))


def typed_ticks(lines: Sequence[TextLine]) -> tuple[Tick, ...]:
    return tuple(tick for line in lines if line.text and not line.turn for tick in _typed(line))


def _centres(line: TextLine) -> list[float]:
    count, (x1, _, x2, _) = len(line.text), line.box
    even = [(at + 0.5) / count for at in range(count)]
    return [x1 + (x2 - x1) * at for at in (line.centres if len(line.centres) == count else even)]


def _typed(line: TextLine) -> Iterator[Tick]:
    """OCR takes a ticked glyph for an empty one, so only a PDF's own glyphs count."""
    _, y1, _, y2 = line.box
    for match in (*_TYPED.finditer(line.text), *_GLYPH.finditer(line.text * line.is_exact)):
        if match.re is _GLYPH and not match[1]:
            continue  # A pen may have ticked it, which only the pixels show.
        xs, half = _centres(line)[slice(*match.span())], (y2 - y1) / (2 if match[0][1:] else 1) / 2
        box = round(xs[0] - half), y1, round(xs[-1] + half), y2
        yield Tick(box=box, is_ticked=any(match.groups()) if line.sure else None)


def _drawn(picture: Picture, lines: Sequence[TextLine]) -> Iterator[Tick]:
    grey = np.asarray(picture.pixels.convert("L"))
    heights = [y2 - y1 for _, y1, _, y2 in (picture.to_reduced(line.box) for line in lines)]
    height = median(heights) if heights else max(grey.shape) / 60
    least, most = max(_LEAST_SIDE_PX, _SIDES[0] * height), _SIDES[1] * height
    ink = _ink(grey, round(2 * most))
    _, parts, stats, _ = cv2.connectedComponentsWithStats(ink)
    fits = (stats[:, 2:4].min(axis=1) >= least) & (stats[:, 2:4].max(axis=1) <= 2 * most)
    frames = []
    for part in np.flatnonzero(fits[1:])[:_MOST_SHAPES] + 1:
        x, y, wide, high, _ = map(int, stats[part])
        own = (parts[y : y + high, x : x + wide] == part).astype(np.uint8)
        for x1, y1, x2, y2 in _outlines(own, least, most):
            box = x + x1, y + y1, x + x2, y + y2
            gap = _gap(ink, box, x, x + wide)
            frame = _frame(own[y1:y2, x1:x2], ink, box) if gap > 0.17 else None
            if frame and not _is_a_letter(frame, gap, picture.to_full(*box), lines):
                frames.append(frame)
                break
    hollow = [each for each in frames if each.is_ticked is False or not each.needs_peer]
    for each in frames:
        peers = frames if each.is_ticked is False else hollow
        if not each.needs_peer or any(map(each.is_like, peers)):
            yield Tick(box=picture.to_full(*each.box), is_ticked=each.is_ticked)


def _ink(grey: np.ndarray, reach: int) -> np.ndarray:
    """What is darker than its ground by nearly half as much as the darkest beside it."""
    grey = 255 - grey if np.median(grey[::8, ::8]) < 110 else grey
    wide = cv2.getStructuringElement(cv2.MORPH_RECT, (max(3, reach) | 1,) * 2)
    depth = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, wide)
    depth = cv2.subtract(depth, np.full_like(depth, np.median(depth[::8, ::8])))
    darkest = cv2.dilate(depth, np.ones((3, 3), np.uint8))
    return np.asarray((depth > _LEAST_CONTRAST) & (depth >= 0.45 * darkest), np.uint8)


def _outlines(own: np.ndarray, least: float, most: float) -> Iterator[Box]:
    """Where a frame may be: the whole shape, or what is left without a stroke that overshoots."""
    high, wide = own.shape
    if least <= wide <= most and 0.8 <= wide / high <= 1.25:
        yield 0, 0, wide, high
    contours, _ = cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    filled = cv2.drawContours(own.copy(), contours, -1, (1,), cv2.FILLED)
    if filled.sum() > max(own.sum(), 0.7 * least**2):
        brush = np.ones((round(0.35 * filled.sum() ** 0.5) | 1,) * 2, np.uint8)
        core = cv2.morphologyEx(np.pad(filled, 1), cv2.MORPH_OPEN, brush)[1:-1, 1:-1]
        x, y, across, down = cv2.boundingRect(np.ascontiguousarray(core))
        if least <= across <= most and 0.8 <= across / down <= 1.25:
            yield x, y, x + across, y + down


def _gap(ink: np.ndarray, box: Box, left: int, right: int) -> float:
    """To the nearest other ink at its sides, in its own widths, up to 1."""
    x1, y1, x2, y2 = box
    side = x2 - x1
    band = ink[y1 + side // 6 : y2 - side // 6]
    before = band[:, max(0, x1 - side) : left].sum(axis=0)[::-1]
    after = band[:, right : x2 + side].sum(axis=0)
    sides = (np.flatnonzero(before > 1) + x1 - left, np.flatnonzero(after > 1) + right - x2)
    return float(np.concatenate(sides).min(initial=side)) / side


def _sampled(pixels: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.resize(pixels.astype(np.float32), (_SAMPLE_PX, _SAMPLE_PX)) > 0.4)


def _frame(own: np.ndarray, ink: np.ndarray, box: Box) -> _Frame | None:
    x1, y1, x2, y2 = box
    shape, slack = _sampled(own), 0.06 + 1.6 / (x2 - x1)
    for is_round, reach in _REACH.items():
        rim = np.bincount(_SECTOR[shape & (abs(reach - 1) <= slack)], minlength=32) > 0
        # A square's corners may be rounded, but all alike, which a D's aren't.
        corners = sorted(
            _REACH[True][shape & (at == _SECTOR // 8)].max(initial=0) for at in range(4)
        )
        if is_round:
            is_it = rim.all() and corners[1] < 1 + slack and 0.9 < (x2 - x1) / (y2 - y1) < 1.11
        else:
            is_it = (
                rim.sum() >= 31
                and corners[0] > max(1.19, corners[1] - 0.1)
                and _has_straight_sides(shape, slack)
            )
        if not is_it:
            continue
        within = float(_sampled(ink[y1:y2, x1:x2])[reach < 0.76 - slack].mean())
        band = float(shape[(reach > 0.62) & (reach < 0.8)].mean())
        if within <= _EMPTY:
            if not is_round and corners[0] < corners[3] - 0.13:
                return None
            return _Frame(box, is_round, False, is_round)
        is_plain = band > 0.97 and within > 0.97
        is_ticked = True if within >= _MARKED else None
        return _Frame(box, is_round, is_ticked, is_round or is_plain or band > _SOLID)
    return None


def _has_straight_sides(shape: np.ndarray, slack: float) -> bool:
    deep, middle = round(slack * _SAMPLE_PX / 2) + 1, slice(_SAMPLE_PX // 5, -_SAMPLE_PX // 5)
    return all(np.rot90(shape, turn)[:deep, middle].any(axis=0).mean() > 0.9 for turn in range(4))


def _is_a_letter(frame: _Frame, gap: float, box: Box, lines: Sequence[TextLine]) -> bool:
    """OCR reads a box as a letter too, so it must also be set as close as one, or hold a digit."""
    x, y = centre(box)
    for line in lines:
        if line.box[0] <= x <= line.box[2] and line.box[1] <= y <= line.box[3]:
            places = zip(_centres(line), line.text, strict=True)
            read = "".join(char for at, char in places if box[0] <= at <= box[2]).strip()
            is_taller = box[3] - box[1] > 0.8 * (line.box[3] - line.box[1])
            if read.isalnum() and (line.is_exact or gap < (0.8 if frame.is_round else 0.33)):
                return not is_taller or gap < 0.25
            if not is_taller and gap < 0.3 and not _BOX_LIKE.search(line.text):
                return True
            if read.isdecimal() and read != "0" and frame.is_ticked is not False:
                return True
    return False
