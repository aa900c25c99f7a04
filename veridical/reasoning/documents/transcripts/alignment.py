"""Ties each word of a transcript to a printed one, and each printed word to at most one."""

import heapq
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress, groupby, takewhile

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from veridical.reasoning.documents.transcripts.printed import Print
from veridical.reasoning.documents.transcripts.tiles import LEAST_TILE, Stream, Tile, steps, tiles
from veridical.reasoning.documents.transcripts.transcript import Transcript
from veridical.reasoning.layout.sheet import Cell, Sheet

_MOST_GAP, _NEARBY = 200, 300
_MOST_CELL_WORDS, _MOST_REPLACED = 8, 4
_LEAST_ALIKE, _LEAST_ALIKE_ELSEWHERE = 55, 75
_STRAY, _PRIOR_WORDS = 0.3, 20
_LEAST_LONE_LETTERS, _LEAST_REPEATED_LETTERS = 6, 16


@dataclass(frozen=True)
class Difference:
    """Words that stand in the place of others. Within a line, either side may be empty."""

    said: range
    printed: tuple[int, ...]
    around: tuple[int, ...] = ()
    """Where a side is empty: the printed words before and after."""


class Alignment:
    """Long stretches are tied first, then what lies between them, then what lies about."""

    def __init__(self, transcript: Transcript, pages: Print) -> None:
        self.transcript, self.pages = transcript, pages
        self.partners: dict[int, Sequence[int]] = {}
        """For each said word that is printed, or differs from what is, the printed words."""
        self.is_said = bytearray(len(pages.words))
        self.repeats: dict[int, int] = {}
        """Said words whose place on the page others took, with that place."""
        self.differences: list[Difference] = []
        self.orders = [range(len(pages.words)), pages.down]
        self.ranks = [{word: at for at, word in enumerate(order)} for order in self.orders]
        self.shares: dict[Sheet, float] = {}
        """Of each page's words, those that are said."""
        self.noise: dict[Sheet, float] = {}
        """Those that differ, but for one. If many do, it is likely our reading that is poor."""

    @classmethod
    def of(cls, transcript: Transcript, pages: Print) -> Generator[None, object, "Alignment"]:
        """It pauses as it goes."""
        own = cls(transcript, pages)
        yield from own._tile()
        for step in (
            partial(own._between, is_within_line=True),
            own._whole_cells,
            partial(own._between, is_within_line=False),
            own._beside,
            own._alike,
            own._untie_strays,
            own._within_lines,
            own._tally,
        ):
            yield None
            step()
        return own

    def _tally(self) -> None:
        sheets = [word.cell.sheet for word in self.pages.words]
        printed, said = Counter(sheets), Counter(compress(sheets, self.is_said))
        differing = Counter(sheets[each.printed[0]] for each in self.differences if each.printed)
        self.shares = {sheet: said[sheet] / count for sheet, count in printed.items()}
        self.noise = {s: max(0, differing[s] - 1) / (said[s] + _PRIOR_WORDS) for s in printed}

    def letters(self, said: Iterable[int]) -> str:
        return "".join(self.transcript.words[at].letters for at in said)

    def unprinted(self) -> list[range]:
        """The runs of said words that have no place."""
        runs = _runs(range(len(self.transcript.words)), lambda at: at not in self.partners)
        return [range(run[0], run[-1] + 1) for run in runs]

    def unsaid(self) -> list[list[int]]:
        """The runs of printed words that nothing stands for, each within a cell."""
        cells = self.pages.cells.values()
        return [run for words in cells for run in _runs(words, lambda at: not self.is_said[at])]

    def neighbours(self, said: range) -> tuple[int | None, int | None]:
        """The places of the words before and after."""
        before, after = self.partners.get(said.start - 1), self.partners.get(said.stop)
        return before[-1] if before else None, after[0] if after else None

    def _tie(self, said: Iterable[int], printed: Sequence[int]) -> None:
        self.partners |= dict.fromkeys(said, printed)
        for at in printed:
            self.is_said[at] = True

    def _tile(self) -> Generator[None, object, None]:
        said = Stream([word.letters for word in self.transcript.words])
        streams = [Stream([self.pages.words[at].letters for at in o]) for o in self.orders]
        waiting = [
            (tile.start - tile.end, tile, way)
            for way, stream in enumerate(streams)
            for tile in tiles(said, stream)
        ]
        heapq.heapify(waiting)
        is_tied = bytearray(len(said.text))
        while waiting:
            size, tile, way = heapq.heappop(waiting)
            if is_tied.count(0, tile.start, tile.end) < LEAST_TILE:
                continue
            yield None
            order, free = self.orders[way], []
            cut = [(own, order[p.start : p.stop]) for own, p in steps(tile, said, streams[way])]
            for own, printed in cut:
                if any(at in self.partners for at in own):
                    continue
                if not any(self.is_said[at] for at in printed):
                    free.append((own, printed))
                elif -size >= _LEAST_REPEATED_LETTERS and own[0] not in self.repeats:
                    self.repeats |= dict.fromkeys(own, printed[0])
            if len(free) == len(cut) and sum(len(self.letters(o)) for o, _ in cut) >= LEAST_TILE:
                for own, printed in cut:
                    self._tie(own, printed)
                start, end = said.starts[cut[0][0].start], said.starts[cut[-1][0].stop]
                is_tied[start:end] = b"\1" * (end - start)
            elif len(free) < len(cut):
                for first, last in _joined(own for own, _ in free):
                    start, end = said.starts[first], said.starts[last]
                    heapq.heappush(waiting, (start - end, Tile(start, end, tile.shift), way))

    def _gap(self, before: int | None, after: int | None) -> Sequence[int] | None:
        """The printed words between the two, if none of them is said."""
        if before is None or after is None:
            return None
        gaps = (
            order[ranks[before] + 1 : ranks[after]]
            for order, ranks in zip(self.orders, self.ranks, strict=True)
            if 0 < ranks[after] - ranks[before] <= _MOST_GAP
        )
        return min(
            (g for g in gaps if not any(self.is_said[at] for at in g)), key=len, default=None
        )

    def _between(self, is_within_line: bool) -> None:
        words = self.pages.words
        for said in self.unprinted():
            before, after = self.neighbours(said)
            if (gap := self._gap(before, after)) and len(said) <= _MOST_GAP:
                cells = {words[at].cell for at in (before, after) if at is not None}
                if not is_within_line or all(words[at].cell in cells for at in gap):
                    self._compare(said, gap)

    def _whole_cells(self) -> None:
        """Short ones, which a form or a table may give in any order."""
        places = defaultdict[str, list[list[int]]](list)
        for run in self.unsaid():
            places[self.pages.letters(run)].append(run)
        for said in self.unprinted():
            start, near = said.start, next(filter(None, self.neighbours(said)), 0)
            while start < said.stop:
                ends = range(min(said.stop, start + _MOST_CELL_WORDS), start, -1)
                end = next((e for e in ends if places.get(self.letters(range(start, e)))), None)
                if end is not None:
                    own = places[self.letters(range(start, end))]
                    at = bisect_left(own, [near])
                    closest = range(max(0, at - 1), min(len(own), at + 1))
                    run = own.pop(min(closest, key=lambda each: abs(own[each][0] - near)))
                    self._tie(range(start, end), run)
                    near = run[-1]
                start = end or start + 1

    def _beside(self) -> None:
        """What follows or precedes a tied word in both texts, as far as its cell goes."""
        for step in (1, -1):
            for order, ranks in zip(self.orders, self.ranks, strict=True):
                for said in self.unprinted():
                    if (tied := self.neighbours(said)[step < 0]) is None:
                        continue
                    places = range(ranks[tied] + step, len(order) if step > 0 else -1, step)
                    free = takewhile(lambda at: not self.is_said[at], (order[p] for p in places))
                    cell = next(groupby(free, lambda at: self.pages.words[at].cell), (None, ()))[1]
                    own = self._pieces(said)[-(step < 0)]
                    if (printed := list(cell)[::step]) and len(own) <= _MOST_GAP:
                        self._compare(own, printed, is_by_chance=True)

    def _alike(self) -> None:
        unsaid = self.unsaid()
        texts = [self.pages.letters(run) for run in unsaid]
        for run in self.unprinted():
            near = bisect_left(unsaid, [next(filter(None, self.neighbours(run)), 0)])
            for said in self._pieces(run):
                start, letters = max(0, near - _NEARBY), self.letters(said)
                if len(letters) >= _LEAST_LONE_LETTERS and len(said) <= _MOST_GAP:
                    choices, least = texts[start : near + _NEARBY], _LEAST_ALIKE_ELSEWHERE
                    if best := process.extractOne(
                        letters, choices, scorer=fuzz.ratio, score_cutoff=least
                    ):
                        texts[near := start + best[2]] = ""
                        self._compare(said, unsaid[near])

    def _untie_strays(self) -> None:
        """A sentence that isn't printed may share a word or two with what nothing else took."""
        strays = set[int]()
        for passage in self.transcript.passages:
            tied = [at for at in passage.words if at in self.partners]
            is_stray = len(self.letters(tied)) < _STRAY * len(self.letters(passage.words))
            if is_stray and len(passage.words) > _MOST_REPLACED and not passage.is_row:
                strays.update(tied)
        for there in [there for at in strays for there in self.partners.pop(at)]:
            self.is_said[there] = False
        self.differences = [each for each in self.differences if strays.isdisjoint(each.said)]

    def _within_lines(self) -> None:
        """A few words that are put into a line, or dropped from it."""
        words, count = self.transcript.words, len(self.transcript.words)
        added = {run.start: run for run in self.unprinted()}
        for said in (added.get(at, range(at, at)) for at in range(1, count)):
            before, after = self.neighbours(said)
            is_aside = bool(said) and words[said.start].sort == "aside"
            if before is None or after is None or is_aside or (not said and after - before == 1):
                continue
            gap, cells = (
                self._gap(before, after),
                {self.pages.words[at].cell for at in (before, after)},
            )
            if gap is None or bool(gap) == bool(said) or len(gap) + len(said) > _MOST_REPLACED:
                continue
            is_one_passage = words[said.start - 1].passage is words[said.stop].passage
            if (is_one_passage or len(cells) == 1) and all(
                self.pages.words[at].cell in cells for at in gap
            ):
                self.differences.append(Difference(said, tuple(gap), (before, after)))
                self._tie(said, gap or [before])

    def _pieces(self, said: range) -> list[range]:
        """Cut at the ends of passages, and of a table's cells."""
        words, cuts = self.transcript.words, [said.start]
        for at in said[1:]:
            last, word = words[at - 1], words[at]
            is_cut = last.passage is not word.passage
            if is_cut or "|" in word.passage.part.text[last.place[1] : word.place[0]]:
                cuts.append(at)
        return list(map(range, cuts, [*cuts[1:], said.stop]))

    def _compare(self, said: range, printed: Sequence[int], is_by_chance: bool = False) -> None:
        """Words that may stand side by side `is_by_chance` must be alike, or share a line."""
        if fuzz.ratio(self.letters(said), self.pages.letters(printed)) < _LEAST_ALIKE:
            if self._is_replaced(said, printed) and not (
                is_by_chance and len(said) != len(printed)
            ):
                self._differ(said, printed)
            return
        ours = [self.transcript.words[at].letters for at in said]
        theirs = [self.pages.words[at].letters for at in printed]
        blocks = []
        for is_equal, own in groupby(
            Levenshtein.opcodes(ours, theirs), lambda op: op.tag == "equal"
        ):
            first, *rest = own
            last = rest[-1] if rest else first
            block = said[first.src_start : last.src_end], printed[first.dest_start : last.dest_end]
            if is_equal:
                for at, place in zip(*block, strict=True):
                    self._tie([at], [place])
            elif block[0] and block[1]:
                blocks.append(block)
        for some, there in blocks:
            likeness = fuzz.ratio(self.letters(some), self.pages.letters(there))
            if likeness == 100:
                self._tie(some, there)
            elif likeness >= _LEAST_ALIKE or self._is_replaced(some, there):
                self._differ(some, there)

    def _is_replaced(self, said: range, printed: Sequence[int]) -> bool:
        """A few words, held in place by a neighbour in their own line, or by one on each side."""
        words, pages, neighbours = self.transcript.words, self.pages.words, self.neighbours(said)
        holds = [
            tied is not None and words[own].passage is words[other].passage and pages[tied].cell
            for tied, own, other in zip(
                neighbours, (said[0], said[-1]), (said[0] - 1, said.stop), strict=True
            )
        ]
        is_held = holds[0] is pages[printed[0]].cell or holds[1] is pages[printed[-1]].cell
        is_level = any(cell and _row(cell) == _row(pages[printed[0]].cell) for cell in holds)
        is_placed = is_level or (any(holds) and self._gap(*neighbours))
        is_between = is_placed and len(said) == len(printed)
        return max(len(said), len(printed)) <= _MOST_REPLACED and bool(is_held or is_between)

    def _differ(self, said: range, printed: Sequence[int]) -> None:
        self.differences.append(Difference(said, tuple(printed)))
        self._tie(said, printed)


def _row(cell: Cell) -> tuple[Sheet, int]:
    return cell.sheet, cell.sheet.home(cell)[1]


def _runs(places: Iterable[int], holds: Callable[[int], bool]) -> Iterator[list[int]]:
    return (list(run) for is_so, run in groupby(places, holds) if is_so)


def _joined(ranges: Iterable[range]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for each in ranges:
        start = joined.pop()[0] if joined and joined[-1][1] == each.start else each.start
        joined.append((start, each.stop))
    return joined
