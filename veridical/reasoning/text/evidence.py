"""What an answer and its reasoning rest on. To mention a thing, or to dismiss it, is not to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.conclusion import Conclusion, marked
from veridical.reasoning.text.countries import countries_in
from veridical.reasoning.text.numbers import numbers_in
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import Sentence, sentences
from veridical.reasoning.text.statements.forms import Equation
from veridical.reasoning.text.statements.steps import operands, step_claims
from veridical.reasoning.text.stems import content

_JOINT = re.compile(r"(?i);|\b(?:but|however|although|though|so)\b")
_DISMISSES = re.compile(
    r"\b(?:ignor\w+|disregard\w*|irrelevant|unrelated|distract\w+|mislead\w+|exclud\w+|aside|despite"
    r"|(?:not|isn't|aren't|doesn't|don't|no) (?:\w+ ){0,2}?(?:relevant|need\w*|part|count\w*"
    r"|includ\w+|matter|apply|affect|bear\w*|ask\w*|us(?:e|ed|ing)|follow))\b",
    re.I,
)
_EVADES = re.compile(
    r"\b(?:(?:can't|cannot|unable to|not possible to|impossible to|hard to) (?:be )?(?:tell|say|see"
    r"|determin\w+|answer\w*|identif\w+)|don't know|not enough|unclear|unknown"
    r"|not (?:shown|given|provided|specified))\b",
    re.I,
)
_REPORTS = re.compile(
    r"^(?>.*?\b(?:note|caption|text|annotation|callout|sticker|overlay|sign|label)s?\b).*"
    r"\b(?:says?|saying|reads?|reading|mention\w*|states?|stating|claims?|refers?)\b",
    re.I,
)
_OPERATOR = re.compile(r"[-+*/×÷=−]|\\times|\\frac|\b(?:plus|minus|times|add\w*|subtract\w*)\b")
_SHORT_CLAUSES = 4


@dataclass(frozen=True)
class Evidence:
    final: dict[Decimal, Span]
    """The numbers that it gives as its answer."""
    used: dict[Decimal, Span | None]
    """Those, and what its working starts from: nothing that the question or a step gave."""
    words: frozenset[str]
    """The stems that its conclusion adds to the question."""
    span: Span
    """Of the conclusion."""
    conclusion: str

    @property
    def evades(self) -> bool:
        return bool(_EVADES.search(self.conclusion.replace("’", "'")))

    def agrees_with(self, other: "Evidence") -> bool:
        if self.final or other.final:
            return next(iter(self.final), None) == next(iter(other.final), None)
        if (places := countries_in(self.conclusion)) or countries_in(other.conclusion):
            return places == countries_in(other.conclusion)
        said = (re.findall(r"\w+", one.conclusion.lower())[:1] for one in (self, other))
        return self.words == other.words and (bool(self.words) or next(said) == next(said))


def read_evidence(question: Question, text: str, trace: str, cited: Sequence[str]) -> Evidence:
    given, said = set(_numbers(question.stem)), sentences(text)
    called = marked(said, question.options)
    spans = [called.sentence.span] if called else _conclusion(text, said)
    conclusion = " ".join(text[slice(*span)] for span in spans)
    final: dict[Decimal, Span] = {}
    for start, end in spans:
        # In "14 + 10 = 24" the answer is what follows the last sign.
        if _OPERATOR.search(text[start:end].partition("=")[0]):
            start += text[start:end].rfind("=") + 1
        final = _numbers(text[start:end], start) | final
    if choice := Conclusion(Sentence(conclusion), True, question.options).choice:
        conclusion = choice[0]
        final = dict.fromkeys(_numbers(conclusion), spans[0])
    final = {
        value: at for value, at in sorted(final.items(), key=lambda f: f[1]) if value not in given
    }

    used: dict[Decimal, Span | None] = dict.fromkeys(final)
    used |= _operands(text, said) | final
    for value in (*_operands(trace, sentences(trace)), *_numbers(" ".join(cited))):
        used.setdefault(value)
    used = {value: span for value, span in used.items() if value not in given}
    words = frozenset(content(conclusion) - content(question.stem))
    return Evidence(final, used, words, (spans[0][0], spans[-1][1]), conclusion)


def _numbers(text: str, offset: int = 0) -> dict[Decimal, Span]:
    found: dict[Decimal, Span] = {}
    for number in numbers_in(text, offset):
        found.setdefault(number.value, number.span)
    return found


def _clauses(text: str, said: Sequence[Sentence]) -> list[Span]:
    """Those that stand. A dismissal also takes back the mention before it."""
    kept: list[Span] = []
    for sentence in said:
        cuts = [0, *(at for joint in _JOINT.finditer(sentence.text) for at in joint.span())]
        for start, end in zip(cuts[::2], [*cuts[1::2], len(sentence.text)], strict=True):
            clause = sentence.text[start:end]
            if _DISMISSES.search(clause):
                if kept and _REPORTS.search(text[slice(*kept[-1])]):
                    kept.pop()
            elif re.search(r"\w", clause):
                kept.append(sentence.place((end - len(clause.lstrip()), end)))
    return kept


def _conclusion(text: str, said: Sequence[Sentence]) -> list[Span]:
    clauses = _clauses(text, said)
    own = [span for span in clauses if not _REPORTS.search(text[slice(*span)])]
    if numbered := [span for span in own if any(numbers_in(text[slice(*span)]))]:
        is_working = len(clauses) > _SHORT_CLAUSES or re.search(r"(?i)=|\bso\b", text)
        return [numbered[-1]] if is_working else numbered[:1]
    return clauses[:_SHORT_CLAUSES] or [(0, 0)]


def _operands(text: str, said: Sequence[Sentence]) -> dict[Decimal, Span]:
    steps = [claim.formula for claim in step_claims(text) if isinstance(claim.formula, Equation)]
    derived = {s.values[0] for s in steps} - {n for s in steps[:1] for n in operands(s.term)}
    found: dict[Decimal, Span] = {}
    for start, end in _clauses(text, said):
        clause = text[start:end]
        left = clause.rpartition("=")[0]
        if _OPERATOR.search(left.strip(" -*")) and not _REPORTS.search(clause):
            for value, span in _numbers(left, start).items():
                if value not in derived:
                    found.setdefault(value, span)
    return found
