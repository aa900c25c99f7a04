"""Words and numbers that are said to be written in the image."""

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.facts.printed import look_up
from veridical.reasoning.solver.decision import Decision, Fact
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.quoting import quoted
from veridical.reasoning.text.statements.forms import Not, Printed, Text


def claims(case: Case) -> Claims:
    denied: dict[Text | Printed, Span] = {}
    for each in sorted(case.answer.statements, key=lambda each: not each.main):
        is_denied = isinstance(each.formula, Not)
        atom = each.formula.part if isinstance(each.formula, Not) else each.formula
        if not isinstance(atom, Text | Printed):
            continue
        decision = look_up(atom, case.scene, case.answer.language)
        if is_denied:
            decision, denied[atom] = decision.negated(), each.span
        elif decision.status == "unknown" and atom in denied:
            words = f"the answer also says {quoted(case.answer.text[slice(*denied[atom])])}"
            decision = Decision("contradicted", (Fact(words),))
        subject = "the writing in the picture"
        yield Claim(each.span, decision, each.formula, "not_found", subject, each.main, each.main)
