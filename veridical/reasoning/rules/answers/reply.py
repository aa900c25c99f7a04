"""The one number, yes or no, or word that an answer's prose comes to. None is unknown.

A rule's finding is sure, so only what is bare, or what the reader is sure of, has a value.
"""

from fractions import Fraction
from functools import cached_property
from itertools import dropwhile

from veridical.reasoning.languages.nouns import kind_of
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import (
    WITH_DECIMAL_COMMA,
    ends,
    has,
    words,
    words_in,
    words_of,
)
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark
from veridical.reasoning.rules.tree import plain
from veridical.reasoning.text.amounts import amounts_in, lone_amount
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span, blanked, overlap
from veridical.reasoning.text.conclusion import SET_OFF, Conclusion, conclusion_of
from veridical.reasoning.text.numbers import count_in, numbers_in, readings
from veridical.reasoning.text.stated import Stated
from veridical.reasoning.text.statements.forms import Count
from veridical.reasoning.text.statements.prose import THINGS

_WORKING = (*labels.OPERATIONS, "total")
_SURELY_FINAL = 0.8
_MAX_BARE_WORDS, _MAX_BARE_LETTERS = 3, 6
_AROUND = " \t\r\n.!\"'“”„«»「」。！:：,，"
_OPERATORS = frozenset("+*/×÷=⊕")


