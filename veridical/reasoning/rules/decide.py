"""Decides one rule: it holds, it is broken, or it is unknown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

from veridical.perception.boxes import area
from veridical.perception.scene import Box, Scene
from veridical.reasoning.rules.answer import AnswerValues
from veridical.reasoning.rules.sights import decimal
from veridical.reasoning.rules.terms import TooMuchWork
from veridical.reasoning.rules.tree import Node, Rule
from veridical.reasoning.rules.world import MAX_ITEMS, Concept, World
from veridical.reasoning.solver.decision import Decision, Fact
from veridical.reasoning.solver.solver import Term
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.quoting import quoted

_MAX_CONCEPTS = 24
_MAX_MIXED = 4


@dataclass(frozen=True)
class Knowledge:
    scene: Scene | None = None
    blindness: str = "there is no image"
    """Why there is no scene."""
    concepts: Mapping[Concept, bool | None] | None = None
    """What the VLM said. None for a reply that wasn't clear."""
    calls: int = 0
    """How many more questions it may be asked."""


@dataclass(frozen=True)
class Ruling:
    status: Literal["holds", "broken", "unknown"]
    reasons: tuple[str, ...] = ()
    """What breaks it, or why it is unknown."""
    boxes: tuple[Box, ...] = ()
    fixed: tuple[str, str] | None = None
    """A part of the answer, and the only value of it that the rule allows."""
    is_hopeless: bool = False
    """Broken whatever the answer says."""
    concept: Concept | None = None
    """A question whose answer could lead to a decision."""
    is_sure: bool = True
    """False if it is broken only by facts that aren't firm."""


def decide(rule: Rule, answer: AnswerValues, known: Knowledge) -> Ruling:
    try:
        return _Trial(rule, answer, known).ruling()
    except TooMuchWork:
        reason = f"it is past the limit on work, or a list has over {MAX_ITEMS:,} items"
        return Ruling("unknown", (reason,))


def result(rule: Rule, scene: Scene) -> str | None:
    """The only answer that the rule allows on this scene, if there is one."""
    try:
        fixed = _Trial(rule, AnswerValues(Answer("")), Knowledge(scene)).fixed()
    except TooMuchWork:
        return None
    return fixed[1] if fixed else None


class _Trial:
    def __init__(self, rule: Rule, answer: AnswerValues, known: Knowledge) -> None:
        self._rule, self._known = rule, known
        self._world = world = World(rule, answer, known.scene, known.blindness)
        self._open = world.rule(rule)
        self._term = world.filled(self._open)
        self._replies = {c: r for c, r in (known.concepts or {}).items() if c in world.concepts}
        self._solver = solver = world.solver
        facts = [(there, thing.box) for thing, there in world.present.items() if thing.sure]
        replies = ((c, said) for c, said in self._replies.items() if said is not None)
        self._boxes: list[Box] = []
        for term, box in (*facts, *((world.concepts[c] == said, c.box) for c, said in replies)):
            solver.assume(Fact("", (box,) if box else ()), term)
            self._boxes += [box] if box else []

    def ruling(self) -> Ruling:
        if self._solver.is_impossible(~self._term):
            return Ruling("holds")
        return self._broken() if self._solver.is_impossible(self._term) else self._unknown()

    def _broken(self) -> Ruling:
        world, fixed = self._world, self.fixed()
        reasons = [sight.words for sight in world.sights.values() if sight.words]
        reasons += [
            f"the model said {'yes' if said else 'no'} to {quoted(concept.question)}"
            for concept, said in self._replies.items()
            if said is not None
        ]
        core = () if fixed else self._solver.refute(self._term) or ()
        return Ruling(
            "broken",
            tuple(
                dict.fromkeys(reasons if fixed else [*reasons, *self._sides(self._rule.require)])
            ),
            tuple(Decision("contradicted", core).boxes or dict.fromkeys(self._boxes)),
            fixed,
            is_hopeless=not world.reads_list and self._solver.is_impossible(self._open),
        )

    def fixed(self) -> tuple[str, str] | None:
        if len(self._world.said) != 1 or self._world.reads_list:
            return None
        [((path, kind), (variable, _))] = self._world.said.items()
        value = self._only_value(variable, self._open) if kind in ("number", "truth") else None
        return None if value is None else (path, value)

    def _only_value(self, term: Term, *given: Term) -> str | None:
        value = self._solver.only_value(term, *given)
        if isinstance(value, bool):
            return "yes" if value else "no"
        return None if value is None else decimal(value)

    def _sides(self, node: Node) -> list[str]:
        """The values of the numbers that a failed condition compares."""
        world = self._world
        if node.op == "and":
            failed = (
                p for p in node.parts if self._solver.is_impossible(world.filled(world.term(p)))
            )
            return next(map(self._sides, failed), [])
        if node.op == "not":
            return self._sides(node.parts[0]) if node.parts[0].op == "==" else []
        if node.op not in ("==", "<", "<=", "same"):
            return []
        sides = [Node("read", "number", (p,), None, p.source) for p in node.parts]
        values = [
            (side.source, self._only_value(world.filled(world.term(side))))
            for side in (sides if node.op == "same" else node.parts)
            if side.type == "number" and any(each.op == "answer" for each in side.walk())
        ]
        return [f"{source} is {value}" for source, value in values if value]

    def _unknown(self) -> Ruling:
        world, reasons = self._world, self._world.reasons(self._term)
        if any(self._solver.is_true(world.filled(divisor == 0)) for divisor in world.divisors):
            reasons.insert(0, "it divides by zero")
        # Sure things first, and of those the large, which the VLM sees best.
        sure = {thing.box for thing in world.present if thing.sure} | {None}
        waiting = sorted(
            (concept for concept in world.concepts if concept not in self._replies),
            key=lambda c: (c.box not in sure, -area(c.box) if c.box else -(2**62)),
        )
        waiting = [concept for concept in waiting[:_MAX_CONCEPTS] if self._matters(concept)]
        unclear = [concept for concept, said in self._replies.items() if said is None]
        reasons += [f"the model gave no yes or no to {quoted(c.question)}" for c in unclear[:1]]
        reasons += [
            f"the model wasn't asked {quoted(concept.question)}, for want of an extra call"
            for concept in waiting[:1]
            if len(waiting) > self._known.calls
        ]
        reasons = reasons or ["what is known doesn't settle it"]
        return Ruling("unknown", tuple(reasons[:2]), concept=self._worth_asking(waiting))

    def _matters(self, concept: Concept) -> bool:
        variable, constant = self._world.concepts[concept], self._world.constant
        yes, no = (
            self._solver.substituted(self._term, [(variable, constant(v))]) for v in (True, False)
        )
        return not self._solver.is_impossible(yes != no)

    def _worth_asking(self, waiting: Sequence[Concept]) -> Concept | None:
        calls = self._known.calls
        if not (calls and waiting):
            return None
        for group in [*([concept] for concept in waiting), waiting[:calls]]:
            variables = [self._world.concepts[concept] for concept in group]
            cases = list(product((True, False), repeat=min(len(group), _MAX_MIXED)))
            for case in cases:
                said = [v == case[min(at, len(case) - 1)] for at, v in enumerate(variables)]
                if any(self._solver.is_impossible(t, *said) for t in (self._term, ~self._term)):
                    return group[0]
        return None
