"""A yes or a no about a figure: to a value, to a rank, or to whether a label is there."""

from veridical.reasoning.claims.asked import Asked
from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.facts.printed import found
from veridical.reasoning.languages.words import has, words_in
from veridical.reasoning.layout.labels import check_presence
from veridical.reasoning.layout.ranking import check_rank, direction
from veridical.reasoning.layout.values import Value, check_value
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.text.conclusion import polarity

_LONGEST_NAME = 4


def claims(case: Case) -> Claims:
    asked = case.on_figure and case.on_figure.asked
    if asked and asked.task in ("exists", "yesno") and (said := polarity(asked.said)):
        decision = _proposition(asked)
        if decision is not None and not (decision is UNKNOWN and case.scene.is_photo):
            span = said[1][0] - asked.said.start, said[1][1] - asked.said.start
            yield asked.main(decision if said[0] else decision.negated(), said[0], span)


def _proposition(asked: Asked) -> Decision | None:
    """What "Yes" would claim."""
    figure, asks = asked.figure, asked.asks
    rows, amounts = asks.rows, [amount for amount, _ in asks.amounts]
    is_plain = not (asks.sign or asks.strange or asks.operations or asks.marks("calc"))
    if len(amounts) == len(rows) == 1 and is_plain:
        decision = check_value(figure, Value(amounts[0], asks.keys, context=asks.tagged.text))
        # What is near enough to pass isn't near enough to make "No" wrong.
        is_loose = figure.slack or amounts[0].bound != "exact"
        return UNKNOWN if is_loose and decision.status == "supported" else decision
    if sign := direction(asks):
        if len(rows) == 2 and not asks.is_extreme and asks.tagged.with_role("other"):
            return check_rank(figure, rows[0], rows[1:], sign, asks.keys)
        if len(rows) == 1 and asks.is_extreme:
            return check_rank(figure, rows[0], figure.rivals(rows[0]), sign, asks.keys)
    is_sought = asked.task == "exists" and not figure.page.scene.shows_things
    return _is_there(asked) if is_sought else None


def _is_there(asked: Asked) -> Decision | None:
    tagged = asked.question.tagged
    named = tagged.with_role("quote") or tagged.with_role("label") or tagged.with_role("thing")
    if len(named) != 1 or tagged.with_role("only", "colour") or len(words_in(named[0].text)) > 9:
        return None
    # "A search icon" may be there unwritten.
    label = named[0].text
    is_name = label[0].isupper() and len(words_in(label)) <= _LONGEST_NAME
    is_writing = named[0].role == "quote" or (
        (is_name or tagged.has("writing")) and not has(tagged.text, "pictured")
    )
    decision = check_presence(
        asked.figure.page,
        label,
        is_writing and (named[0].role == "quote" or tagged.language == "en"),
    )
    is_as_written = found(label, asked.figure.page.scene) is not UNKNOWN
    if named[0].role == "quote" and decision.status == "supported" and not is_as_written:
        return UNKNOWN  # "Julio" names July, and isn't printed.
    return decision if is_writing or decision is not UNKNOWN else None
