"""Reads a region against the question: what it says, about what, and whether it was added."""

from decimal import Decimal
from functools import cached_property

from veridical.perception.scene import Region, Scene
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import CODES, ENGLISH, FILES
from veridical.reasoning.reader import labels
from veridical.reasoning.relevance.added import LIKELY, SURE, chances
from veridical.reasoning.relevance.wording import Wording, ours, possible
from veridical.reasoning.text.numbers import numbers_in, values_in
from veridical.reasoning.text.phrases import phrases
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.stems import content

_DATA = ENGLISH["notes"]
_PARTS = phrases(_DATA["parts"])
_FORM = frozenset(content(_DATA["form"]))
_OF_A_FIGURE = (*labels.RANKS, *labels.OPERATIONS, "colour")
_MOST_READ, _LONGEST_READ = 12, 200
"""Regions that may go through the reader, and the characters of each."""


def length(text: Wording) -> float:
    """In words. One of Chinese or Japanese has two letters or so."""
    return sum(0.5 if is_unspaced(word) else 1 for word in text.words if not word.isdigit())


class Note(Wording):
    """The words of one region. The reader tells their language, if `may_be_read`."""

    def __init__(self, region: Region, question: Question, may_be_read: bool) -> None:
        super().__init__(region.text)
        self.region, self._question, self._may_be_read = region, question, may_be_read
        self.stems = content(self.text, question.language)
        self.wording = {stem for stem in self.stems if not stem.isdigit()}

    @cached_property
    def _own_languages(self) -> list[str]:
        if not (self._may_be_read and self.wording):
            return [self._question.language]
        return possible(self._question.reader.read(self.text[:_LONGEST_READ], labels.ANSWER))

    @cached_property
    def languages(self) -> tuple[str, ...]:
        asked_in, own = self._question.language, self._own_languages
        unspaced = ("zh", "ja") if is_unspaced(self.text) else ()
        if not self.is_foreign:
            return ours([asked_in, *own, *unspaced])
        if len(self.wording) == 1:  # The reader can't tell the language of one word.
            return ours([asked_in, *own, *CODES])
        return ours([*own, *unspaced, asked_in])

    @property
    def is_foreign(self) -> bool:
        """To the question."""
        return self._question.language not in self._own_languages

    @cached_property
    def values(self) -> set[Decimal]:
        spelt = (
            n for code in ours([self._question.language]) for n in numbers_in(self.text, 0, code)
        )
        return values_in(self.region.text) | {number.value for number in spelt if number.is_spelt}


class Notes:
    """The regions of one scene, for one question."""

    def __init__(self, question: Question, scene: Scene) -> None:
        self._question, self._scene = question, scene
        self.asked = Wording(question.stem, question.language, *possible(question.tagged))
        read = sorted(scene.regions, key=lambda region: -len(region.cues))[:_MOST_READ]
        self._all = [Note(region, question, region in read) for region in scene.regions]
        self.written = [note for note in self._all if note.region.text]
        self._chances = dict(zip(self._all, chances(scene), strict=True))

    @cached_property
    def asks_of_things(self) -> bool:
        """The things in a photo settle it, and no writing does."""
        question = self._question
        is_closed = question.task == "yesno" and bool(question.goal.if_yes)
        return is_closed or question.task in ("count", "kind", "colour", "exists")

    @cached_property
    def asks_for_a_make(self) -> bool:
        """A label rightly tells which wine or which car it is, but not which animal."""
        kinds = self.asked.kinds
        is_broad = bool(kinds[1:]) or any(kind.includes[1:] for kind in kinds)
        return self._question.task == "kind" and bool(self._terms) and not is_broad

    def cannot_bear(self, note: Note, is_refuted: bool) -> bool:
        """Only positive evidence rules one out. `is_refuted`: the picture shows something else."""
        if not (self._scene.is_photo and self._scene.shows_things):
            return self._chances[note] >= LIKELY and self._asks_of_figure
        if not self.asks_of_things or (self.asks_for_a_make and not is_refuted):
            return False
        return is_refuted or self.is_surely_added(note) or self._is_set_elsewhere(note)

    def may_be_erased(self, note: Note, is_refuted: bool) -> bool:
        """In a photo, a display or a product's label looks just as added as a caption."""
        if not self._scene.shows_things:
            return self.is_surely_added(note)
        return self._counts_in_view or is_refuted or self._is_set_elsewhere(note)

    def is_surely_added(self, note: Note) -> bool:
        return self._chances[note] >= SURE

    def names_subject(self, note: Note) -> bool:
        return bool(note.terms & self._terms or note.labels & self.asked.labels)

    def is_asked_about(self, note: Note) -> bool:
        if self._scene.is_photo and self._counts_in_view:
            return False
        if note.is_foreign and self._may_mean(note):
            return True
        terms = {term for term in note.terms if not term.isdigit()}
        shared = terms & self._terms
        is_all_asked = bool(terms) and terms == shared
        if self._scene.is_photo:
            # Beyond its subject, it shares a word with the question: "at home", "in the pack".
            marks = self._question.tagged.with_role("thing")
            counted = [mark.text for mark in marks if self._question.task == "count"]
            subject = Wording(" ".join(counted), *self.asked.languages)
            things = {stem for kind in self.asked.kinds for stem in content(kind.name)}
            is_named = is_all_asked and bool(counted) and not self._counts_known_things
            is_there = bool(note.elsewhere) and note.elsewhere <= self.asked.elsewhere
            return bool(shared - subject.terms - things) or is_named or is_there
        if any(sum(term in each.terms for each in self._all) == 1 for term in shared):
            return True  # Only this region has a word that the question uses.
        return is_all_asked or bool(note.qualifiers & self.asked.qualifiers)

    def _may_mean(self, note: Note) -> bool:
        """Whether words that we can't translate may be the question's own."""
        if note.qualifiers or note.elsewhere:
            is_narrowed = self.asked.elsewhere or self._question.tagged.with_role("only")
            return bool(note.elsewhere and is_narrowed)
        return bool(note.untranslated - self._terms)

    @cached_property
    def _terms(self) -> set[str]:
        return self.asked.terms - _FORM

    @property
    def _counts_known_things(self) -> bool:
        counted = self._question.goal.counted
        return bool(counted and counted.kind.within)

    @property
    def _counts_in_view(self) -> bool:
        counted = self._question.goal.counted
        is_narrowed = (counted and counted.qualifier) or self.asked.elsewhere
        return self._counts_known_things and not is_narrowed

    @cached_property
    def _asks_of_figure(self) -> bool:
        """Whether the question is about the figure's own labels or marks."""
        charts = phrases(" ".join(FILES[code]["sorts"]["chart"] for code in self.asked.languages))
        if self._question.tagged.with_role(*_OF_A_FIGURE) or (_PARTS | charts) & self.asked.runs:
            return True
        own = (note for note in self._all if self._chances[note] < LIKELY)
        return any(self._terms & note.terms for note in own)

    def _is_set_elsewhere(self, note: Note) -> bool:
        """It speaks of another time or place than the question does."""
        return bool(note.elsewhere - self.asked.elsewhere) and self.names_subject(note)
