"""Words and numbers that are said to be written in the image."""

from dataclasses import replace

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.documents.document import Looking
from veridical.reasoning.facts.printed import look_up
from veridical.reasoning.layout.sheet import Sheet
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.quoting import quoted
from veridical.reasoning.text.statements.forms import Not, Printed, Text


def claims(case: Case) -> Claims:
    denied: dict[Text | Printed, Span] = {}
    for each in sorted(
        () if case.is_a_form else case.answer.statements, key=lambda each: not each.main
    ):
        is_denied = isinstance(each.formula, Not)
        atom = each.formula.part if isinstance(each.formula, Not) else each.formula
        if not isinstance(atom, Text | Printed):
            continue
        decision, sheet = yield from _sought(atom, case)
        if is_denied:
            decision, denied[atom] = decision.negated(), each.span
        elif decision.status == "unknown" and atom in denied:
            words = f"the answer also says {quoted(case.answer.text[slice(*denied[atom])])}"
            decision = Decision("contradicted", (Fact(words),))
        subject = "the writing in the picture"
        claim = Claim(each.span, decision, each.formula, "not_found", subject, each.main, each.main)
        yield replace(claim, image=sheet.image, page=sheet.scene.page) if sheet else claim


def _sought(atom: Text | Printed, case: Case) -> Looking[tuple[Decision, Sheet | None]]:
    """Of a PDF, on the pages that have their own text. Any other page may hold it."""
    if not case.scene.page and len(case.images) > 1:
        return UNKNOWN, None
    if not case.scene.page:
        return look_up(atom, case.scene, case.answer.language), None
    yield from (document := case.document).open()
    found = [(look_up(atom, each.scene, case.answer.language), each) for each in document.sheets]
    is_absent = document.is_whole and all(each.status == "contradicted" for each, _ in found)
    supported = (each for each in found if each[0].status == "supported")
    return next(supported, found[0] if is_absent else (UNKNOWN, None))
