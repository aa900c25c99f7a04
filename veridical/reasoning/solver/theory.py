"""Decides claims against a scene with Z3. No Z3 object leaves this file.

Each call has a context of its own, because a context is not safe across threads.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import add, mul, sub, truediv
from typing import Any

import z3

from veridical.perception.scene import Box, Ceiling, Detection, Scene
from veridical.reasoning import traits
from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.printed import Reading, look_up
from veridical.reasoning.text.statements.forms import (
    AllOf,
    AnyOf,
    Claim,
    Count,
    Equation,
    Formula,
    Kind,
    More,
    Not,
    Number,
    Stated,
    Status,
    Term,
    Text,
    Trait,
    Unread,
)

# Z3's own unit of work. Unlike a time limit, it gives the same result on every machine.
_WORK_LIMIT = 2_000_000
_OPERATIONS = {"+": add, "-": sub, "*": mul, "/": truediv}


@dataclass(frozen=True)
class Measure:
    """A fact that comes with its own words, such as: the bar for "March" reaches about 40."""

    words: str
    boxes: tuple[Box, ...] = ()
    is_firm: bool = False
    """It is so seldom wrong that a model may be told it, and an answer withheld for it."""


Fact = Detection | Ceiling | Reading | Measure | Claim
"""A premise. A `Claim` is one when the answer is at odds with itself."""


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    status: Status
    core: tuple[Fact, ...] = ()
    """Facts that settle the status, none of which could be left out."""

    @property
    def is_sure(self) -> bool:
        return all(map(is_firm, self.core))


def is_firm(fact: Fact) -> bool:
    """Words that aren't found may be a translation, and two claims may have been misread."""
    match fact:
        case Reading():
            return fact.present and all(line.is_firm for line in fact.lines)
        case Claim():
            return False
        case _:
            return fact.is_firm


def judge(scene: Scene, claims: Sequence[Claim]) -> list[Judgement]:
    if not claims:
        return []
    theory = Theory(scene)
    terms = [theory.term(claim.formula) for claim in claims]
    if not theory.is_satisfiable():  # From facts at odds with each other, anything would follow.
        return [Judgement(claim, "unknown") for claim in claims]

    judgements: dict[int, Judgement] = {}
    for at, (claim, term) in enumerate(zip(claims, terms, strict=True)):
        if (core := theory.refute(term)) is not None:
            judgements[at] = Judgement(claim, "contradicted", core)
        elif (core := theory.refute(z3.Not(term))) is not None:
            judgements[at] = Judgement(claim, "supported", core)

    # The rest may each be possible, and not together. The main claim gets the benefit of doubt.
    for at in sorted(
        set(range(len(claims))) - set(judgements), key=lambda i: (not claims[i].main, i)
    ):
        if (core := theory.refute(terms[at])) is not None:
            judgements[at] = Judgement(claims[at], "contradicted", core)
        else:
            judgements[at] = Judgement(claims[at], "unknown")
            theory.assume(claims[at], terms[at])
    return [judgements[at] for at in range(len(claims))]


def _measure(things: Sequence[Detection], trait: Trait, scene: Scene) -> Measure:
    return Measure(traits.describe(things[0], trait, scene), tuple(thing.box for thing in things))


