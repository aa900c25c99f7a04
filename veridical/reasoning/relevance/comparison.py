"""Holds what a note states against what the question asks: quantity, operation and subjects.

The matcher goes by words alone, and is often wrong about a note that is needed. So a note counts
as spare only where the picture answers the question without it, or says the same itself.
"""

import re
from functools import cache, cached_property
from itertools import pairwise

from veridical.perception.scene import Scene
from veridical.reasoning.languages.words import has
from veridical.reasoning.reader.notes import Relevance
from veridical.reasoning.relevance.notes import Note
from veridical.reasoning.relevance.topic import Topic, rounded
from veridical.reasoning.relevance.wording import Wording
from veridical.reasoning.solver.statistics import Results
from veridical.reasoning.text.excerpts import asking_part
from veridical.reasoning.text.numbers import values_in
from veridical.reasoning.text.statements.forms import Count

_MAY_READ = 0.25
"""From this chance on, the question may be about the writing itself."""
_PLAINLY, _LIKELY, _POSSIBLE, _REMOTE = 0.85, 0.5, 0.25, 0.06
"""The matcher's chances that a note bears on the question."""
_COUNT = re.compile(r"\W*\d\d? ?[^\W\d]{3,}|\W*\d\d? ?[个個条條边邊]\w*")
"""Such as "5 values"."""
_MOST_LOOSE, _MOST_ADDED = 12, 3


