"""Decides one rule: it holds, it is broken, or it is unknown."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from veridical.perception.boxes import area
from veridical.perception.scene import Box, Scene
from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.blame import Culprit, culprits
from veridical.reasoning.rules.printed import Sought
from veridical.reasoning.rules.said import Given, Inquiry
from veridical.reasoning.rules.seen import decimal
from veridical.reasoning.rules.terms import TooMuchWork
from veridical.reasoning.rules.tree import Rule
from veridical.reasoning.rules.world import MAX_ITEMS, World
from veridical.reasoning.solver.decision import Decision, Fact
from veridical.reasoning.solver.solver import Term
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.quoting import quoted

_MAX_INQUIRIES = 24
_MAX_MIXED = 4


@dataclass(frozen=True)
class Outcome:
    status: Literal["holds", "broken", "unknown"]
    reasons: tuple[str, ...] = ()
    """What was seen that breaks it, or why it is unknown."""
    boxes: tuple[Box, ...] = ()
    fixed: tuple[str, str] | None = None
    """A part of the answer, and the only value of it that the rule allows."""
    is_hopeless: bool = False
    """Broken whatever the answer says."""
    inquiry: Inquiry | None = None
    """A question whose answer could lead to a decision."""
    is_sure: bool = True
    """False if it is broken only by facts that aren't firm."""
    culprits: tuple[Culprit, ...] = ()
    sought: tuple[Sought, ...] = ()
    """Texts that could lead to a decision, if more were read."""


def decide(rule: Rule, answer: AnswerValues, given: Given) -> Outcome:
    try:
        return _Evaluation(rule, answer, given).outcome()
    except TooMuchWork:
        reason = f"it is past the limit on work, or a list has over {MAX_ITEMS:,} items"
        return Outcome("unknown", (reason,))


def only_answer(rule: Rule, scene: Scene) -> str | None:
    """The only answer that the rule allows on this scene, if there is one."""
    try:
        fixed = _Evaluation(rule, AnswerValues(Answer("")), Given(scene)).fixed()
    except TooMuchWork:
        return None
    return fixed[1] if fixed else None


class _Evaluation:
    def __init__(self, rule: Rule, answer: AnswerValues, given: Given) -> None:
        self._rule, self._given = rule, given
        self._world = world = World(rule, answer, given)
        self._open = world.rule(rule)
        self._term = world.filled(self._open)
        self._replies = {q: said for q, said in given.replies.items() if q in world.inquiries}
        self._clear = {q: said for q, said in self._replies.items() if said is not None}
        self._solver = world.solver
        seen = [(there, thing.box) for thing, there in world.present.items() if thing.sure]
        facts = [*seen, *((world.inquiries[q] == said, q.box) for q, said in self._clear.items())]
        self._boxes = tuple(dict.fromkeys(box for _, box in facts if box))
        for term, box in facts:
            self._solver.assume(Fact("", (box,) if box else ()), term)

    def outcome(self) -> Outcome:
        if self._solver.is_impossible(~self._term):
            return Outcome("holds")
        return self._broken() if self._solver.is_impossible(self._term) else self._unknown()

    def _broken(self) -> Outcome:
        world, fixed = self._world, self.fixed()
        reasons = [seen.words for seen in world.seen.values() if seen.words]
        for asked, said in self._clear.items():
            reasons.append(f"the model said {'yes' if said else 'no'} to {quoted(asked.question)}")
        core = () if fixed else self._solver.refute(self._term) or ()
        boxes = tuple(Decision("contradicted", core).boxes) or self._boxes
        is_hopeless = not world.reads_list and self._solver.is_impossible(self._open)
        blamed = tuple(culprits(world, self._rule.require))
        seen = tuple(dict.fromkeys(reasons))
        return Outcome("broken", seen, boxes, fixed, is_hopeless, culprits=blamed)

    def fixed(self) -> tuple[str, str] | None:
        if len(self._world.said) != 1 or self._world.reads_list:
            return None
        [((part, kind), (variable, _))] = self._world.said.items()
        value = self._only_value(variable, self._open) if kind in ("number", "truth") else None
        return None if value is None else (part.path, value)

    def _only_value(self, term: Term, *given: Term) -> str | None:
        value = self._solver.only_value(term, *given)
        if isinstance(value, bool):
            return "yes" if value else "no"
        return None if value is None else decimal(value)

    def _unknown(self) -> Outcome:
        world, reasons = self._world, self._world.reasons(self._term)
        if any(self._solver.is_true(world.filled(divisor == 0)) for divisor in world.divisors):
            reasons.insert(0, "it divides by zero")
        # Sure things first, and of those the large, which the VLM sees best.
        sure = {thing.box for thing in world.present if thing.sure} | {None}
        waiting = sorted(
            (inquiry for inquiry in world.inquiries if inquiry not in self._replies),
            key=lambda q: (q.box not in sure, -area(q.box) if q.box else -(2**62)),
        )
        waiting = [inquiry for inquiry in waiting[:_MAX_INQUIRIES] if self._matters(inquiry)]
        if unclear := [inquiry for inquiry in self._replies if inquiry not in self._clear]:
            reasons.append(f"the model gave no yes or no to {quoted(unclear[0].question)}")
        if waiting and len(waiting) > self._given.calls:
            question = quoted(waiting[0].question)
            reasons.append(f"the model wasn't asked {question}, for want of an extra call")
        reasons = reasons or ["what is known doesn't settle it"]
        names = self._solver.names_in(self._term) if world.sought else set()
        sought = tuple(text for text, term in world.sought.items() if str(term) in names)
        inquiry = self._worth_asking(waiting)
        return Outcome("unknown", tuple(reasons[:2]), inquiry=inquiry, sought=sought)

    def _matters(self, inquiry: Inquiry) -> bool:
        cases = [(self._world.inquiries[inquiry], self._solver.constant(v)) for v in (True, False)]
        yes, no = (self._solver.substituted(self._term, [case]) for case in cases)
        return not self._solver.is_impossible(yes != no)

    def _worth_asking(self, waiting: Sequence[Inquiry]) -> Inquiry | None:
        calls = self._given.calls
        if not (calls and waiting):
            return None
        for group in [*([inquiry] for inquiry in waiting), waiting[:calls]]:
            variables = [self._world.inquiries[inquiry] for inquiry in group]
            for case in product((True, False), repeat=min(len(group), _MAX_MIXED)):
                said = [v == case[min(at, len(case) - 1)] for at, v in enumerate(variables)]
                if any(self._solver.is_impossible(t, *said) for t in (self._term, ~self._term)):
                    return group[0]
        return None
