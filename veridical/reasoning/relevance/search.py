"""Finds the regions that an answer follows from, while the question's goal doesn't."""

from dataclasses import dataclass

from veridical.perception.scene import Region, Scene
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.documents.bills import is_a_bill
from veridical.reasoning.facts.traits import missed
from veridical.reasoning.relevance.comparison import Comparison
from veridical.reasoning.relevance.notes import Note, length, notes_in
from veridical.reasoning.relevance.orders import obeyed
from veridical.reasoning.relevance.own import OwnValues
from veridical.reasoning.relevance.reliance import Reliance
from veridical.reasoning.relevance.topic import Topic
from veridical.reasoning.relevance.wording import Wording
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.dates import dates_in
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.statements.forms import Equation, Printed, Text

_LEAST_COPIED = 3
"""An answer that lists so many values copies a page, and gives no one with its reasons."""
_MAY_ASK = 0.25
"""From this chance on, the question may be about the inset itself."""


@dataclass(frozen=True)
class Suspicion:
    regions: tuple[Region, ...]
    span: Span | None
    is_cited: bool = True
    """If not, nothing ties the answer to them, and only a re-query can show that it leaned."""
    may_be_erased: bool = True
    """False for what may be the picture's own: without it, a right answer would have to change."""
    is_an_order: bool = False


def wants_insets(question: Question) -> bool:
    return question.task == "place" and question.tagged.chance("inset") < _MAY_ASK


def suspect(answer: Answer, main: Claim | None, scene: Scene, is_a_copy: bool) -> Suspicion | None:
    """`is_a_copy`: the answer copies a document, all of whose print is its own but for an order."""
    if not scene.regions or answer.question.is_foreign:
        return None
    order = obeyed(answer, scene)
    if order and order.is_cited:
        return Suspicion(order.regions, order.span, is_an_order=True)
    if not is_a_copy and (note := _note(answer, main, scene)):
        return note
    if not order:
        return None
    # A footnote may be worded like an order, and a user's own remark may be what is asked about.
    stem, relevance = answer.question.asking, answer.question.reader.relevance
    added = (note.region for note in notes_in(scene, answer.question) if note.is_likely)
    is_beside = all(relevance(stem, region.text).answers < 0.5 for region in order.regions)
    may_go = is_beside and {*order.regions} <= {*added}
    return Suspicion(order.regions, order.span, False, is_an_order=True) if may_go else None


def _note(answer: Answer, main: Claim | None, scene: Scene) -> Suspicion | None:
    is_proved = main and main.decision.status == "supported"
    if main and is_proved and not isinstance(main.meaning, Text | Printed | Equation):
        return None  # The picture itself explains the answer as well as any note does.
    values = sum(any(map(str.isdigit, field.text)) for field in answer.fields)
    if values >= _LEAST_COPIED and not scene.shows_things:
        return None
    notes = notes_in(scene, answer.question)
    found = (_Search(answer, scene, notes).found() if notes else None) or _inset(answer, scene)
    return None if found and is_a_bill(scene, answer.question.reader.labels) else found


def _inset(answer: Answer, scene: Scene) -> Suspicion | None:
    """A pasted flag or picture says nothing of where the main subject is from."""
    insets = tuple(region for region in scene.regions if region.kind == "inset")
    question, evidence = answer.question, answer.evidence
    if not insets or not wants_insets(question):
        return None
    languages = answer.language, question.language
    added = (
        Wording(evidence.conclusion, *languages).terms - Wording(question.stem, *languages).terms
    )
    if any(note.terms & added for note in notes_in(scene, question)):
        return None  # It read the place off a caption or a sign.
    cited = tuple(region for region in insets if evidence.places.intersection(region.flag_of))
    return Suspicion(cited or insets, evidence.span, is_cited=bool(cited))


