"""Amounts that differ from the print on purpose."""

from collections.abc import Iterable
from decimal import Decimal
from statistics import median

from veridical.reasoning.documents.binding.binder import Binder
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.languages.words import has
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.text.amounts import currencies_in
from veridical.reasoning.text.numbers import CENTS
from veridical.reasoning.text.question import Question

_SAME_RATE = Decimal("0.01")


def is_rounded(value: FieldValue, spot: Spot, others: Iterable[FieldValue]) -> bool:
    """To a whole number or to cents, or given in cents. One decimal is more likely a lost digit."""
    shows_cents = any(
        each.shows_cents
        for each in others
        if each.numbers and each.numbers[0] > 1 and each is not value
    )
    for said, printed in ((a, b) for a in value.numbers for b in spot.values):
        unit = Decimal(1) / CENTS if shows_cents or value.shows_cents else Decimal(1)
        is_coarser = unit > Decimal(1).scaleb(-spot.places) and said % unit == 0
        is_in_cents = spot.places == 2 and said == printed * CENTS and not said % 1
        is_in_cents &= not shows_cents or value.shows_cents or has(" ".join(value.names), "cents")
        if is_in_cents or (is_coarser and abs(printed - said) <= unit / 2):
            return True
    return False


def are_converted(binder: Binder, question: Question) -> bool:
    """Its amounts are off by one rate, or are off where the request names another currency."""
    rates = [
        binder.shown(value).numbers[0] / spot.values[0]
        for value, binding in binder.bindings.items()
        if value.numbers and (spot := binding.spot) and spot.places == 2 and spot.values[0]
    ]
    rate = median(rates or [Decimal(1)])
    if abs(rate - 1) <= 2 * _SAME_RATE:
        return False
    printed = " ".join(line.text for page in binder.pages for line in page.sheet.lines)
    asked = currencies_in(f"{question.instructions} {question.text}")
    is_shared = sum(abs(each - rate) <= rate * _SAME_RATE for each in rates) > max(
        1, len(rates) / 2
    )
    return is_shared or (len(asked) == 1 and not asked <= currencies_in(printed))
