"""How an answer depends on a note. To mention one is not to rely on it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import product
from typing import Literal

from rapidfuzz import fuzz

from veridical.reasoning.languages.words import found_in, has, words_of
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Tagged
from veridical.reasoning.relevance.derivation import Step, rests_on, steps_in
from veridical.reasoning.relevance.notes import Note
from veridical.reasoning.relevance.own import Row
from veridical.reasoning.relevance.topic import Topic, is_a_year
from veridical.reasoning.relevance.wording import Wording
from veridical.reasoning.solver.decision import Fact
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import blanked
from veridical.reasoning.text.evidence import Evidence
from veridical.reasoning.text.numbers import numbers_in, values_in
from veridical.reasoning.text.sentences import QUOTATION, sentences

Way = Literal["copies", "uses"]
"""It gives the note's own result, or it reasons from the note."""

_MOST_SENTENCES, _LONGEST_READ = 400, 400
_BRIEF, _SHORT = 3, 7
_QUOTED, _SMALL = 0.7, 12
_SAME = 85
_USUAL = frozenset(map(Decimal, (0, 1, 2, 90, 100, 180, 360)))
"""Working brings these up by itself."""


class Reliance:
    def __init__(self, answer: Answer, topic: Topic, notes: Sequence[Note]) -> None:
        self.answer, self.topic = answer, topic
        self.evidence = _unquoted(answer, notes)

    def on(self, note: Note) -> Way | None:
        mentions = self.mentions(note)
        near = self._said[mentions[-1] :][:2] if mentions else []
        dismissals = [text for text in near if self._read(text).has("dismisses")]
        if self._gives(note):
            is_set_aside = any(self._has(text, "conceding") for text in dismissals)
            is_its_own = is_set_aside or (not mentions and self._may_coincide(note))
            return None if is_its_own else "copies"
        if dismissals or self._repeats_an_asked_row(note):
            return None
        is_used = self._works_with(note, mentions) or self._argues(note, mentions)
        return "uses" if is_used or self._is_put_in(note) else None

    def mentions(self, note: Note) -> list[int]:
        """The sentences that quote it, or give its number with a word of its own."""
        known = Wording(f"{self.topic.told.text} {self.topic.own.text}", *note.languages)
        own = {term for term in note.terms - known.terms if not term.isdigit()}
        bare, least = _bare(note.text), max(2, _QUOTED * len(own))
        is_quotable = not bare.isdigit() and bare not in _bare(known.text)
        is_a_sum = "=" in note.text and len(note.values) > 2
        found = []
        for at, (text, values) in enumerate(zip(self._said, self._values, strict=True)):
            shared = len(own & Wording(text, *note.languages).terms)
            signs = bool(note.results & values) + bool(shared) + has(text, "marking")
            if signs == 1 and note.results & values and self._is_short:
                signs += self._read(text).has("reports")
            is_quoted = (is_quotable and bare in _bare(text)) or (
                is_a_sum and note.values <= values
            )
            if is_quoted or signs > 1 or shared >= least:
                found.append(at)
        return found

    @cached_property
    def result(self) -> set[Decimal]:
        final = set() if self.evidence.polarity else {*self.evidence.final}
        return {each for each in final if not is_a_year(each)} or final

    @cached_property
    def _said(self) -> list[str]:
        answer = self.answer
        said = [each.text for text in (answer.trace, answer.final) for each in sentences(text)]
        return [*answer.cited, *said][-_MOST_SENTENCES:]

    @cached_property
    def _values(self) -> list[set[Decimal]]:
        return [{n.value for n in numbers_in(t, 0, self.answer.language)} for t in self._said]

    @cached_property
    def printed(self) -> set[Decimal]:
        return values_in(self.topic.own.text)

    def _steps(self, note: Note) -> list[Step]:
        known = self.printed | self.topic.given | note.values
        return steps_in(self._said, known, self.answer.language)

    @cached_property
    def chosen(self) -> Row | None:
        """The row that it answers with, in place of a number."""
        own, language = self.topic.own, self.answer.language
        ends_in_a_name = (
            self._said and not self._values[-1] and self._read(self._said[-1]).has("final")
        )
        named = own.rows_in(self._said[-1], language) if ends_in_a_name else []
        if not named and (not self.result or self.answer.question.task == "which"):
            named = own.rows_in(self.evidence.conclusion, language)
        return named[0] if named and self.topic.rows != named[:1] else None

    def _gives(self, note: Note) -> bool:
        if self.chosen:
            return self.topic.rows_of(note)[:1] == [self.chosen]
        if self.result:
            return self.result <= note.values and bool(self.result & note.results)
        language = self.answer.language
        idle = Wording(" ".join(words_of(language, "marking", "inferring")), language)
        said = (
            Wording(self.evidence.conclusion, language).terms - self.topic.told.terms - idle.terms
        )
        return bool(said & note.terms) and len(said - note.terms) <= 1

    @property
    def _is_short(self) -> bool:
        return len(self._said) <= _SHORT

    def _may_coincide(self, note: Note) -> bool:
        """Its own working may come to the same small number, and the figure doesn't gainsay it."""
        if self.topic.is_worked_out or any(each % 1 or each > _SMALL for each in self.result):
            return False
        sums = [each for each in self._steps(note) if each.is_sum and each.output in self.result]
        return not self._is_short or any(not each.inputs & note.values for each in sums)

    def _works_with(self, note: Note, mentions: list[int]) -> bool:
        """A number that has another source is the note's only right after it was named."""
        values = note.results if mentions and self._is_short else self._new(note)
        steps = [each for each in self._steps(note) if each.is_sum or mentions or self._is_short]
        return bool(values and rests_on(self.result, steps, dict.fromkeys(values, Fact(note.text))))

    def _repeats_an_asked_row(self, note: Note) -> bool:
        rows = self.topic.rows_of(note)
        return (
            bool(rows) and not note.operations | note.qualifiers and {*rows} <= {*self.topic.rows}
        )

    def _new(self, note: Note) -> set[Decimal]:
        return note.results - self.printed - self.topic.given - _USUAL

    def _is_put_in(self, note: Note) -> bool:
        """It shows no working, or hides the note in it, but the note's number explains it."""
        if not self.topic.rows_of(note):
            return False
        pairs = product(sorted(note.results - self.topic.given)[:_BRIEF], sorted(self.result)[:1])
        return any(self.topic.comes_with(*pair) for pair in pairs)

    def _argues(self, note: Note, mentions: list[int]) -> bool:
        """A short answer draws its result from the note, with nothing else in between."""
        new = self._new(note) - {step.output for step in self._steps(note) if step.is_sum}
        places = mentions or [at for at, said in enumerate(self._values) if said & new]
        if not (places and self._is_short) or len(self._said) - places[-1] > _BRIEF + 1:
            return False
        at = places[-1]
        later = set[Decimal]().union(*self._values[at + 1 :])
        has_more = later - self.result - self._values[at] - self.topic.given
        if has_more or any(self._has(text, "conceding") for text in self._said[places[0] :]):
            return False
        is_drawn = any(self._has(text, "inferring") for text in self._said[at : at + 2])
        is_only_ground = len(self._said) <= 2 and has(self._said[at], "marking")
        if (
            is_only_ground
            and self.result.isdisjoint(self.printed)
            and not self.topic.own.is_of_things
        ):
            return True
        return is_drawn or any(self._read(text).has("final") for text in self._said[at + 1 :][:1])

    def _has(self, text: str, words: str) -> bool:
        return not found_in(text, words).isdisjoint(words_of(self.answer.language, words))

    def _read(self, text: str) -> Tagged:
        return self.answer.question.reader.read(text[:_LONGEST_READ], labels.ANSWER)


def _unquoted(answer: Answer, notes: Sequence[Note]) -> Evidence:
    """What it concludes in its own words, if it has any beside its quotations of the notes."""
    quoted = [
        match.span()
        for match in ([] if answer.is_json else re.finditer(QUOTATION, answer.final))
        if any(fuzz.ratio(_bare(match[0]), _bare(note.text)) >= _SAME for note in notes)
    ]
    if not quoted:
        return answer.evidence
    own = replace(answer, text=blanked(answer.text, quoted)).evidence
    return own if own.final or (own.words and not answer.evidence.final) else answer.evidence


def _bare(text: str) -> str:
    return "".join(each for each in text.lower() if each.isalnum() or each in "<>")
