"""Binds printed values to their labels: in rows, over an axis, under a heading or on a tile."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from veridical.reasoning.figures.page import Page, Piece

_MAX_LABEL_LENGTH = 60


@dataclass(frozen=True, eq=False)
class Entry:
    label: str
    head: Piece
    values: tuple[Piece, ...]
    is_whole: bool = True
    """False if it has fewer values than its peers, so that OCR may have missed one."""


def entries_of(page: Page) -> list[Entry]:
    """By the one arrangement that accounts for the most values. Empty if none accounts for half."""
    labels = [piece for piece in page.labels if len(piece.text) <= _MAX_LABEL_LENGTH]
    ways = [_rows(labels, page.values), _stacks(labels, page.values), _tiles(labels, page.values)]
    best = max(ways, key=lambda way: (sum(len(entry.values) for entry in way), len(way)))
    if len(best) < 2 or 2 * sum(len(entry.values) for entry in best) < len(page.values):
        return []
    sizes = Counter(len(entry.values) for entry in best)
    usual = max(sizes, key=lambda size: (sizes[size], size))
    return [replace(entry, is_whole=len(entry.values) >= usual) for entry in best]


def headings_of(page: Page, rows: Sequence[Entry]) -> list[Entry]:
    """A table's columns: a heading that stands over exactly one value of every row."""
    full = [row for row in rows if row.is_whole and len(row.values) > 1]
    if len(full) < 2 or any(not is_level(row.head, row.values[0]) for row in full):
        return []
    top, found = min(row.head.y for row in rows), []
    for head in page.labels:
        if 0.5 * head.height < top - head.y < 4 * head.height:
            under = [[value for value in row.values if _overlaps(head, value)] for row in full]
            places = {row.values.index(v[0]) for row, v in zip(full, under, strict=True) if v}
            if all(len(values) == 1 for values in under) and len(places) == 1:
                found.append(Entry(head.text, head, tuple(values[0] for values in under)))
    return found


def is_level(a: Piece, b: Piece, reach: float = 0.5) -> bool:
    return abs(a.y - b.y) <= reach * max(a.height, b.height)


def _overlaps(a: Piece, b: Piece) -> bool:
    return a.x1 < b.x2 and b.x1 < a.x2


def _is_aligned(a: Piece, b: Piece) -> bool:
    return min(abs(a.x1 - b.x1), abs(a.x2 - b.x2), abs(a.x - b.x)) <= 0.5 * min(a.height, b.height)


def _rows(labels: Sequence[Piece], values: Sequence[Piece]) -> list[Entry]:
    """Labels one under another, each with its values to the right."""
    owned: dict[Piece, list[Piece]] = {}
    for value in values:
        left = [head for head in labels if is_level(head, value, 0.8) and head.x < value.x1]
        left = [head for head in left if len(head.text) > 1] or left
        if left:
            nearest = min(left, key=lambda head: abs(head.y - value.y))
            first = min((h for h in left if is_level(h, nearest, 0.3)), key=lambda h: h.x1)
            between = [h for h in left if is_level(h, nearest, 0.3) and h is not first]
            # Two lists side by side: a label that follows a value begins a new row.
            later = [h for h in between if any(first.x < v.x < h.x for v in owned.get(first, ()))]
            owned.setdefault(max(later, key=lambda h: h.x1, default=first), []).append(value)
    heads = [a for a in owned if any(a is not b and _is_aligned(a, b) for b in owned)]
    free = [label for label in labels if label not in owned]
    return [
        Entry(_wrapped(head, free), head, tuple(sorted(owned[head], key=lambda value: value.x)))
        for head in heads
    ]


def _wrapped(head: Piece, free: Sequence[Piece]) -> str:
    """With the lines just over and under it, which carry the label on."""
    near = [p for p in free if abs(p.y - head.y) < 1.1 * head.height and _is_aligned(p, head)]
    return " ".join(piece.text for piece in sorted([head, *near], key=lambda piece: piece.y))


def _stacks(labels: Sequence[Piece], values: Sequence[Piece]) -> list[Entry]:
    """Labels side by side along the foot, each with its values over it."""
    if not values:
        return []
    foot = max(value.y for value in values)
    under = [label for label in labels if label.y > foot + 0.5 * label.height]
    first = min(under, key=lambda label: label.y, default=None)
    heads = sorted((h for h in under if first and is_level(h, first)), key=lambda head: head.x)
    if len(heads) < 2:
        return []
    gaps = [b.x - a.x for a, b in pairwise(heads)]
    pitch = min(median(gaps), 1.3 * min(gaps))
    free = [label for label in under if label not in heads]
    found = []
    for head in heads:
        own = tuple(value for value in values if abs(value.x - head.x) < 0.5 * pitch)
        # Values that lean to one side belong to points between the labels.
        if own and abs(min(v.x for v in own) + max(v.x for v in own) - 2 * head.x) < 0.5 * pitch:
            found.append(Entry(_wrapped(head, free), head, own))
    return found


def _tiles(labels: Sequence[Piece], values: Sequence[Piece]) -> list[Entry]:
    """A value right over or under its label, and clearly nearer to it than to another."""
    owned: dict[Piece, list[Piece]] = {}
    for value in values:
        gaps = [
            (abs(head.y - value.y) - (head.height + value.height) / 2, at)
            for at, head in enumerate(labels)
            if _overlaps(head, value) and not is_level(head, value)
        ]
        (gap, at), (next_gap, _) = sorted([*gaps, (1e9, -1), (1e9, -1)])[:2]
        is_clear = at >= 0 and next_gap > 1.4 * gap + 0.3 * value.height
        if is_clear and gap < 1.8 * value.height and _is_aligned(labels[at], value):
            owned.setdefault(labels[at], []).append(value)
    found = [Entry(head.text, head, tuple(own)) for head, own in owned.items() if len(own) == 1]
    over = [entry for entry in found if entry.head.y < entry.values[0].y]
    return max(over, [entry for entry in found if entry not in over], key=len)
