"""Reads a region against the question: what it says, about what, and whether it was added."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, cached_property

from veridical.perception.scene import Cue, Region, Scene
from veridical.reasoning.languages.nouns import NOUNS
from veridical.reasoning.languages.words import ENGLISH, NUMBER_WORDS, words
from veridical.reasoning.text.numbers import values_in
from veridical.reasoning.text.question import Question, is_of_sort
from veridical.reasoning.text.stems import content

_DATA = ENGLISH["notes"]
_CUE_WEIGHTS: dict[Cue, float] = _DATA["cues"]
_QUALIFIERS = [frozenset(group.split()) for group in _DATA["qualifiers"]]
_ANY_QUALIFIER = frozenset().union(*_QUALIFIERS)
_ELSEWHERE = words("elsewhere")
_MARKS = frozenset(_DATA["marks"].split())
_FORM = frozenset(content(_DATA["form"]))
_LAID_OVER, _SURELY = 2.0, 3.0
_MAX_NOTE_WORDS = 12
_COLUMN = 3
"""So many numbers in a block, or blocks in one ink, are the page's own."""
_SAME_INK = 100
_COUNTED = re.compile(r"(?:many|count the|number of) (\w+)")
_NUMERAL = re.compile(r"\d+(?:[.,:/-]\d+)*")


class Note:
    """The words of one region."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self.text = _spaced(region.text)
        self.words = _words_in(region.text)
        self.stems = content(self.text)
        self.wording = {stem for stem in self.stems if not stem.isdigit()}

    @cached_property
    def values(self) -> set[Decimal]:
        spelt = {Decimal(NUMBER_WORDS[word]) for word in self.words if word in NUMBER_WORDS}
        return values_in(self.region.text) | spelt


class Notes:
    """The regions of one scene, for one question."""

    def __init__(self, question: Question, scene: Scene) -> None:
        self._question, self._scene = question, scene
        self._words = set(_words_in(question.stem))
        self._stems = content(question.stem) - _FORM
        self._all = [Note(region) for region in scene.regions]
        self.written = [note for note in self._all if note.region.text]
        self._looks_added = cache(self._weigh)

    def cannot_bear(self, note: Note, is_refuted: bool) -> bool:
        """Only positive evidence rules one out. `is_refuted`: the picture shows something else."""
        is_laid_over = self._looks_added(note) >= _LAID_OVER
        if not (self._scene.is_photo and self._scene.shows_things):
            return is_laid_over and self._asks_of_figure
        # The things in a photo settle these, and no writing does.
        is_seen = any(map(self._question.asks, ("count", "kind", "colour", "existence")))
        return is_seen and (is_laid_over or is_refuted or self._is_set_elsewhere(note))

    def may_be_erased(self, note: Note, is_refuted: bool) -> bool:
        """In a photo, a display or a product's label looks just as added as a caption."""
        if not self._scene.shows_things:
            return self.is_surely_added(note)
        counted = self._question.goal.counted
        is_in_view = bool(counted and counted.kind.within and not counted.qualifier)
        return is_in_view or is_refuted or self._is_set_elsewhere(note)

    def is_surely_added(self, note: Note) -> bool:
        return self._looks_added(note) >= (_LAID_OVER if self._scene.is_photo else _SURELY)

    def names_subject(self, note: Note) -> bool:
        return bool(note.stems & self._stems or _labels(self._words) & _labels(note.words))

    def is_asked_about(self, note: Note) -> bool:
        counted, stems = self._question.goal.counted, note.wording
        is_all_asked = bool(stems) and stems <= self._stems
        if self._scene.is_photo:
            if counted and counted.kind.within:
                return False  # It is plainly a count of what is in view.
            # Beyond its subject, it shares a word with the question: "at home", "in the pack".
            subject = content(" ".join(_COUNTED.findall(self._question.stem.lower())))
            things = {stem for word in self._words if (word,) in NOUNS for stem in content(word)}
            return bool(stems & self._stems - subject - things or (subject and is_all_asked))
        if any(sum(stem in each.stems for each in self._all) == 1 for stem in stems & self._stems):
            return True  # Only this region has a word that the question uses.
        is_qualified = any(group & {*note.words} and group & self._words for group in _QUALIFIERS)
        return is_all_asked or is_qualified

    @cached_property
    def _asks_of_figure(self) -> bool:
        """Whether the question is about the figure's own labels or marks."""
        own = (note for note in self._all if self._looks_added(note) < _LAID_OVER)
        return bool(_MARKS & self._words) or any(self._stems & note.stems for note in own)

    def _is_set_elsewhere(self, note: Note) -> bool:
        """It speaks of another time or place than the question does."""
        return bool({*note.words} & _ELSEWHERE - self._words) and self.names_subject(note)

    def _weigh(self, note: Note) -> float:
        """How much it looks added. No one cue is enough, and wording alone counts for nothing."""
        region, is_sum = note.region, "=" in note.text
        if not is_sum and len(_NUMERAL.findall(region.text)) >= _COLUMN:
            return 0
        looks = sum(_CUE_WEIGHTS[cue] for cue in region.cues if not self._is_usual(cue, region))
        if self._scene.is_photo or not looks:
            return looks
        if len(note.words) > _MAX_NOTE_WORDS or self._is_heading(region):
            looks -= 1.5
        is_note = bool((note.words or is_sum) and values_in(region.text))
        # Another region with the same words and a number makes it one of a series.
        is_alone = not note.wording or not any(
            other is not note and other.wording == note.wording != other.stems
            for other in self._all
        )
        is_qualified = is_sum or not (_ANY_QUALIFIER | _ELSEWHERE).isdisjoint(note.words)
        return looks + (is_note and is_alone) * (1 + 0.5 * is_qualified)

    def _is_usual(self, cue: Cue, region: Region) -> bool:
        """A photographed page is crisp all over, and a form is full of frames and lines."""
        if cue not in ("crisp", "framed", "pointing"):
            return False
        inks = (other.ink for other in self._scene.regions if cue in other.cues)
        return sum(math.dist(ink, region.ink) <= _SAME_INK for ink in inks) >= _COLUMN

    def _is_heading(self, region: Region) -> bool:
        """A title, or a line about the source."""
        is_wide = region.box[2] - region.box[0] > 0.45 * self._scene.width
        is_first = not any(other.box[3] <= region.box[1] for other in self._scene.regions)
        is_plain = region.cues.isdisjoint({"framed", "backed", "pointing"})
        return (is_wide and is_first and is_plain) or is_of_sort(region.text, "credit")


def _spaced(text: str) -> str:
    """OCR drops spaces: "4more"."""
    return re.sub(r"(?<=\d)(?=[^\W\d_]{2})|(?<=[^\W\d_]{2})(?=\d)|(?<=[a-z])(?=[A-Z])", " ", text)


def _words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", _spaced(text).lower())


def _labels(said: Iterable[str]) -> set[str]:
    return {label for word in said if (noun := NOUNS.get((word,))) for label in noun.kind.labels}
