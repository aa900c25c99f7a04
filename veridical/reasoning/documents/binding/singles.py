"""Binds a field that is in no table, by its key."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property

from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.binding.fitting import Fitter
from veridical.reasoning.documents.pages import Page, everywhere
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.layout.spots import Spot

_CERTAIN, _FITS, _MAY_FIT = 0.9, 0.5, 0.2
_OUTDONE_BY = 0.35
_SURELY_ITS_PLACE = 0.75
_MOST_FOUND, _MOST_ALIKE = 40, 3
_SAME_WORDS = 0.78


class Single:
    def __init__(
        self, value: FieldValue, pages: Sequence[Page], fitter: Fitter, in_cents: bool
    ) -> None:
        self.value, self._pages, self._fitter = value, pages, fitter
        self._shown = value.in_units if in_cents else value
        found = [spot for page in pages for spot in page.in_cents(value)] if in_cents else []
        found = found or everywhere(pages, value)
        self.found = (
            found
            if len(found) <= _MOST_FOUND
            else found[: _MOST_FOUND // 2] + found[-_MOST_FOUND // 2 :]
        )

    @cached_property
    def _best(self) -> tuple[float, Spot]:
        fits = zip(self._fitter.best(self.value, self.found), self.found, strict=True)
        return max(
            fits,
            key=lambda each: each[0] * (1 - 0.6 * (each[1].is_stray and each[1].kind == "number")),
        )

    @cached_property
    def _rivals(self) -> list[tuple[float, Spot]]:
        """Other values of its sort whose label may fit its key, the best first."""
        value = self.value
        if value.field.is_in_list and not value.field.key:
            return []
        kinds = {"code": ("code", "number")}.get(value.kind, (value.kind,))
        spots = [
            s for page in self._pages for s in (page.texts if value.kind == "text" else page.spots)
        ]
        spots = [
            s
            for s in spots
            if s.kind in kinds and not (s.is_stray or any(map(s.overlaps, self.found)))
        ]
        is_a_rate = (
            "%" in value.text
            or self._fitter.likeness(["rate in percent", "tax rate"], [value.key])[0] >= _FITS
        )
        spots = [s for s in spots if s.kind != "number" or s.is_percent == is_a_rate]
        fits = zip(self._fitter.places(value, spots), spots, strict=True)
        return sorted(
            (each for each in fits if each[0] >= _MAY_FIT),
            key=lambda each: (-each[0], -len(each[1].text)),
        )

    def confirmed(self) -> Binding | None:
        if not self.found:
            return None
        fit, spot = self._best
        if spot.is_stray and spot.kind == "number":
            return None
        if fit >= _CERTAIN:
            return self._found(spot, fit)
        top, rival = self._rivals[0] if self._rivals else (0, None)
        if rival and self._fitter.clashes(self.value, spot, rival):
            return None
        if fit >= _FITS and top - fit < _OUTDONE_BY or (fit >= _MAY_FIT and top <= fit):
            return self._found(spot, fit)
        if top < _FITS and (bare := self._unlabelled()):
            return self._found(bare, fit)
        return None

    def _found(self, spot: Spot, fit: float) -> Binding:
        return Binding("found", spot, self._fitter.labels_of([spot])[0], fit)

    def _unlabelled(self) -> Spot | None:
        """A name on a letterhead, or the year on a card. An amount with no label is any amount."""
        value = self.value
        is_year = re.fullmatch(r"[12]\d{3}", value.text)
        if not (is_year or (value.kind != "number" and len(value.letters) > 2)):
            return None
        labelled = zip(self.found, self._fitter.labels_of(self.found), strict=True)
        return next(
            (s for s, label in labelled if not (label or (s.is_stray and s.kind == "number"))), None
        )

    def disputed(self, taken: Mapping[Spot, float]) -> Binding:
        """`taken` has the spots of the fields that were confirmed, each with its fit."""
        rivals = [
            (fit, spot) for fit, spot in self._rivals if not _is_taken(spot, taken, fit + 0.1)
        ]
        top, rival = rivals[0] if rivals else (0, None)
        if self.found:
            fit, spot = self._best
            is_off = rival and (fit < _MAY_FIT or self._fitter.clashes(self.value, spot, rival))
            if rival and is_off and top >= _SURELY_ITS_PLACE and self._may_differ_from(rival, spot):
                return self._differs(rival, top, elsewhere=spot)
            return Binding("open", reason="elsewhere")
        alike = self._alike
        fitting = [(fit, spot) for fit, spot in rivals if any(map(spot.overlaps, alike))]
        if fitting and fitting[0][0] > top - _OUTDONE_BY:
            return self._differs(next(filter(fitting[0][1].overlaps, alike)), fitting[0][0])
        free = [spot for spot in alike if not _is_taken(spot, taken, -1)]
        if free and self._is_telling(free[0]) and (top < _FITS or self.value.kind != "number"):
            return self._differs(free[0], self._fitter.best(self.value, free[:1])[0])
        if rival and top >= _SURELY_ITS_PLACE and self._may_differ_from(rival, None):
            return self._differs(rival, top)
        is_near = free or (self.value.kind == "text" and self._has_trace)
        return Binding("open" if is_near else "absent", alike=tuple(alike))

    @cached_property
    def _alike(self) -> list[Spot]:
        found = [each for page in self._pages for each in page.like(self._shown)]
        found.sort(key=lambda each: -each[0])
        self._likeness = {spot: likeness for likeness, spot in found}
        return [spot for _, spot in found]

    @cached_property
    def _has_trace(self) -> bool:
        return any(page.has_trace_of(self.value) for page in self._pages)

    def _is_telling(self, near: Spot) -> bool:
        """So like it that it can't be so by chance."""
        least = _SAME_WORDS if self.value.kind == "text" and len(self.value.letters) < 12 else 0.7
        return len(self.value.letters) >= 4 and self._likeness[near] >= least

    def _may_differ_from(self, rival: Spot, found: Spot | None) -> bool:
        """Words may be the printed ones put otherwise, and what is beside a label may be the next."""
        if self.value.kind != "text":
            return True
        if self._fitter.naming([rival.text])[0] >= _FITS or self.value.is_chosen:
            return False
        if found:
            return bool(self._fitter.labels_of([found])[0] or self._fitter.section_of(found))
        is_a_name = (
            len(self.value.text.split()) > 1 or len(rival.text.split()) == 1 and len(rival.text) > 4
        )
        return is_a_name and not self._has_trace and self.value.text != self.value.text.lower()

    def _differs(self, spot: Spot, fit: float, elsewhere: Spot | None = None) -> Binding:
        alike = [] if elsewhere else self._alike[:_MOST_ALIKE]
        alike += [spot] if not elsewhere and spot in self._alike[_MOST_ALIKE:] else []
        label = self._fitter.labels_of([spot])[0]
        reason = "elsewhere" if elsewhere else "misread" if alike else "not_found"
        others = (s for f, s in self._rivals if f > fit - _OUTDONE_BY and not s.overlaps(spot))
        is_only = all(other.text == spot.text for other in others)
        return Binding("differs", spot, label, fit, reason, tuple(alike), elsewhere, is_only)


def _is_taken(spot: Spot, taken: Mapping[Spot, float], least: float) -> bool:
    return any(fit > least and spot.overlaps(other) for other, fit in taken.items())