class Reply:
    def __init__(self, answer: Answer) -> None:
        self.answer = answer
        self._known: dict[str, list[Span]] = {}

    @cached_property
    def _conclusion(self) -> Conclusion | None:
        """A rule may want another sort of value than the question seems to ask for."""
        own = self.answer.conclusion
        if own and not own.is_final:
            called = conclusion_of(self.answer.replying, {}, "")
            return called if called and called.is_final else own
        return own

    @cached_property
    def _is_final(self) -> bool:
        if not ((conclusion := self._conclusion) and conclusion.is_final):
            return False
        called = (each for each in self.answer.replying if each.start <= conclusion.sentence.start)
        is_sure = any(each.tagged.chance("final") >= _SURELY_FINAL for each in called)
        return is_sure or bool(SET_OFF.search(self.answer.final))

    @cached_property
    def _said(self) -> list[Stated]:
        """From its conclusion on, if it calls that so. Else all that stands."""
        said, conclusion = self.answer.replying, self._conclusion
        if conclusion and self._is_final:
            own = conclusion.sentence
            return [own, *(each for each in said if each.start >= own.span[1])]
        return [each for each in said if not each.is_manners or self._numbers(each)] or said

    @cached_property
    def _bare(self) -> str:
        """Its only sentence, less any "Answer:"."""
        if len(self._said) != 1:
            return ""
        text = self._said[0].text.strip(_AROUND.replace(".", ""))
        if self._is_final:
            lead, _, rest = text.replace("：", ":").partition(":")
            is_label = rest and not any(map(str.isdigit, lead)) and len(lead.split()) <= 4
            framing = words_of("en", "framing")
            said = (rest if is_label else text).split()
            text = " ".join(dropwhile(lambda word: word.lower() in framing, said))
        return text.rstrip(_AROUND).lstrip(_AROUND.replace(".", ""))

    @property
    def _has_caveat(self) -> bool:
        since = self._said[0].start
        return any(s.tagged.has("caveat") for s in self.answer.replying if s.start >= since)

    @property
    def has_yes_or_no(self) -> bool:
        return self.truth is not None or any(each.marks("yes", "no") for each in self._said)

    @cached_property
    def truth(self) -> bool | None:
        if (bare := plain(self._bare)) in words("bare_yes", "bare_no"):
            return bare in words("bare_yes")
        conclusion = self._conclusion
        if not (conclusion and conclusion.polarity) or self._has_caveat:
            return None
        own = conclusion.sentence.marks("yes", "no")[0]
        roles = {mark.role for each in self._said for mark in each.marks("yes", "no")}
        # "I don't see any" is a no to "Is anyone there?", and a yes to "Is it empty?".
        is_direct = " " not in own.text.partition(",")[0] or self.answer.question.task == "exists"
        return conclusion.polarity[0] if own.is_sure and is_direct and len(roles) == 1 else None

    @cached_property
    def text(self) -> str | None:
        """A sentence may hold the right word among others, so only a bare one is compared."""
        if not self._bare or self._said[0].tagged.kind in ("declines", "admits"):
            return None
        language, said = self.answer.language, plain(self._bare).split()
        said = said[1:] if said[1:] and said[0] in words_of(language, "articles") else said
        bare = " ".join(said)
        if is_unspaced(bare):
            is_bare = len(bare) <= _MAX_BARE_LETTERS and not has(bare, "function")
        else:
            is_bare = words_of(language, "function").isdisjoint(said[1:])
        is_bare &= len(said) <= _MAX_BARE_WORDS and not ("'s " in bare or ", " in bare)
        return bare if is_bare and bare not in words_of(language, "no_answer") else None

    @cached_property
    def number(self) -> Fraction | None:
        found = [(each, span) for each in self._said for span in self._numbers(each)]
        if (value := self._bare_number(self._bare)) is not None:
            return None if self._has_lost_number else value
        if not found or self._has_caveat or self._has_lost_number:
            return None
        if (value := self._explained()) is not None:
            return value
        sentence, span = found[-1]
        marks = [mark for mark in sentence.marks("n") if overlap(span, [mark.span])]
        if not marks or _OPERATORS & {*sentence.text[span[1] :]}:
            return None
        if not (marks[0].is_sure or _follows_equals(sentence, marks[0])):
            return None
        value = self._value(sentence, span)
        if _is_worked_out(sentence, marks[0]):
            # A result may be followed by a check, an average or a what-if.
            return value if self._results(sentence) <= {value} else None
        is_alone = all(self._value(*each) == value for each in found)
        is_working = len(found) > 1 and any(each.marks(*_WORKING) for each in self._said)
        is_whole = _is_whole(sentence, marks[0], self.answer.question.goal.counted)
        return value if is_alone and is_whole and not is_working else None

    @property
    def _has_lost_number(self) -> bool:
        """The "15." that opens a line is taken for a list's number, and is in no sentence."""
        first = blanked(self.answer.prose, self.answer.taken_back).lstrip(" \t\r\n*")[:4]
        lead = first.partition(". ")[0]
        return ". " in first and lead.isdecimal() and lead != "1" and not self._is_final

    def _bare_number(self, text: str) -> Fraction | None:
        language = self.answer.question.language
        if amount := lone_amount(text):
            is_bare = not words_in(text[amount.span[1] :]) and "+" not in text
            return _exact(text, amount.span, language) if is_bare else None
        spans = [each.span for each in numbers_in(text, 0, language) if each.is_spelt]
        is_word = (text.isalpha() and len(words_in(text)) == 1) or spans == [(0, len(text))]
        count = count_in(text, language) if is_word else None
        return None if count is None else Fraction(count)

    def _explained(self) -> Fraction | None:
        """The 15 of "15 (3 + 5 + 7)" and of "15, because 3 + 12 = 15"."""
        if len(self._said) != 1 or not (spans := self._numbers(said := self._said[0])):
            return None
        end = spans[0][1]
        rest = said.text[end:].lstrip(" ,")
        is_reason = not words_of(said.tagged.language, "because").isdisjoint(words_in(rest)[:1])
        is_marked = overlap(spans[0], [mark.span for mark in said.marks("n")])
        if is_marked and (rest.startswith(("(", "（")) or is_reason):
            return self._bare_number(said.text[:end].strip())
        return None

    def _results(self, last: Stated) -> set[Fraction | None]:
        """Those that it states, less the steps of one calculation."""
        ways = {mark.role for mark in last.marks(*_WORKING)}
        is_sum = not ways.isdisjoint(("sum", "total")) or "+" in last.text
        found: set[Fraction | None] = set()
        for each in self._said:
            own, marks = {mark.role for mark in each.marks(*_WORKING)}, each.marks(*labels.NUMBERS)
            is_step = "=" in each.text and (own <= ways or not ways)
            if (bare := self._bare_number(each.text.strip())) is not None:
                found.add(bare)
            elif not is_step:
                # A value that stands alone may be a term of a sum. Before all else, it is a rival.
                is_rival = len(self._numbers(each)) == 1 and not is_sum
                stated = (m for m in marks if is_rival or (m.is_sure and _is_worked_out(each, m)))
                found |= {self._value(each, mark.span) for mark in stated}
        return found

    def _numbers(self, sentence: Stated) -> list[Span]:
        """Those that the reader marks, and any other digits that aren't part of a name."""
        if sentence.text in self._known:
            return self._known[sentence.text]
        text, marked = sentence.text, [mark.span for mark in sentence.marks(*labels.NUMBERS)]
        others = [
            number.span
            for number in numbers_in(text, 0, self.answer.language)
            if not (number.is_spelt or overlap(number.span, marked))
            and not ends(text[: number.span[0]], "names_a_number", "images")
        ]
        return self._known.setdefault(text, sorted([*marked, *others]))

    def _value(self, sentence: Stated, span: Span) -> Fraction | None:
        text, (start, end) = sentence.text, span
        if any(overlap(span, [m.span]) for m in sentence.marks(*labels.NUMBERS) if m.role != "n"):
            return None
        if has(text[start : end + 16], "scaling"):
            return None
        if any(map(str.isdecimal, text[start:end])):
            return _exact(text, span, self.answer.language)
        count = count_in(text[start:end], *sentence.languages)
        return None if count is None else Fraction(count)


