"""Joins marks into words, and reads each word by itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from PIL import Image, ImageOps

from veridical.perception.boxes import around, centre, gaps
from veridical.perception.scene import Box
from veridical.perception.sources.symbols.fragments import Piece, is_fragment
from veridical.perception.sources.symbols.marks import Mark
from veridical.perception.sources.text.ocr import Recognise

_NUMBER = re.compile(
    r"(?<![\w.,:/])(?:(?<![\w)])([-−]))?[$€£¥]?(\d{1,3}(?:,\d{3})+|\d{1,18})(\.\d{1,9})?"
    r"(?!\w|[.,:/]\d)"
)
# In accounts "(3.00)" and "3.00-" are negative. Elsewhere they aren't.
_CREDIT = re.compile(r"\.\d\d[-−)）]$")
_LOOKALIKES = str.maketrans("OoОо〇。°DlI|丨", "000000001111")
_DIGIT_LIKE = re.compile(r"[^A-Za-z+=×÷*?:,.()\-]|^[OoDQlIiZzSsbGgqBT]{1,2}$")
_HEIGHT_PX = 36
_LEAST_HEIGHT_PX = 8
_DOT_PX = 6
_SURE = 0.8
# The gap between two glyphs, in their height: within a word, and surely between two.
_JOINED, _APART = 0.31, 0.37


@dataclass(frozen=True)
class Word:
    marks: tuple[Mark, ...]
    is_crowded: bool = False
    """Its neighbour may be part of it."""

    @property
    def box(self) -> Box:
        return around(mark.box for mark in self.marks)

    @property
    def is_dot(self) -> bool:
        left, top, right, bottom = self.box
        return max(right - left, bottom - top) <= _DOT_PX


def words_of(marks: Sequence[Mark]) -> list[Word]:
    groups = {mark: [mark] for mark in marks}
    crowded: set[Mark] = set()
    bridged = {frozenset((mark, other)) for mark in marks for other in _around_point(mark, marks)}
    for at, first in enumerate(marks):
        for second in marks[:at]:
            gap = 0 if frozenset((first, second)) in bridged else _gap(first, second)
            if gap < _JOINED and groups[first] is not groups[second]:
                joined = groups[first] + groups[second]
                groups |= dict.fromkeys(joined, joined)
            elif _JOINED <= gap < _APART:
                crowded |= {first, second}
    distinct = {id(group): group for group in groups.values()}.values()
    return [Word(tuple(group), not crowded.isdisjoint(group)) for group in distinct]


def _around_point(point: Mark, marks: Sequence[Mark]) -> list[Mark]:
    """The glyphs that it stands midway between. In a typewriter's font they are far from it."""
    near = [
        mark
        for mark in marks
        if point.height < 0.6 * mark.height
        and point.width < 0.4 * mark.height
        and gaps(point.box, mark.box)[1] < 0
        and gaps(point.box, mark.box)[0] < 0.8 * mark.height
    ]
    offsets = {mark: centre(mark.box)[0] - centre(point.box)[0] for mark in near}
    left = max((m for m in near if offsets[m] < 0), key=offsets.__getitem__, default=None)
    right = min((m for m in near if offsets[m] > 0), key=offsets.__getitem__, default=None)
    return [left, right] if left and right and 0.7 < offsets[right] / -offsets[left] < 1.3 else []


def _gap(first: Mark, second: Mark) -> float:
    small, tall = sorted((first, second), key=lambda mark: mark.height)
    across, down = gaps(first.box, second.box)
    if small.height < 0.6 * tall.height:  # A point, a sign, or a piece of a broken stroke.
        is_beside = down < 0 or (across < 0 and down < 0.25 * tall.height)
        if not is_beside or small.width > tall.height:
            return 1
        is_before = small.box[0] < tall.box[0]
        is_low = small.box[1] > tall.box[1] + 0.65 * tall.height
        reach = across / tall.height - max(0, 0.5 - tall.width / tall.height) / 2
        return 0 if reach < (0.33 if is_before and is_low else 0.38) else 1
    if -down < 0.6 * small.height:
        return 1
    # A narrow 1 stands in as much room as any other digit.
    room = sum(max(0, 0.56 - mark.width / tall.height) / 2 for mark in (first, second))
    pitch = (across + (first.width + second.width) / 2) / tall.height
    return 0 if room > 0.08 and pitch < 0.98 else across / tall.height - room


