"""An answer's values, as rules read them: its JSON, its number, its yes or no. None is unknown."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import islice

from veridical.reasoning.languages.words import FUNCTION_WORDS, words
from veridical.reasoning.rules.saying import Sayings
from veridical.reasoning.rules.tree import plain
from veridical.reasoning.rules.values import leaves, points_in, truth_of
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import blanked
from veridical.reasoning.text.conclusion import marked, polarity
from veridical.reasoning.text.fields import key_words
from veridical.reasoning.text.limits import MAX_CHARACTERS
from veridical.reasoning.text.numbers import numbers_in
from veridical.reasoning.text.sentences import Sentence

_SIGN = re.compile(r"(?<![\w.])[-−][$€£¥₹]?$")
# "No one", "the two" and "one moment" count nothing, and "3rd" and "1.2.3" are no amounts.
_BEFORE_NO_COUNT, _AFTER_NO_COUNT = re.compile(r"(?:no |the |this |-)$"), re.compile(r"-| moment")
_JOINED = re.compile(r"\w|[.,]\d")
_LABEL = re.compile(r"\b(?:step|figure|image|page|question) #?\d+\b(?![.,]\d)")
# "No dogs, and 2 cats" and "2 dogs, and another outside" hold a second count.
_UNCOUNTED = re.compile(
    r"\bno \w|\b(?:another|plus|pair|couple)\b|\ban? \w+(?: \w+)?,? (?:and|with) \d"
)
_SCALED = re.compile(r"\b(?:hundred|thousand|million|billion|dozen|half)\b|\d,\d\d?(?!\d)")
_LOOSE = re.compile(
    rf"(?:\b(?:{'|'.join(words('approximations'))}|not|least|most|to|or)|n't|[~<>≈]) ?$"
)
_STATED = re.compile(r"\b(?:sum|total|result|xor|altogether)\b[^.]{0,80}(?:\bis:?|\bare|:) ?$")
_WORKED_OUT = re.compile(r"(?:=|\b(?:equals|adds? up to|total of|totall?ing|gives)) ?$")
_OPERAND = re.compile(r"[-−$€£¥₹]*(?>[\d.,]*\d),? ?(?:[-+*/×=⊕]|and|xor|plus|\d)")
_NO_ANSWER = frozenset(
    {"sorry", "unknown", "unclear", "unsure", "uncertain", "unreadable", "illegible", "n/a"}
)
# A checklist names what it checks under such a key, and gives the outcome under another.
_HEADINGS = ("check", "question", "criterion", "requirement", "rule", "test", "item", "name")
_WAVERS = re.compile(r"\b(?:yes (?:and|or) no|wait|actually|correction)\b|yes/no")


class AnswerValues:
    def __init__(self, answer: Answer) -> None:
        self.is_too_long = len(answer.text) > MAX_CHARACTERS
        self._answer = replace(answer, text="") if self.is_too_long else answer
        self.lacks_json = not (self._answer.json or self.is_too_long)
        self.says = cache(self._says)

    @cached_property
    def document(self) -> object:
        """None unless it holds one JSON object or list, alone, in a code fence or amid prose."""
        first, *others = [each.data for each in self._answer.json] or [None]
        return first if all(other == first for other in others) else None

    @cached_property
    def points(self) -> frozenset[str]:
        return points_in(self.document)

    @cached_property
    def _around_json(self) -> str:
        text = blanked(self._answer.final, (each.span for each in self._answer.json))
        return re.sub(r"```\w*", "\n", text)

    @cached_property
    def _conclusion(self) -> str:
        """What follows its last "Answer:", the option that it picks, or its JSON's only value."""
        answer, text = self._answer, self._answer.final
        if answer.json:
            values = [value for _, value in islice(leaves(self.document), 2)]
            is_alone = len(values) == 1 and values[0] is not None
            text = str(values[0]) if is_alone and not re.search(r"\d", self._around_json) else ""
        elif answer.conclusion and answer.conclusion.choice:
            text = answer.conclusion.choice[0]
        elif called := marked(answer.sentences, {}):
            text = text[called.sentence.start :]
        return plain(re.sub(r"\*\*|`", "", text).strip().replace("\n", " . "))

    @cached_property
    def number(self) -> Fraction | None:
        text = re.sub("^none", "zero", _LABEL.sub("", self._conclusion[-5000:]))
        digits, spelt = _numbers(text)
        if not (found := digits or spelt) or _SCALED.search(text):
            return None
        start, last = found[-1]
        before = text[max(0, start - 120) : start]
        is_result = _STATED.search(before) or _WORKED_OUT.search(before)
        if is_result and not re.search(r"\d ?[-+*/×=]\W*$", text[start:]):
            # A result may be followed by a check, an average or a what-if.
            stated = {value for at, value in found if _is_stated(text, at)}
            return last if stated <= {last} else None
        if len({value for _, value in digits + spelt}) == 1:
            is_working = len(found) > 1 and re.search(r"\d ?(?:[-+*/×,]|and|xor)", text)
            return None if _LOOSE.search(before) or is_working or _UNCOUNTED.search(text) else last
        return found[0][1] if re.match(r"-?[\d.,]+(?: \(|,? (?:because|since)\b)", text) else None

    @cached_property
    def truth(self) -> bool | None:
        said = polarity(Sentence(self._conclusion))
        return said[0] if said and not _WAVERS.search(self._conclusion) else None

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
        text = self._answer.final.strip()
        text = text.strip('"“”') if text.count('"') <= 2 else text
        if self.document is not None:
            statements = (_statement(*leaf) for leaf in leaves(self.document))
            text = "\n".join([self._around_json, *statements])
        return Sayings(self._answer.question, text, self.truth)

    def _says(self, phrase: str) -> bool | None:
        return self._sayings.says(phrase) if self.lacks_json or self.document is not None else None


def _numbers(text: str) -> tuple[list[tuple[int, Fraction]], list[tuple[int, Fraction]]]:
    """Those in digits and those in words, each after where it begins."""
    digits, spelt = [], []
    for number in numbers_in(text):
        (start, end), value = number.span, Fraction(number.value)
        before = text[max(0, start - 5) : start]
        is_a_count = not (_BEFORE_NO_COUNT.search(before) or _AFTER_NO_COUNT.match(text, end))
        if not number.is_spelt and not _JOINED.match(text, end):
            lead = len(before) - len(before.rstrip("$€£¥₹"))
            sign = _SIGN.search(before)
            digits.append((start - len(sign[0]), -value) if sign else (start - lead, value))
        elif number.is_spelt and is_a_count:
            spelt.append((start, value))
    return digits, spelt


def _is_stated(text: str, at: int) -> bool:
    """As an answer: it opens the text by itself, or follows such words as "the sum is"."""
    if at == 0:
        return bool(re.match(r"(?!1\. \w)-?[\d,.]*\d(?:\.| \.) ", text))
    return bool(_STATED.search(text[max(0, at - 120) : at])) and not _OPERAND.match(text, at)


def _statement(key: str, value: object) -> str:
    name = key_words(key)
    if (truth := truth_of(value)) is not None:
        return name if truth else f"not {name}"
    if name.lower() in _HEADINGS:
        return f"perhaps {value}"
    return "" if value is None else f"{name}: {value}"
