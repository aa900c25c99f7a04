"""What prose says of a receipt or an invoice: its total, the cash, a date, a code."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from veridical.reasoning.claims.asked import Asked
from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.claims.copied import claim_of
from veridical.reasoning.claims.figure import OnFigure
from veridical.reasoning.documents.extraction import Extraction
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.words import has, words, words_in
from veridical.reasoning.layout.marked import Marked
from veridical.reasoning.reader import labels
from veridical.reasoning.solver.decision import UNKNOWN
from veridical.reasoning.text.amounts import Amount
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.conclusion import polarity
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.fields import Field

_VALUE = re.compile(r"(?:[A-Z]+[-/]?)*\d(?:[-/.,]?[A-Z\d]| (?=[A-Z\d]{4}\b|\d+\b))*")
_MOST_KEY_WORDS, _FITS = 4, 0.5
_KEYS = {
    "total": ("total", "amount due"),
    "subtotal": ("subtotal",),
    "paid": ("total", "amount paid", "cash tendered"),
    "change": ("change",),
    "date": ("date",),
}


class _Said(NamedTuple):
    claim: Claim
    """Still unknown."""
    value: FieldValue | None
    """What would decide it."""
    is_denied: bool = False
    is_tentative: bool = False
    """The question may want it worked out, so it counts only if it is printed, or nearly."""


def claims(case: Case) -> Claims:
    on = case.on_figure
    for said in _said(on) if on and (on.has_pages or on.has_a_total) else ():
        if not (on and (value := said.value)):
            yield said.claim
            continue
        extraction, claim = Extraction([value], case.document, case.answer.question), said.claim
        yield from extraction.bind()
        found = claim_of((yield from extraction.outcome(value)), value, value.field)
        binding = extraction.binder.bindings[value]
        if said.is_tentative and not (
            binding.is_a_slip or (binding.state == "found" and binding.fit >= _FITS)
        ):
            continue
        decision = found.decision.negated() if said.is_denied else found.decision
        # Any other amount may be converted or shared out, unless the bare question asked for it.
        is_plain = binding.is_a_slip or (claim.main and on.asked and on.asked.is_bare)
        yield replace(
            found,
            span=claim.span,
            decision=UNKNOWN
            if not claim.main and on.is_worked_out(decision, claim.span)
            else decision,
            meaning=claim.meaning,
            subject=claim.subject,
            main=claim.main,
            is_meant=claim.is_meant and bool(is_plain),
            is_copied=False,
        )


def _said(on: OnFigure) -> Iterator[_Said]:
    if on.asked and (main := _whether(on.asked) or _date(on.asked) or _sum(on.asked) or _field(on)):
        yield main
    for sentence in on.sentences if on.is_a_bill else ():
        for amount, owner in Marked(on.figure, sentence.tagged).amounts:
            if owner and owner.role in labels.SUMS and owner.is_sure and not amount.is_percent:
                yield _Said(
                    on.side(UNKNOWN, sentence.place(amount.span)), _amount(owner.role, amount)
                )


def _whether(asked: Asked) -> _Said | None:
    amounts = [amount for amount, _ in asked.asks.amounts]
    is_of_a_sum = len(amounts) == 1 and asked.sum_asked and not asked.asks.sign
    if not (asked.task in ("exists", "yesno") and is_of_a_sum and (said := polarity(asked.said))):
        return None
    span = said[1][0] - asked.said.start, said[1][1] - asked.said.start
    return _Said(
        asked.main(UNKNOWN, said[0], span), _amount(asked.sum_asked, amounts[0]), not said[0]
    )


def _date(asked: Asked) -> _Said | None:
    tagged, dates = asked.question.tagged, dates_in(asked.said.text)
    is_plain = tagged.with_role("date") and not tagged.with_role("only", "label", "calc", "diff")
    is_stated = asked.said.marks("when") or asked.said.tagged.has("plain")
    if not (is_plain and is_stated and len(dates) == 1) or tagged.kind in ("exists", "yesno"):
        return None
    claim = asked.main(UNKNOWN, tuple(sorted(dates[0].days)), dates[0].span)
    return _Said(claim, _value("date", asked.said.text[slice(*dates[0].span)], claim.span))


def _sum(asked: Asked) -> _Said | None:
    name, amount = asked.sum_asked, asked.amount
    if not (name and amount) or asked.task in ("exists", "yesno"):
        return None
    # "The cash was 50.00" doesn't say what the total was.
    owner, claim = dict(asked.reply.amounts)[amount], asked.main(UNKNOWN, amount.value, amount.span)
    is_payment = owner and {owner.role, name} <= {"total", "paid"}
    if owner and owner.role != name and not is_payment:
        return None if owner.role in labels.SUMS else _Said(claim, None)
    # "What did I pay?" may ask for the price, or for the notes that were handed over.
    is_either = (owner and owner.role != name) or (
        name == "total" and has(asked.question.text, "tendered")
    )
    return _Said(claim, _amount("paid" if is_either else name, amount))


def _field(on: OnFigure) -> _Said | None:
    """ "What is the order number?" names a key, and the reply's one code is its value."""
    asked = on.asked
    if not (asked and on.is_a_bill and asked.task in ("value", "text", "which")):
        return None
    stem, is_worked_out = asked.question.asking, asked.asks.marks(*labels.OPERATIONS, *labels.RANKS)
    key = [word for word in words_in(stem) if word not in words("plain") - words("valuing")]
    given = [each for each in _VALUE.finditer(asked.said.text) if each[0] not in stem]
    if is_worked_out or len(given) != 1 or not 0 < len(key) <= _MOST_KEY_WORDS:
        return None
    claim = asked.main(UNKNOWN, given[0][0], given[0].span())
    return _Said(
        claim, FieldValue(Field(" ".join(key), given[0][0], claim.span), {}), is_tentative=True
    )


def _amount(role: str, amount: Amount) -> FieldValue | None:
    is_exact = amount.bound == "exact" and amount.scale == 1
    return _value(role, "-" * (amount.value < 0) + amount.digits, amount.span) if is_exact else None


def _value(role: str, text: str, span: Span) -> FieldValue:
    return FieldValue(Field(_KEYS[role][0], text, span), {}, _KEYS[role][1:])
