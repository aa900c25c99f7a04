"""Decides each bound value, and how surely."""

from decimal import Decimal
from functools import cached_property

from veridical.reasoning.documents.binding.binder import Binder
from veridical.reasoning.documents.binding.bound import Binding
from veridical.reasoning.documents.binding.roles import party_of
from veridical.reasoning.documents.document import Document, Looking
from veridical.reasoning.documents.judging.forms import is_qualified, may_be_hidden, may_be_restated
from veridical.reasoning.documents.judging.ledger import Ledger
from veridical.reasoning.documents.judging.origins import Request
from veridical.reasoning.documents.judging.outcome import Outcome, confirmed, lacking, refuted
from veridical.reasoning.documents.judging.reworked import are_converted, is_rounded
from veridical.reasoning.documents.judging.second_look import SecondLook
from veridical.reasoning.documents.judging.sums import has_valid_check_digits
from veridical.reasoning.documents.judging.sureness import Copying
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.names import countries
from veridical.reasoning.languages.words import CODES
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.text.question import Question

IS_COPIED, _SURELY_COPIED = 0.5, 0.8
_BOUND, _SURE_PLACE, _CERTAIN_PLACE = 0.5, 0.6, 0.78
# Log odds of a second look, for the print as it was read against the answer's value.
_AS_SAID, _AS_WORDED, _CLEAR, _CLEAR_WORD, _BEYOND_DOUBT = -1.0, 0.0, 4.0, 8.0, 9.0
_WELL_READ = 0.97
_ALL_LEGIBLE, _LEGIBLE, _MOSTLY_LEGIBLE = 0.97, 0.9, 0.7
_LONG_CODE, _MOST_ALIKE = 8, 3


