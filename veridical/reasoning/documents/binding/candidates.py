"""The places that a field in no table may stand at, each with how well it fits the key."""

import math
import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property

from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.documents.binding.roles import Amounts, party_of, roles_of_key
from veridical.reasoning.documents.pages import Page, everywhere
from veridical.reasoning.documents.values import YEAR, FieldValue
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.layout.tables import is_a_value, years_over

CERTAIN, SURELY_ITS_PLACE, FITS, MAY_FIT = 0.9, 0.65, 0.5, 0.1
AHEAD = 0.8
"""A gap between two fits, in log odds."""
_FAINT, _NAMED = 0.005, 0.95
_IN_ITS_ROLE, _IN_ANOTHER_ROLE = 0.8, 0.08
_COMMON_FIELDS = (
    *("date", "due date", "order date", "delivery date", "date of birth", "quantity", "unit price"),
    *("invoice number", "order number", "customer number", "tax id", "phone", "postcode", "IBAN"),
)
_MOST_FOUND, _MOST_KEYS = 40, 100


@dataclass(frozen=True)
class Places:
    """What the fields outside tables choose from."""

    pages: Sequence[Page]
    spots: Sequence[Spot]
    texts: Sequence[Spot]
    """Like the spots, without the rows that records took."""
    rows: Container[tuple[Sheet, int]]
    """Those rows."""
    amounts: Amounts
    keys: Sequence[FieldValue]
    fitter: Fitter
    in_cents: bool


