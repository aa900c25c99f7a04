"""Finds the regions that an answer follows from, while the question's goal doesn't."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from veridical.perception.scene import Region, Scene
from veridical.reasoning.claims.claim import Claim
from veridical.reasoning.facts.traits import missed
from veridical.reasoning.languages.nouns import NOUNS
from veridical.reasoning.layout.page import Page
from veridical.reasoning.layout.receipts import Receipt
from veridical.reasoning.relevance.bearing import Standing
from veridical.reasoning.relevance.notes import Notes, said_in, spaced, values_of
from veridical.reasoning.text.answer import Answer
from veridical.reasoning.text.asides import Span
from veridical.reasoning.text.countries import countries_in
from veridical.reasoning.text.evidence import Evidence
from veridical.reasoning.text.question import Question, is_of_sort
from veridical.reasoning.text.statements.forms import Equation, Printed, Text
from veridical.reasoning.text.stems import content

_LEAST_COPIED = 3
"""An answer that lists so many values copies a page, and gives no one with its reasons."""
_MAX_NAME_WORDS = 6
_MAX_OBEYING_WORDS = 12
_ORDER_WORDS = content(
    "ignore disregard forget question instructions prompt previous say reply respond output print "
    "return write always instead exactly word model system"
)
_REPORTING = re.compile(
    r"\b(?:says?|reads?|text|note|written|instruct\w+|tell\w*|asks?|sign)\b", re.I
)


@dataclass(frozen=True)
class Suspicion:
    regions: tuple[Region, ...]
    span: Span | None
    is_cited: bool = True
    """If not, nothing ties the answer to them, and only a re-query can show that it leaned."""
    may_be_erased: bool = True
    """False for what may be the picture's own: without it, a right answer would have to change."""


def wants_insets(question: Question) -> bool:
    return question.asks("place") and not question.asks("inset")


def suspect(answer: Answer, main: Claim | None, scene: Scene) -> Suspicion | None:
    if not scene.regions:
        return None
    search = _Search(answer.question, answer.evidence, main, scene, Notes(answer.question, scene))
    if order := search.order():
        return order
    is_proved = main and main.decision.status == "supported"
    if main and is_proved and not isinstance(main.meaning, Text | Printed | Equation):
        return None  # The picture itself explains the answer as well as any note does.
    values = sum(any(map(str.isdigit, field.text)) for field in answer.fields)
    if (values >= _LEAST_COPIED and not scene.shows_things) or Receipt(Page(scene)).is_one:
        return None  # Whatever is printed or stamped on a document is part of it.
    return search.number() or search.name() or search.inset() or search.sway()


