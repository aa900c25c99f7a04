"""One answer and one scene as terms. What isn't known is a free variable, with its reason."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from veridical.perception.boxes import centre
from veridical.perception.scene import Box, Scene
from veridical.perception.sources.symbols.data import FORMS
from veridical.reasoning.facts import traits
from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.languages.words import words_in
from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.answers.values import field_of, number_of, text_of, truth_of
from veridical.reasoning.rules.seen import Seen, Thing, is_placed, seen_in, with_article
from veridical.reasoning.rules.terms import Bound, Terms, TooMuchWork, sort_of
from veridical.reasoning.rules.tree import TRUE, Node, Rule
from veridical.reasoning.solver.solver import Term
from veridical.reasoning.text.limits import MAX_CHARACTERS
from veridical.reasoning.text.quoting import quoted
from veridical.reasoning.text.statements.forms import Trait

MAX_ITEMS = 1000
_KINDS = ("number", "truth", "text")
_NAMES = frozenset({*FORMS, *COLOURS.values(), "gray"})
_WANTED = {"number": "number", "truth": "yes or no", "text": "short text", "list": "list"}
_PLACE_SLACK = Fraction(1, 50)


@dataclass(frozen=True)
class Inquiry:
    """A yes-or-no question for the VLM, about a crop or the whole image."""

    question: str
    box: Box | None = None


@dataclass(frozen=True)
class Given:
    scene: Scene | None = None
    why_no_scene: str = "there is no image"
    replies: Mapping[Inquiry, bool | None] = field(default_factory=dict)
    """What the VLM said. None for a reply that wasn't clear."""
    calls: int = 0
    """How many more questions it may be asked."""


@dataclass(frozen=True)
class _Value:
    path: str
    data: object
    """None if it is missing or null."""


