"""Reads a region against the question: what it says, about what, and whether it was added."""

import math
import re
from collections.abc import Sequence
from decimal import Decimal
from functools import cached_property

from veridical.perception.scene import Cue, Region, Scene
from veridical.reasoning.languages.nouns import NOUNS
from veridical.reasoning.languages.words import ENGLISH, NUMBER_WORDS, words
from veridical.reasoning.relevance.bearing import Standing, Wanted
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
_NUMERAL = re.compile(r"\d+(?:[.,:/-]\d+)*")


def spaced(text: str) -> str:
    """OCR drops spaces: "4more"."""
    return re.sub(r"(?<=\d)(?=[^\W\d_]{2})|(?<=[^\W\d_]{2})(?=\d)|(?<=[a-z])(?=[A-Z])", " ", text)


def said_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", spaced(text).lower())


def values_of(region: Region) -> set[Decimal]:
    spelt = {Decimal(NUMBER_WORDS[word]) for word in said_in(region.text) if word in NUMBER_WORDS}
    return values_in(region.text) | spelt


class Notes:
    """The regions of one scene, for one question."""

    def __init__(self, question: Question, scene: Scene) -> None:
        self._asked, self._question, self._scene = question.stem, question, scene
        self._words = set(said_in(self._asked))
        self._stems = content(self._asked) - _FORM
        self._contents = [content(spaced(region.text)) for region in scene.regions]
        self.wants_text = question.asks("text")

    @cached_property
    def _stem_counts(self) -> dict[str, int]:
        return {stem: sum(stem in held for held in self._contents) for stem in self._stems}

    def wanted(self) -> Wanted:
        if self._scene.is_photo and self._scene.shows_things:
            sorts = ("count", "kind", "colour", "existence")
            return Wanted(any(self._question.asks(sort) for sort in sorts), is_anchored=False)
        own = (held for at, held in enumerate(self._contents) if self.overlay(at) < _LAID_OVER)
        is_anchored = not _MARKS.isdisjoint(self._words) or any(self._stems & held for held in own)
        return Wanted(False, is_anchored)

    def overlay(self, index: int) -> float:
        """How much it looks added. No one cue is enough, and wording alone counts for nothing."""
        region = self._scene.regions[index]
        said = said_in(region.text)
        if "=" not in region.text and len(_NUMERAL.findall(region.text)) >= _COLUMN:
            return 0
        looks = sum(_CUE_WEIGHTS[cue] for cue in region.cues if not self._is_usual(cue, region))
        if self._scene.is_photo or not looks:
            return looks
        if len(said) > _MAX_NOTE_WORDS or self._is_heading(region):
            looks -= 1.5
        is_note = bool(said or "=" in region.text) and bool(values_in(region.text))
        stems = _wording(self._contents[index])
        # Another region with the same words and a number makes it one of a series.
        is_alone = not stems or not any(
            at != index and _wording(held) == stems != held
            for at, held in enumerate(self._contents)
        )
        is_qualified = "=" in region.text or not (_ANY_QUALIFIER | _ELSEWHERE).isdisjoint(said)
        return looks + (is_note and is_alone) * (1 + 0.5 * is_qualified)

    def is_surely_added(self, index: int) -> bool:
        return self.overlay(index) >= (_LAID_OVER if self._scene.is_photo else _SURELY)

    def standing(self, index: int, *, is_refuted: bool = False) -> Standing:
        said = set(said_in(self._scene.regions[index].text))
        return Standing(
            is_asked_about=self.wants_text or self._is_asked_about(index, said),
            is_laid_over=self.overlay(index) >= _LAID_OVER,
            is_set_elsewhere=bool(said & _ELSEWHERE - self._words) and self.names_subject(index),
            is_refuted=is_refuted,
        )

    def names_subject(self, index: int) -> bool:
        kinds = [self._labels(self._words), self._labels(said_in(self._scene.regions[index].text))]
        return bool(self._contents[index] & self._stems or kinds[0] & kinds[1])

    def _is_asked_about(self, index: int, said: set[str]) -> bool:
        if (
            (counted := self._question.goal.counted)
            and counted.kind.within
            and self._scene.is_photo
        ):
            return False  # It is plainly a count of what is in view.
        stems = _wording(self._contents[index])
        if self._scene.is_photo:
            # Beyond its subject, it shares a word with the question: "at home", "in the pack".
            subject = content(
                " ".join(re.findall(r"(?:many|count the|number of) (\w+)", self._asked.lower()))
            )
            things = {stem for word in self._words if (word,) in NOUNS for stem in content(word)}
            return bool(stems & self._stems - subject - things) or (
                bool(subject) and bool(stems) and stems <= self._stems
            )
        if any(self._stem_counts[stem] == 1 for stem in stems & self._stems):
            return True  # Only this region has a word that the question uses.
        if stems and stems <= self._stems:
            return True
        return any(said & group and self._words & group for group in _QUALIFIERS)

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

    @staticmethod
    def _labels(said: Sequence[str] | set[str]) -> set[str]:
        nouns = (NOUNS.get((word,)) for word in said)
        return {label for noun in nouns if noun for label in noun.kind.labels}


def _wording(stems: set[str]) -> set[str]:
    return {stem for stem in stems if not stem.isdigit()}
