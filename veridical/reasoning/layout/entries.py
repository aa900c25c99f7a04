"""Binds printed values to their labels: in rows, over an axis, under a heading or on a tile."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import median

from veridical.reasoning.layout.page import Page, Piece

_MAX_LABEL_LENGTH = 60
_MOST_HEADS = 80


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
    best = max(ways, key=lambda way: (sum(len(e.values) ** 0.9 for e in way), len(way)))
    if len(ways[-1]) >= max(0.75 * len(page.values), len(best)):
        best = ways[-1]
    if len(best) < 2 or 2 * sum(len(entry.values) for entry in best) <= len(page.values):
        return []
    sizes = Counter(len(entry.values) for entry in best)
    usual = max(sizes, key=lambda size: (sizes[size], size))
    bound = {value for entry in best for value in entry.values}
    loose = [value for value in page.values if value not in bound and value.line.sure]
    return [
        replace(entry, is_whole=len(entry.values) >= usual and not _is_near(entry, loose))
        for entry in best
    ]


def _is_near(entry: Entry, loose: Sequence[Piece]) -> bool:
    """A value that no label took may be this one's."""
    return any(
        abs(value.y - own.y) < 1.6 * own.height and abs(value.x - own.x) < 12 * own.height
        for value in loose
        for own in entry.values
    )


def headings_of(page: Page, entries: Sequence[Entry]) -> list[Entry]:
    """A table's columns, or a chart's series: each with one value of every full entry."""
    sizes = Counter(len(entry.values) for entry in entries if entry.is_whole)
    size = max(sizes, key=sizes.__getitem__, default=0)
    full = [entry for entry in entries if entry.is_whole and len(entry.values) == size]
    if size < 2 or len(full) < 2:
        return []
    heads = {entry.head for entry in entries}
    labels = [label for label in page.labels if label not in heads]
    if all(is_level(entry.head, entry.values[0], 0.8) for entry in full):
        found = _over_columns(labels, full)
    else:
        found = _legend(labels, full)
    return [
        Entry(head.text, head, tuple(entry.values[at] for entry in full))
        for head, at in found.items()
    ]


def _over_columns(labels: Sequence[Piece], rows: Sequence[Entry]) -> dict[Piece, int]:
    top, left = min(row.head.y for row in rows), max(row.head.x for row in rows)
    over = [h for h in labels if 0.5 * h.height < top - h.y < 4 * h.height and h.x > left]
    last = max(over, key=lambda head: head.y, default=None)
    rank = sorted((head for head in over if last and is_level(head, last)), key=lambda h: h.x)
    if _has_panels(rows, [label for label in labels if label.x > left]):
        return {}
    middles = [median(row.values[at].x for row in rows) for at in range(len(rows[0].values))]
    nearest = [min(middles, key=lambda x: abs(x - head.x)) for head in rank]
    if nearest == middles:
        return {head: at for at, head in enumerate(rank)}
    found = {}
    for head in rank:
        places = {tuple(_overlaps(head, value) for value in row.values) for row in rows}
        if len(places) == 1 and sum(hits := places.pop()) == 1:
            found[head] = hits.index(True)
    return found


def _has_panels(rows: Sequence[Entry], labels: Sequence[Piece]) -> bool:
    """Text in a wide gap between rows heads a second panel, whose columns are other ones."""
    gaps = list(pairwise(sorted(row.head.y for row in rows)))
    least = min(b - a for a, b in gaps)
    return any(b - a > 2 * least and a < label.y < b for a, b in gaps for label in labels)


def _legend(labels: Sequence[Piece], groups: Sequence[Entry]) -> dict[Piece, int]:
    """Bars side by side come in the order of a legend under them."""
    if any(is_piled(group.values) for group in groups):
        return {}
    foot = max(group.head.y for group in groups)
    under = [head for head in labels if 1.2 * head.height < head.y - foot < 5 * head.height]
    under = [head for head in under if head.y - min(h.y for h in under) < 2 * head.height]
    is_one_rank = all(is_level(head, under[0]) for head in under)
    if len(under) != len(groups[0].values) or not is_one_rank:
        return {}
    return {head: at for at, head in enumerate(sorted(under, key=lambda head: head.x))}


