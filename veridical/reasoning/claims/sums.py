"""Sums that an answer writes out, such as "14 + 10 = 24"."""

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.facts.printed import is_copied
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.text.quoting import quoted
from veridical.reasoning.text.statements.forms import Equation
from veridical.reasoning.text.statements.steps import holds


def claims(case: Case) -> Claims:
    question = case.answer.question
    # A sum that is copied is right, however wrong the picture has it, and OCR may miss it there.
    is_own = not (question.concerns_text or question.task in ("describe", "extract"))
    for each in () if case.is_a_form else case.answer.statements:
        if not isinstance(equation := each.formula, Equation):
            continue
        text = case.answer.text[slice(*each.span)]
        if is_copied(text, case.scene):
            yield Claim(each.span, UNKNOWN, equation, "unchecked_detail", main=each.main)
            continue
        yield Claim(
            each.span,
            _decided(equation),
            equation,
            "unclear",
            "each sum",
            each.main,
            is_meant=is_own,
            needs_no_image=True,
            hints=(f"{quoted(text)} is wrong",),
        )


def _decided(equation: Equation) -> Decision:
    is_right = holds(equation)
    return UNKNOWN if is_right is None else Decision("supported" if is_right else "contradicted")
