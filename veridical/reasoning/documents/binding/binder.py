"""Binds all the values of an answer: each by its key, or by its row and its column."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, islice

from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.binding.candidates import Places
from veridical.reasoning.documents.binding.fitting import IS_A_LABEL, Fitter
from veridical.reasoning.documents.binding.records import Grid
from veridical.reasoning.documents.binding.roles import Amounts, roles_of
from veridical.reasoning.documents.binding.rows import Record, nearness, place
from veridical.reasoning.documents.binding.singles import Single
from veridical.reasoning.documents.pages import Page, everywhere
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.words import has
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.layout.tables import inner_rows
from veridical.reasoning.text.fields import key_words

_MOST_NAMED, _MOST_SWAPPED = 12, 40
_EACH_LEADS, _MAY_BE_SWAPPED, _SWAPPED = 0.3, 1.0, 3.5
"""In log odds."""
_HOLDS_A_KEY = ("field name", "key", "label", "attribute")
_IS_THE_WORD = 0.85


class Binder:
    def __init__(
        self, values: Sequence[FieldValue], pages: Sequence[Page], fitter: Fitter, request: str
    ) -> None:
        self._request = request
        self._values, self.pages, self.fitter = values, pages, fitter
        self.bindings: dict[FieldValue, Binding] = {}
        self.read_as: dict[FieldValue, FieldValue] = {}
        """Each value in no table, with the key that its record may give it."""
        self.rows: dict[FieldValue, tuple[Grid, Record]] = {}
        self.grids: list[Grid] = []

    def bind(self) -> Iterator[None]:
        """With a pause after each value."""
        tables: dict[str, dict[int, list[FieldValue]]] = {}
        for value in self._values:
            if (table := value.field.table) is None:
                self._add(value)
            else:
                tables.setdefault(table, {}).setdefault(value.field.row, []).append(value)
        for rows in tables.values():
            yield from self._table([Record(row, _name_of(row)) for row in rows.values()])
        singles = {}
        for value, read in self.read_as.items():
            singles[value] = Single(read, self.places)
            if binding := singles[value].confirmed():
                self.bindings[value] = binding
            yield None
        self._find_swaps(singles)
        taken = {
            b.spot: b.fit
            for b in map(self.bindings.get, singles)
            if b and b.spot and b.state == "found"
        }
        for value, single in singles.items():
            if value not in self.bindings:
                self.bindings[value] = single.disputed(taken)
                yield None

    def _find_swaps(self, singles: Mapping[FieldValue, Single]) -> None:
        """Two keys may each fit the other's place better, though neither fits any place well."""
        labelled = [(v, s) for v, s in islice(singles.items(), _MOST_SWAPPED) if s.at.is_labelled]
        for (a, first), (b, second) in combinations(labelled, 2):
            if (
                a.letters == b.letters
                or (a.kind == "date") != (b.kind == "date")
                or (a.kind != b.kind and "code" not in (a.kind, b.kind))
            ):
                continue
            leads = first.at.lead_over(second.at), second.at.lead_over(first.at)
            if min(leads) > _EACH_LEADS and sum(leads) >= _SWAPPED:
                self.bindings |= {a: first.swapped_with(second), b: second.swapped_with(first)}
            elif min(leads) > -_EACH_LEADS and sum(leads) >= _MAY_BE_SWAPPED:
                self.bindings.pop(a, None)
                self.bindings.pop(b, None)

    @cached_property
    def places(self) -> Places:
        found = (b.spot for v, b in self.bindings.items() if v in self.rows and b.spot)
        taken = {(spot.sheet, spot.row) for spot in found}
        # A long table's rows hold no other field, and weighing them would take most of the time.
        taken |= {(page.sheet, row) for page in self.pages for row in inner_rows(page.sheet)}
        spots = [s for page in self.pages for s in page.spots if (s.sheet, s.row) not in taken]
        texts = [s for page in self.pages for s in page.texts if (s.sheet, s.row) not in taken]
        amounts, keys = Amounts(spots, self.fitter), [*self.read_as.values()]
        return Places(self.pages, spots, texts, taken, amounts, keys, self.fitter, self._in_cents)

    @cached_property
    def _in_cents(self) -> bool:
        """Most of its whole numbers are a hundred times a printed amount."""
        whole = [v for v in self._values if v.numbers and v.numbers[0] > 20][: 4 * _MOST_NAMED]
        cents = [v.numbers for v in whole if any(page.in_cents(v) for page in self.pages)]
        is_told = has(self._request, "cents") or any(has(" ".join(v.names), "cents") for v in whole)
        as_they_are = (bool(everywhere(self.pages, value)) for value in whole)
        return (is_told or len({*cents}) > 1) and len(cents) > sum(as_they_are) / 2

    def shown(self, value: FieldValue) -> FieldValue:
        """As the page would print it."""
        grid = self.rows[value][0] if value in self.rows else None
        is_in_cents = grid.is_in_cents(value.field.column) if grid else self._in_cents
        return value.in_units if is_in_cents else value

    def _add(self, value: FieldValue, key: str = "") -> None:
        if value.is_filled:
            own = replace(value.field, key=key_words(key), parents=(), table=None, is_in_list=False)
            self.read_as[value] = FieldValue(own, {}) if key else value

    def _table(self, records: list[Record]) -> Iterator[None]:
        is_keyed = self._is_keyed(records)
        pairs = dict.fromkeys(each for each in records if is_keyed or self._is_a_sum(each))
        for record in pairs:
            self._as_a_pair(record)
        records = [each for each in records if each not in pairs]
        yield from place(records, self.pages, self._in_cents)
        if len({each.page for each in records if each.page}) == len(records) > 1:
            yield from self._as_documents(records)
            return
        if not _are_rows(records):
            self._as_blocks(records)
            return
        by_width: dict[int, list[Record]] = {}
        for record in records:
            if record.page:
                by_width.setdefault(round(record.page.sheet.scene.width / 20), []).append(record)
        said = {record.said for record in records if record.page}
        rows = {(record.page.sheet, record.row) for record in records if record.page}
        for record in (each for each in records if not each.page):
            self._stray(record, record.said in said, rows)
            yield None
        for placed in by_width.values():
            self.grids.append(grid := Grid(placed, self.fitter, self._in_cents, self._request))
            for record, value in ((r, v) for r in placed for v in r.values if v.is_filled):
                self.bindings[value], self.rows[value] = grid.bind(record, value), (grid, record)
                yield None

    def _as_documents(self, records: Sequence[Record]) -> Iterator[None]:
        """Each record is on a page of its own, and is held to the pages up to the next one's."""
        starts = {record: self.pages.index(record.page) for record in records if record.page}
        for record, start in starts.items():
            end = min((at for at in starts.values() if at > start), default=len(self.pages))
            first = 0 if start == min(starts.values()) else start
            alone = {
                v: replace(
                    v,
                    field=replace(
                        v.field, table=None, is_in_list=False, parents=v.field.parents[1:]
                    ),
                )
                for v in record.values
            }
            binder = Binder([*alone.values()], self.pages[first:end], self.fitter, self._request)
            yield from binder.bind()
            self.bindings |= {
                v: binder.bindings[each] for v, each in alone.items() if each.is_filled
            }

    def _is_keyed(self, records: Sequence[Record]) -> bool:
        """Its first column has the keys, and its second their values."""
        first = records[0].values
        if len(first) < 2 or first[0].kind != "text":
            return False
        kinds = {r.values[1].kind for r in records if r.values[1:] and r.values[1].is_filled}
        is_mixed = len(kinds) > 1 and kinds != {"number", "code"}
        is_named = self.fitter.likeness(_HOLDS_A_KEY, [first[0].key])[0] >= IS_A_LABEL
        is_valued = self.fitter.likeness(["value"], [first[1].key])[0] >= _IS_THE_WORD
        return (is_named and is_valued) or (is_mixed and (len(first) == 2 or is_named))

    def _is_a_sum(self, record: Record) -> bool:
        """A row at the foot of a table, with a label and one amount."""
        filled = [value for value in record.values if value.is_filled]
        is_a_pair = [value.kind for value in filled] == ["text", "number"]
        return is_a_pair and bool({*roles_of(filled[0].text, self.fitter)} - {"adjustment"})

    def _as_blocks(self, records: Sequence[Record]) -> None:
        """Each value by its own key, unless the records are labels with their values."""
        names = [r.values[0].text for r in records[:_MOST_NAMED] if len(r.values) == 2]
        are_pairs = 2 * sum(n >= _IS_THE_WORD for n in self.fitter.naming(names)) > len(
            records[:_MOST_NAMED]
        )
        for record in records:
            if are_pairs:
                self._as_a_pair(record)
            for value in () if are_pairs else record.values:
                self._add(value)

    def _as_a_pair(self, record: Record) -> None:
        name, *others = [value for value in record.values if value.is_filled] or record.values
        for value in others:
            self._add(value, name.text if value is others[0] else "")
        spot = next(iter(everywhere(self.pages, name)), None)
        self.bindings[name] = (
            Binding("found", spot, fit=1) if spot else Binding("open", reason="not_copied")
        )

    def _stray(self, record: Record, is_repeated: bool, rows: Container[tuple[Sheet, int]]) -> None:
        """No row of the page is its own."""
        name, filled = record.name, [value for value in record.values if value.is_filled]
        is_traced = (
            not name or len(name.letters) < 4 or any(p.has_trace_of(name) for p in self.pages)
        )
        amounts = [self.shown(v) for v in filled if v.kind == "number" and len(v.letters) > 2]
        is_new = amounts and not everywhere(self.pages, amounts[-1])
        is_unheld = not is_traced and all(
            (s.sheet, s.row) in rows for each in amounts[-1:] for s in everywhere(self.pages, each)
        )
        is_a_sum = name and {*roles_of(name.text, self.fitter)} - {"adjustment"}
        is_invented = is_repeated or (not is_a_sum and (is_new or is_unheld))
        words = "the page prints that row only once" if is_repeated else "the page has no such row"
        for value in filled:
            is_told = is_invented and value is (name if name in filled else filled[-1])
            self.bindings[value] = Binding("no_row", words=words) if is_told else Binding("open")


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
    if not placed or (3 * len(placed) < len(records) and len(placed) < 3):
        return False
    values = [(r, v) for r in placed for v in r.values if v.is_filled]
    is_level = [
        nearness(spots[0].row - r.row) >= nearness(1) for r, v in values if (spots := r.found[v])
    ]
    has_numbers = any(value.kind in ("number", "date") for _, value in values)
    return 2 * sum(is_level) > len(is_level) and (has_numbers or len(placed) > 2)
