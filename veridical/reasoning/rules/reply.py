"""An answer's values, as rules read them: its JSON, its number, its yes or no. None is unknown."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import islice

from veridical.reasoning.evidence import options_of
from veridical.reasoning.figures.amounts import readings
from veridical.reasoning.rules.saying import Sayings
from veridical.reasoning.rules.tree import plain
from veridical.reasoning.stance import says_it_has_no_image
from veridical.reasoning.tokens import NUMERAL
from veridical.reasoning.vocabulary import FUNCTION_WORDS, NUMBER_WORDS, words

MAX_CHARACTERS = 200_000
_MAX_DIGITS = 30
_MAX_OPENINGS = 50
_SHORT = 400
_THINKING = re.compile(r"<think>.*?(?:</think>|\Z)", re.DOTALL)
_OPENING = re.compile(r'\{\s*["\'}]|\[\s*[{"]|^[ \t]*\[(?=[-\d\s.,]*\][ \t\r]*$)', re.MULTILINE)
_UNIT = r"(?:[A-Z]{0,2}[$€£¥₹₩]|[A-Z]{3}|RM|Rs\.?|kr)"
_AMOUNT = re.compile(
    rf"(\()?([-−+])? ?{_UNIT}? ?([-−])?(\.?\d(?:[\d.,' ]*\d)?) ?(?:{_UNIT}|%)?(-)?(?(1)\))"
)
_NUMBER = re.compile(rf"(?<![\w.])([-−](?=\S))?[$€£¥₹]?({NUMERAL}|\.\d+)(?!\w|[.,]\d)")
_NUMBER_WORD = re.compile(
    rf"(?<![\w-])(?<!no )(?<!the )(?<!this )({'|'.join(NUMBER_WORDS)}|^none)(?![\w-])"
)
_SCALED = re.compile(r"\b(?:hundred|thousand|million|billion|dozen|half)\b|\d,\d\d?(?!\d)")
_LOOSE = re.compile(
    rf"(?:\b(?:{'|'.join(words('approximations'))}|not|least|most|to|or)|n't|[~<>≈]) ?$"
)
_VERDICT = re.compile(r"\banswer(?: is:?|:)|\\boxed\{")
_RESULT = re.compile(
    r"(?:=|\b(?:equals|adds? up to|total of|totall?ing)"
    r"|\b(?:sum|total|result|xor|altogether)\b[^.]{0,80}(?:\bis:?|\bare|:)) ?$"
)
_POLAR = re.compile(
    r"\W*(?:(yes|yeah|yep|true)\b|(no|nope|false)(?= ?[^\w\s]|$| (?:there|it|i|the|they|he|she)\b))"
)
_WAVERS = re.compile(r"\b(?:yes (?:and|or) no|wait|actually|correction)\b|yes/no")
_DECLINES = re.compile(
    r"\b(?:i|we)(?:'m| am)? (?:(?:can't|cannot|can not|won't|unable to|not able to) (?:help|assist"
    r"|provide|comply|do|answer|tell|say|determine|identify|read|make out|share|process)"
    r"|don't know|do not know|not sure)\b|\b(?:hard|impossible|not possible) to (?:say|tell)\b"
)


class Reply:
    def __init__(self, question: str, answer: str) -> None:
        self.is_too_long = len(answer) > MAX_CHARACTERS
        self._question = question
        self._text = "" if self.is_too_long else _THINKING.sub(" ", answer).strip()
        self._said: dict[str, bool | None] = {}

    @cached_property
    def _documents(self) -> list[object]:
        """None stands for one that is broken."""
        decoder = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, strict=False)
        found: list[object] = []
        end = 0
        while len(found) < _MAX_OPENINGS and (opening := _OPENING.search(self._text, end)):
            try:
                document, end = decoder.raw_decode(
                    self._text, opening.end() - len(opening[0].lstrip())
                )
            except (ValueError, RecursionError, ArithmeticError):
                return [*found, None]  # What follows may be a whole part of the broken one.
            found += [] if document in found else [document]
        return found

    @property
    def document(self) -> object:
        """None unless it holds one JSON object or list, alone, in a code fence or amid prose."""
        return self._documents[0] if len(self._documents) == 1 else None

    @property
    def lacks_json(self) -> bool:
        return not (self._documents or self.is_too_long)

    @property
    def has_no_image(self) -> bool:
        return self.lacks_json and says_it_has_no_image(self._text[:_SHORT])

    @property
    def declines(self) -> bool:
        is_brief = self.lacks_json and len(self._text) <= _SHORT
        return is_brief and (not self._text or bool(_DECLINES.search(plain(self._text))))

    @cached_property
    def _prose(self) -> str:
        """The answer, the option that it picks, or the only value in its JSON."""
        if self._documents:
            values = [value for _, value in islice(_leaves(self.document), 2)]
            return plain(str(values[0])) if len(values) == 1 and values[0] is not None else ""
        letter = re.fullmatch(r"\W*(?:[Aa]nswer\W+)?([A-H])(?:\W*|[.):] .*)", self._text)
        text = options_of(self._question).get(letter[1], self._text) if letter else self._text
        return plain(re.sub(r"\*\*|`", "", text).replace("\n", " . "))

    @cached_property
    def _conclusion(self) -> str:
        return _VERDICT.split(self._prose)[-1].strip()

    @cached_property
    def number(self) -> Fraction | None:
        text = self._conclusion[-5000:]
        found = [
            (match.start(), Fraction(match[2].replace(",", "")) * (-1 if match[1] else 1))
            for match in _NUMBER.finditer(text)
            if len(match[2]) <= _MAX_DIGITS
        ] or [(m.start(), Fraction(NUMBER_WORDS.get(m[1], 0))) for m in _NUMBER_WORD.finditer(text)]
        if not found or _SCALED.search(text):
            return None
        start, last = found[-1]
        before = text[max(0, start - 120) : start]
        if _RESULT.search(before) and not re.search(r"\d ?[-+*/×=]\W*$", text[start:]):
            return last
        if len({value for _, value in found}) == 1:
            is_working = len(found) > 1 and re.search(r"\d ?(?:[-+*/×,]|and|xor)", text)
            return None if _LOOSE.search(before) or is_working else last
        return found[0][1] if re.match(r"-?[\d.,]+(?: \(|,? (?:because|since)\b)", text) else None

    @cached_property
    def truth(self) -> bool | None:
        polar = _POLAR.match(self._conclusion)
        return bool(polar[1]) if polar and not _WAVERS.search(self._conclusion) else None

    @cached_property
    def text(self) -> str | None:
        """A sentence may hold the right word among others, so only a bare one is compared."""
        bare = re.sub(r"^(?:an?|the) (?=\w)", "", self._conclusion.strip(" .!\"'"))
        is_bare = 0 < len(bare.split()) <= 3 and FUNCTION_WORDS.isdisjoint(bare.split()[1:])
        return bare if is_bare and not re.search(r"'s |, |\. ", bare) else None

    @cached_property
    def _sayings(self) -> Sayings:
        text = self._text.strip('"“”') if self._text.count('"') <= 2 else self._text
        if self.document is not None:
            around = re.sub(r"[\[{].*[\]}]|```\w*", "\n", text, flags=re.DOTALL)
            text = "\n".join([around, *(_statement(*leaf) for leaf in _leaves(self.document))])
        return Sayings(self._question, text, self.truth)

    def says(self, phrase: str) -> bool | None:
        if phrase not in self._said:
            is_legible = self.lacks_json or self.document is not None
            self._said[phrase] = self._sayings.says(phrase) if is_legible else None
        return self._said[phrase]


def number_of(value: object) -> Fraction | None:
    """Of a JSON value. Text may be an amount of money, such as "$1,234.50" or "(3.00)"."""
    if isinstance(value, Decimal):
        is_sane = abs(value.adjusted()) <= _MAX_DIGITS and len(value.as_tuple().digits) <= 100
        return Fraction(value) if is_sane else None
    if not isinstance(value, str) or len(value) > _MAX_DIGITS:
        return None
    if not (amount := _AMOUNT.fullmatch(" ".join(value.split()))):
        return None
    sign = -1 if {amount[1], amount[2], amount[3], amount[5]} & {"(", "-", "−"} else 1
    if re.fullmatch(NUMERAL, amount[4]) and not amount[4].startswith("0,"):
        return sign * Fraction(amount[4].replace(",", ""))
    with suppress(IndexError, ValueError):
        return sign * Fraction(repr(readings(amount[4])[0]))
    return None


def truth_of(value: object) -> bool | None:
    if isinstance(value, str):
        return {"yes": True, "true": True, "no": False, "false": False}.get(plain(value))
    return value if isinstance(value, bool) else None


def text_of(value: object) -> str | None:
    return plain(str(value)) if isinstance(value, str | Decimal) else None


def _leaves(document: object) -> Iterator[tuple[str, object]]:
    waiting = [("", document)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += [(key, each) for each in value]
        else:
            yield key, value


def _statement(key: str, value: object) -> str:
    name = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", key)
    if (truth := truth_of(value)) is not None:
        return name if truth else f"not {name}"
    return "" if value is None else f"{name}: {value}"
