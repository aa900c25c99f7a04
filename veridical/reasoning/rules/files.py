"""Reads a rules file. Each mistake in it is reported with its line."""

import re
import tomllib
from pathlib import Path
from typing import Any

from veridical._errors import InputError
from veridical._pinned import text_of
from veridical.reasoning.rules.consistency import flaw
from veridical.reasoning.rules.syntax.mistakes import Mistake, nearest
from veridical.reasoning.rules.syntax.parse import parse
from veridical.reasoning.rules.tree import TRUE, Node, Rule, plain

_KEYS = ("name", "require", "when", "questions")
_MAX_RULES = 200
_HEADER = re.compile(r"""\s*\[\[\s*["']?rule["']?\s*\]\]""")


def read_text(path: Path) -> str:
    try:
        return text_of(path)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check rules.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} isn't UTF-8. Save it with that encoding.") from error


def load_rules(path: Path) -> tuple[Rule, ...]:
    """Raises `InputError` for a mistake, and for rules that can't hold."""
    try:
        rules = _File(read_text(path)).rules()
    except Mistake as mistake:
        raise InputError(f"{path}, line {mistake.line}: {mistake}") from None
    if found := flaw(rules):
        culprits, message = found
        *others, last = (str(rule.line) for rule in culprits)
        lines = f"lines {', '.join(others)} and {last}" if others else f"line {last}"
        raise InputError(f"{path}, {lines}: {message}")
    return rules


class _File:
    """tomllib keeps no positions, so keys are found again in the text."""

    def __init__(self, text: str) -> None:
        self._text, self._lines = text, text.split("\n")
        self._headers = [at for at, line in enumerate(self._lines, 1) if _HEADER.match(line)]

    def rules(self) -> tuple[Rule, ...]:
        document = self._document()
        for key in (key for key in document if key != "rule"):
            message = f"There is no {key!r} here. Start each rule with a line [[rule]]."
            raise Mistake(message, self._line_of(key, 1))
        tables = document.get("rule")
        if not (tables and isinstance(tables, list) and all(isinstance(t, dict) for t in tables)):
            message = "It holds no rule. Start each with a line [[rule]], in double brackets."
            raise Mistake(message, self._line_of("rule", 1))
        starts = self._headers + [self._line_of("rule", 1)] * len(tables)
        if len(tables) > _MAX_RULES:
            raise Mistake(f"It is past the limit of {_MAX_RULES} rules.", starts[_MAX_RULES])
        rules: dict[str, Rule] = {}
        for table, start in zip(tables, starts, strict=False):
            rule = self._rule(table, start)
            if (first := rules.setdefault(plain(rule.name), rule)) is not rule:
                message = f"The rule on line {first.line} is also named {rule.name!r}. Rename one."
                raise Mistake(message, self._line_of("name", start))
        return tuple(rules.values())

    def _document(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self._text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            cause, _, place = str(error).partition(" (at ")
            number = place.removeprefix("line ").partition(",")[0]
            at = int(number) if number.isdecimal() else self._text.rstrip().count("\n") + 1
            line, hint = self._lines[at - 1], "Write lines such as: when = 'says(\"all clear\")'"
            if any(quote in line for quote in "“”‘’"):
                hint = "It has curly quotes. Type straight ones."
            elif "\0" in line:
                hint = "It looks like UTF-16. Save it as UTF-8."
            elif line.startswith("```"):
                hint = "It has a Markdown code fence. Remove that line."
            elif line.strip() == "[rule]":
                hint = "Start each rule with a line [[rule]], in double brackets."
            elif "overwrite" in cause:
                hint = "A key comes twice. Start each rule with a line [[rule]]."
            elif "'\\n'" in cause:
                hint = "Close the quotes. For several lines, use three at each end: '''...'''"
            elif "\xa0" in line:
                hint = "It has a no-break space. Type a plain one."
            raise Mistake(f"This isn't valid TOML: {cause}. {hint}", at) from None

    def _line_of(self, key: str, start: int) -> int:
        pattern = re.compile(rf"""[\s\["']*{re.escape(key)}["']?\s*[=.\]]""")
        lines = enumerate(self._lines[start - 1 :], start)
        return next((at for at, line in lines if pattern.match(line)), start)

    def _rule(self, table: dict[str, Any], start: int) -> Rule:
        for key, value in table.items():
            at = self._line_of(key, start)
            if key not in _KEYS:
                meant = nearest("when" if key == "if" else key.lower(), _KEYS)
                raise Mistake(f"A rule has no key {key!r}. {meant}", at)
            texts = value if key == "questions" and isinstance(value, list) else [value]
            if not (texts and all(isinstance(text, str) and text.strip() for text in texts)):
                wanted = "a list of phrases" if key == "questions" else "text"
                raise Mistake(f"{key} must be {wanted} in quotes, and not empty.", at)
        for key in ("name", "require"):
            if key not in table:
                raise Mistake(f"This rule has no {key}. Add a line: {key} = '...'", start)
        questions = table.get("questions", [])
        return Rule(
            name=" ".join(table["name"].split()),
            line=start,
            require=self._condition(table, "require", start),
            when=self._condition(table, "when", start) if "when" in table else TRUE,
            questions=tuple(map(plain, [questions] if isinstance(questions, str) else questions)),
        )

    def _condition(self, table: dict[str, Any], key: str, start: int) -> Node:
        try:
            return parse(table[key])
        except Mistake as mistake:
            at = self._line_of(key, start)
            # TOML drops the line break that follows opening quotes.
            at += self._lines[at - 1].partition("=")[2].strip() in ('"""', "'''")
            raise Mistake(str(mistake), at + mistake.line - 1) from None
