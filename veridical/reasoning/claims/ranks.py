"""Which label or series of a figure is higher, the highest or the second highest."""

from collections.abc import Iterator

from veridical.reasoning.claims.asked import Asked
from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.marked import Marked
from veridical.reasoning.layout.ranking import at_place, check_rank, check_series, direction
from veridical.reasoning.layout.tolerance import true_values
from veridical.reasoning.solver.decision import Decision
from veridical.reasoning.solver.quantities import is_among
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.stated import Stated


def claims(case: Case) -> Claims:
    if not (on := case.on_figure):
        return
    if (asked := on.asked) and (main := _placed(asked) or _label(asked) or _series(asked)):
        yield main
    for sentence in () if on.is_a_bill else on.sentences:
        for decision, span in _rankings(on.figure, sentence):
            yield on.side(decision, span)


def _label(asked: Asked) -> Claim | None:
    figure, asks, said = asked.figure, asked.asks, asked.label
    sign = direction(asks) if asked.task == "which" else 0
    if not (said and sign) or said.key not in figure.keys or asked.reply.sign == -sign:
        return None
    if not (said.key in asks.rows if asks.rows else asks.is_extreme):
        return None
    listed = [m.key for text in asked.conclusion.options.values() for m in figure.names.find(text)]
    rivals = [key for key in asks.rows or listed or figure.rivals(said.key) if key != said.key]
    return asked.main(check_rank(figure, said.key, rivals, sign, asks.keys), said.key, said.span)


def _series(asked: Asked) -> Claim | None:
    """ "Who led in June?" takes the name of a series."""
    figure, asks, said = asked.figure, asked.asks, asked.label
    sign = direction(asks) if asked.task == "which" and asks.is_extreme else 0
    if not (said and sign and said.key in figure.columns and len(asks.keys) == len(asks.rows) == 1):
        return None
    return asked.main(check_series(figure, asks.rows[0], said.key, sign), said.key, said.span)


def _placed(asked: Asked) -> Claim | None:
    """ "Which is the second highest?" takes a label, or a value."""
    figure, place = asked.figure, asked.asks.place
    if place is None or place == 1 or asked.asks.mentions:
        return None
    sign = direction(asked.asks, place)
    if not (sign and (known := at_place(figure, sign, place))):
        return None
    if (said := asked.label) and (own := figure.known(said.key)):
        return asked.main(is_among(own.spans, [known]), said.key, said.span)
    if asked.reply.mentions or not (amount := asked.amount) or amount.is_year:
        return None
    decision = is_among(true_values(amount, figure.page.units), [known])
    return asked.main(decision, amount.value, amount.span)


def _rankings(figure: Figure, sentence: Stated) -> Iterator[tuple[Decision, Span]]:
    said = Marked(figure, sentence.tagged)
    sign, rows = direction(said), said.rows
    if not sign or not rows or len(rows) != len(said.keys):
        return
    if len(rows) == 1 and said.is_extreme and figure.is_single:
        decision = check_rank(figure, rows[0], figure.rivals(rows[0]), sign)
    elif len(rows) == 2 and len(sentence.marks("other")) == 1 and not said.is_extreme:
        decision = check_rank(figure, rows[0], rows[1:], sign)
    else:
        return
    yield decision, sentence.place(next(m.span for m in said.mentions if m.key == rows[0]))
