"""Groups lines of text into regions, and notes what makes each look laid over the picture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from veridical.perception import boxes
from veridical.perception.images.decode import Picture
from veridical.perception.scene import Box, Colour, Cue, Region, TextLine
from veridical.perception.sources.layout import marks

_LEAST_SCORE = 0.6
_SAME_INK = 70
_FLAT = 14
_ALIGNED_PX = 3
_LEVEL_DEGREES = 2.5
_MAX_LINES_IN_A_NOTE = 4


@dataclass(frozen=True, eq=False)
class _Style:
    line: TextLine
    box: Box
    """In the picture's reduced pixels."""
    ink: Colour
    ground: Colour
    is_flat: bool
    is_crisp: bool
    """Its ink is one colour, as no lit surface is."""

    @cached_property
    def height(self) -> int:
        return min(self.box[3] - self.box[1], max(self.box[2] - self.box[0], 1) * 3)


def text_regions(picture: Picture, lines: Sequence[TextLine], is_photo: bool) -> tuple[Region, ...]:
    pixels = np.asarray(picture.pixels)
    legible = [line for line in lines if line.text and line.score >= _LEAST_SCORE]
    styles = [style for line in legible if (style := _style(pixels, picture, line))]
    found = []
    for block in _blocks(styles):
        others = [style for style in styles if style not in block]
        box, first = boxes.around(style.box for style in block), block[0]
        cues = _photo_cues(block) if is_photo else _figure_cues(block, others)
        extent: Box | None = None
        strokes: list[Box] = []
        if len(block) <= _MAX_LINES_IN_A_NOTE and (is_photo or cues or _has_number_and_word(block)):
            rest = [style.box for style in others]
            extent = marks.backing(pixels, box, first.ground, first.height, rest)
            if extent and sum(_near(o.ground, first.ground, _FLAT) for o in others) < 2:
                cues.add("backed")
            else:
                extent = None
            if not is_photo:
                frame, strokes = marks.attached(
                    pixels, extent or box, first.ink, first.height, rest
                )
                cues |= {"framed"} if frame else set()
                cues |= {"pointing"} if strokes else set()
                extent = frame or extent
        found.append(
            Region(
                text=" ".join(style.line.text for style in block),
                box=picture.to_full(*(extent or box)),
                ink=first.ink,
                ground=first.ground,
                height=round(first.height * picture.size[0] / picture.pixels.width),
                cues=frozenset(cues),
                marks=tuple(picture.to_full(*stroke) for stroke in strokes),
            )
        )
    return tuple(found)


def _style(pixels: np.ndarray, picture: Picture, line: TextLine) -> _Style | None:
    x1, y1, x2, y2 = box = picture.to_reduced(line.box)
    patch = pixels[y1:y2, x1:x2].reshape(-1, 3).astype(np.int16)
    if len(patch) < 16:
        return None
    ground = np.median(patch, axis=0)
    distance = np.abs(patch - ground).max(axis=1)
    core = patch[distance >= np.quantile(distance, 0.94)]
    ink = np.median(core, axis=0)
    return _Style(
        line,
        box,
        ink=(int(ink[0]), int(ink[1]), int(ink[2])),
        ground=(int(ground[0]), int(ground[1]), int(ground[2])),
        is_flat=bool((distance <= _FLAT).mean() > 0.5),
        is_crisp=bool(np.median(np.abs(core - ink).max(axis=1)) <= _FLAT and distance.max() > 90),
    )


def _blocks(styles: Sequence[_Style]) -> list[list[_Style]]:
    """A wrapped note is one block. A column of labels isn't, nor a heading and its first cell."""
    blocks: list[list[_Style]] = []
    for style in styles:
        home = next((block for block in blocks[-40:] if _continues(block[-1], style)), None)
        if home:
            home.append(style)
        else:
            blocks.append([style])
    return blocks


def _continues(a: _Style, b: _Style) -> bool:
    height = min(a.height, b.height)
    gap_x, gap_y = boxes.gaps(a.box, b.box)
    if max(a.height, b.height) > 1.6 * height or gap_x > 0.6 * height or gap_y > 0.3 * height:
        return False
    if not any(letter.isalpha() for letter in a.line.text + b.line.text):
        return False
    if not (a.is_flat and b.is_flat):
        return True
    is_cell = (
        gap_y > -0.5 * height and not any(map(str.isalpha, b.line.text)) and " " not in a.line.text
    )
    return not is_cell and _near(a.ink, b.ink, _SAME_INK) and _near(a.ground, b.ground, _FLAT)


def _photo_cues(block: Sequence[_Style]) -> set[Cue]:
    is_level = all(abs(style.line.tilt) <= _LEVEL_DEGREES for style in block)
    return {"crisp"} if is_level and any(style.is_crisp for style in block) else set()


def _figure_cues(block: Sequence[_Style], others: Sequence[_Style]) -> set[Cue]:
    """How it differs from the rest of the text, which is all in the picture's own style."""
    if not others:
        return set()
    first, box = block[0], boxes.around(style.box for style in block)

    def kin() -> Iterator[_Style]:
        """Lazily, since a sheet has a thousand cells, and the first of them mostly settles it."""
        return (other for other in others if _near(other.ink, first.ink, _SAME_INK))

    cues: set[Cue] = set()
    if not any(_near(o.ground, first.ground, 2 * _SAME_INK) for o in kin()):
        cues.add("own colour")
    is_lone_size = not any(0.88 < other.height / first.height < 1.14 for other in kin())
    if is_lone_size and first.height >= 1.2 * np.median([other.height for other in others]):
        cues.add("own size")
    if not any(_aligned(box, other.box) for other in kin()):
        cues.add("unaligned")
    return cues


def _aligned(a: Box, b: Box) -> bool:
    offsets = (a[0] - b[0], a[2] - b[2], (a[0] + a[2] - b[0] - b[2]) / 2, a[3] - b[3])
    return any(abs(offset) <= _ALIGNED_PX for offset in offsets)


def _has_number_and_word(block: Sequence[_Style]) -> bool:
    text = "".join(style.line.text for style in block)
    return any(map(str.isdigit, text)) and any(map(str.isalpha, text))


def _near(a: Colour, b: Colour, reach: int) -> bool:
    return max(abs(x - y) for x, y in zip(a, b, strict=True)) <= reach
