"""Reads crops of single lines, which are upright and BGR."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from veridical.perception.models.runtime import on_cuda, release_memory
from veridical.perception.scene import Lattice
from veridical.perception.sources.text.crops import as_input
from veridical.perception.sources.text.scripts import Reading, skips_ink

_HEIGHT_PX, _STEP_PX = 48, 8
# Small print has no more rows to give. It keeps its width: with fewer steps, characters are lost.
_SMALL_PRINT_PX, _SMALL_HEIGHT_PX = 40, 32
_LEAST_WIDTH_PX = 96  # RapidOCR pads each line to 320, which wastes most of a chart's time.
_MOST_WIDTH_PX = 9600
_LINES_A_BATCH = 16
_MOST_CHOICES, _LEAST_LOG_CHANCE = 12, -12


class Recogniser:
    def __init__(self, session: Any) -> None:
        """On a CPU it is the `quantised` model."""
        self._session, self._on_gpu = session, on_cuda(session)
        listed = session.get_modelmeta().custom_metadata_map["character"]
        self._characters = ["", *listed.splitlines(), " "]

    def read(self, crops: Sequence[np.ndarray]) -> list[Reading]:
        widths = [_width(crop) for crop in crops]
        read = {
            at: self._reading(crops[at], widths[at], chances)
            for at, chances in self._chances(crops, widths)
        }
        return [read[at] for at in range(len(crops))]

    def lattice(self, crop: np.ndarray, stretch: float) -> Lattice:
        [chances] = self._run([crop], [_width(crop, stretch)], _HEIGHT_PX)
        return tuple(map(self._choices, chances))

    def release_memory(self) -> None:
        release_memory(self._session)

    def _chances(
        self, crops: Sequence[np.ndarray], widths: list[int]
    ) -> Iterator[tuple[int, np.ndarray]]:
        """For each crop, by its index: the chance of each character at each step."""
        if not self._on_gpu:  # In a batch, 8-bit rounding would depend on the other lines.
            for at, (crop, width) in enumerate(zip(crops, widths, strict=True)):
                height = _SMALL_HEIGHT_PX if len(crop) <= _SMALL_PRINT_PX else _HEIGHT_PX
                yield at, self._run([crop], [width], height)[0]
            return
        order = sorted(range(len(crops)), key=widths.__getitem__)
        for start in range(0, len(order), _LINES_A_BATCH):
            batch = order[start : start + _LINES_A_BATCH]
            chances = self._run(
                [crops[at] for at in batch], [widths[at] for at in batch], _HEIGHT_PX
            )
            yield from zip(batch, chances, strict=True)

    def _run(self, crops: list[np.ndarray], widths: list[int], height: int) -> np.ndarray:
        pixels = as_input(crops, widths, height, max(_LEAST_WIDTH_PX, *widths))
        return np.asarray(self._session.run(None, {"x": pixels})[0])

    def _reading(self, crop: np.ndarray, width: int, chances: np.ndarray) -> Reading:
        best = chances.argmax(axis=1)
        steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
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


def _width(crop: np.ndarray, stretch: float = 1) -> int:
    width = int(_HEIGHT_PX * stretch * crop.shape[1] / crop.shape[0])
    return min(max(1, width), _MOST_WIDTH_PX)
