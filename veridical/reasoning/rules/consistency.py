"""Finds rules that no answer and no picture could satisfy. What it reports is proved."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from veridical.reasoning.rules.terms import Bound, Terms, sort_of
from veridical.reasoning.rules.tree import TRUE, Node, Rule
from veridical.reasoning.solver.solver import Term
from veridical.reasoning.text.quoting import quoted


def flaw(rules: Sequence[Rule]) -> tuple[list[Rule], str] | None:
    """The fewest rules that can't hold together, and a sentence on them."""
    world = _AnyWorld()
    terms = {rule.name: world.stated(rule) for rule in rules}
    given = {rule.when: world.stated(replace(rule, require=rule.when, when=TRUE)) for rule in rules}

    def clash(group: Sequence[Rule], when: Node) -> bool:
        required = (terms[rule.name] for rule in group)
        return world.solver.is_impossible(given.get(when, True), *required)

    for rule in rules:
        if rule.when != TRUE and clash([], rule.when):
            return [rule], f"The rule {quoted(rule.name)} never applies: its `when` can't hold."
        if clash([rule], rule.when):
            return [rule], f"The rule {quoted(rule.name)} can never hold."
    for group, when in _groups(rules):
        if len(group) > 1 and clash(group, when):
            for rule in group[::-1]:
                rest = [other for other in group if other is not rule]
                if clash(rest, when):
                    group = rest
            names = " and ".join(quoted(rule.name) for rule in group)
            return group, f"The rules {names} contradict each other. Change or remove one."
    return None


def _groups(rules: Sequence[Rule]) -> Iterator[tuple[list[Rule], Node]]:
    """Rules that surely meet: on one question, and then also under one `when`."""
    phrases = dict.fromkeys(["", *(phrase for rule in rules for phrase in rule.questions)])
    groups = dict.fromkeys(
        tuple(at for at, rule in enumerate(rules) if rule.applies_to(phrase)) for phrase in phrases
    )
    for group in groups:
        by_when: dict[Node, list[Rule]] = {TRUE: [rules[at] for at in group]}
        for rule in by_when[TRUE]:
            if rule.when != TRUE:
                by_when.setdefault(rule.when, []).append(rule)
        yield from ((members, when) for when, members in by_when.items())


class _AnyWorld(Terms):
    """Any answer and any picture: each thing is a number, and each name a free function."""

    def __init__(self) -> None:
        super().__init__()
        self._counted: set[Node] = set()
        self._laws: list[Term] = []

    def stated(self, rule: Rule) -> Term:
        """With what is true of its counts. Left in the solver, that would slow every check."""
        self._counted, self._laws = set(), []
        term = self.rule(rule)
        return self.solver.all([term, *self._laws])

    def _apply(self, name: str, kind: str, *arguments: Term) -> Term:
        return self.solver.function(f"{name} {kind}", sort_of(kind), *arguments)

    def leaf(self, node: Node, bound: Bound) -> Term:
        if node.op == "any":
            return self._any(*node.parts, bound=bound)
        if node.op == "count":
            return self._count(node, bound)
        if node.op in ("sum", "min", "max"):
            return self._apply(repr(node), "number", *bound)
        parts = [self.term(part, bound) for part in node.parts]
        match node.op:
            case "is":
                return parts[0] == parts[1]
            case "same":
                left, right = (self._apply("read None", "number", part) for part in parts)
                return left == right
            case "coloured":
                colour = self._apply("attribute 'colour'", "text", *parts)
                return colour == self.constant(node.value)
            case "left_of" | "above":
                axis = "attribute 'x'" if node.op == "left_of" else "attribute 'y'"
                first, second = (self._apply(axis, "number", part) for part in parts)
                return first < second
        return self._apply(f"{node.op} {node.value!r}", node.type, *parts)

    def _any(self, source: Node, test: Node, *, bound: Bound) -> Term:
        each = self.solver.variable("whole", f"each {len(bound)}")
        owners = [self.term(part, bound) for part in source.parts]
        noun = source.value if source.op == "objects" else ""
        tests = [self._apply(f"in {source.op} {noun}", "truth", each, *owners)]
        if source.op == "shapes" and source.value:
            form = self._apply("attribute 'shape'", "text", each)
            tests.append(form == self.constant(source.value))
        return self.solver.exists(each, self.solver.all([*tests, self.term(test, (*bound, each))]))

    def _count(self, node: Node, bound: Bound) -> Term:
        number = self.solver.total([self._apply(repr(node), "whole", *bound)])
        if not bound and node not in self._counted:
            self._counted.add(node)
            source, test = node.parts
            whole = Node("shapes", "list") if source.op == "shapes" and test == TRUE else source
            most = self._count(Node("count", "number", (whole, TRUE)), ())
            some = self._any(source, test, bound=())
            self._laws += [number >= 0, number <= most, (number > 0) == some]
        return number
