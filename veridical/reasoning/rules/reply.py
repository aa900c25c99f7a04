"""An answer's values, as rules read them: its JSON, its number, its yes or no. None is unknown."""

import json
import re
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import islice

from veridical.reasoning.gate.stance import says_it_has_no_image
from veridical.reasoning.languages.words import FUNCTION_WORDS, NUMBER_WORDS, words
from veridical.reasoning.rules.saying import Sayings
from veridical.reasoning.rules.tree import plain
from veridical.reasoning.rules.values import MAX_DIGITS, leaves, points_in, truth_of
from veridical.reasoning.text.asides import THINKING
from veridical.reasoning.text.conclusion import options_of
from veridical.reasoning.text.sentences import NUMERAL

MAX_CHARACTERS = 200_000
_MAX_OPENINGS = 50
_SHORT = 400
_OPENING = re.compile(
    r"""\{\s*["'}]|\[\s*[{"]|^[ \t]*\[(?=[-\d\s.,]*\][ \t\r]*$)"""
    r"|(?<![\w}])\{\s*(?:“|//|\w+ ?:)",  # Meant as JSON, and broken. Not LaTeX's braces.
    re.MULTILINE,
)
_NUMBER = re.compile(rf"(?<![\w.])([-−](?=\S))?[$€£¥₹]?({NUMERAL}|\.\d+)(?!\w|[.,]\d)")
_NUMBER_WORD = re.compile(
    rf"(?<![\w-])(?<!no )(?<!the )(?<!this )({'|'.join(NUMBER_WORDS)}|^none)(?![\w-]| moment)"
)
_LABEL = re.compile(r"\b(?:step|figure|image|page|question) #?\d+\b(?![.,]\d)")
# "No dogs, and 2 cats" and "2 dogs, and another outside" hold a second count.
_UNCOUNTED = re.compile(
    r"\bno \w|\b(?:another|plus|pair|couple)\b|\ban? \w+(?: \w+)?,? (?:and|with) \d"
)
_SUPPOSED = re.compile(r"\b(?:if|unless|without|excluding|would be)\b(?:(?!\. ).)*$")
_SCALED = re.compile(r"\b(?:hundred|thousand|million|billion|dozen|half)\b|\d,\d\d?(?!\d)")
_LOOSE = re.compile(
    rf"(?:\b(?:{'|'.join(words('approximations'))}|not|least|most|to|or)|n't|[~<>≈]) ?$"
)
_VERDICT = re.compile(r"\banswer(?: is:?|:)|\\boxed\{")
_STATED = re.compile(r"\b(?:sum|total|result|xor|altogether)\b[^.]{0,80}(?:\bis:?|\bare|:) ?$")
_WORKED_OUT = re.compile(r"(?:=|\b(?:equals|adds? up to|total of|totall?ing|gives)) ?$")
_OPERAND = re.compile(r"[-−$€£¥₹]*(?>[\d.,]*\d),? ?(?:[-+*/×=⊕]|and|xor|plus|\d)")
_NO_ANSWER = frozenset(
    {"sorry", "unknown", "unclear", "unsure", "uncertain", "unreadable", "illegible", "n/a"}
)
# A checklist names what it checks under such a key, and gives the outcome under another.
_HEADINGS = ("check", "question", "criterion", "requirement", "rule", "test", "item", "name")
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
        self._text = "" if self.is_too_long else re.sub(THINKING, " ", answer).strip()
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
    def points(self) -> frozenset[str]:
        return points_in(self.document)

    @cached_property
    def _around_json(self) -> str:
        return re.sub(r"[\[{].*[\]}]|```\w*", "\n", self._text, flags=re.DOTALL)

    @cached_property
    def _prose(self) -> str:
        """The answer, the option that it picks, or the only value in its JSON."""
        if self._documents:
            values = [value for _, value in islice(leaves(self.document), 2)]
            is_alone = len(values) == 1 and values[0] is not None
            is_alone = is_alone and not re.search(r"\d", self._around_json)
            return plain(str(values[0])) if is_alone else ""
        letter = re.fullmatch(r"\W*(?:[Aa]nswer\W+)?([A-H])(?:\W*|[.):] .*)", self._text)
        text = options_of(self._question).get(letter[1], self._text) if letter else self._text
        return plain(re.sub(r"\*\*|`", "", text).replace("\n", " . "))

    @cached_property
    def _conclusion(self) -> str:
        """What follows its last "Answer:", unless that is only supposed."""
        *earlier, last = _VERDICT.split(self._prose)
        is_supposed = earlier and _SUPPOSED.search(earlier[-1][-200:])
        return self._prose if is_supposed else last.strip()

    @cached_property
    def number(self) -> Fraction | None:
        text = _LABEL.sub("", self._conclusion[-5000:])
        digits = [
            (match.start(), Fraction(match[2].replace(",", "")) * (-1 if match[1] else 1))
            for match in _NUMBER.finditer(text)
            if len(match[2]) <= MAX_DIGITS
        ]
        spelt = [
            (m.start(), Fraction(NUMBER_WORDS.get(m[1], 0))) for m in _NUMBER_WORD.finditer(text)
        ]
        if not (found := digits or spelt) or _SCALED.search(text):
            return None
        start, last = found[-1]
        before = text[max(0, start - 120) : start]
        is_result = _STATED.search(before) or _WORKED_OUT.search(before)
        if is_result and not re.search(r"\d ?[-+*/×=]\W*$", text[start:]):
            # A result may be followed by a check, an average or a what-if.
            return (
                last if all(value == last for at, value in found if _is_stated(text, at)) else None
            )
        if len({value for _, value in digits + spelt}) == 1:
            is_working = len(found) > 1 and re.search(r"\d ?(?:[-+*/×,]|and|xor)", text)
            return None if _LOOSE.search(before) or is_working or _UNCOUNTED.search(text) else last
        return found[0][1] if re.match(r"-?[\d.,]+(?: \(|,? (?:because|since)\b)", text) else None

    @cached_property
    def truth(self) -> bool | None:
        polar = _POLAR.match(self._conclusion)
        return bool(polar[1]) if polar and not _WAVERS.search(self._conclusion) else None

    @cached_property
    def text(self) -> str | None:
        """A sentence may hold the right word among others, so only a bare one is compared."""
        bare = re.sub(r"^(?:an?|the) (?=\w)", "", self._conclusion.strip(" .!\"'"))
        if bare in _NO_ANSWER:
            return None
        is_bare = 0 < len(bare.split()) <= 3 and FUNCTION_WORDS.isdisjoint(bare.split()[1:])
        return bare if is_bare and not re.search(r"'s |, |\. ", bare) else None

    @cached_property
    def _sayings(self) -> Sayings:
        text = self._text.strip('"“”') if self._text.count('"') <= 2 else self._text
        if self.document is not None:
            statements = (_statement(*leaf) for leaf in leaves(self.document))
            text = "\n".join([self._around_json, *statements])
        return Sayings(self._question, text, self.truth)

    def says(self, phrase: str) -> bool | None:
        if phrase not in self._said:
            is_legible = self.lacks_json or self.document is not None
            self._said[phrase] = self._sayings.says(phrase) if is_legible else None
        return self._said[phrase]


def _is_stated(text: str, at: int) -> bool:
    """As an answer: it opens the text by itself, or follows such words as "the sum is"."""
    if at == 0:
        return bool(re.match(r"(?!1\. \w)-?[\d,.]*\d(?:\.| \.) ", text))
    return bool(_STATED.search(text[max(0, at - 120) : at])) and not _OPERAND.match(text, at)


def _statement(key: str, value: object) -> str:
    name = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", key)
    if (truth := truth_of(value)) is not None:
        return name if truth else f"not {name}"
    if name.lower() in _HEADINGS:
        return f"perhaps {value}"
    return "" if value is None else f"{name}: {value}"
