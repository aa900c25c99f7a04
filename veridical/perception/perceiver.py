"""Builds the `Scene` of an image from its bytes."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from typing import NamedTuple

from cachetools import LRUCache

from veridical._errors import MissingExtraError
from veridical.perception import look
from veridical.perception.calibration import Candidate
from veridical.perception.decode import CorruptImageError, NotAnImageError, decode
from veridical.perception.detector import Detector
from veridical.perception.matcher import Matcher
from veridical.perception.ocr import TextReader
from veridical.perception.runtime import Device
from veridical.perception.scene import Scene
from veridical.perception.wish import USUAL, Wish

_LEGIBLE_HEIGHT_PX = 10
_LEAST_DETECTABLE_SIDE_PX = 128
_MAX_DETECTABLE_ASPECT = 3
_RECOGNISED = 0.9
_RECENT_IMAGES = 128

_log = logging.getLogger("veridical")


class _Observation(NamedTuple):
    """What the models gave, before any threshold is applied."""

    scene: Scene
    candidates: Sequence[Candidate] = ()
    fits_detector: bool = False
    """A miss is evidence only in the kind of picture that the detector was measured on."""


class Perceiver:
    def __init__(self, detector: str, device: Device) -> None:
        """Loads the models. On first use that takes a download and an export."""
        self._recent: LRUCache[bytes, _Observation] = LRUCache(_RECENT_IMAGES)
        self._lock = threading.Lock()
        self._detector: Detector | None = None
        self._matcher: Matcher | None = None
        try:
            self._detector = Detector(detector, device)
            self._matcher = Matcher(device)
        except MissingExtraError as error:
            _log.warning("Claims about objects can't be checked. %s", error)
        if self._detector and not self._detector.calibration.labels:
            _log.warning("%s isn't calibrated, so what it misses stays unknown.", detector)
        self._reader = TextReader(cuda=bool(self._detector and self._detector.on_cuda))

    def __call__(self, data: bytes, wish: Wish = USUAL, caution: float = 0) -> Scene:
        """`caution` moves the detector's thresholds, in log odds."""
        with self._lock:
            key = hashlib.sha256(data).digest()
            if key not in self._recent:
                self._recent[key] = self._observe(data)
            scene, candidates, fits_detector = self._recent[key]
        if wish.genres and self._matcher and not scene.defect:
            [vector] = self._matcher.embed([decode(data).pixels])
            scene = scene.model_copy(update={"genres": self._matcher.shares(vector, "genres")})
        if self._detector is None or scene.defect:
            return scene
        calibration = self._detector.calibration.with_caution(caution)
        objects = calibration.detections(candidates, scene.is_photo)
        ceilings = calibration.ceilings(candidates, scene.width * scene.height)
        return scene.model_copy(
            update={"objects": objects, "ceilings": ceilings if fits_detector else ()}
        )

    def _observe(self, data: bytes) -> _Observation:
        try:
            picture = decode(data)
        except (CorruptImageError, NotAnImageError):
            return _Observation(Scene(width=0, height=0, defect="corrupt"))
        width, height = picture.size
        if not picture.has_more_frames and (defect := look.defect(picture.pixels)):
            return _Observation(Scene(width=width, height=height, defect=defect))

        is_photo = look.is_photo(picture.pixels)
        candidates = self._detector.detect(picture) if self._detector else []
        lines = self._reader.read(picture, is_photo)
        legible = _LEGIBLE_HEIGHT_PX * height / picture.pixels.height
        scene = Scene(
            width=width,
            height=height,
            is_photo=is_photo,
            objects_sought=self._detector is not None,
            lines=lines,
            # In a photo, OCR overlooks much that a VLM reads: slanted, small or ornate text.
            text_complete=bool(lines)
            and not (is_photo or picture.has_more_frames)
            and all(line.sure and line.box[3] - line.box[1] >= legible for line in lines),
        )
        fits_detector = (
            is_photo
            and not picture.has_more_frames
            and min(picture.size) >= _LEAST_DETECTABLE_SIDE_PX
            and max(picture.size) <= _MAX_DETECTABLE_ASPECT * min(picture.size)
            and (
                any(c.score >= _RECOGNISED for c in candidates) or look.is_colourful(picture.pixels)
            )
        )
        return _Observation(scene, candidates, fits_detector)
