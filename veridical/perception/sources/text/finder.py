"""Finds where the lines of text are."""

from typing import Any

import cv2
import numpy as np

from veridical.perception.models.runtime import release_memory
from veridical.perception.sources.text.crops import as_input

_LEAST_SIDE_PX, _STRIDE_PX = 480, 32


class Finder:
    def __init__(self, session: Any) -> None:
        from rapidocr.ch_ppocr_det.main import TextDetector
        from rapidocr.ch_ppocr_det.utils import DBPostProcess

        self._session, self._sorted = session, TextDetector.sorted_boxes
        # RapidOCR's own settings, but that past 1,000 lines it would drop some in silence.
        self._outline = DBPostProcess(
            thresh=0.3, box_thresh=0.5, max_candidates=10**9, unclip_ratio=1.6, use_dilation=True
        )

    def __call__(self, image: np.ndarray, most_pixels: float) -> list[np.ndarray]:
        """The corners of each, from the top down. A large BGR image is searched in a small copy."""
        if (scale := min(1, (most_pixels / (image.size / 3)) ** 0.5)) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        shape = image.shape[:2]
        growth = max(1, _LEAST_SIDE_PX / min(shape))
        height, width = (round(int(side * growth) / _STRIDE_PX) * _STRIDE_PX for side in shape)
        pixels = as_input([image], [width], height, width)
        boxes, _ = self._outline(self._session.run(None, {"x": pixels})[0], shape)
        release_memory(self._session)
        return list((self._sorted(boxes) / scale).astype(np.float32))
