"""Sorts the lines that OCR read into labels, values and running text."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from veridical.perception.boxes import centre
from veridical.perception.scene import Box, Region, Scene, TextLine
from veridical.reasoning.languages.words import SCALES, words_in
from veridical.reasoning.text.amounts import Amount, amounts_in
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.limits import MAX_PAGE_LINES

_MAX_LINE_LENGTH = 200
_MAX_UNIT_LETTERS = 7
_MOST_NOTES = 4
_UPSIDE_DOWN = str.maketrans("69", "96")
_YEARS = re.compile(r"(?:(?:19|20)\d\d ?){2,}(?<= \d{4})")
_NUMBERED = re.compile(r"([^\W\d]+) (\d\d?)")
_PER_UNIT = re.compile(r"(?i)^ ?per [^\W\d]+\.?$")
_NOT_A_VALUE = re.compile(r"\d ?[-–/:] ?\d|\d\+|^[<>]\d")


@dataclass(frozen=True, eq=False)
class Piece:
    """A line, or a part of one. It is a value if it has an amount, and else a label."""

    text: str
    line: TextLine
    x1: float
    x2: float
    y: float
    """Of its middle, once the page is set straight."""
    height: float
    amount: Amount | None = None

    @property
    def x(self) -> float:
        return (self.x1 + self.x2) / 2

    @property
    def box(self) -> Box:
        return round(self.x1), self.line.box[1], round(self.x2), self.line.box[3]

    @property
    def sizes(self) -> set[float]:
        """What it is worth beside its peers. Only "1.250" is in doubt."""
        if self.amount is None:
            return set()
        if len(self.amount.digits) < 3 and self.amount.scale == 1:
            return self.readings
        values = self.amount.values if "." in self.amount.digits else self.amount.values[:1]
        return {value * self.amount.scale for value in values}

    @property
    def readings(self) -> set[float]:
        """What may really be printed, given the slips that OCR makes with full confidence."""
        if self.amount is None:
            return set()
        found, digits = set(self.amount.values), self.amount.digits
        found |= {value * self.amount.scale for value in found}
        if digits in ("6", "9", "66", "99") or self.text.startswith("%"):
            found.add(float(re.sub(r"\D", "", digits)[::-1].translate(_UPSIDE_DOWN)))
        if " " in digits:
            found |= {float(part) for part in digits.split() if part.isdigit()}
        return found


class Page:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.lines = [
            line for line in scene.lines[:MAX_PAGE_LINES] if 0 < len(line.text) <= _MAX_LINE_LENGTH
        ]
        self.text = " ".join(line.text for line in self.lines)
        self.words = frozenset(words_in(self.text))
        named = {SCALES[word] for word in self.words if len(word) > 2 and word in SCALES}
        is_in_thousands = re.search(r"(?:[Ii]n|[x(]) ?1,000|000s", self.text)
        self.units = frozenset(named | ({1e3} if is_in_thousands else set()))
        tilts = [line.tilt for line in self.lines if len(line.text) > 12 and abs(line.tilt) < 10]
        self._slant = math.tan(math.radians(median(tilts))) if tilts else 0
        self._has_decimal_commas = bool(re.search(r"\d,\d\d?(?![\d,])", self.text))
        ticks = scene.plot.ticks if scene.plot else ()
        regions = () if scene.is_photo else scene.regions
        notes = [line for line in self.lines if any(_is_note(line, each) for each in regions)]
        # Many of them are the figure's own style.
        self.notes = notes if len(notes) <= _MOST_NOTES else []
        self._numbered = _numbered(self.lines)
        self.pieces = [
            piece
            for line in self.lines
            if line not in self.notes and not any(_holds(tick, line.box) for tick in ticks)
            for piece in self._split(line)
        ]
        self.values = [piece for piece in self.pieces if piece.amount]
        self.labels = [piece for piece in self.pieces if not piece.amount]

    def _split(self, line: TextLine) -> list[Piece]:
        """A line is a label, then any values. "Total 12.50" is both."""
        text = line.text
        if _YEARS.fullmatch(text):
            return [self._piece(line, *year.span()) for year in re.finditer(r"\d+", text)]
        is_code = _NOT_A_VALUE.search(text) or dates_in(text) or text in self._numbered
        spaced = re.sub(r"(?<=[a-zA-Z]{3})[:.](?=\d)|^[%/*]", " ", text)
        found = [] if is_code else list(amounts_in(spaced))
        values: list[Amount] = []
        end = len(text)
        for amount in reversed(found):
            between = words_in(_PER_UNIT.sub("", text[amount.span[1] : end]))
            is_unit = len(between) <= 1 and len("".join(between)) <= _MAX_UNIT_LETTERS
            if amount.is_year or (between and (values or not is_unit)):
                break
            values.insert(0, amount)
            end = amount.span[0]
        pieces = [self._piece(line, 0, end)] if words_in(text[:end]) else []
        if values and text.startswith("%"):  # It was read upside down.
            line = line.model_copy(update={"sure": False})
        for amount in values:
            if "." not in amount.digits and not self._has_decimal_commas:
                amount = replace(amount, values=amount.values[:1])
            start, stop = amount.span if pieces or len(values) > 1 else (0, len(text))
            pieces.append(replace(self._piece(line, start, stop), amount=amount))
        return pieces

    def _piece(self, line: TextLine, start: int, end: int) -> Piece:
        x1, y1, x2, y2 = line.box
        left, right = (x1 + (x2 - x1) * at / len(line.text) for at in (start, end))
        middle = (y1 + y2) / 2 - self._slant * (x1 + x2) / 2
        height = max(y2 - y1 - abs(self._slant) * (x2 - x1), (y2 - y1) / 2, 1)
        return Piece(line.text[start:end].strip(), line, left, right, middle, height)


def _numbered(lines: Sequence[TextLine]) -> set[str]:
    """Labels that count up, such as "Week 1" and "Week 2". Their numbers are no values."""
    groups: dict[str, list[int]] = {}
    for line in lines:
        if match := _NUMBERED.fullmatch(line.text):
            groups.setdefault(match[1], []).append(int(match[2]))
    return {
        f"{name} {number}"
        for name, numbers in groups.items()
        if numbers[1:] and all(b - a == 1 for a, b in pairwise(sorted(numbers)))
        for number in numbers
    }


def _is_note(line: TextLine, region: Region) -> bool:
    """Words and a number that were laid over the figure: they are no label's value."""
    if not (region.cues and _holds(region.box, line.box) and _is_mixed(region.text)):
        return False
    is_marked, is_askew = region.cues & {"framed", "backed", "pointing"}, "unaligned" in region.cues
    is_small = region.box[3] - region.box[1] < 4 * max(region.height, 1)
    if is_small and "own colour" in region.cues and (is_marked or is_askew):
        return True
    return bool(is_marked) and is_askew and _is_mixed(line.text)


def _holds(outer: Box, inner: Box) -> bool:
    x, y = centre(inner)
    return outer[0] <= x <= outer[2] and outer[1] <= y <= outer[3]


def _is_mixed(text: str) -> bool:
    return any(map(str.isdigit, text)) and (sum(map(str.isalpha, text)) > 3 or "=" in text)
