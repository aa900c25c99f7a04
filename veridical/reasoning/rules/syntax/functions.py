"""The functions of the language, and the arguments that each takes."""

from collections.abc import Sequence
from functools import reduce

from veridical.perception.sources.symbols.data import FORMS
from veridical.reasoning.rules.patterns import matcher
from veridical.reasoning.rules.syntax.mistakes import Mistake, one_of
from veridical.reasoning.rules.syntax.nodes import THINGS, folded, negated, ordered, read_as
from veridical.reasoning.rules.tree import SOURCES, Node, kind_of
from veridical.reasoning.text.sentences import sentences

FOLDS = ("all", "any", "count", "sum", "xor", "min", "max")
_PLACES = ("left_of", "right_of", "above", "below", "inside")
_MAX_DECIMALS = 12
USES = {
    "objects": 'objects("person")',
    "shapes": 'shapes() or shapes("circle")',
    "numbers": "numbers()",
    "says": 'says("the area is clear")',
    "ask": 'ask(p, "Is this person wearing a helmet?") or ask("Is it raining?")',
    "has": "has(answer.total)",
    "supported": "supported(answer.iban)",
    "printed": 'printed("Paid") or printed(answer.vendor)',
    "matches": 'matches(answer.number, "INV-[0-9]{6}")',
    "date": 'date(answer.due) or date("2026-01-31")',
    "today": "today()",
    "abs": "abs(a - b)",
    "round": f"round(a) or round(a, 2), with 0 to {_MAX_DECIMALS} decimals",
    "implies": "implies(a, b)",
    **{name: f"{name}(... for x in ...)" for name in FOLDS},
    **{name: f"{name}(a, b) or {name}(... for x in ...)" for name in ("min", "max")},
    **{name: f"{name}(a, b)" for name in _PLACES},
}


def applied(name: str, parts: Sequence[Node], written: str, depth: int) -> Node:
    """`written` is the last argument in its own case, if it is text. `depth` counts the loops."""
    node = (
        _on_picture(name, parts, written)
        or _on_answer(name, parts, written)
        or _on_values(name, parts, depth)
    )
    if node is None:
        raise Mistake(f"{name} isn't used like that. Write {USES[name]}.")
    return node


def _texts(parts: Sequence[Node]) -> list[str]:
    return [str(p.value) for p in parts if p.op == "constant" and p.type == "text" and p.value]


def _on_picture(name: str, parts: Sequence[Node], written: str) -> Node | None:
    texts = _texts(parts)
    match name, ["thing" if part.type in THINGS else part.type for part in parts]:
        case ("shapes" | "numbers", []):
            return Node(name, "list")
        case "shapes", ["text"] if texts:
            return Node(name, "list", value=one_of(texts[0].removesuffix("s"), FORMS, "shape"))
        case "objects", ["text"] if texts:
            if (form := texts[0].removesuffix("s")) in FORMS:
                return Node("shapes", "list", value=form)
            return Node(name, "list", value=kind_of(texts[0]).name)
        case "ask", ["text"] | ["thing", "text"] if texts:
            if not written.strip().endswith("?"):
                raise Mistake(f"Give ask a whole question: {USES[name]}.")
            return Node(name, "truth", tuple(parts[:-1]), written.strip())
        case "printed", ["text"] if texts:
            if not any(map(str.isalnum, written)):
                raise Mistake("Give printed a letter or a digit. Signs alone aren't read surely.")
            return Node(name, "truth", value=written.strip())
        case _, ["thing", "thing"] if name in _PLACES:
            opposite = {"right_of": "left_of", "below": "above"}.get(name)
            return Node(opposite or name, "truth", tuple(parts[::-1] if opposite else parts))
    return None


def _on_answer(name: str, parts: Sequence[Node], written: str) -> Node | None:
    texts = _texts(parts)
    match name, [part.type for part in parts]:
        case "says", _ if texts and len(texts) == len(parts) and all(map(sentences, texts)):
            return Node("or", "truth", tuple(Node(name, "truth", value=t) for t in texts))
        case "has", ["value"] if parts[0].op != "answer":
            return Node(name, "truth", tuple(parts))
        case "supported" | "printed", ["value"]:
            return Node(name, "truth", tuple(parts))
        case "matches", ["value", "text"] if written:
            try:
                matcher(written)
            except ValueError as error:
                raise Mistake(f"The pattern {parts[1].source} can't be used: {error}.") from None
            return Node(name, "truth", (parts[0],), written)
    return None


def _on_values(name: str, parts: Sequence[Node], depth: int) -> Node | None:
    match name, parts:
        case "today", []:
            return Node(name, "date")
        case "date", [part]:
            return read_as(part, "date")
        case "abs", [part]:
            return Node(name, "number", (read_as(part, "number"),))
        case "round", [part]:
            return Node(name, "number", (read_as(part, "number"),), 0)
        case "round", [part, Node("constant", "number", value=n)] if n in range(_MAX_DECIMALS + 1):
            return Node(name, "number", (read_as(part, "number"),), int(n or 0))
        case "min" | "max", [_, _, *_]:
            sides = ordered(*parts)
            return Node("least" if name == "min" else "most", sides[0].type, sides)
        case "implies", [cause, effect]:
            return Node("or", "truth", (negated(read_as(cause, "truth")), read_as(effect, "truth")))
        case "xor", [_, _, *_]:
            conditions = (read_as(part, "truth") for part in parts)
            return reduce(lambda a, b: negated(Node("==", "truth", (a, b))), conditions)
        case _, [part] if name in FOLDS:
            source = read_as(part, "list")
            kind = SOURCES.get(source.op, "value")
            each = Node("variable", kind, (), depth, f"each of {source.source}")
            return folded(name, source, [], each)
    return None
