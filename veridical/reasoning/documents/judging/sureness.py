"""Whether a value was surely meant as a copy. The rest of its answer tells the most."""

from collections import Counter
from functools import cached_property

from veridical.reasoning.documents.binding.binder import Binder
from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.binding.fitting import IS_A_LABEL
from veridical.reasoning.documents.binding.roles import roles_of_key
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.words import words
from veridical.reasoning.text.question import Question

_LEAST_DIGITS, _LEAST_CODE = 3, 5
_MOST_OTHER_VALUES, _MOST_SLIPS = 1, 3
_COUNTS = ("number of items", "total items", "total quantity")
_SUMS = frozenset({"total", "subtotal", "tax"})
_PLAINLY, _LEAST_STAMP = 0.9, 8


class Copying:
    def __init__(self, binder: Binder, question: Question) -> None:
        self._binder, self._question = binder, question

    @cached_property
    def _singles(self) -> list[tuple[FieldValue, Binding]]:
        return [(v, self._binder.bindings[v]) for v in self._binder.read_as]

    @cached_property
    def _confirmed(self) -> list[FieldValue]:
        found = self._binder.bindings.items()
        return [
            v
            for v, b in found
            if b.state == "found" and len(v.letters) > (1 if b.label else _LEAST_CODE)
        ]

    def is_meant(self, value: FieldValue) -> bool:
        """Where much differs, the request may want a forecast, a new document or other units."""
        binding, task = self._binder.bindings[value], self._question.task
        differing = [b for _, b in self._singles if b.state == "differs"]
        others = sum(not b.is_a_slip for b in differing)
        if value.kind == "text" or others > _MOST_OTHER_VALUES or len(differing) > _MOST_SLIPS:
            return False
        if row := self._binder.rows.get(value):
            grid, record = row
            column = [self._binder.bindings[v] for _, v in grid.values(value.field.column)]
            # Where other rows have its name, it may be their sum.
            named = record.page.find(record.name) if record.page and record.name else []
            is_named = len(named) == 1 or (bool(named) and binding.is_a_slip)
            is_alone = sum(each.state != "found" for each in column) == 1
            return is_named and is_alone and (binding.is_a_slip or len(column) > 2)
        if len(self._singles) > _MOST_SLIPS and not self._confirmed:
            return False
        if not binding.is_a_slip:
            return self.is_a_sum(value)
        is_acting = value.field.tool_call is not None and task != "extract"
        if value.date:  # A reminder, or a delay, is a digit away.
            return not is_acting and not others and task in ("extract", "text", "value")
        if value.kind == "code" or not value.shows_cents:
            least = _LEAST_CODE if value.kind == "code" else _LEAST_DIGITS
            return len(value.letters) >= least and (
                bool(self._confirmed) or not is_acting or self.is_a_sum(value)
            )
        return True

    def is_a_sum(self, value: FieldValue) -> bool:
        """A bare "amount" may be one to pay, unless the other amounts are the page's."""
        read = self._binder.read_as.get(value, value)
        if not (
            value.numbers
            and read.names
            and _SUMS & {*roles_of_key(read.names[0], self._binder.fitter)}
        ):
            return False
        return read.key.lower() not in words("valuing") or any(v.numbers for v in self._confirmed)

    def is_made_up(self, value: FieldValue) -> bool:
        """Whatever its key says, it reports nothing that is printed."""
        binding, read = self._binder.bindings[value], self._binder.read_as.get(value, value)
        is_a_long_slip = binding.is_a_slip and len(value.letters) > _LEAST_DIGITS and not value.date
        is_invented = self._question.invents and len(self._confirmed) < 2
        if not is_a_long_slip and (is_invented or self._is_an_order(value)):
            return True
        return self._is_a_count(value) or self._is_a_stamp(read)

    def _is_a_stamp(self, value: FieldValue) -> bool:
        """A date that is written as one number."""
        is_long = value.text.isdecimal() and len(value.text) >= _LEAST_STAMP
        return (
            is_long
            and self._binder.fitter.likeness(("date", "due date", "time"), [value.key])[0]
            >= IS_A_LABEL
        )

    def _is_a_count(self, value: FieldValue) -> bool:
        """By its key, or as the length of one of the answer's own lists."""
        is_whole = value.field.table is None and value.text.isdecimal() and len(value.text) < 5
        spot = self._binder.bindings[value].spot
        if not is_whole or (spot and not spot.places):
            return False
        is_named = self._binder.fitter.likeness(_COUNTS, [value.key])[0] >= IS_A_LABEL
        return is_named or int(value.text) in self._list_sizes

    @cached_property
    def _list_sizes(self) -> set[int]:
        rows = {(v.field.table, v.field.row) for v in self._binder.bindings if v.field.table}
        return {*Counter(table for table, _ in rows).values()}

    def _is_an_order(self, value: FieldValue) -> bool:
        """An argument of a call that acts, whose like on the page needn't be what it asks for."""
        if value.field.tool_call is None or self._question.tagged.chance("extract") >= _PLAINLY:
            return False
        alike = [v for v in self._confirmed if v.kind == value.kind]
        is_copying = len(alike) > 1 or len(self._confirmed) > 2 or value in self._binder.rows
        return not (is_copying or self.is_a_sum(value))
