"""What can be asked of a PDF. Pages count from 1, and each call may raise `UnreadablePdfError`."""

import re
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image

from veridical.perception.images.decode import OpaqueImageError, Picture
from veridical.perception.images.digest import digest
from veridical.perception.pdf import child
from veridical.perception.pdf.ink import edges_of, has_squares, may_hold_writing
from veridical.perception.pdfium import wire
from veridical.perception.scene import TextLine

# Viewers allow for junk before the header, but a picture's metadata may quote one.
_HEADER = re.compile(
    rb"(?!\x89PNG|\xff\xd8|GIF8|RIFF|II\*|MM\0|....ftyp).{0,1024}?%PDF-", re.DOTALL
)
_CAUSES = {
    "encrypted": "The PDF is encrypted. Send a copy that opens with no password.",
    "broken": "The PDF is broken or cut off. Save or export it again.",
    "broken page": "Page {page} of the PDF is broken. Save or export it again.",
    "no page": "The PDF has no page {page}.",
    "huge page": "Page {page} of the PDF is too large: a side is past 200 inches.",
    "dense page": "Page {page} of the PDF is too large: it has over 100,000 characters.",
    "slow": f"Page {{page}} of the PDF is too complex: it took over {wire.MOST_S} s to read.",
    "crashed": "Page {page} of the PDF is broken or too large: the parser crashed on it, "
    f"or needed over {wire.MOST_MEMORY_MB} MB of memory.",
}


class UnreadablePdfError(OpaqueImageError):
    """Its message names the cause. The model's own parser may do better than ours."""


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


def is_pdf(data: bytes | None) -> bool:
    return bool(data and _HEADER.match(data))


def page_count(data: bytes) -> int:
    return int(_ask(data, 1, "size")[0]["count"])


def render(data: bytes, page: int = 1, *, without_text: bool = False) -> Picture:
    """At about 200 dpi. Its `size` is in points. `without_text` leaves out what `layer` gives."""
    head, body = _ask(data, page, "rest" if without_text else "pixels")
    height, width, _ = head["shape"]
    pixels = Image.frombytes("RGB", (width, height), body, "raw", "BGRX")
    return Picture(pixels, tuple(head["size"]), has_more_frames=False)


def layer(data: bytes, page: int) -> Layer:
    head, body = _ask(data, page, "text")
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


def _ask(data: bytes, page: int, wanted: str) -> tuple[dict[str, Any], bytearray]:
    call = {"file": digest(data).hex(), "page": page, "for": wanted}
    head, body = child.own().ask(call, data) if data else ({"refused": "broken"}, bytearray())
    if cause := head.get("refused"):
        raise UnreadablePdfError(_CAUSES[cause].format(page=page))
    return head, body
