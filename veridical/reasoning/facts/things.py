"""How many things of each sort a scene holds, as terms of the solver with their premises."""

from collections.abc import Sequence

from veridical.perception.scene import Detection, Scene
from veridical.reasoning.facts import traits
from veridical.reasoning.languages.nouns import COLOURS, how_many
from veridical.reasoning.solver.decision import Fact
from veridical.reasoning.solver.solver import Solver, Term
from veridical.reasoning.text.statements.forms import (
    AllOf,
    AnyOf,
    Category,
    Count,
    Formula,
    More,
    Not,
    Trait,
)


class Things:
    """Only the part of the scene that the claims touch goes in."""

    def __init__(self, solver: Solver, scene: Scene) -> None:
        self._solver, self._scene = solver, scene
        self._counted_by: dict[Category, list[Trait]] = {}
        self._terms: dict[object, Term] = {}

    def term(self, formula: Formula) -> Term:
        match formula:
            case More(more, fewer):
                return self._kind(more) > self._kind(fewer)
            case Count(kind, low, high, qualifier, trait):
                number = self._with(kind, trait) if trait else self._kind(kind)
                if trait and trait.name in COLOURS and low > 1:
                    self._part_of(kind, trait)
                if qualifier:
                    number = self._some_of(number, (kind, trait, qualifier))
                return number >= low if high is None else (number >= low) & (number <= high)
            case Not(part):
                return ~self.term(part)
            case AllOf(parts):
                return self._solver.all(map(self.term, parts))
            case AnyOf(parts):
                return self._solver.any(map(self.term, parts))
        return self._solver.variable()

    def _label(self, label: str) -> Term:
        """How many things of a detector's label there really are."""
        if label in self._terms:
            return self._terms[label]
        solver = self._solver
        self._terms[label] = number = solver.natural()
        found = [each for each in self._scene.objects if each.label == label]
        real = [(each, solver.natural()) for each in found if each.sure]
        seen = how_many(len(real), label)
        for each, some in real:
            solver.assume(Fact(f"the detector found {seen}", (each.box,), each.is_firm), some >= 1)
        solver.define(number >= sum(some for _, some in real))
        for ceiling in (each for each in self._scene.ceilings if each.label == label):
            most = len(found) + ceiling.missed
            amount = f"at most {how_many(most, label)}" if most else f"no {label}"
            amount = f"{seen}, with room for at most {most}" if 0 < len(real) < most else amount
            boxes = tuple(each.box for each in found)
            fact = Fact(f"the detector found {amount}", boxes, ceiling.is_firm, not found)
            solver.assume(fact, number <= most)
        return number

    def _kind(self, kind: Category) -> Term:
        if kind not in self._terms:
            self._terms[kind] = number = self._solver.natural()
            self._solver.define(number >= sum(map(self._label, kind.includes)))
            if kind.within is not None:
                self._solver.define(number <= sum(map(self._label, kind.within)))
        return self._terms[kind]

    def _some_of(self, whole: Term, key: object) -> Term:
        if key not in self._terms:
            self._terms[key] = self._solver.natural()
            self._solver.define(self._terms[key] <= whole)
        return self._terms[key]

    def _with(self, kind: Category, trait: Trait) -> Term:
        """How many of a kind have a trait."""
        if (kind, trait) in self._terms:
            return self._terms[kind, trait]
        number, scene = self._some_of(self._kind(kind), (kind, trait)), self._scene
        found = [(thing, traits.has(thing, trait, scene)) for thing in traits.things(kind, scene)]
        sure = [t for t, has in found if has and t.sure and t.label in kind.includes]
        if sure:
            self._solver.assume(_fact(sure, trait, scene), number >= len(sure))
        lacking = [thing for thing, has in found if has is False]
        if lacking and (missed := traits.missed(kind, scene)) is not None:
            most = len(found) - len(lacking) + missed
            self._solver.assume(_fact(lacking, trait, scene), number <= most)
        return number

    def _part_of(self, kind: Category, colour: Trait) -> None:
        """Things that are counted by colour are counted once: "two black and two white"."""
        colours = self._counted_by.setdefault(kind, [])
        colours += [] if colour in colours else [colour]
        self._solver.define(sum(self._with(kind, each) for each in colours) <= self._kind(kind))


def _fact(things: Sequence[Detection], trait: Trait, scene: Scene) -> Fact:
    return Fact(traits.describe(things[0], trait, scene), tuple(thing.box for thing in things))
