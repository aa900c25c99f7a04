"""What a question asks of a picture, and what the picture's own values make of that."""

import math
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property

from veridical.perception.sources.plots.data import Interval
from veridical.reasoning.languages.words import CODES, ENGLISH, has
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.vocabulary import is_idle
from veridical.reasoning.relevance.own import OwnValues, Row
from veridical.reasoning.relevance.wording import Wording, operations_of, possible
from veridical.reasoning.solver.solver import Term
from veridical.reasoning.solver.statistics import STATISTICS, Results
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.stems import content, givens, problem_in

_BY_THE_READER = {
    "sum": "sum",
    "diff": "difference",
    "ratio": "ratio",
    "mean": "mean",
    "max": "max",
    "min": "min",
}
_FORM = frozenset(content(ENGLISH["notes"]["form"]))
_MOST_GIVEN = 8


class Topic:
    def __init__(self, question: Question, own: OwnValues) -> None:
        self.question, self.own = question, own
        languages, stem = (question.language, *possible(question.tagged)), question.stem
        said = problem_in(stem)
        asking = [each for each in said if each.is_question] or said
        self.asked = Wording(". ".join(each.text for each in asking) or stem, *languages)
        """The sentences that ask."""
        self.told = Wording(". ".join(each.text for each in said) or stem, *languages)
        """Those, and the ones that set the scene."""
        self.given = givens(stem, question.language)
        self._may_be, self.rows_of = cache(self._gives), cache(self._rows_of)

    @cached_property
    def rows(self) -> list[Row]:
        """Those that it asks about."""
        return self.own.rows_in(self.asked.text, self.question.language)

    @cached_property
    def subject(self) -> set[str]:
        """Its stems that say which value or thing is meant. "What is this?" has none."""
        return self.asked.terms - _FORM

    @property
    def is_open(self) -> bool:
        """It wants a description or a story, which may well quote a note."""
        is_closed = self.measures or has(self.asked.text, "how_many")
        return self.question.task in ("describe", "invent") and not is_closed

    @cached_property
    def measures(self) -> set[str]:
        marks = self.question.tagged.with_role(*_BY_THE_READER)
        marked = {_BY_THE_READER[mark.role] for mark in marks if mark.text in self.asked.text}
        return self.asked.measures or marked

    @cached_property
    def is_worked_out(self) -> bool:
        """The figure's own values are enough to answer it."""
        is_of_all = self.measures & {*STATISTICS, "bound"}
        is_of_two = "difference" in self.measures and sum(len(r.values) for r in self.rows) < 2
        return bool((self.rows and not is_of_two) or (is_of_all and self.own.lists))

    @property
    def is_a_problem(self) -> bool:
        """Its own text gives numbers to work from, as an exam's does."""
        return any(not is_a_year(each) for each in self.given)

    @cached_property
    def operations(self) -> set[str]:
        is_compared = self.question.tagged.with_role("higher", "lower")
        found = operations_of(self.measures | ({"difference"} if is_compared else set()))
        return found or ({"sum"} if self.rows[1:] else set())

    @cached_property
    def own_terms(self) -> set[str]:
        """The figure may be in any language."""
        languages = self.asked.languages
        return Wording(self.own.text, *languages).terms | Wording(self.own.text, *CODES).terms

    @cached_property
    def is_of_the_figure(self) -> bool:
        """It names a label, a mark or a measure, or gives options."""
        asked = self.asked
        is_named = self.rows or self.measures or asked.points or asked.listed
        return bool(is_named or self.question.options or self.subject & self.own_terms)

    @cached_property
    def strange(self) -> float:
        """How many of its words the figure lacks. Each may be another word for a note's."""
        if self.own.is_of_things or not self.is_of_the_figure:
            return math.inf
        asked = self.asked
        cases = asked.qualifiers - Wording(self.own.text, *asked.languages).qualifiers - {"price"}
        if cases:
            return math.inf
        # The lists of words that narrow nothing are whole only in English.
        idle = [word for word in asked.words if asked.languages[0] != "en" and is_idle(word)]
        idle += [mark.text for mark in self.question.tagged.with_role("nth", *labels.SIDES)]
        known = Wording(" ".join(idle), *asked.languages).terms | _FORM | self.own_terms
        is_by_colour = bool(self.question.tagged.with_role("colour"))  # A note's line has one too.
        return max(len(asked.unlisted - known), is_by_colour)

    def _rows_of(self, note: Wording) -> list[Row]:
        return self.own.rows_in(note.text, note.languages[0])

    def may_be_any(self, numbers: Collection[Decimal]) -> bool:
        return any(map(self._may_be, sorted(numbers)[:_MOST_GIVEN]))

    def _gives(self, number: Decimal) -> bool:
        """Whether some reading of the question gives this, from the figure's own values."""
        if not self.is_worked_out:
            return False
        results = self._results(number)
        return results.is_possible([*self._ways(results)])

    def _results(self, number: Decimal) -> Results:
        return Results(rounded(number), sorted(map(float, self.given))[:_MOST_GIVEN])

    def _ways(self, results: Results) -> Iterator[Term]:
        own = self.own
        # Of percentages, a share is just a value.
        measures = self.measures - {"ratio"} if "%" in own.text else self.measures
        columns = own.columns_in(self.asked.text, self.question.language)
        named = [own.column(at, self.rows) for at in columns] if self.rows else []
        if own.width > 1 and self.rows:
            named.append([value for column in named for value in column])
        for values in map(results.values, filter(None, [] if self._side else named)):
            is_plain = not measures or len(values) == 1
            wanted = {*measures, *(["value"] if is_plain and len(self.rows) == 1 else ())}
            if not measures & STATISTICS - {"sum"} and values[1:]:
                wanted |= {"difference"} if not measures or "bound" in measures else set()
                wanted |= {"difference", "ratio"} if "ratio" in measures else set()
            yield from (results.of(each, values) for each in sorted(wanted))
            if measures <= {"sum", "difference"} and (self.given or "difference" not in measures):
                yield results.of_a_purchase(values)
        if len(self.rows) > 1 and "bound" not in measures:
            return
        for values in map(results.values, own.lists):
            wanted = measures - {"sum"} if self.rows and "ratio" not in measures else set(measures)
            wanted |= {"range"} if {"max", "min"} <= measures else set()
            yield from (results.of(each, values) for each in sorted(wanted - {"difference"}))
            if "ratio" in measures and self.rows:
                yield results.of("ratio", [*results.values(self.rows[0].values), *values])
            if "bound" in measures:
                yield results.of_a_tally(values, results.values([(1, 1)] * len(values)), self._side)
        if "bound" in measures and own.tallied:
            values, times = map(results.values, own.tallied)
            yield results.of_a_tally(values, times, self._side)

    @property
    def _side(self) -> str:
        marks = self.question.tagged.with_role("over", "least", "under", "most")
        return marks[0].role if len(marks) == 1 else ""

    def comes_with(self, value: Decimal, number: Decimal) -> bool:
        """Whether the number follows from another value, in the place of an asked row's."""
        results = self._results(number)
        own = [each for row in self.rows for each in row.values] if self.rows[1:] else []
        other, *values = results.values([(float(value), float(value)), *own])
        return bool(self.rows) and results.is_possible([results.of_a_step(other, values)])

    def may_name(self, row: Row) -> bool | None:
        """Whether it is the greatest or the least that is asked for. None if nothing is ranked."""
        tagged, own = self.question.tagged, self.own
        is_more, is_less = (
            bool(extreme in self.measures or tagged.with_role(way) or has(self.asked.text, way))
            for extreme, way in (("max", "higher"), ("min", "lower"))
        )
        if is_more == is_less or tagged.with_role("nth") or self.is_a_problem:
            return None
        rivals: Sequence[Row] = self.rows if self.rows[1:] else own.rows
        return any(
            row.values[at][1] >= low if is_more else row.values[at][0] <= high
            for at in own.columns_in(self.asked.text, self.question.language)
            if at < len(row.values) and (values := own.column(at, rivals))
            for low, high in [(max(a for a, _ in values), min(b for _, b in values))]
        )


def is_a_year(number: Decimal) -> bool:
    return 1900 <= number <= 2100 and not number % 1


def rounded(number: Decimal) -> Interval:
    """What may have been rounded to it. A whole number under 10 is meant as it is."""
    places = -int(number.as_tuple().exponent)
    slack = 0.5 * 10**-places if places or number >= 10 else 1e-6
    return float(number) - slack, float(number) + slack
