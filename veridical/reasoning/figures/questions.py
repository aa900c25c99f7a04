"""Reads a reply against its question. Each rule takes one form of question, or passes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from veridical.reasoning.figures.decide import UNKNOWN, Verdict
from veridical.reasoning.figures.fields import lone_amount
from veridical.reasoning.figures.places import at_place, of_all, place_in
from veridical.reasoning.figures.presence import check_presence, sought
from veridical.reasoning.figures.prose import stated_amounts
from veridical.reasoning.figures.ranking import check_rank, check_series, direction
from veridical.reasoning.figures.replies import Asked, Reply
from veridical.reasoning.figures.sentences import blanked
from veridical.reasoning.figures.sums import sums_in
from veridical.reasoning.figures.values import Value, check_value, extreme_in, operations_in
from veridical.reasoning.languages.words import has, pattern, words, words_in
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.receipts import Receipt, field_named
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.numbers import Amount, amounts_in, meanings
from veridical.reasoning.text.statements.forms import Span

_YES_OR_NO = re.compile(r"(?i)(?:(yes|true)|no|false)\b(?!\s+(?!it\b|there\b|the\b)\w)")
_CLOSED = re.compile(
    r"(?i)(?:(?:in|on|from|according to) [\w ]+, )?(is|are|was|were|do|does|did|can|has)\b"
)
_WANTS_NUMBER = re.compile(r"(?i)\b(?:what|how (?:much|many|high|big|long)|find|read|calculate)\b")
_WANTS_LABEL = re.compile(r"(?i)\b(?:which|who|when|what|identify)\b")
_HOW_MANY = re.compile(r"(?i)\bhow many (\w+)")
_COUNTING = re.compile(rf"(?i)\b(?:how many|number of) (?:\S+ )?{pattern('counted', 'marks')}")


@dataclass(frozen=True)
class Main:
    verdict: Verdict
    span: Span
    meaning: str


@dataclass(frozen=True)
class _Case:
    figure: Figure
    receipt: Receipt
    asked: Asked
    reply: Reply

    def amount(self) -> Amount | None:
        """The one number of the reply that the question didn't hold."""
        text = self.reply.text
        if (lone := lone_amount(text.rstrip(".}"))) or has(text, "value_negators"):
            return lone
        given = {amount.digits for amount in amounts_in(self.asked.text)}
        found = stated_amounts(text, self.figure.names.find(text))
        found = [amount for amount in found if amount.digits not in given]
        if "=" in text:
            found = [amount for amount in found if amount.span[0] > text.rfind("=")]
        return found[0] if len(found) == 1 else None

    def main(self, verdict: Verdict, meaning: object, span: Span | None = None) -> Main:
        start = self.reply.span[0]
        place = (start + span[0], start + span[1]) if span and self.reply.is_verbatim else None
        return Main(verdict, place or self.reply.span, str(meaning))


def check_reply(figure: Figure, receipt: Receipt, asked: Asked, reply: Reply) -> Main | None:
    if not asked.text or has(asked.text, "supposing"):
        return None
    case = _Case(figure, receipt, asked, reply)
    rules: tuple[Callable[[_Case], Main | None], ...] = (
        _yes_or_no,
        _date,
        _sum,
        _placed,
        _label,
        _series,
        _owner,
        _number,
    )
    return next(filter(None, (rule(case) for rule in rules)), None)


def _yes_or_no(case: _Case) -> Main | None:
    said = _YES_OR_NO.match(case.reply.text)
    if not said or not _CLOSED.match(case.asked.text) or has(case.asked.text, "value_negators"):
        return None
    verdict = _proposition(case, re.sub(r"(?i)\W*yes or no$", "", case.asked.text))
    if verdict is None or (verdict is UNKNOWN and case.figure.page.scene.is_photo):
        return None
    return case.main(verdict if said[1] else verdict.negated(), bool(said[1]), said.span())


