"""An expression's text becomes a typed tree. Python's parser reads it, and nothing runs it."""

import ast
import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from veridical.perception.sources.symbols.data import FORMS
from veridical.reasoning.languages.nouns import COLOURS
from veridical.reasoning.rules.tree import SOURCES, TRUE, Node, Type, kind_of, plain
from veridical.reasoning.text.sentences import sentences

MAX_CHARACTERS = 2000
_MAX_DEPTH = 50
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%"}
_THINGS = tuple(SOURCES.values())
_FOLDS = ("all", "any", "count", "sum", "xor")
_PLACES = ("left_of", "right_of", "above", "below", "inside")
_USES = {
    "objects": 'objects("person")',
    "shapes": 'shapes() or shapes("circle")',
    "numbers": "numbers()",
    "says": 'says("the area is clear")',
    "ask": 'ask(p, "Is this person wearing a helmet?") or ask("Is it raining?")',
    "has": "has(answer.total)",
    "abs": "abs(a - b)",
    "implies": "implies(a, b)",
    **{name: f"{name}(... for x in ...)" for name in _FOLDS},
    **{name: f"{name}(a, b)" for name in _PLACES},
}
_ATTRIBUTES: dict[Type, dict[str, Type]] = {
    "object": {"x": "number", "y": "number", "colour": "text"},
    "shape": {"x": "number", "y": "number", "colour": "text", "shape": "text"},
    "numeral": {"x": "number", "y": "number", "colour": "text"},
}
_WORDS: dict[Type, str] = {
    "truth": "a condition",
    "number": "a number",
    "text": "text",
    "value": "a part of the answer",
    "object": "an object",
    "shape": "a shape",
    "numeral": "a written number",
    "list": "a list",
}
_HINTS = {
    "[“”‘’]": "It has curly quotes. Type straight ones.",
    r"\b(?:implies|xor)\b(?!\()": "Write implies(a, b) and xor(a, b) as functions.",
    r"&&|\|\||!(?!=)": "Write and, or and not as words.",
    r"(?<![=!<>])=(?!=)": "Compare with ==.",
    r"\.(?:class|from|in|is|for|if|pass|return|global)\b": 'Write such a field as x["from"].',
    r"[$€£]\d": "Write numbers with no currency sign.",
    r"\b(?:AND|OR|NOT|IN|And|Or|Not)\b": "Write and, or, not and in with small letters.",
    r"\d ?% *(?:$|[^\w\s(]|and\b|or\b)": "% is the remainder. Write 20 or 0.2, as the answer does.",
    "[≤≥≠×÷−–]|<>": "Write <=, >=, !=, *, / and - in plain characters.",
    "\xa0": "It has a no-break space. Type a plain one.",
}
# For what Python has, and rules don't.
_INSTEAD = {
    r"^round\b": "Allow for rounding: abs(a - b) < 0.01.",
    r"^(?:min|max)\b": "Compare with each: all(n <= answer for n in numbers()).",
    r"^(?:int|float|str)\b": "A value is read as the condition needs, so leave it out.",
    r"^(?:null|nil|None)$": "Test a field with has(answer.total).",
    r"\.(?:lower|upper|strip)\(": "Text is compared in any case, so leave it out.",
    r"\*\*|\^": "There are no powers. Multiply.",
    r"^[\d.]+[eE]": "Write the number out.",
}
_Scope = tuple[tuple[str, Type], ...]


class Mistake(Exception):
    def __init__(self, message: str, line: int = 1) -> None:
        """`line` counts from the expression's first."""
        super().__init__(message)
        self.line = line


def parse(text: str) -> Node:
    """A condition. Raises `Mistake`."""
    if not text.strip() or len(text) > MAX_CHARACTERS:
        raise Mistake(f"Give a condition of 1 to {MAX_CHARACTERS:,} characters.")
    source = f"({text}\n)"  # In brackets, it may run over several lines.
    try:
        tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        bare = re.sub(r""""[^"]*"|'[^']*'""", "", text)
        hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, bare)), None)
        line = min(getattr(error, "lineno", None) or 1, text.rstrip().count("\n") + 1)
        cause = hint or f"The parser says: {getattr(error, 'msg', 'it is nested too deeply')}."
        raise Mistake(f"This can't be read as a condition. {cause}", line) from None
    if (tree.lineno, tree.col_offset) == (1, 0):  # It took our brackets for its own.
        raise Mistake(
            "This isn't one condition. Check its brackets, join conditions with `and`, and write "
            "numbers with no commas."
        )
    return _Reader(source).read(tree, (), "truth")


