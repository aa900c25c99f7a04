"""Binds the fields of a table or a list of records, by their row and their column."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import OSA

from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.documents.binding.roles import OF_A_ROW, roles_of
from veridical.reasoning.documents.binding.rows import Record, nearness
from veridical.reasoning.documents.pages import NEAR, Page, as_printed
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.words import has
from veridical.reasoning.layout.runs import Run, folded
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.layout.tables import Column, heading_in, heading_rows

_PLAINLY_FITS, _FITS, _MAY_FIT, _MISFITS = 0.85, 0.6, 0.3, 0.15
_BY_THREE_ROWS, _BY_ITS_ROLE = 0.9, 0.8
_MOST_HEADING_ROWS, _MOST_VOTERS = 5, 12
_IN_ITS_ROW = 0.55
_FEW_LETTERS = 4


@dataclass(frozen=True)
class Home:
    """Where a key's values stand."""

    column: Column
    downs: tuple[int, ...]
    """In which rows of a record, the usual one first."""
    fit: float
    score: float

    def holds(self, spot: Spot) -> bool:
        return self.column.holds(spot.cell)


class Grid:
    """The records of one table that stand on pages of one width, and so share their columns."""

    def __init__(
        self, records: Sequence[Record], fitter: Fitter, in_cents: bool, request: str
    ) -> None:
        self.may_be_translated = has(request, "translating")
        self.records, self.fitter = records, fitter
        self._by_key: dict[str, list[tuple[Record, FieldValue]]] = {}
        for record, value in ((r, v) for r in records for v in r.values if v.is_filled):
            self._by_key.setdefault(value.field.column, []).append((record, value))
        self.keys = {key: _typical([v for _, v in own]) for key, own in self._by_key.items()}
        self._roles = {
            key: roles_of(v.bare_key, fitter, OF_A_ROW)[:1] if v.numbers else []
            for key, v in self.keys.items()
        }
        self._in_cents = {
            key
            for key, own in self._by_key.items()
            if in_cents and _are_in_cents(own, self._roles[key] in (["price"], ["amount"]))
        }

    def values(self, key: str) -> list[tuple[Record, FieldValue]]:
        return self._by_key[key]

    def is_in_cents(self, key: str) -> bool:
        return key in self._in_cents

    @cached_property
    def heading_row(self) -> tuple[Page, int] | None:
        """The row whose words are most like the keys."""
        page = self.records[0].page
        assert page
        first, best = min(r.row for r in self.records if r.page is page), (_FITS, -1)
        for count, at in enumerate(heading_rows(page.sheet, first)):
            texts = [cell.text for cell in page.sheet.rows[at]]
            texts += [word for text in texts for word in text.split()] if len(texts) < 3 else []
            score = sum(max(self.fitter.likeness(v.names, texts)) for v in self.keys.values())
            best = max(best, (score, at), key=lambda each: each[0])
            if count == _MOST_HEADING_ROWS or score > _FITS * len(self.keys):
                break
        return (page, best[1]) if best[1] >= 0 else None

    def heading(self, spot: Spot) -> str:
        if not self.heading_row:
            return ""
        page, row = self.heading_row
        is_under = spot.row > row or spot.sheet is not page.sheet
        return heading_in(page.sheet, row, spot.cell) if is_under else ""

    def _fit(self, value: FieldValue, spots: Sequence[Spot]) -> list[float]:
        headings = list(map(self.heading, spots))
        anchors = [key for role in self._roles[value.field.column] for key in OF_A_ROW[role]]
        fits = (self.fitter.likeness(names, headings) for names in (value.names, anchors))
        return [max(own, _BY_ITS_ROLE * by_role) for own, by_role in zip(*fits, strict=True)]

    @cached_property
    def homes(self) -> dict[str, Home]:
        """A column goes to the key with the best claim, unless another's values are there too."""
        claims = [(key, *each) for key in self.keys for each in self._candidates(key)]
        homes: dict[str, Home] = {}
        for key, home, spot, share in sorted(claims, key=lambda each: -each[1].score):
            is_free = not any(h.holds(spot) and h.downs[0] == home.downs[0] for h in homes.values())
            if key not in homes and (is_free or share > 0.5):
                homes[key] = home
        return homes

    def _candidates(self, key: str) -> Iterator[tuple[Home, Spot, float]]:
        """By their headings, and by where the key's values are: each with the share of those."""
        value = self.keys[key]
        own = [(r, r.found[v]) for r, v in self.values(key) if r.found[v]]
        own = own[:: 1 + len(own) // _MOST_VOTERS]
        options = [(r, spot) for r, spots in own[:4] for spot in spots[:4]]
        for record in self.records[:2] if value.kind != "text" else ():
            options += [
                (record, s) for s in self._free(record, value) if abs(s.row - record.row) < 2
            ]
        fits = self._fit(value, [spot for _, spot in options])
        for (record, spot), fit in zip(options, fits, strict=True):
            column = Column.of([spot.cell])
            held = [(r, [s for s in spots if column.holds(s.cell)]) for r, spots in own]
            held = [(r, spots) for r, spots in held if spots]
            counts = Counter(down for r, spots in held for down in {s.row - r.row for s in spots})
            usual = max(
                counts, key=lambda d: (counts[d], nearness(d)), default=spot.row - record.row
            )
            votes = [(r, min(spots, key=lambda s: abs(s.row - r.row - usual))) for r, spots in held]
            share = len(votes) / max(1, len(own))
            is_alone = len(self.records) == len(votes) == 1 and not self.heading(spot)
            is_shown = (len(votes) > 1 and share > 0.5) or is_alone
            if fit >= _FITS or is_shown or (fit >= _MAY_FIT and (votes or fit == max(fits))):
                downs = tuple(dict.fromkeys([usual, *(s.row - r.row for r, s in votes)]))
                sure = max(fit, _BY_THREE_ROWS if len(votes) > 2 else _FITS * bool(votes))
                score = (
                    share * min(1, 0.6 + 0.2 * len(votes))
                    + fit * (1.5 if fit >= _PLAINLY_FITS or len(own) < 3 else 0.9)
                    + 0.1 * nearness(usual)
                )
                score += is_shown and len(votes) > 1 and not self._is_known_otherwise(key, spot)
                column = Column.of([s.cell for _, s in votes] or [spot.cell])
                yield (
                    Home(column, downs, sure, score),
                    spot,
                    share * (len(votes) > 1 or fit >= _FITS),
                )

    def _is_known_otherwise(self, key: str, spot: Spot) -> bool:
        """Its heading is plainly another key's or role's. A strange one may be this key's."""
        names = [name for k, v in self.keys.items() if k != key for name in v.names]
        names += [
            name for role, own in OF_A_ROW.items() if role not in self._roles[key] for name in own
        ]
        return self.fitter.likeness(names, [self.heading(spot)])[0] >= _FITS

    def _free(self, record: Record, value: FieldValue) -> list[Spot]:
        """What its rows print of that sort."""
        assert record.page
        if value.kind == "text":
            return [spot for row in record.rows for spot in record.page.texts_by_row.get(row, ())]
        kinds = (value.kind, "number") if value.kind == "code" else (value.kind,)
        spots = (spot for row in record.rows for spot in record.page.by_row.get(row, ()))
        return [spot for spot in spots if spot.kind in kinds and not spot.is_stray]

    def in_column(self, record: Record, value: FieldValue) -> Spot | None:
        """What is printed in its cell."""
        home, sort = self.homes[value.field.column], self.keys[value.field.column]
        middle, usual = (home.column.x1 + home.column.x2) / 2, home.downs[0]

        def is_its_own(spot: Spot) -> bool:
            down = spot.row - record.row
            # Not the 3 of "3 m wide", in a long description.
            is_apart = sort.kind == "text" or _letters_beside(spot) <= 2 * _FEW_LETTERS
            is_beside = down * usual >= 0 and (down >= 0 or _is_level(spot, record))
            return down == usual or (
                is_apart and (down in home.downs or (is_beside and abs(down - usual) <= 2))
            )

        spots = [s for s in self._free(record, sort) if home.holds(s) and is_its_own(s)]
        return min(
            spots,
            key=lambda s: (
                abs(s.row - record.row - usual),
                -len(s.text) * (s.kind == "code"),
                abs(s.cell.x - middle),
            ),
            default=None,
        )

    def bind(self, record: Record, value: FieldValue) -> Binding:
        found, home = record.found[value], self.homes.get(value.field.column)
        is_worded = self.keys[value.field.column].kind == "text"
        if not home or (is_worded and not found) or (is_worded and value is record.name):
            return self._in_row(record, value)
        printed = self.in_column(record, value)
        own = [
            s for s in found if home.holds(s) and (is_worded or not printed or s.row == printed.row)
        ]
        if own:
            return Binding("found", own[0], self.heading(own[0]), home.fit)
        other = next((s for s in found if self._is_anothers(s, value)), None)
        if found and not other:  # A till prints "2 x 0.99" wherever it fits.
            if not printed:
                return self._in_row(record, value)
            if not all(map(home.holds, found)):
                return Binding("open", reason="elsewhere")
        sharing = (
            k
            for k, h in self.homes.items()
            if k != value.field.column and printed and h.holds(printed)
        )
        if not other and any(
            printed in record.found[v]
            for k in sharing
            for v in record.values
            if v.field.column == k
        ):
            return Binding("open")  # Where the quantity is one, the price is the amount.
        if printed:
            shown = value.in_units if self.is_in_cents(value.field.column) else value
            near = (
                printed,
                *(s for s in self._free(record, value) if not self._is_anothers(s, value)),
            )
            alike = tuple(dict.fromkeys(s for s in near if s not in found and _is_alike(shown, s)))
            reason = "elsewhere" if other else "misread" if alike else "not_found"
            is_only = len(home.downs) == 1 and printed.row == record.row + home.downs[0]
            fit = home.fit if is_only else min(home.fit, 0.5)
            return Binding("differs", printed, self.heading(printed), fit, reason, alike, other)
        if other and self._is_left_out(record, other):
            words = "that cell is empty, and the value stands in another column"
            return Binding("absent", other, reason="elsewhere", elsewhere=other, words=words)
        return (
            Binding("open", reason="elsewhere")
            if other
            else Binding("absent", words="that cell is empty")
        )

    def _is_anothers(self, spot: Spot, value: FieldValue) -> bool:
        """It stands in a column that is not its key's."""
        if any(home.holds(spot) for key, home in self.homes.items() if key != value.field.column):
            return True
        is_headed = _letters_beside(spot) < _FEW_LETTERS and self.heading(spot)
        return bool(is_headed) and self._fit(value, [spot])[0] < _MISFITS

    def _is_left_out(self, record: Record, spot: Spot) -> bool:
        """No field of the record takes it where it stands. A price is also the amount of one."""
        homes = (
            self.homes.get(v.field.column) for v, spots in record.found.items() if spot in spots
        )
        return not any(home and home.holds(spot) for home in homes)

    def _in_row(self, record: Record, value: FieldValue) -> Binding:
        found = [s for s in record.found[value] if not (s.is_stray and s.kind == "number")]
        near = found
        if value.kind == "number" and value is not record.name:
            near = [s for s in found if nearness(s.row - record.row) >= _IN_ITS_ROW]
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
        is_a_list = (
            sum(v.kind == "number" and self._is_listed(v) for v in self.keys.values()) == 1
            and record.name
            and record.found.get(record.name)
        )
        if (
            is_a_list
            and len(level := [s for s in free if s.row == record.row]) == 1
            and self._is_listed(value)
        ):
            return Binding("differs", level[0], "", _MAY_FIT)
        # A column that the page lacks is worked out.
        own = self.values(value.field.column)
        is_copied = 2 * sum(bool(r.found[v]) for r, v in own) >= len(own) - 1
        return (
            Binding("absent", words="its row doesn't print that") if is_copied else Binding("open")
        )

    def _is_listed(self, value: FieldValue) -> bool:
        """Another record has its value of that key in its own row."""
        return any(s.row == r.row for r, v in self.values(value.field.column) for s in r.found[v])

    def _reworded(self, record: Record, value: FieldValue) -> Binding:
        assert record.page
        rows = record.page.sheet.rows[max(0, record.rows.start) : record.rows.stop]
        cells = [cell for row in rows for cell in row]
        runs = Run(cells), Run(sorted(cells, key=lambda c: (round(c.x1 / (2 * c.height)), c.y)))
        if exact := next(runs[1].find(value.letters), None):
            return Binding("found", exact, "", _FITS)
        near = filter(None, (run.nearest(value.letters, NEAR) for run in runs))
        if (nearest := max(near, key=lambda each: each[0], default=None)) and value.letters[3:]:
            return Binding("differs", nearest[1], "", _FITS, "misread", (nearest[1],))
        # Where its column is otherwise copied, it is no translation.
        others = [bool(r.found[v]) for r, v in self.values(value.field.column) if v is not value]
        is_copied = value.field.column in self.homes and sum(others) >= 0.75 * len(others) > 0
        printed = self.in_column(record, value) if is_copied else None
        if not others and value is record.name and not self.may_be_translated:
            texts = record.page.texts_by_row.get(record.row, [])
            printed = max(texts, key=lambda s: sum(map(str.isalpha, s.text)), default=None)
        is_elsewhere = any(
            r is not record and any(v.letters == value.letters for v in r.values)
            for r in self.records
        )
        if printed and value.letters[3:] and (is_elsewhere or not record.page.has_trace_of(value)):
            return Binding("differs", printed, self.heading(printed), _FITS)
        return Binding("open")


def _typical(values: Sequence[FieldValue]) -> FieldValue:
    kinds = Counter(value.kind for value in values)
    return max(values, key=lambda value: kinds[value.kind])


def _are_in_cents(own: Sequence[tuple[Record, FieldValue]], is_money: bool) -> bool:
    found = [(value, record.found[value][0]) for record, value in own if record.found[value]]
    larger = [v.numbers[0] > max(s.values) for v, s in found if s.values and v.numbers]
    return 2 * sum(larger) > len(larger) if larger else is_money


def _letters_beside(spot: Spot) -> int:
    return sum(map(str.isalpha, spot.before + spot.after))


def _is_level(spot: Spot, record: Record) -> bool:
    return abs(spot.cell.y - spot.sheet.rows[record.row][0].y) < 0.8 * spot.cell.height


def _is_alike(value: FieldValue, spot: Spot) -> bool:
    printed, said = folded(spot.text), folded(as_printed(value, spot))
    return OSA.distance(printed, said) <= 1 + (len(said) > 6)
