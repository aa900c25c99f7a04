"""What a figure says of each label, from its printed values or else from its bars and curves."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property, partial

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from veridical.perception.scene import Scene
from veridical.perception.sources.plots.data import Interval, Level, Plot
from veridical.reasoning.languages.words import has, words, words_in
from veridical.reasoning.layout.entries import Entry, entries_of, headings_of, is_piled
from veridical.reasoning.layout.naming import Names, key_of
from veridical.reasoning.layout.page import Page, Piece
from veridical.reasoning.solver.decision import Fact
from veridical.reasoning.solver.quantities import Known
from veridical.reasoning.text.amounts import Amount, amounts_in
from veridical.reasoning.text.quoting import quoted

_SHOWN = 6
_NO_POINTS = str.maketrans("", "", "., ")
_LEAST_VALUES = 4
_MOST_VALUES = 120
_BY_EYE = 0.015
"""How much of the axis a careful reader may be off by."""


class Figure:
    def __init__(self, scene: Scene) -> None:
        self.page, self.plot = Page(scene), scene.plot
        self._holds = cache(partial(_is_nearly_in, self.page.text.lower()))
        entries = entries_of(self.page)
        levels = self.plot.levels if self.plot else ()
        self.is_printed = not self.plot or _are_data(entries, self.page, self.plot)
        entries = entries if self.is_printed else []
        self.entries: dict[str, list[Entry]] = {}
        for entry in entries:
            self.entries.setdefault(key_of(entry.label), []).append(entry)
        self.rows = [entry for group in self.entries.values() for entry in group]
        self.columns = {key_of(entry.label): entry for entry in headings_of(self.page, entries)}
        self.levels: dict[str, list[Level]] = {}
        for level in levels:
            self.levels.setdefault(key_of(level.label), []).append(level)
        self.keys = list(self.entries if self.is_printed else self.levels)
        named = (*(entries if self.is_printed else levels), *self.columns.values())
        self.names = Names(item.label for item in named)
        self.slack = 0.0
        self.drawn: Interval | None = None
        if self.plot and not self.is_printed:
            self.slack = self.plot.error + _BY_EYE * self.plot.extent
            low, high = self.plot.lowest[0], self.plot.highest[1]
            self.drawn = max(low, -high, 0), max(-low, high)

    def known(self, key: str, named: Iterable[str] = ()) -> Known | None:
        """The value at a label. A series that is `named` narrows it."""
        if not self.is_printed:
            return self._measured(key)
        own = self.printed(key, named)
        # Another label that holds this one's words may be the one that is meant.
        kin = [other for other in self.keys if key[2:] and key != other and key in other]
        values = own + [value for other in kin for value in self.printed(other, named)]
        return self._read(key, own, points(values)) if own else None

    def size(self, key: str, named: Iterable[str], place: int | None) -> Known | None:
        """The same, for ranking. `place` picks a series by its place in the row."""
        if not self.is_printed:
            return self._measured(key)
        values = self.printed(key, named)
        values = values if place is None else values[place : place + 1]
        spans = tuple((size, size) for value in values for size in sorted(value.sizes))
        return self._read(key, values, spans) if values else None

    def printed(self, key: str, named: Iterable[str] = ()) -> list[Piece]:
        values = [value for entry in self.entries.get(key, ()) for value in entry.values]
        columns = [self.columns[name] for name in named if name in self.columns]
        return [v for v in values if any(v in column.values for column in columns)] or values

    def _read(self, key: str, values: Sequence[Piece], spans: tuple[Interval, ...]) -> Known:
        entries = self.entries[key]
        is_sure = all(value.line.sure for value in values)
        shown = ", ".join(quoted(value.text) for value in values[:_SHOWN])
        boxes = (entries[0].head.box, *(value.box for value in values[:_SHOWN]))
        fact = Fact(f"{quoted(entries[0].label)} reads {shown}", boxes)
        return Known(spans, fact, is_sure and all(entry.is_whole for entry in entries), is_sure)

    def _measured(self, key: str) -> Known | None:
        if not (levels := self.levels.get(key)):
            return None
        spans = tuple(span for level in levels for span in level.spans)
        shown = " or ".join(map(_about, spans[:_SHOWN]))
        said = f"at {quoted(levels[0].label)} the chart shows {shown}"
        return Known(spans, Fact(said, (levels[0].box,)))

    def is_firm_at(self, keys: Sequence[str], said: Amount) -> bool:
        """Whether one clearly printed value is the label's, and no misreading explains `said`."""
        rows = [key for key in keys if key in self.entries]
        if len(rows) != 1 or not (self.is_printed and self.series):
            return False
        own, entry = self.printed(rows[0], keys), self.entries[rows[0]][0]
        is_unique = len(own) == 1 and not any(rows[0] in key for key in self.keys if key != rows[0])
        if not (is_unique and own[0].line.is_firm and entry.head.line.sure and own[0].amount):
            return False
        # A lost decimal point, or the same value in another unit.
        digits = [each.digits.translate(_NO_POINTS).strip("0") for each in (own[0].amount, said)]
        return digits[0] != digits[1]

    def rivals(self, key: str) -> list[str]:
        """The labels that it may be ranked against: not "Total" or "Average"."""
        wholes = {name for name, group in self.entries.items() if has(group[0].label, "wholes")}
        return [name for name in self.keys if name != key and name not in wholes]

    def extreme(self, sign: int, named: Iterable[str] = ()) -> Known | None:
        """The greatest value (`sign` 1) or the least: of a `named` series, or else of any."""
        word = "highest" if sign > 0 else "lowest"
        if self.plot and not self.is_printed:
            span = self.plot.highest if sign > 0 else self.plot.lowest
            spans = (span,) if self.plot.lowest[0] >= 0 else (self.plot.lowest, self.plot.highest)
            fact = Fact(f"the chart's {word} value is {_about(span)}", (self.plot.box,))
            return Known(spans, fact) if self.is_single else None
        series = [self.columns[key].values for key in named if key in self.columns]
        series = series or list(self.series.values())
        parts = self.rivals("")
        wholes = {v for k, group in self.entries.items() if k not in parts for v in group[0].values}
        groups = [[*values] for values in series] + [[*{*values} - wholes] for values in series]
        best = {max(g, key=lambda v: (sign * max(v.sizes), -v.y, -v.x)) for g in groups if g}
        if not best:
            return None
        # A value that no label took may be the one.
        bound = {value for values in self.series.values() for value in values}
        best |= {v for v in self.page.values if bound and v.line.sure and v not in bound}
        ordered = sorted(best, key=lambda value: value.x)
        shown = " or ".join(quoted(value.text) for value in ordered[:_SHOWN])
        fact = Fact(f"the {word} value reads {shown}", tuple(value.box for value in ordered))
        is_closed = bool(self.series) and all(v.line.sure for values in series for v in values)
        # A slice's own label may have been taken for a note.
        is_closed &= all(any(map(str.isalpha, note.text)) for note in self.page.notes)
        return Known(points(best), fact, is_closed, is_closed)

    @cached_property
    def series(self) -> dict[int, tuple[Piece, ...]]:
        """The values by their place in a row. Empty unless the figure is one full grid."""
        rows = self.rows
        sizes = {len(row.values) for row in rows}
        count = sum(len(row.values) for row in rows)
        is_all = count >= sum(value.line.sure for value in self.page.values) - 1
        is_one = len(rows) == len(self.entries) and all(row.is_whole for row in rows)
        if len(sizes) != 1 or not (is_all and is_one) or any(is_piled(row.values) for row in rows):
            return {}
        return {at: tuple(row.values[at] for row in rows) for at in range(sizes.pop())}

    @cached_property
    def is_single(self) -> bool:
        if self.plot and not self.is_printed:
            return self.plot.is_single
        sizes = {sum(len(entry.values) for entry in group) for group in self.entries.values()}
        return sizes == {1}

    def shows_shares(self, keys: Iterable[str]) -> bool:
        """Whether its values may be percentages. Money isn't."""
        own = [value.amount for key in keys for value in self.printed(key) if value.amount]
        if any(amount.is_money for amount in own):
            return False
        is_fraction = self.plot is not None and self.plot.highest[1] <= 2
        text = self.page.text
        return is_fraction or "%" in text or has(text, "percent", "share", "rates")

    def anywhere(self, amount: Amount) -> Known | None:
        """Any value that the figure shows. It can refute, but being somewhere proves nothing."""
        if self.plot and not self.is_printed:
            span = self.plot.lowest[0], self.plot.highest[1]
            said = f"no bar or curve reaches that value (they run from {_about(span)})"
            spans = self.plot.spans if amount.bound == "exact" else (*self.plot.spans, span)
            spans += points(self.page.values)  # Those of the other axis.
            return Known(spans, Fact(said, (self.plot.box,)), is_bound=False)
        values = self.page.values
        if self.page.scene.is_photo or not _LEAST_VALUES <= len(values) <= _MOST_VALUES:
            return None
        # Where a curve has few of its points labelled, the others are read by eye.
        is_sparse = sum(piece.text.isdigit() for piece in self.page.labels) > len(values)
        if is_sparse or self._may_be_unread(amount):
            return None
        shown_values = [*points(values), *self._merged, *self._subtotals]
        shown_values += [(n, n) for _, numbers, _ in self._running_text for n in sorted(numbers)]
        nearest = sorted(values, key=lambda v: min(abs(n - amount.value) for n in v.readings))[:2]
        shown = " and ".join(quoted(value.text) for value in nearest)
        boxes = tuple(value.box for value in nearest)
        fact = Fact(f"the figure shows no such value (the nearest are {shown})", boxes)
        return Known(tuple(shown_values), fact, is_bound=False)

    def _may_be_unread(self, amount: Amount) -> bool:
        unsure = [line.text for line in self.page.lines if not line.sure and len(line.text) < 9]
        if len(unsure) > 0.25 * len(self.page.values):
            return True
        near = (text.strip("%") for text in unsure if any(map(str.isdigit, text)))
        return any(Levenshtein.distance(amount.digits, text) <= 1 for text in near)

    @cached_property
    def _merged(self) -> list[Interval]:
        """Numbers that touch are read as one, and a point's marker as a digit."""
        numerals = [value.amount.digits for value in self.page.values if value.amount]
        usual = sorted(map(len, numerals))[len(numerals) // 2]
        long = [numeral for numeral in numerals if len(numeral) > usual and numeral.isdigit()]
        parts = [float(n[at : at + usual]) for n in long for at in range(len(n) - usual + 1)]
        return [(part, part) for part in parts]

    @cached_property
    def _subtotals(self) -> list[Interval]:
        """What is added up without a word: "very" and "somewhat", a series, or everything."""
        rows = [entry.values for entry in self.rows if len(entry.values) > 2]
        sums = [min(a.readings) + min(b.readings) for row in rows for a, b in (row[:2], row[-2:])]
        sums += [sum(max(value.sizes) for value in values) for values in self.series.values()]
        sums.append(sum(max(value.sizes) for value in self.page.values))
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
        bound = {entry.head.line for entry in self.rows}
        lines = [*dict.fromkeys(p.line for p in self.page.labels if p.line not in bound)]
        return [
            (line.text, {n for a in amounts_in(line.text) for n in a.values}, is_note)
            for group, is_note in ((lines, False), (self.page.notes, True))
            for line in group
        ]

    def strange_words(self, text: str) -> list[str]:
        """Words that the figure doesn't hold, and which may narrow what is meant."""
        known = words("plain", "highest", "lowest", "higher", "lower", "colours")
        return [word for word in words_in(text) if word not in known and not self._holds(word)]


def _are_data(entries: Sequence[Entry], page: Page, plot: Plot) -> bool:
    """Where there is an axis, printed values are the data only if they are what the marks reach."""
    if not entries or len(page.values) < max(3, 0.7 * len(plot.levels)):
        return False  # A stray number or two is no set of data labels.
    reach = 0.1 * plot.extent
    low, high = min(plot.lowest[0], 0) - reach, plot.highest[1] + reach
    values = [value for entry in entries for value in entry.values]
    fits = sum(any(low <= number <= high for number in value.readings) for value in values)
    return fits >= 0.8 * len(values)


def _is_nearly_in(text: str, word: str) -> bool:
    return fuzz.partial_ratio(word, text) >= 85


def _about(span: Interval) -> str:
    low, high = (f"{float(f'{end:.3g}'):,.10g}" for end in span)
    return f"about {low}" if low == high else f"about {low} to {high}"


def points(values: Iterable[Piece]) -> tuple[Interval, ...]:
    return tuple((n, n) for n in sorted({n for value in values for n in value.readings}))
