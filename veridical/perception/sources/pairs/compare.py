"""Compares two images."""

from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

from veridical.perception.boxes import around, overlap
from veridical.perception.images.decode import Picture, UnreadableImageError, decode
from veridical.perception.scene import Box
from veridical.perception.sources.pairs.align import Overlay, bent, overlay
from veridical.perception.sources.pairs.data import Change, Comparison, Relation, Tint, View
from veridical.perception.sources.pairs.events import Happening, happenings
from veridical.perception.sources.pairs.residue import residue
from veridical.perception.sources.pairs.tone import matched

_LEAST_SIDE_PX = 16
_LEAST_LIKENESS = 0.6
_LEAST_OVERLAP = 0.93
"""Of two images that are taken for one view."""
_LEAST_BEND = 0.004
_FULL_PALETTE = 128
_FEW_CHANGES = 4
_ROUGH_MATCH = 1.8
_MOST_NOISE = 9
_MOST_BLUR_PX = 1.2
_MOST_CHANGED = 0.3
_TINTS: list[tuple[Tint, float]] = [("none", 3), ("slight", 14), ("strong", 45), ("total", 255)]


def compare(first: bytes, second: bytes) -> Comparison:
    try:
        pictures = decode(first), decode(second)
    except UnreadableImageError:
        return Comparison()
    if any(picture.has_more_frames for picture in pictures) and first != second:
        return Comparison()
    a, b = (np.asarray(picture.pixels) for picture in pictures)
    is_resized = pictures[0].size != pictures[1].size
    if np.array_equal(a, b) and not is_resized:
        return Comparison(
            relation="same",
            is_complete=True,
            view=View(),
            qualities={"sharper": "neither", "noisier": "neither", "brighter": "neither"},
            looks_alike=True,
        )
    if min(*a.shape[:2], *b.shape[:2]) < _LEAST_SIDE_PX:
        return Comparison()
    laid = overlay(a, b)
    if laid.shared.sum() < _LEAST_SIDE_PX**2:
        return Comparison()
    found = _compared(laid, pictures).model_copy(update={"is_resized": is_resized})
    return _less_palette(found, pictures) if any(c.sure for c in found.changes) else found


def _less_palette(found: Comparison, pictures: tuple[Picture, Picture]) -> Comparison:
    """A GIF has no room for rare colours. A change must show also in the other's GIF."""
    palettes = [picture.pixels.getcolors(256) or [] for picture in pictures]
    poor = int(bool(palettes[1]))
    if palettes[1 - poor] or len(palettes[poor]) < _FULL_PALETTE:
        return found
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.array([colour for _, colour in palettes[poor]], np.uint8).tobytes())
    pixels = [picture.pixels for picture in pictures]
    pixels[1 - poor] = pixels[1 - poor].quantize(palette=palette, dither=Image.Dither.NONE)
    laid = overlay(*(np.asarray(each.convert("RGB")) for each in pixels))
    if laid.shared.sum() < _LEAST_SIDE_PX**2:
        return found
    tone = matched(*laid.images, laid.shared)
    spots = [s for s in residue(*tone.images, laid.shared).spots if s.strength > _ROUGH_MATCH]
    kept = [_change(each, laid, pictures).places[0] for each in happenings(tone.images, spots)]
    changes = tuple(
        change
        if any(overlap(change.places[0], box) for box in kept)
        else change.model_copy(update={"sure": False, "event": None})
        for change in found.changes
    )
    is_doubtful = found.relation == "changed" and not any(change.sure for change in changes)
    relation = "unclear" if is_doubtful else found.relation
    return found.model_copy(update={"changes": changes, "relation": relation})


def _compared(laid: Overlay, pictures: tuple[Picture, Picture]) -> Comparison:
    view, tone = laid.view, matched(*laid.images, laid.shared)
    left = residue(*tone.images, laid.shared)
    is_rough = left.is_rough or len(left.spots) > _FEW_CHANGES
    if is_rough and laid.is_anchored and (eased := bent(laid)):
        its_tone = matched(*eased.images, eased.shared)
        its_left = residue(*its_tone.images, eased.shared)
        if its_left.share < 0.7 * left.share or 2 * its_left.sure < left.sure - 1:
            laid, tone, left = eased, its_tone, its_left
    is_widespread = left.share > _MOST_CHANGED
    if not laid.is_anchored and (is_widespread or left.noise > _MOST_NOISE or tone.relit > 50):
        return Comparison(relation="unclear" if _is_alike(laid) else "unrelated")
    tint, spots = max(tone.tint, tone.relit / 3), left.spots
    if laid.bend > _LEAST_BEND or tint > 10 or tone.qualities.get("sharper") in ("first", "second"):
        # These are undone only roughly, and what is left of them isn't even, as noise is.
        spots = [replace(spot, strength=spot.strength / _ROUGH_MATCH) for spot in spots]
    changes = tuple(_change(each, laid, pictures) for each in happenings(tone.images, spots))
    drift = max(*map(abs, view.step), abs(view.zoom - 1) / 2, abs(view.turn) / 100)
    is_moved = view.overlap < _LEAST_OVERLAP or abs(view.turn) > 4 or laid.bend > _LEAST_BEND
    is_clear = left.noise <= _MOST_NOISE and tone.blur_px <= _MOST_BLUR_PX and not left.is_rough
    is_retouched = max(tone.relit, tone.tint) > 5 or any(
        side != "neither" for side in tone.qualities.values()
    )
    has_parallax = is_moved and len(changes) > _FEW_CHANGES
    if is_widespread or has_parallax:
        changes = tuple(change.model_copy(update={"event": None}) for change in changes)

    relation: Relation = "same"
    if is_moved:
        relation = "viewpoint"
    elif any(change.sure for change in changes):
        relation = "changed"
    elif is_retouched:
        relation = "quality"
    elif changes or not is_clear:
        relation = "unclear"
    return Comparison(
        relation=relation,
        changes=changes,
        is_complete=is_clear
        and not (is_moved or laid.bend)
        and not is_widespread
        and tint <= _TINTS[-2][1],
        view=view,
        qualities={} if is_widespread else tone.qualities,
        looks_alike=is_clear and not is_retouched and drift < 0.015 and not laid.bend,
        tint=next(name for name, most in _TINTS if tint <= most),
    )


def _is_alike(laid: Overlay) -> bool:
    """Whether the two are alike from afar, as a badly damaged copy or a negative is."""
    greys = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in laid.images)
    a, b = (cv2.resize(grey, (48, 48), interpolation=cv2.INTER_AREA).ravel() for grey in greys)
    if min(a.std(), b.std()) < 2:
        return bool(max(a.std(), b.std()) < 10)
    return bool(abs(np.corrcoef(a, b)[0, 1]) > _LEAST_LIKENESS)


def _change(happening: Happening, laid: Overlay, pictures: tuple[Picture, Picture]) -> Change:
    def in_source(at: int, box: Box) -> Box:
        x1, y1, x2, y2 = box
        corners = np.array([[x, y, 1.5] for x in (x1, x2) for y in (y1, y2)]) - 0.5
        points = (corners @ laid.to_source[at].T)[:, :2] + 0.5
        return pictures[at].to_full(*points.min(axis=0), *points.max(axis=0))

    x, y = (part / max(laid.shared.shape) for part in happening.step)
    return Change(
        boxes=(in_source(0, happening.boxes[0]), in_source(1, happening.boxes[1])),
        places=(in_source(0, around(happening.boxes)), in_source(1, around(happening.boxes))),
        sure=happening.strength >= 1,
        event=happening.event,
        paints=happening.paints,
        step=(x, y),
    )
