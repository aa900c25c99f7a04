"""Turns a detector's raw scores into what is sure, what is possible and what is absent."""

import math
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import NamedTuple, Self

from veridical.perception.scene import Box, Ceiling, Detection

_SAME_OBJECT_OVERLAP = 0.7
_SMALL_AREA_SHARE = 0.01
_CROWD = 4
_SURE_OUTSIDE_PHOTOS = 0.99


class Candidate(NamedTuple):
    label: str
    score: float
    box: Box


@dataclass(frozen=True)
class Calibration:
    """The defaults are for a detector that nobody measured: what it misses stays unknown."""

    absent_below: float = 0.05
    possible_from: float = 0.05
    sure_from: float = 0.97
    further_sure_from: float = 0.99
    """For the second and later things of a label, which may be the first one seen again."""
    labels: Sequence[str] = ()
    """Those for which a miss is evidence."""

    @classmethod
    def of(cls, detector: str) -> Self:
        table = files(__package__).joinpath("calibration.toml").read_text(encoding="utf-8")
        return cls(**tomllib.loads(table).get(detector, {}))

    def with_caution(self, log_odds: float) -> Self:
        """With more, it takes a higher score to be sure of a thing, and a lower to rule it out."""
        absent_below = _moved(self.absent_below, -log_odds)
        return replace(
            self,
            absent_below=absent_below,
            possible_from=max(absent_below, _moved(self.possible_from, -log_odds)),
            sure_from=_moved(self.sure_from, log_odds),
            further_sure_from=_moved(self.further_sure_from, log_odds),
        )

    def detections(self, candidates: Iterable[Candidate], is_photo: bool) -> tuple[Detection, ...]:
        found: list[Detection] = []
        for label, score, box in sorted(candidates, key=lambda candidate: -candidate.score):
            if score < self.possible_from:
                break
            earlier = [other.box for other in found if other.sure and other.label == label]
            needed = self.further_sure_from if earlier else self.sure_from
            sure = score >= (needed if is_photo else _SURE_OUTSIDE_PHOTOS) and all(
                _overlap(box, other) < _SAME_OBJECT_OVERLAP for other in earlier
            )
            found.append(Detection(label=label, score=score, box=box, sure=sure))
        return tuple(found)

    def ceilings(self, candidates: Sequence[Candidate], image_area: int) -> tuple[Ceiling, ...]:
        found = []
        for label in self.labels:
            hints = [c for c in candidates if c.label == label and c.score >= self.absent_below]
            areas = [_area(hint.box) for hint in hints if hint.score >= self.possible_from]
            if not hints:
                found.append(Ceiling(label=label, missed=0))
            elif areas:
                # Where things are small or many, the detector misses some.
                hard = len(areas) > _CROWD or min(areas) < _SMALL_AREA_SHARE * image_area
                found.append(Ceiling(label=label, missed=2 + len(areas) // 2 if hard else 0))
        return tuple(found)


def _moved(score: float, log_odds: float) -> float:
    return score / (score + (1 - score) * math.exp(-log_odds))


def _area(box: Box) -> int:
    return max(0, box[2] - box[0]) * max(0, box[3] - box[1])


def _overlap(a: Box, b: Box) -> float:
    """The share of the smaller box that lies in the other."""
    common = (max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
    return _area(common) / max(1, min(_area(a), _area(b)))
