"""Builds the `Scene` of an image from its bytes. No model does the same work twice."""

import logging
import threading
from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached

from veridical._errors import MissingExtraError
from veridical.perception.images.decode import Picture, decode
from veridical.perception.images.digest import digest
from veridical.perception.models.matcher import Matcher
from veridical.perception.models.runtime import Device
from veridical.perception.needs import USUAL, Needs
from veridical.perception.pdf import is_pdf, render
from veridical.perception.pdf.source import page, page_ticks, rest
from veridical.perception.progress import CURRENT, Progress
from veridical.perception.scene import Scene
from veridical.perception.sources.base import Context, Models, Source
from veridical.perception.sources.colours import colours
from veridical.perception.sources.genres import genres
from veridical.perception.sources.ink import ink
from veridical.perception.sources.layout.source import insets, regions
from veridical.perception.sources.objects.base import AnyDetector
from veridical.perception.sources.objects.detector import open_detector
from veridical.perception.sources.objects.source import objects
from veridical.perception.sources.plots.source import plot
from veridical.perception.sources.quality.source import clarity, quality
from veridical.perception.sources.symbols.source import symbols
from veridical.perception.sources.text.closeups import closeups
from veridical.perception.sources.text.ocr import TextReader
from veridical.perception.sources.text.source import text
from veridical.perception.sources.ticks import ticks

SOURCES: tuple[Source, ...] = (
    quality,
    text,
    closeups,
    ticks,
    ink,
    plot,
    regions,
    insets,
    symbols,
    genres,
    clarity,
    objects,
    colours,
)
"""Each may read what those before it found."""
PDF_SOURCES: tuple[Source, ...] = (page, rest, closeups, page_ticks, ink)

_RECENT_IMAGES, _RECENT_PICTURES = 256, 2
_KEPT_OF_AN_IMAGE = 128

_log = logging.getLogger("veridical")


@dataclass
class _Recent:
    """What the sources have worked out about one image."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    kept: LRUCache[Hashable, Any] = field(default_factory=lambda: LRUCache(_KEPT_OF_AN_IMAGE))


class Perceiver:
    """A scene holds only what its own request needs, so no verdict depends on earlier ones."""

    def __init__(
        self,
        detector: str,
        device: Device,
        calibration: Path | None = None,
        bundle: Path | None = None,
    ) -> None:
        """Loads OCR, which is all that a PDF needs."""
        self._models = Models(TextReader(device))
        self._load = partial(_load, detector, device, calibration, bundle)
        self._loading = threading.Lock()
        self.sees_pictures = False
        self._recent: LRUCache[Hashable, _Recent] = LRUCache(_RECENT_IMAGES)
        self._decode = cached(LRUCache(_RECENT_PICTURES), lock=threading.Lock())(_picture)
        self._lock = threading.Lock()

    def load_for_pictures(self) -> None:
        """Once. With no `bundle`, the first use of these models takes a download and an export."""
        with self._loading:
            if not self.sees_pictures:
                self._models = Models(self._models.reader, *self._load())
                self.sees_pictures = True

    def __call__(self, data: bytes, needs: Needs = USUAL, caution: float = 0) -> Scene:
        """`caution` moves the detector's thresholds, in log odds."""
        number = needs.page if is_pdf(data) else None
        if number is None:
            self.load_for_pictures()
        picture, key = cache(partial(self._decode, data, number)), (digest(data), number)
        with self._lock:
            recent = self._recent.setdefault(key, _Recent())
        progress = CURRENT.get() or Progress()
        context = Context(data, needs, caution, self._models, picture, recent.kept, progress)
        scene = Scene(width=0, height=0)
        with recent.lock:
            for source in SOURCES if number is None else PDF_SOURCES:
                if not scene.defect and (facts := source(scene, context)):
                    scene = Scene.model_validate(dict(scene) | facts)
                    progress.reach(scene)
        return scene


def _picture(data: bytes, page: int | None) -> Picture:
    return decode(data) if page is None else render(data, page)


def _load(
    name: str, device: Device, calibration: Path | None, bundle: Path | None
) -> tuple[AnyDetector | None, Matcher | None]:
    detector = matcher = None
    try:
        detector = open_detector(name, device, calibration, bundle)
        matcher = Matcher(device, bundle)
    except MissingExtraError as error:
        _log.warning(
            "Claims about objects can't be checked. %s, or set 'models' to a folder that "
            "`veridical models` made.",
            error,
        )
    if detector and not detector.calibration.labels:
        _log.warning(
            "No label of %s is calibrated, so what it misses stays unknown. "
            "See `veridical calibrate --help`.",
            name,
        )
    return detector, matcher
