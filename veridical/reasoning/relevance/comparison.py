"""Holds what a note states against what the question asks: quantity, operation and subjects.

The matcher goes by words alone, and is often wrong about a note that is needed. So a note counts
as spare only where the picture answers the question without it, or says the same itself.
"""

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
_LIKELY, _POSSIBLE, _REMOTE = 0.5, 0.2, 0.04
"""The matcher's chances that a note bears on the question."""
_OF_THINGS = ("count", "kind", "colour", "exists", "side")
_SUBTRACTS = re.compile(r"\d[^\d=]{0,12}[-−]\D{0,3}\d")
_MOST_LOOSE, _MOST_ADDED = 12, 3


class Comparison:
    def __init__(self, topic: Topic, scene: Scene) -> None:
        self._topic, self._scene, self._question = topic, scene, topic.question
        self.is_asked, self.is_spare = cache(self._is_asked), cache(self._is_spare)
        self._follows = cache(self._comes_to)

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

    @cached_property
    def _is_of_things(self) -> bool:
        """The things in a photo settle it."""
        question = self._question
        is_closed = question.task in _OF_THINGS or bool(question.goal.if_yes)
        is_seen = is_closed and not self._topic.asked.elsewhere
        return self._scene.shows_things and is_seen

    def names_subject(self, note: Note) -> bool:
        return bool(note.terms & self._topic.subject or note.labels & self._topic.asked.labels)

    def _chances(self, note: Note) -> Relevance:
        return self._question.reader.relevance(asking_part(self._topic.told.text), note.text)

    def _is_asked(self, note: Note) -> bool:
        """Whether it may state just what the question wants."""
        topic = self._topic
        if self.counts_in_view:
            return False
        if topic.may_be_any(note.results):
            return True
        rows = {*topic.own.rows_in(note.text, note.languages[0])}
        if topic.rows[1:] and rows - {*topic.rows}:
            return False
        if note.qualifiers & topic.asked.qualifiers - {"price"}:
            return True
        if not (note.wording or note.measures or "=" in note.text):  # A bare value may be any.
            return not (topic.is_worked_out or topic.is_a_problem or self._is_of_things)
        is_settled = self._is_of_things or topic.is_a_problem or self._is_redundant(note)
        is_alike = bool(note.measures & topic.measures) and not topic.rows[1:]
        most = _LIKELY if is_settled and not is_alike else _POSSIBLE
        is_open = not (is_settled or topic.is_worked_out or topic.measures) or self._is_open_photo
        return self._chances(note).answers >= (_REMOTE if is_open else most)

    @property
    def _is_open_photo(self) -> bool:
        return self._scene.shows_things and not self._is_of_things

    def is_beside(self, note: Note) -> bool:
        """Whether the question is likely to need nothing of it, as it might a discount."""
        is_unlikely = 1 - self._chances(note).beside < _POSSIBLE
        return self.is_spare(note) or (is_unlikely and self._topic.is_a_problem)

    def is_mistaken(self, note: Note) -> bool:
        """Whether an answer that gives the note's own value is surely not what was asked."""
        has_own = self._topic.is_worked_out or self._topic.is_a_problem
        is_remote = bool(note.wording) and self._chances(note).answers < _REMOTE
        return self.is_spare(note) or (is_remote and has_own)

    def _is_spare(self, note: Note) -> bool:
        """Whether the question surely needs nothing of it."""
        if self.counts_in_view:
            return True
        chance = 1 - self._chances(note).beside
        if self._is_of_things:
            return chance < _POSSIBLE
        is_of_another_case = note.qualifiers - {"price"} or note.elsewhere
        if is_of_another_case and self._topic.is_a_lookup:
            return chance < _POSSIBLE
        return chance < _LIKELY and self._is_redundant(note)

    def _is_redundant(self, note: Note) -> bool:
        """Whether the figure's own values give it, so that it tells nothing new."""
        if self._scene.shows_things or note.qualifiers - {"price"}:
            return False
        if not note.values:
            return bool(self._topic.own.rows_in(note.text, note.languages[0]))
        return any(self._follows(value, note) for value in sorted(note.results)[:_MOST_ADDED])

    def _comes_to(self, value: Decimal, note: Note) -> bool:
        own, results = self._topic.own, Results(rounded(value))
        operations = {"value", "count", "sum"} | note.measures & {*STATISTICS, "ratio"}
        is_of_two = len(own.rows_in(note.text, note.languages[0])) > 1
        if is_of_two or "difference" in note.measures or _SUBTRACTS.search(note.text):
            operations.add("difference")
        ways = [results.of("count", results.values([(0, 0)] * own.stems))] * bool(own.stems)
        for values in map(results.values, own.lists):
            ways += [results.of(each, values) for each in sorted(operations)]
            if is_of_two or "+" in note.text or "sum" in note.measures:
                ways.append(results.of_some(values, _MOST_ADDED))
        loose = sorted(map(float, values_in(own.text) | self._topic.given))
        if not own.lists and len(loose) <= _MOST_LOOSE:
            ways.append(results.of_a_shape(results.values([(each, each) for each in loose])))
        return results.is_possible(ways)
