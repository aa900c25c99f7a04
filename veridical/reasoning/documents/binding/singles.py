"""Binds a field that is in no table, by its key."""

from collections.abc import Mapping
from functools import cached_property

from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.binding.candidates import (
    AHEAD,
    CERTAIN,
    FITS,
    MAY_FIT,
    SURELY_ITS_PLACE,
    Candidates,
    Places,
    gap,
)
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.layout.spots import Spot

_MISFITS = 0.25
_OUTDONE, _FAR_AHEAD = 1.8, 2.4
_MOST_ALIKE, _LONG_AMOUNT = 3, 5
_SAME_WORDS, _SAME_CODE = 0.78, 0.7


class Single:
    def __init__(self, value: FieldValue, places: Places) -> None:
        self.value, self._places, self._fitter = value, places, places.fitter
        self.at = Candidates(value, places)

    @property
    def _is_its_rate(self) -> bool:
        """{"vat": 19} may mean the rate or the amount."""
        return self.at.roles == {"tax"} and all(map(self._fitter.is_a_rate, self.at.found))

    @cached_property
    def _namesake(self) -> Spot | None:
        """The one place whose label is its very key, where it stands under another label."""
        key, fitter = folded(self.value.key), self._fitter
        if self.at.roles or self.value.kind != "number" or not self.at.found:
            return None
        if any(key in folded(label) for label in fitter.labels_of(self.at.found)):
            return None
        named = [s for _, s in self.at.rivals if folded(fitter.labels_of([s])[0]) == key]
        near = fitter.around(self.at.best[1])
        is_a_sibling = near.left and near.is_adjacent and near.is_only_value
        return named[0] if len(named) == 1 and is_a_sibling else None

    def swapped_with(self, other: "Single") -> Binding:
        return self._differs(other.at.best[1], FITS, elsewhere=self.at.best[1])

    def confirmed(self) -> Binding | None:
        if not self.at.found:
            return None
        fit, spot = self.at.best
        if (
            spot.is_stray and spot.kind == "number" and not self.value.is_a_year
        ) or self._is_its_rate:
            return None
        is_a_bare_date = spot.date and not self.at.is_labelled
        if self._namesake or (is_a_bare_date and self._has_a_labelled_rival(SURELY_ITS_PLACE)):
            return None
        is_nothing = self.at.roles == {"total"} and not any(self.value.numbers)
        if is_nothing and self.at.rivals and self.at.rivals[0][0] >= CERTAIN > fit:
            return None
        if fit >= CERTAIN and not self.value.parent:
            return self._found(spot, fit)
        top = self.at.rivals[0][0] if self.at.rivals else 0
        if fit >= FITS:
            is_outdone = gap(top, fit) >= _OUTDONE or (
                gap(top, fit) >= AHEAD and self.at.is_anothers
            )
            return None if is_outdone else self._found(spot, fit)
        if self.at.is_anothers or self.at.is_shared:
            return None
        if fit >= MAY_FIT and gap(top, fit) < AHEAD:
            return self._found(spot, fit)
        bare = None if self._has_a_labelled_rival(FITS) else self._unlabelled()
        return self._found(bare, fit) if bare else None

    def _has_a_labelled_rival(self, least: float) -> bool:
        return any(self._fitter.is_labelled(s) for fit, s in self.at.rivals if fit >= least)

    def _found(self, spot: Spot, fit: float) -> Binding:
        label, near = self._fitter.labels_of([spot])[0], self._fitter.around(spot)
        # Of several totals, or of several values in its row, it may be the wrong one.
        is_one_of_a_row = (
            spot.kind == "number"
            and label == near.left
            and not (near.is_only_value or label.endswith(":"))
        )
        rivals = (s for top, s in self.at.rivals if top >= max(fit - MAY_FIT / 2, FITS))
        is_only = not is_one_of_a_row and not any(
            self._fitter.labels_of([s]) == [label] for s in rivals
        )
        return Binding("found", spot, label, fit, is_only=is_only)

    def _unlabelled(self) -> Spot | None:
        """A name on a letterhead, or the year on a card. An amount with no label is any amount."""
        value = self.value
        if not (value.is_a_year or (value.kind != "number" and len(value.letters) > 2)):
            return None
        for spot, label in zip(self.at.found, self._fitter.labels_of(self.at.found), strict=True):
            # What stands over a name may be a title, or the end of another block.
            is_loose = value.kind == "text" and not label.endswith((":", "："))
            if is_loose or not self._fitter.is_labelled(spot):
                return spot
        return None

    def disputed(self, taken: Mapping[Spot, float]) -> Binding:
        """`taken` has the spots of the fields that were confirmed, each with its fit."""
        rivals = [
            (fit, spot)
            for fit, spot in self.at.rivals
            if not _is_taken(spot, taken, fit + 0.1 if self._fitter.is_labelled(spot) else -1)
        ]
        top, rival = rivals[0] if rivals else (0, None)
        if self.at.found:
            fit, spot = self.at.best
            if self._namesake:
                return self._differs(self._namesake, FITS, elsewhere=spot)
            lead = _FAR_AHEAD if fit < _MISFITS else _FAR_AHEAD + AHEAD
            is_off = top >= SURELY_ITS_PLACE and fit < FITS and gap(top, fit) >= lead
            is_off = is_off and self.at.is_something_else
            is_off = is_off or (top >= FITS and gap(top, fit) >= AHEAD and self.at.is_anothers)
            is_off &= bool(rival and (any(rival.values) or not rival.values))
            if rival and is_off and not self._is_its_rate and self._may_differ_from(rival, spot):
                return self._differs(rival, top, elsewhere=spot)
            return Binding("open", reason="elsewhere")
        if any(page.may_have(self.value) for page in self._places.pages):
            return Binding("open")
        alike = [*self.at.alike]
        fitting = [(fit, spot) for fit, spot in rivals if any(map(spot.overlaps, alike))]
        if fitting and gap(top, fitting[0][0]) < _FAR_AHEAD:
            return self._differs(next(filter(fitting[0][1].overlaps, alike)), fitting[0][0])
        free = [spot for spot in alike if not _is_taken(spot, taken, -1)]
        if free and self._is_telling(free[0]) and (top < FITS or self.value.kind != "number"):
            fit = self._fitter.best(self.value, free[:1])[0]
            # Small amounts and dates are alike by chance, so another's label rules one out.
            is_short = self.value.kind == "number" and len(self.value.letters) < _LONG_AMOUNT
            is_by_chance = (is_short or self.value.date) and fit < _MISFITS
            if not (is_by_chance and self._fitter.labels_of(free[:1])[0]):
                return self._differs(free[0], fit)
        if (
            rival
            and (top >= FITS or self._is_its_own_date)
            and not (alike and self.value.kind == "text")
            and self._may_differ_from(rival, None)
        ):
            return self._differs(rival, top)
        is_near = free or (self.value.kind == "text" and self.at.has_trace)
        return Binding("open" if is_near else "absent", alike=tuple(alike))

    @property
    def _is_its_own_date(self) -> bool:
        """The document's, which isn't worked out as a day that is due may be."""
        # Where its key is printed as a label of its own, that one's value may have gone unread.
        key = self.value.key
        is_printed = " " in key and any(page.words.find(key) for page in self._places.pages)
        names = [key] if self.value.date and not is_printed else []
        own, due = (
            self._fitter.likeness(keys, names)
            for keys in (("date", "date of issue"), ("due date",))
        )
        return bool(names) and own[0] >= SURELY_ITS_PLACE and due[0] < FITS

    def _is_telling(self, near: Spot) -> bool:
        """So like it that it can't be so by chance."""
        is_short = self.value.kind == "text" and len(self.value.letters) < 12
        least = _SAME_WORDS if is_short else _SAME_CODE
        return len(self.at.shown.letters) >= 4 and self.at.alike[near] >= least

    def _may_differ_from(self, rival: Spot, found: Spot | None) -> bool:
        """Words may be the printed ones put otherwise."""
        value = self.value
        if value.kind != "text" or self.at.is_no_date:
            # A code with no label of its own may be the one meant, whatever else has such a label.
            return (
                not (found and value.kind == "code") or self.at.is_labelled or self.at.is_anothers
            )
        if value.is_chosen:
            return False
        if found:
            is_named = self._fitter.is_labelled(found) or self._fitter.section_of(found)
            if is_named and (
                self._fitter.is_labelled(rival)
                or self.at.party_at(found)
                or self.at.party_at(rival)
            ):
                return self.at.is_anothers
            # By its shape or its place alone, only where the answer gives it for another key too.
            others = (v.letters for v in self._places.keys if v is not value)
            return self.at.is_anothers and any(
                each == value.letters or folded(rival.text) in each for each in others
            )
        words = value.text.split()
        is_a_name = len(words) > 1 or (len(rival.text.split()) == 1 and len(rival.text) > 3)
        return is_a_name and not self.at.has_trace and not value.text.islower()

    def _differs(self, spot: Spot, fit: float, elsewhere: Spot | None = None) -> Binding:
        alike = [] if elsewhere else [*self.at.alike][:_MOST_ALIKE]
        alike += [spot] if not elsewhere and spot in self.at.alike and spot not in alike else []
        label = self._fitter.labels_of([spot])[0]
        reason = "elsewhere" if elsewhere else "misread" if alike else "not_found"
        others = (s for f, s in self.at.rivals if gap(fit, f) < AHEAD and not s.overlaps(spot))
        is_only = all(other.text == spot.text for other in others)
        is_misplaced = bool(elsewhere) and (
            self.at.is_anothers or bool(self._places.amounts.roles.get(elsewhere or spot))
        )
        return Binding(
            "differs", spot, label, fit, reason, tuple(alike), elsewhere, is_only, is_misplaced
        )


def _is_taken(spot: Spot, taken: Mapping[Spot, float], least: float) -> bool:
    return any(fit > least and spot.overlaps(other) for other, fit in taken.items())
