"""Which differences between a transcript and the print are the transcript's fault."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from veridical.reasoning.documents.differences import Edit, clearness
from veridical.reasoning.documents.document import Document, Looking
from veridical.reasoning.documents.transcripts.alignment import Alignment, Difference
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.documents.transcripts.printed import could_read, is_formula
from veridical.reasoning.documents.transcripts.wording import Asked, is_mended
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.layout.sheet import Cell, Sheet
from veridical.reasoning.layout.spots import Spot
from veridical.reasoning.reader.tagger import Reader
from veridical.reasoning.text.quoting import quoted

_TWINS = str.maketrans("0l1", "oii")
_LIGATURES = re.compile("ff[il]?|f[il]|t[it]")
_SIGN = re.compile(r"[^\w\s.,:;!?()'\"‘’“”-]")
_MOST_MISSPELT, _MOSTLY = 2, 0.75
_SHORT_WORD, _ALIKE = 5, 70
_MOST_CLOSEUPS = 12
"""Lines of a page."""
_CLEAR, _BEYOND_DOUBT = 7.0, 12.0
"""Log odds, in the least of a closeup's views."""
_MORE_FOR_NOISE = 50.0
_CLEAN, _NOISY = 0.03, 0.25
"""The share of a page's words that differ, beside the one in question."""


@dataclass
class Changes:
    objections: list[Objection] = field(default_factory=list)
    unclear: set[int] = field(default_factory=set)
    """Said words that differ from the print as it was read, through either's fault."""


def changes(
    alignment: Alignment, asked: Asked, reader: Reader, document: Document
) -> Looking[Changes]:
    found, judge = Changes(), _Judge(alignment, asked, reader)
    suspects = defaultdict[Sheet, list[tuple[Difference, Spot]]](list)
    for each in alignment.differences:
        if judge.is_misread(each):
            continue
        found.unclear.update(each.said)
        if judge.is_telling(each):
            found.unclear.update(_blamed(each))
            words = [*each.around[:1], *each.printed, *each.around[1:]]
            spot = Spot("text", alignment.pages.parts(words))
            if all(part.sheet is spot.sheet and _is_well_read(part) for part in spot.parts):
                suspects[spot.sheet].append((each, spot))
    for sheet, own in suspects.items():
        if (noise := alignment.noise[sheet]) >= _NOISY:
            continue
        lines = {part.line.box: part.line for _, spot in own for part in spot.parts}
        clearest = sorted(lines.values(), key=lambda line: (line.is_exact, -line.score))
        closeups = yield from document.closeups(sheet, clearest[:_MOST_CLOSEUPS])
        for each, spot in own:
            least, most = clearness(judge.edits(each), spot, closeups)
            if most < 0:
                found.unclear.difference_update(_blamed(each))
            if (least := least - _MORE_FOR_NOISE * noise) >= _CLEAR:
                is_sure = asked.is_understood and noise <= _CLEAN and least >= _BEYOND_DOUBT
                found.objections.append(_objection(each, spot, is_sure and judge.is_grave(each)))
    return found


