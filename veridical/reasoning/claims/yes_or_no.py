"""A yes or a no about a figure: to a value, to a rank, or to whether a label is there."""

import re

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.languages.words import has
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.labels import check_presence, sought
from veridical.reasoning.layout.ranking import check_rank, direction
from veridical.reasoning.layout.receipts import field_named
from veridical.reasoning.layout.values import Value, check_value, extreme_in, operations_in
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.text.amounts import stated_amounts
from veridical.reasoning.text.asides import blanked
from veridical.reasoning.text.conclusion import polarity
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import Sentence

_CLOSED = re.compile(
    r"(?i)(?:(?:in|on|from|according to) [\w ]+, )?(is|are|was|were|do|does|did|can|has)\b"
)


def claims(case: Case) -> Claims:
    asked = case.on_figure and case.on_figure.asked
    if not asked or not _CLOSED.match(asked.question) or has(asked.question, "value_negators"):
        return
    if said := polarity(Sentence(asked.reply)):
        text = re.sub(r"(?i)\W*yes or no$", "", asked.question)
        decision = _proposition(asked.figure, text, case.answer.question)
        if decision is not None and not (decision is UNKNOWN and case.scene.is_photo):
            yield asked.main(decision if said[0] else decision.negated(), *said)


def _proposition(figure: Figure, text: str, question: Question) -> Decision | None:
    """What "Yes" would claim."""
    mentions = figure.names.find(text)
    keys = [mention.key for mention in mentions]
    rows = [key for key in keys if key in figure.keys]
    amounts = stated_amounts(text, (mention.span for mention in mentions))
    rest = blanked(text, [item.span for item in mentions] + [item.span for item in amounts])
    if len(amounts) == 1:
        if figure.receipt.is_one and (name := field_named(blanked(text, [amounts[0].span]))):
            return figure.receipt.check(name, amounts[0], question)
        if len(rows) == 1 and not figure.strange_words(rest) and not operations_in(rest):
            decision = check_value(figure, Value(amounts[0], tuple(keys), context=text))
            # What is near enough to pass isn't near enough to make "No" wrong.
            is_loose = figure.slack or amounts[0].bound != "exact"
            return UNKNOWN if is_loose and decision.status == "supported" else decision
    if (sign := direction(figure, text, mentions)) and not has(rest, "breaks_a_comparison"):
        if len(rows) == 2 and has(rest, "higher", "lower"):
            return check_rank(figure, rows[0], rows[1:], sign, keys)
        if len(rows) == 1 and extreme_in(rest):
            return check_rank(figure, rows[0], figure.rivals(rows[0]), sign, keys)
    if not figure.page.scene.shows_things and (label := sought(text)):
        decision = check_presence(figure.page, *label)
        return decision if label[1] or decision is not UNKNOWN else None
    return None
