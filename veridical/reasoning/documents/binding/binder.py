"""Binds all the values of an answer: each by its key, or by its row and its column."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.binding.fitting import IS_A_LABEL, Fitter
from veridical.reasoning.documents.binding.records import Grid
from veridical.reasoning.documents.binding.rows import Record, nearness, place
from veridical.reasoning.documents.binding.singles import Single
from veridical.reasoning.documents.pages import Page, everywhere
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.text.fields import key_words

_MOST_NAMED = 12
_HOLDS_A_KEY = ("field name", "key", "label", "attribute")
_HOLDS_A_VALUE = ("value", "field value")


class Binder:
    def __init__(self, values: Sequence[FieldValue], pages: Sequence[Page], fitter: Fitter) -> None:
        self._values, self.pages, self.fitter = values, pages, fitter
        self.bindings: dict[FieldValue, Binding] = {}
        self.read_as: dict[FieldValue, FieldValue] = {}
        """A value with the key that its record gives it: {"field": "Total", "value": 3}."""
        self.rows: dict[FieldValue, tuple[Grid, Record]] = {}
        self.grids: list[Grid] = []
        self._singles: dict[FieldValue, Single] = {}

    def bind(self) -> Iterator[None]:
        """With a pause after each value."""
        tables: dict[str, dict[int, list[FieldValue]]] = {}
        for value in self._values:
            if value.field.table is None:
                self._add(value)
            else:
                tables.setdefault(value.field.table, {}).setdefault(value.field.row, []).append(
                    value
                )
        for rows in tables.values():
            yield from self._table([Record(row, _name_of(row)) for row in rows.values()])
        for value, single in self._singles.items():
            if binding := single.confirmed():
                self.bindings[value] = binding
            yield None
        taken = {b.spot: b.fit for b in self.bindings.values() if b.spot and b.state == "found"}
        for value, single in self._singles.items():
            if value not in self.bindings:
                self.bindings[value] = single.disputed(taken)
                yield None

    @cached_property
    def in_cents(self) -> bool:
        """Most of its whole numbers are a hundred times a printed amount."""
        whole = [v for v in self._values if v.numbers and v.numbers[0] > 20][: 4 * _MOST_NAMED]
        cents = sum(any(page.in_cents(value) for page in self.pages) for value in whole)
        return cents > sum(bool(everywhere(self.pages, value)) for value in whole) / 2

    def _add(self, value: FieldValue, key: str = "") -> None:
        if value.is_filled:
            own = replace(value.field, key=key_words(key), parents=(), table=None, is_in_list=False)
            self.read_as[value] = read = FieldValue(own, {}) if key else value
            self._singles[value] = Single(read, self.pages, self.fitter, self.in_cents)

    def _table(self, records: list[Record]) -> Iterator[None]:
        if self._holds_pairs(records):
            records = [each for each in records if not self._as_a_pair(each, each.values[0])]
        else:
            records = [each for each in records if not self._as_a_sum(each, records)]
        yield from place(records, self.pages, self.in_cents)
        if not _are_rows(records):
            for value in (value for record in records for value in record.values):
                self._add(value)
            return
        by_width: dict[int, list[Record]] = {}
        for record in records:
            if record.page:
                by_width.setdefault(round(record.page.sheet.scene.width / 20), []).append(record)
            else:
                self._stray(record, records)
        for placed in by_width.values():
            self.grids.append(grid := Grid(placed, self.fitter))
            for record, value in ((r, v) for r in placed for v in r.values if v.is_filled):
                self.bindings[value], self.rows[value] = grid.bind(record, value), (grid, record)
                yield None

    def _holds_pairs(self, records: Sequence[Record]) -> bool:
        """Its first column has the keys, and its second their values."""
        first = records[0].values
        if len(first) < 2 or first[0].kind != "text":
            return False
        names = [r.values[0].text for r in records[:_MOST_NAMED] if r.values[0].kind == "text"]
        are_labels = 2 * sum(n >= IS_A_LABEL for n in self.fitter.naming(names)) > len(names)
        is_keyed = max(self.fitter.likeness([first[0].key], _HOLDS_A_KEY)) >= IS_A_LABEL
        is_valued = max(self.fitter.likeness([first[1].key], _HOLDS_A_VALUE)) >= IS_A_LABEL
        is_mixed = len({r.values[1].kind for r in records if r.values[1:]}) > 1
        if len(first) > 2:
            return is_keyed and is_valued
        return are_labels or is_mixed or (is_keyed and is_valued)

    def _as_a_pair(self, record: Record, name: FieldValue) -> bool:
        others = [value for value in record.values if value is not name and value.is_filled]
        for value in others:
            self._add(value, name.text if value is others[0] else "")
        if name.is_filled:
            spot = next(iter(everywhere(self.pages, name)), None)
            self.bindings[name] = (
                Binding("found", spot, fit=1) if spot else Binding("open", reason="not_copied")
            )
        return True

    def _as_a_sum(self, record: Record, records: Sequence[Record]) -> bool:
        """A row at the foot of a table, with a label and one amount."""
        filled = [value for value in record.values if value.is_filled]
        is_short = len(filled) == 2 < sum(value.is_filled for value in records[0].values)
        if not (is_short and filled[0].kind == "text" and filled[1].kind == "number"):
            return False
        is_named = self.fitter.naming([filled[0].text])[0] >= IS_A_LABEL
        return is_named and self._as_a_pair(record, filled[0])

    def _stray(self, record: Record, records: Sequence[Record]) -> None:
        """No row of the page is its own."""
        name, filled = record.name, [value for value in record.values if value.is_filled]
        said = [value.text for value in record.values]
        is_repeated = any(r.page and [v.text for v in r.values] == said for r in records)
        is_traced = (
            not name or len(name.letters) < 4 or any(p.has_trace_of(name) for p in self.pages)
        )
        amounts = [value for value in filled if value.kind == "number" and len(value.letters) > 2]
        is_new = amounts and not any(everywhere(self.pages, value) for value in amounts[-1:])
        is_a_sum = name and self.fitter.naming([name.text])[0] >= IS_A_LABEL
        is_invented = is_repeated or (not is_a_sum and (is_new or not (is_traced or amounts)))
        is_invented |= (
            not is_traced and not is_a_sum and all(self._is_taken(v, records) for v in amounts)
        )
        words = "the page prints that row only once" if is_repeated else "the page has no such row"
        for value in filled:
            is_told = is_invented and value is (name if name in filled else (amounts or filled)[-1])
            self.bindings[value] = Binding("no_row", words=words) if is_told else Binding("open")

    def _is_taken(self, value: FieldValue, records: Sequence[Record]) -> bool:
        """Wherever it is printed, that is in another record's row."""
        rows = {(r.page.sheet, r.row) for r in records if r.page}
        return all((spot.sheet, spot.row) in rows for spot in everywhere(self.pages, value))


def _name_of(values: Sequence[FieldValue]) -> FieldValue | None:
    """The longest words of a record, or the key that it stands under."""
    field = values[0].field
    if not field.is_in_list and field.parents:
        return FieldValue(replace(field, text=field.parents[-1], is_string=True, column=""), {})
    named = [value for value in values if value.is_filled and value.kind == "text"]
    named = [value for value in named if len(value.letters) > 2][:2]
    return max(named, key=lambda v: len(v.letters) * (2 if v is named[0] else 1), default=None)


def _are_rows(records: Sequence[Record]) -> bool:
    """Records may also be blocks, as the parties to a contract are."""
    placed = [record for record in records if record.page]
    if not placed or 3 * len(placed) < len(records):
        return False
    values = [(r, v) for r in placed for v in r.values if v.is_filled]
    is_level = [
        nearness(spots[0].row - r.row) >= nearness(1) for r, v in values if (spots := r.found[v])
    ]
    has_numbers = any(value.kind in ("number", "date") for _, value in values)
    return 2 * sum(is_level) > len(is_level) and (has_numbers or len(placed) > 2)
