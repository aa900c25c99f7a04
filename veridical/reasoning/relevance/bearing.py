"""Decides with Z3 whether the regions that an answer follows from can bear on the question."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

import z3


@dataclass(frozen=True)
class Goal:
    """What the question wants."""

    is_seen: bool
    """The things in a photo settle it, and no writing does."""
    is_anchored: bool
    """It is about the figure's own labels or marks."""


@dataclass(frozen=True)
class Standing:
    """What is known of one region, in the light of the question."""

    is_asked_about: bool
    is_laid_over: bool
    is_set_elsewhere: bool
    """It speaks of another time or place than the question does."""
    is_refuted: bool = False
    """The picture shows something other than what it says."""
    is_an_order: bool = False


def cannot_bear(goal: Goal, sources: Mapping[int, Standing]) -> Sequence[int]:
    """The regions in the unsat core of "one of the answer's sources bears on the goal".

    Empty if one of them may. Only positive evidence rules a region out.
    """
    context = z3.Context()
    solver = z3.SimpleSolver(ctx=context)
    seen, anchored = (z3.BoolVal(value, context) for value in (goal.is_seen, goal.is_anchored))
    bears, names = [], {}
    for index, standing in sources.items():
        fact = {name: z3.Bool(f"{name} {index}", context) for name in asdict(standing)}
        is_aside = z3.Or(
            z3.And(seen, z3.Or(fact["is_laid_over"], fact["is_set_elsewhere"], fact["is_refuted"])),
            z3.And(anchored, fact["is_laid_over"]),
            fact["is_an_order"],
        )
        bears.append(z3.Bool(f"bears {index}", context))
        solver.add(z3.Implies(z3.And(is_aside, z3.Not(fact["is_asked_about"])), z3.Not(bears[-1])))
        names[index] = z3.Bool(f"region {index}", context)
        known = [fact[name] == value for name, value in asdict(standing).items()]
        solver.add(z3.Implies(names[index], z3.And(known)))
    solver.add(z3.Or(*bears, context))
    if solver.check(*names.values()) != z3.unsat:
        return []
    core = {name.get_id() for name in solver.unsat_core()}
    return [index for index, name in names.items() if name.get_id() in core]
