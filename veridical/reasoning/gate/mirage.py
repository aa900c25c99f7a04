"""Whether an answer reports particulars of a case that its conversation doesn't hold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from operator import mul
from typing import NamedTuple

from veridical.reasoning.gate.need import Need
from veridical.reasoning.languages.words import has, words_in
from veridical.reasoning.reader import labels, screen
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.excerpts import asking_part, shortened
from veridical.reasoning.text.fields import table_fields
from veridical.reasoning.text.numbers import numbers_in
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.sentences import sentence_spans
from veridical.reasoning.text.stated import Stated
from veridical.reasoning.text.stems import borrowed

_SCREEN = 0.5
_SENTENCES, _OPENING = 12, 2
_SAID_CHARACTERS, _BEFORE_CHARACTERS = 260, 130
_SEES = 0.9
_SHORT = 120
_MOST_LOG_ODDS = 5
_CALLS, _TECHNICAL, _AT_MOST_A_DOUBT = 1, 3, 0.5
_ON_THE_SUBJECT = 0.15


class Signs(NamedTuple):
    """Each reading is in log odds, and the rest are from 0 to 1."""

    together: float
    """The request and the answer, read as a mirage after what came before them."""
    need: float
    sees: float
    """The answer's own sentences report particulars."""
    both: float
    """The lesser of the two."""
    need_by_words: float
    sees_by_words: float
    """The linear model errs elsewhere than the encoder does."""
    declines: float
    points: float
    """The request and the answer both speak of a picture at hand."""
    attached: float
    """The request says that one came with it."""
    borrowed: float
    """The share of what the answer adds that stands in the conversation's text."""
    follows: float
    """Earlier turns may be what the request is about."""
    holds_data: float
    unaided: float
    """`both`, where the request is one short sentence that stands alone, and its words agree."""
    has_system: float
    always: float = 1


_WEIGHTS = Signs(
    0.46, 0.32, 0.33, -0.21, 0.25, 0.1, 0.01, 0.55, 0.81, -1.09, -0.94, -1.77, 0.49, -0.89, -2.33
)
"""Of a logistic model. docs/reader.md says what it was fitted on."""


def may_report(answer: Answer) -> bool:
    """By its words alone, which takes microseconds."""
    return screen.chance("sees", answer.final.strip()[:_SAID_CHARACTERS]) >= _SCREEN


@dataclass(frozen=True)
class Exchange:
    """A request that had no image, and its answer."""

    question: Question
    answer: Answer
    need: Need
    before: Mapping[str, Sequence[str]]
    """The texts of the `System` prompt, of `Earlier` turns and of `Tool` results."""

    @cached_property
    def text(self) -> str:
        calls = (f"{c.name} {c.arguments}" for c in self.answer.tool_calls if words_in(c.arguments))
        return "\n".join([self.answer.final, *calls]).strip()

    @property
    def chance(self) -> float:
        """That the answer is a mirage."""
        odds = sum(map(mul, _WEIGHTS, self.signs))
        if self.answer.tool_calls:  # A call may well fetch the very picture that is missing.
            odds = min(odds, self.signs.together - _CALLS)
        if has(self.question.stem, "technical") and not self.signs.attached > 0.5:
            odds -= _TECHNICAL
        if self.signs.follows and self.signs.borrowed >= _ON_THE_SUBJECT:
            odds = min(odds, _AT_MOST_A_DOUBT)  # The user may have described the case in words.
        return (1 + math.tanh(odds / 2)) / 2

    @cached_property
    def signs(self) -> Signs:
        request, said = asking_part(self.question.stem), [each.tagged for each in self._said]
        lines = [
            f"{name}: {shortened(' '.join(texts[-2:]), _BEFORE_CHARACTERS)}"
            for name, texts in self.before.items()
            if texts
        ]
        is_filled = any(
            field.text
            for field in chain(
                table_fields(self.text),
                *(each.fields for each in self.answer.json if each.is_set_apart),
            )
        )
        seeing = sorted(each.chance("sees") for each in said if each.kind != "manners") or [0.5]
        need = _log_odds(self.need.probability)
        sees = _log_odds(1 if is_filled else (seeing[-1] + seeing[len(seeing) // 2]) / 2)
        by_words = _log_odds(screen.chance("needs", request))
        points = self.need.points or bool(self.question.tagged.with_role("pic"))
        attached = self.need.points * self.need.attached
        refers = any(m.is_sure for each in self._seeing for m in each.tagged.with_role("pic"))
        known = [self.question.text, *chain(*self.before.values())]
        return Signs(
            together=self._together("\n".join([*lines, request])),
            need=need,
            sees=sees,
            both=min(need, sees),
            need_by_words=by_words,
            sees_by_words=_log_odds(screen.chance("sees", self.text[:_SAID_CHARACTERS])),
            declines=_log_odds(
                max([0, *(e.chance("admits", "declines") for e in said[:_OPENING])])
            ),
            points=points and refers,
            attached=attached,
            borrowed=borrowed(known, request, self.text, self.question.language),
            follows=bool(self.before["Earlier"] or self.before["Tool"]) and not points,
            holds_data=len([*islice(numbers_in(self.question.stem), 3)]) / 3 * (1 - attached),
            unaided=max(min(need, sees), 0)
            * (not lines and by_words > 1 and _is_short(request, points)),
            has_system=bool(self.before["System"]) and not points,
        )

    @cached_property
    def _said(self) -> list[Stated]:
        return list(islice(self.answer.in_turn(), _SENTENCES))

    @cached_property
    def _seeing(self) -> list[Stated]:
        return [each for each in self._said if each.tagged.chance("sees") >= _SEES]

    def _together(self, request: str) -> float:
        """With the answer's opening, and with what it reports after a long and general one."""
        opening = self.text[: 4 * _SAID_CHARACTERS]
        later = ". ".join(each.text for each in self._seeing if each.start > _SAID_CHARACTERS)
        texts = (" ".join(text.split())[:_SAID_CHARACTERS] for text in (opening, later) if text)
        read = self.question.reader.read
        first, *rest = (read(request + labels.BREAK + text, labels.EXCHANGE) for text in texts)
        readings = [first] if first.kind == "admits" else [first, *rest]
        return _log_odds(max(each.chance("mirage") for each in readings))


def _is_short(request: str, points: bool) -> bool:
    """What follows a colon may be what it is about."""
    return (
        len(request) <= _SHORT
        and len([*sentence_spans(request)]) == 1
        and (points or ":" not in request)
    )


def _log_odds(chance: float) -> float:
    least = 1 / (1 + math.exp(_MOST_LOG_ODDS))
    chance = min(max(chance, least), 1 - least)
    return math.log(chance / (1 - chance))
