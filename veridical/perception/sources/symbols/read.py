"""Finds the shapes and numerals in a picture, and says whether those are all."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from veridical.perception.boxes import area, overlap
from veridical.perception.images.decode import Picture
from veridical.perception.scene import Box, TextLine
from veridical.perception.sources.symbols.data import Numeral, Shape, Symbols
from veridical.perception.sources.symbols.figures import Figure, figure_of, holds
from veridical.perception.sources.symbols.glyphs import Word, read_words, values_in, words_of
from veridical.perception.sources.symbols.hues import names_of
from veridical.perception.sources.symbols.marks import Layer, Mark, ground_of, layer_of
from veridical.perception.sources.text.ocr import Recognise

_SIDE_PX = 1200
_MAX_MARKS = 200
_MAX_DEPTH = 2


def read_symbols(picture: Picture, lines: Sequence[TextLine], recognise: Recognise) -> Symbols:
    image = picture.pixels.copy()
    image.thumbnail((_SIDE_PX, _SIDE_PX))
    pixels = np.asarray(image, np.float32)
    ground = ground_of(pixels)
    if ground is not None:
        layer = layer_of(pixels, ground, np.ones(pixels.shape[:2], bool), (0, 0))
        if len(layer.marks) <= _MAX_MARKS:
            reading = _Reading(picture, pixels, recognise)
            reading.sort(layer)
            return reading.symbols(lines)
    return Symbols(numerals=_in_lines(lines, ()))


def _in_lines(lines: Sequence[TextLine], taken: Sequence[Box]) -> tuple[Numeral, ...]:
    """OCR runs lone digits together, so a bare row of them is only a possible number."""
    return tuple(
        Numeral(box=line.box, value=value, sure=line.sure and not line.text.isdigit())
        for line in lines
        if all(overlap(line.box, box) < 0.3 for box in taken)
        for value in values_in(line.text)
    )


@dataclass
class _Reading:
    picture: Picture
    pixels: np.ndarray
    recognise: Recognise
    figures: list[Figure] = field(default_factory=list)
    twins: list[Figure] = field(default_factory=list)
    """Figures that may as well be digits."""
    words: list[Word] = field(default_factory=list)
    is_clear: bool = True

    def sort(self, layer: Layer, depth: int = 0) -> None:
        """Into figures and words. A figure is in turn the ground of what lies on it."""
        is_too_much = len(self.figures) + len(self.words) + len(layer.marks) > _MAX_MARKS
        if is_too_much or (depth > _MAX_DEPTH and layer.marks):
            self.is_clear = False
            return
        self.is_clear &= layer.is_clear
        figures: dict[Mark, Figure] = {}
        loose = []
        for mark in sorted(layer.marks, key=lambda mark: -area(mark.box)):
            if any(holds(other, mark) for other, its in figures.items() if its.inner):
                continue
            if figure := figure_of(mark, self.pixels, layer.marks):
                figures[mark] = figure
            if not figure or figure.may_be_glyph:
                loose.append(mark)
        for word in words_of([*loose, *layer.specks]):
            own = [figures.get(mark) for mark in word.marks]
            is_glyph = not all(figure and not figure.is_crossed for figure in own)
            if is_glyph or (len(own) > 1 and all(f and f.digit is not None for f in own)):
                self.words.append(word)
                figures = {mark: f for mark, f in figures.items() if mark not in word.marks}
        for figure in figures.values():
            (self.figures if figure.digit is None else self.twins).append(figure)
            if figure.inner:
                self.sort(figure.inner, depth + 1)

    def symbols(self, lines: Sequence[TextLine]) -> Symbols:
        read = list(zip(self.words, read_words(self.words, self.recognise), strict=True))
        unread = [word for word, values in read if values is None]
        numerals = [self._numeral(word, value) for word, values in read for value in values or ()]
        shapes = [self._shape(figure) for figure in self.figures]
        heights = [word.box[3] - word.box[1] for word, values in read if values]
        # A look-alike is what its company is.
        for twin in self.twins:
            is_digit = any(0.7 < twin.mark.height / height < 1.4 for height in heights)
            is_shape = bool(self.figures) and not any(
                holds(f.mark, twin.mark) for f in self.figures
            )
            is_digit |= twin.is_penned and not is_shape
            is_shape &= not twin.is_penned
            if is_digit or not is_shape:
                value = Decimal(twin.digit or 0)
                numerals.append(self._numeral(Word((twin.mark,)), value, is_digit != is_shape))
            if is_shape or not is_digit:
                shapes.append(self._shape(twin, is_digit != is_shape))
        text = [line.box for line in lines if line.sure and len(line.text) > 3]
        strays = [w for w in unread if all(overlap(self._full(w.box), box) < 0.8 for box in text)]
        heights += [twin.mark.height for twin in self.twins]
        hides_digit = any(
            figure.may_be_smudge and any(0.7 < figure.mark.height / h < 1.4 for h in heights)
            for figure in self.figures
        )
        # Where OCR reads "4.50" and we read 4 and 50, we have lost a faint point.
        known = {abs(numeral.value) for numeral in numerals}
        disputed = [
            line.box
            for line in lines
            if any(v % 1 and abs(v) not in known for v in values_in(line.text))
        ]
        numerals = [n for n in numerals if all(overlap(n.box, box) < 0.5 for box in disputed)]
        is_whole = self.is_clear and not self.picture.has_more_frames
        return Symbols(
            shapes=tuple(sorted(shapes, key=lambda shape: shape.box)),
            numerals=tuple(sorted(numerals, key=lambda numeral: numeral.box)),
            has_all_shapes=is_whole and not strays,
            has_all_numerals=is_whole and not (unread or hides_digit or disputed),
        )

    def _numeral(self, word: Word, value: Decimal, sure: bool = True) -> Numeral:
        colours = names_of(max(word.marks, key=lambda mark: area(mark.box)).colour)
        return Numeral(box=self._full(word.box), value=value, colours=colours, sure=sure)

    def _shape(self, figure: Figure, sure: bool = True) -> Shape:
        box, colours = self._full(figure.mark.box), names_of(figure.colour)
        return Shape(box=box, forms=figure.forms, colours=colours, sure=sure)

    def _full(self, box: Box) -> Box:
        scale = self.picture.pixels.width / self.pixels.shape[1]
        return self.picture.to_full(*(side * scale for side in box))
