"""Text that a transcript invents or repeats."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from veridical.reasoning.documents.transcripts.alignment import Alignment
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.documents.transcripts.printed import FORMULA, could_read
from veridical.reasoning.documents.transcripts.transcript import Passage
from veridical.reasoning.documents.transcripts.wording import Asked, remarking
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.layout.sheet import Cell, Sheet
from veridical.reasoning.text.question import Question

_LEAST_REPEATED, _LEAST_LOOP, _LEAST_SURE_LOOP = 8, 12, 24
"""Words."""
_LOOP_TURNS = 3
_LEAST_INVENTED_WORDS, _LEAST_LETTERS = 3, 7
_REMARK, _SURELY_A_REMARK = 0.5, 0.95
_MOST_READINGS = 100
_MOST_NOISE = 0.15
_GRAM, _LETTERS_A_WORD, _MOSTLY = 4, 4, 0.8


def grams(letters: str) -> set[str]:
    return {letters[at : at + _GRAM] for at in range(len(letters) - _GRAM + 1)}


@dataclass
class _Left:
    """What is printed, and isn't said."""

    grams: set[str] = field(default_factory=set)
    unsure: list[Cell] = field(default_factory=list)


class Additions:
    def __init__(self, alignment: Alignment, asked: Asked, question: Question) -> None:
        self._alignment, self._asked, self._question = alignment, asked, question
        self._words, self._pages = alignment.transcript.words, alignment.pages
        self._readings = 0
        self.remarks: set[Passage] = set()
        """They speak of the page, and don't claim to be on it."""
        self.loops: list[Objection] = []
        self.inventions: list[Objection] = []
        """Both hold only once all of the document has been read."""
        self.unplaced = 0
        """How many other words are on none of these pages."""
        for run in alignment.unprinted():
            said = [at for at in run if self._words[at].sort == "text"]
            if said and (loop := self._loop(run, said)):
                self.loops.append(loop)
            else:
                self.inventions += self._invented(run)

    def _is_printed(self, said: Sequence[int]) -> bool:
        return sum(at in self._alignment.repeats for at in said) >= _MOSTLY * len(said)

    def _loop(self, run: range, said: Sequence[int]) -> Objection | None:
        words, repeats = self._words, self._alignment.repeats
        pairs = {(words[at].letters, words[at - 1].letters) for at in said}
        is_looping = len(said) >= max(_LEAST_LOOP, _LOOP_TURNS * len(pairs))
        if is_printed := self._is_printed(said):
            is_repeated = is_looping or self._is_doubled(run)
        else:  # OCR may have missed a table's noughts, or a refrain in a script that it lacks.
            is_read = could_read(self._alignment.letters(said), self._pages.is_exact)
            is_slight = words[run[0]].passage.is_row and len(said) < 2 * _LEAST_SURE_LOOP
            is_repeated = is_looping and is_read and not is_slight and bool(self._near(run))
        if not is_repeated:
            return None
        places = sorted({repeats[at] for at in said if at in repeats})
        parts = self._pages.parts(places) or self._near(run)
        is_sure = is_looping and is_printed and len(said) >= _LEAST_SURE_LOOP
        is_sure &= self._asked.is_understood
        return Objection(run, "the page doesn't repeat that so often", parts, is_sure=is_sure)

    def _is_doubled(self, run: range) -> bool:
        """A heading may come twice, and a table's cell for each row that it spans."""
        size, letters, first = len(run), self._alignment.letters, self._words[run[0]].passage
        starts = (at for at in (run.start - size, run.stop) if 0 <= at <= len(self._words) - size)
        is_beside = any(letters(range(at, at + size)) == letters(run) for at in starts)
        if first.is_row:
            is_doubled = is_beside and size >= len(first.words)
        else:
            least = _LEAST_INVENTED_WORDS if is_beside else _LEAST_REPEATED
            is_doubled = size >= least and not first.is_heading
        return is_doubled and self._asked.is_plain and not self._may_be_unread(run, run)

    def _invented(self, run: range) -> Iterator[Objection]:
        is_after_lead_in = False
        for passage, own in groupby(run, lambda at: self._words[at].passage):
            said = [at for at in own if self._words[at].sort == "text"]
            if self._is_remark(passage, run, is_after_lead_in):
                self.remarks.add(passage)
                is_after_lead_in |= passage.is_heading and run.start > 0
            elif said and self._is_enough(passage, said):
                self.unplaced += len(said)
                if not self._may_be_unread(found := range(said[0], said[-1] + 1), run):
                    yield Objection(found, "the page doesn't print that", self._near(run))

    def _is_remark(self, passage: Passage, run: range, is_after_lead_in: bool) -> bool:
        if passage.words.start < run.start or passage.words.stop > run.stop or passage.is_row:
            return False
        if all(self._words[at].sort == "aside" for at in passage.words):
            return True
        tied = (at for at in (run.start - 1, run.stop) if at in self._alignment.partners)
        beside = (self._words[at].passage for at in tied)
        is_in_line = any((each.part, each.line) == (passage.part, passage.line) for each in beside)
        is_set_off = passage.text.strip("*_ ").startswith("(") or passage.text.endswith((":", "："))
        if is_set_off or (is_after_lead_in and not is_in_line):
            return True
        self._readings += 1
        least = _SURELY_A_REMARK if is_in_line else _REMARK
        is_read = self._readings <= _MOST_READINGS
        return is_read and remarking(passage.text, self._question.reader) >= least

    def _is_enough(self, passage: Passage, said: Sequence[int]) -> bool:
        """OCR overlooks a word here and there, and a model adds headings of its own."""
        letters = self._alignment.letters(said)
        is_read = could_read(letters, self._pages.is_exact) and not FORMULA.search(passage.text)
        if not is_read or self._is_printed(said) or len(letters) < _LEAST_LETTERS:
            return False
        if len(said) == len(passage.words) > 1 and letters in self._prompt:
            return True  # The prompt's example.
        if passage.is_row:
            return len(said) >= len(passage.words) - 1 > 1 and not letters.isalpha()
        is_enough = len(said) >= _LEAST_INVENTED_WORDS and len(letters) >= 2 * _LEAST_LETTERS
        return is_enough and not passage.is_heading

    @cached_property
    def _prompt(self) -> str:
        return folded(self._question.text + self._question.instructions)

    def _near(self, run: range) -> tuple[Cell, ...]:
        return self._pages.parts(at for at in self._alignment.neighbours(run) if at is not None)

    @cached_property
    def _left(self) -> dict[Sheet | None, _Left]:
        """On each page, and on all."""
        left = defaultdict[Sheet | None, _Left](_Left)
        for run in self._alignment.unsaid():
            [part] = self._pages.parts(run)
            for own in (left[part.sheet], left[None]):
                own.grams |= grams(self._pages.letters(run))
                own.unsure += [] if part.line.sure else [part]
        return left

    def _may_be_unread(self, said: range, run: range) -> bool:
        """It may be handwriting or poor print, of which OCR made something else."""
        found, size = grams(self._alignment.letters(said)), len(run) * _LETTERS_A_WORD
        near = self._near(run)
        sheets = {part.sheet for part in near}
        for left in (self._left[sheet] for sheet in sheets or [None]):
            if len(found & left.grams) > 0.6 * len(found):
                return True
            rooms = [
                (_room(each), len(near) < 2 or _is_between(each, *near)) for each in left.unsure
            ]
            if sum(room if is_there else room / 4 for room, is_there in rooms) >= size / 2:
                return True
        return any(self._alignment.noise[sheet] > _MOST_NOISE for sheet in sheets)


def _room(cell: Cell) -> float:
    """For how many letters."""
    return max(len(cell.text), 2 * (cell.x2 - cell.x1) / cell.height)


def _is_between(cell: Cell, before: Cell, after: Cell) -> bool:
    if before.sheet is not after.sheet or after.y < before.y - before.height:
        return True
    return before.y - before.height < cell.y < after.y + after.height