def is_level(a: Piece, b: Piece, reach: float = 0.5) -> bool:
    return abs(a.y - b.y) <= reach * max(a.height, b.height)


def is_piled(values: Sequence[Piece]) -> bool:
    """Whether some stand one over another, as the points of curves do, and so have no order."""
    return any(b.x - a.x < 0.6 * a.height for a, b in pairwise(values))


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
    heads.sort(key=lambda head: head.y)
    if heads:
        free = [label for label in free if not _is_heading(label, heads[0], free)]
    strays = _strays([owned[head] for head in heads])
    found: list[Entry] = []
    for head in heads:
        label, own = _wrapped(head, free), [v for v in owned[head] if v not in strays]
        over = found[-1] if found else None
        # A label of two lines may stand beside two bars.
        is_rest = over and head.text[0].islower() and over.label[0].isupper()
        if over and is_rest and 0.5 * head.height < head.y - over.head.y < 1.5 * head.height:
            label, head, own = f"{found.pop().label} {label}", over.head, [*over.values, *own]
        found.append(Entry(label, head, tuple(sorted(own, key=lambda value: value.x))))
    return found


def _is_heading(label: Piece, first: Piece, free: Sequence[Piece]) -> bool:
    """Over the first row and level with another heading, it is no part of that row's label."""
    return label.y < first.y and any(is_level(label, p, 0.3) and p.x1 > label.x2 for p in free)


def _strays(rows: Sequence[Sequence[Piece]]) -> set[Piece]:
    """Where values keep to columns, what one row alone has past them is a remark in the margin."""
    size = min(map(len, rows), default=0)
    rows = [sorted(row, key=lambda value: value.x) for row in rows]
    longer = [row for row in rows if len(row) > size]
    is_ruled = all(_is_aligned(a[at], b[at]) for a, b in pairwise(rows) for at in range(size))
    return {*longer[0][size:]} if is_ruled and len(longer) == 1 else set()


def has_stems(page: Page) -> bool:
    """A stem-and-leaf plot with no headings: rows that count up, each with its digits in order."""
    rows: list[list[Piece]] = []
    for value in sorted(page.values, key=lambda value: value.y):
        if rows and is_level(rows[-1][0], value):
            rows[-1].append(value)
        else:
            rows.append([value])
    texts = [[re.sub(r"[ ,|]", "", v.text) for v in sorted(row, key=lambda v: v.x)] for row in rows]
    stems = [int(row[0]) for row in texts if row[0].isdecimal()]
    leaves = ["".join(row[1:]) for row in texts]
    counts_up = len(stems) == len(rows) > 2 and all(b - a == 1 for a, b in pairwise(stems))
    is_ordered = all([*each] == sorted(each) for each in leaves)
    return counts_up and is_ordered and max(map(len, leaves)) > 2


def _wrapped(head: Piece, free: Sequence[Piece]) -> str:
    """With the lines just over and under it, which carry the label on."""
    near = [p for p in free if abs(p.y - head.y) < 1.1 * head.height and _is_aligned(p, head)]
    return " ".join(piece.text for piece in sorted([head, *near], key=lambda piece: piece.y))


def _stacks(labels: Sequence[Piece], values: Sequence[Piece]) -> list[Entry]:
    """Labels side by side along the foot, each with its values over it."""
    if not values:
        return []
    heights = sorted(value.y for value in values)
    foot = heights[-1 - len(heights) // 5]  # A legend may hold numbers too.
    below = [label for label in labels if label.y > foot + 0.5 * label.height]
    under = [a for a in below if any(a is not b and is_level(a, b) for b in below)]
    sizes = {a: sum(is_level(a, b) for b in under) for a in under[:_MOST_HEADS]}
    under = [label for label, size in sizes.items() if 2 * size > max(sizes.values())]
    first = min(under, key=lambda label: label.y, default=None)
    heads = sorted((h for h in under if first and is_level(h, first)), key=lambda head: head.x)
    if len(heads) < 2:
        return []
    gaps = [b.x - a.x for a, b in pairwise(heads)]
    pitch = min(median(gaps), 1.3 * min(gaps))
    free = [label for label in below if label not in heads]
    values = sorted((value for value in values if value.y < heads[0].y), key=lambda v: v.x)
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
