"""Finds the rows of a printed table that an answer leaves out."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from rapidfuzz import fuzz

from veridical.reasoning.documents.binding.binder import Binder
from veridical.reasoning.documents.binding.fitting import IS_A_LABEL
from veridical.reasoning.documents.binding.records import Grid
from veridical.reasoning.documents.binding.roles import roles_of
from veridical.reasoning.documents.pages import Page
from veridical.reasoning.layout.spots import Spot

_MOST_IDLE_ROWS = 8
_SAME_HEADING = 85
_USUAL, _ALWAYS = 0.3, 0.85


def skipped_rows(binder: Binder, with_sums: bool) -> Iterator[list[Spot]]:
    """The values of each row that has a table's columns, and that no field holds."""
    held: dict[object, list[Spot]] = {}
    for binding in binder.bindings.values():
        if spot := binding.spot:
            held.setdefault((spot.sheet, spot.row), []).append(spot)
    # A copy of the page, or a second document with the same rows, holds nothing new.
    placed = (r for grid in binder.grids for r in grid.records if r.page)
    known = {r.page.sheet.row_text(r.row) for r in placed if r.page}
    for grid in binder.grids:
        own = {record.page for record in grid.records}
        found = (
            row
            for page in binder.pages
            for row in _Table(grid, page).unclaimed(with_sums)
            if page in own or page.sheet.row_text(row[0].row) not in known
        )
        rows = [
            r for r in found if not any(map(r[-1].overlaps, held.get((r[0].sheet, r[0].row), ())))
        ]
        # With most rows gone, it is a selection.
        yield from rows if len(rows) <= len(grid.records) else ()


class _Table:
    """The part of a table that is on one page."""

    def __init__(self, grid: Grid, page: Page) -> None:
        self._grid, self._page = grid, page
        found = {
            k: sum(bool(r.found[v]) for r, v in grid.values(k)) / len(grid.records)
            for k in grid.homes
        }
        self._usual = [
            key for key, share in found.items() if share > _USUAL and grid.keys[key].kind != "text"
        ]
        self._taken = {*self._rows_taken()}
        self._has_cents = {
            k: all(s.places for r, v in grid.values(k) for s in r.found[v][:1]) for k in grid.homes
        }
        self._is_sparse = any(not v.is_filled for r in grid.records for v in r.values)
        self._always = [key for key in found if found[key] >= _ALWAYS]

    def unclaimed(self, with_sums: bool) -> Iterator[list[Spot]]:
        taken, count = {*self._taken}, len(self._page.sheet.rows)
        heading = self._heading(min(taken, default=count)) if self._usual else None
        if taken and self._usual:
            first, last = min(taken), max(taken)
            yield from self._until_its_end(
                range(first - 1, first - 2 if heading is None else heading, -1)
            )
            inside = (row for row in range(first, last) if row not in self._taken)
            yield from filter(None, map(self._filled, inside))
            yield from self._until_its_end(range(last + 1, count))
            for row in takewhile(self._is_a_sum, range(last + 1, count)) if with_sums else ():
                yield self._page.by_row[row][-1:]
        elif heading is not None:
            yield from self._until_its_end(range(heading + 1, count))

    def _rows_taken(self) -> Iterator[int]:
        for record in (each for each in self._grid.records if each.page is self._page):
            yield record.row
            for value in (each for each in record.values if each.kind != "text"):
                yield from (spot.row for spot in record.found[value][:1])
                if value.field.column in self._usual and (
                    own := self._grid.in_column(record, value)
                ):
                    yield own.row

    def _heading(self, before: int) -> int | None:
        """Each page may repeat it."""
        if not self._grid.heading_row:
            return None
        page, row = self._grid.heading_row
        wanted = page.sheet.row_text(row)
        texts = map(self._page.sheet.row_text, range(before))
        same = [at for at, text in enumerate(texts) if fuzz.ratio(text, wanted) >= _SAME_HEADING]
        return same[-1] if same else None

    def _until_its_end(self, rows: Iterable[int]) -> Iterator[list[Spot]]:
        idle = 0
        for row in (row for row in rows if row not in self._taken):
            if spots := self._filled(row):
                idle = 0
                yield spots
            elif (idle := idle + 1) > _MOST_IDLE_ROWS or self._is_a_sum(row) or self._heads(row):
                return

    def _cell(self, row: int, key: str) -> Spot | None:
        home, kind = self._grid.homes[key], self._grid.keys[key].kind
        by_row = self._page.texts_by_row if kind == "text" else self._page.by_row
        spots = (spot for down in home.downs for spot in by_row.get(row + down, ()))
        own = (s for s in spots if s.kind == kind and not s.is_stray and s.row not in self._taken)
        own = (s for s in own if s.places or not self._has_cents[key])
        return next(filter(home.holds, own), None)

    def _filled(self, row: int) -> list[Spot]:
        """Empty unless it has a value of its own wherever the other rows have one."""
        cells = {key: self._cell(row, key) for key in {*self._always, *self._usual}}
        spots = [spot for key in self._usual if (spot := cells[key])]
        is_apart = len({(spot.cell.line, spot.cell.start) for spot in spots}) == len(spots)
        has_a_name = any(sum(map(str.isalpha, c.text)) > 1 for c in self._page.sheet.rows[row])
        is_named = has_a_name or not self._grid.records[0].name
        gaps = sum(not cells[key] for key in self._always)
        is_full = gaps <= (self._is_sparse and len(spots) > 1)
        if not (is_full and is_apart and is_named) or self._is_a_sum(row):
            return []
        self._taken |= {spot.row for spot in spots}
        return spots

    def _is_a_sum(self, row: int) -> bool:
        cells = [self._cell(row, key) for key in self._usual]
        printed = (cell.text for cell in self._page.sheet.rows[row])
        words = " ".join(text for text in printed if sum(map(str.isalpha, text)) > 2)
        labels = self._grid.fitter.labels_of(self._page.by_row.get(row, [])[-1:])
        texts = (words, *(each for each in labels if each in words)) if any(cells) else ()
        roles = {role for text in texts for role in roles_of(text, self._grid.fitter)}
        return bool(roles - {"adjustment"} or (roles and (not all(cells) or len(cells) < 2)))

    def _heads(self, row: int) -> bool:
        texts = [cell.text for cell in self._page.sheet.rows[row]]
        is_bare = len(texts) > 2 and row not in self._page.by_row
        return is_bare and min(self._grid.fitter.naming(texts)) >= IS_A_LABEL
