"""Reads the text in a picture."""

import numpy as np
from PIL import ImageOps

from veridical.perception.decode import Picture
from veridical.perception.runtime import onnxruntime
from veridical.perception.scene import TextLine

_SURE_SCORE = 0.9
_MAX_ASPECT = 4
_MAX_GLYPH_AREA_SHARE = 0.04


class TextReader:
    def __init__(self, *, cuda: bool) -> None:
        onnxruntime()
        from rapidocr import RapidOCR

        self._engine = RapidOCR(
            params={
                "Global.log_level": "critical",
                "Global.text_score": 0.0,  # A line that we can't read is knowledge too.
                "Det.limit_side_len": 480,
                "EngineConfig.onnxruntime.use_cuda": cuda,
            }
        )

    def read(self, picture: Picture, is_photo: bool) -> tuple[TextLine, ...]:
        """The lines, from top to bottom."""
        pixels = picture.pixels
        # The engine enlarges the short side, which would make a thin strip enormous.
        least = max(pixels.size) // _MAX_ASPECT
        right, bottom = (max(0, least - side) for side in pixels.size)
        pixels = ImageOps.expand(pixels, (0, 0, right, bottom), pixels.getpixel((0, 0)))  # type: ignore[arg-type]
        # It takes BGR arrays. A string, it would fetch as a URL.
        result = self._engine(np.ascontiguousarray(np.asarray(pixels)[..., ::-1]))
        if not getattr(result, "txts", None):
            return ()
        return tuple(
            TextLine(
                text=text.strip(),
                box=picture.to_full(*corners.min(axis=0), *corners.max(axis=0)),
                score=min(float(score), 1.0),
                sure=score >= _SURE_SCORE,
            )
            for corners, text, score in zip(result.boxes, result.txts, result.scores, strict=True)
            if not (is_photo and _is_a_thing(text, np.ptp(corners, axis=0) / picture.pixels.size))
        )


def _is_a_thing(text: str, extent: np.ndarray) -> bool:
    """Two cups side by side are read as "88", with full confidence."""
    return bool(extent.prod() > _MAX_GLYPH_AREA_SHARE * max(1, len(text)) and len(text) <= 4)
