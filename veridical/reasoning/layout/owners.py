"""Tells which of a statement's labels a value is said of."""

import re
from collections.abc import Sequence
from itertools import pairwise

from veridical.reasoning.languages.words import ends, has
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.naming import Mention
from veridical.reasoning.layout.values import extreme_in
from veridical.reasoning.text.amounts import Amount, amounts_in
from veridical.reasoning.text.asides import Span

_PERIOD = re.compile(r"\bthe (\d\d?)-year period")
_NAME = re.compile(r"(?<=[\w,] )[\"“]?[A-Z][a-z]+|^[A-Z][a-z]+(?=,| and )")


def _keys_of(mentions: Sequence[Mention]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(mention.key for mention in mentions))


def operands(figure: Figure, text: str, mentions: Sequence[Mention]) -> tuple[str, ...]:
    """A change "since 2010" runs to the last year, and one over the whole time from the first."""
    keys, years = _keys_of(mentions), figure.keys
    if figure.is_printed or len(years) < 3 or not all(year[:4].isdigit() for year in years):
        return keys
    named = sum(amount.is_year for amount in amounts_in(text))
    if named == len(keys) == 1 and ends(text[: mentions[0].span[0]], "since"):
        return keys if has(text, "highest", "lowest", "rates") else (*keys, years[-1])
    length = _PERIOD.search(text)
    is_whole = has(text, "whole_time") or (length and abs(int(length[1]) - len(years)) <= 1)
    return (years[0], years[-1]) if is_whole and not (keys or named) else keys


def is_of_each(wording: str, mentions: Sequence[Mention]) -> bool:
    """ "Oslo and Lima both have 5" is wrong if either hasn't."""
    links = [wording[a.span[1] : b.span[0]] for a, b in pairwise(mentions)]
    is_list = all(re.fullmatch(r"[\"”]?,? (?:and )?(?:the )?[\"“]?", link) for link in links)
    is_named = bool(links) and not any(mention.key.isdigit() for mention in mentions)
    return is_named and is_list and has(wording, "distributing")


def joined_series(figure: Figure, text: str, mentions: Sequence[Mention]) -> tuple[str, ...]:
    """The two answers of "40% say a lot or some", which is their sum."""
    for a, b in pairwise(mentions):
        is_pair = a.key != b.key and {a.key, b.key} <= figure.columns.keys() - set(figure.keys)
        is_answer = not (a.key.isdigit() or b.key.isdigit() or has(text, "distributing"))
        if is_pair and is_answer and text[a.span[1] : b.span[0]].strip(' "“”') == "or":
            return a.key, b.key
    return ()


def owners(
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
    beside = mentions if len(amounts) == 1 else own if is_alone else ()
    columns = [mention for mention in beside if mention.key not in figure.keys]
    mentions = [mention for mention in mentions if mention.key in figure.keys]
    if any(m.key.isdigit() and _is_vague(wording, m) for m in rows or mentions):
        return ()
    if re.search(r"(?i)\brespectively\b", wording):
        if len(mentions) != len(amounts):
            return ()
        return (mentions[[other.span for other in amounts].index(amount.span)].key,)
    if rows:
        # In "Oslo and Lima: 30 and 15" the nearest label isn't the first value's.
        are_listed = len(mentions) > 1 and mentions[-1].span[1] <= amounts[0].span[0]
        has_own_label = is_alone and not are_listed and (len(amounts) > 1 or len(mentions) == 1)
        return _keys_of([*(rows if has_own_label else mentions), *columns])
    if len(mentions) == 1 and re.fullmatch(r"\s*:", wording[: mentions[0].span[1] + 1]):
        return _keys_of([*mentions, *columns])
    if figure.slack and not mentions and figure.keys[:1] and figure.keys[0].isdigit():
        side = has(wording[start:end], "ending") - has(wording[start:end], "starting")
        if side and is_alone and not (extreme_in(wording) or _has_year(wording)):
            return tuple(figure.keys[:2] if side < 0 else figure.keys[-2:])
    # "In 2019, it was 40", but not "It peaked in 2019, and then fell to 40".
    earlier = [mention for mention in mentions if mention.span[1] <= start]
    is_plain = len(mentions) == len(earlier) == len(amounts) == 1 and not _has_year(wording)
    if is_plain and not has(wording[earlier[0].span[1] : end], "moving_on"):
        return _keys_of(mentions)
    return _keys_of(earlier) if _names_all(figure, wording[:end], earlier) else ()


def _has_year(wording: str) -> bool:
    return any(amount.is_year for amount in amounts_in(wording))


def _names_all(figure: Figure, wording: str, mentions: Sequence[Mention]) -> bool:
    """Whether what follows can only be of these: "Oslo and Lima are next, with 5 each"."""
    if not mentions or any(mention.key.isdigit() for mention in mentions):
        return False
    rest = wording[mentions[0].span[0] :]
    if has(rest, "others", "moving_on") or has(wording, "others", "value_negators"):
        return False
    return figure.is_single and not _NAME.search(rest) and not _NAME.match(wording)


def _is_vague(wording: str, year: Mention) -> bool:
    """ "In late 2019" and "since 2019" aren't the chart's value at 2019."""
    before, after = wording[: year.span[0]], wording[year.span[1] : year.span[1] + 2]
    is_span = re.match(r"[-–/]\d", after) or re.search(r"\d[-–/]$", before)
    return bool(is_span) or has(before[-16:], "vague_times", "months")
