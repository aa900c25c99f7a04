"""What a rule reads of the answer, as terms. An unknown is a free variable, with its reason."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from veridical.perception.scene import Box, Scene
from veridical.perception.sources.symbols.data import FORMS
from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.languages.words import words_in
from veridical.reasoning.rules.answers.answer import AnswerValues
from veridical.reasoning.rules.answers.days import days_of
from veridical.reasoning.rules.answers.parts import Part
from veridical.reasoning.rules.answers.values import number_of, text_of, truth_of
from veridical.reasoning.rules.confirmed import Confirmed
from veridical.reasoning.rules.patterns import MAX_MATCHED, matcher
from veridical.reasoning.rules.printed import Print, Sought
from veridical.reasoning.rules.terms import Bound, Terms, sort_of
from veridical.reasoning.rules.tree import Node, Rule
from veridical.reasoning.solver.solver import Term
from veridical.reasoning.text.limits import MAX_CHARACTERS
from veridical.reasoning.text.quoting import quoted

_KINDS = ("number", "truth", "text")
_NAMES = frozenset({*FORMS, *COLOURS.values(), "gray"})
_WANTED = {"truth": "yes or no", "text": "short text"}


@dataclass(frozen=True)
class Inquiry:
    """A yes-or-no question for the VLM, about a crop or the whole image."""

    question: str
    box: Box | None = None


@dataclass(frozen=True)
class Given:
    """All that a rule may read beside the answer."""

    scene: Scene | None = None
    why_no_scene: str = "there is no image"
    replies: Mapping[Inquiry, bool | None] = field(default_factory=dict)
    """What the VLM said. None for a reply that wasn't clear."""
    calls: int = 0
    """How many more questions it may be asked."""
    confirmed: Confirmed = field(default_factory=Confirmed)
    printed: Mapping[Sought, Print] = field(default_factory=dict)
    today: date | None = None

    def firmly(self) -> "Given":
        """With only the firm facts, and no more calls."""
        printed = {text: found for text, found in self.printed.items() if found.is_firm}
        return replace(self, scene=self.scene and self.scene.firmly(), printed=printed, calls=0)


def sought_for(part: Part) -> Sought | None:
    text = (part.text or "").strip()
    return Sought(text, isinstance(part.data, str)) if text else None