def _proposition(case: _Case, text: str) -> Verdict | None:
    """What "Yes" would claim."""
    figure = case.figure
    mentions = figure.names.find(text)
    keys = [mention.key for mention in mentions]
    rows = [key for key in keys if key in figure.keys]
    amounts = stated_amounts(text, mentions)
    rest = blanked(text, [item.span for item in mentions] + [item.span for item in amounts])
    if len(amounts) == 1:
        if case.receipt.is_one and (name := field_named(blanked(text, [amounts[0].span]))):
            return case.receipt.check(name, amounts[0], text)
        if len(rows) == 1 and not figure.strange_words(rest) and not operations_in(rest):
            verdict = check_value(figure, Value(amounts[0], tuple(keys), context=text))
            # What is near enough to pass isn't near enough to make "No" wrong.
            is_loose = figure.slack or amounts[0].bound != "exact"
            return UNKNOWN if is_loose and verdict.status == "supported" else verdict
    if (sign := direction(figure, text, mentions)) and not has(rest, "breaks_a_comparison"):
        if len(rows) == 2 and has(rest, "higher", "lower"):
            return check_rank(figure, rows[0], rows[1:], sign, keys)
        if len(rows) == 1 and extreme_in(rest):
            return check_rank(figure, rows[0], figure.rivals(rows[0]), sign, keys)
    if not figure.page.scene.shows_things and (label := sought(text)):
        verdict = check_presence(figure.page, *label)
        return verdict if label[1] or verdict is not UNKNOWN else None
    return None


def _date(case: _Case) -> Main | None:
    dates = dates_in(case.reply.text)
    is_asked = set(words_in(case.asked.text)) <= words("dating") and has(case.asked.text, "date")
    if len(dates) != 1 or not (is_asked and case.receipt.is_one):
        return None
    return case.main(case.receipt.check_date(dates[0]), sorted(dates[0].days), dates[0].span)


def _sum(case: _Case) -> Main | None:
    name = field_named(case.asked.text)
    if not (name and case.receipt.is_one):
        return None
    named = list(sums_in(case.reply.text))
    amount = next((amount for said, amount in named if said == name), None)
    if amount is None:
        amount = case.amount()
        is_other = has(case.reply.text, "not_total", "cash", "change", "tax")
        if amount and is_other and name in ("total", "paid"):
            return case.main(UNKNOWN, amount.value, amount.span)
    if amount is None:
        return None
    return case.main(case.receipt.check(name, amount, case.asked.text), amount.value, amount.span)


def _label(case: _Case) -> Main | None:
    figure, question = case.figure, case.asked.text
    mentions = figure.names.find(question)
    said = [m for m in figure.names.find(case.reply.text) if m.key in figure.keys]
    if not said or not _WANTS_LABEL.search(question) or has(case.reply.text, "value_negators"):
        return None
    sign = direction(figure, question, mentions)
    keys = [mention.key for mention in mentions]
    offered = [key for key in keys if key in figure.keys]
    listed = [m.key for text in case.asked.options.values() for m in figure.names.find(text)]
    rest = blanked(case.reply.text, [mention.span for mention in said])
    is_opposite = has(rest, *(("lowest", "lower") if sign > 0 else ("highest", "higher")))
    is_plain = len(said) == 1 or (said[0].span[0] == 0 and "than" in words_in(rest))
    if not sign or is_opposite or not is_plain or (offered and said[0].key not in offered):
        return None
    if not offered and not extreme_in(question):
        return None
    key = said[0].key
    rivals = [other for other in offered or listed or figure.rivals(key) if other != key]
    return case.main(check_rank(figure, key, rivals, sign, keys), key, said[0].span)


def _series(case: _Case) -> Main | None:
    """ "Who led in June?" takes the name of a series."""
    figure, question = case.figure, case.asked.text
    said, mentions = figure.names.find(case.reply.text), figure.names.find(question)
    if len(said) != 1 or len(mentions) != 1 or has(case.reply.text, "value_negators"):
        return None
    key, series = mentions[0].key, said[0].key
    if key not in figure.keys or series not in figure.columns or not extreme_in(question):
        return None
    sign = direction(figure, question, mentions) if _WANTS_LABEL.search(question) else 0
    if not sign:
        return None
    return case.main(check_series(figure, key, series, sign), series, said[0].span)


