"""The sums of a receipt or an invoice: its total, the cash, the change."""

import re
from collections.abc import Iterator

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.claims.figure import Asked
from veridical.reasoning.languages.words import has, pattern
from veridical.reasoning.layout.receipts import field_named
from veridical.reasoning.solver.decision import UNKNOWN
from veridical.reasoning.text.amounts import Amount, stated_amounts
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import clauses

_SHORT = 30
_OWN_WORDS = re.compile(r"(?i)\b(?:(?:an?|the) (?:grand |final )?total\b|totall?(?:ed|ing)\b)")
_WHOLE = re.compile(
    rf"(?i)\b(?:on|at|from|for|of|in) (?:[\w&'.-]+ ){{0,5}}?{pattern('purchases')}"
    r"|\bfor (?:the |all )?\w+ items\b"
)


def claims(case: Case) -> Claims:
    if not ((on := case.on_figure) and on.figure.receipt.is_one):
        return
    if on.asked and (main := _asked_for(on.asked, case.answer.question)):
        yield main
    for sentence in on.sentences if on.is_a_bill else ():
        for name, amount in _sums_in(sentence.text):
            yield on.side(on.figure.receipt.check(name, amount), sentence.place(amount.span))


def _asked_for(asked: Asked, question: Question) -> Claim | None:
    if not (name := field_named(asked.question)):
        return None
    named = next((amount for said, amount in _sums_in(asked.reply) if said == name), None)
    if not (amount := named or asked.amount):
        return None
    is_other = not named and has(asked.reply, "not_total", "cash", "change", "tax")
    if is_other and name in ("total", "paid"):
        return asked.main(UNKNOWN, amount.value, amount.span)
    return asked.main(asked.figure.receipt.check(name, amount, question), amount.value, amount.span)


def _sums_in(text: str) -> Iterator[tuple[str, Amount]]:
    """Each amount that is said to be the total, the change and so on, with that name."""
    is_short = len(text) < _SHORT
    amounts = [a for a in stated_amounts(text) if a.is_money or a.places or is_short]
    joined = text.replace(" to ", " of ").replace(")", " ")
    for start, end in clauses(joined, [amount.span for amount in amounts]):
        own = [amount for amount in amounts if start <= amount.span[0] < end]
        if len(own) != 1 or own[0].is_percent:
            continue
        before = _WHOLE.sub("", text[start : own[0].span[0]])
        after = _WHOLE.sub("", text[own[0].span[1] : end])
        # Only the words from "total" on tell which total: "a receipt from Aldi has a total of".
        starts = [match.start() for match in _OWN_WORDS.finditer(before)]
        name = field_named(before[max(starts, default=0) :]) or field_named(before + after)
        if name and not has(before, "value_negators") and not has(after, "narrowing"):
            yield name, own[0]
