"""Builds the `Scene` of an image from its bytes."""

import hashlib
import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from cachetools import LRUCache

from veridical._errors import MissingExtraError
from veridical.perception import closer, colours, look, quality
from veridical.perception.calibration import Candidate
from veridical.perception.decode import CorruptImageError, NotAnImageError, Picture, decode
from veridical.perception.detector import open_detector
from veridical.perception.detectors.base import AnyDetector
from veridical.perception.insets import inset_regions
from veridical.perception.matcher import Matcher
from veridical.perception.ocr import TextReader
from veridical.perception.plots.read import read_plot
from veridical.perception.regions import text_regions
from veridical.perception.runtime import Device
from veridical.perception.scene import Detection, Quality, Scene, TextLine
from veridical.perception.symbols.read import read_symbols
from veridical.perception.wish import USUAL, Wish

_LEGIBLE_HEIGHT_PX = 10
_LEAST_DETECTABLE_SIDE_PX = 128
_MAX_DETECTABLE_ASPECT = 3
_RECOGNISED = 0.9
_RECENT_IMAGES = 128
_MAX_COLOURED = 8
_CAUTION_AT_WHOLE_LOSS = 4
_HALF_LOST = 0.5
_SURE_IN_POOR_PRINT = 0.99

_log = logging.getLogger("veridical")


@dataclass
class _Observation:
    """What the models gave, before any threshold is applied. Wishes add to it."""

    scene: Scene
    candidates: Sequence[Candidate] = ()
    nouns: frozenset[str] = frozenset()
    """What an open-vocabulary detector was asked for, to give those candidates."""
    fits_detector: bool = False
    """A miss is evidence only in the kind of picture that the detector was measured on."""
    is_colourful: bool = False
    signs: dict[str, closer.Signs] = field(default_factory=dict)
    with_veil: Quality | None = None
    insets_sought: bool = False


