"""What can be asked of a PDF. Pages count from 1, and each call may raise `UnreadablePdfError`."""

import re
from typing import Any

from PIL import Image

from veridical.perception.images.decode import OpaqueImageError, Picture
from veridical.perception.images.digest import digest
from veridical.perception.pdf import child
from veridical.perception.pdfium import wire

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


def is_pdf(data: bytes | None) -> bool:
    return bool(data and _HEADER.match(data))


def page_count(data: bytes) -> int:
    return int(ask(data, 1, "size")[0]["count"])


def render(data: bytes, page: int = 1, *, without_text: bool = False) -> Picture:
    """At about 200 dpi. Its `size` is in points. `without_text` leaves out what `layer` gives."""
    head, body = ask(data, page, "rest" if without_text else "pixels")
    height, width, _ = head["shape"]
    pixels = Image.frombytes("RGB", (width, height), body, "raw", "BGRX")
    return Picture(pixels, tuple(head["size"]), has_more_frames=False)


def ask(data: bytes, page: int, wanted: str) -> tuple[dict[str, Any], bytearray]:
    call = {"file": digest(data).hex(), "page": page, "for": wanted}
    head, body = child.own().ask(call, data) if data else ({"refused": "broken"}, bytearray())
    if cause := head.get("refused"):
        raise UnreadablePdfError(_CAUSES[cause].format(page=page))
    return head, body
