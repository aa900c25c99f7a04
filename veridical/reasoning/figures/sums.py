"""Reads which of a receipt's sums a statement gives."""

import re
from collections.abc import Iterator

from veridical.reasoning.figures.prose import stated_amounts
from veridical.reasoning.figures.sentences import clauses
from veridical.reasoning.languages.words import has, pattern
from veridical.reasoning.layout.receipts import field_named
from veridical.reasoning.text.numbers import Amount

_SHORT = 30
_OWN_WORDS = re.compile(r"(?i)\b(?:(?:an?|the) (?:grand |final )?total\b|totall?(?:ed|ing)\b)")
_WHOLE = re.compile(
    rf"(?i)\b(?:on|at|from|for|of|in) (?:[\w&'.-]+ ){{0,5}}?{pattern('purchases')}"
    r"|\bfor (?:the |all )?\w+ items\b"
)


def sums_in(text: str) -> Iterator[tuple[str, Amount]]:
    """Each amount that is said to be the total, the change and so on, with that name."""
    is_short = len(text) < _SHORT
    amounts = [a for a in stated_amounts(text, ()) if a.is_money or a.places or is_short]
    joined = text.replace(" to ", " of ").replace(")", " ")
    for start, end in clauses(joined, [amount.span for amount in amounts]):
        own = [amount for amount in amounts if start <= amount.span[0] < end]
        if len(own) != 1 or own[0].is_percent:
            continue
        before = _WHOLE.sub("", text[start : own[0].span[0]])
        after = _WHOLE.sub("", text[own[0].span[1] : end])
        # Only the words from "total" on tell which total: "a receipt from Aldi has a total of".
        starts = [match.start() for match in _OWN_WORDS.finditer(before)]
        name = field_named(before[max(starts, default=0) :]) or field_named(before + after)
        if name and not has(before, "value_negators") and not has(after, "narrowing"):
            yield name, own[0]
