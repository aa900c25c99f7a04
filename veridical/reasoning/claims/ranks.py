"""Which label or series of a figure is higher, the highest or the second highest."""

from collections.abc import Iterator

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.claims.figure import Asked
from veridical.reasoning.languages.words import has, words_in
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.ranking import (
    at_place,
    check_rank,
    check_series,
    direction,
    place_in,
)
from veridical.reasoning.layout.tolerance import true_values
from veridical.reasoning.layout.values import extreme_in
from veridical.reasoning.solver.decision import Decision
from veridical.reasoning.solver.quantities import is_among
from veridical.reasoning.text.amounts import stated_amounts
from veridical.reasoning.text.asides import Span, blanked
from veridical.reasoning.text.sentences import Sentence


def claims(case: Case) -> Claims:
    if not (on := case.on_figure):
        return
    if (asked := on.asked) and (main := _placed(asked) or _label(asked) or _series(asked)):
        yield main
    for sentence in () if on.is_a_bill else on.sentences:
        for decision, span in _rankings(on.figure, sentence):
            yield on.side(decision, span)


def _label(asked: Asked) -> Claim | None:
    figure, question = asked.figure, asked.question
    mentions = asked.in_question
    said = [m for m in asked.in_reply if m.key in figure.keys]
    if not said or not has(question, "wanting_a_label") or has(asked.reply, "value_negators"):
        return None
    sign = direction(figure, question, mentions)
    keys = [mention.key for mention in mentions]
    offered = [key for key in keys if key in figure.keys]
    listed = [m.key for text in asked.conclusion.options.values() for m in figure.names.find(text)]
    rest = blanked(asked.reply, [mention.span for mention in said])
    is_opposite = has(rest, *(("lowest", "lower") if sign > 0 else ("highest", "higher")))
    is_plain = len(said) == 1 or (said[0].span[0] == 0 and "than" in words_in(rest))
    if not sign or is_opposite or not is_plain or (offered and said[0].key not in offered):
        return None
    if not offered and not extreme_in(question):
        return None
    key = said[0].key
    rivals = [other for other in offered or listed or figure.rivals(key) if other != key]
    return asked.main(check_rank(figure, key, rivals, sign, keys), key, said[0].span)


def _series(asked: Asked) -> Claim | None:
    """ "Who led in June?" takes the name of a series."""
    figure, question = asked.figure, asked.question
    said, mentions = asked.in_reply, asked.in_question
    if len(said) != 1 or len(mentions) != 1 or has(asked.reply, "value_negators"):
        return None
    key, series = mentions[0].key, said[0].key
    if key not in figure.keys or series not in figure.columns or not extreme_in(question):
        return None
    sign = direction(figure, question, mentions) if has(question, "wanting_a_label") else 0
    if not sign:
        return None
    return asked.main(check_series(figure, key, series, sign), series, said[0].span)


def _placed(asked: Asked) -> Claim | None:
    """ "Which is the second highest?" takes a label, or a value."""
    figure = asked.figure
    place, question = place_in(asked.question)
    if place == 1 or figure.names.find(question) or has(asked.reply, "value_negators"):
        return None
    sign = direction(figure, question, ())
    if not (sign and (known := at_place(figure, sign, place))):
        return None
    said = asked.in_reply
    if len(said) == 1 and (own := figure.known(said[0].key)):
        decision = is_among(own.spans, [known])
        return asked.main(decision, said[0].key, said[0].span)
    if said or not (amount := asked.amount) or amount.is_year:
        return None
    decision = is_among(true_values(amount, figure.page.units), [known])
    return asked.main(decision, amount.value, amount.span)


def _rankings(figure: Figure, sentence: Sentence) -> Iterator[tuple[Decision, Span]]:
    text = sentence.text
    if not has(text, "highest", "lowest", "higher", "lower") or has(text, "ranks"):
        return
    mentions = figure.names.find(text)
    keys = [mention.key for mention in mentions]
    wording = blanked(
        text,
        [amount.span for amount in stated_amounts(text, (mention.span for mention in mentions))],
    )
    sign = direction(figure, wording, mentions, is_asked=False)
    if not sign or not keys or not set(keys) <= set(figure.keys):
        return
    if len(keys) == 1 and extreme_in(wording) and figure.is_single:
        decision = check_rank(figure, keys[0], figure.rivals(keys[0]), sign)
    elif len(keys) == 2 and " than " in text[mentions[0].span[1] : mentions[1].span[0]]:
        decision = check_rank(figure, keys[0], keys[1:], sign)
    else:
        return
    yield decision, sentence.place(mentions[0].span)
