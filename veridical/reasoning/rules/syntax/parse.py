"""An expression's text becomes a typed tree. Python's parser reads it, and nothing runs it."""

import ast
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from veridical.reasoning.rules.syntax import nodes
from veridical.reasoning.rules.syntax.functions import FOLDS, USES, applied
from veridical.reasoning.rules.syntax.mistakes import Mistake, hint_for, instead, nearest
from veridical.reasoning.rules.tree import SOURCES, Node, Type, plain

MAX_CHARACTERS = 2000
_MAX_DEPTH = 50
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "%"}
_ONE_STRING = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\])*)\1""")
_Scope = tuple[tuple[str, Type], ...]


def parse(text: str) -> Node:
    """A condition. Raises `Mistake`."""
    if not text.strip() or len(text) > MAX_CHARACTERS:
        raise Mistake(f"Give a condition of 1 to {MAX_CHARACTERS:,} characters.")
    source = f"({text}\n)"  # In brackets, it may run over several lines.
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of a pattern's "\d".
            tree = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line = min(getattr(error, "lineno", None) or 1, text.rstrip().count("\n") + 1)
        said = getattr(error, "msg", "it is nested too deeply")
        cause = hint_for(text) or f"The parser says: {said}."
        raise Mistake(f"This can't be read as a condition. {cause}", line) from None
    if (tree.lineno, tree.col_offset) == (1, 0):  # It took our brackets for its own.
        raise Mistake(
            "This isn't one condition. Check its brackets, join conditions with `and`, and write "
            "numbers with no commas."
        )
    reader = _Reader(source)
    try:
        return reader.read(tree, (), "truth")
    except Mistake as mistake:
        raise Mistake(str(mistake), reader.line) from None


def _is_digits(text: str) -> bool:
    return text.removeprefix("-").isdecimal()


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._depth = 0
        self.line = 1

    def read(self, tree: ast.expr, scope: _Scope, wanted: Type | None = None) -> Node:
        self._depth, self.line = self._depth + 1, tree.lineno
        if self._depth > _MAX_DEPTH:
            raise Mistake(f"It is nested more than {_MAX_DEPTH} deep. Split the rule.")
        source = " ".join(self._text_of(tree).split())
        node = replace(self._node(tree, scope, source), source=source)
        self._depth, self.line = self._depth - 1, tree.lineno
        return nodes.read_as(node, wanted) if wanted else node

    def _text_of(self, tree: ast.expr) -> str:
        return ast.get_source_segment(self._source, tree) or ""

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
                return nodes.part_of(self.read(owner, scope), name)
            case ast.Subscript(value=owner, slice=at) if _is_digits(ast.unparse(at)):
                whole = self.read(owner, scope, "value")
                return Node("field", "value", (whole,), int(ast.unparse(at)))
            case ast.UnaryOp(op=ast.Not(), operand=part):
                return nodes.negated(self.read(part, scope, "truth"))
            case ast.UnaryOp(op=ast.USub(), operand=part):
                return Node("-", "number", (nodes.number(0), self.read(part, scope, "number")))
            case ast.BoolOp(op=op, values=parts):
                name = "and" if isinstance(op, ast.And) else "or"
                return Node(name, "truth", tuple(self.read(p, scope, "truth") for p in parts))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _SIGNS:
                sides = self.read(left, scope), self.read(right, scope)
                if _SIGNS[type(op)] in "/%" and sides[1] == nodes.number(0):
                    raise Mistake(f"`{source}` divides by zero.")
                return nodes.calculated(_SIGNS[type(op)], *sides)
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                both = nodes.alike(self.read(then, scope), self.read(otherwise, scope))
                return nodes.choice(self.read(test, scope, "truth"), *both)
            case ast.Compare(left=left, ops=ops, comparators=others):
                steps = zip(ops, pairwise([left, *others]), strict=True)
                links = tuple(self._compare(op, *pair, scope) for op, pair in steps)
                return links[0] if len(links) == 1 else Node("and", "truth", links)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(name, arguments, scope)
        message = f"`{source[:80]}` isn't part of the rules' language. {instead(source) or ''}"
        raise Mistake(message.strip())

    def _name(self, name: str, scope: _Scope) -> Node:
        for depth, (variable, kind) in reversed(list(enumerate(scope))):
            if variable == name:
                return Node("variable", kind, value=depth)
        if name in ("true", "false"):
            return Node("constant", "truth", value=name == "true")
        if name == "answer":
            return Node("answer", "value")
        if dashed := re.search(rf"\.(\w+-{name})\b", self._source):
            raise Mistake(f'Write such a field as x["{dashed[1]}"].')
        if name in USES:
            raise Mistake(f"{name} is a function. Write {USES[name]}.")
        if hint := instead(name):
            raise Mistake(f"There is no {name}. {hint}")
        known = ["answer", "true", "false", *dict(scope)]
        raise Mistake(
            f"There is no name {name!r}. {nearest(name, known)} "
            f'A field is written answer.{name}, and text "{name}".'
        )

    def _compare(self, op: ast.cmpop, first: ast.expr, second: ast.expr, scope: _Scope) -> Node:
        left = self.read(first, scope)
        if isinstance(op, ast.In | ast.NotIn):
            node = self._among(left, second, scope)
        elif isinstance(op, ast.Eq | ast.NotEq):
            node = nodes.equal(left, self.read(second, scope))
        elif isinstance(op, ast.Is | ast.IsNot):
            node = Node("is", "truth", (left, self.read(second, scope)))
            if any(side.type not in nodes.THINGS for side in node.parts):
                raise Mistake("`is` is for things in the picture. Compare values with ==.")
        else:
            sides = nodes.ordered(left, self.read(second, scope))
            sign = "<" if isinstance(op, ast.Lt | ast.Gt) else "<="
            node = Node(sign, "truth", sides if isinstance(op, ast.Lt | ast.LtE) else sides[::-1])
        return nodes.negated(node) if isinstance(op, ast.NotIn | ast.NotEq | ast.IsNot) else node

    def _among(self, left: Node, tree: ast.expr, scope: _Scope) -> Node:
        if isinstance(tree, ast.List | ast.Tuple | ast.Set):
            options = (nodes.equal(left, self.read(each, scope)) for each in tree.elts)
            return Node("or", "truth", tuple(options))
        source = self.read(tree, scope, "list")
        if left.type == "text" and source.parts and source.parts[0].op == "answer":
            raise Mistake('Use says("...") for words, and has(answer.total) for a field.')
        each = Node("variable", SOURCES.get(source.op, "value"), (), len(scope), source.source)
        return Node("any", "truth", (source, nodes.equal(left, each)))

    def _call(self, name: str, arguments: Sequence[ast.expr], scope: _Scope) -> Node:
        if name not in USES:
            meant = instead(name) or nearest("count" if name == "len" else name, USES)
            raise Mistake(f"There is no function {name!r}. {meant}")
        written = ""
        match arguments:
            case [ast.GeneratorExp() | ast.ListComp() as loop] if name in FOLDS:
                return self._loop(name, loop.elt, loop.generators, scope)
            case [ast.List(elts=listed)] if name in ("min", "max") and listed[1:]:
                arguments = listed
            case [*_, ast.Constant(value=str(written)) as last]:
                # A pattern's backslashes are its own: "\b" is no backspace.
                string = _ONE_STRING.fullmatch(self._text_of(last))
                written = string[2] if string and name == "matches" else written
        return applied(name, [self.read(each, scope) for each in arguments], written, len(scope))

    def _loop(
        self, name: str, body: ast.expr, loops: Sequence[ast.comprehension], scope: _Scope
    ) -> Node:
        loop, *inner = loops
        if not isinstance(loop.target, ast.Name) or loop.is_async or len(scope) > 5:
            raise Mistake("A loop takes one name, and loops nest at most six deep.")
        source = self.read(loop.iter, scope, "list")
        scope = (*scope, (loop.target.id, SOURCES.get(source.op, "value")))
        filters = [self.read(each, scope, "truth") for each in loop.ifs]
        if not inner:
            return nodes.folded(name, source, filters, self.read(body, scope))
        within = self._loop(name, body, inner, scope)
        if name in ("min", "max"):  # An empty inner list adds nothing, and has no value.
            filters.append(nodes.has_any(within))
        return nodes.folded("sum" if name == "count" else name, source, filters, within)
