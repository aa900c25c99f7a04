"""Each sentence or line of a transcript, what it skips, and a page that is called unreadable."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.documents.document import Document, Looking
from veridical.reasoning.documents.transcripts.additions import Additions
from veridical.reasoning.documents.transcripts.alignment import Alignment
from veridical.reasoning.documents.transcripts.changes import changes
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.documents.transcripts.omissions import omissions
from veridical.reasoning.documents.transcripts.printed import Print, could_read
from veridical.reasoning.documents.transcripts.ticks import wrong_ticks
from veridical.reasoning.documents.transcripts.transcript import Part, Passage, Transcript, is_long
from veridical.reasoning.documents.transcripts.wording import Asked, denies_text
from veridical.reasoning.layout.sheet import Cell, Sheet
from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact, Status
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.quoting import quoted

_OF_PICTURES = ("exists", "yesno", "count", "colour", "side")
_OF_PRINT = ("text", "value", "extract")
_SUBJECT = "the text of the page, word by word"
_LEAST_UNASKED_WORDS, _LEAST_FIRM_WORDS = 25, 25
_MOST_DENYING_WORDS, _LEAST_COPIED = 60, 8
_MOSTLY, _MOST_OMISSIONS = 0.8, 20


def claims(case: Case) -> Claims:
    answer, question, document = case.answer, case.answer.question, case.document
    if question.task in _OF_PICTURES or not (answer.final.strip() or answer.tool_calls):
        return
    asked, transcript = Asked.of(question), Transcript(answer)
    words = [word for word in transcript.words if _is_ours(word.passage.part)]
    if asked.is_transcript or question.task in _OF_PRINT:
        if denial := _denial(case, transcript):
            yield from _denied(case, transcript, denial, asked)
            return
    if not (asked.is_transcript or (case.scene.width and len(words) >= _LEAST_UNASKED_WORDS)):
        return
    yield from document.open()
    if asked.is_transcript:
        while not document.is_read and (yield from document.read_on()):
            yield None
    alignment = Alignment(transcript, Print(document.sheets))
    if not (parts := _transcribing(alignment, asked, answer.is_json)):
        return
    yield None
    added = Additions(alignment, asked, question)
    if added.inventions and not document.is_whole:
        while (yield from document.read_on()):
            yield None
        alignment = Alignment(transcript, Print(document.sheets))
        added = Additions(alignment, asked, question)
    is_seen = alignment.pages.is_legible or all(s.scene.text_complete for s in document.sheets)
    if not is_seen and (is_seen := (yield from _is_blank(document))):
        sure = [sheet for sheet in document.sheets if any(line.sure for line in sheet.lines)]
        alignment = Alignment(transcript, Print(sure))
        added = Additions(alignment, asked, question)
    yield None
    changed = yield from changes(alignment, asked, question.reader, document)
    ticks, unseen = yield from wrong_ticks(alignment, document)
    inventions = added.inventions if is_seen and document.is_whole else []
    objections = [*changed.objections, *ticks, *added.loops, *inventions]
    passages = [p for p in transcript.passages if p.part in parts and p not in added.remarks]
    yield from _listed(alignment, passages, objections, changed.unclear | unseen)
    is_most = sum(alignment.is_said) >= _MOSTLY * len(alignment.is_said)
    if alignment.partners and (asked.is_surely_whole or (asked.is_whole and is_most)):
        for each in islice(omissions(alignment, is_cut=answer.stop != "done"), _MOST_OMISSIONS):
            word = transcript.words[max(0, each.said.start - 1)]
            at = word.passage.part.start + word.place[each.said.start > 0]
            yield replace(_objected(word.passage.part, (at, at), [each]), is_omission=True)


def _is_blank(document: Document) -> Looking[bool]:
    for sheet in document.sheets:
        if not (yield from document.is_bare(sheet)):
            return False
    return True


def _is_ours(part: Part) -> bool:
    return part.field is None or is_long(part.field)


def _transcribing(alignment: Alignment, asked: Asked, is_json: bool) -> set[Part]:
    """The parts of the answer that are a transcript. Beside one, JSON may hold a summary."""
    sizes, tied, rows = Counter[Part](), Counter[Part](), Counter[Part]()
    for at, word in enumerate(alignment.transcript.words):
        if _is_ours(part := word.passage.part):
            sizes[part] += 1
            tied[part] += at in alignment.partners or at in alignment.repeats
            rows[part] += word.passage.is_row
    found = {part for part, size in sizes.items() if tied[part] >= _MOSTLY * size}
    if not asked.is_transcript:
        return {p for p in found if (p.field or not asked.is_other) and rows[p] < sizes[p] / 2}
    if found or (is_json and len(alignment.partners) > sizes.total()):
        return found
    return {part for part, _ in sizes.most_common(1)}


def _listed(
    alignment: Alignment,
    passages: Sequence[Passage],
    objections: Iterable[Objection],
    unclear: set[int],
) -> Iterator[Claim]:
    words, against = alignment.transcript.words, dict[Passage, list[Objection]]()
    for each in objections:
        for passage in dict.fromkeys(words[at].passage for at in each.said):
            against.setdefault(passage, []).append(each)

    def grounds(passage: Passage) -> object:
        """Passages with the same are one claim, so that a loop is one finding."""
        own = against.get(passage, [])
        return (passage.part, own[0].evidence) if len(own) == 1 and not own[0].seen else passage

    for _, group in groupby(passages, grounds):
        first, *rest = group
        span = first.span[0], (rest or [first])[-1].span[1]
        if first in against:
            yield _objected(first.part, span, against[first])
        else:
            yield _unopposed(alignment, first, unclear)


def _unopposed(alignment: Alignment, passage: Passage, unclear: set[int]) -> Claim:
    words, pages = alignment.transcript.words, alignment.pages
    places = dict.fromkeys(p for at in passage.words for p in alignment.partners.get(at, ()))
    parts = pages.parts(places)
    missing = [at for at in passage.words if at not in alignment.partners]
    if any(words[at].sort == "formula" for at in passage.words):
        reason = "formula"
    elif missing := [at for at in missing if words[at].sort == "text"]:
        is_read = could_read(alignment.letters(missing), pages.is_exact)
        reason = "not_found" if is_read else "unread_script"
    else:
        reason = "" if parts and unclear.isdisjoint(passage.words) else "unclear"
    claim = _claim(passage.part, passage.span, parts, "supported", "the page prints that")
    return replace(claim, decision=UNKNOWN, reason=reason) if reason else claim


def _objected(part: Part, span: Span, objections: Sequence[Objection]) -> Claim:
    first = max(objections, key=lambda each: each.is_sure)
    claim = _claim(part, span, first.parts, "contradicted", first.evidence, first.is_sure)
    return replace(claim, seen=first.seen)


def _claim(
    part: Part,
    span: Span,
    places: Sequence[Cell],
    status: Status,
    words: str,
    is_firm: bool = False,
) -> Claim:
    sheet: Sheet | None = places[0].sheet if places else None
    boxes = tuple(each.box for each in places if each.sheet is sheet)
    return Claim(
        span,
        Decision(status, (Fact(words, boxes, is_firm),)),
        ("transcript", span),
        "unclear",
        _SUBJECT,
        is_meant=True,
        is_copied=True,
        image=sheet.image if sheet else None,
        page=sheet.scene.page if sheet else None,
        path=part.field.path if part.field else None,
        tool_call=part.field.tool_call if part.field else None,
    )


def _denial(case: Case, transcript: Transcript) -> Passage | None:
    """In a short answer that gives no value: its sentence that the page is blank or unreadable."""
    words, reader = transcript.words, case.answer.question.reader
    if len(words) > _MOST_DENYING_WORDS or any(word.letters.isdecimal() for word in words):
        return None
    return next((each for each in transcript.passages if denies_text(each.text, reader)), None)


def _denied(case: Case, transcript: Transcript, denial: Passage, asked: Asked) -> Claims:
    yield from case.document.open()
    pages = Print(case.document.sheets)
    is_copied = len(Alignment(transcript, pages).partners) >= min(_LEAST_COPIED, len(denial.words))
    if is_copied or not pages.is_legible or (asked.is_transcript and not asked.is_whole):
        return
    line = max(pages.cells, key=lambda cell: cell.line.sure * len(cell.text))
    if line.line.is_exact or not (yield from case.document.is_bare(line.sheet)):
        firm = sum(word.cell.line.is_firm for word in pages.words)
        is_sure = asked.is_plain and firm >= _LEAST_FIRM_WORDS
        evidence = f"the page is legible, and prints {quoted(line.text)}"
        objection = Objection(denial.words, evidence, [line], line.text, is_sure)
        yield _objected(denial.part, denial.span, [objection])
