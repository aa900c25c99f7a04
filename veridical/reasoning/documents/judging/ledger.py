"""The amounts of a document by their roles, for holding one of them against the others."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cached_property

from veridical.reasoning.documents.binding.binder import Binder
from veridical.reasoning.documents.binding.records import Grid
from veridical.reasoning.documents.binding.rows import Record
from veridical.reasoning.documents.judging import sums
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.layout.spots import Spot

_HAS_THE_ROLE = 0.6
_MOST_AMOUNTS = 60
_Roles = Mapping[str, Sequence[str]]


class Ledger:
    def __init__(self, binder: Binder) -> None:
        self._binder, self._fitter = binder, binder.fitter

    def fits(self, value: FieldValue, amounts: Sequence[Decimal], spot: Spot | None) -> list[bool]:
        """For each amount, whether a sum works out with it in the place of this value."""
        if row := self._binder.rows.get(value):
            known = self._in_row(*row, value)
            role = self._role(value.names, sums.LINE_ROLES)
            return sums.fits_its_row(role, amounts, known) if role else [False] * len(amounts)
        value = self._binder.read_as.get(value, value)
        role = self._role(value.names, sums.ROLES) or self._roles.get(spot, "")  # type: ignore[arg-type]
        known = self._totals(spot)
        return sums.fits_the_totals(role, amounts, known) if role else [False] * len(amounts)

    def is_worked_out(self, amount: Decimal) -> bool:
        """It is the sum or the difference of two printed amounts, or a column's sum or length."""
        printed = {spot.values[0] for spot in self._amounts}
        wholes = [sum(column) for grid in self._binder.grids for column in _columns(grid).values()]
        wholes += [Decimal(len(grid.records)) for grid in self._binder.grids]
        return amount in wholes or any({amount - a, amount + a} & printed - {a} for a in printed)

    def is_repeated(self, spot: Spot) -> bool:
        """The same amount was read at another place too."""
        spots = (each for page in self._binder.pages for each in page.spots if each.values)
        return any(s.values == spot.values and s.cell.line is not spot.cell.line for s in spots)

    @cached_property
    def _amounts(self) -> list[Spot]:
        """Outside the answer's tables. Sums stand at the end."""
        rows = {(r.page.sheet, r.row) for g in self._binder.grids for r in g.records if r.page}
        spots = (
            s for page in self._binder.pages for s in page.spots if s.values and not s.is_stray
        )
        outside = [s for s in spots if (s.sheet, s.row) not in rows]
        with_cents = [s for s in outside if s.places == 2 or s.is_percent]
        return (with_cents if any(not s.is_percent for s in with_cents) else outside)[
            -_MOST_AMOUNTS:
        ]

    @cached_property
    def _roles(self) -> dict[Spot, str]:
        labels = self._fitter.labels_of(self._amounts)
        return {
            spot: "rate" if spot.is_percent else self._role([label], sums.ROLES, is_printed=True)
            for spot, label in zip(self._amounts, labels, strict=True)
        }

    def _role(self, texts: Sequence[str], roles: _Roles, is_printed: bool = False) -> str:
        def fit(names: Sequence[str]) -> float:
            keys, labels = (names, texts) if is_printed else (texts, names)
            return max(self._fitter.likeness(keys, labels), default=0)

        best = max(roles, key=lambda role: fit(roles[role]))
        return best if fit(roles[best]) >= _HAS_THE_ROLE else ""

    def _totals(self, without: Spot | None) -> dict[str, list[Decimal]]:
        known: dict[str, list[Decimal]] = {}
        for spot, role in self._roles.items():
            if not (without and spot.overlaps(without)):
                known.setdefault(role, []).append(spot.values[0])
        for grid in self._binder.grids:
            for key, column in _columns(grid).items():
                if self._role(grid.keys[key].names, sums.LINE_ROLES) == "amount":
                    known.setdefault("lines", []).append(Decimal(sum(column)))
        return known

    def _in_row(self, grid: Grid, record: Record, value: FieldValue) -> dict[str, list[Decimal]]:
        known: dict[str, list[Decimal]] = {}
        for other in record.values:
            if other is not value and other.numbers and record.found.get(other):
                role = self._role(other.names, sums.LINE_ROLES)
                known.setdefault(role, []).append(record.found[other][0].values[0])
        rest = sum(
            _signed(v) for _, v in grid.values(value.field.column) if v is not value and v.numbers
        )
        totals = self._totals(None)
        known["rest"] = [
            abs(each - rest) for r in ("subtotal", "total") for each in totals.get(r, ())
        ]
        return known


def _signed(value: FieldValue) -> Decimal:
    return -value.numbers[0] if value.is_negative else value.numbers[0]


def _columns(grid: Grid) -> dict[str, list[Decimal]]:
    """As the answer has them."""
    numeric = (key for key, value in grid.keys.items() if value.numbers)
    return {key: [_signed(v) for _, v in grid.values(key) if v.numbers] for key in numeric}
