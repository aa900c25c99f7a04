"""The text that a page of a PDF shows, and whether its pixels may hold more."""

from typing import NamedTuple

import cv2
import numpy as np

from veridical.perception.pdf.ink import edges_of, has_squares, may_hold_writing
from veridical.perception.pdf.pages import ask
from veridical.perception.scene import TextLine


class Layer(NamedTuple):
    """A page's own text."""

    size: tuple[int, int]
    """In points."""
    page_count: int
    lines: tuple[TextLine, ...]
    """Only what the page shows."""
    has_more: bool
    """The page shows other ink that may be writing."""
    has_squares: bool
    """Or may have: they may be tick boxes."""
    is_whole: bool
    """False if some text is half hidden, or in a font that can't be drawn."""
    is_blank: bool


def layer(data: bytes, page: int) -> Layer:
    head, body = ask(data, page, "text")
    width, height = head["size"]
    ground = cv2.cvtColor(np.frombuffer(body, np.uint8).reshape(head["shape"]), cv2.COLOR_BGRA2GRAY)
    corners = np.reshape([each["box"] for each in head["lines"]], (-1, 4))
    boxes = corners.round().clip(0, (width, height) * 2).astype(int).tolist()
    lines = tuple(
        TextLine(**fields | {"box": box}, score=1, sure=True, is_exact=True)
        for fields, box in zip(head["lines"], boxes, strict=True)
    )
    is_flat = not lines and bool(ground.min() == ground.max())
    is_a_scan = not (lines or is_flat or head["is_empty"])  # However faint it is.
    edges = edges_of(ground)
    has_more = is_a_scan or head["has_traces"] or may_hold_writing(*edges)
    return Layer(
        (width, height),
        head["count"],
        lines,
        has_more,
        has_squares=has_more or has_squares(*edges),
        is_whole=head["is_whole"],
        is_blank=is_flat and head["is_empty"],
    )
