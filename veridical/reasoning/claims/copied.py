"""Each value that an answer copies from a document: in JSON, a tool call, a table or a list."""

import re
from collections.abc import Iterator
from dataclasses import replace

from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.documents.binding.skipped import skipped_rows
from veridical.reasoning.documents.extraction import Extraction
from veridical.reasoning.documents.judging.outcome import Outcome, lacking
from veridical.reasoning.documents.values import FieldValue, value_of
from veridical.reasoning.languages.words import has
from veridical.reasoning.reader import labels
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import overlap
from veridical.reasoning.text.fields import Field
from veridical.reasoning.text.limits import MAX_CLAIMS
from veridical.reasoning.text.numbers import numbers_in
from veridical.reasoning.text.quoting import quoted
from veridical.reasoning.text.tables import pairs_in

_MOST_WORDS = 30
"""A longer value is a transcript."""
_LEAST_PAIRS = 2
_STEP = re.compile(r"[\d)|%] ?[=<>≈≤≥] ?\W{0,2}\d")
"""The line "Maya: 14 < 20" works with a value, and is no copy of one."""
_NOT_A_LISTING = ("exists", "yesno", "count", "value", "which", "kind", "fact", "describe")
_NARROWING = ("only", "nth", *labels.RANKS, "least", "over", "most", "under")


def claims(case: Case) -> Claims:
    answer = case.answer
    values = [_value(field, answer) for field in _fields(case)][: MAX_CLAIMS + 1]
    if not any(each.is_filled or each.flag is not None for each in values):
        return
    if not (case.scene.lines or case.scene.page or (case.scene.width and case.images[1:])):
        return
    extraction = Extraction(values, case.document, answer.question)
    yield from extraction.bind()
    found, listed = extraction.found, set(answer.slots)
    is_of_print = (
        answer.question.task in ("extract", "text", "value") and not case.scene.shows_things
    )
    is_a_copy = len(found) > 1 or case.scene.page is not None or case.is_a_bill
    things = [each.span for each in answer.statements] if not is_a_copy else []
    copying = {value.field.tool_call for value in found}
    for value in values:
        field = value.field
        if not (value.is_filled or value.flag is not None):
            continue
        if value.kind == "text" and overlap(field.span, things) and field.tool_call is None:
            continue
        outcome = yield from extraction.outcome(value)
        is_placed = outcome.decision.status == "supported" or outcome.seen is not None
        if field.tool_call is not None:  # An agent's click, or a search, reports nothing.
            is_of_it = field.tool_call in copying or outcome.seen is not None
            is_reported = (is_a_copy or is_of_print) and is_of_it
        elif field in listed:
            is_reported = is_a_copy or is_of_print or (is_placed and bool(found))
        else:  # "Note: ..." is prose.
            is_reported = is_placed and len(found) >= _LEAST_PAIRS
        if is_reported:
            yield claim_of(outcome, extraction.binder.read_as.get(value, value), field)
    yield from _skipped(extraction, answer)


def claim_of(outcome: Outcome, value: FieldValue, field: Field) -> Claim:
    sheet, named = outcome.sheet, value.names[:1]
    return Claim(
        field.span,
        outcome.decision,
        (field.path or value.key, value.numbers[:1] or value.letters),
        outcome.reason,
        f"the value for {quoted(named[0])}" if named else "the values in the picture",
        is_meant=True,
        is_copied=True,
        image=sheet.image if sheet else None,
        page=sheet.scene.page if sheet else None,
        seen=outcome.seen,
        path=field.path,
        tool_call=field.tool_call,
    )


def _fields(case: Case) -> Iterator[Field]:
    answer, is_chart = case.answer, case.on_figure and case.on_figure.is_a_chart
    pairs = [] if answer.is_json or answer.taken_back else list(pairs_in(answer.prose))
    pairs = [pair for pair in pairs if not _STEP.search(pair.text)]
    for field in (*answer.slots, *(pairs if len(pairs) >= _LEAST_PAIRS else ())):
        if len(field.text.split()) <= _MOST_WORDS and not is_chart:
            yield field


def _value(field: Field, answer: Answer) -> FieldValue:
    tool = None if field.tool_call is None else answer.tool_calls[field.tool_call].name
    return value_of(field, answer.question, tool)


def _skipped(extraction: Extraction, answer: Answer) -> Iterator[Claim]:
    if answer.stop != "done" or answer.is_too_long or not extraction.binder.grids:
        return
    if answer.question.task in _NOT_A_LISTING:
        return
    if any(mark.is_sure for mark in answer.question.tagged.with_role(*_NARROWING)):
        return
    asked, sizes = answer.question, {len(grid.records) for grid in extraction.binder.grids}
    if any(n.value in sizes for n in numbers_in(asked.asking, 0, asked.language)):
        return
    last = extraction.binder.grids[0].records[-1].values[-1].field
    with_sums = has(asked.text, "whole_tables") and not answer.json_fields
    for row in skipped_rows(extraction.binder, with_sums):
        sheet, cells = row[0].sheet, row[0].sheet.rows[row[0].row]
        said = quoted(sheet.row_text(row[0].row))
        outcome = lacking(f"it has no row for {said}", sheet, tuple(cell.box for cell in cells))
        field = Field("", "", (last.span[1], last.span[1]), tool_call=last.tool_call)
        claim = claim_of(outcome, FieldValue(field, {}), field)
        yield replace(claim, meaning=said, subject="whether every row is there", is_omission=True)
