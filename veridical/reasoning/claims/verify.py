"""Runs the kinds of claim on one answer, and keeps one reading of each of its words."""

from bisect import bisect_right
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any, Literal

from veridical.reasoning.claims import kinds
from veridical.reasoning.claims.case import Case, Claims, Kind
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.looks import Compare, Look
from veridical.reasoning.solver.decision import UNKNOWN
from veridical.reasoning.text.asides import Span, overlap
from veridical.reasoning.text.limits import MAX_CLAIMS


def verify(case: Case, found: list[Claim]) -> Generator[Look | Compare | None, Any, None]:
    """Adds each claim as it is decided, so that a caller who stops it keeps those. None is a pause.

    At most one is main. It stops at one more than `MAX_CLAIMS`.
    """
    taken = bytearray(len(case.answer.final))
    for kind in _kinds(case):
        steps, facts, first = kind(case), None, len(found)
        may_omit = not any(claim.is_omission for claim in found)
        while len(found) <= MAX_CLAIMS and (step := _next(steps, facts)) is not False:
            if not isinstance(step, Claim):
                facts = yield step
                continue
            facts = None
            if step.is_omission or step.tool_call is not None:
                found += [step] if may_omit or not step.is_omission else []
            elif step.main and any(claim.main for claim in found):
                found += [replace(step, main=False)] if step.needs_no_image else []
            elif step.main or step.needs_no_image or not any(taken[slice(*step.span)]):
                found.append(step)
                if step.main:
                    _take(taken, step.span)
            yield None
        for claim in found[first:]:
            _take(taken, claim.span if claim.tool_call is None else (0, 0))
    found += _unread(case, found)


def in_order(case: Case, found: Sequence[Claim]) -> list[Claim]:
    """That of the answer, each with the path of the JSON value that it is in."""
    paths = {field.span[0]: field for field in case.answer.written if field.path}
    starts = sorted(paths)

    def with_path(claim: Claim) -> Claim:
        at = bisect_right(starts, claim.span[0])
        field = paths[starts[at - 1]] if at and claim.tool_call is None else None
        is_within = field and claim.span[0] < claim.span[1] <= field.span[1]
        return replace(claim, path=field.path) if field and is_within else claim

    claims = map(with_path, found)
    return sorted(claims, key=lambda c: (-1 if c.tool_call is None else c.tool_call, c.span))


def _kinds(case: Case) -> list[Kind]:
    if case.scene.page or len(case.images) > 2:
        return kinds.OF_A_DOCUMENT
    return kinds.OF_ONE_IMAGE if len(case.images) == 1 else kinds.OF_A_PAIR


def _take(taken: bytearray, span: Span) -> None:
    taken[slice(*span)] = b"\1" * (span[1] - span[0])


def _next(steps: Claims, facts: object) -> Claim | Look | Compare | Literal[False] | None:
    try:
        return steps.send(facts)
    except StopIteration:
        return False


def _unread(case: Case, found: Sequence[Claim]) -> list[Claim]:
    """The words that answer the question are listed even where no kind could read them."""
    if len(case.images) > 1 or case.is_a_form or any(claim.main for claim in found):
        return []
    read = {claim.span for claim in found}
    copied = [claim.span for claim in found if claim.is_copied and claim.tool_call is None]
    mains = (each for each in case.answer.statements if each.main)
    unread = (each for each in mains if not (each.span in read or overlap(each.span, copied)))
    return [Claim(each.span, UNKNOWN, None, "not_read", main=True) for each in unread]
