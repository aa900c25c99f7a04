"""The sentences of an answer with the reader's marks, less what the answer takes back."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Mark, Tagged
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.sentences import QUOTATION, Sentence

_QUOTED = re.compile(QUOTATION)
_SURELY_OTHER = 0.8
_LEAST_FOREIGN_LETTERS = 8
_TAKEN_BACK = 2
"""So many sentences that state something."""


@dataclass(frozen=True, kw_only=True)
class Stated(Sentence):
    tagged: Tagged
    asked_in: str
    """The question's language. A word or two don't tell their own."""

    @property
    def languages(self) -> tuple[str, ...]:
        return self.tagged.language, self.asked_in

    @property
    def is_foreign(self) -> bool:
        letters = sum(map(str.isalpha, self.text))
        return letters >= _LEAST_FOREIGN_LETTERS and self.tagged.chance("other") >= _SURELY_OTHER

    def marks(self, *roles: str) -> list[Mark]:
        """Their spans are in `text`."""
        return [] if self.is_foreign else self.tagged.with_role(*roles)

    def tied_to(self, owner: Mark, *roles: str) -> list[Mark]:
        return self.tagged.tied_to(owner, *roles)

    @cached_property
    def content(self) -> list[Mark]:
        """The marks that state something."""
        return self.marks(*{*labels.ANSWER.roles} - {"pic", "back"})

    @property
    def is_manners(self) -> bool:
        return self.tagged.kind == "manners" and not self.content

    def quotation(self, mark: Mark) -> tuple[str, Span]:
        """The quotation marks know better than the reader where it ends."""
        for match in _QUOTED.finditer(self.text):
            if match.start() < mark.span[1] and mark.span[0] < match.end():
                return match[0][1:-1], (match.start() + 1, match.end() - 1)
        return mark.text, mark.span


def standing(
    said: Sequence[Stated], data_from: float = math.inf
) -> tuple[list[Stated], list[Span]]:
    """Those that stand, and the places of what was taken back.

    `data_from` is where the first JSON or table stands.
    """
    kept, gone = list[Stated](), list[Span]()
    for each in said:
        cues = each.marks("back")
        is_within = bool(cues) and any(map(str.isalnum, each.text[: cues[0].span[0]]))
        if cues and (
            kept or gone or is_within or data_from < each.start
        ):  # The "STOP" of a sign takes nothing back.
            cut, stating = cues[-1].span[1], 0
            # "Actually, no" has words before its cue too, so the last sentence always goes.
            while kept and stating < _TAKEN_BACK - is_within:
                gone.append((last := kept.pop()).span)
                stating += bool(last.content) or any(map(str.isdigit, last.text))
            gone.append(each.place((0, cut)))
            marks = tuple(mark for mark in each.tagged.marks if mark.span[0] >= cut)
            text = " " * cut + each.text[cut:]
            each = replace(each, text=text, tagged=replace(each.tagged, text=text, marks=marks))
        if any(map(str.isalnum, each.text)):
            kept.append(each)
    return kept, gone
