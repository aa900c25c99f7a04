"""Reads the text in a picture."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from PIL import Image, ImageOps

from veridical._errors import ModelError
from veridical._models import checksum
from veridical.perception.images.decode import Picture
from veridical.perception.models.denormals import without_denormals
from veridical.perception.models.quantise import quantised
from veridical.perception.models.runtime import (
    Device,
    on_cuda,
    onnxruntime,
    open_session,
    thread_budget,
)
from veridical.perception.scene import Closeup, Lattice, TextLine
from veridical.perception.sources.text import crops
from veridical.perception.sources.text.finder import Finder
from veridical.perception.sources.text.recogniser import Recogniser
from veridical.perception.sources.text.scripts import may_be_foreign
from veridical.perception.sources.text.turns import Turned, Turner

Recognise = Callable[[Sequence[Image.Image]], list[tuple[str, float]]]
"""The text and its score, for each crop of one upright line."""

_In = TypeVar("_In")
_Out = TypeVar("_Out")

# Those in RapidOCR's wheel, with their checksums. It downloads other models into the same folder.
_MODELS = {
    "PP-OCRv6_det_small.onnx": "1fdd0177",
    "ch_ppocr_mobile_v2.0_cls_mobile.onnx": "41e598b3",
    "PP-OCRv6_rec_small.onnx": "45276c35",
}
_MOST_LINES = 3000
_SURE_SCORE = 0.9
_LINES_AT_ONCE_ON_A_GPU = 256
_MAX_ASPECT = 4
# For the line finder, by whether it is a photo. A screen has the smallest text.
_MOST_PIXELS = {True: 1.1e6, False: 2.2e6}
_MAX_GLYPH_AREA_SHARE = 0.04


class Text(NamedTuple):
    lines: tuple[TextLine, ...]
    """From top to bottom. One that is hard to read is knowledge too."""
    is_all_read: bool
    """False if a line was found that gave no text, or that there was no time for."""


class _View(NamedTuple):
    ends: float
    sides: float
    """Margins, in line heights."""
    stretch: float
    is_normalised: bool


_VIEWS = (_View(0.1, 0, 1, False), _View(0.2, 0.08, 1.5, False), _View(0.1, -0.06, 1.2, True))


class TextReader:
    """RapidOCR's three models, in sessions of our own, which share the cores and obey `device`."""

    def __init__(self, device: Device) -> None:
        finder, classifier, recogniser = _model_files()
        session = open_session(without_denormals(finder), device, keeps_memory=True)
        self._find, self._on_gpu = Finder(session), on_cuda(session)
        if self._on_gpu:
            session = open_session(without_denormals(recogniser), "cuda", 1)
        else:
            device = "cpu"
            session = open_session(quantised(recogniser), device, 1, keeps_memory=True)
        self._recogniser = Recogniser(session)
        session = open_session(without_denormals(classifier), device, 1)
        self._turner = Turner(session, self._recogniser)

    def recognise(self, crops: Sequence[Image.Image]) -> list[tuple[str, float]]:
        read = self._spread(self._recogniser.read, [_bgr(crop.convert("RGB")) for crop in crops])
        return [(line.text, line.score) for line in read]

    def read(
        self, picture: Picture, is_photo: bool, on_line: Callable[[TextLine], object] | None = None
    ) -> Text:
        """`on_line` gets each line once it is read. Without the rest, it may not yet be sure."""
        pixels = picture.pixels
        # The line finder enlarges the short side, which would make a thin strip enormous.
        least = max(pixels.size) // _MAX_ASPECT
        right, bottom = (max(0, least - side) for side in pixels.size)
        image = _bgr(ImageOps.expand(pixels, (0, 0, right, bottom), pixels.getpixel((0, 0))))  # type: ignore[arg-type]
        found = self._find(image, _MOST_PIXELS[is_photo])
        places = found[:_MOST_LINES]
        page = self._turner.of_page(image, places)

        def is_text(corners: np.ndarray, text: str) -> bool:
            return bool(text) and not (is_photo and _is_a_thing(text, corners / pixels.size))

        read: list[Turned] = []
        each_read = self._spread(lambda some: self._turner.read(image, some, page), places)
        for line, corners in zip(each_read, places, strict=True):
            read.append(line)
            if on_line and is_text(corners, line.reading.text):
                on_line(_line(picture, corners, line, *may_be_foreign([line.reading])))
        foreign = may_be_foreign([line.reading for line in read])
        lines = tuple(
            _line(picture, corners, line, is_foreign)
            for corners, line, is_foreign in zip(places, read, foreign, strict=True)
            if is_text(corners, line.reading.text)
        )
        return Text(lines, is_all_read=len(lines) == len(found))

    def closeups(self, picture: Picture, lines: Sequence[TextLine]) -> list[Closeup]:
        """The lines may have been found in a picture of another size."""
        return [self._closeup(picture, line) for line in lines]

    def _closeup(self, picture: Picture, line: TextLine) -> Closeup:
        pixels = picture.pixels
        box = np.array(line.box) * np.tile(np.divide(pixels.size, picture.size), 2)
        degrees = line.turn + line.tilt - 90 * round(line.tilt / 90)
        corners = crops.corners_in(box, degrees, len(line.text))
        reach = crops.extent(corners)[1]
        start = np.clip(box[:2] - reach, 0, np.subtract(pixels.size, 1)).astype(int)
        end = np.clip(box[2:] + reach, start + 1, pixels.size).astype(int)
        image = _bgr(pixels.crop((*start, *end)))

        def lattice(view: _View) -> Lattice:
            crop = crops.cut(image, crops.widened(corners - start, view.ends, view.sides))
            crop = crops.normalised(crop) if view.is_normalised else crop
            return self._recogniser.lattice(crop, view.stretch)

        lattices = self._spread(lambda views: list(map(lattice, views)), _VIEWS)
        return Closeup(box=line.box, lattices=tuple(lattices))

    def _spread(
        self, work: Callable[[Sequence[_In]], list[_Out]], lines: Sequence[_In]
    ) -> Iterator[_Out]:
        """A line is too small to share between cores, so on a CPU each core takes its own."""
        size, threads = (_LINES_AT_ONCE_ON_A_GPU, 1) if self._on_gpu else (1, thread_budget())
        shares = (lines[start : start + size] for start in range(0, len(lines), size))
        try:
            with ThreadPoolExecutor(threads, "veridical-ocr") as pool:
                for done in pool.map(work, shares):
                    yield from done
        finally:
            self._recogniser.release_memory()


