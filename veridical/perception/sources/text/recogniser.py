"""Reads crops of single lines, which are upright and BGR."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from veridical.perception.models.runtime import on_cuda, release_memory
from veridical.perception.scene import Lattice
from veridical.perception.sources.text.crops import as_input
from veridical.perception.sources.text.scripts import Reading, skips_ink

_HEIGHT_PX, _STEP_PX = 48, 8
_LEAST_WIDTH_PX = 96  # RapidOCR pads each line to 320, which wastes most of a chart's time.
_MOST_WIDTH_PX = 9600
_LINES_A_BATCH = 16
_MOST_CHOICES, _LEAST_LOG_CHANCE = 12, -12
_SMALL_PRINT_PX, _SKIM_HEIGHT_PX = 40, 32
_CLEAR_CHANCE = 0.9
_BLANK = 0


class Recogniser:
    def __init__(self, session: Any) -> None:
        """On a CPU it is the `quantised` model."""
        self._session, self._on_gpu = session, on_cuda(session)
        listed = session.get_modelmeta().custom_metadata_map["character"]
        self._characters = ["", *listed.splitlines(), " "]

    def read(self, crops: Sequence[np.ndarray]) -> list[Reading]:
        if not self._on_gpu:  # In a batch, 8-bit rounding would depend on the other lines.
            return [self._skim(crop) or self._read_batch([crop])[0] for crop in crops]
        order = sorted(range(len(crops)), key=lambda at: _width(crops[at]))
        read: dict[int, Reading] = {}
        for start in range(0, len(order), _LINES_A_BATCH):
            batch = order[start : start + _LINES_A_BATCH]
            read.update(zip(batch, self._read_batch([crops[at] for at in batch]), strict=True))
        return [read[at] for at in range(len(crops))]

    def lattice(self, crop: np.ndarray, stretch: float) -> Lattice:
        [chances] = self._chances([crop], [_width(crop, stretch)], _HEIGHT_PX)
        return tuple(map(self._choices, chances))

    def release_memory(self) -> None:
        release_memory(self._session)

    def _skim(self, crop: np.ndarray) -> Reading | None:
        """Small print, read from fewer rows. None if that leaves any doubt."""
        if len(crop) > _SMALL_PRINT_PX:
            return None
        width = _width(crop)  # Any narrower, "999" may be read as "99" with full confidence.
        [chances] = self._chances([crop], [width], _SKIM_HEIGHT_PX)
        reading = self._reading(crop, width, chances)
        return reading if reading.text and not reading.skips_ink and _is_clear(chances) else None

    def _read_batch(self, crops: list[np.ndarray]) -> list[Reading]:
        widths = list(map(_width, crops))
        return list(map(self._reading, crops, widths, self._chances(crops, widths, _HEIGHT_PX)))

    def _chances(self, crops: list[np.ndarray], widths: list[int], height: int) -> np.ndarray:
        """For each crop: the chance of each character at each step."""
        padded = max(_LEAST_WIDTH_PX, *widths)
        return np.asarray(
            self._session.run(None, {"x": as_input(crops, widths, height, padded)})[0]
        )

    def _reading(self, crop: np.ndarray, width: int, chances: np.ndarray) -> Reading:
        best = chances.argmax(axis=1)
        steps = np.flatnonzero((best != _BLANK) & (np.diff(best, prepend=_BLANK) != 0))
        text = "".join(self._characters[index] for index in best[steps])
        scores = chances[steps, best[steps]].tolist()
        centres = np.minimum((steps + 0.5) * _STEP_PX / width, 1)
        inked = centres[[not char.isspace() for char in text]] * crop.shape[1] / crop.shape[0]
        letters = [score for char, score in zip(text, scores, strict=True) if char.isalpha()]
        return Reading(
            text=text.strip(),
            score=min(1.0, round(sum(scores) / max(1, len(scores)), 5)),
            weakest=min(letters, default=1),
            skips_ink=skips_ink(crop, inked.tolist()),
            centres=tuple(
                centres[len(text) - len(text.lstrip()) : len(text.rstrip())].round(4).tolist()
            ),
        )

    def _choices(self, chances: np.ndarray) -> tuple[tuple[str, float], ...]:
        likely = np.flatnonzero(chances >= math.exp(_LEAST_LOG_CHANCE))
        likeliest = likely[np.argsort(-chances[likely])[:_MOST_CHOICES]]
        return tuple((self._characters[at], round(math.log(chances[at]), 3)) for at in likeliest)


def _is_clear(chances: np.ndarray) -> bool:
    """Whether each character is clear at some step, and no other comes near at any."""
    best = chances.argmax(axis=1)
    top, space = chances[np.arange(len(best)), best], chances.shape[1] - 1
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    peaks = np.maximum.reduceat(top, starts)[~np.isin(best[starts], (_BLANK, space))]
    # A character's chance often spills over into the next step, which changes nothing.
    explained = (
        chances[step, list({_BLANK, space, *best[max(0, step - 1) : step + 2]})].sum()
        for step in np.flatnonzero(top < _CLEAR_CHANCE)
    )
    return all(chance >= _CLEAR_CHANCE for chance in (*peaks, *explained))


def _width(crop: np.ndarray, stretch: float = 1) -> int:
    width = int(_HEIGHT_PX * stretch * crop.shape[1] / crop.shape[0])
    return min(max(1, width), _MOST_WIDTH_PX)