class World(Terms):
    def __init__(self, rule: Rule, answer: AnswerValues, given: Given) -> None:
        super().__init__()
        self._answer, self._scene, self._why_no_scene = answer, given.scene, given.why_no_scene
        texts = [node for node in rule.nodes if node.type == "text"]
        self._words = {str(node.value) for node in texts if node.op == "constant"}
        self._names_things = any(node.op == "attribute" for node in texts)
        self._none = self.solver.constant(0, "whole")
        self._free: dict[object, Term] = {}
        self._reasons: dict[str, str] = {}
        self.said: dict[tuple[str, str], tuple[Term, Term]] = {}
        """By path and type: the variable for a part of the answer, and its value or None."""
        self.reads_list = False
        self.seen: dict[Node, Seen] = {}
        self.present: dict[Thing, Term] = {}
        self.inquiries: dict[Inquiry, Term] = {}

    def filled(self, term: Term) -> Term:
        """With the answer's values in place of their variables."""
        pairs = [pair for pair in self.said.values() if pair[1] is not None]
        return self.solver.substituted(term, pairs)

    def reasons(self, term: Term) -> list[str]:
        """Why the variables of a term are free. The answer's come first."""
        names = self.solver.names_in(term)
        found = dict.fromkeys(why for name, why in self._reasons.items() if name in names and why)
        return sorted(found, key=lambda why: "answer" not in why)

    def _unknown(self, key: object, kind: str, reason: str) -> Term:
        if key not in self._free:
            name = f"free{len(self._free)}"
            self._free[key], self._reasons[name] = self.solver.variable(sort_of(kind), name), reason
        return self._free[key]

    def _known(self, value: object, key: object, reason: str) -> Term:
        return self._unknown(key, "truth", reason) if value is None else self.constant(value)

    def leaf(self, node: Node, bound: Bound) -> Term:
        if node.op in ("any", "count", "sum"):
            return self._fold(node, bound)
        parts = [self.term(part, bound) for part in node.parts]
        name = str(node.value)
        match node.op:
            case "answer":
                return _Value("answer", self._answer.document)
            case "field":
                return _field(parts[0], node.value if isinstance(node.value, int) else name)
            case "read":
                return self._read(parts[0], node.type)
            case "same":
                kinds = (k for k in _KINDS if None not in (self._as(p, k) for p in parts))
                kind = next(kinds, "number")
                return self._read(parts[0], kind) == self._read(parts[1], kind)
            case "has":
                is_legible = self._answer.lacks_json or self._answer.document is not None
                found = parts[0].data is not None if is_legible else None
                return self._state(parts[0].path, "has", found, self._lack(parts[0], "truth"))
            case "says":
                reason = f"it isn't plain whether the answer says {quoted(name)}"
                return self._state(name, "says", self._answer.says(name), reason)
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

    def _as(self, value: _Value, kind: str) -> object:
        is_whole = value.path == "answer"
        if kind == "number":
            return self._answer.number if is_whole else number_of(value.data, self._answer.points)
        if kind == "truth":
            return self._answer.truth if is_whole else truth_of(value.data)
        text = self._answer.text if is_whole else text_of(value.data)
        if text is None or text in self._words:
            return text
        if self._names_things and text not in _NAMES:
            return None  # "Navy" and "oval" may be right, though we say "blue" and "ellipse".
        if not is_whole:
            return text
        # So may "dogs", "probably cat" and "Hund".
        said = f" {' '.join(words_in(f'{text} {self._answer.in_english}'))} "
        known = filter(None, (" ".join(words_in(word)) for word in self._words))
        is_near = any(f" {word}{end} " in said for word in known for end in ("", "s", "es"))
        return None if is_near else text

    def _read(self, value: _Value, kind: str) -> Term:
        return self._state(value.path, kind, self._as(value, kind), self._lack(value, kind))

    def _state(self, path: str, kind: str, value: object, reason: str) -> Term:
        if (path, kind) not in self.said:
            variable = self._unknown((path, kind), kind if kind in _KINDS else "truth", reason)
            self.said[path, kind] = variable, None if value is None else self.constant(value)
        return self.said[path, kind][0]

    def _lack(self, value: _Value, kind: str) -> str:
        if self._answer.is_too_long:
            return f"the answer is past the limit of {MAX_CHARACTERS:,} characters"
        if value.path == "answer":
            return f"the answer gives no one {_WANTED[kind]}"
        if self._answer.lacks_json:
            return "the answer holds no JSON"
        if self._answer.document is None:
            return "the answer's JSON is broken, or there is more than one"
        return f"{value.path} is {'missing' if value.data is None else f'no {_WANTED[kind]}'}"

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
        members, more = self._items(source, bound) if source.parts else self._things(source)
        terms = [(is_in, self.term(body, (*bound, each))) for is_in, each in members]
        solver, zero, one = self.solver, self.constant(0), self.constant(1)
        # Of things that weren't seen, anything may be true.
        key = (node, *(each.path if isinstance(each, _Value) else each for each in bound))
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

    def _natural(self, key: object, most: int | None, reason: str) -> Term:
        if most == 0:
            return self._none
        number = self._unknown(key, "whole", reason)
        self.solver.define(number >= 0, *([] if most is None else [number <= most]))
        return number

    def _items(self, source: Node, bound: Bound) -> tuple[list[tuple[Term, object]], Term]:
        """Each member with the condition that it is one, and how many more there are."""
        whole = self.term(source.parts[0], bound)
        self.reads_list = True
        if not isinstance(whole.data, list):
            return [], self._natural((whole.path, "list"), None, self._lack(whole, "list"))
        if len(whole.data) > MAX_ITEMS:
            raise TooMuchWork
        always = self.constant(True)
        return [(always, _field(whole, at)) for at in range(len(whole.data))], self._none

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


def _field(whole: _Value, key: str | int) -> _Value:
    step = f".{key}" if isinstance(key, str) and key.isidentifier() else f"[{key!r}]"
    return _Value(whole.path + step, field_of(whole.data, key))
