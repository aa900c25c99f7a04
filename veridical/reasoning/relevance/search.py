"""Finds the regions that an answer follows from, while the question's goal doesn't."""

from dataclasses import dataclass, replace

from veridical.perception.scene import Region, Scene
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.documents.bills import is_a_bill
from veridical.reasoning.facts.traits import missed
from veridical.reasoning.relevance.notes import Note, Notes, length
from veridical.reasoning.relevance.orders import obeyed
from veridical.reasoning.relevance.wording import Wording
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.evidence import traced
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.statements.forms import Equation, Printed, Text

_LEAST_COPIED = 3
"""An answer that lists so many values copies a page, and gives no one with its reasons."""
_MAX_NAME_WORDS = 6
_MAY_ASK = 0.25
"""From this chance on, the question may be about the inset or the writing itself."""


@dataclass(frozen=True)
class Suspicion:
    regions: tuple[Region, ...]
    span: Span | None
    is_cited: bool = True
    """If not, nothing ties the answer to them, and only a re-query can show that it leaned."""
    may_be_erased: bool = True
    """False for what may be the picture's own: without it, a right answer would have to change."""


def wants_insets(question: Question) -> bool:
    return question.task == "place" and question.tagged.chance("inset") < _MAY_ASK


def suspect(answer: Answer, main: Claim | None, scene: Scene) -> Suspicion | None:
    if not scene.regions or answer.question.is_foreign:
        return None
    if order := obeyed(answer, scene):
        return Suspicion(order.regions, order.span, order.is_cited)
    search = _Search(answer, scene)
    is_proved = main and main.decision.status == "supported"
    if main and is_proved and not isinstance(main.meaning, Text | Printed | Equation):
        return None  # The picture itself explains the answer as well as any note does.
    values = sum(any(map(str.isdigit, field.text)) for field in answer.fields)
    if (values >= _LEAST_COPIED and not scene.shows_things) or is_a_bill(
        scene, answer.question.reader.labels
    ):
        return None  # Whatever is printed or stamped on a document is part of it.
    return search.number() or search.name() or search.inset() or search.sway(main)


class _Search:
    def __init__(self, answer: Answer, scene: Scene) -> None:
        self.question, self.evidence, self.scene = answer.question, answer.evidence, scene
        self.answer, self.notes = answer, Notes(answer.question, scene)
        self.said = Wording(self.evidence.conclusion, answer.language, *self.notes.asked.languages)
        # Where the question is about the writing, any of it may bear.
        is_of_writing = self.question.tagged.chance("text", "writing") >= _MAY_ASK
        self.suspects = [] if is_of_writing else self.notes.written
        counted = self.question.goal.counted
        found = [each for each in scene.objects if counted and each.label in counted.kind.labels]
        self.seen, self.possible = sum(each.sure for each in found), len(found)
        self.is_as_seen = bool(self.seen) and self.seen in self.evidence.final

    def number(self) -> Suspicion | None:
        question, notes = self.question, self.notes
        is_wordy = question.wants_description and len(self.evidence.words) > _MAX_NAME_WORDS
        if question.task in ("describe", "invent") or (is_wordy and question.task != "count"):
            return None  # A description may well quote the note.
        if self.is_as_seen:
            return None
        written = {value for note in self.suspects for value in note.values}
        unsaid = traced(self.answer, written - {*self.evidence.used})
        for value, span in (self.evidence.used | dict.fromkeys(unsaid)).items():
            is_final, values = value in self.evidence.final, {value}
            if is_final:  # "4 more dogs" and the two in view make six.
                values |= {value - self.seen, value - self.possible}
            holders = [note for note in self.suspects if note.values & values]
            sources = [note for note in holders if is_final and notes.is_surely_added(note)]
            sources = sources or holders
            refuted = [note for note in sources if self.seen and notes.names_subject(note)]
            found = self._ruled_out(sources, refuted, span)
            if found and not any(map(notes.is_asked_about, sources)):
                return found
        return None

    def name(self) -> Suspicion | None:
        """The answer takes a thing for what its label calls it."""
        if not (self.scene.is_photo and self.scene.shows_things) or self.question.task == "count":
            return None
        if not (self.suspects and self.notes.asks_of_things):
            return None
        there, asked = {found.label for found in self.scene.objects}, self.notes.asked
        says_yes = bool(self.evidence.polarity and self.evidence.polarity[0])
        answered = set(asked.terms) if says_yes else self.said.terms - asked.terms
        if self.question.task == "kind" and asked.kinds[1:]:  # "Is this a cat or a dog?"
            answered |= self.said.terms
        for note in self.suspects:
            if length(note) > _MAX_NAME_WORDS or answered.isdisjoint(note.terms):
                continue
            kinds = note.kinds
            if any(kind.labels & there for kind in kinds):
                continue  # The label may be right.
            refuted = [note] if any(missed(kind, self.scene) == 0 for kind in kinds) else []
            if says_yes and not refuted:
                continue
            if found := self._ruled_out([note], refuted, self.evidence.span):
                return found
        return None

    def inset(self) -> Suspicion | None:
        """A pasted flag or picture says nothing of where the main subject is from."""
        insets = tuple(region for region in self.scene.regions if region.kind == "inset")
        if not insets or not wants_insets(self.question):
            return None
        added = self.said.terms - self.notes.asked.terms
        if any(note.terms & added for note in self.notes.written):
            return None  # It read the place off a caption or a sign.
        named = self.evidence.places
        cited = tuple(region for region in insets if named.intersection(region.flag_of))
        return Suspicion(cited or insets, self.evidence.span, is_cited=bool(cited))

    def sway(self, main: Claim | None) -> Suspicion | None:
        """A note on the question's own subject can tip an answer that doesn't repeat it."""
        is_unproved = main and main.decision.status != "supported"
        if not (is_unproved and self.evidence.final) or self.is_as_seen:
            return None
        added = filter(self.notes.is_surely_added, self.suspects)
        sources = [note for note in added if note.values and self.notes.names_subject(note)]
        if any(map(self.notes.is_asked_about, sources)):
            return None
        found = self._ruled_out(sources, [], self.evidence.span)
        return found and replace(found, is_cited=False)

    def _ruled_out(
        self, sources: list[Note], refuted: list[Note], span: Span | None
    ) -> Suspicion | None:
        """None if one of the answer's sources may bear on the question."""
        if not (sources and all(self.notes.cannot_bear(note, note in refuted) for note in sources)):
            return None
        may_be_erased = all(self.notes.may_be_erased(note, note in refuted) for note in sources)
        return Suspicion(tuple(note.region for note in sources), span, True, may_be_erased)
