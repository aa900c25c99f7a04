"""Fits a detector's thresholds to labelled photos, and tests them on others."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from statistics import median
from typing import NamedTuple

from veridical._errors import InputError
from veridical.benchmarks.items import Row, Source
from veridical.benchmarks.reporting import stats
from veridical.benchmarks.reporting.results import Figure
from veridical.perception.boxes import overlap
from veridical.perception.images.decode import decode
from veridical.perception.sources.objects.base import FAINTEST, AnyDetector, our_spelling
from veridical.perception.sources.objects.calibration import (
    SAME_OBJECT_OVERLAP,
    Calibration,
    Candidate,
)
from veridical.perception.sources.objects.source import fits_detector
from veridical.perception.sources.quality import statistics
from veridical.reasoning.reader.tagger import Reader
from veridical.reasoning.text.question import Question
from veridical.reasoning.text.statements.forms import Count

LEAST_PHOTOS_A_LABEL = 3
_LEAST_ABSENT_A_PHOTO = 3
_WORST_LABEL_TIMES_TARGET = 3
_STEP = 0.0001
_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}


@dataclass
class Photo:
    name: str
    source: Source
    has: dict[str, bool] = field(default_factory=dict)
    """For each label that is known to be there, or known not to be."""
    counts: dict[str, int] = field(default_factory=dict)


class Sighting(NamedTuple):
    photo: Photo
    candidates: Sequence[Candidate]
    area: int

    def scores(self, label: str) -> list[float]:
        """Of the separate things of a label, the best first."""
        kept: list[Candidate] = []
        for each in sorted(self.candidates, key=lambda each: -each.score):
            if each.label == label and all(
                overlap(each.box, other.box) < SAME_OBJECT_OVERLAP for other in kept
            ):
                kept.append(each)
        return [each.score for each in kept]

    def score(self, label: str, rank: int = 0) -> float:
        return next(iter(self.scores(label)[rank:]), 0)


class Fit(NamedTuple):
    calibration: Calibration
    notes: list[str]
    """What the data couldn't settle."""


class Rates(NamedTuple):
    caught: Figure
    false_alarms: Figure


def photos_of(rows: Sequence[Row], reader: Reader) -> list[Photo]:
    """One for each image, in an order that is mixed but repeats."""
    photos: dict[str, Photo] = {}
    counted: dict[str, Photo] = {}
    for row in rows:
        if len(row.images) != 1:
            continue
        name = row.picture or row.id
        photo = photos.setdefault(name, Photo(name, row.images[0]))
        truth = _TRUTHS.get((row.truth or "").lower().strip(" ."))
        if row.counts is not None:
            counted[name] = photo
            for label, count in row.counts.items():
                photo.has[our_spelling(label)] = True
                if label not in row.uncounted:
                    photo.counts[our_spelling(label)] = count
        elif truth is not None and (asked := _asked_for(row.question, reader)):
            photo.has[asked] = truth
    _add_absent(list(counted.values()))
    usable = [photos[name] for name in sorted(photos) if photos[name].has]
    if not usable:
        raise InputError(
            "No row has one image and labels. Give rows with 'counts', or questions such as "
            "'Is there a dog?' with a 'truth' of yes or no."
        )
    Random(0).shuffle(usable)
    return usable


def _asked_for(question: str, reader: Reader) -> str | None:
    """The label, if the question asks just whether there is one."""
    claim = Question(question, reader=reader).goal.if_yes
    if not isinstance(claim, Count) or claim != Count(claim.kind):
        return None
    return claim.kind.name if claim.kind.includes == (claim.kind.name,) else None


def _add_absent(photos: Sequence[Photo]) -> None:
    """Those that most often go with what is there. The rest are too easy to fit a threshold to."""
    together: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for photo in photos:
        present = [label for label, there in photo.has.items() if there]
        for label in present:
            together[label].update(present)
    for photo in photos:
        present = [label for label, there in photo.has.items() if there]
        ranked = sorted(
            (-sum(together[other][label] for other in present), -together[label][label], label)
            for label in together.keys() - photo.has.keys()
        )
        for *_, label in ranked[: max(_LEAST_ABSENT_A_PHOTO, len(present))]:
            photo.has[label] = False