class Theory:
    """The part of a scene that the claims touch, as definitions and named premises."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._context = z3.Context()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set(rlimit=_WORK_LIMIT, random_seed=0)
        self._premises: list[tuple[Any, Fact]] = []
        self._counted_by: dict[Kind, list[Trait]] = {}
        self._terms: dict[object, Any] = {}

    def assume(self, fact: Fact, term: Any) -> None:
        switch = z3.FreshBool(ctx=self._context)
        self._solver.add(z3.Implies(switch, term))
        self._premises.append((switch, fact))

    def is_satisfiable(self) -> bool:
        return bool(self._solver.check(*(switch for switch, _ in self._premises)) == z3.sat)

    def refute(self, term: Any) -> tuple[Fact, ...] | None:
        """A minimal set of premises that rule `term` out, firm ones if they do. None if none."""
        self._solver.push()
        self._solver.add(term)
        core = self._core(self._premises)
        if core and not all(is_firm(fact) for _, fact in core):
            core = self._core([p for p in self._premises if is_firm(p[1])]) or core
        # Z3's cores aren't minimal. The weakest sightings come last, and are dropped first.
        for switch, _ in reversed(core or []):
            rest = [premise for premise in core or [] if premise[0] is not switch]
            if len(rest) < len(core or []) and (smaller := self._core(rest)) is not None:
                core = smaller
        self._solver.pop()
        return None if core is None else tuple(fact for _, fact in core)

    def _core(self, premises: list[tuple[Any, Fact]]) -> list[tuple[Any, Fact]] | None:
        if self._solver.check(*(switch for switch, _ in premises)) != z3.unsat:
            return None
        used = {switch.get_id() for switch in self._solver.unsat_core()}
        return [premise for premise in premises if premise[0].get_id() in used]

    def term(self, formula: Formula) -> Any:
        match formula:
            case More(more, fewer):
                return self._kind(more) > self._kind(fewer)
            case Count(kind, low, high, qualifier, trait):
                number = self._with(kind, trait) if trait else self._kind(kind)
                if trait and trait.name in COLOURS and low > 1:
                    self._part_of(kind, trait)
                if qualifier:
                    number = self._some_of(number, (kind, trait, qualifier))
                return number >= low if high is None else z3.And(number >= low, number <= high)
            case Text() | Number():
                return self._printed(formula)
            case Equation(left, values, slack):
                result, reach = self._arithmetic(left), self._arithmetic(slack)
                gaps = (result - self._arithmetic(value) for value in values)
                return z3.Or(*(z3.And(gap <= reach, -gap <= reach) for gap in gaps))
            case Stated() | Unread():
                return z3.FreshBool(ctx=self._context)
            case Not(part):
                return z3.Not(self.term(part))
            case AllOf(parts):  # The context is named, or an empty list takes the global one.
                return z3.And(*map(self.term, parts), self._context)
            case AnyOf(parts):
                return z3.Or(*map(self.term, parts), self._context)

    def _arithmetic(self, term: Term) -> Any:
        if isinstance(term, Fraction):
            return z3.RealVal(str(term), self._context)
        symbol, left, right = term
        return _OPERATIONS[symbol](self._arithmetic(left), self._arithmetic(right))

    def _natural(self, key: object) -> Any:
        self._terms[key] = number = z3.FreshInt(ctx=self._context)
        self._solver.add(number >= 0)
        return number

    def _label(self, label: str) -> Any:
        """How many things of a detector's label there really are."""
        if label not in self._terms:
            number = self._natural(label)
            found = [detection for detection in self._scene.objects if detection.label == label]
            real = []
            for detection in (detection for detection in found if detection.sure):
                real.append(z3.FreshInt(ctx=self._context))
                self._solver.add(real[-1] >= 0)
                self.assume(detection, real[-1] >= 1)
            self._solver.add(number >= sum(real))
            for ceiling in self._scene.ceilings:
                if ceiling.label == label:
                    self.assume(ceiling, number <= len(found) + ceiling.missed)
        return self._terms[label]

    def _kind(self, kind: Kind) -> Any:
        if kind not in self._terms:
            number = self._natural(kind)
            self._solver.add(number >= sum(map(self._label, kind.includes)))
            if kind.within is not None:
                self._solver.add(number <= sum(map(self._label, kind.within)))
        return self._terms[kind]

    def _some_of(self, whole: Any, key: object) -> Any:
        if key not in self._terms:
            self._solver.add(self._natural(key) <= whole)
        return self._terms[key]

    def _with(self, kind: Kind, trait: Trait) -> Any:
        """How many of a kind have a trait."""
        if (kind, trait) in self._terms:
            return self._terms[kind, trait]
        number, scene = self._some_of(self._kind(kind), (kind, trait)), self._scene
        found = [(thing, traits.has(thing, trait, scene)) for thing in traits.things(kind, scene)]
        sure = [t for t, has in found if has and t.sure and t.label in kind.includes]
        if sure:
            self.assume(_measure(sure, trait, scene), number >= len(sure))
        if (missed := traits.missed(kind, scene)) is not None and (
            lacking := [thing for thing, has in found if has is False]
        ):
            self.assume(
                _measure(lacking, trait, scene), number <= len(found) - len(lacking) + missed
            )
        return number

    def _part_of(self, kind: Kind, colour: Trait) -> None:
        """Things that are counted by colour are counted once: "two black and two white"."""
        colours = self._counted_by.setdefault(kind, [])
        colours += [] if colour in colours else [colour]
        self._solver.add(sum(self._with(kind, each) for each in colours) <= self._kind(kind))

    def _printed(self, atom: Text | Number) -> Any:
        if atom not in self._terms:
            self._terms[atom] = present = z3.FreshBool(ctx=self._context)
            if reading := look_up(atom, self._scene):
                self.assume(reading, present == reading.present)
        return self._terms[atom]