class Said(Terms):
    def __init__(self, rule: Rule, answer: AnswerValues, given: Given) -> None:
        super().__init__()
        self.answer, self.given = answer, given
        texts = [node for node in rule.nodes if node.type == "text"]
        self._words = {str(node.value) for node in texts if node.op == "constant"}
        self._names_things = any(node.op == "attribute" for node in texts)
        self._free: dict[object, Term] = {}
        self._reasons: dict[str, str] = {}
        self._fills = False
        self.said: dict[tuple[Part, str], tuple[Term, Term]] = {}
        """By a part of the answer and what is read of it: its variable, and its value or None."""
        self.sought: dict[Sought, Term] = {}
        """What isn't known to be printed or not."""

    def filled(self, term: Term) -> Term:
        """With the answer's values in place of their variables."""
        pairs = [pair for pair in self.said.values() if pair[1] is not None]
        return self.solver.substituted(term, pairs)

    def value(self, node: Node, bound: Bound) -> Term:
        """The same for one node of a rule that was stated, at a cost of its size alone."""
        self._fills, self._steps = True, 0
        try:
            return self.term(node, bound)
        finally:
            self._fills = False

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
        parts = [self.term(part, bound) for part in node.parts]
        name, answer = str(node.value), self.answer
        match node.op:
            case "answer":
                return answer.whole
            case "field":
                return parts[0][node.value if isinstance(node.value, int) else name]
            case "read":
                return (
                    self._date(*parts) if node.type == "date" else self._read(parts[0], node.type)
                )
            case "same":
                kinds = (k for k in _KINDS if None not in (self._as(p, k) for p in parts))
                kind = next(kinds, "number")
                return self._read(parts[0], kind) == self._read(parts[1], kind)
            case "has":
                found = parts[0].data is not None if answer.is_legible else None
                return self._state(parts[0], "has", found, self._lack(parts[0], "truth"))
            case "says":
                reason = f"it isn't plain whether the answer says {quoted(name)}"
                return self._state(answer.whole, f"says {name}", answer.says(name), reason)
            case "matches":
                return self._matches(parts[0], name)
            case "supported":
                return self._supported(parts[0])
            case "printed":
                return self._copied(parts[0]) if parts else self._printed(Sought(name))
        if today := self.given.today:
            return self.constant(today.toordinal())
        return self._unknown("today", "date", "today's date isn't known")

    def _as(self, part: Part, kind: str) -> object:
        is_whole = not part.keys
        if kind == "number":
            return self.answer.number if is_whole else number_of(part.data, self.answer.points)
        if kind == "truth":
            return self.answer.truth if is_whole else truth_of(part.data)
        text = self.answer.text if is_whole else text_of(part.data)
        if text is None or text in self._words:
            return text
        if self._names_things and text not in _NAMES:
            return None  # "Navy" and "oval" may be right, though we say "blue" and "ellipse".
        if not is_whole:
            return text
        # So may "dogs", "probably cat" and "Hund".
        said = f" {' '.join(words_in(f'{text} {self.answer.in_english}'))} "
        known = filter(None, (" ".join(words_in(word)) for word in self._words))
        is_near = any(f" {word}{end} " in said for word in known for end in ("", "s", "es"))
        return None if is_near else text

    def _read(self, part: Part, kind: str) -> Term:
        if (part, kind) in self.said:
            return self._term_of(part, kind)
        value = self._as(part, kind)
        is_date = value is None and kind == "number" and days_of(part.text)
        reason = f"{part.path} is a date, which takes date(...)" if is_date else ""
        return self._state(part, kind, value, reason or self._lack(part, kind))

    def _date(self, part: Part) -> Term:
        """One that reads in several ways is any of them."""
        if (part, "date") not in self.said:
            days, value = days_of(part.text), None
            options = [self.constant(day.toordinal()) for day in days]
            if len(days) > 1:
                reason = f"{part.path} may be {' or '.join(map(str, days))}"
                value = self._unknown((part, "day"), "date", reason)
                self.solver.define(self.solver.any(value == option for option in options))
            variable = self._unknown((part, "date"), "date", self._lack(part, "date"))
            self.said[part, "date"] = variable, options[0] if len(days) == 1 else value
        return self._term_of(part, "date")

    def _matches(self, part: Part, pattern: str) -> Term:
        if (part, kind := f"matches {pattern}") in self.said:
            return self._term_of(part, kind)
        text = part.text
        fits = None if text is None or len(text) > MAX_MATCHED else matcher(pattern)(text)
        return self._state(part, kind, fits, self._lack(part, "text"))

    def _supported(self, part: Part) -> Term:
        if (part, "supported") in self.said:
            return self._term_of(part, "supported")
        if not self.answer.is_legible:
            return self._state(part, "supported", None, self._lack(part, "value"))
        confirmed = self.given.confirmed
        reason = f"{part.path} couldn't be checked ({confirmed.why_unread})"
        return self._state(part, "supported", confirmed.of(part), reason)

    def _copied(self, part: Part) -> Term:
        if (part, "printed") not in self.said:
            sought = sought_for(part)
            variable = self._unknown((part, "printed"), "truth", self._lack(part, "text"))
            self.said[part, "printed"] = variable, self._printed(sought) if sought else None
        return self._term_of(part, "printed")

    def _printed(self, sought: Sought) -> Term:
        found = self.given.printed.get(sought) or Print(None, "no page could be read")
        reason = f"it isn't plain whether {quoted(sought.text)} is printed ({found.why_unknown})"
        term = self._known(found.is_there, sought, reason)
        return self.sought.setdefault(sought, term) if found.is_there is None else term

    def _state(self, part: Part, kind: str, value: object, reason: str) -> Term:
        if (part, kind) not in self.said:
            variable = self._unknown((part, kind), kind if kind in _KINDS else "truth", reason)
            self.said[part, kind] = variable, None if value is None else self.constant(value)
        return self._term_of(part, kind)

    def _term_of(self, part: Part, kind: str) -> Term:
        variable, value = self.said[part, kind]
        return value if self._fills and value is not None else variable

    def _lack(self, part: Part, kind: str) -> str:
        wanted = _WANTED.get(kind, kind)
        if self.answer.is_too_long:
            return f"the answer is past the limit of {MAX_CHARACTERS:,} characters"
        if not part.keys and kind != "value":
            return f"the answer gives no one {wanted}"
        if self.answer.lacks_json:
            return "the answer holds no JSON"
        if self.answer.document is None:
            return "the answer's JSON is broken, or there is more than one"
        return f"{part.path} is {'missing' if part.data is None else f'no {wanted}'}"
