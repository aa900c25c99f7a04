"""Reads the values and rankings that a statement asserts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from veridical.reasoning.claims import Span
from veridical.reasoning.figures.amounts import Amount, amounts_in
from veridical.reasoning.figures.dates import dates_in
from veridical.reasoning.figures.decide import Operation
from veridical.reasoning.figures.figure import Figure
from veridical.reasoning.figures.naming import Mention
from veridical.reasoning.figures.sentences import blanked, clauses
from veridical.reasoning.figures.values import Value, extreme_in, operations_in
from veridical.reasoning.figures.vocabulary import ends, found_in, has, pattern, starts

_CODES = re.compile(
    r"\d[\d.,]*%?(?:[-–/:]\$?\d[\d.,]*)+%?|\d+\+|\d+-[a-z]+|[a-z]+-\d+|\d+ ?h(?:rs?|ours?)? ?\d+"
    rf"|{pattern('months')} \d\d?\b|\b\d+ (?:in|out of) \d\d?\b|\baged? \d+ (?:to|and) \d+",
    re.IGNORECASE,
)
_RANGE = re.compile(r"\bbetween \S+(?: \w+)? and \S+", re.IGNORECASE)
_OF_A_CHANGE = re.compile(
    rf"(?:\bby|{pattern('difference')}(?: of| is| was|:)?|=|\d%? ?[+×÷/x-]) ?"
    rf"(?:{pattern('rough', 'above', 'below', 'slightly')} ?|only |an? )*$",
    re.IGNORECASE,
)
_UNIT = re.compile(r" ?(?:percentage |percent |%|-)?")


def stated_amounts(text: str, mentions: Sequence[Mention]) -> list[Amount]:
    """The numbers that are values: no years, dates, ages, counts of bars or parts of labels."""
    named = [mention.span for mention in mentions]
    skipped = [*named, *(date.span for date in dates_in(text))]
    skipped += [match.span() for match in _CODES.finditer(text)]
    found = []
    for amount in amounts_in(text):
        start, end = amount.span
        before, after = text[:start], text[end : end + 24]
        if amount.is_year or any(a < end and start < b for a, b in skipped):
            continue
        if ends(before, "names_a_number") or (amount.is_bare and starts(after, "counted")):
            continue
        found.append(amount)
    return found


def values_in(figure: Figure, text: str, is_about_figure: bool) -> Iterator[Value]:
    mentions = figure.names.find(text)
    amounts = stated_amounts(text, mentions)
    if not amounts or has(text, "scales"):
        return
    named = [mention.span for mention in mentions]
    wording = blanked(text, named)
    ranges = [match.span() for match in _RANGE.finditer(text)]
    parts = clauses(text, [*named, *(amount.span for amount in amounts)])
    scale = max(amount.scale for amount in amounts)
    for amount in amounts:
        start, end = part = next(part for part in parts if amount.span[0] < part[1])
        is_derived = has(wording[start:end], "other_sums")
        if is_derived and not has(figure.page.text, "other_sums_shown"):
            continue
        if has(wording[max(start, amount.span[0] - 30) : amount.span[0]], "negators"):
            continue
        if amount.is_bare and starts(text[amount.span[1] :], "periods"):
            continue
        if any(a <= amount.span[0] < b for a, b in ranges):
            continue
        if amount.scale == 1 and scale > 1 and not amount.is_percent and amount.value < 1000:
            amount = replace(amount, scale=scale)  # "4 and 3 million"
        if operations := _derivation(figure, wording, amount, part):
            yield Value(amount, _keys(mentions), operations, context=text)
            continue
        keys = _owners(figure, wording, mentions, amounts, amount, part)
        is_marked = not amount.is_bare or amount.value > 31
        is_alone = len(amounts) == 1 or extreme_in(wording[start:end])
        yield Value(
            amount,
            keys,
            extreme=extreme_in(wording) if is_alone and _is_overall(wording, amount) else 0,
            context=text,
            is_data=is_about_figure and is_marked,
        )


def _keys(mentions: Sequence[Mention]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mention.key for mention in mentions))


def _derivation(figure: Figure, wording: str, amount: Amount, part: Span) -> tuple[Operation, ...]:
    before, after = wording[: amount.span[0]], wording[amount.span[1] :]
    unit = _UNIT.match(after)
    after = after[unit.end() :] if unit else after
    if starts(after, "ratio"):
        return ("ratio",)
    comparing = re.match(
        rf"(?i)\s*(?:(?!or )\w+ )?{pattern('higher', 'lower')}|\s*points?\b", after
    )
    if comparing or starts(after, "difference") or _OF_A_CHANGE.search(before[-60:]):
        return ("difference", *(name for name in operations_in(wording) if name != "difference"))
    # A figure of averages or totals shows them, and doesn't derive them.
    own = re.sub(r"(?i)^\W*overall\b", "", wording[: part[1]])
    found = [name for name in operations_in(own) if found_in(own, name) - figure.page.words]
    found = [name for name in found if not has(figure.page.text, f"{name}_shown")]
    is_moved = re.search(r"(?i)\b(?:from|to|at)\b", before[-30:])
    is_change = has(wording[slice(*part)], "difference") and not is_moved
    return tuple(name for name in found if name != "difference" or is_change)


def _owners(
    figure: Figure,
    wording: str,
    mentions: Sequence[Mention],
    amounts: Sequence[Amount],
    amount: Amount,
    part: Span,
) -> tuple[str, ...]:
    """The labels that a value may be said of. Empty if it may be of one that we can't name."""
    start, end = part
    own = [mention for mention in mentions if start <= mention.span[0] < end]
    rows = [mention for mention in own if mention.key in figure.keys]
    is_alone = sum(start <= other.span[0] < end for other in amounts) == 1
    # A series counts only beside its value: "9% unfavourable, 81% favourable".
    columns = [
        m
        for m in (mentions if len(amounts) == 1 else own if is_alone else ())
        if m.key not in figure.keys
    ]
    mentions = [mention for mention in mentions if mention.key in figure.keys]
    if any(m.key.isdigit() and _is_vague(wording, m, part) for m in rows or mentions):
        return ()
    if re.search(r"(?i)\brespectively\b", wording):
        if len(mentions) != len(amounts):
            return ()
        return (mentions[[other.span for other in amounts].index(amount.span)].key,)
    if rows:
        has_own_label = is_alone and (len(amounts) > 1 or len(mentions) == 1)
        return _keys([*(rows if has_own_label else mentions), *columns])
    if len(mentions) == 1 and re.fullmatch(r"\s*:", wording[: mentions[0].span[1] + 1]):
        return _keys([*mentions, *columns])
    if figure.slack and not mentions and figure.keys[:1] and figure.keys[0].isdigit():
        side = has(wording[start:end], "ending") - has(wording[start:end], "starting")
        if (
            side
            and is_alone
            and not extreme_in(wording)
            and not any(a.is_year for a in amounts_in(wording))
        ):
            return tuple(figure.keys[:2] if side < 0 else figure.keys[-2:])
    # "In 2019, it was 40", but not "It peaked in 2019, and then fell to 40".
    earlier = [mention for mention in mentions if mention.span[1] <= start]
    if len(mentions) == 1 and earlier and not has(wording[earlier[0].span[1] : end], "moving_on"):
        years = [other for other in amounts_in(wording) if other.is_year]
        if len(amounts) == 1 and not years:
            return _keys(mentions)
    return ()


def _is_vague(wording: str, year: Mention, part: Span) -> bool:
    """ "In late 2019" and "since 2019" aren't the chart's value at 2019."""
    before, after = wording[: year.span[0]], wording[year.span[1] : year.span[1] + 2]
    is_span = re.match(r"[-–/]\d", after) or re.search(r"\d[-–/]$", before)
    return bool(is_span) or has(before[-16:], "vague_times", "months")


def _is_overall(wording: str, amount: Amount) -> bool:
    """Whether "highest" is said of this value, and of the whole figure."""
    before = wording[: amount.span[0]]
    return has(before, "highest", "lowest") and not has(wording, "difference", "moving_on")
