"""Holds one amount of a document against the others."""

from collections.abc import Sequence
from decimal import Decimal

from veridical.reasoning.documents.binding.binder import Binder
from veridical.reasoning.documents.binding.records import Grid
from veridical.reasoning.documents.binding.roles import OF_A_BILL, OF_A_ROW, Anchors, roles_of
from veridical.reasoning.documents.binding.rows import Record
from veridical.reasoning.documents.judging import sums
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.layout.spots import Spot


class Ledger:
    def __init__(self, binder: Binder) -> None:
        self._binder, self._amounts = binder, binder.places.amounts

    def fits(self, value: FieldValue, amounts: Sequence[Decimal], spot: Spot | None) -> list[bool]:
        """For each amount, whether a sum works out with it in the place of this value."""
        if row := self._binder.rows.get(value):
            if role := self._role(value, OF_A_ROW):
                return sums.fits_its_row(role, amounts, self._in_row(*row, value))
        elif role := self._role(self._binder.read_as.get(value, value), OF_A_BILL):
            return sums.fits_the_totals(role, amounts, self._totals(spot))
        return [False] * len(amounts)

    def is_worked_out(self, amount: Decimal) -> bool:
        """It is the sum or the difference of two printed amounts, or a column's sum or length."""
        printed = {spot.values[0] for spot in self._amounts.spots if not spot.is_percent} - {0}
        grids = self._binder.grids
        wholes = [sum(column) for grid in grids for column in self._columns(grid).values()]
        is_a_whole = amount in wholes or any(amount == len(grid.records) for grid in grids)
        return is_a_whole or any({amount - a, amount + a} & printed - {a} for a in printed)

    def is_a_columns_sum(self, value: FieldValue) -> bool:
        """At the foot of the answer's own table, a "Total" is that of the rows over it."""
        columns = (each for grid in self._binder.grids for each in self._columns(grid).values())
        return value not in self._binder.rows and any(
            sum(each) in value.numbers for each in columns
        )

    def follows_from(self, total: Spot, later: Spot) -> bool:
        """It stands under that total, and is it plus or less an amount between them."""
        spots = self._amounts.spots
        if not ({total, later} <= {*spots} and "total" in self._amounts.roles[total]):
            return False
        if not later.values[0] or {"tax", "subtotal"} & {*self._amounts.roles[later]}:
            return False
        between = spots[spots.index(total) + 1 : spots.index(later)]
        return any(abs(later.values[0] - total.values[0]) == each.values[0] for each in between)

    def is_repeated(self, spot: Spot) -> bool:
        """The same amount was read at another place too."""
        spots = (each for page in self._binder.pages for each in page.spots if each.values)
        return any(s.values == spot.values and s.cell.line is not spot.cell.line for s in spots)

    def _role(self, value: FieldValue, anchors: Anchors) -> str:
        roles = roles_of(value.names[0], self._binder.fitter, anchors) if value.names else []
        is_small = "%" in value.text or len(roles) == 1
        return next((role for role in roles if role != "rate" or is_small), "")

    def _totals(self, without: Spot | None) -> dict[str, list[Decimal]]:
        known: dict[str, list[Decimal]] = {}
        for spot, roles in self._amounts.roles.items():
            for role in () if without and spot.overlaps(without) else roles:
                if role != "rate" or spot.is_percent:
                    known.setdefault(role, []).append(spot.values[0])
        for grid in self._binder.grids:
            for key, column in self._columns(grid).items():
                if self._role(grid.keys[key], OF_A_ROW) == "amount":
                    known.setdefault("lines", []).append(Decimal(sum(column)))
        return known

    def _in_row(self, grid: Grid, record: Record, value: FieldValue) -> dict[str, list[Decimal]]:
        known: dict[str, list[Decimal]] = {}
        for other in record.values:
            binding = self._binder.bindings.get(other)
            if other is not value and binding and binding.state == "found" and other.numbers:
                known.setdefault(self._role(other, OF_A_ROW), []).append(abs(self._signed(other)))
        column = (v for _, v in grid.values(value.field.column) if v is not value and v.numbers)
        rest, totals = sum(map(self._signed, column)), self._totals(None)
        known["rest"] = [abs(n - rest) for r in ("subtotal", "total") for n in totals.get(r, ())]
        return known

    def _signed(self, value: FieldValue) -> Decimal:
        binding = self._binder.bindings[value]
        is_printed = binding.state == "found" and binding.spot and binding.spot.values
        size = (
            binding.spot.values
            if binding.spot and is_printed
            else self._binder.shown(value).numbers
        )[0]
        return -size if value.is_negative else size

    def _columns(self, grid: Grid) -> dict[str, list[Decimal]]:
        """As the answer has them."""
        numeric = (key for key, value in grid.keys.items() if value.numbers)
        return {
            k: [self._signed(v) for _, v in grid.values(k) if v.numbers and v.is_filled]
            for k in numeric
        }