def nearest(name: str, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(name.lower(), known, 1)
    return f"The nearest is {close[0]!r}." if close else f"There are: {', '.join(known)}."


def _instead(source: str) -> str | None:
    return next((hint for sign, hint in _INSTEAD.items() if re.search(sign, source)), None)


def _is_digits(text: str) -> bool:
    return text.removeprefix("-").isdecimal()


def _not(part: Node) -> Node:
    return Node("not", "truth", (part,))


def _number(value: int) -> Node:
    return Node("constant", "number", value=Fraction(value))


def _choice(condition: Node, then: Node, otherwise: Node) -> Node:
    return Node("if", then.type, (condition, then, otherwise))


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._depth = 0
        self._line = 1

    def _fail(self, message: str) -> Mistake:
        return Mistake(message, self._line)

    def read(self, tree: ast.expr, scope: _Scope, wanted: Type | None = None) -> Node:
        self._depth, self._line = self._depth + 1, tree.lineno
        if self._depth > _MAX_DEPTH:
            raise self._fail(f"It is nested more than {_MAX_DEPTH} deep. Split the rule.")
        source = " ".join((ast.get_source_segment(self._source, tree) or "").split())
        node = replace(self._node(tree, scope, source), source=source)
        self._depth, self._line = self._depth - 1, tree.lineno
        return self._as(node, wanted) if wanted else node

    def _as(self, node: Node, wanted: Type) -> Node:
        match node.type, wanted:
            case _ if node.type == wanted:
                return node
            case "value", "list":
                return Node("items", "list", (node,), source=node.source)
            case "value", "truth" | "number" | "text":
                return Node("read", wanted, (node,), source=node.source)
            case "numeral", "number":
                return Node("attribute", "number", (node,), "value", node.source)
            case "list", "truth":
                return Node("any", "truth", (node, TRUE), source=node.source)
        hint = " Use count(...)." if wanted == "number" and node.type in ("list", "truth") else ""
        raise self._fail(
            f"`{node.source}` is {_WORDS[node.type]}, where {_WORDS[wanted]} is needed.{hint}"
        )

    def _node(self, tree: ast.expr, scope: _Scope, source: str) -> Node:
        match tree:
            case ast.Constant(value=bool(value)):
                return Node("constant", "truth", value=value)
            case ast.Constant(value=str(value)):
                return Node("constant", "text", value=plain(value))
            case ast.Constant() if _is_digits(source.replace("_", "").replace(".", "", 1)):
                return Node("constant", "number", value=Fraction(source.replace("_", "")))
            case ast.Name(id=name):
                return self._name(name, scope)
            case ast.Attribute(owner, name) | ast.Subscript(owner, ast.Constant(str(name))):
                return self._part(self.read(owner, scope), name)
            case ast.Subscript(value=owner, slice=at) if _is_digits(ast.unparse(at)):
                whole = self.read(owner, scope, "value")
                return Node("field", "value", (whole,), int(ast.unparse(at)))
            case ast.UnaryOp(op=ast.Not(), operand=part):
                return _not(self.read(part, scope, "truth"))
            case ast.UnaryOp(op=ast.USub(), operand=part):
                return Node("-", "number", (_number(0), self.read(part, scope, "number")))
            case ast.BoolOp(op=op, values=parts):
                name = "and" if isinstance(op, ast.And) else "or"
                return Node(name, "truth", tuple(self.read(p, scope, "truth") for p in parts))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _SIGNS:
                sides = self.read(left, scope, "number"), self.read(right, scope, "number")
                if _SIGNS[type(op)] in "/%" and sides[1] == _number(0):
                    raise self._fail(f"`{source}` divides by zero.")
                return Node(_SIGNS[type(op)], "number", sides)
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                both = self._alike(self.read(then, scope), self.read(otherwise, scope))
                return _choice(self.read(test, scope, "truth"), *both)
            case ast.Compare(left=left, ops=ops, comparators=others):
                steps = zip(ops, pairwise([left, *others]), strict=True)
                links = tuple(self._compare(op, *pair, scope) for op, pair in steps)
                return links[0] if len(links) == 1 else Node("and", "truth", links)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(name, arguments, scope)
        message = f"`{source[:80]}` isn't part of the rules' language. {_instead(source) or ''}"
        raise self._fail(message.strip())

    def _name(self, name: str, scope: _Scope) -> Node:
        for depth, (variable, kind) in reversed(list(enumerate(scope))):
            if variable == name:
                return Node("variable", kind, value=depth)
        if name in ("true", "false"):
            return Node("constant", "truth", value=name == "true")
        if name == "answer":
            return Node("answer", "value")
        if name in _USES:
            raise self._fail(f"{name} is a function. Write {_USES[name]}.")
        if hint := _instead(name):
            raise self._fail(f"There is no {name}. {hint}")
        if dashed := re.search(rf"\.(\w+-{name})\b", self._source):
            raise self._fail(f'Write such a field as x["{dashed[1]}"].')
        known = ["answer", "true", "false", *dict(scope)]
        raise self._fail(
            f"There is no name {name!r}. {nearest(name, known)} "
            f'A field is written answer.{name}, and text "{name}".'
        )

    def _part(self, owner: Node, name: str) -> Node:
        if owner.type == "value":
            return Node("field", "value", (owner,), name)
        known, name = _ATTRIBUTES.get(owner.type, {}), "colour" if name == "color" else name
        if name not in known:
            hint = f" It has {', '.join(known)}." if known else ""
            raise self._fail(f"`{owner.source}` is {_WORDS[owner.type]}, with no {name!r}.{hint}")
        return Node("attribute", known[name], (owner,), name)

    def _alike(self, left: Node, right: Node) -> tuple[Node, Node]:
        simple = (side.type for side in (left, right) if side.type in ("truth", "number", "text"))
        kind: Type = next(simple, "number")
        return self._as(left, kind), self._as(right, kind)

    def _compare(self, op: ast.cmpop, first: ast.expr, second: ast.expr, scope: _Scope) -> Node:
        left = self.read(first, scope)
        if isinstance(op, ast.In | ast.NotIn):
            node = self._among(left, second, scope)
        elif isinstance(op, ast.Eq | ast.NotEq):
            node = self._equal(left, self.read(second, scope))
        elif isinstance(op, ast.Is | ast.IsNot):
            node = Node("is", "truth", (left, self.read(second, scope)))
            if any(side.type not in _THINGS for side in node.parts):
                raise self._fail("`is` is for things in the picture. Compare values with ==.")
        else:
            sides = tuple(self._as(side, "number") for side in (left, self.read(second, scope)))
            sign = "<" if isinstance(op, ast.Lt | ast.Gt) else "<="
            node = Node(sign, "truth", sides if isinstance(op, ast.Lt | ast.LtE) else sides[::-1])
        return _not(node) if isinstance(op, ast.NotIn | ast.NotEq | ast.IsNot) else node

    def _equal(self, left: Node, right: Node) -> Node:
        if left.type == right.type == "value":
            return Node("same", "truth", (left, right))
        if {left.type, right.type} <= {"object", "shape"}:
            return Node("is", "truth", (left, right))
        for one, other in ((left, right), (right, left)):
            if one.op == "attribute" and other.op == "constant" and one.type == other.type:
                if one.value == "colour":
                    colour = COLOURS[self._one_of(str(other.value), COLOURS, "colour")]
                    return Node("coloured", "truth", one.parts, colour)
                if one.value == "shape":
                    self._one_of(str(other.value), FORMS, "shape")
        return Node("==", "truth", self._alike(left, right))

    def _one_of(self, name: str, known: Iterable[str], what: str) -> str:
        if name not in known:
            raise self._fail(f"There is no {what} {name!r}. {nearest(name, known)}")
        return name

    def _among(self, left: Node, tree: ast.expr, scope: _Scope) -> Node:
        if isinstance(tree, ast.List | ast.Tuple | ast.Set):
            options = (self._equal(left, self.read(each, scope)) for each in tree.elts)
            return Node("or", "truth", tuple(options))
        source = self.read(tree, scope, "list")
        if left.type == "text" and source.parts and source.parts[0].op == "answer":
            raise self._fail('Use says("...") for words, and has(answer.total) for a field.')
        each = Node("variable", SOURCES.get(source.op, "value"), (), len(scope), source.source)
        return Node("any", "truth", (source, self._equal(left, each)))

    def _call(self, name: str, arguments: Sequence[ast.expr], scope: _Scope) -> Node:
        if name not in _USES:
            meant = _instead(name) or nearest("count" if name == "len" else name, _USES)
            raise self._fail(f"There is no function {name!r}. {meant}")
        match arguments:
            case [ast.GeneratorExp() | ast.ListComp() as loop] if name in _FOLDS:
                return self._loop(name, loop.elt, loop.generators, scope)
        return self._applied(name, arguments, scope)

    def _applied(self, name: str, arguments: Sequence[ast.expr], scope: _Scope) -> Node:
        parts = [self.read(argument, scope) for argument in arguments]
        texts = [str(p.value) for p in parts if p.op == "constant" and p.type == "text" and p.value]
        kinds = ["thing" if part.type in _THINGS else part.type for part in parts]
        match name, kinds:
            case ("shapes" | "numbers", []):
                return Node(name, "list")
            case "shapes", ["text"] if texts:
                form = self._one_of(texts[0].removesuffix("s"), FORMS, "shape")
                return Node(name, "list", value=form)
            case "objects", ["text"] if texts:
                if (form := texts[0].removesuffix("s")) in FORMS:
                    return Node("shapes", "list", value=form)
                return Node(name, "list", value=kind_of(texts[0]).name)
            case "says", _ if texts and len(texts) == len(parts) and all(map(sentences, texts)):
                return Node("or", "truth", tuple(Node(name, "truth", value=t) for t in texts))
            case "ask", ["text"] | ["thing", "text"] if texts:
                question = str(ast.literal_eval(arguments[-1])).strip()
                if not question.endswith("?"):
                    raise self._fail(f"Give ask a whole question: {_USES[name]}.")
                return Node(name, "truth", tuple(parts[:-1]), question)
            case "has", ["value"] if parts[0].op != "answer":
                return Node(name, "truth", tuple(parts))
            case "abs", [_]:
                return Node(name, "number", (self._as(parts[0], "number"),))
            case "implies", [_, _]:
                cause, effect = (self._as(part, "truth") for part in parts)
                return Node("or", "truth", (_not(cause), effect))
            case "xor", [_, _, *_]:
                conditions = (self._as(part, "truth") for part in parts)
                return reduce(lambda a, b: _not(Node("==", "truth", (a, b))), conditions)
            case _, ["thing", "thing"] if name in _PLACES:
                opposite = {"right_of": "left_of", "below": "above"}.get(name)
                return Node(opposite or name, "truth", tuple(parts[::-1] if opposite else parts))
            case _, [_] if name in _FOLDS:
                source = self._as(parts[0], "list")
                kind = SOURCES.get(source.op, "value")
                each = Node("variable", kind, (), len(scope), f"each of {source.source}")
                return self._fold(name, source, [], each)
        raise self._fail(f"{name} isn't used like that. Write {_USES[name]}.")

    def _loop(
        self, name: str, body: ast.expr, loops: Sequence[ast.comprehension], scope: _Scope
    ) -> Node:
        loop, *inner = loops
        if not isinstance(loop.target, ast.Name) or loop.is_async or len(scope) > 5:
            raise self._fail("A loop takes one name, and loops nest at most six deep.")
        source = self.read(loop.iter, scope, "list")
        scope = (*scope, (loop.target.id, SOURCES.get(source.op, "value")))
        filters = [self.read(each, scope, "truth") for each in loop.ifs]
        if not inner:
            return self._fold(name, source, filters, self.read(body, scope))
        outer = "sum" if name == "count" else name
        return self._fold(outer, source, filters, self._loop(name, body, inner, scope))

    def _fold(self, name: str, source: Node, filters: list[Node], body: Node) -> Node:
        """All five come down to `any`, `count` and `sum`."""

        def where(*more: Node) -> Node:
            return Node("and", "truth", (*filters, *more)) if filters or more else TRUE

        if name == "sum":
            value = self._as(body, "number")
            return Node(name, "number", (source, _choice(where(), value, _number(0))))
        only_lists = name == "count" or (name == "any" and body.type != "value")
        tests = [] if only_lists and body.op == "variable" else [self._as(body, "truth")]
        if name == "all":
            return _not(Node("any", "truth", (source, where(_not(tests[0])))))
        if name == "any":
            return Node(name, "truth", (source, where(*tests)))
        count = Node("count", "number", (source, where(*tests)))
        is_odd = Node("==", "truth", (Node("%", "number", (count, _number(2))), _number(1)))
        return is_odd if name == "xor" else count
