"""A rule's logic and arithmetic as Z3 terms. What its names stand for is left to a subclass."""

import operator
from abc import ABC, abstractmethod
from typing import Any

import z3

from veridical.reasoning.rules.tree import Node, Rule

# Z3's own unit of work. Unlike a time limit, it gives the same result on every machine.
_WORK_LIMIT = 2_000_000
_MAX_STEPS = 20_000
_BINARY = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
}

Bound = tuple[Any, ...]
"""What each loop's variable stands for, the outermost first."""


class TooMuchWork(Exception):
    pass


class Terms(ABC):
    """Each has a Z3 context of its own, and stays on one thread."""

    def __init__(self) -> None:
        self.context = z3.Context()
        self.solver = z3.SimpleSolver(ctx=self.context)
        self.solver.set(rlimit=_WORK_LIMIT, random_seed=0)
        self.divisors: list[Any] = []
        self._texts: dict[str, int] = {}
        self._steps = 0

    @abstractmethod
    def leaf(self, node: Node, bound: Bound) -> Any:
        """For whatever depends on the answer or the picture."""

    def rule(self, rule: Rule) -> Any:
        self._steps = 0
        return z3.Implies(self.term(rule.when), self.term(rule.require))

    def is_impossible(self, *terms: Any) -> bool:
        """False also when the work limit was reached."""
        self.solver.push()
        self.solver.add(*terms)
        result = self.solver.check()
        self.solver.pop()
        return bool(result == z3.unsat)

    def sort(self, kind: str) -> Any:
        """Numbers are exact fractions. Each distinct text is a whole number."""
        sorts = {"truth": z3.BoolSort, "number": z3.RealSort}
        return sorts.get(kind, z3.IntSort)(self.context)

    def constant(self, value: object) -> Any:
        if isinstance(value, bool):
            return z3.BoolVal(value, self.context)
        if isinstance(value, str):
            text = "grey" if value == "gray" else value
            return z3.IntVal(self._texts.setdefault(text, len(self._texts)), self.context)
        return z3.RealVal(str(value), self.context)

    def term(self, node: Node, bound: Bound = ()) -> Any:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise TooMuchWork
        if node.op == "constant":
            return self.constant(node.value)
        if node.op == "variable":
            return bound[int(node.value or 0)]
        if node.op not in (*_BINARY, "not", "and", "or", "if", "abs", "/", "%"):
            return self.leaf(node, bound)
        parts = [self.term(part, bound) for part in node.parts]
        match node.op:
            case "not":
                return z3.Not(*parts)
            case "and":  # The context is named, or an empty list takes the global one.
                return z3.And(*parts, self.context)
            case "or":
                return z3.Or(*parts, self.context)
            case "if":
                return z3.If(*parts)
            case "abs":
                return z3.Abs(*parts)
            case "/" | "%":
                top, bottom = parts
                self.divisors.append(bottom)
                ratio = top / bottom
                exact = ratio if node.op == "/" else top - bottom * z3.ToReal(z3.ToInt(ratio))
                anything = z3.Function("by zero", self.sort("number"), self.sort("number"))
                return z3.If(bottom == 0, anything(top), exact)
        return _BINARY[node.op](*parts)
