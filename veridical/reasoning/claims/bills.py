"""The sums of a receipt or an invoice: its total, the cash, the change."""

from veridical.reasoning.claims.asked import Asked
from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.languages.words import has
from veridical.reasoning.layout.marked import Marked
from veridical.reasoning.reader import labels
from veridical.reasoning.solver.decision import UNKNOWN


def claims(case: Case) -> Claims:
    if not ((on := case.on_figure) and on.figure.receipt.is_one):
        return
    if on.asked and (main := _asked_for(on.asked)):
        yield main
    for sentence in on.sentences if on.is_a_bill else ():
        for amount, owner in Marked(on.figure, sentence.tagged).amounts:
            if owner and owner.role in labels.SUMS and owner.is_sure and not amount.is_percent:
                decision = on.figure.receipt.check(owner.role, amount)
                yield on.side(decision, sentence.place(amount.span))


def _asked_for(asked: Asked) -> Claim | None:
    name, amount = asked.sum_asked, asked.amount
    if not (name and amount) or asked.task in ("exists", "yesno"):
        return None
    # "The cash was 50.00" doesn't say what the total was.
    owner = dict(asked.reply.amounts)[amount]
    is_payment = owner and {owner.role, name} <= {"total", "paid"}
    if owner and owner.role != name and not is_payment:
        return None if owner.role in labels.SUMS else asked.main(UNKNOWN, amount.value, amount.span)
    name = "paid" if owner and is_payment and owner.role != name else name
    decision = asked.figure.receipt.check(name, amount, asked.is_bare)
    # "What did I pay?" may ask for the price, or for the notes that were handed over.
    if (
        decision.status == "contradicted"
        and name == "total"
        and has(asked.question.text, "tendered")
    ):
        decision = asked.figure.receipt.check("paid", amount, asked.is_bare)
    return asked.main(decision, amount.value, amount.span)
