"""What happened at the places that differ: a thing came, went, moved or changed its colour."""

from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np

from veridical.perception.boxes import around, grown, overlap
from veridical.perception.scene import Box
from veridical.perception.sources.colours import by_name
from veridical.perception.sources.pairs.data import Event, Paint
from veridical.perception.sources.pairs.residue import Spot

_MARGIN_PX = 8
_MAX_MOVERS = 5
_MAX_READ = 12
_LEAST_STEP_PX = 3
_NEAR_PX = 16
_CROSS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Happening:
    boxes: tuple[Box, Box]
    """On the overlay's grid."""
    strength: float
    event: Event | None = None
    paints: tuple[Paint, Paint] | None = None
    step: tuple[float, float] = (0, 0)


def happenings(images: tuple[np.ndarray, np.ndarray], spots: list[Spot]) -> list[Happening]:
    sure = [spot for spot in spots if spot.strength >= 1]
    found, left = [], dict(enumerate(spots))
    if len(sure) <= _MAX_MOVERS:
        for group in (*combinations(range(len(sure)), 2), *((at,) for at in range(len(sure)))):
            if set(group) <= set(left) and (move := _move(images, [sure[at] for at in group])):
                found.append(move)
                ground = grown(around(move.boxes), _MARGIN_PX // 2, images[0].shape[1::-1])
                left = {
                    at: spot
                    for at, spot in left.items()
                    if at not in group and not (spot.strength < 1 and _is_in(spot, ground))
                }
    for at, spot in left.items():
        box = _box(spot)
        plain = Happening((box, box), spot.strength)
        found.append(_in_place(images, spot, plain) if at < min(len(sure), _MAX_READ) else plain)
    found = [replace(each, event=None) if _is_piece(each, found) else each for each in found]
    return sorted(found, key=lambda happening: -happening.strength)


def _is_piece(happening: Happening, found: list[Happening]) -> bool:
    """One change may show as several spots, and what one of them seems to be says little."""
    x1, y1, x2, y2 = around(happening.boxes)
    near = x1 - _NEAR_PX, y1 - _NEAR_PX, x2 + _NEAR_PX, y2 + _NEAR_PX
    others = (other for other in found if other is not happening and other.strength >= 1)
    return any(overlap(near, around(other.boxes)) for other in others)


def _box(spot: Spot) -> Box:
    rows, columns = spot.window
    return columns.start, rows.start, columns.stop, rows.stop


def _is_in(spot: Spot, box: Box) -> bool:
    return around([_box(spot), box]) == box


def _cut(
    images: tuple[np.ndarray, np.ndarray], spots: list[Spot]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, Box]:
    """Both images around the spots, their mask, and the box of it all."""
    x1, y1, x2, y2 = box = grown(around(map(_box, spots)), _MARGIN_PX, images[0].shape[1::-1])
    mask = np.zeros(images[0].shape[:2], bool)
    for spot in spots:
        mask[spot.window] |= spot.mask
    a, b = (cv2.GaussianBlur(image[y1:y2, x1:x2], (0, 0), 0.7) for image in images)
    return a, b, mask[y1:y2, x1:x2], box


def _edges(image: np.ndarray) -> np.ndarray:
    """Texture is mostly in the light, and the outline of a thing often in the colour."""
    image = cv2.cvtColor(image, cv2.COLOR_RGB2YCrCb) * np.array([1.2, 3, 3], np.float32)
    slopes = cv2.Sobel(image, -1, 1, 0) ** 2 + cv2.Sobel(image, -1, 0, 1) ** 2
    return np.asarray(np.sqrt(slopes.sum(axis=2)) / 4)


def _spread(mask: np.ndarray, by: int) -> np.ndarray:
    step = cv2.dilate if by > 0 else cv2.erode
    return np.asarray(step(mask.astype(np.uint8), _CROSS, iterations=abs(by)) > 0)


def _move(images: tuple[np.ndarray, np.ndarray], spots: list[Spot]) -> Happening | None:
    """The edges that were lost come back elsewhere, between the same colours."""
    a, b, mask, (x, y, _, _) = _cut(images, spots)
    gain = (_edges(b) - _edges(a)) * _spread(mask, 1)
    lost, gained = np.maximum(-gain, 0), np.maximum(gain, 0)
    shape = [cv2.getOptimalDFTSize(2 * side) for side in mask.shape]
    if min(lost.max(), gained.max()) < 10 or np.prod(shape) > 3e6:
        return None
    echo = np.fft.irfft2(np.fft.rfft2(gained, shape) * np.fft.rfft2(lost, shape).conj(), shape)
    echo /= np.linalg.norm(lost) * np.linalg.norm(gained)
    peak = np.unravel_index(echo.argmax(), echo.shape)
    dy, dx = (
        (int(at) + side // 2) % side - side // 2 for at, side in zip(peak, shape, strict=True)
    )
    # The ground that a thing uncovers and covers seems to go the other way.
    if echo[peak] < max(0.45, 1.5 * echo[-dy, -dx]) or np.hypot(dx, dy) < _LEAST_STEP_PX:
        return None
    back = np.array([[1, 0, -dx], [0, 1, -dy]], np.float32)
    size = mask.shape[::-1]
    gap = np.linalg.norm(a - b, axis=2)
    after = np.linalg.norm(a - cv2.warpAffine(b, back, size), axis=2)
    outline = (lost > 0.3 * lost.max()) & (cv2.warpAffine(gained, back, size) > 0.2 * gained.max())
    outline &= after < np.median(gap[mask])
    differs = mask & (gap > 0.4 * np.percentile(gap[mask], 90))
    thing = differs & _spread(outline, 3)
    matches = thing & (after < 0.3 * gap)
    if matches.sum() < max(8, 0.4 * thing.sum()):
        return None
    left, top, width, height = cv2.boundingRect(outline.astype(np.uint8))
    start = x + left, y + top, x + left + width, y + top + height
    end = start[0] + dx, start[1] + dy, start[2] + dx, start[3] + dy
    swept = np.zeros_like(mask)
    for x1, y1, x2, y2 in (start, end):
        swept[max(0, y1 - y - 2) : y2 - y + 2, max(0, x1 - x - 2) : x2 - x + 2] = True
    if swept[differs].mean() < 0.9 or min(width, height) < 6:
        return None  # More happened than the move, or only one edge moved, as when a bar grows.
    strength = max(spot.strength for spot in spots)
    if echo[peak] < 0.58 or matches.sum() < 0.75 * thing.sum():
        # A new digit or a patch has some edges like the old one's, too.
        return Happening((around([start, end]),) * 2, strength)
    return Happening((start, end), strength, "moved", step=(dx, dy))


def _in_place(images: tuple[np.ndarray, np.ndarray], spot: Spot, plain: Happening) -> Happening:
    """A thing is where its outline is. If that is in both images, only its colour may differ."""
    a, b, mask, _ = _cut(images, [spot])
    gap = np.linalg.norm(a - b, axis=2)
    core = mask & (gap >= 0.4 * np.percentile(gap[mask], 90))
    inside = _spread(core, -1) if _spread(core, -1).sum() >= 6 else core
    paints = _paint(a[inside]), _paint(b[inside])
    plain = replace(plain, paints=paints)
    outline = _spread(core, 1) & ~_spread(core, -1)
    ring = _spread(core, 6) & ~_spread(core, 3)
    if not ring.any():
        return plain
    edges = _edges(a), _edges(b)
    drawn = [float(np.median(each[outline])) for each in edges]
    apart = [_apart(image, inside, ring) for image in (a, b)]
    events: tuple[Event, Event] = "removed", "added"
    for at, event in enumerate(events):
        # A patch laid over a thing has an outline too, so the other image must be bare there.
        is_bare = edges[1 - at][core].mean() < 1.6 * edges[1 - at][ring].mean() + 4
        is_apart = apart[at] > 2.5 * apart[1 - at] + 4
        if drawn[at] > 2 * drawn[1 - at] + 4 and is_bare and is_apart:
            is_hole = _is_ground(images[at], (a, b)[at][inside])
            is_plain = drawn[at] > 2.5 * drawn[1 - at] + 5 and apart[at] > 3 * apart[1 - at] + 5
            is_sure = is_plain and not is_hole and not _shows_through(a, b, _spread(core, -3))
            return replace(plain, event=event) if is_sure else plain
    likeness = np.corrcoef([np.append(each[_spread(core, 3)], -1) for each in edges])[0, 1]
    hues = [np.median(p[inside] - p[inside].mean(axis=1, keepdims=True), axis=0) for p in (a, b)]
    is_thing = min(apart) > 20 and min(drawn) > 0.3 * max(drawn)
    if likeness > 0.75 and is_thing and np.linalg.norm(hues[0] - hues[1]) > 30:
        return replace(plain, event="recoloured")
    return plain


def _shows_through(a: np.ndarray, b: np.ndarray, middle: np.ndarray) -> bool:
    """Whether the texture stays, as it does under a tint and not under a thing."""
    greys = [cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)[middle] for image in (a, b)]
    if middle.sum() < 30 or min(grey.std() for grey in greys) < 2:
        return False
    return bool(np.corrcoef(greys)[0, 1] > 0.8)


def _apart(image: np.ndarray, inside: np.ndarray, ring: np.ndarray) -> float:
    """How far the colours inside are from most of those around."""
    inner, outer = (image[where][:: max(1, int(where.sum()) // 150)] for where in (inside, ring))
    distances = np.linalg.norm(inner[:, None] - outer[None], axis=2)
    return float(np.median(np.percentile(distances, 25, axis=1)))


def _is_ground(image: np.ndarray, pixels: np.ndarray) -> bool:
    """A spot in the colour of the backdrop may be a new thing, or a hole in an old one."""
    return bool((abs(image[::8, ::8] - np.median(pixels, axis=0)).max(axis=2) < 25).mean() > 0.3)


def _paint(pixels: np.ndarray) -> Paint:
    some = pixels[None, :: max(1, len(pixels) // 2000)].clip(0, 255) / 255
    hue, *rest = cv2.cvtColor(some.astype(np.float32), cv2.COLOR_RGB2HSV)[0].T
    named = by_name(hue, *rest)
    # A pure colour lies at the very end of its name's hues, and a codec pushes it over.
    beside = [by_name(hue + turn, *rest) for turn in (-5, 5)]
    shares = {n: np.any([each[n][0] for each in (named, *beside)], axis=0).mean() for n in named}
    name = max(shares, key=shares.__getitem__)
    return Paint(
        name=name if shares[name] > 0.6 else "",
        possibly=frozenset(each for each, (_, may) in named.items() if may.mean() > 0.05),
    )
