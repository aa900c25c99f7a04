"""The date of a receipt, as the reply to a question for it."""

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.languages.words import has, words, words_in
from veridical.reasoning.text.dates import dates_in


def claims(case: Case) -> Claims:
    asked = case.on_figure and case.on_figure.asked
    if not (asked and asked.figure.receipt.is_one and has(asked.question, "date")):
        return
    dates = dates_in(asked.reply)
    if len(dates) == 1 and set(words_in(asked.question)) <= words("dating"):
        decision = asked.figure.receipt.check_date(dates[0])
        yield asked.main(decision, tuple(sorted(dates[0].days)), dates[0].span)
