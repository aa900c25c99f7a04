"""Turns the passages of a transcript, and what speaks against them, into claims."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.documents.transcripts.alignment import Alignment
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.documents.transcripts.order import is_in_sequence, is_shuffled
from veridical.reasoning.documents.transcripts.printed import could_read
from veridical.reasoning.documents.transcripts.transcript import Part, Passage
from veridical.reasoning.layout.sheet import Cell
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact, Status
from veridical.reasoning.text.asides import Span

_EMPTY_CELL = re.compile(r"\|\s*\|")


def listed(
    alignment: Alignment,
    passages: Sequence[Passage],
    objections: Iterable[Objection],
    unclear: set[int],
) -> Iterator[Claim]:
    """`unclear` has the said words that can be neither confirmed nor refuted."""
    words, against = alignment.transcript.words, dict[Passage, list[Objection]]()
    for each in objections:
        for passage in dict.fromkeys(words[at].passage for at in each.said):
            against.setdefault(passage, []).append(each)

    def grounds(passage: Passage) -> object:
        """Passages with the same are one claim, so that a loop is one finding."""
        own = against.get(passage, [])
        return (passage.part, own[0].evidence) if len(own) == 1 and not own[0].seen else passage

    said = {at for passage in passages for at in passage.words}
    said |= {at for at, word in enumerate(words) if word.sort == "aside"}
    is_whole = (
        all(alignment.is_said) and said <= {*alignment.partners} and is_in_sequence(alignment)
    )
    for _, (first, *rest) in groupby(passages, grounds):
        if first in against:
            yield objected(
                first.part, (first.span[0], (rest or [first])[-1].span[1]), against[first]
            )
        elif not (first.is_row and first.part.field is None and _has_gaps(alignment, first)):
            yield _unopposed(alignment, first, unclear, is_whole)


def objected(part: Part, span: Span, objections: Sequence[Objection]) -> Claim:
    first = max(objections, key=lambda each: each.is_sure)
    claim = _claim(part, span, first.parts, "contradicted", Fact(first.evidence, (), first.is_sure))
    return replace(claim, seen=first.seen)


def unfound(part: Part) -> Claim:
    span = part.start, part.start + len(part.text)
    return replace(
        _claim(part, span, (), "unknown", Fact("")), decision=UNKNOWN, reason="not_found"
    )


def _has_gaps(alignment: Alignment, row: Passage) -> bool:
    """Only its columns tell whether such a row is right, so its cells are checked as fields."""
    words = alignment.transcript.words
    is_printed = all(at in alignment.partners and words[at].sort == "text" for at in row.words)
    return is_printed and bool(_EMPTY_CELL.search(row.text) or not _is_in_order(alignment, row))


def _is_in_order(alignment: Alignment, passage: Passage) -> bool:
    """Its numbers stand as they do on the page, along a row or down a column."""
    numbers = (at for at in passage.words if alignment.transcript.words[at].letters.isdecimal())
    tied = [own[0] for at in numbers if (own := alignment.partners.get(at))]
    return all(a <= b for a, b in pairwise(tied))


def _unopposed(alignment: Alignment, passage: Passage, unclear: set[int], is_whole: bool) -> Claim:
    words, pages = alignment.transcript.words, alignment.pages
    places = dict.fromkeys(p for at in passage.words for p in alignment.partners.get(at, ()))
    parts = pages.parts(places)
    missing = [at for at in passage.words if at not in alignment.partners]
    if any(words[at].sort == "formula" for at in passage.words):
        reason = "formula"
    elif missing := [
        at for at in missing if words[at].sort == "text" or words[at].letters.isalpha()
    ]:
        is_read = could_read(alignment.letters(missing), pages.is_exact)
        reason = "not_found" if is_read else "unread_script"
    elif is_shuffled(alignment, passage) or (
        passage.is_row and not _is_in_order(alignment, passage)
    ):
        reason = "unbound"
    else:
        reason = "" if parts and unclear.isdisjoint(passage.words) else "unclear"
    is_proof = is_whole and all(part.line.is_firm for part in parts)
    fact = Fact("the page prints that", is_bound=is_proof)
    claim = _claim(passage.part, passage.span, parts, "supported", fact)
    return replace(claim, decision=UNKNOWN, reason=reason) if reason else claim


def _claim(part: Part, span: Span, places: Sequence[Cell], status: Status, fact: Fact) -> Claim:
    """Its boxes are those on the page where it begins."""
    sheet = places[0].sheet if places else None
    boxes = tuple(each.box for each in places if each.sheet is sheet)
    return Claim(
        span,
        Decision(status, (replace(fact, boxes=boxes),)),
        ("transcript", span),
        "unclear",
        "the text of the page, word by word",
        is_meant=True,
        is_copied=True,
        image=sheet.image if sheet else None,
        page=sheet.scene.page if sheet else None,
        path=part.field.path if part.field else None,
        tool_call=part.field.tool_call if part.field else None,
    )