def _exact(text: str, span: Span, language: str) -> Fraction | None:
    """The one amount in digits at this place, unless it is rough, scaled or reads two ways."""
    amounts = [each for each in amounts_in(text) if overlap(each.span, [span])]
    if len(amounts) != 1 or amounts[0].bound != "exact" or amounts[0].scale != 1:
        return None
    digits, sign = amounts[0].digits, -1 if amounts[0].value < 0 else 1
    if language in WITH_DECIMAL_COMMA:  # Its "1.200" may be copied from an English page.
        is_plain = len(readings(digits)) == 1
    else:  # "3,5" may be two numbers.
        is_plain = len(list(numbers_in(digits))) == 1
    return sign * Fraction(readings(digits)[0]) if is_plain else None


def _follows_equals(sentence: Stated, number: Mark) -> bool:
    return sentence.text[: number.span[0]].rstrip(" -−$€£¥₹").endswith(("=", "＝"))


def _is_worked_out(sentence: Stated, number: Mark) -> bool:
    """It follows "=", or such words as "the sum is" with no other value between."""
    if _follows_equals(sentence, number):
        return True
    marks = sentence.marks(*_WORKING, *labels.NUMBERS)
    earlier = (mark for mark in marks if mark.is_sure and mark.span < number.span)
    last = max(earlier, key=lambda mark: mark.span, default=None)
    if not (last and last.role in _WORKING):
        return False
    # What stands right between two numbers, as "plus" does, is followed by an operand.
    is_between = sentence.text[: last.span[0]].rstrip()[-1:].isdigit()
    return not is_between or bool(sentence.text[last.span[1] : number.span[0]].strip())


def _is_whole(sentence: Stated, number: Mark, counted: Count | None) -> bool:
    """ "A dog and 2 cats", "2 dogs and a puppy" and "2 dogs, and another" hold a second count."""
    owner, things = number.owner, sentence.marks(*THINGS)
    if not things:
        return sentence.tagged.has("plain") or bool(sentence.marks("label", *labels.SUMS))
    if others := [kind_of(each.text, *sentence.languages) for each in things if each != owner]:
        if not (owner and counted and kind_of(owner.text, *sentence.languages) == counted.kind):
            return False
        if any(each and each.labels & counted.kind.labels for each in others):
            return False
    said = words_in(sentence.text)
    goes_on = not words_of(sentence.tagged.language, "elsewhere").isdisjoint(said)
    return bool(owner and (owner.role == "all" or not goes_on))
