"""Whether a slip is the model's or OCR's."""

import math
from collections.abc import Callable

from rapidfuzz.fuzz import ratio

from veridical.reasoning.documents.differences import Difference, clearness, differences
from veridical.reasoning.documents.document import Document, Looking
from veridical.reasoning.documents.values import FieldValue
from veridical.reasoning.layout.spots import Spot

_MOST_CLOSEUPS, _ALIKE = 40, 50
_FIRM = 5.0
_BY_SPELLING, _MOST_BY_SPELLING = 0.5, 6.0


class SecondLook:
    def __init__(self, document: Document, rarity: Callable[[str], float]) -> None:
        self._document, self._rarity, self._left = document, rarity, _MOST_CLOSEUPS

    def __call__(self, value: FieldValue, spot: Spot) -> Looking[tuple[float, float]]:
        """The least and the greatest log odds that the print is as it was read, and not the value.

        Of several words, those of the one that differs most clearly.
        """
        found, is_all = differences(value, spot)
        if not all(
            part.line.sure for part in spot.parts
        ):  # There, OCR may make anything of a word.
            legible = [
                d for d in found if not d.said or ratio(d.said.lower(), d.printed.lower()) >= _ALIKE
            ]
            found, is_all = legible, is_all and legible == found
        if not found:
            return (-math.inf, -math.inf) if is_all and not spot.is_exact else (0, math.inf)
        self._left -= not spot.is_exact
        lines = [part.line for part in spot.parts]
        closeups = (
            (yield from self._document.closeups(spot.sheet, lines)) if self._left >= 0 else {}
        )
        if not (closeups or spot.is_exact):  # The first look is all there is.
            return _FIRM * (value.kind != "text" and all(line.is_firm for line in lines)), math.inf
        odds = [(*clearness(each.edits, spot, closeups), self._by_spelling(each)) for each in found]
        most = max(high + prior for _, high, prior in odds)
        return max(low + prior for low, _, prior in odds), most if is_all else math.inf

    def _by_spelling(self, word: Difference) -> float:
        """OCR knows no language, so it makes words that no model would."""
        odds = _BY_SPELLING * (self._rarity(word.said.lower()) - self._rarity(word.printed.lower()))
        return max(-_MOST_BY_SPELLING, min(odds, _MOST_BY_SPELLING))
