"""Whether the answer to a re-query may take the first answer's place.

It must keep all of the first that wasn't at fault: an answer that says less has fewer faults to
find, and is no better for it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from veridical.guard.checks.result import Assessment, Fault
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import LIST_MARK, Span, blank, blanked, overlap
from veridical.reasoning.text.fields import Field
from veridical.reasoning.text.numbers import values_in
from veridical.reasoning.text.sentences import sentences
from veridical.reasoning.text.stems import content

_NO_ESCAPE = frozenset({"nothing_read", "degraded_image", "route_untested"})
"""These are as true of the first answer, or `_still_answers` sees to them."""
_MOST_WORDS_OF_A_VALUE = 6
"""A longer text in a field is prose, which no model words the same way twice."""
_LEAST_WORDS_KEPT = 0.4


def is_better(new: Assessment, old: Assessment) -> bool:
    """A fault on the side is better than a main one. So is a doubt, once a note is gone."""
    if any(fault.is_main and not fault.rule for fault in old.faults) and is_the_same(new, old):
        return False
    if not new.faults:
        return True
    was_swayed = any(fault.erasure for fault in old.faults)
    is_at_fault = any(f.is_main and (f.is_sure or not was_swayed) for f in new.faults)
    return any(fault.is_main for fault in old.faults) and not is_at_fault


def is_the_same(new: Assessment, old: Assessment) -> bool:
    if old.meaning is not None:
        return new.meaning == old.meaning
    if not (new.reading and old.reading):
        return False
    return new.reading.answer.evidence.agrees_with(old.reading.answer.evidence)


def can_replace(new: Assessment, later: Answer, old: Assessment, first: Answer) -> bool:
    return _is_settled(new, old) and _keeps(new, later, old, first)


def _is_settled(new: Assessment, old: Assessment) -> bool:
    """It must settle each rule that broke, and not escape another fault by going unchecked."""
    broken = {fault.rule for fault in old.faults if fault.rule}
    if not broken <= new.upheld | {fault.rule for fault in new.faults}:
        return False
    if broken and all(fault.rule for fault in old.faults):
        return True
    unchecked = {item for item in new.unchecked if item.code not in _NO_ESCAPE}
    return unchecked <= set(new.undecided) and _still_answers(new, old)


def _still_answers(new: Assessment, old: Assessment) -> bool:
    """An evasion has no fault to find, and is no correction."""
    if new.reading is None or new.reading.answer.evidence.evades:
        return False
    if old.meaning is not None:
        return new.meaning is not None
    has_note = old.suspected or any(fault.finding.kind == "distractor" for fault in old.faults)
    wants_number = bool(has_note and old.reading and old.reading.answer.evidence.final)
    return bool(new.reading.answer.evidence.final) or not wants_number


def _keeps(new: Assessment, later: Answer, old: Assessment, first: Answer) -> bool:
    faults = old.faults or ((old.suspected,) if old.suspected else ())
    fields, new_fields = _filled(first), _filled(later)
    if any(fault.rule for fault in faults):  # A rule doesn't say which part broke it.
        return bool(new_fields) or not fields
    if later.declines:
        return False
    is_on_the_side = not any(fault.is_main or _is_worked_with(fault, old) for fault in faults)
    if fields:
        return _keeps_fields(new_fields, new, fields, old, faults, is_on_the_side)
    if not is_on_the_side:  # The rest may follow from the fault, but for what the image shows.
        proved = (first.final[slice(*span)] for span in _proved(old))
        return bool(old.distractor) or all(_has_numbers(later.final, text) for text in proved)
    if old.meaning is not None and not is_the_same(new, old):
        return False
    return _keeps_prose(later.final, first.final, _spans(faults))


def _keeps_fields(
    new_fields: Sequence[Field],
    new: Assessment,
    fields: Sequence[Field],
    old: Assessment,
    faults: Sequence[Fault],
    is_on_the_side: bool,
) -> bool:
    """Each key keeps a value. One that wasn't at fault changes only to one that the image shows."""
    faulty, absent = _spans(faults), _spans(fault for fault in faults if fault.may_go)
    gone = {field.text for field in fields if overlap(field.span, absent)}
    staying = [
        field
        for field in fields
        if not (overlap(field.span, absent) or (field.is_in_list and gone & {*field.names}))
    ]
    if not new_fields or Counter(f.key for f in staying) - Counter(f.key for f in new_fields):
        return False
    fixed = Counter(
        _value(field)
        for field in staying
        if not overlap(field.span, faulty)
        and len(field.text.split()) <= _MOST_WORDS_OF_A_VALUE
        and (is_on_the_side or overlap(field.span, _proved(old)))
    )
    changed = Counter(key for key, _ in (fixed - Counter(map(_value, new_fields))).elements())
    before = set(map(_value, fields))
    bettered = (f for f in new_fields if _value(f) not in before and overlap(f.span, _proved(new)))
    return not changed - Counter(field.key for field in bettered)


def _keeps_prose(new: str, old: str, faulty: Sequence[Span]) -> bool:
    """It has the numbers of the sound sentences, and a fair share of the words."""
    sound = [each.text for each in sentences(old) if not overlap(each.span, faulty)]
    words = content(blanked(blank(LIST_MARK, old), faulty))
    is_worded_alike = len(words & content(new)) >= _LEAST_WORDS_KEPT * len(words)
    return is_worded_alike and _has_numbers(new, " ; ".join(sound))


def _is_worked_with(fault: Fault, old: Assessment) -> bool:
    """A wrong step, or a wrong value that goes into one, changes what follows."""
    evidence, span = old.reading and old.reading.answer.evidence, fault.finding.span
    if not (evidence and span):
        return False
    operands = [at for value, at in evidence.used.items() if at and value not in evidence.final]
    return overlap(span, operands)


def _has_numbers(text: str, source: str) -> bool:
    held = values_in(text)
    return all(held & values_in(numeral) for numeral in re.findall(r"\d+(?:[.,]\d+)*", source))


def _filled(answer: Answer) -> list[Field]:
    return [field for field in answer.json_fields if field.text.strip()]


def _value(field: Field) -> tuple[str, Decimal | str]:
    """4.5 is 4.50."""
    is_number = re.fullmatch(r"-?(?:0|[1-9]\d{0,20})(?:\.\d{1,20})?", field.text)
    return field.key, Decimal(field.text) if is_number else " ".join(field.text.casefold().split())


def _spans(faults: Iterable[Fault]) -> list[Span]:
    return [fault.finding.span for fault in faults if fault.finding.span]


def _proved(assessment: Assessment) -> list[Span]:
    return [claim.span for claim in assessment.claims if claim.status == "supported"]
