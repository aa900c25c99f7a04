"""Holds what a note states against what the question asks: quantity, operation and subjects.

The matcher goes by words alone, and is often wrong about a note that is needed. So a note counts
as spare only where the picture answers the question without it, or says the same itself.
"""

from decimal import Decimal
from functools import cache, cached_property

from veridical.perception.scene import Scene
from veridical.reasoning.languages.words import has
from veridical.reasoning.reader.notes import Relevance
from veridical.reasoning.relevance.notes import Note
from veridical.reasoning.relevance.topic import Topic, rounded
from veridical.reasoning.solver.statistics import Results
from veridical.reasoning.text.excerpts import asking_part
from veridical.reasoning.text.numbers import values_in
from veridical.reasoning.text.statements.forms import Count

_MAY_READ = 0.25
"""From this chance on, the question may be about the writing itself."""
_PLAINLY, _LIKELY, _POSSIBLE, _REMOTE = 0.85, 0.5, 0.25, 0.06
"""The matcher's chances that a note bears on the question."""
_OF_THINGS = ("kind", "colour", "exists", "side")
_MOST_LOOSE, _MOST_ADDED = 12, 3


class Comparison:
    def __init__(self, topic: Topic, scene: Scene) -> None:
        self._topic, self._scene, self._question = topic, scene, topic.question
        self.is_asked, self.is_spare = cache(self._is_asked), cache(self._is_spare)
        self.differs, self._follows = cache(self._differs), cache(self._comes_to)

    @cached_property
    def is_of_writing(self) -> bool:
        """Any note may then be what it means."""
        topic = self._topic
        is_read = self._question.tagged.chance("text", "writing") >= _MAY_READ
        is_marked = has(topic.asked.text, "marking") and not (topic.rows or topic.given)
        return is_marked or (is_read and not (topic.is_worked_out and topic.measures))

    @cached_property
    def is_in_view(self) -> bool:
        """It asks after things that the detector knows, and no words narrow that."""
        goal = self._question.goal
        asked = goal.counted or goal.if_yes
        is_plain = goal.subject or (
            isinstance(asked, Count) and asked.kind.within and not asked.qualifier
        )
        is_sure = goal.is_sure and not self._topic.asked.elsewhere
        return bool(self._scene.is_photo and is_plain and is_sure)

    @cached_property
    def _is_of_things(self) -> bool:
        """The things in a photo settle it."""
        question = self._question
        counts = question.task == "count" and (
            question.goal.counted or has(question.stem, "how_many")
        )
        is_closed = (
            counts or question.task in _OF_THINGS or bool(question.goal.if_yes) or self.asks_a_kind
        )
        is_seen = bool(is_closed) and not self._topic.asked.elsewhere
        return self._scene.shows_things and is_seen

    @property
    def asks_a_kind(self) -> bool:
        """Such as which animal it is. A label rightly tells which wine it is."""
        is_broad = any(kind.includes[1:] for kind in self._topic.asked.kinds)
        return is_broad and self._question.task in ("kind", "fact", "none", "")

    def names_subject(self, note: Note) -> bool:
        return bool(note.terms & self._topic.subject or note.labels & self._topic.asked.labels)

    def _chances(self, note: Note) -> Relevance:
        return self._question.reader.relevance(asking_part(self._topic.told.text), note.text)

    def _is_asked(self, note: Note) -> bool:
        """Whether it may state just what the question wants."""
        topic = self._topic
        if self.is_in_view:
            return False
        if has(note.text, "correcting") and not self._scene.shows_things:
            return True
        if topic.may_be_any(note.results) or note.qualifiers & topic.asked.qualifiers - {"price"}:
            return True
        if self.differs(note):
            return False
        is_settled = self._is_of_things or topic.is_a_problem or topic.is_worked_out
        if not (note.wording or note.operations or "=" in note.text):  # A bare value may be any.
            return not is_settled
        is_tied = is_settled or (
            not self._scene.shows_things and (topic.is_of_the_figure or note.is_sure)
        )
        is_alike = note.operations & topic.operations and not topic.rows[1:]
        least = _REMOTE if not is_tied else _POSSIBLE if is_alike else _LIKELY
        if topic.is_a_problem and not self._scene.shows_things:
            least = _PLAINLY  # A problem seldom prints its own result.
        return self._chances(note).answers >= least

    def _differs(self, note: Note) -> bool:
        """It has another subject or operation, and the question no words that might mean those."""
        topic = self._topic
        named = topic.own.rows_in(note.text, note.languages[0])
        rows, asked = {*named}, {*topic.rows}
        if asked and rows - asked and (topic.rows[1:] or topic.strange <= 1):
            return True
        if named[1:] and not note.values and topic.may_name(named[0]) is False:
            return True  # It compares them, and not as the question does.
        if topic.strange > (self._chances(note).answers < _LIKELY):
            return False
        points = topic.asked.points
        if note.operations - topic.operations or (points and note.points - points):
            return True
        if topic.strange:
            return False
        is_of_less = asked - rows or topic.operations - note.operations - {"sum", "ratio"}
        if is_of_less and topic.is_worked_out:
            return True
        more = note.unlisted - topic.told.terms - topic.own_terms
        is_new = topic.is_worked_out or note.results.isdisjoint(values_in(topic.own.text))
        return bool(note.qualifiers - {"price"} or (more and is_new and not note.is_foreign))

    def is_beside(self, note: Note) -> bool:
        """Whether the question is likely to need nothing of it, as it might a discount."""
        topic = self._topic
        if self.is_spare(note) or (topic.given_count > 1 and not self._scene.shows_things):
            return True
        is_tied = topic.is_of_the_figure or topic.is_a_problem or self._is_of_things
        return is_tied and self._chances(note).needed < _POSSIBLE

    def is_mistaken(self, note: Note) -> bool:
        """Whether an answer that gives the note's own value is surely not what was asked."""
        if self.is_spare(note) or (note.is_likely and self.differs(note)):
            return True
        has_own = self._topic.is_worked_out or self._topic.is_a_problem
        return note.is_sure and has_own and self._chances(note).answers < _REMOTE * 2

    def _is_spare(self, note: Note) -> bool:
        """Whether the question surely needs nothing of it, so that it may be erased."""
        if self.is_in_view:
            return note.is_likely
        chance = 1 - self._chances(note).beside
        if self._is_of_things:
            # A label may rightly tell how many are "in the closed box".
            is_narrowed = self._question.task == "count" and self._question.tagged.with_role("only")
            return note.is_sure and chance < (_REMOTE if is_narrowed else _LIKELY)
        if self.differs(note):
            is_of_another_case = note.qualifiers - {"price"} or note.elsewhere
            return bool(note.is_likely and is_of_another_case) or self._is_redundant(note)
        return note.is_likely and chance < _POSSIBLE and self._is_redundant(note)

    def _is_redundant(self, note: Note) -> bool:
        """Whether the figure's own values give it, so that it tells nothing new."""
        if self._scene.shows_things or note.qualifiers - {"price"}:
            return False
        if not note.values:
            return bool(self._topic.own.rows_in(note.text, note.languages[0]))
        return any(self._follows(value, note) for value in sorted(note.results)[:_MOST_ADDED])

    def _comes_to(self, value: Decimal, note: Note) -> bool:
        own, results = self._topic.own, Results(rounded(value))
        operations = sorted({"value", "count", "sum"} | note.operations)
        named = own.rows_in(note.text, note.languages[0])
        some = [own.column(at, named) for at in range(own.width)] if named[1:] else []
        ways = [results.of("count", results.values([(0, 0)] * own.stems))] * bool(own.stems)
        for values in map(results.values, filter(None, [*some, *own.lists])):
            ways += [results.of(each, values) for each in operations]
            if "sum" in note.operations:
                ways.append(results.of_some(values, _MOST_ADDED))
        loose = sorted(map(float, values_in(own.text) | self._topic.given))
        if not own.lists and len(loose) <= _MOST_LOOSE:
            ways.append(results.of_a_shape(results.values([(each, each) for each in loose])))
        return results.is_possible(ways)
