"""Reads the text in a picture."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageOps

from veridical._errors import ModelError
from veridical._models import checksum
from veridical.perception.images.decode import Picture
from veridical.perception.models.denormals import without_denormals
from veridical.perception.models.runtime import (
    Device,
    on_cuda,
    onnxruntime,
    open_session,
    thread_budget,
)
from veridical.perception.scene import TextLine
from veridical.perception.sources.text.scripts import Reading, may_be_foreign, skips_ink

Recognise = Callable[[Sequence[Image.Image]], list[tuple[str, float]]]
"""The text and its score, for each crop of one upright line."""

_Read = Callable[[list[np.ndarray]], list[Reading]]

# Those in RapidOCR's wheel, with their checksums. It downloads other models into the same folder.
_MODELS = {
    "Det": ("PP-OCRv6_det_small.onnx", "1fdd0177"),
    "Cls": ("ch_ppocr_mobile_v2.0_cls_mobile.onnx", "41e598b3"),
    "Rec": ("PP-OCRv6_rec_small.onnx", "45276c35"),
}
_MOST_LINES = 3000
_STEPS_A_LINE_HEIGHT = 6  # At which the recogniser says what it sees.
_SURE_SCORE = 0.9
_LINES_A_GPU_BATCH = 16
_MAX_ASPECT = 4
# For the line finder, by whether it is a photo. A screen has the smallest text.
_MOST_PIXELS = {True: 1.1e6, False: 2.2e6}
_MAX_GLYPH_AREA_SHARE = 0.04


class Text(NamedTuple):
    lines: tuple[TextLine, ...]
    """From top to bottom. One that is hard to read is knowledge too."""
    is_all_read: bool
    """False if a line was found that gave no text, or that there was no time for."""


class TextReader:
    """RapidOCR's three stages, called one by one. It takes BGR arrays, and fetches strings."""

    def __init__(self, device: Device) -> None:
        onnxruntime()
        import rapidocr

        folder = Path(rapidocr.__file__).with_name("models")
        for name, expected in _MODELS.values():
            if checksum(folder / name) != expected:
                raise ModelError(
                    f"{folder / name} is missing, damaged or of another release. Run: "
                    "pip install --force-reinstall --no-deps rapidocr==3.10.0"
                )
        self._engine = rapidocr.RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.use_vertical_padding": False,
                "Global.return_word_box": True,
                "Det.limit_side_len": 480,
                "Det.max_candidates": 10**9,  # Past its own 1,000, it drops lines in silence.
                # It pads each line to this width. Its own 320 wastes most of a chart's time.
                "Rec.rec_img_shape": [3, 48, 96],
                "Cls.cls_thresh": 0.999,  # Any less sure, it turns "dog" over and reads "6op".
                "Rec.rec_batch_num": _LINES_A_GPU_BATCH,
            }
        )
        # Our own sessions share the cores with our other models, and obey `device`.
        self._engine.cfg._set_flag("allow_objects", True)
        for stage, threads in (("Det", None), ("Cls", 1), ("Rec", 1)):
            model = without_denormals(folder / _MODELS[stage][0])
            self._engine.cfg[stage].session = session = open_session(model, device, threads)
        self._on_gpu = on_cuda(session)

    def recognise(self, crops: Sequence[Image.Image]) -> list[tuple[str, float]]:
        read = self._spread(self._upright, [_bgr(crop.convert("RGB")) for crop in crops])
        return [(line.text, line.score) for line in read]

    def read(self, picture: Picture, is_photo: bool) -> Text:
        pixels = picture.pixels
        # The line finder enlarges the short side, which would make a thin strip enormous.
        least = max(pixels.size) // _MAX_ASPECT
        right, bottom = (max(0, least - side) for side in pixels.size)
        image = _bgr(ImageOps.expand(pixels, (0, 0, right, bottom), pixels.getpixel((0, 0))))  # type: ignore[arg-type]
        found = self._find_lines(image, _MOST_PIXELS[is_photo])
        places = found[:_MOST_LINES]
        read = self._spread(self._either_way_up, self._engine.crop_text_regions(image, places))
        lines = tuple(
            TextLine(
                text=line.text,
                box=picture.to_full(*corners.min(axis=0), *corners.max(axis=0)),
                score=min(line.score, 1.0),
                tilt=float(np.degrees(np.arctan2(*(corners[1] - corners[0])[::-1]))),
                sure=line.score >= _SURE_SCORE and not is_foreign,
            )
            for corners, line, is_foreign in zip(places, read, may_be_foreign(read), strict=True)
            if line.text
            and not (is_photo and _is_a_thing(line.text, np.ptp(corners, axis=0) / pixels.size))
        )
        return Text(lines, is_all_read=len(lines) == len(found))

    def _find_lines(self, image: np.ndarray, most_pixels: float) -> Sequence[np.ndarray]:
        """The corners of each. In a large picture they are sought in a reduced copy."""
        from rapidocr.main import RapidOCRError

        if (scale := min(1, (most_pixels / (image.size / 3)) ** 0.5)) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        try:
            _, found = self._engine.detect_and_crop(image, {})
        except RapidOCRError:  # That is how it says that there are none.
            return ()
        return list((found.boxes / scale).astype(np.float32))

    def _spread(self, read: _Read, crops: list[np.ndarray]) -> list[Reading]:
        """A line is too small to share between cores, so on a CPU each core takes its own."""
        if self._on_gpu:
            return read(crops) if crops else []
        with ThreadPoolExecutor(thread_budget(), "veridical-ocr") as pool:
            return [line for [line] in pool.map(read, ([crop] for crop in crops))]

    def _either_way_up(self, crops: list[np.ndarray]) -> list[Reading]:
        return self._upright(self._engine.cls_and_rotate(crops)[0])

    def _upright(self, crops: list[np.ndarray]) -> list[Reading]:
        result = self._engine.recognize_txt(crops)
        return list(map(_reading, crops, result.txts, result.scores, result.word_results))


def _reading(crop: np.ndarray, text: str, score: float, words: Any) -> Reading:
    letters = [each for char, each in zip(text, words.confs, strict=False) if char.isalpha()]
    centres = [(step + 0.5) / _STEPS_A_LINE_HEIGHT for word in words.word_cols for step in word]
    return Reading(text.strip(), float(score), min(letters, default=1), skips_ink(crop, centres))


def _bgr(image: Image.Image) -> np.ndarray:
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)


def _is_a_thing(text: str, extent: np.ndarray) -> bool:
    """Two cups side by side are read as "88", with full confidence."""
    return bool(extent.prod() > _MAX_GLYPH_AREA_SHARE * max(1, len(text)) and len(text) <= 4)
