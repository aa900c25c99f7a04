"""Each sentence or line of a transcript, what it skips, and a page that is called unreadable."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.documents.document import Document, Looking
from veridical.reasoning.documents.transcripts.additions import Additions
from veridical.reasoning.documents.transcripts.alignment import Alignment
from veridical.reasoning.documents.transcripts.changes import changes
from veridical.reasoning.documents.transcripts.listing import listed, objected, unfound
from veridical.reasoning.documents.transcripts.objection import Objection
from veridical.reasoning.documents.transcripts.omissions import omissions
from veridical.reasoning.documents.transcripts.order import swaps
from veridical.reasoning.documents.transcripts.printed import Print
from veridical.reasoning.documents.transcripts.signs import wrong_currencies, wrong_signs
from veridical.reasoning.documents.transcripts.ticks import wrong_ticks
from veridical.reasoning.documents.transcripts.transcript import Part, Passage, Transcript
from veridical.reasoning.documents.transcripts.wording import Asked, denies_text, is_language
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.quoting import quoted

_OF_PICTURES = ("exists", "yesno", "count", "colour", "side")
_OF_PRINT = ("text", "value", "extract")
_LEAST_UNASKED_WORDS, _LEAST_FIRM_WORDS, _LEAST_COPIED_WORDS = 25, 25, 8
_MOST_DENYING_WORDS, _MOST_DENYING_SENTENCES = 60, 4
_MOSTLY, _MOST_OMISSIONS, _MOST_REWORDED = 0.8, 20, 8


def claims(case: Case) -> Claims:
    answer, question, document = case.answer, case.answer.question, case.document
    if question.task in _OF_PICTURES:
        return
    asked, transcript = Asked.of(question), Transcript(answer)
    is_of_print = asked.is_transcript or question.task in _OF_PRINT
    if is_of_print and (denial := _denial(case, transcript)):
        yield from _denied(case, transcript, denial, asked)
        return
    if not (transcript.sizes and (asked.is_transcript or _may_be_one(case, transcript, asked))):
        return
    tabled = sum(end - start for start, end in (table.span for table in answer.tables))
    if 2 * tabled > len(answer.final) and not (asked.is_plain and asked.is_whole):
        return  # Its cells are fields.
    alignment, added = yield from _aligned(case, transcript, asked)
    parts = _transcribing(alignment, asked)
    if (parts or is_of_print) and alignment.pages.is_legible and not case.scene.shows_things:
        yield from (unfound(part) for part in transcript.sizes if part.field and part not in parts)
    if not parts:
        return
    passages = [p for p in transcript.passages if p.part in parts and p not in added.remarks]
    if _is_jumbled(alignment, question):
        yield from listed(alignment, passages, [], set())
        return
    inventions = yield from _inventions(case, alignment, added, asked)
    changed = yield from changes(alignment, asked, question.reader, document)
    ticks, unseen = yield from wrong_ticks(alignment, document)
    slips = [*wrong_signs(alignment), *wrong_currencies(alignment), *swaps(alignment)]
    unclear = changed.unclear | unseen | {at for each in slips for at in each.said}
    objections = [
        *changed.objections,
        *([] if asked.allows_changes else slips),
        *ticks,
        *inventions,
    ]
    objections += added.loops if document.is_read else []
    yield from listed(alignment, passages, objections, unclear)
    is_most = sum(alignment.is_said) >= _MOSTLY * len(alignment.is_said)
    if alignment.partners and (asked.is_surely_whole or (asked.is_whole and is_most)):
        yield from islice(_skipped(alignment, asked, is_cut=answer.stop != "done"), _MOST_OMISSIONS)


def _may_be_one(case: Case, transcript: Transcript, asked: Asked) -> bool:
    """Though none was plainly asked for. Whether it is, the page will tell."""
    question = case.answer.question
    if not (case.scene.lines or case.scene.page):
        return False
    is_open = (question.is_empty or question.task in ("text", "")) and not asked.is_other
    sizes = transcript.sizes.items()
    return any(part.field or (is_open and size >= _LEAST_UNASKED_WORDS) for part, size in sizes)


def _aligned(
    case: Case, transcript: Transcript, asked: Asked
) -> Looking[tuple[Alignment, Additions]]:
    """With as many pages as it takes. They are read in growing batches, to keep the cost linear."""
    document, batch = case.document, 1
    yield from document.open()
    while asked.is_surely_whole and not document.is_read and (yield from document.read_on()):
        pass
    while True:
        alignment = yield from Alignment.of(transcript, Print(document.sheets))
        added = Additions(alignment, asked, case.answer.question)
        is_missing = (added.unplaced or added.loops) and not document.is_read
        is_disputed = added.inventions and _is_only_a_copy(alignment, asked)
        if not (asked.is_transcript and (is_missing or is_disputed)):
            return alignment, added
        for done in range(batch := 2 * batch):
            if not (yield from document.read_on()) and not done:
                return alignment, added


def _transcribing(alignment: Alignment, asked: Asked) -> set[Part]:
    """The parts of the answer that are a transcript. Beside one, JSON may hold a summary."""
    sizes, tied = alignment.transcript.sizes, Counter[Part]()
    for at, word in enumerate(alignment.transcript.words):
        tied[word.passage.part] += at in alignment.partners or at in alignment.repeats
    found = {part for part, size in sizes.items() if tied[part] >= _MOSTLY * size}
    [(longest, size)] = sizes.most_common(1)
    is_elsewhere = found or tied.total() - tied[longest] > size
    return {longest} if asked.is_transcript and not is_elsewhere else found


def _is_only_a_copy(alignment: Alignment, asked: Asked) -> bool:
    """By the request, or by the answer itself. Else it may have words of its own."""
    is_most = len(alignment.partners) >= _MOSTLY * len(alignment.transcript.words)
    return asked.is_plain or (is_most and not (asked.is_other or asked.allows_changes))


def _is_jumbled(alignment: Alignment, question: Question) -> bool:
    """Little of the answer is in a PDF's own text, and that text is in no language."""
    own = " ".join(cell.text for cell in alignment.pages.cells if cell.line.is_exact)
    is_apart = len(alignment.partners) < len(alignment.transcript.words) / 2
    return is_apart and bool(own) and not is_language(own, question.reader)


