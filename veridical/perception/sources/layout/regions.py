"""Groups lines of text into regions, and notes what makes each look laid over the picture."""

import re
from collections.abc import Sequence

import numpy as np

from veridical.perception import boxes
from veridical.perception.images.decode import Picture
from veridical.perception.scene import Box, Colour, Cue, Mark, Region, TextLine
from veridical.perception.sources.layout import marks
from veridical.perception.sources.layout.styles import (
    FLAT,
    SAME_INK,
    Style,
    blocks_of,
    like,
    near,
    shade_of,
    style_of,
)

_LEAST_SCORE, _CLEAR_SCORE = 0.6, 0.92
_ALIGNED_PX = 3
_LEVEL_DEGREES = 2.5
_MAX_LINES_IN_A_NOTE = 5
_COLUMN = 3
_MOST_SEARCHED, _MOST_LAYERS = 16, 6
_CRISP_DRIFT, _EVEN_DRIFT = 0.015, 0.06
_ARROWS = re.compile(r"^[\s←-⇿⟵-⟿➔-➾{}—]+|[\s←-⇿⟵-⟿➔-➾{}—]+$")


def text_regions(picture: Picture, lines: Sequence[TextLine], is_photo: bool) -> tuple[Region, ...]:
    pixels = np.asarray(picture.pixels)
    legible = [line for line in lines if line.text and line.score >= _LEAST_SCORE]
    if not (styles := [style for line in legible if (style := style_of(pixels, picture, line))]):
        return ()
    return _Page(picture, pixels, styles, is_photo).regions()


