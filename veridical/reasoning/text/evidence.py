"""What an answer and its reasoning rest on. To mention a thing, or to dismiss it, is not to."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

from veridical.reasoning.languages.words import words_in
from veridical.reasoning.reader import labels
from veridical.reasoning.text.asides import Span, overlap
from veridical.reasoning.text.countries import countries_in
from veridical.reasoning.text.numbers import count_in, numbers_in
from veridical.reasoning.text.sentences import Sentence, sentences
from veridical.reasoning.text.stated import Stated
from veridical.reasoning.text.statements.forms import Equation
from veridical.reasoning.text.statements.steps import operands, step_claims
from veridical.reasoning.text.stems import content, givens

if TYPE_CHECKING:
    from veridical.reasoning.text.answer import Answer

Numbers = dict[Decimal, Span]

_JOINT = re.compile(r"[;；]|[,，、](?!\s*\d)")
_OPERATORS = (*"-+*/×÷=−", " x ", "\\times", "\\frac", "\\div", "\\cdot")
_NO_NUMBER = ("exists", "yesno", "colour", "side", "kind", "place")
_SHORT_SENTENCES = 4
_MAY_REPORT = 0.2


@dataclass(frozen=True)
class Evidence:
    final: Numbers
    """The numbers that it gives as its answer."""
    used: dict[Decimal, Span | None]
    """Those, and what its working starts from: nothing that the question or a step gave."""
    words: frozenset[str]
    """The stems that its conclusion adds to the question."""
    span: Span
    """Of the conclusion."""
    conclusion: str
    places: set[str]
    """The countries that the conclusion names."""
    polarity: tuple[bool, Span] | None
    evades: bool
    reports: bool
    """The conclusion may only pass on what is written in the picture."""

    def agrees_with(self, other: "Evidence") -> bool:
        if self.final or other.final:
            return next(iter(self.final), None) == next(iter(other.final), None)
        if self.places or other.places:
            return self.places == other.places
        if self.polarity and other.polarity:
            return self.polarity[0] == other.polarity[0]
        if self.words != other.words:  # "Red", and "It is painted red".
            return bool(self.words & other.words) and not (
                self.words - other.words and other.words - self.words
            )
        return bool(self.words) or words_in(self.conclusion)[:1] == words_in(other.conclusion)[:1]


def read_evidence(answer: "Answer") -> Evidence:
    question, text, language = answer.question, answer.final, answer.language
    called, given = answer.conclusion, givens(question.stem, question.language)
    # The reader isn't given a table's rows, or JSON with several values.
    said = _undismissed(answer.replying) if answer.replying else sentences(text)
    concluding, final = _concluded(answer, said, given)
    spans = [each.span for each in concluding] or [(0, 0)]
    conclusion = " ".join(text[slice(*span)] for span in spans)
    if called and called.choice:
        conclusion, spans = called.choice[0], [called.sentence.span]
        final = dict.fromkeys(_numbers(conclusion, question.language), spans[0])

    working = [each for each in said if not (_is(each, "reports") or _is(each, "dismisses"))]
    used: dict[Decimal, Span | None] = dict.fromkeys(final)
    used |= _operands(text, working, language) | final
    for value in _numbers(" ".join(answer.cited), language):
        used.setdefault(value)
    read = [each for each in concluding if isinstance(each, Stated)]
    return Evidence(
        final=final,
        used={value: span for value, span in used.items() if value not in given},
        words=frozenset(content(conclusion, language) - content(question.stem, question.language)),
        span=(spans[0][0], spans[-1][1]),
        conclusion=conclusion,
        places=countries_in(conclusion, language, question.language),
        polarity=called.polarity if called else None,
        evades=any(each.tagged.kind in ("declines", "admits") for each in read),
        reports=any(map(_may_report, read)),
    )


def _is(sentence: Sentence, flag: str) -> bool:
    return isinstance(sentence, Stated) and sentence.tagged.has(flag)


def _may_report(sentence: Stated) -> bool:
    is_quoting = any(words_in(m.text) != words_in(sentence.text) for m in sentence.marks("quote"))
    return is_quoting or sentence.tagged.chance("reports") >= _MAY_REPORT


def _undismissed(said: Sequence[Stated]) -> list[Sentence]:
    """A dismissal also takes back the mention before it. It stays for what else it states."""
    kept: list[Sentence] = []
    for each in said:
        if _is(each, "dismisses") and kept and _is(kept[-1], "reports"):
            kept.pop()
        if not _is(each, "dismisses") or each.content:
            kept.append(each)
    return kept


def _concluded(
    answer: "Answer", said: Sequence[Sentence], given: Collection[Decimal]
) -> tuple[Sequence[Sentence], Numbers]:
    """The sentences that reply, and the numbers that they reply with."""
    called = answer.conclusion
    if called and called.is_final:
        return [called.sentence], (
            _replied(answer, called.sentence, given, True) or _ending(answer, called.sentence)
        )
    is_working = len(said) > _SHORT_SENTENCES or "=" in answer.final
    own = [each for each in said if not _is(each, "reports")]
    ordered = own[::-1] if is_working else own
    drawn = [each for each in reversed(own) if _is(each, "final")]
    first = [called.sentence] if called and called.sentence in own and not is_working else []
    # With no number of its own, an answer replies with the one that it passes on.
    passed_on = [each for each in said if _is(each, "reports")]
    tried = sorted([*drawn, *first, *ordered], key=lambda each: _is(each, "dismisses"))
    for each in (*tried, *passed_on):
        if numbers := _replied(answer, each, given, is_working or _is(each, "final")):
            return [each], numbers
    if own and (numbers := _ending(answer, own[-1])):
        return own[-1:], numbers
    return said[:_SHORT_SENTENCES], {}


def _ending(answer: "Answer", sentence: Sentence) -> Numbers:
    """A result may happen to be one of the question's own numbers. It then ends its sentence."""
    found = [*numbers_in(answer.final[slice(*sentence.span)], sentence.start, answer.language)]
    if not found or answer.question.task in _NO_NUMBER or _is(sentence, "dismisses"):
        return {}
    rest = answer.final[found[-1].span[1] : sentence.span[1]]
    return {found[-1].value: found[-1].span} if len(words_in(rest)) <= 1 else {}


