"""The one solver. Its terms take Python's operators, with `&`, `|` and `~` for logic."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import z3

from veridical.reasoning.solver.decision import UNKNOWN, Decision, Fact

Term: TypeAlias = Any
"""It belongs to the solver that made it, and goes into no result."""
Sort = Literal["truth", "whole", "number"]

# Z3's own unit of work. Unlike a time limit, it gives the same result on every machine.
_WORK_LIMIT = 2_000_000
_MAX_MINIMISED = 24
_MAX_VALUE_CHARACTERS = 200
_SORTS = {"truth": z3.BoolSort, "whole": z3.IntSort, "number": z3.RealSort}

_Premises = Sequence[tuple[Term, Fact]]


class Solver:
    """Each has a Z3 context of its own, since one isn't safe across threads."""

    def __init__(self) -> None:
        self._context = z3.Context()
        self._solver = z3.SimpleSolver(ctx=self._context)
        self._solver.set(rlimit=_WORK_LIMIT, random_seed=0)
        self._premises: list[tuple[Term, Fact]] = []

    def variable(self, sort: Sort = "truth", name: str = "") -> Term:
        kind = _SORTS[sort](self._context)
        return z3.Const(name, kind) if name else z3.FreshConst(kind)

    def natural(self) -> Term:
        self.define((number := self.variable("whole")) >= 0)
        return number

    def constant(self, value: bool | float | Fraction, sort: Sort = "number") -> Term:
        if isinstance(value, bool):
            return z3.BoolVal(value, self._context)
        return (z3.IntVal if sort == "whole" else z3.RealVal)(str(value), self._context)

    def function(self, name: str, sort: Sort, *arguments: Term) -> Term:
        """Of which nothing is known but that equal arguments give equal values."""
        sorts = [argument.sort() for argument in arguments]
        return z3.Function(name, *sorts, _SORTS[sort](self._context))(*arguments)

    def all(self, terms: Iterable[Term]) -> Term:
        return z3.And(*terms, self._context)  # Unnamed, an empty list takes the global context.

    def any(self, terms: Iterable[Term]) -> Term:
        return z3.Or(*terms, self._context)

    def total(self, terms: Iterable[Term]) -> Term:
        return z3.Sum(*terms, self.constant(0))

    def either(self, condition: Term, then: Term, otherwise: Term) -> Term:
        return z3.If(condition, then, otherwise)

    def floor(self, number: Term) -> Term:
        return z3.ToReal(z3.ToInt(number))

    def exists(self, variable: Term, body: Term) -> Term:
        return z3.Exists([variable], body)

    def substituted(self, term: Term, values: Sequence[tuple[Term, Term]]) -> Term:
        return z3.simplify(z3.substitute(term, *values) if values else term)

    def names_in(self, term: Term) -> set[str]:
        return set(re.findall(r"\w+", term.sexpr()))

    def is_true(self, term: Term) -> bool:
        """As it stands, with no reasoning."""
        return bool(z3.is_true(term))

    def define(self, *terms: Term) -> None:
        """What holds by the meaning of the variables, and so explains nothing."""
        self._solver.add(*terms)

    def assume(self, fact: Fact, term: Term) -> None:
        self._premises.append((switch := self.variable(), fact))
        self.define(z3.Implies(switch, term))

    def is_consistent(self) -> bool:
        """From facts at odds with each other, anything would follow."""
        return bool(self._check(self._premises) == z3.sat)

    def is_possible(self, *terms: Term) -> bool:
        """False also when the work limit was reached."""
        with self._solver:
            self.define(*terms)
            return self.is_consistent()

    def is_impossible(self, *terms: Term) -> bool:
        """False also when the work limit was reached."""
        with self._solver:
            self.define(*terms)
            return bool(self._check(self._premises) == z3.unsat)

    def only_value(self, term: Term, *given: Term) -> bool | Fraction | None:
        with self._solver:
            self.define(*given)
            if not self.is_consistent():
                return None
            value = self._solver.model().eval(term, True)
        is_short = len(value.sexpr()) <= _MAX_VALUE_CHARACTERS
        if not (is_short and self.is_impossible(*given, term != value)):
            return None
        if z3.is_bool(value):
            return self.is_true(value)
        return Fraction(value.as_fraction()) if z3.is_rational_value(value) else None

    def decide(self, claim: Term) -> Decision:
        if (core := self.refute(claim)) is not None:
            return Decision("contradicted", core)
        return UNKNOWN if (core := self.refute(~claim)) is None else Decision("supported", core)

    def refute(self, term: Term) -> tuple[Fact, ...] | None:
        """The fewest premises that rule `term` out, firm ones if they do. None if none do."""
        with self._solver:
            self.define(term)
            if (core := self._core(self._premises)) is None:
                return None
            if not all(fact.is_firm for _, fact in core):
                core = self._core([each for each in self._premises if each[1].is_firm]) or core
            # Z3's cores aren't minimal. The weakest sightings come last, and are dropped first.
            for switch, _ in reversed(core if len(core) <= _MAX_MINIMISED else ()):
                rest = [premise for premise in core if premise[0] is not switch]
                if len(rest) < len(core) and (smaller := self._core(rest)) is not None:
                    core = smaller
        return tuple(fact for _, fact in core)

    def _check(self, premises: _Premises) -> object:
        return self._solver.check(*(switch for switch, _ in premises))

    def _core(self, premises: _Premises) -> _Premises | None:
        if self._check(premises) != z3.unsat:
            return None
        used = {switch.get_id() for switch in self._solver.unsat_core()}
        return [premise for premise in premises if premise[0].get_id() in used]
