"""What an answer and its reasoning rest on. To mention a thing, or to dismiss it, is not to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from veridical.reasoning.languages.words import NUMBER_WORDS
from veridical.reasoning.text.asides import THINKING, blank
from veridical.reasoning.text.countries import countries_in
from veridical.reasoning.text.sentences import NUMERAL
from veridical.reasoning.text.statements.forms import Equation, Span
from veridical.reasoning.text.statements.steps import operands, step_claims
from veridical.reasoning.text.stems import content

_NUMBER = re.compile(
    rf"(?<![\w.])(?:{NUMERAL})|\b(?:{'|'.join(sorted(NUMBER_WORDS, reverse=True))})\b", re.I
)
_CLAUSE = re.compile(
    r"(?:(?!\b(?:but|however|although|though|so)\b)(?:[^.!?\n;]|\.(?=\d)))+|\w+", re.I
)
_VERDICT = re.compile(r"(?:\banswer\b[*\s]*(?:is|:|>)|\\boxed\{)[*\s:]*([^\n]{1,120})", re.I)
_THINKING = re.compile(THINKING)
_LIST_NUMBER = re.compile(r"^[ \t]*(?:step )?\d{1,2}[.):](?=[ \t]+\S)", re.I | re.MULTILINE)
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
_OPTION = re.compile(r"(?:^|\s)\(?([A-H])[.):]\s+(.+?)(?=\s+\(?[A-H][.):]\s|$)", re.MULTILINE)
_LETTER = re.compile(r"\W*(?:option )?\(?([A-H])\b(?! [a-z])")
_SHORT_CLAUSES = 4
_MAX_CHARACTERS = 50_000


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


def options_of(question: str) -> dict[str, str]:
    found = dict(_OPTION.findall(question[-4000:]))
    return found if {"A", "B"} <= set(found) else {}


def stem_of(question: str) -> str:
    """The question, less its lettered options."""
    return _OPTION.sub(" ", question[-4000:]) if options_of(question) else question[-20_000:]


def read_evidence(
    question: str, answer: str, reasoning: str = "", cited: Sequence[str] = ()
) -> Evidence:
    answer = answer[:_MAX_CHARACTERS]
    thinking = " ".join([*_THINKING.findall(answer), reasoning[:_MAX_CHARACTERS]])
    text = blank(_LIST_NUMBER, blank(_THINKING, answer))
    given = set(_numbers(stem_of(question), 0))
    spans = _conclusion(text)
    conclusion = " ".join(text[slice(*span)] for span in spans)
    final: dict[Decimal, Span] = {}
    for start, end in spans:
        # In "14 + 10 = 24" the answer is what follows the last sign.
        if _OPERATOR.search(text[start:end].partition("=")[0]):
            start += text[start:end].rfind("=") + 1
        final = _numbers(text[start:end], start) | final
    if (letter := _LETTER.match(conclusion)) and (option := options_of(question).get(letter[1])):
        conclusion = option
        final = dict.fromkeys(_numbers(option, 0), spans[0])
    final = {
        value: span
        for value, span in sorted(final.items(), key=lambda f: f[1])
        if value not in given
    }

    used: dict[Decimal, Span | None] = dict(final)
    for source, has_spans in ((text, True), (blank(_LIST_NUMBER, thinking), False)):
        for value, span in _operands(source).items():
            if value not in given:
                used.setdefault(value, span if has_spans else None)
    for value in set(_numbers(" ".join(cited), 0)) - given:
        used.setdefault(value, None)
    words = frozenset(content(conclusion) - content(stem_of(question)))
    return Evidence(final, used, words, (spans[0][0], spans[-1][1]), conclusion)


def _numbers(text: str, offset: int) -> dict[Decimal, Span]:
    found: dict[Decimal, Span] = {}
    for match in _NUMBER.finditer(text):
        word = match[0].casefold()
        if word in NUMBER_WORDS or word[0].isdigit():
            value = Decimal(NUMBER_WORDS.get(word, word.replace(",", "")[:30]))
            found.setdefault(value, (offset + match.start(), offset + match.end()))
    return found


def _clauses(text: str) -> list[Span]:
    """Those that stand. A dismissal also takes back the mention before it."""
    kept: list[Span] = []
    for match in _CLAUSE.finditer(text):
        if _DISMISSES.search(match[0]):
            if kept and _REPORTS.search(text[slice(*kept[-1])]):
                kept.pop()
        elif re.search(r"\w", match[0]) and match[0].lower() not in ("but", "however", "so"):
            kept.append((match.end() - len(match[0].lstrip()), match.end()))
    return kept


def _conclusion(text: str) -> list[Span]:
    if verdicts := list(_VERDICT.finditer(text)):
        return [verdicts[-1].span(1)]
    clauses = _clauses(text)
    own = [span for span in clauses if not _REPORTS.search(text[slice(*span)])]
    numbered = [span for span in own if _NUMBER.search(text[slice(*span)])]
    if numbered:
        is_working = (
            len(clauses) > _SHORT_CLAUSES or "=" in text or re.search(r"\bso\b", text, re.I)
        )
        return [numbered[-1]] if is_working else numbered[:1]
    return clauses[:_SHORT_CLAUSES] or [(0, 0)]


def _operands(text: str) -> dict[Decimal, Span]:
    steps = [claim.formula for claim in step_claims(text) if isinstance(claim.formula, Equation)]
    derived = {s.values[0] for s in steps} - {n for s in steps[:1] for n in operands(s.term)}
    found: dict[Decimal, Span] = {}
    for start, end in _clauses(text):
        clause = text[start:end]
        left = clause.rpartition("=")[0]
        if _OPERATOR.search(left.strip(" -*")) and not _REPORTS.search(clause):
            for value, span in _numbers(left, start).items():
                if value not in derived:
                    found.setdefault(value, span)
    return found
