"""Reads the sums that an answer writes out, such as "14 + 10 = 24"."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from operator import add, mul, sub, truediv

from veridical.reasoning.languages.scripts import LETTER
from veridical.reasoning.languages.words import has, words_in
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.numbers import PLAIN_NUMERAL, in_english_digits, is_multiplied
from veridical.reasoning.text.statements.forms import Equation, Expression, Formula, Statement

_NUMBER = rf"(?:\\?[$€£] ?)?(?:{PLAIN_NUMERAL})(?:\\?%|°|\^\{{?\\circ\}}?)?"
_OPERATOR = r"(?:[-+*/×÷−·]|\\times|\\div|\\cdot|(?<= )x(?= ))"
_OPERAND = rf"(?:\( ?){{0,3}}{_NUMBER}(?: ?\)){{0,3}}"
_STEP = re.compile(
    rf"(?<!{LETTER})(?<![\d.,)\]}}^_/\\])"
    rf"(?P<left>{_OPERAND}(?: ?{_OPERATOR} ?{_OPERAND}){{1,30}}) ?"
    rf"(?P<sign>=|≈|\\approx) ?\**(?P<right>[-−]?{_NUMBER})(?!{LETTER}|[\d^!/:({{]|[.,]\d|\\[a-z])"
)
# The step is then only part of a longer expression.
_CONTINUES_LEFT = re.compile(
    rf"(?:{_OPERATOR}|[√^|]|\\[a-z]+|\d|[%％] ?\w+|\b(?:of|mod|log|sin|cos|tan))[ (]*$"
)
_CONTINUES_RIGHT = re.compile(
    rf"\.\.| ?(?:{_OPERATOR} ?[\w(\\$]|[√π(\\^]\w|\d|(?:r|remainder|with|mod|and a)\b)"
)
_UNIT = re.compile(rf"(?: |\\,)*(?:\\text\{{ ?)?{LETTER}")
_IN_TWO_UNITS = re.compile(rf" {LETTER}+ (?:and )?\d+ ?{LETTER}")
"""What follows the 1 of "1 hour 25 minutes"."""
_UNIT_FACTORS = (12, 60, 100, 1000)
_SYMBOLS = {
    **dict.fromkeys(("\\times", "\\cdot", *"×·x"), "*"),
    "\\div": "/",
    "÷": "/",
    "−": "-",
    **dict.fromkeys(("\\circ", *"^{}\\$€£%°, "), ""),
}
_FUNCTIONS = {"+": add, "-": sub, "*": mul, "/": truediv}
_OPERATIONS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


def step_claims(text: str, language: str) -> Iterator[Statement[Formula]]:
    """In German, "1,250" may have been copied from an English page. Either reading will do."""
    own = in_english_digits(text, language)
    copied = {span: each for span, each in _steps(text) if holds(each)} if own != text else {}
    return (Statement(copied.get(span, each), span) for span, each in _steps(own))


def holds(equation: Equation) -> bool | None:
    try:
        result = _value(equation.term)
    except ZeroDivisionError:
        return None
    return any(abs(result - value) <= equation.slack for value in equation.values)


def _value(term: Expression) -> Fraction:
    if isinstance(term, Fraction):
        return term
    symbol, left, right = term
    return Fraction(_FUNCTIONS[symbol](_value(left), _value(right)))


def _steps(text: str) -> Iterator[tuple[Span, Equation]]:
    for match in _STEP.finditer(text):
        before = text[max(0, match.start() - 60) : match.start()].rpartition("\n")[2]
        after = text[match.end() : match.end() + 60].partition("\n")[0]
        is_bullet = before.strip() in ("-", "*")
        if (_CONTINUES_LEFT.search(before) and not is_bullet) or _CONTINUES_RIGHT.match(after):
            continue
        # An answer that tries a value and finds it wrong writes a false equation on purpose.
        is_tried = has(before + after, "trying") or not {*"?？≠"}.isdisjoint(before + after)
        is_scaled = is_multiplied(" ".join(["1", *words_in(after)[:1]]))
        if is_tried or is_scaled or not (equation := _equation(match, _bare(match["left"]))):
            continue
        if holds(equation) or not _is_shorthand(match, equation, before, after):
            yield match.span(), equation


def _is_shorthand(match: re.Match[str], equation: Equation, before: str, after: str) -> bool:
    """Whether it is false only to the letter: a sign, brackets or a change of unit go unwritten."""
    if _IN_TWO_UNITS.match(after):
        return True
    left = _bare(match["left"])
    meant = [f"0-{left}"] if before.rstrip().endswith(tuple("-–−")) else []
    if left.count("/") == 1:  # A fraction, put on one line.
        top, bottom = left.split("/")
        meant += [f"({top})/{bottom}", f"({top})/({bottom})"]
    readings = [each for text in meant if (each := _equation(match, text))]
    if _UNIT.match(after) or match["right"][0] in "\\$€£":
        scales = [scale for factor in _UNIT_FACTORS for scale in (factor, Fraction(1, factor))]
        readings += [replace(equation, term=("*", equation.term, Fraction(n))) for n in scales]
    return any(map(holds, readings))


def operands(term: Expression) -> list[Fraction]:
    return [term] if isinstance(term, Fraction) else [*operands(term[1]), *operands(term[2])]


def _equation(match: re.Match[str], left: str) -> Equation | None:
    right = _bare(match["right"])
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
    is_exact = match["sign"] == "=" and {*"./"}.isdisjoint(left + right)
    slack = Fraction(0 if is_exact else Decimal(1).scaleb(int(value.as_tuple().exponent)))
    if not is_exact and (match["sign"] != "=" or {*"*/"} & {*left}):
        slack += abs(Fraction(value)) / (50 if match["sign"] != "=" else 200)
    scales = (1, 100, Fraction(1, 100)) if "%" in match[0] else (1,)
    return Equation(term, tuple(Fraction(value) * scale for scale in scales), slack)


def _bare(text: str) -> str:
    for written, symbol in _SYMBOLS.items():
        text = text.replace(written, symbol)
    return text


def _term(node: ast.expr) -> Expression | None:
    if isinstance(node, ast.Constant):
        return Fraction(str(node.value))
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATIONS:
        left, right = _term(node.left), _term(node.right)
        if left is not None and right is not None:
            return _OPERATIONS[type(node.op)], left, right
    return None