def sight(photo: Photo, detector: AnyDetector) -> Sighting | None:
    """None where the guard would rule nothing out, or the detector knows none of the labels."""
    known = photo.has if detector.labels is None else detector.labels
    has = {label: there for label, there in photo.has.items() if label in known}
    try:
        picture = decode(photo.source())
    except InputError as error:
        raise InputError(f"{photo.name}: {error} (mend that image, or remove its row)") from error
    if not has or not statistics.is_photo(picture.pixels):
        return None
    found = detector.detect(picture, sorted(has))
    recognised = () if detector.labels is None else found  # The guard decides before it has nouns.
    if not fits_detector(picture, statistics.is_colourful(picture.pixels), recognised):
        return None
    own = Photo(photo.name, photo.source, has, {k: n for k, n in photo.counts.items() if k in has})
    return Sighting(own, [each for each in found if each.label in has], math.prod(picture.size))


def fit(sightings: Sequence[Sighting], target: float) -> Fit:
    """Each threshold by itself contradicts at most `target` of the right answers that it judges."""
    present: defaultdict[str, list[float]] = defaultdict(list)
    absent: list[float] = []
    surplus: list[float] = []
    for each in sightings:
        for label, there in each.photo.has.items():
            (present[label] if there else absent).append(each.score(label))
        surplus += [each.score(label, count) for label, count in each.photo.counts.items()]
    covered = {
        label: scores
        for label, scores in present.items()
        if len(scores) >= LEAST_PHOTOS_A_LABEL and median(scores) > 0
    }
    there_scores = [score for scores in covered.values() for score in scores]
    needed, unmeasured, notes = math.ceil(1 / target) - 1, Calibration(), []
    enough = f"A target of {target:.1%} takes {needed} in the fitted half"
    more = "Give more photos, or raise --false-alarms."
    if max(len(there_scores), len(absent)) < needed:
        raise InputError(
            f"Too little to fit: {len(there_scores)} present and {len(absent)} absent things. "
            f"{enough}. {more}"
        )

    low, high = _edge(sorted(there_scores), target), _above(absent, target)
    if low is None:
        notes.append(
            f"No miss is evidence: labels in {LEAST_PHOTOS_A_LABEL} photos or more gave "
            f"{len(there_scores)} present things. {enough}. {more}"
        )
    elif low < FAINTEST:
        notes.append(
            "No miss is evidence: the detector misses too many things outright. Raise "
            "--false-alarms, or try another detector."
        )
    if high is None:
        high = max(unmeasured.sure_from, _above(absent, 1 / (len(absent) + 1)) or 0)
        notes.append(f"sure_from isn't fitted: {len(absent)} absent things. {enough}. {more}")
    labels = []
    if low is not None and low >= FAINTEST:
        if low > high:  # Any threshold between them meets the target on both sides.
            low = high = (low + high) / 2
        low = math.floor(low / _STEP) * _STEP
        labels = [label for label, scores in covered.items() if _is_found(scores, low, target)]
    else:
        low = unmeasured.absent_below
    high = max(high, low)
    further = _above(surplus, target) or unmeasured.further_sure_from
    calibration = Calibration(
        absent_below=round(low, 4),
        possible_from=round(min(low, unmeasured.possible_from), 4),
        sure_from=round(high, 4),
        further_sure_from=round(max(high, further), 4),
        labels=sorted(labels),
    )
    return Fit(calibration, notes)


def _edge(worst_first: Sequence[float], target: float) -> float | None:
    """A new score is worse than the k-th worst of n with a chance of k / (n + 1) at most."""
    k = int(target * (len(worst_first) + 1) + 1e-9)
    return worst_first[k - 1] if k else None


def _above(scores: Iterable[float], target: float) -> float | None:
    edge = _edge(sorted(scores, reverse=True), target)
    return None if edge is None else min(1, max(edge, FAINTEST) + _STEP)


def _is_found(scores: Sequence[float], threshold: float, target: float) -> bool:
    """False for a label that has far more than its share of the misses."""
    misses = sum(score < threshold for score in scores)
    return misses <= max(1, _WORST_LABEL_TIMES_TARGET * target * len(scores))


def rates(sightings: Sequence[Sighting], calibration: Calibration) -> dict[str, Rates]:
    """By answer to "Is there one?": how often it is contradicted when wrong, and when right."""
    against: defaultdict[tuple[str, bool], list[bool]] = defaultdict(list)
    for photo, candidates, area in sightings:
        objects, ceilings = calibration.read(candidates, {}, area, is_photo=True)
        ruled_out = {each.label for each in ceilings} - {each.label for each in objects}
        sure = {each.label for each in objects if each.sure}
        for label, there in photo.has.items():
            if label in calibration.labels:
                against["yes", there].append(label in ruled_out)
            against["no", not there].append(label in sure)
    return {
        answer: Rates(stats.share(against[answer, False]), stats.share(against[answer, True]))
        for answer in ("yes", "no")
    }
