"""Holds what a note states against what the question asks: quantity, operation and subjects."""

import re
from decimal import Decimal
from functools import cache, cached_property

from veridical.perception.scene import Scene
from veridical.reasoning.languages.words import has
from veridical.reasoning.reader.notes import Relevance
from veridical.reasoning.relevance.notes import Note
from veridical.reasoning.relevance.topic import Topic, rounded
from veridical.reasoning.solver.statistics import STATISTICS, Results
from veridical.reasoning.text.excerpts import asking_part
from veridical.reasoning.text.numbers import values_in

_MAY_READ = 0.25
"""From this chance on, the question may be about the writing itself."""
_MAY_ANSWER, _MAY_BEAR = 0.5, 0.15
_SIGNS = re.compile(r"\d[^\d=]{0,12}[-−]\D{0,3}\d")
_MOST_LOOSE, _MOST_ADDED = 6, 3


class Comparison:
    def __init__(self, topic: Topic, scene: Scene) -> None:
        self._topic, self._scene, self._question = topic, scene, topic.question
        self.is_asked, self.is_spare = cache(self._is_asked), cache(self._is_spare)

    @cached_property
    def is_of_writing(self) -> bool:
        """Any note may then be what it means."""
        topic = self._topic
        is_read = self._question.tagged.chance("text", "writing") >= _MAY_READ
        is_marked = has(topic.asked.text, "marking") and not (topic.rows or topic.given)
        return is_marked or (is_read and not (topic.is_worked_out and topic.measures))

    @cached_property
    def counts_in_view(self) -> bool:
        """It counts things that the detector knows, and no words narrow that."""
        counted = self._question.goal.counted
        is_plain = counted and counted.kind.within and not counted.qualifier
        return bool(self._scene.is_photo and is_plain and not self._topic.asked.elsewhere)

    def names_subject(self, note: Note) -> bool:
        asked = self._topic.asked
        return bool(note.terms & self._topic.subject or note.labels & asked.labels)

    def _chances(self, note: Note) -> Relevance:
        return self._question.reader.relevance(asking_part(self._topic.told.text), note.text)

    def _is_asked(self, note: Note) -> bool:
        """Whether it may state just what the question wants."""
        if self.counts_in_view:
            return False
        if self._topic.may_be_any(note.results):
            return True
        if self._is_of_other_rows(note):
            return False
        return self._chances(note).answers >= _MAY_ANSWER

    def is_beside(self, note: Note) -> bool:
        """Whether the question is likely to need nothing of it, as it might a discount."""
        return self.is_spare(note) or self._chances(note).beside >= _MAY_ANSWER

    def _is_spare(self, note: Note) -> bool:
        """Whether the question surely needs nothing of it, so that it can go."""
        if self.counts_in_view or 1 - self._chances(note).beside < _MAY_BEAR:
            return True
        is_answered = self._topic.is_worked_out and not self.is_asked(note)
        return is_answered and any(self._follows(v, note) for v in sorted(note.results)[:_MOST_ADDED])

    def _is_of_other_rows(self, note: Note) -> bool:
        rows = {*self._topic.own.rows_in(note.text, note.languages[0])}
        return bool(self._topic.rows and rows - {*self._topic.rows})

    def _follows(self, value: Decimal, note: Note) -> bool:
        """Whether the figure's own values give it, so that it tells nothing new."""
        own, results = self._topic.own, Results(rounded(value))
        operations = sorted({"value", "count", "sum"} | note.measures & {*STATISTICS, "ratio"})
        if "difference" in note.measures or _SIGNS.search(note.text):
            operations.append("difference")
        ways = []
        for values in map(results.values, own.lists):
            ways += [results.of(each, values) for each in operations]
            if "+" in note.text or "sum" in note.measures:
                ways.append(results.of_some(values, _MOST_ADDED))
        return results.is_possible(ways)