class Perceiver:
    def __init__(self, detector: str, device: Device, calibration: Path | None = None) -> None:
        """Loads the models. On first use that takes a download and an export."""
        self._recent: LRUCache[bytes, _Observation] = LRUCache(_RECENT_IMAGES)
        self._lock = threading.Lock()
        self._detector: AnyDetector | None = None
        self._matcher: Matcher | None = None
        try:
            self._detector = open_detector(detector, device, calibration)
            self._matcher = Matcher(device)
        except MissingExtraError as error:
            _log.warning("Claims about objects can't be checked. %s", error)
        if self._detector and not self._detector.calibration.labels:
            _log.warning(
                "No label of %s is calibrated, so what it misses stays unknown. "
                "See `veridical calibrate --help`.",
                detector,
            )
        self._reader = TextReader(device)

    def __call__(self, data: bytes, wish: Wish = USUAL, caution: float = 0) -> Scene:
        """`caution` moves the detector's thresholds, in log odds."""
        picture = cache(partial(decode, data))
        with self._lock:
            key = hashlib.sha256(data).digest()
            if key not in self._recent:
                self._recent[key] = self._observe(picture)
            seen = self._recent[key]
            if seen.scene.defect:
                return seen.scene
            self._grant(wish, seen, picture)
            return self._with_objects(wish, seen, picture, caution)

    def _grant(self, wish: Wish, seen: _Observation, picture: Callable[[], Picture]) -> None:
        if wish.genres and self._matcher and not seen.scene.genres:
            [vector] = self._matcher.embed([picture().pixels])
            genres = self._matcher.shares(vector, "genres")
            seen.scene = seen.scene.model_copy(update={"genres": genres})
        if wish.clarity and self._matcher and seen.fits_detector and not seen.with_veil:
            [vector] = self._matcher.embed([picture().pixels])
            logits = self._matcher.logits(vector, "clarity")
            seen.with_veil = quality.with_veil(seen.scene.quality, logits)
        if wish.symbols and not seen.scene.symbols:
            symbols = read_symbols(picture(), seen.scene.lines, self._reader.recognise)
            seen.scene = seen.scene.model_copy(update={"symbols": symbols})
        if wish.insets and not seen.insets_sought:
            regions = (*seen.scene.regions, *inset_regions(picture(), seen.scene, self._matcher))
            seen.scene = seen.scene.model_copy(update={"regions": regions})
            seen.insets_sought = True
        if self._detector and seen.scene.takes_nouns and wish.nouns != seen.nouns:
            # All are asked for anew, since one noun's score can depend on the others.
            seen.candidates = self._detector.detect(picture(), sorted(wish.nouns))
            seen.nouns = wish.nouns
        if self._detector and self._matcher and seen.fits_detector:
            doubtful = self._detector.calibration.doubtful(seen.candidates)
            for label in wish.doubts & set(doubtful) - set(seen.signs):
                seen.signs[label] = closer.second_look(
                    picture(), doubtful[label], self._detector, self._matcher
                )

    def _with_objects(
        self, wish: Wish, seen: _Observation, picture: Callable[[], Picture], caution: float
    ) -> Scene:
        scene = seen.scene
        if self._detector is None:
            return scene
        measured = (wish.clarity and seen.with_veil) or scene.quality
        loss = measured.loss if scene.is_photo else 0
        # Squared, since many a good photo has a slight flaw.
        caution += _CAUTION_AT_WHOLE_LOSS * loss**2
        calibration = self._detector.calibration.with_caution(caution)
        # Only the looks that this wish asks for count, so a verdict never depends on earlier ones.
        looked = {k: calibration.rescored(seen.signs[k]) for k in wish.doubts & set(seen.signs)}
        objects, ceilings = calibration.read(
            seen.candidates, looked, scene.width * scene.height, scene.is_photo
        )
        if scene.takes_nouns:  # What wasn't asked for wasn't missed.
            ceilings = tuple(each for each in ceilings if each.label in seen.nouns)
        shows_colour = seen.is_colourful and loss < _HALF_LOST
        wanted = [each for each in objects if each.label in wish.colours and shows_colour]

        def coloured(thing: Detection) -> Detection:
            if thing not in wanted[:_MAX_COLOURED]:
                return thing
            return thing.model_copy(update={"shades": colours.shades(picture(), thing.box)})

        update: dict[str, object] = {"objects": tuple(map(coloured, objects)), "quality": measured}
        if seen.fits_detector and loss < 1:
            doubtful = frozenset(calibration.doubtful(seen.candidates))
            update |= {"ceilings": ceilings, "doubtful": doubtful}
        return scene.model_copy(update=update)

    def _observe(self, decoded: Callable[[], Picture]) -> _Observation:
        try:
            picture = decoded()
        except (CorruptImageError, NotAnImageError):
            return _Observation(Scene(width=0, height=0, defect="corrupt"))
        width, height = picture.size
        if not picture.has_more_frames and (defect := look.defect(picture.pixels)):
            return _Observation(Scene(width=width, height=height, defect=defect))

        is_photo, is_colourful = look.is_photo(picture.pixels), look.is_colourful(picture.pixels)
        candidates = self._detector.detect(picture) if self._detector else []
        measured = quality.measure(picture.pixels)
        lines = self._reader.read(picture, is_photo)
        if measured.print_loss >= _HALF_LOST:
            lines = tuple(map(_doubted, lines))
        legible = _LEGIBLE_HEIGHT_PX * height / picture.pixels.height
        scene = Scene(
            width=width,
            height=height,
            is_photo=is_photo,
            quality=measured,
            objects_sought=self._detector is not None,
            takes_nouns=self._detector is not None and self._detector.labels is None,
            lines=lines,
            plot=None
            if is_photo or measured.print_loss >= _HALF_LOST
            else read_plot(picture, lines),
            regions=text_regions(picture, lines, is_photo),
            # In a photo, OCR overlooks much that a VLM reads: slanted, small or ornate text.
            text_complete=bool(lines)
            and not (is_photo or picture.has_more_frames or measured.print_loss)
            and all(line.sure and line.box[3] - line.box[1] >= legible for line in lines),
        )
        fits = is_photo and measured.loss < 1 and fits_detector(picture, is_colourful, candidates)
        return _Observation(scene, candidates, fits_detector=fits, is_colourful=is_colourful)


def _doubted(line: TextLine) -> TextLine:
    return line.model_copy(update={"sure": line.score >= _SURE_IN_POOR_PRINT})


def fits_detector(photo: Picture, is_colourful: bool, candidates: Sequence[Candidate]) -> bool:
    """Whether a photo is of the kind in which a miss is evidence."""
    return (
        not photo.has_more_frames
        and min(photo.size) >= _LEAST_DETECTABLE_SIDE_PX
        and max(photo.size) <= _MAX_DETECTABLE_ASPECT * min(photo.size)
        and (is_colourful or any(each.score >= _RECOGNISED for each in candidates))
    )
