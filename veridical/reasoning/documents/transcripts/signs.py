"""Numbers whose digits are printed, with another sign, currency or decimal point."""

import re
import unicodedata
from collections.abc import Iterator

from veridical.reasoning.documents.transcripts.alignment import Alignment
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.text.quoting import quoted

_NUMBER = re.compile(
    r"(?<![^\s|*])(?P<minus>[-−–])?[$€£¥]?(?P<digits>\d+(?:[.,]\d{3})*)"
    r"(?:[.,](?P<fraction>\d+))?[%€]?(?![^\s|*.,;])(?![.,]\S)"
)

_READ_BY_OCR, _REACH = frozenset("$€£¥"), 3


def wrong_currencies(alignment: Alignment) -> Iterator[Objection]:
    """Both have a currency's sign before a number, or both have one after it."""
    for at, tied in alignment.partners.items():
        said, word = alignment.transcript.words[at], alignment.pages.words[tied[0]]
        line = word.cell.line
        if not (said.letters.isdecimal() and said.sort == "text" and line.is_firm):
            continue
        ours = _currencies(said.passage.part.text, *said.place)
        for pair in zip(ours, _currencies(word.cell.text, word.start, word.end), strict=True):
            if all(pair) and pair[0] != pair[1] and (line.is_exact or {*pair} <= _READ_BY_OCR):
                evidence = f"the page prints {quoted(pair[1])} there"
                yield Objection(range(at, at + 1), evidence, [word.cell], pair[1])


def _currencies(text: str, start: int, end: int) -> Iterator[str]:
    """Before and after. Empty where there is none."""
    for side in (text[max(0, start - _REACH) : start][::-1], text[end : end + _REACH]):
        sign = unicodedata.normalize("NFKC", side.lstrip(" *\u00a0")[:1])[:1]
        yield sign if sign and unicodedata.category(sign) == "Sc" else ""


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