class Judge:
    def __init__(self, binder: Binder, document: Document, question: Question) -> None:
        self._binder, self._document, self._question = binder, document, question
        self._request, self._ledger = Request(question), Ledger(binder)
        self._copying = Copying(binder, question)
        self._look = SecondLook(document, question.reader.rarity)

    def __call__(self, value: FieldValue) -> Looking[Outcome]:
        binding, read = self._binder.bindings[value], self._binder.read_as.get(value, value)
        spot, copied = binding.spot, self._binder.fitter.copied(read)
        if binding.state == "found" and spot:
            return self._found(value, binding, spot)
        is_plain_slip = binding.is_a_slip and binding.fit >= _CERTAIN_PLACE
        if self._copying.is_made_up(value) or (copied < IS_COPIED and not is_plain_slip):
            return Outcome(reason="not_copied")
        is_given = self._request.gives(value) and not binding.is_a_slip
        is_an_example = is_given and self._request.shows_as_an_example(value)
        if is_given and not is_an_example and (value.letters[2:] or binding.state != "differs"):
            return Outcome(reason="given")
        if binding.state == "open":
            return Outcome(reason=binding.reason)
        if not (self._document.is_read or binding.is_a_slip or value in self._binder.rows):
            return Outcome(reason="too_long" if self._document.is_too_long else "not_found")
        is_copied = copied >= _SURELY_COPIED
        if binding.state != "differs" or not spot:
            return (yield from self._absent(value, binding, is_copied, is_an_example))
        if not binding.elsewhere and may_be_restated(
            self._binder.shown(read), spot, binding.is_a_slip
        ):
            return Outcome(reason="other_form", sheet=spot.sheet, seen=spot.signed)
        judge = self._slip if binding.is_a_slip else self._other_value
        is_refuted, is_sure = yield from judge(value, binding, spot)
        if is_refuted is None:
            return Outcome(reason=binding.reason, sheet=spot.sheet, seen=spot.signed)
        is_sure = is_sure and is_copied and not is_given and self._copying.is_meant(value)
        return (
            refuted(spot, binding.label, is_sure)
            if is_refuted
            else confirmed(spot, binding.label, False)
        )

    def _slip(
        self, value: FieldValue, binding: Binding, spot: Spot
    ) -> Looking[tuple[bool | None, bool]]:
        """Whether it is wrong, if that can be told, and whether surely."""
        said_fits, printed_fits = self._checked(value, spot)
        least, most = yield from self._look(self._binder.shown(value), spot)
        is_mended, is_settled = said_fits and not printed_fits, printed_fits and not said_fits
        is_as_said = most < (_AS_WORDED if value.kind == "text" else _AS_SAID)
        is_placed = binding.fit >= _BOUND or not (binding.label or value.shows_cents)
        if not spot.is_exact and is_placed and (is_as_said or (is_mended and least < _CLEAR)):
            return False, False
        if (is_mended and not spot.is_exact) or self._is_reworked(value, spot):
            return None, False
        is_worded = value.kind == "text" or (value.kind == "code" and " " in value.text)
        needed = _CLEAR_WORD if is_worded and spot.score < _WELL_READ else _CLEAR
        if least <= (0 if is_settled else needed) or (
            yield from self._may_be_there(value, binding)
        ):
            return None, False
        is_upheld = is_settled or bool(spot.values and self._ledger.is_repeated(spot))
        is_read = (
            least >= _CLEAR if is_upheld else least >= _BEYOND_DOUBT and spot.cell.line.is_firm
        )
        is_long = value.kind == "code" and len(value.letters) >= _LONG_CODE
        return True, is_read and (binding.fit >= _SURE_PLACE or is_long)

    def _other_value(
        self, value: FieldValue, binding: Binding, spot: Spot
    ) -> Looking[tuple[bool | None, bool]]:
        """The same, where its place prints something unlike it."""
        said_fits, printed_fits = self._checked(value, spot)
        said_fits &= bool(value.numbers)
        is_settled, line = printed_fits and not said_fits, spot.cell.line
        is_derived = any(map(self._ledger.is_worked_out, self._amounts(value)))
        if binding.elsewhere:
            is_open = said_fits and not (
                printed_fits and (binding.is_misplaced or value in self._binder.rows)
            )
            is_open &= not (binding.is_misplaced and binding.fit >= _CERTAIN_PLACE)
            is_open |= value.field.table is not None and self._ledger.is_a_columns_sum(value)
            is_open |= self._ledger.follows_from(spot, binding.elsewhere)
        else:
            is_open = (said_fits and not printed_fits) or (is_derived and not is_settled)
            is_open |= any(self._request.turns(a, b) for a in spot.values for b in value.numbers)
            is_open |= self._legible < _MOSTLY_LEGIBLE or self._is_reworked(value, spot)
        said, printed = value.letters.lstrip("0"), folded(spot.text).lstrip("0")
        is_open |= (
            said in printed if value.kind == "code" else said == printed and not spot.is_exact
        )
        if is_open or not line.sure or (yield from self._may_be_there(value, binding)):
            return None, False
        is_plain = binding.fit >= _CERTAIN_PLACE and binding.is_only and not is_derived
        return True, is_plain and (
            is_settled and binding.is_misplaced if binding.elsewhere else is_settled or line.is_firm
        )

    def _absent(
        self, value: FieldValue, binding: Binding, is_copied: bool, is_an_example: bool
    ) -> Looking[Outcome]:
        if spot := binding.spot:
            return lacking(binding.words, spot.sheet, spot.boxes)
        open_ = Outcome(reason=binding.reason)
        if self._legible < (_MOSTLY_LEGIBLE if is_an_example else _LEGIBLE):
            return open_
        if binding.state == "no_row":
            return lacking(binding.words) if self._document.is_read else open_
        if self._legible < _ALL_LEGIBLE and not is_an_example:
            return open_
        is_in_a_row, amounts = value in self._binder.rows, self._amounts(value)
        # A number with no label of its own may be worked out in any way.
        is_placed = (
            is_in_a_row
            or not amounts
            or self._copying.is_a_sum(value)
            or (value.text.isdecimal() and len(value.text) > 5)
        )
        is_telling = is_an_example or (
            is_copied and is_placed and (_is_distinct(value) or self._is_a_party(value))
        )
        if not (is_telling and (self._document.is_whole or is_in_a_row)):
            return open_
        if amounts and (
            self._are_converted
            or self._ledger.is_worked_out(amounts[0])
            or any(self._ledger.fits(value, amounts, None))
        ):
            return open_
        if not amounts and may_be_hidden(value, self._binder.pages):
            return open_
        if (yield from self._may_be_there(value, binding)):
            return Outcome(reason="misread")
        return lacking(binding.words or "the page doesn't print that")

    def _may_be_there(self, value: FieldValue, binding: Binding) -> Looking[bool]:
        """At another place, where OCR read something like it."""
        for other in binding.alike[:_MOST_ALIKE]:
            if not (other.is_exact or (binding.spot and other.overlaps(binding.spot))):
                least, _ = yield from self._look(self._binder.shown(value), other)
                if least < _CLEAR:
                    return True
        return False

    def _is_a_party(self, value: FieldValue) -> bool:
        is_a_name = value.kind == "text" and value.text[0].isupper() and " " in value.text
        is_a_name &= value.text.lower() not in countries(*CODES) and " " not in value.key
        return is_a_name and bool(party_of(value.key, self._binder.fitter))

    def _found(self, value: FieldValue, binding: Binding, spot: Spot) -> Outcome:
        is_signed = value.is_negative != spot.is_negative and any(spot.values)
        if spot.kind == "number" and is_signed and not _is_ruled_off(value, spot):
            # A discount is written with a sign or without, and so is a debit.
            return Outcome(reason="other_sign", sheet=spot.sheet, seen=spot.signed)
        if is_qualified(self._binder.read_as.get(value, value), spot):
            return Outcome(
                reason="other_form", sheet=spot.sheet, seen=spot.sheet.home(spot.cell)[0].text
            )
        is_whole = not spot.is_stray and spot.cell.line.sure
        return confirmed(
            spot, binding.label, binding.fit >= _BOUND and binding.is_only and is_whole
        )

    def _amounts(self, value: FieldValue) -> tuple[Decimal, ...]:
        return self._binder.shown(value).numbers

    def _checked(self, value: FieldValue, spot: Spot) -> tuple[bool, bool]:
        """Whether the answer's value, and the printed one, fit a sum or their check digits."""
        if (said := self._amounts(value)) and spot.values:
            fits = self._ledger.fits(value, [*said, *spot.values], spot)
            return any(fits[: len(said)]), any(fits[len(said) :])
        said_fits, printed_fits = map(has_valid_check_digits, (value.letters, folded(spot.text)))
        return bool(said_fits), bool(printed_fits)

    def _is_reworked(self, value: FieldValue, spot: Spot) -> bool:
        return bool(spot.values) and (
            is_rounded(value, spot, self._binder.bindings) or self._are_converted
        )

    @cached_property
    def _are_converted(self) -> bool:
        return are_converted(self._binder, self._question)

    @cached_property
    def _legible(self) -> float:
        """The share of the print that OCR read surely. Where it is low, a miss means nothing."""
        lines = [line for sheet in self._document.sheets for line in sheet.lines]
        sure = sum(len(line.text) for line in lines if line.sure)
        return sure / max(1, sum(len(line.text) for line in lines))


def _is_ruled_off(value: FieldValue, spot: Spot) -> bool:
    """A dash after a whole amount only closes it."""
    return not (value.is_negative or spot.places) and spot.after.startswith(("-", "−"))


def _is_distinct(value: FieldValue) -> bool:
    """Nobody would infer it: not a country, a zero, a quantity of one, or a day that is due."""
    if value.kind == "text":
        words = value.text.split()
        named = [word for word in words if not word.islower()]
        is_a_name = len(named) > 1 and 2 * len(named) >= len(words)
        return is_a_name and not (value.is_chosen or value.text.lower() in countries(*CODES))
    if value.kind == "number":
        return len(value.letters.strip("0")) > 2 and not value.is_a_year
    return value.kind == "code" and len(value.letters) > 4
