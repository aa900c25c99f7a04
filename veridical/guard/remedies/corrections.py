"""Whether the answer to a re-query may take the first answer's place.

It must keep all of the first that wasn't at fault: an answer that says less has fewer faults to
find, and is no better for it.
"""

from collections import Counter
from dataclasses import replace

from veridical.guard.checks.result import Assessment, Fault
from veridical.guard.remedies import kept_fields, kept_text
from veridical.guard.remedies.places import Places, copied, proved
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import overlap

_NO_ESCAPE = frozenset({"nothing_read", "degraded_image", "route_untested"})
"""These are as true of the first answer, or `_still_answers` sees to them."""
_LASTING = frozenset({"tool_call", "too_long"})
"""Where the first answer had these too, they come from its kind, or from the document."""


def is_better(new: Assessment, old: Assessment) -> bool:
    """A fault on the side is better than a main one. So is a doubt, once a note is gone.

    Of a copy with several faults, some of its doubts may stay.
    """
    weighty, copies = [f for f in old.faults if f.is_main and not f.rule], copied(old)
    if len(weighty) > len(copies) and is_the_same(new, old):
        return False
    if not new.faults:
        return True
    was_swayed = any(fault.erasure for fault in old.faults)
    left = [f for f in new.faults if f.is_main and (f.is_sure or not was_swayed)]
    doubts = Counter(fault.finding.message for fault in copies if not fault.is_sure)
    if any(f.is_sure for f in left) or Counter(f.finding.message for f in left) - doubts:
        return False
    return len(left) < sum(fault.is_main for fault in old.faults)


def is_the_same(new: Assessment, old: Assessment) -> bool:
    if old.meaning is not None:
        return new.meaning == old.meaning
    if not (new.reading and old.reading):
        return False
    later, first = new.reading.answer, old.reading.answer
    return later.evidence.agrees_with(first.evidence) and kept_fields.calls_alike(later, first)


def still_to_mend(latest: Assessment, first: Assessment) -> Assessment:
    """A re-query starts afresh, so a model that isn't told of a copy's first slips repeats them."""
    if not (copies := copied(first)):
        return latest
    if not any(fault.is_sure for fault in first.faults):
        return first
    return replace(latest, faults=(*copies, *latest.faults))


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
    unchecked -= {item for item in old.unchecked if item.code in _LASTING}
    return unchecked <= set(new.undecided) and _still_answers(new, old)


def _still_answers(new: Assessment, old: Assessment) -> bool:
    """An evasion has no fault to find, and is no correction. A page may well print one."""
    if new.reading is None:
        return False
    main = old.reading and old.reading.main
    is_a_copy = bool(copied(old) or (main and main.is_copied))
    has_proof = is_a_copy and any(claim.status == "supported" for claim in new.claims)
    if not has_proof and new.reading.answer.evidence.evades:
        return False
    if old.meaning is not None:
        return new.meaning is not None or has_proof
    has_note = old.suspected or any(fault.finding.kind == "distractor" for fault in old.faults)
    wants_number = bool(has_note and old.reading and old.reading.answer.evidence.final)
    return bool(new.reading.answer.evidence.final) or not wants_number


def _keeps(new: Assessment, later: Answer, old: Assessment, first: Answer) -> bool:
    faults = old.faults or ((old.suspected,) if old.suspected else ())
    if not kept_fields.keeps_calls(later, first, faults):
        return False
    # Any part may have to change for a rule, unless one value was only to be looked at.
    if any(fault.rule and not (fault.subject and fault.finding.path) for fault in faults):
        return kept_fields.has_fields(later) or not kept_fields.has_fields(first)
    if not later.tool_calls and later.declines:
        return False
    is_on_the_side = not any(fault.is_main or _is_worked_with(fault, old) for fault in faults)
    if not kept_fields.keeps_fields(new, later, old, first, faults, is_on_the_side):
        return False
    if copied(old):
        return kept_text.keeps_copy(new, later, old, first, faults)
    if any(field.path and field.text.strip() for field in first.written):
        return kept_fields.has_fields(later)
    if not is_on_the_side:  # The rest may follow from the fault, but for what the image shows.
        texts = (first.final[slice(*span)] for span in proved(old).of(None))
        return bool(old.distractor) or all(kept_text.has_numbers(later.final, t) for t in texts)
    if old.meaning is not None and not is_the_same(new, old):
        return False
    faulty = Places(fault.finding for fault in faults)
    return kept_text.keeps_prose(later.final, first.final, faulty.of(None))


def _is_worked_with(fault: Fault, old: Assessment) -> bool:
    """A wrong step, or a wrong value that goes into one, changes what follows."""
    evidence, span = old.reading and old.reading.answer.evidence, fault.finding.span
    if not (evidence and span) or fault.finding.tool_call is not None:
        return False
    operands = [at for value, at in evidence.used.items() if at and value not in evidence.final]
    return overlap(span, operands)
