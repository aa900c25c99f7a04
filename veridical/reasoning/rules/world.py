"""One answer and one scene as terms: to what is said, it adds the things and the lists."""

from fractions import Fraction

from veridical.perception.boxes import centre
from veridical.reasoning.facts import traits
from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.said import Given, Inquiry, Said
from veridical.reasoning.rules.seen import Seen, Thing, is_placed, seen_in, with_article
from veridical.reasoning.rules.terms import Bound, TooMuchWork
from veridical.reasoning.rules.tree import TRUE, Node, Rule
from veridical.reasoning.solver.solver import Term
from veridical.reasoning.text.statements.forms import Trait

MAX_ITEMS = 1000
FOLDS = ("any", "count", "sum", "min", "max")
_ON_THINGS = ("is", "ask", "attribute", "coloured", "left_of", "above", "inside")
_PLACE_SLACK = Fraction(1, 50)


class World(Said):
    def __init__(self, rule: Rule, answer: AnswerValues, given: Given) -> None:
        super().__init__(rule, answer, given)
        self._scene, self._why_no_scene = given.scene, given.why_no_scene
        self._none = self.solver.constant(0, "whole")
        self.reads_list = False
        self.seen: dict[Node, Seen] = {}
        self.present: dict[Thing, Term] = {}
        self.inquiries: dict[Inquiry, Term] = {}

    def leaf(self, node: Node, bound: Bound) -> Term:
        if node.op in FOLDS:
            return (self._extreme if node.op in ("min", "max") else self._fold)(node, bound)
        if node.op not in _ON_THINGS:
            return super().leaf(node, bound)
        parts = [self.term(part, bound) for part in node.parts]
        name = str(node.value)
        match node.op:
            case "is":
                return self.constant(parts[0] == parts[1])
            case "ask":
                return self._inquiry(Inquiry(name, parts[0].box if parts else None))
            case "attribute":
                return self._attribute(parts[0], name)
            case "coloured":
                return self._coloured(parts[0], name)
        placed = is_placed(node.op, parts[0].box, parts[1].box)
        return self._known(placed, (node.op, *parts), "two things are too close to place")

    def _inquiry(self, inquiry: Inquiry) -> Term:
        if self._scene is None:
            return self._unknown(inquiry, "truth", self._why_no_scene)
        return self.inquiries.setdefault(inquiry, self._unknown(inquiry, "truth", ""))

    def _attribute(self, thing: Thing, name: str) -> Term:
        assert self._scene, "only a scene gives things"
        if name == "value":
            return self.constant(thing.value)
        if name in ("x", "y"):
            axis, key = "xy".index(name), (thing, name)
            size = (self._scene.width, self._scene.height)[axis]
            middle = Fraction(centre(thing.box)[axis]) / max(1, size)
            place = self._unknown(key, "number", f"{with_article(thing.noun)} is on the borderline")
            low, high = (self.constant(middle + way * _PLACE_SLACK) for way in (-1, 1))
            self.solver.define(low <= place, place <= high)
            return place
        options = sorted(thing.colours if name == "colour" else thing.forms)
        if len(options) == 1:
            return self.constant(options[0])
        reason = f"the {name} of {with_article(thing.noun)} isn't plain"
        text = self._unknown((thing, name), "text", reason)
        if options:
            self.solver.define(self.solver.any(text == self.constant(each) for each in options))
        return text

    def _coloured(self, thing: Thing, colour: str) -> Term:
        """A real thing may have several colours."""
        if thing.detection is None or self._scene is None:
            return self._attribute(thing, "colour") == self.constant(colour)
        has = traits.has(thing.detection, Trait(colour), self._scene)
        reason = f"the colour of {with_article(thing.noun)} isn't plain"
        return self._known(has, (thing, colour), reason)

    def _fold(self, node: Node, bound: Bound) -> Term:
        source, body = node.parts
        members, more = self.members(source, bound)
        terms = [(is_in, self.term(body, (*bound, each))) for is_in, each in members]
        solver, zero, one = self.solver, self.constant(0), self.constant(1)
        # Of things that weren't seen, anything may be true.
        key = (node, *bound)
        if node.op == "any":
            unseen = self.constant(True) if body == TRUE else self._unknown(key, "truth", "")
            return solver.any([*(a & b for a, b in terms), (more > 0) & unseen])
        if node.op == "sum":
            unseen = solver.either(more > 0, self._unknown(key, "number", ""), zero)
            return solver.total([*(solver.either(*pair, zero) for pair in terms), unseen])
        if body != TRUE and more is not self._none:
            some = self._natural(key, None, "")
            more = solver.either(more <= some, more, some)
        return solver.total([*(solver.either(a & b, one, zero) for a, b in terms), more])

    def _extreme(self, node: Node, bound: Bound) -> Term:
        source, test, body = node.parts
        members, more = self.members(source, bound)
        options = [
            (is_in & self.term(test, (*bound, each)), self.term(body, (*bound, each)))
            for is_in, each in members
        ]
        if more is not self._none:
            passes = (
                self.constant(True) if test == TRUE else self._unknown((node, *bound), "truth", "")
            )
            options.append(
                ((more > 0) & passes, self._unknown((node, *bound, "unseen"), "number", ""))
            )
        best = self._unknown(
            (node, *bound, "none"), "number", f"{node.op} has nothing to choose from"
        )
        has_one, solver = self.constant(False), self.solver
        for is_in, value in options:
            better = solver.either(has_one, self.extreme(node.op == "max", best, value), value)
            best, has_one = solver.either(is_in, better, best), has_one | is_in
        return best

    def _natural(self, key: object, most: int | None, reason: str) -> Term:
        if most == 0:
            return self._none
        number = self._unknown(key, "whole", reason)
        self.solver.define(number >= 0, *([] if most is None else [number <= most]))
        return number

    def members(self, source: Node, bound: Bound) -> tuple[list[tuple[Term, object]], Term]:
        """Each with the condition that it is one, and how many more there are."""
        if not source.parts:
            return self._things(source)
        whole = self.term(source.parts[0], bound)
        self.reads_list = True
        if not isinstance(whole.data, list):
            return [], self._natural((whole, "list"), None, self._lack(whole, "list"))
        if len(whole.data) > MAX_ITEMS:
            raise TooMuchWork
        always = self.constant(True)
        return [(always, whole[at]) for at in range(len(whole.data))], self._none

    def _things(self, source: Node) -> tuple[list[tuple[Term, object]], Term]:
        if self._scene is None:
            return [], self._natural(source, None, self._why_no_scene)
        seen = self.seen[source] = self.seen.get(source) or seen_in(source, self._scene)
        more = self._natural(source, seen.missed, "" if seen.is_unknown_noun else seen.doubt)
        if seen.is_unknown_noun and seen.kind:
            question = f"Is there {with_article(seen.kind.name)} in this image?"
            there = self._inquiry(Inquiry(question))
            more = self.solver.either(there, more + 1, 0)
        return [(self._is_in(thing, source, seen), thing) for thing in seen.things], more

    def _is_in(self, thing: Thing, source: Node, seen: Seen) -> Term:
        reason = "" if thing.sure else seen.doubt
        there = self.present.setdefault(thing, self._unknown(thing, "truth", reason))
        if source.op == "shapes" and source.value:
            return there & (self._attribute(thing, "shape") == self.constant(source.value))
        if seen.kind and thing.noun not in seen.kind.includes:  # Not every person is a worker.
            question = f"Is this {with_article(seen.kind.name)}?"
            return there & self._inquiry(Inquiry(question, thing.box))
        return there
