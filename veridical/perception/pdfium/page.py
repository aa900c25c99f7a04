"""One page as it is shown: cropped, turned, and with its annotations and form fields."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

_MOST_SIDE_PT = 14_400
"""The format's own limit."""
_FINE_SCALE, _FINE_PIXELS = 200 / 72, (0.5e6, 4.2e6)
_ROUGH_SCALE, _ROUGH_PIXELS = 1.25, (0.2e6, 4.2e6)
_MOST_SIDE_PX = 8000


class RefusedError(Exception):
    """Its message is the cause, in a word or two."""


class Page:
    def __init__(self, file: pdfium.PdfDocument, number: int) -> None:
        if not 1 <= number <= len(file):
            raise RefusedError("no page")
        try:
            self._file, self._page = file, file[number - 1]
        except pdfium.PdfiumError as error:
            raise RefusedError("broken page") from error
        self._sides = width, height = self._page.get_size()
        if not max(width, height) <= _MOST_SIDE_PT:
            self.close()
            raise RefusedError("huge page")
        self.size = max(1, round(width)), max(1, round(height))
        self.fine_scale = self._scale(_FINE_SCALE, *_FINE_PIXELS)
        self.rough_scale = self._scale(_ROUGH_SCALE, *_ROUGH_PIXELS)

    def close(self) -> None:
        self._page.close()

    def text(self) -> pdfium.PdfTextPage:
        return self._page.get_textpage()

    def objects(self) -> Iterator[Any]:
        places = range(raw.FPDFPage_CountObjects(self._page))
        return map(partial(raw.FPDFPage_GetObject, self._page.raw), places)

    @property
    def is_empty(self) -> bool:
        """It is sound, and holds nothing that we may have failed to draw."""
        return (
            all(raw.FPDFPageObj_GetType(each) == raw.FPDF_PAGEOBJ_PATH for each in self.objects())
            and not (raw.FPDFPage_GetAnnotCount(self._page) or self._file.get_formtype())
            and not self._file.count_attachments()
            and bool(raw.FPDF_DocumentHasValidCrossReferenceTable(self._file))
        )

    @property
    def matrix(self) -> np.ndarray:
        """Takes a row of x, y and 1 in the file's space to points from the shown top left."""
        left, bottom, right, top = self._page.get_bbox()
        matrix = {
            0: [[1, 0], [0, -1], [-left, top]],
            90: [[0, 1], [1, 0], [-bottom, -left]],
            180: [[-1, 0], [0, 1], [right, -bottom]],
            270: [[0, -1], [-1, 0], [top, right]],
        }[self._page.get_rotation()]
        return np.asarray(np.array(matrix, float) * self.size / np.maximum(self._sides, 1e-3))

    def render(self, scale: float) -> np.ndarray:
        """Rows of blue, green, red and a spare byte."""
        width, height = (max(1, round(side * scale)) for side in self.size)
        pixels = np.full((height, width, 4), 255, np.uint8)
        bitmap = raw.FPDFBitmap_CreateEx(
            width, height, raw.FPDFBitmap_BGRx, pixels.ctypes.data, width * 4
        )
        drawing = bitmap, self._page, 0, 0, width, height, 0, raw.FPDF_ANNOT
        raw.FPDF_RenderPageBitmap(*drawing)
        if self._file.formenv:
            raw.FPDF_FFLDraw(self._file.formenv, *drawing)
        raw.FPDFBitmap_Destroy(bitmap)
        return pixels

    @contextmanager
    def without(self, objects: list[Any]) -> Iterator[None]:
        for each in objects:
            raw.FPDFPageObj_SetIsActive(each, False)
        yield
        for each in objects:
            raw.FPDFPageObj_SetIsActive(each, True)

    def _scale(self, usual: float, least_pixels: float, most_pixels: float) -> float:
        area = self.size[0] * self.size[1]
        scale = min(max(usual, (least_pixels / area) ** 0.5), (most_pixels / area) ** 0.5)
        return float(min(scale, _MOST_SIDE_PX / max(self.size)))
