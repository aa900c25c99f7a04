"""Builds the `Scene` of an image from its bytes."""

import logging

from veridical._errors import MissingExtraError
from veridical.perception import look
from veridical.perception.decode import CorruptImageError, NotAnImageError, decode
from veridical.perception.detector import Detector
from veridical.perception.ocr import TextReader
from veridical.perception.runtime import Device
from veridical.perception.scene import Ceiling, Detection, Scene

_LEGIBLE_HEIGHT_PX = 10
_LEAST_DETECTABLE_SIDE_PX = 128
_MAX_DETECTABLE_ASPECT = 3

_log = logging.getLogger("veridical")


class Perceiver:
    def __init__(self, detector: str, device: Device) -> None:
        """Loads the models. On first use that takes a download and an export."""
        self._detector: Detector | None = None
        try:
            self._detector = Detector(detector, device)
        except MissingExtraError as error:
            _log.warning("Claims about objects can't be checked. %s", error)
        if self._detector and not self._detector.calibration.labels:
            _log.warning("%s isn't calibrated, so what it misses stays unknown.", detector)
        self._reader = TextReader(cuda=bool(self._detector and self._detector.on_cuda))

    def __call__(self, data: bytes) -> Scene:
        try:
            picture = decode(data)
        except (CorruptImageError, NotAnImageError):
            return Scene(width=0, height=0, defect="corrupt")
        width, height = picture.size
        if not picture.has_more_frames and (defect := look.defect(picture.pixels)):
            return Scene(width=width, height=height, defect=defect)

        is_photo = look.is_photo(picture.pixels)
        objects: tuple[Detection, ...] = ()
        ceilings: tuple[Ceiling, ...] = ()
        if self._detector:
            candidates = self._detector.detect(picture)
            objects = self._detector.calibration.detections(candidates, is_photo)
            # A miss is evidence only in the kind of picture that the detector was measured on.
            if (
                is_photo
                and not picture.has_more_frames
                and min(picture.size) >= _LEAST_DETECTABLE_SIDE_PX
                and max(picture.size) <= _MAX_DETECTABLE_ASPECT * min(picture.size)
                and (any(found.sure for found in objects) or look.is_colourful(picture.pixels))
            ):
                ceilings = self._detector.calibration.ceilings(candidates, width * height)

        lines = self._reader.read(picture)
        legible = _LEGIBLE_HEIGHT_PX * height / picture.pixels.height
        return Scene(
            width=width,
            height=height,
            is_photo=is_photo,
            objects_sought=self._detector is not None,
            objects=objects,
            ceilings=ceilings,
            lines=lines,
            # In a photo, OCR overlooks much that a VLM reads: slanted, small or ornate text.
            text_complete=bool(lines)
            and not (is_photo or picture.has_more_frames)
            and all(line.sure and line.box[3] - line.box[1] >= legible for line in lines),
        )
