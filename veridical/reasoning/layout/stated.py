"""Reads the values that a statement asserts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from veridical.reasoning.languages.words import ends, found_in, has, pattern, starts
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.owners import is_of_each, joined_series, operands, owners
from veridical.reasoning.layout.values import Value, extreme_in, operations_in
from veridical.reasoning.solver.quantities import Operation
from veridical.reasoning.text.amounts import Amount, stated_amounts
from veridical.reasoning.text.asides import Span, blanked
from veridical.reasoning.text.sentences import clauses

_OF_A_CHANGE = re.compile(
    rf"(?:\bby|{pattern('difference')}(?: of| is| was|:)?|=|\d%? ?[+×÷/x-]) ?"
    rf"(?:{pattern('rough', 'above', 'below', 'slightly')} ?|only |an? )*$",
    re.IGNORECASE,
)
_CONTRAST = re.compile(
    rf"(?i){pattern('contrasts')}|\band(?= (?:the|a|its) {pattern('highest', 'lowest')})"
)
_COMPARING = re.compile(rf"(?i)\s*(?:(?!or )\w+ )?{pattern('higher', 'lower')}|\s*points?\b")
_UNIT = re.compile(r" ?(?:percentage |percent |%|-)?")


def stated_values(figure: Figure, text: str, is_about_figure: bool) -> Iterator[Value]:
    mentions = figure.names.find(text)
    amounts = stated_amounts(text, named := [mention.span for mention in mentions])
    if not amounts or has(text, "axes"):
        return
    wording = blanked(text, named)
    scale = max(amount.scale for amount in amounts)
    amounts = _with_ranges(text, amounts)
    parts = clauses(text, [*named, *(amount.span for amount in amounts)])
    for amount in amounts:
        start, end = part = next(part for part in parts if amount.span[0] < part[1])
        is_derived = has(wording[start:end], "other_sums")
        if is_derived and not has(figure.page.text, "other_sums_shown"):
            continue
        if has(wording[max(start, amount.span[0] - 30) : amount.span[0]], "value_negators"):
            continue
        if amount.is_bare and starts(text[amount.span[1] :], "periods"):
            continue
        if ends(text[: amount.span[0]], "between") and not amount.until:
            continue
        if amount.scale == 1 and scale > 1 and not amount.is_percent and amount.value < 1000:
            amount = replace(amount, scale=scale)  # "4 and 3 million"
        if operations := _derivation(figure, wording, amount, part):
            yield Value(amount, operands(figure, text, mentions), operations, context=text)
            continue
        keys = owners(figure, wording, mentions, amounts, amount, part)
        is_marked = not amount.is_bare or amount.value > 31
        yield Value(
            amount,
            keys,
            extreme=_extreme(wording, amounts, amount, part),
            context=text,
            is_data=is_about_figure and is_marked,
            is_each=len(amounts) == 1 and is_of_each(wording, mentions),
            joined=joined_series(figure, text, mentions) if len(amounts) == 1 else (),
        )


def _with_ranges(text: str, amounts: Sequence[Amount]) -> list[Amount]:
    """ "Between 3 and 4" and "about 3 to 4" are one amount each."""
    found: list[Amount] = []
    for amount in amounts:
        low = found[-1] if found else None
        link = text[low.span[1] : amount.span[0]] if low and low.value > 0 else ""
        before = text[: low.span[0]] if low else ""
        is_between = link.endswith(" and ") and len(link) < 16 and has(before[-24:], "between")
        is_about = link == " to " and ends(before, "rough") and not has(before, "from")
        if low and (is_between or is_about) and amount.value > 0:
            span, is_percent = (low.span[0], amount.span[1]), amount.is_percent
            until = amount.value * (amount.scale / low.scale if low.scale > 1 else 1)
            found[-1] = replace(low, span=span, until=until, is_percent=is_percent, bound="rough")
        else:
            found.append(amount)
    return found


def _derivation(figure: Figure, wording: str, amount: Amount, part: Span) -> tuple[Operation, ...]:
    before, after = wording[: amount.span[0]], wording[amount.span[1] :]
    unit = _UNIT.match(after)
    after = after[unit.end() :] if unit else after
    if starts(after, "ratio"):
        return ("ratio",)
    if _COMPARING.match(after) or starts(after, "difference") or _OF_A_CHANGE.search(before[-60:]):
        return ("difference", *(name for name in operations_in(wording) if name != "difference"))
    # A figure of averages or totals shows them, and doesn't derive them.
    own = re.sub(r"(?i)^\W*overall\b", "", wording[: part[1]])
    found = [name for name in operations_in(own) if found_in(own, name) - figure.page.words]
    found = [name for name in found if not has(figure.page.text, f"{name}_shown")]
    is_moved = re.search(r"(?i)\b(?:from|to|at)\b", before[-30:])
    is_change = has(wording[slice(*part)], "difference") and not is_moved
    return tuple(name for name in found if name != "difference" or is_change)


def _extreme(wording: str, amounts: Sequence[Amount], amount: Amount, part: Span) -> int:
    """Whether "highest" or "lowest" is said of this value, and of the whole figure."""
    cuts = [0, *(match.end() for match in _CONTRAST.finditer(wording)), len(wording)]
    start, end = next(pair for pair in pairwise(cuts) if amount.span[0] < pair[1])
    own = _CONTRAST.sub("", wording[start:end])
    is_alone = sum(start <= other.span[0] < end for other in amounts) == 1
    if has(own, "difference", "moving_on") or has(wording[:end], "ranks", "difference"):
        return 0
    is_said = has(wording[start : amount.span[0]], "highest", "lowest")
    return extreme_in(own) if is_said and (is_alone or extreme_in(wording[slice(*part)])) else 0
