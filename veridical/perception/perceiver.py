"""Builds the `Scene` of an image from its bytes. No model does the same work twice."""

import hashlib
import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from cachetools import LRUCache, cached

from veridical._errors import MissingExtraError
from veridical.perception.images.decode import Picture, UnreadableImageError, decode
from veridical.perception.models.matcher import Matcher
from veridical.perception.models.runtime import Device
from veridical.perception.needs import USUAL, Needs
from veridical.perception.observe import observe
from veridical.perception.scene import Box, Detection, Quality, Region, Scene, Shade
from veridical.perception.sources.layout.insets import inset_regions
from veridical.perception.sources.objects import colours, second_look
from veridical.perception.sources.objects.base import AnyDetector
from veridical.perception.sources.objects.calibration import Candidate
from veridical.perception.sources.objects.detector import open_detector
from veridical.perception.sources.quality import flaws, statistics
from veridical.perception.sources.symbols.data import Symbols
from veridical.perception.sources.symbols.read import read_symbols
from veridical.perception.sources.text.ocr import TextReader

_LEAST_DETECTABLE_SIDE_PX = 128
_MAX_DETECTABLE_ASPECT = 3
_RECOGNISED = 0.9
_RECENT_IMAGES, _RECENT_PICTURES = 256, 2
_MAX_COLOURED = 8
_CAUTION_AT_WHOLE_LOSS = 4

_log = logging.getLogger("veridical")
_Decoded = Callable[[], Picture]