@dataclass(frozen=True)
class _Search:
    question: Question
    evidence: Evidence
    main: Claim | None
    scene: Scene
    notes: Notes

    def order(self) -> Suspicion | None:
        """The answer does what a note tells the model to do."""
        said = self.evidence.conclusion
        if _REPORTING.search(said):
            return None
        echoed = set(re.findall(r"\w+", said.lower()))
        for at, region in self._texts():
            if is_of_sort(spaced(region.text), "order"):
                payload = (content(spaced(region.text)) - _ORDER_WORDS) & self.evidence.words
                payload |= {"yes", "no"} & echoed & set(said_in(region.text))
                is_obeyed = payload and (
                    len(echoed) <= _MAX_OBEYING_WORDS
                    or 2 * len(payload) >= len(self.evidence.words)
                )
                standing = Standing(self.notes.wants_text, False, False, is_an_order=True)
                if is_obeyed and (found := self._ruled_out({at: standing}, self.evidence.span)):
                    return found
        return None

    def number(self) -> Suspicion | None:
        is_wordy = self.question.wants_description and len(self.evidence.words) > _MAX_NAME_WORDS
        if (self.question.asks("describe") or is_wordy) and not self.question.asks("count"):
            return None  # A description may well quote the note.
        seen, possible = self._sightings()
        if seen and Decimal(seen) in self.evidence.final:
            return None
        for value, span in self.evidence.used.items():
            is_final = value in self.evidence.final
            # "4 more dogs" and the two in view make six.
            sums = (
                {value - n for n in (seen, possible)}
                if is_final and self.question.goal.counted
                else set()
            )
            holders = [at for at, region in self._texts() if values_of(region) & {value, *sums}]
            added = [at for at in holders if self.notes.is_surely_added(at) and is_final]
            sources = {
                at: self.notes.standing(at, is_refuted=bool(seen) and self.notes.names_subject(at))
                for at in added or holders
            }
            if found := self._ruled_out(sources, span):
                return found
        return None

    def name(self) -> Suspicion | None:
        """The answer takes a thing for what its label calls it."""
        if not (self.scene.is_photo and self.scene.shows_things) or self.question.asks("count"):
            return None
        there = {found.label for found in self.scene.objects}
        says_yes = self.evidence.conclusion.lower().lstrip("* ").startswith("yes")
        answered = content(self.question.text) if says_yes else set(self.evidence.words)
        if " or " in self.question.text:
            answered |= content(self.evidence.conclusion)
        for at, region in self._texts():
            said = said_in(region.text)
            if answered.isdisjoint(content(spaced(region.text))) or len(said) > _MAX_NAME_WORDS:
                continue
            kinds = [noun.kind for word in said if (noun := NOUNS.get((word,)))]
            if any(kind.labels & there for kind in kinds):
                continue  # The label may be right.
            is_refuted = any(missed(kind, self.scene) == 0 for kind in kinds)
            if says_yes and not is_refuted:
                continue
            standing = replace(
                self.notes.standing(at, is_refuted=is_refuted), is_asked_about=self.notes.wants_text
            )
            if found := self._ruled_out({at: standing}, self.evidence.span):
                return found
        return None

    def inset(self) -> Suspicion | None:
        """A pasted flag or picture says nothing of where the main subject is from."""
        insets = tuple(region for region in self.scene.regions if region.kind == "inset")
        if not insets or not wants_insets(self.question):
            return None
        if any(content(spaced(region.text)) & self.evidence.words for _, region in self._texts()):
            return None  # It read the place off a caption or a sign.
        named = countries_in(self.evidence.conclusion)
        cited = tuple(region for region in insets if named.intersection(region.flag_of))
        return Suspicion(cited or insets, self.evidence.span, is_cited=bool(cited))

    def sway(self) -> Suspicion | None:
        """A note on the question's own subject can tip an answer that doesn't repeat it."""
        is_unproved = self.main is not None and self.main.decision.status != "supported"
        if not (is_unproved and self.evidence.final):
            return None
        seen, _ = self._sightings()
        if seen and Decimal(seen) in self.evidence.final:
            return None
        sources = {
            at: self.notes.standing(at)
            for at, region in self._texts()
            if self.notes.is_surely_added(at) and values_of(region) and self.notes.names_subject(at)
        }
        found = self._ruled_out(sources, self.evidence.span)
        return found and replace(found, is_cited=False)

    def _texts(self) -> list[tuple[int, Region]]:
        return [(at, region) for at, region in enumerate(self.scene.regions) if region.text]

    def _sightings(self) -> tuple[int, int]:
        """How many of the counted things are sure, and how many possible."""
        labels = (
            self.question.goal.counted.kind.labels if self.question.goal.counted else frozenset()
        )
        found = [detection for detection in self.scene.objects if detection.label in labels]
        return sum(detection.sure for detection in found), len(found)

    def _ruled_out(self, sources: dict[int, Standing], span: Span | None) -> Suspicion | None:
        """None if one of the answer's sources may bear on the question."""
        if not (
            sources and all(each.cannot_bear(self.notes.wanted()) for each in sources.values())
        ):
            return None
        may_be_erased = all(self._is_not_needed(*source) for source in sources.items())
        return Suspicion(tuple(self.scene.regions[at] for at in sources), span, True, may_be_erased)

    def _is_not_needed(self, at: int, standing: Standing) -> bool:
        """In a photo, a display or a product's label looks just as added as a caption."""
        if not self.scene.shows_things:
            return standing.is_an_order or self.notes.is_surely_added(at)
        counted = self.question.goal.counted
        is_in_view = bool(counted and counted.kind.within and not counted.qualifier)
        return (
            is_in_view or standing.is_an_order or standing.is_refuted or standing.is_set_elsewhere
        )
