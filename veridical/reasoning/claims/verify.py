"""Runs the kinds of claim on one answer, and keeps one reading of each of its words."""

from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

from veridical.reasoning.claims import kinds
from veridical.reasoning.claims.case import Case, Claims
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.looks import Compare, Look
from veridical.reasoning.solver.decision import UNKNOWN
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.limits import MAX_CLAIMS


def verify(case: Case) -> Generator[Look | Compare | None, Any, list[Claim]]:
    """The claims in the answer's order, of which at most one is main. None is a pause.

    It stops at one more than `MAX_CLAIMS`.
    """
    found: list[Claim] = []
    taken = bytearray(len(case.answer.final))
    for kind in kinds.OF_ONE_IMAGE if len(case.images) == 1 else kinds.OF_A_PAIR:
        steps, facts, own = kind(case), None, list[Claim]()
        while len(found) + len(own) <= MAX_CLAIMS and (step := _next(steps, facts)):
            if not isinstance(step, Claim):
                facts = yield step
                continue
            facts = None
            if step.main and any(claim.main for claim in (*found, *own)):
                own += [replace(step, main=False)] if step.needs_no_image else []
            elif step.main or step.needs_no_image or not any(taken[slice(*step.span)]):
                own.append(step)
                if step.main:
                    _take(taken, step.span)
            yield None
        for claim in own:
            _take(taken, claim.span)
        found += own
    return sorted([*_unread(case, found), *found], key=lambda claim: claim.span)


def _take(taken: bytearray, span: Span) -> None:
    taken[slice(*span)] = b"\1" * (span[1] - span[0])


def _next(steps: Claims, facts: object) -> Claim | Look | Compare | None:
    try:
        return steps.send(facts)
    except StopIteration:
        return None


def _unread(case: Case, found: Sequence[Claim]) -> list[Claim]:
    """The words that answer the question are listed even where no kind could read them."""
    if len(case.images) > 1 or any(claim.main for claim in found):
        return []
    read = {claim.span for claim in found}
    unread = (each for each in case.answer.statements if each.main and each.span not in read)
    return [Claim(each.span, UNKNOWN, None, "not_read", main=True) for each in unread]
