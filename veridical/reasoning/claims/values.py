"""The value of a label in a figure, or one that is derived from several."""

from collections.abc import Iterator
from dataclasses import replace

from veridical.reasoning.claims.asked import Asked
from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.claims.figure import OnFigure
from veridical.reasoning.claims.working import Step, follows, misread_only
from veridical.reasoning.languages.words import has, starts, words
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.marked import Marked
from veridical.reasoning.layout.ranking import of_all
from veridical.reasoning.layout.stated import stated_values
from veridical.reasoning.layout.values import Value, check_value
from veridical.reasoning.reader import labels
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.text.amounts import currencies_in
from veridical.reasoning.text.limits import MAX_CLAIMS

_MOST_STRANGE, _MOST_STRANGE_IF_PINNED = 2, 5
_FIRST_YEAR = 1800


def claims(case: Case) -> Claims:
    if not (on := case.on_figure):
        return
    if (asked := on.asked) and (main := _owner(asked) or _number(asked, on)):
        yield main
    opening = f"{case.answer.question.text} {case.answer.final[:400]}"
    is_about_figure = has(opening, "figures") or bool(case.scene.plot)
    steps = []
    for sentence in () if on.is_a_bill else on.sentences:
        if sentence.tagged.language == "en":
            values = stated_values(on.figure, sentence.text, is_about_figure)
        else:
            values = _tied(Marked(on.figure, sentence.tagged))
        for value in values:
            if value.keys or value.is_data:
                decision = check_value(on.figure, value)
                steps.append(Step(value, decision, sentence.place(value.amount.span)))
                yield None
        if len(steps) > MAX_CLAIMS:
            break
    for _, decision, span in misread_only(on, steps) if on.is_working else steps:
        yield on.side(decision, span)


def _tied(said: Marked) -> Iterator[Value]:
    """The values that the reader ties to a label."""
    is_derived = said.marks(*labels.OPERATIONS, "higher", "lower")
    for amount, owner in () if is_derived else said.amounts:
        keys = said.keys if len(said.amounts) == 1 else owner and said.keys_in(owner)
        if keys and owner:
            yield Value(amount, keys, context=said.tagged.text)


def _owner(asked: Asked) -> Claim | None:
    """ "Which month had 40?" is wrong if another label has that value, and this one hasn't."""
    figure, asks, said = asked.figure, asked.asks, asked.label
    if asked.task != "which" or not (said and asks.amounts) or asks.rows:
        return None
    if asks.marks(*labels.OPERATIONS, *labels.RANKS) or any(
        a.bound != "exact" for a, _ in asks.amounts
    ):
        return None
    amount = asks.amounts[0][0]
    is_shown = any(amount.value in v.readings for k in figure.keys for v in figure.printed(k))
    if said.key not in figure.keys or not is_shown:
        return None
    return asked.main(check_value(figure, Value(amount, (said.key,))), said.key, said.span)


def _number(asked: Asked, on: OnFigure) -> Claim | None:
    figure, asks, amount = asked.figure, asked.asks, asked.amount
    page = figure.page
    has_values = figure.keys or figure.plot or (page.values and not page.scene.is_photo)
    # "How many cars in May?" can be told from a count of things only by the picture.
    is_asked = asked.task == "value" or (asked.task == "count" and asks.rows)
    if not (amount and has_values and is_asked):
        return None
    operations = asks.operations
    if len(asks.keys) < 2:  # "The average price" may be what the figure shows.
        operations = tuple(o for o in operations if not has(page.text, f"{o}_shown"))
    if asks.marks("higher", "lower") and len(asks.rows) == 2:
        operations = operations or ("difference",)
    is_vague = has(asks.tagged.text, "vague_times_asked") and operations != ("difference",)
    is_indirect = asks.marks("higher", "lower") if not operations else asks.is_extreme
    if (
        amount.is_year
        or asks.marks("calc", "nth", "date", *labels.NUMBERS)
        or is_vague
        or is_indirect
        or has(asks.wording, "value_negators")
    ):
        return asked.main(UNKNOWN, amount.value, amount.span)
    # "At the weekend" may add up any cells, but "the leftmost bar" is one value that is shown.
    is_of_a_mark = has(asks.wording, "one_mark") or asks.marks("colour", *labels.SIDES)
    is_shown = bool(asks.rows or is_of_a_mark or not on.is_beyond)
    value = Value(
        amount,
        asks.keys,
        operations,
        extreme=0 if asks.strange else asks.sign * asks.is_extreme,
        context=asks.tagged.text,
        is_data=is_shown and figure.is_printed and (not amount.is_bare or amount.value > 9),
    )
    decision = _decided(asked, value)
    if decision.status == "contradicted" and not operations:
        is_derived = on.is_worked_out(decision, asked.said.place(amount.span)) or follows(on, value)
        decision = UNKNOWN if is_derived or _is_a_problem(asks, on) else decision
    return asked.main(decision, amount.value, amount.span)


def _is_a_problem(asks: Marked, on: OnFigure) -> bool:
    """It names an operation or another unit, or gives a number to work with that is no year."""
    units = [mark.text for mark in asks.marks("only") if starts(mark.text, "in_unit")]
    is_converted = bool(asks.narrowing and units) and not currencies_in(" ".join(units))
    return asks.names_working or is_converted or any(1 < n < _FIRST_YEAR for n in on.given)


def _decided(asked: Asked, value: Value) -> Decision:
    figure, asks = asked.figure, asked.asks
    decision = check_value(figure, value)
    is_of_all = has(value.context, "one_mark") and not asks.marks("colour")
    if value.extreme and not value.keys and decision.status != "contradicted" and is_of_all:
        decision = of_all(figure, value.amount, value.extreme) or decision
    if decision.status != "contradicted":
        return decision
    # A label with one value, or a cell, leaves less for the other words to mean.
    is_pinned = any(len(figure.printed(key, value.keys)) == 1 for key in value.keys)
    # "How many days are in June?" counts something that the figure doesn't.
    is_general = asks.tagged.kind == "none"
    strange = figure.strange_words(asks.tagged.text) if is_general else asks.strange
    counts_time = words("periods").intersection(strange)
    if len(asks.unnamed) > (_MOST_STRANGE_IF_PINNED if is_pinned else _MOST_STRANGE) or counts_time:
        return UNKNOWN
    if not value.operations and _may_be_derived(figure, value):
        return UNKNOWN
    is_plain = not (asks.narrowing or value.operations or asks.sign or asked.question.has_brief)
    is_plain &= not figure.page.notes  # One may overrule the figure, or be what is asked about.
    if is_plain and len(asks.unnamed) <= 1 and figure.is_firm_at(value.keys, value.amount):
        return replace(decision, core=tuple(replace(fact, is_firm=True) for fact in decision.core))
    return decision


def _may_be_derived(figure: Figure, value: Value) -> bool:
    """ "How many in May and June?" asks for a sum, and "what percentage" for a share."""
    if has(value.context, "share") and "%" not in figure.page.text and value.keys:
        return not has(figure.page.text, "share")
    summed = replace(value, operations=("sum", "difference"))
    return len(value.keys) > 1 and check_value(figure, summed).status == "supported"
