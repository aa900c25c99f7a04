"""Binds a field that is in no table, by its key."""

import math
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.documents.binding.roles import Amounts, party_of, roles_of_key
from veridical.reasoning.documents.pages import Page, everywhere
from veridical.reasoning.documents.values import YEAR, FieldValue
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.layout.tables import is_a_value, years_over

_CERTAIN, _SURELY_ITS_PLACE, _FITS, _MISFITS, _MAY_FIT = 0.9, 0.65, 0.5, 0.25, 0.1
# Gaps between two fits, in log odds.
_AHEAD, _OUTDONE, _FAR_AHEAD = 0.8, 1.8, 2.4
_FAINT = 0.005
_IN_ITS_ROLE, _IN_ANOTHER_ROLE = 0.8, 0.08
_MOST_FOUND, _MOST_ALIKE, _MOST_KEYS = 40, 3, 100
_SAME_WORDS, _SAME_CODE = 0.78, 0.7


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


class Single:
    def __init__(self, value: FieldValue, places: Places) -> None:
        self.value, self._places, self._fitter = value, places, places.fitter
        self._shown = value.in_units if places.in_cents else value
        found = everywhere(places.pages, self._shown) or everywhere(places.pages, value)
        half = _MOST_FOUND // 2
        self.found = found if len(found) <= _MOST_FOUND else found[:half] + found[-half:]

    @cached_property
    def _roles(self) -> set[str]:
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

    def _party_at(self, spot: Spot) -> str:
        texts = (*self._fitter.labels_of([spot]), self._fitter.section_of(spot))
        return next(filter(None, (party_of(text, self._fitter) for text in texts if text)), "")

    def _by_role(self, spots: Sequence[Spot], fits: Sequence[float]) -> list[tuple[float, Spot]]:
        """The best first."""
        amounts = self._places.amounts
        roles, weighed = amounts.roles if self._roles else {}, []
        has_a_place = any(
            self._roles & {*own} and self._fitter.weight(s) == 1 for s, own in roles.items()
        )
        for spot, fit in zip(spots, fits, strict=True):
            own = {*roles.get(spot, ())}
            if own and has_a_place and self._roles.isdisjoint(own):
                fit = min(fit, _IN_ANOTHER_ROLE)
            elif own and own == self._roles <= {"total", "subtotal"}:
                fit = max(fit, _IN_ITS_ROLE)
            elif own & self._roles and spot in amounts.implied:
                fit = max(fit, _SURELY_ITS_PLACE + _MAY_FIT)
            elif self._party and fit >= _MAY_FIT and (party := self._party_at(spot)):
                fit = fit if party == self._party else _IN_ANOTHER_ROLE
            if self._years and (years := years_over(spot.cell)) and self._years.isdisjoint(years):
                fit = min(fit, _IN_ANOTHER_ROLE)
            is_a_records = (spot.sheet, spot.row) in self._places.rows
            weighed.append(
                (fit * min(self._fitter.weight(spot), _FITS if is_a_records else 1), spot)
            )
        return sorted(weighed, key=lambda each: (-each[0], -len(each[1].text)))

    @cached_property
    def _best(self) -> tuple[float, Spot]:
        return self._by_role(self.found, self._fitter.best(self.value, self.found))[0]

    @cached_property
    def _rivals(self) -> list[tuple[float, Spot]]:
        """Other values of its sort whose label may fit its key, the best first."""
        value, places = self.value, self._places
        if value.field.is_in_list:  # Several values share its key.
            return []
        spots = places.texts if value.kind == "text" and not self._is_no_date else places.spots
        spots = [
            s for s in spots if self._is_of_its_sort(s) and not any(map(s.overlaps, self.found))
        ]
        ranked = self._by_role(spots, self._fitter.places(value, spots))
        ranked = [each for each in ranked if each[0] >= _MAY_FIT]
        are_labels = self._fitter.naming([s.text if s.kind == "text" else "" for _, s in ranked])
        return [each for each, label in zip(ranked, are_labels, strict=True) if label < _CERTAIN]

    @cached_property
    def _is_no_date(self) -> bool:
        """Its key asks for one, and it is words that the page doesn't have."""
        value = self.value
        if value.kind != "text" or self.found or re.search(r"\d", value.text):
            return False
        return (
            self._fitter.likeness(("date", "year"), [value.key])[0] >= _CERTAIN
            and not self._has_trace
        )

    def _is_of_its_sort(self, spot: Spot) -> bool:
        value = self._shown
        is_a_year = spot.kind == "number" and YEAR.fullmatch(spot.text)
        if spot.text in value.key or (
            is_a_year and not (self._is_no_date or value.text.isdecimal())
        ):
            return False
        if self._is_no_date:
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
            return spot.kind == "code" and value.text.isdecimal() and not self._roles
        is_a_rate = self._roles == {"rate"}
        has_cents = value.numbers[0] % 1 and not is_a_rate
        return self._fitter.is_a_rate(spot) == is_a_rate and not (
            has_cents and spot.text.isdecimal() and len(spot.text) < 3
        )

    @cached_property
    def _is_anothers(self) -> bool:
        """The place where it was found fits another key of the answer better."""
        fit, spot = self._best
        if self._party and self._party_at(spot) not in ("", self._party):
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
        return best >= _FITS and _gap(best, fit) >= _AHEAD

    @property
    def _is_its_rate(self) -> bool:
        """{"vat": 19} may mean the rate or the amount."""
        return self._roles == {"tax"} and all(map(self._fitter.is_a_rate, self.found))

    @cached_property
    def _namesake(self) -> Spot | None:
        """The one place whose label is its very key, where it stands under another label."""
        key, fitter = folded(self.value.key), self._fitter
        if self._roles or self.value.kind != "number" or not self.found:
            return None
        if any(key in folded(label) for label in fitter.labels_of(self.found)):
            return None
        named = [s for _, s in self._rivals if folded(fitter.labels_of([s])[0]) == key]
        near = fitter.around(self._best[1])
        is_a_sibling = near.left and near.is_adjacent and near.is_only_value
        return named[0] if len(named) == 1 and is_a_sibling else None

    @property
    def _is_shared(self) -> bool:
        """The answer gives it for another key too, and so one of them may be wrong."""
        others = (v for v in self._places.keys[:_MOST_KEYS] if v.letters == self.value.letters)
        return any(
            _gap(self._fitter.best(v, [self._best[1]])[0], self._best[0]) > 0
            for v in others
            if v.names != self.value.names
        )

    def lead_over(self, other: "Single") -> float:
        """By how much the other's place fits its key better than its own place does."""
        own, theirs = (self._fitter.best(self.value, [each._best[1]]) for each in (self, other))
        fits = (
            self._by_role([other._best[1]], theirs)[0][0],
            self._by_role([self._best[1]], own)[0][0],
        )
        return _gap(*fits, _FAINT)

    @property
    def is_labelled(self) -> bool:
        return bool(self.found) and self._fitter.is_labelled(self._best[1])

    def swapped_with(self, other: "Single") -> Binding:
        return self._differs(other._best[1], _FITS, elsewhere=self._best[1])

    def confirmed(self) -> Binding | None:
        if not self.found:
            return None
        fit, spot = self._best
        if (
            spot.is_stray and spot.kind == "number" and not self.value.is_a_year
        ) or self._is_its_rate:
            return None
        if self._namesake:
            return None
        is_nothing = self._roles == {"total"} and not any(self.value.numbers)
        if is_nothing and self._rivals and self._rivals[0][0] >= _CERTAIN > fit:
            return None
        if fit >= _CERTAIN and not self.value.parent:
            return self._found(spot, fit)
        top = self._rivals[0][0] if self._rivals else 0
        if fit >= _FITS:
            is_outdone = _gap(top, fit) >= _OUTDONE or (
                _gap(top, fit) >= _AHEAD and self._is_anothers
            )
            return None if is_outdone else self._found(spot, fit)
        if self._is_anothers or self._is_shared:
            return None
        if fit >= _MAY_FIT and _gap(top, fit) < _AHEAD:
            return self._found(spot, fit)
        placed = (s for fit, s in self._rivals if fit >= _SURELY_ITS_PLACE)
        bare = None if any(map(self._fitter.is_labelled, placed)) else self._unlabelled()
        return self._found(bare, fit) if bare else None

    def _found(self, spot: Spot, fit: float) -> Binding:
        label, near = self._fitter.labels_of([spot])[0], self._fitter.around(spot)
        # Of several totals, or of several values in its row, it may be the wrong one.
        is_one_of_a_row = (
            spot.kind == "number"
            and label == near.left
            and not (near.is_only_value or label.endswith(":"))
        )
        rivals = (s for top, s in self._rivals if top >= max(fit - _MAY_FIT / 2, _FITS))
        is_only = not is_one_of_a_row and not any(
            self._fitter.labels_of([s]) == [label] for s in rivals
        )
        return Binding("found", spot, label, fit, is_only=is_only)

    def _unlabelled(self) -> Spot | None:
        """A name on a letterhead, or the year on a card. An amount with no label is any amount."""
        value = self.value
        if not (value.is_a_year or (value.kind != "number" and len(value.letters) > 2)):
            return None
        for spot, label in zip(self.found, self._fitter.labels_of(self.found), strict=True):
            # What stands over a name may be a title, or the end of another block.
            is_loose = value.kind == "text" and not label.endswith((":", "："))
            if is_loose or not self._fitter.is_labelled(spot):
                return spot
        return None

    def disputed(self, taken: Mapping[Spot, float]) -> Binding:
        """`taken` has the spots of the fields that were confirmed, each with its fit."""
        rivals = [
            (fit, spot)
            for fit, spot in self._rivals
            if not _is_taken(spot, taken, fit + 0.1 if self._fitter.is_labelled(spot) else -1)
        ]
        top, rival = rivals[0] if rivals else (0, None)
        if self.found:
            fit, spot = self._best
            if self._namesake:
                return self._differs(self._namesake, _FITS, elsewhere=spot)
            lead = _FAR_AHEAD if fit < _MISFITS else _FAR_AHEAD + _AHEAD
            is_off = top >= _SURELY_ITS_PLACE and fit < _FITS and _gap(top, fit) >= lead
            is_off = is_off or (top >= _FITS and _gap(top, fit) >= _AHEAD and self._is_anothers)
            is_off &= bool(rival and (any(rival.values) or not rival.values))
            if rival and is_off and not self._is_its_rate and self._may_differ_from(rival, spot):
                return self._differs(rival, top, elsewhere=spot)
            return Binding("open", reason="elsewhere")
        alike = [*self._alike]
        fitting = [(fit, spot) for fit, spot in rivals if any(map(spot.overlaps, alike))]
        if fitting and _gap(top, fitting[0][0]) < _FAR_AHEAD:
            return self._differs(next(filter(fitting[0][1].overlaps, alike)), fitting[0][0])
        free = [spot for spot in alike if not _is_taken(spot, taken, -1)]
        if free and self._is_telling(free[0]) and (top < _FITS or self.value.kind != "number"):
            return self._differs(free[0], self._fitter.best(self.value, free[:1])[0])
        if (
            rival
            and (top >= _FITS or self._is_its_own_date)
            and not (alike and self.value.kind == "text")
            and self._may_differ_from(rival, None)
        ):
            return self._differs(rival, top)
        is_near = free or (self.value.kind == "text" and self._has_trace)
        return Binding("open" if is_near else "absent", alike=tuple(alike))

    @property
    def _is_its_own_date(self) -> bool:
        """The document's, which isn't worked out as a day that is due may be."""
        names = [self.value.key] if self.value.date else []
        own, due = (
            self._fitter.likeness(keys, names)
            for keys in (("date", "date of issue"), ("due date",))
        )
        return bool(names) and own[0] >= _SURELY_ITS_PLACE and due[0] < _FITS

    @cached_property
    def _alike(self) -> dict[Spot, float]:
        """The likest first."""
        found = (each for page in self._places.pages for each in page.like(self._shown))
        return {spot: likeness for likeness, spot in sorted(found, key=lambda each: -each[0])}

    @cached_property
    def _has_trace(self) -> bool:
        return any(page.has_trace_of(self.value) for page in self._places.pages)

    def _is_telling(self, near: Spot) -> bool:
        """So like it that it can't be so by chance."""
        is_short = self.value.kind == "text" and len(self.value.letters) < 12
        least = _SAME_WORDS if is_short else _SAME_CODE
        return len(self._shown.letters) >= 4 and self._alike[near] >= least

    def _may_differ_from(self, rival: Spot, found: Spot | None) -> bool:
        """Words may be the printed ones put otherwise."""
        value = self.value
        if value.kind != "text" or self._is_no_date:
            # A code with no label of its own may be the one meant, whatever else has such a label.
            return not (found and value.kind == "code") or self.is_labelled or self._is_anothers
        if value.is_chosen:
            return False
        if found:
            is_named = self._fitter.is_labelled(found) or self._fitter.section_of(found)
            if is_named and (
                self._fitter.is_labelled(rival) or self._party_at(found) or self._party_at(rival)
            ):
                return self._is_anothers or all(map(self._fitter.is_labelled, (found, rival)))
            # By its shape or its place alone, only where the answer gives it for another key too.
            others = (v.letters for v in self._places.keys if v is not value)
            return self._is_anothers and any(
                each == value.letters or folded(rival.text) in each for each in others
            )
        words = value.text.split()
        is_a_name = len(words) > 1 or (len(rival.text.split()) == 1 and len(rival.text) > 3)
        return is_a_name and not self._has_trace and not value.text.islower()

    def _differs(self, spot: Spot, fit: float, elsewhere: Spot | None = None) -> Binding:
        alike = [] if elsewhere else [*self._alike][:_MOST_ALIKE]
        alike += [spot] if not elsewhere and spot in self._alike and spot not in alike else []
        label = self._fitter.labels_of([spot])[0]
        reason = "elsewhere" if elsewhere else "misread" if alike else "not_found"
        others = (s for f, s in self._rivals if _gap(fit, f) < _AHEAD and not s.overlaps(spot))
        is_only = all(other.text == spot.text for other in others)
        is_misplaced = bool(elsewhere) and (
            self._is_anothers or bool(self._places.amounts.roles.get(elsewhere or spot))
        )
        return Binding(
            "differs", spot, label, fit, reason, tuple(alike), elsewhere, is_only, is_misplaced
        )


def _gap(a: float, b: float, least: float = 0.02) -> float:
    """By how much the first fit is ahead."""
    a, b = (min(max(each, least), 0.97) for each in (a, b))
    return math.log(a / (1 - a) * (1 - b) / b)


def _is_taken(spot: Spot, taken: Mapping[Spot, float], least: float) -> bool:
    return any(fit > least and spot.overlaps(other) for other, fit in taken.items())
