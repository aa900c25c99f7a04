"""Numbers whose digits are printed, with another sign or another decimal point."""

import re
from collections.abc import Iterator

from veridical.reasoning.documents.transcripts.alignment import Alignment
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.text.quoting import quoted

_NUMBER = re.compile(
    r"(?<![^\s|*])(?P<minus>[-−–])?[$€£¥]?(?P<digits>\d+(?:[.,]\d{3})*)"
    r"(?:[.,](?P<fraction>\d+))?[%€]?(?![^\s|*.,;])(?![.,]\S)"
)


def wrong_signs(alignment: Alignment) -> Iterator[Objection]:
    """OCR drops such marks, and seldom makes one up. So it must have read the one that differs."""
    words = alignment.transcript.words
    for passage in alignment.transcript.passages:
        starts = {words[at].place[0]: at for at in passage.words if words[at].sort == "text"}
        for said in _NUMBER.finditer(passage.part.text, *passage.place):
            first = starts.get(said.start("digits"), -1)
            if not (tied := alignment.partners.get(first)):
                continue
            word = alignment.pages.words[tied[0]]
            printed = _NUMBER.search(word.cell.text, max(0, word.start - 2))
            if not (printed and printed.start("digits") == word.start and word.cell.line.is_firm):
                continue
            if _differ(said, printed, word.cell.line.is_exact):
                evidence = f"the page prints {quoted(printed[0])} there"
                parts = [word.cell.part(*printed.span())]
                yield Objection(range(first, first + 1), evidence, parts, printed[0])


def _differ(said: re.Match[str], printed: re.Match[str], is_exact: bool) -> bool:
    if re.sub(r"\D", "", said[0]) != re.sub(r"\D", "", printed[0]):
        return False
    # A dash that opens a line may be a bullet.
    has_minus = bool(printed["minus"]) and (printed.start() > 0 or printed[0] == printed.string)
    if has_minus and not said["minus"]:
        return True
    if is_exact and said["minus"] and not re.search(r"[-−–]|CR", printed.string):
        return True
    places = [len(each["fraction"] or "") for each in (said, printed)]
    return places[0] != places[1] and 3 not in places and (is_exact or places[1] > 0)