def _replied(
    answer: "Answer", sentence: Sentence, given: Collection[Decimal], is_drawn: bool
) -> Numbers:
    """Those of one clause: the last if it draws a conclusion, or else the first."""
    text = answer.final[slice(*sentence.span)]
    # In "14 + 10 = 24" the answer is what follows the last sign.
    cut = text.rfind("=") + 1 if _has_operator(text.partition("=")[0]) else 0
    rest = sentence.after(cut)
    found = [(n.value, n.span) for n in numbers_in(rest.text, rest.start, answer.language)]
    if isinstance(sentence, Stated) and not cut:
        marked = _marked(sentence, found)
        is_marked = any(value not in given for value, _ in marked)
        found = marked if is_marked or _is(sentence, "dismisses") else found
    if not (found := [(value, span) for value, span in found if value not in given]):
        return {}
    at = found[-1 if is_drawn and not cut else 0][1][0]
    joints = [sentence.start + joint.start() for joint in _JOINT.finditer(text)]
    start = max((joint for joint in joints if joint < at), default=0)
    end = min((joint for joint in joints if joint > at), default=sentence.span[1])
    numbers: Numbers = {}
    for value, span in found:
        if start <= span[0] < end:
            numbers.setdefault(value, span)
    return numbers


def _marked(sentence: Stated, found: Sequence[tuple[Decimal, Span]]) -> list[tuple[Decimal, Span]]:
    """The numbers that it states as facts."""
    marked = []
    for mark in sentence.marks(*labels.NUMBERS):
        span = sentence.place(mark.span)
        if own := [each for each in found if overlap(each[1], [span])]:
            marked += own
        elif (count := count_in(mark.text, *sentence.languages)) is not None:
            marked.append((Decimal(count), span))
    return marked


def _numbers(text: str, language: str, offset: int = 0) -> Numbers:
    found: Numbers = {}
    for number in numbers_in(text, offset, language):
        found.setdefault(number.value, number.span)
    return found


def _has_operator(text: str) -> bool:
    return any(sign in text.strip(" -*") for sign in _OPERATORS)


def _operands(text: str, said: Sequence[Sentence], language: str) -> Numbers:
    claims = step_claims(text, language)
    steps = [claim.formula for claim in claims if isinstance(claim.formula, Equation)]
    derived = {s.values[0] for s in steps} - {n for s in steps[:1] for n in operands(s.term)}
    found: Numbers = {}
    for sentence in said:
        start = sentence.start
        for clause in _JOINT.split(text[slice(*sentence.span)]):
            if _has_operator(left := clause.rpartition("=")[0]):
                for value, span in _numbers(left, language, start).items():
                    if value not in derived:
                        found.setdefault(value, span)
            start += len(clause) + 1
    return found
