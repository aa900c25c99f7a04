"""What is wrong with a rules file, and what its writer may have meant."""

import difflib
import re
from collections.abc import Iterable

_HINTS = {
    "[“”‘’]": "It has curly quotes. Type straight ones.",
    r"\b(?:implies|xor)\b(?!\()": "Write implies(a, b) and xor(a, b) as functions.",
    r"&&|\|\||!(?!=)": "Write and, or and not as words.",
    r"(?<![=!<>])=(?!=)": "Compare with ==.",
    r"\.(?:class|from|in|is|for|if|pass|return|global)\b": 'Write such a field as x["from"].',
    r"\d{4}-\d\d?-\d": 'Put a date in quotes: "2026-01-31".',
    r"\[\*?\]": "For each row of a list, write all(... for row in answer.items).",
    r"[$€£]\d": "Write numbers with no currency sign.",
    r"\b(?:AND|OR|NOT|IN|And|Or|Not)\b": "Write and, or, not and in with small letters.",
    r"\d ?% *(?:$|[^\w\s(]|and\b|or\b)": "% is the remainder. Write 20 or 0.2, as the answer does.",
    "[≤≥≠×÷−–]|<>": "Write <=, >=, !=, *, / and - in plain characters.",
    "\xa0": "It has a no-break space. Type a plain one.",
}
# For what Python has, and rules don't.
_INSTEAD = {
    r"^(?:int|float|str)\b": "A value is read as the condition needs, so leave it out.",
    r"^(?:null|nil|None)$": "Test a field with has(answer.total).",
    r"\.(?:lower|upper|strip)\(": "Text is compared in any case, so leave it out.",
    r"^re\.|\.(?:starts|ends)with\(": 'Use a pattern: matches(answer.number, "INV-.*").',
    r"^(?:datetime|date)\.|^(?:now|days|timedelta)$": "Write date(answer.due) - today() <= 30.",
    r"\*\*|\^": "There are no powers. Multiply.",
    r"^[\d.]+[eE]": "Write the number out.",
}


class Mistake(Exception):
    def __init__(self, message: str, line: int = 1) -> None:
        """`line` counts from the expression's first."""
        super().__init__(message)
        self.line = line


def nearest(name: str, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(name.lower(), known, 1)
    return f"The nearest is {close[0]!r}." if close else f"There are: {', '.join(known)}."


def one_of(name: str, known: Iterable[str], what: str) -> str:
    if name not in known:
        raise Mistake(f"There is no {what} {name!r}. {nearest(name, known)}")
    return name


def instead(source: str) -> str | None:
    return next((hint for sign, hint in _INSTEAD.items() if re.search(sign, source)), None)


def hint_for(text: str) -> str | None:
    """For a condition that Python's parser refuses."""
    bare = re.sub(r""""[^"]*"|'[^']*'""", "", text)
    return next((hint for sign, hint in _HINTS.items() if re.search(sign, bare)), None)
