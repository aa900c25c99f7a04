"""Decides one rule: it holds, it is broken, or it is unknown. No Z3 object leaves this package."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal

import z3

from veridical.perception.boxes import area
from veridical.perception.scene import Box, Scene
from veridical.reasoning.explain import quoted
from veridical.reasoning.rules.reply import Reply
from veridical.reasoning.rules.sights import decimal
from veridical.reasoning.rules.terms import TooMuchWork
from veridical.reasoning.rules.tree import Node, Rule
from veridical.reasoning.rules.world import MAX_ITEMS, Concept, World

_MAX_CONCEPTS = 24
_MAX_MIXED = 4
_MAX_CORE = 24
_MAX_SHOWN = 200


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


def decide(rule: Rule, reply: Reply, known: Knowledge) -> Ruling:
    try:
        return _Trial(rule, reply, known).ruling()
    except TooMuchWork:
        reason = f"it is past the limit on work, or a list has over {MAX_ITEMS:,} items"
        return Ruling("unknown", (reason,))


def result(rule: Rule, scene: Scene) -> str | None:
    """The only answer that the rule allows on this scene, if there is one."""
    try:
        fixed = _Trial(rule, Reply("", ""), Knowledge(scene)).fixed()
    except TooMuchWork:
        return None
    return fixed[1] if fixed else None


class _Trial:
    def __init__(self, rule: Rule, reply: Reply, known: Knowledge) -> None:
        self._rule, self._known = rule, known
        self._world = world = World(rule, reply, known.scene, known.blindness)
        self._open = world.rule(rule)
        self._term = world.filled(self._open)
        self._replies = {c: r for c, r in (known.concepts or {}).items() if c in world.concepts}
        self._facts: list[tuple[Any, Box | None]] = [
            *((there, thing.box) for thing, there in world.present.items() if thing.sure),
            *(
                (world.concepts[concept] == said, concept.box)
                for concept, said in self._replies.items()
                if said is not None
            ),
        ]

    def _is_impossible(self, *terms: Any) -> bool:
        return self._world.is_impossible(*terms, *(fact for fact, _ in self._facts))

    def ruling(self) -> Ruling:
        if self._is_impossible(z3.Not(self._term)):
            return Ruling("holds")
        return self._broken() if self._is_impossible(self._term) else self._unknown()

    def _broken(self) -> Ruling:
        world, fixed = self._world, self.fixed()
        reasons = [sight.words for sight in world.sights.values() if sight.words]
        reasons += [
            f"the model said {'yes' if said else 'no'} to {quoted(concept.question)}"
            for concept, said in self._replies.items()
            if said is not None
        ]
        core = self._facts
        for fact in self._facts if len(core) <= _MAX_CORE and not fixed else ():
            rest = [other for other in core if other is not fact]
            if world.is_impossible(self._term, *(term for term, _ in rest)):
                core = rest
        return Ruling(
            "broken",
            tuple(
                dict.fromkeys(reasons if fixed else [*reasons, *self._sides(self._rule.require)])
            ),
            tuple(dict.fromkeys(box for _, box in core or self._facts if box)),
            fixed,
            is_hopeless=not world.reads_list and self._is_impossible(self._open),
        )

    def fixed(self) -> tuple[str, str] | None:
        if len(self._world.said) != 1 or self._world.reads_list:
            return None
        [((path, kind), (variable, _))] = self._world.said.items()
        value = self._only_value(variable, self._open) if kind in ("number", "truth") else None
        return None if value is None else (path, value)

    def _only_value(self, term: Any, *given: Any) -> str | None:
        solver = self._world.solver
        solver.push()
        solver.add(*given, *(fact for fact, _ in self._facts))
        value = solver.model().eval(term, True) if solver.check() == z3.sat else None
        solver.pop()
        if value is None or len(value.sexpr()) > _MAX_SHOWN:
            return None
        if not self._is_impossible(*given, term != value):
            return None
        if z3.is_bool(value):
            return "yes" if z3.is_true(value) else "no"
        return decimal(value.as_fraction()) if z3.is_rational_value(value) else None

    def _sides(self, node: Node) -> list[str]:
        """The values of the numbers that a failed condition compares."""
        world = self._world
        if node.op == "and":
            failed = (p for p in node.parts if self._is_impossible(world.filled(world.term(p))))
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
        if any(z3.is_true(world.filled(divisor == 0)) for divisor in world.divisors):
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
        yes, no = (z3.substitute(self._term, (variable, constant(v))) for v in (True, False))
        return not self._is_impossible(yes != no)

    def _worth_asking(self, waiting: Sequence[Concept]) -> Concept | None:
        calls = self._known.calls
        if not (calls and waiting):
            return None
        for group in [*([concept] for concept in waiting), waiting[:calls]]:
            variables = [self._world.concepts[concept] for concept in group]
            cases = list(product((True, False), repeat=min(len(group), _MAX_MIXED)))
            for case in cases:
                said = [v == case[min(at, len(case) - 1)] for at, v in enumerate(variables)]
                if any(self._is_impossible(t, *said) for t in (self._term, z3.Not(self._term))):
                    return group[0]
        return None
