"""The date of a receipt, as the reply to a question for it."""

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.text.dates import dates_in


def claims(case: Case) -> Claims:
    asked = case.on_figure and case.on_figure.asked
    if not (asked and asked.figure.receipt.is_one):
        return
    tagged, dates = asked.question.tagged, dates_in(asked.said.text)
    is_plain = tagged.with_role("date") and not tagged.with_role("only", "label", "calc", "diff")
    is_stated = asked.said.marks("when") or asked.said.tagged.has("plain")
    if is_plain and is_stated and len(dates) == 1 and tagged.kind not in ("exists", "yesno"):
        decision = asked.figure.receipt.check_date(dates[0])
        yield asked.main(decision, tuple(sorted(dates[0].days)), dates[0].span)