def read_words(words: Sequence[Word], recognise: Recognise) -> list[list[Decimal] | None]:
    """The numbers in each, or None if it can't be told. Two views of it must agree."""
    large = [word for word in words if not word.is_dot]
    read = recognise([view for word in large for view in _views(word)])
    values = {word: _numbers(word, *read[2 * at : 2 * at + 2]) for at, word in enumerate(large)}
    texts = {word: read[2 * at][0].replace(" ", "") for at, word in enumerate(large)}
    pieces = [
        Piece(word.box, texts.get(word, ""), word.is_dot or values[word] is not None)
        for word in words
    ]
    return [
        None if values.get(word) and is_fragment(piece, pieces) else values.get(word, [])
        for word, piece in zip(words, pieces, strict=True)
    ]


def values_in(text: str) -> list[Decimal]:
    return [
        Decimal(f"{'-' if sign else ''}{whole.replace(',', '')}{fraction}")
        for sign, whole, fraction in _NUMBER.findall(text)
    ]


def _views(word: Word) -> tuple[Image.Image, Image.Image]:
    """Alone, and three times in a row: a lone glyph gives the recogniser nothing to go by."""
    left, top, right, bottom = word.box
    ink = np.zeros((bottom - top, right - left), np.float32)
    for mark in word.marks:
        x, y = mark.box[0] - left, mark.box[1] - top
        ink[y : y + mark.height, x : x + mark.width] += mark.ink
    image = Image.fromarray((255 - 255 * ink.clip(0, 1)).astype(np.uint8))
    width = min(600, max(2, round(image.width * _HEIGHT_PX / image.height)))
    image = image.resize((width, _HEIGHT_PX), Image.Resampling.LANCZOS)
    step = max(width + 6, 24)
    row = Image.new("L", (3 * step, _HEIGHT_PX), 255)
    for at in range(3):
        row.paste(image, (at * step + (step - width) // 2, 0))
    alone = ImageOps.expand(image, (14, 9), 255)
    return alone, ImageOps.expand(row if len(word.marks) == 1 else image, (8, 5), 255)


def _numbers(word: Word, alone: tuple[str, float], row: tuple[str, float]) -> list[Decimal] | None:
    left, top, right, bottom = word.box
    first, second = alone[0].replace(" ", ""), row[0].replace(" ", "")
    if len(word.marks) == 1 and second == second[: len(second) // 3] * 3:
        second = second[: len(second) // 3]
    if all(mark.width > 2.5 * mark.height for mark in word.marks):
        return []  # A dash, an equals sign or a rule.
    if _is_plus(word) or (first == second and first in ("=", "×", "÷", "?")):
        return []
    if bottom - top < _LEAST_HEIGHT_PX or max(alone[1], row[1]) < _SURE:
        return None
    if not re.search(r"\d", first + second):
        is_text = bool(first and second) and not any(map(_DIGIT_LIKE.search, (first, second)))
        return [] if is_text and (len(first) > 2 or first.lower() == second.lower()) else None
    text = first.translate(_LOOKALIKES)
    if text != second.translate(_LOOKALIKES) or min(alone[1], row[1]) < 0.4 or word.is_crowded:
        return None
    values = values_in(text)
    tall = sum(mark.height >= 0.6 * (bottom - top) for mark in word.marks)
    # Each mark must show in the text, or a digit, a point or a sign was dropped.
    is_whole = len(word.marks) <= len(text) + 2 * text.count("%") + sum(map(text.count, "=:?"))
    is_whole |= tall == len(text) and all(_is_enclosed(mark, word) for mark in word.marks)
    is_whole &= (right - left) < 1.25 * len(text) * (bottom - top)
    first_mark = min(word.marks, key=lambda mark: mark.box[0])
    is_whole &= text[0] not in "-−" or first_mark.width > 1.5 * first_mark.height
    is_plain = not re.search(r"\d", _NUMBER.sub("", text)) and not _CREDIT.search(text)
    return values if values and is_whole and is_plain else None


def _is_plus(word: Word) -> bool:
    """The recogniser takes one that fills its crop for a Chinese character."""
    mark, *others = word.marks
    if others or not 0.8 < mark.width / mark.height < 1.25:
        return False
    ninths = np.asarray(Image.fromarray(mark.ink).resize((3, 3), Image.Resampling.BOX))
    return bool(ninths[::2, ::2].max() < 0.05 < ninths.flat[1::2].min())


def _is_enclosed(mark: Mark, word: Word) -> bool:
    """Or tall. The dot in a zero, or a piece of a glyph, is no character of its own."""
    height = word.box[3] - word.box[1]
    tall = [other for other in word.marks if other.height >= 0.6 * height]
    return mark in tall or any(-gaps(mark.box, other.box)[0] > 0.6 * mark.width for other in tall)
