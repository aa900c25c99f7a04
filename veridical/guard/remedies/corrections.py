"""Whether the answer to a re-query may take the first answer's place."""

from veridical.guard.checks.result import Assessment

_NO_ESCAPE = frozenset({"nothing_read", "degraded_image", "route_untested"})
"""These are as true of the first answer, or `_still_answers` sees to them."""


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


def can_replace(new: Assessment, old: Assessment) -> bool:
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
