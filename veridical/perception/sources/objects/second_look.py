"""A second look at the likeliest place for a thing that the first look left in doubt."""

import math
from typing import NamedTuple

import numpy as np

from veridical.perception import boxes
from veridical.perception.images.decode import Picture
from veridical.perception.models.matcher import Matcher
from veridical.perception.scene import Box
from veridical.perception.sources.objects.base import AnyDetector
from veridical.perception.sources.objects.calibration import Candidate

_ZOOM_SIDE_PX = 320
_LEAST_CROP_PX = 48


class Signs(NamedTuple):
    """Each in log odds."""

    first: float
    zoom: float
    """The detector's score on an enlarged crop."""
    match: float
    """How much better the crop fits this label than any other, by the image-text model."""


def second_look(
    picture: Picture, best: Candidate, detector: AnyDetector, matcher: Matcher
) -> Signs:
    box = picture.to_reduced(best.box)
    wide = picture.pixels.crop(_square(box, 3, picture.pixels.size))
    again = detector.detect(Picture(wide, wide.size, False), (), _ZOOM_SIDE_PX)
    zoom = max((found.score for found in again if found.label == best.label), default=0)
    vector = matcher.embed(picture.pixels.crop(_square(box, 1.2, picture.pixels.size)))
    logits = matcher.logits(vector, "things")
    match = logits.pop(best.label) - float(np.logaddexp.reduce(list(logits.values())))
    return Signs(_log_odds(best.score), _log_odds(zoom), max(-8.0, min(match, 5.0)))


def _square(box: Box, times: float, size: tuple[int, int]) -> Box:
    half = max(box[2] - box[0], box[3] - box[1], _LEAST_CROP_PX) * times / 2
    x, y = map(round, boxes.centre(box))
    return boxes.grown((x, y, x, y), round(half), size)


def _log_odds(score: float) -> float:
    score = min(max(score, 0.001), 0.999)
    return math.log(score / (1 - score))
