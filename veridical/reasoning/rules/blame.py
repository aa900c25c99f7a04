"""Finds the values that broke a rule, and words for them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction
from itertools import islice, takewhile

from veridical.reasoning.rules.answers.parts import Part
from veridical.reasoning.rules.printed import Print, Sought
from veridical.reasoning.rules.said import sought_for
from veridical.reasoning.rules.seen import decimal
from veridical.reasoning.rules.terms import Bound
from veridical.reasoning.rules.tree import TRUE, Node
from veridical.reasoning.rules.world import FOLDS, World
from veridical.reasoning.text.quoting import quoted

MAX_NAMED = 3
_MAX_WORDS = 6


@dataclass(frozen=True)
class Culprit:
    """What is enough to break the rule."""

    words: tuple[str, ...] = ()
    parts: tuple[Part, ...] = ()
    print: Print | None = None
    is_unconfirmed: bool = False
    """It may well be right."""

    @property
    def part(self) -> Part | None:
        """Its one value, or else the row that its values share."""
        if len(self.parts) < 2:
            return next(iter(self.parts), None)
        steps = zip(*(part.keys for part in self.parts), strict=False)
        keys = [step[0] for step in takewhile(lambda step: len({*step}) == 1, steps)]
        while keys and not isinstance(keys[-1], int):
            keys.pop()
        return Part(tuple(keys), None) if keys else None


def culprits(world: World, broken: Node) -> list[Culprit]:
    """The first few, and one more if there are more."""
    found = (each for each in _Blame(world).of(broken, (), False) if each.words)
    return list(islice(found, MAX_NAMED + 1))


def _joined(found: Iterable[Culprit]) -> Culprit:
    found = list(found)
    words = tuple(dict.fromkeys(word for each in found for word in each.words))
    return Culprit(
        words if len(words) <= _MAX_WORDS else (*words[:_MAX_WORDS], "and so on"),
        tuple(dict.fromkeys(part for each in found for part in each.parts)),
        next((each.print for each in found if each.print), None),
        any(each.is_unconfirmed for each in found),
    )


class _Blame:
    def __init__(self, world: World) -> None:
        self._world, self._solver = world, world.solver

    def of(self, node: Node, bound: Bound, truth: bool) -> Iterator[Culprit]:
        """Why a condition has this truth."""
        if node.op == "not":
            yield from self.of(node.parts[0], bound, not truth)
        elif node.op in ("and", "or") and truth == (node.op == "or"):
            deciding = [part for part in node.parts if self._is(part, bound, truth)]
            for part in deciding:
                yield from self.of(part, bound, truth)
            yield from () if deciding else [self._values(node, bound)]
        elif node.op in ("and", "or"):
            found = [self._first(part, bound, truth) for part in node.parts]
            # Only `implies` has a part that nobody wrote. Its cause isn't at fault.
            is_implied = len(found) == 2 and node.parts[0].op == "not" and not node.parts[0].source
            yield replace(_joined(found), parts=found[1].parts) if is_implied else _joined(found)
        elif node.op == "any":
            yield from self._members(node, bound, truth)
        elif node.op == "if" and (way := self._way(node, bound)):
            yield from self.of(way, bound, truth)
        elif node.op in ("supported", "printed", "matches", "says"):
            yield from self._tested(node, bound, truth)
        else:
            yield self._values(node, bound)

    def _first(self, node: Node, bound: Bound, truth: bool) -> Culprit:
        return next(self.of(node, bound, truth), Culprit())

    def _is(self, node: Node, bound: Bound, truth: bool) -> bool:
        term = self._solver.substituted(self._world.value(node, bound) == truth, [])
        return self._solver.is_true(term) or self._solver.is_impossible(~term)

    def _way(self, choice: Node, bound: Bound) -> Node | None:
        ways = zip((True, False), choice.parts[1:], strict=True)
        return next((way for truth, way in ways if self._is(choice.parts[0], bound, truth)), None)

    def _members(self, node: Node, bound: Bound, truth: bool) -> Iterator[Culprit]:
        source, body = node.parts
        # The last part of a loop's body is its test, and the others are its filters.
        test = body.parts[-1] if body.op == "and" and body.parts else body
        members = [(*bound, each) for _, each in self._world.members(source, bound)[0]]
        if not source.parts:  # What was seen is told anyway.
            deciding = (each for each in members if self._is(body, each, truth))
            yield _joined(self._first(test, each, truth) for each in islice(deciding, 1))
        elif body == TRUE or not members:
            yield self._named(self._world.value(source.parts[0], bound))
        elif truth:
            for each in members:
                yield from self.of(test, each, True) if self._is(body, each, True) else ()
        else:
            tested = members[: _MAX_WORDS + 1]
            found = _joined(
                self._first(test if self._is(test, each, False) else body, each, False)
                for each in tested
            )
            yield replace(found, parts=(self._world.value(source.parts[0], bound),))

    def _tested(self, node: Node, bound: Bound, truth: bool) -> Iterator[Culprit]:
        world, name, no = self._world, str(node.value), "" if truth else "n't"
        if node.op == "says":
            yield Culprit((f"the answer {'says' if truth else 'does not say'} {quoted(name)}",))
            return
        if not node.parts:
            found = world.given.printed.get(Sought(name))
            yield Culprit((f"{quoted(name)} is{no} printed",), print=found)
            return
        part: Part = world.value(node.parts[0], bound)
        if node.op == "supported" and not truth and not (part.keys and world.answer.lacks_json):
            for value, words in world.given.confirmed.failures(part):
                yield Culprit((words,), (value,) if value.keys else (), is_unconfirmed=True)
            return
        named = self._named(part)
        if node.op == "supported":
            yield replace(named, is_unconfirmed=True)
            return
        sought = sought_for(part) if node.op == "printed" else None
        test = f"is{no} printed" if sought else f"{'fits' if truth else 'does not fit'} {name}"
        found = world.given.printed.get(sought) if sought else None
        yield Culprit((f"{named.words[0]}, which {test}",), named.parts, found)

    def _named(self, part: Part) -> Culprit:
        answer = self._world.answer
        if not part.keys and (text := part.text):
            return Culprit((f"the answer is {quoted(text)}",))
        if answer.lacks_json:
            return Culprit(("the answer holds no JSON",))
        return Culprit((f"{part.path} is {part.shown}",), (part,) if part.keys else ())

    def _values(self, node: Node, bound: Bound) -> Culprit:
        """Each value that it reads, and what the sides of a comparison come to."""
        is_comparison = node.op in ("==", "<", "<=")
        sides: Sequence[Node] = node.parts if is_comparison else (node,)
        return _joined(found for side in sides for found in self._side(side, bound, True))

    def _side(self, node: Node, bound: Bound, is_whole: bool) -> Iterator[Culprit]:
        if node.type == "value":
            yield self._named(self._world.value(node, bound))
        elif node.op == "read" and node.type == "number" and (value := self._worth(node, bound)):
            part = self._world.value(node.parts[0], bound)
            yield Culprit((f"{part.path} is {value}",), (part,) if part.keys else ())
        elif node.op == "read":
            yield from self._side(node.parts[0], bound, False)
        else:
            for each in () if node.op in FOLDS else node.parts:
                yield from self._side(each, bound, False)
            is_worked_out = node.op == "today" or (
                (is_whole or node.op in FOLDS) and _reads_answer(node)
            )
            if is_worked_out and node.source and (value := self._worth(node, bound)):
                yield Culprit((f"{node.source} is {value}",))

    def _worth(self, node: Node, bound: Bound) -> str | None:
        if node.type not in ("number", "date"):
            return None
        value = self._solver.only_value(self._world.value(node, bound))
        if not isinstance(value, Fraction):
            return None
        if node.type == "number":
            return decimal(value)
        return str(date.fromordinal(int(value))) if 1 <= value <= date.max.toordinal() else None


def _reads_answer(node: Node) -> bool:
    return any(each.type == "value" or each.op == "today" for each in node.walk())