class Candidates:
    def __init__(self, value: FieldValue, places: Places) -> None:
        self.value, self._places, self._fitter = value, places, places.fitter
        self.shown = value.in_units if places.in_cents else value
        found = everywhere(places.pages, self.shown) or everywhere(places.pages, value)
        half = _MOST_FOUND // 2
        self.found = found if len(found) <= _MOST_FOUND else found[:half] + found[-half:]

    @cached_property
    def roles(self) -> set[str]:
        keys = (*self.value.names[:1], *self.value.other_keys) if self.value.numbers else ()
        roles = {role for key in keys for role in roles_of_key(key, self._fitter)}
        return {"rate"} if "%" in self.value.text else roles

    @cached_property
    def _years(self) -> set[str]:
        """That its key names, where a table may have a column for each."""
        keys = " ".join((*self.value.field.parents, self.value.field.key))
        return {*YEAR.findall(keys)} if self.value.numbers else set()

    @cached_property
    def _party(self) -> str:
        is_worded = self.value.names and self.value.kind in ("text", "code")
        return party_of(self.value.names[0], self._fitter) if is_worded else ""

    def party_at(self, spot: Spot) -> str:
        texts = (*self._fitter.labels_of([spot]), self._fitter.section_of(spot))
        return next(filter(None, (party_of(text, self._fitter) for text in texts if text)), "")

    def _is_named(self, spot: Spot, fit: float) -> bool:
        """In so many words, as a "goods total" is. A bare "Total" may be any sum."""
        texts = self.value.bare_key, self._fitter.labels_of([spot])[0]
        return fit >= _NAMED and all(len(text.split()) > 1 for text in texts)

    def _by_role(self, spots: Sequence[Spot], fits: Sequence[float]) -> list[tuple[float, Spot]]:
        """The best first."""
        amounts = self._places.amounts
        roles, weighed = amounts.roles if self.roles else {}, []
        has_a_place = any(
            self.roles & {*own} and self._fitter.weight(s) == 1 for s, own in roles.items()
        )
        for spot, fit in zip(spots, fits, strict=True):
            own = {*roles.get(spot, ())}
            if own and has_a_place and self.roles.isdisjoint(own) and not self._is_named(spot, fit):
                fit = min(fit, _IN_ANOTHER_ROLE)
            elif own and own == self.roles <= {"total", "subtotal"}:
                fit = max(fit, _IN_ITS_ROLE)
            elif own & self.roles and spot in amounts.implied:
                fit = max(fit, SURELY_ITS_PLACE + MAY_FIT)
            elif self._party and fit >= MAY_FIT and (party := self.party_at(spot)):
                fit = fit if party == self._party else _IN_ANOTHER_ROLE
            if self._years and (years := years_over(spot.cell)) and self._years.isdisjoint(years):
                fit = min(fit, _IN_ANOTHER_ROLE)
            is_a_records = (spot.sheet, spot.row) in self._places.rows
            weight = 1 if self._is_named(spot, fit) else self._fitter.weight(spot)
            weighed.append((fit * min(weight, FITS if is_a_records else 1), spot))
        return sorted(weighed, key=lambda each: (-each[0], -len(each[1].text)))

    @cached_property
    def best(self) -> tuple[float, Spot]:
        return self._by_role(self.found, self._fitter.best(self.value, self.found))[0]

    @cached_property
    def rivals(self) -> list[tuple[float, Spot]]:
        """Other values of its sort whose label may fit its key, the best first."""
        value, places = self.value, self._places
        if value.field.is_in_list:  # Several values share its key.
            return []
        spots = places.texts if value.kind == "text" and not self.is_no_date else places.spots
        spots = [
            s for s in spots if self._is_of_its_sort(s) and not any(map(s.overlaps, self.found))
        ]
        ranked = self._by_role(spots, self._fitter.places(value, spots))
        ranked = [each for each in ranked if each[0] >= MAY_FIT]
        are_labels = self._fitter.naming(
            [s.text.lstrip("0123456789. ") * (s.kind == "text") for _, s in ranked]
        )
        return [each for each, label in zip(ranked, are_labels, strict=True) if label < CERTAIN]

    @cached_property
    def is_no_date(self) -> bool:
        """Its key asks for one, and it is words that the page doesn't have."""
        value = self.value
        if value.kind != "text" or self.found or re.search(r"\d", value.text):
            return False
        return (
            self._fitter.likeness(("date", "year"), [value.key])[0] >= CERTAIN
            and not self.has_trace
        )

    def _is_of_its_sort(self, spot: Spot) -> bool:
        value = self.shown
        is_a_year = spot.kind == "number" and YEAR.fullmatch(spot.text)
        if spot.text in value.key or (
            is_a_year and not (self.is_no_date or value.text.isdecimal())
        ):
            return False
        if self.is_no_date:
            return spot.kind in ("date", "number")
        if value.kind == "text":
            is_worded = sum(map(str.isalpha, spot.text)) > 1
            return not is_a_value(spot.cell) or (is_worded and any(map(str.isdigit, value.text)))
        if value.kind == "code" and (spot.places or 2 * len(spot.text) < len(value.letters)):
            return False
        if spot.is_stray or value.kind != "number":
            return not spot.is_stray and spot.kind in (
                value.kind,
                {"code": "number"}.get(value.kind),
            )
        if spot.kind != "number":
            return spot.kind == "code" and value.text.isdecimal() and not self.roles
        is_a_rate = self.roles == {"rate"}
        has_cents = value.numbers[0] % 1 and not is_a_rate
        return self._fitter.is_a_rate(spot) == is_a_rate and not (
            has_cents and spot.text.isdecimal() and len(spot.text) < 3
        )

    @cached_property
    def is_anothers(self) -> bool:
        """The place where it was found fits another key of the answer better."""
        fit, spot = self.best
        if self._party and self.party_at(spot) not in ("", self._party):
            return True
        keys = self._places.keys[:_MOST_KEYS]
        is_worded = self.value.kind in ("text", "code")
        others = (
            v
            for v in keys
            if v.names != self.value.names
            and (
                v.kind == self.value.kind
                or (is_worded and v.kind in ("text", "code"))
                or v.letters == self.value.letters
            )
        )
        best = max((self._fitter.best(other, [spot])[0] for other in others), default=0)
        return best >= FITS and gap(best, fit) >= AHEAD

    @property
    def is_shared(self) -> bool:
        """The answer gives it for another key too, and so one of them may be wrong."""
        others = (v for v in self._places.keys[:_MOST_KEYS] if v.letters == self.value.letters)
        return any(
            gap(self._fitter.best(v, [self.best[1]])[0], self.best[0]) > 0
            for v in others
            if v.names != self.value.names
        )

    @property
    def is_something_else(self) -> bool:
        """Its place is known for what it is. A strange label may mean the key."""
        spot, places = self.best[1], self._places
        label = self._fitter.labels_of([spot])[0]
        if spot.kind == "number" and (not label or places.amounts.roles.get(spot)):
            return True
        is_common = self._fitter.likeness(_COMMON_FIELDS, [label])[0] >= SURELY_ITS_PLACE
        return is_common or (spot.sheet, spot.row) in places.rows or self.is_anothers

    def lead_over(self, other: "Candidates") -> float:
        """By how much the other's place fits its key better than its own place does."""
        own, theirs = (self._fitter.best(self.value, [each.best[1]]) for each in (self, other))
        fits = (
            self._by_role([other.best[1]], theirs)[0][0],
            self._by_role([self.best[1]], own)[0][0],
        )
        return gap(*fits, _FAINT)

    @property
    def is_labelled(self) -> bool:
        return bool(self.found) and self._fitter.is_labelled(self.best[1])

    @cached_property
    def alike(self) -> dict[Spot, float]:
        """The likest first."""
        found = (each for page in self._places.pages for each in page.like(self.shown))
        return {spot: likeness for likeness, spot in sorted(found, key=lambda each: -each[0])}

    @cached_property
    def has_trace(self) -> bool:
        return any(page.has_trace_of(self.value) for page in self._places.pages)


def gap(a: float, b: float, least: float = 0.02) -> float:
    """By how much the first fit is ahead."""
    a, b = (min(max(each, least), 0.97) for each in (a, b))
    return math.log(a / (1 - a) * (1 - b) / b)