def _inventions(
    case: Case, alignment: Alignment, added: Additions, asked: Asked
) -> Looking[list[Objection]]:
    """Words are missing only from a page that could be read, or that is blank."""
    document, pages = case.document, alignment.pages
    if not (added.unplaced and document.is_whole and _is_only_a_copy(alignment, asked)):
        return []
    if pages.is_legible or all(sheet.scene.text_complete for sheet in document.sheets):
        return added.inventions
    if not (yield from _is_blank(document)):
        return []
    # What OCR made of the print on its back is no handwriting.
    sure = [sheet for sheet in document.sheets if Print([sheet]).is_legible]
    alignment = yield from Alignment.of(alignment.transcript, Print(sure))
    found = Additions(alignment, asked, case.answer.question)
    is_sure = asked.is_understood and not pages.words and added.unplaced >= _LEAST_COPIED_WORDS
    return [Objection(each.said, "the page is blank", is_sure=is_sure) for each in found.inventions]


def _is_blank(document: Document) -> Looking[bool]:
    for sheet in document.sheets:
        if not (yield from document.is_bare(sheet)):
            return False
    return True


def _skipped(alignment: Alignment, asked: Asked, is_cut: bool) -> Iterator[Claim]:
    """Each at the end of the word after which it belongs."""
    for each in omissions(alignment, is_cut):
        if asked.allows_changes and len((each.seen or "").split()) <= _MOST_REWORDED:
            continue
        word = alignment.transcript.words[max(0, each.said.start - 1)]
        at = word.passage.part.start + word.place[each.said.start > 0]
        yield replace(objected(word.passage.part, (at, at), [each]), is_omission=True)


def _denial(case: Case, transcript: Transcript) -> Passage | None:
    """In a short answer that gives no value: its sentence that the page is blank or unreadable."""
    words, reader = transcript.words, case.answer.question.reader
    if len(words) > _MOST_DENYING_WORDS or any(word.letters.isdecimal() for word in words):
        return None
    own = transcript.passages[:_MOST_DENYING_SENTENCES] if not case.answer.fields[1:] else []
    return next((each for each in own if denies_text(each.text, reader)), None)


def _denied(case: Case, transcript: Transcript, denial: Passage, asked: Asked) -> Claims:
    yield from case.document.open()
    pages = Print(case.document.sheets)
    tied = len((yield from Alignment.of(transcript, pages)).partners)
    is_copied = tied >= min(_LEAST_COPIED_WORDS, len(denial.words))
    if is_copied or not pages.is_legible or (asked.is_transcript and not asked.is_whole):
        return
    cell = max(pages.cells, key=lambda cell: cell.line.sure * len(cell.text))
    if cell.line.is_exact or not (yield from case.document.is_bare(cell.sheet)):
        firm = sum(word.cell.line.is_firm for word in pages.words)
        is_sure = asked.is_understood and asked.is_surely_whole and firm >= _LEAST_FIRM_WORDS
        evidence = f"the page is legible, and prints {quoted(cell.text)}"
        objection = Objection(denial.words, evidence, [cell], cell.text, is_sure)
        yield objected(denial.part, denial.span, [objection])