def _model_files() -> list[Path]:
    onnxruntime()
    import rapidocr

    folder = Path(rapidocr.__file__).with_name("models")
    for name, expected in _MODELS.items():
        if checksum(folder / name) != expected:
            raise ModelError(
                f"{folder / name} is missing, damaged or of another release. Run: "
                "pip install --force-reinstall --no-deps rapidocr==3.10.0"
            )
    return [folder / name for name in _MODELS]


def _line(picture: Picture, corners: np.ndarray, line: Turned, is_foreign: bool) -> TextLine:
    reading = line.reading
    tilt = math.degrees(math.atan2(*(corners[1] - corners[0])[::-1]))
    return TextLine(
        text=reading.text,
        box=picture.to_full(*corners.min(axis=0), *corners.max(axis=0)),
        score=reading.score,
        tilt=tilt,
        turn=(0, 90, 180, 270)[(line.quarters + round(tilt / 90)) % 4],
        centres=reading.centres,
        sure=reading.score >= _SURE_SCORE and not is_foreign,
    )


def _bgr(image: Image.Image) -> np.ndarray:
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)


def _is_a_thing(text: str, corners: np.ndarray) -> bool:
    """Two cups side by side are read as "88", with full confidence. `corners` are shares."""
    area = np.ptp(corners, axis=0).prod()
    return bool(area > _MAX_GLYPH_AREA_SHARE * len(text) and len(text) <= 4)
