"""A rule's logic and arithmetic as terms. What its names stand for is left to a subclass."""

import operator
from abc import ABC, abstractmethod
from fractions import Fraction
from functools import partial, reduce
from typing import Any

from veridical.reasoning.rules.tree import Node, Rule
from veridical.reasoning.solver.solver import Solver, Sort, Term

_MAX_STEPS = 20_000
_BINARY = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
}
_OTHERS = ("not", "and", "or", "if", "abs", "/", "%", "round", "least", "most")

Bound = tuple[Any, ...]
"""What each loop's variable stands for, the outermost first."""


class TooMuchWork(Exception):
    pass


class Terms(ABC):
    def __init__(self) -> None:
        self.solver = Solver()
        self.divisors: list[Term] = []
        self._texts: dict[str, int] = {}
        self._steps = 0

    @abstractmethod
    def leaf(self, node: Node, bound: Bound) -> Term:
        """For whatever depends on the answer or the picture."""

    def rule(self, rule: Rule) -> Term:
        self._steps = 0
        return ~self.term(rule.when) | self.term(rule.require)

    def constant(self, value: Any) -> Term:
        if not isinstance(value, str):
            return self.solver.constant(value)
        text = "grey" if value == "gray" else value
        return self.solver.constant(self._texts.setdefault(text, len(self._texts)), "whole")

    def term(self, node: Node, bound: Bound = ()) -> Term:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise TooMuchWork
        if node.op == "constant":
            return self.constant(node.value)
        if node.op == "variable":
            return bound[int(node.value or 0)]
        if node.op not in (*_BINARY, *_OTHERS):
            return self.leaf(node, bound)
        parts = [self.term(part, bound) for part in node.parts]
        solver = self.solver
        match node.op:
            case "not":
                return ~parts[0]
            case "and":
                return solver.all(parts)
            case "or":
                return solver.any(parts)
            case "if":
                return solver.either(*parts)
            case "abs":
                return solver.either(parts[0] > 0, parts[0], -parts[0])
            case "least" | "most":
                return reduce(partial(self.extreme, node.op == "most"), parts)
            case "round":
                return self._rounded(parts[0], self.constant(10 ** int(node.value or 0)))
            case "/" | "%":
                top, bottom = parts
                self.divisors.append(bottom)
                ratio = top / bottom
                exact = ratio if node.op == "/" else top - bottom * solver.floor(ratio)
                return solver.either(bottom == 0, solver.function("by zero", "number", top), exact)
        return _BINARY[node.op](*parts)

    def extreme(self, is_most: bool, first: Term, second: Term) -> Term:
        return self.solver.either(first > second if is_most else first < second, first, second)

    def _rounded(self, number: Term, scale: Term) -> Term:
        """A half goes away from zero, as on a bill."""
        half = self.constant(Fraction(1, 2))
        up, down = (self.solver.floor(way * number * scale + half) for way in (1, -1))
        return self.solver.either(number >= 0, up, -down) / scale


def sort_of(kind: str) -> Sort:
    """Numbers and dates are exact fractions. Each distinct text, and each thing, is whole."""
    return "truth" if kind == "truth" else "number" if kind in ("number", "date") else "whole"
