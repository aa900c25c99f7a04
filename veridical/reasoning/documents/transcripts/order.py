"""Printed words that a transcript gives in the wrong place."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from veridical.reasoning.documents.transcripts.alignment import Alignment
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.documents.transcripts.printed import is_formula
from veridical.reasoning.documents.transcripts.transcript import Passage
from veridical.reasoning.layout.sheet import Cell
from veridical.reasoning.text.quoting import quoted

_MOST_SWAPPED, _LEAST_HOLD = 6, 2
"""Words: those that are moved, and those in place on each side of them."""


def is_in_sequence(alignment: Alignment) -> bool:
    """All of it, along the rows or down the blocks."""
    tied = _places(alignment, sorted(alignment.partners))
    return any(all(ranks[a] <= ranks[b] for a, b in pairwise(tied)) for ranks in alignment.ranks)


def is_shuffled(alignment: Alignment, passage: Passage) -> bool:
    """Some words of one printed line are in another order."""
    last = dict[Cell, int]()
    for at in _places(alignment, passage.words):
        if at < last.get(cell := alignment.pages.words[at].cell, at):
            return True
        last[cell] = at
    return False


def swaps(alignment: Alignment) -> Iterator[Objection]:
    """A few words from elsewhere, in a line that prints others there."""
    pages, partners = alignment.pages, alignment.partners
    for passage in alignment.transcript.passages:
        runs = _runs(alignment, passage)
        for before, said, after in zip(runs, runs[1:], runs[2:], strict=False):
            if min(len(before), len(after)) < _LEAST_HOLD or after[0] - before[-1] - 1 != len(said):
                continue
            ends = partners[before[-1]][-1], partners[after[0]][0]
            cells = {pages.words[at].cell for at in ends}
            gap = range(ends[0] + 1, ends[1])
            if (
                gap
                and max(len(gap), len(said)) <= _MOST_SWAPPED
                and all(cell.line.is_firm and not is_formula(cell) for cell in cells)
                and all(alignment.is_said[at] and pages.words[at].cell in cells for at in gap)
                and pages.letters(gap) != alignment.letters(said)
            ):
                parts = pages.parts(gap)
                seen = " ".join(part.text for part in parts)
                yield Objection(said, f"the page prints {quoted(seen)} there", parts, seen)


def _places(alignment: Alignment, said: Iterable[int]) -> list[int]:
    """Words that are tied as one count once."""
    tied = groupby(alignment.partners.get(at, ()) for at in said)
    return [at for places, _ in tied for at in places]


def _runs(alignment: Alignment, passage: Passage) -> list[range]:
    """Of said words that also follow each other on the page."""
    runs, partners = list[range](), alignment.partners
    for at in filter(partners.__contains__, passage.words):
        last, own = partners.get(at - 1) if runs else None, partners[at]
        goes_on = last and (
            last == own or any(ranks[own[0]] - ranks[last[-1]] == 1 for ranks in alignment.ranks)
        )
        runs.append(range(runs.pop().start if goes_on else at, at + 1))
    return runs