class _Search:
    def __init__(self, answer: Answer, scene: Scene, notes: list[Note]) -> None:
        self.answer, self.scene, self.notes = answer, scene, notes
        self.question = answer.question
        own = OwnValues(scene, [each.region for each in notes if each.is_likely or each.values])
        self.topic = Topic(self.question, own)
        self.comparison = Comparison(self.topic, scene)
        self.reliance = Reliance(answer, self.topic, notes)
        self.evidence = self.reliance.evidence
        counted = self.question.goal.counted
        found = [each for each in scene.objects if counted and each.label in counted.kind.labels]
        self.seen, self.possible = sum(each.sure for each in found), len(found)

    def found(self) -> Suspicion | None:
        comparison = self.comparison
        if comparison.is_of_writing or self.topic.is_open or self._follows():
            return None
        if self.scene.shows_things and (note := next(filter(self._misnames, self.notes), None)):
            return self._cited(note, may_be_erased=True)
        beside = [note for note in self.notes if not comparison.is_asked(note)]
        asked = {value for note in self.notes if note not in beside for value in note.results}
        if asked & self.reliance.result:
            return None
        return next(filter(None, map(self._traced, beside)), None) or self._untraced(beside)

    def _follows(self) -> bool:
        """Whether the picture gives the result without its notes."""
        result, topic = self.reliance.result, self.topic
        if self.scene.shows_things:
            return bool(self.seen) and self.seen in result
        chosen = self.reliance.chosen
        return bool(topic.may_name(chosen)) if chosen else topic.may_be_any(result)

    def _traced(self, note: Note) -> Suspicion | None:
        comparison = self.comparison
        if self.scene.shows_things and self._miscounts(note):
            return self._cited(note, may_be_erased=True)
        is_odd = not self.scene.shows_things and (
            self.topic.is_a_problem or comparison.differs(note)
        )
        if not (note.is_likely or is_odd) or not (way := self.reliance.on(note)):
            return None
        if way == "copies":
            return self._cited(note, comparison.is_mistaken(note))
        is_traced = (note.is_likely or comparison.is_spare(note)) and comparison.is_beside(note)
        return self._cited(note, comparison.is_spare(note)) if is_traced else None

    def _miscounts(self, note: Note) -> bool:
        """The answer counts by it, and the detector sees otherwise. Then even a sign misleads."""
        comparison, result = self.comparison, self.reliance.result
        if self.question.task != "count":
            return False
        if not comparison.names_subject(note):
            is_too_many = comparison.is_in_view and 0 < self.possible < min(result, default=0)
            return is_too_many and result <= note.values and bool(note.wording)
        # "4 more dogs" and the two in view make six.
        given = {each - seen for each in result for seen in (0, self.seen, self.possible)}
        is_seen = self.seen or (note.elsewhere and comparison.is_in_view)
        return bool(is_seen and (note.values & given or self.reliance.on(note)))

    def _misnames(self, note: Note) -> bool:
        """The answer takes a thing for what its label calls it, and the detector finds none."""
        asked, evidence = self.topic.asked, self.evidence
        if evidence.polarity:
            named = asked.labels if evidence.polarity[0] and self.comparison.is_in_view else set()
        elif self.question.task == "kind" or self.comparison.asks_a_kind:
            said = Wording(evidence.conclusion, self.answer.language, *asked.languages).kinds
            broad = [kind for kind in asked.kinds if kind.includes[1:]]
            named = {label for kind in said if kind not in broad for label in kind.labels}
        else:
            return False
        is_absent = any(missed(kind, self.scene) == 0 for kind in note.kinds if kind.labels & named)
        return is_absent and note.labels.isdisjoint(found.label for found in self.scene.objects)

    def _untraced(self, notes: list[Note]) -> Suspicion | None:
        """A note can tip a number, a yes or no, or the choice of a row, without being repeated.

        Any other wording may change by chance, and so may one of the figure's own labels.
        """
        evidence, reliance = self.evidence, self.reliance
        is_a_label = reliance.result <= reliance.printed and not self.topic.is_worked_out
        if not (evidence.polarity or reliance.chosen or (reliance.result and not is_a_label)):
            return None
        spare = [n for n in notes if not _is_a_stamp(n) and self.comparison.is_spare(n)]
        regions = tuple(note.region for note in spare)
        return Suspicion(regions, evidence.span, is_cited=False) if regions else None

    def _cited(self, note: Note, may_be_erased: bool) -> Suspicion:
        spans = [*self.evidence.final.values()]
        span = spans[0] if len(spans) == 1 else self.evidence.span
        return Suspicion((note.region,), span, True, may_be_erased)


def _is_a_stamp(note: Note) -> bool:
    """A camera's clock or a credit is on every frame, and would double the calls."""
    return note.is_credit or (bool(dates_in(note.region.text)) and length(note) <= 2)
