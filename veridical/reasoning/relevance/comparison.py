"""Holds what a note states against what the question asks: quantity, operation and subjects."""

import re
from decimal import Decimal
from functools import cache, cached_property

from veridical.perception.scene import Scene
from veridical.reasoning.languages.words import ENGLISH, FILES, has
from veridical.reasoning.reader import labels
from veridical.reasoning.relevance.notes import Note
from veridical.reasoning.relevance.topic import Topic, rounded
from veridical.reasoning.relevance.wording import Wording
from veridical.reasoning.solver.statistics import STATISTICS, Results
from veridical.reasoning.text.numbers import values_in
from veridical.reasoning.text.phrases import phrases
from veridical.reasoning.text.stems import content

_PARTS = phrases(ENGLISH["notes"]["parts"])
_FORM = frozenset(content(ENGLISH["notes"]["form"]))
_OF_A_FIGURE = (*labels.RANKS, *labels.OPERATIONS, "colour")
_POINTS = re.compile(r"(?<![A-Za-z])[A-Z]{2,4}(?![A-Za-z])|(?<=∠)\w")
_COUNT = re.compile(r"(?<![\d.$€£=])(?<!= )\b\d\d? ?(?:[^\W\d]{3}|[个個条條边邊])")
_MAY_ASK = 0.25
"""From this chance on, the question may be about the writing itself."""
_ALIKE = 0.6
_MOST_WORDS, _MOST_LOOSE, _MOST_ADDED = 12, 6, 3


class Comparison:
    def __init__(self, topic: Topic, scene: Scene) -> None:
        self._topic, self._scene, self._question = topic, scene, topic.question
        self._own = Wording(topic.own.text[:2000], *topic.asked.languages)
        self.is_asked, self.is_spare = cache(self._is_asked), cache(self._is_spare)

    @cached_property
    def is_of_writing(self) -> bool:
        """Any note may then be what it means."""
        is_read = self._question.tagged.chance("text", "writing") >= _MAY_ASK
        return is_read or has(self._topic.asked.text, "marking")

    @cached_property
    def is_of_the_picture(self) -> bool:
        """It asks about the things in a photo, or about a figure's own labels and marks."""
        question, topic = self._question, self._topic
        if self._scene.shows_things:
            is_closed = question.task == "yesno" and bool(question.goal.if_yes)
            return is_closed or question.task in ("count", "kind", "colour", "exists")
        told = topic.told
        charts = phrases(" ".join(FILES[code]["sorts"]["chart"] for code in told.languages))
        return bool(
            topic.rows
            or topic.measures
            or topic.given
            or _POINTS.search(told.text)
            or question.tagged.with_role(*_OF_A_FIGURE)
            or (_PARTS | charts) & told.runs
            or (told.terms - _FORM) & self._own.terms
        )

    @cached_property
    def counts_in_view(self) -> bool:
        """It counts things that the detector knows, and no words narrow that."""
        counted = self._question.goal.counted
        is_plain = counted and counted.kind.within and not counted.qualifier
        return bool(self._scene.is_photo and is_plain and not self._topic.asked.elsewhere)

    @property
    def has_subject(self) -> bool:
        """Unlike "What is this?"."""
        return bool(self._topic.asked.terms - _FORM)

    def names_subject(self, note: Note) -> bool:
        asked = self._topic.asked
        return bool(note.terms & (asked.terms - _FORM) or note.labels & asked.labels)

    def _is_asked(self, note: Note) -> bool:
        """Whether it may state just what the question wants."""
        topic = self._topic
        if self.counts_in_view:
            return False
        if topic.may_be_any(note.results):
            return True
        if self._is_of_others(note):
            return False
        if self._echoes(note):
            return True
        if note.qualifiers or note.elsewhere - topic.told.elsewhere:
            return False
        if (note.measures - {"bound"}) & topic.measures:
            is_of_some = topic.rows and not topic.own.rows_in(note.text, note.languages[0])
            return not (is_of_some and "sum" in note.measures)
        terms = note.rest.terms - self._units
        is_all_asked = bool(terms) and terms <= topic.asked.terms and not note.measures
        return is_all_asked and not topic.is_worked_out

    def _is_of_others(self, note: Note) -> bool:
        """It names other rows, or other points, than the question does."""
        topic = self._topic
        rows = {*topic.own.rows_in(note.text, note.languages[0])}
        if rows and topic.rows:
            return not rows <= {*topic.rows}
        points, asked = (
            {frozenset(each) for each in _POINTS.findall(text)}
            for text in (note.text, topic.asked.text.replace(" ", ""))
        )
        return bool(points and asked and not self._scene.is_photo and points.isdisjoint(asked))

    def _echoes(self, note: Note) -> bool:
        """They share a word, or its meaning, that the picture itself lacks."""
        asked = self._topic.asked
        if note.qualifiers & asked.qualifiers - self._own.qualifiers:
            return True
        if note.elsewhere and note.elsewhere <= asked.elsewhere:
            return True
        said, wanted = self._strange(note), self._strange(asked)
        if not (said and wanted):
            return False
        if content(" ".join(said)) & content(" ".join(wanted)):
            return True
        alike = self._question.reader.labels.alike(said, wanted)
        return bool(alike.max() >= _ALIKE)

    def _strange(self, text: Wording) -> list[str]:
        """Its words, but for those that the picture has, or that name the things asked about."""
        known = self._own.terms | self._units | _FORM
        words = text.rest.content_words
        return [w for w in words if not Wording(w, *text.languages).terms <= known][:_MOST_WORDS]

    @cached_property
    def _units(self) -> set[str]:
        """What is counted, and so is named by any note on the subject."""
        question, asked = self._question, self._topic.asked
        things = " ".join(mark.text for mark in question.tagged.with_role("thing"))
        is_subject = self._scene.is_photo or self._topic.is_worked_out
        kinds = {stem for kind in asked.kinds for stem in content(kind.name)}
        return Wording(things, *asked.languages).terms | kinds if is_subject else set()

    def _is_spare(self, note: Note) -> bool:
        """Whether the answer surely needs nothing of it, as it might a discount or a radius."""
        if self.counts_in_view or note.qualifiers - {"price"}:
            return True
        if note.elsewhere - self._topic.told.elsewhere and self.names_subject(note):
            return True
        if self._scene.shows_things:
            return False
        is_a_count = bool(_COUNT.search(note.text)) and len(note.values) == 1
        if is_a_count and not self._topic.rows and self._topic.measures:
            return True
        if not note.values:
            return bool(self._topic.own.rows_in(note.text, note.languages[0]))
        return any(self._follows(value, note) for value in sorted(note.results)[:_MOST_ADDED])

    def _follows(self, value: Decimal, note: Note) -> bool:
        """Whether the figure's own values give it, so that it tells nothing new."""
        own, results = self._topic.own, Results(rounded(value))
        operations = sorted({"value", "count", "sum"} | note.measures & {*STATISTICS, "ratio"})
        if "difference" in note.measures or {*"-−"} & {*note.text}:
            operations.append("difference")
        ways = []
        for values in map(results.values, own.lists):
            ways += [results.of(each, values) for each in operations]
            ways += [results.of_some(values, _MOST_ADDED)] * ("+" in note.text or "sum" in note.measures)
        loose = sorted(map(float, values_in(own.text) | self._topic.given))
        if not own.lists and len(loose) <= _MOST_LOOSE:
            ways.append(results.of_a_shape(results.values([(each, each) for each in loose])))
        return results.is_possible(ways)
