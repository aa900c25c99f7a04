"""Reads each line the right way up. A turn is counted in quarters, clockwise."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from veridical.perception.sources.text.crops import as_input, cut, extent, turned
from veridical.perception.sources.text.recogniser import Recogniser
from veridical.perception.sources.text.scripts import Reading

_HEIGHT_PX, _WIDTH_PX = 48, 192
_SURELY_OVER = 0.999  # Any less sure, it turns "dog" over and reads "6op".
_OBLONG, _LONG = 1.5, 3
_LEAST_VOTERS, _MOST_VOTERS, _MAJORITY = 4, 8, 0.75
_SIDEWAYS_SHARE = 0.9  # A chart may have many labels on end.
_READS_WELL, _CLEARLY_BETTER = 0.9, 0.05


class Turned(NamedTuple):
    reading: Reading
    quarters: int


class Turner:
    """RapidOCR's classifier of upside-down lines is often wrong, so a page's long lines vote."""

    def __init__(self, classifier: Any, recogniser: Recogniser) -> None:
        self._classifier, self._recogniser = classifier, recogniser

    def of_page(self, image: np.ndarray, places: Sequence[np.ndarray]) -> int | None:
        """None if it has too few lines to tell, or they disagree."""
        aspects = np.array([_aspect(corners) for corners in places])
        level, on_end = (aspects >= _OBLONG).sum(), (aspects <= 1 / _OBLONG).sum()
        axis = int(on_end > _SIDEWAYS_SHARE * (level + on_end))
        lines = sorted((turned(corners, axis) for corners in places), key=_aspect, reverse=True)
        voters = [corners for corners in lines[:_MOST_VOTERS] if _aspect(corners) >= _LONG]
        if len(voters) < _LEAST_VOTERS:
            return None
        over = np.mean([self._chance_over(cut(image, corners)) for corners in voters])
        return axis + 2 if over >= _MAJORITY else axis if over <= 1 - _MAJORITY else None

    def read(
        self, image: np.ndarray, places: Sequence[np.ndarray], page: int | None
    ) -> list[Turned]:
        def read_as(turns: dict[int, int]) -> dict[int, Turned]:
            crops = [cut(image, turned(places[at], turn)) for at, turn in turns.items()]
            read = map(Turned, self._recogniser.read(crops), turns.values())
            return dict(zip(turns, read, strict=True))

        best = read_as({at: self._first(image, each, page) for at, each in enumerate(places)})
        others = {at: _second(places[at], first, page) for at, first in best.items()}
        again = read_as({at: turn for at, turn in others.items() if turn is not None})
        for at, second in again.items():
            if _is_better(second, best[at], page or 0):
                best[at] = second
        return list(best.values())

    def _first(self, image: np.ndarray, corners: np.ndarray, page: int | None) -> int:
        is_across = _aspect(turned(corners, page or 0)) <= 1 / _OBLONG
        if page is not None and not is_across:
            return page
        axis = ((page or 0) + is_across) % 2
        return axis + 2 * (self._chance_over(cut(image, turned(corners, axis))) > _SURELY_OVER)

    def _chance_over(self, crop: np.ndarray) -> float:
        # A long line would be squeezed past all recognition.
        crop = crop[:, : crop.shape[0] * 2 * _WIDTH_PX // _HEIGHT_PX]
        width = min(_WIDTH_PX, math.ceil(_HEIGHT_PX * crop.shape[1] / crop.shape[0]))
        pixels = as_input([crop], [width], _HEIGHT_PX, _WIDTH_PX)
        return float(self._classifier.run(None, {"x": pixels})[0][0, 1])


def _aspect(corners: np.ndarray) -> float:
    length, height = extent(corners)
    return length / height


def _second(corners: np.ndarray, first: Turned, page: int | None) -> int | None:
    """Another way in which the line may lie, if that is worth a try."""
    aspect, is_poor = _aspect(turned(corners, first.quarters)), first.reading.score < _READS_WELL
    is_across = (first.quarters - (page or 0)) % 2
    if is_across and aspect < _LONG and (is_poor or len(first.reading.text) < 2):
        return page or 0  # A lone digit is taller than it is wide.
    if is_poor and aspect < _OBLONG:
        return 0 if first.quarters else None
    return (first.quarters + 2) % 4 if is_poor else None


def _is_better(second: Turned, first: Turned, page: int) -> bool:
    if second.quarters == page and (first.quarters - page) % 2 and len(first.reading.text) < 2:
        return bool(second.reading.text)
    return second.reading.score >= max(_READS_WELL, first.reading.score + _CLEARLY_BETTER) and (
        2 * len(second.reading.text) >= len(first.reading.text)
    )
