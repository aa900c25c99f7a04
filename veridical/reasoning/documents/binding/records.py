"""Binds the fields of a table or a list of records, by their row and their column."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import median

from rapidfuzz.distance import OSA

from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.documents.binding.rows import Record, nearness
from veridical.reasoning.documents.pages import NEAR, Page, as_printed
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.layout.runs import Run, folded
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.layout.tables import Column, heading_in, heading_rows

_FITS, _MISFITS = 0.6, 0.15
_MOST_HEADING_ROWS, _MOST_VOTERS = 5, 12
_IN_ITS_ROW = 0.55


class Grid:
    """The records of one table that stand on pages of one width, and so share their columns."""

    def __init__(self, records: Sequence[Record], fitter: Fitter) -> None:
        self.records, self.fitter = records, fitter
        self.keys = {v.field.column: v for record in records for v in record.values if v.is_filled}

    def values(self, column: str) -> Iterator[tuple[Record, FieldValue]]:
        return ((r, v) for r in self.records for v in r.values if v.field.column == column)

    @cached_property
    def heading_row(self) -> tuple[Page, int] | None:
        """The row whose words are most like the keys."""
        first = min(
            (r for r in self.records if r.page is self.records[0].page), key=lambda r: r.row
        )
        assert first.page
        sheet, best = first.page.sheet, (0.5, -1)
        for count, at in enumerate(heading_rows(sheet, first.row)):
            texts = [cell.text for cell in sheet.rows[at]]
            texts += [word for text in texts for word in text.split()] if len(texts) < 3 else []
            score = sum(max(self.fitter.likeness(v.names, texts)) for v in self.keys.values())
            best = max(best, (score, at), key=lambda each: each[0])
            if count == _MOST_HEADING_ROWS or score > 0.6 * len(self.keys):
                break
        return (first.page, best[1]) if best[1] >= 0 else None

    def heading(self, spot: Spot) -> str:
        if not self.heading_row:
            return ""
        page, row = self.heading_row
        return (
            heading_in(page.sheet, row, spot.cell)
            if spot.row > row or spot.sheet is not page.sheet
            else ""
        )

    def _fit(self, value: FieldValue, spots: Sequence[Spot]) -> list[float]:
        return self.fitter.likeness(value.names, list(map(self.heading, spots)))

    @cached_property
    def columns(self) -> dict[str, tuple[Column, int, float]]:
        """For each key that has one: where it is, in which row of a record, and how surely."""
        found = {key: self._column(key) for key, value in self.keys.items() if value.field.is_value}
        return {key: column for key, column in found.items() if column}

    def _column(self, key: str) -> tuple[Column, int, float] | None:
        value = self.keys[key]
        own = [(r, r.found[v]) for r, v in self.values(key) if r.found.get(v)]
        own = own[:: 1 + len(own) // _MOST_VOTERS]
        options = [(r, spot) for r, spots in own[:4] for spot in spots[:4]]
        if value.kind != "text":
            first = self.records[0]
            options += [
                (first, spot) for spot in self._free(first, value) if abs(spot.row - first.row) < 2
            ]
        best: tuple[float, list[Spot], int, float] = 0, [], 0, 0
        for (record, spot), fit in zip(
            options, self._fit(value, [s for _, s in options]), strict=True
        ):
            column, down = Column.of([spot.cell]), spot.row - record.row
            votes = [
                (r, s) for r, spots in own for s in [s for s in spots if column.holds(s.cell)][:1]
            ]
            is_misnamed = fit < _MISFITS and self.heading(spot)
            share = len(votes) / max(1, len(own))
            score = (
                share
                + 1.2 * fit * (fit >= _FITS)
                + 0.3 * fit
                + 0.1 * nearness(down)
                - 0.1 * bool(is_misnamed)
            )
            is_known = fit >= _FITS or (len(votes) > 1 and share > 0.5)
            if is_known and score > best[0]:
                downs = [s.row - r.row for r, s in votes] or [down]
                sure = max(fit, 0.9 if len(votes) > 2 else _FITS if len(votes) > 1 else 0)
                best = score, [s for _, s in votes] or [spot], round(median(downs)), sure
        return (Column.of(s.cell for s in best[1]), *best[2:]) if best[1] else None

    def _free(self, record: Record, value: FieldValue) -> list[Spot]:
        """What its rows print of that sort."""
        assert record.page
        if value.kind == "text":
            return [spot for spot in record.page.texts if spot.row in record.rows]
        kinds = {"code": ("code", "number")}.get(value.kind, (value.kind,))
        spots = (spot for row in record.rows for spot in record.page.by_row.get(row, ()))
        return [spot for spot in spots if spot.kind in kinds and not spot.is_stray]

    def in_column(self, record: Record, value: FieldValue) -> Spot | None:
        """What is printed in its cell."""
        column, down, _ = self.columns[value.field.column]
        spots = [s for s in self._free(record, value) if column.holds(s.cell)]
        spots = [s for s in spots if s.row >= record.row or down < 0 or self._is_level(s, record)]
        if value.kind != "text":  # Not the 3 of "3 m wide", in a long description.
            spots = [
                s
                for s in spots
                if sum(map(str.isalpha, s.before + s.after)) < 9 or s.row - record.row == down
            ]
        spots = [s for s in spots if abs(s.row - record.row - down) <= 2]
        middle = (column.x1 + column.x2) / 2
        return min(
            spots,
            key=lambda s: (abs(s.row - record.row - down), abs(s.cell.x - middle)),
            default=None,
        )

    def _is_level(self, spot: Spot, record: Record) -> bool:
        return abs(spot.cell.y - spot.sheet.rows[record.row][0].y) < 0.8 * spot.cell.height

    def bind(self, record: Record, value: FieldValue) -> Binding:
        found = record.found.get(value, [])
        if (
            value.field.column not in self.columns
            or value is record.name
            or (value.kind == "text" and not found)
        ):
            return self._in_row(record, value)
        column, _, fit = self.columns[value.field.column]
        printed = self.in_column(record, value)
        own = [
            s
            for s in found
            if column.holds(s.cell)
            and (value.kind == "text" or not printed or s.row == printed.row)
        ]
        if own:
            return Binding("found", own[0], self.heading(own[0]), fit)
        other = next((s for s in found if self._is_anothers(s, value)), None)
        if found and not other:  # A till prints "2 x 0.99" wherever it fits.
            if not printed:
                return self._in_row(record, value)
            if not all(column.holds(s.cell) for s in found):
                return Binding("open", reason="elsewhere")
        if printed:
            alike = tuple(
                dict.fromkeys(
                    s for s in (printed, *self._free(record, value)) if _is_alike(value, s)
                )
            )
            reason = "elsewhere" if other else "misread" if alike else "not_found"
            return Binding("differs", printed, self.heading(printed), fit, reason, alike, other)
        if other and self._is_left_out(record, other):
            words = "that cell is empty, and the value stands in another column"
            return Binding(
                "absent", other, fit=fit, reason="elsewhere", elsewhere=other, words=words
            )
        return (
            Binding("open", reason="elsewhere")
            if other
            else Binding("absent", fit=fit, words="that cell is empty")
        )

    def _is_anothers(self, spot: Spot, value: FieldValue) -> bool:
        """It stands in a column that is not its key's."""
        others = (
            column for key, (column, _, _) in self.columns.items() if key != value.field.column
        )
        if any(column.holds(spot.cell) for column in others):
            return True
        is_alone = sum(map(str.isalpha, spot.before + spot.after)) < 4
        return is_alone and bool(self.heading(spot)) and self._fit(value, [spot])[0] < _MISFITS

    def _is_left_out(self, record: Record, spot: Spot) -> bool:
        """No field of the record takes it where it stands. A price is also the amount of one."""
        return not any(
            spot in spots
            and v.field.column in self.columns
            and self.columns[v.field.column][0].holds(spot.cell)
            for v, spots in record.found.items()
        )

    def _in_row(self, record: Record, value: FieldValue) -> Binding:
        found = [s for s in record.found.get(value, []) if not (s.is_stray and s.kind == "number")]
        near = [
            s
            for s in found
            if nearness(s.row - record.row) >= _IN_ITS_ROW or value.kind != "number"
        ]
        if value.kind == "number" and not (
            value is record.name or (len(self.keys) <= 2 and not self.heading_row)
        ):
            near = [
                s
                for s in near
                if not (self._is_anothers(s, value) and self._is_left_out(record, s))
            ]
        if near:
            return Binding("found", near[0], "", _FITS)
        if found:
            return Binding("open", reason="elsewhere")
        if value.kind in ("text", "code"):
            return self._reworded(record, value)
        taken = [spots[0] for spots in record.found.values() if spots]
        free = [s for s in self._free(record, value) if not any(map(s.overlaps, taken))]
        free = [s for s in free if nearness(s.row - record.row) >= _IN_ITS_ROW]
        if alike := [s for s in free if _is_alike(value, s) and len(value.letters) > 2]:
            return Binding("differs", alike[0], "", _FITS, "misread", tuple(alike))
        return Binding("open")

    def _reworded(self, record: Record, value: FieldValue) -> Binding:
        assert record.page
        sheet = record.page.sheet
        cells = [
            cell for row in sheet.rows[max(0, record.rows.start) : record.rows.stop] for cell in row
        ]
        runs = Run(cells), Run(sorted(cells, key=lambda c: (round(c.x1 / (2 * c.height)), c.y)))
        if exact := next(runs[1].find(value.letters), None):
            return Binding("found", exact, "", _FITS)
        nearest = max(
            filter(None, (run.nearest(value.letters, NEAR) for run in runs)),
            key=lambda n: n[0],
            default=None,
        )
        if nearest and len(value.letters) > 3:
            return Binding("differs", nearest[1], "", _FITS, "misread", (nearest[1],))
        return Binding("open")


def _is_alike(value: FieldValue, spot: Spot) -> bool:
    printed, said = folded(spot.text), folded(as_printed(value, spot))
    return OSA.distance(printed, said) <= 1 + (len(said) > 6)
