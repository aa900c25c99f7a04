"""Finds the stretches that two texts share, in any order and whatever their spaces."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

LEAST_TILE = 10
"""In letters."""
_LONGEST_TILE = 4000
_LONG, _SPARSELY = 100, 8
"""Deep within a tile, only every so many words look for another."""
_REACH = 2
"""The third time that a phrase is said is held against the first to fifth that it is printed."""


class Stream:
    """Words run together."""

    def __init__(self, words: Sequence[str]) -> None:
        self.text, self.starts = "".join(words), [0, *accumulate(map(len, words))]
        self.index = {start: at for at, start in enumerate(self.starts)}
        """Of the word that starts at a letter."""

    def openings(self) -> Iterator[tuple[int, str]]:
        last = len(self.text) - LEAST_TILE
        return ((at, self.text[at : at + LEAST_TILE]) for at in self.starts if at <= last)


class Tile(NamedTuple):
    """Letters of the said stream. They are printed `shift` further on."""

    start: int
    end: int
    shift: int


def tiles(said: Stream, printed: Stream) -> Iterator[Tile]:
    """Each is as long as it can be. A word has a fixed number of tries, so the cost is linear."""
    places = defaultdict[str, list[int]](list)
    for at, key in printed.openings():
        places[key].append(at)
    times, done = Counter[str](), dict[int, int]()
    long_end = 0
    for count, (start, key) in enumerate(said.openings()):
        if not (own := places.get(key)):
            continue
        rank = min(times[key], max(0, len(own) - 1 - _REACH))
        times[key] += 1
        if start < long_end - _LONG and count % _SPARSELY:
            continue
        for at in own[max(0, rank - _REACH) : max(rank, _REACH) + _REACH + 1]:
            if (reached := done.get(shift := at - start, 0)) <= start:
                back = min(start - reached, at, _LONGEST_TILE)
                before = said.text[start - back : start], printed.text[at - back : at]
                after = (
                    said.text[start : start + _LONGEST_TILE],
                    printed.text[at : at + _LONGEST_TILE],
                )
                done[shift] = start + Prefix.similarity(*after)
                long_end = max(long_end, done[shift])
                yield Tile(start - Postfix.similarity(*before), done[shift], shift)


def steps(tile: Tile, said: Stream, printed: Stream) -> list[tuple[range, range]]:
    """The tile, cut wherever a word starts on both sides: the said words, and the printed ones."""
    starts = range(bisect_left(said.starts, tile.start), bisect_right(said.starts, tile.end))
    both = ((at, printed.index.get(said.starts[at] + tile.shift)) for at in starts)
    cuts = [(at, there) for at, there in both if there is not None]
    return [(range(a, b), range(c, d)) for (a, c), (b, d) in pairwise(cuts)]
