"""Whether a claim is surely what the answer means, or we may have misread its wording."""

from decimal import Decimal
from typing import TYPE_CHECKING

from veridical.reasoning.reader import labels
from veridical.reasoning.text.asides import Span, overlap
from veridical.reasoning.text.numbers import numbers_in
from veridical.reasoning.text.stated import Stated

if TYPE_CHECKING:
    from veridical.reasoning.text.answer import Answer

_REACH = 2000
_CAVEAT = 0.3
_LEAST_CHANCE = 0.8


def is_surely_marked(answer: "Answer", span: Span) -> bool:
    said = (each for each in answer.replying if overlap(each.span, [span]))
    own = (mark for each in said for mark in each.content if overlap(each.place(mark.span), [span]))
    return all(mark.chance >= _LEAST_CHANCE for mark in own)


def is_settled(answer: "Answer", span: Span) -> bool:
    """Nothing may take it back: no caveat, and no rival number."""
    if len(answer.final.rstrip()) - span[1] > _REACH:
        return False
    said = [each for each in (*answer.replying, *answer.sentences) if each.span[1] > span[0]]
    said = list({each.span: each for each in said}.values())
    marks = [(each, mark) for each in said for mark in each.content]
    own = [mark for each, mark in marks if overlap(each.place(mark.span), [span])]
    if any(each.tagged.chance("caveat") >= _CAVEAT or each.is_foreign for each in said):
        return False
    if len({mark.role for _, mark in marks} & {"yes", "no"}) > 1:
        return False
    owners = {mark.owner.text.lower() for mark in own if mark.owner}
    numbers = [pair for each in said for pair in _numbers(each, span, owners)]
    given = {value for value, is_own in numbers if is_own}
    rivals = [value for value, _ in numbers if value not in given]
    is_a_number = any(mark.role in labels.NUMBERS for mark in own) or given
    return not (is_a_number and rivals) or sum(rivals) in given  # "Five: three big, two small."


def _numbers(said: Stated, span: Span, owners: set[str]) -> list[tuple[Decimal, bool]]:
    """From the claim on, and whether each is the claim's. Not those of other things or labels."""
    others = [
        mark.span
        for mark in said.marks(*labels.NUMBERS)
        if mark.owner and owners and mark.owner.text.lower() not in owners
    ]
    others += [mark.span for mark in said.marks("label", "when", "other")]
    return [
        (number.value, is_own)
        for number in numbers_in(said.text, 0, said.tagged.language)
        if (is_own := overlap(said.place(number.span), [span]))
        or (said.place(number.span)[0] >= span[1] and not overlap(number.span, others))
    ]
