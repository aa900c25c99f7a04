"""The value of a label in a figure, or one that is derived from several."""

import re
from dataclasses import replace

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.claims.figure import Asked
from veridical.reasoning.languages.words import has, pattern, words
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.ranking import of_all
from veridical.reasoning.layout.stated import stated_values
from veridical.reasoning.layout.values import Value, check_value, extreme_in, operations_in
from veridical.reasoning.solver.decision import UNKNOWN
from veridical.reasoning.text.amounts import stated_amounts
from veridical.reasoning.text.asides import blanked

_WANTS_NUMBER = re.compile(r"(?i)\b(?:what|how (?:much|many|high|big|long)|find|read|calculate)\b")
_HOW_MANY = re.compile(r"(?i)\bhow many (\w+)")
_COUNTING = re.compile(rf"(?i)\b(?:how many|number of) (?:\S+ )?{pattern('counted', 'marks')}")


def claims(case: Case) -> Claims:
    if not (on := case.on_figure):
        return
    if (asked := on.asked) and (main := _owner(asked) or _number(asked)):
        yield main
    opening = f"{case.answer.question.text} {case.answer.final[:400]}"
    is_about_figure = has(opening, "figures") or bool(case.scene.plot)
    for sentence in () if on.is_a_bill else on.sentences:
        for value in stated_values(on.figure, sentence.text, is_about_figure):
            if value.keys or value.is_data:
                yield on.side(check_value(on.figure, value), sentence.place(value.amount.span))


def _owner(asked: Asked) -> Claim | None:
    """ "Which month had 40?" is wrong if another label has that value, and this one hasn't."""
    figure, question = asked.figure, asked.question
    said, mentions = asked.in_reply, asked.in_question
    amounts = stated_amounts(question, (mention.span for mention in mentions))
    if len(said) != 1 or not amounts or any(m.key in figure.keys for m in mentions):
        return None
    is_plain = not operations_in(question) and all(a.bound == "exact" for a in amounts)
    is_ranked = has(
        question, "highest", "lowest", "higher", "lower", "other_sums", "value_negators"
    )
    if not (is_plain and has(question, "wanting_a_label")) or is_ranked:
        return None
    key, amount = said[0].key, amounts[0]
    is_shown = any(amount.value in v.readings for k in figure.keys for v in figure.printed(k))
    if key not in figure.keys or not is_shown or has(asked.reply, "value_negators"):
        return None
    return asked.main(check_value(figure, Value(amount, (key,))), key, said[0].span)


def _number(asked: Asked) -> Claim | None:
    figure, question = asked.figure, asked.question
    amount = asked.amount
    has_values = (
        figure.keys or figure.plot or (figure.page.values and not figure.page.scene.is_photo)
    )
    if not (amount and has_values and _WANTS_NUMBER.search(question)):
        return None
    mentions = asked.in_question
    wording = blanked(question, [mention.span for mention in mentions])
    if _COUNTING.search(wording) or has(wording, "not_asking_values"):
        return None
    keys = tuple(dict.fromkeys(mention.key for mention in mentions))
    operations = operations_in(wording)
    if len(keys) < 2:  # "The average price" may be what the figure shows.
        operations = tuple(o for o in operations if not has(figure.page.text, f"{o}_shown"))
    is_compared = (has(wording, "higher", "lower") or " than " in wording) and not operations
    is_vague = has(wording, "vague_times_asked") and operations != ("difference",)
    is_indirect = is_compared or is_vague or (operations and has(wording, "highest", "lowest"))
    if amount.is_year or has(wording, "other_sums", "value_negators") or is_indirect:
        return asked.main(UNKNOWN, amount.value, amount.span)
    strange = figure.strange_words(wording)
    value = Value(
        amount,
        keys,
        operations,
        extreme=0 if strange else extreme_in(wording),
        context=question,
        is_data=figure.is_printed and (not amount.is_bare or amount.value > 9),
    )
    decision = check_value(figure, value)
    is_of_all = has(wording, "one_mark") and not has(wording, "colours")
    if value.extreme and not keys and decision.status != "contradicted" and is_of_all:
        decision = of_all(figure, amount, value.extreme) or decision
    if decision.status == "contradicted" and not operations and _may_be_derived(figure, value):
        decision = UNKNOWN
    # "How many days are in June?" counts something that the figure doesn't.
    counted = _HOW_MANY.search(wording)
    is_foreign = counted and counted[1].lower() in {*strange, *words("periods")} - figure.page.words
    # A label with one value, or a cell, leaves less for the other words to mean.
    is_pinned = any(len(figure.printed(key, keys)) == 1 for key in keys)
    if (len(strange) > (5 if is_pinned else 2) or is_foreign) and decision.status == "contradicted":
        decision = UNKNOWN
    return asked.main(decision, amount.value, amount.span)


def _may_be_derived(figure: Figure, value: Value) -> bool:
    """ "How many in May and June?" asks for a sum, and "what percentage" for a share."""
    if has(value.context, "share") and "%" not in figure.page.text and value.keys:
        return not has(figure.page.text, "share")
    summed = replace(value, operations=("sum", "difference"))
    return len(value.keys) > 1 and check_value(figure, summed).status == "supported"
