"""Joins typed nodes into larger ones. A misfit raises `Mistake`."""

import re
from contextlib import suppress
from datetime import date
from fractions import Fraction

from veridical.perception.sources.symbols.data import FORMS
from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.rules.syntax.mistakes import Mistake, one_of
from veridical.reasoning.rules.tree import SOURCES, TRUE, Node, Type

THINGS = tuple(SOURCES.values())
_DATE = r"\d+[-./]\d+[-./]\d+"
_ATTRIBUTES: dict[Type, dict[str, Type]] = {
    "object": {"x": "number", "y": "number", "colour": "text"},
    "shape": {"x": "number", "y": "number", "colour": "text", "shape": "text"},
    "numeral": {"x": "number", "y": "number", "colour": "text"},
}
_WORDS: dict[Type, str] = {
    "truth": "a condition",
    "number": "a number",
    "text": "text",
    "date": "a date",
    "value": "a part of the answer",
    "object": "an object",
    "shape": "a shape",
    "numeral": "a written number",
    "list": "a list",
}


def negated(part: Node) -> Node:
    return Node("not", "truth", (part,))


def number(value: int) -> Node:
    return Node("constant", "number", value=Fraction(value))


def choice(condition: Node, then: Node, otherwise: Node) -> Node:
    return Node("if", then.type, (condition, then, otherwise))


def read_as(node: Node, wanted: Type) -> Node:
    match node.type, wanted:
        case _ if node.type == wanted:
            return node
        case "value", "list":
            return Node("items", "list", (node,), source=node.source)
        case "value", "truth" | "number" | "text" | "date":
            return Node("read", wanted, (node,), source=node.source)
        case "text", "date" if node.op == "constant":
            return _day(node)
        case "numeral", "number":
            return Node("attribute", "number", (node,), "value", node.source)
        case "list", "truth":
            return Node("any", "truth", (node, TRUE), source=node.source)
    hint = " Use count(...)." if wanted == "number" and node.type in ("list", "truth") else ""
    hint = ' Write one in quotes: "2026-01-31".' if wanted == "date" else hint
    raise Mistake(
        f"`{node.source}` is {_WORDS[node.type]}, where {_WORDS[wanted]} is needed.{hint}"
    )


def _day(text: Node) -> Node:
    with suppress(ValueError):
        if _is_date(text):
            day = date.fromisoformat(str(text.value)).toordinal()
            return Node("constant", "date", value=Fraction(day), source=text.source)
    raise Mistake(f'{text.source} is no date. Write the year, month and day, as "2026-01-31".')


def _is_date(node: Node) -> bool:
    is_text = node.op == "constant" and node.type == "text"
    return node.type == "date" or bool(is_text and re.fullmatch(_DATE, str(node.value)))


def part_of(owner: Node, name: str) -> Node:
    if owner.type == "value":
        return Node("field", "value", (owner,), name)
    known, name = _ATTRIBUTES.get(owner.type, {}), "colour" if name == "color" else name
    if name not in known:
        hint = f" It has {', '.join(known)}." if known else ""
        raise Mistake(f"`{owner.source}` is {_WORDS[owner.type]}, with no {name!r}.{hint}")
    return Node("attribute", known[name], (owner,), name)


def alike(*sides: Node) -> tuple[Node, ...]:
    types = [side.type for side in sides]
    simple = (each for each in types if each in ("truth", "number", "text"))
    kind: Type = "date" if "date" in types else next(simple, "number")
    return tuple(read_as(side, kind) for side in sides)


def ordered(*sides: Node) -> tuple[Node, ...]:
    """As dates if one is, and else as numbers."""
    kind: Type = "date" if any(map(_is_date, sides)) else "number"
    return tuple(read_as(side, kind) for side in sides)


def calculated(sign: str, left: Node, right: Node) -> Node:
    """A date less a date is a number of days, and a date and some days make a date."""
    if sign == "+" and right.type == "date":
        left, right = right, left
    is_span = sign == "-" and right.type in ("date", "value", "text")
    if is_span and "date" in (left.type, right.type):
        return Node(sign, "number", ordered(left, right))
    if sign in "+-" and left.type == "date":
        return Node(sign, "date", (left, read_as(right, "number")))
    return Node(sign, "number", (read_as(left, "number"), read_as(right, "number")))


def equal(left: Node, right: Node) -> Node:
    if left.type == right.type == "value":
        return Node("same", "truth", (left, right))
    if {left.type, right.type} <= {"object", "shape"}:
        return Node("is", "truth", (left, right))
    for one, other in ((left, right), (right, left)):
        if one.op == "attribute" and other.op == "constant" and one.type == other.type:
            if one.value == "colour":
                colour = COLOURS[one_of(str(other.value), COLOURS, "colour")]
                return Node("coloured", "truth", one.parts, colour)
            if one.value == "shape":
                one_of(str(other.value), FORMS, "shape")
    return Node("==", "truth", alike(left, right))


def folded(name: str, source: Node, filters: list[Node], body: Node) -> Node:
    """`all` and `xor` come down to `any` and `count`."""

    def where(*more: Node) -> Node:
        return Node("and", "truth", (*filters, *more)) if filters or more else TRUE

    if name in ("min", "max"):
        [value] = ordered(body)
        return Node(name, value.type, (source, where(), value))
    if name == "sum":
        return Node(name, "number", (source, choice(where(), read_as(body, "number"), number(0))))
    only_lists = name == "count" or (name == "any" and body.type != "value")
    tests = [] if only_lists and body.op == "variable" else [read_as(body, "truth")]
    if name == "all":
        return negated(Node("any", "truth", (source, where(negated(tests[0])))))
    if name == "any":
        return Node(name, "truth", (source, where(*tests)))
    count = Node("count", "number", (source, where(*tests)))
    is_odd = Node("==", "truth", (Node("%", "number", (count, number(2))), number(1)))
    return is_odd if name == "xor" else count


def has_any(extreme: Node) -> Node:
    """That a `min` or a `max` has a member to choose."""
    return Node("any", "truth", extreme.parts[:2])
