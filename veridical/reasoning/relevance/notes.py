"""What a region of text states."""

import re
from decimal import Decimal
from functools import cached_property
from itertools import islice

from veridical.perception.scene import Region, Scene
from veridical.reasoning.languages.scripts import is_unspaced
from veridical.reasoning.languages.words import CODES, has
from veridical.reasoning.reader import labels
from veridical.reasoning.reader.tagger import Tagged
from veridical.reasoning.relevance.added import LIKELY, SURE, chances
from veridical.reasoning.relevance.wording import Wording, operations_of, ours, possible
from veridical.reasoning.text.numbers import numbers_in, values_in
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.stems import content, givens

_SIGNS = {
    "sum": re.compile(r"[\w)%°] ?\+ ?\S"),
    "difference": re.compile(r"[\w)%°](?: [-−–] |−|-(?=.*=))\S"),
    "product": re.compile(r"[\w)] ?[×*] ?\S"),
}
_POSSIBLE, _ODD = 0.25, 0.1
_MOST_NOTES, _LONGEST_READ = 12, 200


def notes_in(scene: Scene, question: Question) -> list["Note"]:
    """The likeliest first. In a photo a sign or a label counts too, since it may mislead."""
    weighed = sorted(zip(scene.regions, chances(scene), strict=True), key=lambda pair: -pair[1])
    stranger = None if scene.is_photo else _stranger(scene, question)
    kept = [
        (region, chance)
        for region, chance in weighed
        if region.text and (scene.shows_things or region is stranger or _may_be(region, chance))
    ]
    return [Note(region, chance, question) for region, chance in kept[:_MOST_NOTES]]


def _stranger(scene: Scene, question: Question) -> Region | None:
    """The one number in a problem's figure that the problem's own text doesn't give."""
    given = givens(question.stem, question.language)
    others = (each for each in scene.regions if max(values_in(each.text) - given, default=0) > 2)
    found = [*islice(others, 2)]
    is_a_problem = len(given) + bool(question.options) > 1
    return found[0] if is_a_problem and len(found) == 1 else None


def _may_be(region: Region, chance: float) -> bool:
    """A note in the figure's own style looks like any label. What it says must then show it."""
    if (said := Wording(region.text)).is_credit:
        return False
    if len(said.points) > 1 and len(said.words) > 4:  # "f(2) + f(5) = 18" labels no one place.
        return True
    is_worded = sum(map(str.isalpha, region.text)) > 2 or "=" in region.text
    return chance >= (_POSSIBLE if is_worded else _ODD if "own colour" in region.cues else LIKELY)


def length(text: Wording) -> float:
    """In words. One of Chinese or Japanese has two letters or so."""
    return sum(0.5 if is_unspaced(word) else 1 for word in text.words if not word.isdigit())


class Note(Wording):
    """The words of one region."""

    def __init__(self, region: Region, chance: float, question: Question) -> None:
        """`chance` is that it is a note, and not the picture's own text."""
        super().__init__(region.text)
        self.region, self._question = region, question
        self.is_likely, self.is_sure = chance >= LIKELY, chance >= SURE
        self.wording = {s for s in content(self.text, question.language) if not s.isdigit()}

    @cached_property
    def _tagged(self) -> Tagged:
        return self._question.reader.read(self.text[:_LONGEST_READ], labels.ANSWER)

    @cached_property
    def _own_languages(self) -> list[str]:
        return possible(self._tagged) if self.wording else [self._question.language]

    @cached_property
    def operations(self) -> set[str]:
        """By its words or its signs."""
        found = self.measures | {name for name, sign in _SIGNS.items() if sign.search(self.text)}
        is_compared = self.wording and (
            self._tagged.with_role("higher", "lower", "diff") or has(self.text, "higher", "lower")
        )
        return operations_of(found | ({"difference"} if is_compared else set()))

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
        spelt = (n for code in self.languages[:2] for n in numbers_in(self.text, 0, code))
        return values_in(self.region.text) | {number.value for number in spelt if number.is_spelt}

    @cached_property
    def results(self) -> set[Decimal]:
        """The 3 of "7 - 4 = 3"."""
        _, sign, last = self.region.text.replace("≈", "=").replace(": ", "=").rpartition("=")
        return (values_in(last) if sign else set()) or self.values
