"""What a figure says of each label, from its printed values or else from its bars and curves."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from veridical.perception.plots.data import Interval, Level
from veridical.perception.scene import Scene
from veridical.reasoning.explain import quoted
from veridical.reasoning.figures.amounts import Amount, amounts_in
from veridical.reasoning.figures.decide import Decider, Known
from veridical.reasoning.figures.layout import Entry, entries_of, headings_of
from veridical.reasoning.figures.naming import Names, key_of
from veridical.reasoning.figures.page import Page, Piece
from veridical.reasoning.figures.vocabulary import has, words, words_in
from veridical.reasoning.solver import Measure

_SHOWN = 6
_LEAST_VALUES = 4
_MOST_VALUES = 120
_BY_EYE = 0.025
"""How much of the axis a careful reader may be off by."""


class Figure:
    def __init__(self, scene: Scene) -> None:
        self.page, self.plot, self.decider = Page(scene), scene.plot, Decider()
        entries = entries_of(self.page)
        levels = self.plot.levels if self.plot else ()
        # Where there is an axis, a stray number or two is no set of data labels.
        self.is_printed = not self.plot or len(self.page.values) >= max(3, 0.7 * len(levels))
        if self.plot and not (entries and self._agree(entries)):
            entries, self.is_printed = [], False
        self.entries: dict[str, list[Entry]] = {}
        for entry in entries:
            self.entries.setdefault(key_of(entry.label), []).append(entry)
        self.columns = {key_of(entry.label): entry for entry in headings_of(self.page, entries)}
        self.levels: dict[str, list[Level]] = {}
        for level in levels:
            self.levels.setdefault(key_of(level.label), []).append(level)
        self.keys = list(self.entries if self.is_printed else self.levels)
        self.names = Names([*self.keys, *self.columns])
        self.slack = 0.0
        if self.plot and not self.is_printed:
            self.slack = self.plot.error + _BY_EYE * self.plot.extent

    def _agree(self, entries: Sequence[Entry]) -> bool:
        """Printed values are the data only if they are what the marks reach."""
        assert self.plot
        reach = 0.1 * self.plot.extent
        low, high = min(self.plot.lowest[0], 0) - reach, self.plot.highest[1] + reach
        values = [value for entry in entries for value in entry.values]
        fits = sum(any(low <= number <= high for number in value.readings) for value in values)
        return self.is_printed and fits >= 0.8 * len(values)

    def known(self, key: str, named: Iterable[str] = ()) -> Known | None:
        """The value at a label. A column that is `named` narrows it."""
        if self.is_printed and (entries := self.entries.get(key)):
            values = [value for entry in entries for value in entry.values]
            is_whole = all(entry.is_whole for entry in entries)
            columns = [self.columns[name] for name in named if name in self.columns]
            if narrowed := [v for v in values if any(v in column.values for column in columns)]:
                values = narrowed
            # Another label that holds this one's words may be the one that is meant.
            is_plain = not any(key != other and key in other for other in self.keys if key[2:])
            is_sure = all(value.line.sure for value in values)
            shown = ", ".join(quoted(value.text) for value in values[:_SHOWN])
            boxes = (entries[0].head.box, *(value.box for value in values[:_SHOWN]))
            fact = Measure(f"{quoted(entries[0].label)} reads {shown}", boxes)
            return Known(_points(values), fact, is_whole and is_sure and is_plain, is_sure)
        if not self.is_printed and (levels := self.levels.get(key)):
            spans = tuple(span for level in levels for span in level.spans)
            shown = " or ".join(map(about, spans[:_SHOWN]))
            fact = Measure(
                f"at {quoted(levels[0].label)} the chart shows {shown}", (levels[0].box,)
            )
            return Known(spans, fact)
        return None

    def rivals(self, key: str) -> list[str]:
        """The labels that it may be ranked against: not "Total" or "Average"."""
        labels = {name: entries[0].label for name, entries in self.entries.items()}
        return [
            name for name in self.keys if name != key and not has(labels.get(name, ""), "wholes")
        ]

    def extreme(self, sign: int) -> Known | None:
        """The greatest value (`sign` 1) or the least, where there is one series."""
        if not self.is_single:
            return None
        word = "highest" if sign > 0 else "lowest"
        if self.plot and not self.is_printed:
            span = self.plot.highest if sign > 0 else self.plot.lowest
            spans = (span,) if self.plot.lowest[0] >= 0 else (self.plot.lowest, self.plot.highest)
            fact = Measure(f"the chart's {word} value is {about(span)}", (self.plot.box,))
            return Known(spans, fact)
        values = [entry.values[0] for key in self.rivals("") for entry in self.entries[key]]
        if not values:
            return None
        best = max(values, key=lambda value: sign * max(value.readings))
        is_closed = len(values) == len(self.page.values) and all(v.line.sure for v in values)
        fact = Measure(f"the {word} value reads {quoted(best.text)}", (best.box,))
        return Known(_points([best]), fact, is_closed, is_closed)

    @cached_property
    def is_single(self) -> bool:
        if self.plot and not self.is_printed:
            return self.plot.is_single
        sizes = {sum(len(entry.values) for entry in group) for group in self.entries.values()}
        return sizes == {1}

    def anywhere(self, amount: Amount) -> Known | None:
        """Any value that the figure shows. It can refute, but being somewhere proves nothing."""
        if self.plot and not self.is_printed:
            span = self.plot.lowest[0], self.plot.highest[1]
            fact = Measure(f"the chart's values run from {about(span)}", (self.plot.box,))
            return Known((span,), fact, is_bound=False)
        values = self.page.values
        if self.page.scene.is_photo or not _LEAST_VALUES <= len(values) <= _MOST_VALUES:
            return None
        if self._may_be_unread(amount):
            return None
        spans = [*_points(values), *self._merged, *self._subtotals]
        nearest = sorted(values, key=lambda v: min(abs(n - amount.value) for n in v.readings))[:2]
        shown = " and ".join(quoted(value.text) for value in nearest)
        boxes = tuple(value.box for value in nearest)
        fact = Measure(f"the figure shows no such value (the nearest are {shown})", boxes)
        return Known(tuple(spans), fact, is_bound=False)

    def _may_be_unread(self, amount: Amount) -> bool:
        unsure = [line.text for line in self.page.lines if not line.sure and len(line.text) < 9]
        if len(unsure) > 0.25 * len(self.page.values):
            return True
        if len(amount.digits) == 1 and amount.value:  # OCR often overlooks a lone digit.
            return not self.entries or not all(e.is_whole for g in self.entries.values() for e in g)
        near = (text.strip("%") for text in unsure if any(map(str.isdigit, text)))
        return any(Levenshtein.distance(amount.digits, text) <= 1 for text in near)

    @cached_property
    def _merged(self) -> list[Interval]:
        """Numbers that touch are read as one, and a point's marker as a digit."""
        numerals = [value.amount.digits for value in self.page.values if value.amount]
        usual = sorted(map(len, numerals))[len(numerals) // 2]
        parts = [
            part
            for numeral in numerals
            if len(numeral) > usual and numeral.isdigit()
            for part in (numeral[at : at + usual] for at in range(len(numeral) - usual + 1))
        ]
        return [(float(part), float(part)) for part in parts]

    @cached_property
    def _subtotals(self) -> list[Interval]:
        """Neighbours in a row, as "very" and "somewhat" are added up without a word."""
        rows = [entry.values for group in self.entries.values() for entry in group]
        sums = [
            min(a.readings) + min(b.readings)
            for row in rows
            if len(row) > 2
            for a, b in (row[:2], row[-2:])
        ]
        return [(total, total) for total in sums]

    def is_quoted(self, amount: Amount, context: str) -> bool:
        """Whether it may come from a title or a note, and not from the data."""
        said = set(words_in(context)) - words("plain")
        for text, numbers, is_note in self._running_text:
            if not numbers.isdisjoint(amount.values):
                own = {word for word in words_in(text) if key_of(word) not in self.keys}
                if not is_note or any(word.isalpha() for word in own & said):
                    return True
        return False

    @cached_property
    def _running_text(self) -> list[tuple[str, set[float], bool]]:
        bound = {entry.head.line for group in self.entries.values() for entry in group}
        lines = {piece.line for piece in self.page.labels} - bound
        return [
            (line.text, {n for a in amounts_in(line.text) for n in a.values}, is_note)
            for group, is_note in ((lines, False), (self.page.notes, True))
            for line in group
        ]

    def strange_words(self, text: str) -> list[str]:
        """Words that the figure doesn't hold, and which may narrow what is meant."""
        known = words("plain", "highest", "lowest", "higher", "lower")
        return [
            word
            for word in words_in(text)
            if word not in known and fuzz.partial_ratio(word, self.page.text.lower()) < 85
        ]


def about(span: Interval) -> str:
    low, high = (f"{float(f'{end:.3g}'):,.10g}" for end in span)
    return f"about {low}" if low == high else f"about {low} to {high}"


def _points(values: Iterable[Piece]) -> tuple[Interval, ...]:
    return tuple((n, n) for n in sorted({n for value in values for n in value.readings}))