class _Judge:
    def __init__(self, alignment: Alignment, asked: Asked, reader: Reader) -> None:
        self._alignment, self._asked, self._reader = alignment, asked, reader
        self._pages, self._words = alignment.pages, alignment.transcript.words
        unprinted = [at for run in alignment.unprinted() for at in run]
        self._unprinted = {self._words[at].letters for at in unprinted}
        self._unsaid = {self._pages.letters(run) for run in alignment.unsaid()}

    def _sides(self, each: Difference) -> tuple[str, str]:
        return self._alignment.letters(each.said), self._pages.letters(each.printed)

    def _cells(self, each: Difference) -> list[Cell]:
        return [self._pages.words[at].cell for at in (*each.printed, *each.around)]

    def is_misread(self, each: Difference) -> bool:
        """By us: OCR takes an l for an I, and a PDF's own text may lack a ligature."""
        said, printed = self._sides(each)
        if self._cells(each)[0].line.is_exact:
            return bool(printed) and _LIGATURES.sub("", said) == printed
        return said.isalpha() and said.translate(_TWINS) == printed.translate(_TWINS)

    def _is_mended(self, each: Difference) -> bool:
        said, printed = self._sides(each)
        is_near = Levenshtein.distance(said, printed) <= 1 + len(said) // 3
        if not (is_near and said.isalpha() and printed.isalpha()):
            return False
        passage, words = self._words[each.said[0]].passage, self._pages.parts(each.printed)
        start, end = self._words[each.said[0]].place[0], self._words[each.said[-1]].place[1]
        spelt = passage.part.text[start:end], "".join(part.text for part in words)
        return is_mended(*spelt, self._reader)

    def is_telling(self, each: Difference) -> bool:
        """Whether it is a fault, if the print is as it was read."""
        (said, printed), cells = self._sides(each), self._cells(each)
        is_exact = all(cell.line.is_exact for cell in cells)
        are_words = all(side.isalpha() and len(side) > 3 for side in (said, printed))
        beside = range(max(0, each.said.start - 1), min(len(self._words), each.said.stop + 1))
        if (
            self._asked.allows_changes
            or any(self._words[at].sort != "text" for at in (beside if each.around else each.said))
            or (any(map(is_formula, cells)) and not are_words)
            or not could_read(said + printed, is_exact)
            or (printed in self._unprinted and (said in self._unsaid or not said))
        ):
            return False
        if each.around:
            return self._is_a_lone_word(each, is_exact)
        if said.translate(_TWINS) == printed.translate(_TWINS):
            return False
        if self._is_the_same_number(each) or self._may_be_misplaced(each):
            return False
        if said.isdecimal() != printed.isdecimal() and (said.isalpha() or printed.isalpha()):
            return False
        is_slight = max(len(said), len(printed)) == 1 and said.isalpha() and not is_unspaced(said)
        if is_slight or self._is_cut_short(each, is_exact) or self._may_be_worn(each):
            return False
        return self._asked.is_verbatim or not self._is_mended(each)

    def is_grave(self, each: Difference) -> bool:
        """Another number or another word, and not just another spelling."""
        said, printed = self._sides(each)
        is_other = not said.isalpha() or Levenshtein.distance(said, printed) > _MOST_MISSPELT
        if each.around or not is_other or self._is_mended(each):
            return False
        return len(self._words[each.said[0]].passage.words) > len(each.said)  # Else it has no hold.

    def _may_be_worn(self, each: Difference) -> bool:
        """Faded or stamped print looks like other letters in every view, and may lose a word."""
        if all(cell.line.is_firm for cell in self._cells(each)):
            return False
        said, printed = self._sides(each)
        likeness = fuzz.partial_ratio if min(len(said), len(printed)) > _SHORT_WORD else fuzz.ratio
        is_alike = said.isalpha() and likeness(said, printed) >= _ALIKE
        return is_alike or len({self._words[at].passage for at in each.said}) > 1

    def _may_be_misplaced(self, each: Difference) -> bool:
        """Where much of the page is left out, unlike words may stand side by side by chance."""
        sheet, sides = self._cells(each)[0].sheet, self._sides(each)
        is_enclosed = self._alignment.neighbours(each.said) == (
            each.printed[0] - 1,
            each.printed[-1] + 1,
        )
        is_alike = Levenshtein.normalized_similarity(*sides) > 0.6
        return not (is_enclosed or is_alike or self._alignment.shares[sheet] >= _MOSTLY)

    def _is_the_same_number(self, each: Difference) -> bool:
        """0.40 and 0.4, or 05 and 5."""
        (said, printed), first = self._sides(each), self._pages.words[each.printed[0]]
        is_fraction = len(printed) < 3 and first.cell.text[: first.start].endswith((".", ","))
        bare = str.rstrip if is_fraction else str.lstrip
        return (
            said.isdecimal() and len(said + printed) < 4 and bare(said, "0") == bare(printed, "0")
        )

    def _is_cut_short(self, each: Difference, is_exact: bool) -> bool:
        """At the end of a line or of a page, or by a large initial."""
        (said, printed), first, last = self._sides(each), each.printed[0], each.printed[-1]
        opens = self._pages.cells[self._pages.words[first].cell][0] == first
        closes = self._pages.cells[self._pages.words[last].cell][-1] == last
        is_cut = (opens and said.endswith(printed)) or (closes and said.startswith(printed))
        return is_cut and not (is_exact and said.isdecimal())

    def _is_a_lone_word(self, each: Difference, is_exact: bool) -> bool:
        """That is added or dropped. Not a footnote's mark, a speck, or a sign that is spelt out."""
        letters = "".join(self._sides(each))
        before, after = (self._pages.words[at] for at in each.around)
        is_in_line = before.cell is after.cell
        if each.said:
            if not (is_in_line or is_exact) or self._words[each.said[0]].passage.is_row:
                return False
            if _SIGN.search(before.cell.text[before.end : after.start if is_in_line else None]):
                return False
            word = self._words[each.said[0]]
            lead = word.passage.part.text[word.place[0] - 1 : word.place[0]]
        elif not self._asked.is_whole:
            return False
        else:
            printed = self._pages.words[each.printed[0]]
            lead = printed.cell.text[printed.start - 1 : printed.start]
        if letters.isdecimal():
            return is_in_line and lead == " " and len(letters) > 2
        return len(letters) > 1 and (is_in_line or lead in ("", " "))

    def edits(self, each: Difference) -> list[Edit]:
        said, printed = self._sides(each)
        shift = len(self._pages.letters(each.around[:1]))
        return [
            Edit(shift + op.src_start, shift + op.src_end, said[op.dest_start : op.dest_end])
            for op in Levenshtein.opcodes(printed, said)
            if op.tag != "equal"
        ]


def _blamed(each: Difference) -> range:
    """For a word that is dropped, the one before it."""
    return each.said or range(each.said.start - 1, each.said.start)


def _is_well_read(part: Cell) -> bool:
    """OCR may turn a short line over, and a closeup then does too."""
    return part.line.is_exact or (part.line.sure and part.line.turn == part.sheet.turn)


def _objection(each: Difference, spot: Spot, is_sure: bool) -> Objection:
    parts = [_widened(part) for part in spot.parts]
    seen = " ".join(part.text for part in parts)
    return Objection(_blamed(each), f"the page prints {quoted(seen)} there", parts, seen, is_sure)


def _widened(part: Cell) -> Cell:
    """To the spaces on each side, so that "50" is shown as "12.50"."""
    home, text = part.sheet.home(part)[0], part.line.text
    if is_unspaced(home.text):
        return part.sheet.cut(
            part.line, max(home.start, part.start - 3), min(home.end, part.end + 3)
        )
    end = text.find(" ", part.end, home.end)
    start = max(home.start, text.rfind(" ", home.start, part.start) + 1)
    return part.sheet.cut(part.line, start, home.end if end < 0 else end)
