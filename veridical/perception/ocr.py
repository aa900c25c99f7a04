"""Reads the text in a picture."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

from veridical.perception.decode import Picture
from veridical.perception.runtime import Device, onnxruntime, open_session
from veridical.perception.scene import TextLine

Recognise = Callable[[Sequence[Image.Image]], list[tuple[str, float]]]
"""The text and its score, for each crop of one upright line."""

_SURE_SCORE = 0.9
_MAX_ASPECT = 4
# For the line finder, by whether it is a photo. A screen has the smallest text.
_MOST_PIXELS = {True: 1.1e6, False: 2.2e6}
_NEGLIGIBLE = 1e-25
_MAX_GLYPH_AREA_SHARE = 0.04


class TextReader:
    def __init__(self, device: Device) -> None:
        onnxruntime()
        import rapidocr

        folder = Path(rapidocr.__file__).with_name("models")
        self._lock = threading.Lock()
        self._engine = rapidocr.RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.text_score": 0.0,  # A line that we can't read is knowledge too.
                "Det.limit_side_len": 480,
                # It pads each line to this width. Its own 320 wastes most of a chart's time.
                "Rec.rec_img_shape": [3, 48, 96],
                "Cls.cls_thresh": 0.999,  # Any less sure, it turns "dog" over and reads "6op".
                "Rec.rec_batch_num": 4,
            }
        )
        # Our own sessions share the cores with our other models, and obey `device`.
        self._engine.cfg._set_flag("allow_objects", True)
        for stage in ("Det", "Cls", "Rec"):
            model = next(folder.glob(f"*_{stage.lower()}_*.onnx"))
            self._engine.cfg[stage].session = open_session(_without_denormals(model), device)

    def recognise(self, crops: Sequence[Image.Image]) -> list[tuple[str, float]]:
        if not crops:
            return []
        arrays = [
            np.ascontiguousarray(np.asarray(crop.convert("RGB"))[..., ::-1]) for crop in crops
        ]
        with self._lock:
            result = self._engine.recognize_txt(arrays)
        return [(t.strip(), float(s)) for t, s in zip(result.txts, result.scores, strict=True)]

    def read(self, picture: Picture, is_photo: bool) -> tuple[TextLine, ...]:
        """The lines, from top to bottom."""
        pixels = picture.pixels
        # The engine enlarges the short side, which would make a thin strip enormous.
        least = max(pixels.size) // _MAX_ASPECT
        right, bottom = (max(0, least - side) for side in pixels.size)
        pixels = ImageOps.expand(pixels, (0, 0, right, bottom), pixels.getpixel((0, 0)))  # type: ignore[arg-type]
        # It takes BGR arrays. A string, it would fetch as a URL.
        with self._lock:
            self._engine.detect_and_crop = partial(self._find_lines, _MOST_PIXELS[is_photo])
            result = self._engine(cv2.cvtColor(np.asarray(pixels), cv2.COLOR_RGB2BGR))
        if not getattr(result, "txts", None):
            return ()
        return tuple(
            TextLine(
                text=text.strip(),
                box=picture.to_full(*corners.min(axis=0), *corners.max(axis=0)),
                score=min(float(score), 1.0),
                tilt=float(np.degrees(np.arctan2(*(corners[1] - corners[0])[::-1]))),
                sure=score >= _SURE_SCORE,
            )
            for corners, text, score in zip(result.boxes, result.txts, result.scores, strict=True)
            if not (is_photo and _is_a_thing(text, np.ptp(corners, axis=0) / picture.pixels.size))
        )

    def _find_lines(self, most_pixels: float, image: np.ndarray, record: Any) -> tuple[Any, Any]:
        """Lines are found in a reduced copy of a large picture, and read in the whole one."""
        find = partial(type(self._engine).detect_and_crop, self._engine)
        if (scale := (most_pixels / (image.size / 3)) ** 0.5) >= 1:
            crops, found = find(image, record)
            return crops, found
        small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        _, found = find(small, record)
        found.boxes = (found.boxes / scale).astype(np.float32)
        return self._engine.crop_text_regions(image, found.boxes), found


def _without_denormals(path: Path) -> bytes:
    """Weights too small to matter, which take an x86 core most of the line finder's time."""
    import onnx

    model = onnx.load(path)
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and weights.raw_data:
            values = np.frombuffer(weights.raw_data, np.float32)
            weights.raw_data = np.where(np.abs(values) < _NEGLIGIBLE, 0, values).tobytes()
    return bytes(model.SerializeToString())


def _is_a_thing(text: str, extent: np.ndarray) -> bool:
    """Two cups side by side are read as "88", with full confidence."""
    return bool(extent.prod() > _MAX_GLYPH_AREA_SHARE * max(1, len(text)) and len(text) <= 4)
