"""The values that a table or a chart has of its own, with its notes left out."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from veridical.perception.boxes import overlap
from veridical.perception.scene import Region, Scene
from veridical.perception.sources.plots.data import Interval
from veridical.reasoning.facts.printed import is_stem_and_leaf
from veridical.reasoning.languages.words import words_in
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.naming import Names, key_of
from veridical.reasoning.layout.sheet import Cell, Sheet
from veridical.reasoning.layout.tables import is_a_value
from veridical.reasoning.text.amounts import amounts_in

_MOST_VALUES = 60
"""A larger figure is taken to have none, which bounds the solver's work."""
_LEAST_ROWS, _LEAST_SHORT_FORM = 2, 3


@dataclass(frozen=True, eq=False)
class Row:
    """Of a table, or the bars at one label."""

    label: str
    values: tuple[Interval, ...]


class OwnValues:
    def __init__(self, scene: Scene, notes: Collection[Region]) -> None:
        lines = (e for e in scene.lines if all(overlap(e.box, n.box) < 0.5 for n in notes))
        self._scene = scene.model_copy(update={"lines": tuple(lines), "regions": ()})
        self.is_of_things = scene.shows_things
        self._texts = [each.text for each in scene.regions if each not in notes]
        self.text = "" if self.is_of_things else " \n".join(self._texts)
        self._is_stem_and_leaf = is_stem_and_leaf(self.text)

    @cached_property
    def _grid(self) -> list[list[Cell]]:
        return [row for row in Sheet(self._scene).rows if row[1:]]

    @cached_property
    def rows(self) -> list[Row]:
        if self.is_of_things or self._is_stem_and_leaf:
            return []
        ways = [[*_charted(Figure(self._scene))], [*filter(None, map(_labelled, self._texts))]]
        if not self._scene.plot:
            rows = (Row(head.text, _values(rest)) for head, *rest in self._grid)
            ways.insert(0, [row for row in rows if row.values])
        best = max(ways, key=len)
        fits = len(best) >= _LEAST_ROWS and sum(len(row.values) for row in best) <= _MOST_VALUES
        return best if fits else []

    @cached_property
    def width(self) -> int:
        return max((len(row.values) for row in self.rows), default=0)

    @cached_property
    def lists(self) -> list[list[Interval]]:
        """What a statistic may be taken of: a column, all cells, or what they stand for."""
        if self._is_stem_and_leaf:
            values = [
                (10 * int(stem.text) + int(leaf),) * 2
                for stem, *leaves in self._grid
                for leaf in "".join(cell.text for cell in leaves)
                if stem.text.isdecimal() and leaf.isdecimal()
            ]
            return [[(a, b) for a, b in values]] if 0 < len(values) <= _MOST_VALUES else []
        found = [self.column(at) for at in range(self.width)]
        if self.width > 1:
            found.append([value for row in self.rows for value in row.values])
        if self.tallied and sum(abs(n) for n, _ in self.tallied[1]) <= _MOST_VALUES:
            found.append(
                [v for v, (n, _) in zip(*self.tallied, strict=True) for _ in range(int(n))]
            )
        return [*filter(None, found)]

    @property
    def stems(self) -> int:
        """How many a stem-and-leaf plot has."""
        return sum(row[0].text.isdecimal() for row in self._grid) * self._is_stem_and_leaf

    @property
    def tallied(self) -> tuple[list[Interval], list[Interval]] | None:
        """Of a table of frequencies: each row's own number, and how often that occurs."""
        if self.width != 1 or not all(row.label.isdecimal() for row in self.rows):
            return None
        return [(float(row.label), float(row.label)) for row in self.rows], self.column(0)

    def column(self, at: int, rows: Sequence[Row] = ()) -> list[Interval]:
        return [row.values[at] for row in rows or self.rows if at < len(row.values)]

    def rows_in(self, text: str, language: str) -> list[Row]:
        """Those that it names, also by the start of a name: "Wed"."""
        keys = [mention.key for mention in self._names.find(text, language)]
        for word in words_in(text):
            begun = [row for row in self.rows if row.label.lower().startswith(word)]
            is_short = len(word) >= _LEAST_SHORT_FORM and word.title() in text
            if is_short and len(begun) == 1 and " " not in begun[0].label:
                keys.append(key_of(begun[0].label))
        return [row for key in dict.fromkeys(keys) for row in self.rows if key_of(row.label) == key]

    def columns_in(self, text: str, language: str) -> list[int]:
        """Those whose heading it names, or else all."""
        heads = next((row for row in self._grid if len(row) >= self.width), [])[-self.width :]
        keys = [key_of(cell.text) for cell in heads]
        said = {each.key for each in Names(cell.text for cell in heads).find(text, language)}
        return [at for at, key in enumerate(keys) if key in said] or [*range(self.width)]

    @cached_property
    def _names(self) -> Names:
        return Names(row.label for row in self.rows)


def _values(cells: Sequence[Cell]) -> tuple[Interval, ...]:
    """A rate such as "$5 per pound" is a value too."""
    said = ((cell, [*amounts_in(cell.text)]) for cell in cells)
    own = (a[0] for cell, a in said if len(a) == 1 and (is_a_value(cell) or not a[0].span[0]))
    return tuple((amount.value, amount.value) for amount in own if not amount.is_year)


def _labelled(text: str) -> Row | None:
    """A slice's "Bus 36%", or a side's "width = 9"."""
    amounts = [*amounts_in(text)]
    if len(amounts) != 1 or amounts[0].is_year or len(words_in(text[amounts[0].span[1] :])) > 1:
        return None
    label = text[: amounts[0].span[0]].strip(" :=(")
    return Row(label, ((amounts[0].value,) * 2,)) if words_in(label) else None


def _charted(figure: Figure) -> Iterator[Row]:
    if figure.is_printed:
        for entry in figure.rows:
            amounts = (piece.amount for piece in entry.values if piece.amount)
            yield Row(entry.label, tuple((each.value, each.value) for each in amounts))
        return
    for level in (level for levels in figure.levels.values() for level in levels if level.spans):
        yield Row(level.label, tuple((a - figure.slack, b + figure.slack) for a, b in level.spans))