@dataclass
class _Observation:
    """What the models gave, before any threshold is applied. Wishes add to it."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    scene: Scene | None = None
    candidates: Sequence[Candidate] | None = None
    nouns: frozenset[str] = frozenset()
    """What an open-vocabulary detector was asked for, to give those candidates."""
    fits_detector: bool = False
    """A miss is evidence only in the kind of picture that the detector was measured on."""
    is_colourful: bool = False
    signs: dict[str, second_look.Signs] = field(default_factory=dict)
    shades: dict[Box, tuple[Shade, ...]] = field(default_factory=dict)
    genres: tuple[tuple[str, float], ...] = ()
    with_veil: Quality | None = None
    insets: tuple[Region, ...] | None = None
    symbols: Symbols | None = None


class Perceiver:
    """A scene holds only what its own request needs, so no verdict depends on earlier ones."""

    def __init__(
        self,
        detector: str,
        device: Device,
        calibration: Path | None = None,
        bundle: Path | None = None,
    ) -> None:
        """Loads the models. With no `bundle`, their first use takes a download and an export."""
        self._recent: LRUCache[bytes, _Observation] = LRUCache(_RECENT_IMAGES)
        self._decode = cached(LRUCache(_RECENT_PICTURES), lock=threading.Lock())(decode)
        self._lock = threading.Lock()
        self._detector: AnyDetector | None = None
        self._matcher: Matcher | None = None
        try:
            self._detector = open_detector(detector, device, calibration, bundle)
            self._matcher = Matcher(device, bundle)
        except MissingExtraError as error:
            _log.warning(
                "Claims about objects can't be checked. %s, or set 'models' to a folder that "
                "`veridical models` made.",
                error,
            )
        if self._detector and not self._detector.calibration.labels:
            _log.warning(
                "No label of %s is calibrated, so what it misses stays unknown. "
                "See `veridical calibrate --help`.",
                detector,
            )
        self._reader = TextReader(device)

    def __call__(self, data: bytes, needs: Needs = USUAL, caution: float = 0) -> Scene:
        """`caution` moves the detector's thresholds, in log odds."""
        picture, key = cache(partial(self._decode, data)), hashlib.sha256(data).digest()
        with self._lock:
            seen = self._recent.setdefault(key, _Observation())
        with seen.lock:
            try:
                seen.scene = scene = seen.scene or observe(picture(), self._reader)
            except UnreadableImageError as error:
                seen.scene = scene = Scene(width=0, height=0, defect=error.defect)
            if scene.defect:
                return scene
            scene = self._with_extras(scene, needs, seen, picture)
            if self._detector is None:
                return scene.model_copy(update={"objects_sought": False})
            if not (scene.is_photo or needs.objects):
                return scene
            return self._with_objects(scene, needs, seen, picture, caution)

    def _with_extras(
        self, scene: Scene, needs: Needs, seen: _Observation, picture: _Decoded
    ) -> Scene:
        update: dict[str, object] = {}
        if (needs.genres or needs.clarity) and self._matcher and not seen.genres:
            vector = self._matcher.embed(picture().pixels)
            seen.genres = self._matcher.shares(vector, "genres")
            seen.with_veil = flaws.with_veil(scene.quality, self._matcher.logits(vector, "clarity"))
        if needs.genres:
            update["genres"] = seen.genres
        if needs.clarity and seen.with_veil:
            update["quality"] = seen.with_veil
        if needs.symbols:
            recognise = self._reader.recognise
            seen.symbols = seen.symbols or read_symbols(picture(), scene.lines, recognise)
            update["symbols"] = seen.symbols
        if needs.insets:
            if seen.insets is None:
                seen.insets = tuple(inset_regions(picture(), scene, self._matcher))
            update["regions"] = scene.regions + seen.insets
        return scene.model_copy(update=update)

    def _detect(
        self, scene: Scene, needs: Needs, seen: _Observation, picture: _Decoded
    ) -> Sequence[Candidate]:
        assert self._detector
        # All nouns are asked for anew, since one's score can depend on the others.
        if seen.candidates is None or (self._detector.labels is None and needs.nouns != seen.nouns):
            seen.candidates = self._detector.detect(picture(), sorted(needs.nouns))
            seen.nouns, seen.is_colourful = needs.nouns, statistics.is_colourful(picture().pixels)
            seen.fits_detector = scene.is_photo and fits_detector(
                picture(), seen.is_colourful, seen.candidates
            )
        return seen.candidates

    def _with_objects(
        self, scene: Scene, needs: Needs, seen: _Observation, picture: _Decoded, caution: float
    ) -> Scene:
        assert self._detector
        candidates = self._detect(scene, needs, seen, picture)
        loss = scene.quality.loss if scene.is_photo else 0
        misses_count = seen.fits_detector and loss < 1
        # Squared, since many a good photo has a slight flaw.
        caution += _CAUTION_AT_WHOLE_LOSS * loss**2
        calibration = self._detector.calibration.with_caution(caution)
        doubtful = calibration.doubtful(candidates) if misses_count else {}
        looked = {}
        for label in sorted(needs.doubts & set(doubtful)) if self._matcher else ():
            if label not in seen.signs and self._matcher:
                seen.signs[label] = second_look.second_look(
                    picture(), doubtful[label], self._detector, self._matcher
                )
            looked[label] = calibration.rescored(seen.signs[label])
        objects, ceilings = calibration.read(
            candidates, looked, scene.width * scene.height, scene.is_photo
        )
        if takes_nouns := self._detector.labels is None:  # What wasn't asked for wasn't missed.
            ceilings = tuple(each for each in ceilings if each.label in seen.nouns)
        if seen.is_colourful and loss < flaws.HALF_LOST:
            objects = _coloured(objects, needs, seen, picture)
        return scene.model_copy(
            update={
                "objects": objects,
                "ceilings": ceilings if misses_count else (),
                "doubtful": frozenset(doubtful),
                "takes_nouns": takes_nouns,
            }
        )


def _coloured(
    objects: Sequence[Detection], needs: Needs, seen: _Observation, picture: _Decoded
) -> tuple[Detection, ...]:
    wanted = [each for each in objects if each.label in needs.colours][:_MAX_COLOURED]
    for box in {each.box for each in wanted} - set(seen.shades):
        seen.shades[box] = colours.shades(picture(), box)
    return tuple(
        each.model_copy(update={"shades": seen.shades[each.box]}) if each in wanted else each
        for each in objects
    )


def fits_detector(photo: Picture, is_colourful: bool, candidates: Sequence[Candidate]) -> bool:
    """Whether a photo is of the kind in which a miss is evidence."""
    return (
        not photo.has_more_frames
        and min(photo.size) >= _LEAST_DETECTABLE_SIDE_PX
        and max(photo.size) <= _MAX_DETECTABLE_ASPECT * min(photo.size)
        and (is_colourful or any(each.score >= _RECOGNISED for each in candidates))
    )