def _placed(case: _Case) -> Main | None:
    """ "Which is the second highest?" takes a label, or a value."""
    figure = case.figure
    place, question = place_in(case.asked.text)
    if place == 1 or figure.names.find(question) or has(case.reply.text, "value_negators"):
        return None
    sign = direction(figure, question, ())
    if not (sign and (known := at_place(figure, sign, place))):
        return None
    said = figure.names.find(case.reply.text)
    if len(said) == 1 and (own := figure.known(said[0].key)):
        verdict = figure.decider.comes_to(own.spans, [known])
        return case.main(verdict, said[0].key, said[0].span)
    if said or not (amount := case.amount()) or amount.is_year:
        return None
    verdict = figure.decider.comes_to(meanings(amount, figure.page.units), [known])
    return case.main(verdict, amount.value, amount.span)


def _owner(case: _Case) -> Main | None:
    """ "Which month had 40?" is wrong if another label has that value, and this one hasn't."""
    figure, question = case.figure, case.asked.text
    said, mentions = figure.names.find(case.reply.text), figure.names.find(question)
    amounts = stated_amounts(question, mentions)
    if len(said) != 1 or not amounts or any(m.key in figure.keys for m in mentions):
        return None
    is_plain = not operations_in(question) and all(a.bound == "exact" for a in amounts)
    is_ranked = has(
        question, "highest", "lowest", "higher", "lower", "other_sums", "value_negators"
    )
    if not (is_plain and _WANTS_LABEL.search(question)) or is_ranked:
        return None
    key, amount = said[0].key, amounts[0]
    is_shown = any(amount.value in v.readings for k in figure.keys for v in figure.printed(k))
    if key not in figure.keys or not is_shown or has(case.reply.text, "value_negators"):
        return None
    return case.main(check_value(figure, Value(amount, (key,))), key, said[0].span)


def _number(case: _Case) -> Main | None:
    figure, question = case.figure, case.asked.text
    amount = case.amount()
    has_values = (
        figure.keys or figure.plot or (figure.page.values and not figure.page.scene.is_photo)
    )
    if not (amount and has_values and _WANTS_NUMBER.search(question)):
        return None
    mentions = figure.names.find(question)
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
        return case.main(UNKNOWN, amount.value, amount.span)
    strange = figure.strange_words(wording)
    value = Value(
        amount,
        keys,
        operations,
        extreme=0 if strange else extreme_in(wording),
        context=question,
        is_data=figure.is_printed and (not amount.is_bare or amount.value > 9),
    )
    verdict = check_value(figure, value)
    is_of_all = has(wording, "one_mark") and not has(wording, "colours")
    if value.extreme and not keys and verdict.status != "contradicted" and is_of_all:
        verdict = of_all(figure, amount, value.extreme) or verdict
    if verdict.status == "contradicted" and not operations and _may_be_derived(figure, value):
        verdict = UNKNOWN
    # "How many days are in June?" counts something that the figure doesn't.
    counted = _HOW_MANY.search(wording)
    is_foreign = counted and counted[1].lower() in {*strange, *words("periods")} - figure.page.words
    # A label with one value, or a cell, leaves less for the other words to mean.
    is_pinned = any(len(figure.printed(key, keys)) == 1 for key in keys)
    if (len(strange) > (5 if is_pinned else 2) or is_foreign) and verdict.status == "contradicted":
        verdict = UNKNOWN
    return case.main(verdict, amount.value, amount.span)


def _may_be_derived(figure: Figure, value: Value) -> bool:
    """ "How many in May and June?" asks for a sum, and "what percentage" for a share."""
    if has(value.context, "share") and "%" not in figure.page.text and value.keys:
        return not has(figure.page.text, "share")
    summed = replace(value, operations=("sum", "difference"))
    return len(value.keys) > 1 and check_value(figure, summed).status == "supported"
