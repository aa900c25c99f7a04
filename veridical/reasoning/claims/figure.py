"""An answer beside a chart, a table, a screen or a receipt: what the kinds for those share."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from veridical.perception.scene import Scene
from veridical.reasoning.claims.asked import Asked, figure_claim
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.documents.bills import is_a_bill
from veridical.reasoning.facts.printed import is_stem_and_leaf
from veridical.reasoning.languages.words import found_in
from veridical.reasoning.layout.entries import has_stems, is_level
from veridical.reasoning.layout.figure import Figure
from veridical.reasoning.layout.marked import Marked
from veridical.reasoning.reader import labels
from veridical.reasoning.solver.decision import UNKNOWN, Decision
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span, blanked, overlap
from veridical.reasoning.text.fields import Field
from veridical.reasoning.text.numbers import numbers_in, values_in
from veridical.reasoning.text.sentences import sentence_spans
from veridical.reasoning.text.stated import Stated
from veridical.reasoning.text.statements.reading import OPEN_TASKS

_RESULT = re.compile(r"(?:[-+*/×÷−]|\\times|\\frac)[^=\n]{1,80}=[\s\\$€£(*{]{0,9}(\d[\d.,]*)")
_LEAST_LINES, _LEAST_LINES_IN_A_PHOTO = 2, 4
_TITLES = 6
_PROBLEMS = ("value", "count", "which", "yesno", "fact", "several", "none", "")
_MORE_THAN_A_LOOK = ("calc", "nth", *labels.OPERATIONS, *labels.RANKS, *labels.NUMBERS)
_MOST_SENTENCES_AFTER_A_REPLY = 3


@dataclass(frozen=True)
class OnFigure:
    answer: Answer
    figure: Figure
    has_pages: bool
    """It is the first page of a PDF, or the first of several images."""

    @cached_property
    def _is_supposed(self) -> bool:
        """ "We split it three ways. What is my total?" wants a value that isn't printed."""
        question = self.answer.question
        tagged = question.tagged
        if question.invents or found_in(tagged.text, "supposing") - self.figure.page.words:
            return True
        marks = [mark.span for mark in tagged.marks]
        chat = [span for span in sentence_spans(tagged.text) if marks and not overlap(span, marks)]
        said = " ".join(tagged.text[slice(*span)] for span in chat)
        # The "one" of "Answer in one word" gives nothing to work with.
        return any(number.value > 1 for number in numbers_in(said, 0, tagged.language))

    @cached_property
    def asked(self) -> Asked | None:
        answer, conclusion = self.answer, self.answer.conclusion
        if (
            not conclusion
            or self._is_supposed
            or answer.question.task in {*OPEN_TASKS} - {"none", ""}
        ):
            return None
        later = [s for s in answer.replying if s.start > conclusion.sentence.start and s.content]
        if len(later) > _MOST_SENTENCES_AFTER_A_REPLY and not conclusion.is_final:
            return None
        goes_on = not conclusion.is_final and any(values_in(each.text) for each in later)
        is_a_number = not (conclusion.choice or conclusion.polarity)
        if goes_on and is_a_number and self.is_beyond and not self.is_a_bill:
            return None  # Its first number is a step, and not yet the result.
        if conclusion.choice:
            option = Answer(conclusion.choice[0], question=answer.question).sentences
            return Asked(self.figure, answer.question, option[0], conclusion) if option else None
        return Asked(self.figure, answer.question, conclusion.sentence, conclusion)

    @cached_property
    def sentences(self) -> list[Stated]:
        """Those that state what the figure shows. A survey's own "would" hedges nothing."""
        return [
            sentence
            for sentence in (() if self._is_supposed else self.answer.sentences)
            if not (sentence.is_table_row or sentence.is_foreign)
            and (sentence.tagged.kind != "general" or sentence.tagged.language == "en")
            and found_in(sentence.text, "value_hedges") <= self.figure.page.words
        ]

    @property
    def fields(self) -> list[Field]:
        return [
            f for f in self.answer.written if f.text and f.column != "0" and not self._is_supposed
        ]

    @cached_property
    def has_a_total(self) -> bool:
        return is_a_bill(self.figure.page.scene, self.answer.question.reader.labels)

    @property
    def is_a_bill(self) -> bool:
        """Of its prose, only the sums are then read."""
        is_a_figure = self.figure.plot or self.figure.columns
        return self.has_pages or (not is_a_figure and self.has_a_total)

    @cached_property
    def is_a_chart(self) -> bool:
        """Its values stand on bars or slices, and not beside their labels."""
        figure, page = self.figure, self.figure.page
        is_stacked = not all(is_level(row.head, row.values[0], 0.8) for row in figure.rows)
        is_drawn = figure.plot or (
            is_stacked and len(page.labels) <= 2 * len(page.values) + _TITLES
        )
        return bool(is_drawn) and not (self.has_pages or self.has_a_total)

    @cached_property
    def is_working(self) -> bool:
        """The answer solves a problem. It doesn't describe the figure, or read out its values."""
        question = self.answer.question
        if question.task in ("describe", "extract", "text"):
            return False
        asks = Marked(self.figure, question.tagged)
        is_a_list = len(asks.rows) > 1 and not (asks.strange or asks.marks(*_MORE_THAN_A_LOOK))
        is_a_problem = question.task in _PROBLEMS and not is_a_list
        return bool(is_a_problem or asks.names_working or self._results)

    @cached_property
    def is_beyond(self) -> bool:
        """The question has words that the figure lacks, so it may want what isn't printed."""
        return bool(self.figure.strange_words(self.answer.question.asking))

    @cached_property
    def given(self) -> set[float]:
        """The numbers of the question, but for those in labels."""
        text, language = self.answer.question.stem, self.answer.question.language
        text = blanked(text, [each.span for each in self.figure.names.find(text, language)])
        return {float(each.value) for each in numbers_in(text, 0, language)}

    @cached_property
    def said(self) -> set[float]:
        """Those of the answer."""
        return {float(number) for number in values_in(self.answer.prose)}

    @cached_property
    def _results(self) -> set[Decimal]:
        return values_in(" ".join(_RESULT.findall(self.answer.prose)))

    def side(self, decision: Decision, span: Span) -> Claim:
        """A value that the answer works out needn't be on the figure."""
        text = self.answer.text[slice(*span)]
        return figure_claim(span, UNKNOWN if self.is_worked_out(decision, span) else decision, text)

    def is_worked_out(self, decision: Decision, span: Span) -> bool:
        said = values_in(self.answer.text[slice(*span)])
        return decision.status == "contradicted" and bool(self._results & said)


def on_figure(answer: Answer, scene: Scene, has_others: bool) -> OnFigure | None:
    if len(scene.lines) < (_LEAST_LINES_IN_A_PHOTO if scene.is_photo else _LEAST_LINES):
        return None
    figure = Figure(scene)
    on = OnFigure(answer, figure, has_others or scene.page is not None)
    if scene.shows_things and not (len(figure.keys) > 2 or on.has_a_total):
        return None
    if is_stem_and_leaf(f"{figure.page.text} {answer.question.text} {answer.final}"):
        return None
    return None if has_stems(figure.page) else on
