"""Decides each bound value. A slip may be OCR's and not the model's, so it gets a second look."""

from decimal import Decimal
from functools import cached_property
from statistics import median

from veridical.reasoning.documents.binding.binder import Binder
from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.differences import clearness, differences
from veridical.reasoning.documents.document import Document, Looking
from veridical.reasoning.documents.judging.ledger import Ledger
from veridical.reasoning.documents.judging.origins import Request
from veridical.reasoning.documents.judging.outcome import Outcome, confirmed, lacking, refuted
from veridical.reasoning.documents.judging.sums import has_valid_check_digits
from veridical.reasoning.documents.pages import everywhere
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.names import countries
from veridical.reasoning.languages.words import CODES
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.text.amounts import currencies_in
from veridical.reasoning.text.numbers import CENTS
from veridical.reasoning.text.question import Question

IS_COPIED, _SURELY_COPIED = 0.5, 0.8
_BOUND, _SURE_PLACE, _CERTAIN_PLACE = 0.5, 0.6, 0.9
# Log odds of a closeup, for the print as it was read against the answer's value.
_AS_SAID, _CLEAR, _CLEAR_WORD, _BEYOND_DOUBT = -1.0, 4.0, 6.0, 9.0
_LEGIBLE = 0.9
_MOST_CLOSEUPS = 40
_SAME_RATE = Decimal("0.01")


