"""Whether the answer to a re-query may take the first answer's place."""

from veridical.guard.assessment import Assessment
from veridical.guard.report import Verdict
from veridical.reasoning.claims import Unread


def is_better(verdict: Verdict, old: Assessment) -> bool:
    """`verdict` is the new answer's. A fault on the side is better than a main one."""
    had_main_fault = any(fault.is_main for fault in old.faults)
    return verdict in ("pass", "unchecked") or (verdict == "flagged" and had_main_fault)


def is_the_same(new: Assessment, old: Assessment) -> bool:
    if not isinstance(old.main, Unread | None):
        return new.main == old.main
    return bool(new.evidence and old.evidence and new.evidence.agrees_with(old.evidence))


def can_replace(new: Assessment, old: Assessment) -> bool:
    """It must settle each rule that broke, and not escape another fault by going unchecked."""
    broken = {fault.rule for fault in old.faults if fault.rule}
    if not broken <= new.upheld | {fault.rule for fault in new.faults}:
        return False
    if broken and all(fault.rule for fault in old.faults):
        return True
    return set(new.unchecked) <= set(new.undecided) and _still_answers(new, old)


def _still_answers(new: Assessment, old: Assessment) -> bool:
    """An evasion has no fault to find, and is no correction."""
    if new.evidence is None or new.evidence.evades:
        return False
    if not isinstance(old.main, Unread | None):
        return not isinstance(new.main, Unread | None)
    wants_number = bool(old.distractor and old.evidence and old.evidence.final)
    return bool(new.evidence.final) or not wants_number
