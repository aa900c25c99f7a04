"""Which glyphs the page shows: those that change its pixels when they are drawn.

That one test covers every way to hide text. Text that lies on other text is drawn apart from it.
"""

from typing import NamedTuple

import numpy as np

from veridical.perception.pdfium.glyphs import Glyphs
from veridical.perception.pdfium.page import Page

_LEAST_EM_PX = 3.5
_CLEAR, _TRACE = 20, 6
"""In levels of 255."""
_MOST_LAYERS = 4
_SAMPLES = 6
_EDGE = 2
"""Of the samples along a side. A glyph is whole if it shows this near to each side of its box."""
_BLOCK = 256


class Shown(NamedTuple):
    kept: np.ndarray
    """For each glyph."""
    ground: np.ndarray
    """The pixels of the page without the text that was tested."""
    has_traces: bool
    """Some of that text shows too little to be kept."""
    is_whole: bool
    """False if a glyph is cut off in a kept line, or its font can't draw it."""


def shown(page: Page, glyphs: Glyphs) -> Shown:
    scale, owner, ink = page.rough_scale, glyphs.owner, glyphs.ink
    is_tested = glyphs.is_legible & (glyphs.em * scale >= _LEAST_EM_PX)
    layers = _layers(glyphs, is_tested)
    with page.without(glyphs.handles(np.flatnonzero(layers >= 0))):
        ground = page.render(scale)
    limit = np.array(ground.shape[1::-1] * 2)
    boxes = ink * limit / (page.size * 2)
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    is_inked = (ink[:, 2:] > ink[:, :2]).all(1)
    is_within = ((middles >= 0) & (middles < limit[:2])).all(1)
    least, most = np.zeros((2, len(owner)), int)
    for layer in range(layers.max(initial=-1) + 1):
        others = np.flatnonzero((layers >= 0) & (layers != layer))
        with page.without(glyphs.handles(others)):
            drawn = page.render(scale)
        own = (layers[owner] == layer) & is_inked & is_within
        least[own], most[own] = _changes(drawn, ground, boxes[own])
    kept = _with_small_marks(least >= _CLEAR, most >= _TRACE, glyphs)
    is_in_kept = np.isin(owner, owner[kept])
    traces = ~kept & (most >= _TRACE)
    is_undrawn = is_tested[owner] & is_within & ~is_inked
    is_whole = not ((traces & is_in_kept) | is_undrawn).any()
    return Shown(kept, ground, bool((traces & ~is_in_kept).any()), is_whole)


def _layers(glyphs: Glyphs, is_tested: np.ndarray) -> np.ndarray:
    """For each object, the first layer in which it lies on no other. -1 for none."""
    low, high = np.full((2, len(is_tested), 2), [[[np.inf]], [[-np.inf]]])
    np.minimum.at(low, glyphs.owner, glyphs.ink[:, :2])
    np.maximum.at(high, glyphs.owner, glyphs.ink[:, 2:])
    margin = np.minimum(0.1 * glyphs.em[:, None], 0.3 * (high - low))  # Neighbours may touch.
    low, high = low + margin, high - margin
    order = np.flatnonzero(is_tested)
    order = order[np.argsort(low[order, 1], kind="stable")]
    layers = np.full(len(is_tested), -1)
    for start in range(0, len(order), _BLOCK):
        block, near = order[start : start + _BLOCK], order[: start + _BLOCK]
        near = near[high[near, 1] > low[block[0], 1]]
        meets = block[:, None] != near
        for axis in (0, 1):
            meets &= low[block, axis, None] < high[near, axis]
            meets &= high[block, axis, None] > low[near, axis]
        is_alone = ~meets.any(1)
        layers[block[is_alone]] = 0
        for at in np.flatnonzero(~is_alone):
            free = set(range(_MOST_LAYERS)) - set(layers[near[meets[at]]].tolist())
            layers[block[at]] = min(free, default=-1)
    return layers


def _changes(drawn: np.ndarray, ground: np.ndarray, boxes: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each box, how much it changes at the side where that is least, and anywhere."""
    last = np.array(ground.shape[1::-1]) - 1
    steps = (np.arange(_SAMPLES)[:, None, None] + 0.5) / _SAMPLES
    points = (boxes[:, :2] + steps * (boxes[:, 2:] - boxes[:, :2])).astype(int).clip(0, last)
    at = points[:, None, :, 1] * ground.shape[1] + points[None, :, :, 0]
    samples = (
        each.view(np.uint32).ravel()[at][..., None].view(np.uint8) for each in (drawn, ground)
    )
    change = _difference(*samples)
    sides = change[:_EDGE], change[-_EDGE:], change[:, :_EDGE], change[:, -_EDGE:]
    least, most = np.min([side.max((0, 1)) for side in sides], 0), change.max((0, 1))
    is_large = (boxes[:, 2:] - boxes[:, :2]).max(1) > 2 * _SAMPLES
    for glyph in np.flatnonzero((least < _CLEAR) & ((most >= _TRACE) | is_large)):
        # Samples may miss a thin stroke, and a glyph is drawn up to a pixel from its place.
        x1, y1, x2, y2 = boxes[glyph].astype(int).clip(0, np.tile(last, 2))
        area = slice(y1, y2 + 1), slice(x1, x2 + 1)
        change = _difference(drawn[area], ground[area])
        down, across = (side // 3 + 1 for side in change.shape)
        sides = change[:down], change[-down:], change[:, :across], change[:, -across:]
        least[glyph], most[glyph] = min(side.max() for side in sides), change.max()
    return least, most


def _difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    each = np.maximum(first, second) - np.minimum(first, second)
    return np.asarray(np.maximum(np.maximum(each[..., 0], each[..., 1]), each[..., 2]))


def _with_small_marks(is_clear: np.ndarray, is_traced: np.ndarray, glyphs: Glyphs) -> np.ndarray:
    """A point or a minus has too few pixels to be judged alone, and must not be lost."""
    sides = glyphs.ink[:, 2:] - glyphs.ink[:, :2]
    is_small = sides.min(1, initial=np.inf) < 0.25 * glyphs.em[glyphs.owner]
    beside = np.pad(is_clear, 1)
    before, after = beside[:-2], beside[2:]
    return np.asarray(is_clear | (is_traced & ((before & after) | (is_small & (before | after)))))
