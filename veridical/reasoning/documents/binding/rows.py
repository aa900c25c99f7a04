"""Finds the row of the page that each record of an answer stands for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from veridical.reasoning.documents.pages import NEAR, Page
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.layout.spots import Spot

_BY_DISTANCE = {0: 1, 1: 0.8, -1: 0.6, 2: 0.55, -2: 0.35, 3: 0.4, 4: 0.3}
_MOST_CANDIDATES = 30
_NAME, _AMOUNT, _SMALL = 2.5, 1.0, 0.3
_ENOUGH, _PLAINLY = 0.34, 0.8
_AS_GOOD = 0.9


@dataclass(eq=False)
class Record:
    values: list[FieldValue]
    name: FieldValue | None
    """The value that best says which row it is. A grid's rows have their keys."""
    page: Page | None = None
    row: int = 0
    rows: range = range(0)
    """Those that may hold its values."""
    found: dict[FieldValue, list[Spot]] = field(default_factory=dict)
    """In those rows, the nearest first."""
    near_name: Spot | None = None
    """What is printed, where its name only nearly is."""

    @cached_property
    def said(self) -> tuple[str, ...]:
        return tuple(value.text for value in self.values)


@dataclass(frozen=True)
class _Match:
    share: float
    page: Page
    row: int
    near_name: Spot | None


def place(records: Sequence[Record], pages: Sequence[Page], in_cents: bool) -> Iterator[None]:
    """A row goes to one record. Those that fit it plainly choose first, in their order."""
    used: set[tuple[Page, int]] = set()
    for least in (_PLAINLY, _ENOUGH):
        last = pages[0], -1
        unplaced: set[tuple[str, ...]] = set()
        for record in records:
            is_sought = not record.page and record.said not in unplaced
            if is_sought and (match := _best(record, pages, last, used, least, in_cents)):
                record.page, record.row, record.near_name = match.page, match.row, match.near_name
                used.add((match.page, match.row))
            if not record.page:
                unplaced.add(record.said)
            last = (record.page, record.row) if record.page else last
            yield None
    for page in {page for page, _ in used}:
        own = sorted((each for each in records if each.page is page), key=lambda each: each.row)
        edges = [-3, *(each.row for each in own), own[-1].row + 8]
        for before, record, after in zip(edges, own, edges[2:], strict=False):
            record.rows = range(max(before + 1, record.row - 2), min(after, record.row + 8))
            for value in record.values:
                spots = (s for s in _find(page, value, in_cents) if s.row in record.rows)
                record.found[value] = sorted(spots, key=lambda s: -nearness(s.row - record.row))


def nearness(rows_down: int) -> float:
    return _BY_DISTANCE.get(rows_down, 0.1 / abs(rows_down or 1))


def _find(page: Page, value: FieldValue, in_cents: bool) -> list[Spot]:
    if not value.is_filled:
        return []
    return [*(page.in_cents(value) if in_cents else ()), *page.find(value)]


def _best(
    record: Record,
    pages: Sequence[Page],
    last: tuple[Page, int],
    used: set[tuple[Page, int]],
    least: float,
    in_cents: bool,
) -> _Match | None:
    """Of rows that fit about as well, the first after the last record's."""
    start, matches = pages.index(last[0]), list[_Match]()
    for page in (*pages[start:], *pages[:start]):
        own = _matches(record, page, used if least < _PLAINLY else None, in_cents)
        matches += [each for each in own if each.share >= least and (page, each.row) not in used]
        if any(m.share >= _PLAINLY and (m.page is not last[0] or m.row > last[1]) for m in matches):
            break
    best = max((each.share for each in matches), default=0)
    good = [each for each in matches if each.share >= _AS_GOOD * best]
    later = (each for each in good if each.page is not last[0] or each.row > last[1])
    first = next(later, good[0] if good else None)
    # A record that takes two rows fits both.
    close = [m for m in good if first and m.page is first.page and 0 <= m.row - first.row <= 1]
    return max(close, key=lambda each: each.share, default=None)


def _matches(
    record: Record, page: Page, used: set[tuple[Page, int]] | None, in_cents: bool
) -> Iterator[_Match]:
    """With the rows that are `used`, it also takes a name that is only nearly there."""
    values = [
        *record.values,
        *([record.name] if record.name and record.name not in record.values else []),
    ]
    found = {value: _find(page, value, in_cents) for value in values}
    weights = {value: _weight(value, record) for value in values if value.is_filled}
    near, share = None, dict.fromkeys(values, 1.0)
    name = record.name
    is_sought = used is not None and name and not found[name] and name.letters[3:]
    if is_sought and name and (nearest := page.words.nearest(name.text, NEAR - 0.1)):
        share[name], near = nearest
        found[name] = [near]
    # Values that no page holds, such as a category, mustn't count against every row.
    whole = sum(w for v, w in weights.items() if found[v] or v is record.name or v.kind == "number")
    rows = {value: {spot.row for spot in spots} for value, spots in found.items()}
    telling = [
        rows[v] for v, w in weights.items() if w > _SMALL and len(rows[v]) <= _MOST_CANDIDATES
    ]
    for row in sorted(set().union(*telling)):
        named = record.name and {at for at in rows[record.name] if (page, at) not in (used or ())}
        if named and row not in named and any(row + step in named for step in (-2, -1, 1)):
            continue  # Where its name is, there it begins.
        score = sum(
            weight
            * share[value]
            * max((b for d, b in _BY_DISTANCE.items() if row + d in rows[value]), default=0)
            for value, weight in weights.items()
        )
        yield _Match(score / (whole or 1), page, row, near if near and near.row == row else None)


def _weight(value: FieldValue, record: Record) -> float:
    if value is record.name:
        return _NAME
    is_small = len(value.letters) <= 2 and not (value.numbers and value.numbers[0] > 9)
    is_whole_and_small = value.numbers and value.numbers[0] in range(4)
    return _SMALL if is_small or is_whole_and_small else _AMOUNT