class Judge:
    def __init__(self, binder: Binder, document: Document, question: Question) -> None:
        self._binder, self._document, self._question = binder, document, question
        self._request, self._ledger = Request(question), Ledger(binder)
        self._closeups_left = _MOST_CLOSEUPS

    def __call__(self, value: FieldValue) -> Looking[Outcome]:
        binding, read = self._binder.bindings[value], self._binder.read_as.get(value, value)
        if binding.state == "found" and binding.spot:
            return self._found(value, binding, binding.spot)
        copied = self._binder.fitter.copied(read)
        if copied < IS_COPIED and not (binding.is_a_slip and binding.fit >= _CERTAIN_PLACE):
            return Outcome(reason="not_copied")
        if is_given := self._request.gives(value) and not binding.is_a_slip:
            is_telling = len(value.letters) > 2 or binding.state != "differs"
            if is_telling and not self._request.shows_as_an_example(value):
                return Outcome(reason="given")
        may_be_sure = copied >= _SURELY_COPIED and not is_given
        if binding.state == "open":
            return Outcome(reason=binding.reason)
        if not (self._document.is_read or binding.is_a_slip or value in self._binder.rows):
            return Outcome(reason="too_long" if self._document.is_too_long else "not_found")
        if binding.state == "differs" and binding.spot:
            return (yield from self._differs(value, binding, binding.spot, may_be_sure))
        return (yield from self._absent(value, binding, may_be_sure))

    def _found(self, value: FieldValue, binding: Binding, spot: Spot) -> Outcome:
        if spot.kind == "number" and value.is_negative != spot.is_negative and spot.values[0]:
            # A discount is written with a sign or without, and so is a debit.
            return Outcome(reason="other_sign")
        is_bound = binding.fit >= _BOUND and not spot.is_stray and spot.cell.line.sure
        return confirmed(spot, binding.label, is_bound)

    def _differs(
        self, value: FieldValue, binding: Binding, spot: Spot, may_be_sure: bool
    ) -> Looking[Outcome]:
        open_ = Outcome(reason=binding.reason, sheet=spot.sheet, seen=spot.signed)
        said_fits, printed_fits = self._checked(value, spot)
        least, most = yield from self._clearness(value, spot) if binding.is_a_slip else _no_look()
        if binding.is_a_slip and not spot.is_exact and binding.fit >= _BOUND:
            is_mended = said_fits and not printed_fits and least < _CLEAR
            if most < _AS_SAID or is_mended:
                return confirmed(spot, binding.label, False)
        if spot.values and self._is_reworked(value, spot):
            return open_
        is_a_rival = binding.elsewhere and value not in self._binder.rows and binding.label
        if (
            said_fits
            and (is_a_rival or not printed_fits)
            and not (spot.is_exact and binding.is_a_slip)
        ):
            return open_
        for other in binding.alike:
            is_clear = (
                other is spot
                or other.is_exact
                or (yield from self._clearness(value, other))[0] >= _CLEAR
            )
            if not is_clear:
                return open_
        is_settled = printed_fits and not said_fits
        if binding.is_a_slip:
            needed = _CLEAR_WORD if value.kind == "text" else 0 if is_settled else _CLEAR
            is_twice = spot.values and self._ledger.is_repeated(spot)
            is_read = least >= (_CLEAR if is_settled or is_twice else _BEYOND_DOUBT)
            is_read &= bool(is_settled or is_twice or spot.cell.line.is_firm)
            is_placed = binding.fit >= _SURE_PLACE or (
                value.kind == "code" and len(value.letters) > 7
            )
            is_sure = is_read and is_placed and value.kind != "text"
            return (
                refuted(spot, binding.label, may_be_sure and is_sure) if least > needed else open_
            )
        if not (spot.cell.line.sure and (binding.elsewhere or self._is_legible)):
            return open_
        if self._may_be_derived(value) and not binding.elsewhere and not is_settled:
            return open_
        is_read = spot.cell.line.is_firm or is_settled
        is_sure = (
            is_read and binding.fit >= _CERTAIN_PLACE and binding.is_only and value.kind != "text"
        )
        is_sure &= is_settled or not binding.elsewhere
        return refuted(
            spot, binding.label, may_be_sure and is_sure and not self._may_be_derived(value)
        )

    def _absent(self, value: FieldValue, binding: Binding, may_be_sure: bool) -> Looking[Outcome]:
        open_, spot = Outcome(reason=binding.reason), binding.spot
        if spot:
            return lacking(binding.words, spot.sheet, spot.boxes)
        if not self._is_legible:
            return open_
        if binding.state == "no_row":
            return lacking(binding.words) if self._document.is_read else open_
        for other in binding.alike[:3]:
            if not other.is_exact and (yield from self._clearness(value, other))[0] < _CLEAR:
                return Outcome(reason="misread")
        is_in_a_row = value in self._binder.rows
        if not (may_be_sure or self._request.shows_as_an_example(value)) or not _is_distinct(value):
            return open_
        if value.numbers and (
            self._may_be_derived(value) or self._ledger.fits(value, self._amounts(value), None)[0]
        ):
            return open_
        if not (self._document.is_whole or is_in_a_row):
            return open_
        return lacking(binding.words or "the page doesn't print that")

    def _clearness(self, value: FieldValue, spot: Spot) -> Looking[tuple[float, float]]:
        """For the word that differs most clearly. Near nothing where none does."""
        words, is_all = differences(self._binder.shown(value), spot)
        if not words or (self._closeups_left <= 0 and not spot.is_exact):
            return 0, 0
        self._closeups_left -= not spot.is_exact
        closeups = yield from self._document.closeups(spot.sheet, (p.line for p in spot.parts))
        odds = [clearness(edits, spot, closeups) for edits in words]
        most = max(high for _, high in odds)
        return max(low for low, _ in odds), most if is_all else max(most, 0)

    def _amounts(self, value: FieldValue) -> tuple[Decimal, ...]:
        return self._binder.shown(value).numbers

    def _checked(self, value: FieldValue, spot: Spot) -> tuple[bool, bool]:
        """Whether the answer's value, and the printed one, fit a sum or their check digits."""
        if value.numbers and spot.values:
            said = self._amounts(value)
            fits = self._ledger.fits(value, [*said, *spot.values], spot)
            return any(fits[: len(said)]), any(fits[len(said) :])
        return bool(has_valid_check_digits(value.letters)), bool(
            has_valid_check_digits(folded(spot.text))
        )

    def _is_reworked(self, value: FieldValue, spot: Spot) -> bool:
        """Rounded, in cents, or in another currency."""
        for said in self._amounts(value):
            last = Decimal(1).scaleb(int(said.normalize().as_tuple().exponent))
            unit = last if last < 1 else Decimal(1)
            is_cut = (
                unit > Decimal(1).scaleb(-spot.places)
                and unit != Decimal("0.1")
                and not value.shows_cents
            )
            if any(
                said == each * CENTS and spot.places == 2 and not value.shows_cents
                for each in spot.values
            ):
                return True
            if is_cut and any(abs(each - said) <= unit / 2 for each in spot.values):
                return True
        return self._is_converted and not everywhere(self._binder.pages, value)

    @cached_property
    def _is_converted(self) -> bool:
        """The request names a currency that the page doesn't, or the amounts share one rate."""
        printed = " ".join(line.text for sheet in self._document.sheets for line in sheet.lines)
        asked, shown = (
            currencies_in(self._question.text + self._question.instructions),
            currencies_in(printed),
        )
        pairs = [
            (self._amounts(value)[0], binding.spot.values[0])
            for value, binding in self._binder.bindings.items()
            if value.numbers
            and binding.spot
            and binding.spot.places == 2
            and binding.spot.values[0]
        ]
        rates = [said / printed for said, printed in pairs] or [Decimal(1)]
        rate = median(rates)
        is_shared = sum(abs(each - rate) <= rate * _SAME_RATE for each in rates) > max(
            1, len(rates) / 2
        )
        return abs(rate - 1) > 2 * _SAME_RATE and (
            is_shared or (len(asked) == 1 and not asked <= shown)
        )

    def _may_be_derived(self, value: FieldValue) -> bool:
        return any(map(self._ledger.is_worked_out, self._amounts(value)))

    @cached_property
    def _is_legible(self) -> bool:
        """Little is printed that OCR read unsurely, so that a miss means something."""
        lines = [line for sheet in self._document.sheets for line in sheet.lines]
        sure = sum(len(line.text) for line in lines if line.sure)
        return sure > _LEGIBLE * sum(len(line.text) for line in lines)


def _no_look() -> Looking[tuple[float, float]]:
    yield from ()
    return 0, 0


def _is_distinct(value: FieldValue) -> bool:
    """Nobody would infer it: not a country, a zero, a quantity of one, or a day that is due."""
    if value.kind == "text":
        if value.text.lower() in countries(*CODES):
            return False
        named = [word for word in value.text.split() if not word.islower()]
        return len(named) > 1 and 2 * len(named) >= len(value.text.split()) and not value.is_chosen
    if value.kind == "number":
        return len(value.letters.strip("0")) > 2
    return value.kind == "code" and len(value.letters) > 4