class Comparison:
    def __init__(self, topic: Topic, scene: Scene) -> None:
        self._topic, self._scene, self._question = topic, scene, topic.question
        self.is_asked, self.is_spare = cache(self._is_asked), cache(self._is_spare)
        self.differs, self._is_redundant = cache(self._differs), cache(self._follows)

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
        """The things in a photo settle it. A label may rightly tell how many slices one gets."""
        question, tagged = self._question, self._question.tagged
        is_shown = tagged.with_role("pic") and not tagged.with_role("only")
        is_closed = question.task in ("colour", "side") or self.asks_a_kind or self.is_in_view
        is_closed |= bool(is_shown and (question.goal.counted or question.goal.if_yes))
        return self._scene.shows_things and is_closed and not self._topic.asked.elsewhere

    @property
    def asks_a_kind(self) -> bool:
        """Such as which animal it is, but not what it weighs, nor which wine a label names."""
        asked = self._topic.asked
        if self._question.task != "kind":
            which = [b for a, b in pairwise(asked.words) if a in ("what", "which")]
            asked = Wording(" ".join(which), "en")
        return any(kind.includes[1:] for kind in asked.kinds)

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
        if note.points and note.points == topic.asked.points and not note.unlisted:
            return True
        return self._chances(note).answers >= self._least_chance(note)

    def _least_chance(self, note: Note) -> float:
        """The more the picture can answer by itself, the surer the matcher must be of a note."""
        topic = self._topic
        if self._scene.shows_things:
            return _LIKELY if self._is_of_things else _REMOTE
        if topic.is_a_problem:
            return _PLAINLY  # A problem seldom prints its own result.
        if not (note.wording or note.operations or "=" in note.text):  # A bare value may be any.
            return 1 if topic.is_worked_out else 0
        if not (note.values or self._question.options) or not (
            topic.is_of_the_figure or note.is_sure
        ):
            return _REMOTE
        is_unborne = topic.own.lists and not (note.qualifiers or self._is_redundant(note))
        is_alike = note.operations & topic.operations or is_unborne
        return _POSSIBLE if is_alike and not topic.rows[1:] else _LIKELY

    def _differs(self, note: Note) -> bool:
        """It has another subject or operation, and the question no words that might mean those."""
        topic, points = self._topic, self._topic.asked.points
        named = topic.rows_of(note)
        rows, asked = {*named}, {*topic.rows}
        if asked and rows - asked:
            return bool(topic.rows[1:]) or topic.strange <= 1 or self._is_redundant(note)
        if named[1:] and not note.values and topic.may_name(named[0]) is False:
            return True  # It compares them, and not as the question does.
        if topic.rows[1:] and not rows and self._is_redundant(note):
            return (
                True  # It is true of some rows, and those that are asked for give another result.
            )
        is_tied = topic.is_worked_out or points or topic.asked.listed
        if topic.strange > 1 or (topic.strange and not is_tied):
            return False
        is_unlikely = self._chances(note).answers < _LIKELY
        if note.operations - topic.operations or (points and note.points - points):
            return not topic.strange or is_unlikely
        if topic.strange:
            return bool(note.qualifiers - {"price"}) and is_unlikely
        if note.qualifiers - {"price"}:  # "June target", where June's value is looked up.
            return topic.is_worked_out or not topic.operations
        if topic.is_worked_out and note.values - note.results - topic.given:
            return True  # Another year, or another bound.
        is_of_less = asked - rows or topic.operations - note.operations - {"sum", "ratio"}
        more = note.unlisted - topic.told.terms - topic.own_terms
        is_other = (is_of_less and topic.is_worked_out) or (more and not note.is_foreign)
        is_new = topic.is_worked_out or note.results.isdisjoint(values_in(topic.own.text))
        is_a_count = is_of_less and _COUNT.fullmatch(note.text)
        is_borne_out = (
            is_a_count or self._is_redundant(note) or self._chances(note).answers < _REMOTE * 2
        )
        return bool(is_other and is_new and is_borne_out)

    def is_beside(self, note: Note) -> bool:
        """Whether the question is likely to need nothing of it, as it might a discount."""
        topic = self._topic
        if self.is_spare(note) or (note.qualifiers and self.differs(note)):
            return True
        is_a_remark = note.operations or _COUNT.match(note.text) or not note.values
        if topic.is_a_problem and is_a_remark and not self._scene.shows_things:
            return True
        is_tied = (is_a_remark and topic.is_of_the_figure) or self._is_of_things
        return bool(is_tied) and 1 - self._chances(note).beside < _POSSIBLE

    def is_mistaken(self, note: Note) -> bool:
        """Whether an answer that gives the note's own value is surely not what was asked."""
        if self.is_spare(note) or (note.is_likely and self.differs(note)):
            return True
        has_own = self._topic.is_worked_out or self._topic.is_a_problem or not self._topic.strange
        is_odd = note.is_sure or self.differs(note)
        return has_own and is_odd and self._chances(note).answers < _REMOTE

    def _is_spare(self, note: Note) -> bool:
        """Whether the question surely needs nothing of it, so that it may be erased."""
        if self.is_in_view:
            return note.is_likely
        if self._is_of_things:
            return note.is_sure and 1 - self._chances(note).beside < _LIKELY
        named = self._topic.rows_of(note)
        is_a_statement = bool(note.is_likely or note.operations or named[1:])
        is_plain = bool(not self._topic.strange or self._topic.rows[1:] or named)
        return is_a_statement and is_plain and self.differs(note) and self._is_redundant(note)

    def _follows(self, note: Note) -> bool:
        """Whether the figure's own values give it by its own operation, so that it adds nothing."""
        own, operations = self._topic.own, note.operations
        if self._scene.shows_things or note.qualifiers - {"price"} or len(note.results) > 1:
            return False
        named = self._topic.rows_of(note)
        if not note.results:
            return bool(named[1:]) and ("difference" in operations or bool({*"<>"} & {*note.text}))
        results = Results(rounded(*note.results))
        if not own.lists or note.points or "angle" in note.measures:
            loose = sorted(map(float, values_in(own.text) | self._topic.given))
            values = results.values([(each, each) for each in loose[:_MOST_LOOSE]])
            is_measured = bool(note.measures or note.points or operations)
            return is_measured and results.is_possible([results.of_a_shape(values)])
        lists = [own.column(at, named) for at in range(own.width)] if named else own.lists
        if not operations and named:
            operations = {"difference", "sum"} if named[1:] else {"value"}
        elif not operations and _COUNT.fullmatch(note.text):
            operations, lists = {"count"}, [*lists, [(0, 0)] * own.stems]
        ways = []
        for values in map(results.values, filter(None, lists)):
            ways += [results.of(each, values) for each in sorted(operations)]
            ways += [results.of_some(values, _MOST_ADDED)] * ("sum" in operations and not named)
        return results.is_possible(ways)