class _Page:
    def __init__(
        self, picture: Picture, pixels: np.ndarray, styles: Sequence[Style], is_photo: bool
    ) -> None:
        self._picture, self._pixels, self._is_photo = picture, pixels, is_photo
        self._blocks = blocks_of(pixels, styles)
        styles = [style for block in self._blocks for style in block]
        self._owners = np.repeat(np.arange(len(self._blocks)), [*map(len, self._blocks)])
        self._boxes = np.array([style.box for style in styles])
        self._heights = np.array([style.height for style in styles])
        self._shades = np.stack([style.shade for style in styles], axis=1)
        self._grounds = np.stack([style.ground for style in styles], axis=1)
        self._usual_height = np.median(self._heights)
        self._layers: list[tuple[Colour, Colour | None, Box, marks.Layer]] = []

    def regions(self) -> tuple[Region, ...]:
        cues, peers = zip(*map(self._contrasts, range(len(self._blocks))), strict=True)
        odd = [at for at in range(len(cues)) if self._may_be_a_note(at, cues[at], peers[at])]
        odd.sort(key=lambda at: ("own colour" not in cues[at], -len(cues[at]), peers[at]))
        found = {at: self._region(at, cues[at], is_searched=True) for at in odd[:_MOST_SEARCHED]}
        return tuple(found.get(at) or self._region(at, cues[at]) for at in range(len(cues)))

    def _kin(self, ink: Colour) -> np.ndarray:
        return like(self._shades, shade_of(ink))

    def _contrasts(self, at: int) -> tuple[set[Cue], int]:
        """How it differs from the rest of the text, and how many like lines are in line with it."""
        block, others = self._blocks[at], self._owners != at
        first, (x1, _, x2, y2) = block[0], boxes.around(style.box for style in block)
        if not others.any():
            return set(), 0
        kin = np.flatnonzero(like(self._shades, first.shade) & others)
        grounds = np.abs(self._grounds[:, kin] - np.array(first.ground)[:, None]).max(axis=0)
        sizes = self._heights[kin] / first.height
        left, _, right, bottom = self._boxes[kin].T
        offsets = np.abs([left - x1, right - x2, (left + right - x1 - x2) / 2, bottom - y2])
        in_line, is_as_high = offsets <= _ALIGNED_PX, np.abs(sizes - 1) < 0.13
        found: dict[Cue, object] = {
            "own colour": not (grounds <= 2 * SAME_INK).any(),
            "own size": first.height >= 1.2 * self._usual_height and not is_as_high.any(),
            "unaligned": not in_line.any(),
        }
        peers = int((in_line & (np.abs(sizes - 1) < 0.25)).sum(axis=1).max())
        return {cue for cue, holds in found.items() if holds}, peers

    def _may_be_a_note(self, at: int, cues: set[Cue], peers: int) -> bool:
        """A figure's labels and numbers are many, and it takes time to search around each."""
        if len(block := self._blocks[at]) > _MAX_LINES_IN_A_NOTE:
            return False
        if self._is_photo or "own colour" in cues:
            return True
        text = " ".join(style.line.text for style in block)
        is_wordy = len(text) > 2 and bool(re.search(r"[^\d\s.,%$-]", text))
        return is_wordy and (peers < _COLUMN or bool(re.search("[=<>]", text)))

    def _region(self, at: int, cues: set[Cue], is_searched: bool = False) -> Region:
        block, picture = self._blocks[at], self._picture
        first = max(block, key=lambda style: len(style.line.text))
        box, text = boxes.around(style.box for style in block), " ".join(s.line.text for s in block)
        strokes: list[marks.Stroke] = []
        line = first.line
        if len(line.text) > 3 and (abs(line.tilt) > _LEVEL_DEGREES or line.turn in (90, 270)):
            cues.add("tilted")
        if line.score < _CLEAR_SCORE:
            cues.add("unclear")
        if is_searched:
            box, strokes = self._look_around(at, first, box, cues)
        return Region(
            text=_ARROWS.sub("", text) or text,
            box=picture.to_full(*box),
            ink=first.ink,
            ground=first.ground,
            height=round(first.height * picture.size[0] / picture.pixels.width),
            cues=frozenset(cues),
            marks=tuple(map(self._mark, strokes)),
        )

    def _look_around(
        self, at: int, style: Style, text: Box, cues: set[Cue]
    ) -> tuple[Box, list[marks.Stroke]]:
        """Adds to `cues`. Gives the box with its panel or frame, and the strokes that it has."""
        pixels, height, others = self._pixels, style.height, self._boxes[self._owners != at]
        if self._is_photo and (drift := style.drift) <= _EVEN_DRIFT:
            cues.add("crisp" if drift <= _CRISP_DRIFT else "even")
        box, inks = text, [style.ink]
        ground = style.ground if style.is_flat else None
        panel = marks.backing(pixels, text, style.ground, height)
        if panel and not _holds(panel, others):
            beyond = self._rim(panel, max(4, height // 3))
            if not near(beyond, style.ground, FLAT // 2):
                box, ground = panel, None if self._is_photo else beyond
                cues.add("backed")
            inks.append(self._rim(panel, 1))
        strokes: list[marks.Stroke] = []
        for ink in inks:
            if not (ground or np.ptp(ink) > 2 * SAME_INK or "crisp" in cues):
                continue
            if strokes or not (layer := self._layer(ink, ground, text, height)):
                continue
            if (frame := layer.frame(text, height)) and not _holds(frame.inside(height), others):
                box, strokes = boxes.around([box, frame.inside(height)]), [frame]
                cues.add("framed")
            is_own = np.ptp(ink) > SAME_INK and (self._kin(ink) & (self._owners != at)).sum() <= 1
            if not self._is_photo or np.ptp(ink) > SAME_INK:  # A photo is full of grey streaks.
                found = layer.pointers(box, height, self._boxes, bool(is_own and ground))
                strokes += [each for each in found if each is not frame]
            if any(each.distances(box).max() > height for each in strokes):
                cues.add("pointing")
        if box == text and not strokes and style.is_flat:
            if marks.is_ruled(pixels, text, style.ground, height):
                cues.add("ruled")
            if marks.is_keyed(pixels, text, style.ground, height):
                cues.add("keyed")
        return box, strokes

    def _rim(self, box: Box, by: int) -> Colour:
        """The usual colour at that distance around the box."""
        x1, y1, x2, y2 = boxes.grown(box, by, self._picture.pixels.size)
        patch = self._pixels[y1:y2, x1:x2]
        rim = np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])
        red, green, blue = np.median(rim, axis=0).astype(int).tolist()
        return red, green, blue

    def _layer(
        self, ink: Colour, ground: Colour | None, text: Box, height: int
    ) -> marks.Layer | None:
        if ground and near(ink, ground, 2 * FLAT):
            return None
        for its_ink, its_ground, texts, layer in self._layers:
            is_on_it = (
                near(ground, its_ground, FLAT) if ground and its_ground else ground == its_ground
            )
            if is_on_it and near(ink, its_ink, SAME_INK // 2) and boxes.overlap(text, texts) == 1:
                return layer
        if len(self._layers) == _MOST_LAYERS:
            return None
        texts = boxes.around([text, *map(tuple, self._boxes[self._kin(ink)].tolist())])
        layer = marks.Layer(self._pixels, ink, ground, texts, height)
        self._layers.append((ink, ground, texts, layer))
        return layer

    def _mark(self, stroke: marks.Stroke) -> Mark:
        scale = self._picture.size[0] / self._picture.pixels.width
        edges = (((edge + 0.5) * scale).astype(int).tolist() for edge in stroke.edges)
        return tuple(tuple((x, y) for x, y in edge) for edge in edges)


def _holds(box: Box, texts: np.ndarray) -> bool:
    centres = (texts[:, :2] + texts[:, 2:]) / 2
    return bool(((centres > box[:2]) & (centres < box[2:])).all(axis=1).any())
