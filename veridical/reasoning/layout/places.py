"""Checks a value's place in the order of the printed ones: the second highest, or the very top."""

import re

from veridical.reasoning.languages.words import ORDINALS, pattern
from veridical.reasoning.layout.entries import is_piled
from veridical.reasoning.layout.figure import Figure, points
from veridical.reasoning.layout.meanings import meanings
from veridical.reasoning.layout.page import Piece
from veridical.reasoning.solver.decision import Decision, Fact
from veridical.reasoning.solver.quantities import Known, is_among
from veridical.reasoning.text.amounts import Amount
from veridical.reasoning.text.quoting import quoted

_PLACED = re.compile(rf"(?i)\b((?a:{'|'.join(ORDINALS)}))[ -](?={pattern('highest', 'lowest')})")
_LEAST_ROWS = 4


def place_in(text: str) -> tuple[int, str]:
    """The 2 of "second highest", or else 1, and the text without that word."""
    if not (match := _PLACED.search(text)):
        return 1, text
    return ORDINALS[match[1].lower()], text.replace(match[0], " " * len(match[0]), 1)


def at_place(figure: Figure, sign: int, place: int) -> Known | None:
    """Of one series. Equal values may share a place or not, and a total may be counted."""
    if not (figure.is_printed and figure.is_single and figure.series):
        return None
    every = figure.series[0]
    if not all(value.line.sure and len(value.sizes) == 1 for value in every):
        return None
    parts = [value for key in figure.rivals("") for value in figure.printed(key)]
    found: list[Piece] = []
    for values in (every, parts):
        ordered = sorted(values, key=lambda value: -sign * max(value.sizes))
        distinct = list({max(value.sizes): value for value in ordered}.values())
        found += [*ordered[place - 1 : place], *distinct[place - 1 : place]]
    if not found:
        return None
    said = f"the value in place {place} reads {quoted(found[0].text)}"
    return Known(points(found), Fact(said, (found[0].box,)))


def of_all(figure: Figure, amount: Amount, sign: int) -> Decision | None:
    """ "The largest bar" is the largest of every series, with or without the totals' row."""
    if len(figure.series) < 2 or not all(value.line.sure for value in figure.page.values):
        return None
    rows = figure.keys, figure.rivals("")
    groups = [[value for key in keys for value in figure.printed(key)] for keys in rows]
    best = [max(group, key=lambda value: sign * max(value.sizes)) for group in groups if group]
    said = f"the {'highest' if sign > 0 else 'lowest'} value reads {quoted(best[0].text)}"
    known = Known(points(best), Fact(said, (best[0].box,)))
    return is_among(meanings(amount, figure.page.units), [known])


def outdone(figure: Figure, key: str, amount: Amount, sign: int) -> Fact | None:
    """A value is no extreme, even of a group, if most of its own series goes beyond it."""
    own = [value for value in figure.printed(key) if amount.value in value.readings]
    rows = [entry.values for group in figure.entries.values() for entry in group if entry.is_whole]
    row = next((row for row in rows if len(own) == 1 and own[0] in row), None)
    if row is None or is_piled(row):
        return None
    if len(row) > 1 and all(sign * (max(v.sizes) - amount.value) <= 0 for v in row):
        return None  # It is the extreme of its own row.
    peers = [other[row.index(own[0])] for other in rows if len(other) == len(row)]
    beyond = [
        peer
        for peer in peers
        if peer.line.sure and all(sign * (size - amount.value) > 0 for size in peer.sizes)
    ]
    if len(peers) < _LEAST_ROWS or len(beyond) < 0.6 * len(peers):
        return None
    best = max(beyond, key=lambda peer: sign * max(peer.sizes))
    return Fact(f"the same series also reads {quoted(best.text)}", (own[0].box, best.box))
