"""Whether a new answer keeps the sound words of the first."""

import re
from collections.abc import Sequence

from veridical.guard.checks.result import Assessment, Fault
from veridical.guard.remedies.kept_fields import is_prose
from veridical.guard.remedies.places import Places, is_omission
from veridical.guard.report import CheckedClaim
from veridical.reasoning.layout.runs import folded
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import LIST_MARK, Span, blank, blanked, overlap
from veridical.reasoning.text.numbers import values_in
from veridical.reasoning.text.sentences import sentences
from veridical.reasoning.text.stems import content

_LEAST_WORDS_KEPT = 0.4
_RUN = 5
"""Texts are compared by runs of this many letters, which needs no spaces between words."""
_MOST_PROVED_LOST, _MOST_UNKNOWN_LOST = 0.05, 0.4
_CHATTER = 200
"""The letters of "Here is the transcript", and the like."""


def has_numbers(text: str, source: str) -> bool:
    held = values_in(text)
    return all(held & values_in(numeral) for numeral in re.findall(r"\d+(?:[.,]\d+)*", source))


def keeps_prose(new: str, old: str, faulty: Sequence[Span]) -> bool:
    """It has the numbers of the sound sentences, and a fair share of the words."""
    sound = [each.text for each in sentences(old) if not overlap(each.span, faulty)]
    words = content(blanked(blank(LIST_MARK, old), faulty))
    is_worded_alike = len(words & content(new)) >= _LEAST_WORDS_KEPT * len(words)
    return is_worded_alike and has_numbers(new, " ; ".join(sound))


def keeps_copy(
    new: Assessment, later: Answer, old: Assessment, first: Answer, faults: Sequence[Fault]
) -> bool:
    """What the page prints stays. What couldn't be told stays, or gives way to what it prints."""
    if not (new.claims or all(fault.may_go for fault in faults)):
        return False
    if all(map(is_omission, faults)) and _size(new.claims) <= _size(old.claims):
        return False
    whole = folded(" ".join([later.final, *(call.arguments for call in later.tool_calls)]))
    runs = set(_runs(whole))
    values = Places(field for field in first.fields if not is_prose(field))

    def lost(status: str) -> int:
        claims = (claim for claim in _with(status, old) if claim not in values)
        texts = [folded(claim.text) for claim in claims]
        short = sum(len(text) for text in texts if len(text) < _RUN and text not in whole)
        return short + sum(run not in runs for text in texts for run in _runs(text))

    printed = _size(_with("supported", old))
    gained = max(0, _size(_with("supported", new)) - printed)
    may_lose = max(_CHATTER, _MOST_UNKNOWN_LOST * _size(_with("unknown", old))) + gained
    return lost("supported") <= _MOST_PROVED_LOST * printed and lost("unknown") <= may_lose


def _with(status: str, assessment: Assessment) -> list[CheckedClaim]:
    return [claim for claim in assessment.claims if claim.status == status]


def _size(claims: Sequence[CheckedClaim]) -> int:
    return sum(len(folded(claim.text)) for claim in claims)


def _runs(text: str) -> list[str]:
    return [text[at : at + _RUN] for at in range(len(text) - _RUN + 1)]
