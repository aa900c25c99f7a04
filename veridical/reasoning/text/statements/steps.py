"""Reads the sums that an answer writes out, such as "14 + 10 = 24"."""

import ast
import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from veridical.reasoning.text.numbers import PLAIN_NUMERAL
from veridical.reasoning.text.statements.forms import Equation, Expression, Formula, Statement

_NUMBER = rf"(?:\\?[$€£] ?)?(?:{PLAIN_NUMERAL})(?:\\?%|°|\^\{{?\\circ\}}?)?"
_OPERATOR = r"(?:[-+*/×÷−·]|\\times|\\div|\\cdot|(?<= )x(?= ))"
_OPERAND = rf"(?:\( ?){{0,3}}{_NUMBER}(?: ?\)){{0,3}}"
_STEP = re.compile(
    rf"(?<![\w.,)\]}}^_/\\])(?P<left>{_OPERAND}(?: ?{_OPERATOR} ?{_OPERAND}){{1,30}}) ?"
    rf"(?P<sign>=|≈|\\approx) ?\**(?P<right>[-−]?{_NUMBER})(?![\w^!/:({{]|[.,]\d|\\[a-z])"
)
# The step is then only part of a longer expression.
_CONTINUES_LEFT = re.compile(
    rf"(?:{_OPERATOR}|[√^|]|\\[a-z]+|\d|\b(?:of|mod|log|sin|cos|tan))[ (]*$"
)
_CONTINUES_RIGHT = re.compile(
    rf"\.\.| ?(?:{_OPERATOR} ?[\w(\\$]|[√π(\\^]\w|\d|(?:r|remainder|with|mod|and a|million|billion"
    r"|thousand|k)\b)"
)
# An answer that tries a value and finds it wrong writes a false equation on purpose.
_TRYING = re.compile(
    r"\b(?:not|false|wrong|incorrect|if|check|test|would|mod|binary|base)\b|\?|≠", re.I
)
_SYMBOLS = {r"\\times|\\cdot|[×·x]": "*", r"\\div|÷": "/", "−": "-"}
_OPERATIONS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


def step_claims(text: str) -> Iterator[Statement[Formula]]:
    for match in _STEP.finditer(text):
        before = text[max(0, match.start() - 60) : match.start()].rpartition("\n")[2]
        after = text[match.end() : match.end() + 60].partition("\n")[0]
        is_bullet = before.strip() in ("-", "*")
        if (_CONTINUES_LEFT.search(before) and not is_bullet) or _CONTINUES_RIGHT.match(after):
            continue
        if not _TRYING.search(before + after) and (equation := _equation(match)):
            yield Statement(equation, match.span())


def operands(term: Expression) -> list[Fraction]:
    return [term] if isinstance(term, Fraction) else [*operands(term[1]), *operands(term[2])]


def _equation(match: re.Match[str]) -> Equation | None:
    left, right = _bare(match["left"]), _bare(match["right"])
    if len(left) > 400 or len(right) > 30:
        return None
    try:
        term = _term(ast.parse(left, mode="eval").body)
    except (SyntaxError, ValueError):
        return None
    if term is None:
        return None
    value = Decimal(right)
    # The last digit may be rounded or cut, and so may the decimals that went in.
    is_exact = match["sign"] == "=" and not re.search(r"[./]", left + right)
    slack = Fraction(0 if is_exact else Decimal(1).scaleb(int(value.as_tuple().exponent)))
    if not is_exact and (match["sign"] != "=" or re.search(r"[*/]", left)):
        slack += abs(Fraction(value)) / (50 if match["sign"] != "=" else 200)
    scales = (1, 100, Fraction(1, 100)) if "%" in match[0] else (1,)
    return Equation(term, tuple(Fraction(value) * scale for scale in scales), slack)


def _bare(text: str) -> str:
    text = re.sub(r"\^\{?\\circ\}?|\\?[$€£%°]|,", "", text)
    for pattern, symbol in _SYMBOLS.items():
        text = re.sub(pattern, symbol, text)
    return text.replace(" ", "")


def _term(node: ast.expr) -> Expression | None:
    if isinstance(node, ast.Constant):
        return Fraction(str(node.value))
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATIONS:
        left, right = _term(node.left), _term(node.right)
        if left is not None and right is not None:
            return _OPERATIONS[type(node.op)], left, right
    return None
