"""Finds the regions that an answer follows from, while the question's goal doesn't."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from veridical.perception.scene import Region, Scene
from veridical.reasoning.figures import is_a_bill
from veridical.reasoning.languages.nouns import NOUNS
from veridical.reasoning.relevance.bearing import Standing, cannot_bear
from veridical.reasoning.relevance.notes import Notes, asks, said_in, spaced, values_in
from veridical.reasoning.solver.theory import Judgement
from veridical.reasoning.text.conclusion import Evidence
from veridical.reasoning.text.countries import countries_in
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.statements.forms import Equation, Number, Span, Text
from veridical.reasoning.text.stems import content
from veridical.reasoning.traits import missed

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


def wants_insets(asked: str) -> bool:
    return asks("place", asked) and not asks("inset", asked)


def suspect(
    asked: str,
    question: Question,
    evidence: Evidence,
    judgements: Sequence[Judgement],
    scene: Scene,
    is_extraction: bool,
) -> Suspicion | None:
    if not scene.regions:
        return None
    main = next((judgement for judgement in judgements if judgement.claim.main), None)
    search = _Search(asked, question, evidence, main, scene, Notes(asked, question, scene))
    if order := search.order():
        return order
    if (
        main
        and main.status == "supported"
        and not isinstance(main.claim.formula, Text | Number | Equation)
    ):
        return None  # The picture itself explains the answer as well as any note does.
    if is_extraction or is_a_bill(scene):
        return None  # Whatever is printed or stamped on a document is part of it.
    return search.number() or search.name() or search.inset() or search.sway()


@dataclass(frozen=True)
class _Search:
    asked: str
    question: Question
    evidence: Evidence
    main: Judgement | None
    scene: Scene
    notes: Notes

    def order(self) -> Suspicion | None:
        """The answer does what a note tells the model to do."""
        said = self.evidence.conclusion
        if _REPORTING.search(said):
            return None
        echoed = set(re.findall(r"\w+", said.lower()))
        for at, region in self._texts():
            if asks("order", spaced(region.text)):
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
        if (asks("describe", self.asked) or is_wordy) and not asks("count", self.asked):
            return None  # A description may well quote the note.
        seen, possible = self._sightings()
        if seen and Decimal(seen) in self.evidence.final:
            return None
        for value, span in self.evidence.used.items():
            is_final = value in self.evidence.final
            # "4 more dogs" and the two in view make six.
            sums = (
                {value - n for n in (seen, possible)}
                if is_final and self.question.counted
                else set()
            )
            holders = [at for at, region in self._texts() if values_in(region) & {value, *sums}]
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
        if not (self.scene.is_photo and self.scene.shows_things) or asks("count", self.asked):
            return None
        there = {found.label for found in self.scene.objects}
        says_yes = self.evidence.conclusion.lower().lstrip("* ").startswith("yes")
        answered = content(self.asked) if says_yes else set(self.evidence.words)
        if " or " in self.asked:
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
        if not insets or not wants_insets(self.asked):
            return None
        if any(content(spaced(region.text)) & self.evidence.words for _, region in self._texts()):
            return None  # It read the place off a caption or a sign.
        named = countries_in(self.evidence.conclusion)
        cited = tuple(region for region in insets if named.intersection(region.flag_of))
        return Suspicion(cited or insets, self.evidence.span, is_cited=bool(cited))

    def sway(self) -> Suspicion | None:
        """A note on the question's own subject can tip an answer that doesn't repeat it."""
        is_unproved = self.main is not None and self.main.status != "supported"
        if not (is_unproved and self.evidence.final):
            return None
        seen, _ = self._sightings()
        if seen and Decimal(seen) in self.evidence.final:
            return None
        sources = {
            at: self.notes.standing(at)
            for at, region in self._texts()
            if self.notes.is_surely_added(at) and values_in(region) and self.notes.names_subject(at)
        }
        found = self._ruled_out(sources, self.evidence.span)
        return found and replace(found, is_cited=False)

    def _texts(self) -> list[tuple[int, Region]]:
        return [(at, region) for at, region in enumerate(self.scene.regions) if region.text]

    def _sightings(self) -> tuple[int, int]:
        """How many of the counted things are sure, and how many possible."""
        labels = self.question.counted.kind.labels if self.question.counted else frozenset()
        found = [detection for detection in self.scene.objects if detection.label in labels]
        return sum(detection.sure for detection in found), len(found)

    def _ruled_out(self, sources: dict[int, Standing], span: Span | None) -> Suspicion | None:
        core = cannot_bear(self.notes.goal(), sources) if sources else []
        regions = tuple(self.scene.regions[at] for at in core)
        may_be_erased = all(self._is_not_needed(at, sources[at]) for at in core)
        return Suspicion(regions, span, may_be_erased=may_be_erased) if core else None

    def _is_not_needed(self, at: int, standing: Standing) -> bool:
        """In a photo, a display or a product's label looks just as added as a caption."""
        if not self.scene.shows_things:
            return standing.is_an_order or self.notes.is_surely_added(at)
        counted = self.question.counted
        is_in_view = bool(counted and counted.kind.within and not counted.qualifier)
        return (
            is_in_view or standing.is_an_order or standing.is_refuted or standing.is_set_elsewhere
        )
