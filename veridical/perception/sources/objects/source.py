"""The things in a picture, and how many more the detector may have missed."""

from collections.abc import Sequence

from veridical.perception.images.decode import Picture
from veridical.perception.models.matcher import Matcher
from veridical.perception.scene import Scene
from veridical.perception.sources.base import Context, Facts
from veridical.perception.sources.objects.base import AnyDetector
from veridical.perception.sources.objects.calibration import Candidate
from veridical.perception.sources.objects.second_look import Signs, second_look
from veridical.perception.sources.quality.source import is_colourful

_LEAST_DETECTABLE_SIDE_PX = 128
_MAX_DETECTABLE_ASPECT = 3
_CHARACTERS_OF_A_PAGE = 1000
"""A scan's grain makes it pass for a photo."""
_RECOGNISED = 0.9
_CAUTION_AT_WHOLE_LOSS = 4


def objects(scene: Scene, context: Context) -> Facts:
    needs, detector, matcher = context.needs, context.models.detector, context.models.matcher
    if detector is None:
        return {"objects_sought": False}
    is_a_page = sum(len(line.text) for line in scene.lines if line.sure) >= _CHARACTERS_OF_A_PAGE
    if not (needs.objects or (scene.is_photo and not is_a_page)):
        return {}
    takes_nouns = detector.labels is None
    # Other nouns take a run of their own, since one's score can depend on the others.
    nouns = tuple(sorted(needs.nouns)) if takes_nouns else ()
    candidates, fits = context.once(
        ("objects", nouns),
        lambda: _detect(detector, context.picture(), nouns, is_colourful(context)),
    )
    loss = scene.quality.loss if scene.is_photo else 0
    misses_count = scene.is_photo and fits and loss < 1
    # Squared, since many a good photo has a slight flaw.
    caution = context.caution + _CAUTION_AT_WHOLE_LOSS * loss**2
    calibration = detector.calibration.with_caution(caution)
    doubtful = calibration.doubtful(candidates) if misses_count else {}
    looked = {
        label: calibration.rescored(_look_again(context, doubtful[label], detector, matcher))
        for label in sorted(needs.doubts & set(doubtful))
        if matcher
    }
    found, ceilings = calibration.read(
        candidates, looked, scene.width * scene.height, scene.is_photo
    )
    if takes_nouns:  # What wasn't asked for wasn't missed.
        ceilings = tuple(each for each in ceilings if each.label in nouns)
    return {
        "objects": found,
        "ceilings": ceilings if misses_count else (),
        "doubtful": frozenset(doubtful),
        "takes_nouns": takes_nouns,
    }


def fits_detector(photo: Picture, is_colourful: bool, candidates: Sequence[Candidate]) -> bool:
    """Whether a photo is of the kind that the detector was measured on, so a miss is evidence."""
    return (
        not photo.has_more_frames
        and min(photo.size) >= _LEAST_DETECTABLE_SIDE_PX
        and max(photo.size) <= _MAX_DETECTABLE_ASPECT * min(photo.size)
        and (is_colourful or any(each.score >= _RECOGNISED for each in candidates))
    )


def _detect(
    detector: AnyDetector, picture: Picture, nouns: Sequence[str], has_colour: bool
) -> tuple[list[Candidate], bool]:
    candidates = detector.detect(picture, nouns)
    return candidates, fits_detector(picture, has_colour, candidates)


def _look_again(
    context: Context, best: Candidate, detector: AnyDetector, matcher: Matcher
) -> Signs:
    return context.once(
        ("second look", best), lambda: second_look(context.picture(), best, detector, matcher)
    )
